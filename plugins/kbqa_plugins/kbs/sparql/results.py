"""Complete query results: paged past the server's row cap, and kept on disk."""

import json
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from kbqa import console
from kbqa.cache import digest
from kbqa.files import write_text
from kbqa.forms.sparql import PROLOGUE
from kbqa_plugins.kbs.sparql.client import Client, Reply, Rows

RESULTS_FORMAT = 1

# Virtuoso refuses to sort more rows than this for one page.
_LARGEST_PAGE = 10_000
_DIGITS = "0 1 2 3 4 5 6 7 8 9"


@dataclass(frozen=True)
class Select:
    """A query for distinct rows. `columns` names its variables, separated by spaces."""

    columns: str
    text: str

    @classmethod
    def distinct(cls, columns: str, pattern: str, limit: int | None = None) -> "Select":
        ending = f" LIMIT {limit}" if limit else ""
        return cls(columns, f"SELECT DISTINCT {columns} WHERE {{ {pattern} }}{ending}")


class Results:
    """One file a result, written in one step, so that runs can share and copy the folder."""

    def __init__(self, client: Client, folder: Path | None, concurrency: int) -> None:
        self.client = client
        self.counts: Counter[str] = Counter()
        self.trust_cache = True
        self._folder = folder
        self._pool = ThreadPoolExecutor(concurrency)
        self._lock = threading.Lock()
        self._cap: int | None = None
        self._uncapped_up_to = 1

    def _count(self, name: str) -> int:
        with self._lock:
            self.counts[name] += 1
            return self.counts[name]

    def select_many(self, queries: Sequence[Select]) -> list[Rows]:
        distinct = list(dict.fromkeys(queries))
        each = self._pool.map if len(distinct) > 1 else map
        results = dict(zip(distinct, each(self.select, distinct), strict=True))
        return [results[query] for query in queries]

    def select(self, query: Select, *, keep_empty: bool = True) -> Rows:
        if self._folder is None:
            return self._fetch(query)
        name = digest(query.text)
        file = self._folder / name[:2] / f"{name}.json"
        stored = self._stored(file)
        if stored is not None and self.trust_cache:
            self._count("hits")
            return stored
        rows = self._fetch(query)
        if stored is not None and len(stored) != len(rows) and self._count("stale") == 1:
            console.warn(
                "the endpoint's data has changed since its results were cached. Give kb.snapshot "
                "a new value, so that runs do not reuse them."
            )
        if stored is None and (rows or keep_empty):
            write_text(file, json.dumps(rows))
        return rows

    def _stored(self, file: Path) -> Rows | None:
        try:
            rows: Rows = json.loads(file.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            console.warn(f"{file}: this cached result is damaged, so it is fetched again.")
            return None
        return rows

    def _send(self, text: str) -> Reply:
        self._count("requests")
        return self.client.send(PROLOGUE + text)

    def _fetch(self, query: Select) -> Rows:
        self._count("misses")
        reply = self._send(query.text)
        size = len(reply.rows)
        if reply.capped or (size and self.row_cap(size) == size):
            return self._paged(query, min(size, _LARGEST_PAGE))
        return reply.rows

    def row_cap(self, at_most: int) -> int | None:
        """The server's cap, if it is known or is `at_most` rows or fewer.

        Not every server announces a cut, so this asks for made-up rows and counts them.
        """
        if self._cap is None and at_most >= self._uncapped_up_to:
            wanted = 4 * at_most + 1
            columns = [f"?d{n}" for n in range(len(str(wanted)))]
            tables = " ".join(f"VALUES {column} {{ {_DIGITS} }}" for column in columns)
            got = len(self._send(f"SELECT ?d0 WHERE {{ {tables} }} LIMIT {wanted}").rows)
            if got < wanted:
                self._cap = got
            self._uncapped_up_to = max(self._uncapped_up_to, got)
        return self._cap

    def _paged(self, query: Select, page: int) -> Rows:
        """By key, since a sorted OFFSET fails past 10,000 rows. A hash orders alike everywhere."""
        texts = ', " ", '.join(f'COALESCE(STR({name}), "")' for name in query.columns.split())
        key = f"MD5(ENCODE_FOR_URI(CONCAT({texts})))"
        rows: Rows = []
        last = ""
        while True:
            found = self._send(
                f"SELECT {query.columns} ?page_key WHERE {{ {{ {query.text} }} "
                f'BIND({key} AS ?page_key) FILTER(?page_key > "{last}") }} '
                f"ORDER BY ?page_key LIMIT {page}"
            ).rows
            if not all(len(row) == len(query.columns.split()) + 1 and row[-1] for row in found):
                break
            keys = [row[-1][0] for row in found]
            if len(found) < page and len(rows) + len(found) >= page:
                return rows + [row[:-1] for row in found]
            # Rows may share a key, so those with the page's last key are left for the next page.
            whole = [row for row, row_key in zip(found, keys, strict=True) if row_key != keys[-1]]
            if not whole or keys != sorted(keys) or not last < keys[0] or not keys[0].isalnum():
                break
            rows += [row[:-1] for row in whole]
            last = whole[-1][-1][0]
        raise self.client.error(
            f"a result was cut at the server's cap of {page:,} rows, and the rest could not be "
            "fetched. Raise the cap (on Virtuoso, ResultSetMaxRows)."
        )

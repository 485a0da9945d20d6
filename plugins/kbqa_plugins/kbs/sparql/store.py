"""Complete results by their query: in a database that runs can share and copy, or in memory."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from kbqa import console
from kbqa.cache import digest
from kbqa.errors import InputError
from kbqa_plugins.kbs.sparql.client import Rows

RESULTS_FORMAT = 2

_PATIENCE_SECONDS = 120  # with another process that is writing
_MOST_ROWS_IN_MEMORY = 500_000


class Memory:
    """For a live graph, so that one question sends no query twice."""

    def __init__(self) -> None:
        self._results: dict[str, Rows] = {}
        self._rows = 0

    def get(self, query: str) -> Rows | None:
        return self._results.get(query)

    def add(self, results: Mapping[str, Rows]) -> None:
        if self._rows > _MOST_ROWS_IN_MEMORY:
            self._results, self._rows = {}, 0
        self._results |= results
        self._rows += sum(1 + len(rows) for rows in results.values())


class Store:
    """`first_format` is a folder with a file for each result. It is read, and never written."""

    def __init__(self, file: Path, first_format: Path | None) -> None:
        self._file, self._first_format = file, first_format
        self._lock = threading.Lock()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        with suppress(OSError):  # SQLite then says what is wrong.
            self._file.touch(0o600)
        database = sqlite3.connect(self._file, _PATIENCE_SECONDS, check_same_thread=False)
        database.execute("CREATE TABLE IF NOT EXISTS results (query TEXT PRIMARY KEY, rows TEXT)")
        return database

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database as database:
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"{self._file}: the cached results cannot be used ({error}). Free some space or "
                "delete the file, or set kb.cache=false."
            ) from None

    def get(self, query: str) -> Rows | None:
        key = digest(query)
        with self._opened() as database:
            found = database.execute("SELECT rows FROM results WHERE query = ?", (key,)).fetchone()
        rows: Rows | None = json.loads(found[0]) if found else self._from_file(key)
        return rows

    def _from_file(self, key: str) -> Rows | None:
        file = self._first_format and self._first_format / key[:2] / f"{key}.json"
        if not (file and file.exists()):
            return None
        try:
            rows: Rows = json.loads(file.read_bytes())
        except ValueError:
            console.warn(f"{file}: this cached result is damaged, so it is fetched again.")
            return None
        return rows

    def add(self, results: Mapping[str, Rows]) -> None:
        entries = [(digest(query), json.dumps(rows)) for query, rows in results.items()]
        with self._opened() as database:
            database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", entries)

"""The ids and names of rows.

An id is the table and the row's key, as in `id:orders=5026`. A row of a table with no key has its
first value and a digest of all its values, as in `id:sales=Kettle@3fa2c1d07b`. Either way, an id
never passes to another row when one is deleted.
"""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import inflection

from kbqa_plugins.kbs.sql import guessing
from kbqa_plugins.kbs.sql.catalog import Column, Key, Table, label
from kbqa_plugins.kbs.sql.cells import cell_text
from kbqa_plugins.kbs.sql.contents import fetchable
from kbqa_plugins.kbs.sql.engines.base import Record
from kbqa_plugins.kbs.sql.expressions import (
    Expression,
    Value,
    all_of,
    among,
    any_of,
    bound,
    column,
    equal,
    sql,
)
from kbqa_plugins.kbs.sql.ids import ROWS
from kbqa_plugins.kbs.sql.mapping import TableMapping
from kbqa_plugins.kbs.sql.selects import giving, select_from, where

_ID = re.compile(rf"<{ROWS}(\w+)=([^@]*)(@[-\w]+)?>")
_AT_ONCE = 500
_SHOWN_VALUES = 3


class Found(NamedTuple):
    table: Table
    cells: dict[Column, Any]
    """Those of its key and its name; or all of them, if it has no key."""
    position: Any


def parameter(value: Any) -> Expression:
    return bound(value if type(value) in (str, int, float, bytes) else cell_text(value))


def _spellings(text: str, read: Column) -> list[Value]:
    """What a part of an id may stand for."""
    is_number = re.fullmatch(r"-?[0-9]{1,40}(\.[0-9]+)?(e[-+][0-9]+)?", text)
    is_hex = re.fullmatch("([0-9a-f]{2})+", text) and read.stored in ("any", "binary")
    found: list[Value] = (
        [bytes.fromhex(text)] if is_hex and (text[7:] or read.stored != "any") else []
    )
    if read.stored == "any" and is_number:
        found.append(
            int(text)
            if re.fullmatch(r"-?\d{1,19}", text) and abs(int(text)) < 2**63
            else float(text)
        )
    is_wrong = {"integer": not text.lstrip("-").isdigit(), "float": not is_number, "binary": True}
    return found if is_wrong.get(read.stored) or "\0" in text else [*found, text]


@cache
def _singular(title: str) -> str:
    return inflection.singularize(label(title))


class Rows:
    """It remembers the rows that it has seen, and so serves one snapshot."""

    def __init__(self, mapping: TableMapping) -> None:
        self._mapping, self._contents = mapping, mapping.contents
        self.key, self.columns = cache(self._key), cache(self._columns)
        self._found: dict[str, Found | None] = {}
        self._twins: dict[tuple[Table, Any], str] = {}

    def _key(self, table: Table) -> tuple[Column, ...]:
        """Its primary key, or a column that serves as one, or nothing."""
        declared = Key(table, table.titled(table.primary_key))
        if declared.columns and declared.columns[0].stored != "any":  # SQLite lets a key be NULL.
            return declared.columns
        keys = itertools.chain([declared], guessing.identifying(table, self._contents))
        return next((k.columns for k in keys if k.columns and self._contents.is_filled(k)), ())

    def name_columns(self, table: Table) -> tuple[Column, ...]:
        return self._mapping.names.get(table, Key(table, ())).columns

    def _columns(self, table: Table) -> tuple[Column, ...]:
        """Those that make its id and its name, the id's first part first."""
        key, names = self.key(table), self.name_columns(table)
        return tuple(dict.fromkeys((*key, *names) if key else (*names, *table.columns)))

    def identity(self, table: Table, alias: str) -> list[Expression]:
        """Values that no other row has, and that are never NULL. In a view, its twins have them."""
        if titles := [each.title for each in self.key(table)] or [*filter(None, [table.position])]:
            return [column(alias, title) for title in titles]
        marked = "COALESCE('=' || CAST(_0 AS TEXT), '')"
        return [sql(marked, column(alias, each.title)) for each in table.columns]

    def fetched(self, table: Table, alias: str) -> list[Expression]:
        """What `answers` needs of a row."""
        cells = [fetchable(alias, each) for each in self.columns(table)]
        is_placed = table.position and not self.key(table)
        return [*cells, column(alias, table.position)] if is_placed else cells

    def answers(
        self, table: Table, records: Iterable[Record], *, each_once: bool
    ) -> list[str | None]:
        """Rows that are alike in all their values are numbered."""
        key, columns, found = self.key(table), self.columns(table), list[str | None]()
        start, alike = f"{ROWS}{table.name}=", Counter[str]()
        for record in records:
            position = record[-1] if len(record) > len(columns) else None
            if all(cell is None for cell in record):
                found.append(None)
                continue
            parts = [
                "" if cell is None else cell_text(cell) for cell in record[: len(key or columns)]
            ]
            answer = start + ",".join(quote(part, safe="") for part in parts[: len(key) or 1])
            if not key:
                answer += f"@{hashlib.sha256(repr(parts).encode()).hexdigest()[:10]}"
                answer = self._numbered(table, answer, position, alike, each_once)
            self._found[f"<{answer}>"] = Found(
                table, dict(zip(columns, record, strict=False)), position
            )
            found.append(answer)
        return found

    def _numbered(
        self, table: Table, answer: str, position: Any, alike: Counter[str], each_once: bool
    ) -> str:
        if (table, position) in self._twins:
            return self._twins[table, position]
        if position is None:
            alike[answer] += each_once
            return f"{answer}-{alike[answer]}" if alike[answer] > 1 else answer
        numbered = answer
        while self._found.get(f"<{numbered}>"):
            alike[answer] += 1
            numbered = f"{answer}-{alike[answer] + 1}"
        self._twins[table, position] = numbered
        return numbered

    def find(self, ids: Iterable[str]) -> dict[str, Found]:
        """Those that the database has now."""
        ids, wanted = list(ids), dict[Table, list[list[str]]]()
        for name in ids:
            match = None if name in self._found else _ID.fullmatch(name)
            if match and (table := self._mapping.tables.get(match[1])):
                wanted.setdefault(table, []).append(list(map(unquote, match[2].split(","))))
                self._found[name] = None
        for table, listed in wanted.items():
            for start in range(0, len(listed), _AT_ONCE):
                self._fetch(table, listed[start : start + _AT_ONCE])
        return {name: found for name in ids if (found := self._found.get(name))}

    def _fetch(self, table: Table, ids: Sequence[list[str]]) -> None:
        columns = self.key(table) or self.columns(table)[:1]
        select, alias = select_from(table.source)

        def has(read: Column, texts: Iterable[str]) -> Expression:
            cell = column(alias, read.title)
            is_typed = read.stored not in ("other", "single", "array") or table.primary_key
            cell, texts = cell if is_typed else sql("CAST(_0 AS TEXT)", cell), set(texts)
            tests = [
                among(cell, [v for text in sorted(texts - {""}) for v in _spellings(text, read)])
            ]
            return any_of(
                [*tests, *[sql("COALESCE(CAST(_0 AS TEXT), '') = ''", cell)] * ("" in texts)]
            )

        fitting = [parts for parts in ids if len(parts) == len(columns)]
        where(
            select, *(has(read, (parts[n] for parts in fitting)) for n, read in enumerate(columns))
        )
        records = self._contents.engine.rows(giving(select, *self.fetched(table, alias)))
        self.answers(table, records, each_once=True)

    def is_row(self, found: Found, alias: str) -> Expression:
        """The condition that only this row meets. In a view, rows that are alike meet it too."""
        if found.position is not None:
            return equal(column(alias, found.table.position), parameter(found.position))
        return all_of(
            sql("_0 IS NULL", column(alias, each.title))
            if found.cells[each] is None
            else equal(column(alias, each.title), parameter(found.cells[each]))
            for each in self.key(found.table) or found.table.columns
        )

    def name(self, found: Found) -> str:
        parts = (found.cells[each] for each in self.name_columns(found.table))
        return " ".join(cell_text(part) for part in parts if part not in (None, ""))

    def label(self, found: Found) -> str:
        """Its name; or else its table and its key, as in "order 5026"."""
        if name := self.name(found):
            return name
        cells = (found.cells[each] for each in self.key(found.table) or found.table.columns)
        values = [cell_text(cell) for cell in cells if cell not in (None, "")]
        values = values if self.key(found.table) else values[:_SHOWN_VALUES]
        return f"{_singular(found.table.title)} {', '.join(values)}".strip()

    def named(
        self, table: Table, condition: Any = None, most: int | None = None
    ) -> Iterator[tuple[str, str]]:
        """The id and the name of each row that has one, and meets `condition(alias)`."""
        select, alias = select_from(table.source)
        where(select, *[condition(alias)] if condition else ())
        records = self._contents.engine.rows(
            giving(select, *self.fetched(table, alias), limit=most)
        )
        for answer in filter(None, self.answers(table, records, each_once=True)):
            found = self._found[f"<{answer}>"]
            if found and (name := self.name(found)):
                yield f"<{answer}>", name

"""What is known of the tables' rows. It holds for one version of the data."""

from functools import cache
from typing import Any

from sqlglot import exp

from kbqa_plugins.kbs.sql.catalog import Column, Key, Link, Table
from kbqa_plugins.kbs.sql.engines.base import Engine
from kbqa_plugins.kbs.sql.expressions import ONE, Expression, column, is_present, name, sql
from kbqa_plugins.kbs.sql.inspection import Inspection
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.selects import giving, select_from, where
from kbqa_plugins.kbs.sql.storage import Storage, as_text

SAMPLED_ROWS = 2000
LARGE = 50_000
"""A table with more rows is not read whole for its names."""

_FETCHABLE = {"zoned": "_0 AT TIME ZONE 'UTC'", "other": "CAST(_0 AS TEXT)"}


def fetchable(alias: str, read: Column) -> Expression:
    """In a type that the driver has."""
    return sql(_FETCHABLE.get(read.stored, "_0"), column(alias, read.title))


class Contents:
    def __init__(self, engine: Engine, options: SqlOptions) -> None:
        self.engine, self._options = engine, options
        self.sample, self.is_large = cache(self._sample), cache(self._is_large)
        self.storage, self.is_unique = cache(self._storage), cache(self._is_unique)
        self.is_filled, self.sides = cache(self._is_filled), cache(self._as_matched)
        self.rowids = cache(self._rowids)
        self.strays: dict[object, list[str]] = {}

    def _sample(self, table: Table) -> dict[Column, tuple[Any, ...]]:
        """Its first rows, by column."""
        select, alias = select_from(table.source)
        columns = [fetchable(alias, each) for each in table.columns]
        rows = self.engine.rows(giving(select, *columns, limit=SAMPLED_ROWS + 1))
        cells = zip(*rows, strict=True) if rows else [()] * len(columns)
        return dict(zip(table.columns, cells, strict=True))

    def cells(self, table: Table, read: Column) -> list[Any]:
        """Those of the sample that are not missing."""
        return [cell for cell in self.sample(table)[read] if cell is not None and cell != ""]

    def is_whole(self, table: Table) -> bool:
        """Whether the sample has all its rows."""
        return len(self.sample(table)[table.columns[0]]) <= SAMPLED_ROWS

    def count(self, select: exp.Select) -> int:
        counting, _ = select_from(select)
        return int(self.engine.rows(giving(counting, sql("COUNT(*)")))[0][0])

    def _is_large(self, table: Table) -> bool:
        return self.count(giving(select_from(table.source)[0], ONE, limit=LARGE + 1)) > LARGE

    def _rowids(self, table: Table) -> tuple[int, int]:
        """The first and the last. SQLite finds each at once, but only when it is asked alone."""
        found: list[int] = []
        for template in ("MIN(_0)", "MAX(_0)"):
            select, alias = select_from(table.source)
            found += self.engine.rows(giving(select, sql(template, column(alias, "rowid"))))[0]
        return found[0], found[1]

    def _storage(self, table: Table, read: Column, kind: str, roughly: bool = False) -> Storage:
        """`roughly` goes by the sample alone where a wrong guess raises no error."""
        is_whole = self.is_whole(table) or (roughly and read.stored == "any")
        sample = self.sample(table)[read]
        return Inspection(self.engine, table, read, sample, is_whole, self._options).storage(kind)

    def _is_unique(self, key: Key) -> bool:
        """Rows that lack a value do not count."""
        table = key.table
        declared = map(table.titled, (table.primary_key, *table.unique))
        if any(columns and set(columns) <= set(key.columns) for columns in declared):
            return True
        rows = zip(*(self.sample(table)[each] for each in key.columns), strict=True)
        present = [repr(row) for row in rows if None not in row]
        if len(set(present)) < len(present) or self.is_whole(table):
            return len(set(present)) == len(present)
        select, alias = select_from(table.source)
        columns = [column(alias, each.title) for each in key.columns]
        if not columns[1:]:
            query = giving(select, sql("COUNT(_0) = COUNT(DISTINCT _0)", *columns))
            return bool(self.engine.rows(query)[0][0])
        where(select, *map(is_present, columns)).set("group", exp.Group(expressions=columns))
        select.set("having", exp.Having(this=sql("COUNT(*) > 1")))
        return not self.engine.rows(giving(select, ONE, limit=1))

    def _is_filled(self, key: Key) -> bool:
        """Whether every row has a value in each of the columns."""
        if any(None in self.sample(key.table)[each] for each in key.columns):
            return False
        if self.is_whole(key.table):
            return True
        select, alias = select_from(key.table.source)
        gaps = [sql("_0 IS NULL", column(alias, each.title)) for each in key.columns]
        return not self.engine.rows(giving(where(select, exp.or_(*gaps)), ONE, limit=1))

    def _family(self, table: Table, read: Column) -> str:
        if read.stored != "any":
            return "number" if read.stored in ("integer", "float") else read.stored
        types = {"text" if isinstance(c, str) else "number" for c in self.cells(table, read)}
        return "mixed" if len(types) > 1 else min(types, default="")

    def _as_matched(self, link: Link) -> list[bool]:
        """For each pair of columns, whether their types differ so that they match as text."""
        pairs = zip(link.source.columns, link.target.columns, strict=True)
        families = (
            {self._family(link.source.table, own), self._family(link.target.table, other)} - {""}
            for own, other in pairs
        )
        return [len(each) > 1 or "mixed" in each for each in families]

    def referring(self, link: Link, alias: str) -> list[Expression]:
        """The link's columns, as they are matched with those that they refer to."""
        found = []
        for own, other, is_mixed in zip(
            link.source.columns, link.target.columns, self.sides(link), strict=True
        ):
            value = as_text(column(alias, own.title)) if is_mixed else column(alias, own.title)
            if own.collation != other.collation:  # A key decides what equals it.
                value = exp.Collate(this=value, expression=name(other.collation or "BINARY"))
            found.append(value)
        return found

    def referred(self, link: Link, alias: str) -> list[Expression]:
        pairs = zip(link.target.columns, self.sides(link), strict=True)
        values = ((column(alias, each.title), each.stored, is_mixed) for each, is_mixed in pairs)
        return [
            as_text(v) if is_mixed and stored != "text" else v for v, stored, is_mixed in values
        ]

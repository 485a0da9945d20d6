"""Finds the tables and columns that an Ossie model speaks of."""

import re
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.ossie.document import Dataset, Item
from kbqa.schema import local_name

_QUERY = re.compile(r"\s*\(*\s*(?:select|with)\s", re.I)
_NAME_PART = re.compile(r'"([^"]+)"|\[([^\]]+)\]|([^.`"\[\]]+)')
_FILE = re.compile(r"(?:\.(?:csv|tsv|parquet|xlsx|gz))+$", re.I)


class LeftOutError(Exception):
    """Why an item of the model cannot be used."""


def check_keys(item: Item) -> None:
    if item.unknown_keys:
        key = item.unknown_keys[0]
        raise LeftOutError(f"{item.name} has the key `{key}`, which kbqa does not know")


class Table(NamedTuple):
    id: str
    title: str
    """As the model spells it."""

    @property
    def name(self) -> str:
        """As in `kb.links`."""
        return local_name(self.id)

    def column_id(self, title: str) -> str:
        return f"{self.id[:-1]}.{as_in_ids(title)}>"


def as_in_ids(title: str) -> str:
    return re.sub(r"\W+", "_", title.strip().lower()).strip("_")


def _whole_table(query: str) -> str:
    """Any other query than `SELECT * FROM t` may choose or change rows."""
    try:
        tree = sqlglot.parse_one(query)
    except (SqlglotError, RecursionError):
        tree = None
    table = tree.find(exp.Table) if tree else None
    if not (tree and table and tree == exp.select("*").from_(table.copy())):
        raise LeftOutError("its source is a query. Make that a view, and give its name")
    return exp.table_name(table)


def _source_text(source: str | dict[str, Any]) -> str:
    if isinstance(source, str):
        return source
    locations = source.get("locations")
    only = locations[0] if isinstance(locations, list) and len(locations) == 1 else None
    found = source.get("object") or source.get("identifier") or source.get("query") or only
    if not isinstance(found, str):
        raise LeftOutError("its source is not one table. Give a table's name")
    return found


def table_of(dataset: Dataset, classes: dict[str, str]) -> Table:
    """`classes` has the id for each table's name."""
    text = _source_text(dataset.source)
    text = _whole_table(text) if _QUERY.match(text) else text.strip()
    parts = ["".join(groups) for groups in _NAME_PART.findall(text)] or [text]
    stem = _FILE.sub("", PurePosixPath(text).name)
    # A table outside the default schema has that schema in its id.
    for name, title in (("_".join(parts[-2:]), parts[-1]), (parts[-1], parts[-1]), (stem, stem)):
        if found := classes.get(as_in_ids(name)):
            return Table(found, title)
    raise LeftOutError(f"the data has no table {text}")


def has_column(table: Table, title: str, kb: KnowledgeBase) -> bool:
    return bool(kb.contains([table.column_id(title)]))

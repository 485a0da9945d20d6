"""The tables of a database, as it declares them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from kbqa.text import name_words
from kbqa_plugins.kbs.sql.expressions import name


class Doubt(NamedTuple):
    """What must be said of a table or a column, on each answer that depends on it."""

    text: str
    forbids: str = ""
    """`computing` with its values; `days`, which allows only tests of the year; or `all` use."""


@dataclass(eq=False)
class Column:
    title: str
    """Its name in the database."""
    stored: str
    """integer, float, single, date, timestamp, zoned, time, duration, boolean, text, array,
    binary or other. In SQLite, where a column can hold anything: any."""
    comment: str = ""
    collation: str = ""
    declared: str = ""
    """In SQLite, the type that it is meant to have."""
    name: str = ""
    """As in ids."""
    unit: str = ""
    is_code: bool = False
    """Whether some of its cells, such as 06800, show that it only looks like numbers."""
    doubts: list[Doubt] = field(default_factory=list)
    definition: str = ""
    """Of a file's column: the SQL that reads it."""


class ForeignKey(NamedTuple):
    """In the database's own names. With no `referred` columns, it refers to the primary key."""

    columns: Sequence[str]
    table: str
    referred: Sequence[str]
    schema: str = ""


@dataclass(eq=False)
class Table:
    title: str
    columns: list[Column]
    schema: str = ""
    primary_key: Sequence[str] = ()
    unique: list[Sequence[str]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    position: str = ""
    """A hidden column that tells its rows apart within one snapshot, if it has one."""
    comment: str = ""
    is_view: bool = False
    is_hidden: bool = False
    """Forms may use it, and no parser is offered it."""
    name: str = ""
    """As in ids."""
    doubts: list[Doubt] = field(default_factory=list)
    definition: str = ""
    """Of a file: what follows FROM in the SQL that reads it."""

    @property
    def source(self) -> exp.Table:
        return exp.Table(this=name(self.title), db=name(self.schema) if self.schema else None)

    def titled(self, titles: Iterable[str]) -> tuple[Column, ...]:
        """These columns, or none if one is lacking. SQLite takes a name in any letter case."""
        known = {c.title.lower(): c for c in self.columns} | {c.title: c for c in self.columns}
        found = [known.get(title) or known.get(title.lower()) for title in titles]
        return tuple(filter(None, found)) if all(found) else ()


class Key(NamedTuple):
    """One column of a table, or several that go together."""

    table: Table
    columns: tuple[Column, ...]

    def __str__(self) -> str:
        return f"{self.table.name}.{'+'.join(column.name for column in self.columns)}"


class Link(NamedTuple):
    source: Key
    target: Key


def identifiers(titles: Iterable[str]) -> list[str]:
    """A name for ids from each title, all different."""
    found: dict[str, None] = {}
    for title in titles:
        identifier = re.sub(r"\W+", "_", title.strip().lower()).strip("_") or "column"
        while identifier in found:
            identifier += "_"
        found[identifier] = None
    return list(found)


def label(title: str) -> str:
    return " ".join(name_words(title)) or title

"""What the names in an expression stand for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from kbqa.errors import FormError, suggest
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Condition, Source, Value

_LONGEST_HINT = 300


def hint(name: str, known: list[str]) -> str:
    found = suggest(name.lower(), {each.lower() for each in known})
    return found if len(found) <= _LONGEST_HINT else f"{found[:_LONGEST_HINT]}..."


def table_named(name: str, schema: str, columns: Columns) -> Table | None:
    """By its name in the database, or else in forms."""
    tables = columns.mapping.tables
    schemas = {"", schema.lower()} if schema.lower() in ("main", "public") else {schema.lower()}
    found = [t for t in tables.values() if t.title.lower() == name.lower()]
    found = [t for t in found if t.schema.lower() in schemas]
    exact = [table for table in found if table.title == name]
    return next(iter(exact or found), None if schema else tables.get(name.lower()))


@dataclass
class Entry:
    """A table or a subquery in FROM: the value of each of its columns, by name."""

    alias: str
    values: list[tuple[str, Value]]
    source: Source | None = None

    def find(self, name: str, columns: Columns) -> Value | None:
        if self.source and self.source.table:
            found = columns.named(self.source.table, name)
            return Cell(self.source, found.id) if found else None
        return next((value for own, value in self.values if own.lower() == name.lower()), None)


def entry_of(table: Table, alias: str, columns: Columns) -> Entry:
    source = Source(table)
    fields = columns.mapping.fields_of[table]
    return Entry(alias, [(each.column.title, Cell(source, each.id)) for each in fields], source)


@dataclass
class Scope:
    columns: Columns
    entries: list[Entry] = field(default_factory=list)
    outer: "Scope | None" = None
    named_queries: "Mapping[str, tuple[exp.CTE, Scope]]" = field(default_factory=dict)
    aliases: dict[str, Value] = field(default_factory=dict)
    """Of the SELECT's own columns."""
    shared: set[str] = field(default_factory=set)
    """The columns of a USING, which two tables have."""
    further: Callable[[exp.Column], Value | None] = lambda _: None
    """For the names that only a term's definition may use."""
    named_set: Callable[[str], Condition | None] = lambda _: None

    def _chain(self) -> "Iterator[Scope]":
        yield self
        if self.outer:
            yield from self.outer._chain()

    def entry(self, alias: str) -> Entry | None:
        return next((each for each in self.entries if each.alias.lower() == alias.lower()), None)

    def find(self, node: exp.Column) -> Value | None:
        name = node.name
        for scope in self._chain():
            entries = [*filter(None, [scope.entry(node.table)])] if node.table else scope.entries
            found = [value for each in entries if (value := each.find(name, self.columns))]
            if found[1:] and name.lower() not in scope.shared:
                raise FormError(f"several tables have a column {name}. Write table.{name}.")
            if found or (node.table and entries):
                return next(iter(found), None)
            if not node.table and name.lower() in scope.aliases:
                return scope.aliases[name.lower()]
            if value := scope.further(node):
                return value
        return None

    def value(self, node: exp.Column) -> Value:
        if found := self.find(node):
            return found
        entries = [entry for scope in self._chain() for entry in scope.entries]
        meant = [entry for entry in entries if entry.alias.lower() == node.table.lower()]
        if node.table and not meant:
            known = [entry.alias for entry in entries]
            raise FormError(f"the query has no table {node.table}. {hint(node.table, known)}")
        known = [name for entry in meant or entries for name, _ in entry.values]
        raise FormError(f"there is no column {node.sql():.80}. {hint(node.name, known)}")

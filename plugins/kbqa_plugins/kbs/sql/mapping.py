"""Says tables as a graph: a row is a thing, a foreign key a link, and a name column its name."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from kbqa.errors import InputError, KBError, suggest
from kbqa.forms.quantities import ValueFormat
from kbqa.schema import Schema
from kbqa_plugins.kbs.sql import guessing, kinds
from kbqa_plugins.kbs.sql.catalog import Column, ForeignKey, Key, Link, Table, identifiers
from kbqa_plugins.kbs.sql.contents import Contents
from kbqa_plugins.kbs.sql.ids import ITEMS
from kbqa_plugins.kbs.sql.options import SqlOptions


def class_id(table: Table) -> str:
    return f"<{ITEMS}{table.name}>"


@dataclass(frozen=True, eq=False)
class Field:
    """A column as a relation."""

    table: Table
    column: Column
    link: Link | None = None
    separator: str = ""

    @property
    def id(self) -> str:
        return f"<{ITEMS}{self.table.name}.{self.column.name}>"

    @property
    def is_list(self) -> bool:
        return bool(self.separator) or self.column.stored == "array"


class TableMapping:
    """It is made for one structure of the database. `contents` follows the data."""

    def __init__(self, contents: Contents, options: SqlOptions, stated: Schema | None) -> None:
        self.contents, self._options, self._stated = contents, options, stated
        self.left_out: list[str] = []
        listed = contents.engine.tables()
        titles = (f"{table.schema} {table.title}" for table in listed)
        for table, name in zip(listed, identifiers(titles), strict=True):
            table.name = name
            for column, own in zip(
                table.columns, identifiers(c.title for c in table.columns), strict=True
            ):
                column.name = own
        self.tables = {table.name: table for table in listed if self._is_readable(table)}
        self.classes = {class_id(table): table for table in self.tables.values()}
        self._formats: dict[Field, ValueFormat] = {}

    def _is_readable(self, table: Table) -> bool:
        """A view may fail, as when a table that it reads is gone."""
        try:
            if not table.columns:
                raise KBError("it has no columns")
            if table.is_view:
                with self.contents.engine.attempt():
                    self.contents.sample(table)
        except KBError as error:
            self.left_out.append(f"{table.title} cannot be read, and is left out: {error}")
            return False
        return True

    @property
    def offered(self) -> list[Table]:
        return [table for table in self.tables.values() if not table.is_hidden]

    def _key(self, text: str, option: str) -> Key:
        name, _, names = text.lower().partition(".")
        table = self.tables.get(name)
        columns = {column.name: column for column in table.columns} if table else {}
        if table is None or not columns.keys() >= set(names.split("+")):
            known = [f"{t.name}.{c.name}" for t in self.tables.values() for c in t.columns]
            raise InputError(f"kb.{option}: no column '{text}'. {suggest(text, known)[:400]}")
        return Key(table, tuple(columns[each] for each in names.split("+")))

    @cached_property
    def _by_title(self) -> Mapping[tuple[str, str], Table]:
        tables = self.tables.values()
        return {(t.schema, t.title.lower()): t for t in tables} | {
            (t.schema, t.title): t for t in tables
        }

    def _declared(self, table: Table, key: ForeignKey) -> Iterator[Link]:
        known = self._by_title
        other = known.get((key.schema, key.table)) or known.get((key.schema, key.table.lower()))
        source = Key(table, table.titled(key.columns))
        referred = other.titled(key.referred or other.primary_key) if other else ()
        if not other or not referred or len(referred) != len(source.columns):
            self.left_out.append(f"The foreign key {source} refers to nothing that can be read.")
        else:
            yield Link(source, Key(other, referred))

    @cached_property
    def declared_links(self) -> list[Link]:
        tables = self.tables.values()
        return [link for t in tables for key in t.foreign_keys for link in self._declared(t, key)]

    @cached_property
    def guessed_links(self) -> list[Link]:
        return guessing.guessed_links(self.offered, self.declared_links, self.contents)

    @cached_property
    def links(self) -> list[Link]:
        if self._options.links is None:
            return (
                list({link.source: link for link in self.declared_links}.values())
                + self.guessed_links
            )
        pairs = self._options.links.items()
        links = [Link(self._key(own, "links"), self._key(other, "links")) for own, other in pairs]
        for source, target in links:
            if len(source.columns) != len(target.columns):
                raise InputError(f"kb.links: give {source} and {target} as many columns each.")
        return links

    @cached_property
    def names(self) -> dict[Table, Key]:
        if self._options.name_columns is not None:
            keys = [self._key(text, "name_columns") for text in self._options.name_columns]
            return {key.table: key for key in keys}
        found = (guessing.name_key(table, self.contents) for table in self.tables.values())
        referring = {link.source for link in self.links}
        return {key.table: key for key in found if key and key not in referring}

    @cached_property
    def lists(self) -> dict[Key, str]:
        if self._options.lists is not None:
            return {self._key(text, "lists"): mark for text, mark in self._options.lists.items()}
        keys = (link_end for link in self.links for link_end in link)
        taken = {column for key in (*keys, *self.names.values()) for column in key.columns}
        columns = ((t, c) for t in self.offered for c in t.columns if c.stored in ("text", "any"))
        found = {
            Key(t, (c,)): kinds.separator_of(c, self.contents.cells(t, c))
            for t, c in columns
            if c not in taken
        }
        return {key: separator for key, separator in found.items() if separator}

    @cached_property
    def fields(self) -> dict[str, Field]:
        """By id. A link of several columns goes by the first that no other link has."""
        uses = Counter(column for link in self.links for column in link.source.columns)
        linking = {min(link.source.columns, key=uses.__getitem__): link for link in self.links}
        found = (
            Field(table, column, linking.get(column), self.lists.get(Key(table, (column,)), ""))
            for table in self.tables.values()
            for column in table.columns
        )
        return {field.id: field for field in found}

    @cached_property
    def fields_of(self) -> dict[Table, list[Field]]:
        found: dict[Table, list[Field]] = {table: [] for table in self.tables.values()}
        for field in self.fields.values():
            found[field.table].append(field)
        return found

    def found_format(self, field: Field) -> ValueFormat:
        if field not in self._formats:
            cells = self.contents.cells(field.table, field.column)
            found = ValueFormat("text") if field.is_list else kinds.kind_of(field.column, cells)
            self._formats[field] = found
        return self._formats[field]

    def value_format(self, field: Field) -> ValueFormat:
        """As schema.yaml says, or else as the cells suggest."""
        stated = self._stated
        if stated and (info := stated.relations.get(field.id)) and info.value:
            return ValueFormat(info.value, stated.units.get(field.id, ()))
        return self.found_format(field)

    def is_binary(self, field: Field) -> bool:
        cells = self.contents.cells(field.table, field.column)
        return field.column.stored == "binary" or bool(cells and isinstance(cells[0], bytes))

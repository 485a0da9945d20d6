"""Maps tables to triples: a row is a thing, a foreign key a link, and a name column the label."""

import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from kbqa.errors import InputError
from kbqa.forms.literals import XSD
from kbqa.rdf.dialect import RDF, RDFS
from kbqa_plugins.kbs.tables import sqlite
from kbqa_plugins.kbs.tables.csv_folder import csv_files, read_csv_folder
from kbqa_plugins.kbs.tables.links import find_links, name_key, parse_key
from kbqa_plugins.kbs.tables.table import Cell, Key, Table, label

# Raise it when the mapping changes.
MAPPING_FORMAT = 1
SCHEMA, IDS = "urn:kbqa:schema#", "urn:kbqa:id/"

_TYPE, _LABEL = NamedNode(RDF + "type"), NamedNode(RDFS + "label")


def is_database(path: Path) -> bool:
    return path.is_dir() or sqlite.is_sqlite(path)


class Database:
    """`links` and `names` are as the options of those names. None has them found."""

    prefixes = {"db": SCHEMA, "id": IDS}  # noqa: RUF012

    def __init__(
        self, path: Path, links: Mapping[str, str] | None, names: Sequence[str] | None
    ) -> None:
        self._path, self._links, self._names = path, links, names
        self.notes: list[str] = []

    @property
    def files(self) -> list[Path]:
        return csv_files(self._path) if self._path.is_dir() else sqlite.files_of(self._path)

    def copy_into(self, folder: Path) -> Path:
        if self._path.is_dir():
            (target := folder / "kb").mkdir()
            for file in self.files:
                shutil.copyfile(file, target / file.name)
            return target
        if len(self.files) == 1:
            return shutil.copyfile(self._path, folder / "kb.sqlite")
        target = folder / "kb.sqlite"
        with sqlite.opened(self._path) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
        return target

    @cached_property
    def _tables(self) -> dict[str, Table]:
        read = read_csv_folder if self._path.is_dir() else sqlite.read_sqlite
        return read(self._path, self.notes)

    @cached_property
    def links(self) -> dict[Key, Key]:
        if self._links is None:
            return find_links(self._tables)[0]
        links = {
            parse_key(source, self._tables, "links"): parse_key(target, self._tables, "links")
            for source, target in self._links.items()
        }
        for source, target in links.items():
            if len(source.columns) != len(target.columns):
                raise InputError(f"kb.links: give {source} and {target} as many columns each.")
        return links

    @cached_property
    def names(self) -> list[Key]:
        if self._names is not None:
            return [parse_key(text, self._tables, "name_columns") for text in self._names]
        found = map(name_key, self._tables.values())
        return [key for key in found if key and key not in self.links]

    def findings(self) -> dict[str, str]:
        found, guessed = find_links(self._tables)
        used = [
            f"{source} -> {key}{' (guessed)' * (source in guessed and found[source] == key)}"
            for source, key in self.links.items()
        ]
        unused = [f"{source} -> {key}" for source, key in found.items() if source not in self.links]
        notes = {
            "links": ", ".join(used) or "none",
            "likely links that kb.links lacks": ", ".join(unused),
        }
        return {name: text for name, text in notes.items() if text}

    def __iter__(self) -> Iterator[Triple]:
        linked = {(key.table, key.columns[0]): key for key in self.links}
        naming = {(key.table, key.columns[0]): key for key in self.names}
        for table in self._tables.values():
            rows, kind = _rows(table), NamedNode(SCHEMA + table.name)
            yield from _described(kind, RDFS + "Class", table.titles[""])
            yield from (Triple(row, _TYPE, kind) for row in rows)
            for column, cells in table.columns.items():
                if key := naming.get((table.name, column)):
                    yield from _labels(table, key, rows)
                    if len(key.columns) == 1:
                        continue
                relation = NamedNode(f"{SCHEMA}{table.name}.{column}")
                yield from _described(relation, RDF + "Property", table.titles[column])
                ends: Sequence[Sequence[NamedNode | Literal]] = _values(cells)
                if key := linked.get((table.name, column)):
                    ends = self._referred(table, key, ends)
                for row, listed in zip(rows, ends, strict=True):
                    yield from (Triple(row, relation, end) for end in listed)

    def _referred(
        self, table: Table, source: Key, values: Sequence[Sequence[NamedNode | Literal]]
    ) -> list[Sequence[NamedNode | Literal]]:
        """A value that refers to no row stays a value, so that nothing is lost."""
        target, rows = self.links[source], dict[tuple[str, ...] | None, list[NamedNode]]()
        other = self._tables[target.table]
        for key, row in zip(other.keys(target.columns), _rows(other), strict=True):
            if key:
                rows.setdefault(key, []).append(row)
        keys = table.keys(source.columns)
        if dangling := [key for key in keys if key and key not in rows]:
            self.notes.append(
                f"{len(dangling):,} values of {source}, such as {', '.join(dangling[0])}, are not "
                f"in {target}. They are kept as values."
            )
        return [rows.get(key) or value for key, value in zip(keys, values, strict=True)]


def _rows(table: Table) -> list[NamedNode]:
    return [NamedNode(f"{IDS}{table.name}_{number}") for number in range(1, table.size + 1)]


def _described(item: NamedNode, kind: str, title: str) -> Iterator[Triple]:
    yield Triple(item, _TYPE, NamedNode(kind))
    yield Triple(item, _LABEL, Literal(label(title) or title))


def _labels(table: Table, key: Key, rows: list[NamedNode]) -> Iterator[Triple]:
    for row, *parts in zip(rows, *(table.columns[name] for name in key.columns), strict=True):
        if text := " ".join(str(part) for part in parts if part is not None):
            yield Triple(row, _LABEL, Literal(text))


def _values(cells: list[Cell]) -> list[list[Literal]]:
    """Text stays as it is written. The kind of its column's values says how it is read."""

    def value(cell: str | int | float) -> Literal:
        if isinstance(cell, str):
            return Literal(cell)
        datatype = NamedNode(XSD + ("integer" if isinstance(cell, int) else "double"))
        return Literal(repr(cell).replace("inf", "INF"), datatype=datatype)

    return [[] if cell is None else [value(cell)] for cell in cells]

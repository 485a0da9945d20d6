"""Reads a SQLite file, which is never written to."""

import itertools
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kbqa.errors import InputError
from kbqa_plugins.kbs.tables.table import Cell, Key, Table, identifier, identifiers

SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")

_MAGIC = b"SQLite format 3\0"


def is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(_MAGIC)) == _MAGIC or path.suffix.lower() in SUFFIXES


def files_of(path: Path) -> list[Path]:
    """The newest rows of a database that is in use lie in its write-ahead log."""
    log = path.with_name(f"{path.name}-wal")
    return [path, log] if log.exists() and log.stat().st_size else [path]


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    # Without `immutable`, even a reader leaves two files beside a database in write-ahead mode.
    is_in_use = len(files_of(path)) > 1 or path.with_name(f"{path.name}-journal").exists()
    uri = f"{path.absolute().as_uri()}?mode=ro{'' if is_in_use else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(
            f"{path}: cannot be read as a SQLite database ({error}). Check the file with "
            "`sqlite3`, and store its text as UTF-8."
        ) from None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _table(database: sqlite3.Connection, title: str, name: str, notes: list[str]) -> Table:
    cursor = database.execute(f"SELECT * FROM {_quoted(title)}")
    titles, rows = [column[0] for column in cursor.description], cursor.fetchall()
    names = identifiers(titles)
    columns: dict[str, list[Cell]] = {}
    for number, column in enumerate(names):
        cells = [row[number] for row in rows]
        if any(isinstance(cell, bytes) for cell in cells):
            notes.append(f"The binary values of {name}.{column} are left out.")
        columns[column] = [None if isinstance(c, bytes) or c == "" else c for c in cells]
    keyed = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [title])
    primary_key = tuple(identifier(column) for (column,) in keyed)
    return Table(name, columns, {"": title, **dict(zip(names, titles, strict=True))}, primary_key)


def read_sqlite(path: Path, notes: list[str]) -> dict[str, Table]:
    with opened(path) as database:
        database.execute("BEGIN")  # so that all tables are of one moment
        listed = database.execute(
            "SELECT name, type FROM pragma_table_list WHERE schema = 'main' "
            "AND type != 'shadow' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name"
        ).fetchall()
        if others := [title for title, kind in listed if kind != "table"]:
            notes.append(f"Views and virtual tables are left out: {', '.join(others)}.")
        titles = [title for title, kind in listed if kind == "table"]
        named = dict(zip(identifiers(titles), titles, strict=True))
        tables = {name: _table(database, title, name, notes) for name, title in named.items()}
        for name, title in named.items():
            query = (
                'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq'
            )
            for _, group in itertools.groupby(database.execute(query, [title]), lambda r: r[0]):
                _add_foreign_key(tables, name, list(group), notes)
    return tables


def _add_foreign_key(
    tables: dict[str, Table], name: str, rows: list[tuple[int, str, str, str]], notes: list[str]
) -> None:
    source = Key(name, tuple(identifier(row[2]) for row in rows))
    other = tables.get(identifier(rows[0][1]))
    stated = tuple(identifier(row[3]) for row in rows if row[3])
    columns = stated or (other.primary_key if other else ())
    if other and len(columns) == len(rows) and other.columns.keys() >= set(columns):
        tables[name].foreign_keys[source] = Key(other.name, columns)
    else:
        notes.append(f"The foreign key {source} names a table or a column that does not exist.")

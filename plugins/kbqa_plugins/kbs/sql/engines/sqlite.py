"""A SQLite file."""

import itertools
import os
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlglot
from sqlglot import exp

from kbqa.errors import FormError, InputError, KBError
from kbqa_plugins.kbs.sql.catalog import Column, ForeignKey, Table
from kbqa_plugins.kbs.sql.engines.base import Engine, Record, file_version, is_settled
from kbqa_plugins.kbs.sql.engines.differences import SQLITE
from kbqa_plugins.kbs.sql.expressions import Value

_STEPS_BETWEEN_CHECKS = 100_000
_HIDDEN = 1  # In table_xinfo. Generated columns have 2 or 3.


def _matches(pattern: str, cell: object) -> bool | None:
    return None if cell is None else bool(re.match(pattern, str(cell), re.ASCII))


class Sqlite(Engine):
    differences = SQLITE

    def __init__(self, path: Path, timeout: float) -> None:
        super().__init__(str(path), timeout)
        self._path, self._files = path, (path, path.with_name(f"{path.name}-wal"))
        self._connection: sqlite3.Connection | None = None
        self._opened_as: object = None
        self._deadline = 0.0

    def _connect(self, options: str) -> sqlite3.Connection:
        uri = f"{self._path.absolute().as_uri()}?mode=ro{options}"
        connection = sqlite3.connect(
            uri, self.timeout, isolation_level=None, check_same_thread=False, uri=True
        )
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        connection.create_function("regexp", 2, _matches, deterministic=True)
        connection.set_progress_handler(
            lambda: time.monotonic() > self._deadline, _STEPS_BETWEEN_CHECKS
        )
        return connection

    def _cannot_lock(self) -> bool:
        """A reader in write-ahead mode needs two files beside the database."""
        if self._files[1].exists() or os.access(self._path.parent, os.W_OK):
            return False
        with self._path.open("rb") as stream:
            return stream.read(20)[18:] == b"\2\2"

    @contextmanager
    def snapshot(self) -> Iterator[str]:
        stamp = file_version(*self._files)
        try:
            is_unlocked = self._cannot_lock()
            identity = (self._path.stat().st_ino, is_unlocked and stamp)
            if self._connection is None or identity != self._opened_as:
                self._connection = self._connect("&immutable=1" * is_unlocked)
                self._opened_as = identity
            connection, self._deadline = self._connection, time.monotonic() + self.timeout
            connection.execute("BEGIN")
            connection.execute("SELECT COUNT(*) FROM sqlite_master").fetchall()  # takes the lock
            (counter,) = connection.execute("PRAGMA data_version").fetchone()
        except (OSError, sqlite3.Error) as error:
            self._connection = None
            if "locked" in str(error):
                raise KBError(
                    f"{self.place}: another program has kept it locked for {self.timeout:g} "
                    "seconds. Let that finish, or raise kb.timeout."
                ) from None
            raise InputError(
                f"{self.place}: cannot be read as a SQLite database ({error}). Check the file "
                "with `sqlite3`."
            ) from None
        try:
            yield f"{stamp} {counter}"
        finally:
            connection.rollback()
        if is_unlocked and file_version(*self._files) != stamp:
            raise KBError(f"{self.place}: it changed while it was read. Ask again.")

    def lasting_version(self) -> str:
        return file_version(*self._files) if is_settled(*self._files) else ""

    def fetch(self, text: str, parameters: Mapping[str, Value]) -> list[Record]:
        assert self._connection
        self._deadline = time.monotonic() + self.timeout
        try:
            return self._connection.execute(text, parameters).fetchall()
        except sqlite3.Error as error:
            if re.search("stack overflow|tree is too large|at most 64 tables", str(error)):
                raise FormError("the form passes SQLite's limit of nesting. Shorten it.") from None
            raise self.too_slow() if "interrupted" in str(error) else self.failure(error) from None

    def structure(self) -> list[Record]:
        return self.fetch("SELECT name, sql FROM sqlite_master ORDER BY name", {})

    def _pragma(self, columns: str, pragma: str, about: str) -> list[Any]:
        return self.fetch(f"SELECT {columns} FROM pragma_{pragma}(:about)", {"about": about})

    def tables(self) -> list[Table]:
        definitions = {row[0]: row[1] for row in self.structure()}
        listed = self.fetch(
            "SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main' AND type IN "
            "('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY type, name",
            {},
        )
        tables = []
        for title, kind, is_without_rowid in listed:
            table = Table(title, [], is_view=kind == "view")
            with suppress(KBError):  # A broken view has no columns, and is reported later.
                self._describe(table, definitions[title])
            if not (table.is_view or is_without_rowid or table.titled(["rowid"])):
                table.position = "rowid"
            tables.append(table)
        return tables

    def _describe(self, table: Table, definition: str) -> None:
        columns = self._pragma("pk, name, type, hidden", "table_xinfo", table.title)
        table.columns = [
            Column(title, "any", declared=kind)
            for _, title, kind, hidden in columns
            if hidden != _HIDDEN
        ]
        table.primary_key = [title for place, title, *_ in sorted(columns) if place]
        for index, unique, partial in self._pragma(
            'name, "unique", partial', "index_list", table.title
        ):
            titles = [title for (title,) in self._pragma("name", "index_info", index)]
            if unique and not partial and all(titles):
                table.unique.append(titles)
        references = self._pragma('id, "table", "from", "to"', "foreign_key_list", table.title)
        for (_, other), rows in itertools.groupby(references, lambda row: row[:2]):
            _, _, own, referred = zip(*rows, strict=True)
            table.foreign_keys.append(ForeignKey(own, other, [*filter(None, referred)]))
        if re.search(r"--|/\*|collate", definition, re.I):
            with suppress(sqlglot.errors.SqlglotError):
                _annotate(table, sqlglot.parse_one(definition, "sqlite"))


def _annotate(table: Table, definition: exp.Expr) -> None:
    """SQLite keeps comments and collations only in the text that made the table."""
    for written in definition.find_all(exp.ColumnDef):
        for column in table.titled([written.name]):
            comments = (text for node in written.walk() for text in node.comments or ())
            column.comment = " ".join(" ".join(comments).split())
            if collation := written.find(exp.CollateColumnConstraint):
                column.collation = collation.this.name.upper()

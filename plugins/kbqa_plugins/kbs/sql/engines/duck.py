"""A DuckDB file."""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_random

from kbqa.errors import InputError, KBError
from kbqa_plugins.kbs.sql.catalog import Column, ForeignKey, Table
from kbqa_plugins.kbs.sql.engines.base import Engine, Record, file_version, is_settled
from kbqa_plugins.kbs.sql.engines.differences import DUCKDB
from kbqa_plugins.kbs.sql.expressions import Value, literal

_STORED = {
    "integer": "U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?",
    "float": r"DOUBLE|DECIMAL\(.*\)",
    "single": "FLOAT",
    "date": "DATE",
    "timestamp": "TIMESTAMP(_.*)?",
    "zoned": "TIMESTAMP WITH TIME ZONE",
    "time": "TIME",
    "duration": "INTERVAL",
    "boolean": "BOOLEAN",
    "text": "VARCHAR",
    "array": r"VARCHAR\[\]",
    "binary": "BLOB",
}
_OWN = "WHERE database_name = current_database()"


def stored_as(data_type: str) -> str:
    return next(
        (kind for kind, types in _STORED.items() if re.fullmatch(types, data_type)), "other"
    )


def _connect() -> duckdb.DuckDBPyConnection:
    """In memory. It downloads nothing, and spills nothing into the working folder."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "temp_directory": ""}
    )
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    # In DuckDB 2.0.1, this step can mix the cells of different rows where a join stands twice.
    if ("common_subplan",) in connection.execute("FROM duckdb_optimizers()").fetchall():
        connection.execute("SET disabled_optimizers = 'common_subplan'")
    return connection


def quoted(text: object) -> str:
    return literal(str(text)).sql("duckdb")


class Duck(Engine):
    """DuckDB lets no one write while a file is read, so it is held for one snapshot at a time."""

    differences = DUCKDB

    def __init__(self, path: Path, timeout: float) -> None:
        super().__init__(str(path), timeout)
        self._path, self._files = path, (path, path.with_name(f"{path.name}.wal"))
        self._connection = _connect()

    def _attach(self, path: Path) -> None:
        waiting = Retrying(
            retry=retry_if_exception_message(match="(?s).*lock"),
            stop=stop_after_delay(self.timeout),
            wait=wait_random(0, 0.02),
            reraise=True,
        )
        try:
            attach = f"ATTACH {quoted(path)} AS source (TYPE duckdb, READ_ONLY); USE source"
            waiting(self._connection.execute, attach)
        except duckdb.Error as error:
            if "lock" in str(error) or "file handle conflict" in str(error):
                raise KBError(
                    f"{self.place}: another connection has it open for writing, and DuckDB then "
                    "lets no one read it. Close that connection."
                ) from None
            raise InputError(
                f"{self.place}: cannot be read as a DuckDB database ({error}). Check the file "
                "with `duckdb`."
            ) from None

    def close(self) -> None:
        self._connection.close()

    def _detach(self) -> None:
        self._connection.execute("USE memory; DETACH DATABASE IF EXISTS source")

    @contextmanager
    def snapshot(self) -> Iterator[str]:
        self._attach(self._path)
        try:
            yield self.lasting_version() or str(time.monotonic_ns())
        finally:
            self._detach()

    def lasting_version(self) -> str:
        return file_version(*self._files) if is_settled(*self._files) else ""

    def fetch(self, text: str, parameters: Mapping[str, Value]) -> list[Record]:
        alarm = threading.Timer(self.timeout, self._connection.interrupt)
        alarm.start()
        try:
            return self._connection.execute(text, parameters).fetchall()
        except duckdb.InterruptException:
            raise self.too_slow() from None
        except duckdb.Error as error:
            raise self.failure(error) from None
        finally:
            alarm.cancel()

    def structure(self) -> object:
        return self.fetch(
            f"SELECT sql FROM duckdb_tables() {_OWN} UNION ALL SELECT sql FROM duckdb_views() "
            f"{_OWN} AND NOT internal ORDER BY sql",
            {},
        )

    def tables(self) -> list[Table]:
        tables = {
            (schema, title): Table(
                title, [], _unless_main(schema), comment=note or "", is_view=view
            )
            for view, schema, title, note in self.fetch(
                f"SELECT false, schema_name, table_name, comment FROM duckdb_tables() {_OWN} "
                f"UNION ALL SELECT true, schema_name, view_name, comment FROM duckdb_views() "
                f"{_OWN} AND NOT internal ORDER BY 1, 2, 3",
                {},
            )
        }
        for schema, title, column, data_type, note in self.fetch(
            "SELECT schema_name, table_name, column_name, data_type, comment FROM duckdb_columns() "
            f"{_OWN} AND NOT internal ORDER BY column_index",
            {},
        ):
            tables[schema, title].columns.append(Column(column, stored_as(data_type), note or ""))
        for schema, title, kind, columns, other, referred in self.fetch(
            "SELECT schema_name, table_name, constraint_type, constraint_column_names, "
            f"referenced_table, referenced_column_names FROM duckdb_constraints() {_OWN}",
            {},
        ):
            table = tables[schema, title]
            if kind == "PRIMARY KEY":
                table.primary_key = columns
            elif kind == "UNIQUE":
                table.unique.append(columns)
            elif kind == "FOREIGN KEY":
                table.foreign_keys.append(ForeignKey(columns, other, referred, table.schema))
        for table in tables.values():
            table.position = "" if table.is_view or table.titled(["rowid"]) else "rowid"
        return list(tables.values())


def _unless_main(schema: str) -> str:
    return "" if schema == "main" else schema

"""A database server, through SQLAlchemy. To add a kind of server, add its row to `SERVERS`."""

import datetime
import decimal
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import SAWarning, SQLAlchemyError

from kbqa.errors import InputError, KBError
from kbqa.redaction import without_secrets
from kbqa_plugins.kbs.sql.catalog import Column, ForeignKey, Table
from kbqa_plugins.kbs.sql.engines.base import Engine, Record
from kbqa_plugins.kbs.sql.engines.differences import POSTGRES, Differences
from kbqa_plugins.kbs.sql.expressions import Value


@dataclass(frozen=True)
class Kind:
    differences: Differences
    driver: str
    """SQLAlchemy's name for it."""
    begin: str
    """Starts a read-only snapshot, in which a query may take `{milliseconds}`."""
    version: str
    structure: str
    readable: str
    """For each table to offer: its schema and name, if it is a view, and if it has a `position`."""
    connecting: Callable[[int], dict[str, Any]]
    """The driver's arguments, for a time limit in seconds."""
    position: str = ""


_USERS_TABLES = (
    "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname !~ '^pg_' AND "
    "n.nspname <> 'information_schema' AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"
)
SERVERS = {
    "postgresql": Kind(
        POSTGRES,
        "postgresql+psycopg",
        begin="SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off; "
        "SET LOCAL statement_timeout = {milliseconds}; SET LOCAL TimeZone = 'UTC'; "
        "SET LOCAL standard_conforming_strings = on",
        version="SELECT pg_postmaster_start_time() || ' ' || pg_current_snapshot()",
        structure="SELECT n.nspname, c.relname, a.attname, a.atttypid, (SELECT COUNT(*) FROM "
        f"pg_constraint WHERE conrelid = c.oid) FROM {_USERS_TABLES} JOIN pg_attribute a ON "
        "a.attrelid = c.oid AND a.attnum > 0 ORDER BY 1, 2, 3",
        readable=f"SELECT n.nspname, c.relname, c.relkind IN ('v', 'm'), c.relkind = 'r' "
        f"FROM {_USERS_TABLES} WHERE NOT "
        "c.relispartition AND has_table_privilege(c.oid, 'SELECT') AND "
        "has_schema_privilege(n.oid, 'USAGE') ORDER BY 3, 1, 2",
        # A pooler such as PgBouncer may not keep prepared statements.
        connecting=lambda seconds: {"connect_timeout": seconds, "prepare_threshold": None},
        position="ctid",
    )
}
_STORED: dict[type, str] = {
    bool: "boolean",
    int: "integer",
    float: "float",
    decimal.Decimal: "float",
    datetime.date: "date",
    datetime.datetime: "timestamp",
    datetime.time: "time",
    datetime.timedelta: "duration",
    bytes: "binary",
}


def _stored(kind: Any) -> str:
    kind = getattr(kind, "data_type", kind)  # of a domain
    if isinstance(kind, sqlalchemy.REAL):
        return "single"
    if isinstance(kind, sqlalchemy.String) and not isinstance(
        kind, sqlalchemy.Enum | sqlalchemy.CHAR
    ):
        return "text"
    if isinstance(kind, sqlalchemy.ARRAY):
        return "array" if _stored(kind.item_type) == "text" else "other"
    if getattr(kind, "timezone", False):
        return "zoned" if isinstance(kind, sqlalchemy.DateTime) else "other"
    with suppress(NotImplementedError):
        return _STORED.get(kind.python_type, "other")
    return "other"


class Server(Engine):
    def __init__(self, url: str, password: str | None, timeout: float) -> None:
        super().__init__(without_secrets(url), timeout)
        try:
            address = sqlalchemy.make_url(url.replace("postgres://", "postgresql://", 1))
        except (SQLAlchemyError, ValueError):
            raise InputError(
                f"{self.place}: not a database URL. Write postgresql://USER@HOST:PORT/DATABASE."
            ) from None
        if address.get_backend_name() not in SERVERS:
            raise InputError(
                f"{self.place}: kbqa knows the SQL of {', '.join(SERVERS)}, SQLite and DuckDB, and "
                f"not that of {address.get_backend_name()}. Export the tables as Parquet."
            )
        self._kind = SERVERS[address.get_backend_name()]
        self.differences = self._kind.differences
        self._pool = sqlalchemy.create_engine(
            address.set(self._kind.driver, password=password),
            pool_pre_ping=True,
            pool_size=1,
            connect_args=self._kind.connecting(math.ceil(timeout)),
        )
        self._version = ""

    @contextmanager
    def snapshot(self) -> Iterator[str]:
        try:
            self._connection = self._pool.connect()
        except SQLAlchemyError as error:
            raise self._failure(error) from None
        with self._connection:
            self._run(self._kind.begin.format(milliseconds=math.ceil(1000 * self.timeout)), {})
            ((self._version,),) = self.fetch(self._kind.version, {})
            yield self._version

    def lasting_version(self) -> str:
        return self._version

    def _failure(self, error: SQLAlchemyError) -> KBError:
        cause = getattr(error, "orig", None) or error
        return self.too_slow() if "statement timeout" in str(cause) else self.failure(cause)

    def _run(self, text: str, parameters: Mapping[str, Value]) -> Any:
        try:
            return self._connection.exec_driver_sql(text, dict(parameters))
        except SQLAlchemyError as error:
            raise self._failure(error) from None

    def fetch(self, text: str, parameters: Mapping[str, Value]) -> list[Record]:
        return list(map(tuple, self._run(text, parameters)))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        with self._connection.begin_nested():
            yield

    def structure(self) -> object:
        return self.fetch(self._kind.structure, {})

    def tables(self) -> list[Table]:
        inspector, tables = sqlalchemy.inspect(self._connection), {}
        for schema, title, is_view, is_plain in self.fetch(self._kind.readable, {}):
            own = "" if schema == inspector.default_schema_name else schema
            position = self._kind.position * is_plain
            tables[own or None, title] = Table(title, [], own, position=position, is_view=is_view)
        try:
            with warnings.catch_warnings(category=SAWarning, action="ignore"):  # of rare types
                for schema in dict.fromkeys(schema for schema, _ in tables):
                    _describe(tables, inspector, schema)
        except SQLAlchemyError as error:
            raise self._failure(error) from None
        return list(tables.values())


def _describe(
    tables: Mapping[tuple[str | None, str], Table],
    inspector: sqlalchemy.Inspector,
    schema: str | None,
) -> None:
    def each(reflect: Any) -> Iterator[tuple[Table, Any]]:
        found = reflect(schema, kind=ObjectKind.ANY)
        return ((tables[place], said) for place, said in found.items() if place in tables)

    for table, columns in each(inspector.get_multi_columns):
        table.columns = [Column(c["name"], _stored(c["type"]), c["comment"] or "") for c in columns]
    for table, key in each(inspector.get_multi_pk_constraint):
        table.primary_key = key["constrained_columns"]
    for table, constraints in each(inspector.get_multi_unique_constraints):
        table.unique = [constraint["column_names"] for constraint in constraints]
    for table, comment in each(inspector.get_multi_table_comment):
        table.comment = comment["text"] or ""
    for table, keys in each(inspector.get_multi_foreign_keys):
        for key in keys:
            other = key["referred_table"], key["referred_columns"], key["referred_schema"] or ""
            table.foreign_keys.append(ForeignKey(key["constrained_columns"], *other))

"""Real databases for the tests, and their own clients."""

import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import duckdb
import psycopg

from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.surveying.opening import open_kb

ENGINES = ("sqlite", "duckdb", "postgres")
PASSWORD = "s3cr3t/p@ss"


@dataclass
class Database:
    engine: str
    source: object
    """What a user would give kbqa."""

    def connect(self):
        if self.engine == "postgres":
            return psycopg.connect(self.source, autocommit=True)
        if self.engine == "sqlite":
            return sqlite3.connect(self.source, isolation_level=None, timeout=60)
        return duckdb.connect(self.source)

    def run(self, script):
        with closing(self.connect()) as client:
            client.executescript(script) if self.engine == "sqlite" else client.execute(script)
        return self

    def rows(self, query):
        with closing(self.connect()) as client:
            return client.execute(query).fetchall()

    def kb(self, **options):
        return opened(self.source, **options)


def opened(source, **options):
    changes = overriding({f"kb.{key}": value for key, value in options.items()})
    return open_kb(source, Registry(), changes=changes)


class Databases:
    def __init__(self, port):
        self._port, self._on_the_server = port, []

    def _server(self, name="postgres"):
        login = f"owner:{quote(PASSWORD, safe='')}"
        return Database("postgres", f"postgresql://{login}@127.0.0.1:{self._port()}/{name}")

    def make(self, engine, script, name="shop"):
        if engine != "postgres":
            return Database(engine, Path(f"{name}.{engine}").absolute()).run(script)
        self._on_the_server.append(name := f"{name}_{uuid.uuid4().hex[:8]}")
        self._server().run(f"CREATE DATABASE {name}")
        return self._server(name).run(script)

    def drop(self):
        for name in self._on_the_server:
            self._server().run(f"DROP DATABASE {name} WITH (FORCE)")

"""One source of tables, and what is kept of it for as long as it does not change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kbqa.cache import digest
from kbqa.errors import InputError
from kbqa.interfaces import Resources
from kbqa.schema import Schema
from kbqa_plugins.kbs.sql import sources
from kbqa_plugins.kbs.sql.contents import Contents
from kbqa_plugins.kbs.sql.engines.base import Engine
from kbqa_plugins.kbs.sql.engines.sqlite import Sqlite
from kbqa_plugins.kbs.sql.mapping import TableMapping
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.reader import Reader, Version


def _engine(
    source: Path | str, options: SqlOptions, stated: Schema | None, env: Resources
) -> Engine:
    """Each driver is imported when it is needed."""
    if isinstance(source, str):
        try:
            from kbqa_plugins.kbs.sql.engines.server import Server

            password = options.password and options.password.get_secret_value()
            return Server(source, password or None, options.timeout)
        except ImportError as error:
            raise InputError(
                f"a database server needs {error.name or 'its driver'}. Install it with "
                "`pip install 'kbqa[postgres]'`."
            ) from None
    if source.is_dir() or sources.is_table_file(source):
        from kbqa_plugins.kbs.sql.files.engine import Files

        return Files(source, options, stated, env.cache)
    if sources.is_duckdb(source):
        from kbqa_plugins.kbs.sql.engines.duck import Duck

        return Duck(source, options.timeout)
    return Sqlite(source, options.timeout)


class Database:
    def __init__(
        self, source: Path | str, options: SqlOptions, stated: Schema | None, env: Resources
    ) -> None:
        self.engine = _engine(source, options, stated, env)
        self._options, self._stated, self._env = options, stated, env
        self._reader: Reader | None = None
        self._version: Version | None = None
        self._name = self._structure = ""
        self.first_version = ""
        """Its lasting version when it was opened, if it had one."""
        self.has_changed = False
        """Whether an index that is kept under `first_version` may be out of date."""

    @contextmanager
    def snapshot(self) -> Iterator[Reader]:
        """Inside another, it is that one."""
        if self._reader:
            yield self._reader
            return
        with self.engine.snapshot() as name:
            if self._version is None or name != self._name:
                self._version, self._name = self._read_anew(), name
            self._reader = Reader(self._version)
            try:
                yield self._reader
            finally:
                self._reader = None

    def _read_anew(self) -> Version:
        contents, structure = Contents(self.engine, self._options), digest(self.engine.structure())
        if self._version is None:
            self.first_version = self.engine.lasting_version()
        else:
            self.has_changed = True
            self._env.forget()
        if self._version and structure == self._structure:
            mapping = self._version.mapping
            mapping.contents = contents
        else:
            mapping = TableMapping(contents, self._options, self._stated)
            for reason in mapping.left_out:
                self._env.notice(reason)
        self._structure = structure
        return Version(mapping, structure)

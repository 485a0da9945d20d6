"""Files of tables. What was read from them is kept in the cache until they change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from kbqa.cache import Cache, digest
from kbqa.errors import KBError
from kbqa.schema import Schema
from kbqa_plugins.kbs.sql.catalog import Table, identifiers
from kbqa_plugins.kbs.sql.engines.base import file_version, is_settled
from kbqa_plugins.kbs.sql.engines.duck import Duck, quoted
from kbqa_plugins.kbs.sql.ids import ITEMS
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.sources import PARQUET, table_files

# Raise it when files come to be read in another way.
TABLES_FORMAT = 1

_STAGE, _MANIFEST, _DATABASE = "read tables", "tables.json", "tables.duckdb"
_STORED = TypeAdapter(list[Table])
_HOW_TO_READ = {"encoding", "decimal", "day_first", "fill_down", "skip_misfits"}


class Files(Duck):
    def __init__(
        self, path: Path, options: SqlOptions, stated: Schema | None, cache: Cache
    ) -> None:
        super().__init__(path, options.timeout)
        self._options, self._cache = options, cache
        relations = stated.relations.items() if stated else ()
        self._stated_texts = {n[len(ITEMS) + 1 : -1] for n, i in relations if i.value == "text"}
        self._stamp = self._key = ""

    @contextmanager
    def snapshot(self) -> Iterator[str]:
        files = table_files(self._path)
        stamp, is_sure = file_version(*files), is_settled(*files)
        if stamp != self._stamp:
            self._open(files, kept_as_text=())
            # Where schema.yaml calls a column text, its cells stay as they are written.
            if wanted := self._stated_texts & self._typed_columns():
                self._open(files, kept_as_text=sorted(wanted))
            self._stamp = stamp * is_sure
        yield self._key
        if file_version(*files) != stamp and any(f.suffix.lower() in PARQUET for f in files):
            raise KBError(f"{self.place}: it changed while it was read. Ask again.")

    def _open(self, files: Sequence[Path], kept_as_text: Sequence[str]) -> None:
        stamp = file_version(*files)
        contents = [
            (
                file,
                file_version(file)
                if file.suffix.lower() in PARQUET
                else self._cache.content_digest(file),
            )
            for file in files
        ]
        owner = digest(self._path, self._options.model_dump(include=_HOW_TO_READ), kept_as_text)
        if (key := f"v{TABLES_FORMAT}-{digest(owner, contents)}") == self._key:
            return

        def build(folder: Path) -> None:
            # Only now, as what it imports takes a third of a second.
            from kbqa_plugins.kbs.sql.files.loading import Loader

            tables = Loader(folder / _DATABASE, self._options, kept_as_text).load(files)
            if file_version(*files) != stamp:
                raise KBError(f"{self.place}: it changed while it was read. Ask again.")
            now, later = (quoted(each)[1:-1] for each in (folder, self._cache.path(_STAGE, key)))
            for table in tables:
                table.definition = table.definition.replace(now, later)
            (folder / _MANIFEST).write_bytes(_STORED.dump_json(tables))

        folder = self._cache.folder(_STAGE, key, build, owner=owner)
        self._detach()
        self._attach(folder / _DATABASE)
        self._key, self._manifest = key, (folder / _MANIFEST).read_bytes()

    def _typed_columns(self) -> set[str]:
        return {
            f"{identifiers([table.title])[0]}.{name}"
            for table in _STORED.validate_json(self._manifest)
            for column, name in zip(
                table.columns, identifiers(c.title for c in table.columns), strict=True
            )
            if "CAST(" in column.definition.removesuffix(f'"{column.title}"')
        }

    def lasting_version(self) -> str:
        return self._key

    def structure(self) -> str:
        return self._key

    def tables(self) -> list[Table]:
        stored = {(t.title, c.title): c.stored for t in super().tables() for c in t.columns}
        tables = _STORED.validate_json(self._manifest)
        for table in tables:
            for column in table.columns:
                column.stored = stored[table.title, column.title]
        return tables

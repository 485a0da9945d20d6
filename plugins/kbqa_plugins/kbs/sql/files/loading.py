"""Writes the tables of some files into a DuckDB file. A Parquet file becomes a view of itself."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from kbqa.errors import InputError, KBError, some
from kbqa_plugins.kbs.sql.catalog import Column, Doubt, Table
from kbqa_plugins.kbs.sql.engines.duck import Duck, quoted
from kbqa_plugins.kbs.sql.files.body import Body, BodyFinder, ident
from kbqa_plugins.kbs.sql.files.columns import Typing
from kbqa_plugins.kbs.sql.files.sheets import Sheet, sheets_of
from kbqa_plugins.kbs.sql.files.splits import Piece, Split, splits
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.sources import PARQUET

_MEMORY = "512MB"  # Past it, DuckDB uses the disk.
_PATIENCE = 24 * 3600


class Loader:
    def __init__(self, target: Path, options: SqlOptions, kept_as_text: Collection[str]) -> None:
        folder = target.parent
        self._folder, self._options, self._kept_as_text = folder, options, kept_as_text
        self._engine, self._taken = Duck(folder, _PATIENCE), set[str]()
        self._run(
            f"SET memory_limit = '{_MEMORY}'; SET temp_directory = {quoted(folder / '.spilled')}; "
            f"ATTACH {quoted(target)} AS made"
        )

    def _run(self, statement: str) -> list[tuple[str, ...]]:
        return self._engine.fetch(statement, {})

    def _title(self, title: str) -> str:
        while title.lower() in self._taken:
            title += "_"
        self._taken.add(title.lower())
        return title

    def _parquet(self, title: str, files: Sequence[Path]) -> Table:
        self._engine.place = str(files[0])
        source = f"read_parquet([{', '.join(map(quoted, files))}], union_by_name = true)"
        titles = [row[0] for row in self._run(f"DESCRIBE FROM {source}")]
        table = Table(
            self._title(title),
            [Column(t, "", definition=ident(t)) for t in titles],
            definition=source,
        )
        if not files[1:] and not table.titled(["rowid"]) and not table.titled(["file_row_number"]):
            table.position = "rowid"
        position = ", file_row_number AS rowid" * bool(table.position)
        self._run(f"CREATE VIEW made.{ident(table.title)} AS SELECT *{position} FROM {source}")
        return table

    def _body(self, sheet: Sheet, number: int) -> Body:
        self._engine.place = str(sheet.path)
        finder = BodyFinder(self._engine, sheet, f"raw_{number}")
        return finder.body(self._folder / f"sheet_{number}.csv", self._options)

    def _typed(self, title: str, columns: Sequence[str], body: Body, delimiter: str) -> Table:
        listed = [
            Column(t, "", doubts=[body.merged[t]] if t in body.merged else []) for t in columns
        ]
        table = Table(
            self._title(title),
            listed,
            position="rowid",
            doubts=body.doubts,
            definition=body.definition,
        )
        Typing(self._engine, body.view, table, delimiter, self._options).define(self._kept_as_text)
        values = ", ".join(column.definition for column in listed)
        self._run(f"CREATE TABLE made.{ident(table.title)} AS SELECT {values} FROM {body.view}")
        return table

    def _whole(self, split: Split, sheets: dict[Piece, tuple[Sheet, Body]]) -> list[Table]:
        """The parts together. Forms can still name each of them."""
        first, parts = sheets[next(iter(split.parts))][0], {p: sheets[p][1] for p in split.parts}
        titles = ", ".join(map(ident, first.columns))

        def together(sources: dict[Piece, str]) -> str:
            return " UNION ALL ".join(
                f"SELECT {titles}, {quoted(part)} AS {ident(split.column)} FROM {sources[piece]}"
                for piece, part in split.parts.items()
            )

        view = f"{next(iter(parts.values())).view}_whole"
        self._run(f"CREATE TEMP VIEW {view} AS {together({p: b.view for p, b in parts.items()})}")
        doubts = [_of_parts(split), *(doubt for body in parts.values() for doubt in body.doubts)]
        merged = {title: doubt for body in parts.values() for title, doubt in body.merged.items()}
        body = Body(
            view, f"({together({p: b.definition for p, b in parts.items()})})", doubts, merged
        )
        whole = self._typed(split.title, [*first.columns, split.column], body, first.delimiter)
        tables = [self._typed(p.title, p.columns, parts[p], first.delimiter) for p in split.parts]
        return [whole, *(replace(table, is_hidden=True) for table in tables)]

    def _sheets(self, files: Sequence[Path]) -> list[Table]:
        listed = [sheet for file in files for sheet in sheets_of(file, self._options.encoding)]
        sheets = {
            Piece(sheet.title, sheet.path, tuple(sheet.columns)): (sheet, self._body(sheet, number))
            for number, sheet in enumerate(listed, 1)
        }
        found = splits(list(sheets))
        tables = [table for split in found for table in self._whole(split, sheets)]
        for piece, (sheet, body) in sheets.items():
            if not any(piece in split.parts for split in found):
                tables.append(self._typed(sheet.title, sheet.columns, body, sheet.delimiter))
        return tables

    def _parquet_files(self, files: Sequence[Path]) -> list[Table]:
        tables = {file: self._parquet(file.stem, [file]) for file in files}
        pieces = [Piece(f.stem, f, tuple(c.title for c in t.columns)) for f, t in tables.items()]
        found = list(tables.values())
        for split in splits(pieces):
            found.append(self._parquet(split.title, [piece.path for piece in split.parts]))
            found[-1].doubts.append(_of_parts(split))
            for piece in split.parts:
                tables[piece.path].is_hidden = True
        return found

    def load(self, files: Sequence[Path]) -> list[Table]:
        """The types of the columns are for DuckDB to tell."""
        parquet = [file for file in files if file.suffix.lower() in PARQUET]
        try:
            return self._sheets([f for f in files if f not in parquet]) + self._parquet_files(
                parquet
            )
        except KBError as error:
            raise InputError(f"{error}. Check the file, and save it again.") from None
        finally:
            self._engine.close()


def _of_parts(split: Split) -> Doubt:
    return Doubt(
        f"{split.title} is the rows of {some(piece.title for piece in split.parts)} together"
    )

"""Loads a sheet as text, and makes a view of the rows that are data."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlglot import exp

from kbqa.errors import KBError, some
from kbqa_plugins.kbs.sql import kinds
from kbqa_plugins.kbs.sql.catalog import Doubt, identifiers
from kbqa_plugins.kbs.sql.contents import LARGE, SAMPLED_ROWS
from kbqa_plugins.kbs.sql.engines.base import Record
from kbqa_plugins.kbs.sql.engines.duck import Duck, quoted
from kbqa_plugins.kbs.sql.expressions import name, sql
from kbqa_plugins.kbs.sql.files import margins
from kbqa_plugins.kbs.sql.files.sheets import HEAD_ROWS, Sheet, read_csv
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.spellings import numbers
from kbqa_plugins.kbs.sql.spellings.evidence import spread

_MOST_SUSPECTS = 5000


def ident(title: str) -> str:
    return name(title).sql("duckdb")


class Body(NamedTuple):
    view: str
    definition: str
    """What gives the same rows from the file."""
    doubts: list[Doubt]
    merged: dict[str, Doubt]
    """For the columns that may have been merged cells."""


class BodyFinder:
    def __init__(self, engine: Duck, sheet: Sheet, raw: str) -> None:
        self._engine, self._sheet, self._raw = engine, sheet, raw
        self._columns = list(map(ident, sheet.columns))

    def _rows(self, query: str) -> list[Record]:
        return self._engine.fetch(query, {})

    def _reads_as_it_is(self, source: str) -> bool:
        with suppress(KBError):
            self._rows(f"CREATE TEMP TABLE {self._raw} AS FROM {source}")
            padded = " OR ".join(f"{c} LIKE ' %' OR {c} LIKE '% '" for c in self._columns)
            head = self._rows(f"FROM {self._raw} LIMIT {2 * HEAD_ROWS}")
            read = [[cell or "" for cell in row] for row in head if any(row)]
            is_same = read[: len(self._sheet.head)] == self._sheet.head
            return is_same and not self._rows(f"SELECT 1 FROM {self._raw} WHERE {padded} LIMIT 1")
        return False

    def _load(self, copy: Path) -> str:
        sheet = self._sheet
        source = read_csv(sheet.path, sheet.delimiter)
        if not (sheet.is_plain and self._reads_as_it_is(source)):
            sheet.write(copy)
            source = read_csv(copy)
            self._rows(f"CREATE OR REPLACE TEMP TABLE {self._raw} AS FROM {source}")
        return source

    def _amounts(self, sample: Sequence[Record]) -> dict[int, str]:
        """For each numeric column, the SQL of its value."""
        found = {}
        for number, title in enumerate(self._sheet.columns):
            texts = spread(row[number] for row in sample if row[number])
            if kinds.kind_of_texts(texts, title).is_numeric:
                spelling = next(filter(None, numbers.readings_of(texts)))
                value = sql("TRY_CAST(_0 AS DOUBLE)", spelling.digits(exp.Column(this=name(title))))
                found[number] = value.sql("duckdb")
        return found

    def _lines(self, amounts: dict[int, str], condition: str) -> list[margins.Line]:
        width, values = len(self._columns), "".join(f", {each}" for each in amounts.values())
        query = f"SELECT rowid + 1, *{values} FROM {self._raw} WHERE {condition} ORDER BY rowid"
        return [
            margins.Line(
                place,
                cells[:width],
                {
                    n: value
                    for n, value in zip(amounts, cells[width:], strict=True)
                    if value is not None
                },
            )
            for place, *cells in self._rows(f"{query} LIMIT {_MOST_SUSPECTS}")
        ]

    def _runs(
        self, amounts: dict[int, str], lines: list[margins.Line], left_out: list[int]
    ) -> list[margins.Run]:
        places = [line.place for line in lines]
        totals = ", ".join(f"fsum({each}), count({each})" for each in amounts.values())
        starts = f"unnest({[0, *places]}) AS ordinality, unnest(range({len(lines) + 1})) AS rowid"
        found = self._rows(
            f"SELECT runs.rowid, {totals} "
            f"FROM (SELECT *, rowid + 1 AS ordinality FROM {self._raw}) AS own "
            f"ASOF JOIN (SELECT {starts}) AS runs ON own.ordinality >= runs.ordinality "
            f"WHERE own.ordinality NOT IN {[*places, *left_out]} GROUP BY runs.rowid"
        )
        runs = [margins.Run({}, {})] * (len(lines) + 1)
        for number, *values in found:
            sums = {n: total or 0.0 for n, total in zip(amounts, values[::2], strict=True)}
            runs[number] = margins.Run(sums, dict(zip(amounts, values[1::2], strict=True)))
        return runs

    def _margins(self, is_filled: str) -> tuple[dict[str, list[int]], list[margins.Line]]:
        """The places of the rows to leave out, by what they are; and the lines looked at."""
        ((size, last),) = self._rows(
            f"SELECT count(*), max(rowid) FILTER ({is_filled}) FROM {self._raw}"
        )
        if last is None:
            return {}, []
        amounts = self._amounts(
            self._rows(f"FROM {self._raw} WHERE rowid % {size // SAMPLED_ROWS + 1} = 0")
        )
        ends = self._lines(amounts, f"rowid < 2 OR rowid BETWEEN {last - HEAD_ROWS} AND {last}")
        found = {
            "notes": margins.notes([line for line in ends if line.place > max(1, last - HEAD_ROWS)])
        }
        found["units"] = [1] * margins.gives_units(ends[0], list(amounts))
        titles = zip(self._columns, map(quoted, self._sheet.columns), strict=True)
        is_header = " AND ".join(f"{column} = {title}" for column, title in titles)
        found["the header again"] = (
            [line.place for line in self._lines({}, is_header)] if self._columns[1:] else []
        )
        left_out = [place for places in found.values() for place in places]
        filled = [line for line in ends if any(line.cells) and line.place not in left_out]
        labels = [c for n, c in enumerate(self._columns) if not n or n not in amounts]
        words = f"concat_ws(' ', {', '.join(labels)})"
        is_suspect = f"regexp_matches({words}, {quoted(margins.SUSPECT)})"
        if size > LARGE and self._columns[3:]:  # A total of so wide a row leaves some cell blank.
            has_gaps = " OR ".join(f"{column} IS NULL" for column in self._columns)
            is_suspect = f"CASE WHEN {has_gaps} THEN {is_suspect} END"
        lines = {
            line.place: line
            for line in (*filled[:1], *filled[-1:], *self._lines(amounts, is_suspect))
        }
        listed = [lines[place] for place in sorted(lines) if place not in left_out]
        if listed := list(filter(margins.may_be_a_total, listed)):
            found["totals"] = margins.totals(listed, self._runs(amounts, listed, left_out))
        return found, [*ends, *listed]

    def _merged(self, options: SqlOptions) -> tuple[list[str], dict[str, Doubt]]:
        """The columns to fill down, and those for which the owner has yet to say."""
        sheet, doubts = self._sheet, {}
        (table,), names = identifiers([sheet.title]), identifiers(sheet.columns)
        places = {title: f"{table}.{own}" for title, own in zip(sheet.columns, names, strict=True)}
        rows = self._rows(f"FROM {self._raw}_body LIMIT {SAMPLED_ROWS}")
        for title, cells in zip(sheet.columns[:-1], zip(*rows, strict=True), strict=False):
            if not margins.seems_merged(cells):
                break
            if places[title] not in options.fill_down:
                doubts[title] = Doubt(
                    f"the blanks in {places[title]} may mean the value above, as merged cells do, "
                    f"or no value. Say which, with kb.fill_down={{{places[title]}: true}} or false",
                    forbids="all",
                )
        return [title for title in sheet.columns if options.fill_down.get(places[title])], doubts

    def body(self, copy: Path, options: SqlOptions) -> Body:
        source, file = self._load(copy), self._sheet.path.name
        is_filled = f"({' OR '.join(f'{column} IS NOT NULL' for column in self._columns)})"
        found, lines = self._margins(is_filled)
        doubts, texts = [], {line.place: next(filter(None, line.cells), "") for line in lines}
        for kind, places in found.items():
            examples = some((f"'{texts[place]:.30}'" for place in places if place in texts), 3)
            if places and kind != "the header again":
                doubts.append(Doubt(f"rows of {file} that give {kind} are left out: {examples}"))
        left_out = ", ".join(str(place) for places in found.values() for place in places)
        conditions = [f"{{place}} NOT IN ({left_out})"] * bool(left_out)
        has_blanks = self._rows(f"SELECT 1 FROM {self._raw} WHERE NOT {is_filled} LIMIT 1")

        def query(base: str, place: str, filled_down: Sequence[str] = ()) -> str:
            tests = [
                *(each.format(place=place) for each in conditions),
                *[is_filled] * len(has_blanks),
            ]
            above = f"last_value({{0}} IGNORE NULLS) OVER (ORDER BY {place}) AS {{0}}"
            changes = ", ".join(above.format(ident(title)) for title in filled_down)
            replaced, where = f" REPLACE ({changes})" * bool(changes), " AND ".join(tests)
            return f"SELECT *{replaced} FROM {base}{f' WHERE {where}' * bool(where)}"

        view = f"{self._raw}_body"
        self._rows(f"CREATE TEMP VIEW {view} AS {query(self._raw, 'rowid + 1')}")
        filled_down, merged = self._merged(options)
        self._rows(
            f"CREATE OR REPLACE TEMP VIEW {view} AS {query(self._raw, 'rowid + 1', filled_down)}"
        )
        if left_out or has_blanks or filled_down:
            source = f"({query(f'{source} WITH ORDINALITY', 'ordinality', filled_down)})"
        return Body(view, source, [*self._sheet.doubts, *doubts], merged)

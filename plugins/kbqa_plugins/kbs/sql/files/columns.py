"""Types the columns of a file, from all their cells and from the convention that the file shows."""

from collections.abc import Collection, Iterable
from functools import partial
from itertools import compress

from sqlglot import exp

from kbqa_plugins.kbs.codes import spells_codes
from kbqa_plugins.kbs.sql import kinds
from kbqa_plugins.kbs.sql.catalog import Column, Doubt, Table, identifiers, label
from kbqa_plugins.kbs.sql.contents import SAMPLED_ROWS
from kbqa_plugins.kbs.sql.engines.duck import Duck, quoted
from kbqa_plugins.kbs.sql.expressions import Expression, literal, name, sql
from kbqa_plugins.kbs.sql.files.body import ident
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.spellings import dates, evidence, numbers

_MISSING = ("NULL", "\\N", "#N/A")
_MISSING_AMONG_VALUES = frozenset({"na", "n/a", "nan", "null", "none", "-", "--", "?", ".", ".."})


def _unless(text: Expression, missing: Iterable[str]) -> Expression:
    listed = list(map(literal, missing))
    if len(listed) < 2:
        return sql("NULLIF(_0, _1)", text, listed[0]) if listed else text
    return sql("CASE WHEN NOT _0 THEN _1 END", exp.In(this=text, expressions=listed), text)


def _one(found: Iterable[str]) -> str:
    proven = set(found) - {""}
    return proven.pop() if len(proven) == 1 else ""


class Typing:
    """Of the text in one view. `delimiter` is that of the user's file."""

    def __init__(
        self, engine: Duck, view: str, table: Table, delimiter: str, options: SqlOptions
    ) -> None:
        self._engine, self._view, self._table = engine, view, table
        self._delimiter, self._options = delimiter, options
        own = identifiers(column.title for column in table.columns)
        (prefix,) = identifiers([table.title])
        self._places = {c: f"{prefix}.{n}" for c, n in zip(table.columns, own, strict=True)}

    def _evidence(self) -> dict[Column, tuple[evidence.Evidence, list[str]]]:
        """With the marks of a missing value that each column has."""
        titles = [ident(column.title) for column in self._table.columns]
        marks = ", ".join(f"bool_or({t} = {quoted(mark)})" for t in titles for mark in _MISSING)
        ((size, *has_mark),) = self._engine.fetch(f"SELECT count(*), {marks} FROM {self._view}", {})
        is_whole = size <= SAMPLED_ROWS
        sampling = "" if is_whole else f"USING SAMPLE reservoir({SAMPLED_ROWS} ROWS) REPEATABLE (1)"
        rows, found = self._engine.fetch(f"FROM {self._view} {sampling}", {}), {}
        for number, column in enumerate(self._table.columns):
            marked = list(compress(_MISSING, has_mark[number * len(_MISSING) :]))
            sample = {row[number] for row in rows} - {None, *marked}
            text = partial(_unless, missing=marked)
            source = Table(self._view, [])
            found[column] = (
                evidence.Evidence(self._engine, source, column.title, text, sample, is_whole),
                marked,
            )
        return found

    def define(self, kept_as_text: Collection[str]) -> None:
        """Sets each column's `definition`, `unit` and `doubts`."""
        known = self._evidence()
        of_numbers: dict[Column, numbers.Readings] = {}
        of_dates: dict[Column, dates.Readings] = {}
        for column, (found, _) in known.items():
            kind = kinds.kind_of_texts(found.texts, column.title)
            if self._places[column] in kept_as_text:
                continue
            if kind.is_numeric:
                found.gather(numbers.readings_of)
                readings = numbers.readings_of(found.texts)
                fitting = next(filter(None, readings)).fitting(found.texts)
                column.is_code = spells_codes(fitting, label(column.title))
                if not column.is_code:
                    of_numbers[column] = readings
            elif kind.kind == "date":
                found.gather(partial(dates.readings_of, title=column.title))
                of_dates[column] = dates.readings_of(found.texts, column.title)
        decimal = _one(readings.decimal for readings in of_numbers.values())
        order = _one(readings.order for readings in of_dates.values())
        for column, (found, marked) in known.items():
            value = _unless(exp.Column(this=name(column.title)), marked)
            if column in of_numbers:
                value = self._number(column, value, found, of_numbers[column], decimal)
            elif column in of_dates:
                value = self._date(column, value, found, of_dates[column], order)
            is_changed = not isinstance(value, exp.Column)
            column.definition = f"{value.sql('duckdb')} AS " * is_changed + ident(column.title)

    def _decimal(self, column: Column, texts: Collection[str], of_file: str) -> str:
        """For a column that fits either mark."""
        example, mark = numbers.doubtful_mark(texts)
        if chosen := self._options.decimal or of_file:
            return chosen
        if not example or self._delimiter == "," or (self._delimiter != ";" and mark == "."):
            return "."
        place, other = self._places[column], "." if mark == "," else ","
        # Beside 870, a measurement would hardly be written as 12.431.
        if any(mark not in text and len(text) > 1 and numbers.has_digits(text) for text in texts):
            column.doubts.append(
                Doubt(f"in {place}, the {mark!r} of {example} is taken to mark thousands")
            )
            return other
        column.doubts.append(
            Doubt(
                f"in {place}, the {mark!r} of {example} could mark decimals or thousands. Set "
                "kb.decimal to the mark of decimals",
                forbids="all",
            )
        )
        return "."

    def _with_misfits(
        self,
        column: Column,
        text: Expression,
        fits: Expression,
        value: Expression,
        misfits: list[str],
        what: str,
    ) -> Expression:
        """With cells that are neither values nor blanks, it stays text, so that none is lost."""
        gaps = [misfit for misfit in misfits if misfit.lower() in _MISSING_AMONG_VALUES]
        if others := [misfit for misfit in misfits if misfit not in gaps]:
            may_skip = self._options.skip_misfits
            column.doubts.append(
                evidence.misfit_doubt(self._places[column], others, what, may_skip)
            )
            if not may_skip:
                return sql(
                    "CASE WHEN _0 THEN CAST(_1 AS TEXT) ELSE _2 END",
                    fits,
                    value,
                    _unless(text, gaps),
                )
        return sql("CASE WHEN _0 THEN _1 END", fits, value) if misfits else value

    def _number(
        self,
        column: Column,
        text: Expression,
        found: evidence.Evidence,
        readings: numbers.Readings,
        of_file: str,
    ) -> Expression:
        decimal = readings.decimal or self._decimal(column, found.texts, of_file)
        spelling = readings.comma if decimal == "," else readings.point
        assert spelling
        column.unit, fits = spelling.unit, evidence.fits(text, spelling, self._engine)
        return self._with_misfits(
            column, text, fits, spelling.value(text), found.misfits(spelling), "numbers"
        )

    def _date(
        self,
        column: Column,
        text: Expression,
        found: evidence.Evidence,
        readings: dates.Readings,
        of_file: str,
    ) -> Expression:
        day_first, place = self._options.day_first, self._places[column]
        if day_first is None and of_file:
            day_first = of_file == "day"
        spelling = readings.chosen(day_first)
        assert spelling
        if spelling.precision < 2:
            return text
        column.doubts += evidence.short_years(place, spelling)
        if readings.is_ambiguous and day_first is None:
            column.doubts.append(evidence.day_or_month(place, found.texts))
        value, misfits = spelling.value(text, self._engine.differences), found.misfits(spelling)
        fits = evidence.fits(text, spelling, self._engine)
        # 30 February has the look of a date.
        is_lost = sql("CASE WHEN _1 IS NULL THEN _0 END", fits, value).sql("duckdb")
        query = f"SELECT DISTINCT {text.sql('duckdb')} FROM {self._view} WHERE {is_lost} LIMIT 9"
        if impossible := [cell for (cell,) in self._engine.fetch(query, {})]:
            fits = sql("_0 AND _1 IS NOT NULL", fits, value)
        return self._with_misfits(column, text, fits, value, [*misfits, *impossible], "dates")

"""Finds out how the cells of a column are stored, anew whenever the data changes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from kbqa_plugins.kbs.sql import kinds
from kbqa_plugins.kbs.sql.catalog import Column, Doubt, Table
from kbqa_plugins.kbs.sql.digits import Digits, sampled
from kbqa_plugins.kbs.sql.engines.base import Engine
from kbqa_plugins.kbs.sql.expressions import Expression, among, column, is_present, sql
from kbqa_plugins.kbs.sql.options import SqlOptions
from kbqa_plugins.kbs.sql.selects import giving, select_from, where
from kbqa_plugins.kbs.sql.spellings import dates, evidence, numbers
from kbqa_plugins.kbs.sql.storage import FULL_TIME, TEXTS, Conversion, Storage, as_it_is, as_text

_MOST_LISTED = 10
_SCANNED = (
    "COUNT(*)",
    "MIN(_0)",
    "MAX(_0)",
    "MAX(CASE WHEN ROUND(_0 * _1) / _1 <> _0 THEN _0 END)",  # One with more decimals.
)
_FAR_YEAR = re.compile("(0[0-4]|9[5-9])[0-9][0-9]-")
_NUMERIC = ("integer", "float", "single")
_AS_SHOWN = {
    "single": "CAST(CAST(_0 AS TEXT) AS DOUBLE)",  # 0.9, and not 0.8999999761
    "zoned": "_0 AT TIME ZONE 'UTC'",
    "other": "CAST(_0 AS TEXT)",
}


class Inspection:
    """Of one column. With `is_whole`, `sample` has all its cells."""

    def __init__(
        self,
        engine: Engine,
        table: Table,
        inspected: Column,
        sample: Sequence[Any],
        is_whole: bool,
        options: SqlOptions,
    ) -> None:
        self._engine, self._table, self._column = engine, table, inspected
        self._sample, self._is_whole, self._options = sample, is_whole, options
        self._write, self._place = engine.differences.sql, f"{table.name}.{inspected.name}"

    def _has(self, test: Callable[[Any], object], condition: str) -> bool:
        """Whether any cell passes the test, which `condition` says in SQL."""
        is_in_sample = any(test(cell) for cell in self._sample if cell is not None)
        if is_in_sample or self._is_whole:
            return is_in_sample
        select, alias = select_from(self._table.source)
        cell = column(alias, self._column.title)
        where(select, sql(condition, cell))
        return bool(self._engine.rows(giving(select, is_present(cell), limit=1)))

    def storage(self, kind: str) -> Storage:
        found = self._storage(kind)
        if found.scale == "number" and not self._is_whole:
            return replace(found, scanned_digits=cache(partial(self._scanned, found)))
        is_far = found.scale == "date" and any(_FAR_YEAR.match(str(c)) for c in self._sample)
        return replace(found, has_far_dates=True) if is_far else found

    def _scanned(self, storage: Storage) -> Digits:
        """A sample may lack the largest numbers, and those with the most decimals."""
        digits, title = storage.digits, self._column.title
        is_typed = digits.type == "whole" and self._column.stored != "any"
        while digits.decimals is not None and not is_typed:
            select, alias = select_from(self._table.source)
            number = sql("CAST(_0 AS DOUBLE)", storage.key(storage.cell(column(alias, title))))
            giving(select, *(self._write(each, number, 10**digits.decimals) for each in _SCANNED))
            ((count, least, greatest, finer),) = self._engine.rows(select)
            digits = digits.with_scan(count, [least, greatest], finer)
            if finer is None:
                break
        return digits

    def _storage(self, kind: str) -> Storage:
        stored = self._column.stored
        cell: Conversion = partial(sql, _AS_SHOWN[stored]) if stored in _AS_SHOWN else as_it_is
        scale = "number" if kind in ("integer", "float") else kind
        if stored in _NUMERIC and scale == "number":
            return self._numbers(cell)
        if stored in ("date", "timestamp", "zoned") and scale == "date":
            return Storage("date", cell, precision=2 + (stored != "date"))
        if stored == scale == "duration":
            return Storage(scale, key=partial(sql, "EXTRACT(EPOCH FROM _0)"))
        if stored == scale != "text" or stored == "array":
            return Storage(scale, is_text=stored == "array")
        # In SQLite, every number is less than any text. Most columns pass this one test.
        is_of_numbers = scale != "text" and not any(isinstance(c, str) for c in self._sample)
        if stored == "any" and is_of_numbers and not self._has(lambda _: False, "_0 >= ''"):
            return self._of_plain_numbers(scale, as_it_is)
        if stored == "any" and not self._has(lambda c: not _is_filled_text(c), "_0 <= ''"):
            return self._spelt(scale, TEXTS)
        if stored == "any" and scale != "text" and not self._has(_is_filled_text, "_0 > ''"):
            return self._of_plain_numbers(scale, self._without_blanks(as_it_is))
        if stored in _NUMERIC and scale == "date":
            return self._of_plain_numbers(scale, cell)
        has_numbers = stored == "any" and self._has(lambda c: isinstance(c, int | float), "_0 < ''")
        cell = self._without_blanks(
            as_text if has_numbers or stored not in ("text", "any") else cell
        )
        return self._spelt(scale, replace(TEXTS, cell=cell))

    def _spelt(self, scale: str, texts: Storage) -> Storage:
        read = {"number": self._spelt_numbers, "date": self._spelt_dates, "time": self._spelt_times}
        return read[scale](texts) if scale in read else texts

    def _without_blanks(self, cell: Conversion) -> Conversion:
        has_blanks = self._column.stored in ("text", "any") and self._has(_is_blank, "_0 = ''")
        return (lambda value: sql("NULLIF(_0, '')", cell(value))) if has_blanks else cell

    def _numbers(self, cell: Conversion) -> Storage:
        if self._column.stored == "integer":
            return Storage("number", cell, digits=sampled(self._sample))
        if self._has(lambda c: c != c, "CAST(_0 AS DOUBLE) = CAST('NaN' AS DOUBLE)"):
            return _fractions(lambda v: sql("NULLIF(_0, 'NaN')", cell(v)), self._sample)
        return _fractions(cell, self._sample)

    def _of_plain_numbers(self, scale: str, cell: Conversion) -> Storage:
        plain = [each for each in self._sample if isinstance(each, int | float)]
        if scale != "date":
            return Storage("number", cell, digits=sampled(plain))
        is_text = self._engine.differences.dates == "text"
        if kinds.are_day_numbers(plain):
            parts = "SUBSTR(_0, 1, 4) || '-' || SUBSTR(_0, 5, 2) || '-' || SUBSTR(_0, 7, 2)"
            template = parts if is_text else f"TRY_CAST({parts} AS DATE)"
            return Storage(
                "date",
                lambda value: sql(template, as_text(sql("NULLIF(_0, 0)", cell(value)))),
                precision=2,
                longest=FULL_TIME[:10] * is_text,
            )
        ticks = kinds.ticks_a_second([each for each in plain if each]) or 1
        is_serial = kinds.are_serial_days(self._column, plain)

        def moment(value: Expression) -> Expression:
            seconds = sql("NULLIF(_0, 0)", cell(value))  # Programs write 0 for "never".
            seconds = self._write("_0 / _1", seconds, float(ticks)) if ticks > 1 else seconds
            seconds = sql("(_0 - 25569) * 86400.0", seconds) if is_serial else seconds
            return self._write(self._engine.differences.unix_time, seconds)

        reading = "a spreadsheet's count of days" if is_serial else "Unix time, in UTC"
        note = Doubt(f"{self._place} is read as {reading}")
        return Storage(
            "date", moment, precision=3, longest=FULL_TIME[:19] * is_text, doubts=(note,)
        )

    def _evidence(self, texts: Storage) -> evidence.Evidence:
        sample = {str(cell) for cell in self._sample if cell is not None and cell != ""}
        title = self._column.title
        return evidence.Evidence(
            self._engine, self._table, title, texts.cell, sample, self._is_whole
        )

    def _guarded(
        self, storage: Storage, misfits: Sequence[str], fits: Conversion, what: str
    ) -> Storage:
        if not misfits:
            return storage

        def key(text: Expression) -> Expression:
            fitting = fits(text) if misfits[_MOST_LISTED:] else sql("NOT _0", among(text, misfits))
            return sql("CASE WHEN _0 THEN _1 END", fitting, storage.key(text))

        doubt = evidence.misfit_doubt(self._place, misfits, what, self._options.skip_misfits)
        return replace(storage, key=key, doubts=(*storage.doubts, doubt))

    def _unreadable(self, texts: Storage, scale: str, found: evidence.Evidence) -> Storage:
        doubt = (
            f"the cells of {self._place}, such as '{min(found.texts, default=''):.40}', cannot be "
            f"read as {scale}s. Store them as such, or correct its `value` in schema.yaml"
        )
        return replace(texts, doubts=(Doubt(doubt, forbids="computing"),))

    def _spelt_numbers(self, texts: Storage) -> Storage:
        found = self._evidence(texts)
        found.gather(numbers.readings_of)
        point, comma = numbers.readings_of(found.texts)
        spelling = (comma or point) if self._options.decimal == "," else (point or comma)
        if spelling is None:
            return self._unreadable(texts, "number", found)
        digits = sampled(spelling.values(found.sample | found.texts))
        digits = digits._replace(rows=len(self._sample))
        storage = replace(texts, scale="number", key=spelling.value, digits=digits)
        fits = partial(evidence.fits, spelling=spelling, engine=self._engine)
        return self._guarded(storage, found.misfits(spelling), fits, "numbers")

    def _spelt_dates(self, texts: Storage) -> Storage:
        found, differences = self._evidence(texts), self._engine.differences
        found.gather(partial(dates.readings_of, title=self._column.title))
        readings = dates.readings_of(found.texts, self._column.title)
        written = readings.chosen(self._options.day_first)
        if not (written and (spelling := written.readable_in(differences)).formats):
            return self._unreadable(texts, "date", found)
        doubts = evidence.short_years(self._place, spelling)
        if readings.is_ambiguous and self._options.day_first is None:
            doubts.append(evidence.day_or_month(self._place, found.texts))
        key: Conversion = partial(spelling.value, differences=differences)
        longest = ""
        if differences.dates == "text":
            longest = FULL_TIME if spelling.precision == 3 else FULL_TIME[:10]
            if spelling.sorts_as_text:
                key, longest = as_it_is, max(spelling.fitting(found.texts), key=len)
        precision = spelling.precision
        storage = Storage("date", texts.cell, key, True, precision=precision, longest=longest)
        fits = partial(evidence.fits, spelling=spelling, engine=self._engine)
        storage = replace(storage, doubts=tuple(doubts))
        return self._guarded(storage, found.misfits(spelling), fits, "dates")

    def _spelt_times(self, texts: Storage) -> Storage:
        differences, spelling = self._engine.differences, dates.TIME_OF_DAY
        storage = replace(texts, scale="time", key=partial(self._write, differences.time_of_text))
        fits = partial(evidence.fits, spelling=spelling, engine=self._engine)
        return self._guarded(storage, self._evidence(texts).misfits(spelling), fits, "times")


def _fractions(cell: Conversion, sample: Sequence[Any]) -> Storage:
    digits = sampled(sample)
    if digits.type == "whole":  # The sample has none of its numbers.
        digits = digits._replace(type="double", decimals=None)
    return Storage("number", cell, digits=digits)


def _is_blank(cell: object) -> bool:
    return cell == ""


def _is_filled_text(cell: object) -> bool:
    return isinstance(cell, str | bytes) and cell != ""

"""Reads a column of texts from all of its cells, with few queries.

A sample suggests a spelling. The database then gives the cells that do not fit it, and those join
the sample, until there are no new ones.
"""

import re
from collections.abc import Callable, Collection, Iterable

from kbqa.errors import some
from kbqa_plugins.kbs.sql.catalog import Doubt, Table
from kbqa_plugins.kbs.sql.engines.base import Engine
from kbqa_plugins.kbs.sql.expressions import Expression, column, is_present, sql
from kbqa_plugins.kbs.sql.selects import giving, select_from, where
from kbqa_plugins.kbs.sql.spellings.dates import DateSpelling
from kbqa_plugins.kbs.sql.spellings.numbers import NumberSpelling

Spelling = NumberSpelling | DateSpelling

MOST_MISFITS = 500
_MOST_ROUNDS = 4
_MOST_JUDGED = 300


def spread(texts: Iterable[str]) -> list[str]:
    """Few enough to judge one by one."""
    listed = sorted(set(texts))
    return listed[:: len(listed) // _MOST_JUDGED + 1]


def fits(text: Expression, spelling: Spelling, engine: Engine) -> Expression:
    plain = spelling.normalised(text) if isinstance(spelling, NumberSpelling) else text
    return engine.differences.sql(engine.differences.matches, plain, spelling.pattern)


class Evidence:
    """`text` gives a cell as text from the column. With `is_whole`, the sample has every cell."""

    def __init__(
        self,
        engine: Engine,
        table: Table,
        title: str,
        text: Callable[[Expression], Expression],
        sample: Collection[str],
        is_whole: bool,
    ) -> None:
        self._engine, self._table, self._title, self._text = engine, table, title, text
        self.sample, self._is_whole = set(sample), is_whole
        self._misfits: dict[str, list[str]] = {}
        self.texts = set(spread(sample))
        """The sample, and the cells that have spoken against a spelling."""

    def misfits(self, spelling: Spelling) -> list[str]:
        """Up to `MOST_MISFITS` distinct ones."""
        if (key := spelling.pattern + getattr(spelling, "fancy", "")) not in self._misfits:
            self._misfits[key] = sorted(self._unfit(spelling))[:MOST_MISFITS]
        return self._misfits[key]

    def _unfit(self, spelling: Spelling) -> Iterable[str]:
        if self._is_whole:
            return self.sample.difference(spelling.fitting(self.sample))
        select, alias = select_from(self._table.source)
        text = self._text(column(alias, self._title))
        # SQLite matches patterns in Python, so a quick test spares it the usual cells.
        quick = isinstance(spelling, DateSpelling) and spelling.glob
        if quick and self._engine.differences.dates == "text":
            where(select, sql("NOT _0 GLOB _1", text, quick, dialect="sqlite"))
        where(select, is_present(text), sql("NOT _0", fits(text, spelling, self._engine)))
        found = self._engine.rows(giving(select, text, distinct=True, limit=MOST_MISFITS))
        return (misfit for (misfit,) in found)

    def gather(self, spellings: Callable[[Collection[str]], Iterable[Spelling | None]]) -> None:
        for _ in range(_MOST_ROUNDS):
            found = {text for s in spellings(self.texts) if s for text in self.misfits(s)}
            if found <= self.texts:
                return
            self.texts |= found


def misfit_doubt(place: str, misfits: Collection[str], what: str, may_skip: bool) -> Doubt:
    """A word stands for no value, but a cell with digits holds one that would be lost."""
    lost = [text for text in misfits if re.search("[1-9]", text)]
    shown = some((f"'{text:.40}'" for text in lost or misfits), 3)
    found = f"{place} has cells that cannot be read as {what}: {shown}"
    if lost and not may_skip:
        return Doubt(f"{found}. Correct them, or set kb.skip_misfits=true", forbids="computing")
    return Doubt(f"{found}. Sums, comparisons and rankings leave them out")


def short_years(place: str, spelling: DateSpelling) -> list[Doubt]:
    span = f"{spelling.last_year - 99} to {spelling.last_year}"
    note = f"{place} has years of two digits, which are taken to lie in {span}"
    return [Doubt(note)] * spelling.has_short_years


def day_or_month(place: str, texts: Iterable[str]) -> Doubt:
    example = min((text for text in texts if text[1:3].strip("0123456789")), default="")
    return Doubt(
        f"the dates of {place}, such as {example}, could start with the day or the month. Set "
        "kb.day_first to true or false",
        forbids="days",
    )

"""How the cells of a column become values that compare."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kbqa.forms.dates import PERIOD_KINDS
from kbqa_plugins.kbs.sql.catalog import Doubt
from kbqa_plugins.kbs.sql.digits import COUNTS, Digits
from kbqa_plugins.kbs.sql.expressions import Expression, sql

Conversion = Callable[[Expression], Expression]

FULL_TIME = "0000-00-00 00:00:00.000"


def as_it_is(value: Expression) -> Expression:
    return value


def as_text(value: Expression) -> Expression:
    return sql("CAST(_0 AS TEXT)", value)


@dataclass(frozen=True)
class Storage:
    """A column's `cell` is its value as an answer shows it, and that value's `key` compares."""

    scale: str
    """number, date, time, duration, boolean or text; or one of `PERIOD_KINDS`."""
    cell: Conversion = as_it_is
    """It gives NULL for a missing value."""
    key: Conversion = as_it_is
    """It gives NULL for a misfit, such as "n/a" among numbers."""
    is_text: bool = False
    """Whether the cells are text to the database."""
    digits: Digits = COUNTS
    """Of numbers, as far as a sample shows."""
    scanned_digits: Callable[[], Digits] | None = None
    """What all the cells show, if the sample has only some. It takes a query."""
    is_computed: bool = False
    """Whether they are numbers that the query works out. Their `key` takes away any noise."""
    precision: int = 0
    """Of dates, as in `kbqa.forms.literals.Date`."""
    longest: str = ""
    """Where the keys of dates are text: one of the longest."""
    has_far_dates: bool = False
    """Such as 9999-12-31 for "never", which a shift could take out of the calendar."""
    doubts: tuple[Doubt, ...] = ()

    @property
    def sure_digits(self) -> Digits:
        return self.scanned_digits() if self.scanned_digits else self.digits

    @property
    def of_operands(self) -> "Storage":
        """Stored values are computed with by their keys, and computed ones as they are."""
        return self if self.is_computed or self.scale in PERIOD_KINDS else self.of_keys

    @property
    def of_keys(self) -> "Storage":
        """That of values which are its keys."""
        is_text = self.scale == "text" or (self.is_text and self.key is as_it_is)
        keys = replace(self, cell=as_it_is, key=as_it_is, is_text=is_text, doubts=())
        return replace(keys, digits=self.digits.rounded)


NUMBERS, TEXTS = Storage("number"), Storage("text", is_text=True)

"""Which digits of a number are right, so that floats can behave as decimals would.

A database adds 0.1 and 0.2 to 0.30000000000000004. Where such a number is tested, ranked or
shown, it is first rounded to the digits that are right. These follow from the cells of each column.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from kbqa.forms.literals import COMPUTED_DIGITS

_LEAST_PLACES, _PLACES_OF_MONEY, _MOST_PLACES = 4, 2, 30
_MOST_DECIMALS_OF_A_PRODUCT = 6
_ROUNDING_OF_A_FLOAT = 1e-16
_EXACT_IN_A_FLOAT = 2**52
_TYPES = ("whole", "decimal", "double")


def places_for(magnitude: int) -> int:
    """The decimal places that an answer shows of a number near 10 to this power."""
    return min(max(COMPUTED_DIGITS - 1 - magnitude, _LEAST_PLACES), _MOST_PLACES)


def magnitude_of(number: float) -> int:
    return math.floor(math.log10(abs(number))) if number else 0


class Digits(NamedTuple):
    """What is known of the numbers in a column, or of those that an expression gives."""

    type: Literal["whole", "decimal", "double"] = "whole"
    """The database computes exactly with the first two."""
    magnitude: int = 0
    """The power of ten of the largest."""
    decimals: int | None = 0
    """How many they have at most, if that is few, as it is for money."""
    is_signed: bool = False
    """Whether some are negative."""
    noise: Literal["", "fixed", "relative"] = ""
    """Whether the wrong digits begin after `places`, or after so many significant ones."""
    may_cancel: bool = False
    """As in 1000000.1 - 1000000, where the noise is large beside what is left."""
    is_wide: bool = False
    """Of whole numbers: whether their type is known to have 64 bits."""
    rows: int = 1
    """How many of them a sum may have to add."""

    @property
    def places(self) -> int:
        """The decimal places that are right."""
        if self.decimals is None:
            return places_for(self.magnitude)
        most = min(COMPUTED_DIGITS - 1 - self.magnitude, _MOST_PLACES)
        return max(most, self.decimals, _PLACES_OF_MONEY)

    @property
    def fineness(self) -> tuple[bool, int]:
        """It is least for the numbers whose noise is largest."""
        return self.noise != "fixed", self.places

    @property
    def rounded(self) -> "Digits":
        """Of these numbers, once their noise is gone."""
        return self._replace(noise="", may_cancel=False)

    @property
    def sum_may_drift(self) -> bool:
        """Whether the roundings in a plain sum of floats could add up to half of its last digit."""
        if self.type != "double" or not self.decimals:
            return False
        drift = self.rows**2 * 10.0**self.magnitude * _ROUNDING_OF_A_FLOAT
        return drift > 10.0**-self.decimals / 2

    def with_scan(self, rows: int, ends: Sequence[float | None], finer: float | None) -> "Digits":
        """After a scan found the least and greatest cells, and perhaps one with more decimals."""
        seen = sampled(ends)
        found = self._replace(
            magnitude=max(self.magnitude, seen.magnitude), is_signed=seen.is_signed, rows=rows
        )
        if finer is None:
            return found
        decimals = sampled([finer]).decimals
        is_more = decimals is not None and decimals > (self.decimals or 0)
        kind = "double" if self.type == "whole" else self.type
        return found._replace(type=kind, decimals=decimals if is_more else None)

    def cleaned(self, number: float) -> float | Decimal:
        """The number without its noise."""
        if self.decimals is not None and self.type != "whole":
            is_exact = abs(number) * 10**self.decimals < _EXACT_IN_A_FLOAT
            return Decimal(repr(round(number, self.decimals))) if is_exact else number
        short = round(number, self.places - 3)
        return short if self.may_cancel and round(number, self.places + 2) == short else number


COUNTS = Digits(magnitude=3, is_wide=True)


def sampled(sample: Sequence[Any]) -> Digits:
    """Of a column with these numbers in it."""
    finite = [float(each) for each in sample if each and math.isfinite(each)]
    magnitude, types = magnitude_of(max(map(abs, finite), default=1)), set(map(type, sample))
    digits = Digits(magnitude=magnitude, is_signed=min(finite, default=0) < 0, rows=len(sample))
    if types.isdisjoint((float, Decimal)):
        return digits
    tried = range(places_for(magnitude) - 1)
    enough = (n for n in tried if all(each == round(each, n) for each in finite))
    return digits._replace(
        type="double" if float in types else "decimal", decimals=next(enough, None)
    )


def either(first: Digits, second: Digits) -> Digits:
    """Of numbers that come from both."""
    known = [each.decimals for each in (first, second) if each.decimals is not None]
    noises = {first.noise, second.noise}
    return Digits(
        max(first.type, second.type, key=_TYPES.index),
        max(first.magnitude, second.magnitude),
        max(known) if known[1:] else None,
        first.is_signed or second.is_signed,
        "fixed" if "fixed" in noises else "relative" if "relative" in noises else "",
        first.may_cancel or second.may_cancel,
        first.is_wide or second.is_wide,
        max(first.rows, second.rows),
    )


def _added_up(terms: Digits) -> Digits:
    if terms.type != "double":
        return terms
    is_relative = terms.noise == "relative" and not terms.is_signed
    return terms._replace(noise="relative" if is_relative else "fixed", may_cancel=terms.is_signed)


def sum_of(first: Digits, second: Digits) -> Digits:
    return _added_up(either(first, second))


def difference_of(first: Digits, second: Digits) -> Digits:
    return sum_of(first, second._replace(is_signed=True))


def product_of(first: Digits, second: Digits) -> Digits:
    both = either(first, second)._replace(magnitude=first.magnitude + second.magnitude)
    decimals = None if both.decimals is None else (first.decimals or 0) + (second.decimals or 0)
    if decimals is None or decimals > max(places_for(both.magnitude), _MOST_DECIMALS_OF_A_PRODUCT):
        return both._replace(decimals=None, noise="relative" if both.type == "double" else "")
    return both._replace(decimals=decimals, noise="fixed" if both.type == "double" else "")


def quotient_of(first: Digits, second: Digits) -> Digits:
    """Equal ratios of whole numbers are equal floats."""
    both = either(first, second)
    magnitude = max(first.magnitude - second.magnitude, min(first.magnitude, 1))
    noise: Literal["", "relative"] = "" if both.type == "whole" else "relative"
    return Digits("double", magnitude, None, both.is_signed, noise)


def total_of(terms: Digits) -> Digits:
    growth = 0 if terms.decimals is None else magnitude_of(terms.rows)
    return _added_up(terms)._replace(magnitude=terms.magnitude + growth, is_wide=True)


def mean_of(terms: Digits) -> Digits:
    mean = terms._replace(type="double", decimals=None)
    return mean if terms.type == "whole" else _added_up(mean)

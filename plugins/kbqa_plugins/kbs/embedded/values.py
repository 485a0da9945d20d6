"""Compares the index's values, in the format of the relation that holds them."""

import operator as operators

import numpy as np

from kbqa.errors import FormError
from kbqa.forms import Literal, literals, quantities
from kbqa.forms.quantities import ValueFormat
from kbqa_plugins.kbs.embedded.arrays import Ints, Mask
from kbqa_plugins.kbs.embedded.index import DATE, NUMBER, SINGLE, TEXT, GraphIndex

# Beside the index's kinds: a duration or a time, and a value that has not been read yet.
CLOCK, _UNREAD = -1, -2


class Values:
    """The index holds each value as its datatype says. Those that may differ are read again."""

    def __init__(self, index: GraphIndex) -> None:
        self._index = index
        self._read_so_far: dict[ValueFormat, tuple[np.ndarray, np.ndarray]] = {}

    def read(self, terms: Ints, value_format: ValueFormat) -> tuple[np.ndarray, np.ndarray]:
        """The kind and the number of each."""
        index = self._index
        if not value_format.kind:
            return index.literal_kinds[terms], index.literal_values[terms]
        if value_format not in self._read_so_far:
            stated = index.literal_kinds
            doubtful = stated == (NUMBER if value_format.kind == "text" else TEXT)
            doubtful |= value_format.kind in ("duration", "time")
            self._read_so_far[value_format] = (
                np.where(doubtful, _UNREAD, stated),
                index.literal_values.copy(),
            )
        kinds, values = self._read_so_far[value_format]
        unread = np.unique(terms[kinds[terms] == _UNREAD])
        for term, value in zip(unread.tolist(), index.literals(unread), strict=True):
            kinds[term], values[term] = _kind_and_number(value, value_format)
        return kinds[terms], values[terms]

    def _exact(self, terms: Ints, value_format: ValueFormat) -> list[int | None]:
        return [
            quantities.whole_number(self._index.literal(t), value_format) for t in terms.tolist()
        ]

    def extremes(self, terms: Ints, value_format: ValueFormat, *, greatest: bool) -> Ints:
        """Numbers and dates do not compare with each other, so each has its own extreme."""
        kinds, values = self.read(terms, value_format)
        extreme, found = max if greatest else min, [terms[:0]]
        for alike in (kinds >= DATE, (kinds == SINGLE) | (kinds == NUMBER), kinds == CLOCK):
            if alike.any():
                best = extreme(values[alike].min(), values[alike].max())
                tied = terms[alike & (values == best)]
                if abs(best) >= quantities.LONG:
                    exact = [best if n is None else n for n in self._exact(tied, value_format)]
                    tied = tied[[number == extreme(exact) for number in exact]]
                found.append(tied)
        return np.sort(np.concatenate(found))

    def passing(
        self, terms: Ints, operator: str, bound: Literal, value_format: ValueFormat
    ) -> Mask:
        kinds, values = self.read(terms, value_format)
        if kind := quantities.clock_kind(bound):
            seconds = quantities.read_clock(bound, kind) or 0.0
            fits: Mask = (kinds == CLOCK) & (kind == value_format.kind)
            return fits & _beside(values, operator, literals.Interval(seconds, seconds))
        if date := literals.as_date(bound):
            fits = kinds == DATE + date.precision if operator == "eq" else kinds >= DATE
            return fits & _beside(values, operator, literals.Interval(date.instant, date.instant))
        number = literals.as_number(bound)
        if number is None:
            raise FormError(f"a comparison needs a number or a date, not '{bound.text}'.")
        single, other = (literals.equal_numbers(number, single=s) for s in (True, False))
        passing: Mask = (kinds == SINGLE) & _beside(values, operator, single)
        passing |= (kinds == NUMBER) & _beside(values, operator, other)
        whole = quantities.whole_number(bound, ValueFormat())
        if whole is not None and abs(whole) >= quantities.LONG:
            near = np.flatnonzero((kinds == NUMBER) & _beside(values, "eq", other))
            for place, exact in zip(near, self._exact(terms[near], value_format), strict=True):
                if exact is not None:
                    passing[place] = getattr(operators, operator)(exact, whole)
        return passing


def _kind_and_number(value: Literal, value_format: ValueFormat) -> tuple[int, float]:
    if value_format.kind in ("duration", "time"):
        seconds = None if value.language else quantities.read_clock(value, value_format.kind)
        return (TEXT, np.nan) if seconds is None else (CLOCK, seconds)
    if (number := quantities.read_number(value, value_format)) is not None:
        return NUMBER, number
    date = quantities.read_date(value, value_format)
    return (DATE + date.precision, date.instant) if date else (TEXT, np.nan)


def _beside(values: np.ndarray, operator: str, equal: literals.Interval) -> Mask:
    """On the right side of the values that count as equal."""
    below, above = values < equal.low, values > equal.high
    tests: dict[str, Mask] = {
        "lt": below,
        "le": ~above,
        "gt": above,
        "ge": ~below,
        "eq": ~(below | above),
    }
    return tests[operator]

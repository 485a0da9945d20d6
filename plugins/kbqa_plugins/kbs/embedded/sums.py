"""Sums and averages: in floats where those give every digit of the answer, and else in decimals."""

import decimal

import numpy as np

from kbqa.forms.literals import COMPUTED_DIGITS
from kbqa_plugins.kbs.embedded.arrays import Ints, run_starts
from kbqa_plugins.kbs.embedded.pairs import owners_of, pack, terms_of
from kbqa_plugins.kbs.embedded.terms import NUMBERS, Terms, Valued, rounded

_LARGEST_SHORT = 1e9  # Below it, COMPUTED_DIGITS leave four decimal places.
_LARGEST_WHOLE = 2.0**53
_LEAST_LEFT = 0.01  # Where terms cancel out, their noise is large beside what is left.
_DECIMAL_DIGITS = 60


def totals(values: Valued, terms: Terms, *, average: bool) -> Ints:
    """For each owner that has numbers, a pair of it and their sum or average."""
    scales, numbers, _ = terms.keys(terms_of(values.pairs), values.value_format)
    pairs, numbers = values.pairs[scales == NUMBERS], numbers[scales == NUMBERS]
    starts = np.flatnonzero(run_starts(owners_of(pairs)))
    sizes = np.diff(starts, append=len(pairs))
    sums, magnitudes = np.add.reduceat(numbers, starts), np.add.reduceat(np.abs(numbers), starts)
    found = terms.computed(rounded(sums / sizes if average else sums, COMPUTED_DIGITS))

    lose_digits = (magnitudes >= _LARGEST_SHORT) | (abs(sums) < _LEAST_LEFT * magnitudes)
    if not average:
        are_whole = np.logical_and.reduceat(numbers == np.floor(numbers), starts)
        lose_digits &= ~are_whole | (magnitudes >= _LARGEST_WHOLE)
    lose_digits &= np.isfinite(magnitudes)
    if lose_digits.any():
        summands = terms.decimals(terms_of(pairs)[lose_digits.repeat(sizes)], values.value_format)
        counts = sizes[lose_digits]
        with decimal.localcontext(prec=_DECIMAL_DIGITS):
            exact = np.add.reduceat(summands, counts.cumsum() - counts)
            exact = exact / counts.astype(object) if average else exact
        found[lose_digits] = terms.computed_exactly(exact.tolist())
    return pack(owners_of(pairs)[starts], found)

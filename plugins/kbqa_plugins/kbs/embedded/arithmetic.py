"""Arithmetic: in floats where those give every digit of the answer, and else in decimals."""

import decimal
from decimal import Decimal

import numpy as np

from kbqa.forms.literals import COMPUTED_DIGITS
from kbqa_plugins.kbs.embedded.arrays import Ints, Mask, distinct, run_starts
from kbqa_plugins.kbs.embedded.pairs import combinations, owners_of, pack, terms_of
from kbqa_plugins.kbs.embedded.terms import LARGEST_SHORT, NUMBERS, Floats, Terms, Valued, rounded

_LARGEST_WHOLE = 2.0**53
_LEAST_LEFT = 0.01  # Where terms cancel out, their noise is large beside what is left.
_SURE_DIGITS = 14  # Of a float that a few operations have made.
_DECIMAL_DIGITS = 60
_OPERATIONS = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply, "DIV": np.divide}


def _numbers(values: Valued, terms: Terms) -> tuple[Ints, Floats]:
    """The pairs that have a number, and those numbers."""
    scales, numbers, _ = terms.keys(terms_of(values.pairs), values.value_format)
    return values.pairs[scales == NUMBERS], numbers[scales == NUMBERS]


def totals(values: Valued, terms: Terms, *, average: bool) -> Ints:
    """For each owner that has numbers, a pair of it and their sum or average."""
    pairs, numbers = _numbers(values, terms)
    starts = np.flatnonzero(run_starts(owners_of(pairs)))
    sizes = np.diff(starts, append=len(pairs))
    sums, magnitudes = np.add.reduceat(numbers, starts), np.add.reduceat(np.abs(numbers), starts)
    # Quotients have more digits than a sum shows, and the average needs them.
    are_short = np.logical_and.reduceat(numbers == rounded(numbers, COMPUTED_DIGITS - 1), starts)
    sums = np.where(are_short, rounded(sums, COMPUTED_DIGITS), sums)
    found = terms.computed(sums / sizes if average else sums)

    lose_digits = (magnitudes >= LARGEST_SHORT) | (abs(sums) < _LEAST_LEFT * magnitudes)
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


def medians(values: Valued, terms: Terms) -> Ints:
    """The average of each owner's middle number, taken twice, or of its middle two."""
    pairs, numbers = _numbers(values, terms)
    pairs = pairs[np.lexsort([numbers, owners_of(pairs)])]
    starts = np.flatnonzero(run_starts(owners_of(pairs)))
    sizes = np.diff(starts, append=len(pairs))
    middles = np.stack([starts + (sizes - 1) // 2, starts + sizes // 2], axis=1).ravel()
    return totals(values._replace(pairs=pairs[middles]), terms, average=True)


def calculated(function: str, operands: list[Valued], terms: Terms) -> Ints:
    """For each owner, a pair for each combination of its operands' numbers."""
    pairs, numbers = zip(*(_numbers(operand, terms) for operand in operands), strict=True)
    if function == "ELSE":
        is_needed = ~np.isin(owners_of(pairs[1]), owners_of(pairs[0]))
        owners = owners_of(np.append(pairs[0], pairs[1][is_needed]))
        return distinct(pack(owners, terms.computed(np.append(numbers[0], numbers[1][is_needed]))))
    rows = combinations(pairs)
    with np.errstate(all="ignore"):
        results = _in_floats(function, [each[at] for each, at in zip(numbers, rows, strict=True)])
    rows, results = [at[np.isfinite(results)] for at in rows], results[np.isfinite(results)]
    found, is_long = terms.computed(results), _is_long(results)
    for each, at in zip(numbers, rows, strict=True):
        is_long |= _is_long(each[at]) & np.isfinite(each[at])
    if is_long.any():
        exact = [
            terms.decimals(terms_of(each[at[is_long]]), operand.value_format)
            for each, at, operand in zip(pairs, rows, operands, strict=True)
        ]
        with decimal.localcontext(prec=_DECIMAL_DIGITS):
            found[is_long] = terms.computed_exactly(_in_decimals(function, exact))
    return distinct(pack(owners_of(pairs[0][rows[0]]), found))


def _is_long(numbers: Floats) -> Mask:
    return abs(numbers) >= LARGEST_SHORT


def _in_floats(function: str, operands: list[Floats]) -> Floats:
    first, second = operands[0], operands[-1]
    if function == "ABS":
        return abs(first)
    if function == "ROUND":
        scaled = rounded(abs(first) * 10**second, _SURE_DIGITS)
        results: Floats = np.sign(first) * np.floor(scaled + 0.5) / 10**second
        return results
    results = _OPERATIONS[function](first, second)
    if function in ("ADD", "SUB"):
        return rounded(results, _SURE_DIGITS, of=np.maximum(abs(first), abs(second)))
    return results


def _in_decimals(function: str, operands: list[np.ndarray]) -> list[Decimal]:
    if function == "ABS":
        return [abs(number) for number in operands[0]]
    if function == "ROUND":
        return [
            number.scaleb(int(places)).to_integral(decimal.ROUND_HALF_UP).scaleb(-int(places))
            for number, places in zip(*operands, strict=True)
        ]
    return list(_OPERATIONS[function](*operands))

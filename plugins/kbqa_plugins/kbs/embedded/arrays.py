"""Set operations on sorted arrays of node numbers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

NOTHING: Ints = np.empty(0, dtype=np.int64)


def run_starts(ordered: NDArray[Any]) -> Mask:
    """True at the first of each run of equal values."""
    first = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def among(values: Ints, ordered: Ints) -> Mask:
    if not len(ordered):
        return np.zeros(len(values), dtype=bool)
    # The cast keeps numpy from converting the whole of a large `ordered`.
    places = ordered.searchsorted(values.astype(ordered.dtype, copy=False))
    found: Mask = ordered.take(places, mode="clip") == values
    return found


def intersection(first: Ints, second: Ints) -> Ints:
    small, large = sorted((first, second), key=len)
    return small[among(small, large)]


def spans(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every position of every span, and the number of the span that it belongs to."""
    lengths = ends - starts
    owners = np.arange(len(starts)).repeat(lengths)
    return np.arange(len(owners)) + (ends - lengths.cumsum())[owners], owners


def matches(keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The positions in `keys` and in `wanted` of each pair of equal numbers."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    positions, owners = spans(ordered.searchsorted(wanted), ordered.searchsorted(wanted, "right"))
    return order[positions], owners

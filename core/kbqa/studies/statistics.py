"""Paired differences, with intervals that respect paraphrases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000
_TAIL_PERCENT = 2.5


@dataclass(frozen=True)
class Difference:
    """A mean, and its 95% interval. A single template gives no interval."""

    mean: float
    low: float | None
    high: float | None


def paired_difference(differences: ArrayLike, templates: Sequence[str]) -> Difference:
    """A percentile bootstrap that draws whole templates, whose questions rise and fall together."""
    values = np.asarray(differences, dtype=float)
    _, groups, sizes = np.unique(templates, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return Difference(float(values.mean()), None, None)
    sums = np.bincount(groups, values)
    drawn = np.random.default_rng(0).integers(len(sizes), size=(_RESAMPLES, len(sizes)))
    means = sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)
    low, high = np.percentile(means, [_TAIL_PERCENT, 100 - _TAIL_PERCENT])
    return Difference(float(values.mean()), float(low), float(high))

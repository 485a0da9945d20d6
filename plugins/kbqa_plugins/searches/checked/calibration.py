"""Fits the weight of each sign, on questions that the model did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbqa_plugins.searches.checked.evidence import DOUBTS, FLAWS, NAMES, ODDITIES

_PULL = 1.5  # towards the first weights, in questions
# Forms that must lose to the plain reading, however seldom the data shows them.
_FIXED = {"ranks_one_thing": -4.0, "unknown_word_as_a_name": -2.0}
_FIRST = {
    "log_probability": 1.0,
    "none_constant": -2.0,
    **dict.fromkeys((*FLAWS, *ODDITIES), -2.0),
    **dict.fromkeys(DOUBTS, -0.5),
    **_FIXED,
}
_CEILINGS = dict.fromkeys((*FLAWS, *DOUBTS), 0.0) | _FIXED
_MOST = 6.0


@dataclass(frozen=True)
class Marked:
    """One question's evidence, and which of its rows are right."""

    signs: np.ndarray
    right: np.ndarray
    weight: float = 1.0


def first_weights() -> np.ndarray:
    """The model's own probabilities, less for a form that is flawed, doubtful or odd."""
    return np.array([_FIRST.get(name, 0.0) for name in NAMES], np.float32)


def chances(signs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = np.exp((logits := signs @ weights) - logits.max())
    return np.asarray(odds / odds.sum())


def fitted(marked: Sequence[Marked], start: np.ndarray) -> np.ndarray:
    """Whatever the data says, no flaw or doubt raises the confidence."""
    from scipy.optimize import minimize

    signs = np.vstack([each.signs for each in marked]).astype(float)
    right = np.concatenate([each.right for each in marked])
    shares = np.array([each.weight for each in marked])
    sizes = [len(each.right) for each in marked]
    owners, firsts = np.repeat(np.arange(len(marked)), sizes), np.cumsum([0, *sizes[:-1]])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, change = signs @ weights, weights - start
        of_right = np.where(right, logits, -np.inf)
        every, good = (np.logaddexp.reduceat(each, firsts) for each in (logits, of_right))
        excess = shares[owners] * (np.exp(logits - every[owners]) - np.exp(of_right - good[owners]))
        total = shares @ (every - good) + _PULL * change @ change
        return float(total), excess @ signs + 2 * _PULL * change

    bounds = [(-_MOST, _CEILINGS.get(name, _MOST)) for name in NAMES]
    return np.asarray(minimize(loss, start, jac=True, bounds=bounds).x, np.float32)

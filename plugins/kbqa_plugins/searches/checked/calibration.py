"""Fits the weight of each sign, on questions that the model did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbqa_plugins.searches.checked.evidence import LEFT_UNUSED, NAMES, ODD

_PULL = 1.5  # towards the first weights, in questions
_LEAST_PENALTY = 1.0
_FOR_AN_ODDITY = 2.0
_ROUNDS = 150


@dataclass(frozen=True)
class Marked:
    """One question's evidence, and which of its rows are right."""

    signs: np.ndarray
    right: np.ndarray
    weight: float = 1.0


def first_weights() -> np.ndarray:
    """The model's own probabilities, less for a form that is odd or leaves something unused."""
    weights = np.zeros(len(NAMES), np.float32)
    weights[NAMES.index("log_probability")], weights[NAMES.index("none_constant")] = 1, -2
    weights[LEFT_UNUSED] = -_LEAST_PENALTY
    weights[ODD] = -_FOR_AN_ODDITY
    return weights


def chances(signs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = np.exp((logits := signs @ weights) - logits.max())
    return np.asarray(odds / odds.sum())


def fitted(marked: Sequence[Marked], start: np.ndarray) -> np.ndarray:
    """Whatever the data says, something left unused lowers the confidence."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    signs = pad_sequence([torch.from_numpy(each.signs) for each in marked], True)
    right = pad_sequence([torch.from_numpy(each.right) for each in marked], True)
    present = pad_sequence([torch.ones(len(each.right), dtype=torch.bool) for each in marked], True)
    shares, first = torch.tensor([each.weight for each in marked]), torch.tensor(start)
    change = torch.zeros(len(start), requires_grad=True)
    ceiling = torch.full((len(start),), torch.inf)
    ceiling[LEFT_UNUSED] = -_LEAST_PENALTY
    optimizer = torch.optim.LBFGS([change], max_iter=_ROUNDS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = signs @ torch.minimum(first + change, ceiling)
        every, good = (logits.masked_fill(~mask, -1e4).logsumexp(1) for mask in (present, right))
        total = ((every - good) @ shares + _PULL * change.square().sum()) / len(marked)
        total.backward()
        return total

    optimizer.step(loss)
    return np.asarray(torch.minimum(first + change, ceiling).detach().numpy())

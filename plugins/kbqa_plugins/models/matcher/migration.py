"""Brings the weights of a stored matcher up to date."""

from collections.abc import Mapping, Sequence

import numpy as np

from kbqa_plugins.models.matcher.columns import NAMES
from kbqa_plugins.models.matcher.network import COLUMNS_AFTER

Weights = dict[str, np.ndarray]

_TORCH_NAMES = {
    **{name: name for name in ("per_word", "match", "unit_input", "novelty", "heads")},
    "per_question": "per_question.1",
    "phrase": "phrase.0",
    "unit": "unit.2",
    "form_input": "form.0",
    "form": "form.2",
}


def from_format_1(stored: Weights, members: int) -> Weights:
    """Format 1 held each member apart, under the names of torch's modules."""

    def stacked(name: str) -> np.ndarray:
        return np.stack([stored[f"{member}.{name}"] for member in range(members)])

    weights = {name: stacked(f"{name}.weight") for name in ("words", "roles", "explains")}
    for name, old in _TORCH_NAMES.items():
        weights |= {f"{name}/{part}": stacked(f"{old}.{part}") for part in ("weight", "bias")}
    for name, way in (("forwards", "l0"), ("backwards", "l0_reverse")):
        weights[f"{name}/weight"] = stacked(f"reader.weight_ih_{way}")
        weights[f"{name}/recurrent"] = stacked(f"reader.weight_hh_{way}")
        weights[f"{name}/bias"] = stacked(f"reader.bias_ih_{way}") + stacked(
            f"reader.bias_hh_{way}"
        )
    return weights


def added_since(trained: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each table of features that has only grown at its end, by how many columns."""
    return {
        table: len(NAMES[table]) - len(names)
        for table, names in trained.items()
        if table in COLUMNS_AFTER and NAMES[table][: len(names)] == tuple(names)
    }


def widen(weights: Weights, added: Mapping[str, int]) -> None:
    """Gives the added features weights of zero, so that the scores stay as they were."""
    for table, count in added.items():
        for layer, after in COLUMNS_AFTER[table].items():
            matrix = weights[f"{layer}/weight"]
            weights[f"{layer}/weight"] = np.insert(matrix, [matrix.shape[2] - after] * count, 0, 2)

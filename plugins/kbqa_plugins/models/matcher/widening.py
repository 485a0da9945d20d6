"""Lets weights that were trained on fewer features ignore those that have been added since."""

from collections.abc import Mapping, Sequence

import torch

from kbqa_plugins.models.matcher.columns import NAMES
from kbqa_plugins.models.matcher.network import COLUMNS_AFTER


def lacking(trained: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each table that has only grown at its end, by how much."""
    return {
        table: len(NAMES[table]) - len(names)
        for table, names in trained.items()
        if table in COLUMNS_AFTER and NAMES[table][: len(names)] == tuple(names)
    }


def widen(weights: dict[str, torch.Tensor], counts: dict[str, int]) -> None:
    for table, count in counts.items():
        for layer, after in COLUMNS_AFTER[table].items():
            for key in (key for key in weights if key.partition(".")[2] == layer):
                matrix = weights[key]
                left, right = matrix.tensor_split([matrix.shape[1] - after], 1)
                weights[key] = torch.cat([left, torch.zeros(len(matrix), count), right], 1)

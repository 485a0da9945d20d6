"""Makes room in older weights for today's features, so that training can go on from them."""

from collections.abc import Mapping, Sequence

import numpy as np

from kbqa_plugins.models.general.features import Features

# By how a weight's name ends: its features, their axis, and the spread of a new one's numbers.
# A new input starts at 0, and so changes nothing. New actions must differ from each other.
_AXES = {
    "encoder/traits/weight": ("traits", 1, 0.0),
    "encoder/words": ("words", 0, 0.0),
    "/edge_keys": ("edges", 2, 0.0),
    "/edge_bias": ("edges", 2, 0.0),
    "/edge_values": ("edges", 1, 0.0),
    "decoder/operators": ("operators", 1, 0.3),
    "decoder/parents": ("operators", 0, 0.3),
    "decoder/slots": ("slots", 0, 0.3),
}


def _names(features: Features, table: str) -> Sequence[str]:
    return ["", *features.words] if table == "words" else list(getattr(features, table))


def grown(
    weights: Mapping[str, np.ndarray], old: Features, new: Features, seed: int
) -> dict[str, np.ndarray]:
    """Of the `relational` encoder and the `pointer` decoder."""
    found, chance = dict(weights), np.random.default_rng(seed)
    for name, weight in weights.items():
        for table, axis, spread in (how for end, how in _AXES.items() if name.endswith(end)):
            rows = dict(zip(_names(old, table), np.moveaxis(weight, axis, 0), strict=True))
            # A word that was not common had the vector of all such words.
            blank = rows[""] if table == "words" else np.zeros_like(weight.take(0, axis))
            listed = (
                rows.get(each, blank + chance.normal(0, spread, blank.shape))
                for each in _names(new, table)
            )
            found[name] = np.stack([*listed], axis)
    return found

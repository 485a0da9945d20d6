"""What a network was trained to read and to write. Older weights know only a part of today's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kbqa.errors import InputError
from kbqa_plugins.models.general import channels, traits
from kbqa_plugins.models.general.grammar.choices import OPERATORS, SLOTS
from kbqa_plugins.networks.feature_names import save_features, stored_features

_TODAY = {
    "traits": traits.NAMES,
    "edges": channels.NAMES,
    "operators": OPERATORS,
    "slots": SLOTS,
    "outputs": ("sources",),
}


@dataclass(frozen=True)
class Features:
    """Each list of names is in the order of the weights."""

    words: Mapping[str, int] = field(default_factory=dict)
    """The numbers of the common words, from 1."""
    traits: tuple[str, ...] = traits.NAMES
    edges: tuple[str, ...] = channels.NAMES
    operators: tuple[str, ...] = OPERATORS
    slots: tuple[str, ...] = SLOTS
    outputs: tuple[str, ...] = _TODAY["outputs"]
    """Besides the actions."""

    @classmethod
    def stored_in(cls, folder: Path, words: Mapping[str, int]) -> "Features":
        stored = stored_features(folder)
        for table, names in stored.items():
            if strange := sorted(set(names) - set(_TODAY.get(table, ()))):
                raise InputError(
                    f"{folder}: these weights were trained on features that this version does not "
                    f"compute ({table}: {', '.join(strange)}). Train them again."
                )
        return cls(words, **{table: tuple(stored.get(table, ())) for table in _TODAY})

    def save(self, folder: Path) -> None:
        save_features(folder, {table: getattr(self, table) for table in _TODAY})

    @property
    def follows_up(self) -> bool:
        return traits.OF_THE_EARLIER_PLAN in self.traits

    @cached_property
    def trait_columns(self) -> list[int]:
        return [traits.NAMES.index(name) for name in self.traits]

    @cached_property
    def edge_columns(self) -> list[int]:
        return [channels.NAMES.index(name) for name in self.edges]

"""All that a matcher has learnt, and its files."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kbqa.errors import InputError
from kbqa.files import read_json_values
from kbqa_plugins.models.matcher.columns import NAMES
from kbqa_plugins.models.matcher.memory import Memory
from kbqa_plugins.models.matcher.panel import Panel
from kbqa_plugins.models.matcher.scoring import Calibration
from kbqa_plugins.networks.feature_names import stored_features

if TYPE_CHECKING:
    from kbqa_plugins.models.matcher.network import MatcherNetwork

MATCHER_FORMAT = 1
# What the weights read that were saved before features had names.
_UNNAMED = Path(__file__).with_name("first_features.json")


@dataclass(frozen=True)
class Learnt:
    common_words: list[str]
    networks: "list[MatcherNetwork]"
    memory: Memory
    calibration: Calibration = field(default_factory=Calibration)

    @cached_property
    def panels(self) -> list[Panel]:
        """The first network, and then the others."""
        return [Panel(part) for part in (self.networks[:1], self.networks[1:]) if part]

    def save(self, folder: Path) -> None:
        from torch.nn import ModuleList

        from kbqa_plugins.networks.training_loop import save_weights

        save_weights(ModuleList(self.networks), folder, NAMES)
        self.memory.save(folder)
        stored = {
            "format": MATCHER_FORMAT,
            "members": len(self.networks),
            "common_words": self.common_words,
            "calibration": asdict(self.calibration),
        }
        (folder / "matcher.json").write_text(json.dumps(stored))

    @classmethod
    def load(cls, folder: Path) -> "Learnt":
        from torch.nn import ModuleList

        from kbqa_plugins.models.matcher.network import MatcherNetwork
        from kbqa_plugins.models.matcher.widening import lacking, widen
        from kbqa_plugins.networks.training_loop import load_weights

        file = folder / "matcher.json"
        stored = read_json_values(file)[0] if file.exists() else {}
        if stored.get("format") != MATCHER_FORMAT:
            raise InputError(f"{folder}: holds no matcher of format {MATCHER_FORMAT}.")
        words = stored["common_words"]
        networks = [MatcherNetwork(words).eval() for _ in range(stored["members"])]
        added, members = lacking(stored_features(folder, _UNNAMED)), ModuleList(networks)
        members.register_load_state_dict_pre_hook(lambda _, weights, *__: widen(weights, added))
        older = {table: names[: len(names) - added.get(table, 0)] for table, names in NAMES.items()}
        load_weights(members, folder, older, _UNNAMED)
        return cls(words, networks, Memory.load(folder), Calibration(**stored["calibration"]))

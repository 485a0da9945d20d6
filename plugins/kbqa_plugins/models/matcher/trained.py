"""All that a matcher has learnt, and its files."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from safetensors.numpy import save_file

from kbqa.errors import InputError
from kbqa.files import read_json_values
from kbqa.values import Context
from kbqa_plugins.models.matcher.columns import NAMES
from kbqa_plugins.models.matcher.descriptions import Descriptions
from kbqa_plugins.models.matcher.ensemble import Ensemble
from kbqa_plugins.models.matcher.features import Featurizer
from kbqa_plugins.models.matcher.memory import Hidden, QuestionMemory
from kbqa_plugins.models.matcher.migration import Weights, added_since, from_format_1, widen
from kbqa_plugins.models.matcher.options import MatcherOptions
from kbqa_plugins.models.matcher.scoring import MatcherScoring, PlattScaling
from kbqa_plugins.networks.feature_names import check_features, save_features, stored_features
from kbqa_plugins.networks.numpy_layers import read_weights

MATCHER_FORMAT = 2

_WEIGHTS = "weights.safetensors"
# What the weights read that were saved before features had names.
_UNNAMED = Path(__file__).with_name("first_features.json")


@dataclass(frozen=True)
class TrainedMatcher:
    """The first axis of each of the `weights` is the member. Before training, there are none."""

    common_words: list[str]
    weights: Weights
    memory: QuestionMemory
    calibration: PlattScaling = field(default_factory=PlattScaling)
    folder: Path | None = None

    @property
    def members(self) -> int:
        return len(self.weights.get("words", ()))

    def weights_of(self, members: int | slice) -> Weights:
        return {name: values[members] for name, values in self.weights.items()}

    @cached_property
    def _ensembles(self) -> list[Ensemble]:
        """The first member, and then the others."""
        groups = (slice(1), slice(1, None))[: self.members]
        return [Ensemble(self.weights_of(each), self.common_words, self.folder) for each in groups]

    def scoring(
        self,
        context: Context,
        known: Descriptions,
        options: MatcherOptions,
        hidden: Hidden | None = None,
    ) -> MatcherScoring:
        topic = known.lexicon.topic(context)
        recalled = self.memory.recall(topic.vector, hidden) if options.memory else {}
        featurizer = Featurizer(known, topic, context.links, recalled)
        return MatcherScoring(
            self._ensembles, featurizer, known.schema, self.calibration, options.plausible
        )

    def save(self, folder: Path) -> None:
        save_file(self.weights, folder / _WEIGHTS)
        save_features(folder, NAMES)
        self.memory.save(folder)
        stored = {
            "format": MATCHER_FORMAT,
            "common_words": self.common_words,
            "calibration": asdict(self.calibration),
        }
        (folder / "matcher.json").write_text(json.dumps(stored))

    @classmethod
    def load(cls, folder: Path) -> "TrainedMatcher":
        file = folder / "matcher.json"
        stored = read_json_values(file)[0] if file.exists() else {}
        if stored.get("format") not in (1, MATCHER_FORMAT):
            raise InputError(f"{folder}: holds no matcher of format {MATCHER_FORMAT} or earlier.")
        added = added_since(stored_features(folder, _UNNAMED))
        older = {table: names[: len(names) - added.get(table, 0)] for table, names in NAMES.items()}
        check_features(folder, older, _UNNAMED)
        weights = read_weights(folder / _WEIGHTS)
        try:
            if stored["format"] == 1:
                weights = from_format_1(weights, stored["members"])
            if weights:
                widen(weights, added)
        except KeyError as error:
            raise InputError(f"{folder}: the weights lack {error}. Train them again.") from None
        calibration = PlattScaling(**stored["calibration"])
        return cls(
            stored["common_words"], weights, QuestionMemory.load(folder), calibration, folder
        )

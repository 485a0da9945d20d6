"""The `matcher` model."""

from functools import cached_property
from pathlib import Path

from kbqa.interfaces import Model, Scorer, Scoring, Training
from kbqa.values import Context
from kbqa_plugins.common.embeddings.uses_lexicon import UsesLexicon
from kbqa_plugins.models.matcher.descriptions import Descriptions
from kbqa_plugins.models.matcher.options import MatcherOptions
from kbqa_plugins.models.matcher.trained import TrainedMatcher


class Matcher(UsesLexicon, Model, Scorer):
    """Ranks forms by how well they and the question cover each other, under a frozen encoder."""

    requires = ("train.candidates",)
    Options = MatcherOptions

    options: MatcherOptions
    _trained: TrainedMatcher

    @cached_property
    def _descriptions(self) -> Descriptions:
        return Descriptions(self.lexicon, self.env.kb.schema)

    def scoring(self, context: Context) -> Scoring:
        return self._trained.scoring(context, self._descriptions, self.options)

    def fit(self, training: Training) -> None:
        from kbqa_plugins.models.matcher.trainer import MatcherTrainer

        trainer = MatcherTrainer.of(self, training)
        self._trained = trainer.run() if training.schedule.epochs else trainer.start

    def save(self, folder: Path) -> None:
        self._trained.save(folder)
        self.save_encoder(folder)

    def load(self, folder: Path) -> None:
        self._trained = TrainedMatcher.load(folder)
        self.load_encoder(folder)

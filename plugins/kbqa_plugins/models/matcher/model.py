"""The `matcher` model."""

from functools import cached_property
from pathlib import Path

from pydantic import Field, PositiveInt

from kbqa.interfaces import Model, Scorer, Scoring, Training
from kbqa.values import Context
from kbqa_plugins.common.embeddings.uses_lexicon import LexiconOptions, UsesLexicon
from kbqa_plugins.models.matcher.descriptions import Descriptions
from kbqa_plugins.models.matcher.features import Featurizer
from kbqa_plugins.models.matcher.learnt import Learnt
from kbqa_plugins.models.matcher.memory import Hidden
from kbqa_plugins.models.matcher.scoring import MatcherScoring


class Matcher(UsesLexicon, Model, Scorer):
    """Ranks forms by how well they and the question cover each other, under a frozen encoder."""

    requires = ("train.candidates",)

    class Options(LexiconOptions):
        members: PositiveInt = Field(1, description="Networks whose scores are averaged.")
        plausible: float = Field(
            -7, description="The first member's score above which the others judge a form too."
        )
        negatives: int = Field(64, ge=8, description="Wrong forms kept for a training question.")
        searches: int = Field(
            1, ge=0, description="Passes of the real search over train, after an unguided start."
        )
        memory: bool = Field(True, description="Use the likeness to training questions.")
        unseen_share: float = Field(
            0.7, ge=0, le=1, description="Of training questions that are treated as new in kind."
        )

    options: Options
    _learnt: Learnt

    @cached_property
    def _descriptions(self) -> Descriptions:
        return Descriptions(self.lexicon, self.env.kb.schema)

    def scoring(self, context: Context) -> Scoring:
        return self.scoring_by(self._learnt, context)

    def scoring_by(
        self, learnt: Learnt, context: Context, hidden: Hidden | None = None
    ) -> MatcherScoring:
        topic, schema = self.lexicon.topic(context), self.env.kb.schema
        recalled = learnt.memory.recall(topic.vector, hidden) if self.options.memory else {}
        featurizer = Featurizer(self._descriptions, topic, context.links, recalled)
        return MatcherScoring(
            learnt.panels, featurizer, schema, learnt.calibration, self.options.plausible
        )

    def fit(self, training: Training) -> None:
        from kbqa_plugins.models.matcher.course import Course

        course = Course.of(self, training)
        self._learnt = course.taken() if training.schedule.epochs else course.start

    def save(self, folder: Path) -> None:
        self._learnt.save(folder)
        self.save_encoder(folder)

    def load(self, folder: Path) -> None:
        self._learnt = Learnt.load(folder)
        self.load_encoder(folder)

"""The keys of the `matcher` model."""

from pydantic import Field, PositiveInt

from kbqa_plugins.common.embeddings.uses_lexicon import LexiconOptions


class MatcherOptions(LexiconOptions):
    members: PositiveInt = Field(4, description="Networks whose scores are averaged.")
    plausible: float = Field(
        -4, description="The first member's score above which the others judge a form too."
    )
    negatives: int = Field(64, ge=8, description="Wrong forms kept for a training question.")
    searches: int = Field(
        1, ge=0, description="Passes of the real search over train, after an unguided start."
    )
    memory: bool = Field(True, description="Use the likeness to training questions.")
    unseen_share: float = Field(
        0.7, ge=0, le=1, description="Of training questions that are treated as new in kind."
    )

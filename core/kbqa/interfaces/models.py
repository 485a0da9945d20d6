"""Models, their abilities, and the networks inside a sequence model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from kbqa.forms import Form, is_classic
from kbqa.interfaces.component import Component
from kbqa.interfaces.training import Trainable, Training
from kbqa.values import Candidates, Context, Hypothesis, SearchResult

if TYPE_CHECKING:
    from kbqa.neural import DecoderNetwork, EncoderNetwork


class Model(Component, Trainable):
    """The parser. It also has one or more abilities: `Scorer`, `Stepper` and `Proposer`.

    One that learns implements `fit`, `save` and `load`. One that implements no `fit` is never
    trained or loaded, and opens what it needs in `prepare`.
    """

    kind = "model"
    requires: ClassVar[tuple[str, ...]] = ()
    """The optional keys of the spec that it cannot do without, such as `train.candidates`."""

    def expresses(self, form: Form) -> bool:
        """Whether the model can give this form: by default, if GrailQA's operators say it.

        The model and the search are trained on no other. It is asked before `fit` and `load`.
        """
        return is_classic(form)

    def fit(self, training: Training) -> None:
        """Learn from the examples. Leave it out if there is nothing to learn."""

    def save(self, folder: Path) -> None:
        """Write all that `load` needs. A model with a `fit` must implement it."""

    def load(self, folder: Path) -> None:
        """Become what `save` wrote. A model with a `fit` must implement it."""


def is_trained(component: type) -> bool:
    """Whether a component has a training stage, and so a folder of weights."""
    return issubclass(component, Trainable) and component.fit is not Model.fit


class Scoring(ABC):
    """A model's view of one question, ready to score forms."""

    @abstractmethod
    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        """[forms]: higher is better. A form's score must not depend on the others."""

    def promise(self, candidates: Candidates) -> NDArray[np.float64]:
        """[forms]: how likely each is to be the right one or a part of it. By default, `score`."""
        return self.score(candidates)

    def best(self, candidates: Candidates, count: int) -> list[Hypothesis]:
        """The highest scoring forms, earlier ones first in a tie. Override it to be faster.

        It may leave out forms that the model rules out, if `score` gives them its lowest value.
        """
        scores = self.score(candidates)
        order = np.argsort(-scores, kind="stable")[:count].tolist()
        return [Hypothesis(candidates[index], float(scores[index])) for index in order]


class Scorer(ABC):
    """The ability to score whole forms."""

    @abstractmethod
    def scoring(self, context: Context) -> Scoring:
        """Read the question once. A search may then score forms many times."""

    def scoring_many(self, contexts: Sequence[Context]) -> list[Scoring]:
        """`scoring` for each of a batch. Override it to read them in one pass."""
        return [self.scoring(context) for context in contexts]


class Proposer(ABC):
    """The ability to come up with whole forms, as a language model or a grammar does."""

    @abstractmethod
    def propose(self, context: Context, count: int) -> SearchResult:
        """Up to `count` hypotheses, best first, or the reason that there is none."""

    def propose_many(self, contexts: Sequence[Context], count: int) -> list[SearchResult]:
        """`propose` for each of a batch. Override it to work on them at once."""
        return [self.propose(context, count) for context in contexts]


class Decoding(ABC):
    """A beam of partial outputs for one question. It starts as one empty output."""

    tokens: Sequence[str]
    """What may be written. A token is known by its place here."""
    end: int
    """The place of the token that ends an output."""

    @abstractmethod
    def log_probabilities(self) -> NDArray[np.float32]:
        """Of each next token, for each partial output: [outputs, tokens]."""

    @abstractmethod
    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> "Decoding":
        """A new beam, whose output `i` is this one's `parents[i]` followed by `tokens[i]`."""

    def text(self, tokens: Sequence[int]) -> str:
        """A finished output as the text of a form."""
        return " ".join(self.tokens[token] for token in tokens)


class Stepper(ABC):
    """The ability to write a form token by token."""

    @abstractmethod
    def decoding(self, context: Context) -> Decoding:
        """A beam that holds one empty output."""


class Encoder(Component):
    """Makes the network that turns contexts into question states and symbol embeddings."""

    kind = "encoder"

    @abstractmethod
    def create(self, training: Training) -> "EncoderNetwork":
        """A network that is ready to be trained."""

    @abstractmethod
    def restore(self, folder: Path) -> "EncoderNetwork":
        """A network shaped like the one whose `save_assets` filled `folder`."""


class Decoder(Component):
    """Makes the network that steps through a form's tokens."""

    kind = "decoder"

    @abstractmethod
    def create(self, state_size: int, symbol_size: int) -> "DecoderNetwork":
        """An untrained network for an encoder of these widths. The model loads its weights."""

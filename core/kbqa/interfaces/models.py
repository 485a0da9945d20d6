"""Models, their two abilities, and the networks inside a sequence model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from kbqa.interfaces.component import Component
from kbqa.interfaces.training import Trainable, Training
from kbqa.values import Candidates, Context, Hypothesis

if TYPE_CHECKING:
    from kbqa.neural import DecoderNetwork, EncoderNetwork


class Model(Component, Trainable):
    """The trained unit. It is also a `Scorer`, a `Stepper`, or both.

    `requires` lists the optional keys of the spec that it cannot do without.
    """

    kind = "model"
    requires: ClassVar[tuple[str, ...]] = ()


class Scoring(ABC):
    """A model's view of one question, ready to score forms."""

    @abstractmethod
    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        """One score a form; higher is better."""

    def promise(self, candidates: Candidates) -> NDArray[np.float64]:
        """How likely each form is to be the right one or a part of it. By default, its score."""
        return self.score(candidates)

    def best(self, candidates: Candidates, count: int) -> list[Hypothesis]:
        """The highest scoring forms, earlier ones first in a tie. Override it to be faster."""
        scores = self.score(candidates)
        order = np.argsort(-scores, kind="stable")[:count].tolist()
        return [Hypothesis(candidates[index], float(scores[index])) for index in order]


class Scorer(ABC):
    """The ability to score whole forms."""

    @abstractmethod
    def scoring(self, context: Context) -> Scoring: ...


class Decoding(ABC):
    """A beam of partial outputs for one question. It starts as one empty output."""

    tokens: Sequence[str]
    end: int

    @abstractmethod
    def log_probabilities(self) -> NDArray[np.float32]:
        """Of each next token, for each partial output: [outputs, tokens]."""

    @abstractmethod
    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> "Decoding":
        """A new beam, whose output `i` is this one's `parents[i]` followed by `tokens[i]`."""

    def text(self, tokens: Sequence[int]) -> str:
        return " ".join(self.tokens[token] for token in tokens)


class Stepper(ABC):
    """The ability to write a form token by token."""

    @abstractmethod
    def decoding(self, context: Context) -> Decoding: ...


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
    def create(self, state_size: int, symbol_size: int) -> "DecoderNetwork": ...

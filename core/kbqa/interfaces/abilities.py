"""What a model can do: score forms, propose them, or write them token by token."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kbqa.values import Candidates, Context, Hypothesis, SearchResult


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

"""The kinds of component that a question passes through."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from kbqa.interfaces.component import Component
from kbqa.interfaces.models import Model, Scoring
from kbqa.values import Candidates, Context, Example, Links, Question, SearchResult, Vocabulary


class Reader(Component):
    """Parses a file of questions. It never consults the graph."""

    kind = "reader"

    @classmethod
    def recognises(cls, path: Path, start: str) -> bool:
        """Whether a file that begins with `start` is in this format, and no plainer one."""
        return False

    @abstractmethod
    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        """The examples, in order. Without `labels`, no label is looked at."""


class Linker(Component):
    kind = "linker"

    @abstractmethod
    def link(self, question: Question) -> Links:
        """The entities and literals that the question mentions, best first."""


class VocabularyBuilder(Component):
    kind = "vocabulary"

    @abstractmethod
    def build(self, context: Context) -> Vocabulary:
        """The symbols that a decoder may write for this question, in a fixed order."""


class CandidateGenerator(Component):
    kind = "candidates"

    @abstractmethod
    def generate(self, context: Context, guide: Scoring | None = None) -> Candidates:
        """Distinct forms. A step-wise generator asks `guide` which of them to grow."""


class Search(Component):
    """`needs` is the ability that the model must have: `Scorer` or `Stepper`."""

    kind = "search"
    needs: ClassVar[type] = Model

    @abstractmethod
    def search(self, context: Context, model: Model) -> SearchResult: ...

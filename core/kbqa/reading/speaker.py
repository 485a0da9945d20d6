"""Sets hold conditions, conditions hold measures, and measures hold sets."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from kbqa.forms.tree import Form
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import Aggregation, Conditions, Ranking
from kbqa.reading.english import Word
from kbqa.reading.glossary import Classes
from kbqa.reading.said import Said, Style
from kbqa.reading.subjects import Subjects


class About(NamedTuple):
    """What a clause is said of."""

    subject: Subject
    plural: bool
    it: Subject
    """What an `IT` in the clause stands for."""


class Speaker(ABC):
    """The parts of a reading that its parts call on."""

    def __init__(self, subjects: Subjects) -> None:
        self.subjects, self.glossary = subjects, subjects.glossary
        self.routes, self.facts = subjects.routes, subjects.facts
        self.simplifier, self.extensions = subjects.simplifier, subjects.extensions

    @abstractmethod
    def phrase(self, form: Form, style: Style, it: Subject, known: Classes = frozenset()) -> Said:
        """A set as a noun phrase. `known` is what the words before it imply of its members."""

    @abstractmethod
    def clauses(self, conditions: Conditions, about: About, *, is_brief: bool = True) -> Said:
        """What follows a noun. If `is_brief`, the first may drop its "that are"."""

    @abstractmethod
    def described(self, form: Form, style: Style, subject: Subject, it: Subject) -> Said:
        """A set as the noun of `subject`, and clauses for whatever that noun does not say."""

    @abstractmethod
    def quantity(self, measure: Form, subject: Subject) -> Said:
        """A measure of a member, with no article: "price", "number of books"."""

    @abstractmethod
    def own(self, form: Form, style: Style, subject: Subject) -> Said | None:
        """A set in a measure, if its link to the member goes without saying."""

    @abstractmethod
    def statistic(self, form: Aggregation, subject: Subject) -> str:
        """An aggregate without its set: "average price"."""

    @abstractmethod
    def ranking(
        self, form: Ranking, it: Subject, noun: Word | None = None, *, ties: bool = False
    ) -> Said:
        """The members that lead. With `ties`, even the best one is spoken of as several."""

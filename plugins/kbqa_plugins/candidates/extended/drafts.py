"""Forms under construction, and the pool that a search collects them in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kbqa.forms import And, Chain, Class, Count, Extreme, Form, Superlative
from kbqa.interfaces import Scoring
from kbqa.values import FormList

Span = tuple[int, int] | None


class Draft(NamedTuple):
    """`spans` are the mentions that it has used up, and `size` counts its relations.

    It `narrows` if its class leaves out some of what the core reaches, and so stays as it grows.
    """

    core: Form | None
    answer_class: str | None
    spans: tuple[Span, ...] = ()
    size: int = 0
    ranked_by: tuple[Extreme, Chain] | None = None
    counted: bool = False
    is_value: bool = False
    narrows: bool = False

    @property
    def members(self) -> Form:
        """The set before any superlative or count."""
        if self.core is None:
            return Class(self.answer_class or "")
        return And(Class(self.answer_class), self.core) if self.answer_class else self.core

    @property
    def answers(self) -> Form:
        if self.ranked_by is None:
            return self.members
        return Superlative(self.ranked_by[0], self.members, self.ranked_by[1])

    @property
    def form(self) -> Form:
        return Count(self.answers) if self.counted else self.answers


class DraftPool:
    """Distinct drafts, each with the guide's opinion. Without a guide, earlier ones rank higher."""

    def __init__(self, guide: Scoring | None, budget: int) -> None:
        self.drafts: list[Draft] = []
        self.forms: list[Form] = []
        self.truncated = False
        # By their numbers: those with no answers, and those that may not grow.
        self.dead, self.final = set[int](), set[int]()
        # Those that were tried with another hop; with a constraint; and with other classes.
        self.hopped, self.grown, self.varied = set[int](), set[int](), set[int]()
        self._guide, self._budget = guide, budget
        self._known: set[Form] = set()
        self._promise = np.zeros(0)

    def add(self, drafts: Iterable[Draft], *, within_budget: bool = True) -> None:
        for draft in drafts:
            if within_budget and len(self.forms) >= self._budget:
                self.truncated = True
                return
            self._known.add(form := draft.form)
            if len(self._known) > len(self.forms):
                self.drafts.append(draft)
                self.forms.append(form)

    def by_promise(self) -> list[int]:
        """Those that may still grow."""
        if new := self.forms[len(self._promise) :]:
            found = (
                self._guide.promise(FormList.of_distinct(new))
                if self._guide
                else np.zeros(len(new))
            )
            self._promise = np.concatenate([self._promise, found])
        return [number for number in self._alive(self._promise) if number not in self.final]

    def score(self, number: int) -> float:
        one = FormList.of_distinct([self.forms[number]])
        return float(self._guide.score(one)[0]) if self._guide else -np.inf

    def by_score(self) -> list[int]:
        if self._guide is None or not self.forms:
            return self._alive(np.zeros(len(self.forms)))
        return self._alive(self._guide.score(FormList.of_distinct(self.forms)))

    def _alive(self, scores: np.ndarray) -> list[int]:
        order: Sequence[int] = np.argsort(-scores, kind="stable").tolist()
        return [number for number in order if number not in self.dead]

    def candidates(self) -> FormList:
        alive = [form for number, form in enumerate(self.forms) if number not in self.dead]
        return FormList.of_distinct(alive, self.truncated)

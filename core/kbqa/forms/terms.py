"""The owner's terms, as forms use them: a set as a class, and a measure as a relation."""

from typing import NamedTuple
from urllib.parse import quote

from kbqa.forms.traversal import is_open, walk
from kbqa.forms.tree import Aggregate, Calculation, Class, Count, Form, It, Summary

__all__ = ["TERMS", "Term", "is_term", "term_id", "terms_of"]

TERMS = "urn:kbqa:term#"
"""The namespace of the prefix `term:`."""


class Term(NamedTuple):
    """What a term means."""

    form: Form
    measure_of: str = ""
    """For a measure, the class that `It` stands for in `form`. Empty for a set."""
    adds_up: bool = False
    """Whether the measure of many things is the sum of theirs."""

    @property
    def is_pooled(self) -> bool:
        """Whether `It` stands only in scalars, so that the measure applies to many things as is."""
        return bool(self.measure_of) and _is_pooled(self.form)

    @property
    def needs_many(self) -> bool:
        """Whether it is a rate or an average of rows together, and says little of one alone."""
        scalars = (p for p in walk(self.form) if isinstance(p, Count | Aggregate | Summary))
        is_of_rows = any(scalar.operand == It() for scalar in scalars)
        return self.is_pooled and is_of_rows and not self.adds_up

    @property
    def is_totalled(self) -> bool:
        """Whether many things together have one value of it."""
        return self.adds_up or self.is_pooled


def _is_pooled(measure: Form) -> bool:
    if isinstance(measure, Calculation):
        return all(map(_is_pooled, measure.operands))
    return isinstance(measure, Count | Aggregate | Summary) or not is_open(measure)


def term_id(name: str) -> str:
    """The id of the term with this name in schema.yaml: `term:late_order` for "Late order"."""
    return f"<{TERMS}{quote('_'.join(name.lower().split()), safe='')}>"


def is_term(item: str) -> bool:
    """Whether the id of a class or a relation is that of a term."""
    return item.startswith(f"<{TERMS}")


def may_depend_on_today(text: str) -> bool:
    """Of a form's text. A term's definition may have the date."""
    return any(mark in text for mark in (" NOW)", "TODAY", TERMS))


def terms_of(form: Form) -> list[str]:
    """The distinct ids of the terms that a form uses, in order."""
    used: list[str] = []
    for part in walk(form, lowered=True):
        used += [part.id] if isinstance(part, Class) else (step.id for step in part.steps())
    return list(dict.fromkeys(filter(is_term, used)))

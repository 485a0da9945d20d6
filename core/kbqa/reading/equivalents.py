"""Shorter ways to say what a single operator does."""

from kbqa.forms import tree
from kbqa.forms.literals import as_number
from kbqa.forms.terms import is_term
from kbqa.forms.traversal import group_of, path_of
from kbqa.forms.tree import (
    Calculation,
    Form,
    Literal,
)
from kbqa.reading.conditions import (
    linked,
)


def as_test(form: tree.Having) -> Form | None:
    """A HAVING of a path says what a comparison or a JOIN does."""
    chain = path_of(form.measure)
    if not chain or group_of(form):
        return None
    if form.test == "eq":
        return None if is_term(chain[-1].id) else linked(chain, form.bound)
    if isinstance(form.bound, Literal):
        return tree.Comparison(form.test, chain, form.bound)
    return tree.Versus(form.test, chain, form.bound)


def _hundredfold(form: Form) -> Form | None:
    """What the form multiplies by 100."""
    if isinstance(form, Calculation) and form.operator == "MUL":
        for factor, other in (form.operands, form.operands[::-1]):
            if isinstance(factor, Literal) and factor.datatype and as_number(factor) == 100:
                return other
    return None


def as_percentage(form: Calculation) -> Calculation:
    ratio = _hundredfold(form)
    if isinstance(ratio, Calculation) and ratio.operator == "DIV":
        return Calculation("PERCENT", ratio.operands)
    if form.operator == "DIV" and (part := _hundredfold(form.operands[0])):
        return Calculation("PERCENT", (part, form.operands[1]))
    return form

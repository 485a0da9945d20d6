"""Tells a value that the graph lacks from a result of "none" or "no"."""

from collections.abc import Iterator, Sequence

from kbqa import forms
from kbqa.forms import Form
from kbqa.interfaces import KnowledgeBase


def _values_needed(form: Form) -> Iterator[tuple[Form, forms.Chain]]:
    """The things whose values the result rests on, and the way to those."""
    if isinstance(form, forms.Join):
        yield form.operand, (form.relation.flipped(),)
    elif isinstance(form, forms.Aggregate):
        yield form.operand, form.chain
    elif isinstance(form, forms.Calculation):
        for operand in form.operands:
            yield from _values_needed(operand)
    elif isinstance(form, forms.Ask):
        parts = forms.conjuncts(form.operand)
        for thing in (part for part in parts if isinstance(part, forms.Entity)):
            for test in parts:
                if isinstance(test, forms.Comparison | forms.Versus | forms.DateTest):
                    yield thing, test.chain
                elif isinstance(test, forms.Join):
                    yield thing, (test.relation,)


def unrecorded(form: Form, answers: Sequence[str], kb: KnowledgeBase) -> Form | None:
    """The values that the form needs, if their things exist and have none."""
    if tuple(answers) != (("false",) if isinstance(form, forms.Ask) else ()):
        return None
    for things, chain in _values_needed(form):
        values = forms.follow(things, chain)
        is_of_values = kb.schema.value_kind(chain[-1]) not in ("", "boolean")
        if is_of_values and kb.have_answers([things, values]) == [True, False]:
            return values
    return None

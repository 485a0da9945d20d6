"""Checks the strings that a form picks things by, as SQL does with `WHERE name = 'Ann Lee'`."""

from collections.abc import Iterator, Mapping, Sequence

from kbqa import forms
from kbqa.corrections.constants import Constant, constant_in, substituted
from kbqa.corrections.fillers import of_classes
from kbqa.corrections.nameless import names_for
from kbqa.corrections.slots import name_words
from kbqa.forms import And, Class, Form, Join, Literal
from kbqa.inspection.describing import descriptions
from kbqa.interfaces import KnowledgeBase
from kbqa.wording import places_of

_MOST_LISTED = 12


class NamesakesError(Exception):
    """The message lists them."""


def _selections(form: Form) -> Iterator[tuple[list[str], list[Join]]]:
    """For each set in the form: its classes, and its tests for a written value."""
    sides = forms.sides_of(form, And)
    tests = [side for side in sides if isinstance(side, Join) and isinstance(side.operand, Literal)]
    if tests:
        yield [side.id for side in sides if isinstance(side, Class)], tests
    for child in (child for side in sides for child in side.children()):
        yield from _selections(child)


def _things(selection: Form, kb: KnowledgeBase) -> list[str]:
    return [kb.answer_id(row[0]) for row in kb.glimpse(selection, _MOST_LISTED).rows if row[0]]


def _is_in_name(test: Form, node: str, kb: KnowledgeBase) -> bool:
    name = name_words(names_for([node], kb).get(node, ""))
    return bool(places_of(name_words(forms.literals_of(test)[0].text), name))


def _names_one(
    classes: Sequence[str], tests: Sequence[Form], changed: Sequence[Form], kb: KnowledgeBase
) -> bool:
    """If the saved tests name one thing, the changed ones must name one of its class."""
    old = _things(of_classes(classes, *tests), kb)
    if len(old) > 1:
        return True
    # If the saved thing is gone, the new one shows which of the tests are of its name.
    sample, tried = (old, tests) if old else (_things(of_classes(classes, *changed), kb), changed)
    naming = [n for n, test in enumerate(tried) if sample and _is_in_name(test, sample[0], kb)]
    if all(tests[n] == changed[n] for n in naming):
        return True
    needed = {*classes, *(kb.classes(forms.Entity(old[0])) if old else ())}
    new = _things(of_classes(needed, *(changed[n] for n in naming)), kb)
    if len(new) > 1 and all(_is_in_name(changed[n], node, kb) for n in naming for node in new):
        name = " ".join(forms.literals_of(changed[n])[0].text for n in naming)
        listed = "; ".join(descriptions(new[:_MOST_LISTED], kb).values())
        raise NamesakesError(f'"{name}" may mean any of these: {listed}')
    return bool(new)


def names_one_thing(form: Form, changes: Mapping[Constant, str], kb: KnowledgeBase) -> bool:
    """Whether each new string is one that the form's own class has, and each new name is known.

    Raises `NamesakesError` if a new name is that of several things.
    """
    is_held = dict.fromkeys((old for old in changes if old.kind == "text"), False)
    is_tested = set()
    for classes, tests in _selections(form):
        changed = [substituted(test, changes) for test in tests]
        if changed != tests and not _names_one(classes, tests, changed, kb):
            return False
        for test, new in zip(tests, changed, strict=True):
            if (constant := constant_in(test.operand)) in is_held:
                is_tested.add(constant)
                is_held[constant] |= kb.have_answers([of_classes(classes, new)])[0]
    return all(is_held[constant] for constant in is_tested)

"""Settles the words that only the graph can: IT and TODAY may be names, and a bound a path."""

from collections.abc import Callable

from kbqa.forms.traversal import follow, path_of, transform, walk
from kbqa.forms.tree import (
    Calculation,
    Chain,
    Class,
    Compared,
    Entity,
    Form,
    Having,
    It,
    Join,
    Relation,
)


def _is_named(form: Form, word: str) -> bool:
    return isinstance(form, Class | Entity) and form.id == word


def with_keywords(form: Form, is_name: Callable[[str], bool]) -> Form:
    """Where the graph has nothing so called, TODAY is the date, and IT in a bound the member."""

    def change(part: Form) -> Form:
        if _is_named(part, "TODAY") and not is_name("TODAY"):
            return Calculation("TODAY")
        has_it = isinstance(part, Having) and any(_is_named(p, "IT") for p in walk(part.bound))
        if isinstance(part, Having) and has_it and not is_name("IT"):
            other = transform(part.bound, lambda p: It() if _is_named(p, "IT") else p)
            return Compared(part.operand, part.test, part.measure, other)
        return part

    is_needed = any(_is_named(part, "TODAY") or _is_named(part, "IT") for part in walk(form))
    return transform(form, change) if is_needed else form


def with_own_bound(
    test: Having, is_relation: Callable[[str], bool], has_answers: Callable[[Form], bool]
) -> Form:
    """`(eq a b)` and `(gt a (JOIN b c))` compare two paths, unless the bound is of use as a set."""
    path: Chain = ()
    end = test.bound
    while isinstance(end, Join):
        path, end = (*path, end.relation), end.operand
    if not (isinstance(end, Class | Entity) and is_relation(end.id)):
        return test
    measured = path_of(test.measure)
    as_set = test.bound if path else measured and Join(measured[-1], end)
    if as_set and has_answers(as_set):
        return test
    return Compared(test.operand, test.test, test.measure, follow(It(), (*path, Relation(end.id))))

"""Signs of whether a form follows up the previous one as its question does."""

from collections.abc import Callable

from kbqa import forms
from kbqa_plugins.searches.checked.account.obstacles import is_a_fragment
from kbqa_plugins.searches.checked.cases import Case

_LOOKING_BACK = frozenset(
    "their them those these they ones one its it his her he she that this same also too other "
    "others instead among again such".split()
)


def _values(form: forms.Form) -> set[object]:
    dates = (part.when for part in forms.walk(form) if isinstance(part, forms.DateTest))
    return {*forms.entities_of(form), *forms.literals_of(form), *dates}


def _earlier_values(case: Case) -> set[object]:
    after = case.account.matches.question.after
    return _values(after) if after else set()


def _said(case: Case) -> set[object]:
    links = case.account.links
    values = {test.value for tests in links.values() for test in tests}
    return {
        *values,
        *(value.text for value in values),
        *(getattr(link, "id", "") for link in links),
    }


def _looks_back(case: Case) -> bool:
    matches = case.account.matches
    return is_a_fragment(matches) or not _LOOKING_BACK.isdisjoint(matches.texts)


def _keeps_a_value_unasked(case: Case) -> bool:
    """A question that stands by itself is seldom meant to keep the previous one's conditions."""
    kept = _earlier_values(case) & _values(case.trial.form) - _said(case)
    return bool(kept) and not _looks_back(case)


def _drops_a_value(case: Case) -> bool:
    """More of them are gone than the question has given new ones."""
    now, before = _values(case.trial.form), _earlier_values(case)
    return _looks_back(case) and len(before - now) > len(now - before)


SIGNS: dict[str, Callable[[Case], float]] = {
    "keeps_a_value_unasked": _keeps_a_value_unasked,
    "drops_a_value": _drops_a_value,
    "changes_nothing": lambda case: case.trial.form == case.account.matches.question.after,
}

"""The named signs of whether a form is right, and of whether none is."""

import math
from collections.abc import Callable
from dataclasses import astuple, fields
from typing import NamedTuple

import numpy as np

from kbqa import forms
from kbqa_plugins.searches.checked.audit import Audit
from kbqa_plugins.searches.checked.oddities import Oddities
from kbqa_plugins.searches.checked.trials import Trial


class Case(NamedTuple):
    trial: Trial
    audit: Audit
    oddities: Oddities


def _most(shares: dict[str, float]) -> float:
    return max(shares.values(), default=0.0)


def _odds(log_chance: float) -> float:
    return log_chance - math.log(1.02 - min(math.exp(log_chance), 1))


def _has_blank_column(trial: Trial) -> bool:
    return not trial.is_empty and any(not any(column) for column in zip(*trial.rows, strict=True))


def _is_total(trial: Trial) -> bool:
    return isinstance(trial.form, forms.Count | forms.Row | forms.Aggregate)


_OF_A_FORM: dict[str, Callable[[Trial, Audit], float]] = {
    "log_probability": lambda trial, _: trial.score,
    "log_odds": lambda trial, _: _odds(trial.score),
    "size": lambda trial, _: math.log1p(len(forms.relations_of(trial.form))),
    "empty": lambda trial, _: trial.is_empty,
    "empty_total": lambda trial, _: trial.is_empty and _is_total(trial),
    "empty_by_denial": lambda trial, _: (
        trial.is_empty and "MINUS" in forms.functions_of(trial.form)
    ),
    "empty_by_name": lambda trial, audit: trial.is_empty and bool(audit.unknown_names),
    "blank_column": lambda trial, _: _has_blank_column(trial),
    "yes_or_no": lambda trial, _: isinstance(trial.form, forms.Ask),
    "unused_names": lambda _, audit: min(len(audit.unused_names), 2),
    "unused_numbers": lambda _, audit: min(len(audit.unused_numbers), 2),
    "unused_negation": lambda _, audit: bool(audit.unused_negations),
    "added_negation": lambda _, audit: audit.adds_negation,
    "dropped_choice": lambda _, audit: audit.drops_choice,
    "unknown_name": lambda _, audit: bool(audit.unknown_names),
    "ignored_name": lambda _, audit: bool(audit.ignored_names),
    "ignored_rare_word": lambda _, audit: audit.ignores_rare_word,
    "unused_relation": lambda _, audit: bool(audit.unused_relations),
    "inexact_name": lambda _, audit: bool(audit.inexact_names),
    "unexplained_words": lambda _, audit: min(sum(audit.unexplained.values()), 4),
    "least_explained_word": lambda _, audit: _most(audit.unexplained),
    "words_for_other_items": lambda _, audit: min(
        sum(max(share - audit.unmatched[word], 0) for word, share in audit.unexplained.items()), 3
    ),
    "unsupported_relations": lambda _, audit: min(sum(audit.unsupported), 3),
}
_OF_NO_FORM: dict[str, Callable[[Case, float], float]] = {
    "constant": lambda *_: 1.0,
    "unanswerable": lambda _, unanswerable: unanswerable,
    "unanswerable_odds": lambda _, unanswerable: _odds(math.log(unanswerable + 0.005)),
    "best_log_probability": lambda best, _: best.trial.score,
    "least_matched_word": lambda best, _: _most(best.audit.unmatched),
    "unmatched_words": lambda best, _: min(sum(best.audit.unmatched.values()), 3),
    "unmatched_and_unanswerable": lambda best, chance: _most(best.audit.unmatched) * chance**0.5,
    "inexact_and_unanswerable": lambda best, chance: bool(best.audit.inexact_names) * chance**0.5,
    "no_words": lambda best, _: not best.audit.unexplained,
}
_ODDITIES = [field.name for field in fields(Oddities)]
NAMES = (*_OF_A_FORM, *_ODDITIES, *(f"none_{name}" for name in _OF_NO_FORM))
LEFT_UNUSED = [
    number
    for number, name in enumerate(NAMES)
    if name.startswith("unused_") or name == "ignored_name"
]
ODD = list(map(NAMES.index, _ODDITIES))


def evidence(cases: list[Case], unanswerable: float) -> np.ndarray:
    """[cases + 1, NAMES]. The last row stands for the chance that none is right."""
    found = np.zeros((len(cases) + 1, len(NAMES)), np.float32)
    found[:-1, : -len(_OF_NO_FORM)] = [
        [*(sign(trial, audit) for sign in _OF_A_FORM.values()), *astuple(oddities)]
        for trial, audit, oddities in cases
    ]
    found[-1, -len(_OF_NO_FORM) :] = [sign(cases[0], unanswerable) for sign in _OF_NO_FORM.values()]
    return found

"""The named signs of whether a form is right, and of whether none is."""

import math
from collections.abc import Callable
from dataclasses import astuple, fields

import numpy as np

from kbqa import forms
from kbqa_plugins.searches.checked import continuity, fit
from kbqa_plugins.searches.checked.account.uses import GROUNDS
from kbqa_plugins.searches.checked.cases import Case
from kbqa_plugins.searches.checked.oddities import Oddities, OddityFinder
from kbqa_plugins.searches.checked.trials import Trial

_ARITHMETIC = frozenset("ADD SUB MUL DIV PERCENT".split())
_SMALL_SCHEMA, _USUAL_SCHEMA = 16, 32  # classes and relations


def _odds(log_chance: float) -> float:
    return log_chance - math.log(1.02 - min(math.exp(log_chance), 1))


def _has_blank_column(trial: Trial) -> bool:
    return not trial.is_empty and any(not any(column) for column in zip(*trial.rows, strict=True))


def _is_total(trial: Trial) -> bool:
    return isinstance(trial.form, forms.Count | forms.Row | forms.Aggregate | forms.Summary)


def _on_the_ground(name: str) -> Callable[[Case], float]:
    return lambda case: any(use.ground == name for use in case.account.uses.values())


def _schema_size(case: Case) -> float:
    """A small schema leaves fewer ways to be wrong. Few that were calibrated on are tiny."""
    return math.log(max(len(case.account.matches.schema_items), _SMALL_SCHEMA) / _USUAL_SCHEMA)


def _length(case: Case) -> float:
    account = case.account
    return math.log1p(sum(use.role not in ("wording", "value") for use in account.uses.values()))


_OF_A_RESULT: dict[str, Callable[[Trial], float]] = {
    "log_probability": lambda trial: trial.score,
    "log_odds": lambda trial: _odds(trial.score),
    "size": lambda trial: math.log1p(len(forms.relations_of(trial.form))),
    "empty": lambda trial: trial.is_empty,
    "empty_total": lambda trial: trial.is_empty and _is_total(trial),
    "empty_by_denial": lambda trial: trial.is_empty and "MINUS" in forms.functions_of(trial.form),
    "mended": lambda trial: trial.is_mended,
    "blank_column": _has_blank_column,
    "yes_or_no": lambda trial: isinstance(trial.form, forms.Ask),
    "calculates": lambda trial: not _ARITHMETIC.isdisjoint(forms.functions_of(trial.form)),
    "none_or_all": lambda trial: (
        trial.form.function == "PERCENT" and trial.rows in ([("0",)], [("100",)])
    ),
}
_FLAWS: dict[str, Callable[[Case], float]] = {
    "left_over": lambda case: bool(case.account.left_over),
    "more_left_over": lambda case: math.log(max(len(case.account.left_over), 1)),
    "unasked_item": lambda case: bool(case.unasked.items),
    "unasked_operator": lambda case: bool(case.unasked.operators),
    "unasked_value": lambda case: bool(case.unasked.values),
    "unknown_name": lambda case: bool(case.unknown_names),
    "unknown_word_as_a_name": lambda case: any(map(case.is_plain_english, case.unknown_names)),
}
_DOUBTS: dict[str, Callable[[Case], float]] = {
    "lacking_word": lambda case: any(phrase.role == "left over" for phrase in case.trial.learnt),
    "inexact_name": lambda case: bool(case.inexact_names),
    **{name: _on_the_ground(name) for name in GROUNDS},
    **fit.SIGNS,
    **continuity.SIGNS,
}
_OF_NO_FORM: dict[str, Callable[[list[Case], float], float]] = {
    "constant": lambda *_: 1.0,
    "unanswerable": lambda _, unanswerable: unanswerable,
    "unanswerable_odds": lambda _, unanswerable: _odds(math.log(unanswerable + 0.005)),
    "best_log_probability": lambda cases, _: cases[0].trial.score,
    "all_flawed": lambda cases, _: all(case.flaws for case in cases),
    "best_flawed": lambda cases, _: bool(cases[0].flaws),
    "schema_size": lambda cases, _: _schema_size(cases[0]),
    "length": lambda cases, _: _length(cases[0]),
    "inexact_and_unanswerable": lambda cases, chance: bool(cases[0].inexact_names) * chance**0.5,
    "follow_up": lambda cases, _: cases[0].account.matches.question.after is not None,
    "no_words": lambda cases, _: all(u.role == "wording" for u in cases[0].account.uses.values()),
}
ODDITIES = tuple(field.name for field in fields(Oddities))
FLAWS, DOUBTS = tuple(_FLAWS), tuple(_DOUBTS)
NAMES = (
    "odds_among_forms",
    *_OF_A_RESULT,
    *FLAWS,
    *DOUBTS,
    *ODDITIES,
    *(f"none_{name}" for name in _OF_NO_FORM),
)


def evidence(cases: list[Case], finder: OddityFinder, unanswerable: float) -> np.ndarray:
    """[cases + 1, NAMES]. The last row stands for the chance that none is right."""
    found = np.zeros((len(cases) + 1, len(NAMES)), np.float32)
    total = float(np.logaddexp.reduce([case.trial.score for case in cases]))
    found[:-1, : -len(_OF_NO_FORM)] = [
        [
            _odds(case.trial.score - total),
            *(sign(case.trial) for sign in _OF_A_RESULT.values()),
            *(sign(case) for sign in (*_FLAWS.values(), *_DOUBTS.values())),
            *astuple(finder.oddities(case.trial.form)),
        ]
        for case in cases
    ]
    found[-1, -len(_OF_NO_FORM) :] = [sign(cases, unanswerable) for sign in _OF_NO_FORM.values()]
    return found

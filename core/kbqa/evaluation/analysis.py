"""The paper's analyses of a run: what was scored, how it breaks down, and why it went wrong."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from kbqa import console, forms
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.cells import compare_rows
from kbqa.evaluation.levels import template, undirected
from kbqa.evaluation.matching import match_key
from kbqa.evaluation.predictions import Prediction
from kbqa.evaluation.scoring import Score, is_scorable, percent, score, summary
from kbqa.forms import Form
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import Schema
from kbqa.values import Example, Gold

CAUSES = {
    "failure": "A component raised an exception. The run folder's tracebacks.txt shows where.",
    "linking": "The linker missed an entity that the gold form names.",
    "vocabulary": "The vocabulary lacked a class or a relation that the model had to write.",
    "coverage": "The entities were linked, but the gold form was not among the candidates.",
    "wrong entity": "The right entities were linked, but the form that won is about others.",
    "relation": "The form that won has the right entities, and other relations.",
    "other": "No form was given, or it differs in a class, a function, a value or a direction.",
}
"""Why an answer is wrong. The first that applies is taken."""

_OPERATORS = {
    "count": ("COUNT",),
    "time": ("TC", "WITHIN", "BEFORE", "AFTER"),
    "superlative": (*forms.EXTREMES, "FIRST"),
    "comparative": (*forms.COMPARATORS, "eq"),
    "union": ("OR",),
    "negation": ("MINUS",),
    "text": ("CONTAINS", "STARTS", "ENDS"),
    "having": ("HAVING",),
    "order": ("ASC", "DESC"),
    "aggregate": ("SUM", "AVG", "MIN", "MAX"),
    "table": ("TABLE", "ROW"),
    "yes or no": ("ASK",),
}
_FUNCTIONS = {operator: name for name, listed in _OPERATORS.items() for operator in listed}


@dataclass(frozen=True)
class Result:
    """One question of a run. `score` is None if it has no labels, and `error` empty if right."""

    example: Example
    prediction: Prediction
    score: Score | None = None
    error: str = ""


def score_given(
    form: Form | None, given: Prediction, gold: Gold, schema: Schema, kb: KnowledgeBase | None
) -> Score:
    """By the gold's form and answers, and by its rows if it has any."""
    answers = spelt_as_in(gold, given.answer, kb, console.warn)
    scored = score(form, None if given.reason and not answers else answers, gold, schema)
    if gold.rows is None:
        return scored
    is_right, f1 = False, 0.0
    if not given.declined:
        is_right, f1 = compare_rows(given.answer, given.rows, gold, kb, console.warn)
    if gold.form is None:
        return Score(float(is_right), f1, float(is_right), float(is_right))
    return replace(scored, f1=max(scored.em, f1), rows=float(is_right))


def judge(example: Example, prediction: Prediction, kb: KnowledgeBase) -> Result:
    if example.gold is None or not is_scorable(example):
        return Result(example, prediction)
    predicted = forms.parse(prediction.logical_form) if prediction.logical_form else None
    scored = score_given(predicted, prediction, example.gold, kb.schema, kb)
    error = "" if scored.is_right else _error_kind(example.form, predicted, prediction, kb.schema)
    return Result(example, prediction, scored, error)


def _error_kind(
    gold: Form | None, predicted: Form | None, prediction: Prediction, schema: Schema
) -> str:
    """The first stage at which the right answer was lost."""

    def relations(form: Form) -> list[str]:
        return sorted(undirected(step.id, schema) for step in forms.relations_of(form))

    if prediction.failed:
        return "failure"
    if gold is None:
        return "other"
    entities = set(forms.entities_of(gold))
    if not (prediction.covered or prediction.gold_rank):
        if not entities <= prediction.entities.keys():
            return "linking"
        if prediction.covered is False:
            return "coverage"
        if prediction.not_in_vocabulary:
            return "vocabulary"
    if predicted is None:
        return "other"
    if entities != set(forms.entities_of(predicted)):
        return "wrong entity"
    return "relation" if relations(gold) != relations(predicted) else "other"


def function_of(form: Form) -> str:
    """That of the outermost operator."""
    return next((_FUNCTIONS.get(f, f.lower()) for f in forms.functions_of(form)), "none")


def _grouped(results: Iterable[Result], key: Callable[[Form], str]) -> dict[str, list[Score]]:
    groups: dict[str, list[Score]] = {}
    for result in results:
        if result.example.form and result.score:
            groups.setdefault(key(result.example.form), []).append(result.score)
    return dict(sorted(groups.items()))


def _bounds(groups: dict[str, list[Score]]) -> dict[str, Any]:
    """Each group counts once: by its best question, its worst, and its mean."""
    choices: dict[str, Callable[[list[float]], float]] = {"best": max, "mean": fmean, "worst": min}
    return {"groups": len(groups)} | {
        name: {
            metric: percent(
                choose([getattr(s, metric) for s in group]) for group in groups.values()
            )
            for metric in ("em", "f1")
        }
        for name, choose in choices.items()
    }


def breakdowns(results: Sequence[Result]) -> dict[str, Any]:
    by_function = _grouped(results, function_of)
    by_relations = _grouped(results, lambda form: str(len(forms.relations_of(form))))
    return {
        "functions": {name: summary(scores) for name, scores in by_function.items()},
        "relation_counts": {name: summary(scores) for name, scores in by_relations.items()},
    }


def analyse(results: Sequence[Result], schema: Schema) -> dict[str, Any]:
    errors = Counter(result.error for result in results)
    return breakdowns(results) | {
        "paraphrases": {
            "form": _bounds(_grouped(results, lambda f: match_key(f, schema, strict=True))),
            "template": _bounds(_grouped(results, lambda form: template(form, schema))),
        },
        "errors": {kind: errors[kind] for kind in CAUSES},
    }

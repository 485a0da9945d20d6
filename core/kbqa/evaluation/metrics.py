"""The contents of a run's metrics.json."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from kbqa.evaluation.analysis import Result, analyse
from kbqa.evaluation.predictions import Prediction
from kbqa.evaluation.scoring import linking_scores, percent, summarise
from kbqa.schema import Schema

CONFIDENT = 0.9


def run_metrics(results: Sequence[Result], schema: Schema) -> dict[str, Any]:
    """Scores appear only if some question has labels."""
    predictions = [result.prediction for result in results]
    metrics: dict[str, Any] = {}
    if scores := {r.example.question.id: r.score for r in results if r.score}:
        with_form = [(r.prediction, r.example.form) for r in results if r.example.form]
        linking = linking_scores((prediction.entities, form) for prediction, form in with_form)
        metrics = summarise([result.example for result in results], scores)
        stages = _stages([prediction for prediction, _ in with_form])
        recalls = {stage: percent(found) for stage, found in stages.items()}
        metrics["recall"] = {"linker": linking["pooled"]["recall"], **recalls}
        metrics["recall_questions"] = {stage: len(found) for stage, found in stages.items()}
        metrics |= {"linking": linking, **analyse(results, schema), **_confidence(results)}
    timed = [p.milliseconds for p in predictions if p.milliseconds]
    totals = [sum(parts.values()) for parts in timed] or [0.0]
    if needed := sum((Counter(p.usage) for p in predictions), Counter[str]()):
        spent = sum((Counter(p.spent) for p in predictions), Counter[str]())
        metrics["usage"] = {"needed": dict(needed), "spent": {k: spent[k] for k in needed}}
    return metrics | {
        "questions": len(results),
        "ms_per_question": round(fmean(totals), 2),
        "ms_95th_percentile": round(float(np.percentile(totals, 95)), 2),
        "ms_by_part": {
            part: round(fmean(parts[part] for parts in timed), 2) for part in next(iter(timed), ())
        },
        "unanswered": sum(not p.logical_form for p in predictions),
        "failed": sum(p.failed for p in predictions),
        "flags": dict(sorted(Counter(flag for p in predictions for flag in p.flags).items())),
    }


def _stages(predictions: Sequence[Prediction]) -> dict[str, list[bool]]:
    """Whether each stage kept the gold form. A failure before its end says nothing of that."""

    def known(kept: list[bool | None]) -> list[bool]:
        pairs = zip(kept, predictions, strict=True)
        is_used = any(each is not None for each in kept)
        return [bool(each) for each, p in pairs if is_used and (each is not None or not p.failed)]

    lacking = [prediction.not_in_vocabulary for prediction in predictions]
    return {
        "vocabulary": known([None if items is None else not items for items in lacking]),
        "candidates": known([prediction.covered for prediction in predictions]),
    }


def _confidence(results: Sequence[Result]) -> dict[str, Any]:
    scored = [(r.prediction.confidence, r.score) for r in results if r.score]
    if all(confidence is None for confidence, _ in scored):
        return {}
    sure = [score for confidence, score in scored if (confidence or 0) >= CONFIDENT]
    share = round(100 * len(sure) / len(scored), 2)
    figures = {"threshold": CONFIDENT, "share": share, "em": percent(s.em for s in sure)}
    if any(score.rows is not None for _, score in scored):
        figures["rows"] = percent(s.is_right for s in sure)
    return {"confident": figures}

"""The contents of a run's metrics.json."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from kbqa.evaluation.analysis import Result, analyse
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
        listed = any(prediction.covered is not None for prediction in predictions)
        metrics = summarise([result.example for result in results], scores)
        metrics["recall"] = {
            "linker": linking["pooled"]["recall"],
            "candidates": percent(bool(p.covered) for p, _ in with_form) if listed else None,
        }
        metrics |= {"linking": linking, **analyse(results, schema), **_confidence(results)}
    timed = [p.milliseconds for p in predictions if p.milliseconds]
    totals = [sum(parts.values()) for parts in timed] or [0.0]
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

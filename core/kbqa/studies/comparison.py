"""Compares the finished runs of a study."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from statistics import fmean, stdev
from typing import Any

from kbqa.evaluation.scoring import level_order
from kbqa.pipeline.running import Finished
from kbqa.studies.statistics import paired_difference
from kbqa.studies.study import BASE, Study
from kbqa.values import Question

COMPARISON_FORMAT = 1
METRICS = ("em", "f1")


@dataclass(frozen=True)
class Outcomes:
    """A variant's runs by seed, and the template of each of their questions."""

    runs: dict[int, Finished]
    templates: dict[Question, str]


def _spread(values: Iterable[float | None]) -> dict[str, float | None]:
    known = [value for value in values if value is not None]
    return {
        "mean": round(fmean(known), 2) if known else None,
        "sd": round(stdev(known), 2) if len(known) > 1 else None,
    }


def _by_level(runs: list[Finished]) -> dict[str, Any]:
    tables = [{"overall": run.metrics["overall"], **run.metrics["levels"]} for run in runs]
    return {
        level: {"n": row["n"], **{m: _spread(table[level][m] for table in tables) for m in METRICS}}
        for level, row in tables[0].items()
    }


def _question_means(runs: list[Finished], metric: str) -> dict[Question, float]:
    scores: dict[Question, list[float]] = {}
    for result in (result for run in runs for result in run.results if result.score):
        scores.setdefault(result.example.question, []).append(100 * getattr(result.score, metric))
    return {question: fmean(values) for question, values in scores.items()}


def _against(base: Outcomes, variant: Outcomes) -> dict[str, Any]:
    """Over the seeds and the questions that both have."""
    seeds = sorted(base.runs.keys() & variant.runs.keys())
    before, after = (
        {metric: _question_means([side.runs[seed] for seed in seeds], metric) for metric in METRICS}
        for side in (base, variant)
    )
    shared = [question for question in before["em"] if question in after["em"]]
    if not shared:
        return {}
    first = {r.example.question: r for r in base.runs[seeds[0]].results}
    second = {r.example.question: r for r in variant.runs[seeds[0]].results}
    levels = {q: gold.level for q in shared if (gold := first[q].example.gold) and gold.level}
    groups = {"overall": shared} | {
        level: [question for question in levels if levels[question] == level]
        for level in sorted(set(levels.values()), key=level_order)
    }

    def difference(questions: list[Question], metric: str) -> dict[str, float | None]:
        gains = [after[metric][question] - before[metric][question] for question in questions]
        found = paired_difference(gains, [base.templates[question] for question in questions])
        return {k: None if v is None else round(v, 2) for k, v in asdict(found).items()}

    def turned(wrong: dict[Question, float], right: dict[Question, float]) -> list[dict[str, str]]:
        return [
            {
                "qid": question.id,
                "question": question.original,
                "base": first[question].prediction.logical_form,
                "variant": second[question].prediction.logical_form,
            }
            for question in shared
            if wrong[question] <= 50 < right[question]
        ]

    return {
        "difference": {
            level: {metric: difference(questions, metric) for metric in METRICS}
            for level, questions in groups.items()
        },
        "fixed": turned(before["em"], after["em"]),
        "broke": turned(after["em"], before["em"]),
    }


def compare(
    study: Study, outcomes: Mapping[str, Outcomes], failures: Mapping[str, str]
) -> dict[str, Any]:
    variants: dict[str, Any] = {}
    notices: dict[str, list[str]] = {}
    for variant in study.variants:
        if variant.name not in outcomes:
            continue
        runs = list(outcomes[variant.name].runs.values())
        metrics = [run.metrics for run in runs]
        training = (
            sum(s["seconds"] for s in m["stages"] if s["name"].startswith("train")) for m in metrics
        )
        variants[variant.name] = {
            "changes": list(variant.changes),
            "oracle": variant.spec.oracle,
            "seeds": list(outcomes[variant.name].runs),
            "levels": _by_level(runs),
            "recall": {k: _spread(m["recall"][k] for m in metrics) for k in metrics[0]["recall"]},
            "ms_per_question": _spread(m["ms_per_question"] for m in metrics),
            "training_seconds": _spread(training),
        }
        if variant.name != BASE and BASE in outcomes:
            variants[variant.name] |= _against(outcomes[BASE], outcomes[variant.name])
        for notice in dict.fromkeys(notice for m in metrics for notice in m["notices"]):
            notices.setdefault(notice, []).append(variant.name)
    return {
        "format": COMPARISON_FORMAT,
        "study": study.name,
        "variants": variants,
        "failures": dict(failures),
        "notices": [
            *(f"{', '.join(names)}: {notice}" for notice, names in notices.items()),
            *(f"{job} failed: {reason}" for job, reason in failures.items()),
        ],
    }

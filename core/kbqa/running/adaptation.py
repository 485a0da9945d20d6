"""What adapting weights has made better, and what worse."""

from collections.abc import Sequence
from typing import Any

from kbqa.answering.system import System
from kbqa.evaluation.analysis import Result, judge
from kbqa.evaluation.scoring import percent
from kbqa.prediction.batches import predict_all
from kbqa.prediction.gold_check import check_gold
from kbqa.run_folders.folder import RunFolder
from kbqa.values import Example

_MOST_COMPARED = 200


def _is_right(result: Result) -> bool:
    """By the result, as two right forms may differ."""
    score = result.score
    assert score is not None
    return bool(score.f1 == 1 if score.rows is None else score.rows)


def _outcomes(system: System, examples: Sequence[Example]) -> dict[str, bool]:
    predicted = zip(examples, predict_all(system, examples), strict=True)
    results = (judge(example, prediction, system.env.kb) for example, prediction in predicted)
    return {r.example.question.id: _is_right(r) for r in results if r.score}


def _changes(before: System, after: System, examples: Sequence[Example]) -> dict[str, Any]:
    old, new = (_outcomes(system, examples) for system in (before, after))
    texts = {example.question.id: example.question.original for example in examples}
    return {
        "n": len(new),
        "before": percent(old.values()),
        "after": percent(new.values()),
        "better": {qid: texts[qid] for qid in new if new[qid] > old[qid]},
        "worse": {qid: texts[qid] for qid in new if new[qid] < old[qid]},
    }


def adaptation(system: System, train: Sequence[Example], dev: Sequence[Example]) -> dict[str, Any]:
    """For the questions that it learnt from, people's first, and for the others."""
    assert system.spec.train.init_from is not None
    before = System(system.spec, system.registry, system.env.cache, system.env.snapshot)
    before.trained = RunFolder(system.spec.train.init_from).trained()
    own = [example for example in train if example.gold and not example.gold.generated]
    learnt = check_gold(system, (own or train)[:_MOST_COMPARED]).examples
    parts = {"train": learnt} | (
        {"dev": dev} if system.env.data.dev or system.env.data.test else {}
    )
    found = {name: _changes(before, system, examples) for name, examples in parts.items()}
    return {name: changes for name, changes in found.items() if changes["n"]}

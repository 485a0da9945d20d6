"""Checks the gold labels against the graph: a graph that lacks facts caps every score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from kbqa import console
from kbqa.cache import digest
from kbqa.errors import some
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.scoring import percent
from kbqa.files import read_json_values, write_json
from kbqa.forms import entities_of, to_text
from kbqa.pipeline.system import System
from kbqa.values import Example

_FORMS_AT_ONCE = 50


@dataclass(frozen=True)
class GoldCheck:
    """`examples` have their form's answers where the file gave none."""

    examples: list[Example]
    summary: dict[str, Any]


def check_gold(system: System, examples: Sequence[Example], *, cached: bool = True) -> GoldCheck:
    kb = system.env.kb
    forms = [example.form for example in examples if example.form]
    if not forms:
        return GoldCheck(list(examples), {})
    entities = sorted({name for form in forms for name in entities_of(form)})

    def execute() -> list[Any]:
        results = []
        with console.progress("Gold forms", len(forms)) as advance:
            for start in range(0, len(forms), _FORMS_AT_ONCE):
                results += kb.execute_many(batch := forms[start : start + _FORMS_AT_ONCE])
                advance(len(batch))
        return [results, sorted(kb.contains(entities))]

    if cached:
        key = digest(system.graph_key, [to_text(form) for form in forms])
        folder = system.env.cache.folder(
            "check gold", key, lambda folder: write_json(folder / "gold.json", execute())
        )
    results, present = read_json_values(folder / "gold.json")[0] if cached else execute()
    executed = dict(zip(forms, map(tuple, results), strict=True))
    completed, agrees = [], {}
    for example in examples:
        if (gold := example.gold) and gold.form:
            if gold.answers is None:
                example = replace(example, gold=replace(gold, answers=executed[gold.form]))
            else:
                agrees[example.question.id] = set(gold.answers) == set(
                    spelt_as_in(gold, executed[gold.form], kb)
                )
        completed.append(example)
    if differing := [qid for qid, same in agrees.items() if not same]:
        console.warn(
            f"on this graph, only {percent(agrees.values())}% of the gold forms reproduce their "
            f"answers. These do not: {some(differing)}."
        )
    found = set(present)
    summary = {
        "entities_present": percent(name in found for name in entities),
        "forms_reproduced": percent(agrees.values()),
    }
    return GoldCheck(completed, summary)

"""Checks the gold labels against the graph: a graph that lacks facts caps every score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from kbqa import console
from kbqa.answering.system import System
from kbqa.cache import digest
from kbqa.errors import some
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.cells import compare_rows
from kbqa.evaluation.scoring import percent
from kbqa.files import read_json_values, write_json
from kbqa.forms import Form, entities_of, is_classic, to_text
from kbqa.forms.terms import may_depend_on_today
from kbqa.inspection.execution import Execution, execute_all
from kbqa.interfaces import KnowledgeBase
from kbqa.prediction.gold_rows import lacks_rows, rows_of, with_rows
from kbqa.values import Example, Gold, Rows

_FORMS_AT_ONCE = 50


@dataclass(frozen=True)
class GoldCheck:
    """`examples` have their form's answers and rows where the file gave none."""

    examples: list[Example]
    summary: dict[str, Any]


def _stored(execution: Execution) -> Any:
    """A plain set is stored as its answers."""
    is_plain = execution.rows is None and not execution.refusal
    return execution.answers if is_plain else vars(execution)


def _restored(stored: Any) -> Execution:
    if isinstance(stored, dict):
        return Execution(tuple(stored["answers"]), stored["rows"], stored["refusal"])
    return Execution(tuple(stored))


def _execute(
    forms: list[Form], entities: list[str], lacking: list[Form], kb: KnowledgeBase
) -> list[Any]:
    results: list[Execution] = []
    with console.progress("Gold forms", len(forms)) as advance:
        for start in range(0, len(forms), _FORMS_AT_ONCE):
            results += execute_all(batch := forms[start : start + _FORMS_AT_ONCE], kb)
            advance(len(batch))
    tables = [rows and asdict(rows) for rows in (rows_of(form, kb) for form in lacking)]
    return [list(map(_stored, results)), sorted(kb.contains(entities)), *tables]


def _agrees(gold: Gold, execution: Execution, kb: KnowledgeBase) -> bool | None:
    """None if the file lists no result to agree with."""
    if execution.refusal:
        return False
    if gold.rows is not None:
        return compare_rows(execution.answers, execution.rows, gold, kb)[0]
    if gold.answers is None:
        return None
    return set(gold.answers) == set(spelt_as_in(gold, execution.answers, kb))


def check_gold(system: System, examples: Sequence[Example], *, cached: bool = True) -> GoldCheck:
    kb = system.env.kb
    forms = [example.form for example in examples if example.form]
    if not forms:
        return GoldCheck(list(examples), {})
    entities = sorted({name for form in forms for name in entities_of(form)})
    lacking = [example.form for example in examples if example.form and lacks_rows(example)]
    execute = partial(_execute, forms, entities, lacking, kb)
    if cached:
        extended = [] if all(map(is_classic, forms)) else [list(map(to_text, lacking))]
        texts = [to_text(form) for form in forms]
        day = [kb.today] * any(map(may_depend_on_today, texts))
        key = digest(system.graph_key, texts, *extended, *day)
        folder = system.env.cache.folder(
            "check gold", key, lambda folder: write_json(folder / "gold.json", execute())
        )
    results, present, *tables = read_json_values(folder / "gold.json")[0] if cached else execute()
    executed = dict(zip(forms, map(_restored, results), strict=True))
    rows = {
        form: table and Rows(tuple(map(tuple, table["rows"])), tuple(table["ranks"]))
        for form, table in zip(lacking, tables, strict=True)
    }
    completed, agrees = [], {}
    for example in examples:
        if (gold := example.gold) and gold.form:
            execution = executed[gold.form]
            if execution.refusal:
                console.warn(f"the gold form of {example.question.id}: {execution.refusal}.")
            if (same := _agrees(gold, execution, kb)) is not None:
                agrees[example.question.id] = same
            if gold.answers is None:
                example = replace(example, gold=replace(gold, answers=execution.answers))
            if lacks_rows(example):
                example = with_rows(example, rows[gold.form])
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

"""Runs the saved questions against today's data and terms."""

from dataclasses import dataclass
from typing import Literal

from kbqa.answering.system import System
from kbqa.corrections.file import CorrectionsFile
from kbqa.corrections.saved import Correction, digest_of, saved_now, without_digest
from kbqa.errors import FormError, some
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.cells import compare_rows
from kbqa.inspection.execution import Execution
from kbqa.interfaces import KnowledgeBase
from kbqa.values import Gold

Status = Literal["same", "reworded", "changed", "broken", "runs"]


@dataclass(frozen=True)
class CheckedQuestion:
    """`reworded` is the same result with another reading; `runs` has none to compare with."""

    question: str
    place: str
    status: Status
    detail: str = ""


def _against_labels(
    gold: Gold, result: Execution, now: str, kb: KnowledgeBase
) -> tuple[Status, str]:
    """For a line that a person wrote."""
    if gold.rows is not None:
        is_same = compare_rows(result.answers, result.rows, gold, kb)[0]
        listed = f"{len(gold.rows.rows)} other rows"
    elif gold.answers is not None:
        is_same = set(gold.answers) == set(spelt_as_in(gold, result.answers, kb))
        listed = some(gold.answers) or "no answer"
    else:
        return "runs", ""
    return (
        ("same", "") if is_same else ("changed", f"the file lists {listed}, and it now gives {now}")
    )


def _verdict(correction: Correction, kb: KnowledgeBase) -> tuple[Status, str]:
    try:
        form = correction.form(kb)
        result = correction.result(form, kb)
    except FormError as error:
        return "broken", str(error).removesuffix(".")
    then, now = correction.gold.saved, saved_now(form, result, kb)
    shown = without_digest(now.result)
    if then is None or not then.result:
        return _against_labels(correction.gold, result, shown, kb)
    before = without_digest(then.result)
    if digest_of(then.result) != digest_of(now.result):
        if before == shown:
            return "changed", f"it still gives {shown}, but not all are the same"
        return "changed", f"it gave {before}, and now gives {shown}"
    if then.reading != now.reading:
        return "reworded", f'it read "{then.reading}", and now reads "{now.reading}"'
    return "same", ""


def checked_questions(file: CorrectionsFile, system: System) -> list[CheckedQuestion]:
    kb = system.env.kb
    with kb.consistent():
        return [
            CheckedQuestion(each.question.original, each.place, *_verdict(each, kb))
            for each in file.corrections(system)
        ]

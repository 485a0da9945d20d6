"""The row of each question in a run's report."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kbqa import forms
from kbqa.algebra import column_types
from kbqa.evaluation.analysis import Result, function_of
from kbqa.evaluation.cells import names_of
from kbqa.evaluation.difference import difference
from kbqa.evaluation.display import shown_ids
from kbqa.forms import Form
from kbqa.forms.literals import XSD
from kbqa.interfaces import KnowledgeBase

FILTERS = ("result", "level", "function", "cause")

_MOST_ANSWERS = 5

Cells = Sequence[Sequence[str | None]]


@dataclass(frozen=True)
class ShownForm:
    """`pieces` are the form's tokens, each with whether the other form lacks it."""

    pieces: list[tuple[str, bool]]
    answer: str


@dataclass(frozen=True)
class ReportRow:
    result: Result
    tags: dict[str, str]
    given: ShownForm
    gold: ShownForm | None
    changes: list[str]


def _pieces(
    form: Form | None, other: Form | None, shown: Mapping[str, str]
) -> list[tuple[str, bool]]:
    own = forms.to_tokens(form) if form else ()
    matcher = difflib.SequenceMatcher(None, own, forms.to_tokens(other) if other else own, False)
    same = {start + n for start, _, size in matcher.get_matching_blocks() for n in range(size)}
    pieces, previous = [], "("
    for number, token in enumerate(own):
        text = re.sub(rf"\^\^{re.escape(XSD)}(\w+)$", r"^^xsd:\1", shown.get(token, token))
        gap = "" if previous == "(" or token == ")" else " "
        pieces.append((gap + text, number not in same))
        previous = token
    return pieces


def _tables(result: Result) -> tuple[Cells, Cells]:
    """The predicted answer and the gold one."""
    prediction, gold = result.prediction, result.example.gold
    given = prediction.rows or [[answer] for answer in prediction.answer]
    if gold and gold.rows:
        return given, gold.rows.rows
    return given, [[answer] for answer in (gold and gold.answers) or ()]


def _answer(rows: Cells, form: Form | None, names: Mapping[str, str]) -> str:
    if form and all(column.kind == "computed" for column in column_types(form)):
        names = {}  # A count is no id, even where ids are numbers.
    texts = [", ".join(names.get(c, c) for c in row if c) for row in rows[:_MOST_ANSWERS]]
    rest = f" and {len(rows) - _MOST_ANSWERS:,} more" if rows[_MOST_ANSWERS:] else ""
    return "; ".join(texts) + rest or "none"


def _row(
    result: Result,
    form: Form | None,
    shown: Mapping[str, str],
    names: Mapping[str, str],
    kb: KnowledgeBase,
) -> ReportRow:
    labels, gold, (given, wanted) = result.example.gold, result.example.form, _tables(result)
    tags = {
        "result": ("wrong" if result.error else "right") if result.score else "",
        "level": (labels and labels.level) or "",
        "function": function_of(gold) if gold else "",
        "cause": result.error,
    }
    answer = result.prediction.reason or _answer(given, form, names)
    if not result.error:
        return ReportRow(result, tags, ShownForm(_pieces(form, None, shown), answer), None, [])
    return ReportRow(
        result,
        tags,
        ShownForm(_pieces(form, gold, shown), answer),
        ShownForm(_pieces(gold, form, shown), _answer(wanted, gold, names)),
        list(map(str, difference(form, gold, kb.schema, shown))) if form and gold else [],
    )


def report_rows(results: Sequence[Result], kb: KnowledgeBase) -> list[ReportRow]:
    texts = (result.prediction.logical_form for result in results)
    predicted = [forms.parse(text) if text else None for text in texts]
    shown = shown_ids(filter(None, (*predicted, *(r.example.form for r in results))), kb)
    tables = (table[:_MOST_ANSWERS] for result in results for table in _tables(result))
    names = names_of((cell for table in tables for row in table for cell in row), kb)
    return [_row(*pair, shown, names, kb) for pair in zip(results, predicted, strict=True)]

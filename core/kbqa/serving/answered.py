"""An answer with what a page needs to show it, for a question or for a form that a client sent."""

from collections import Counter
from dataclasses import dataclass, field

from kbqa import forms
from kbqa.algebra import Type, column_types
from kbqa.answering.answers import Answer
from kbqa.answering.form_answers import answer_from, result_of, size_of
from kbqa.answering.system import System
from kbqa.corrections.saving import form_given
from kbqa.forms import Form
from kbqa.inspection.describing import descriptions
from kbqa.interfaces import KnowledgeBase
from kbqa.serving.query_graph import QueryGraph, query_graph

_MOST_DESCRIBED = 60


@dataclass(frozen=True, kw_only=True)
class Answered(Answer):
    """An answer, with its form as a graph."""

    graph: QueryGraph
    total: int
    """How many answers or rows there are, including any that a limit cut off."""
    kinds: list[str]
    """For each column: number, date or boolean; else empty."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """What tells apart the things in the answer that share a name."""


def kind_of(column: Type, kb: KnowledgeBase) -> str:
    """A code or a number with a unit has no kind, and so is shown as it is stored."""
    kind = kb.schema.value_kind(column.step) if column.step else column.kind
    if kind in ("integer", "float", "computed"):
        return "number"
    return kind if kind in ("date", "boolean") else ""


def _kinds(form: Form, kb: KnowledgeBase) -> list[str]:
    if isinstance(form, forms.Ask):
        return ["boolean"]
    return [kind_of(column, kb) for column in column_types(form)]


def told_apart(names: dict[str, str], kb: KnowledgeBase) -> dict[str, str]:
    """Describing takes several queries a thing, so the namesakes past a limit get their ids."""
    uses = Counter(names.values())
    ids = {kb.answer_id(cell): cell for cell, name in names.items() if uses[name] > 1}
    described = descriptions(list(ids)[:_MOST_DESCRIBED], kb)
    return {
        cell: described.get(node) or f"{names[cell]} [{kb.shortened(node)}]"
        for node, cell in ids.items()
    }


def for_display(answer: Answer, kb: KnowledgeBase, total: int | None = None) -> Answered:
    if not answer.logical_form:
        return Answered(**vars(answer), graph=QueryGraph(), total=0, kinds=[])
    form = kb.resolve(forms.parse(answer.logical_form))
    cells = [cell for row in answer.rows or () for cell in row if cell] or answer.answer
    return Answered(
        **vars(answer),
        graph=query_graph(form, kb),
        total=total or len(answer.rows or answer.answer),
        kinds=_kinds(form, kb),
        descriptions=told_apart({c: answer.names[c] for c in cells if c in answer.names}, kb),
    )


def answer_query(language: str, text: str, most: int, system: System) -> Answered:
    """For a `form`, `sql` or `sparql`."""
    system.env.refresh()  # This process has a system of its own.
    with (kb := system.env.kb).consistent():
        result = result_of(form := form_given(language, text, system), kb)
        return for_display(answer_from(form, result, kb, most), kb, size_of(result))

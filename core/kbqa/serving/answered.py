"""An answer with what a page needs to show it, for a question or for a form that a client sent."""

from collections import Counter
from dataclasses import dataclass, field

from kbqa import forms
from kbqa.algebra import Type, column_types
from kbqa.answering.answers import Answer, gives_tables, nameable, remarks_on
from kbqa.answering.system import System
from kbqa.errors import FormError, some
from kbqa.evaluation.cells import names_of
from kbqa.forms import Form
from kbqa.inspection.describing import descriptions, headings, readings
from kbqa.inspection.execution import Execution, execute_all
from kbqa.inspection.owners import owners_of
from kbqa.inspection.type_check import why_inapplicable
from kbqa.interfaces import KnowledgeBase
from kbqa.serving.query_graph import QueryGraph, query_graph
from kbqa.values import first_column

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


def answer_form(written: Form, most: int, system: System) -> Answered:
    system.env.refresh()  # This process has a system of its own.
    with system.env.kb.consistent():
        return _answered(system.env.kb.resolve(written), most, system.env.kb)


def _answered(form: Form, most: int, kb: KnowledgeBase) -> Answered:
    (whole,) = execute_all([form], kb)
    if reason := whole.refusal or why_inapplicable(form, whole.answers, kb):
        raise FormError(f"{reason}.")
    total, rows = len(whole.rows or whole.answers), whole.rows and whole.rows[:most]
    if not total or whole.answers in (("0",), ("false",)):
        _refuse_unknown_ids(form, kb)
    kept = Execution(whole.answers[:most] if rows is None else first_column(rows), rows)
    native = kb.native_queries(form)
    cut = [f"Only the first {most:,} of {total:,} are given."] * (total > most)
    answer = Answer(
        question="",
        answer=list(kept.answers),
        names=names_of(nameable(form, kept), kb),
        logical_form=forms.to_text(form),
        sparql=native.get("sparql", ""),
        sql=native.get("sql", ""),
        confidence=None,
        declined=False,
        reason="",
        entities={},
        alternatives=[],
        notices=[*remarks_on(form, kb), *cut],
        rows=None if rows is None else list(map(list, rows)),
        columns=headings(form, kb),
        reading=readings([form], kb)[0],
        owners=owners_of(form, kept.answers, kb) if gives_tables(kb) else {},
    )
    return for_display(answer, kb, total)


def _refuse_unknown_ids(form: Form, kb: KnowledgeBase) -> None:
    """Else a misspelt id would read as "none"."""
    schema, steps = kb.schema, [step.id for step in forms.relations_of(form)]
    steps = [name for name in steps if name not in schema.relations]
    nodes = [
        n for n in (*forms.entities_of(form), *forms.classes_of(form)) if n not in schema.parents
    ]
    unknown = [
        name for name, is_used in zip(steps, kb.have_facts(steps), strict=True) if not is_used
    ]
    if unknown := unknown + sorted({*nodes} - kb.contains(nodes)):
        raise FormError(f"the graph has no {some(map(kb.shortened, unknown))}. Check the id.")

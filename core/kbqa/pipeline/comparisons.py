"""Tells a comparison that nothing passes from one that cannot apply."""

from collections.abc import Sequence

from kbqa import forms
from kbqa.forms import Comparison, Count, Form, Literal, Relation, Superlative
from kbqa.forms.quantities import Reading, clock_kind, read_clock, read_date, read_number
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import local_name

_SAMPLE = 2000
_WRITTEN = {
    "date": "1999-12-31^^xsd:date",
    "duration": "P3D^^xsd:duration",
    "time": "09:30:00^^xsd:time",
    "number": "12",
}


def _scale(value: Literal, reading: Reading) -> str:
    if reading.kind in ("duration", "time"):
        return "" if read_clock(value, reading.kind) is None else reading.kind
    if read_number(value, reading) is not None:
        return "number"
    return "date" if read_date(value, reading) else ""


def _objection(step: Relation, bound: Literal | None, kb: KnowledgeBase) -> str:
    name, reading = kb.dialect.shortened(step.id), kb.dialect.reading(step)
    if not (facts := kb.facts(step.id, _SAMPLE)):
        return f"the graph has no facts of {name} to compare"
    values = [value for _, value in facts if isinstance(value, Literal) and not step.reverse]
    if not values:
        return f"{name} leads to things, which have no order. Add the relation that gives a value"
    held = {scale for value in values if (scale := _scale(value, reading))}
    if not held:
        return (
            f"the values of {name} are text, such as '{values[0].text:.40}', and have no order. "
            "If they are numbers or ISO dates, set its `value` in schema.yaml"
        )
    if bound and _scale(bound, Reading(clock_kind(bound))) not in held:
        scale = min(held)
        return (
            f"the values of {name} are {scale}s, and {bound.text} is not one. "
            f"Write it like {_WRITTEN[scale]}"
        )
    return ""


def why_inapplicable(form: Form, answers: Sequence[str], kb: KnowledgeBase) -> str:
    """The reason that these answers of a form mean nothing; empty if they stand."""
    is_empty = list(answers) == (["0"] if isinstance(form, Count) else [])
    for part in forms.walk(form):
        if isinstance(part, Comparison | Superlative):
            step, bound = part.chain[-1], part.value if isinstance(part, Comparison) else None
            if len(units := kb.dialect.reading(step).units) > 1:
                listed = ", ".join(local_name(f"<{unit}>") for unit in units)
                return (
                    f"the values of {kb.dialect.shortened(step.id)} have different units "
                    f"({listed}), so they do not compare. Convert them to one"
                )
            if is_empty and (reason := _objection(step, bound, kb)):
                return reason
    return ""

"""A period meets only periods of its own kind. A written value that it meets becomes one."""

from dataclasses import replace

from kbqa.algebra import query as q
from kbqa.algebra.rules.rewriting import rewritten, with_parts
from kbqa.algebra.traversal import value_in
from kbqa.algebra.types import Type, type_of
from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa.forms.dates import PERIOD_KINDS, as_period
from kbqa.forms.literals import DATE_TYPES, XSD

_EXAMPLES = {
    "quarter": "2024-Q1",
    "month": "2024-03",
    "week": "2024-W09",
    "weekday": '"Monday"',
    "monthname": '"March"',
}


def match_periods(query: q.Query) -> q.Query:
    return rewritten(query, _matched)


def _matched(query: q.Query, member: Type) -> q.Query:
    if isinstance(query, q.Filter | q.Compare):
        measured = type_of(query.source, member)
        own = type_of(query.measure, measured)
        if isinstance(query, q.Compare):
            return replace(query, other=_like(own, query.other, measured))
        return replace(query, bound=_like(own, query.bound, member))
    if isinstance(query, q.Combine) and not value_in(query.left):
        return replace(query, right=_like(type_of(query.left, member), query.right, member))
    if isinstance(query, q.Combine) and not value_in(query.right):
        return replace(query, left=_like(type_of(query.right, member), query.left, member))
    if isinstance(query, q.Lookup | q.Follow | q.Reach | q.Calculate):
        _refuse_periods([type_of(part, member) for part in query.inputs()])
    elif isinstance(query, q.Aggregate) and query.function in ("SUM", "AVG", "MEDIAN"):
        _refuse_periods([type_of(query.measure, type_of(query.source, member))])
    return query


def _refuse_periods(types: list[Type]) -> None:
    for kind in (each.kind for each in types if each.kind in PERIOD_KINDS):
        raise FormError(
            f"{kind.upper()} gives periods such as {_EXAMPLES[kind]}, which are neither numbers "
            "nor stored values. Test a date against one with WITHIN, BEFORE or AFTER."
        )


def _like(own: Type, other: q.Query, member: Type) -> q.Query:
    kind, value = type_of(other, member).kind, value_in(other)
    if own.kind == "computed" and value and value.datatype == DATE_TYPES[0]:
        return q.Constant(Literal(value.text, XSD + "integer"))
    if own.kind == kind or not {own.kind, kind} & set(PERIOD_KINDS):
        return other
    if isinstance(other, q.Combine) and not kind:
        return with_parts(other, other.input_fields, lambda side: _like(own, side, member))
    if value and not kind and (period := as_period(value, own.kind)):
        return q.Constant(period)
    wanted = own.kind if own.kind in PERIOD_KINDS else kind
    raise FormError(
        f"{wanted.upper()} gives periods such as {_EXAMPLES[wanted]}, which compare only with "
        f"each other. Write one so, or take the {wanted.upper()} of both sides."
    )

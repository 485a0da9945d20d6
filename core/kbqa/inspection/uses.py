"""What each operator of a query needs of the values that it is given."""

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from kbqa import algebra
from kbqa.algebra import Query, Type, measure_along, type_of
from kbqa.forms import Form, follow
from kbqa.forms.dates import DATE_PARTS, PRECISION_NEEDED
from kbqa.forms.quantities import SCALES
from kbqa.inspection.class_check import superset

THING = "thing"
VALUES = frozenset(SCALES)
_ORDERED = VALUES - {"text"}


class Need(NamedTuple):
    """The scales that an operator applies to, and what it cannot do with any other."""

    scales: frozenset[str]
    lack: str
    remedy: str = ""


_COMPARING = Need(_ORDERED, "have no order", "numbers or ISO dates")
EQUATING = Need(VALUES | {THING}, "")
_SORTING = Need(VALUES, "have no order")
_ADDING = Need(frozenset({"number"}), "have no sum or average", "numbers")
_COMPUTING = Need(frozenset({"number"}), "have no arithmetic", "numbers")
_REPEATING = Need(frozenset({THING}), "lead no further for PLUS", "things")
SPELLING = Need(VALUES, "have no text")
DATING = Need(frozenset({"date"}), "are not dates", "ISO dates")


class Use(NamedTuple):
    """An operator's use of some values. `member` is the type of the `Member` in each query."""

    need: Need
    values: Query
    member: Type
    bound: Query | None = None
    bound_member: Type = Type()
    join: Form | None = None
    """For a join, a form that has answers if the join has any."""
    precision: int = 0
    """The least that dates must have: see `Date.precision`."""


def uses_in(query: Query, member: Type, members: Form | None) -> Iterator[Use]:
    """Those of the innermost operators first. `members` holds all that `Member` may stand for."""
    for part in query.inputs():
        yield from uses_in(part, member, members)
    if query.measures():
        source = query.inputs()[0]
        measured = type_of(source, member)
        for measure in query.measures():
            yield from uses_in(measure, measured, superset(source, members))
    match query:
        case algebra.Follow(source, step):
            if ends := superset(source, members):
                back = measure_along((step.flipped(),))
                yield Use(EQUATING, back, member, source, member, follow(ends, (step,)))
        case algebra.Lookup(path, test) if test in algebra.TEXT_TESTS + algebra.DATE_TESTS:
            yield Use(
                DATING if test in algebra.DATE_TESTS else SPELLING, measure_along(path), member
            )
        case algebra.Lookup(path, test, bound):
            need = EQUATING if test == "eq" else _COMPARING
            yield Use(need, measure_along(path), member, bound, member, superset(query, members))
        case algebra.Filter(_, measure, test, bound, or_missing):
            if not or_missing:
                yield Use(
                    EQUATING if test == "eq" else _COMPARING, measure, measured, bound, member
                )
        case algebra.Compare(_, measure, test, other):
            yield Use(EQUATING if test == "eq" else _COMPARING, measure, measured, other, measured)
        case algebra.Reach(_, step):
            yield Use(_REPEATING, measure_along((step._replace(reverse=False),)), member)
        case algebra.Calculate():
            yield from _of_operands(query, member)
        case algebra.Rank(_, measure, keep=keep):
            yield Use(_COMPARING if keep == "extremes" else _SORTING, measure, measured)
        case algebra.Aggregate(function, _, measure):
            if function != "COUNT":
                yield Use(_SORTING if function in ("MIN", "MAX") else _ADDING, measure, measured)
        case algebra.Scan() | algebra.Constant() | algebra.Member() | algebra.Combine():
            pass
        case algebra.Exclude() | algebra.Project() | algebra.Exists():
            pass
        case algebra.Apply() | algebra.Groups() | algebra.Key():
            pass
        case _:
            assert_never(query)


def _of_operands(query: algebra.Calculate, member: Type) -> Iterator[Use]:
    function, operands = query.function, query.operands
    if function in (*DATE_PARTS, "DAYS", "YEARS", "SHIFT_DAYS", "SHIFT_MONTHS"):
        for date in operands[:1] if function.startswith("SHIFT") else operands:
            yield Use(DATING, date, member, precision=PRECISION_NEEDED.get(function, 2))
        return
    for operand in operands:
        yield Use(_COMPUTING, operand, member)
    if function in ("ADD", "SUB", "ELSE"):
        yield Use(_COMPUTING, operands[0], member, operands[1], member)

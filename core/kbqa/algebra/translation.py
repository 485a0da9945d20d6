"""Says each operator of the form language in the algebra."""

from dataclasses import replace
from typing import assert_never

from kbqa import forms
from kbqa.algebra import query as q
from kbqa.algebra.rules.rewriting import with_parts
from kbqa.algebra.traversal import along, groups_of, measure_along
from kbqa.algebra.types import type_of
from kbqa.errors import FormError
from kbqa.forms import Chain, Form, Literal
from kbqa.forms.dates import DATE_PARTS, computed_date, period_kind, shift_of
from kbqa.forms.literals import DATE_TYPES, XSD, as_date, overlap_tests

_HUNDRED = q.Constant(Literal("100", XSD + "integer"))
_EARLIEST = q.Constant(Literal("0001-01-01", DATE_TYPES[2]))
_AS_COMPARISON: dict[str, q.Comparison] = {"WITHIN": "eq", "BEFORE": "lt", "AFTER": "gt"}


def translate(form: Form, today: str = "") -> q.Query:
    """The query as the form has it, before any rule. `today` pins the ISO date of `TODAY`."""
    query = _translated(form, today)
    if group := forms.group_of(form):
        columns = (_translated(column, today) for column in (*group.keys, *group.values))
        return _keyed(q.Project(query, tuple(columns)))
    return query


def lookup(path: Chain, test: q.Test, bound: q.Query) -> q.Query:
    """A `Lookup` on a path that may have steps which repeat."""
    last = max((place for place, step in enumerate(path) if step.repeats), default=-1)
    way, rest = path[: last + 1], path[last + 1 :]
    if not rest and test != "eq":
        raise FormError(f"{test} needs values, and PLUS leads to things. Add a relation after it.")
    found = q.Lookup(rest, test, bound) if rest else bound
    return along(found, tuple(step.flipped() for step in reversed(way)))


def _translated(form: Form, today: str) -> q.Query:
    def of(part: Form) -> q.Query:
        return _translated(part, today)

    match form:
        case forms.Join(step, Literal() as value):
            return lookup((step,), "eq", q.Constant(value))
        case forms.Join(step, operand):
            return along(of(operand), (step.flipped(),))
        case forms.Entity() | Literal():
            return q.Constant(form)
        case forms.Class(name):
            return q.Scan(name)
        case forms.And(left, right):
            return q.Combine("intersection", of(left), of(right))
        case forms.Or(left, right):
            return q.Combine("union", of(left), of(right))
        case forms.Minus(left, right):
            return q.Combine("difference", of(left), of(right))
        case forms.It():
            return q.Member()
        case forms.Count(operand):
            return q.Aggregate("COUNT", of(operand), q.Member())
        case forms.Aggregate(function, operand, path):
            return _keyed(q.Aggregate(function, of(operand), measure_along(path)))
        case forms.Summary(function, operand, measure):
            return _keyed(q.Aggregate(function, of(operand), of(measure)))
        case forms.Calculation():
            date = computed_date(form, today)
            return q.Constant(date) if date else _calculate(form, tuple(map(of, form.operands)))
        case forms.Comparison() | forms.Versus() | forms.TextTest():
            return lookup(form.chain, form.operator, of(form.children()[0]))
        case forms.DateTest(test, path, when):
            return lookup(path, test, q.Constant(Literal(when)))
        case forms.PeriodTest():
            return _in_period(form, of(form.period))
        case forms.Having(operand, test, measure, bound):
            return _keyed(q.Filter(of(operand), of(measure), test, of(bound)))
        case forms.Compared(operand, test, measure, other):
            return _keyed(q.Compare(of(operand), of(measure), test, of(other)))
        case forms.During(operand, step, when):
            query = of(operand)
            for end in overlap_tests(step, when, today):
                dates = measure_along(end.chain)
                query = q.Filter(query, dates, end.operator, of(end.value), or_missing=True)
            return query
        case forms.Superlative(extreme, operand, path):
            return _keyed(q.Rank(of(operand), measure_along(path), extreme == "ARGMAX", "extremes"))
        case forms.Extremes(extreme, operand, measure):
            return _keyed(q.Rank(of(operand), of(measure), extreme == "ARGMAX", "extremes"))
        case forms.Ordered(direction, operand, measure):
            return _keyed(q.Rank(of(operand), of(measure), direction == "DESC", "all"))
        case forms.First(count, order) | forms.Nth(count, order):
            descending, nth = order.operator == "DESC", isinstance(form, forms.Nth)
            return _keyed(q.Rank(of(order.operand), of(order.measure), descending, count, nth))
        case forms.Group(operand, keys):
            return q.Groups(of(operand), tuple(map(of, keys)))
        case forms.Per(keys, ranking):
            rank, group = of(ranking), forms.group_of(ranking)
            assert isinstance(rank, q.Rank) and group
            return replace(rank, per=tuple(map(group.keys.index, keys)))
        case forms.Table(operand, measures):
            return _keyed(q.Project(of(operand), tuple(map(of, measures))))
        case forms.Row(scalars):
            return q.Project(q.ONE_ROW, tuple(map(of, scalars)))
        case forms.Ask(operand):
            return q.Exists(of(operand))
        case forms.Operator():
            return of(form.lowered())
        case _:
            assert_never(form)


def _keyed(query: q.Query) -> q.Query:
    """If its source is groups, a measure that is written as a key becomes that `Key`."""
    groups = groups_of(query.inputs()[0])
    if groups is None:
        return query

    def keyed(measure: q.Query) -> q.Query:
        if measure in groups.keys:
            return q.Key(groups.keys.index(measure), measure)
        is_calculated = isinstance(measure, q.Calculate)
        return with_parts(measure, measure.input_fields, keyed) if is_calculated else measure

    return with_parts(query, query.measure_fields, keyed)


def _calculate(form: forms.Calculation, operands: tuple[q.Query, ...]) -> q.Query:
    function = form.operator
    assert function != "TODAY"
    if function == "PERCENT":
        return q.Calculate("DIV", (q.Calculate("MUL", (_HUNDRED, operands[0])), operands[1]))
    if function != "SHIFT":
        return q.Calculate(function, operands)
    written = form.operands[1]
    assert isinstance(written, Literal)
    count, is_months = shift_of(int(written.text), form.unit)
    by = q.Constant(Literal(str(count), XSD + "integer"))
    return q.Calculate("SHIFT_MONTHS" if is_months else "SHIFT_DAYS", (operands[0], by))


def _in_period(form: forms.PeriodTest, period: q.Query) -> q.Query:
    unit = form.period.function if form.period.function in DATE_PARTS else "DAY"
    if unit in ("WEEKDAY", "MONTHNAME") or (unit == "DAY" and type_of(period).kind == "computed"):
        raise FormError(
            f"{form.operator} needs a day, or the YEAR, QUARTER, MONTH or WEEK of one. To test "
            "another value, use HAVING."
        )
    if isinstance(period, q.Constant) and isinstance(value := period.term, Literal):
        when = value.text if period_kind(value) or as_date(value) else value.text.zfill(4)
        return lookup(form.chain, form.operator, q.Constant(Literal(when)))
    part = next(name for name in DATE_PARTS if name == unit)
    own = q.Calculate(part, (measure_along(form.chain),))
    bound = period if form.period.function == unit else q.Calculate(part, (period,))
    return q.Filter(lookup(form.chain, "ge", _EARLIEST), own, _AS_COMPARISON[form.operator], bound)

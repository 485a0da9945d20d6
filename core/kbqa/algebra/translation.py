"""Says each operator of the form language in the algebra."""

from typing import assert_never

from kbqa import forms
from kbqa.algebra import query as q
from kbqa.algebra.traversal import measure_along
from kbqa.forms import Form, Literal
from kbqa.forms.literals import overlap_tests


def translate(form: Form, today: str = "") -> q.Query:
    """The query as the form has it, before any rule. `today` pins the ISO date of `NOW`."""

    def of(part: Form) -> q.Query:
        return translate(part, today)

    match form:
        case forms.Join(step, Literal() as value):
            return q.Lookup((step,), "eq", q.Constant(value))
        case forms.Join(step, operand):
            return q.Follow(of(operand), step.flipped())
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
            return q.Aggregate(function, of(operand), measure_along(path))
        case forms.Comparison() | forms.Versus() | forms.TextTest():
            return q.Lookup(form.chain, form.operator, of(form.children()[0]))
        case forms.DateTest(test, path, when):
            return q.Lookup(path, test, q.Constant(Literal(when)))
        case forms.Having(operand, test, measure, bound):
            return q.Filter(of(operand), of(measure), test, of(bound))
        case forms.During(operand, step, when):
            query = of(operand)
            for end in overlap_tests(step, when, today):
                date = measure_along(end.chain)
                query = q.Filter(query, date, end.operator, of(end.value), or_missing=True)
            return query
        case forms.Superlative(extreme, operand, path):
            return q.Rank(of(operand), measure_along(path), extreme == "ARGMAX", "extremes")
        case forms.Extremes(extreme, operand, measure):
            return q.Rank(of(operand), of(measure), extreme == "ARGMAX", "extremes")
        case forms.Ordered(direction, operand, measure):
            return q.Rank(of(operand), of(measure), direction == "DESC", "all")
        case forms.First(count, order):
            return q.Rank(of(order.operand), of(order.measure), order.operator == "DESC", count)
        case forms.Table(operand, measures):
            return q.Project(of(operand), tuple(map(of, measures)))
        case forms.Row(scalars):
            return q.Project(q.ONE_ROW, tuple(map(of, scalars)))
        case forms.Ask(operand):
            return q.Exists(of(operand))
        case forms.Operator():
            return of(form.lowered())
        case _:
            assert_never(form)

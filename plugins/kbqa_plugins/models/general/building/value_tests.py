"""A test against a mentioned value, as a form that suits the kind of the relation."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from kbqa import forms
from kbqa.forms import Chain, Form, Literal
from kbqa.forms.dates import WEEKDAYS
from kbqa.forms.literals import DATE_TYPES, XSD
from kbqa_plugins.common.english.periods import Period
from kbqa_plugins.common.english.values_in_text import fitted_to
from kbqa_plugins.common.schemas.outline import Item, Outline
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import FLAGS, NUMERALS, Inexpressible

_OF_PERIODS: dict[str, Any] = {"eq": "WITHIN", "gt": "AFTER", "lt": "BEFORE"}
_MOST_SPELLINGS = 4


def any_of(parts: Iterable[Form]) -> Form:
    return reduce(forms.Or, parts)


def leading_to(chain: Chain, end: Form) -> Form:
    return forms.follow(end, tuple(step.flipped() for step in reversed(chain)))


def values_for(operand: Mention | str, item: Item | None, outline: Outline) -> list[Literal]:
    """As the relation would hold it. Without one, it is compared with a count or a total."""
    if isinstance(operand, str):
        if operand in NUMERALS:
            return [Literal(str(NUMERALS[operand]), XSD + "integer")]
        flags = outline.sample(item).flags if item else {}
        if FLAGS[operand] not in flags:
            raise Inexpressible("the relation has no such value")
        return [flags[FLAGS[operand]]]
    if operand.is_term and item:
        return list(operand.held[item.id])
    if item and item.kind in ("text", "boolean"):
        return list(operand.held.get(item.id, [Literal(operand.text)]))[:_MOST_SPELLINGS]
    if operand.period:
        raise Inexpressible("a period is no bound for a figure")
    value = operand.values[0]
    assert isinstance(value, Literal)
    if item and item.kind == "date" and operand.is_year:
        return [Literal(operand.text, DATE_TYPES[0])]
    return [(item and fitted_to(value, outline.schema.relations[item.id].value)) or value]


def _date_test(chain: Chain, operator: Any, period: Form) -> Form:
    if operator not in _OF_PERIODS:
        ends = ("WITHIN", "AFTER") if operator == "ge" else ("BEFORE", "WITHIN")
        return forms.Or(*(_in_time(end, chain, period) for end in ends))
    return _in_time(_OF_PERIODS[operator], chain, period)


def _in_time(operator: Any, chain: Chain, period: Form) -> Form:
    if isinstance(period, Literal):
        return forms.DateTest(operator, chain, period.text)
    return forms.PeriodTest(operator, chain, period)


def _year_test(chain: Chain, operator: Any, year: Form) -> Form:
    if isinstance(year, Literal):
        return value_test(chain, operator, [Literal(year.text, XSD + "integer")])
    return leading_to(chain, year) if operator == "eq" else forms.Versus(operator, chain, year)


def period_test(
    owners: Form, chain: Chain, operator: str, period: Period, *, of_years: bool = False
) -> Form:
    """`owners` are the things that have the dates; or with `of_years`, the numbers of years."""
    test = _year_test if of_years else _date_test
    if period.first and not period.last:
        return test(chain, operator, period.first)
    if operator != "eq":
        raise Inexpressible("a stretch of time is only tested for the dates in it")
    if period.first and period.last:
        return forms.Minus(test(chain, "gt", period.first), test(chain, "gt", period.last))
    dates = (forms.follow(forms.It(), chain),)
    name = forms.Calculation("WEEKDAY" if period.names[0] in WEEKDAYS else "MONTHNAME", dates)
    return any_of(forms.Having(owners, "eq", name, Literal(each)) for each in period.names)


def value_test(chain: Chain, operator: Any, values: list[Literal]) -> Form:
    """A year, a month or a day stands for all of it: "after 1996" starts with 1997."""
    if values[0].datatype in DATE_TYPES[:3] and operator != "ge":
        return _date_test(chain, operator, values[0])
    if operator != "eq":
        return forms.Comparison(operator, chain, values[0])
    return any_of(leading_to(chain, value) for value in values)

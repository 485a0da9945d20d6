"""The expression of a calculation, from the variables that hold its operands."""

import re
from typing import NamedTuple, TypeAlias

from kbqa.forms import Literal, literals
from kbqa.forms.dates import PERIOD_KINDS, PRECISION_NEEDED, date_function
from kbqa.rdf.sparql import calendar, dates, values
from kbqa.rdf.sparql.calendar import Day
from kbqa.rdf.sparql.plain import Value
from kbqa.rdf.sparql.subqueries import Stages

_SIGNS = {"ADD": "+", "SUB": "-", "MUL": "*"}
_GIVE_DAYS = ("DAY", "SHIFT_DAYS", "SHIFT_MONTHS")
_COUNT_TIME = ("YEAR", "DAYS", "YEARS")
_ANY_DAY = "2000-01-01"

Tests: TypeAlias = tuple[str, ...]


class Variable(NamedTuple):
    value: Value
    may_be_unbound: bool = False


class Call(NamedTuple):
    function: str
    operands: "tuple[Operand, ...]"


Operand: TypeAlias = Variable | Literal | Call


def is_plain(operand: Operand) -> bool:
    """Whether its expression has no value if its variables have none, even on Virtuoso."""
    if isinstance(operand, Call):
        is_strict = operand.function in (*_SIGNS, "DIV", "ABS", "ROUND", "MONTH")
        return is_strict and all(map(is_plain, operand.operands))
    return isinstance(operand, Literal) or bool(operand.value.plain_scale)


class Formula(NamedTuple):
    """`text` is the value if all the `tests` pass.

    If they do not, it is some harmless value: Virtuoso may work it out all the same, and it fails
    a whole query on one error.
    """

    text: str
    tests: Tests = ()

    def or_else(self, other: str) -> str:
        return f"IF({' && '.join(self.tests)}, {self.text}, {other})" if self.tests else self.text


_NO_NUMBER = Formula("0", ("false",))


def _constant_day(text: str) -> Day:
    year, month, day = (str(int(part)) for part in text.split("-"))
    return Day(year, month, day, values.string(text))


def _count(operand: Operand) -> int:
    assert isinstance(operand, Literal)
    return int(operand.text)


def _in_calendar(day: Day) -> Tests:
    return f"{day.year} >= 1", f"{day.year} <= 9999"


def _written_number(literal: Literal) -> Formula:
    if (number := literals.as_number(literal)) is None:
        return _NO_NUMBER
    is_short = re.fullmatch(r"-?[0-9]{1,15}([.][0-9]{1,15})?", literal.text)
    text = literal.text if is_short else f"{number:.16e}"
    return Formula(f"({text})" if text.startswith("-") else text)


def _stored_number(variable: Variable) -> Formula:
    value = variable.value
    if (scale := value.scale("number")) is None:
        return _NO_NUMBER
    is_bound = [f"BOUND({value.name})"] * variable.may_be_unbound
    return Formula(scale.key, (*is_bound, *filter(None, [scale.holds])))


def _of_two(function: str, first: Formula, second: Formula) -> Formula:
    if function == "ELSE":
        either = " || ".join(f"({' && '.join(each.tests)})" for each in (first, second))
        is_sure = not (first.tests and second.tests)
        return Formula(first.or_else(second.text), () if is_sure else (f"({either})",))
    left, right, tests = first.text, second.text, (*first.tests, *second.tests)
    if function != "DIV":
        return Formula(f"({left} {_SIGNS[function]} {right})", tests)
    # Virtuoso truncates the quotient of two integers.
    if re.fullmatch("[0-9.]*[1-9][0-9.]*", right):
        return Formula(f"(xsd:double({left}) / {right})", tests)
    divisor = f"IF({right} = 0, 1, {right})"
    return Formula(f"(xsd:double({left}) / {divisor})", (*tests, f"{right} != 0"))


class Formulas:
    """Those of dates add to the stages, as they use some numbers many times."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    def result(self, call: Call) -> Formula:
        function, first = call.function, call.operands[0]
        if function in _GIVE_DAYS:
            day, tests = self._day(call)
            text = Formula(calendar.iso_text(day), tests).or_else(values.string(_ANY_DAY))
            return Formula(f"STRDT({text}, xsd:date)", tests)
        if function.lower() in PERIOD_KINDS:
            day, tests = self._day(first, function)
            return Formula(calendar.period_text(self._stages, day, function.lower()), tests)
        text, tests = self.number(call)
        return Formula(text[1:-1] if text.startswith("(") else text, tests)

    def number(self, operand: Operand) -> Formula:
        if isinstance(operand, Variable):
            return _stored_number(operand)
        if isinstance(operand, Literal):
            return _written_number(operand)
        function, operands = operand
        if function in _COUNT_TIME:
            return self._of_days(function, operands)
        if function in _GIVE_DAYS or function.lower() in PERIOD_KINDS:
            return _NO_NUMBER
        text, tests = first = self.number(operands[0])
        if function == "ABS":
            return Formula(f"ABS({text})", tests)
        if function == "ROUND":
            # SPARQL's own ROUND takes -2.5 to -2.
            power = 10 ** _count(operands[1])
            size = f"ROUND(ABS({text}) * {power}) / {power}e0"
            return Formula(f"(IF({text} < 0, -1, 1) * {size} + 0)", tests)
        return _of_two(function, first, self.number(operands[1]))

    def _of_days(self, function: str, operands: tuple[Operand, ...]) -> Formula:
        start, tests = self._day(operands[0], function)
        if function == "YEAR":
            return Formula(start.year, tests)
        end, more = self._day(operands[1])
        if function == "YEARS":
            return Formula(calendar.whole_years(start, end), (*tests, *more))
        first, last = (calendar.day_number(self._stages, day) for day in (start, end))
        return Formula(f"({last} - {first})", (*tests, *more))

    def _day(self, operand: Operand, needed_by: str = "DAY") -> tuple[Day, Tests]:
        precision = PRECISION_NEEDED.get(needed_by, 2)
        if isinstance(operand, Variable):
            return self._stored_day(operand, precision)
        if isinstance(operand, Literal):
            found = date_function("DAY", operand)
            return _constant_day(found.text if found else _ANY_DAY), () if found else ("false",)
        if operand.function not in _GIVE_DAYS:
            return _constant_day(_ANY_DAY), ("false",)
        day, tests = self._day(operand.operands[0])
        if operand.function == "DAY":
            return day, tests
        stages, count = self._stages, _count(operand.operands[1])
        if operand.function == "SHIFT_MONTHS":
            day = calendar.months_later(stages, day, count)
        else:
            day = calendar.numbered_day(stages, f"{calendar.day_number(stages, day)} + ({count})")
        return day, (*tests, *_in_calendar(day))

    def _stored_day(self, variable: Variable, precision: int) -> tuple[Day, Tests]:
        value, name = variable.value, variable.value.name
        if (scale := value._replace(casts_dates=False).scale("date")) is None:
            return _constant_day(_ANY_DAY), ("false",)
        tests, text = (f"BOUND({name})",) * variable.may_be_unbound, f"STR({name})"
        if not (scale.holds or tests):
            text = text if value.storage == "date" else f"SUBSTR({text}, 1, 10)"
            return Day(f"YEAR({name})", f"MONTH({name})", f"DAY({name})", text), ()
        if scale.holds:
            tests = (*tests, scale.holds, dates.is_in_calendar(text, precision))
        text, is_date = self._stages.let(
            text=Formula(text, tests).or_else(values.string(_ANY_DAY)),
            valid=Formula("1", tests).or_else("0"),
        )
        year, month, day_of_month, carried = dates.parts(text)
        day = Day(*self._stages.let(year=year, month=month, day=day_of_month))
        if scale.holds:
            number = f"{calendar.day_number(self._stages, day)} + {carried}"
            day = calendar.numbered_day(self._stages, number)
        return day, (f"{is_date} = 1",)

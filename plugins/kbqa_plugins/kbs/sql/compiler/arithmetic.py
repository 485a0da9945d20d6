"""Calculations and aggregates of numbers."""

from decimal import Decimal

from sqlglot import exp

from kbqa_plugins.kbs.sql import digits as digits_of
from kbqa_plugins.kbs.sql.compiler.noise import cleaned, computed
from kbqa_plugins.kbs.sql.compiler.sets import Cell
from kbqa_plugins.kbs.sql.digits import Digits
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import Expression, literal, sql
from kbqa_plugins.kbs.sql.storage import Storage

COUNTED = Storage("number", is_computed=True)
"""That of counts, which are never missing."""

_OPERATIONS = {
    "ADD": ("_0 + _1", digits_of.sum_of),
    "SUB": ("_0 - _1", digits_of.difference_of),
    "MUL": ("_0 * _1", digits_of.product_of),
}
_NEAR_64_BITS = 16
_MOST_PLACES_TO_ROUND_FROM = 10
_SPARE_PLACES = 2  # A number that is rounded twice may end up on the wrong side of a half.


def written(number: float, differences: Differences) -> Cell:
    is_fraction = isinstance(number, float) and "e" not in repr(number)
    typed = Decimal(repr(number)) if is_fraction and differences.has_number_types else number
    return _number(literal(number), digits_of.sampled([typed]), exp.Select())


def _number(value: Expression, digits: Digits, select: exp.Select) -> Cell:
    return Cell(value, Storage("number", digits=digits), select)


def _widened(function: str, first: Cell, second: Cell, differences: Differences) -> Cell:
    """The first operand, in a type that has room for the result."""
    digits, value = first.storage.digits, first.value
    result = _OPERATIONS[function][1](digits, second.storage.digits)
    if result.type == "whole" and result.magnitude >= _NEAR_64_BITS:
        value = sql("CAST(_0 AS DECIMAL(38, 0))", value) if differences.has_number_types else value
    elif result.type == "whole" and differences.has_number_types and not result.is_wide:
        value, digits = sql("CAST(_0 AS BIGINT)", value), digits._replace(is_wide=True)
    elif result.type == "decimal" and function == "MUL" and differences.has_short_decimals:
        value, digits = sql("CAST(_0 AS DOUBLE)", value), digits._replace(type="double")
    return _number(value, digits, first.select)


def _rounded(cell: Cell, places: int, differences: Differences) -> tuple[Expression, Digits]:
    digits = cell.storage.digits
    if digits.type == "whole" and differences.has_number_types:
        return cell.value, digits
    rounded = digits.rounded._replace(decimals=places)
    if digits.type == "decimal" or (digits.decimals is not None and digits.decimals <= places):
        template = "ROUND(_0, _1)" if digits.type == "decimal" else differences.rounded
        return differences.sql(template, cell.value, places), rounded
    right = digits.places + (_SPARE_PLACES if digits.decimals is None else 0)
    right = max(min(right, _MOST_PLACES_TO_ROUND_FROM), places + 1)
    template = differences.half_up.format(places=right, scale=10**places, spare=right - places)
    rounded = rounded._replace(type="decimal" if differences.has_number_types else "double")
    return differences.sql(template, cell.value, places), rounded


def _with_fraction(value: Expression) -> Expression | None:
    """`100 * x` as `100.0 * x`, which needs no cast to be divided."""
    if not (isinstance(value, exp.Mul) and isinstance(value.this, exp.Literal)):
        return None
    return exp.Mul(this=literal(float(value.this.name)), expression=value.expression)


def _quotient(first: Cell, second: Cell, differences: Differences) -> tuple[Expression, Digits]:
    own, other, dividend = first.storage.digits, second.storage.digits, first.value
    is_whole = own.type == other.type == "whole"
    template = differences.quotient_of_wholes if is_whole else differences.quotient
    if not differences.has_number_types and (product := _with_fraction(dividend)):
        template, dividend = "_0 / _1", product
    if isinstance(second.value, exp.Literal) and float(second.value.name):
        template = template.replace("NULLIF(_1, 0)", "_1")
    return differences.sql(template, dividend, second.value), digits_of.quotient_of(own, other)


def _calculated(
    function: str, first: Cell, second: Cell, differences: Differences
) -> tuple[Expression, Digits]:
    own, other = first.storage.digits, second.storage.digits
    if function == "ABS":
        return sql("ABS(_0)", first.value), own._replace(is_signed=False)
    if function == "ELSE" and first is second:
        return first.value, own
    if function == "ELSE":
        return sql("COALESCE(_0, _1)", first.value, second.value), digits_of.either(own, other)
    if function == "ROUND":
        return _rounded(first, int(second.value.name), differences)
    if function == "DIV":
        return _quotient(cleaned(first), cleaned(second), differences)
    if function == "MUL" and digits_of.product_of(own, other).decimals is None:
        first, second = cleaned(first), cleaned(second)
    first, (template, rule) = _widened(function, first, second, differences), _OPERATIONS[function]
    digits = rule(first.storage.digits, second.storage.digits)
    return sql(template, first.value, second.value), digits


def _operand(cell: Cell) -> Cell:
    is_computed = cell.storage.is_computed
    return cell if is_computed else _number(cell.key, cell.storage.sure_digits, cell.select)


def calculated(function: str, operands: list[Cell], differences: Differences) -> Cell:
    """The operands are numbers in one SELECT. An `ELSE` may have only one."""
    numbers = list(map(_operand, operands))
    value, digits = _calculated(function, numbers[0], numbers[-1], differences)
    return Cell(value, computed(digits, differences), numbers[0].select)


def _summed(numbers: Storage) -> Digits:
    """A sum of whole numbers is shown as the database gives it, so they need no scan."""
    return numbers.digits if numbers.digits.type == "whole" else numbers.sure_digits


def summed_up(function: str, cell: Cell, differences: Differences) -> Expression:
    """The SUM, AVG or MEDIAN of a number, as an aggregate in its SELECT."""
    digits = _summed(cell.storage)
    add = differences.exact_sum if digits.type == "double" and differences.exact_sum else "SUM(_0)"
    if digits.sum_may_drift and not differences.exact_sum:  # Whole cents add up exactly.
        add = "SUM(ROUND(_0 * {0})) / {0}".format(10 ** (digits.decimals or 0))
    template = {"SUM": add, "AVG": "AVG(_0)", "MEDIAN": differences.median}[function]
    return differences.sql(template, cell.operand.value)


def summary(function: str, numbers: Storage, differences: Differences) -> Storage:
    """That of their SUM, AVG or MEDIAN."""
    rule = digits_of.total_of if function == "SUM" else digits_of.mean_of
    return computed(rule(_summed(numbers)), differences)

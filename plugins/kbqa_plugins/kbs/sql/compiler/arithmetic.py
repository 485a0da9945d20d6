"""Calculations with numbers, and how their results compare."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from sqlglot import exp

from kbqa.forms.literals import COMPUTED_DIGITS
from kbqa_plugins.kbs.sql import digits as digits_of
from kbqa_plugins.kbs.sql.compiler.sets import Cell
from kbqa_plugins.kbs.sql.digits import Digits
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import Expression, literal, sql
from kbqa_plugins.kbs.sql.storage import Storage, as_it_is

COUNTED = Storage("number", is_computed=True)
"""That of counts, which are never missing."""

_OPERATIONS = {
    "ADD": ("_0 + _1", digits_of.sum_of),
    "SUB": ("_0 - _1", digits_of.difference_of),
    "MUL": ("_0 * _1", digits_of.product_of),
}
_WITH_MARGIN = {
    "eq": "ABS(_0 - _1) <= _2",
    "lt": "_0 < _1 - _2",
    "le": "_0 <= _1 + _2",
    "gt": "_0 > _1 + _2",
    "ge": "_0 >= _1 - _2",
}
_NEAR_64_BITS = 16
_MOST_PLACES_TO_ROUND_FROM = 10


def _without_noise(value: Expression, digits: Digits, differences: Differences) -> Expression:
    if digits.noise == "relative":
        return differences.sql(differences.significant, value)
    return differences.sql(differences.rounded, value, digits.places) if digits.noise else value


def computed(digits: Digits, differences: Differences) -> Storage:
    """Numbers that differ only by noise have one key."""
    key = partial(_without_noise, digits=digits, differences=differences)
    return Storage("number", key=key if digits.noise else as_it_is, digits=digits, is_computed=True)


def written(number: float, differences: Differences) -> Cell:
    is_decimal = (
        isinstance(number, float) and differences.has_number_types and "e" not in f"{number}"
    )
    digits = digits_of.sampled([Decimal(repr(number)) if is_decimal else number])
    return Cell(literal(number), Storage("number", digits=digits), exp.Select())


def has_margin(cell: Cell) -> bool:
    """Whether a test allows for its noise by a margin. To round in each row would be slow."""
    return bool(cell.storage.digits.noise) and isinstance(cell.value, exp.Binary)


def margin_of(cell: Cell, near: float | None = None) -> Expression:
    """How far noise may have moved it. `near` is a written number that it is tested against."""
    digits = cell.storage.digits
    if digits.noise == "relative" and near is None:
        return sql(f"1e-{COMPUTED_DIGITS} * ABS(_0)", cell.value)
    places = digits.places
    if digits.noise == "relative":
        places = digits_of.places_for(digits_of.magnitude_of(near or 0))
    return sql(f"5e-{places + 1}")


def within_margin(
    value: Expression, test: str, other: Expression, margin: Expression
) -> Expression:
    return sql(_WITH_MARGIN[test], value, other, margin)


def rounded_alike(
    left: Cell, right: Cell, differences: Differences
) -> tuple[Expression, Expression]:
    """The keys of two numbers. If one has more digits than the other's key, it loses them too."""
    sides = left.storage.digits, right.storage.digits
    noisy = [digits for digits in sides if digits.noise]
    if not noisy or all(digits.decimals is not None for digits in sides):
        return left.key, right.key
    coarsest = min(noisy, key=lambda digits: digits.fineness)
    first, second = (
        _without_noise(cell.operand.value, coarsest, differences)
        if digits.noise or digits.decimals is None
        else cell.key
        for cell, digits in zip((left, right), sides, strict=True)
    )
    return first, second


def _cleaned(cell: Cell) -> Cell:
    """Noise that is large beside a number would spoil what it is multiplied or divided into."""
    digits = cell.storage.digits
    if not digits.may_cancel:
        return cell
    storage = Storage("number", digits=digits.rounded._replace(type="double"))
    return Cell(cell.key, storage, cell.select)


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
    return Cell(value, Storage("number", digits=digits), first.select)


def _rounded(cell: Cell, places: int, differences: Differences) -> tuple[Expression, Digits]:
    digits = cell.storage.digits
    if digits.type == "whole" and differences.has_number_types:
        return cell.value, digits
    rounded = digits.rounded._replace(decimals=places)
    if digits.type == "decimal" or (digits.decimals is not None and digits.decimals <= places):
        template = "ROUND(_0, _1)" if digits.type == "decimal" else differences.rounded
        return differences.sql(template, cell.value, places), rounded
    right = max(min(digits.places, _MOST_PLACES_TO_ROUND_FROM), places + 1)
    template = differences.half_up.format(places=right, scale=10**places, spare=right - places)
    is_decimal = differences.has_number_types
    return differences.sql(template, cell.value, places), rounded._replace(
        type="decimal" if is_decimal else "double"
    )


def _with_fraction(value: Expression) -> Expression | None:
    """`100 * x` as `100.0 * x`, which needs no cast to be divided."""
    if not (isinstance(value, exp.Mul) and isinstance(value.this, exp.Literal)):
        return None
    return exp.Mul(this=literal(float(value.this.name)), expression=value.expression)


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
    if function == "DIV" or (
        function == "MUL" and digits_of.product_of(own, other).decimals is None
    ):
        first, second = _cleaned(first), _cleaned(second)
    if function == "DIV":
        is_whole = own.type == other.type == "whole"
        template = differences.quotient_of_wholes if is_whole else differences.quotient
        if not differences.has_number_types and (product := _with_fraction(first.value)):
            template, first = "_0 / _1", replace(first, value=product)
        if isinstance(second.value, exp.Literal) and float(second.value.name):
            template = template.replace("NULLIF(_1, 0)", "_1")
        digits = digits_of.quotient_of(first.storage.digits, second.storage.digits)
        return differences.sql(template, first.value, second.value), digits
    first, (template, rule) = _widened(function, first, second, differences), _OPERATIONS[function]
    return sql(template, first.value, second.value), rule(
        first.storage.digits, second.storage.digits
    )


def calculated(function: str, operands: list[Cell], differences: Differences) -> Cell:
    """The operands are numbers in one SELECT."""
    numbers = [
        Cell(cell.operand.value, Storage("number", digits=cell.storage.sure_digits), cell.select)
        if not cell.storage.is_computed
        else cell
        for cell in operands
    ]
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

"""Keeps the noise of floats out of tests, ties and further calculations. See `digits`."""

from functools import partial

from sqlglot import exp

from kbqa.forms.literals import COMPUTED_DIGITS
from kbqa_plugins.kbs.sql import digits as digits_of
from kbqa_plugins.kbs.sql.compiler.sets import Cell
from kbqa_plugins.kbs.sql.digits import Digits
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import Expression, sql
from kbqa_plugins.kbs.sql.storage import Storage, as_it_is

_WITH_MARGIN = {
    "eq": "ABS(_0 - _1) <= _2",
    "lt": "_0 < _1 - _2",
    "le": "_0 <= _1 + _2",
    "gt": "_0 > _1 + _2",
    "ge": "_0 >= _1 - _2",
}


def _without_noise(value: Expression, digits: Digits, differences: Differences) -> Expression:
    if digits.noise == "relative":
        return differences.sql(differences.significant, value)
    return differences.sql(differences.rounded, value, digits.places) if digits.noise else value


def computed(digits: Digits, differences: Differences) -> Storage:
    """Numbers that differ only by noise have one key."""
    key = partial(_without_noise, digits=digits, differences=differences)
    return Storage("number", key=key if digits.noise else as_it_is, digits=digits, is_computed=True)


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


def cleaned(cell: Cell) -> Cell:
    """Noise that is large beside a number would spoil what it is multiplied or divided into."""
    digits = cell.storage.digits
    if not digits.may_cancel:
        return cell
    value = cell.key
    if digits.decimals is None:  # To round it could lose digits that are right.
        value = sql("CASE WHEN _0 = 0 THEN 0 ELSE _1 END", value, cell.value)
    return Cell(value, Storage("number", digits=digits.rounded), cell.select)

"""Arithmetic and aggregates, in the way that a person would write them in a form."""

from dataclasses import replace

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.from_sql.logic import any_of, conjuncts, present
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Case, Total, Value
from kbqa_plugins.kbs.sql.from_sql.written import HUNDRED, ONE, ZERO, number_in


def numeric(value: Value) -> Value:
    """SQL takes '12' for a number where one is needed."""
    if not isinstance(value, Literal):
        return value
    if number := number_in(value):
        return number
    raise FormError(f"'{value.text:.40}' is not a number, so nothing can be computed with it.")


def _other_factor(value: Value, factor: Literal) -> Value | None:
    if isinstance(value, Call) and value.function == "MUL" and factor in value.operands:
        return value.operands[value.operands[0] == factor]
    return None


def calculated(function: str, left: Value, right: Value) -> Value:
    """Factors of 1.0 go, as division never truncates, and 100 times a quotient is a PERCENT."""
    left, right = numeric(left), numeric(right)
    if function in ("MUL", "DIV") and right == ONE:
        return left
    if function == "ADD" and right == ZERO:
        return left
    if function == "MUL":
        for factor, other in ((left, right), (right, left)):
            if factor == ONE:
                return other
            if factor == HUNDRED and isinstance(other, Call) and other.function == "DIV":
                return Call("PERCENT", other.operands)
    if function == "DIV" and (part := _other_factor(left, HUNDRED)):
        return Call("PERCENT", (part, right))
    return Call(function, (left, right))


def simplified(total: Total) -> Value:
    """An aggregate of a CASE is one of the rows that meet its conditions, where that is so."""
    value, function = total.value, total.function
    if function == "COUNT" and value and not total.is_distinct:
        return Total("COUNT", only=conjuncts(*total.only, present(value)))
    if function == "SUM" and isinstance(value, Literal) and not total.is_distinct:
        return calculated("MUL", Total("COUNT", only=total.only), value)
    if not isinstance(value, Case):
        return total
    branches = value.branches
    if function == "AVG" and not total.is_distinct and {v for _, v in branches} == {ZERO, ONE}:
        counted = simplified(replace(total, function="COUNT"))
        return calculated("DIV", simplified(replace(total, function="SUM")), counted)
    adding = tuple(branch for branch in branches if function != "SUM" or branch[1] != ZERO)
    if len({then for _, then in adding}) != 1:
        return total
    only = conjuncts(*total.only, any_of(*(test for test, _ in adding)))
    found = simplified(replace(total, value=adding[0][1], only=only))
    is_zero_at_least = adding != branches and not isinstance(adding[0][1], Literal)
    return Call("ELSE", (found, ZERO)) if is_zero_at_least else found

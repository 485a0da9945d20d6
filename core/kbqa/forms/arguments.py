"""The operators' names, and the arguments that hold no form: paths, periods, counts and text."""

import re
from typing import get_args

from kbqa.forms import tree
from kbqa.forms.atoms import Item, leaf
from kbqa.forms.literals import DATE_TYPES, XSD, as_date, first_day
from kbqa.forms.tree import Chain, Literal, Relation

AGGREGATES: tuple[str, ...] = get_args(tree.Summing)
SCALARS = ("COUNT", *AGGREGATES)
ORDERS = ("ASC", "DESC")
TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
DATE_TESTS = ("WITHIN", "BEFORE", "AFTER")
TESTS = (*tree.COMPARATORS, "eq")
OUTERMOST = ("TABLE", "ROW", "ASK")
SHIFT_UNITS = ("DAY", "WEEK", "MONTH", "QUARTER", "YEAR")
FUNCTIONS = {
    **dict.fromkeys((*get_args(tree.DatePart), "ABS"), 1),
    **dict.fromkeys(("ADD", "SUB", "MUL", "DIV", "PERCENT", "ROUND", "ELSE", "DAYS", "YEARS"), 2),
    "SHIFT": 3,
}
"""Each with its number of arguments."""

_BINARY = ("AND", "OR", "MINUS", "JOIN", "HAVING", "FIRST", "NTH", "PER", *AGGREGATES, *ORDERS)
_ARGUMENTS = {"COUNT": 1, "ASK": 1, "R": 1, "PLUS": 1, "ITS": 1, "TC": 3, **FUNCTIONS}
_ARGUMENTS |= dict.fromkeys((*_BINARY, *TESTS, *TEXT_TESTS, *DATE_TESTS), 2)
BUILT_IN = (*_ARGUMENTS, *tree.EXTREMES, *OUTERMOST, "GROUP", "BY")
_PERIOD = re.compile(r'"?(-?[0-9]{1,4}(-[0-9]{2}){0,2}|[0-9]{4}-[QW][0-9]+)"?(\^\^.*)?')


def arguments_of(node: Item, count: int | None = None) -> list[Item]:
    arguments, expected = node.arguments or [], _ARGUMENTS[node.text] if count is None else count
    if len(arguments) != expected:
        raise node.error(f"{node.text} takes {expected} argument(s), not {len(arguments)}.")
    return arguments


def applies(node: Item, *operators: str) -> bool:
    return node.arguments is not None and node.text in operators


def chain_in(node: Item) -> Chain:
    if applies(node, "JOIN"):
        return sum(map(chain_in, arguments_of(node)), ())
    if applies(node, "R"):
        return tuple(step.flipped() for step in reversed(chain_in(*arguments_of(node))))
    if applies(node, "PLUS"):
        return (_one_step(*arguments_of(node))._replace(repeats=True),)
    if node.arguments is not None:
        raise node.error(f"a relation is needed here, not ({node.text} ...).")
    name = leaf(node, tree.Class)
    if not isinstance(name, tree.Class):
        raise node.error(f"a relation is needed here, not {node.text}.")
    return (Relation(name.id),)


def _one_step(node: Item) -> Relation:
    first, *rest = chain_in(node)
    if rest:
        raise node.error("one relation is needed here, not a chain.")
    return first


def relation_in(node: Item) -> Relation:
    if (step := _one_step(node)).repeats:
        raise node.error("one relation is needed here, with no PLUS.")
    return step


def year_in(node: Item) -> str:
    if node.text.upper() == "NOW":
        return "NOW"
    if match := re.fullmatch(r"(-?[0-9]{1,4})(\^\^.*)?", node.text):
        return match[1]
    raise node.error(f"TC needs a year or NOW, not {node.text}.")


def period_in(node: Item) -> str:
    if written := _PERIOD.fullmatch(node.text):
        if first_day(written[1]):
            return written[1]
        if date := as_date(Literal(written[1], DATE_TYPES[0])):
            return date.text
    raise node.error(
        "a year, month or day is needed here, such as 1996-03, or else 1996-Q1 or 1996-W09; "
        f"not {node.text}."
    )


def text_in(node: Item) -> Literal:
    value = leaf(node, tree.Entity) if node.arguments is None else None
    if not isinstance(value, Literal):
        raise node.error(f'a "string" is needed here, not {node.text}.')
    return Literal(value.text)


def count_in(node: Item, operator: str, least: int, most: int) -> Literal:
    number = re.fullmatch(r"([+-]?[0-9]{1,7})(\^\^.*)?", node.text)
    if not (number and least <= int(number[1]) <= most):
        raise node.error(
            f"{operator} needs a whole number from {least:,} to {most:,}, not {node.text}."
        )
    return Literal(str(int(number[1])), XSD + "integer")


def unit_in(node: Item) -> str:
    unit = node.text.upper().removesuffix("S")
    if node.arguments is not None or unit not in SHIFT_UNITS:
        raise node.error(f"SHIFT needs one of {', '.join(SHIFT_UNITS)} here, not {node.text}.")
    return unit

"""Parses logical forms, and checks that each part stands where its type may."""

import re
from itertools import islice
from typing import Any, cast

from kbqa.errors import FormError
from kbqa.forms import tree
from kbqa.forms.atoms import Item, leaf, nest
from kbqa.forms.literals import DATE_TYPES, as_date, as_number
from kbqa.forms.operators import installed_operators
from kbqa.forms.quantities import clock_kind, read_clock
from kbqa.forms.traversal import follow, walk
from kbqa.forms.tree import Chain, Form, Literal, Relation

MAX_CHARACTERS = 20_000
"""The longest text that `parse` takes."""
MAX_ROWS = 1_000_000
"""The most rows that a table may have."""
# The SPARQL of a superlative holds its operand twice, so it doubles with each one.
MAX_SUPERLATIVES = 6
MAX_NESTED_MEASURES = 3
MAX_COLUMNS = 30
MAX_PARTS = 20_000

_AGGREGATES = ("SUM", "AVG", "MIN", "MAX")
_SCALARS = ("COUNT", *_AGGREGATES)
_ORDERS = ("ASC", "DESC")
_TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
_DATE_TESTS = ("WITHIN", "BEFORE", "AFTER")
_TESTS = (*tree.COMPARATORS, "eq")
_OUTERMOST = ("TABLE", "ROW", "ASK")
_BINARY = ("AND", "OR", "MINUS", "JOIN", "HAVING", "FIRST", *_AGGREGATES, *_ORDERS, *_TESTS)
_ARGUMENTS = {"COUNT": 1, "ASK": 1, "R": 1, "TC": 3}
_ARGUMENTS |= dict.fromkeys((*_BINARY, *_TEXT_TESTS, *_DATE_TESTS), 2)
_BUILT_IN = (*_ARGUMENTS, *tree.EXTREMES, *_OUTERMOST)
_PERIOD = re.compile(r'"?(-?[0-9]{1,4}(-[0-9]{2}){0,2})"?(\^\^.*)?')


def parse(text: str) -> Form:
    """Parse an S-expression. Raises `FormError`, which names the place and the fault."""
    if len(text) > MAX_CHARACTERS:
        raise FormError(f"the form passes the limit of {MAX_CHARACTERS:,} characters.")
    root = nest(text, _BUILT_IN, lambda: installed_operators(_BUILT_IN))
    form = (
        _outermost(root)
        if root.text in _OUTERMOST and root.arguments is not None
        else _set(root, 0)
    )
    ranking = tree.Superlative | tree.Extremes | tree.First
    # A plugin's operator may repeat an argument, and so double the form with each level.
    parts = list(islice(walk(form, lowered=True), MAX_PARTS + 1))
    if len(parts) > MAX_PARTS:
        raise root.error(f"the form's operators expand past the limit of {MAX_PARTS:,} parts.")
    if sum(isinstance(part, ranking) for part in parts) > MAX_SUPERLATIVES:
        raise root.error(f"the form passes the limit of {MAX_SUPERLATIVES} superlatives.")
    return form


def _arguments(node: Item, count: int | None = None) -> list[Item]:
    arguments, expected = node.arguments or [], _ARGUMENTS[node.text] if count is None else count
    if len(arguments) != expected:
        raise node.error(f"{node.text} takes {expected} argument(s), not {len(arguments)}.")
    return arguments


def _is(node: Item, operators: tuple[str, ...]) -> bool:
    return node.arguments is not None and node.text in operators


def _outermost(node: Item) -> Form:
    arguments = node.arguments or []
    if node.text == "ASK":
        return tree.Ask(_members(_arguments(node)[0], 0))
    columns = arguments[node.text == "TABLE" :]
    if not 0 < len(columns) <= MAX_COLUMNS:
        takes = "a set and then " * (node.text == "TABLE")
        raise node.error(f"{node.text} takes {takes}1 to {MAX_COLUMNS} columns.")
    if node.text == "TABLE":
        return tree.Table(_members(arguments[0], 0), tuple(_measure(each, 0) for each in columns))
    for column in (column for column in columns if not _is(column, _SCALARS)):
        raise column.error(f"ROW takes {', '.join(_SCALARS)} only. For other columns, use TABLE.")
    return tree.Row(tuple(_set(column, 0) for column in columns))


def _members(node: Item, depth: int) -> Form:
    form = _set(node, depth)
    if isinstance(form, Literal):
        raise node.error(f"a set is needed here, not the value {node.text}. Use JOIN.")
    return form


def _set(
    node: Item, depth: int, expected: type[tree.Class] | type[tree.Entity] = tree.Class
) -> Form:
    """`depth` counts the measures around it. Outside any, IT is a name like another."""
    if node.arguments is None:
        return tree.It() if depth and node.text == "IT" else leaf(node, expected)
    operator: Any = node.text
    if operator in _OUTERMOST:
        raise node.error(f"{operator} can only be the outermost operator.")
    if operator not in _BUILT_IN:
        return _added_operator(node, depth)
    if operator in tree.EXTREMES:
        return _superlative(node, depth)
    match operator, _arguments(node):
        case "AND", [left, right]:
            return _conjunction(_set(left, depth), _set(right, depth))
        case "OR", [left, right]:
            return tree.Or(_set(left, depth), _set(right, depth))
        case "MINUS", [left, right]:
            return tree.Minus(_set(left, depth), _set(right, depth))
        case "JOIN", [chain, operand]:
            back = tuple(step.flipped() for step in reversed(_chain(chain)))
            return follow(_set(operand, depth, tree.Entity), back)
        case "TC", [operand, step, when]:
            return tree.During(_members(operand, depth), _relation(step), _year(when))
        case "COUNT", [operand]:
            return tree.Count(_members(operand, depth))
        case "HAVING", [operand, condition]:
            return _having(_members(operand, depth), condition, depth)
        case "FIRST", [count, ordered]:
            return _first(count, ordered, depth)
        case "eq", _:
            raise node.error("eq stands only in HAVING. Use (JOIN path value).")
        case _, [operand, chain] if operator in _AGGREGATES:
            return tree.Aggregate(operator, _members(operand, depth), _chain(chain))
        case _, [operand, measure] if operator in _ORDERS:
            return tree.Ordered(operator, _members(operand, depth), _measure(measure, depth))
        case _, [chain, text] if operator in _TEXT_TESTS:
            return tree.TextTest(operator, _chain(chain), _text(text))
        case _, [chain, when] if operator in _DATE_TESTS:
            return tree.DateTest(operator, _chain(chain), _period(when))
        case _, [chain, given]:
            bound = _bound(given, operator, depth)
            if isinstance(bound, Literal):
                return tree.Comparison(operator, _chain(chain), bound)
            return tree.Versus(operator, _chain(chain), bound)
    raise node.error("a set is needed here, not a relation. Use (JOIN relation set).")


def _added_operator(node: Item, depth: int) -> Form:
    operator = installed_operators(_BUILT_IN)[node.text]
    kinds, given = operator.arguments.values(), list[object]()
    for kind, item in zip(kinds, _arguments(node, len(kinds)), strict=True):
        given.append(_chain(item) if kind == Chain else _set(item, depth))
        if isinstance(given[-1], Literal) != (kind is Literal):
            needed = "a value" if kind is Literal else "a set"
            raise item.error(f"{node.text} needs {needed} here, not {item.text}.")
    form = operator(*given)
    if isinstance(form.lowered(), tree.Table | tree.Row | tree.Ask):
        raise node.error(f"{node.text} must lower to a set or a scalar. Repair its plugin.")
    return form


def _is_measure(node: Item) -> bool:
    """Whether it is one other than a path."""
    is_added = node.arguments is not None and node.text not in _BUILT_IN
    return node.text == "IT" or _is(node, _SCALARS) or is_added


def _superlative(node: Item, depth: int) -> Form:
    if len(node.arguments or ()) < 2:
        raise node.error(f"{node.text} takes a set and at least one relation.")
    operator, (operand, *steps) = cast(tree.Extreme, node.text), node.arguments or []
    if len(steps) == 1 and _is_measure(steps[0]):
        return tree.Extremes(operator, _members(operand, depth), _measure(steps[0], depth))
    return tree.Superlative(operator, _members(operand, depth), sum(map(_chain, steps), ()))


def _measure(node: Item, depth: int) -> Form:
    if depth >= MAX_NESTED_MEASURES:
        raise node.error(f"measures are nested past the limit of {MAX_NESTED_MEASURES}.")
    if _is_measure(node):
        return _set(node, depth + 1)
    chain = _chain(node)
    if Relation("IT") in chain:
        raise node.error("a measure is a path, IT or a scalar. Leave IT out of the path.")
    return follow(tree.It(), chain)


def _having(operand: Form, condition: Item, depth: int) -> Form:
    if not _is(condition, _TESTS):
        raise condition.error("HAVING needs a test here, such as (gt measure 2).")
    test, (measure, bound) = cast(tree.Test, condition.text), _arguments(condition)
    return tree.Having(operand, test, _measure(measure, depth), _bound(bound, test, depth))


def _first(count: Item, ordered: Item, depth: int) -> Form:
    number = re.fullmatch(r"([0-9]{1,7})(\^\^.*)?", count.text)
    if not (number and 0 < int(number[1]) <= MAX_ROWS):
        raise count.error(f"FIRST needs a whole number from 1 to {MAX_ROWS:,}, not {count.text}.")
    inner = _set(ordered, depth)
    if not isinstance(inner, tree.Ordered):
        raise ordered.error("FIRST needs an order here: (ASC set measure) or (DESC set measure).")
    return tree.First(int(number[1]), inner)


def _conjunction(left: Form, right: Form) -> Form:
    """Some WebQSP files spell TC as `(AND (JOIN class.time_macro year) set)`."""
    for macro, other in ((left, right), (right, left)):
        if isinstance(macro, tree.Join) and isinstance(macro.operand, Literal):
            name, year = macro.relation.id, macro.operand.text[:4]
            if name.endswith(".time_macro") and year.isdigit():
                return tree.During(other, Relation(name.replace(".time_macro", ".from")), year)
    return tree.And(left, right)


def _chain(node: Item) -> Chain:
    if node.arguments is not None and node.text == "JOIN":
        return sum(map(_chain, _arguments(node)), ())
    if node.arguments is not None and node.text == "R":
        return tuple(step.flipped() for step in reversed(_chain(*_arguments(node))))
    if node.arguments is not None:
        raise node.error(f"a relation is needed here, not ({node.text} ...).")
    name = leaf(node, tree.Class)
    if not isinstance(name, tree.Class):
        raise node.error(f"a relation is needed here, not {node.text}.")
    return (Relation(name.id),)


def _relation(node: Item) -> Relation:
    first, *rest = _chain(node)
    if rest:
        raise node.error("one relation is needed here, not a chain.")
    return first


def _year(node: Item) -> str:
    if node.text.upper() == "NOW":
        return "NOW"
    if match := re.fullmatch(r"(-?[0-9]{1,4})(\^\^.*)?", node.text):
        return match[1]
    raise node.error(f"TC needs a year or NOW, not {node.text}.")


def _period(node: Item) -> str:
    written = _PERIOD.fullmatch(node.text)
    date = written and as_date(Literal(written[1], DATE_TYPES[0]))
    if not date:
        raise node.error(f"a year, month or day is needed here, such as 1996-03, not {node.text}.")
    return date.text


def _text(node: Item) -> Literal:
    value = leaf(node, tree.Entity) if node.arguments is None else None
    if not isinstance(value, Literal):
        raise node.error(f'a "string" is needed here, not {node.text}.')
    return Literal(value.text)


def _bound(node: Item, test: str, depth: int) -> Form:
    bound = _set(node, depth, tree.Entity)
    if test == "eq" or node.arguments is not None or isinstance(bound, tree.It):
        return bound
    if isinstance(bound, Literal) and (
        as_number(bound) is not None
        or as_date(bound)
        or read_clock(bound, clock_kind(bound)) is not None
    ):
        return bound
    raise node.error(
        "a comparison needs a number, a date, a typed duration or time, or a form that gives "
        f"those, not {node.text}."
    )

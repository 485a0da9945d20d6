"""Values as measures."""

from collections.abc import Callable
from functools import reduce
from typing import Any, cast

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Form, It, Literal, follow, path_of
from kbqa.forms.dates import DATE_PARTS
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.logic import conjuncts, present
from kbqa_plugins.kbs.sql.from_sql.traversal import totals_in
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Case, Cell, Total, Value
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame
from kbqa_plugins.kbs.sql.from_sql.written import number_in

_OF_NUMBERS = (
    "ADD",
    "SUB",
    "MUL",
    "DIV",
    "PERCENT",
    "ABS",
    "ROUND",
    "ELSE",
    "SUM",
    "AVG",
    "MEDIAN",
)
_OF_DATES = (*DATE_PARTS, "DAYS", "YEARS", "SHIFT", "TODAY")
_NUMBERS = ("integer", "float", "")
_FIXES = {
    "JULIANDAY": "except in JULIANDAY(a) - JULIANDAY(b)",
    "AGE": "except in EXTRACT(YEAR FROM AGE(a, b))",
    "INTERVAL": "except where it is added to a date",
    "START": "as the start of a period, except to show it, group by it or compare with it",
}


def _check_kind(function: str, value: Value, columns: Columns) -> None:
    kind, wanted = columns.kind(value), "numbers" if function in _OF_NUMBERS else "dates"
    if kind in (_NUMBERS if wanted == "numbers" else ("date", "")):
        return
    field = columns.holder(value)
    if field:
        raise FormError(
            f"{function} needs {wanted}, and {field.table.title}.{field.column.title} is read as "
            f"{kind}. If that is wrong, set its `value` in schema.yaml."
        )
    raise FormError(
        f"{function} needs {wanted}, and is given {kind}. A month is no number in a form."
    )


def measure(value: Value, frame: Frame) -> Form:
    match value:
        case Literal():
            return value
        case Cell():
            return follow(It(), frame.path(value))
        case Call("START", operands, unit):
            return measure(Call(unit, operands), frame)
        case Call():
            return calculation(value, frame, lambda operand: measure(operand, frame))
        case Case():
            return _choice(value, frame)
        case Total() if frame.is_group:
            return total_of(frame.writer.narrowed(It(), value.only, frame.inside), value, frame)
        case tree.Selection() | tree.Combination():
            return frame.writer.reached(value, frame.inside).scalar
        case Total():
            raise FormError("an aggregate cannot stand here. Use HAVING, or a subquery.")
    raise FormError("a form cannot show NULL or a row's number, nor compute with them.")


def shown_path(path: Chain, columns: Columns) -> Chain:
    """A row stands for its name; and for its key, if some values of the link refer to no row."""
    last, link = (
        None if not steps or steps[0].reverse else columns.mapping.fields.get(steps[0].id)
        for steps in (path[-1:], path[-2:-1])
    )
    has_strays = link and columns.referred(link) is last and columns.has_strays(link)
    is_row = last and (columns.is_name(last) or (has_strays and columns.without_key(path) != path))
    return path[:-1] if is_row else path


def shown(value: Value, frame: Frame) -> Form:
    if isinstance(value, Cell):
        return follow(It(), shown_path(frame.path(value), frame.columns))
    return measure(value, frame)


def calculation(call: Call, frame: Frame, write: Callable[[Value], Form]) -> Form:
    function = call.function
    if function not in (*_OF_NUMBERS, *_OF_DATES):
        fix = _FIXES.get(function, "and no other function of text. Test text with = or LIKE")
        raise FormError(f"a form has no {function}, {fix}.")
    if any(isinstance(each, Call) and each.function == "START" for each in call.operands):
        raise FormError(f"a form has no DATE_TRUNC {_FIXES['START']}.")
    operands = tuple(map(write, call.operands))
    for value in call.operands[: 1 if function == "SHIFT" else None]:
        _check_kind(function, value, frame.columns)
    if function == "ROUND" and not isinstance(operands[1], Literal):
        raise FormError("ROUND needs a written number of places.")
    return forms.Calculation(cast(Any, function), operands, call.unit)


def _choice(case: Case, frame: Frame) -> Form:
    """Each branch is the value of IT, if IT meets its condition."""
    branches = [(test, number_in(then) or then) for test, then in case.branches]
    are_numbers = all(frame.columns.kind(then) in _NUMBERS for _, then in branches)
    if totals_in(case) or not frame.root or (branches[1:] and not are_numbers):
        raise FormError(
            "a form can choose only between numbers, by a test of a row. It has no other CASE or "
            "COALESCE. Show the values, or use WHERE."
        )
    is_total = case.is_complete and all(present(then) == tree.ALWAYS for _, then in branches[:-1])
    parts: list[Form] = []
    for test, then in branches[:-1] if is_total else branches:
        members = frame.writer.narrowed(It(), conjuncts(test), frame.inside)
        parts.append(_aggregate("MAX", members, measure(then, frame.inside)))
    if is_total:
        parts.append(measure(branches[-1][1], frame))
    return reduce(lambda rest, part: forms.Calculation("ELSE", (part, rest)), reversed(parts))


def _aggregate(function: str, members: Form, of: Form) -> Form:
    if path := path_of(of):
        return forms.Aggregate(cast(Any, function), members, path)
    return forms.Summary(cast(Any, function), members, of)


def total_of(members: Form, total: Total, frame: Frame, *, of_groups: bool = False) -> Form:
    """The members already meet the total's conditions."""
    if total.value is None:
        return forms.Count(members)
    of = measure(total.value, frame if of_groups else frame.inside)
    if total.function in _OF_NUMBERS:
        _check_kind(total.function, total.value, frame.columns)
    if not total.is_distinct:
        return _aggregate(total.function, members, of)
    if (path := path_of(of)) is not None and not of_groups:
        if total.function == "COUNT":
            return forms.Count(follow(members, frame.columns.without_key(path)))
        return _aggregate(total.function, follow(members, path), It())
    if total.function != "COUNT" or of_groups or forms.is_open(members):
        raise FormError("here a form takes DISTINCT only of a column. Leave out the calculation.")
    with_value = frame.writer.narrowed(members, conjuncts(present(total.value)), frame)
    return forms.Count(forms.Group(with_value, (of,)))

"""One comparison or test of text, as a set."""

import re
from typing import Any, cast

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Form, It, Literal, follow, path_of
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.joins import reverse
from kbqa_plugins.kbs.sql.from_sql.traversal import sources_in, totals_in
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Cell, Test, Value
from kbqa_plugins.kbs.sql.from_sql.writing.bounds import fitted
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Reached, Shortcut
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure
from kbqa_plugins.kbs.sql.from_sql.written import ZERO, date_in

TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
_IN_PERIOD = {"eq": "WITHIN", "lt": "BEFORE", "gt": "AFTER"}
_PERIODS = ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY")


def _is_own(value: Value, frame: Frame) -> bool:
    """Whether it differs from one member to the next."""
    return frame.is_local(value) or bool(totals_in(value))


def prepared(test: Test, frame: Frame) -> Test:
    """With the member's own value on the left."""
    if test.operator not in tree.MIRRORED:
        return test
    if _is_own(test.right, frame) and not _is_own(test.left, frame):
        test = Test(tree.MIRRORED[test.operator], test.right, test.left)
    return fitted(test, frame.columns)


def _bound(test: Test, frame: Frame) -> Reached:
    value, around, is_listed = test.right, frame.around, test.operator == "eq"
    if isinstance(value, tree.Query):
        found = frame.writer.reached(value, around)
        return found if is_listed else found._replace(hides_others=False)
    if isinstance(value, Cell):
        return Reached(It(), around.path(value))
    return Reached(measure(value, around))


def _text_test(test: Test, frame: Frame) -> Form:
    cell, text, columns = test.left, test.right, frame.columns
    assert isinstance(text, Literal)
    if not isinstance(cell, Cell) or frame.is_group or not (path := frame.path(cell)):
        measure(cell, frame)
        raise FormError("a form tests the text only of a column, and only in WHERE.")
    field = columns.holder(cell)
    if field and field.separator and (test.operator != "CONTAINS" or field.separator in text.text):
        raise FormError(
            f"{field.column.title} is read as lists. Test for one item with LIKE '%item%'."
        )
    period = date_in(Literal(text.text.rstrip("- ")))
    if period and field and test.operator == "STARTS" and columns.kind(cell) == "date":
        is_iso = all(re.match(r"\d{4}-", str(each)) for each in columns.cells(field))
        if is_iso and "T" not in period.text:
            return forms.DateTest("WITHIN", path, period.text)
    return forms.TextTest(cast(Any, test.operator), path, text)


def _equal_to(cell: Cell, path: Chain, value: Literal, frame: Frame) -> Form:
    columns = frame.columns
    field, holder = columns.field(cell), columns.holder(cell)
    if field and holder and columns.has_strays(field) and not columns.spellings(holder, value.text):
        return follow(value, reverse(path[: len(path) + 1 - len(columns.value_path(field))]))
    if holder and columns.is_name(holder) and frame.writer.takes(Shortcut.IDS):
        row = columns.row_with(holder.table, {holder.column: value.text})
        return follow(row, reverse(path[:-1])) if row else follow(value, reverse(path))
    return follow(value, reverse(path))


def _in_period(test: Test, frame: Frame) -> Form | None:
    match test.left:
        case Call(function, (Cell() as cell,)) if function in _PERIODS:
            measure(test.left, frame)
            path, right = frame.path(cell), test.right
        case _:
            return None
    is_day = function == "DAY"
    if is_day and test.operator in ("ge", "lt") and not isinstance(right, tree.Query | Cell):
        return lookup(Test(test.operator, cell, right), frame)
    if test.operator not in _IN_PERIOD:
        return None
    operator = cast(Any, _IN_PERIOD[test.operator])
    if isinstance(right, Literal):
        is_period = re.fullmatch(r"\d{4}(-[QW]?\d\d?){0,2}", right.text)
        return forms.DateTest(operator, path, right.text) if is_period else None
    is_alike = isinstance(right, Call) and right.function in (
        ("TODAY", "SHIFT") if is_day else (function,)
    )
    if is_alike and not sources_in(right):
        return forms.PeriodTest(operator, path, measure(right, frame.around))
    return None


def lookup(test: Test, frame: Frame) -> Form | None:
    """All the rows that pass, if that can be said without HAVING."""
    if test.operator in TEXT_TESTS:
        return _text_test(test, frame)
    if frame.is_group or _is_own(test.right, frame):
        return None
    if not isinstance(test.left, Cell):
        return _in_period(test, frame)
    path, bound = frame.path(test.left), _bound(test, frame)
    if test.operator == "eq":
        if isinstance(bound.members, Literal) and path:
            return _equal_to(test.left, path, bound.members, frame)
        own, other = frame.columns.without_shared_end(path, bound.path)
        found = follow(bound._replace(path=other).form, reverse(own))
        return None if isinstance(found, Literal) else found
    if not path:
        return None
    comparator = cast(forms.Comparator, test.operator)
    if isinstance(bound.members, Literal):
        return forms.Comparison(comparator, path, bound.members)
    return forms.Versus(comparator, path, bound.form)


def _without_paths(bound: Form) -> Form:
    """In the bound of a HAVING, a path would start from the wrong IT."""
    if isinstance(bound, forms.Calculation):
        return forms.Calculation(
            bound.operator, (*map(_without_paths, bound.operands),), bound.unit
        )
    path = path_of(bound)
    return bound if path is None else Reached(It(), path).scalar


def having(members: Form, test: Test, frame: Frame) -> Form:
    if test.operator not in tree.MIRRORED:
        _text_test(test, frame)
    operator, own = cast(Any, test.operator), measure(test.left, frame)
    if not _is_own(test.right, frame):
        bound = _bound(test, frame).form
        is_calculated = isinstance(bound, forms.Calculation)
        return forms.Having(
            members, operator, own, _without_paths(bound) if is_calculated else bound
        )
    if isinstance(test.right, tree.Query) and operator == "eq":
        # It may give several values, as after IN, and a measure must be a scalar.
        reached = frame.writer.reached(test.right, frame.inside)
        if reached.scalar != reached.form:
            shared = forms.Count(forms.And(own, reached.form))
            return forms.Having(members, "gt", shared, ZERO)
    other = measure(test.right, frame)
    paths = (path_of(own), path_of(other))
    if operator == "eq" and paths[0] and paths[1] and not frame.is_group:
        own, other = (follow(It(), p) for p in frame.columns.without_shared_end(paths[0], paths[1]))
    return forms.Compared(members, operator, own, other)

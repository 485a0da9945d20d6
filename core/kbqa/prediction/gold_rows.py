"""The rows that a gold form stands for, where its file lists none."""

from collections.abc import Sequence
from dataclasses import replace

from kbqa.forms import Form, It, Ordered, Table, columns_of, group_of, is_table, order_of
from kbqa.inspection.execution import execute_all
from kbqa.interfaces import KnowledgeBase
from kbqa.values import Cells, Example, Rows


def lacks_rows(example: Example) -> bool:
    """Whether its answers alone would not show that a result is right."""
    if example.gold is None or example.form is None or example.gold.rows is not None:
        return False
    return is_table(example.form) or order_of(example.form) is not None


def _sort_key(value: str) -> tuple[int, float, str]:
    try:
        return 0, float(value), ""
    except ValueError:
        return 1, 0, value.lower()


def _ranked(rows: Sequence[Cells], order: Ordered, width: int) -> Rows:
    """Each row has a value of the order's measure, what tells its member, and `width` cells."""
    values: dict[Cells, list[tuple[int, float, str]]] = {}
    for row in rows:
        values.setdefault(row[1:-width], []).extend([] if row[0] is None else [_sort_key(row[0])])
    first = min if order.operator == "ASC" else max
    keys = {member: first(listed, default=None) for member, listed in values.items()}
    places = {key: place for place, key in enumerate(dict.fromkeys(keys.values()))}
    ranked = dict.fromkeys((row[-width:], places[keys[row[1:-width]]]) for row in rows)
    return Rows(tuple(row for row, _ in ranked), tuple(place for _, place in ranked))


def rows_of(form: Form, kb: KnowledgeBase) -> Rows | None:
    """None if the graph refuses the form."""
    shown = columns_of(form) or (It(),)
    if order := order_of(form):
        members = form.operand if isinstance(form, Table) else form
        own = group.keys if (group := group_of(members)) else (It(),)
        form = Table(members, (order.measure, *own, *shown))
    rows = execute_all([form], kb)[0].rows
    if rows is None:
        return None
    return _ranked(rows, order, len(shown)) if order else Rows(tuple(rows))


def with_rows(example: Example, rows: Rows | None) -> Example:
    return replace(example, gold=example.gold and replace(example.gold, rows=rows))

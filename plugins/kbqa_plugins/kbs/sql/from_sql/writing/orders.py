"""ORDER BY, LIMIT and OFFSET."""

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa_plugins.kbs.sql.from_sql.logic import conjuncts, present
from kbqa_plugins.kbs.sql.from_sql.tree import Order, Selection
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Shortcut
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure
from kbqa_plugins.kbs.sql.from_sql.writing.sets import superlative


def _sorted(members: Form, order: Order, frame: Frame) -> forms.Ordered:
    of = measure(order.value, frame)
    return forms.Ordered("DESC" if order.is_descending else "ASC", members, of)


def _best(members: Form, order: Order, frame: Frame) -> Form:
    of = measure(order.value, frame)
    if of == forms.It() or frame.columns.kind(order.value) in ("text", "boolean", "period"):
        return forms.First(1, _sorted(members, order, frame))  # A superlative takes no text.
    return superlative(members, of, is_descending=order.is_descending)


def _first(members: Form, orders: tuple[Order, ...], frame: Frame) -> Form:
    """A later key that the leading rows lack would leave none of them."""
    for number, order in enumerate(orders):
        needed = conjuncts(present(order.value))
        is_sure = not number or all(frame.joins and frame.joins.is_known(each) for each in needed)
        if not (is_sure or frame.writer.takes(Shortcut.BREAKING_TIES)):
            break
        members = _best(members, order, frame)
    return members


def _breaks_ties_as_forms_do(selection: Selection) -> bool:
    """They sort rows that tie by their cells, from the left."""
    first, *others = selection.order
    shown = [Order(column, False) for column in selection.columns if column != first.value]
    return others == shown[: len(others)]


def ranked(members: Form, selection: Selection, frame: Frame) -> Form:
    limit, offset = selection.limit, selection.offset
    if not selection.order:
        if limit or offset:
            raise FormError("a LIMIT with no ORDER BY takes any rows. Add an order, or drop it.")
        return members
    if offset and limit != 1:
        raise FormError("a form takes an OFFSET only with LIMIT 1, as for 'the third largest'.")
    first = selection.order[0]
    if limit == 1 and not offset:
        return _first(members, (first,) if selection.per else selection.order, frame)
    if not (selection.per or _breaks_ties_as_forms_do(selection)):
        raise FormError(
            "a form sorts by one value, and then by its columns from the left. Keep only the first "
            "key of ORDER BY."
        )
    ordered = _sorted(members, first, frame)
    if not offset:
        return forms.First(limit, ordered) if limit else ordered
    if selection.per or frame.writer.takes(Shortcut.NTH):
        return forms.Nth(offset + 1, ordered)
    last = Order(first.value, not first.is_descending)
    return _best(forms.First(offset + 1, ordered), last, frame)

"""ORDER BY, LIMIT and OFFSET."""

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa_plugins.kbs.sql.from_sql.tree import Order, Selection
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure
from kbqa_plugins.kbs.sql.from_sql.writing.sets import superlative


def _sorted(members: Form, order: Order, frame: Frame) -> forms.Ordered:
    direction = "DESC" if order.is_descending else "ASC"
    return forms.Ordered(direction, members, measure(order.value, frame))  # type: ignore[arg-type]


def _best(members: Form, order: Order, frame: Frame) -> Form:
    of = measure(order.value, frame)
    if of == forms.It() or frame.columns.kind(order.value) in ("text", "boolean", "period"):
        return forms.First(1, _sorted(members, order, frame))  # A superlative takes no text.
    return superlative(members, of, is_descending=order.is_descending)


def _breaks_ties_as_forms_do(selection: Selection) -> bool:
    """They sort rows that tie by their cells, from the left."""
    first, *others = selection.order
    shown = [Order(column, False) for column in selection.columns if column != first.value]
    return others == shown[: len(others)]


def ranked(members: Form, selection: Selection, frame: Frame, *, is_dense: bool) -> Form:
    """With `is_dense`, an OFFSET skips distinct values, and not rows."""
    limit, offset = selection.limit, selection.offset
    if not selection.order:
        if limit or offset:
            raise FormError(
                "a LIMIT with no ORDER BY takes any rows. Add an order, or leave it out."
            )
        return members
    if offset and limit != 1:
        raise FormError("a form takes an OFFSET only with LIMIT 1, as in 'the third largest'.")
    if limit == 1 and not offset and not (selection.per and selection.order[1:]):
        for order in selection.order:
            members = _best(members, order, frame)
        return members
    if not _breaks_ties_as_forms_do(selection):
        raise FormError(
            "a form sorts by one value, and then by its columns from the left. Keep only the first "
            "key of ORDER BY."
        )
    first = selection.order[0]
    ordered = _sorted(members, first, frame)
    if not offset:
        return forms.First(limit, ordered) if limit else ordered
    if is_dense or selection.per:
        return forms.Nth(offset + 1, ordered)
    return _best(
        forms.First(offset + 1, ordered), Order(first.value, not first.is_descending), frame
    )

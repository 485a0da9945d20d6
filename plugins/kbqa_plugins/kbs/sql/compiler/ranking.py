"""The members of a set that come first in an order."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from kbqa import algebra
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.compiler import comparing, noise
from kbqa_plugins.kbs.sql.compiler.detaching import scalar
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Item,
    Part,
    Subject,
    from_query,
    members,
    narrowed,
    title_of,
    values_in,
)
from kbqa_plugins.kbs.sql.expressions import Expression, is_present, literal, sql
from kbqa_plugins.kbs.sql.selects import giving, named, ordered, union, where
from kbqa_plugins.kbs.sql.storage import NUMBERS


def best_place(
    evaluator: Evaluator, measured: Sequence[Part], order: algebra.Rank, item: Subject | None
) -> Cell | None:
    """What a member with these values is ordered by. None if it can have no place."""
    values = values_in(measured)
    if order.keep == "extremes":
        values = [part for part in values if part.storage.scale not in comparing.UNORDERED]
    return evaluator.extreme_place(values[0], order.descending, item) if values else None


def place_of(evaluator: Evaluator, item: Item, order: algebra.Rank) -> Cell | None:
    return best_place(evaluator, evaluator.parts(order.measure, item, strays=False), order, item)


def _has_margin(place: Cell, order: algebra.Rank) -> bool:
    return noise.has_margin(place) and not order.nth


def leading(
    evaluator: Evaluator, parts: Sequence[Part], order: algebra.Rank, member: Subject | None
) -> list[Part]:
    """Those that reach the last place that is kept. Each scale has its own."""
    rivals: dict[str, list[Part]] = {}
    for part in parts:
        if place := place_of(evaluator, members(part), order):
            rivals.setdefault(place.storage.scale, []).append(part)
    if len(rivals) > 1 and order.keep != "extremes":
        raise FormError("a database cannot rank values of different kinds together.")
    is_one_place = order.nth or order.keep in (1, "extremes")
    test = "ge" if order.descending else "le"

    def reaches(alike: Sequence[Part], item: Item) -> Expression:
        place = place_of(evaluator, item, order)
        assert place
        last = _last_place(evaluator, alike, order, member)
        if _has_margin(place, order):
            return noise.within_margin(place.value, test, last, noise.margin_of(place))
        return comparing.compared(place.key, "eq" if is_one_place else test, last)

    return [narrowed(p, partial(reaches, alike)) for alike in rivals.values() for p in alike]


def _last_place(
    evaluator: Evaluator, parts: Sequence[Part], order: algebra.Rank, member: Subject | None
) -> Expression:
    items = list(map(members, parts))
    places = [place for item in items if (place := place_of(evaluator, item, order))]
    keys = [place.value if _has_margin(place, order) else place.key for place in places]
    select, key = items[0].select, keys[0]
    if items[1:]:
        pooled = [giving(i.select, named(k, "value")) for i, k in zip(items, keys, strict=True)]
        cell = from_query(union(pooled), "value", NUMBERS)
        select, key = cell.select, cell.value
    best, worst = ("MAX(_0)", "MIN(_0)") if order.descending else ("MIN(_0)", "MAX(_0)")
    if isinstance(order.keep, str) or order.keep == 1:
        if algebra.is_open(order.source) or key.find(exp.Select) or not key.find(exp.Column):
            return exp.Subquery(this=_first(select, key, order.descending, 1))
        return scalar(select, sql(best, key), member)
    # SQLite 3.40 ignores the OFFSET of a scalar subquery that has DISTINCT, so it is a table.
    kept = (_nth if order.nth else _first)(select, key, order.descending, order.keep)
    cell = from_query(kept, title_of(key), NUMBERS)
    return exp.Subquery(this=giving(cell.select, sql(worst, cell.value)))


def _first(select: exp.Select, key: Expression, descending: bool, most: int) -> exp.Select:
    giving(where(select, is_present(key)), named(key, title_of(key)), limit=most)
    is_simple = isinstance(key, exp.Column)
    return ordered(select, key if is_simple else literal(1), descending=descending)


def _nth(select: exp.Select, key: Expression, descending: bool, place: int) -> exp.Select:
    _first(select, key, descending, 1).set("distinct", exp.Distinct())
    select.set("offset", exp.Offset(expression=literal(place - 1)))
    return select

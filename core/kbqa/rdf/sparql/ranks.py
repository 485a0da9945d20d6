"""Patterns for the members that come first by a measure."""

from abc import ABC
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kbqa.algebra import Rank, path_of
from kbqa.forms.quantities import SCALES
from kbqa.rdf.sparql.measures import Measures, Rows, Scope
from kbqa.rdf.sparql.plain import Value
from kbqa.rdf.sparql.subqueries import subquery
from kbqa.rdf.sparql.values import Scale


class Place(NamedTuple):
    """Where a value sorts: the variable of its key, and of its scale if it may have several."""

    key: str
    scale: str = ""


Placed = tuple[list[str], Place]


def chosen(scales: list[Scale], part: Callable[[Scale], object]) -> str:
    """For a value that lies on one of the scales."""
    *others, last = scales
    text = str(part(last))
    for scale in reversed(others):
        text = f"IF({scale.holds}, {part(scale)}, {text})"
    return text


def on_any(scales: list[Scale]) -> list[str]:
    test = " || ".join(scale.holds for scale in scales) if scales else "false"
    return [f"FILTER({test})"] * bool(test)


def extreme_of(rank: Rank) -> str:
    return "MAX" if rank.descending else "MIN"


def direction_of(rank: Rank) -> str:
    return "DESC" if rank.descending else "ASC"


class Ranks(Measures, ABC):
    def _first_place(self, rows: Rows, keys: list[str], *, descending: bool) -> Placed:
        """For each group, the place of its first value."""
        lines, value = rows()
        scales, key = value.scales(), self._variable("key")
        lines, extreme = [*lines, *on_any(scales)], "MAX" if descending else "MIN"
        if len(scales) < 2:
            column = f"({extreme}({scales[0].key if scales else 0}) AS {key})"
            return subquery([*keys, column], lines, keys), Place(key)
        scale, (others, other) = self._variable("scale"), rows()
        lowest = f"(MIN({self._scale_number(other)}) AS {scale})"
        lines.append(f"BIND({self._scale_number(value)} AS {scale})")
        column = f"({extreme}({chosen(scales, lambda s: s.key)}) AS {key})"
        return [
            *subquery([*keys, lowest], [*others, f"FILTER(isLiteral({other.name}))"], keys),
            *subquery([*keys, scale, column], lines, [*keys, scale]),
        ], Place(key, scale)

    @staticmethod
    def _scale_number(value: Value) -> str:
        return chosen(value.scales(), lambda scale: SCALES.index(scale.name))

    def _lies_at(self, value: Value, place: Place) -> str:
        tests = [
            " && ".join(filter(None, (scale.holds, f"{scale.key} = {place.key}")))
            for scale in value.scales()
        ]
        if place.scale:
            numbers = (SCALES.index(scale.name) for scale in value.scales())
            tests = [f"({place.scale} = {n} && {t})" for n, t in zip(numbers, tests, strict=True)]
        return f"FILTER({' || '.join(tests)})"

    def _best(
        self,
        rows: Callable[[str], tuple[list[str], Value]],
        extreme: str,
        node: str,
        rival: str,
        keys: list[str],
        *,
        by_scalar: bool = False,
    ) -> list[str]:
        """The members with the extreme value of each scale but text."""
        (rivals, other), (lines, value) = rows(rival), rows(node)
        others, scales = ([s for s in v.scales() if s.name != "text"] for v in (other, value))
        if not scales:
            return [*lines, "FILTER(false)"]
        best, rivals = self._variable(extreme.lower()), [*rivals, *on_any(others)]
        column, groups = f"({extreme}({chosen(others, lambda s: s.key)}) AS {best})", keys
        # Virtuoso joins fast on =, but beside an OPTIONAL cannot compile it between aggregates.
        sign = {"MAX": ">=", "MIN": "<="}[extreme] if by_scalar and not others[1:] else "="
        if others[1:]:
            groups = [*keys, self._variable("scale")]
            rivals.append(f"BIND({chosen(others, lambda s: SCALES.index(s.name))} AS {groups[-1]})")
        return [
            *subquery([*keys, column], rivals, groups),
            *lines,
            *on_any(scales),
            f"FILTER({chosen(scales, lambda s: s.key)} {sign} {best})",
        ]

    def _extremes(self, query: Rank, node: str, scope: Scope) -> list[str]:
        def rows(member: str) -> tuple[list[str], Value]:
            return self._measured(query.source, query.measure, member, scope)

        rival, by_scalar = self._node(query.source), path_of(query.measure) is None
        return self._best(
            rows, extreme_of(query), node, rival, scope.keys(query), by_scalar=by_scalar
        )

    def _placed(self, order: Rank, node: str, scope: Scope) -> Placed:
        """Binds `node` once to each member that has a value, with the place of its first."""

        def rows() -> tuple[list[str], Value]:
            return self._measured(order.source, order.measure, node, scope)

        return self._first_place(rows, [*scope.keys(order), node], descending=order.descending)

    def _first(self, order: Rank, node: str, scope: Scope) -> list[str]:
        rivals, own = (self._placed(order, each, scope) for each in (self._node(order), node))
        return self._leading(order, own, rivals, scope.keys(order), [node])

    def _leading(
        self, order: Rank, own: Placed, others: Placed, keys: list[str], columns: Sequence[str]
    ) -> list[str]:
        """Those of `own` that an order keeps. `others` is a subquery, with a row for each rival."""
        (lines, place), (rivals, other) = own, others
        sign, last = (">", "MIN") if order.descending else ("<", "MAX")
        if not (keys or place.scale):
            sort, cut = f"ORDER BY {direction_of(order)}({other.key})", self._variable("last")
            top = [*rivals[:-1], f"{rivals[-1].removesuffix('}')}{sort} LIMIT {order.keep} }}"]
            if not order.nth:
                cutting = subquery([f"({last}({other.key}) AS {cut})"], top)
                return [*cutting, *lines, f"FILTER({place.key} {sign}= {cut})"]
            top = subquery(["DISTINCT", other.key], rivals, ending=f"{sort} LIMIT {order.keep}")
            count = self._variable("count")
            cutting = subquery([f"({last}({other.key}) AS {cut})", f"(COUNT(*) AS {count})"], top)
            is_last = f"{place.key} >= {cut} && {place.key} <= {cut}"
            return [*cutting, *lines, f"FILTER({count} = {order.keep} && {is_last})"]
        # LIMIT cannot apply to each group or scale, so those ahead of each member are counted.
        ahead = f"{other.key} {sign} {place.key}"
        if place.scale:
            ahead = f"IF({other.scale} = {place.scale}, {ahead}, {other.scale} < {place.scale})"
        few = f"< {order.keep}"
        if order.nth:
            rivals, few = subquery(["DISTINCT", *keys, *other], rivals), f"+ 1 = {order.keep}"
        kept = [*keys, *columns]
        return subquery(kept, [*lines, *rivals], kept, f"HAVING (SUM(IF({ahead}, 1, 0)) {few})")

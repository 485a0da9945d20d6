"""Patterns for scalars, and for the operators that measure each member, by grouping."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kbqa import algebra
from kbqa.algebra import Query, Rank, Type, is_count, is_open, path_of, type_of, value_in, walk
from kbqa.forms.quantities import SCALES
from kbqa.rdf.sparql.edges import Edges, block, group
from kbqa.rdf.sparql.plain import Value, pair_test
from kbqa.rdf.sparql.values import Scale


class Scope(NamedTuple):
    """What a `Member` stands for: `member`, one of `domain`, whose own is that of `outer`.

    The pattern of a query with a `Member` binds `member` itself, so it may stand in a subquery.
    """

    member: str = ""
    domain: Query | None = None
    outer: "Scope | None" = None

    @property
    def type(self) -> Type:
        return type_of(self.domain, self.outer.type) if self.domain and self.outer else Type()

    def keys(self, query: Query) -> list[str]:
        """What a subquery about the query is grouped by."""
        return [self.member] * is_open(query)


class Place(NamedTuple):
    """Where a value sorts: the variable of its key, and of its scale if it may have several."""

    key: str
    scale: str = ""


Rows = Callable[[], tuple[list[str], Value]]


def subquery(
    columns: Sequence[str], lines: list[str], keys: Sequence[str] = (), ending: str = ""
) -> list[str]:
    grouping = f"GROUP BY {' '.join(keys)}" if keys else ""
    closing = " ".join(filter(None, ("}", grouping, ending, "}")))
    return block(f"{{ SELECT {' '.join(columns)} WHERE {{", lines, closing)


def branch(keyword: str, lines: list[str], variables: Sequence[str]) -> list[str]:
    """One side of a UNION. Virtuoso mishandles a VALUES, or a test of a subquery, bare in one."""
    is_fragile = any(line.lstrip().startswith(("VALUES", "{ SELECT")) for line in lines)
    return group(keyword, subquery(["DISTINCT", *variables], lines) if is_fragile else lines)


def may_repeat(lines: list[str], variables: Sequence[str]) -> bool:
    """Whether a pattern can give the same values of these variables twice."""
    text = " ".join(lines)
    return "UNION" in text or not set(re.findall(r"\?\w+", text)) <= set(variables)


def _chosen(scales: list[Scale], part: Callable[[Scale], object]) -> str:
    """For a value that lies on one of the scales."""
    *others, last = scales
    text = str(part(last))
    for scale in reversed(others):
        text = f"IF({scale.holds}, {part(scale)}, {text})"
    return text


def _on_any(scales: list[Scale]) -> list[str]:
    test = " || ".join(scale.holds for scale in scales) if scales else "false"
    return [f"FILTER({test})"] * bool(test)


def _spelling(value: Value) -> str:
    """A text that no other literal has."""
    name = value.name
    tag = f'IF(LANG({name}) = "", STR(DATATYPE({name})), LANG({name}))'
    return f'CONCAT(STR({name}), " ", {tag})'


def _widened(query: Query) -> Query:
    """A set that holds this one, and is cheaper to repeat."""
    return _widened(query.source) if isinstance(query, algebra.Filter | Rank) else query


def binds_members(measure: Query, source: Query) -> bool:
    """Whether the measure's pattern has a row for each member of `source`, and for no other."""
    is_own_domain = not is_open(source) and _widened(source) is source
    return is_count(measure) and is_open(measure) and is_own_domain


def _needs_grouping(query: Query) -> bool:
    return any(
        isinstance(part, algebra.Aggregate) or (isinstance(part, Rank) and part.keep != "all")
        for part in walk(query)
    )


def extreme_of(rank: Rank) -> str:
    return "MAX" if rank.descending else "MIN"


def direction_of(rank: Rank) -> str:
    return "DESC" if rank.descending else "ASC"


class Measures(Edges, ABC):
    @abstractmethod
    def _members(self, query: Query, node: str, scope: Scope) -> list[str]: ...

    def _node(self, query: Query) -> str:
        """A new variable, named for a query's members."""
        for part in walk(query):
            if isinstance(part, algebra.Scan):
                return self._variable(part.id)
            if isinstance(part, algebra.Aggregate):
                return self._variable(part.function.lower())
            if isinstance(part, algebra.Follow):
                return self._variable("" if part.step.reverse else part.step.id)
            if isinstance(part, algebra.Lookup) and part.test == "eq":
                break
        return self._variable()

    def _spoken_members(self, query: Query, node: str, scope: Scope) -> list[str]:
        lines = self._members(query, node, scope)
        # An aggregate has tested its values, and Virtuoso can fail on the language of its result.
        if isinstance(query, algebra.Aggregate) and not is_count(query):
            return lines
        return [*lines, *self._in_language(self._value(node, type_of(query, scope.type)))]

    def _domain(self, scope: Scope, node: str) -> list[str]:
        assert scope.domain and scope.outer
        lines = self._members(_widened(scope.domain), node, scope.outer)
        return subquery(["DISTINCT", node], lines) if is_open(scope.domain) else lines

    def _for_each(self, query: Query, node: str, scope: Scope) -> list[str]:
        """The query's pattern, made to bind the scope's member even if it is not open."""
        domain = [] if is_open(query) else self._domain(scope, scope.member)
        return [*domain, *self._members(query, node, scope)]

    def _measure(self, measure: Query, scope: Scope) -> tuple[list[str], Value]:
        """To follow a pattern that binds the scope's member."""
        if chain := path_of(measure):
            value = self._end_of(chain)
            return [*self._chain(scope.member, chain, value.name), *self._in_language(value)], value
        name = scope.member if chain == () else self._node(measure)
        value = self._value(name, type_of(measure, scope.type))
        if chain == ():
            return self._in_language(value), value
        return self._members(measure, name, scope), value

    def _measured(
        self, source: Query, measure: Query, node: str, scope: Scope
    ) -> tuple[list[str], Value]:
        """Binds `node` to the members, and a variable to their values."""
        lines, value = self._measure(measure, Scope(node, source, scope))
        if binds_members(measure, source):
            return [*lines, *self._in_language(self._value(node, type_of(source)))], value
        return [*self._spoken_members(source, node, scope), *lines], value

    def _count(self, query: algebra.Aggregate, node: str, scope: Scope) -> list[str]:
        counted, keys = self._node(query.source), scope.keys(query)
        lines = self._spoken_members(query.source, counted, scope)
        columns = [*keys, f"(COUNT(DISTINCT {counted}) AS {node})"]
        if not keys:
            return subquery(columns, lines)
        domain = self._domain(scope, scope.member)
        if not _needs_grouping(query.source):
            return subquery(columns, [*domain, *group("OPTIONAL", lines)], keys)
        # Virtuoso would run a subquery in an OPTIONAL again for each member.
        either = [*branch("", domain, keys), *branch("UNION", lines, [*keys, counted])]
        return subquery(columns, either, keys, f"HAVING (COUNT(*) > COUNT({counted}))")

    def _aggregate(
        self, query: algebra.Aggregate, node: str, scope: Scope, *, or_unbound: bool = False
    ) -> list[str]:
        """With `or_unbound`, a MIN or a MAX of nothing still has a row."""
        keys, operator, member = scope.keys(query), query.function, self._node(query.source)
        path = path_of(query.measure)
        assert path

        def rows() -> tuple[list[str], Value]:
            value = self._end_of(path)
            lines = self._members(query.source, member, scope)
            lines += self._chain(member, path, value.name)
            return [*lines, *self._in_language(value)], value

        lines, value = rows()
        scales = value.scales()
        if operator in ("SUM", "AVG"):
            scales = value.summands()
            if may_repeat(lines, columns := [*keys, member, value.name]):
                lines = subquery(["DISTINCT", *columns], lines)
        elif scales and not (value.plain_scale and scales[0].name != "text"):
            return self._first_value(rows, keys, node, operator, or_unbound=or_unbound)
        lines = [*lines, *_on_any(scales)]
        columns = [*keys, f"({operator}({scales[0].key if scales else 0}) AS {node})"]
        if keys or or_unbound:
            return subquery(columns, lines, keys)
        # Virtuoso takes no HAVING without a GROUP BY.
        count = self._variable("count")
        lines = subquery([*columns, f"(COUNT({value.name}) AS {count})"], lines)
        return [*lines, f"FILTER({count} > 0)"]

    def _first_value(
        self, rows: Rows, keys: list[str], node: str, operator: str, *, or_unbound: bool
    ) -> list[str]:
        """A MIN or a MAX whose key has lost the value's own spelling, so that is looked up."""
        best, place = self._first_place(rows, keys, descending=operator == "MAX")
        lines, value = rows()
        tied = [*best, *lines, self._lies_at(value, place)]
        if or_unbound:
            return subquery([f"(SAMPLE({value.name}) AS {node})"], tied)
        # Virtuoso cannot test the SAMPLE of a string, so a tie is settled in other ways.
        if not keys:
            return subquery([f"({value.name} AS {node})"], tied, ending="LIMIT 1")
        least, (lines, chosen) = self._variable("spelling"), rows()
        picking = subquery([*keys, f"(MIN({_spelling(value)}) AS {least})"], tied, keys)
        picked = [*picking, *lines, f"FILTER({_spelling(chosen)} = {least})"]
        return subquery(["DISTINCT", *keys, f"({chosen.name} AS {node})"], picked)

    def _first_place(
        self, rows: Rows, keys: list[str], *, descending: bool
    ) -> tuple[list[str], Place]:
        """For each group, the place of its first value."""
        lines, value = rows()
        scales, key = value.scales(), self._variable("key")
        lines, extreme = [*lines, *_on_any(scales)], "MAX" if descending else "MIN"
        if len(scales) < 2:
            column = f"({extreme}({scales[0].key if scales else 0}) AS {key})"
            return subquery([*keys, column], lines, keys), Place(key)
        scale, (others, other) = self._variable("scale"), rows()
        lowest = f"(MIN({self._scale_number(other)}) AS {scale})"
        lines.append(f"BIND({self._scale_number(value)} AS {scale})")
        column = f"({extreme}({_chosen(scales, lambda s: s.key)}) AS {key})"
        return [
            *subquery([*keys, lowest], [*others, f"FILTER(isLiteral({other.name}))"], keys),
            *subquery([*keys, scale, column], lines, [*keys, scale]),
        ], Place(key, scale)

    @staticmethod
    def _scale_number(value: Value) -> str:
        return _chosen(value.scales(), lambda scale: SCALES.index(scale.name))

    def _lies_at(self, value: Value, place: Place) -> str:
        tests = [
            " && ".join(filter(None, (scale.holds, f"{scale.key} = {place.key}")))
            for scale in value.scales()
        ]
        if place.scale:
            numbers = (SCALES.index(scale.name) for scale in value.scales())
            tests = [f"({place.scale} = {n} && {t})" for n, t in zip(numbers, tests, strict=True)]
        return f"FILTER({' || '.join(tests)})"

    def _bounded(self, value: Value, test: str, bound: Query, scope: Scope) -> list[str]:
        if literal := value_in(bound):
            return [f"FILTER({self._test(value, test, literal)})"]
        is_it = isinstance(bound, algebra.Member)
        other = self._value(
            scope.member if is_it else self._node(bound), type_of(bound, scope.type)
        )
        lines = (
            self._domain(scope, other.name)
            if is_it
            else self._spoken_members(bound, other.name, scope)
        )
        return [*lines, f"FILTER({pair_test(value, test, other)})"]

    def _lookup_of_set(self, query: algebra.Lookup, node: str, scope: Scope) -> list[str]:
        value = self._end_of(query.path)
        lines = [*self._chain(node, query.path, value.name), *self._in_language(value)]
        return [*lines, *self._bounded(value, query.test, query.bound, scope)]

    def _filter(self, query: algebra.Filter, node: str, scope: Scope) -> list[str]:
        lines, value = self._measured(query.source, query.measure, node, scope)
        return [*lines, *self._bounded(value, query.test, query.bound, scope)]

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
        best, rivals = self._variable(extreme.lower()), [*rivals, *_on_any(others)]
        column, groups = f"({extreme}({_chosen(others, lambda s: s.key)}) AS {best})", keys
        # Virtuoso joins fast on =, but beside an OPTIONAL cannot compile it between aggregates.
        sign = {"MAX": ">=", "MIN": "<="}[extreme] if by_scalar and not others[1:] else "="
        if others[1:]:
            groups = [*keys, self._variable("scale")]
            rivals.append(
                f"BIND({_chosen(others, lambda s: SCALES.index(s.name))} AS {groups[-1]})"
            )
        return [
            *subquery([*keys, column], rivals, groups),
            *lines,
            *_on_any(scales),
            f"FILTER({_chosen(scales, lambda s: s.key)} {sign} {best})",
        ]

    def _extremes(self, query: Rank, node: str, scope: Scope) -> list[str]:
        def rows(member: str) -> tuple[list[str], Value]:
            return self._measured(query.source, query.measure, member, scope)

        rival, by_scalar = self._node(query.source), path_of(query.measure) is None
        return self._best(
            rows, extreme_of(query), node, rival, scope.keys(query), by_scalar=by_scalar
        )

    def _placed(self, order: Rank, node: str, scope: Scope) -> tuple[list[str], Place]:
        """Binds `node` once to each member that has a value, with the place of its first."""

        def rows() -> tuple[list[str], Value]:
            return self._measured(order.source, order.measure, node, scope)

        return self._first_place(rows, [*scope.keys(order), node], descending=order.descending)

    def _first(self, order: Rank, node: str, scope: Scope) -> list[str]:
        rival, keys = self._node(order), scope.keys(order)
        (rivals, other), (lines, own) = (self._placed(order, n, scope) for n in (rival, node))
        sign, last = (">", "MIN") if order.descending else ("<", "MAX")
        if not (keys or own.scale):
            limit = f"ORDER BY {direction_of(order)}({other.key}) LIMIT {order.keep}"
            top = [*rivals[:-1], f"{rivals[-1].removesuffix('}')}{limit} }}"]
            cut = self._variable("last")
            cutting = subquery([f"({last}({other.key}) AS {cut})"], top)
            return [*cutting, *lines, f"FILTER({own.key} {sign}= {cut})"]
        # LIMIT cannot apply to each group or scale, so those ahead of each member are counted.
        ahead = f"{other.key} {sign} {own.key}"
        if own.scale:
            ahead = f"IF({other.scale} = {own.scale}, {ahead}, {other.scale} < {own.scale})"
        few = f"HAVING (SUM(IF({ahead}, 1, 0)) < {order.keep})"
        return subquery([*keys, node], [*lines, *rivals], [*keys, node], few)

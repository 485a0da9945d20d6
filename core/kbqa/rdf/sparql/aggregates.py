"""Patterns for counts and the other aggregates."""

from abc import ABC

from kbqa import algebra
from kbqa.algebra import Aggregate, Query, Rank, groups_of, path_of, walk
from kbqa.rdf.sparql.measures import Rows, Scope
from kbqa.rdf.sparql.plain import Value
from kbqa.rdf.sparql.ranks import Ranks, on_any
from kbqa.rdf.sparql.subqueries import branch, group, may_repeat, subquery


def _spelling(value: Value) -> str:
    """A text that no other literal has."""
    name = value.name
    tag = f'IF(LANG({name}) = "", STR(DATATYPE({name})), LANG({name}))'
    return f'CONCAT(STR({name}), " ", {tag})'


def _needs_grouping(query: Query) -> bool:
    return any(
        isinstance(part, Aggregate | algebra.Calculate | algebra.Apply)
        or (isinstance(part, Rank) and part.keep != "all")
        for part in walk(query)
    )


class Aggregates(Ranks, ABC):
    def _count(self, query: Aggregate, node: str, scope: Scope) -> list[str]:
        if groups_of(query.source):
            lines, _ = self._measured_groups(query.source, query.measure)
            return subquery([f"(COUNT(*) AS {node})"], lines)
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
        self, query: Aggregate, node: str, scope: Scope, *, or_unbound: bool = False
    ) -> list[str]:
        """With `or_unbound`, a MIN or a MAX of nothing still has a row."""
        keys, operator, member = scope.keys(query), query.function, self._node(query.source)

        def rows() -> tuple[list[str], Value]:
            return self._values_of(query, member, scope)

        if operator == "MEDIAN":
            return self._median(rows, keys, node)
        lines, value = rows()
        scales = value.scales()
        if operator in ("SUM", "AVG"):
            scales = value.summands()
        elif scales and (scales[0].name == "text" or not value.is_own_key):
            return self._first_value(rows, keys, node, operator, or_unbound=or_unbound)
        lines = [*lines, *on_any(scales)]
        column = f"({operator}({scales[0].key if scales else 0}) AS {node})"
        if or_unbound:
            return subquery([*keys, column], lines, keys)
        return self._of_some(column, lines, keys, value.name)

    def _of_some(self, column: str, lines: list[str], keys: list[str], value: str) -> list[str]:
        """An aggregate that has no row if there is no value."""
        if keys:
            return subquery([*keys, column], lines, keys)
        # Virtuoso takes no HAVING without a GROUP BY.
        count = self._variable("count")
        return [*subquery([column, f"(COUNT({value}) AS {count})"], lines), f"FILTER({count} > 0)"]

    def _values_of(self, query: Aggregate, member: str, scope: Scope) -> tuple[list[str], Value]:
        """Unless it is a MIN or a MAX, each member brings each of its values once."""
        source, measure = query.source, query.measure
        if groups_of(source):
            return self._measured_groups(source, measure)
        if path := path_of(measure):
            value = self._end_of(path)
            lines = self._members(source, member, scope) + self._chain(member, path, value.name)
            lines += self._in_language(value)
        else:
            lines, value = self._measured(source, measure, member, scope)
        columns = [*dict.fromkeys([*scope.keys(query), member, value.name])]
        if query.function not in ("MIN", "MAX") and may_repeat(lines, columns):
            lines = subquery(["DISTINCT", *columns], lines)
        return lines, value

    def _median(self, rows: Rows, keys: list[str], node: str) -> list[str]:
        """The middle numbers have no more than half of all on either side of them."""

        def numbers(name: str, *distinct: str) -> list[str]:
            lines, value = rows()
            scale = value.scale("number")
            column = f"({scale.key if scale else 0} AS {name})"
            return subquery([*distinct, *keys, column], [*lines, *on_any([scale] if scale else [])])

        middle, other = self._variable("middle"), self._variable("other")
        halves = (f"2 * SUM(IF({other} {sign} {middle}, 1, 0)) <= COUNT(*)" for sign in "<>")
        pairs, columns = [*numbers(middle, "DISTINCT"), *numbers(other)], [*keys, middle]
        lines = subquery(columns, pairs, columns, f"HAVING ({' && '.join(halves)})")
        return self._of_some(
            f"((MIN({middle}) + MAX({middle})) / 2e0 AS {node})", lines, keys, middle
        )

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

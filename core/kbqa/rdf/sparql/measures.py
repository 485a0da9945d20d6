"""Patterns that measure each member of a set, and that test those values."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from kbqa import algebra
from kbqa.algebra import Query, Rank, Type, is_count, is_open, path_of, type_of, value_in, walk
from kbqa.rdf.sparql.edges import Edges
from kbqa.rdf.sparql.plain import Value, pair_test
from kbqa.rdf.sparql.subqueries import subquery


class Scope(NamedTuple):
    """What a `Member` stands for: `member`, one of `domain`, whose own is that of `outer`.

    The pattern of a query with a `Member` binds `member` itself, so it may stand in a subquery.
    If the domain is groups, `member` has a variable for each key, with spaces between them.
    """

    member: str = ""
    domain: Query | None = None
    outer: "Scope | None" = None

    @property
    def type(self) -> Type:
        return type_of(self.domain, self.outer.type) if self.domain and self.outer else Type()

    @property
    def is_group(self) -> bool:
        return isinstance(self.domain, algebra.Groups)

    def keys(self, query: Query) -> list[str]:
        """What a subquery about the query is grouped by."""
        return self.member.split() * is_open(query)


Rows = Callable[[], tuple[list[str], Value]]


def _widened(query: Query) -> Query:
    """A set that holds this one, and is cheaper to repeat."""
    narrows = isinstance(query, algebra.Filter | algebra.Compare | Rank)
    return _widened(query.inputs()[0]) if narrows else query


def binds_members(measure: Query, source: Query) -> bool:
    """Whether the measure's pattern has a row for each member of `source`, and for no other."""
    is_own_domain = not is_open(source) and _widened(source) is source
    return is_count(measure) and is_open(measure) and is_own_domain


class Measures(Edges, ABC):
    @abstractmethod
    def _members(self, query: Query, node: str, scope: Scope) -> list[str]: ...

    @abstractmethod
    def _calculated(self, query: algebra.Calculate, node: str, scope: Scope) -> list[str]:
        """`node` must be new."""

    @abstractmethod
    def _membership(self, scope: Scope, node: str = "") -> list[str]:
        """Binds the keys of a scope's groups, and `node` to the members of each."""

    @abstractmethod
    def _measured_groups(self, source: Query, measure: Query) -> tuple[list[str], Value]:
        """One row for each group that has a value."""

    def _node(self, query: Query) -> str:
        """A new variable, named for a query's members."""
        for part in walk(query):
            if isinstance(part, algebra.Scan):
                return self._variable(part.id)
            if isinstance(part, algebra.Aggregate | algebra.Calculate):
                return self._variable(part.function.lower())
            if isinstance(part, algebra.Follow | algebra.Reach):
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
        if scope.is_group:
            return self._membership(scope)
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
        if isinstance(measure, algebra.Calculate):
            return self._calculated(measure, name, scope), value
        if isinstance(measure, algebra.Follow | algebra.Apply):
            return self._spoken_members(measure, name, scope), value
        return self._members(measure, name, scope), value

    def _measured(
        self, source: Query, measure: Query, node: str, scope: Scope
    ) -> tuple[list[str], Value]:
        """Binds `node` to the members, and a variable to their values."""
        lines, value = self._measure(measure, Scope(node, source, scope))
        if binds_members(measure, source):
            return [*lines, *self._in_language(self._value(node, type_of(source)))], value
        return [*self._spoken_members(source, node, scope), *lines], value

    def _bounded(self, value: Value, test: str, bound: Query, scope: Scope) -> list[str]:
        if literal := value_in(bound):
            return [f"FILTER({self._test(value, test, literal)})"]
        is_it = isinstance(bound, algebra.Member) and not scope.is_group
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

    def _compare(self, query: algebra.Compare, node: str, scope: Scope) -> list[str]:
        lines, value = self._measured(query.source, query.measure, node, scope)
        if literal := value_in(query.other):
            return [*lines, f"FILTER({self._test(value, query.test, literal)})"]
        more, other = self._measure(query.other, Scope(node, query.source, scope))
        return [*lines, *more, f"FILTER({pair_test(value, query.test, other)})"]

    def _apply(self, query: algebra.Apply, node: str, scope: Scope) -> list[str]:
        lines, value = self._measured(query.source, query.measure, self._node(query.source), scope)
        return subquery(["DISTINCT", *scope.keys(query), f"({value.name} AS {node})"], lines)

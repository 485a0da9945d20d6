"""Executes the queries that have a fast path, which are those of GrailQA's forms."""

from functools import cache, lru_cache

import numpy as np

from kbqa import algebra
from kbqa.algebra import Exclude, Query, entity_in, path_of, value_in
from kbqa.errors import FormError
from kbqa.forms import Chain, Entity, Literal, Relation, literals
from kbqa.forms.quantities import ValueFormat, clock_kind, read_clock
from kbqa.rdf.dialect import Dialect, blank_name
from kbqa_plugins.kbs.embedded.arrays import NOTHING, Ints, Mask, among, distinct, intersection
from kbqa_plugins.kbs.embedded.blanks import Blanks
from kbqa_plugins.kbs.embedded.index import GraphIndex
from kbqa_plugins.kbs.embedded.values import Values

_REMEMBERED_NAMES = 4096
_REMEMBERED_CLASSES = 64
_REMEMBERED_SETS = 64


class Executor:
    """Sets are sorted arrays of term numbers."""

    def __init__(self, index: GraphIndex, dialect: Dialect) -> None:
        self.index = index
        self._dialect = dialect
        self._spoken = np.array([dialect.speaks(tag) for tag in index.languages], dtype=bool)
        self._instances = index.step(dialect.type_predicate, reverse=True)
        self.values, self.blanks = Values(index), Blanks(index, dialect)
        self.node = lru_cache(_REMEMBERED_NAMES)(self._node)
        self._class_node = cache(self._node)
        self.steps = cache(self._steps)
        # A search grows forms from one another, and asks several things of each.
        self.members = lru_cache(_REMEMBERED_SETS)(self._members)
        self._class_members = lru_cache(_REMEMBERED_CLASSES)(self._instances_of)

    def _node(self, name: str) -> Ints:
        if blank_name(name):
            return self.blanks.nodes(name)
        return self.index.find(self._dialect.iri(name))

    def _instances_of(self, name: str) -> Ints:
        nodes = self.node(name)
        if below := self._dialect.subclasses.get(name):
            nodes = distinct(np.concatenate([nodes, *map(self._class_node, below)]))
        return self.index.follow(nodes, self._instances)

    def id(self, node: int) -> str:
        if node in self.index.blanks:
            return self.blanks.id(node)
        return self._dialect.id(self.index.iri(node))

    def _steps(self, relation: Relation) -> list[int | None]:
        ways = self._dialect.ways(relation)
        return [self.index.step(self._dialect.iri(way.id), way.reverse) for way in ways]

    def _follow(self, terms: Ints, relation: Relation) -> Ints:
        found = [self.index.follow(terms, step) for step in self.steps(relation)]
        return found[0] if len(found) == 1 else distinct(np.concatenate(found))

    def execute(self, query: Query) -> tuple[str, ...]:
        if isinstance(query, algebra.Aggregate):
            return (str(1 if _constant_in(query.source) else len(self.answers(query.source))),)
        if constant := _constant_in(query):
            return (self.written_text(constant),)
        return tuple(sorted({self.text(term) for term in self.answers(query).tolist()}))

    def written_text(self, term: Entity | Literal) -> str:
        """A constant as it stands in an answer, whether or not the graph has it."""
        if isinstance(term, Literal):
            return literals.plain_text(term)
        return self._dialect.answer(self._dialect.iri(term.id))

    def text(self, term: int) -> str:
        if term < self.index.literal_count:
            return literals.plain_text(self.index.literal(term))
        if term in self.index.blanks:
            return self.id(term)
        return self._dialect.answer(self.index.iri(term))

    def answers(self, query: Query) -> Ints:
        """The members, less literals in other languages."""
        terms = self.members(query)
        values = int(terms.searchsorted(self.index.literal_count))
        if not values:
            return terms
        return np.concatenate([self._in_language(terms[:values]), terms[values:]])

    def _in_language(self, values: Ints) -> Ints:
        return values[self.speaks(values)]

    def speaks(self, values: Ints) -> Mask:
        spoken: Mask = self._spoken[self.index.literal_languages[values]]
        return spoken

    def _members(self, query: Query) -> Ints:
        match query:
            case algebra.Follow(source, step):
                return self._follow(self.members(source), step)
            case algebra.Constant(term):
                return self.node(term.id) if isinstance(term, Entity) else self._equal_to(term)
            case algebra.Scan(name):
                return self._class_members(name)
            case algebra.Combine("intersection", left, right):
                return intersection(self.members(left), self.members(right))
            case Exclude(source, entities):
                terms = self.members(source)
                for name in entities:
                    for node in self.node(name):
                        terms = terms[terms != node]
                return terms
            case algebra.Lookup(path, test, algebra.Constant(Literal() as value)):
                if test == "eq":
                    return self._back(self._with_value(path[-1], value), path[:-1])
                return self._back(self._passing(path[-1], test, value), path[:-1])
            case algebra.Filter(source, or_missing=True):
                return self.passing_or_missing(self.members(source), query)
            case algebra.Rank(Exclude()):
                return self._extremes(query)
            case _:
                raise FormError(f"a query with {type(query).__name__} has no fast path.")

    def passing_or_missing(self, terms: Ints, query: algebra.Filter) -> Ints:
        (step,) = path_of(query.measure) or ()
        valued = np.concatenate([self.index.edges(terms, way)[0] for way in self.steps(step)])
        passing = self.members(algebra.Lookup((step,), query.test, query.bound))
        return terms[among(terms, passing) | ~np.isin(terms, valued)]

    def _back(self, terms: Ints, chain: Chain) -> Ints:
        for relation in reversed(chain):
            terms = self._follow(terms, relation.flipped())
        return terms

    def _passing(self, relation: Relation, operator: str, bound: Literal) -> Ints:
        found, value_format = [], self._dialect.value_format(relation)
        for starts, ends in map(self.index.all_edges, self.steps(relation)):
            valued = ends < self.index.literal_count
            found.append(
                starts[valued][self.values.passing(ends[valued], operator, bound, value_format)]
            )
        return distinct(np.concatenate(found))

    def _with_value(self, relation: Relation, value: Literal) -> Ints:
        kind = value.datatype and self._dialect.value_format(relation).kind
        if kind and _is_ordered(value, kind):
            found = self._passing(relation, "eq", value)
            if kind != "text":
                return found
            spelt = self._follow(self._spelt(value), relation.flipped())
            return distinct(np.concatenate([found, spelt]))
        return self._follow(self._equal_to(value), relation.flipped())

    def _extremes(self, query: algebra.Rank) -> Ints:
        path = path_of(query.measure)
        assert path
        terms = reached = self.members(query.source)
        for relation in path:
            reached = self._follow(reached, relation)
        values = reached[reached < self.index.literal_count]
        value_format = self._dialect.value_format(path[-1])
        winning = self.values.extremes(values, value_format, greatest=query.descending)
        return intersection(terms, self._back(winning, path))

    def _equal_to(self, literal: Literal) -> Ints:
        index = self.index
        date = literals.as_date(literal)
        number = literals.as_number(literal) if literal.datatype else None
        value = date.instant if date else number
        if value is None:
            return self._spelt(literal)
        bounds = [literals.equal_numbers(value, single=single) for single in (not date, False)]
        first = index.sorted_values.searchsorted(min(bounds[0].low, bounds[1].low))
        last = index.sorted_values.searchsorted(max(bounds[0].high, bounds[1].high), "right")
        near: Ints = np.sort(index.literals_by_value[first:last])
        return near[self.values.passing(near, "eq", literal, ValueFormat())]

    def _spelt(self, literal: Literal) -> Ints:
        index = self.index
        spelt = distinct(np.concatenate([*map(index.literals_spelt, literals.spellings(literal))]))
        if not literal.language:
            return self._in_language(spelt)
        if literal.language not in index.languages:
            return NOTHING
        tagged: Mask = index.literal_languages[spelt] == index.languages.index(literal.language)
        return spelt[tagged]


def _constant_in(query: Query) -> Entity | Literal | None:
    """The one answer, if it is written out. A blank node's id may stand for several."""
    source = query.source if isinstance(query, Exclude) else query
    name = entity_in(source)
    return Entity(name) if name and not blank_name(name) else value_in(source)


def _is_ordered(value: Literal, kind: str) -> bool:
    if clock_kind(value):
        return clock_kind(value) == kind and read_clock(value, kind) is not None
    return literals.as_number(value) is not None or literals.as_date(value) is not None

"""Executes classic forms on the index."""

from functools import cache, lru_cache
from typing import assert_never

import numpy as np

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Dialect, Form, Literal, Relation, literals
from kbqa.forms.dialect import blank_name
from kbqa.forms.quantities import Reading, clock_kind, read_clock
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
        self._members_on = lru_cache(_REMEMBERED_SETS)(lambda _day, form: self._members(form))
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

    def execute(self, form: Form) -> tuple[str, ...]:
        if isinstance(form, forms.Count):
            is_one = isinstance(form.operand, forms.Entity) and not blank_name(form.operand.id)
            return (str(1 if is_one else len(self.answers(form.operand))),)
        if isinstance(form, forms.Entity) and not blank_name(form.id):
            return (self._dialect.answer(self._dialect.iri(form.id)),)
        if isinstance(form, Literal):
            return (literals.plain_text(form),)
        return tuple(sorted({self.text(term) for term in self.answers(form).tolist()}))

    def text(self, term: int) -> str:
        if term < self.index.literal_count:
            return literals.plain_text(self.index.literal(term))
        if term in self.index.blanks:
            return self.id(term)
        return self._dialect.answer(self.index.iri(term))

    def answers(self, form: Form) -> Ints:
        """The members, less named entities and literals in other languages."""
        if isinstance(form, forms.Entity):
            return self.members(form)
        terms = self._unnamed_members(form)
        values = int(terms.searchsorted(self.index.literal_count))
        if not values:
            return terms
        return np.concatenate([self._in_language(terms[:values]), terms[values:]])

    def _in_language(self, values: Ints) -> Ints:
        return values[self.speaks(values)]

    def speaks(self, values: Ints) -> Mask:
        spoken: Mask = self._spoken[self.index.literal_languages[values]]
        return spoken

    def _unnamed_members(self, form: Form) -> Ints:
        terms = self.members(form)
        for name in forms.entities_of(form):
            for node in self.node(name):
                terms = terms[terms != node]
        return terms

    def members(self, form: Form) -> Ints:
        """Remembered for a day, since NOW moves on under a running server."""
        return self._members_on(self._dialect.now, form)

    def _members(self, form: Form) -> Ints:
        match form:
            case forms.Entity(name):
                return self.node(name)
            case forms.Class(name):
                return self._class_members(name)
            case forms.Join(relation, Literal() as value) if value.datatype:
                return self._with_value(relation, value)
            case forms.Join(relation, operand):
                return self._follow(self.members(operand), relation.flipped())
            case forms.And(left, right):
                return intersection(self.members(left), self.members(right))
            case Literal():
                return self._equal_to(form)
            case forms.Comparison(operator, chain, value):
                return self._back(self._passing(chain[-1], operator, value), chain[:-1])
            case forms.Superlative():
                return self._extremes(form)
            case forms.During(operand, relation, when):
                return self.during(self.members(operand), relation, when)
            case forms.Count():
                raise FormError("COUNT is no set of things.")
            case _ if isinstance(form, forms.Extension):
                raise FormError(f"{form.function or 'IT'} is not one of GrailQA's operators.")
            case _:
                assert_never(form)

    def during(self, terms: Ints, relation: Relation, when: str) -> Ints:
        for test in literals.overlap_tests(relation, when, self._dialect.now):
            steps = self.steps(test.chain[0])
            dated = np.concatenate([self.index.edges(terms, step)[0] for step in steps])
            terms = terms[among(terms, self.members(test)) | ~np.isin(terms, dated)]
        return terms

    def _back(self, terms: Ints, chain: Chain) -> Ints:
        for relation in reversed(chain):
            terms = self._follow(terms, relation.flipped())
        return terms

    def _passing(self, relation: Relation, operator: str, bound: Literal) -> Ints:
        found, reading = [], self._dialect.reading(relation)
        for starts, ends in map(self.index.all_edges, self.steps(relation)):
            valued = ends < self.index.literal_count
            found.append(
                starts[valued][self.values.passing(ends[valued], operator, bound, reading)]
            )
        return distinct(np.concatenate(found))

    def _with_value(self, relation: Relation, value: Literal) -> Ints:
        kind = self._dialect.reading(relation).kind
        if kind and _is_ordered(value, kind):
            found = self._passing(relation, "eq", value)
            if kind != "text":
                return found
            spelt = self._follow(self._spelt(value), relation.flipped())
            return distinct(np.concatenate([found, spelt]))
        return self._follow(self._equal_to(value), relation.flipped())

    def _extremes(self, form: forms.Superlative) -> Ints:
        terms = reached = self._unnamed_members(form.operand)
        for relation in form.chain:
            reached = self._follow(reached, relation)
        values, reading = (
            reached[reached < self.index.literal_count],
            self._dialect.reading(form.chain[-1]),
        )
        winning = self.values.extremes(values, form.operator, reading)
        return intersection(terms, self._back(winning, form.chain))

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
        return near[self.values.passing(near, "eq", literal, Reading())]

    def _spelt(self, literal: Literal) -> Ints:
        index = self.index
        spelt = distinct(np.concatenate([*map(index.literals_spelt, literals.spellings(literal))]))
        if not literal.language:
            return self._in_language(spelt)
        if literal.language not in index.languages:
            return NOTHING
        tagged: Mask = index.literal_languages[spelt] == index.languages.index(literal.language)
        return spelt[tagged]


def _is_ordered(value: Literal, kind: str) -> bool:
    if clock_kind(value):
        return clock_kind(value) == kind and read_clock(value, kind) is not None
    return literals.as_number(value) is not None or literals.as_date(value) is not None

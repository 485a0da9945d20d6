"""Executes logical forms on the index."""

from functools import lru_cache
from typing import assert_never

import numpy as np

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Dialect, Form, Literal, Relation, literals
from kbqa_plugins.kbs.embedded.arrays import NOTHING, Ints, Mask, among, distinct, intersection
from kbqa_plugins.kbs.embedded.index import DATE, NUMBER, SINGLE, TEXT, GraphIndex

_REMEMBERED_NAMES = 4096


class Executor:
    """Sets are sorted arrays of term numbers."""

    def __init__(self, index: GraphIndex, dialect: Dialect) -> None:
        self._index = index
        self._dialect = dialect
        self._spoken = np.array([dialect.speaks(tag) for tag in index.languages], dtype=bool)
        self._instances = index.step(dialect.type_predicate, reverse=True)
        self.node = lru_cache(_REMEMBERED_NAMES)(lambda name: index.find(dialect.iri(name)))

    def step(self, relation: Relation) -> int | None:
        return self._index.step(self._dialect.iri(relation.id), relation.reverse)

    def execute(self, form: Form) -> tuple[str, ...]:
        if isinstance(form, forms.Count):
            is_one = isinstance(form.operand, forms.Entity)
            return (str(1 if is_one else len(self.answers(form.operand))),)
        if isinstance(form, forms.Entity):
            return (self._dialect.answer(self._dialect.iri(form.id)),)
        if isinstance(form, Literal):
            return (literals.plain_text(form),)
        return tuple(sorted({self._text(term) for term in self.answers(form).tolist()}))

    def _text(self, term: int) -> str:
        if term < self._index.literal_count:
            return literals.plain_text(self._index.literal(term))
        return self._dialect.answer(self._index.iri(term))

    def answers(self, form: Form) -> Ints:
        """The members, less named entities and literals in other languages."""
        if isinstance(form, forms.Entity):
            return self.members(form)
        terms = self._unnamed_members(form)
        values = int(terms.searchsorted(self._index.literal_count))
        if not values:
            return terms
        return np.concatenate([self._in_language(terms[:values]), terms[values:]])

    def _in_language(self, values: Ints) -> Ints:
        kept: Ints = values[self._spoken[self._index.literal_languages[values]]]
        return kept

    def _unnamed_members(self, form: Form) -> Ints:
        terms = self.members(form)
        for name in forms.entities_of(form):
            for node in self.node(name):
                terms = terms[terms != node]
        return terms

    def members(self, form: Form) -> Ints:
        match form:
            case forms.Entity(name):
                return self.node(name)
            case forms.Class(name):
                nodes = self.node(name)
                if below := self._dialect.subclasses.get(name):
                    nodes = distinct(np.concatenate([nodes, *map(self.node, below)]))
                return self._index.follow(nodes, self._instances)
            case forms.Join(relation, operand):
                return self._index.follow(self.members(operand), self.step(relation.flipped()))
            case forms.And(left, right):
                return intersection(self.members(left), self.members(right))
            case Literal():
                return self._equal_to(form)
            case forms.Comparison(operator, chain, value):
                starts, ends = self._index.all_edges(self.step(chain[-1]))
                valued = ends < self._index.literal_count
                passing = starts[valued][self._passes(ends[valued], operator, value)]
                return self._back(distinct(passing), chain[:-1])
            case forms.Superlative():
                return self._extremes(form)
            case forms.During(operand, relation, when):
                terms = self.members(operand)
                for test in literals.overlap_tests(relation, when):
                    dated = self._index.edges(terms, self.step(test.chain[0]))[0]
                    terms = terms[among(terms, self.members(test)) | ~np.isin(terms, dated)]
                return terms
            case forms.Count():
                raise FormError("COUNT can only be the outermost operator.")
            case _:
                assert_never(form)

    def _back(self, terms: Ints, chain: Chain) -> Ints:
        for relation in reversed(chain):
            terms = self._index.follow(terms, self.step(relation.flipped()))
        return terms

    def _extremes(self, form: forms.Superlative) -> Ints:
        """Numbers and dates do not compare with each other, so each kind has its own extreme."""
        terms = reached = self._unnamed_members(form.operand)
        for relation in form.chain:
            reached = self._index.follow(reached, self.step(relation))
        reached = reached[reached < self._index.literal_count]
        kinds, values = self._index.literal_kinds[reached], self._index.literal_values[reached]
        winning = np.zeros(len(reached), dtype=bool)
        for of_kind in (kinds >= DATE, (kinds > TEXT) & (kinds < DATE)):
            if of_kind.any():
                extreme = np.max if form.operator == "ARGMAX" else np.min
                winning |= of_kind & (values == extreme(values[of_kind]))
        return intersection(terms, self._back(reached[winning], form.chain))

    def _equal_to(self, literal: Literal) -> Ints:
        index = self._index
        date = literals.as_date(literal)
        number = literals.as_number(literal) if literal.datatype else None
        value = date.instant if date else number
        if value is not None:
            bounds = [literals.equal_numbers(value, single=single) for single in (not date, False)]
            first = index.sorted_values.searchsorted(min(bounds[0].low, bounds[1].low))
            last = index.sorted_values.searchsorted(max(bounds[0].high, bounds[1].high), "right")
            near: Ints = np.sort(index.literals_by_value[first:last])
            return near[self._passes(near, "eq", literal)]
        spelt = distinct(np.concatenate([*map(index.literals_spelt, literals.spellings(literal))]))
        if not literal.language:
            return self._in_language(spelt)
        if literal.language not in index.languages:
            return NOTHING
        tagged: Mask = index.literal_languages[spelt] == index.languages.index(literal.language)
        return spelt[tagged]

    def _passes(self, terms: Ints, operator: str, literal: Literal) -> Mask:
        kinds, values = self._index.literal_kinds[terms], self._index.literal_values[terms]
        if date := literals.as_date(literal):
            fits = kinds == DATE + date.precision if operator == "eq" else kinds >= DATE
            return _both(fits, values, operator, literals.Interval(date.instant, date.instant))
        number = literals.as_number(literal)
        if number is None:
            raise FormError(f"a comparison needs a number or a date, not '{literal.text}'.")
        single, other = (
            _both(kinds == kind, values, operator, literals.equal_numbers(number, single=single))
            for kind, single in ((SINGLE, True), (NUMBER, False))
        )
        return single | other


def _both(fits: Mask, values: np.ndarray, operator: str, equal: literals.Interval) -> Mask:
    """Of the right kind, and on the right side of the values that count as equal."""
    below, above = values < equal.low, values > equal.high
    tests = {"lt": below, "le": ~above, "gt": above, "ge": ~below, "eq": ~(below | above)}
    passing: Mask = fits & tests[operator]
    return passing

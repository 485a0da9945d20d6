"""The pattern of any set."""

import itertools
from collections.abc import Mapping
from typing import assert_never

from kbqa import algebra
from kbqa.algebra import (
    Combine,
    Exclude,
    Query,
    Type,
    entity_in,
    has_fast_path,
    is_count,
    is_open,
    lower,
    path_of,
    type_of,
    value_in,
    walk,
)
from kbqa.errors import FormError
from kbqa.forms import Entity, Form, Literal, literals
from kbqa.forms.dates import period_kind
from kbqa.forms.terms import Term
from kbqa.rdf.dialect import Mark, blank_marks, blank_name, predicate_steps
from kbqa.rdf.sparql.groups import Grouping
from kbqa.rdf.sparql.measures import Scope
from kbqa.rdf.sparql.names import iri_term
from kbqa.rdf.sparql.plain import Value
from kbqa.rdf.sparql.ranks import extreme_of
from kbqa.rdf.sparql.subqueries import block, branch, group, subquery
from kbqa.rdf.sparql.values import scales, string

_OUTERMOST = Scope()


def _plain_entity(query: Query) -> str:
    """The id, if the query is one thing that SPARQL has a term for."""
    return "" if blank_name(name := entity_in(query)) else name


class Patterns(Grouping):
    """Writes graph patterns that never share a variable by accident."""

    def answers(self, query: Query, node: str) -> list[str]:
        """Binds `node` to the answers: the members, less text in other languages."""
        if isinstance(query, algebra.Aggregate) and has_fast_path(query):
            counted = self._node(query.source)
            head = f"{{ SELECT (COUNT(DISTINCT {counted}) AS {node}) WHERE {{"
            return block(head, self.answers(query.source, counted), "} }")
        if not isinstance(query, Exclude):
            return self._spoken_members(query, node, _OUTERMOST)
        if literal := value_in(query.source):
            return [f"BIND({string(literals.plain_text(literal))} AS {node})"]
        if entity_in(query.source):
            return self._members(query, node, _OUTERMOST)
        value = self._value(node, type_of(query) if self._plain else Type())
        return [*self._members(query, node, _OUTERMOST), *self._in_language(value)]

    def members(self, form: Form, node: str, terms: Mapping[str, Term] | None = None) -> list[str]:
        """Binds `node` to what a form denotes, named entities too. For a value, tests `node`."""
        if isinstance(form, Literal):
            return [f"FILTER({self._test(self._value(node, Type()), 'eq', form)})"]
        query = lower(form, self._dialect.now, terms)
        return self._members(query.source if isinstance(query, Exclude) else query, node, Scope())

    def _members(self, query: Query, node: str, scope: Scope) -> list[str]:
        match query:
            case algebra.Scan(name):
                return self._instances(name, node)
            case algebra.Constant(term):
                return self._constant(term, node)
            case algebra.Member() if scope.is_group:
                return self._membership(scope, node)
            case algebra.Member():
                # The copy lets this pattern fail, inside an OPTIONAL, while the member stays bound.
                head = f"{{ SELECT DISTINCT {scope.member} ({scope.member} AS {node}) WHERE {{"
                return block(head, self._domain(scope, scope.member), "} }")
            case algebra.Lookup():
                return self._lookup(query, node, scope)
            case algebra.Follow() | algebra.Reach():
                return self._follow(query, node, scope)
            case algebra.Apply():
                return self._apply(query, node, scope)
            case algebra.Calculate():
                lines = self._calculated(query, node, scope)
                return group("", lines) if lines[-1].startswith("BIND") else lines
            case algebra.Compare():
                return self._compare(query, node, scope)
            case Combine("intersection", left, right):
                return [*self._members(left, node, scope), *self._members(right, node, scope)]
            case Combine("union"):
                return self._union(query, node, scope)
            case Combine():
                return self._difference(query, node, scope)
            case algebra.Filter(source, or_missing=True):
                return [*self._members(source, node, scope), self._missing_or(query, node, scope)]
            case algebra.Filter():
                return self._filter(query, node, scope)
            case algebra.Rank(source, keep="all"):
                return self._members(source, node, scope)
            case algebra.Rank(Exclude()):
                return self._superlative(query, node)
            case algebra.Rank(keep="extremes"):
                return self._extremes(query, node, scope)
            case algebra.Rank():
                return self._first(query, node, scope)
            case algebra.Aggregate():
                return (self._count if is_count(query) else self._aggregate)(query, node, scope)
            case Exclude(source, entities):
                others = [self._other_than(name, node) for name in entities]
                return [*self._members(source, node, scope), *others]
            case algebra.Project() | algebra.Exists():
                raise FormError("TABLE, ROW and ASK can only be the outermost operator.")
            case algebra.Groups() | algebra.Key():
                raise FormError("a GROUP gives a table, and cannot stand where a set does.")
            case _:
                assert_never(query)

    def _instances(self, name: str, node: str) -> list[str]:
        has_type = f"{node} {self._predicate(self._dialect.type_predicate)}"
        if below := self._dialect.subclasses.get(name):
            any_class, listed = self._variable("class"), " ".join(map(self.term, (name, *below)))
            return [f"VALUES {any_class} {{ {listed} }}", f"{has_type} {any_class} ."]
        return [f"{has_type} {self.term(name)} ."]

    def _constant(self, term: Entity | Literal, node: str) -> list[str]:
        if isinstance(term, Literal):
            text = string(term.text)
            is_typed = term.datatype and not period_kind(term)
            text = f"STRDT({text}, {iri_term(term.datatype)})" if is_typed else text
            text = f"STRLANG({text}, {string(term.language)})" if term.language else text
            return [f"{{ SELECT ({text} AS {node}) WHERE {{ }} }}"]
        if not (text := blank_name(term.id)):
            return [f"VALUES {node} {{ {self.term(term.id)} }}"]
        label = self._variable("name")
        test = f"FILTER(isBlank({node}) && STR({label}) = {string(text)})"
        marked = (self._marked(node, mark) for mark in blank_marks(term.id)[0])
        return [self.named(node, label), test, *itertools.chain(*marked)]

    def _marked(self, node: str, mark: Mark) -> list[str]:
        steps = predicate_steps(mark.predicate)
        ends, lines = [self._variable(iri) for iri, _ in steps], []
        for (iri, reverse), near, far in zip(steps, [node, *ends], ends, strict=False):
            first, second = (far, near) if reverse else (near, far)
            lines.append(f"{first} {self._predicate(iri)} {second} .")
        tests = [f"isBlank({between})" for between in ends[:-1]]
        tests.append(f"STR({ends[-1]}) = {string(mark.text)}")
        return [*lines, f"FILTER({' && '.join(tests)})"]

    def _other_than(self, name: str, node: str) -> str:
        if blank_name(name):
            return f"FILTER NOT EXISTS {{ {' '.join(self._constant(Entity(name), node))} }}"
        return f"FILTER({node} != {self.term(name)})"

    def _lookup(self, query: algebra.Lookup, node: str, scope: Scope) -> list[str]:
        if not (literal := value_in(query.bound)):
            return self._lookup_of_set(query, node, scope)
        if query.test in algebra.TEXT_TESTS:
            return self._text_test(node, query.path, query.test, literal.text)
        if query.test in algebra.DATE_TESTS:
            return self._date_test(node, query.path, query.test, literal.text)
        return self._passing(node, query.path, query.test, literal)

    def _follow(self, query: algebra.Follow | algebra.Reach, node: str, scope: Scope) -> list[str]:
        source, step, lines = query.source, query.step, list[str]()
        if isinstance(source, algebra.Member) and not scope.is_group:
            start = scope.member
        elif name := _plain_entity(source):
            start = self.term(name)
        else:
            start = self._variable(step.id) if step.reverse else self._node(source)
            lines = self._members(source, start, scope)
        if isinstance(query, algebra.Reach):
            return [*lines, *self._repeated(start, step, node)]
        return [*lines, self.edge(node, step.flipped(), start)]

    def _union(self, query: Combine, node: str, scope: Scope) -> list[str]:
        choices = [p for p in walk(query) if not isinstance(p, Combine) or p.operation != "union"]
        if all(named := dict.fromkeys(map(_plain_entity, choices))):
            return [f"VALUES {node} {{ {' '.join(map(self.term, named))} }}"]
        pattern = self._for_each if is_open(query) else self._members
        left, right = (pattern(side, node, scope) for side in query.inputs())
        variables = [*scope.keys(query), node]
        return [*branch("", left, variables), *branch("UNION", right, variables)]

    def _difference(self, query: Combine, node: str, scope: Scope) -> list[str]:
        kept = (self._for_each if is_open(query) else self._members)(query.left, node, scope)
        if name := _plain_entity(query.right):
            return [*kept, self._other_than(name, node)]
        lines = self._members(query.right, node, scope)
        if not any(line.startswith(("VALUES", "{", "MINUS")) for line in lines):
            return [*kept, *group("MINUS", lines)]
        # Virtuoso loses the link to the outer pattern if a MINUS holds more than edges and tests.
        keys, count = [*scope.keys(query.right), node], self._variable("excluded")
        excluded = subquery([*keys, f"(COUNT(*) AS {count})"], lines, keys)
        return group("", [*kept, *group("OPTIONAL", excluded), f"FILTER(!BOUND({count}))"])

    def _missing_or(self, query: algebra.Filter, node: str, scope: Scope) -> str:
        path = path_of(query.measure)
        assert path
        present = " ".join(self._chain(node, path, self._variable(path[-1].id)))
        passing = " ".join(self._lookup(algebra.Lookup(path, query.test, query.bound), node, scope))
        return f"FILTER(NOT EXISTS {{ {present} }} || EXISTS {{ {passing} }})"

    def _superlative(self, query: algebra.Rank, node: str) -> list[str]:
        """Of a classic form. It needs no knowledge of how the values are stored."""
        path, extreme = path_of(query.measure), extreme_of(query)
        assert path

        def rows(member: str) -> tuple[list[str], Value]:
            value = self._end_of(path)
            lines = self._members(query.source, member, _OUTERMOST)
            return [*lines, *self._chain(member, path, value.name)], value

        def ranked(member: str) -> tuple[list[str], str, str]:
            lines, value = rows(member)
            usual, *others = listed = scales(value.name, value.value_format, cast=value.casts_dates)
            key, name = usual.key, string(usual.name)
            for scale in others:
                key = f"IF({scale.holds}, {scale.key}, {key})"
                name = f"IF({scale.holds}, {string(scale.name)}, {name})"
            return [*lines, f"FILTER({' || '.join(scale.holds for scale in listed)})"], key, name

        if self._value("", Type(step=path[-1])).plain_scale:
            return self._best(rows, extreme, node, self._node(query.source), [])
        best, kind = self._variable("best"), self._variable("scale")
        rivals, rival_key, rival_kind = ranked(self._node(query.source))
        lines, key, _ = ranked(node)
        head = f"{{ SELECT ({extreme}({rival_key}) AS {best}) WHERE {{"
        return [
            *block(head, [*rivals, f"BIND({rival_kind} AS {kind})"], f"}} GROUP BY {kind} }}"),
            *lines,
            f"FILTER({key} = {best})",
        ]

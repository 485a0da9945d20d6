"""Translation of logical forms into standard SPARQL 1.1."""

import itertools
import re
from typing import assert_never

from kbqa.errors import FormError
from kbqa.forms import literals, tree
from kbqa.forms.dialect import Dialect, blank_name, predicate_steps
from kbqa.forms.literals import XSD
from kbqa.forms.quantities import Reading
from kbqa.forms.sparql_values import ordered_test, scales, string
from kbqa.forms.tree import Chain, Form, Literal, Relation

__all__ = ["PROLOGUE", "Patterns", "iri_term", "to_sparql"]

PROLOGUE = f"PREFIX xsd: <{XSD}>\n"
"""The prefixes that patterns rely on."""
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def to_sparql(form: Form, dialect: Dialect) -> str:
    """A query whose one column, `?x`, holds the form's answers."""
    counted = isinstance(form, tree.Count)
    lines = Patterns(dialect).answers(form.operand if isinstance(form, tree.Count) else form, "?x0")
    head = "SELECT (COUNT(DISTINCT ?x0) AS ?x)" if counted else "SELECT DISTINCT (?x0 AS ?x)"
    return PROLOGUE + "\n".join([f"{head} WHERE {{", *_indent(lines), "}"])


def iri_term(iri: str) -> str:
    """An IRI as a SPARQL term, escaped so that it cannot end early."""
    if iri.startswith("_:"):
        raise FormError(f"SPARQL cannot name the blank node {iri}. Reach it through a relation.")
    return "<" + _NOT_IN_IRI.sub(lambda match: f"%{ord(match[0]):02X}", iri) + ">"


def _indent(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class Patterns:
    """Writes graph patterns that never share a variable by accident."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._numbers = itertools.count(1)

    def _variable(self) -> str:
        return f"?x{next(self._numbers)}"

    def term(self, name: str) -> str:
        """An id as a SPARQL term."""
        return iri_term(self._dialect.iri(name))

    def answers(self, form: Form, node: str) -> list[str]:
        """Binds `node` to the answers: the members, less named entities and other languages."""
        if isinstance(form, Literal):
            return [f"BIND({string(literals.plain_text(form))} AS {node})"]
        if isinstance(form, tree.Entity):
            return self.members(form, node)
        spoken = f"FILTER(!isLiteral({node}) || {self.spoken(node)})"
        return [*self._unnamed_members(form, node), spoken]

    def spoken(self, value: str) -> str:
        """A test that a literal has no language, or the graph's."""
        languages = map(string, (self._dialect.language, *self._dialect.shared_languages))
        tests = " || ".join(f"langMatches(LANG({value}), {language})" for language in languages)
        return f'(LANG({value}) = "" || {tests})'

    def members(self, form: Form, node: str) -> list[str]:
        """Binds `node` to what the form denotes; for a literal, tests a bound `node`."""
        match form:
            case tree.Entity(name) if text := blank_name(name):
                label = self._variable()
                test = f"FILTER(isBlank({node}) && STR({label}) = {string(text)})"
                return [self.named(node, label), test]
            case tree.Entity(name):
                return [f"VALUES {node} {{ {self.term(name)} }}"]
            case tree.Class(name):
                has_type = f"{node} {iri_term(self._dialect.type_predicate)}"
                if below := self._dialect.subclasses.get(name):
                    any_class, listed = self._variable(), " ".join(map(self.term, (name, *below)))
                    return [f"VALUES {any_class} {{ {listed} }}", f"{has_type} {any_class} ."]
                return [f"{has_type} {self.term(name)} ."]
            case Literal():
                return [f"FILTER({self._test(node, 'eq', form, Reading())})"]
            case tree.And(left, right):
                return [*self.members(left, node), *self.members(right, node)]
            case tree.Join(relation, Literal() as value):
                return self._passing(node, (relation,), "eq", value)
            case tree.Join(relation, tree.Entity(name)) if not blank_name(name):
                return self._chain(node, (relation,), self.term(name))
            case tree.Join(relation, operand):
                other = self._variable()
                return [*self.members(operand, other), *self._chain(node, (relation,), other)]
            case tree.Comparison(operator, chain, literal):
                return self._passing(node, chain, operator, literal)
            case tree.Superlative():
                return self._superlative(form, node)
            case tree.During(operand, relation, when):
                tests = literals.overlap_tests(relation, when)
                return [*self.members(operand, node), *(self._missing_or(node, t) for t in tests)]
            case tree.Count():
                raise FormError("COUNT can only be the outermost operator.")
            case _:
                assert_never(form)

    def _unnamed_members(self, form: Form, node: str) -> list[str]:
        named = [
            f"FILTER NOT EXISTS {{ {' '.join(self.members(tree.Entity(name), node))} }}"
            if blank_name(name)
            else f"FILTER({node} != {self.term(name)})"
            for name in tree.entities_of(form)
        ]
        return [*self.members(form, node), *named]

    def along(self, start: str, predicate: str, end: str) -> str:
        """The pattern for one of the dialect's name predicates, which may be a chain."""
        steps = predicate_steps(predicate)
        nodes = itertools.pairwise([start, *(self._variable() for _ in steps[1:]), end])
        return " . ".join(
            f"{far} {iri_term(iri)} {near}" if reverse else f"{near} {iri_term(iri)} {far}"
            for (iri, reverse), (near, far) in zip(steps, nodes, strict=True)
        )

    def named(self, node: str, name: str) -> str:
        """Binds `name` to each name of `node`."""
        ways = [f"{{ {self.along(node, way, name)} }}" for way in self._dialect.name_predicates]
        return " UNION ".join(ways) or "FILTER(false)"

    def _edge(self, near: str, step: Relation, far: str) -> str:
        ways = [
            f"{far} {self.term(way.id)} {near} ."
            if way.reverse
            else f"{near} {self.term(way.id)} {far} ."
            for way in self._dialect.ways(step)
        ]
        return ways[0] if len(ways) == 1 else " UNION ".join(f"{{ {way} }}" for way in ways)

    def _chain(self, start: str, chain: Chain, end: str) -> list[str]:
        nodes = itertools.pairwise([start, *(self._variable() for _ in chain[1:]), end])
        return [self._edge(near, step, far) for step, (near, far) in zip(chain, nodes, strict=True)]

    def _missing_or(self, node: str, test: tree.Comparison) -> str:
        present = " ".join(self._chain(node, test.chain, self._variable()))
        passing = " ".join(self.members(test, node))
        return f"FILTER(NOT EXISTS {{ {present} }} || EXISTS {{ {passing} }})"

    def _superlative(self, form: tree.Superlative, node: str) -> list[str]:
        def ranked(member: str) -> tuple[list[str], str, str]:
            value = self._variable()
            usual, *others = listed = scales(value, self._dialect.reading(form.chain[-1]))
            lines = [
                *self._unnamed_members(form.operand, member),
                *self._chain(member, form.chain, value),
                f"FILTER({' || '.join(scale.holds for scale in listed)})",
            ]
            key, name = usual.key, string(usual.name)
            for scale in others:
                key = f"IF({scale.holds}, {scale.key}, {key})"
                name = f"IF({scale.holds}, {string(scale.name)}, {name})"
            return lines, key, name

        best, kind = self._variable(), self._variable()
        rivals, rival_key, rival_kind = ranked(self._variable())
        lines, key, _ = ranked(node)
        return [
            f"{{ SELECT ({form.operator.removeprefix('ARG')}({rival_key}) AS {best}) WHERE {{",
            *_indent([*rivals, f"BIND({rival_kind} AS {kind})"]),
            f"}} GROUP BY {kind} }}",
            *lines,
            f"FILTER({key} = {best})",
        ]

    def _passing(self, node: str, chain: Chain, operator: str, bound: Literal) -> list[str]:
        value = self._variable()
        is_plain = operator == "eq" and not bound.datatype
        reading = Reading() if is_plain else self._dialect.reading(chain[-1])
        test = f"FILTER({self._test(value, operator, bound, reading)})"
        steps = self._chain(node, chain, value)
        return [test, *steps] if operator == "eq" else [*steps, test]

    def _test(self, value: str, operator: str, literal: Literal, reading: Reading) -> str:
        texts = " || ".join(f"STR({value}) = {string(s)}" for s in literals.spellings(literal))
        language = f"LCASE(LANG({value})) = {string(literal.language)}"
        wanted = language if literal.language else self.spoken(value)
        spelt = f"isLiteral({value}) && ({texts}) && {wanted}"
        ordered = ordered_test(value, operator, literal, reading)
        if ordered and operator == "eq" and reading.kind == "text":
            return f"({ordered}) || ({spelt})"
        return ordered or spelt

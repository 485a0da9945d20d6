"""Translation of logical forms into standard SPARQL 1.1."""

import itertools
import json
import re
from typing import assert_never

from kbqa.errors import FormError
from kbqa.forms import literals, tree
from kbqa.forms.dialect import Dialect
from kbqa.forms.literals import XSD, ZONE_PATTERN
from kbqa.forms.tree import Chain, Form, Literal

__all__ = ["PROLOGUE", "Patterns", "iri_term", "to_sparql"]

PROLOGUE = f"PREFIX xsd: <{XSD}>\n"
"""The prefixes that patterns rely on."""
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "="}
_DATE_TYPES = ", ".join(name.replace(XSD, "xsd:") for name in literals.DATE_TYPES)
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


def _string(text: str) -> str:
    # Some servers expand \u before they parse, even after an escaped backslash.
    pieces = [json.dumps(piece, ensure_ascii=False) for piece in re.split(r"(?<=\\)(?=[uU])", text)]
    return pieces[0] if len(pieces) == 1 else f"CONCAT({', '.join(pieces)})"


def _indent(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _is_number(value: str) -> str:
    return (
        f"((isNumeric({value}) && DATATYPE({value}) != xsd:boolean) || (DATATYPE({value}) = "
        f'xsd:string && REGEX(STR({value}), "^{literals.NUMBER_PATTERN}$")))'
    )


def _is_date(value: str) -> str:
    return f"DATATYPE({value}) IN ({_DATE_TYPES})"


def _first_instant(value: str) -> str:
    """SPARQL cannot order dates of different precisions, so each becomes a dateTime."""
    padded = f'CONCAT(REPLACE(STR({value}), "{ZONE_PATTERN}$", ""), "-01-01")'
    # Nothing follows "$1" in a replacement: some engines would take it for part of the name.
    day = f'CONCAT(REPLACE({padded}, "^(-?[0-9]+-[0-9][0-9]-[0-9][0-9]).*$", "$1"), "T00:00:00Z")'
    zoned = f'CONCAT(STR({value}), IF(REGEX(STR({value}), "{ZONE_PATTERN}$"), "", "Z"))'
    return f'xsd:dateTime(IF(CONTAINS(STR({value}), "T"), {zoned}, {day}))'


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
            return [f"BIND({_string(literals.plain_text(form))} AS {node})"]
        if isinstance(form, tree.Entity):
            return self.members(form, node)
        spoken = f"FILTER(!isLiteral({node}) || {self.spoken(node)})"
        return [*self._unnamed_members(form, node), spoken]

    def spoken(self, value: str) -> str:
        """A test that a literal has no language, or the graph's."""
        language = _string(self._dialect.language)
        return f'(LANG({value}) = "" || langMatches(LANG({value}), {language}))'

    def members(self, form: Form, node: str) -> list[str]:
        """Binds `node` to what the form denotes; for a literal, tests a bound `node`."""
        match form:
            case tree.Entity(name):
                return [f"VALUES {node} {{ {self.term(name)} }}"]
            case tree.Class(name):
                has_type = f"{node} {iri_term(self._dialect.type_predicate)}"
                if below := self._dialect.subclasses.get(name):
                    any_class, listed = self._variable(), " ".join(map(self.term, (name, *below)))
                    return [f"VALUES {any_class} {{ {listed} }}", f"{has_type} {any_class} ."]
                return [f"{has_type} {self.term(name)} ."]
            case Literal():
                return [f"FILTER({self._test(node, 'eq', form)})"]
            case tree.And(left, right):
                return [*self.members(left, node), *self.members(right, node)]
            case tree.Join(relation, tree.Entity(name)):
                return self._chain(node, (relation,), self.term(name))
            case tree.Join(relation, operand):
                other = self._variable()
                return [*self.members(operand, other), *self._chain(node, (relation,), other)]
            case tree.Comparison(operator, chain, literal):
                value = self._variable()
                test = self._test(value, operator, literal)
                return [*self._chain(node, chain, value), f"FILTER({test})"]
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
        named = [f"FILTER({node} != {self.term(name)})" for name in tree.entities_of(form)]
        return [*self.members(form, node), *named]

    def _chain(self, start: str, chain: Chain, end: str) -> list[str]:
        nodes = [start, *(self._variable() for _ in chain[1:]), end]
        return [
            f"{far} {self.term(step.id)} {near} ."
            if step.reverse
            else f"{near} {self.term(step.id)} {far} ."
            for step, (near, far) in zip(chain, itertools.pairwise(nodes), strict=True)
        ]

    def _missing_or(self, node: str, test: tree.Comparison) -> str:
        present = " ".join(self._chain(node, test.chain, self._variable()))
        passing = " ".join(self.members(test, node))
        return f"FILTER(NOT EXISTS {{ {present} }} || EXISTS {{ {passing} }})"

    def _superlative(self, form: tree.Superlative, node: str) -> list[str]:
        def ranked(member: str) -> tuple[list[str], str, str]:
            value = self._variable()
            lines = [
                *self._unnamed_members(form.operand, member),
                *self._chain(member, form.chain, value),
                f"FILTER({_is_number(value)} || {_is_date(value)})",
            ]
            key = f"IF({_is_date(value)}, {_first_instant(value)}, xsd:double({value}))"
            return lines, key, f'IF({_is_date(value)}, "date", "number")'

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

    def _test(self, value: str, operator: str, literal: Literal) -> str:
        if date := literals.as_date(literal):
            return f"{_is_date(value)} && {_date_test(value, operator, date)}"
        number = literals.as_number(literal)
        if number is not None and (literal.datatype or operator != "eq"):
            single, other = (
                _number_test(value, operator, literals.equal_numbers(number, single=single))
                for single in (True, False)
            )
            return f"{_is_number(value)} && IF(DATATYPE({value}) = xsd:float, {single}, {other})"
        texts = " || ".join(f"STR({value}) = {_string(s)}" for s in literals.spellings(literal))
        language = f"LCASE(LANG({value})) = {_string(literal.language)}"
        wanted = language if literal.language else self.spoken(value)
        return f"isLiteral({value}) && ({texts}) && {wanted}"


def _number_test(value: str, operator: str, equal: literals.Interval) -> str:
    if operator == "eq":
        return f"({_number_test(value, 'ge', equal)} && {_number_test(value, 'le', equal)})"
    bound = equal.low if operator in ("lt", "ge") else equal.high
    return f"xsd:double({value}) {_SIGNS[operator]} {bound:.16e}"


def _date_test(value: str, operator: str, date: literals.Date) -> str:
    ordered = f'{_first_instant(value)} {_SIGNS[operator]} "{date.timestamp}"^^xsd:dateTime'
    if operator != "eq":
        return ordered
    if date.precision == 3:
        return f'CONTAINS(STR({value}), "T") && {ordered}'
    # Servers differ in how many digits they pad a year to.
    text = re.sub(r"^(-?)0*(?=\d)", r"\g<1>0*", date.text)
    return f'REGEX(STR({value}), "^{text}{ZONE_PATTERN}?$")'

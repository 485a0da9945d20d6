"""Reads the expression of a FILTER or a HAVING as conditions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kbqa.errors import FormError
from kbqa.forms import Entity, Literal
from kbqa.forms.literals import BOOLEAN, DATE_TYPES, NUMBER_TYPES, XSD
from kbqa_plugins.readers.from_sparql.parsing import bare, constant, kind, parts
from kbqa_plugins.readers.from_sparql.patterns import (
    MIRRORED,
    Absent,
    Atom,
    Compared,
    Dated,
    Either,
    Member,
    Sign,
    Spelt,
    TextOperator,
    Variable,
)
from kbqa_plugins.readers.from_sparql.sets import any_of

_SIGNS: dict[str, Sign] = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}
_NEGATED: dict[Sign, Sign] = {
    "lt": "ge",
    "le": "gt",
    "gt": "le",
    "ge": "lt",
    "eq": "ne",
    "ne": "eq",
}
_TEXT_TESTS: dict[str, TextOperator] = {
    "Builtin_CONTAINS": "CONTAINS",
    "Builtin_STRSTARTS": "STARTS",
    "Builtin_STRENDS": "ENDS",
}
_CASES = {"Builtin_LCASE": str.lower, "Builtin_UCASE": str.upper}
_ARITHMETIC = ("AdditiveExpression", "MultiplicativeExpression", "UnaryMinus", "UnaryPlus")
_SIMPLE_REGEX = re.compile(r"(\^?)((?:[^\\.^$*+?()\[\]{}|]|\\[^\w\s])+)(\$?)")
_ORDERED_TYPES = {*NUMBER_TYPES, *DATE_TYPES}


def refusal(term: Any) -> FormError:
    """For an expression that no operator computes."""
    name = kind(term)
    if name in _ARITHMETIC:
        return FormError("it uses arithmetic")
    if name.startswith(("Builtin_", "Aggregate_")):
        return FormError(f"it uses {name.partition('_')[2].upper()} where no operator says that")
    if name == "Function":
        return FormError(f"it calls the function <{term.iri}>")
    return FormError("it has an expression that no operator says")


def as_stored(term: Any) -> Any:
    """Less any casts to a number or a date, which is how forms read values anyway."""
    term = bare(term)
    while kind(term) == "Function" and str(term.iri) in _ORDERED_TYPES and term.expr:
        term = bare(term.expr[0])
        term = bare(term.arg) if kind(term) == "Builtin_STR" else term
    return term


def _value(term: Any) -> Entity | Literal | None:
    """The constant that an expression is, if it is one."""
    term = bare(term)
    if kind(term) in ("URIRef", "Literal"):
        return constant(term)
    if kind(term) == "Function" and str(term.iri) in _ORDERED_TYPES and term.expr:
        inner = _value(term.expr[0])
        return Literal(inner.text, str(term.iri)) if isinstance(inner, Literal) else None
    if kind(term) == "UnaryMinus" and isinstance(inner := _value(term.expr), Literal):
        return Literal(f"-{inner.text}", inner.datatype)
    return None


def _text(term: Any) -> str:
    term = bare(term)
    if kind(term) in _CASES:
        return _CASES[kind(term)](_text(term.arg))
    if kind(term) != "Literal":
        raise FormError("it looks for a text that is not written out")
    return str(term)


def _is_words(value: Literal) -> bool:
    """Forms read a numeral in quotes as a number."""
    return value.datatype in ("", XSD + "string") and not re.fullmatch(r"-?[\d.]+", value.text)


def either(branches: list[list[Atom]]) -> list[Atom]:
    return branches[0] if len(branches) == 1 else [Either(branches)]


@dataclass(frozen=True)
class FilterReader:
    variable: Callable[[Any], Variable]
    """Gives the variable that an expression stands for, or refuses it."""
    exists: Callable[[Any], list[Atom]]

    def atoms(self, test: Any, *, holds: bool = True) -> list[Atom]:
        """Negation moves inward, as a test that ends in an error fails either way."""
        test = bare(test)
        name = kind(test)
        if name == "UnaryNot":
            return self.atoms(test.expr, holds=not holds)
        if name == "ConditionalOrExpression" and holds and _is_implied(test):
            return []
        if name in ("ConditionalAndExpression", "ConditionalOrExpression"):
            sides = [self.atoms(side, holds=holds) for side in (test.expr, *test.other)]
            is_conjunction = holds == (name == "ConditionalAndExpression")
            return [atom for side in sides for atom in side] if is_conjunction else either(sides)
        if name in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
            inner = self.exists(test.graph)
            return [Either([inner]) if holds == (name == "Builtin_EXISTS") else Absent(inner)]
        if name == "RelationalExpression" and test.op in _SIGNS:
            sign = _SIGNS[test.op]
            return self._comparison(test.expr, sign if holds else _NEGATED[sign], test.other)
        if name == "RelationalExpression":
            return self._listed(test.expr, test.other, holds=holds == (test.op == "IN"))
        if name in _TEXT_TESTS or name == "Builtin_REGEX":
            found = self._text_test(test)
            return found if holds else [Absent(found)]
        if name == "Variable":
            return [Member(self.variable(test), Literal(str(holds).lower(), BOOLEAN))]
        raise refusal(test)

    def _listed(self, term: Any, listed: Any, *, holds: bool) -> list[Atom]:
        if not isinstance(listed, list) or not listed:
            raise FormError("its IN lists nothing")
        values = [value for item in listed if (value := _value(item))]
        if len(values) == len(listed) and kind(bare(term)) == "Variable":
            member = Member(self.variable(bare(term)), any_of(values))
            return [member if holds else Absent([member])]
        tests = [self._comparison(term, "eq" if holds else "ne", item) for item in listed]
        return either(tests) if holds else [atom for test in tests for atom in test]

    def _comparison(self, left: Any, sign: Sign, right: Any) -> list[Atom]:
        if _value(left) and not _value(right):
            left, sign, right = right, MIRRORED[sign], left
        left, value = as_stored(left), _value(right)
        is_equality = sign in ("eq", "ne")
        if kind(left) == "Builtin_YEAR" and isinstance(value, Literal):
            return self._year(self._quantity(left.arg), sign, value)
        if kind(left) == "Builtin_STR" and is_equality and isinstance(value, Literal):
            if value.datatype or re.match(r"\w+:\S+$", value.text):
                raise FormError("it compares the text of an IRI")
            left = bare(left.arg)
        if isinstance(value, Literal) and not is_equality and _is_words(value):
            raise FormError("it compares texts by their order")
        operand = self.variable if is_equality else self._quantity
        if value is None:
            return [Compared(operand(left), sign, operand(as_stored(right)))]
        if isinstance(value, Entity) and not is_equality:
            raise FormError("it orders entities")
        if sign == "eq" and kind(left) == "Variable":
            return [Member(operand(left), value)]
        bound = Variable()
        return [Compared(operand(left), sign, bound), Member(bound, value)]

    def _quantity(self, term: Any) -> Variable:
        variable = self.variable(as_stored(term))
        if variable.is_thing:
            raise FormError(f"it compares {variable}, which is a thing and no value")
        variable.is_quantity = True
        return variable

    @staticmethod
    def _year(date: Variable, sign: Sign, value: Literal) -> list[Atom]:
        if value.datatype not in NUMBER_TYPES or not re.fullmatch("[0-9]{1,4}", value.text):
            raise FormError(f"it compares a year with {value.text}")
        year = int(value.text)
        before = Dated(date, "BEFORE", f"{year + (sign == 'le'):04d}")
        after = Dated(date, "AFTER", f"{year - (sign == 'ge'):04d}")
        if sign == "eq":
            return [Dated(date, "WITHIN", f"{year:04d}")]
        if sign == "ne":
            return [Either([[before], [after]])]
        return [before if sign in ("lt", "le") else after]

    def _text_test(self, test: Any) -> list[Atom]:
        if kind(test) == "Builtin_REGEX":
            flags = "" if test.flags is None else _text(test.flags)
            term, ways = test.text, _alternatives(_text(test.pattern), flags)
        else:
            term, flags, ways = test.arg1, "", [(_TEXT_TESTS[kind(test)], _text(test.arg2))]
        term = bare(term)
        if kind(term) in _CASES:
            if not flags and any(_CASES[kind(term)](text) != text for _, text in ways):
                raise FormError("it looks for a text in a letter case that it has ruled out")
            term = bare(term.arg)
        is_cast = kind(term) == "Builtin_STR"
        variable = self.variable(bare(term.arg) if is_cast else term)
        if variable.is_thing or (is_cast and not variable.is_value):
            raise FormError(f"it tests the text of {variable}, which may be an IRI")
        variable.is_text = True
        return either([[Spelt(variable, operator, text)] for operator, text in ways])


def _is_implied(test: Any) -> bool:
    """The filter that keeps things and text in one language, as every form does."""
    sides = [bare(side) for side in (test.expr, *test.other)]
    keeps_things = any(
        kind(side) == "UnaryNot" and any(parts(side, "Builtin_isLITERAL")) for side in sides
    )
    keeps_plain = any(side.op == "=" and str(bare(side.other)) == "" for side in sides if side.op)
    names = ("Builtin_isLITERAL", "Builtin_LANG")
    is_about_language = all(any(any(parts(side, name)) for name in names) for side in sides)
    return is_about_language and (keeps_things or keeps_plain)


def _alternatives(regex: str, flags: str) -> list[tuple[TextOperator, str]]:
    found: list[tuple[TextOperator, str]] = []
    for way in regex.split("|"):
        match = _SIMPLE_REGEX.fullmatch(way.removeprefix(".*").removesuffix(".*"))
        if not match or (match[1] and match[3]) or flags not in ("", "i"):
            raise FormError("its REGEX asks for more than a text's start, end or a part of it")
        operator: TextOperator = "STARTS" if match[1] else "ENDS" if match[3] else "CONTAINS"
        found.append((operator, re.sub(r"\\(.)", r"\1", match[2])))
    return found

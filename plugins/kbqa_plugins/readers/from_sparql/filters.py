"""Reads the expression of a FILTER or a HAVING as conditions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kbqa.errors import FormError
from kbqa.forms import Entity, Literal
from kbqa.forms.literals import BOOLEAN, DATE_TYPES, NUMBER_TYPES, XSD
from kbqa_plugins.readers.from_sparql.expressions import (
    FormulaReader,
    as_stored,
    computes,
    refusal,
    whole,
    written,
)
from kbqa_plugins.readers.from_sparql.parsing import bare, kind, parts
from kbqa_plugins.readers.from_sparql.patterns import (
    MIRRORED,
    Absent,
    Atom,
    Compared,
    Dated,
    Either,
    Formula,
    Member,
    Operand,
    Sign,
    Spelt,
    Tested,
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
_PERIOD_TYPES = {"YEAR": XSD + "integer", "MONTH": DATE_TYPES[1], "DAY": DATE_TYPES[2]}
_CASES = {"Builtin_LCASE": str.lower, "Builtin_UCASE": str.upper}
_SIMPLE_REGEX = re.compile(r"(\^?)((?:[^\\.^$*+?()\[\]{}|]|\\[^\w\s])+)(\$?)")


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
    formulas: FormulaReader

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
        values = [value for item in listed if (value := written(item))]
        if (
            len(values) == len(listed)
            and kind(bare(term)) == "Variable"
            and not self._computes(term)
        ):
            member = Member(self.variable(bare(term)), any_of(values))
            return [member if holds else Absent([member])]
        tests = [self._comparison(term, "eq" if holds else "ne", item) for item in listed]
        return either(tests) if holds else [atom for test in tests for atom in test]

    def _comparison(self, left: Any, sign: Sign, right: Any) -> list[Atom]:
        if written(left) and not written(right):
            left, sign, right = right, MIRRORED[sign], left
        stored, value = as_stored(left), written(right)
        is_equality = sign in ("eq", "ne")
        if isinstance(value, Literal):
            if kind(stored) == "Builtin_YEAR" and not self._computes(stored.arg):
                return self._year(self._quantity(stored.arg), sign, value)
            if kind(stored) == "Builtin_DAY":
                return _day_of_month(self.formulas.operand(stored.arg), sign, value)
        if self._computes(left) or self._computes(right):
            return _tested(self.formulas.operand(left), sign, self.formulas.operand(right))
        left = stored
        if kind(left) == "Builtin_STR" and is_equality and isinstance(value, Literal):
            if value.datatype or re.match(r"\w+:\S+$", value.text):
                raise FormError("it compares the text of an IRI")
            left = bare(left.arg)
        if isinstance(value, Literal) and not is_equality and _is_words(value):
            raise FormError("it compares texts by their order")
        operand = self.variable if is_equality else self._quantity
        if value is None:
            test = Compared(operand(left), sign, operand(as_stored(right)))
            return [test if sign == "ne" else Tested(test.variable, sign, test.other, test)]
        if isinstance(value, Entity) and not is_equality:
            raise FormError("it orders entities")
        if sign == "eq" and kind(left) == "Variable":
            return [Member(operand(left), value)]
        bound = Variable()
        return [Compared(operand(left), sign, bound), Member(bound, value)]

    def _computes(self, term: Any) -> bool:
        if kind(inner := as_stored(term)) == "Variable":
            return self.formulas.variable(inner).formula is not None
        return computes(term)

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


def _tested(left: Operand, sign: Sign, right: Operand) -> list[Atom]:
    for own, other in ((left, right), (right, left)):
        if isinstance(own, Formula) and own.operator == "MONTHNAME":
            is_month = isinstance(other, Formula) and other.operator == "MONTHNAME"
            if not (is_month or other in [whole(month) for month in range(1, 13)]):
                raise FormError("it compares a MONTH with something other than 1 to 12")
    if isinstance(left, Formula) and isinstance(right, Literal) and not right.datatype:
        # The start of a date is compared as text.
        if left.operator not in _PERIOD_TYPES:
            raise FormError("it compares a number with a text")
        right = Literal(right.text, _PERIOD_TYPES[left.operator])
    if sign == "ne":
        return [Either([[Tested(left, "lt", right)], [Tested(left, "gt", right)]])]
    return [Tested(left, sign, right)]


def _day_of_month(date: Operand, sign: Sign, value: Literal) -> list[Atom]:
    """A date is past the 10th if it lies in the same month as 10 days before."""
    if value not in map(whole, range(1, 32)):
        raise FormError(f"it compares a DAY with {value.text}")

    def past(day: int, holds: bool) -> Atom:
        earlier = Formula("MONTH", (Formula("SHIFT", (date, whole(-day))),))
        return Tested(Formula("MONTH", (date,)), "eq" if holds else "gt", earlier)

    day = int(value.text)
    if sign == "ne":
        return [Either([[past(day, True)], [past(day - 1, False)]])]
    if sign == "eq":
        return [past(day - 1, True), past(day, False)]
    return [past(day - (sign in ("ge", "lt")), sign in ("gt", "ge"))]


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

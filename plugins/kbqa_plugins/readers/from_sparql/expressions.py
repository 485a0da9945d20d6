"""Reads arithmetic and the functions of numbers and dates as formulas."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kbqa.errors import FormError
from kbqa.forms import Entity, Literal
from kbqa.forms.literals import DATE_TYPES, INTEGER_TYPES, NUMBER_TYPES, XSD, as_number
from kbqa_plugins.readers.from_sparql.parsing import bare, constant, kind, parts
from kbqa_plugins.readers.from_sparql.patterns import Formula, Operand, Variable

_ORDERED_TYPES = {*NUMBER_TYPES, *DATE_TYPES}
_OPERATORS = {"+": "ADD", "-": "SUB", "*": "MUL", "/": "DIV"}
_ARITHMETIC = ("AdditiveExpression", "MultiplicativeExpression", "UnaryMinus", "UnaryPlus")
_FUNCTIONS = {"Builtin_ABS": "ABS", "Builtin_YEAR": "YEAR", "Builtin_MONTH": "MONTHNAME"}
_OTHERS = ("Builtin_ROUND", "Builtin_COALESCE", "Builtin_NOW", "Builtin_SUBSTR")
_KEEP_FRACTIONS = ("Aggregate_Avg", "Aggregate_Sum", "Builtin_ABS", "Builtin_COALESCE")
_PERIOD_OF_LENGTH = {"4": "YEAR", "7": "MONTH", "10": "DAY"}
_NO_NUMBERS = ("MONTH", "MONTHNAME", "DAY", "TODAY")
_MOST_PLACES = 6


def whole(number: int) -> Literal:
    return Literal(str(number), XSD + "integer")


def refusal(term: Any) -> FormError:
    """For an expression that no operator computes."""
    name = kind(term)
    if name.startswith(("Builtin_", "Aggregate_")):
        return FormError(f"it uses {name.partition('_')[2].upper()} where no operator says that")
    if name == "Function":
        return FormError(f"it calls the function <{term.iri}>")
    return FormError("it has an expression that no operator says")


def _is_cast(term: Any) -> bool:
    return kind(term) == "Function" and str(term.iri) in _ORDERED_TYPES and bool(term.expr)


def as_stored(term: Any) -> Any:
    """Less any casts to a number or a date, which is how forms read values anyway."""
    term = bare(term)
    while _is_cast(term):
        term = bare(term.expr[0])
        term = bare(term.arg) if kind(term) == "Builtin_STR" else term
    return term


def refuse_truncation(query: Any) -> None:
    """A cast to an integer may be passed over only for a stored value, which is taken to be one."""
    named = [(bind.var, bind.expr) for bind in parts(query, "Bind")]
    named += [(column.evar, column.expr) for column in parts(query, "vars") if column.evar]
    named += [(key.var, key.expr) for key in parts(query, "GroupAs")]

    def may_have_fraction(term: Any, seen: frozenset[Any]) -> bool:
        if kind(term := as_stored(term)) != "Variable":
            return kind(term) in (*_ARITHMETIC, *_KEEP_FRACTIONS) and not written(term)
        sources = (source for name, source in named if name == term and name not in seen)
        return any(may_have_fraction(source, seen | {term}) for source in sources)

    for cast in filter(_is_cast, parts(query, "Function")):
        if str(cast.iri) in INTEGER_TYPES and may_have_fraction(cast, frozenset()):
            raise FormError("it cuts the fraction off a number")


def written(term: Any) -> Entity | Literal | None:
    """The constant that an expression is, if it is one."""
    term = bare(term)
    if kind(term) in ("URIRef", "Literal"):
        return constant(term)
    if _is_cast(term):
        inner = written(term.expr[0])
        return Literal(inner.text, str(term.iri)) if isinstance(inner, Literal) else None
    if kind(term) == "UnaryMinus" and isinstance(inner := written(term.expr), Literal):
        return Literal(f"-{inner.text}", inner.datatype)
    return None


def is_cut_to_day(term: Any) -> bool:
    return _is_cast(term := bare(term)) and str(term.iri) == DATE_TYPES[2] and not written(term)


def computes(term: Any) -> bool:
    """Whether `FormulaReader` takes it for more than a variable or a constant."""
    return not written(term) and kind(as_stored(term)) in (*_ARITHMETIC, *_FUNCTIONS, *_OTHERS)


def gives_number(operand: Operand) -> bool:
    """As far as the query shows. A variable may."""
    if isinstance(operand, Formula):
        return operand.operator not in _NO_NUMBERS
    return isinstance(operand, Variable) or operand.datatype in NUMBER_TYPES


def _calculation(operator: str, first: Operand, second: Operand) -> Formula:
    if not (gives_number(first) and gives_number(second)):
        raise FormError("it computes with a month, a date or a text")
    match operator, first, second:
        case "DIV", Formula("ROUND", (Formula("MUL", (number, power)), Literal("0"))), Literal():
            places = re.fullmatch(rf"1(0{{1,{_MOST_PLACES}}})([.]0*)?", second.text)
            if places and isinstance(power, Literal) and as_number(power) == as_number(second):
                return Formula("ROUND", (number, whole(len(places[1]))))
        case "MUL", Formula("DIV", operands), Literal() if as_number(second) == 100:
            return Formula("PERCENT", operands)
        case "DIV", Formula("MUL", (part, Literal() as n) | (Literal() as n, part)), _:
            if as_number(n) == 100:
                return Formula("PERCENT", (part, second))
    return Formula(operator, (first, second))


@dataclass(frozen=True)
class FormulaReader:
    variable: Callable[[Any], Variable]
    """Gives the variable for any other expression, or refuses it."""

    def operand(self, term: Any) -> Operand:
        if value := written(term):
            if isinstance(value, Entity):
                raise FormError("it computes with an entity")
            return value
        if is_cut_to_day(term):
            day = self.operand(bare(term).expr[0])
            return day if day == Formula("TODAY", ()) else Formula("DAY", (day,))
        if computes(term):
            return self._formula(as_stored(term))
        variable = self.variable(as_stored(term))
        if variable.is_thing:
            raise FormError(f"it computes with {variable}, which is a thing and no value")
        variable.is_quantity = True
        return variable.formula or variable

    def _formula(self, term: Any) -> Operand:
        match name := kind(term):
            case "AdditiveExpression" | "MultiplicativeExpression":
                found = self.operand(term.expr)
                for sign, other in zip(term.op, term.other, strict=True):
                    found = _calculation(_OPERATORS[sign], found, self.operand(other))
                return found
            case "UnaryPlus":
                return self.operand(term.expr)
            case "UnaryMinus":
                return _calculation("SUB", whole(0), self.operand(term.expr))
            case "Builtin_ROUND":
                return _calculation("ROUND", self.operand(term.arg), whole(0))
            case "Builtin_NOW":
                return Formula("TODAY", ())
            case "Builtin_COALESCE":
                *others, found = map(self.operand, term.arg)
                if isinstance(found, Variable):
                    raise FormError("its COALESCE may not be of numbers. End it with one")
                for other in reversed(others):
                    found = _calculation("ELSE", other, found)
                return found
            case "Builtin_SUBSTR":
                return self._start_of_date(term)
        argument = self.operand(term.arg)
        if name == "Builtin_ABS" and not gives_number(argument):
            raise FormError("it computes with a month, a date or a text")
        return Formula(_FUNCTIONS[name], (argument,))

    def _start_of_date(self, term: Any) -> Formula:
        """`SUBSTR(STR(?date), 1, 7)` is its month."""
        text, start, length = bare(term.arg), bare(term.start), bare(term.length or term.start)
        period = _PERIOD_OF_LENGTH.get(str(length))
        if kind(text) != "Builtin_STR" or str(start) != "1" or not period:
            raise refusal(term)
        return Formula(period, (self.operand(text.arg),))

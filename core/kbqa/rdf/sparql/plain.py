"""Tests as a person writes them, for a relation whose values are all stored in one way."""

import datetime
import re
from typing import NamedTuple

from kbqa.forms import literals, quantities
from kbqa.forms.dates import PERIOD_KINDS, period_kind
from kbqa.forms.literals import DATE_TYPES, FLOAT, INTEGER_TYPES, XSD
from kbqa.forms.quantities import ValueFormat
from kbqa.forms.tree import Literal
from kbqa.rdf.dialect import RDF
from kbqa.rdf.sparql import values
from kbqa.rdf.sparql.calendar import period_key
from kbqa.rdf.sparql.dates import real_date
from kbqa.rdf.sparql.values import SIGNS, Scale, string

_DAY = "[1-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"
_CALENDAR_REFORM = "^1582-10"
_STRING = XSD + "string"
_OPPOSITE_SIGNS = {"lt": ">=", "le": ">", "gt": "<=", "ge": "<", "eq": "!="}


class Storage(NamedTuple):
    """Values with one of these datatypes, whose text matches the pattern."""

    datatypes: tuple[str, ...]
    pattern: str = ""
    is_date: bool = False
    """Then a value must also be a day that every server knows."""

    def fits(self, value: Literal) -> bool:
        """Whether a value is stored in this way."""
        datatype = RDF + "langString" if value.language else value.datatype or _STRING
        is_odd = self.is_date and (
            re.search(_CALENDAR_REFORM, value.text) or not re.search(real_date(), value.text)
        )
        return (
            datatype in self.datatypes and bool(re.search(self.pattern, value.text)) and not is_odd
        )

    def test(self, value: str) -> str:
        """`fits`, as a SPARQL expression."""
        datatype = f'IF(LANG({value}) = "", STR(DATATYPE({value})), "{RDF}langString")'
        listed = ", ".join(map(string, self.datatypes))
        spelt = f" && REGEX(STR({value}), {string(self.pattern)})" if self.pattern else ""
        if self.is_date:
            spelt += f" && REGEX(STR({value}), {string(real_date())})"
            spelt += f" && !REGEX(STR({value}), {string(_CALENDAR_REFORM)})"
        return f"IF(isLiteral({value}), {datatype} IN ({listed}){spelt}, false)"


STORAGES = {
    "number": Storage(
        (*sorted(INTEGER_TYPES), XSD + "decimal", XSD + "double"), f"^{literals.NUMBER_PATTERN}$"
    ),
    "float": Storage((FLOAT,), f"^{literals.NUMBER_PATTERN}$"),
    "date": Storage((DATE_TYPES[2],), f"^{_DAY}$", is_date=True),
    "dateTime": Storage((DATE_TYPES[3],), f"^{_DAY}T..:..:..([.][0-9]+)?$", is_date=True),
    "numeral": Storage((_STRING,), "^-?[0-9]{1,14}([.][0-9]+)?$"),
    "string": Storage((_STRING,)),
    "tagged": Storage((_STRING, RDF + "langString")),
}
"""The narrowest first. A relation that leads to nodes alone has the storage `things`."""


class Value(NamedTuple):
    """A variable, with what is known of the terms that it takes."""

    name: str
    storage: str
    value_format: ValueFormat
    casts_dates: bool

    @property
    def may_be_foreign(self) -> bool:
        return self.storage in ("", "tagged")

    @property
    def is_own_key(self) -> bool:
        """Whether the key of its one scale can stand for a value."""
        return bool(self.plain_scale) and self.value_format.kind not in PERIOD_KINDS

    @property
    def plain_scale(self) -> Scale | None:
        """The one that every value lies on. Its `holds` is empty."""
        kind, storage = self.value_format.kind, self.storage
        if kind in ("duration", "time"):
            return None
        if kind in PERIOD_KINDS:
            return Scale("number", "", period_key(self.name, kind))
        if storage in ("number", "float"):
            return Scale("number", "", self.name)
        if storage in ("date", "dateTime"):
            return Scale("date", "", self.name)
        if storage in ("numeral", "string", "tagged") and kind == "text":
            # Virtuoso sorts LCASE(STR(...)) wrongly, and a bare LCASE(...) may have no MAX.
            return Scale("text", "", f"STR(LCASE({self.name}))")
        return Scale("number", "", f"xsd:double({self.name})") if storage == "numeral" else None

    def scales(self, *, plain: bool = True) -> list[Scale]:
        """In the order of `SCALES`. No value lies on two."""
        if self.storage == "things":
            return []
        if (only := self.plain_scale) and (plain or only.name != "date"):
            return [only]
        ordered = values.scales(self.name, self.value_format, cast=self.casts_dates, written=True)
        if only:
            return [ordered[-1]._replace(holds="")]
        unordered = f"isLiteral({self.name}) && !({' || '.join(s.holds for s in ordered)})"
        return [*ordered, Scale("text", f"({unordered})", f"LCASE(STR({self.name}))")]

    def scale(self, name: str) -> Scale | None:
        return next((scale for scale in self.scales() if scale.name == name), None)

    def summands(self) -> list[Scale]:
        """Its scale of numbers, if it has one, with a key that adds up exactly where it can."""
        numbers = [scale for scale in self.scales() if scale.name == "number"]
        if self.storage in ("number", "numeral") and self.value_format.kind == "integer":
            # Doubles lose digits past 2^53, and Virtuoso's integers wrap round at 2^63.
            return [numbers[0]._replace(key=f"xsd:decimal({self.name})")]
        return numbers


def _moment(date: literals.Date, storage: str) -> str | None:
    """A date's first instant, written as the stored ones are."""
    try:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=date.instant)
    except OverflowError:
        return None
    if re.search(_CALENDAR_REFORM, moment.isoformat()):
        return None
    if storage == "dateTime":
        return f'"{moment.isoformat()}"^^xsd:dateTime'
    return f'"{moment.date().isoformat()}"^^xsd:date' if date.instant % 86_400 == 0 else None


def _passes(value: Value, left: str, operator: str, right: str) -> str:
    """Virtuoso's index skips some facts when it seeks a date or a fraction.

    It cannot use the index for a negation, so one is sent. People are shown the plain test.
    """
    if value.casts_dates or re.fullmatch("-?[0-9]+", right):
        return f"{left} {SIGNS[operator]} {right}"
    return f"!({left} {_OPPOSITE_SIGNS[operator]} {right})"


def plain_test(value: Value, operator: str, bound: Literal) -> str | None:
    """None if the values or the bound need more care."""
    scale, sign = value.plain_scale, SIGNS[operator]
    if scale and (kind := period_kind(bound)):
        if operator == "eq":
            return f"STR({value.name}) = {string(bound.text)}"
        return f"{scale.key} {sign} {period_key(string(bound.text), kind)}"
    if operator == "eq" and not bound.datatype:
        is_string = value.storage in ("numeral", "string") and not bound.language
        return f"STR({value.name}) = {string(bound.text)}" if is_string else None
    if scale and scale.name == "number" and (number := literals.as_number(bound)) is not None:
        if value.storage == "float":
            return _passes(value, scale.key, operator, f'"{number!r}"^^xsd:float')
        is_short = re.fullmatch(r"-?[0-9]{1,18}|-?[0-9]{1,14}[.][0-9]{1,14}", bound.text)
        if is_short or abs(number) < quantities.LONG:
            return _passes(value, scale.key, operator, bound.text if is_short else f"{number:.16e}")
    if scale and scale.name == "date" and (date := literals.as_date(bound)):
        is_alike = operator != "eq" or DATE_TYPES[date.precision] == XSD + value.storage
        if is_alike and (moment := _moment(date, value.storage)):
            return _passes(value, scale.key, operator, moment)
    return None


def period_test(value: Value, operator: str, when: str) -> str:
    period, scale = literals.period(when), value.plain_scale
    start, end = (_moment(date, value.storage) for date in period[:2])
    guards = []
    if not (scale and scale.name == "date" and start and end):
        if value.value_format.kind in ("duration", "time"):
            return "false"
        scale = values.scales(value.name, value.value_format, cast=value.casts_dates, written=True)[
            -1
        ]
        start, end = (values.instant(date, cast=value.casts_dates) for date in period[:2])
        guards = [scale.holds, *(f"!{values.is_date(value.name, d)}" for d in period.around)]
    bounds = {
        "WITHIN": [("ge", start), ("lt", end)],
        "BEFORE": [("lt", start)],
        "AFTER": [("ge", end)],
    }
    tests = (_passes(value, scale.key, *bound) for bound in bounds[operator])
    return " && ".join([*guards, *tests])


def _as_moment(value: Value) -> str:
    midnight = f'xsd:dateTime(CONCAT(STR({value.name}), "T00:00:00"))'
    return midnight if value.storage == "date" else value.name


def pair_test(left: Value, operator: str, right: Value) -> str:
    """That one variable passes against another."""
    if "things" in (left.storage, right.storage):
        return f"sameTerm({left.name}, {right.name})" if operator == "eq" else "false"
    if {left.storage, right.storage} == {"date", "dateTime"} and left.plain_scale:
        if operator == "eq":
            return "false"
        return _passes(left, _as_moment(left), operator, _as_moment(right))
    alike, tests = left.storage == right.storage, []
    lefts, rights = ({s.name: s for s in side.scales(plain=alike)} for side in (left, right))
    for name in (name for name in lefts if name in rights and name != "text"):
        first, second = lefts[name], rights[name]
        test = _passes(left, first.key, operator, second.key)
        if name == "date" and operator == "eq" and not (alike and left.plain_scale):
            test += f" && {values.precision(left.name)} = {values.precision(right.name)}"
        tests.append(" && ".join(filter(None, (first.holds, second.holds, test))))
    texts = [side["text"].holds or "true" for side in (lefts, rights) if "text" in side]
    if operator == "eq" and texts:
        spelt = f"STR({left.name}) = STR({right.name})"
        if not (left.storage and right.storage and "true" in texts):
            both = f"isLiteral({left.name}) && isLiteral({right.name})"
            spelt = f"({' || '.join(texts)}) && {both} && {spelt}"
            tests.append(f"sameTerm({left.name}, {right.name})")
        tests.append(spelt)
    return " || ".join(f"({test})" for test in tests) if tests[1:] else "".join(tests) or "false"

"""SPARQL expressions that test and order stored values, as `literals` and `quantities` define."""

import json
import math
import re
from typing import NamedTuple

from kbqa.forms import literals, quantities
from kbqa.forms.literals import NUMBER_PATTERN, XSD, ZONE_PATTERN
from kbqa.forms.quantities import ValueFormat
from kbqa.forms.tree import Literal
from kbqa.rdf.sparql import dates

SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "="}
_ROUGHLY, _LARGEST_ROUGH = 1e-6, 1e18  # within single precision; within 64 bits
_DATE_TYPES = ", ".join(name.replace(XSD, "xsd:") for name in literals.DATE_TYPES)
_DURATION_PARTS = (
    ("^-?P([0-9]+)Y", 12 * quantities.SECONDS_A_MONTH),
    ("^[^T]*[PY]([0-9]+)M", quantities.SECONDS_A_MONTH),
    ("^.*[PYM]([0-9]+)D", 86_400),
    ("^.*T([0-9]+)H", 3600),
    ("^.*[TH]([0-9]+)M", 60),
    ("^.*[THM]([0-9.]+)S", 1),
)
_TIME_PARTS = (("^([0-9]+):", 3600), ("^..?:([0-9]+)", 60), ("^..?:..:([0-9.]+)", 1))


class Scale(NamedTuple):
    """Values that compare with each other: the test that a value is one, and what orders it."""

    name: str
    holds: str
    key: str


def string(text: str) -> str:
    # Some servers expand \u before they parse, even after an escaped backslash.
    pieces = [json.dumps(piece, ensure_ascii=False) for piece in re.split(r"(?<=\\)(?=[uU])", text)]
    return pieces[0] if len(pieces) == 1 else f"CONCAT({', '.join(pieces)})"


def _matches(value: str, pattern: str) -> str:
    return f"REGEX(STR({value}), {string(pattern)})"


def _untagged(value: str) -> str:
    return f'isLiteral({value}) && LANG({value}) = ""'


def _digits(value: str, value_format: ValueFormat) -> str:
    """The number in a value's text. Virtuoso fails a whole query on one bad cast, so else 0."""
    bare = f'REPLACE(REPLACE(STR({value}), ",", ""), "^[^0-9.+-]*({NUMBER_PATTERN}).*$", "$1")'
    return f'IF({_matches(value, quantities.quantity_pattern(value_format.units))}, {bare}, "0")'


def _numbers(value: str, value_format: ValueFormat, *, written: bool = False) -> Scale:
    number = f"STR({value})" if written else value
    typed = f"(isNumeric({value}) && DATATYPE({value}) != xsd:boolean)"
    if not value_format.is_numeric:
        spelt = f"(DATATYPE({value}) = xsd:string && {_matches(value, f'^{NUMBER_PATTERN}$')})"
        holds = typed if value_format.kind == "text" else f"({typed} || {spelt})"
        if written or value_format.kind:
            number = f"IF({holds}, {number}, 0)"
        return Scale("number", holds, f"xsd:double({number})")
    other_type = f'REGEX(STR(DATATYPE({value})), "^{XSD}(gYear|boolean|hexBinary|anyURI|token)")'
    is_quantity = _matches(value, quantities.quantity_pattern(value_format.units))
    spelt = f"({_untagged(value)} && !{other_type} && {is_quantity})"
    # To Virtuoso, infinity is no number.
    endless = f'(DATATYPE({value}) IN (xsd:double, xsd:float) && STRENDS(STR({value}), "INF"))'
    holds = f'(({typed} && LCASE(STR({value})) != "nan") || {spelt} || {endless})'
    finite = f"xsd:double(IF(isNumeric({value}), {number}, {_digits(value, value_format)}))"
    key = f'IF({endless}, IF(STRSTARTS(STR({value}), "-"), -1.7e308, 1.7e308), {finite})'
    return Scale("number", holds, key)


def _exact(value: str, value_format: ValueFormat) -> tuple[str, str]:
    """The test that a number is written as an integer, and its exact value if so."""
    digits = _digits(value, value_format)
    is_whole = f'REGEX({digits}, "^{quantities.WHOLE_PATTERN}$") && !CONTAINS(STR({value}), "INF")'
    return is_whole, f'xsd:decimal(IF({is_whole}, {digits}, "0"))'


def _date_text(value: str, value_format: ValueFormat) -> str:
    if value_format.kind != "date":
        return f"STR({value})"
    # Pads the day, the month and the hour. A replacement may not go on after "$1".
    text = f'REPLACE(STR({value}), " ", "T")'
    for lone, padded in (
        ("-([0-9](T.*)?)$", "-0$1"),
        ("-([0-9]-.*)$", "-0$1"),
        ("T([0-9]:.*)$", "T0$1"),
    ):
        text = f'REPLACE({text}, "{lone}", "{padded}")'
    return text


def instant(date: literals.Date, *, cast: bool) -> str:
    """A date's first instant, to compare with the key of a date scale."""
    return f'"{date.timestamp}"^^xsd:dateTime' if cast else dates.key_of(date)


def _dates(value: str, value_format: ValueFormat, *, cast: bool, guarded: bool = False) -> Scale:
    """SPARQL cannot order dates of different precisions, so each becomes a number or a dateTime.

    The `cast` to a dateTime is the easier to read, but Virtuoso fails on odd dates with it.
    """
    holds, text = f"DATATYPE({value}) IN ({_DATE_TYPES})", _date_text(value, value_format)
    if value_format.kind == "date":
        spelt = _matches(value, f"^{quantities.DATE_PATTERN}$")
        holds = f"({holds} || ({_untagged(value)} && {spelt}))"
    if not cast:
        exists = _matches(value, dates.real_date(padded=value_format.kind != "date"))
        return Scale(
            "date", f"({holds} && {exists})", f"IF({exists}, {dates.stored_key(value)}, 0)"
        )
    if guarded or value_format.kind:
        # Virtuoso fails a whole query on one bad cast.
        text = f'IF({holds}, {text}, "2000")'
    padded = f'CONCAT(REPLACE({text}, "{ZONE_PATTERN}$", ""), "-01-01")'
    # Nothing follows "$1" in a replacement: some engines would take it for part of the name.
    day = f'CONCAT(REPLACE({padded}, "^(-?[0-9]+-[0-9][0-9]-[0-9][0-9]).*$", "$1"), "T00:00:00Z")'
    zoned = f'CONCAT({text}, IF(REGEX({text}, "{ZONE_PATTERN}$"), "", "Z"))'
    if value_format.kind == "date":
        zoned = f'IF(REGEX({text}, "T..:..$"), CONCAT({text}, ":00Z"), {zoned})'
    return Scale("date", holds, f'xsd:dateTime(IF(CONTAINS({text}, "T"), {zoned}, {day}))')


def _seconds(value: str, parts: tuple[tuple[str, int], ...]) -> str:
    terms = (
        f"{seconds} * xsd:double(IF({_matches(value, pattern)}, "
        f'REPLACE(STR({value}), "{pattern}.*$", "$1"), "0"))'
        for pattern, seconds in parts
    )
    return f"({' + '.join(terms)})"


def _clock(value: str, kind: str) -> Scale:
    if kind == "time":
        holds = f"({_untagged(value)} && {_matches(value, f'^{quantities.TIME_PATTERN}$')})"
        return Scale(kind, holds, _seconds(value, _TIME_PARTS))
    spelt = f"({_untagged(value)} && {_matches(value, f'^{quantities.DURATION_PATTERN}$')})"
    sign = f'IF(STRSTARTS(STR({value}), "-"), -1, 1)'
    # Virtuoso keeps a typed duration as a float of seconds, or an integer of months.
    counted = f'(isNumeric({value}) && REGEX(STR(DATATYPE({value})), "[dD]uration$"))'
    number = f"IF({counted}, {value}, 0)"
    unit = f"IF((0 * {number} + 1) / 2 = 0, {quantities.SECONDS_A_MONTH}e0, 1e0)"
    key = f"IF({counted}, {number} * {unit}, {sign} * {_seconds(value, _DURATION_PARTS)})"
    return Scale(kind, f"({spelt} || {counted})", key)


def scales(
    value: str, value_format: ValueFormat, *, cast: bool, written: bool = False
) -> list[Scale]:
    """Those that a relation's values may lie on. If `written`, a float is the decimal it spells."""
    if value_format.kind in ("duration", "time"):
        return [_clock(value, value_format.kind)]
    numbers = _numbers(value, value_format, written=written)
    if value_format.kind == "integer":
        is_whole, exact = _exact(value, value_format)
        numbers = numbers._replace(key=f"IF({is_whole}, {exact}, xsd:decimal({numbers.key}))")
    return [numbers, _dates(value, value_format, cast=cast, guarded=written)]


def ordered_test(
    value: str, operator: str, bound: Literal, value_format: ValueFormat, *, cast: bool
) -> str | None:
    """None if the bound is neither a number, a date, a duration nor a time."""
    if kind := quantities.clock_kind(bound):
        if (seconds := quantities.read_clock(bound, kind)) is None or kind != value_format.kind:
            return None if operator == "eq" else "false"
        scale = _clock(value, kind)
        return f"{scale.holds} && {scale.key} {SIGNS[operator]} {seconds:.16e}"
    is_clocked = value_format.kind in ("duration", "time")
    if date := literals.as_date(bound):
        return "false" if is_clocked else _date_test(value, operator, date, value_format, cast)
    number = literals.as_number(bound)
    if number is None or (operator == "eq" and not bound.datatype):
        return None
    if is_clocked:
        return "false"
    scale = _numbers(value, value_format)
    single, other = (
        _number_test(scale.key, operator, literals.equal_numbers(number, single=single))
        for single in (True, False)
    )
    whole = quantities.whole_number(bound, ValueFormat())
    if whole is not None and abs(whole) >= quantities.LONG:
        is_whole, exact = _exact(value, value_format)
        other = f'IF({is_whole}, {exact} {SIGNS[operator]} xsd:decimal("{whole}"), {other})'
    return f"{scale.holds} && IF(DATATYPE({value}) = xsd:float, {single}, {other})"


def rough_test(value: str, operator: str, bound: Literal) -> str | None:
    """One that every stored number passes if it passes the exact test, and that an index serves."""
    number = literals.as_number(bound) if bound.datatype else None
    if number is None or abs(number) > _LARGEST_ROUGH:
        return None
    margin = abs(number) * _ROUGHLY + 1e-30
    # From a bound that is no integer, Virtuoso's index skips some integers.
    above, below = f"{value} >= {math.floor(number - margin)}", f"{value} <= {number + margin:.9e}"
    return {"eq": f"{above} && {below}", "lt": below, "le": below}.get(operator, above)


def _number_test(key: str, operator: str, equal: literals.Interval) -> str:
    if operator == "eq":
        return f"({_number_test(key, 'ge', equal)} && {_number_test(key, 'le', equal)})"
    bound = equal.low if operator in ("lt", "ge") else equal.high
    return f"{key} {SIGNS[operator]} {bound:.16e}"


def _date_test(
    value: str, operator: str, date: literals.Date, value_format: ValueFormat, cast: bool
) -> str:
    # A day, a month or a year is equal by its spelling, so it needs no key.
    scale = _dates(value, value_format, cast=cast or (operator == "eq" and date.precision < 3))
    test = f"{scale.key} {SIGNS[operator]} {instant(date, cast=cast)}"
    if operator == "eq" and date.precision == 3:
        test = f'CONTAINS({_date_text(value, value_format)}, "T") && {test}'
    elif operator == "eq":
        test = is_date(value, date)
    return f"{scale.holds} && {test}"


def is_date(value: str, date: literals.Date) -> str:
    """That a value spells this year, month or day."""
    # Servers differ in how many digits they pad a year to.
    text = re.sub(r"^(-?)0*(?=\d)", r"\g<1>0*", date.text)
    return _matches(value, f"^{text}{ZONE_PATTERN}?$")


def precision(value: str) -> str:
    """A number that is equal for dates of one precision."""
    after_year = f'REPLACE(STR({value}), "^-?[0-9]+|{ZONE_PATTERN}$", "")'
    return f"IF({_matches(value, '[T ]')}, 9, STRLEN({after_year}))"

"""The numbers and dates that a query writes."""

import re
from decimal import Decimal

from kbqa.forms import Literal
from kbqa.forms.literals import BOOLEAN, DATE_TYPES, FLOAT, XSD, as_date, as_number

TRUE, FALSE = Literal("true", BOOLEAN), Literal("false", BOOLEAN)
_ISO_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?)?)?")


def integer(value: int) -> Literal:
    return Literal(str(value), XSD + "integer")


ZERO, ONE, HUNDRED = integer(0), integer(1), integer(100)


def number_in(value: object) -> Literal | None:
    """A written number, text that spells one, TRUE or FALSE, as a number. 100.0 is 100."""
    if value in (TRUE, FALSE):
        return ONE if value == TRUE else ZERO
    if not isinstance(value, Literal) or value.datatype in DATE_TYPES:
        return None
    if as_number(Literal(text := value.text.strip())) is None:
        return None
    if re.fullmatch(r"[+-]?[0-9]{1,40}(\.0*)?", text):
        return integer(int(Decimal(text)))
    return Literal(repr(float(text)), FLOAT)


def whole_number_in(value: object) -> int | None:
    number = number_in(value)
    return int(number.text) if number and number.datatype != FLOAT else None


def date_in(value: object) -> Literal | None:
    """Text in ISO's order, as a year, a month, a day or a moment."""
    if not (isinstance(value, Literal) and _ISO_DATE.fullmatch(value.text)):
        return None
    date = as_date(Literal(value.text.replace(" ", "T"), DATE_TYPES[0]))
    return Literal(re.sub(r"\.0+$", "", date.text), DATE_TYPES[date.precision]) if date else None

"""A value from a driver, as it stands in an answer."""

import datetime
import math
from decimal import Decimal
from typing import Any

import isodate

from kbqa.forms.literals import number_text

_DIGITS_OF_A_DOUBLE = 15


def cell_text(value: Any) -> str:
    """The same from every database, so 2.0 and 2.50 are 2 and 2.5."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if isinstance(value, datetime.timedelta):
        return str(isodate.duration_isoformat(value))
    return value.hex() if isinstance(value, bytes) else str(value)


def computed_text(value: Any) -> str:
    """Of a sum or an average, without the digits that rounding made."""
    if isinstance(value, float) and math.isfinite(value):
        value = float(f"{value:.{_DIGITS_OF_A_DOUBLE}g}")
    return str(value) if isinstance(value, int) else number_text(value)

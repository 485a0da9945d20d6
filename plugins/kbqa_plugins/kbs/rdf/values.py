"""Decides what kind of value a relation has, from its distinct values and its name."""

import re
from collections import Counter
from collections.abc import Sequence

from kbqa.forms import Literal
from kbqa.forms.literals import BOOLEAN, INTEGER_TYPES, NUMBER_TYPES, XSD, as_date, as_number
from kbqa.forms.quantities import (
    ValueFormat,
    clock_kind,
    read_clock,
    read_date,
    read_number,
    whole_number,
)
from kbqa_plugins.kbs.codes import spells_codes

# Below the row cap of most endpoints.
SAMPLED_VALUES = 9000

_UNIT = re.compile(
    r" *([$€£¥]) ?[-+.\d].*| *[-+.,\d]*\d ?([$€£¥%]|°?[^\W\d_]{1,8}(/[a-z]+|[23²³])?) *"
)


def _written_unit(values: Sequence[Literal]) -> tuple[str, ...]:
    """The unit beside the numbers, if they all have the same. "12A" and "4B" are codes."""
    found = {m[1] or m[2] for v in values if not v.language and (m := _UNIT.fullmatch(v.text))}
    return tuple(found) if len(found) == 1 and not re.fullmatch("[A-Z]", min(found)) else ()


def _kind(value: Literal, numbers: ValueFormat) -> str:
    if value.language:
        return "text"
    if value.datatype == BOOLEAN:
        return "boolean"
    if kind := clock_kind(value):
        return kind
    if as_date(value) or read_date(value, ValueFormat("date")):
        return "date"
    if value.datatype in NUMBER_TYPES:
        return "integer" if value.datatype in INTEGER_TYPES else "float"
    if read_number(value, numbers) is not None:
        return "float" if whole_number(value, numbers) is None else "integer"
    return next((k for k in ("time", "duration") if read_clock(value, k) is not None), "text")


def decide(values: Sequence[Literal], name: str) -> ValueFormat:
    """The kind that most of the values have. `name` is the relation's, in words."""
    if not values:
        return ValueFormat()
    numbers = ValueFormat("float", _written_unit(values))
    spelt = [value.text for value in values if not value.datatype and as_number(value) is not None]
    if spelt and spells_codes(spelt, name):
        numbers = ValueFormat("text")
    listed = [_kind(value, numbers) for value in values]
    kinds = Counter(listed)
    if kinds["float"]:
        kinds["float"] += kinds.pop("integer", 0)
    value_format = ValueFormat(max(sorted(kinds), key=kinds.__getitem__))
    if not value_format.is_numeric:
        return value_format
    of_numbers = (v for v, k in zip(values, listed, strict=True) if k in ("integer", "float"))
    datatypes = {v.datatype for v in of_numbers if v.datatype and not v.datatype.startswith(XSD)}
    return value_format._replace(units=numbers.units or tuple(sorted(datatypes)))

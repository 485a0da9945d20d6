"""Operators that are worded as one which the network knows: a median, and the second highest."""

import re
from dataclasses import replace
from typing import NamedTuple

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It
from kbqa_plugins.searches.checked.decomposing.edits import Edit

_PLACES = "second third fourth fifth sixth seventh eighth ninth tenth".split()
_MEDIAN = re.compile(r"\bmedian\b")
_NTH = re.compile(
    rf"\b(?:({'|'.join(_PLACES)})|([1-9]\d{{0,2}})(?:st|nd|rd|th))[- ]"
    r"(?=most |least |\w{2,}est\b)"
)
_AVERAGE = re.compile(r"\b(?:average|mean|avg)\b")


class Variant(NamedTuple):
    edit: Edit
    place: int = 0
    """0 for a median."""


def variant_in(text: str) -> Variant | None:
    """Only where no other words could have asked for the operator that stands in for it."""
    medians, places = list(_MEDIAN.finditer(text)), list(_NTH.finditer(text))
    if len(medians) == 1 and not (places or _AVERAGE.search(text)):
        return Variant(Edit(medians[0].span(), "average", "MEDIAN", "a median"))
    if len(places) != 1 or medians:
        return None
    word, digits = places[0].groups()
    place, (start, end) = _PLACES.index(word) + 2 if word else int(digits), places[0].span()
    is_joined = text[end - 1] == "-"
    return Variant(Edit((start, end - (not is_joined)), "", "NTH", f"place {place}"), place)


def _as_median(part: Form) -> Form:
    if isinstance(part, forms.Aggregate | forms.Summary) and part.operator == "AVG":
        return replace(part, operator="MEDIAN")
    return part


def _in_place(part: Form, place: int) -> Form:
    if isinstance(part, forms.Superlative | forms.Extremes | forms.Aggregate):
        is_extremes = isinstance(part, forms.Extremes)
        measure = part.children()[1] if is_extremes else forms.follow(It(), tuple(part.steps()))
        if part.operator in ("ARGMAX", "ARGMIN", "MAX", "MIN"):
            order = forms.Ordered(
                "DESC" if "MAX" in part.operator else "ASC", part.operand, measure
            )
            found = forms.Nth(place, order)
            return replace(part, operand=found) if isinstance(part, forms.Aggregate) else found
    return part


def with_variant(form: Form, variant: Variant) -> Form:
    """Raises `FormError` unless the form has exactly one operator to change."""

    def changed(part: Form) -> Form:
        return _in_place(part, variant.place) if variant.place else _as_median(part)

    if len({part for part in forms.walk(form) if changed(part) != part}) != 1:
        raise FormError("the form has no such operator, or several")
    return forms.transform(form, changed)

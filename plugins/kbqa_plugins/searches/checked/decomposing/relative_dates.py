"""Periods such as "last year" and "Q1 2025". The network reads a plain date in their place."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Calculation, Form, Literal
from kbqa.forms.dates import DATE_PARTS, computed_date
from kbqa.forms.literals import DATE_TYPES, XSD, as_number
from kbqa.values import Context
from kbqa_plugins.searches.checked.decomposing.edits import Edit

_UNIT = "(?P<unit>day|week|month|quarter|year)"
_LEAD = r"(?:(?P<lead>since|before|after|until)|in|during|for|of|from|over|within|on)"
_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1}
_PLACES = ("first", "second", "third", "fourth")
_DAYS = {"today": 0, "yesterday": -1, "tomorrow": 1}
# "The last year" may be the data's last, and "the last day of May" is not counted from today.
_PATTERNS = [
    re.compile(rf"\b(?:{_LEAD} )?(?:{text})\b(?!'| of\b| with\b| that\b|[- ]over\b)")
    for text in (
        rf"(?:the )?(?P<way>last|past|previous|next|coming) (?P<count>[\w,]+) {_UNIT}s",
        rf"the (?P<way>past) {_UNIT}",
        rf"(?:so far )?(?<!\bthe )(?<!\btheir )(?<!\bits )(?<!\bhis )(?<!\bher )(?<!'s )"
        rf"(?P<step>this|last|next) {_UNIT}",
        rf"the (?P<step>current) {_UNIT}",
        r"(?P<ago>[\w,]+) (?P<unit>day)s ago",
        r"(?P<day>today|yesterday|tomorrow)",
        r"(?:the )?(?P<to_date>(?:year|quarter|month)[- ]to[- ]date|[yqm]td)",
        r"(?:q(?P<quarter>[1-4])|the (?P<place>first|second|third|fourth) quarter)(?: of)? "
        r"(?P<year>(?:19|20)\d\d)",
    )
]
_TODAY = Calculation("TODAY")


class RelativeDate(NamedTuple):
    edit: Edit
    first: Form
    """The period; or for a stretch, the day or the period that it follows."""
    last: Form | None = None


def _shifted(count: int, unit: str) -> Form:
    by = Literal(str(count), XSD + "integer")
    return Calculation("SHIFT", (_TODAY, by), unit.upper()) if count else _TODAY


def _period(count: int, unit: str) -> Form:
    day = _shifted(count, unit)
    return next(Calculation(part, (day,)) for part in DATE_PARTS if part == unit.upper())


def _count(found: re.Match[str], name: str, context: Context) -> int:
    links = (k for k in context.links.literals if k.span == found.span(name) and k.value.datatype)
    number = next((as_number(link.value) for link in links), None) or 0
    return int(number) if number % 1 == 0 and 0 < number < 10_000 else 0


def _meant(found: re.Match[str], context: Context) -> tuple[Form, Form | None] | None:
    said = found.groupdict()
    if "day" in said:
        return _shifted(_DAYS[said["day"]], "day"), None
    if "step" in said:
        return _period(_STEPS[said["step"]], said["unit"]), None
    if "to_date" in said:
        unit = next(unit for unit in ("year", "quarter", "month") if unit[0] == said["to_date"][0])
        return _period(-1, unit), _TODAY
    if "year" in said:
        quarter = int(said["quarter"] or _PLACES.index(said["place"]) + 1)
        day = Literal(f"{said['year']}-{3 * quarter - 2:02d}-01", DATE_TYPES[2])
        return Calculation("QUARTER", (day,)), None
    name = next((name for name in ("ago", "count") if name in said), "")
    if not (count := _count(found, name, context) if name else 1):
        return None
    if name == "ago":
        return _shifted(-count, "day"), None
    if said["way"] in ("next", "coming"):
        return _TODAY, _shifted(count, said["unit"])
    return _shifted(-count, said["unit"]), _TODAY


def relative_dates(context: Context, today: str) -> Iterator[RelativeDate]:
    """At most one: two would often be compared, which takes arithmetic."""
    matches = [found for each in _PATTERNS for found in each.finditer(context.question.text)]
    if len(matches) != 1 or not (meant := _meant(found := matches[0], context)):
        return
    first, last = meant
    ends = [value.text for end in meant if end and (value := computed_date(end, today))]
    if first.function == "YEAR" and not last:
        shown = Literal(ends[0], XSD + "integer")
    else:
        day = last or (first.children()[0] if first.function in DATE_PARTS else first)
        month = computed_date(Calculation("MONTH", (day,)), today)
        shown = Literal(month.text if month else today[:7], DATE_TYPES[1])
    if shown.text not in context.question.text and not (last and found["lead"]):
        text, part = f"{found['lead'] or 'in'} {shown.text}", forms.to_text(first)
        meaning = " to ".join(ends) if not last else f"after {ends[0]}, up to {ends[1]}"
        yield RelativeDate(Edit(found.span(), text, part, meaning, shown), first, last)


def with_date(form: Form, date: RelativeDate) -> Form:
    """With the phrase's meaning in place of the date that the network read for it."""
    shown = date.edit.value
    assert shown

    def is_shown(value: Form) -> bool:
        return isinstance(value, Literal) and value.text.removesuffix(".0") == shown.text

    def changed(part: Form) -> Form:
        if isinstance(part, forms.DateTest) and part.when == shown.text:
            return _test(part.operator, part.chain, date)
        if isinstance(part, forms.Comparison) and is_shown(part.value):
            if part.value.datatype not in DATE_TYPES:
                return forms.Versus(part.operator, part.chain, date.first)
            return forms.Or(*(_test(test, part.chain, date) for test in ("WITHIN", "AFTER")))
        if isinstance(part, forms.Join) and is_shown(part.operand) and shown.text.isdecimal():
            return forms.Join(part.relation, date.first)
        return part

    found = forms.transform(form, changed)
    if any(map(is_shown, forms.walk(found))) or found == form:
        raise FormError("the date is not what the form tests")
    return found


def _test(operator: Any, chain: forms.Chain, date: RelativeDate) -> Form:
    if date.last is None:
        if _TODAY not in forms.walk(date.first):
            return forms.DateTest(operator, chain, date.edit.meaning)
        return forms.PeriodTest(operator, chain, date.first)
    if operator != "WITHIN":
        raise FormError("a stretch of days is only tested for the dates in it")
    after = forms.PeriodTest("AFTER", chain, date.first)
    return forms.Minus(after, forms.PeriodTest("AFTER", chain, date.last))

"""Dates that go by today's: "last year (2025)"."""

from kbqa.forms.dates import computed_date
from kbqa.forms.tree import Calculation, Form, Literal
from kbqa.reading.english import Word

PARTS = {"DAY": "day", "WEEKDAY": "day of the week", "MONTHNAME": "calendar month"}
PARTS |= {part: part.lower() for part in ("YEAR", "QUARTER", "MONTH", "WEEK")}
_TODAY = Calculation("TODAY")
_NEAR = {-1: "last", 0: "this", 1: "next"}


def period_word(part: str) -> Word:
    return Word(part, part.replace("day ", "days ") if " of " in part else f"{part}s")


def span(shift: Calculation) -> tuple[str, bool]:
    """How far a SHIFT goes, as in "3 days", and whether that is into the past."""
    count = _count(shift)
    return f"{abs(count)} {shift.unit.lower()}{'s' * (abs(count) != 1)}", count < 0


def _count(shift: Form) -> int:
    count = shift.children()[1]
    assert isinstance(count, Literal)
    return int(count.text)


def _is_from_today(form: Form) -> bool:
    return isinstance(form, Calculation) and form.operator == "SHIFT" and _TODAY in form.operands


def _words(form: Form) -> str:
    if form == _TODAY or not isinstance(form, Calculation):
        return "today" if form == _TODAY else ""
    if _is_from_today(form):
        if form.unit == "DAY" and abs(_count(form)) == 1:
            return "yesterday" if _count(form) < 0 else "tomorrow"
        length, is_past = span(form)
        return f"{length} ago" if is_past else f"{length} from today"
    if form.operator not in PARTS or not (day := _words(date := form.operands[0])):
        return ""
    if form.operator == "DAY":
        return day
    if date == _TODAY:
        return f"this {PARTS[form.operator]}"
    is_shifted = isinstance(date, Calculation) and date.unit == form.operator
    if is_shifted and _is_from_today(date) and (near := _NEAR.get(_count(date))):
        return f"{near} {PARTS[form.operator]}"
    return f"the {PARTS[form.operator]} of {day}"


def relative_date(form: Calculation, today: str) -> str:
    """In words, and as what it comes to. Empty unless it is a date or a period near today."""
    words = _words(form)
    date = computed_date(form, today) if words else None
    return f"{words} ({date.text})" if date else words

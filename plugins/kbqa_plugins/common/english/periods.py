"""Finds phrases such as "last year", "Q1 2025", "the 1990s" and "on Mondays" in a question."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbqa.forms import Calculation, Form, Literal
from kbqa.forms.dates import DATE_PARTS, MONTH_NAMES, WEEKDAYS, computed_date
from kbqa.forms.literals import DATE_TYPES, XSD, as_number
from kbqa.values import EntityLink, Links, LiteralLink
from kbqa_plugins.common.names.link_scores import INFLECTED

Span = tuple[int, int]

TODAY = Calculation("TODAY")

_UNIT = "(?P<unit>day|week|month|quarter|year)"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1}
_PLACES = ("first", "second", "third", "fourth")
_DAYS = {"today": 0, "yesterday": -1, "tomorrow": 1}
_MONTHS = "|".join(name.lower() for name in MONTH_NAMES if name != "May")
# "The last year" may be the data's last, and "the last day of May" is not counted from today.
_PATTERNS = [
    re.compile(rf"\b(?:{text})\b(?![- ]over\b)")
    for text in (
        rf"(?P<way>last|past|previous|next|coming) (?P<count>[\w,]+) {_UNIT}s(?! of\b| with\b)",
        rf"(?<=the )(?P<way>past) {_UNIT}",
        rf"(?<!\bthe )(?<!\btheir )(?<!\bits )(?<!\bhis )(?<!\bher )(?<!'s )"
        rf"(?P<step>this|last|next) {_UNIT}(?! of\b)",
        rf"(?<=the )(?P<step>current) {_UNIT}",
        r"(?P<ago>[\w,]+) (?P<unit>day)s ago",
        rf"(?:(?<=than )|(?<=over ))(?P<ago>[\w,]+) {_UNIT}s? ago",
        r"(?P<day>today|yesterday|tomorrow)",
        r"(?P<to_date>(?:year|quarter|month)[- ]to[- ]date|[yqm]td)",
        rf"(?:q(?P<quarter>[1-4])|(?P<place>{'|'.join(_PLACES)}) quarter)(?: of| in)? {_YEAR}",
        rf"{_YEAR}[- ]q(?P<quarter>[1-4])",
        rf"(?:h(?P<half>[12])|(?P<place>first|second) half)(?: of)? {_YEAR}",
        r"(?P<decade>(?:1[5-9]|20)\d0)'?s",
        rf"(?P<name>{_MONTHS}|(?<=\bin )may)(?!,? \d)",
        rf"(?P<name>{'|'.join(WEEKDAYS).lower()}|weekend|weekday(?=s))s?",
    )
]
_NAMED_DAYS = {"weekend": WEEKDAYS[5:], "weekday": WEEKDAYS[:5]}


class Period(NamedTuple):
    """A written period is a `Literal`, and one that depends on today a `Calculation`."""

    first: Form | None = None
    """The period; or for a stretch, the day or the period that it follows."""
    last: Form | None = None
    names: tuple[str, ...] = ()
    """In place of those: months or weekdays, of any year."""

    @property
    def is_of_years(self) -> bool:
        """Whether a column of years can be tested for it."""
        ends = [end for end in (self.first, self.last) if end]
        return bool(ends) and all(
            end.text.isdecimal() if isinstance(end, Literal) else end.function == "YEAR"
            for end in ends
        )

    def in_words(self, today: str) -> str:
        ends = (computed_date(end, today) for end in (self.first, self.last) if end)
        texts = [end.text for end in ends if end]
        return (
            "after {}, up to {}".format(*texts) if self.last else " or ".join((*texts, *self.names))
        )


def _shifted(count: int, unit: str) -> Form:
    by = Literal(str(count), XSD + "integer")
    return Calculation("SHIFT", (TODAY, by), unit.upper()) if count else TODAY


def _around(count: int, unit: str) -> Form:
    day = _shifted(count, unit)
    return next(Calculation(part, (day,)) for part in DATE_PARTS if part == unit.upper())


def _count(found: re.Match[str], name: str, links: Links) -> int:
    if found[name] == "a":
        return 1
    numbers = (k for k in links.literals if k.span == found.span(name) and k.value.datatype)
    number = next((as_number(link.value) for link in numbers), None) or 0
    return int(number) if number % 1 == 0 and 0 < number < 10_000 else 0


def _written(said: dict[str, str]) -> Period:
    if "decade" in said:
        start = int(said["decade"])
        return Period(
            Literal(str(start - 1), DATE_TYPES[0]), Literal(str(start + 9), DATE_TYPES[0])
        )
    year = int(said["year"])
    number = int(said.get("quarter") or said.get("half") or _PLACES.index(said["place"]) + 1)
    if "quarter" in said:
        return Period(Literal(f"{year}-Q{number}"))
    ends = [Literal(end, DATE_TYPES[1]) for end in (f"{year - 1}-12", f"{year}-06", f"{year}-12")]
    return Period(ends[number - 1], ends[number])


def _meant(found: re.Match[str], links: Links) -> Period | None:
    said = found.groupdict()
    if "name" in said:
        return Period(names=_NAMED_DAYS.get(said["name"], (said["name"].title(),)))
    if "year" in said or "decade" in said:
        return _written(said)
    if "day" in said:
        return Period(_shifted(_DAYS[said["day"]], "day"))
    if "step" in said:
        return Period(_around(_STEPS[said["step"]], said["unit"]))
    if "to_date" in said:
        unit = next(unit for unit in ("year", "quarter", "month") if unit[0] == said["to_date"][0])
        return Period(_around(-1, unit), TODAY)
    name = next((name for name in ("ago", "count") if name in said), "")
    if not (count := _count(found, name, links) if name else 1):
        return None
    if name == "ago":
        return Period(_shifted(-count, said["unit"]))
    if said["way"] in ("next", "coming"):
        return Period(TODAY, _shifted(count, said["unit"]))
    return Period(_shifted(-count, said["unit"]), TODAY)


def _overlaps(span: Span, other: Span | None) -> bool:
    return other is not None and other[0] < span[1] and span[0] < other[1]


def _longer_readings(span: Span, links: Links) -> Iterator[EntityLink | LiteralLink]:
    """A whole date or a whole name that has the words, as "3 March 2020" and "June Carter" do."""
    listed: list[EntityLink | LiteralLink] = [*links.entities, *links.literals]
    for link in (link for link in listed if link.score >= INFLECTED):
        if (
            link.span
            and _overlaps(span, link.span)
            and link.span[1] - link.span[0] > len(range(*span))
        ):
            yield link


def periods_in(text: str, links: Links, taken: Sequence[Span] = ()) -> dict[Span, Period]:
    """`text` is folded. `taken` are spans that mean something else, as the owner's terms do."""
    found: dict[Span, Period] = {}
    for match in (match for pattern in _PATTERNS for match in pattern.finditer(text)):
        span = match.span()
        is_free = not any(_overlaps(span, other) for other in (*taken, *found))
        if is_free and not any(_longer_readings(span, links)) and (period := _meant(match, links)):
            found[span] = period
    return found


def outside_periods(links: Links, spans: Sequence[Span]) -> Links:
    """Less the numbers and the guesses inside them. A string of the data, such as "June", stays."""

    def stands(link: EntityLink | LiteralLink) -> bool:
        is_a_number = isinstance(link, LiteralLink) and bool(link.value.datatype)
        is_inside = any(_overlaps(span, link.span) for span in spans)
        return not is_inside or (link.score >= INFLECTED and not is_a_number)

    return Links(
        (*filter(stands, links.entities),), (*filter(stands, links.literals),), links.flags
    )

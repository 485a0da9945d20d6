"""The unit that the name of a column or a relation gives, as in `weight_kg` or "Price (USD)"."""

import re
from collections.abc import Iterator

from kbqa.data.units import Unit, units_spelt
from kbqa.text import fold, name_words

__all__ = ["is_measured_in", "scale_in_name", "unit_in_name"]

_IN_BRACKETS = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]\s*$")
_SIGN = re.compile(r"[$€£¥₹%]|°\s?[CF]\b")
_SCALES = {"thousands": 10**3, "000s": 10**3, "millions": 10**6, "billions": 10**9}
_SCALES_AT_THE_END = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9}
_LONGEST_SPELLING = 3  # words

# These have other meanings too, so they count only at the end of a name that says what is measured.
_DOUBTFUL = frozenset(
    "c cad cc cent century cl d decade f foot fraction ft g gal gb gw h ha hr in kb l m mb mi min "
    "mm mo mos ms mw ns pa s sec t tb w wh wk yr stone stones bar yard mile day week month year "
    "hour minute second meter meters pound ton knot euro pint quid bucks".split()
)
_MEASURED = {
    "time": "duration time runtime length latency delay elapsed timeout wait interval lap uptime",
    "calendar time": "age duration tenure term warranty",
    "length": "height length width depth distance diameter radius thickness elevation altitude "
    "rain rainfall precipitation snowfall wingspan size dist len elev alt span",
    "area": "area size",
    "volume": "volume capacity displacement vol",
    "mass": "weight mass wt payload protein fat sugar carbs fibre fiber salt",
    "temperature": "temp temperature",
    "data": "size memory ram storage disk capacity",
    "power": "power capacity output",
    "energy": "energy capacity consumption",
    "pressure": "pressure",
    "money": "price cost amount salary total revenue fee value balance budget",
}
# After these, a unit is that of something else: "visits in the last 30 days", "price per kg".
_OF_SOMETHING_ELSE = re.compile(r"per|by|last|past|next|prev|previous|first|\d+")
_NO_AMOUNTS = frozenset("id code key flag type rank index is has".split())
_OFTEN_NO_UNIT = frozenset("min c d f l t w in year month week day".split())  # even in brackets
_BOUNDS = frozenset("min max minimum maximum".split())


def is_measured_in(unit: Unit, words: list[str]) -> bool:
    """Whether one of the words says what such a unit measures, as "weight" does for grams."""
    named = _MEASURED.get("money" if unit.is_money else unit.dimension, "")
    return not set(named.split()).isdisjoint(words)


def _spellings(words: list[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of words that spells a unit, the longest first."""
    start = 0
    while start < len(words):
        ends = range(min(start + _LONGEST_SPELLING, len(words)), start, -1)
        end = next((e for e in ends if units_spelt(_joined(words[start:e]))), None)
        if end:
            yield start, end
        start = end or start + 1


def _joined(words: list[str]) -> str:
    """A name has no slash, so `speed_km_h` is in km/h."""
    return "/".join(words) if words in (["km", "h"], ["m", "s"]) else " ".join(words)


def _settled(spelling: str, others: list[str]) -> str:
    """The name of the one unit that the other words leave, or else the spelling as it is."""
    fitting = [unit for unit in units_spelt(spelling) if is_measured_in(unit, others)]
    # Beside "length" it is no minute, and beside "time" it may be a month.
    if fold(spelling) == "m":
        return "metres" if any(unit.dimension == "length" for unit in fitting) else ""
    is_settled = len(fitting) == 1 and len(units_spelt(spelling)) > 1
    return fitting[0].name if is_settled else spelling


def _in_words(words: list[str]) -> list[str]:
    found = []
    for start, end in _spellings(words):
        spelling, before, after = _joined(words[start:end]), words[:start], words[end:]
        if any(map(_OF_SOMETHING_ELSE.fullmatch, before[-1:])) or "per" in before:
            continue
        if spelling in _DOUBTFUL:
            is_measured = any(is_measured_in(unit, before) for unit in units_spelt(spelling))
            # A "start day" and a "time min" are no amounts of time, but a "duration min" is.
            is_a_point = spelling in ("min", "day", "week", "hour", "minute") and "time" in before
            if not is_measured or is_a_point or not _BOUNDS.issuperset(after):
                continue
        found.append(_settled(spelling, before + after))
    return found


def unit_in_name(name: str) -> str:
    """A spelling for `units_spelt`. It is empty if the name gives no unit, or several."""
    if (bracket := _IN_BRACKETS.search(name)) and units_spelt(bracket[1]):
        others = name_words(name[: bracket.start()])
        is_a_plural = bracket[1] == "s" and name[: bracket.start()][-1:].isalpha()  # "Item(s)"
        is_doubtful = fold(bracket[1]) in _OFTEN_NO_UNIT and not any(
            is_measured_in(unit, others) for unit in units_spelt(bracket[1])
        )
        return "" if is_a_plural or is_doubtful else _settled(bracket[1], others)
    words = name_words(name)
    if _NO_AMOUNTS.intersection(words[-1:] + words[:1]):
        return ""
    found = set(_SIGN.findall(name) or _in_words(words))
    return found.pop() if len(found) == 1 else ""


def scale_in_name(name: str) -> int:
    """1000 for "Population (thousands)", and 1 if the name does not say."""
    words = name_words(name)
    own = words[: words.index("per")] if "per" in words else words
    scales = [_SCALES[word] for word in own if word in _SCALES]
    scales += (_SCALES_AT_THE_END[word] for word in own[1:] if word in _SCALES_AT_THE_END)
    return scales[0] if scales else 1

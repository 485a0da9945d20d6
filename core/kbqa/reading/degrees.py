"""The words for more and less. Each has one meaning, so that no two tests read alike."""

from typing import NamedTuple

from kbqa.forms.dates import PERIOD_KINDS
from kbqa.reading.labels import Label
from kbqa.reading.said import Said

_AMOUNTS = {"lt": "less than ", "le": "at most ", "gt": "more than ", "ge": "at least ", "eq": ""}
_MOMENTS = {
    "lt": "earlier than ",
    "le": "no later than ",
    "gt": "later than ",
    "ge": "no earlier than ",
    "eq": "",
}
_TIMES = ("date", "time", *PERIOD_KINDS)
_SYNONYMS = {"total": "combined", "average": "mean", "highest": "greatest", "lowest": "least"}
COUNTS = _AMOUNTS | {"lt": "fewer than ", "eq": "exactly "}


class Adjective(NamedTuple):
    comparative: str
    superlative: str


_ADJECTIVES = {
    ("price", False): Adjective("cheaper", "cheapest"),
    ("price", True): Adjective("more expensive", "most expensive"),
    ("age", False): Adjective("younger", "youngest"),
    ("age", True): Adjective("older", "oldest"),
    ("length", False): Adjective("shorter", "shortest"),
    ("length", True): Adjective("longer", "longest"),
    ("height", True): Adjective("taller", "tallest"),
    ("weight", False): Adjective("lighter", "lightest"),
    ("weight", True): Adjective("heavier", "heaviest"),
    ("speed", False): Adjective("slower", "slowest"),
    ("speed", True): Adjective("faster", "fastest"),
    ("depth", True): Adjective("deeper", "deepest"),
    ("width", True): Adjective("wider", "widest"),
    ("density", True): Adjective("denser", "densest"),
    ("population", False): Adjective("less populous", "least populous"),
    ("population", True): Adjective("more populous", "most populous"),
}


def adjective(label: Label | None, kind: str, *, more: bool) -> Adjective | None:
    """The everyday word for having more or less of a number, if there is one."""
    is_number = kind in ("integer", "float")
    return _ADJECTIVES.get((label.written, more)) if label and is_number else None


def comparison(test: str, kind: str) -> str:
    return (_MOMENTS if kind in _TIMES else _AMOUNTS)[test]


def extreme(kind: str, *, more: bool) -> str:
    if kind in _TIMES:
        return "latest" if more else "earliest"
    if kind == "text":
        return f"alphabetically {'last' if more else 'first'}"
    return "highest" if more else "lowest"


def before(word: str, quantity: Said) -> Said:
    """Such as "total" before "price". Before a column that is called "total", it is "combined"."""
    return quantity.after(
        f"{_SYNONYMS.get(word, word) if word in quantity.text.split()[:2] else word} "
    )

"""The actions that write a plan, and the choices among them."""

from collections.abc import Generator, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.mentions import Mention

Action: TypeAlias = str | Step | Item | Mention | EarlierPart

UNKNOWN = "UNKNOWN"
MODES = ("LIST", "TOTALS", "ASK")
KEYS = ("BY", "EACH")
OPERATORS = (
    *("START", UNKNOWN, "END", "SELF", "HERE", "NOT", "OR", "HAVING", "WHERE", "ANY", "VALUES"),
    *(*MODES, *p.COMPARISONS, *p.TEXT_TESTS, *p.FUNCTIONS, *p.EXTREMES, *p.CUTS, *p.ORDERS),
    *(*p.NUMERALS, *p.FLAGS, *p.PLACES, *p.ARITHMETIC, *p.SPANS, *p.PERIODS, *KEYS, p.USUAL),
    *("SHARE", "ONLY", "APART", "OF_EACH", "ITS", "TODAY", "REPEATED"),
)
SLOTS = (
    *("mode", "head", "class", "clause", "condition", "route", "test", "operand", "count"),
    *("measure", "further column", "target", "first term", "second term", "key", "date"),
)
MOST_CLAUSES = 8


class Choice(NamedTuple):
    slot: str
    parent: str
    focus: str
    """The class that the plan is about here; empty at the start."""
    options: Mapping[Action, int]
    """Each with its distance from the focus."""


T = TypeVar("T")
Writing: TypeAlias = Generator[Choice, Any, T]


def near(actions: Iterable[Action]) -> dict[Action, int]:
    return dict.fromkeys(actions, 0)

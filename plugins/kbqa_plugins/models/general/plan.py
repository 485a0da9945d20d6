"""A question as the parser writes it: what it is about, a list of conditions, and what to show.

A plan has no joins. Each condition says where it leads, and those that go the same way are about
the same thing on the way, as in a sentence: "customers with an order of 2020 over 100".
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

from kbqa_plugins.common.outline import Step
from kbqa_plugins.models.general.mentions import Mention

Path: TypeAlias = tuple[Step, ...]

COMPARISONS = ("eq", "gt", "lt", "ge", "le")
TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
FUNCTIONS = ("COUNT", "SUM", "AVG", "MIN", "MAX")
EXTREMES, CUTS, ORDERS = ("ARGMAX", "ARGMIN"), ("TOP", "BOTTOM"), ("DESC", "ASC")
NUMERALS = {"ZERO": 0, "ONE": 1, "TWO": 2}
FLAGS = {"YES": True, "NO": False}


class Inexpressible(Exception):
    """A form has no plan, or a plan no form. The message says what stands in the way."""


@dataclass(frozen=True)
class Measure:
    """Of each member, or of them all. With no path it is about the members themselves."""

    function: str = ""
    path: Path = ()


@dataclass(frozen=True)
class Subquery:
    """The values of a group, or a function of them."""

    function: str
    group: "Group"


Operand: TypeAlias = Mention | Subquery | str
"""A string is one of `NUMERALS` or `FLAGS`."""


@dataclass(frozen=True)
class Test:
    """Of the values at the end of the path, or of the names of the things there."""

    path: Path
    operator: str
    operand: Operand | None = None
    """None for ANY, which asks only that there is a value."""


@dataclass(frozen=True)
class Is:
    path: Path
    mention: Mention


@dataclass(frozen=True)
class Some:
    path: Path
    group: "Group"


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class Either:
    first: "Condition"
    second: "Condition"


Condition: TypeAlias = Test | Is | Some | Not | Either


@dataclass(frozen=True)
class Threshold:
    measure: Measure
    operator: str
    operand: Operand


@dataclass(frozen=True)
class Rank:
    operator: str
    measure: Measure
    count: Mention | None = None

    @property
    def is_by_property(self) -> bool:
        return bool(self.measure.path) and not self.measure.function


@dataclass(frozen=True)
class Group:
    """Things of a class; or, with `by`, their values along that step."""

    name: str
    by: Step | None = None
    conditions: tuple[Condition, ...] = ()
    thresholds: tuple[Threshold, ...] = ()
    rank: Rank | None = None

    @property
    def is_plain(self) -> bool:
        return not (self.by or self.thresholds or self.rank)


@dataclass(frozen=True)
class Plan:
    mode: str
    """LIST gives a row for each member, TOTALS one for them all, and ASK yes or no."""
    group: Group
    columns: tuple[Measure, ...] = ()


def prefixed(path: Path, condition: Condition) -> Condition:
    """The condition, said of what the path leads to."""
    if isinstance(condition, Not):
        return Not(prefixed(path, condition.condition))
    if isinstance(condition, Either):
        return Either(prefixed(path, condition.first), prefixed(path, condition.second))
    return replace(condition, path=path + condition.path)


def backwards(path: Path) -> Path:
    return tuple(step.flipped() for step in reversed(path))

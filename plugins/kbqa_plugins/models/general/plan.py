"""A question as the parser writes it: what it is about, a list of conditions, and what to show.

A plan has no joins. Each condition says where it leads, and those that go the same way are about
the same thing on the way, as in a sentence: "customers with an order of 2020 over 100".
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from kbqa_plugins.common.schemas.outline import Step
from kbqa_plugins.models.general.mentions import Mention

Path: TypeAlias = tuple[Step, ...]

COMPARISONS = ("eq", "gt", "lt", "ge", "le")
TEXT_TESTS = ("CONTAINS", "STARTS", "ENDS")
FUNCTIONS = ("COUNT", "SUM", "AVG", "MIN", "MAX")
EXTREMES, CUTS, ORDERS = ("ARGMAX", "ARGMIN"), ("TOP", "BOTTOM"), ("DESC", "ASC")
DOWN_FROM_THE_TOP = ("ARGMAX", "TOP", "DESC")
NUMERALS = {"ZERO": 0, "ONE": 1, "TWO": 2}
FLAGS = {"YES": True, "NO": False}


class Inexpressible(Exception):
    """A form has no plan, or a plan no form. The message says what stands in the way."""


@dataclass(frozen=True)
class Measure:
    """Of each member, or of them all. With no path it is about the members themselves."""

    function: str = ""
    path: Path = ()
    of_totals: bool = False
    """Whether the function is of each member's sum, and not of all the values."""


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


def with_measures(plan: Plan, change: Callable[[Group, Measure], Measure]) -> Plan:
    """The plan with each measure changed, also in its inner groups."""

    def in_operand(given: Operand) -> Operand:
        return replace(given, group=in_group(given.group)) if isinstance(given, Subquery) else given

    def in_condition(given: Condition) -> Condition:
        if isinstance(given, Not):
            return Not(in_condition(given.condition))
        if isinstance(given, Either):
            return Either(in_condition(given.first), in_condition(given.second))
        if isinstance(given, Some):
            return replace(given, group=in_group(given.group))
        if isinstance(given, Test) and given.operand:
            return replace(given, operand=in_operand(given.operand))
        return given

    def in_group(group: Group) -> Group:
        thresholds = (
            Threshold(change(group, each.measure), each.operator, in_operand(each.operand))
            for each in group.thresholds
        )
        rank = group.rank and replace(group.rank, measure=change(group, group.rank.measure))
        conditions = tuple(map(in_condition, group.conditions))
        return Group(group.name, group.by, conditions, tuple(thresholds), rank)

    columns = tuple(change(plan.group, column) for column in plan.columns)
    return Plan(plan.mode, in_group(plan.group), columns)


def backwards(path: Path) -> Path:
    return tuple(step.flipped() for step in reversed(path))


def paths_tested(condition: Condition) -> list[Path]:
    if isinstance(condition, Not):
        return paths_tested(condition.condition)
    if isinstance(condition, Either):
        return [*paths_tested(condition.first), *paths_tested(condition.second)]
    if isinstance(condition, Some):
        return [condition.path + path for path in _paths_of(condition.group)]
    return [condition.path]


def _paths_of(group: Group) -> list[Path]:
    measured: list[Threshold | Rank] = [*group.thresholds, *filter(None, [group.rank])]
    tested = (path for condition in group.conditions for path in paths_tested(condition))
    return [*(each.measure.path for each in measured), *tested]


def paths_in(plan: Plan) -> list[Path]:
    """From its group: those of its columns, of its measures, and then of its conditions."""
    return [*(column.path for column in plan.columns), *_paths_of(plan.group)]

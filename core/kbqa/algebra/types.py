"""What the members of a query are, as far as the query itself shows."""

from collections.abc import Callable
from typing import NamedTuple, assert_never

from kbqa.algebra import query as q
from kbqa.forms import Literal, Relation
from kbqa.forms.dates import PERIOD_KINDS, period_kind
from kbqa.forms.quantities import ValueFormat, clock_kind


class Type(NamedTuple):
    """What is known of a set's members without the graph."""

    kind: str = ""
    """`things`, `computed` numbers, a computed `date`, `duration`, `time`, or one of
    `kbqa.forms.dates.PERIOD_KINDS`; empty if it is not known."""
    step: Relation | None = None
    """The step that leads to them all."""
    loose: bool = False
    """Whether some are not terms of the graph, and so match its terms by value."""

    def value_format(self, of_step: Callable[[Relation], ValueFormat]) -> ValueFormat:
        """How those that are values are read. `of_step` is the graph's `value_format`."""
        if self.step:
            return of_step(self.step)
        is_format = self.kind in ("date", "duration", "time", *PERIOD_KINDS)
        return ValueFormat(self.kind if is_format else "")


_THINGS, UNKNOWN = Type("things"), Type()


def _reached_by(step: Relation) -> Type:
    return _THINGS if step.reverse else Type(step=step)


def type_of(query: q.Query, member: Type = UNKNOWN) -> Type:
    """The type of a query's members. `member` is that of the `Member` in it.

    Groups have the type of their members.
    """
    match query:
        case q.Constant(Literal() as value):
            return Type(clock_kind(value) or period_kind(value), loose=True)
        case q.Scan() | q.Constant() | q.Reach():
            return _THINGS
        case q.Key(_, measure):
            return type_of(measure, member)
        case q.Apply(source, measure):
            return type_of(measure, type_of(source, member))
        case q.Calculate("DAY" | "SHIFT_DAYS" | "SHIFT_MONTHS"):
            return Type("date", loose=True)
        case q.Calculate(function):
            is_period = function.lower() in PERIOD_KINDS
            return Type(function.lower() if is_period else "computed", loose=True)
        case q.Groups(source) | q.Compare(source):
            return type_of(source, member)
        case q.Member():
            return member
        case q.Follow(_, step):
            return _reached_by(step)
        case q.Lookup(path):
            return _reached_by(path[0].flipped())
        case q.Combine("intersection", left, right):
            sides = type_of(left, member), type_of(right, member)
            return min(sides, key=lambda side: (side.loose, side != _THINGS))
        case q.Combine("union", left, right):
            first, second = type_of(left, member), type_of(right, member)
            loose = first.loose or second.loose
            return first._replace(loose=loose) if first[:2] == second[:2] else Type(loose=loose)
        case q.Combine(_, source) | q.Filter(source) | q.Rank(source) | q.Exclude(source):
            return type_of(source, member)
        case q.Aggregate("MIN" | "MAX", source, measure):
            return type_of(measure, type_of(source, member))._replace(loose=True)
        case q.Aggregate():
            return Type("computed", loose=True)
        case q.Project() | q.Exists():
            return Type(loose=True)
        case _:
            assert_never(query)

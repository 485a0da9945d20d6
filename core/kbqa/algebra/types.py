"""What the members of a query are, as far as the query itself shows."""

from collections.abc import Callable
from typing import NamedTuple, assert_never

from kbqa.algebra import query as q
from kbqa.forms import Literal, Relation
from kbqa.forms.quantities import ValueFormat, clock_kind


class Type(NamedTuple):
    """What is known of a set's members without the graph."""

    kind: str = ""
    """`things`, `computed` numbers, `duration` or `time`; empty if it is not known."""
    step: Relation | None = None
    """The step that leads to them all."""
    loose: bool = False
    """Whether some are not terms of the graph, and so match its terms by value."""

    def value_format(self, of_step: Callable[[Relation], ValueFormat]) -> ValueFormat:
        """How those that are values are read. `of_step` is the graph's `value_format`."""
        if self.step:
            return of_step(self.step)
        return ValueFormat(self.kind if self.kind in ("duration", "time") else "")


_THINGS, UNKNOWN = Type("things"), Type()


def _reached_by(step: Relation) -> Type:
    return _THINGS if step.reverse else Type(step=step)


def type_of(query: q.Query, member: Type = UNKNOWN) -> Type:
    """The type of a query's members. `member` is that of the `Member` in it."""
    match query:
        case q.Scan():
            return _THINGS
        case q.Constant(term):
            return Type(clock_kind(term), loose=True) if isinstance(term, Literal) else _THINGS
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

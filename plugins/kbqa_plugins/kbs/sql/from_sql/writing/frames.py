"""Where in a form a part is being written."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple, Protocol

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Form
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Condition, Query, Source


class Shortcut(Enum):
    """A plainer form, which is right only on some data."""

    EACH_ONCE = auto()
    """An aggregate takes each row once, though the join could repeat it."""
    BREAKING_TIES = auto()
    """A later key of the order applies, though some rows lack it."""
    NTH = auto()
    """An OFFSET skips distinct values, and not rows."""
    IDS = auto()
    """A row that the query names is written by its id."""


class Reached(NamedTuple):
    """The values at the end of a path from a set. It is kept apart, so that it may be cut short."""

    members: Form
    path: Chain = ()
    hides_others: bool = False
    """Whether it is the greatest of what may be several computed values."""

    @property
    def form(self) -> Form:
        if self.hides_others:
            raise FormError(
                "a subquery that gives several values must give a column, with no calculation and "
                "no other key in GROUP BY."
            )
        return forms.follow(self.members, self.path)

    @property
    def scalar(self) -> Form:
        """For where one value is expected."""
        scalars = forms.Count | forms.Aggregate | forms.Summary | forms.Calculation | forms.Literal
        if self.path:
            return forms.Aggregate("MAX", self.members, self.path)
        is_one = isinstance(self.members, scalars)
        return self.members if is_one else forms.Summary("MAX", self.members, forms.It())


class Writer(Protocol):
    """What the parts of a query need of the whole, as each may hold the others."""

    columns: Columns

    def takes(self, shortcut: Shortcut) -> bool: ...

    def reached(self, query: Query, outer: "Frame") -> Reached: ...

    def narrowed(self, members: Form, tests: tuple[Condition, ...], frame: "Frame") -> Form: ...


@dataclass(frozen=True)
class Frame:
    """Its sets have rows of `root`, and its measures start from one. With none, all is constant."""

    writer: Writer
    joins: Joins | None = None
    root: Source | None = None
    outer: "Frame | None" = None
    """That of the measure around it, whose member is IT."""
    is_group: bool = False
    """Whether IT in its measures stands for many rows."""

    @property
    def columns(self) -> Columns:
        return self.writer.columns

    @property
    def around(self) -> "Frame":
        return self.outer or Frame(self.writer)

    @property
    def inside(self) -> "Frame":
        """Within one of its own measures, which hides the IT of any other."""
        return replace(self, outer=None, is_group=False)

    def is_local(self, part: object) -> bool:
        return bool(self.joins and self.joins.is_local(part))

    def path(self, cell: Cell) -> Chain:
        if not (self.joins and self.root and cell.source in self.joins.sources):
            raise FormError(
                "a subquery can use a column of the query around it only to compare one of its own "
                "with it, and not from two levels out."
            )
        return self.joins.path(self.root, cell.source) + self.columns.path(cell)

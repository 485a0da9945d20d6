"""What an analyst asks for: a figure of some rows, perhaps for each value of some keys."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from conditions import Condition, leading
from noun_phrases import restricted
from worlds import Kind

from kbqa import forms
from kbqa.forms import Calculation, It


class Figure(NamedTuple):
    function: str
    measure: forms.Form | None
    """Of a row. A count has none."""
    nouns: list
    """Such as "total hours" and "hours". Those of a count have {} for the rows."""
    questions: tuple = ()
    part: Condition | None = None
    """With it, the figure is the share of the rows that meet it."""

    @property
    def bare(self):
        """With no "number of" before the rows that it counts."""
        return self._replace(nouns=["{}"]) if self.measure is None else self

    def of(self, rows):
        if self.part:
            whole, narrowing = (
                self._replace(part=None),
                forms.Minus if self.part.is_denied else forms.And,
            )
            return Calculation(
                "PERCENT", (whole.of(narrowing(rows, self.part.form)), whole.of(rows))
            )
        if self.measure is None:
            return forms.Count(rows)
        chain = forms.path_of(self.measure)
        if chain:
            return forms.Aggregate(self.function, rows, chain)
        return forms.Summary(self.function, rows, self.measure)


def beside(members, value):
    """A row for each member or group, with a figure of it."""
    if isinstance(members, forms.Group):
        return replace(members, values=(value,))
    return forms.Table(members, (It(), value))


class Key(NamedTuple):
    chain: tuple
    noun: str
    owner: Kind
    """The class that the key is one of, or a column of."""
    attribute: object = None
    period: str = ""

    @property
    def measure(self):
        values = forms.follow(It(), self.chain)
        return Calculation(self.period, (values,)) if self.period else values


class Order(NamedTuple):
    is_down: bool
    kept: int = 0
    place: int = 0

    def of(self, members, measure):
        ordered = forms.Ordered("DESC" if self.is_down else "ASC", members, measure)
        if self.kept == 1:
            operator, chain = "ARGMAX" if self.is_down else "ARGMIN", forms.path_of(measure)
            if chain:
                return forms.Superlative(operator, members, chain)
            return forms.Extremes(operator, members, measure)
        if self.place:
            return forms.Nth(self.place, ordered)
        return forms.First(self.kept, ordered) if self.kept else ordered


@dataclass(frozen=True)
class Report:
    """With no figures, it lists the rows. An order is by the first figure, or else by `ranked`."""

    kind: Kind
    conditions: tuple = ()
    figures: tuple = ()
    keys: tuple = ()
    order: Order | None = None
    ranked: forms.Form | None = None
    columns: tuple = ()
    shows_figures: bool = True

    def changed(self, **parts):
        return replace(self, **parts)

    @property
    def rows(self):
        return restricted(self.kind, self.conditions)

    def groups(self):
        """The set with a member for each value of the keys, and the rows of such a member."""
        key, *others = self.keys
        if others or key.period:
            return forms.Group(self.rows, tuple(each.measure for each in self.keys)), It()
        everything = (
            forms.follow(key.owner.form, key.attribute.chain) if key.attribute else key.owner.form
        )
        members = forms.follow(self.rows, key.chain) if self.conditions else everything
        return members, forms.And(self.rows, leading(key.chain, It()))

    def listed(self):
        rows = self.order.of(self.rows, self.ranked) if self.order else self.rows
        chain = forms.path_of(self.columns[0]) if len(self.columns) == 1 else None
        if chain and not forms.order_of(rows):
            return forms.follow(rows, chain)
        return forms.Table(rows, self.columns) if self.columns else rows

    def form(self):
        if not self.figures:
            return self.listed()
        if not self.keys:
            scalars = tuple(figure.of(self.rows) for figure in self.figures)
            return forms.Row(scalars) if scalars[1:] else scalars[0]
        members, rows = self.groups()
        values = tuple(figure.of(rows) for figure in self.figures)
        shown = values if self.shows_figures else ()
        is_a_group = isinstance(members, forms.Group)
        members = replace(members, values=shown) if is_a_group else members
        members = self.order.of(members, values[0]) if self.order else members
        return forms.Table(members, (It(), *shown)) if shown and not is_a_group else members

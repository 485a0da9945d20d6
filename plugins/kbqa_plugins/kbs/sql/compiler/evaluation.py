"""What every node's translation needs: the parts of other nodes, and tests against them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from kbqa.algebra import Query
from kbqa.forms import Chain
from kbqa_plugins.kbs.sql.compiler import comparing
from kbqa_plugins.kbs.sql.compiler.detaching import exists, scalar
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Item,
    Part,
    Subject,
    Things,
    Values,
    united,
    values_in,
)
from kbqa_plugins.kbs.sql.compiler.steps import Steps
from kbqa_plugins.kbs.sql.expressions import FALSE, Expression, any_of, sql
from kbqa_plugins.kbs.sql.ids import NAME
from kbqa_plugins.kbs.sql.mapping import TableMapping
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, in_select, where


class Evaluator(ABC):
    """`member` is always the row, the value or the group that `Member` stands for."""

    def __init__(self, mapping: TableMapping, rows: Rows) -> None:
        self.mapping, self.rows, self.steps = mapping, rows, Steps(mapping, rows)
        self.differences = mapping.contents.engine.differences

    @abstractmethod
    def parts(self, query: Query, member: Subject | None = None, strays: bool = True) -> list[Part]:
        """Without `strays`, the caller has no use for the values of links that refer to no row."""

    def along(self, parts: Sequence[Part], path: Chain, strays: bool = False) -> list[Part]:
        for step, following in zip_longest(path, path[1:]):
            if step.reverse:
                parts = self.steps.back(parts, step.flipped(), partial(self.is_in, parts))
            else:
                are_needed = following.reverse if following else strays
                parts = list(self.steps.forward(parts, step, strays=are_needed))
                parts = united(parts) if step.id == NAME else parts
        return list(parts)

    def is_in(self, parts: Sequence[Part], item: Item) -> Expression:
        return self.passes(item, "eq", parts, None)

    def passes(
        self, item: Item, test: str, bounds: Sequence[Part], member: Subject | None
    ) -> Expression:
        """Against some member of the bounds."""
        if isinstance(item, Cell):
            return any_of(self._cell_passes(item, test, part, member) for part in values_in(bounds))
        rows = (p for p in bounds if isinstance(p, Things) and p.table is item.table)
        return any_of(part.has(item) for part in rows) if test == "eq" else FALSE

    def _cell_passes(
        self, cell: Cell, test: str, part: Values, member: Subject | None
    ) -> Expression:
        if part.passed_by:
            return part.passed_by(cell, test)
        if not part.only and test == "eq":
            sides = comparing.paired(cell, test, other := part.open(), self.differences)
            return in_select(sides[:1], giving(other.select, sides[1])) if sides else FALSE
        if part.storage.scale in comparing.UNORDERED and test != "eq":
            return FALSE
        easiest = part.only or self.extreme_place(part, test in ("lt", "le"), member)
        return comparing.against_cell(cell, test, easiest, self.differences)

    def some(self, parts: Sequence[Part], test: Callable[[Item], Expression]) -> Expression:
        """Whether any member passes."""

        def passes(part: Part) -> Expression:
            if part.only:
                return test(part.only)
            item = part.open()
            condition = test(item)
            return FALSE if condition is FALSE else exists(where(item.select, condition))

        return any_of(map(passes, parts))

    def extreme_place(self, part: Values, greatest: bool, member: Subject | None) -> Cell:
        """The first or the last of the members' places in an order."""
        place = comparing.sortable(part.only or part.open(), self.differences)
        value = place.value
        if not part.only:
            value = scalar(place.select, sql("MAX(_0)" if greatest else "MIN(_0)", value), member)
        return Cell(value, place.storage, (member or place).select)

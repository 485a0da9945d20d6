"""Joins a measure to the SELECT of its member, which gets a row for each of its values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa_plugins.kbs.sql.compiler.calculations import calculate
from kbqa_plugins.kbs.sql.compiler.detaching import Detached, as_table, beside
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Item,
    Output,
    Part,
    Row,
    Things,
    Values,
    just,
    members,
    values_in,
)
from kbqa_plugins.kbs.sql.expressions import (
    TRUE,
    Expression,
    all_of,
    any_of,
    equal,
    is_present,
    literal,
    negated,
    sql,
)
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, group_by, in_select, join, merge, turns, where
from kbqa_plugins.kbs.sql.storage import Storage


def output_of(item: Item, rows: Rows) -> Output:
    if isinstance(item, Row):
        return Output(item.table, rows.fetched(item.table, item.alias))
    return Output(item.storage, [item.value])


def identity_of(item: Item, rows: Rows) -> list[Expression]:
    return rows.identity(item.table, item.alias) if isinstance(item, Row) else [item.identity]


def _as_operands(part: Values) -> Values:
    """Without the cells that do not fit their column."""
    if part.only:
        return just(part.only.operand)
    return Values(part.storage.of_operands, lambda: part.open().operand)


class Column(NamedTuple):
    outputs: list[Output]
    """A row has at most one that is not missing."""
    is_single: bool
    """Whether each member still has one row."""


@dataclass(frozen=True)
class Columns:
    """Of `member`, which is each member of `part` in turn."""

    evaluator: Evaluator
    part: Part
    member: Item

    def joined(self, measure: Query) -> Column:
        return self._joined(measure, lambda parts: parts, strays=True)

    def operands(self, measure: Query) -> list[Cell]:
        """Its values, to compute with."""

        def chosen(parts: Sequence[Part]) -> Sequence[Part]:
            return [_as_operands(part) for part in values_in(parts)]

        outputs = self._joined(measure, chosen, strays=False).outputs
        select = self.member.select
        return [Cell(values[0], of, select) for of, values in outputs if isinstance(of, Storage)]

    def _joined(
        self, measure: Query, chosen: Callable[[Sequence[Part]], Sequence[Part]], *, strays: bool
    ) -> Column:
        parts = chosen(self.evaluator.parts(measure, self.member, strays))
        if all(part.only for part in parts):
            return Column([output_of(p.only, self.evaluator.rows) for p in parts if p.only], True)

        def reached(number: int) -> tuple[Detached, Item]:
            item = parts[number].open()
            if inside := beside(self.member, self._listed(item)):
                return inside, item
            twin = self._twin()
            return twin._merged(chosen(twin._parts(measure, strays))[number], self.member)

        return Column(self._in_turns(reached, len(parts)), False)

    def _listed(self, item: Item) -> exp.Select:
        where(item.select, *[is_present(item.value)] if isinstance(item, Cell) else ())
        return giving(item.select, *output_of(item, self.evaluator.rows).values)

    def _twin(self) -> "Columns":
        """A new SELECT that has all the members, and perhaps more."""
        part = self.part
        part = Things(part.table, lambda _: TRUE) if isinstance(part, Things) else part
        return Columns(self.evaluator, part, members(part))

    def _parts(self, measure: Query, strays: bool) -> list[Part]:
        """No table in their SELECTs refers to the member, as SQLite has no LATERAL."""
        if not isinstance(measure, algebra.Calculate):
            return self.evaluator.parts(measure, self.member, strays)
        operands = [list(map(just, self.operands(each))) for each in measure.operands]
        return calculate(measure.function, operands, self.evaluator.differences)

    def _merged(self, part: Part, other: Item) -> tuple[Detached, Item]:
        """Slower than `beside`, but it serves however the measure refers to its member."""
        item, select = part.only or part.open(), self.member.select
        if not part.only:
            merge(select, item.select)
        where(select, *[is_present(item.value)] if isinstance(item, Cell) else ())
        inner, outer = (identity_of(each, self.evaluator.rows) for each in (self.member, other))
        return Detached(select, inner, outer, [False] * len(inner)), item

    def _pairs(self, inside: Detached, item: Item) -> tuple[Expression, list[Expression]]:
        """A table with each of a member's values once."""
        if isinstance(item, Row) or item.identity is item.value:
            values = output_of(item, self.evaluator.rows).values
            return as_table(inside.select, [*inside.inner, *values], distinct=True)
        key = item.identity
        table, columns = as_table(inside.select, [*inside.inner, sql("MIN(_0)", item.value), key])
        group_by(inside.select, [*inside.inner, key])
        return table, columns[:-1]

    def _in_turns(
        self, reached: Callable[[int], tuple[Detached, Item]], count: int
    ) -> list[Output]:
        """A link gives a second part if some of its values refer to no row. They take turns."""
        select, turn, outputs, are_found = self.member.select, None, [], []
        if count > 1:
            numbers, turn = turns(count)
            join(select, numbers, None)
        for number in range(count):
            inside, item = reached(number)
            table, columns = self._pairs(inside, item)
            is_its_turn = equal(turn, literal(number)) if turn else TRUE
            join(select, table, all_of([inside.matching(columns), is_its_turn]), "LEFT")
            of = item.table if isinstance(item, Row) else item.storage
            outputs.append(Output(of, columns[len(inside.inner) :]))
            are_found.append(is_present(columns[0]))
        if turn:
            later = (reached(number)[0] for number in range(1, count))
            has_others = any_of(in_select(i.outer, giving(i.select, *i.inner)) for i in later)
            has_none = all_of([equal(turn, literal(0)), negated(has_others)])
            where(select, any_of([*are_found, has_none]))
        return outputs

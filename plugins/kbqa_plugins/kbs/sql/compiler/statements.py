"""The SELECTs of a whole query: one for each part of its set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.compiler.grouping import Detached, as_table, beside
from kbqa_plugins.kbs.sql.compiler.sets import Cell, Item, Part, Row, Things, Values, members
from kbqa_plugins.kbs.sql.compiler.translation import Translator
from kbqa_plugins.kbs.sql.expressions import (
    ONE,
    TRUE,
    Expression,
    all_of,
    any_of,
    column,
    equal,
    is_present,
    literal,
    negated,
    sql,
)
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import (
    aliased,
    conditions_of,
    giving,
    in_select,
    join,
    named,
    sources_of,
    union,
    where,
)
from kbqa_plugins.kbs.sql.storage import TEXTS, Storage, as_it_is


class Output(NamedTuple):
    """What is fetched for a thing, as `Rows.fetched` has it; or a value, and perhaps its key."""

    of: Table | Storage
    values: list[Expression]


@dataclass(frozen=True)
class Statement:
    select: exp.Select
    columns: list[list[Output]]
    """A column has the first of its outputs that is not missing."""
    place: Cell | None = None
    descending: bool = False
    has_one_row_each: bool = True
    """Whether each member has just one."""


class Statements:
    def __init__(self, translator: Translator, rows: Rows) -> None:
        self._translator, self._rows = translator, rows

    def _output(self, item: Item) -> Output:
        if isinstance(item, Row):
            return Output(item.table, self._rows.fetched(item.table, item.alias))
        has_key = item.storage.key is not as_it_is and not item.storage.is_computed
        return Output(item.storage, [item.value, item.key] if has_key else [item.value])

    def _found(self, part: Part) -> tuple[exp.Select, Output]:
        item = part.open()
        if isinstance(item, Cell):
            where(item.select, is_present(item.value))
        output = self._output(item)
        return giving(item.select, *output.values), output

    def _for_every_row(self, measure: Query, number: int, member: Item) -> tuple[Detached, Output]:
        """Slower, but it serves however the measure refers to its row."""
        if isinstance(member, Cell):
            raise FormError("a database cannot give this column of a table of values.")
        twin = Things(member.table, lambda _: TRUE).open()
        select, output = self._found(self._translator.parts(measure, twin)[number])
        join(twin.select, sources_of(select)[0], None)
        for other in select.args.get("joins", ()):
            twin.select.append("joins", other)
        where(twin.select, *conditions_of(select))
        inner, outer = (self._rows.identity(member.table, row.alias) for row in (twin, member))
        return Detached(twin.select, inner, outer), output

    def _reached(
        self, part: Part, number: int, measure: Query, member: Item
    ) -> tuple[Detached, Output]:
        select, output = self._found(part)
        inside = beside(member, select)
        return (inside, output) if inside else self._for_every_row(measure, number, member)

    def _several(self, parts: Sequence[Part], measure: Query, member: Item) -> list[Output]:
        """A member gets a row for each of them.

        A link gives a second part if some of its values refer to no row. The parts then take turns.
        """
        turn, outputs, are_found = None, [], []
        if parts[1:]:
            numbers = (named(literal(number), "turn") for number in range(len(parts)))
            turns = aliased(union([giving(exp.Select(), number) for number in numbers]))
            join(member.select, turns, None)
            turn = column(turns.alias, "turn")
        for number, part in enumerate(parts):
            inside, output = self._reached(part, number, measure, member)
            table, columns = as_table(inside.select, [*inside.inner, *output.values], distinct=True)
            is_its_turn = equal(turn, literal(number)) if turn else TRUE
            on = all_of([*map(equal, columns, inside.outer), is_its_turn])
            join(member.select, table, on, "LEFT")
            outputs.append(output._replace(values=columns[len(inside.inner) :]))
            are_found.append(is_present(columns[0]))
        if turn:
            later = (self._reached(p, n, measure, member)[0] for n, p in enumerate(parts) if n)
            has_others = any_of(in_select(i.outer, giving(i.select, *i.inner)) for i in later)
            has_none = all_of([equal(turn, literal(0)), negated(has_others)])
            where(member.select, any_of([*are_found, has_none]))
        return outputs

    def _table(self, member: Item, measures: Sequence[Query]) -> Statement:
        columns, has_one_row_each = [], True
        for measure in measures:
            parts = self._translator.parts(measure, member)
            if all(part.only for part in parts):
                columns.append([self._output(part.only) for part in parts if part.only])
            else:
                columns.append(self._several(parts, measure, member))
                has_one_row_each = False
        return Statement(member.select, columns, has_one_row_each=has_one_row_each)

    def _whether(self, source: Query) -> Statement:
        tests = []
        for item in (part.open() for part in self._translator.parts(source)):
            where(item.select, *[is_present(item.value)] if isinstance(item, Cell) else ())
            tests.append(exp.Exists(this=giving(item.select, ONE)))
        answer = sql("CASE WHEN _0 THEN 'true' ELSE 'false' END", any_of(tests))
        return Statement(exp.Select(), [[Output(TEXTS, [answer])]])

    def of(self, query: Query) -> Iterator[Statement]:
        if isinstance(query, algebra.Exists):
            yield self._whether(query.source)
            return
        table = query if isinstance(query, algebra.Project) else None
        if table and table.source == algebra.ONE_ROW:
            yield self._table(Cell(ONE, TEXTS, exp.Select()), table.columns)
            return
        order = algebra.order_of(query)
        for part in self._translator.parts(table.source if table else query):
            if isinstance(part, Values) and part.only and not table:
                yield Statement(exp.Select(), [[self._output(part.only)]])
                continue
            member = members(part)
            statement = self._table(member, table.columns if table else [algebra.Member()])
            if order:
                place = self._translator.place(member, order)
                statement = replace(statement, place=place, descending=order.descending)
            yield statement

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
    equal,
    is_present,
    sql,
)
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import conditions_of, giving, join, sources_of, where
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

    def _for_every_row(self, measure: Query, member: Item) -> tuple[Detached, Output]:
        """Slower, but it serves however the measure refers to its row."""
        if isinstance(member, Cell):
            raise FormError("a database cannot give this column of a table of values.")
        twin = Things(member.table, lambda _: TRUE).open()
        select, output = self._found(self._translator.parts(measure, twin)[0])
        join(twin.select, sources_of(select)[0], None)
        for other in select.args.get("joins", ()):
            twin.select.append("joins", other)
        where(twin.select, *conditions_of(select))
        inner, outer = (self._rows.identity(member.table, row.alias) for row in (twin, member))
        return Detached(twin.select, inner, outer), output

    def _several(self, part: Part, measure: Query, member: Item) -> Output:
        """A member gets a row for each of them."""
        select, output = self._found(part)
        if not (inside := beside(member, select)):
            inside, output = self._for_every_row(measure, member)
        table, columns = as_table(inside.select, [*inside.inner, *output.values], distinct=True)
        join(member.select, table, all_of(map(equal, columns, inside.outer)), "LEFT")
        return output._replace(values=columns[len(inside.inner) :])

    def _table(self, member: Item, measures: Sequence[Query]) -> Statement:
        columns, has_one_row_each = [], True
        for measure in measures:
            parts = self._translator.parts(measure, member)
            if all(part.only for part in parts):
                columns.append([self._output(part.only) for part in parts if part.only])
            else:
                columns.append([self._several(parts[0], measure, member)])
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

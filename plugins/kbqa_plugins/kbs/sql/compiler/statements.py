"""The SELECTs of a whole query: one for each part of its set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa_plugins.kbs.sql.compiler.columns import Columns, output_of
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.group_tables import GroupTable
from kbqa_plugins.kbs.sql.compiler.ranking import place_of
from kbqa_plugins.kbs.sql.compiler.sets import Cell, Output, Part, Values, just, members
from kbqa_plugins.kbs.sql.expressions import ONE, any_of, is_present, sql
from kbqa_plugins.kbs.sql.selects import giving, outer_aliases, where
from kbqa_plugins.kbs.sql.storage import TEXTS, Storage


@dataclass(frozen=True)
class Statement:
    select: exp.Select
    columns: list[list[Output]]
    """A column has the first of its outputs that is not missing."""
    place: Cell | None = None
    descending: bool = False
    has_one_row_each: bool = True
    """Whether each member has just one."""
    sections: Sequence[list[Output]] = ()
    """Like columns. They order the rows before `place` does."""

    def ordering(self, select: exp.Select) -> exp.Select:
        """A SELECT of its rows, in its order. A constant orders nothing."""
        outputs = (output for section in self.sections for output in section)
        firsts = (of.key(vs[0]) if isinstance(of, Storage) else vs[0] for of, vs in outputs)
        keys = [exp.Ordered(this=value, nulls_first=True) for value in firsts]
        if self.place:
            keys.append(exp.Ordered(this=self.place.value, desc=self.descending or None))
        keys = [key for key in keys if outer_aliases(key)]
        select.set("order", exp.Order(expressions=keys) if keys else None)
        return select


def _whether(evaluator: Evaluator, source: Query) -> Statement:
    tests = []
    for item in (part.open() for part in evaluator.parts(source)):
        where(item.select, *[is_present(item.value)] if isinstance(item, Cell) else ())
        tests.append(exp.Exists(this=giving(item.select, ONE)))
    answer = sql("CASE WHEN _0 THEN 'true' ELSE 'false' END", any_of(tests))
    return Statement(exp.Select(), [[Output(TEXTS, [answer])]])


def _of_groups(evaluator: Evaluator, query: algebra.Project) -> Statement:
    table, order = GroupTable(evaluator, query.source), algebra.order_of(query)
    statement = Statement(table.select, list(map(table.outputs, query.columns)))
    if not order:
        return statement
    place, sections = table.place(order), table.rivalry(order)
    return replace(statement, place=place, descending=order.descending, sections=sections)


def _of_members(evaluator: Evaluator, part: Part, query: Query) -> Statement:
    measures = query.columns if isinstance(query, algebra.Project) else [algebra.Member()]
    member, order = members(part), algebra.order_of(query)
    columns = list(map(Columns(evaluator, part, member).joined, measures))
    return Statement(
        member.select,
        [column.outputs for column in columns],
        place_of(evaluator, member, order) if order else None,
        descending=bool(order and order.descending),
        has_one_row_each=all(column.is_single for column in columns),
    )


def _row(evaluator: Evaluator, values: Sequence[Query]) -> Statement:
    """A calculation with a set may have several values, and then gives several rows."""
    found = [evaluator.parts(value) for value in values]
    if not all(part.only for parts in found for part in parts):
        one = algebra.Project(algebra.ONE_ROW, tuple(values))
        return _of_members(evaluator, just(Cell(ONE, TEXTS, exp.Select())), one)
    columns = [[output_of(p.only, evaluator.rows) for p in parts if p.only] for parts in found]
    return Statement(exp.Select(), columns)


def statements(evaluator: Evaluator, query: Query) -> Iterator[Statement]:
    if isinstance(query, algebra.Exists):
        yield _whether(evaluator, query.source)
    elif not isinstance(query, algebra.Project):
        for part in evaluator.parts(query):
            if isinstance(part, Values) and part.only:
                yield Statement(exp.Select(), [[output_of(part.only, evaluator.rows)]])
            else:
                yield _of_members(evaluator, part, query)
    elif query.source == algebra.ONE_ROW:
        yield _row(evaluator, query.columns)
    elif algebra.groups_of(query.source):
        yield _of_groups(evaluator, query)
    else:
        yield from (_of_members(evaluator, part, query) for part in evaluator.parts(query.source))

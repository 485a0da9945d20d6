"""Counts, sums and the like: of a set, of a group's members, or of groups."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.forms import Chain
from kbqa_plugins.kbs.sql.compiler import arithmetic, comparing
from kbqa_plugins.kbs.sql.compiler.arithmetic import COUNTED
from kbqa_plugins.kbs.sql.compiler.columns import Columns, identity_of
from kbqa_plugins.kbs.sql.compiler.detaching import exposed, median, scalar
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.group_tables import GroupTable
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Group,
    Item,
    Part,
    Row,
    Subject,
    Values,
    is_there,
    just,
    members,
    united,
    values_in,
)
from kbqa_plugins.kbs.sql.expressions import TRUE, Expression, all_of, is_present, literal, sql
from kbqa_plugins.kbs.sql.selects import aliases_of, giving, ordered, outer_aliases, where
from kbqa_plugins.kbs.sql.storage import Storage

_ORDERED_AS_SHOWN = ("number", "date", "quarter", "month", "week")
_EXTREMES = ("MIN", "MAX")


def _only_if(condition: Expression, value: Expression) -> Expression:
    return value if condition is TRUE else sql("CASE WHEN _0 THEN _1 END", condition, value)


def _added(counts: Sequence[Expression]) -> Expression:
    return reduce(partial(sql, "_0 + _1"), counts) if counts else literal(0)


def measured(evaluator: Evaluator, source: Sequence[Part], measure: Query) -> list[Part]:
    """The values to compute with. Their SELECTs have each one once for each member that has it."""

    def cells(part: Part) -> list[Cell]:
        return Columns(evaluator, part, members(part)).operands(measure)

    def of(part: Part) -> list[Values]:
        if part.only:
            own = values_in(evaluator.parts(measure, part.only, strays=False))
            if all(each.only for each in own):
                found = (each.only.operand for each in own if each.only)
                exists = is_there(part.only)
                return [just(replace(c, value=_only_if(exists, c.value))) for c in found]
        return [
            Values(cell.storage, partial(lambda number: cells(part)[number], number))
            for number, cell in enumerate(cells(part))
        ]

    return united([values for part in source for values in of(part)])


def _count(part: Part, member: Subject | None) -> Expression:
    if part.only:
        return sql("CASE WHEN _0 THEN 1 ELSE 0 END", is_there(part.only))
    item = part.open()
    count = sql("COUNT(*)") if isinstance(item, Row) else sql("COUNT(DISTINCT _0)", item.identity)
    return scalar(item.select, count, member)


def _extreme(evaluator: Evaluator, part: Values, greatest: bool, member: Subject | None) -> Cell:
    if part.storage.scale in _ORDERED_AS_SHOWN:
        return evaluator.extreme_place(part, greatest, member)
    if part.only:
        return part.only
    cell = part.open()
    key = comparing.sortable(cell, evaluator.differences).value
    first = giving(where(cell.select, is_present(key)), cell.value, limit=1)
    keys = [each for each in (key, cell.value) if outer_aliases(each)]
    value = exp.Subquery(this=ordered(first, *keys, descending=greatest) if keys else first)
    return Cell(value, part.storage, (member or cell).select)


def _summary(
    evaluator: Evaluator, function: str, parts: Sequence[Part], member: Subject | None
) -> list[Part]:
    values, differences = values_in(parts), evaluator.differences
    if function in _EXTREMES:
        return [just(_extreme(evaluator, each, function == "MAX", member)) for each in values[:1]]
    if not (numbers := next((each for each in values if each.storage.scale == "number"), None)):
        return []
    if numbers.only:  # One number is its own sum and its own mean.
        return [just(arithmetic.calculated("ELSE", [numbers.only], differences))]
    cell = numbers.open()
    if function == "MEDIAN" and not differences.median:
        value = median(cell.select, cell.operand.value, member)
    else:
        value = scalar(cell.select, arithmetic.summed_up(function, cell, differences), member)
    storage = arithmetic.summary(function, cell.storage, differences)
    return [just(Cell(value, storage, (member or cell).select))]


def _of_set(evaluator: Evaluator, query: algebra.Aggregate, member: Subject | None) -> list[Part]:
    path = algebra.path_of(query.measure)
    source = evaluator.parts(query.source, member, strays=not path or path[0].reverse)
    if query.function == "COUNT":
        count = _added([_count(part, member) for part in source])
        return [just(Cell(count, COUNTED, member.select if member else exp.Select()))]
    if query.function in _EXTREMES and path is not None:
        return _summary(evaluator, query.function, evaluator.along(source, path), member)
    return _summary(evaluator, query.function, measured(evaluator, source, query.measure), member)


def _of_groups(evaluator: Evaluator, query: algebra.Aggregate) -> list[Part]:
    if query.function == "COUNT":
        count = scalar(GroupTable(evaluator, query.source).select, sql("COUNT(*)"), None)
        return [just(Cell(count, COUNTED, exp.Select()))]

    def cells() -> list[Cell]:
        table = GroupTable(evaluator, query.source)
        outputs = table.outputs(query.measure)
        return [Cell(vs[0], of, table.select) for of, vs in outputs if isinstance(of, Storage)]

    values = [Values(first.storage, lambda: cells()[0]) for first in cells()[:1]]
    return _summary(evaluator, query.function, values, None)


def _is_selection(query: Query) -> bool:
    """Whether it is those of a group's members that pass a test of their own."""
    if not algebra.is_open(query):
        return False
    if isinstance(query, algebra.Filter | algebra.Compare):
        source, *bounds = query.inputs()
        return _is_selection(source) and not any(map(algebra.is_open, bounds))
    if isinstance(query, algebra.Combine):
        may_be_closed = (query.operation == "intersection", query.operation != "union")
        sides = zip(query.inputs(), may_be_closed, strict=True)
        return all(
            _is_selection(side) or (may and not algebra.is_open(side)) for side, may in sides
        )
    return isinstance(query, algebra.Member)


def _over_rows(evaluator: Evaluator, query: algebra.Aggregate, item: Item) -> list[Cell] | None:
    """The aggregate in the SELECT that is grouped; None if a member may bring several values."""
    source, measure, function = query.source, query.measure, query.function
    path: Chain = ()
    while function == "COUNT" and isinstance(source, algebra.Follow):
        path, source = (source.step, *path), source.source
    if not _is_selection(source) or (function == "MEDIAN" and not evaluator.differences.median):
        return None
    measure = algebra.measure_along(path) if function == "COUNT" else measure
    parts = evaluator.parts(measure, item, strays=function == "COUNT")
    items = [part.only for part in parts if part.only]
    if len(items) < len(parts):
        return None
    is_all = isinstance(source, algebra.Member)
    is_chosen = TRUE if is_all else evaluator.is_in(evaluator.parts(source, item), item)
    if function == "COUNT":
        counts = [_count_of(evaluator, each, is_chosen, is_member=not path) for each in items]
        known = [count for count in counts if count]
        return [Cell(_added(known), COUNTED, item.select)] if len(known) == len(counts) else None
    scales = _ORDERED_AS_SHOWN if function in _EXTREMES else ("number",)
    if not (items and isinstance(items[0], Cell) and items[0].storage.scale in scales):
        return None
    cell = items[0].operand
    cell = replace(cell, value=_only_if(is_chosen, cell.value))
    if function in _EXTREMES:
        return [replace(cell, value=sql(f"{function}(_0)", cell.value))]
    storage = arithmetic.summary(function, cell.storage, evaluator.differences)
    return [Cell(arithmetic.summed_up(function, cell, evaluator.differences), storage, item.select)]


def _count_of(
    evaluator: Evaluator, item: Item, is_chosen: Expression, *, is_member: bool
) -> Expression | None:
    if is_member:
        return sql("COUNT(*)" if is_chosen is TRUE else "COUNT(CASE WHEN _0 THEN 1 END)", is_chosen)
    identity, *more = identity_of(item, evaluator.rows)
    is_plain = isinstance(item, Cell) or isinstance(identity, exp.Column)
    counted = _only_if(all_of([is_chosen, TRUE if is_plain else is_there(item)]), identity)
    return None if more else sql("COUNT(DISTINCT _0)", counted)


def _of_members(evaluator: Evaluator, query: algebra.Aggregate, group: Group) -> list[Part]:
    cells = _over_rows(evaluator, query, group.member) if group.member else None
    if cells is None:
        return _of_set(evaluator, query, group)
    alias = aliases_of(group.select)[0]
    return [
        just(Cell(exposed(group.grouping, alias, c.value), c.storage, group.select)) for c in cells
    ]


def aggregate(evaluator: Evaluator, query: algebra.Aggregate, member: Subject | None) -> list[Part]:
    if algebra.groups_of(query.source):
        return _of_groups(evaluator, query)
    if not (isinstance(member, Group) and algebra.is_open(query)):
        return _of_set(evaluator, query, member)
    if query not in member.aggregates:
        member.aggregates[query] = _of_members(evaluator, query, member)
    return member.aggregates[query]

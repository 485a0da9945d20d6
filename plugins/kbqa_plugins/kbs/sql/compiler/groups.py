"""Sorts the members of a set into groups, with a GROUP BY."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.compiler.columns import Columns, identity_of
from kbqa_plugins.kbs.sql.compiler.detaching import as_table, exposed
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Group,
    Item,
    Output,
    Part,
    Row,
    Things,
    just,
    members,
    narrowed,
)
from kbqa_plugins.kbs.sql.expressions import (
    ONE,
    Expression,
    all_of,
    any_of,
    equal,
    is_present,
    literal,
    not_distinct,
    sql,
)
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import (
    giving,
    group_by,
    in_select,
    join,
    select_from,
    turns,
    where,
)
from kbqa_plugins.kbs.sql.storage import Storage, as_it_is, as_text

Keys = list[list[Output]]


class _Keyed(NamedTuple):
    """A member in a new SELECT, which has a row for each combination of its keys."""

    member: Item
    keys: Keys
    is_single: bool
    """Whether each member is in just one group."""


def _kind(output: Output) -> object:
    of = output.of
    return (of.scale, of.precision) if isinstance(of, Storage) else of


def identity_of_key(output: Output, rows: Rows) -> list[Expression]:
    """What is equal for the members of one group. `$5` and `5.00` are one value."""
    of, values = output
    if isinstance(of, Table):
        return values[: len(rows.key(of))] or (values[-1:] if of.position else values)
    if of.key is as_it_is or of.scale not in ("number", "date", "time"):
        return values
    key = of.key(values[0])
    return [sql("COALESCE(_0, _1)", as_text(key), values[0]) if of.doubts else key]


def key_parts(outputs: Sequence[Output], select: exp.Select, rows: Rows) -> list[Part]:
    """A group's key, as a set."""

    def is_key(output: Output, row: Row) -> Expression:
        own = identity_of_key(Output(row.table, rows.fetched(row.table, row.alias)), rows)
        same = equal if rows.key(row.table) or row.table.position else not_distinct
        return all_of(map(same, own, identity_of_key(output, rows)))

    return [
        Things(each.of, partial(is_key, each))
        if isinstance(each.of, Table)
        else just(Cell(each.values[0], each.of, select))
        for each in outputs
    ]


def _keyed(evaluator: Evaluator, query: algebra.Groups, part: Part) -> _Keyed:
    columns = Columns(evaluator, part, members(part))
    keys = list(map(columns.joined, query.keys))
    return _Keyed(columns.member, [k.outputs for k in keys], all(k.is_single for k in keys))


def _of_several_parts(keyed: Sequence[_Keyed], width: int) -> tuple[exp.Select, Keys]:
    """The parts take turns. Unlike a UNION, that gives a type to each key that a part lacks."""
    numbers, turn = turns(max(len(keyed), 1))
    select, are_found = exp.Select(from_=exp.From(this=numbers)), []
    pooled: list[dict[object, Output]] = [{} for _ in range(width)]
    for number, (item, keys, _) in enumerate(keyed):
        values = [value for key in keys for output in key for value in output.values]
        table, (*columns, marker) = as_table(item.select, [*values, ONE])
        join(select, table, equal(turn, literal(number)), "LEFT")
        are_found.append(is_present(marker))
        for key, known in zip(keys, pooled, strict=True):
            for output in key:
                own = [columns.pop(0) for _ in output.values]
                if earlier := known.get(_kind(output)):
                    own = list(map(partial(sql, "COALESCE(_0, _1)"), earlier.values, own))
                known[_kind(output)] = output._replace(values=own)
    return where(select, any_of(are_found)), [list(known.values()) for known in pooled]


def _have_keys(own: Keys, wanted: Keys, rows: Rows) -> Expression:
    tests: list[Expression] = []
    for outputs, others in zip(own, wanted, strict=True):
        by_kind = {_kind(output): identity_of_key(output, rows) for output in outputs}
        for other in others:
            values, identity = by_kind.get(_kind(other)), identity_of_key(other, rows)
            # As an equality, it can be joined on.
            missing = (equal(ONE, sql("CASE WHEN _0 IS NULL THEN 1 END", v)) for v in identity)
            tests += map(not_distinct, values, identity) if values else missing
    return all_of(tests)


def grouped(evaluator: Evaluator, query: algebra.Groups) -> Group:
    parts, rows = evaluator.parts(query.source), evaluator.rows
    keyed = [_keyed(evaluator, query, part) for part in parts]
    member = keyed[0].member if len(keyed) == 1 else None
    grouping, own = (
        (member.select, keyed[0].keys) if member else _of_several_parts(keyed, len(query.keys))
    )
    select, alias = select_from(giving(grouping))
    grouped_by: list[Expression] = []

    def as_key(output: Output, measure: Query) -> Output:
        title = measure.function.lower() if isinstance(measure, algebra.Calculate) else ""
        of, values = output
        identity = values if isinstance(of, Table) else identity_of_key(output, rows)
        columns = [exposed(grouping, alias, value, title) for value in identity]
        grouped_by.extend(columns)
        if identity is values:
            return Output(of, columns)
        if isinstance(of, Storage) and of.is_computed and of.digits.decimals is not None:
            return Output(of.of_keys, columns)
        # One value stands for those that are equal, with its own spelling and all its digits.
        return Output(of, [exposed(grouping, alias, sql("MIN(_0)", *values))])

    keys = [[as_key(o, key) for o in outputs] for outputs, key in zip(own, query.keys, strict=True)]
    titles = {each.name for each in grouped_by or [exposed(grouping, alias, ONE)]}
    group_by(grouping, [e.unalias() for e in grouping.expressions if e.alias_or_name in titles])

    def is_member(part: Part, is_single: bool, item: Item) -> Expression:
        if is_single:
            columns = Columns(evaluator, part, item)
            return _have_keys([columns.joined(key).outputs for key in query.keys], keys, rows)
        twin, twins_keys, _ = _keyed(evaluator, query, part)
        where(twin.select, _have_keys(twins_keys, keys, rows))
        return in_select(identity_of(item, rows), giving(twin.select, *identity_of(twin, rows)))

    def its_members() -> list[Part]:
        pairs = zip(parts, keyed, strict=True)
        return [narrowed(part, partial(is_member, part, each.is_single)) for part, each in pairs]

    return Group(select, keys, its_members, grouping, member)

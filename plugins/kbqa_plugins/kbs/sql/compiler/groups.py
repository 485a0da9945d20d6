"""Groups as a GROUP BY, their tests as a HAVING, and their ranks as windows."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.compiler.arithmetic import COUNTED
from kbqa_plugins.kbs.sql.compiler.columns import Columns, identity_of
from kbqa_plugins.kbs.sql.compiler.detaching import as_table, exposed
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.ranking import best_place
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
    values_in,
)
from kbqa_plugins.kbs.sql.expressions import (
    FALSE,
    ONE,
    TRUE,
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
    outer_aliases,
    select_from,
    turns,
    where,
)
from kbqa_plugins.kbs.sql.storage import Storage, as_it_is, as_text

Keys = list[list[Output]]


def _kind(output: Output) -> object:
    of = output.of
    return (of.scale, of.precision) if isinstance(of, Storage) else of


def _identity(output: Output, rows: Rows) -> list[Expression]:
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
        own = _identity(Output(row.table, rows.fetched(row.table, row.alias)), rows)
        same = equal if rows.key(row.table) or row.table.position else not_distinct
        return all_of(map(same, own, _identity(output, rows)))

    return [
        Things(each.of, partial(is_key, each))
        if isinstance(each.of, Table)
        else just(Cell(each.values[0], each.of, select))
        for each in outputs
    ]


def _keyed(evaluator: Evaluator, query: algebra.Groups, part: Part) -> tuple[Item, Keys, bool]:
    """A new SELECT of the members with their keys; and whether each is in just one group."""
    columns = Columns(evaluator, part, members(part))
    keys = list(map(columns.joined, query.keys))
    return columns.member, [key.outputs for key in keys], all(key.is_single for key in keys)


def _of_several_parts(
    keyed: Sequence[tuple[Item, Keys, bool]], width: int
) -> tuple[exp.Select, Keys]:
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
        by_kind = {_kind(output): _identity(output, rows) for output in outputs}
        for other in others:
            values, identity = by_kind.get(_kind(other)), _identity(other, rows)
            # As an equality, it can be joined on.
            missing = (equal(ONE, sql("CASE WHEN _0 IS NULL THEN 1 END", v)) for v in identity)
            tests += map(not_distinct, values, identity) if values else missing
    return all_of(tests)


def _group(evaluator: Evaluator, query: algebra.Groups) -> Group:
    parts, rows = evaluator.parts(query.source), evaluator.rows
    keyed = [_keyed(evaluator, query, part) for part in parts]
    member = keyed[0][0] if len(keyed) == 1 else None
    grouping, own = (
        (member.select, keyed[0][1]) if member else _of_several_parts(keyed, len(query.keys))
    )
    select, alias = select_from(giving(grouping))
    grouped_by: list[Expression] = []

    def as_key(output: Output, measure: Query) -> Output:
        title = measure.function.lower() if isinstance(measure, algebra.Calculate) else ""
        values = output.values if isinstance(output.of, Table) else _identity(output, rows)
        columns = [exposed(grouping, alias, value, title) for value in values]
        grouped_by.extend(columns)
        if values is output.values:
            return output._replace(values=columns)
        if (
            isinstance(of := output.of, Storage)
            and of.is_computed
            and of.digits.decimals is not None
        ):
            return Output(of.of_keys, columns)
        return output._replace(values=[exposed(grouping, alias, sql("MIN(_0)", *output.values))])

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
        return [narrowed(part, partial(is_member, part, each[2])) for part, each in pairs]

    return Group(select, keys, its_members, grouping, member)


class GroupTable:
    """A new `select` of the groups that a query leaves, with a row for each."""

    def __init__(self, evaluator: Evaluator, query: Query) -> None:
        self._evaluator, steps = evaluator, []
        while isinstance(query, algebra.Filter | algebra.Compare | algebra.Rank):
            steps.append(query)
            query = query.source
        assert isinstance(query, algebra.Groups)
        self._group = _group(evaluator, query)
        self.select = self._group.select
        self._below: list[tuple[exp.Select, str]] = []
        """A test of a window needs another SELECT around it. These are inside, with aliases."""
        for step in reversed(steps):
            if not isinstance(step, algebra.Rank):
                self._test(step)
            elif step.keep != "all":
                self._rank(step)

    def _lifted(self, value: Expression) -> Expression:
        for select, alias in self._below if outer_aliases(value) else ():
            value = exposed(select, alias, value)
        return value

    def outputs(self, measure: Query) -> list[Output]:
        if isinstance(measure, algebra.Key):
            found = self._group.keys[measure.index]
        else:
            parts = self._evaluator.parts(measure, self._group)
            found = [Output(p.storage, [p.only.value]) for p in values_in(parts) if p.only]
            if len(found) < len(parts):
                raise FormError("a group's measure must have one value. Aggregate this one.")
        return [Output(of, list(map(self._lifted, values))) for of, values in found]

    def parts(self, measure: Query) -> list[Part]:
        if not algebra.is_open(measure):
            return self._evaluator.parts(measure)
        return key_parts(self.outputs(measure), self.select, self._evaluator.rows)

    def place(self, order: algebra.Rank) -> Cell | None:
        return best_place(self._evaluator, self.parts(order.measure), order, None)

    def rivalry(self, order: algebra.Rank) -> list[list[Output]]:
        """The keys that groups must share to be ranked against each other."""
        return [self.outputs(algebra.Key(index, order.source)) for index in order.per]

    def _test(self, query: algebra.Filter | algebra.Compare) -> None:
        evaluator = self._evaluator
        bounds = self.parts(query.bound if isinstance(query, algebra.Filter) else query.other)
        passes = partial(evaluator.passes, test=query.test, bounds=bounds, member=None)
        where(self.select, evaluator.some(self.parts(query.measure), passes))

    def _rank(self, order: algebra.Rank) -> None:
        if not (place := self.place(order)):
            where(self.select, FALSE)
            return
        outputs = (output for key in self.rivalry(order) for output in key)
        shared = [value for each in outputs for value in _identity(each, self._evaluator.rows)]
        by = exp.Ordered(this=place.key, desc=order.descending or None, nulls_first=False)
        window = exp.Window(
            this=sql("DENSE_RANK()" if order.nth else "RANK()"),
            partition_by=shared,
            order=exp.Order(expressions=[by]),
        )
        inside = where(self.select, TRUE if place.storage is COUNTED else is_present(place.value))
        self.select, alias = select_from(inside)
        self._below.append((inside, alias))
        last = 1 if isinstance(order.keep, str) else order.keep
        test = "_0 = _1" if order.nth or last == 1 else "_0 <= _1"
        where(self.select, sql(test, exposed(inside, alias, window, "place"), last))

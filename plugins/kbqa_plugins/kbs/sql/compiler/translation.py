"""Gives the parts of each node of a query."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import assert_never

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.errors import FormError, suggest
from kbqa.forms import Chain, Entity, Literal
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.compiler import comparing
from kbqa_plugins.kbs.sql.compiler.grouping import exists, scalar
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Item,
    Part,
    Row,
    Things,
    Values,
    from_query,
    just,
    members,
    narrowed,
    title_of,
    united,
    values_in,
)
from kbqa_plugins.kbs.sql.compiler.steps import Steps
from kbqa_plugins.kbs.sql.expressions import (
    FALSE,
    TRUE,
    Expression,
    any_of,
    is_present,
    literal,
    negated,
    sql,
)
from kbqa_plugins.kbs.sql.ids import NAME, NAMING
from kbqa_plugins.kbs.sql.mapping import TableMapping
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, in_select, named, ordered, union, where
from kbqa_plugins.kbs.sql.storage import NUMBERS, Storage

_UNORDERED = ("text", "boolean")


class Translator:
    """`member` is always the row or the value that `Member` stands for."""

    def __init__(self, mapping: TableMapping, rows: Rows) -> None:
        self._mapping, self._rows, self.steps = mapping, rows, Steps(mapping, rows)
        self._differences = mapping.contents.engine.differences

    def parts(self, query: Query, member: Item | None = None, strays: bool = True) -> list[Part]:
        """Without `strays`, the caller has no use for the values of links that refer to no row."""
        match query:
            case algebra.Scan(name):
                return [Things(self._table(name), lambda _: TRUE)]
            case algebra.Constant(term):
                return self._row(term.id) if isinstance(term, Entity) else [self._written(term)]
            case algebra.Member():
                if member is None:
                    raise FormError("IT stands only inside a measure.")
                return [self.steps.just_row(member) if isinstance(member, Row) else just(member)]
            case algebra.Follow(source, step):
                return self.along(self.parts(source, member, step.reverse), (step,), strays)
            case algebra.Lookup():
                return self._lookup(query, member, strays)
            case algebra.Combine():
                return self._combined(query, member, strays)
            case algebra.Filter(source, measure):
                test = partial(self._passes_filter, query, self.parts(query.bound, member), member)
                once = not isinstance(measure, algebra.Member)
                return [
                    narrowed(part, test, once=once) for part in self.parts(source, member, strays)
                ]
            case algebra.Rank(source, keep=keep):
                found = self.parts(source, member, strays or keep != "all")
                return found if keep == "all" else self._leading(found, query, member)
            case algebra.Aggregate():
                return self._aggregate(query, member)
            case algebra.Exclude(source, entities):
                named_rows = [part for name in entities for part in self._row(name)]
                return self._without(self.parts(source, member, strays), united(named_rows))
            case algebra.Project() | algebra.Exists():
                raise FormError("TABLE, ROW and ASK can only be the outermost operator.")
            case _:
                assert_never(query)

    def _table(self, name: str) -> Table:
        if name not in self._mapping.classes:
            wanted, known = NAMING.shortened(name), map(NAMING.shortened, self._mapping.classes)
            raise FormError(f"the database has no table {wanted}. {suggest(wanted, known)[:300]}")
        return self._mapping.classes[name]

    def _row(self, name: str) -> list[Part]:
        found = self._rows.find([name]).get(name)
        if found is None:
            return []
        return [Things(found.table, lambda row: self._rows.is_row(found, row.alias), found=found)]

    def _written(self, value: Literal) -> Values:
        passed_by = partial(comparing.against_value, value=value, differences=self._differences)
        return replace(just(comparing.written_cell(value, self._differences)), passed_by=passed_by)

    def along(self, parts: Sequence[Part], path: Chain, strays: bool = False) -> list[Part]:
        for step, following in zip_longest(path, path[1:]):
            if step.reverse:
                parts = self.steps.back(parts, step.flipped(), partial(self.is_in, parts))
            else:
                are_needed = following.reverse if following else strays
                parts = list(self.steps.forward(parts, step, strays=are_needed))
                parts = united(parts) if step.id == NAME else parts
        return list(parts)

    def _lookup(self, query: algebra.Lookup, member: Item | None, strays: bool) -> list[Part]:
        *way, last = query.path
        test, write = query.test, self._differences
        written = algebra.value_in(query.bound)
        bounds = self.parts(query.bound, member)
        if not self.steps.leads_to_values(last):
            found = self.along(bounds, (last.flipped(),), strays) if test == "eq" else []
        elif written and test in algebra.TEXT_TESTS:
            found = self.steps.having(
                last, lambda c: comparing.has_text(c, test, written.text, write)
            )
        elif written and test in algebra.DATE_TESTS:
            found = self.steps.having(last, lambda c: comparing.in_period(c, test, written.text))
        else:
            found = self.steps.having(last, lambda c: self._passes(c, test, bounds, member))
        return self.along(found, tuple(step.flipped() for step in reversed(way)), strays)

    def is_in(self, parts: Sequence[Part], item: Item) -> Expression:
        return self._passes(item, "eq", parts, None)

    def _passes(
        self, item: Item, test: str, bounds: Sequence[Part], member: Item | None
    ) -> Expression:
        """Against some member of the bounds."""
        if isinstance(item, Cell):
            return any_of(self._cell_passes(item, test, part, member) for part in values_in(bounds))
        rows = (p for p in bounds if isinstance(p, Things) and p.table is item.table)
        return any_of(part.has(item) for part in rows) if test == "eq" else FALSE

    def _cell_passes(self, cell: Cell, test: str, part: Values, member: Item | None) -> Expression:
        if part.passed_by:
            return part.passed_by(cell, test)
        if not part.only and test == "eq":
            sides = comparing.paired(cell, test, other := part.open())
            return in_select(sides[:1], giving(other.select, sides[1])) if sides else FALSE
        if part.storage.scale in _UNORDERED and test != "eq":
            return FALSE
        easiest = part.only or self._extreme_key(part, test in ("lt", "le"), member)
        sides = comparing.paired(cell, test, easiest)
        return comparing.compared(sides[0], test, sides[1]) if sides else FALSE

    def _without(self, parts: Sequence[Part], others: Sequence[Part]) -> list[Part]:
        def is_kept(item: Item) -> Expression:
            return negated(self.is_in(others, item))

        tables = {part.table for part in others if isinstance(part, Things)}
        return [
            narrowed(part, is_kept, once=False)
            if (part.table in tables if isinstance(part, Things) else values_in(others))
            else part
            for part in parts
        ]

    def _combined(self, query: algebra.Combine, member: Item | None, strays: bool) -> list[Part]:
        if query.operation == "intersection":
            strays &= not any(isinstance(side, algebra.Scan) for side in query.inputs())
        left = self.parts(query.left, member, strays)
        right = self.parts(query.right, member, strays)
        if query.operation != "intersection":
            return (
                united([*left, *right])
                if query.operation == "union"
                else self._without(left, right)
            )
        if isinstance(query.left, algebra.Scan):
            left, right = right, left
        tables = {part.table for part in right if isinstance(part, Things)}
        kept = [
            p for p in left if (p.table in tables if isinstance(p, Things) else values_in(right))
        ]
        if algebra.Scan in map(type, query.inputs()):
            return kept
        return [narrowed(part, partial(self.is_in, right), once=False) for part in kept]

    def _some(self, parts: Sequence[Part], test: Callable[[Item], Expression]) -> Expression:
        def passes(part: Part) -> Expression:
            if part.only:
                return test(part.only)
            item = part.open()
            condition = test(item)
            return FALSE if condition is FALSE else exists(where(item.select, condition))

        return any_of(map(passes, parts))

    def _passes_filter(
        self, query: algebra.Filter, bounds: Sequence[Part], member: Item | None, item: Item
    ) -> Expression:
        path = algebra.path_of(query.measure) or ()
        if query.or_missing and path[0].id not in self._mapping.fields:
            return TRUE
        measured = self.parts(query.measure, item, strays=query.test == "eq")
        passes = self._some(measured, lambda each: self._passes(each, query.test, bounds, member))
        if not query.or_missing:
            return passes
        has_one = self._some(
            measured, lambda e: e.exists if isinstance(e, Row) else is_present(e.value)
        )
        return any_of([passes, negated(has_one)])

    def _extreme_key(self, part: Values, greatest: bool, member: Item | None) -> Cell:
        cell = part.only or part.open()
        key = comparing.order_key(cell, self._differences)
        if not part.only:
            key = scalar(cell.select, sql("MAX(_0)" if greatest else "MIN(_0)", key), member)
        return Cell(key, part.storage.of_keys, (member or cell).select)

    def place(self, item: Item, order: algebra.Rank) -> Cell | None:
        """What a member is ordered by: the key of its best value. None if it can have none."""
        measured = values_in(self.parts(order.measure, item, strays=False))
        if order.keep == "extremes":
            measured = [part for part in measured if part.storage.scale not in _UNORDERED]
        return self._extreme_key(measured[0], order.descending, item) if measured else None

    def _leading(
        self, parts: Sequence[Part], order: algebra.Rank, member: Item | None
    ) -> list[Part]:
        """Those that reach the last place that is kept. Each scale has its own."""
        rivals: dict[str, list[Part]] = {}
        for part in parts:
            if place := self.place(members(part), order):
                rivals.setdefault(place.storage.scale, []).append(part)
        if len(rivals) > 1 and order.keep != "extremes":
            raise FormError("a database cannot rank values of different kinds together.")

        def reaches(alike: Sequence[Part], item: Item) -> Expression:
            place = self.place(item, order)
            assert place
            test = "ge" if order.descending else "le"
            last = self._last_place(alike, order, member)
            return comparing.compared(
                place.value, "eq" if order.keep in (1, "extremes") else test, last
            )

        return [narrowed(p, partial(reaches, alike)) for alike in rivals.values() for p in alike]

    def _last_place(
        self, parts: Sequence[Part], order: algebra.Rank, member: Item | None
    ) -> Expression:
        items = list(map(members, parts))
        keys = [place.value for item in items if (place := self.place(item, order))]
        select, key = items[0].select, keys[0]
        if items[1:]:
            pooled = union(
                [giving(i.select, named(k, "value")) for i, k in zip(items, keys, strict=True)]
            )
            cell = from_query(pooled, "value", NUMBERS)
            select, key = cell.select, cell.value
        best, worst = ("MAX(_0)", "MIN(_0)") if order.descending else ("MIN(_0)", "MAX(_0)")
        if isinstance(order.keep, str) or order.keep == 1:
            if algebra.is_open(order.source) or key.find(exp.Select):
                return exp.Subquery(this=_first(select, key, order.descending, 1))
            return scalar(select, sql(best, key), member)
        cell = from_query(_first(select, key, order.descending, order.keep), title_of(key), NUMBERS)
        return exp.Subquery(this=giving(cell.select, sql(worst, cell.value)))

    def _aggregate(self, query: algebra.Aggregate, member: Item | None) -> list[Part]:
        path, select = (
            algebra.path_of(query.measure) or (),
            member.select if member else exp.Select(),
        )
        source = self.parts(query.source, member, strays=not path or path[0].reverse)
        if query.function == "COUNT":
            counts = [self._count(part, member) for part in source] or [literal(0)]
            return [
                just(Cell(_sum_of(counts, "_0 + _1"), replace(NUMBERS, is_computed=True), select))
            ]
        reached = values_in(self.along(source, path))
        if not reached:
            return []
        if query.function in ("MIN", "MAX"):
            return [just(self._extreme(reached[0], query.function == "MAX", member))]
        if (storage := reached[0].storage).scale != "number":
            return []
        summed = [part for part in source if self.along([replace(part, only=None)], path)]
        total = self._total(summed, path, query.function, member)
        return [just(Cell(total, self._computed(storage), select))]

    def _computed(self, summed: Storage) -> Storage:
        """Sums that differ only by rounding must tie."""
        storage = Storage(
            "number", places=summed.places, decimals=summed.decimals, is_computed=True
        )
        if not summed.places:
            return storage
        write = self._differences
        return replace(storage, key=lambda value: write.sql(write.rounded, value, summed.places))

    def _count(self, part: Part, member: Item | None) -> Expression:
        if part.only:
            is_there = (
                part.only.exists if isinstance(part.only, Row) else is_present(part.only.value)
            )
            return sql("CASE WHEN _0 THEN 1 ELSE 0 END", is_there)
        item = part.open()
        count = sql("COUNT(*)") if isinstance(item, Row) else sql("COUNT(DISTINCT _0)", item.value)
        return scalar(item.select, count, member)

    def _extreme(self, part: Values, greatest: bool, member: Item | None) -> Cell:
        if part.storage.scale in ("number", "date"):
            return self._extreme_key(part, greatest, member)
        if part.only:
            return part.only
        cell = part.open()
        key = comparing.order_key(cell, self._differences)
        first = giving(where(cell.select, is_present(key)), cell.value, limit=1)
        value = exp.Subquery(this=ordered(first, key, cell.value, descending=greatest))
        return Cell(value, part.storage, (member or cell).select)

    def _total(
        self, parts: Sequence[Part], path: Chain, function: str, member: Item | None
    ) -> Expression:
        """Each member brings each of its distinct values once."""

        def over(part: Part, wanted: str) -> Expression | None:
            item = part.only or members(part)
            own = self.steps.just_row(item) if isinstance(item, Row) else just(item)
            (values,) = values_in(self.along([own], path))
            add = self._differences.float_sum if values.storage.places else "SUM(_0)"
            if values.only:
                key = values.only.key
                if part.only:
                    return (
                        key
                        if wanted != "COUNT"
                        else self._count(just(replace(values.only, value=key)), member)
                    )
                return scalar(
                    item.select, sql(add if wanted == "SUM" else f"{wanted}(_0)", key), member
                )
            if wanted == "AVG":
                return None
            cell = values.open()
            brought = scalar(cell.select, sql(f"{wanted}(DISTINCT _0)", cell.key), item)
            return brought if part.only else scalar(item.select, sql("SUM(_0)", brought), member)

        if not parts[1:] and (direct := over(parts[0], function)):
            return direct
        sums = [found for part in parts if (found := over(part, "SUM"))]
        total = _sum_of(sums, "COALESCE(_0 + _1, _0, _1)")
        if function == "SUM":
            return total
        counts = [found for part in parts if (found := over(part, "COUNT"))]
        return sql(
            "CAST(_0 AS DOUBLE) / _1",
            total,
            _sum_of(counts, "COALESCE(_0 + _1, _0, _1)"),
            dialect=self._differences.dialect,
        )


def _first(select: exp.Select, key: Expression, descending: bool, most: int) -> exp.Select:
    giving(where(select, is_present(key)), named(key, title_of(key)), limit=most)
    return ordered(select, key, descending=descending)


def _sum_of(terms: Sequence[Expression], template: str) -> Expression:
    total = terms[0]
    for term in terms[1:]:
        total = sql(template, total, term)
    return total

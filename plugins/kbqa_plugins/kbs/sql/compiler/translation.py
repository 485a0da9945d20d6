"""Gives the parts of each node of a query."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import assert_never

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.errors import FormError, suggest
from kbqa.forms import Entity, Literal
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.compiler import aggregates, comparing, groups, ranking, recursion
from kbqa_plugins.kbs.sql.compiler.calculations import calculate
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.sets import (
    Group,
    Item,
    Part,
    Row,
    Subject,
    Things,
    Values,
    is_there,
    just,
    narrowed,
    united,
    values_in,
)
from kbqa_plugins.kbs.sql.expressions import TRUE, Expression, any_of, negated
from kbqa_plugins.kbs.sql.ids import NAMING


class Translator(Evaluator):
    def parts(self, query: Query, member: Subject | None = None, strays: bool = True) -> list[Part]:
        match query:
            case algebra.Scan(name):
                return [Things(self._table(name), lambda _: TRUE)]
            case algebra.Constant(term):
                return self._row(term.id) if isinstance(term, Entity) else [self._written(term)]
            case algebra.Member():
                if member is None:
                    raise FormError("IT stands only inside a measure.")
                if isinstance(member, Group):
                    return member.members()
                return [self.steps.just_row(member) if isinstance(member, Row) else just(member)]
            case algebra.Follow(source, step):
                return self.along(self.parts(source, member, step.reverse), (step,), strays)
            case algebra.Reach(source, step):
                return recursion.reach(self, query, self.parts(source, member, step.reverse))
            case algebra.Apply(source, measure):
                return aggregates.measured(self, self.parts(source, member), measure)
            case algebra.Calculate(function, operands):
                values = [self.parts(operand, member, strays=False) for operand in operands]
                return calculate(function, values, self.differences)
            case algebra.Key(index):
                assert isinstance(member, Group)
                return groups.key_parts(member.keys[index], member.select, self.rows)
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
            case algebra.Compare(source):
                test = partial(self._passes_comparison, query)
                return [narrowed(part, test) for part in self.parts(source, member, strays)]
            case algebra.Rank(source, keep=keep):
                found = self.parts(source, member, strays or keep != "all")
                return found if keep == "all" else ranking.leading(self, found, query, member)
            case algebra.Aggregate():
                return aggregates.aggregate(self, query, member)
            case algebra.Exclude(source, entities):
                named_rows = [part for name in entities for part in self._row(name)]
                return self._without(self.parts(source, member, strays), united(named_rows))
            case algebra.Groups():
                raise FormError("groups stand only in a table, a count or an aggregate.")
            case algebra.Project() | algebra.Exists():
                raise FormError("TABLE, ROW and ASK can only be the outermost operator.")
            case _:
                assert_never(query)

    def _table(self, name: str) -> Table:
        if name not in self.mapping.classes:
            wanted, known = NAMING.shortened(name), map(NAMING.shortened, self.mapping.classes)
            raise FormError(f"the database has no table {wanted}. {suggest(wanted, known)[:300]}")
        return self.mapping.classes[name]

    def _row(self, name: str) -> list[Part]:
        found = self.rows.find([name]).get(name)
        if found is None:
            return []
        return [Things(found.table, lambda row: self.rows.is_row(found, row.alias), found=found)]

    def _written(self, value: Literal) -> Values:
        passed_by = partial(comparing.against_value, value=value, differences=self.differences)
        return replace(just(comparing.written_cell(value, self.differences)), passed_by=passed_by)

    def _lookup(self, query: algebra.Lookup, member: Subject | None, strays: bool) -> list[Part]:
        *way, last = query.path
        test, write = query.test, self.differences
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
            found = self.steps.having(last, lambda c: self.passes(c, test, bounds, member))
        return self.along(found, tuple(step.flipped() for step in reversed(way)), strays)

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

    def _combined(self, query: algebra.Combine, member: Subject | None, strays: bool) -> list[Part]:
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

    def _passes_filter(
        self, query: algebra.Filter, bounds: Sequence[Part], member: Subject | None, item: Item
    ) -> Expression:
        path = algebra.path_of(query.measure) or ()
        if query.or_missing and path[0].id not in self.mapping.fields:
            return TRUE
        measured = self.parts(query.measure, item, strays=query.test == "eq")
        passes = self.some(measured, lambda each: self.passes(each, query.test, bounds, member))
        if not query.or_missing:
            return passes
        return any_of([passes, negated(self.some(measured, is_there))])

    def _passes_comparison(self, query: algebra.Compare, item: Item) -> Expression:
        own, other = (self.parts(m, item, strays=query.test == "eq") for m in query.measures())
        return self.some(own, lambda each: self.passes(each, query.test, other, item))

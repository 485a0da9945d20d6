"""The groups that a query leaves: its tests as a HAVING, and its ranks as windows."""

from functools import partial

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.compiler.arithmetic import COUNTED
from kbqa_plugins.kbs.sql.compiler.detaching import exposed
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.groups import grouped, identity_of_key, key_parts
from kbqa_plugins.kbs.sql.compiler.ranking import best_place
from kbqa_plugins.kbs.sql.compiler.sets import (
    Cell,
    Output,
    Part,
    values_in,
)
from kbqa_plugins.kbs.sql.expressions import (
    FALSE,
    TRUE,
    Expression,
    is_present,
    sql,
)
from kbqa_plugins.kbs.sql.selects import (
    outer_aliases,
    select_from,
    where,
)


class GroupTable:
    """A new `select` of the groups that a query leaves, with a row for each."""

    def __init__(self, evaluator: Evaluator, query: Query) -> None:
        self._evaluator, steps = evaluator, []
        while isinstance(query, algebra.Filter | algebra.Compare | algebra.Rank):
            steps.append(query)
            query = query.source
        assert isinstance(query, algebra.Groups)
        self._group = grouped(evaluator, query)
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

    def _wrap(self, *values: Expression) -> list[Expression]:
        """Puts a new SELECT around it, and gives these values as columns there."""
        inside = self.select
        self.select, alias = select_from(inside)
        self._below.append((inside, alias))
        return [
            exposed(inside, alias, value, "place" * isinstance(value, exp.Window))
            for value in values
        ]

    def _rank(self, order: algebra.Rank) -> None:
        if not (place := self.place(order)):
            where(self.select, FALSE)
            return
        where(self.select, TRUE if place.storage is COUNTED else is_present(place.value))
        key = place.key
        if key.find(exp.Select):  # DuckDB refuses some subqueries in a window.
            (key,) = self._wrap(key)
        outputs = (output for each in self.rivalry(order) for output in each)
        by = exp.Ordered(this=key, desc=order.descending or None, nulls_first=False)
        window = exp.Window(
            this=sql("DENSE_RANK()" if order.nth else "RANK()"),
            partition_by=[
                v for each in outputs for v in identity_of_key(each, self._evaluator.rows)
            ],
            order=exp.Order(expressions=[by]),
        )
        (rank,), last = self._wrap(window), 1 if isinstance(order.keep, str) else order.keep
        where(self.select, sql("_0 = _1" if order.nth or last == 1 else "_0 <= _1", rank, last))

"""Turns a plan into a logical form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from kbqa import forms
from kbqa.forms import Chain, Form, It, Literal
from kbqa.forms.terms import is_term
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.value_tests import any_of, leading_to, value_test, values_for

Conditions = Sequence[p.Condition]


def _all_of(parts: Iterable[Form]) -> Form:
    return reduce(lambda right, left: forms.And(left, right), reversed([*dict.fromkeys(parts)]))


def _is_a_term(form: Form) -> bool:
    return isinstance(form, forms.Class) and is_term(form.id)


def _first_link(condition: p.Condition) -> Step | None:
    """The step by which a condition leaves, if others may share it."""
    if isinstance(condition, p.Not):
        return None
    if isinstance(condition, p.Either):
        first = _first_link(condition.first)
        return first if first == _first_link(condition.second) else None
    return condition.path[0] if condition.path and condition.path[0].end else None


def _beyond(condition: p.Condition) -> p.Condition:
    """The condition without its first link."""
    assert not isinstance(condition, p.Not)
    if isinstance(condition, p.Either):
        return p.Either(_beyond(condition.first), _beyond(condition.second))
    return replace(condition, path=condition.path[1:])


def _is_range(first: p.Test, second: p.Test) -> bool:
    low, high = sorted((first, second), key=lambda test: test.operator)
    if low.operator not in ("ge", "gt") or high.operator not in ("le", "lt"):
        return False
    ends = [end.number if isinstance(end, Mention) else None for end in (low.operand, high.operand)]
    return ends[0] is None or ends[1] is None or ends[0] <= ends[1]


def _clash(first: p.Condition, second: p.Condition) -> bool:
    """Whether they cannot be about one thing: "has a cat and a dog"."""
    if isinstance(first, p.Is) and isinstance(second, p.Is):
        return first.path == second.path
    if isinstance(first, p.Test) and isinstance(second, p.Test):
        return first.path == second.path and not _is_range(first, second)
    return isinstance(first, p.Some) and isinstance(second, p.Some) and first.path == second.path


def _branches(conditions: Conditions) -> list[tuple[Step, list[p.Condition]]]:
    found: list[tuple[Step, list[p.Condition]]] = []
    for condition in conditions:
        if step := _first_link(condition):
            rest = _beyond(condition)
            sharing = (
                inner for s, inner in found if s == step and not any(_clash(rest, c) for c in inner)
            )
            if (inner := next(sharing, None)) is None:
                found.append((step, inner := []))
            inner.append(rest)
    return found


def _inherited(conditions: Conditions, step: Step) -> list[p.Condition]:
    """Those that hold of what lies along the step, for a measure that goes the same way."""
    sharing = [inner for other, inner in _branches(conditions) if other == step]
    return sharing[0] if len(sharing) == 1 else []


class FormBuilder:
    """`narrowed` gives the class to state for a step that would reach other things too."""

    def __init__(self, outline: Outline, narrowed: Mapping[Step, str] | None = None) -> None:
        self._outline, self._narrowed = outline, narrowed or {}

    def form(self, plan: p.Plan) -> Form:
        group, columns = plan.group, list(dict.fromkeys(plan.columns))
        members = self._members(group)
        if plan.mode == "ASK":
            return forms.Ask(members)
        if plan.mode == "TOTALS":
            conditions = () if group.by else group.conditions
            scalars = [self._scalar(members, column, conditions) for column in columns]
            return scalars[0] if len(scalars) == 1 else forms.Row(tuple(scalars))
        if columns == [p.Measure()]:
            return members
        is_ordered = group.rank is not None and group.rank.operator not in p.EXTREMES
        if not (group.by or any(column.function for column in columns)):
            if len(columns) == 1 and not is_ordered:
                return self._along(members, columns[0].path, group.conditions)
            if root := self._finer_rows(columns):
                return self._table_from(root, group, columns)
        return forms.Table(members, tuple(self._measure(group, column) for column in columns))

    def _finer_rows(self, columns: list[p.Measure]) -> p.Path:
        """Columns about a member's several orders need a row an order, to stay together."""
        fans_out, root = self._outline.fans_out, p.Path()
        for column in columns:
            for size, step in enumerate(column.path, 1):
                if not step.end or fans_out(step.flipped()):
                    break
                if size > len(root) and (step.reverse or fans_out(step)):
                    root = column.path[:size]
        return root

    def _table_from(self, root: p.Path, group: p.Group, columns: list[p.Measure]) -> Form:
        def moved(path: p.Path) -> Form:
            shared = next((n for n, step in enumerate(root) if path[n : n + 1] != (step,)), None)
            shared = len(root) if shared is None else shared
            return self._column(p.backwards(root[shared:]), path[shared:])

        rank = group.rank
        is_own = rank and rank.operator not in p.EXTREMES and not rank.measure.function
        is_moved = is_own or (
            rank and rank.measure.path[:1] == root[:1] and not rank.measure.function
        )
        members = self._members(replace(group, rank=None) if is_moved else group)
        rows = self._along(members, root, group.conditions)
        if rank and is_moved:
            rows = self._ranked(rows, rank, moved(rank.measure.path))
        return forms.Table(rows, tuple(moved(column.path) for column in columns))

    def _column(self, back: p.Path, path: p.Path) -> Form:
        if any(step in self._narrowed and self._outline.fans_out(step) for step in path):
            raise Inexpressible("a column cannot keep to one of the classes that it leads to")
        return forms.follow(It(), self._chain(back + path))

    def _chain(self, path: p.Path) -> Chain:
        return tuple(map(self._outline.relation, path))

    def _name(self) -> Chain:
        if not self._outline.naming:
            raise Inexpressible("the graph has no names")
        return (self._outline.naming[0],)

    def _everything(self, name: str) -> Form:
        if not name.startswith(ANYTHING):
            return forms.Class(name)
        items = self._outline.by_relation.get(name.removeprefix(ANYTHING), ())
        if owners := [forms.Class(i.owner) for i in items if not i.owner.startswith(ANYTHING)]:
            return forms.follow(any_of(owners), self._chain((Step(next(iter(items))),)))
        return forms.TextTest("CONTAINS", self._name(), Literal(""))

    def _parts(self, conditions: Conditions) -> list[Form]:
        """The conditions that are not negations, as sets."""
        own = (c for c in conditions if not (_first_link(c) or isinstance(c, p.Not)))
        parts = list(map(self._own, own))
        for step, inner in _branches(conditions):
            there = self._reached(step, inner)
            parts.append(forms.Join(self._outline.relation(step), there))
        return parts

    def _reached(self, step: Step, conditions: Conditions) -> Form:
        """The things at the end of a step that meet the conditions."""
        name = self._narrowed.get(step, step.end)
        inner = (c.group for c in conditions if isinstance(c, p.Some) and not c.path)
        is_said = any(group.name == name and not group.is_plain for group in inner)
        return self._things(name, conditions, stated=step in self._narrowed and not is_said)

    def _things(self, name: str, conditions: Conditions, *, stated: bool) -> Form:
        """Unless it is to be `stated`, the class is said only where nothing else gives a set."""
        is_bare = [c for c in conditions if c != p.Some((), p.Group(name))]
        parts = self._parts([self._in_class(name, c) for c in is_bare])
        is_named = any(isinstance(part, forms.Entity) or _is_a_term(part) for part in parts)
        if not parts or (stated and not is_named and not name.startswith(ANYTHING)):
            parts.insert(0, self._everything(name))
        return self._without(_all_of(parts), name, conditions)

    def _in_class(self, name: str, condition: p.Condition) -> p.Condition:
        """A negation inside OR, and a test for any value, need a class to be taken from."""
        if isinstance(condition, p.Either):
            first, second = (
                p.Some((), p.Group(name, None, (c,))) if isinstance(c, p.Not) else c
                for c in (condition.first, condition.second)
            )
            return p.Either(self._in_class(name, first), self._in_class(name, second))
        return condition

    def _without(self, form: Form, name: str, conditions: Conditions) -> Form:
        for condition in conditions:
            if isinstance(condition, p.Not):
                form = forms.Minus(form, self._things(name, [condition.condition], stated=False))
        return form

    def _own(self, condition: p.Condition) -> Form:
        """One that starts with no link, or an OR whose sides go different ways."""
        assert not isinstance(condition, p.Not)
        if isinstance(condition, p.Either):
            return forms.Or(*self._parts([condition.first]), *self._parts([condition.second]))
        if isinstance(condition, p.Some):
            return self._members(condition.group)
        if isinstance(condition, p.Is):
            value = condition.mention.values[0]
            return value if isinstance(value, forms.Entity) else leading_to(self._name(), value)
        return self._test(condition)

    def _test(self, test: p.Test) -> Form:
        operator: Any = test.operator
        chain, operand = self._chain(test.path) or self._name(), test.operand
        if test.path and test.path[0].item.id in self._outline.markers:
            return forms.Class(test.path[0].item.id)
        if operand is None:
            owners = self._everything(test.path[0].start)
            return leading_to(chain, forms.follow(owners, chain))
        if isinstance(operand, p.Subquery):
            bound = self._subquery(operand)
            is_equal = operator == "eq"
            return leading_to(chain, bound) if is_equal else forms.Versus(operator, chain, bound)
        if isinstance(operand, Mention) and operator in p.TEXT_TESTS:
            return forms.TextTest(operator, chain, Literal(operand.text))
        if isinstance(operand, Mention) and not test.path:
            named = [value for value in operand.values if isinstance(value, forms.Entity)]
            return any_of(named) if named else leading_to(chain, Literal(operand.text))
        return value_test(chain, operator, values_for(operand, test.path[0].item, self._outline))

    def _subquery(self, query: p.Subquery) -> Form:
        function: Any = query.function
        group = query.group
        if function in ("VALUES", "COUNT") or not group.by:
            return (
                forms.Count(self._members(group)) if function == "COUNT" else self._members(group)
            )
        owners = self._members(replace(group, by=None))
        return forms.Aggregate(function, owners, self._chain((group.by,)))

    def _members(self, group: p.Group) -> Form:
        form, rank = self._things(group.name, group.conditions, stated=True), group.rank
        if group.by:
            if rank and rank.is_by_property and rank.operator not in p.ORDERS:
                # The things are ranked, and their values are taken afterwards.
                form, rank = self._members(replace(group, by=None, thresholds=())), None
            form = forms.follow(form, self._chain((group.by,)))
        for threshold in group.thresholds:
            form = self._having(form, group, threshold)
        if rank is None:
            return form
        measure = self._measure(group, self._ranking_measure(rank, group.conditions))
        return self._ranked(form, rank, measure, is_value=bool(group.by))

    def _ranking_measure(self, rank: p.Rank, conditions: Conditions) -> p.Measure:
        """ "The author of the longest novel" ranks by novels only, which takes a scalar."""
        path = rank.measure.path
        is_narrowed = rank.is_by_property and (
            any(_first_link(c) == path[0] for c in conditions)
            or any(step in self._narrowed for step in path)
        )
        has_several = is_narrowed and any(self._outline.fans_out(s) for s in path if s.end)
        if has_several and path[-1].item.kind in ("number", "date"):
            return p.Measure("MAX" if rank.operator in p.DOWN_FROM_THE_TOP else "MIN", path)
        return rank.measure

    def _having(self, form: Form, group: p.Group, threshold: p.Threshold) -> Form:
        operator: Any = threshold.operator
        measure, operand = threshold.measure, threshold.operand
        item: Item | None = measure.path[-1].item if measure.function in ("MIN", "MAX") else None
        if isinstance(operand, p.Subquery):
            bound = self._subquery(operand)
        else:
            bound = values_for(operand, item, self._outline)[0]
        return forms.Having(form, operator, self._measure(group, measure), bound)

    def _ranked(self, form: Form, rank: p.Rank, measure: Form, *, is_value: bool = False) -> Form:
        operator: Any = rank.operator
        path = rank.measure.path
        if not rank.measure.function and (path[-1].end if path else not is_value):
            measure = forms.follow(measure, self._name())
        if operator in p.EXTREMES:
            chain = forms.path_of(measure)
            if chain:
                return forms.Superlative(operator, form, chain)
            return forms.Extremes(operator, form, measure)
        ordered = forms.Ordered("DESC" if operator in ("TOP", "DESC") else "ASC", form, measure)
        return forms.First(int(rank.count.number or 1), ordered) if rank.count else ordered

    def _along(self, source: Form, path: p.Path, conditions: Conditions) -> Form:
        """What the path leads to, where that meets the conditions that go the same way."""
        for number, step in enumerate(path):
            source = forms.follow(source, self._chain((step,)))
            conditions = _inherited(conditions, step) if step.end else []
            onward = path[number + 1 : number + 2]
            here = [c for c in conditions if _first_link(c) not in onward]
            here = [c for c in here if c != p.Some((), p.Group(step.end))]
            if step in self._narrowed:
                source = forms.And(self._reached(step, here), source)
            elif here and any(map(self._outline.fans_out, path[: number + 1])):
                source = forms.And(source, self._reached(step, here))
        return source

    def _scalar(self, source: Form, measure: p.Measure, conditions: Conditions) -> Form:
        function: Any = measure.function
        if measure.of_totals:
            total = self._scalar(It(), p.Measure("SUM", measure.path), conditions)
            return forms.Summary(function, source, total)
        if function == "COUNT":
            return forms.Count(self._along(source, measure.path, conditions))
        # The steps after the last that fans out stay in the chain, so each row keeps its weight.
        links = measure.path[:-1]
        cut = max((n for n, s in enumerate(links, 1) if self._outline.fans_out(s)), default=0)
        rows = self._along(source, links[:cut], conditions)
        if cut < len(links) and cut:
            for step in links[:cut]:
                conditions = _inherited(conditions, step)
            if onward := [c for c in conditions if _first_link(c) == links[cut]]:
                rows = _all_of([rows, *self._parts(onward)])
        if any(step in self._narrowed for step in links[cut:]):
            arrives = p.Some(links[cut:], p.Group(links[-1].end))
            rows = _all_of([rows, *self._parts([arrives])])
        return forms.Aggregate(function, rows, self._chain(measure.path[cut:]))

    def _measure(self, group: p.Group, measure: p.Measure) -> Form:
        by = (group.by.flipped(),) if group.by and (measure.path or measure.function) else ()
        if not measure.function:
            is_itself = measure.path == (group.by,)
            return It() if is_itself else self._column(by, measure.path)
        source: Form = It()
        if by:
            rows = self._things(group.name, group.conditions, stated=True)
            source = forms.And(rows, forms.follow(It(), self._chain(by)))
        return self._scalar(source, measure, group.conditions)

"""Finds the plan of a logical form, for training."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from kbqa import forms
from kbqa.forms import Chain, Form, Literal, Relation
from kbqa.forms.literals import DATE_TYPES, as_date, as_number
from kbqa.text import fold
from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline, Step
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.grammar import fits
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import Inexpressible

_MEMBER = Mention("entity", "IT", None, 0.0, ())
_OF_PERIODS = {"WITHIN": "eq", "AFTER": "gt", "BEFORE": "lt"}


def _ways_to_member(condition: p.Condition) -> Iterator[p.Path]:
    if isinstance(condition, p.Some):
        for inner in condition.group.conditions:
            yield from (condition.path + path for path in _ways_to_member(inner))
    elif isinstance(condition, p.Is | p.Test):
        end = condition.mention if isinstance(condition, p.Is) else condition.operand
        if end is _MEMBER:
            yield condition.path


class Planner:
    """Its plans nest as the form does. `simplifications` makes them flat."""

    def __init__(self, outline: Outline, mentions: Sequence[Mention]) -> None:
        self._outline, self._mentions = outline, mentions

    def plan(self, form: Form) -> p.Plan:
        if isinstance(form, forms.Ask):
            return p.Plan("ASK", self._group(form.operand))
        if isinstance(form, forms.Table):
            group = self._group(form.operand)
            return p.Plan("LIST", group, tuple(self._measure(m, group) for m in form.measures))
        if isinstance(form, forms.Row | forms.Count | forms.Aggregate):
            return self._totals(form.scalars if isinstance(form, forms.Row) else (form,))
        group, column = self._projected(self._group(form))
        return p.Plan("LIST", group, (p.Measure("", column),))

    def _projected(self, group: p.Group) -> tuple[p.Group, p.Path]:
        """Values that are only shown are a column, so that the things are chosen first."""
        rank = group.rank
        is_of_things = rank is None or (rank.measure.path and not rank.measure.function)
        if group.by and is_of_things and not group.thresholds:
            return replace(group, by=None), (group.by,)
        return group, ()

    def _totals(self, scalars: Sequence[Form]) -> p.Plan:
        groups, columns = [], []
        for scalar in scalars:
            assert isinstance(scalar, forms.Count | forms.Aggregate)
            group, path = self._projected(self._group(scalar.operand))
            if isinstance(scalar, forms.Aggregate):
                path += self._path(scalar.chain, group.name)
            groups.append(group)
            columns.append(p.Measure(scalar.operator, path))
        return p.Plan("TOTALS", groups[0], tuple(columns))

    def _step(self, relation: Relation, start: str, end: str = "") -> Step:
        meet, steps = self._outline.meet, self._outline.steps(relation)
        if not steps:
            raise Inexpressible("it has a relation that the schema does not offer")
        return max(
            steps,
            key=lambda s: (meet(s.start, start), meet(s.end, end), s.start == start, s.end == end),
        )

    def _is_name(self, relation: Relation) -> bool:
        return relation in self._outline.naming and not self._outline.steps(relation)

    def _path(self, chain: Chain, start: str) -> p.Path:
        path: p.Path = ()
        for relation in chain[: len(chain) - self._is_name(chain[-1])] if chain else ():
            path += (self._step(relation, path[-1].end if path else start),)
        return path

    def _class_of(self, form: Form) -> str:
        for part in forms.sides_of(form, forms.And):
            if isinstance(part, forms.Class):
                return part.id
        for part in forms.sides_of(form, forms.And):
            if isinstance(part, forms.Entity):
                classes, above = sorted(self._entity(part).classes), self._outline.above
                return max(classes, key=lambda c: (not c.startswith(ANYTHING), len(above(c))))
        return ""

    def _entity(self, entity: forms.Entity) -> Mention:
        found = next((m for m in self._mentions if entity in m.values), None)
        if found is None:
            raise Inexpressible("an entity is not linked")
        return found

    def _operand(self, value: Literal, item: Item | None, operator: str) -> p.Operand:
        kind = item.kind if item else "number"
        fitting = [mention for mention in self._mentions if fits(mention, kind, operator)]
        number, date = as_number(value), as_date(value)
        for mention in fitting:
            own = mention.values[0]
            if kind in ("text", "boolean") and item and operator == "eq":
                same = value.text in (held.text for held in mention.held.get(item.id, ()))
            elif kind == "date" and isinstance(own, Literal):
                same = own.text == (date.text if date else value.text).removesuffix("T00:00:00")
            else:
                same = own == value or (number is not None and mention.number == number)
            if same:
                return mention
        flags = self._outline.sample(item).flags if item and operator == "eq" else {}
        for name, truth in p.FLAGS.items():
            if truth in flags and flags[truth].text == value.text:
                return name
        for name, numeral in p.NUMERALS.items():
            if kind == "number" and number == numeral:
                return name
        return self._text(value, fitting)

    def _text(self, value: Literal, mentions: Sequence[Mention]) -> Mention:
        wanted = name_key(value.text)
        alike = [m for m in mentions if name_key(m.text) == wanted]
        absent = ((m, name_key(m.text)) for m in mentions if m.score <= ABSENT)
        alike = alike or [m for m, key in absent if key in wanted or f" {wanted} " in f" {key} "]
        if not alike:
            raise Inexpressible("a value is not linked")
        return min(alike, key=lambda m: (m.text != fold(value.text), m.kind == "entity"))

    def _bound(self, bound: Form, item: Item | None, operator: str) -> p.Operand:
        if isinstance(bound, Literal):
            return self._operand(bound, item, operator)
        if isinstance(bound, forms.It):
            return _MEMBER
        if isinstance(bound, forms.Count):
            return p.Subquery("COUNT", self._group(bound.operand))
        if isinstance(bound, forms.Aggregate):
            return p.Subquery(bound.operator, self._group(forms.follow(bound.operand, bound.chain)))
        return p.Subquery("VALUES", self._group(bound))

    def _measure(self, measure: Form, group: p.Group) -> p.Measure:
        chain, by = forms.path_of(measure), group.by
        if chain is not None:
            path = self._path(chain, "" if by else group.name)
            return p.Measure("", path[1:] if by else path)
        assert isinstance(measure, forms.Count | forms.Aggregate)
        inner = self._group(measure.operand, member=group)
        way = next((path for c in inner.conditions for path in _ways_to_member(c)), None)
        if way is None:
            raise Inexpressible("a measure does not depend on its member")
        path = p.backwards(way[:-1] if by else way) + ((inner.by,) if inner.by else ())
        if isinstance(measure, forms.Aggregate):
            path += self._path(measure.chain, inner.name)
        return p.Measure(measure.operator, path)

    def _group(self, form: Form, hint: str = "", member: p.Group | None = None) -> p.Group:
        if isinstance(form, forms.Having):
            group = self._open(self._group(form.operand, hint, member))
            measure = self._measure(form.measure, group)
            item = (
                measure.path[-1].item
                if measure.function in ("", "MIN", "MAX") and measure.path
                else None
            )
            bound = self._bound(form.bound, item, form.test)
            if measure.function:
                return replace(
                    group, thresholds=(*group.thresholds, p.Threshold(measure, form.test, bound))
                )
            path = measure.path or ((group.by,) if group.by else ())
            return replace(group, conditions=(*group.conditions, p.Test(path, form.test, bound)))
        if isinstance(form, forms.Superlative | forms.Extremes | forms.Ordered | forms.First):
            return self._ranked(form, hint, member)
        parts = forms.sides_of(form, forms.And)
        name = self._class_of(form) or hint
        groups = [self._part(part, name, member) for part in parts]
        if any(group.by for group in groups):
            return self._of_values(groups)
        stated = [g for g, part in zip(groups, parts, strict=True) if isinstance(part, forms.Class)]
        if not name and (name := next((group.name for group in groups if group.name), "")):
            return self._group(form, name, member)
        name = next((g.name for g in (*stated, *groups) if g.name), name)
        if len(groups) == 1:
            return replace(groups[0], name=groups[0].name or name)
        merged = p.Group(name)
        for group in groups:
            merged = self._with(merged, group)
        return merged

    def _with(self, merged: p.Group, group: p.Group) -> p.Group:
        is_wider = not group.name or group.name in self._outline.above(merged.name)
        if group.rank or not (is_wider or group.conditions or group.thresholds):
            return replace(merged, conditions=(*merged.conditions, p.Some((), group)))
        return replace(
            merged,
            conditions=merged.conditions + group.conditions,
            thresholds=merged.thresholds + group.thresholds,
        )

    def _open(self, group: p.Group) -> p.Group:
        """One that more clauses can be added to. They would otherwise come before its rank."""
        if group.rank is None:
            return group
        return p.Group(group.name, group.by, (self._as_condition(group, group.name, group.by),))

    def _of_values(self, groups: list[p.Group]) -> p.Group:
        first, *others = groups
        if not others:
            return first
        first = self._open(first)
        more = tuple(self._as_condition(other, first.name, first.by) for other in others)
        return replace(first, conditions=first.conditions + more)

    def _as_condition(self, group: p.Group, name: str, by: Step | None = None) -> p.Condition:
        if bool(by) != bool(group.by):
            raise Inexpressible("it mixes things and values")
        if by:
            return p.Test((by,), "eq", p.Subquery("VALUES", group))
        is_wider = not group.name or not name or group.name in self._outline.above(name)
        if group.is_plain and len(group.conditions) == 1 and is_wider:
            return group.conditions[0]
        return p.Some((), replace(group, name=group.name or name))

    def _ranked(
        self,
        form: forms.Superlative | forms.Extremes | forms.Ordered | forms.First,
        hint: str,
        member: p.Group | None,
    ) -> p.Group:
        inner, count = form.operand if isinstance(form, forms.First) else form, None
        operator: str = inner.operator
        if isinstance(form, forms.First):
            count = next((m for m in self._mentions if m.number == form.count), None)
            if count is None and form.count > 1:
                raise Inexpressible("a value is not linked")
            operator = (p.CUTS if form.count > 1 else p.EXTREMES)[operator == "ASC"]
            count = count if form.count > 1 else None
        group = self._open(self._group(inner.operand, hint, member))
        is_classic = isinstance(inner, forms.Superlative)
        measure = forms.follow(forms.It(), inner.chain) if is_classic else inner.measure  # type: ignore[union-attr]
        return replace(group, rank=p.Rank(operator, self._measure(measure, group), count))

    def _part(self, form: Form, name: str, member: p.Group | None) -> p.Group:
        """A form that is no AND. Its group has no class unless the form gives one."""
        if isinstance(form, forms.Class):
            if form.id not in self._outline.classes:
                raise Inexpressible("it has a class that the schema does not offer")
            return p.Group(form.id)
        if isinstance(form, forms.Entity):
            return p.Group(name or self._class_of(form), None, (p.Is((), self._entity(form)),))
        if isinstance(form, forms.It):
            return p.Group(name, None, (p.Is((), _MEMBER),))
        if isinstance(form, forms.Join):
            return self._join(form, name, member)
        if isinstance(form, forms.Minus):
            left = self._open(self._group(form.left, name, member))
            right = self._as_condition(
                self._group(form.right, left.name, member), left.name, left.by
            )
            return replace(left, conditions=(*left.conditions, p.Not(right)))
        if isinstance(form, forms.Or):
            return self._either(
                self._group(form.left, name, member), self._group(form.right, name, member)
            )
        if isinstance(form, forms.Comparison | forms.Versus | forms.TextTest | forms.DateTest):
            return self._test(form, name)
        if isinstance(
            form, forms.Having | forms.Superlative | forms.Extremes | forms.Ordered | forms.First
        ):
            return self._group(form, name, member)
        raise Inexpressible(f"it has {form.function or 'a value'} where the parser writes none")

    def _either(self, left: p.Group, right: p.Group) -> p.Group:
        if left.by != right.by:
            raise Inexpressible("it unites the values of two relations")
        first, second = (self._as_condition(replace(g, by=None), left.name) for g in (left, right))
        if isinstance(first, p.Test) and isinstance(second, p.Test):
            if first == second:
                return left
            if (first.operator, second) == ("lt", replace(first, operator="eq")):
                return replace(left, conditions=(replace(first, operator="le"),))
        return p.Group(left.name, left.by, (p.Either(first, second),))

    def _test(
        self, form: forms.Comparison | forms.Versus | forms.TextTest | forms.DateTest, name: str
    ) -> p.Group:
        path = self._path(form.chain, name)
        item = path[-1].item if path and not path[-1].end else None
        operator = _OF_PERIODS.get(form.operator, form.operator)
        if isinstance(form, forms.TextTest):
            operand: p.Operand = self._text(form.value, self._mentions)
        elif isinstance(form, forms.DateTest):
            operand = self._operand(
                Literal(form.when, DATE_TYPES[form.when.count("-")]), item, operator
            )
        else:
            operand = self._bound(form.children()[0], item, operator)
        return p.Group(
            name or (path[0].start if path else ""), None, (p.Test(path, operator, operand),)
        )

    def _join(self, form: forms.Join, name: str, member: p.Group | None) -> p.Group:
        relation, operand = form.relation, form.operand
        if self._is_name(relation.flipped()):
            return self._group(operand, name, member)
        if relation in self._outline.naming and isinstance(operand, Literal):
            mention = self._text(operand, self._mentions)
            if mention.score <= ABSENT:
                return p.Group(name, None, (p.Is((), mention),))
            if self._is_name(relation):
                return p.Group(name, None, (p.Test((), "eq", mention),))
        there = member.name if member and isinstance(operand, forms.It) else self._class_of(operand)
        step = self._step(relation, name, there)
        if step.item.kind == "link":
            some = p.Some((step,), self._group(operand, step.end, member))
            return p.Group(name or step.start, None, (some,))
        if step.reverse:
            step = self._step(relation.flipped(), there)
            owners = self._group(operand, step.start, member)
            rank = owners.rank
            if owners.thresholds or (rank and (rank.measure.function or not rank.measure.path)):
                owners = p.Group(owners.name, None, (p.Some((), owners),))
            return replace(owners, by=step)
        if operand == forms.follow(forms.Class(step.start), (relation,)):
            return p.Group(name or step.start, None, (p.Test((step,), "ANY"),))
        sides = [operand]
        while isinstance(sides[0], forms.Or):
            sides[:1] = [sides[0].left, sides[0].right]
        tests: list[p.Condition] = [
            p.Test((step,), "eq", self._bound(side, step.item, "eq")) for side in sides
        ]
        return p.Group(name or step.start, None, (reduce(p.Either, tests),))

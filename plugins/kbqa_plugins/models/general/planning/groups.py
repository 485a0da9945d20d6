"""Finds the group of a plan that a set stands for."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from kbqa import forms
from kbqa.forms import Chain, Form, Literal, Relation
from kbqa.forms.literals import DATE_TYPES
from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Step
from kbqa_plugins.common.schemas.period_tests import use_of
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.planning.values import UNLINKED, MentionFinder

_MEMBER = Mention("entity", "IT", None, 0.0, ())
_OF_PERIODS = {"WITHIN": "eq", "AFTER": "gt", "BEFORE": "lt"}
_Ranking = forms.Superlative | forms.Extremes | forms.Ordered | forms.First | forms.Nth
_Tested = forms.Having | forms.Compared


def member_and_rest(group: p.Group) -> tuple[p.Path, p.Group]:
    """Of the set in a measure: its way to the member, and the set without that condition."""
    for number, each in enumerate(group.conditions):
        others = group.conditions[:number] + group.conditions[number + 1 :]
        if isinstance(each, p.Some):
            with suppress(Inexpressible):
                way, rest = member_and_rest(each.group)
                kept = (replace(each, group=rest),) if rest.clauses else ()
                return each.path + way, replace(group, conditions=others + kept)
        elif isinstance(each, p.Is | p.Test) and _MEMBER in vars(each).values():
            return each.path, replace(group, conditions=others)
    raise Inexpressible("a measure does not depend on its member")


class GroupPlanner(ABC):
    def __init__(self, values: MentionFinder) -> None:
        self._outline, self._values = values.outline, values

    @abstractmethod
    def _measure(self, measure: Form, group: p.Group) -> p.Measure: ...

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
                return self._outline.stated_class(part.id)
        for part in forms.sides_of(form, forms.And):
            if isinstance(part, forms.Entity):
                classes, above = sorted(self._values.entity(part).classes), self._outline.above
                return max(classes, key=lambda c: (not c.startswith(ANYTHING), len(above(c))))
        return ""

    def _bound(self, bound: Form, item: Item | None, operator: str) -> p.Operand:
        if isinstance(bound, Literal):
            return self._values.value(bound, item, operator)
        if isinstance(bound, forms.It):
            return _MEMBER
        if isinstance(bound, forms.Count):
            return p.Subquery("COUNT", self._group(bound.operand))
        if isinstance(bound, forms.Aggregate):
            return p.Subquery(bound.operator, self._group(forms.follow(bound.operand, bound.chain)))
        return p.Subquery("VALUES", self._group(bound))

    def _in_a_period(self, form: Form, name: str) -> p.Group | None:
        """If the form is the very test that one of the periods would become."""
        for mention in self._values.periods(form):
            if mention.period and (use := use_of(mention.period, form)):
                path = self._path(use.chain, name)
                things = (
                    self._group(use.owners, name) if use.owners else p.Group(name or path[0].start)
                )
                return self._open(things).with_clause(p.Test(path, use.operator, mention))
        return None

    def _tested(self, form: _Tested, group: p.Group) -> p.Group:
        measure = self._measure(form.measure, group)
        if isinstance(form, forms.Compared):
            other = self._measure(form.other, group)
            way = measure.path[:-1]
            if (
                measure.function
                or other.aggregates
                or any(w[: len(way)] != way for w in other.paths)
            ):
                return group.with_clause(p.Threshold(measure, form.test, other))
            return group.with_clause(
                p.Test(measure.path, form.test, p.moved_measure(p.backwards(way), other))
            )
        if isinstance(form.bound, forms.Summary) and form.bound.operator == "AVG":
            return group.with_clause(p.Threshold(measure, form.test, p.USUAL))
        if measure.function == "YEAR" and isinstance(form.bound, Literal):
            measure = measure.operands[0]
        is_own = measure.function in ("", "MIN", "MAX") and measure.path
        bound = self._bound(form.bound, measure.path[-1].item if is_own else None, form.test)
        if measure.function:
            return group.with_clause(p.Threshold(measure, form.test, bound))
        path = measure.path or ((group.by,) if group.by else ())
        return group.with_clause(p.Test(path, form.test, bound))

    def _keyed(self, form: forms.Group | forms.Per, hint: str) -> p.Group:
        group = self._group(form.operand, hint)
        measures = [self._measure(key, group) for key in form.keys]
        if isinstance(form, forms.Per):
            keys = (p.Key("EACH", k.measure) if k.measure in measures else k for k in group.keys)
            return replace(group, keys=tuple(keys))
        if group.by or any(measure.aggregates for measure in measures):
            raise Inexpressible("it groups values, or by a total")
        group = self._open(group)
        return replace(group, keys=tuple(p.Key("BY", measure) for measure in measures))

    def _group(self, form: Form, hint: str = "", member: p.Group | None = None) -> p.Group:
        if dated := self._in_a_period(form, hint):
            return dated
        if isinstance(form, _Tested):
            return self._tested(form, self._open(self._group(form.operand, hint, member)))
        if isinstance(form, _Ranking):
            return self._ranked(form, hint, member)
        if isinstance(form, forms.Group | forms.Per):
            return self._keyed(form, hint)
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
        if group.keys:
            raise Inexpressible("it ranks groups twice")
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

    def _ranked(self, form: _Ranking, hint: str, member: p.Group | None) -> p.Group:
        inner, count = form.operand if isinstance(form, forms.First | forms.Nth) else form, None
        operator: str = inner.operator
        if isinstance(form, forms.First | forms.Nth):
            number = form.count if isinstance(form, forms.First) else form.place
            several = p.CUTS if isinstance(form, forms.First) else p.PLACES
            operator = (several if number > 1 else p.EXTREMES)[operator == "ASC"]
            count = self._values.count(number) if number > 1 else None
        group = self._open(self._group(inner.operand, hint, member))
        is_classic = isinstance(inner, forms.Superlative)
        measure = forms.follow(forms.It(), inner.chain) if is_classic else inner.measure  # type: ignore[union-attr]
        return replace(group, rank=p.Rank(operator, self._measure(measure, group), count))

    def _part(self, form: Form, name: str, member: p.Group | None) -> p.Group:
        """A form that is no AND. Its group has no class unless the form gives one."""
        if dated := self._in_a_period(form, name):
            return dated
        if isinstance(form, forms.Class):
            marker = self._outline.markers.get(form.id)
            if marker and (mention := self._values.of_the_set(marker)):
                return p.Group(marker.owner, None, (p.Test((Step(marker),), "eq", mention),))
            if form.id not in self._outline.classes:
                raise Inexpressible("it has a class that the schema does not offer")
            return p.Group(form.id)
        if isinstance(form, forms.Entity):
            return p.Group(
                name or self._class_of(form), None, (p.Is((), self._values.entity(form)),)
            )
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
        if isinstance(form, _Tested | _Ranking):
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
            operand: p.Operand = self._values.text(form.value)
        elif isinstance(form, forms.DateTest):
            if not form.when.replace("-", "").isdecimal():
                raise Inexpressible(UNLINKED)
            operand = self._values.value(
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
            mention = self._values.text(operand)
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
            if owners.thresholds or (rank and (rank.measure.aggregates or not rank.measure.paths)):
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

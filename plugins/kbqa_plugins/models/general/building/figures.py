"""Turns the measures of a plan into paths, scalars and calculations."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from kbqa import forms
from kbqa.forms import Calculation, Form, It
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.building.branches import Conditions, first_link, inherited
from kbqa_plugins.models.general.building.sets import SetBuilder, all_of
from kbqa_plugins.models.general.building.value_tests import values_for
from kbqa_plugins.models.general.plan import Inexpressible

Leaves = Callable[[p.Measure], Form]
"""Gives the form of a path, an aggregate or a share."""


class FigureBuilder(SetBuilder):
    def _calculated(self, measure: p.Measure, leaves: Leaves) -> Form:
        function: Any = measure.function
        if measure.number:
            return values_for(measure.number, None, self._outline)[0]
        if function in ("", "SHARE", *p.FUNCTIONS):
            return leaves(measure)
        operands = tuple(self._calculated(operand, leaves) for operand in measure.operands)
        if len(set(operands)) < len(operands):
            raise Inexpressible("it calculates with one figure twice")
        if function == "GROWTH":
            return Calculation("PERCENT", (Calculation("SUB", operands), operands[1]))
        return Calculation(function, operands)

    def _column(self, path: p.Path) -> Form:
        if any(step in self._narrowed and self._outline.fans_out(step) for step in path):
            raise Inexpressible("a column cannot keep to one of the classes that it leads to")
        return forms.follow(It(), self._chain(path))

    def _of_a_row(self, measure: p.Measure, rows: p.Path) -> Form:
        """A measure with no aggregate, of one of the rows that lie along this way."""
        own = p.moved_measure(p.backwards(rows), measure)
        if own.aggregates or (len(own.paths) > 1 and self._rows_of(own)):
            raise Inexpressible("it calculates with values of which one row has several")
        return self._calculated(own, lambda leaf: self._column(leaf.path))

    def _scalar(self, source: Form, measure: p.Measure, conditions: Conditions) -> Form:
        """An aggregate of what lies beyond the source. It takes no notice of an `only`."""
        function: Any = measure.function
        if measure.operands:
            way = self._rows_of(measure)
            each = self._of_a_row(measure.operands[0], way)
            return forms.Summary(function, self._along(source, way, conditions), each)
        if function == "COUNT":
            return forms.Count(self._along(source, measure.path, conditions))
        if not measure.path or measure.path[-1].end:
            raise Inexpressible("it adds up things")
        # The steps after the last that fans out stay in the chain, so each row keeps its weight.
        links, cut = measure.path[:-1], len(self._rows_of(measure))
        rows = self._along(source, links[:cut], conditions)
        if cut < len(links) and cut:
            for step in links[:cut]:
                conditions = inherited(conditions, step)
            if onward := [c for c in conditions if first_link(c) == links[cut]]:
                rows = all_of([rows, *self._parts(onward)])
        if any(step in self._narrowed for step in links[cut:]):
            arrives = p.Some(links[cut:], p.Group(links[-1].end))
            rows = all_of([rows, *self._parts([arrives])])
        return forms.Aggregate(function, rows, self._chain(measure.path[cut:]))

    def _share(self, measure: p.Measure, leaves: Leaves, of_all: Leaves) -> Form:
        (part,) = measure.operands
        if part.operands[:1] and part.operands[0].aggregates:
            raise Inexpressible("a share is of a count or a total")
        figures = leaves(part), (leaves if part.only else of_all)(replace(part, only=None))
        if figures[0] == figures[1]:
            raise Inexpressible("a share needs a part")
        return Calculation("PERCENT", figures)

    def _total(self, group: p.Group, measure: p.Measure) -> Form:
        """An aggregate or a share, of all the members together."""
        if measure.function == "SHARE":
            return self._share(measure, partial(self._total, group), partial(self._total, group))
        if not measure.function:
            raise Inexpressible("a total has a column of single values")
        only = measure.only
        members: Form | None = None
        if only and only.name != group.name:
            group = only
        elif only and (group.rank or group.thresholds):
            members = forms.And(self._members(group), self._members(replace(only, by=group.by)))
        elif only:
            group = replace(only, by=group.by, conditions=group.conditions + only.conditions)
        members = members or self._members(group)
        if measure.operands and measure.operands[0].aggregates:
            function: Any = measure.function
            return forms.Summary(function, members, self._measure(group, measure.operands[0]))
        if group.by and (measure.path or measure.operands):
            raise Inexpressible("values have no columns")
        return self._scalar(members, measure, () if group.by else group.conditions)

    def _of_a_member(self, group: p.Group, measure: p.Measure) -> Form:
        back = (group.by.flipped(),) if group.by and (measure.path or measure.function) else ()
        if not measure.function:
            return It() if measure.path == (group.by,) else self._column(back + measure.path)
        if measure.function == "SHARE":
            everyone = p.Group(group.name, None, group.conditions)
            return self._share(
                measure, partial(self._of_a_member, group), partial(self._total, everyone)
            )
        source: Form = It()
        conditions = (*group.conditions, *(measure.only.conditions if measure.only else ()))
        if back:
            rows = replace(measure.only or p.Group(group.name), conditions=conditions)
            source = forms.And(self._members(rows), forms.follow(It(), self._chain(back)))
        elif measure.only and not self._goes_along(measure, conditions):
            source = forms.And(It(), self._members(measure.only))
        return self._scalar(source, measure, conditions)

    def _goes_along(self, measure: p.Measure, conditions: Conditions) -> bool:
        """Whether all of its `only` is about what the aggregate takes in, and so narrows that."""
        assert measure.only
        way = self._rows_of(measure)[:1]
        if not (way and all(first_link(each) == way[0] for each in measure.only.conditions)):
            return False
        if not inherited(conditions, way[0]):
            raise Inexpressible("what an aggregate takes in clashes with a condition")
        return measure.only.is_plain

    def _measure(self, group: p.Group, measure: p.Measure) -> Form:
        is_of_rows = measure.operands and not measure.aggregates
        if is_of_rows and len(measure.paths) > 1 and (group.by or self._rows_of(measure)):
            raise Inexpressible("it calculates with values of which one member has several")
        if measure.aggregates and measure.function in p.ARITHMETIC:
            for single in (each for each in measure.operands if not each.aggregates):
                if any(self._outline.fans_out(step) for path in single.paths for step in path[:-1]):
                    raise Inexpressible("it calculates with a total and each of many values")
        return self._calculated(measure, partial(self._of_a_member, group))

    def _having(self, form: Form, group: p.Group, threshold: p.Threshold) -> Form:
        measure = threshold.measure
        way = () if measure.aggregates else self._rows_of(measure)
        if way and not isinstance(threshold.operand, p.Measure):
            own = replace(threshold, measure=p.moved_measure(p.backwards(way), measure))
            if self._rows_of(own.measure):
                raise Inexpressible("it calculates with values of which one row has several")
            rows = p.Some(way, p.Group(way[-1].end, thresholds=(own,)))
            return forms.And(form, self._things(group.name, [rows], stated=False))
        return self._tested(form, threshold, partial(self._measure, group))

    def _tested(self, form: Form, threshold: p.Threshold, build: Leaves) -> Form:
        operator: Any = threshold.operator
        measure, operand = threshold.measure, threshold.operand
        figure = build(measure)
        if isinstance(operand, p.Measure):
            if (other := build(operand)) == figure:
                raise Inexpressible("it compares a figure with itself")
            return forms.Compared(form, operator, figure, other)
        if isinstance(operand, p.Subquery):
            bound = self._subquery(operand)
        elif operand == p.USUAL:
            bound = forms.Summary("AVG", form, figure)
        else:
            is_own = measure.function in ("MIN", "MAX") and measure.path
            bound = values_for(operand, measure.path[-1].item if is_own else None, self._outline)[0]
        return forms.Having(form, operator, figure, bound)

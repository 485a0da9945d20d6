"""Finds the plan of a whole form, and the measures in it."""

from dataclasses import replace

from kbqa import forms
from kbqa.forms import Form, Literal
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.planning.groups import GroupPlanner, member_and_rest

_Scalar = forms.Count | forms.Aggregate | forms.Summary
_NUMERALS = ("ONE", "TWO")


class Planner(GroupPlanner):
    """Its plans nest as the form does. `simplifications` makes them flat.

    Each aggregate has all of its own conditions in `only`, also those that the group has too.
    """

    def plan(self, form: Form) -> p.Plan:
        if isinstance(form, forms.Ask):
            return p.Plan("ASK", self._group(form.operand))
        if isinstance(form, forms.Row | forms.Calculation | _Scalar):
            return self._totals(form.scalars if isinstance(form, forms.Row) else (form,))
        if forms.is_table(form):
            group = self._group(form.operand if isinstance(form, forms.Table) else form)
            columns = [self._measure(each, group) for each in forms.columns_of(form)]
            return self._listed(group, columns)
        group, column = self._projected(self._group(form))
        return p.Plan("LIST", group, (p.Measure("", column),))

    def _listed(self, group: p.Group, columns: list[p.Measure]) -> p.Plan:
        """Keys are always shown, and SELF stands for them. So do the members, if they are a key."""
        if not group.keys:
            return p.Plan("LIST", group, tuple(columns))
        figures = [column for column in columns if column.aggregates]
        apart = tuple(key for key in group.keys if key.operator == "EACH")
        own, *shown = [key.measure for key in group.keys if key not in apart]
        if not apart:
            return p.Plan("LIST", group, (p.Measure(), *figures))
        if own.function or any(each.function for each in shown):
            return p.Plan("LIST", group, (p.Measure(), *figures))
        links = tuple(step for step in own.path if step.end)
        back, by = p.backwards(links), own.path[-1] if own.path != links else None
        rank = group.rank and replace(group.rank, measure=p.moved_measure(back, group.rank.measure))
        if rank and rank.measure.function in ("MIN", "MAX") and not (links or by):
            rank = replace(
                rank, measure=(*rank.measure.operands, p.Measure("", rank.measure.path))[0]
            )
        things = p.Group(
            links[-1].end if links else group.name,
            by,
            tuple(p.moved(back, each) for each in group.conditions),
            group.thresholds,
            rank,
            tuple(replace(key, measure=p.moved_measure(back, key.measure)) for key in apart),
        )
        more = (p.moved_measure(back, each) for each in (*shown, *figures))
        return p.Plan("LIST", things, (p.Measure(), *more))

    def _projected(self, group: p.Group) -> tuple[p.Group, p.Path]:
        """Values that are only shown are a column, so that the things are chosen first."""
        rank = group.rank
        is_of_things = rank is None or (rank.measure.paths and not rank.measure.aggregates)
        if group.by and is_of_things and not group.thresholds:
            return replace(group, by=None), (group.by,)
        return group, ()

    def _totals(self, scalars: tuple[Form, ...]) -> p.Plan:
        columns = tuple(self._calculation(each, None) for each in scalars)
        groups = [group for column in columns for group in _groups_of(column)]
        if not groups:
            raise Inexpressible("it has no figure of the data")
        if len(set(groups)) == 1:
            return p.Plan("TOTALS", groups[0], tuple(map(_of_the_group, columns)))
        if any(group.by or group.keys for group in groups):
            raise Inexpressible("it has figures of several kinds of group")
        return p.Plan("TOTALS", p.Group(groups[0].name), columns)

    def _total(self, scalar: _Scalar) -> p.Measure:
        group = self._group(scalar.operand)
        if isinstance(scalar, forms.Summary):
            each = self._measure(scalar.measure, group)
            if not each.function:
                raise Inexpressible("it aggregates values by themselves")
            return p.Measure(scalar.operator, operands=(each,), only=group)
        group, path = self._projected(group)
        if isinstance(scalar, forms.Aggregate):
            path += self._path(scalar.chain, group.name)
        return p.Measure(scalar.operator, path, only=group)

    def _calculation(self, form: Form, group: p.Group | None) -> p.Measure:
        """Of each member of the group; or with none, of the whole graph."""
        if isinstance(form, Literal):
            number = self._values.value(form, None, "eq")
            if number not in _NUMERALS and (isinstance(number, str) or number.kind != "number"):
                raise Inexpressible("it calculates with a value that is no number")
            return p.Measure("NUMBER", number=number)
        if not isinstance(form, forms.Calculation):
            if group:
                return self._measure(form, group)
            if not isinstance(form, _Scalar):
                raise Inexpressible("it calculates with a set")
            return self._total(form)
        if form.operator not in (*p.ARITHMETIC, *p.SPANS, *p.PERIODS, "TODAY"):
            raise Inexpressible(f"it has {form.operator} where the parser writes none")
        first, last = (form.operands or (form,))[0], (form.operands or (form,))[-1]
        if form.operator == "PERCENT" and first.function == "SUB" and first.children()[1] == last:
            return replace(self._calculation(first, group), function="GROWTH")
        if (
            form.operator == "PERCENT"
            and group
            and isinstance(last, _Scalar)
            and not forms.is_open(last)
        ):
            part = self._calculation(first, group)
            return p.Measure("SHARE", operands=(replace(part, function=last.operator, only=None),))
        operands = tuple(self._calculation(operand, group) for operand in form.operands)
        return p.Measure(form.operator, operands=operands)

    def _measure(self, measure: Form, group: p.Group) -> p.Measure:
        chain, by = forms.path_of(measure), group.by
        if chain is not None:
            path = self._path(chain, "" if by else group.name)
            return p.Measure("", path[1:] if by else path)
        if isinstance(measure, forms.Calculation | Literal):
            return self._calculation(measure, group)
        if not isinstance(measure, _Scalar):
            raise Inexpressible("a measure is a set")
        inner = self._group(measure.operand, group.name if not by else "", member=group)
        way, rest = member_and_rest(inner)
        path = p.backwards(way[:-1] if by else way)
        only = [p.moved(path, each) for each in rest.conditions]
        if rest.thresholds or rest.rank:
            only.append(p.Some(path, replace(rest, by=None, conditions=())))
        found = p.Measure(measure.operator, only=p.Group(group.name, None, tuple(only)))
        if isinstance(measure, forms.Summary):
            each = p.moved_measure(path, self._measure(measure.measure, p.Group(inner.name)))
            return replace(found, operands=(each,))
        path += (inner.by,) if inner.by else ()
        if isinstance(measure, forms.Aggregate):
            path += self._path(measure.chain, inner.name)
        return replace(found, path=path)


def _groups_of(measure: p.Measure) -> list[p.Group]:
    inner = (group for operand in measure.operands for group in _groups_of(operand))
    return [measure.only] if measure.only else list(inner)


def _of_the_group(measure: p.Measure) -> p.Measure:
    if measure.function in p.FUNCTIONS:
        return replace(measure, only=None)
    return replace(measure, operands=tuple(map(_of_the_group, measure.operands)))

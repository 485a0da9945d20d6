"""Turns a whole plan into a set, a table or a row."""

from dataclasses import replace
from functools import partial

from kbqa import forms
from kbqa.forms import Form
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.building.keyed import KeyedBuilder


class FormBuilder(KeyedBuilder):
    def form(self, plan: p.Plan) -> Form:
        group, columns = plan.group, list(dict.fromkeys(plan.columns))
        if not all(each.aggregates or each.paths for each in columns if each.function):
            raise p.Inexpressible("a column does not depend on the data")
        if group.keys:
            return self._keyed(replace(plan, columns=tuple(columns)))
        if plan.mode == "TOTALS":
            scalars = [self._calculated(each, partial(self._total, group)) for each in columns]
            return scalars[0] if len(scalars) == 1 else forms.Row(tuple(scalars))
        members = self._members(group)
        if plan.mode == "ASK":
            return forms.Ask(members)
        if columns == [p.Measure()]:
            return members
        is_ordered = group.rank is not None and group.rank.operator in (*p.CUTS, *p.ORDERS)
        if not (group.by or any(column.aggregates for column in columns)):
            if len(columns) == 1 and not (is_ordered or columns[0].function):
                return self._along(members, columns[0].path, group.conditions)
            if root := self._finer_rows(columns):
                return self._table_from(root, group, columns)
        return forms.Table(members, tuple(self._measure(group, column) for column in columns))

    def _finer_rows(self, columns: list[p.Measure]) -> p.Path:
        """Columns about a member's several orders need a row an order, to stay together."""
        fans_out, root = self._outline.fans_out, p.Path()
        for path in (path for column in columns for path in column.paths):
            for size, step in enumerate(path, 1):
                if not step.end or fans_out(step.flipped()):
                    break
                if size > len(root) and (step.reverse or fans_out(step)):
                    root = path[:size]
        return root

    def _table_from(self, root: p.Path, group: p.Group, columns: list[p.Measure]) -> Form:
        rank = group.rank
        is_of_rows = rank and not rank.measure.aggregates
        is_own = is_of_rows and rank and rank.operator in (*p.CUTS, *p.ORDERS)
        ways = [path[:1] for path in rank.measure.paths] if rank else []
        is_moved = is_own or (is_of_rows and root[:1] in ways)
        members = self._members(replace(group, rank=None) if is_moved else group)
        rows = self._along(members, root, group.conditions)
        if rank and is_moved:
            rows = self._ranked(rows, rank, self._of_a_row(rank.measure, root))
        return forms.Table(rows, tuple(self._of_a_row(column, root) for column in columns))

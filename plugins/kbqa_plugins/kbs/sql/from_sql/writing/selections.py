"""A whole query."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.logic import present
from kbqa_plugins.kbs.sql.from_sql.members import by_member
from kbqa_plugins.kbs.sql.from_sql.traversal import is_aggregated
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Condition, Query, Selection, Source, Total
from kbqa_plugins.kbs.sql.from_sql.writing import sets
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Reached, Shortcut
from kbqa_plugins.kbs.sql.from_sql.writing.groups import Groups
from kbqa_plugins.kbs.sql.from_sql.writing.implicit import repeats_rows, spelt_out, with_subqueries
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure, shown, shown_path
from kbqa_plugins.kbs.sql.from_sql.writing.orders import ranked
from kbqa_plugins.kbs.sql.from_sql.writing.totals import of_groups, of_rows

MAX_STEPS = 1_000
_COMBINATIONS: dict[str, Callable[[Form, Form], Form]] = {
    "OR": forms.Or,
    "AND": forms.And,
    "MINUS": forms.Minus,
}


class QueryWriter:
    def __init__(self, columns: Columns, shortcuts: Collection[Shortcut] = ()) -> None:
        self.columns, self._shortcuts = columns, shortcuts
        self.offered: set[Shortcut] = set()
        """The shortcuts that would make a difference."""
        self._steps = 0

    def takes(self, shortcut: Shortcut) -> bool:
        self.offered.add(shortcut)
        return shortcut in self._shortcuts

    def _step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise FormError(f"the SQL expands past the limit of {MAX_STEPS:,} subqueries.")

    def narrowed(self, members: Form, tests: tuple[Condition, ...], frame: Frame) -> Form:
        self._step()
        return sets.narrowed(members, tests, frame)

    def form(self, query: Query) -> Form:
        query = spelt_out(query, self.columns) if isinstance(query, Selection) else query
        if isinstance(query, tree.Combination) or _is_one_set(query):
            found = self.reached(query, Frame(self))
            return forms.follow(found.members, shown_path(found.path, self.columns))
        if _is_one_row(query):
            scalars = _scalars(query, Frame(self))
            return forms.Row(scalars) if scalars[1:] else scalars[0]
        return self._grouped(query) if query.keys else self._table(query)

    def _grouped(self, selection: Selection) -> Form:
        """Whichever is shorter: a GROUP, or things with measures of their own."""
        found: list[Form] = []
        joins = Joins(selection, self.columns)
        with suppress(FormError):
            if things := by_member(selection, self.columns, of_values=False):
                found.append(self.form(things))
        try:
            kept, measures = Groups(joins, selection.columns, self).form(selection.columns)
        except FormError:
            loses_no_group = joins.is_known(present(selection.keys[0]))
            if found:
                return found[0]
            if values := by_member(selection, self.columns, of_values=loses_no_group):
                return self.form(values)
            raise
        found.append(kept if forms.columns_of(kept) == measures else forms.Table(kept, measures))
        return min(found, key=lambda form: len(forms.to_tokens(form)))

    def _table(self, selection: Selection) -> Form:
        joins, columns = Joins(selection, self.columns), selection.columns
        asked, counts_rows = (selection.order, columns), _counts_rows(selection)
        if root := selection.each or joins.find_root(asked, counts_rows=counts_rows):
            frame = Frame(self, joins, root)
            members = ranked(sets.rows(frame), selection, frame)
        elif (
            not counts_rows
            and (selection.limit or not selection.order)
            and (root := joins.hub(columns))
        ):
            members, frame = self._rows_of(root, joins, Frame(self)), Frame(self, joins, root)
        else:
            return self._table(with_subqueries(joins, asked))
        if repeats_rows(joins, root):
            with suppress(FormError):  # As where the order is by a column that is not shown.
                return self._grouped(replace(selection, keys=columns, is_distinct=False))
        measures = tuple(shown(column, frame) for column in columns)
        return members if measures == (It(),) else forms.Table(members, measures)

    def _rows_of(self, source: Source, joins: Joins, outer: Frame) -> Form:
        """Those in the rows that the SELECT keeps."""
        selection = joins.selection
        if not (selection.limit or selection.offset):
            root = source if source in joins.required else joins.required[0]
            frame = Frame(self, joins, root, outer)
            return sets.moved(sets.rows(frame), frame, source)
        root = selection.each or joins.root(selection.order, counts_rows=_counts_rows(selection))
        frame = Frame(self, joins, root, outer)
        return sets.moved(ranked(sets.rows(frame), selection, frame), frame, source)

    def reached(self, query: Query, outer: Frame) -> Reached:
        self._step()
        if isinstance(query, tree.Combination):
            left, right = (self.reached(side, outer) for side in (query.left, query.right))
            own, other = self.columns.without_shared_key(left.path, right.path)
            sides = left._replace(path=own).form, right._replace(path=other).form
            return Reached(_COMBINATIONS[query.operator](*sides), left.path[len(own) :])
        if len(query.columns) != 1:
            raise FormError("a subquery, and each side of a UNION, must give one column in a form.")
        selection = spelt_out(query, self.columns)
        if _is_one_row(selection):
            return Reached(_scalars(selection, outer)[0])
        if selection.keys:
            return self._of_groups(selection, outer)
        joins, column = Joins(selection, self.columns), selection.columns[0]
        if isinstance(column, Cell) and joins.is_local(column):
            return Reached(self._rows_of(column.source, joins, outer), self.columns.path(column))
        root = joins.root(column)
        of = measure(column, Frame(self, joins, root, outer))
        greatest = forms.Summary("MAX", self._rows_of(root, joins, outer), of)
        return Reached(greatest, hides_others=selection.limit != 1 and not joins.is_one_each(()))

    def _of_groups(self, selection: Selection, outer: Frame) -> Reached:
        if members := by_member(selection, self.columns, of_values=True):
            return self.reached(members, outer)
        greatest = replace(selection, columns=(Total("MAX", selection.columns[0]),))
        return Reached(of_groups(greatest, outer)[0], hides_others=selection.limit != 1)


def _counts_rows(selection: Selection) -> bool:
    return (selection.limit or 1) > 1 or selection.offset > 0


def _is_one_row(selection: Selection) -> bool:
    is_total = is_aggregated(selection) and not selection.keys
    return is_total or selection.sums_up_groups or not selection.sources


def _is_one_set(selection: Selection) -> bool:
    """Whether it gives one plain column, in no order."""
    is_plain = len(selection.columns) == 1 and isinstance(selection.columns[0], Cell)
    is_in_order = selection.order and selection.limit != 1
    return is_plain and not (is_aggregated(selection) or is_in_order)


def _scalars(selection: Selection, outer: Frame) -> tuple[Form, ...]:
    if selection.sums_up_groups:
        return of_groups(selection, outer)
    is_made_up = not selection.sources and (selection.where or is_aggregated(selection))
    if selection.having or selection.offset or is_made_up:
        raise FormError("a form cannot test or sum up a single row of aggregates. Select the row.")
    return tuple(of_rows(column, selection, outer) for column in selection.columns)

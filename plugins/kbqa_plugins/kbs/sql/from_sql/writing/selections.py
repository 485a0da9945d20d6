"""A whole query."""

from contextlib import suppress
from dataclasses import replace

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.members import by_member, follows_from, plain_parts
from kbqa_plugins.kbs.sql.from_sql.tree import (
    Cell,
    Condition,
    Query,
    Selection,
    Source,
    Total,
    Value,
)
from kbqa_plugins.kbs.sql.from_sql.writing import sets
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Reached
from kbqa_plugins.kbs.sql.from_sql.writing.groups import Groups, without_known_tests
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure, shown, shown_path
from kbqa_plugins.kbs.sql.from_sql.writing.orders import ranked
from kbqa_plugins.kbs.sql.from_sql.writing.totals import of_groups, of_rows

MAX_STEPS = 2_000
_COMBINATIONS = {"OR": forms.Or, "AND": forms.And, "MINUS": forms.Minus}


class QueryWriter:
    """With `is_dense`, an OFFSET is said by NTH, which is right unless rows tie before it."""

    def __init__(self, columns: Columns, *, names_rows: bool, is_dense: bool = False) -> None:
        self.columns, self.names_rows, self._is_dense = columns, names_rows, is_dense
        self._steps = 0

    def _step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise FormError(
                f"the SQL expands past the limit of {MAX_STEPS:,} subqueries and CASEs."
            )

    def narrowed(self, members: Form, tests: tuple[Condition, ...], frame: Frame) -> Form:
        self._step()
        return sets.narrowed(members, tests, frame)

    def form(self, query: Query) -> Form:
        frame = Frame(self)
        if isinstance(query, Selection):
            query = self._settled(query)
        if isinstance(query, tree.Combination) or _is_one_set(query):
            members, path = self.reached(query, frame)
            return forms.follow(members, shown_path(path, self.columns))
        if (
            not query.sources
            or query.sums_up_groups
            or (tree.is_aggregated(query) and not query.keys)
        ):
            found = self._scalars(query, frame)
            return forms.Row(found) if found[1:] else found[0]
        return self._grouped(query) if query.keys else self._table(query)

    def _settled(self, selection: Selection) -> Selection:
        """With what SQL leaves implicit spelt out."""
        if not selection.sources:
            return selection
        joins = Joins(selection, self.columns)
        selection = without_known_tests(joins.selection, joins)
        if selection.limit and selection.order and not tree.is_aggregated(selection):
            ranks = tree.conjuncts(tree.present(selection.order[0].value))
            selection = replace(selection, where=(*(t for t in selection.where if t not in ranks),))
        if selection.per and not selection.keys:
            return replace(selection, keys=(Cell(joins.root((), counts_rows=True)),))
        if selection.keys or selection.sums_up_groups:
            return selection
        if selection.having and not tree.is_aggregated(selection):
            raise FormError("HAVING needs a GROUP BY. Use WHERE.")
        if tree.is_aggregated(selection):
            return _with_bare_columns(selection, joins)
        if selection.is_distinct and (selection.offset or (selection.limit or 1) > 1):
            return replace(selection, keys=selection.columns, is_distinct=False)
        return selection

    def _scalars(self, selection: Selection, outer: Frame) -> tuple[Form, ...]:
        if selection.sums_up_groups:
            return of_groups(selection, outer, is_dense=self._is_dense)
        if selection.having or selection.offset or (selection.where and not selection.sources):
            raise FormError("a form cannot put a condition on a single row of aggregates.")
        return tuple(of_rows(column, selection, outer) for column in selection.columns)

    def _grouped(self, selection: Selection) -> Form:
        """Whichever is shorter: a GROUP, or things with measures of their own."""
        found: list[Form] = []
        with suppress(FormError):
            if members := by_member(selection, self.columns, of_values=False):
                found.append(self.form(members))
        try:
            groups = Groups(Joins(selection, self.columns), selection.columns, Frame(self))
            kept, measures = groups.form(selection.columns, is_dense=self._is_dense)
            found.append(
                kept if forms.columns_of(kept) == measures else forms.Table(kept, measures)
            )
        except FormError:
            has_key = Joins(selection, self.columns).is_known(tree.present(selection.keys[0]))
            members = None if found else by_member(selection, self.columns, of_values=has_key)
            if not (found or members):
                raise
            found += [self.form(members)] if members else []
        return min(found, key=lambda form: len(forms.to_tokens(form)))

    def _ranked(self, joins: Joins, root: Source, outer: Frame) -> tuple[Form, Frame]:
        frame = Frame(self, joins, root, outer)
        return ranked(sets.rows(frame), joins.selection, frame, is_dense=self._is_dense), frame

    def _ranking_root(self, joins: Joins, values: tuple[Value, ...] = ()) -> Source | None:
        selection = joins.selection
        if selection.each:
            return selection.each
        is_counted = (selection.limit or 1) > 1 or bool(selection.offset and not self._is_dense)
        if values:
            return joins.find_root((selection.order, values), counts_rows=is_counted)
        return joins.root(selection.order, counts_rows=is_counted)

    def _table(self, selection: Selection) -> Form:
        joins, outer, columns = Joins(selection, self.columns), Frame(self), selection.columns
        if root := self._ranking_root(joins, columns):
            members, frame = self._ranked(joins, root, outer)
        elif not selection.order or (selection.limit == 1 and not selection.offset):
            showing = (each for each in joins.required if joins.shows_all(each, columns))
            root = joins.find_root(columns) or next(showing, None) or joins.root(columns)
            members, frame = self._rows_of(root, joins, outer), Frame(self, joins, root)
        else:
            members, frame = self._ranked(
                joins, joins.root((selection.order, columns), counts_rows=True), outer
            )
        measures = tuple(shown(column, frame) for column in columns)
        return members if measures == (It(),) else forms.Table(members, measures)

    def _rows_of(self, source: Source, joins: Joins, outer: Frame) -> Form:
        """Those in the rows that the SELECT keeps."""
        selection = joins.selection
        if selection.limit or selection.offset:
            root = self._ranking_root(joins)
            assert root
            return sets.moved(*self._ranked(joins, root, outer), source)
        frame = Frame(self, joins, source if source in joins.required else joins.required[0], outer)
        return sets.moved(sets.rows(frame), frame, source)

    def reached(self, query: Query, outer: Frame) -> Reached:
        self._step()
        if isinstance(query, tree.Combination):
            left, right = (self.reached(side, outer) for side in (query.left, query.right))
            own, other = self.columns.without_shared_end(left.path, right.path)
            sides = forms.follow(left.members, own), forms.follow(right.members, other)
            return Reached(_COMBINATIONS[query.operator](*sides), left.path[len(own) :])
        if len(query.columns) != 1:
            raise FormError("a subquery, and each side of a UNION, must give one column in a form.")
        selection = self._settled(query)
        if (
            not selection.sources
            or selection.sums_up_groups
            or (tree.is_aggregated(selection) and not selection.keys)
        ):
            return Reached(self._scalars(selection, outer)[0])
        if selection.keys:
            return self._of_groups(selection, outer)
        joins, column = Joins(selection, self.columns), selection.columns[0]
        if isinstance(column, Cell) and joins.is_local(column):
            return Reached(self._rows_of(column.source, joins, outer), self.columns.path(column))
        if not _has_one_value(selection):
            raise FormError(
                "a subquery that gives several values must give a column, and no calculation."
            )
        root = joins.root(column)
        of = measure(column, Frame(self, joins, root, outer))
        return Reached(forms.Summary("MAX", self._rows_of(root, joins, outer), of))

    def _of_groups(self, selection: Selection, outer: Frame) -> Reached:
        if members := by_member(selection, self.columns, of_values=True):
            return self.reached(members, outer)
        if selection.limit != 1:
            raise FormError("a subquery may give the groups of only one column, or just the first.")
        best = replace(
            selection, columns=(Total("MAX", selection.columns[0]),), sums_up_groups=True
        )
        return Reached(of_groups(best, outer, is_dense=self._is_dense)[0])


def _has_one_value(selection: Selection) -> bool:
    return selection.limit == 1 or any(
        isinstance(t, tree.Test) and t.operator == "eq" and isinstance(t.right, forms.Literal)
        for t in selection.where
    )


def _is_one_set(selection: Selection) -> bool:
    """Whether it gives one plain column, in no order."""
    is_plain = len(selection.columns) == 1 and isinstance(selection.columns[0], Cell)
    return (
        is_plain
        and not tree.is_aggregated(selection)
        and (not selection.order or selection.limit == 1)
    )


def _with_bare_columns(selection: Selection, joins: Joins) -> Selection:
    """Beside aggregates, a column must be the same in all rows; or SQLite takes it from the MAX."""
    plain = tuple(dict.fromkeys(plain_parts(selection.columns)))
    if not plain:
        return selection
    if follows_from(plain, (), joins):
        return replace(selection, keys=plain, order=(), limit=None)
    match list(
        dict.fromkeys(tree.totals_in((selection.columns, selection.having, selection.order)))
    ):
        case [Total("MIN" | "MAX" as function, value, ()) as total] if (
            value and not selection.having
        ):
            order = (tree.Order(value, function == "MAX"),)
            return replace(
                selection,
                columns=tree.substituted(selection.columns, {total: value}),
                order=order,
                limit=1,
            )
    raise FormError(
        "beside an aggregate, SQL takes a column from any one row. Add it to a GROUP BY, or leave it out."
    )

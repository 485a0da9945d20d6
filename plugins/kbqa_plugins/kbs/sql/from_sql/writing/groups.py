"""GROUP BY as a GROUP."""

from dataclasses import replace

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It, follow
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.members import check_grouped, follows_from, plain_parts
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Selection, Source, Total, Value
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure, shown
from kbqa_plugins.kbs.sql.from_sql.writing.orders import ranked
from kbqa_plugins.kbs.sql.from_sql.writing.sets import narrowed, rows


def counts_rows(total: Total) -> bool:
    """Whether a row that is joined twice changes it."""
    return not total.is_distinct and total.function not in ("MIN", "MAX")


def without_known_tests(selection: Selection, joins: Joins) -> Selection:
    """COUNT(id) is COUNT(*)."""

    def change(part: object) -> object:
        if isinstance(part, Total):
            value = tree.changed(part.value, change)
            return replace(
                part, value=value, only=(*(t for t in part.only if not joins.is_known(t)),)
            )
        return part if isinstance(part, Selection) else None

    columns, having, order = tree.changed(
        (selection.columns, selection.having, selection.order), change
    )
    return replace(selection, columns=columns, having=having, order=order)


class Groups:
    """`used` is whatever will be asked of each group."""

    def __init__(self, joins: Joins, used: tuple[Value, ...], outer: Frame) -> None:
        selection = self._selection = joins.selection
        asked = (used, selection.having, selection.order, selection.per)
        self._plain = tuple(dict.fromkeys(plain_parts(asked)))
        check_grouped(Joins(replace(selection, columns=used), joins.columns))
        self._further: list[Value] = []
        for key in selection.keys:
            if not follows_from(key, (*self._plain, *self._further), joins, surely=True):
                self._further.append(key)
        root = self._root(joins, tree.totals_in(asked))
        self.frame = Frame(outer.writer, joins, root, is_group=True)

    def _root(self, joins: Joins, totals: list[Total]) -> Source:
        keys, is_counted = (*self._plain, *self._further), any(map(counts_rows, totals))
        if found := joins.find_root((*totals, *keys), counts_rows=is_counted):
            return found
        for root in joins.required:  # A row with several values of a key is in several groups.
            is_whole = not is_counted or joins.is_one_each((Cell(root), *keys))
            if (
                is_whole
                and joins.reaches(root, tree.sources_in((*totals,)))
                and joins.shows_all(root, keys)
            ):
                return root
        return joins.root((*totals, *keys), counts_rows=is_counted)

    def _key(self, value: Value, is_shown: bool) -> Form:
        field = self.frame.columns.holder(value)
        if field and field.is_list:
            raise FormError(
                f"{field.column.title} is read as lists, so a form groups by its items."
            )
        if value in self._further and isinstance(value, Cell):
            return follow(It(), self.frame.columns.without_key(self.frame.path(value)))
        return shown(value, self.frame) if is_shown else measure(value, self.frame)

    def form(self, columns: tuple[Value, ...], *, is_dense: bool) -> tuple[Form, tuple[Form, ...]]:
        """The groups that are kept, and the measures of the columns."""
        selection, frame = self._selection, self.frame
        computed = [each for each in columns if each not in self._plain]
        tested = plain_parts((tuple(computed), selection.having, selection.order))
        keys = {v: self._key(v, v not in tested) for v in (*self._plain, *self._further)}
        values = {each: measure(each, frame) for each in computed}
        by = tuple(dict.fromkeys(keys.values()))
        measures = tuple((keys | values)[each] for each in columns)
        is_as_it_stands = measures == (*by, *values.values())
        found: Form = forms.Group(rows(frame.inside), by, (*values.values(),) * is_as_it_stands)
        found = ranked(
            narrowed(found, selection.having, frame), selection, frame, is_dense=is_dense
        )
        if selection.per:
            assert isinstance(found, forms.Superlative | forms.Extremes | forms.First | forms.Nth)
            found = forms.Per(tuple(keys[each] for each in selection.per), found)
        return found, measures

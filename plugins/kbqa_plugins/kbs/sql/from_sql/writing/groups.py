"""GROUP BY as a GROUP."""

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It, follow
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.members import check_grouped, follows_from, plain_parts
from kbqa_plugins.kbs.sql.from_sql.traversal import sources_in, totals_in, walk
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Selection, Source, Total, Value
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Writer
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure, shown
from kbqa_plugins.kbs.sql.from_sql.writing.orders import ranked
from kbqa_plugins.kbs.sql.from_sql.writing.sets import narrowed, rows


def counts_rows(total: Total) -> bool:
    """Whether a row that is joined twice changes it."""
    return not total.is_distinct and total.function not in ("MIN", "MAX")


class Groups:
    """`used` is whatever will be asked of each group, besides its tests and its order."""

    def __init__(self, joins: Joins, used: object, writer: Writer) -> None:
        selection = self._selection = joins.selection
        asked = (used, selection.having, selection.order, selection.per)
        check_grouped(asked, joins)
        parts = walk(asked, (Selection, Total))
        if any(isinstance(part, Selection) and joins.is_local(part) for part in parts):
            raise FormError("a subquery in a form cannot use the keys of a group. Use a JOIN.")
        self._plain = tuple(dict.fromkeys(plain_parts(asked)))
        self._further: list[Value] = []
        """The keys that nothing asks for, and that the others do not settle."""
        for key in selection.keys:
            others = (*self._plain, *self._further)
            if not (others and follows_from(key, others, joins, surely=True)):
                self._further.append(key)
        root = self._root(joins, tuple(totals_in(asked)))
        self.frame = Frame(writer, joins, root, is_group=True)

    def _root(self, joins: Joins, totals: tuple[Total, ...]) -> Source:
        keys, is_counted = (*self._plain, *self._further), any(map(counts_rows, totals))
        if found := joins.find_root((totals, keys), counts_rows=is_counted):
            return found
        for root in joins.required:  # A row with several values of a key is in several groups.
            is_whole = not is_counted or joins.is_one_each((Cell(root), *keys))
            has_totals = joins.reaches(root, sources_in(totals))
            if is_whole and has_totals and joins.shows_all(root, keys):
                return root
        raise joins.many_to_many()

    def _key(self, value: Value, *, is_only_shown: bool) -> Form:
        columns = self.frame.columns
        if (field := columns.holder(value)) and field.is_list:
            raise FormError(
                f"{field.column.title} is read as lists, so a form would group by their items. "
                "Write a form, or leave the column out of kb.lists."
            )
        if value in self._further and isinstance(value, Cell):
            return follow(It(), columns.without_key(self.frame.path(value)))
        return shown(value, self.frame) if is_only_shown else measure(value, self.frame)

    def form(self, columns: tuple[Value, ...]) -> tuple[Form, tuple[Form, ...]]:
        """The groups that are kept, and the measures of these columns."""
        selection, frame = self._selection, self.frame
        computed = tuple(each for each in columns if each not in self._plain)
        tested = plain_parts((computed, selection.having, selection.order))
        keys = {
            each: self._key(each, is_only_shown=each in columns and each not in tested)
            for each in (*self._plain, *self._further)
        }
        values = {each: measure(each, frame) for each in computed}
        by, measures = (
            (*dict.fromkeys(keys.values()),),
            (*map((keys | values).__getitem__, columns),),
        )
        shown_values = measures[len(by) :] if measures == (*by, *values.values()) else ()
        groups = forms.Group(rows(frame.inside), by, shown_values)
        found = ranked(narrowed(groups, selection.having, frame), selection, frame)
        if selection.per:
            assert isinstance(found, forms.Superlative | forms.Extremes | forms.First | forms.Nth)
            found = forms.Per(tuple(keys[each] for each in selection.per), found)
        return found, measures

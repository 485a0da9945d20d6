"""Turns the form for one figure into that for a figure in each group."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Calculation, Form, It
from kbqa.forms.literals import period
from kbqa_plugins.common.schemas.outline import Outline
from kbqa_plugins.searches.checked.account.parts import classes_of_members
from kbqa_plugins.searches.checked.decomposing.grouping import Grouping
from kbqa_plugins.searches.checked.decomposing.keys import KeyFinder

_Figure = forms.Count | forms.Aggregate | forms.Summary


def _figures(form: Form) -> Iterator[_Figure]:
    if isinstance(form, _Figure):
        yield form
    elif isinstance(form, Calculation | forms.Row):
        for part in form.children():
            yield from _figures(part)
    elif not isinstance(form, forms.Literal):
        raise FormError("only a figure can be grouped")


def _of_each_group(form: Form) -> Form:
    if isinstance(form, Calculation):
        return replace(form, operands=tuple(map(_of_each_group, form.operands)))
    return replace(form, operand=It()) if isinstance(form, _Figure) else form


def grouped(form: Form, grouping: Grouping, text: str, outline: Outline) -> Form:
    """The figure for each group. Raises `FormError` if its rows do not have the keys."""
    figures = list(_figures(form))
    rows = figures[0].operand
    classes = classes_of_members(rows, outline)
    if not classes or any(figure.operand != rows for figure in figures):
        raise FormError("the figures are not of one set of rows")
    name, finder = outline.stated_class(classes[0].id), KeyFinder(text, outline)
    for each in grouping.keys:
        rows = finder.by_its_date(each, name, rows)
    keys = tuple(measure for key in grouping.keys for measure in finder.measures(key, name, rows))
    values = tuple(map(_of_each_group, forms.columns_of(form) or (form,)))
    for key in keys:
        path = _needed_path(key, outline, is_ranked=grouping.descending is not None)
        rows = _with_path(rows, forms.Class(name), path, outline)
    if grouping.is_averaged or grouping.descending is not None:
        if len(values) > 1:
            raise FormError("groups are ranked or averaged by one figure")
        if grouping.is_averaged:
            _refuse_gaps(rows, keys[0], outline)
            return forms.Summary("AVG", forms.Group(rows, keys), values[0])
    groups = forms.Group(rows, keys, values)
    if grouping.descending is None:
        return groups
    if grouping.kept == 1:
        return forms.Extremes("ARGMAX" if grouping.descending else "ARGMIN", groups, values[0])
    order = forms.Ordered("DESC" if grouping.descending else "ASC", groups, values[0])
    return forms.First(grouping.kept, order)


def _refuse_gaps(rows: Form, key: Form, outline: Outline) -> None:
    """A day with no rows has no group, so an average over the groups would be too high."""
    if key.function in ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY"):
        periods = map(period, outline.kb.execute(forms.Group(rows, (key,))))
        if any(first.end.instant != second.start.instant for first, second in pairwise(periods)):
            raise FormError("some periods have no rows")


def _needed_path(key: Form, outline: Outline, *, is_ranked: bool) -> forms.Chain:
    """A row is in no month without a date, and of no customer without a link to one.

    Those with a blank in a column are a group of their own, but that must not win a ranking.
    """
    is_period = isinstance(key, Calculation)
    path = forms.path_of(key.children()[0] if is_period else key) or ()
    is_blank_kept = path and outline.schema.value_kind(path[-1]) and not (is_period or is_ranked)
    return path[:-1] if is_blank_kept else path


def _with_path(rows: Form, everything: Form, path: forms.Chain, outline: Outline) -> Form:
    back = tuple(step.flipped() for step in reversed(path))
    ends = outline.schema.end_class(path[-1]) if path else None
    having = forms.follow(forms.Class(ends) if ends else forms.follow(everything, path), back)
    is_needed = path and outline.kb.have_answers([forms.Minus(rows, having)])[0]
    return forms.And(rows, having) if is_needed else rows

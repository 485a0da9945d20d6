"""Small changes to a form that its account calls for: the network is often one column off."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kbqa import forms
from kbqa.forms import Form, It, Relation
from kbqa_plugins.common.outline import Item, Outline
from kbqa_plugins.searches.checked import fit
from kbqa_plugins.searches.checked.account.lexicon import Sense
from kbqa_plugins.searches.checked.account.meanings import CLOSE, Meanings
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.parts import classes_of_members
from kbqa_plugins.searches.checked.cases import Case

_PARTS_OF_A_NAME = Sense("details", "first_name"), Sense("details", "last_name")


def _columns_for(number: int, case: Case) -> list[Item]:
    """The columns that a word names, where it is not just a part of their labels."""
    named = case.account.matches.in_schema(number)
    columns = (item for item in named if item.kind not in ("class", "link"))
    return [item for item in columns if fit.share_named(item, case.account) == 1]


def _swapped(case: Case) -> Iterator[Form]:
    """A column that a word names, in place of its neighbour that no word asks for."""
    account = case.account
    weak = [i for i in account.parts.items if i.kind not in ("class", "link")]
    weak = [i for i in weak if i in case.unasked.items or 0 < fit.share_named(i, account) < 1]
    for new in dict.fromkeys(i for number in account.left_over for i in _columns_for(number, case)):
        for old in weak:
            is_tested = old in account.parts.active
            if old.owner == new.owner and (old.kind == new.kind or not is_tested):
                yield _with_relation(case.trial.form, old, new)


def _with_relation(form: Form, old: Item, new: Item) -> Form:
    return forms.rewrite(form, relation=lambda r: r._replace(id=new.id) if r.id == old.id else r)


def _measure(item: Item) -> Form:
    return forms.follow(It(), (Relation(item.id),))


def _as_table(case: Case) -> forms.Table | None:
    form, outline = case.trial.form, case.account.matches.outline
    if isinstance(form, forms.Table):
        return form
    if isinstance(form, forms.Count | forms.Aggregate | forms.Row | forms.Ask):
        return None
    if isinstance(form, forms.Join) and outline.schema.value_kind(form.relation.flipped()):
        return forms.Table(form.operand, (forms.follow(It(), (form.relation.flipped(),)),))
    return forms.Table(form, (It(),))


def _with_columns(case: Case) -> Iterator[Form]:
    """With the columns that the question asks for, and without those that it does not."""
    account, matches = case.account, case.account.matches
    if (table := _as_table(case)) is None:
        return
    classes = {item.id for item in classes_of_members(table.operand, matches.outline)}
    asked = [n for n in sorted(account.uses) if matches.sentence.is_asked_for(n)]
    lacking = [n for n in asked if n in account.left_over or n in fit.nouns_not_shown(account)]
    wanted = [i for n in lacking for i in _columns_for(n, case) if i.owner in classes]
    unwanted = list(map(_measure, case.unasked.items))
    if "full name" in matches.sentence.text and len(parts := _name_parts(classes, case)) == 2:
        is_half = len({*map(_measure, parts)} & {*table.measures}) == 1
        wanted, unwanted = [*parts * is_half, *wanted], [*[It()] * is_half, *unwanted]
    added = [measure for measure in map(_measure, wanted) if measure not in table.measures]
    kept = [measure for measure in table.measures if measure not in unwanted]
    if (measures := tuple(dict.fromkeys([*kept, *added] or [It()]))) and measures != table.measures:
        chain = forms.path_of(measures[0]) if len(measures) == 1 else None
        is_a_set = chain == () or (chain and not forms.order_of(table))
        yield (
            forms.follow(table.operand, chain or ())
            if is_a_set
            else replace(table, measures=measures)
        )


def _name_parts(classes: set[str], case: Case) -> list[Item]:
    matches = case.account.matches
    own = [item for item in matches.schema_items if item.owner in classes and item.kind == "text"]
    return [i for part in _PARTS_OF_A_NAME for i in own if part in matches.meanings.label(i).senses]


def _summed(column: Item, outline: Outline, part: Form) -> Form:
    """A total in place of a count of rows, where a column holds how many there are."""
    if not isinstance(part, forms.Count):
        return part
    is_of_its_rows = any(c.id == column.owner for c in classes_of_members(part.operand, outline))
    return forms.Aggregate("SUM", part.operand, (Relation(column.id),)) if is_of_its_rows else part


def by_the_group_asked(form: Form, matches: Matches) -> Form:
    """ "Orders by city" wants a row a city, though it is each customer that has the orders."""
    if not isinstance(form, forms.Table) or isinstance(form.operand, forms.Ordered | forms.First):
        return form
    figures = [each for each in form.measures if forms.path_of(each) is None]
    keys = [chain for each in form.measures if (chain := forms.path_of(each)) is not None]
    is_nested = any(part.measure_fields for each in figures for part in forms.walk(each))
    if not figures or is_nested or len(keys) != 1 or len(keys[0]) != 1:
        return form
    (key,), outline = keys[0], matches.outline
    steps = [step for step in outline.steps(key) if step.item.kind == "text"]
    if not steps or not outline.fans_out(steps[0].flipped()):
        return form
    is_a_name = "name" in steps[0].item.label or matches.meanings.label(steps[0].item).is_name
    rows = outline.classes[steps[0].start]
    named = (n for n in range(1, len(matches.words)) if matches.likeness(n, rows).own >= CLOSE)
    if is_a_name or any(matches.sentence.text_at(n - 1) in ("each", "per", "every") for n in named):
        return form
    members = forms.And(form.operand, forms.Join(key, It()))
    measures = (
        forms.transform(each, lambda part: members if part == It() else part)
        if each in figures
        else It()
        for each in form.measures
    )
    return forms.Table(forms.follow(form.operand, (key,)), tuple(measures))


def with_things_told(form: Form, meanings: Meanings) -> Form:
    """Rows with no name are listed by their title or their key, which a person can look up."""
    if isinstance(form, forms.Table | forms.Row | forms.Count | forms.Aggregate | forms.Ask):
        return form
    outline = meanings.outline
    is_of_values = isinstance(form, forms.Join) and outline.schema.value_kind(
        form.relation.flipped()
    )
    classes = [] if is_of_values else classes_of_members(form, outline)
    column = meanings.telling_column(classes[0].id) if len(set(classes)) == 1 else None
    if column is None:
        return form
    if forms.order_of(form):
        return forms.Table(form, (_measure(column),))
    return forms.follow(form, (Relation(column.id),))


def mended(case: Case) -> list[Form]:
    found = [*_swapped(case), *_with_columns(case)]
    for column in fit.quantities_for_a_count(case.account)[:1]:
        change = partial(_summed, column, case.account.matches.outline)
        found.append(forms.transform(case.trial.form, change))
    return [form for form in dict.fromkeys(found) if form != case.trial.form]

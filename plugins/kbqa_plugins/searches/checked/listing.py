"""Shows rows that have no name with their main columns, where the backend knows which those are."""

from kbqa import forms
from kbqa.forms import Form, It
from kbqa_plugins.searches.checked.account.parts import stated_classes
from kbqa_plugins.searches.checked.account.support import is_named
from kbqa_plugins.searches.checked.cases import Case
from kbqa_plugins.searches.checked.tidying import as_table, measure_of, tidied


def rows_meant(case: Case) -> Form | None:
    """The rows themselves, if the form shows one of their columns only for want of a name."""
    form, matches = case.trial.form, case.account.matches
    table, shown = as_table(form, matches.outline), case.account.parts.shown
    if table is None or len(shown) != 1 or table.measures != (measure_of(shown[0]),):
        return None
    is_a_stand_in = shown[0] in case.unasked.items and not case.account.left_over
    return (
        tidied(table.operand, matches)
        if is_a_stand_in and matches.meanings.is_listable(shown[0].owner)
        else None
    )


def as_listed(case: Case) -> Form:
    """The form of the answer: "list the orders" gives more than their ids."""
    form, matches = case.trial.form, case.account.matches
    table = as_table(form, matches.outline)
    classes = stated_classes(table.operand, matches.outline) if table else set()
    if table is None or len(table.measures) > 1 or len(classes) != 1:
        return form
    name = classes.pop()
    key = matches.meanings.telling_column(name)
    is_key = key and matches.meanings.label(key).is_id and not is_named(key, case.account)
    is_bare = table.measures == (It(),) or (key and is_key and table.measures == (measure_of(key),))
    if not (is_bare and matches.meanings.is_listable(name)):
        return form
    main = [forms.follow(It(), (step,)) for step in matches.outline.main_relations(name)]
    ranked = (
        i for i in case.account.parts.active if i.owner == name and i.kind in ("number", "date")
    )
    compared = [measure_of(item) for item in ranked if not matches.meanings.label(item).is_id]
    kept = list(dict.fromkeys([*compared, *main]))[: len(main)]
    columns = sorted(kept, key=lambda each: main.index(each) if each in main else len(main))
    return forms.Table(table.operand, (It(), *columns))

"""The last changes to a form."""

from dataclasses import replace
from typing import Any

from kbqa import forms
from kbqa.forms import And, Class, Entity, Form, Join, Relation
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.ids import ITEMS, NAME, ROWS
from kbqa_plugins.kbs.sql.mapping import class_id

_LOOKUPS = forms.Comparison | forms.Versus | forms.TextTest | forms.DateTest | forms.PeriodTest


def _without_detour(part: Form, columns: Columns) -> Form:
    """A step to a value and back leads nowhere new, if it is a key or has chosen the rows."""
    match part:
        case Join(step, Join(back, start)) if step == back.flipped() and not step.reverse:
            field = columns.mapping.fields.get(step.id)
            if not field or field.link or field.is_list:
                return part
            last = start.relation if isinstance(start, Join) else None
            link = columns.mapping.fields.get(last.id) if last and last.reverse else None
            is_key = not columns.without_key((step,)) and not (link and columns.has_strays(link))
            return start if is_key or last == step else part
    return part


def _table_named_by(step: Relation, columns: Columns) -> Class | None:
    field = columns.mapping.fields.get(step.id)
    return Class(class_id(field.table)) if field and columns.is_name(field) else None


def _with_label(part: Form, columns: Columns) -> Form:
    """The schema offers a table's name column as rdfs:label, which other tables have too."""
    path = part.steps()
    if not (path and (table := _table_named_by(path[-1], columns))):
        return part
    label = path[-1]._replace(id=NAME)
    if isinstance(part, Join):
        named = replace(part, relation=label)
        return named if label.reverse else part if forms.path_of(part) else And(table, named)
    with_path: Any = part
    found: Form = replace(with_path, chain=(*path[:-1], label))
    return And(table, found) if isinstance(part, _LOOKUPS) and not path[1:] else found


def _without_class(part: Form) -> Form:
    """A relation is one table's, and so is whatever has been narrowed to it once."""
    match part:
        case Join(step, And(Class(name), named)) if name.startswith(f"<{ITEMS}"):
            if named.steps() == [Relation(NAME)] and step.id != NAME:
                return Join(step, named)
        case And(left, And(Class(name), named)) if name.startswith(f"<{ITEMS}"):
            if named.steps() == [Relation(NAME)]:
                return And(left, named)
    return part


def finished(form: Form, columns: Columns) -> Form:
    form = forms.transform(form, lambda part: _without_detour(part, columns))
    return forms.transform(form, lambda part: _without_class(_with_label(part, columns)))


def _table_of(form: Form, columns: Columns) -> str:
    """The name of the table whose rows a classic form gives, if it gives rows."""
    if isinstance(form, Class):
        return form.id.removeprefix(f"<{ITEMS}")[:-1]
    if isinstance(form, Entity):
        return form.id.removeprefix(f"<{ROWS}").partition("=")[0]
    if not isinstance(form, Join | forms.Comparison):
        return _table_of(form.children()[0], columns) if form.children() else ""
    step = form.steps()[0]
    field = columns.mapping.fields.get(step.id)
    table = field and (field.link and field.link.target.table if step.reverse else field.table)
    return table.name if table else ""


def leaves_out_named_rows(form: Form, columns: Columns) -> bool:
    """A classic form leaves the entities that it names out of its answers and its rivals."""
    if isinstance(form, Entity) or not forms.is_classic(form):
        return False
    sets = [form, *(part for part in forms.walk(form) if isinstance(part, forms.Superlative))]
    named = {_table_of(Entity(name), columns) for name in forms.entities_of(form)}
    return any(_table_of(each, columns) in named for each in sets)

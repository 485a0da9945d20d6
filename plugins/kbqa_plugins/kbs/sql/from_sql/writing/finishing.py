"""The last changes to a form."""

from dataclasses import replace

from kbqa import forms
from kbqa.forms import Class, Entity, Form, Relation
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.ids import ITEMS, NAME, ROWS
from kbqa_plugins.kbs.sql.mapping import class_id

_LOOKUPS = forms.Comparison | forms.Versus | forms.TextTest | forms.DateTest | forms.PeriodTest


def with_labels(form: Form, columns: Columns) -> Form:
    """The schema offers a table's name column as rdfs:label, which other tables have too."""

    def table_named_by(step: Relation) -> Class | None:
        field = columns.mapping.fields.get(step.id)
        return Class(class_id(field.table)) if field and columns.is_name(field) else None

    def change(part: Form) -> Form:
        if isinstance(part, forms.Join):
            if not (table := table_named_by(part.relation)):
                return _without_class(part)
            named = replace(part, relation=part.relation._replace(id=NAME))
            if part.relation.reverse:
                return named
            return part if forms.path_of(part) else forms.And(table, named)
        if not part.step_fields or not (table := table_named_by((path := part.steps())[-1])):
            return part
        found = replace(part, chain=(*path[:-1], Relation(NAME)))  # type: ignore[call-arg]
        return forms.And(table, found) if isinstance(part, _LOOKUPS) and not path[1:] else found

    return forms.transform(form, change)


def _without_class(join: forms.Join) -> Form:
    """A relation leads to the rows of one table anyway."""
    match join.operand:
        case forms.And(
            Class(name),
            forms.Join(Relation(step)) | forms.TextTest(chain=(Relation(step),)) as named,
        ):
            if step == NAME and name.startswith(f"<{ITEMS}"):
                return replace(join, operand=named)
    return join


def _table_of(form: Form, columns: Columns) -> str:
    """The name of the table whose rows a classic form gives, if it gives rows."""
    if isinstance(form, Class | Entity):
        return (
            form.id.removeprefix(f"<{ITEMS}").removeprefix(f"<{ROWS}").partition("=")[0].rstrip(">")
        )
    if isinstance(form, forms.Join | forms.Comparison):
        step = form.steps()[0]
        field = columns.mapping.fields.get(step.id)
        table = field and (field.link and field.link.target.table if step.reverse else field.table)
        return table.name if table else ""
    return _table_of(form.children()[0], columns) if form.children() else ""


def leaves_out_named_rows(form: Form, columns: Columns) -> bool:
    """A classic form leaves the entities that it names out of its answers and its rivals."""
    if isinstance(form, Entity) or not forms.is_classic(form):
        return False
    sets = [form, *(part for part in forms.walk(form) if isinstance(part, forms.Superlative))]
    named = {_table_of(Entity(name), columns) for name in forms.entities_of(form)}
    return any(_table_of(each, columns) in named for each in sets)

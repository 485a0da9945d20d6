"""The two ways in: a query, and an expression about the rows of one table."""

import re
from collections.abc import Callable

from sqlglot import exp

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, It
from kbqa.forms.terms import is_term
from kbqa.interfaces import KnowledgeBase
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.binding.definitions import definition_scope
from kbqa_plugins.kbs.sql.from_sql.binding.parsing import parsed
from kbqa_plugins.kbs.sql.from_sql.binding.scopes import Scope, hint
from kbqa_plugins.kbs.sql.from_sql.binding.selects import Binder
from kbqa_plugins.kbs.sql.from_sql.binding.values import FUNCTIONS, Values
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.writing import sets
from kbqa_plugins.kbs.sql.from_sql.writing.finishing import leaves_out_named_rows, with_labels
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure
from kbqa_plugins.kbs.sql.from_sql.writing.selections import QueryWriter
from kbqa_plugins.kbs.sql.reader import Reader


def _checked(form: Form, parse: Callable[[str], Form], kb: KnowledgeBase) -> Form:
    """Forms are stored as text, so the text must give this form again."""
    try:
        again = kb.resolve(parse(forms.to_text(form)))
    except FormError as error:
        reason = re.sub(r"^character \d+: ", "", str(error))
        raise FormError(f"the language does not allow the form for this SQL: {reason}") from None
    if again != form:
        raise FormError("the form for this SQL would be read in another way. Write it as a form.")
    return form


def _result(form: Form, kb: KnowledgeBase) -> object:
    return kb.rows(form) if forms.is_table(form) else kb.execute(form)


def read_query(text: str, reader: Reader, kb: KnowledgeBase) -> Form:
    columns = Columns(reader.mapping, reader.rows, is_for_term=False)
    query = Binder().query(parsed(text, FUNCTIONS), Scope(columns))

    def written(*, is_dense: bool) -> Form:
        form = QueryWriter(columns, names_rows=True, is_dense=is_dense).form(query)
        if leaves_out_named_rows(form, columns):
            form = QueryWriter(columns, names_rows=False, is_dense=is_dense).form(query)
        return _checked(with_labels(form, columns), forms.parse, kb)

    exact = written(is_dense=False)
    if not any(isinstance(part, tree.Selection) and part.offset for part in tree.walk(query)):
        return exact
    plainer = written(is_dense=True)
    found = _result(plainer, kb)
    return plainer if not found or found == _result(exact, kb) else exact


def read_expression(
    text: str, of: str, reader: Reader, kb: KnowledgeBase, *, is_condition: bool
) -> Form:
    columns = Columns(reader.mapping, reader.rows, is_for_term=True)
    if not (table := reader.mapping.classes.get(of)):
        name, known = kb.shortened(of), [*map(kb.shortened, reader.mapping.classes)]
        raise FormError(f"SQL needs a table, and {name} is none. {hint(name, known)}")
    node = parsed(text, FUNCTIONS)
    if isinstance(node, exp.Select | exp.SetOperation | exp.Alias):
        raise FormError(
            "an expression is needed here, such as price * quantity, with no SELECT or AS."
        )
    scope, source = definition_scope(table, columns, kb)
    values, writer = Values(scope, Binder().query), QueryWriter(columns, names_rows=False)
    if is_condition:
        joins = Joins(tree.Selection((source,), tree.conjuncts(values.condition(node))), columns)
        return _checked(
            with_labels(sets.rows(Frame(writer, joins, source)), columns), forms.parse, kb
        )
    value = _with_terms_totalled(values.of(node))
    is_aggregated = bool(tree.totals_in(value))
    frame = Frame(writer, Joins(tree.Selection((source,)), columns), source, is_group=is_aggregated)
    form = measure(value, frame)
    if not is_aggregated and forms.is_open(form) and not _takes_one_row(form):
        form = forms.Summary("SUM", It(), form)  # Else its scalars would pool the rows of a total.
    return _checked(with_labels(form, columns), forms.parse_measure, kb)


def _takes_one_row(form: Form) -> bool:
    if isinstance(form, forms.Calculation):
        return any(map(_takes_one_row, form.operands))
    return forms.path_of(form) is not None


def _with_terms_totalled(value: tree.Value) -> tree.Value:
    """Beside an aggregate, as in `revenue / COUNT(*)`, another term means its total."""
    if not tree.totals_in(value):
        return value

    def change(part: object) -> object:
        if isinstance(part, tree.Cell) and not is_term(part.relation):
            raise FormError(
                "beside an aggregate, each column must be in one too, as in SUM(price)."
            )
        if isinstance(part, tree.Cell):
            return tree.Total("SUM", part)
        return part if isinstance(part, tree.Total | tree.Selection) else None

    return tree.changed(value, change)

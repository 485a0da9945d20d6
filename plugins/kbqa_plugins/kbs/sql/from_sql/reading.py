"""The two ways in: a query, and an expression about the rows of one table."""

import re

from sqlglot import exp

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa.interfaces import KnowledgeBase
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.binding.definitions import definition_scope, pooled
from kbqa_plugins.kbs.sql.from_sql.binding.parsing import parsed
from kbqa_plugins.kbs.sql.from_sql.binding.scopes import Scope, hint
from kbqa_plugins.kbs.sql.from_sql.binding.selects import Binder
from kbqa_plugins.kbs.sql.from_sql.binding.values import FUNCTIONS, Values
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import Joins
from kbqa_plugins.kbs.sql.from_sql.logic import conjuncts
from kbqa_plugins.kbs.sql.from_sql.traversal import totals_in
from kbqa_plugins.kbs.sql.from_sql.writing import sets
from kbqa_plugins.kbs.sql.from_sql.writing.finishing import finished, leaves_out_named_rows
from kbqa_plugins.kbs.sql.from_sql.writing.frames import Frame, Shortcut
from kbqa_plugins.kbs.sql.from_sql.writing.measures import measure
from kbqa_plugins.kbs.sql.from_sql.writing.selections import QueryWriter
from kbqa_plugins.kbs.sql.reader import Reader

_LASTING = (Shortcut.IDS,)


def _checked(form: Form, kb: KnowledgeBase) -> Form:
    """Forms are stored as text, so the text must give this form again."""
    try:
        again = kb.resolve(forms.parse(forms.to_text(form)))
    except FormError as error:
        reason = re.sub(r"^character \d+: ", "", str(error))
        raise FormError(f"the language does not allow the form for this SQL: {reason}") from None
    if again != form:
        raise FormError("the form for this SQL would be read in another way. Write it as a form.")
    return form


def _result(form: Form, kb: KnowledgeBase) -> object:
    return kb.rows(form) if forms.is_table(form) else kb.execute(form)


def _holds(shortcut: Shortcut, short: Form, exact: Form, kb: KnowledgeBase) -> bool:
    if shortcut is Shortcut.IDS:
        return True
    try:
        found = _result(short, kb)
        if shortcut is Shortcut.BREAKING_TIES and found:
            return True
        # Where NTH has none, there may be too few rows, and the exact form gives the last.
        return found == _result(exact, kb) or (shortcut is Shortcut.NTH and not found)
    except FormError:  # Too many rows to compare.
        return False


def read_query(text: str, reader: Reader, kb: KnowledgeBase, *, is_lasting: bool) -> Form:
    columns = Columns(reader.mapping, reader.rows, is_for_term=False, is_lasting=is_lasting)
    query = Binder().query(parsed(text, FUNCTIONS), Scope(columns))
    writer, taken = QueryWriter(columns), list[Shortcut]()
    form = _checked(finished(writer.form(query), columns), kb)
    for shortcut in (s for s in (_LASTING if is_lasting else Shortcut) if s in writer.offered):
        short = finished(QueryWriter(columns, [*taken, shortcut]).form(query), columns)
        is_whole = not leaves_out_named_rows(short, columns)
        if is_whole and _holds(shortcut, _checked(short, kb), form, kb):
            form, taken = short, [*taken, shortcut]
    return form


def read_expression(
    text: str, of: str, reader: Reader, kb: KnowledgeBase, *, is_condition: bool
) -> Form:
    columns = Columns(reader.mapping, reader.rows, is_for_term=True)
    if not (table := reader.mapping.classes.get(of)):
        name, known = kb.shortened(of), [*map(kb.shortened, reader.mapping.classes)]
        raise FormError(f"SQL needs a table, and {name} is none. {hint(name, known)}")
    node = parsed(text, FUNCTIONS)
    if isinstance(node, exp.Select | exp.SetOperation | exp.Alias):
        raise FormError("an expression is needed here, such as price * 2, with no SELECT or AS.")
    scope, source = definition_scope(table, columns, kb)
    values, writer = Values(scope, Binder().query), QueryWriter(columns)
    tests = conjuncts(values.condition(node)) if is_condition else ()
    joins = Joins(tree.Selection((source,), tests), columns)
    if is_condition:
        return _checked(finished(sets.rows(Frame(writer, joins, source)), columns), kb)
    value = pooled(values.of(node))
    form = measure(value, Frame(writer, joins, source, is_group=bool(totals_in(value))))
    _checked(forms.Table(forms.Class(of), (form := finished(form, columns),)), kb)
    return form

"""Holds the owner's terms against the data, so that a wrong one is named before any answer."""

from textwrap import shorten

from kbqa import algebra, forms
from kbqa.data.schema_file import read_schema_file, schema_document
from kbqa.data.terms import term_error
from kbqa.errors import FormError, InputError, suggest
from kbqa.forms import Class, Form
from kbqa.forms.literals import as_number
from kbqa.forms.terms import Term
from kbqa.inspection.type_check import why_ill_typed
from kbqa.interfaces import KnowledgeBase
from kbqa.text import fold

_WORDS = {"things": "things", "text": "text", "boolean": "yes or no", "monthname": "months"}


def check_terms(kb: KnowledgeBase) -> None:
    """Raises `InputError` with the line of the first that is unreadable, circular or ill-typed."""
    _check_codes(kb)
    for name, term in kb.terms.items():
        try:
            with kb.consistent():
                reason = fault_of(term, kb)
        except FormError as error:
            reason = str(error)
        if reason:
            assert kb.env.data.ontology
            raise term_error(kb.env.data.ontology, name, reason)


def _check_codes(kb: KnowledgeBase) -> None:
    path = kb.env.data.ontology
    if not (path and path.is_file()):
        return
    stored = read_schema_file(path)
    for name, entry in stored.relations.items():
        relation = stored.id(name)
        # A backend may have given a link's codes to the key that it refers to.
        for code in entry.values if relation in kb.schema.codes else ():
            if fault := _unfit_code(code, kb.schema.relations[relation].value):
                keys = ("relations", name, "values", code)
                raise InputError(schema_document(path).problem(keys, fault))


def _unfit_code(code: str, kind: str) -> str:
    if kind in ("integer", "float") and as_number(forms.Literal(code)) is None:
        return f"the relation holds numbers, and '{code}' is none. Write code: name."
    if kind == "boolean" and code.lower() not in ("true", "false", "1", "0"):
        return f"the relation holds true and false, not '{code}'. Write code: name."
    if kind not in ("integer", "float", "boolean", "text"):
        return "only text, numbers and yes or no can be codes. Name a set under `terms` instead."
    return ""


def _unknown(form: Form, kb: KnowledgeBase) -> str:
    """A misspelt name would give an empty set, and so a count of 0."""
    schema, short = kb.schema, kb.shortened
    names = [*forms.classes_of(form), *forms.entities_of(form)]
    relations = [step.id for step in forms.relations_of(form) if step.id not in schema.relations]
    lacking = [
        name for name, has in zip(relations, kb.have_facts(relations), strict=True) if not has
    ]
    lacking += (n for n in names if n not in schema.parents and not kb.contains([n]))
    if relation := next((name for name in names if name in schema.relations), ""):
        return f"{short(relation)} is a relation, and no set. Test it, as in (JOIN relation value)"
    if not lacking:
        return ""
    known = map(short, (*schema.parents, *schema.relations))
    hint = shorten(suggest(short(lacking[0]), known), 300)
    return f"the data has no {short(lacking[0])}. {hint}"


def _name_for_a_code(form: Form, kb: KnowledgeBase) -> str:
    for join in (part for part in forms.walk(form) if isinstance(part, forms.Join)):
        codes = kb.schema.codes.get(join.relation.id, {})
        values = (v for v in forms.sides_of(join.operand, forms.Or) if isinstance(v, forms.Literal))
        for text in (value.text for value in values if value.text not in codes):
            for code in (code for code, names in codes.items() if fold(text) in map(fold, names)):
                return f"'{text}' is only a name for the code {code}. Write the code"
    return ""


def fault_of(term: Term, kb: KnowledgeBase) -> str:
    if reason := _unknown(term.form, kb) or _name_for_a_code(term.form, kb):
        return reason
    if not term.measure_of:
        return why_ill_typed(term.form, kb)
    total = forms.Summary("SUM", Class(term.measure_of), term.form)
    known = algebra.type_of(algebra.translate(term.form))
    kind = kb.value_format(known.step).kind if known.step else known.kind
    if kind not in ("computed", "integer", "float", ""):
        return (
            f"a measure must give numbers, and this gives {_WORDS.get(kind, f'{kind}s')}. For "
            "another word for a column, use its `also`; for a condition, use `where`"
        )
    return why_ill_typed(total, kb)

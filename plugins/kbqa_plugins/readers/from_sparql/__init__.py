"""Converts SPARQL into logical forms, whole or not at all.

`parsing` gives rdflib's tree. `queries`, `groups`, `filters` and `expressions` read it as a pattern
of conditions and formulas, from which `sets`, `measures`, `aggregates`, `grouped` and `results`
build the form. Where it can, `tree_shaped` first rewrites the conditions so that the form keeps to
GrailQA's operators.
"""

from collections import Counter
from itertools import islice

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import MAX_CHARACTERS, Class, Entity, Form, Join, Literal
from kbqa_plugins.common.schemas.namespaces import FREEBASE
from kbqa_plugins.readers.from_sparql import tree_shaped
from kbqa_plugins.readers.from_sparql.expressions import refuse_truncation
from kbqa_plugins.readers.from_sparql.parsing import TYPE_IDS, syntax_tree
from kbqa_plugins.readers.from_sparql.queries import QueryReader
from kbqa_plugins.readers.from_sparql.sets import BELOW, SetBuilder


def converted(sparql: object, *, benchmark: bool = False) -> tuple[Form | None, str]:
    """The form for a query, or the reason that there is none.

    The form of a `benchmark`'s query must keep to GrailQA's operators. If the query is about
    Freebase, it also loses the conditions that GraphQuestions and WebQSP leave out of their forms.
    """
    if not isinstance(sparql, str) or not sparql.strip():
        return None, "there is neither a form nor SPARQL"
    try:
        return _form(sparql, benchmark), ""
    except FormError as error:
        return None, f"its SPARQL has no S-expression: {error}"
    except RecursionError:
        return None, "its SPARQL has no S-expression: it is nested too deeply"


def _form(sparql: str, benchmark: bool) -> Form:
    lenient = benchmark and FREEBASE in sparql
    if lenient:
        sparql = tree_shaped.ALL_DIFFER.sub("", sparql)
    refuse_truncation(tree := syntax_tree(sparql))
    query = QueryReader(tree, SetBuilder(), {})
    try:
        # More models can learn a form that has GrailQA's operators only.
        return _checked(tree_shaped.classic_form(query, lenient=lenient))
    except FormError:
        if benchmark:
            raise
    form = _checked(query.form())
    are_texts = all(variable.is_name or variable.is_text for variable in query.shown)
    return form if are_texts else _checked(_keeping_named_entities(form))


def _checked(form: Form) -> Form:
    """As `parse` reads it, which checks the limits, but with classes and entities told apart."""
    if len(list(islice(forms.walk(form), MAX_CHARACTERS))) == MAX_CHARACTERS:
        raise FormError(f"its form would pass the limit of {MAX_CHARACTERS:,} characters")
    entities, classes = forms.entities_of(form), forms.classes_of(form)
    # Only a class has subclasses, so there the graph takes it for itself.
    above = Counter(
        p.operand for p in forms.walk(form) if isinstance(p, Join) and p.relation == BELOW
    )
    things = Counter[Form](part for part in forms.walk(form) if isinstance(part, Entity)) - above
    if any(Entity(name) in things for name in classes) or _may_name_a_type(form):
        raise FormError("it uses a class as a thing, and in a form a class is its instances")
    typed = {name: Entity(name) for name in entities} | {name: Class(name) for name in classes}
    parsed = forms.parse(forms.to_text(form))
    return forms.rewrite(parsed, lambda leaf: leaf if isinstance(leaf, Literal) else typed[leaf.id])


def _may_name_a_type(form: Form) -> bool:
    """Only directly under a JOIN can the IRI of a class stand for itself."""
    if not any(step.id in TYPE_IDS for step in forms.relations_of(form)):
        return False
    holders = (part for part in forms.walk(form) if not isinstance(part, forms.Join))
    return any(isinstance(child, Entity) for part in holders for child in part.children())


def _keeping_named_entities(form: Form) -> Form:
    """A classic form leaves out the entities that it names, and SPARQL does not."""
    if isinstance(form, Entity) or not forms.is_classic(form) or not forms.entities_of(form):
        return form
    if isinstance(form, forms.Count):
        return forms.Count(_keeping_named_entities(form.operand))
    first = Entity(forms.entities_of(form)[0])
    return forms.Or(form, forms.And(first, form))

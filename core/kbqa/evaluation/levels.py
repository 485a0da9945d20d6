"""The three levels of generalisation."""

from collections.abc import Iterable
from dataclasses import replace

from kbqa import forms
from kbqa.evaluation.matching import match_key
from kbqa.forms import Class, Entity, Form, Literal
from kbqa.forms.traversal import transform
from kbqa.forms.tree import Leaf
from kbqa.schema import Schema
from kbqa.values import LEVELS, Example

IID, COMPOSITIONAL, ZERO_SHOT = LEVELS


def _blank(leaf: Leaf) -> Leaf:
    if isinstance(leaf, Class):
        return leaf
    return Entity("entity") if isinstance(leaf, Entity) else Literal("literal")


def _without_own_value(part: Form) -> Form:
    if isinstance(part, forms.DateTest):
        return replace(part, when="literal")
    return replace(part, count=1) if isinstance(part, forms.First) else part


def template(form: Form, schema: Schema) -> str:
    """Equal for forms that differ only in their entities and literals."""
    blanked = transform(forms.rewrite(form, _blank), _without_own_value)
    return match_key(blanked, schema, strict=True)


def undirected(relation: str, schema: Schema) -> str:
    """One name for a relation and its inverse."""
    return min(relation, schema.inverses.get(relation, relation))


def schema_items(form: Form, schema: Schema) -> frozenset[str]:
    """A form's classes, functions and relations."""
    relations = (undirected(step.id, schema) for step in forms.relations_of(form))
    return frozenset((*relations, *forms.classes_of(form), *forms.functions_of(form)))


class Seen:
    """What a training set has shown."""

    def __init__(self, training_forms: Iterable[Form], schema: Schema) -> None:
        self._schema = schema
        distinct = set(training_forms)
        self._templates = {template(form, schema) for form in distinct}
        self._items = {item for form in distinct for item in schema_items(form, schema)}

    def level(self, form: Form) -> str:
        if template(form, self._schema) in self._templates:
            return IID
        return COMPOSITIONAL if schema_items(form, self._schema) <= self._items else ZERO_SHOT

    def levelled(self, example: Example) -> Example:
        """The example with a level, unless it has one or has no form."""
        if example.gold is None or example.gold.level or example.form is None:
            return example
        return replace(example, gold=replace(example.gold, level=self.level(example.form)))

"""Forms and entities in the words of one graph."""

from collections.abc import Sequence

from kbqa.forms import Entity, Form, Relation, Row, Table, entities_of, rewrite, to_text
from kbqa.forms.tree import Class, Leaf
from kbqa.interfaces import KnowledgeBase


def readings(forms: Sequence[Form], kb: KnowledgeBase) -> list[str]:
    """Each form in the graph's words."""
    names = kb.labels([node for form in forms for node in entities_of(form)])

    def leaf(part: Leaf) -> Leaf:
        if isinstance(part, Entity):
            return Entity(names.get(part.id, part.id))
        return Class(kb.schema.text(part.id)) if isinstance(part, Class) else part

    def step(part: Relation) -> Relation:
        return Relation(kb.schema.text(part.id), part.reverse)

    return [to_text(rewrite(form, leaf, step)) for form in forms]


def headings(form: Form, kb: KnowledgeBase) -> list[str] | None:
    """The column headings of a `Table` or a `Row`, and None for any other form."""
    if isinstance(form, Table):
        return readings(form.measures, kb)
    return readings(form.scalars, kb) if isinstance(form, Row) else None


def descriptions(ids: Sequence[str], kb: KnowledgeBase) -> dict[str, str]:
    """Each entity in words that tell it from the others."""
    names = kb.labels(ids)
    return {node: f"{names[node]} ({node})" if node in names else node for node in ids}

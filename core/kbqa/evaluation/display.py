"""Forms and ids as a person would rather read them."""

from collections.abc import Iterable

from kbqa import forms
from kbqa.forms import Form
from kbqa.forms.literals import XSD
from kbqa.interfaces import KnowledgeBase


def short_text(form: Form, kb: KnowledgeBase) -> str:
    """With the graph's prefixes. It resolves to the same form."""

    def shortened(token: str) -> str:
        head, typed, datatype = token.rpartition(f"^^{XSD}")
        return f"{head}^^xsd:{datatype}" if typed and datatype.isalpha() else kb.shortened(token)

    return forms.to_text(form, shortened)


def shown_ids(listed: Iterable[Form], kb: KnowledgeBase) -> dict[str, str]:
    """Each id of the forms with its prefix, and an entity's with its name as well."""
    entities: list[str] = []
    shown: dict[str, str] = {}
    for form in listed:
        entities += forms.entities_of(form)
        shown |= {token: kb.shortened(token) for token in forms.to_tokens(form)}
    names = kb.labels(list(dict.fromkeys(entities)))
    return shown | {node: f"{name} [{shown[node]}]" for node, name in names.items()}

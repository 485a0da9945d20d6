"""Guesses, from their English names, which relations give things their names."""

from collections.abc import Sequence

from kbqa.forms import Literal
from kbqa.interfaces import RdfKnowledgeBase
from kbqa.schema import Schema

_SAMPLE = 200
_NEARLY_ALL = 0.9
_NAME_WORDS = frozenset({"name", "title", "label", "fullname", "caption"})
_NAME_PARTS = frozenset({"first", "last", "given", "family", "middle", "job", "file", "user"})
_CODE_WORDS = frozenset({"id", "identifier", "code", "sku", "isbn", "abbreviation", "acronym"})


def naming_predicates(
    kb: RdfKnowledgeBase, schema: Schema, relations: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The IRIs of those that seem to give names, and codes that people use as names."""
    names, codes = [], []
    for relation in relations:
        info, said = schema.relations[relation], schema.own_name(relation).split()
        if info.value != "text" or not said:
            continue
        if said[-1] in _NAME_WORDS and _NAME_PARTS.isdisjoint(said):
            owner = schema.own_name(info.domain).split() if info.domain else []
            if said[:-1] in ([], owner) or _is_unique(kb, relation):
                names.append(kb.dialect.iri(relation))
        elif said[-1] in _CODE_WORDS and _is_unique(kb, relation):
            codes.append(kb.dialect.iri(relation))
    return names, codes


def _is_unique(kb: RdfKnowledgeBase, relation: str) -> bool:
    texts = [value.text for _, value in kb.facts(relation, _SAMPLE) if isinstance(value, Literal)]
    return len(set(texts)) >= _NEARLY_ALL * len(texts)

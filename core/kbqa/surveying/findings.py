"""Describes a graph for schema.yaml: what it declares, and what its facts suggest."""

from functools import cache
from typing import Any

from kbqa.data.schema_entries import RelationEntry
from kbqa.data.schema_file import SchemaFile
from kbqa.forms import Relation
from kbqa.interfaces import KnowledgeBase


def _with_cardinality(name: str, entry: RelationEntry, kb: KnowledgeBase) -> RelationEntry:
    if entry.hidden or entry.cardinality:
        return entry
    sides = ("many" if kb.has_several(Relation(name, back)) else "one" for back in (True, False))
    guessed = (*entry.guessed, "cardinality")
    return entry.model_copy(update={"cardinality": "-to-".join(sides), "guessed": guessed})


def describe(kb: KnowledgeBase, settings: dict[str, Any]) -> SchemaFile:
    """In the graph's ids. `settings` are the user's own `kb` options, which win over any guess."""
    found = kb.survey()
    block = found.kb | settings
    if prefixes := found.kb.get("prefixes", {}) | settings.get("prefixes", {}):
        block["prefixes"] = prefixes
    relations = {name: _with_cardinality(name, e, kb) for name, e in found.relations.items()}
    return SchemaFile(kb=block, classes=found.classes, relations=relations)


def shortened(described: SchemaFile, stored: SchemaFile) -> SchemaFile:
    """With the prefixes of `stored` in place of namespaces."""
    short = cache(stored.dialect.shortened)

    def renamed(value: Any) -> Any:
        return tuple(map(renamed, value)) if isinstance(value, tuple) else value and short(value)

    sections = {
        section: {
            short(name): entry.model_copy(
                update={key: renamed(getattr(entry, key)) for key in keys}
            )
            for name, entry in getattr(described, section).items()
        }
        for section, keys in (
            ("classes", ("parents",)),
            ("relations", ("parents", "domain", "range", "inverse", "uses")),
        )
    }
    return described.model_copy(update=sections)

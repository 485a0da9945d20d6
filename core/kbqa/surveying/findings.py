"""Describes a graph for schema.yaml: what it declares, and what its facts suggest."""

import re
from functools import cache
from typing import Any

from kbqa.data.schema_file import ClassEntry, RelationEntry, SchemaFile
from kbqa.forms import Dialect, Entity
from kbqa.forms.dialect import OWL, RDF, RDFS
from kbqa.interfaces import KnowledgeBase

SAMPLE = 200

_ALL = 10_000_000
_ABOUT_THE_FILE = (f"<{RDFS}", f"<{OWL}Ontology", f"<{OWL}Class", "<http://rdfs.org/ns/void#")
# Wikidata's statements, ranks and references, and the nodes that SKOS-XL makes of labels.
_PLUMBING = re.compile(
    r"<http://(wikiba\.se/|www\.w3\.org/2008/05/skos-xl#|www\.wikidata\.org/prop/(?!direct/P(?!279>)))"
)
_WIKIDATA_UPKEEP = re.compile(r"<http://(www\.w3\.org/ns/prov#|schema\.org/)")
_ANNOTATIONS = (
    "<http://purl.org/",
    "<http://www.w3.org/",
    "<http://creativecommons.org/",
    "<http://www.geneontology.org/",
)


class _Surveyor:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._schema = kb, kb.described_schema()
        self._classes_of = cache(lambda node: kb.classes(Entity(node)))
        self._is_wikidata = any(
            name.startswith("<http://wikiba.se/") for name in self._schema.relations
        )
        self._declared = {key: self._pairs(RDFS + key) for key in ("domain", "range")}
        opposites = self._pairs(OWL + "inverseOf")
        self._declared["inverse"] = opposites | {(b, a) for a, b in opposites}

    def _pairs(self, predicate: str) -> set[tuple[str, str]]:
        facts = self._kb.facts(f"<{predicate}>", _ALL)
        return {(subject, other.id) for subject, other in facts if isinstance(other, Entity)}

    def _is_vocabulary(self, subject: str, relation: str) -> bool:
        """A class may be a thing with facts too, as a breed is. Annotations are no such facts."""
        if subject in self._schema.relations:
            return True
        if subject.startswith("_:"):
            return False
        classes = self._classes_of(subject)
        is_meta = any(c.startswith(_ABOUT_THE_FILE) or c.endswith("Property>") for c in classes)
        if subject not in self._schema.parents and not {f"<{OWL}Class>", f"<{RDFS}Class>"} & {
            *classes
        }:
            return is_meta
        if any(not name.startswith((f"<{RDF}", f"<{RDFS}", f"<{OWL}")) for name in classes):
            return relation.startswith(_ANNOTATIONS)
        is_foreign = self._schema.domain_of(relation) != self._schema.domain_of(subject)
        return (
            is_foreign and not self._is_wikidata
        ) or f"<{OWL}AnnotationProperty>" in self._classes_of(relation)

    def _is_hidden(self, relation: str) -> bool:
        """Whether it describes the vocabulary or the data set, and not the things in it."""
        if _PLUMBING.match(relation) or (self._is_wikidata and _WIKIDATA_UPKEEP.match(relation)):
            return True
        ways = (relation, *(way.id for way in self._schema.includes.get(relation, ())))
        return all(
            self._is_vocabulary(subject, way)
            for way in ways
            for subject, _ in self._kb.facts(way, SAMPLE)
        )

    def _entry(self, item: str, stated: dict[str, str | None]) -> dict[str, Any]:
        guessed = [] if item in self._schema.labels else ["label"]
        guessed += [
            k for k, other in stated.items() if other and (item, other) not in self._declared[k]
        ]
        return {"label": self._schema.own_name(item), "guessed": guessed, **stated}

    def relations(self) -> dict[str, RelationEntry]:
        found, schema = {}, self._schema
        for name, info in schema.relations.items():
            inverse = schema.inverses.get(name)
            entry = self._entry(
                name,
                {
                    "domain": info.domain,
                    "range": None if info.value else info.range,
                    "inverse": None if inverse == name else inverse,
                },
            )
            if inverse == name and name not in schema.includes:
                entry["guessed"].append("symmetric")
            found[name] = RelationEntry(
                **entry,
                value=info.value,
                units=schema.units.get(name, ()),
                uses=schema.uses.get(name, ()),
                parents=schema.broader.get(name, ()),
                symmetric=inverse == name,
                hidden=self._is_hidden(name),
            )
        return found

    def classes(self) -> dict[str, ClassEntry]:
        return {
            name: ClassEntry(
                **self._entry(name, {}),
                parents=parents,
                hidden=name.startswith(_ABOUT_THE_FILE) or bool(_PLUMBING.match(name)),
            )
            for name, parents in self._schema.parents.items()
        }


def describe(kb: KnowledgeBase, settings: dict[str, Any]) -> SchemaFile:
    """In the graph's ids. `settings` are the user's own `kb` options, which win over any guess."""
    surveyor = _Surveyor(kb)
    classes, relations = surveyor.classes(), surveyor.relations()
    shown = [name for name, entry in relations.items() if not entry.hidden]
    used = {kb.dialect.shortened(name).partition(":")[0] for name in (*classes, *relations)}
    prefixes = {p: iri for p, iri in sorted(kb.dialect.prefixes.items()) if p in used}
    own = {"namespace": kb.dialect.namespace, "prefixes": prefixes}
    block = (
        {key: value for key, value in own.items() if value}
        | dict(kb.suggest_options(shown))
        | settings
    )
    if prefixes := prefixes | settings.get("prefixes", {}):
        block["prefixes"] = prefixes
    return SchemaFile(kb=block, classes=classes, relations=relations)


def shortened(described: SchemaFile, dialect: Dialect) -> SchemaFile:
    """With these prefixes in place of namespaces."""
    short = cache(dialect.shortened)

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

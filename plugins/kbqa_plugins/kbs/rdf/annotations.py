"""What a graph says about its own vocabulary, which schema.yaml marks as declared or hides."""

import re
from functools import cache

from kbqa.forms import Entity
from kbqa.interfaces import KnowledgeBase
from kbqa.rdf.dialect import OWL, RDF, RDFS
from kbqa.schema import Schema

_SAMPLE = 200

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


class Annotations:
    def __init__(self, kb: KnowledgeBase, schema: Schema) -> None:
        self._kb, self._schema = kb, schema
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

    def is_declared(self, item: str, key: str, other: str) -> bool:
        return (item, other) in self._declared[key]

    def is_hidden(self, item: str) -> bool:
        """Whether it describes the vocabulary or the data set, and not the things in it."""
        if item in self._schema.relations:
            return self._is_hidden_relation(item)
        return item.startswith(_ABOUT_THE_FILE) or bool(_PLUMBING.match(item))

    def _is_hidden_relation(self, relation: str) -> bool:
        if _PLUMBING.match(relation) or (self._is_wikidata and _WIKIDATA_UPKEEP.match(relation)):
            return True
        ways = (relation, *(way.id for way in self._schema.includes.get(relation, ())))
        return all(
            self._is_vocabulary(subject, way)
            for way in ways
            for subject, _ in self._kb.facts(way, _SAMPLE)
        )

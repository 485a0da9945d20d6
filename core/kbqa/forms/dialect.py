"""How the names in forms map to one graph's IRIs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from kbqa.errors import FormError, suggest

__all__ = ["OWL", "RDF", "RDFS", "SKOS"]

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
_WELL_KNOWN = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS}
_BARE = re.compile(r"[\w.-]+")
_LOCAL = re.compile(r"[^\s()/#]+")


@dataclass(frozen=True)
class Dialect:
    """An id is a bare name inside `namespace`, or else `<iri>`. A blank node's is `_:label`.

    `subclasses` gives, for a class, the others whose instances count as its own.
    """

    namespace: str = ""
    type_predicate: str = RDF + "type"
    name_predicates: tuple[str, ...] = (RDFS + "label",)
    alias_predicates: tuple[str, ...] = ()
    language: str = "en"
    prefixes: Mapping[str, str] = field(default_factory=dict)
    subclasses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def with_superclasses(self, classes: Iterable[str]) -> tuple[str, ...]:
        """These classes and all above them, sorted."""
        stated = set(classes)
        above = (name for name, below in self.subclasses.items() if not stated.isdisjoint(below))
        return tuple(sorted({*stated, *above}))

    def id(self, iri: str) -> str:
        """The id of an IRI."""
        if iri.startswith("_:"):
            return iri
        local = iri[len(self.namespace) :]
        if self.namespace and iri.startswith(self.namespace) and _BARE.fullmatch(local):
            return local
        return f"<{iri}>"

    def iri(self, name: str) -> str:
        """The IRI of an id or a prefixed name."""
        if name.startswith("<"):
            return name[1:-1]
        if name.startswith("_:"):
            return name
        prefix, colon, local = name.partition(":")
        if not colon:
            if not self.namespace:
                raise FormError(
                    f"'{name}' is a bare name, but this graph has no default namespace. "
                    "Write prefix:name or <full-iri>, or set kb.namespace."
                )
            return self.namespace + name
        known = {**_WELL_KNOWN, **self.prefixes}
        if prefix not in known:
            raise FormError(
                f"the graph declares no prefix '{prefix}' (in {name}). Write <full-iri>, or set "
                f"kb.prefixes. {suggest(prefix, known)}"
            )
        return known[prefix] + local

    def answer(self, iri: str) -> str:
        """A node as it stands in an answer: a bare name or a full IRI."""
        return self.id(iri).removeprefix("<").removesuffix(">")

    def answer_id(self, answer: str) -> str:
        """The id of a node that stands in an answer."""
        return self.id(answer) if ":" in answer or not self.namespace else answer

    def shortened(self, name: str) -> str:
        """An id with a declared prefix in place of its namespace, for display."""
        for prefix, namespace in sorted(self.prefixes.items()):
            local = name[len(namespace) + 1 : -1]
            if name.startswith(f"<{namespace}") and _LOCAL.fullmatch(local):
                return f"{prefix}:{local}"
        return name

    def speaks(self, language: str) -> bool:
        """Whether a literal with this language tag belongs in an answer."""
        return language in ("", self.language) or language.startswith(f"{self.language}-")

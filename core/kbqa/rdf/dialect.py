"""How the names in forms map to one graph's IRIs."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, unquote

from kbqa.errors import FormError, suggest
from kbqa.forms.hierarchy import Hierarchy
from kbqa.forms.quantities import ValueFormat
from kbqa.forms.terms import TERMS
from kbqa.forms.tree import Relation

__all__ = [
    "OWL",
    "RDF",
    "RDFS",
    "SKOS",
    "Dialect",
    "Mark",
    "blank_id",
    "blank_marks",
    "blank_name",
    "predicate_steps",
]

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
_WELL_KNOWN = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "term": TERMS}
_BARE = re.compile(r"[\w.-]+")
_LOCAL = re.compile(r"[^\s()/#]+")
_NAMED_BLANK = "_:named:"


class Mark(NamedTuple):
    """A fact that tells a blank node from others of its name."""

    predicate: str
    """One step, or two with a blank node between them, as `predicate_steps` reads them."""
    text: str
    """Of the value or the IRI that it leads to."""


def blank_id(name: str, marks: Iterable[Mark] = (), place: int = 0) -> str:
    """The id of the blank nodes that have this name and these marks.

    Their own labels do not outlast a query. A `place`, from 1, picks one of several such nodes.
    """
    parts = [name, *(part for mark in marks for part in mark), *[str(place)] * bool(place)]
    return _NAMED_BLANK + "/".join(quote(part, safe="") for part in parts)


def blank_name(node: str) -> str:
    """The name in a `blank_id`, and nothing for any other id."""
    if not node.startswith(_NAMED_BLANK):
        return ""
    return unquote(node.removeprefix(_NAMED_BLANK).partition("/")[0])


def blank_marks(node: str) -> tuple[list[Mark], int]:
    """The marks and the place in a `blank_id`."""
    parts = [unquote(part) for part in node.split("/")[1:]]
    place = parts.pop() if len(parts) % 2 else "0"
    marks = list(map(Mark, parts[::2], parts[1::2]))
    has_steps = all(len(predicate_steps(mark.predicate)) in (1, 2) for mark in marks)
    if not (has_steps and re.fullmatch("[0-9]{1,9}", place)):
        raise FormError(f"{node} is not the id of a blank node. Write a / in a name as %2F.")
    return marks, int(place)


def predicate_steps(predicate: str) -> list[tuple[str, bool]]:
    """A name predicate is IRIs to follow in turn, between spaces. `^` marks one taken backwards."""
    return [(step.removeprefix("^"), step.startswith("^")) for step in predicate.split()]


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
    includes: Mapping[str, tuple[Relation, ...]] = field(default_factory=dict, repr=False)
    """For a relation, the other steps whose facts count as its own."""
    shared_languages: tuple[str, ...] = field(default=(), repr=False)
    """Tags of text that belongs to every language, such as Wikidata's `mul`."""
    values: Callable[[str], ValueFormat] | None = field(default=None, repr=False, compare=False)
    """Gives the format of a relation's values."""
    storage: Callable[[str], str] | None = field(default=None, repr=False, compare=False)
    """Gives the key of `kbqa.rdf.sparql.STORAGES` that all of a relation's values fit, if any."""
    all_numbers: Callable[[str], bool] | None = field(default=None, repr=False, compare=False)
    """Tells whether the server takes each of a relation's values for a number."""
    lists: frozenset[str] = field(default=frozenset(), repr=False)
    """The relations that have an rdf:List for a value, and so lead to its members."""
    today: str = field(default="", repr=False)
    """The ISO date that the clock is pinned to, if it is."""

    @property
    def now(self) -> str:
        """The day that `TODAY` and `NOW` stand for."""
        return self.today or datetime.date.today().isoformat()

    def value_format(self, step: Relation) -> ValueFormat:
        """How the values that a step leads to are read."""
        return self.values(step.id) if self.values and not step.reverse else ValueFormat()

    def ways(self, step: Relation) -> list[Relation]:
        """The step, and those whose facts count as its own."""
        others = self.includes.get(step.id, ())
        return [step, *(other.flipped() if step.reverse else other for other in others)]

    def with_superclasses(self, classes: Iterable[str]) -> tuple[str, ...]:
        """These classes and all above them, sorted."""
        stated = set(classes)
        if isinstance(self.subclasses, Hierarchy):
            return tuple(sorted(self.subclasses.above(stated)))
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
            if name == "IT" and not self.namespace:
                raise FormError("IT stands only inside a measure of HAVING, TABLE or an order.")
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
        local = iri.removeprefix(self.namespace)
        return local if local != iri and _BARE.fullmatch(local) else iri

    def answer_id(self, answer: str) -> str:
        """The id of a node that stands in an answer."""
        return self.id(answer) if ":" in answer or not self.namespace else answer

    def shortened(self, name: str) -> str:
        """An id with a declared prefix in place of its namespace, for display."""
        for prefix, namespace in sorted({"term": TERMS, **self.prefixes}.items()):
            local = name[len(namespace) + 1 : -1]
            if name.startswith(f"<{namespace}") and _LOCAL.fullmatch(local):
                return f"{prefix}:{local}"
        return name

    def speaks(self, language: str) -> bool:
        """Whether a literal with this language tag belongs in an answer."""
        own = ("", self.language, *self.shared_languages)
        return language in own or language.startswith(f"{self.language}-")

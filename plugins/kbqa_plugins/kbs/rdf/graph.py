"""What the RDF backends share: their options, the detection of conventions, and the schema."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt

from kbqa.cache import digest
from kbqa.data import read_ontology
from kbqa.errors import InputError
from kbqa.forms import Dialect, Literal
from kbqa.forms.dialect import RDF, RDFS, SKOS
from kbqa.forms.literals import ZONE_PATTERN
from kbqa.interfaces import ComponentOptions, KnowledgeBase
from kbqa.schema import RelationInfo, Schema, local_name
from kbqa.text import name_words
from kbqa_plugins.common.namespaces import FREEBASE
from kbqa_plugins.kbs.rdf.naming import naming_predicates
from kbqa_plugins.kbs.rdf.survey import Survey, infer_schema

_FREEBASE_HOUSEKEEPING = ("common.", "type.", "kg.", "user.", "base.")
_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
_TYPES = (FREEBASE + "type.object.type", "http://www.wikidata.org/prop/direct/P31", RDF + "type")
_NAMES = (
    FREEBASE + "type.object.name",
    SKOS + "prefLabel",
    RDFS + "label",
    *(f"{namespace}name" for namespace in _SCHEMA_ORG),
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
)
_ALIASES = (
    FREEBASE + "common.topic.alias",
    SKOS + "altLabel",
    SKOS + "hiddenLabel",
    *(f"{namespace}alternateName" for namespace in _SCHEMA_ORG),
)
_SURVEY_FORMAT = 1


class GraphOptions(ComponentOptions):
    namespace: str | None = Field(None, description="The namespace of bare names. Detected.")
    type_predicate: str | None = Field(None, description="The IRI that gives classes. Detected.")
    name_predicates: tuple[str, ...] | None = Field(None, description="Best first. Detected.")
    alias_predicates: tuple[str, ...] | None = Field(None, description="Other names. Detected.")
    prefixes: dict[str, str] = Field({}, description="For forms, besides those the file declares.")
    language: str = Field("en", pattern="^[a-z]+(-[a-z0-9]+)*$", description="Of text answers.")
    exclude_prefixes: tuple[str, ...] | None = Field(
        None, description="Never propose these relations. On Freebase, its housekeeping domains."
    )
    subclasses: bool = Field(
        False, description="A class has the instances of those that the ontology puts below it."
    )
    names_from_iris: bool = Field(False, description="Name a node that has no label by its IRI.")
    max_neighbours: PositiveInt = Field(
        10_000, description="Nodes followed along one relation when paths are listed."
    )


class RdfGraph(KnowledgeBase):
    options: GraphOptions

    @abstractmethod
    def _content(self) -> str:
        """Names the facts."""

    @abstractmethod
    def _used(self, predicates: Sequence[str]) -> set[str]:
        """Those of the predicates that any fact has."""

    @abstractmethod
    def _survey(self) -> Survey: ...

    @abstractmethod
    def _stated_labels(self, ids: Sequence[str]) -> dict[str, str]: ...

    @abstractmethod
    def _stated_names(self) -> Iterator[tuple[str, str, bool]]: ...

    @abstractmethod
    def _nodes(self) -> Iterator[str]:
        """The id of every subject and object."""

    def labels(self, ids: Sequence[str]) -> dict[str, str]:
        found = self._stated_labels(ids)
        if self.options.names_from_iris:
            guesses = {
                name: text for name in ids if name not in found and (text := _iri_name(name))
            }
            found |= {name: guesses[name] for name in sorted(self.contains(list(guesses)))}
        return found

    def names(self) -> Iterator[tuple[str, str, bool]]:
        labelled = set()
        for node, name, is_alias in self._stated_names():
            if not is_alias:
                labelled.add(node)
            yield node, name, is_alias
        for node in self._nodes() if self.options.names_from_iris else ():
            if node not in labelled and (name := _iri_name(node)):
                yield node, name, False

    def suggest_options(self, relations: Sequence[str]) -> dict[str, Any]:
        names, codes = naming_predicates(self, relations)
        return {
            "type_predicate": self.dialect.type_predicate,
            "name_predicates": [*self.dialect.name_predicates, *names],
            "alias_predicates": [*self.dialect.alias_predicates, *codes],
            "names_from_iris": True,
            "subclasses": True,
        }

    def _declared_prefixes(self) -> dict[str, str]:
        return {}

    def _uses_freebase_ids(self, conventions: set[str]) -> bool:
        return any(iri.startswith(FREEBASE) for iri in conventions)

    def fingerprint(self) -> str:
        ontology = self.env.data.ontology
        return digest(self._content(), ontology and self.env.cache.content_digest(ontology))

    def prepare(self) -> None:
        self.schema  # noqa: B018

    @cached_property
    def dialect(self) -> Dialect:
        options = self.options
        used = self._used([*_TYPES, *_NAMES, *_ALIASES])

        def chosen(given: tuple[str, ...] | None, known: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(iri for iri in known if iri in used) if given is None else given

        detected = FREEBASE if self._uses_freebase_ids(used) else ""
        return Dialect(
            namespace=detected if options.namespace is None else options.namespace,
            type_predicate=options.type_predicate or (*chosen(None, _TYPES), _TYPES[-1])[0],
            name_predicates=chosen(options.name_predicates, _NAMES),
            alias_predicates=chosen(options.alias_predicates, _ALIASES),
            language=options.language,
            prefixes=self._declared_prefixes() | options.prefixes,
            subclasses=self._ontology.descendants()
            if options.subclasses and self._ontology
            else {},
        )

    @cached_property
    def _ontology(self) -> Schema | None:
        path = self.env.data.ontology
        if path is None and self.options.subclasses:
            raise InputError("kb.subclasses: this needs an ontology. `kbqa init` writes one.")
        return read_ontology(path) if path else None

    @cached_property
    def schema(self) -> Schema:
        schema = self._ontology or self._inferred_schema()
        excluded = self.options.exclude_prefixes
        if excluded is None:
            excluded = _FREEBASE_HOUSEKEEPING if self.dialect.namespace == FREEBASE else ()
        return replace(schema, excluded_prefixes=excluded)

    def _inferred_schema(self) -> Schema:
        def build(folder: Path) -> None:
            schema = infer_schema(self._survey(), self.dialect, self._stated_labels)
            (folder / "schema.json").write_text(json.dumps(asdict(schema)))

        key = digest(_SURVEY_FORMAT, self._content(), asdict(self.dialect))
        folder = self.env.cache.folder("infer schema", key, build)
        stored = json.loads((folder / "schema.json").read_text())
        return Schema(
            {name: RelationInfo(**info) for name, info in stored["relations"].items()},
            {name: tuple(parents) for name, parents in stored["parents"].items()},
            stored["inverses"],
            stored["labels"],
        )

    def _best_name(self, names: Iterable[tuple[str, Literal]]) -> str | None:
        """Of (predicate, name) pairs: the graph's language first, then the better predicate."""
        dialect = self.dialect
        ranked = (
            (not dialect.speaks(name.language), dialect.name_predicates.index(predicate), name.text)
            for predicate, name in names
        )
        best = min(ranked, default=None)
        return best[2] if best else None


def _iri_name(node: str) -> str:
    """The end of an IRI in words, unless it is a serial number or a hash."""
    if not node.startswith("<") or node.startswith("<http://www.w3.org/"):
        return ""
    found = name_words(local_name(node))
    is_serial = any(re.search(r"\d[a-z]+\d|\d{5}", word) for word in found)
    return "" if is_serial or not re.search(r"[^\W\d]{3}", "".join(found)) else " ".join(found)


def describe_dates(samples: Sequence[str]) -> str:
    if not samples:
        return "none found"
    zoned = any(re.search(f"{ZONE_PATTERN}$", text) for text in samples if "T" not in text)
    return f"stored {'with' if zoned else 'without'} a zone, such as {', '.join(samples[:3])}"


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))

"""What the RDF backends share: their options, the detection of conventions, and the schema."""

import datetime
import math
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt, TypeAdapter

from kbqa.cache import digest
from kbqa.data import read_ontology
from kbqa.data.schema_file import SchemaFile, drafted
from kbqa.forms import Entity, Form, Hierarchy, Literal, Relation
from kbqa.forms.literals import NOW, XSD, ZONE_PATTERN
from kbqa.forms.quantities import ValueFormat
from kbqa.forms.terms import is_term
from kbqa.interfaces import ComponentOptions, Paths, RdfKnowledgeBase
from kbqa.rdf.dialect import OWL, RDF, RDFS, SKOS, Dialect, blank_id, blank_name
from kbqa.rdf.sparql import STORAGES
from kbqa.schema import Schema, local_name
from kbqa.text import name_words
from kbqa_plugins.common.schemas.namespaces import FREEBASE
from kbqa_plugins.kbs.rdf.annotations import Annotations
from kbqa_plugins.kbs.rdf.implied import ImpliedPaths
from kbqa_plugins.kbs.rdf.inference import Inference
from kbqa_plugins.kbs.rdf.naming import naming_predicates
from kbqa_plugins.kbs.rdf.survey import Survey
from kbqa_plugins.kbs.rdf.values import decide
from kbqa_plugins.kbs.rdf.vocabulary import DIRECT_CLAIM, WIKIDATA

_FREEBASE_HOUSEKEEPING = ("common.", "type.", "kg.", "user.", "base.")
_SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
_TYPES = (FREEBASE + "type.object.type", WIKIDATA + "P31", RDF + "type")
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
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_XL_NAMES = (_SKOS_XL + "prefLabel",)
_XL_ALIASES = (_SKOS_XL + "altLabel", _SKOS_XL + "hiddenLabel")
_SURVEY_FORMAT = 2

Fact = tuple[str, Entity | Literal]
Request = tuple[Form, int, Form | None]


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
    subclasses: bool = Field(False, description="A class has the instances of those below it.")
    names_from_iris: bool = Field(False, description="Name a node that has no label by its IRI.")
    max_neighbours: PositiveInt = Field(
        10_000, description="Nodes followed along one relation when paths are listed."
    )
    today: datetime.date | None = Field(
        None, description="Pins the day that NOW stands for. On Freebase it is 2015-08-10."
    )


class RdfGraph(RdfKnowledgeBase):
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
    def _stated_labels(self, ids: Sequence[str], predicates: Sequence[str]) -> dict[str, str]: ...

    @abstractmethod
    def _stated_names(self) -> Iterator[tuple[str, str, bool]]: ...

    @abstractmethod
    def _blank_namesakes(self, names: Collection[str]) -> dict[str, list[str]]:
        """For each of some `shared_blank_names`, the ids of the blank nodes that have it."""

    @abstractmethod
    def _nodes(self) -> Iterator[str]:
        """The id of every subject and object."""

    @abstractmethod
    def _values(self, predicate: str) -> list[Literal]:
        """Up to `SAMPLED_VALUES` of a predicate's distinct values."""

    @abstractmethod
    def _all_fit(self, predicate: str, storage: str) -> bool:
        """Whether every object of a predicate has this storage, or is a node for `things`."""

    @abstractmethod
    def _stated_facts(self, predicate: str, most: int) -> list[Fact]:
        """In any order, with each named blank node under its `blank_id`."""

    @abstractmethod
    def _stated_paths(self, requests: Sequence[Request]) -> list[Paths]:
        """Over the relations of `self._implied.walked`."""

    def paths(self, source: Form, hops: int, target: Form | None = None) -> Paths:
        return self.paths_many([(source, hops, target)])[0]

    def paths_many(self, requests: Sequence[Request]) -> list[Paths]:
        return list(map(self._implied, self._stated_paths(requests)))

    @cached_property
    def _implied(self) -> ImpliedPaths:
        return ImpliedPaths(self.schema)

    def facts(self, relation: str, most: int) -> list[Fact]:
        found: set[Fact] = set()
        for way in self.dialect.ways(Relation(relation)):
            for subject, other in self._stated_facts(self.dialect.iri(way.id), most):
                if not way.reverse:
                    found.add((subject, other))
                elif isinstance(other, Entity):
                    found.add((other.id, Entity(subject)))
        return sorted(found, key=repr)[:: max(1, math.ceil(len(found) / most))]

    def labels(self, ids: Sequence[str]) -> dict[str, str]:
        blanks = {node: blank_name(node) for node in ids if blank_name(node)}
        others = [node for node in ids if node not in blanks]
        found = self._stated_labels(others, self.dialect.name_predicates) | blanks
        if self.options.names_from_iris:
            guesses = {
                name: text for name in ids if name not in found and (text := _iri_name(name))
            }
            found |= {name: guesses[name] for name in sorted(self.contains(list(guesses)))}
        return found

    def names(self) -> Iterator[tuple[str, str, bool]]:
        return self._with_ids(self._stated_names(), self._nodes)

    def _with_ids(
        self, stated: Iterable[tuple[str, str, bool]], nodes: Callable[[], Iterable[str]]
    ) -> Iterator[tuple[str, str, bool]]:
        """Stated names with ids for blank nodes; then the names that other `nodes` get by IRI."""
        labelled, shared = set(), set()
        for node, name, is_alias in stated:
            if not is_alias:
                labelled.add(node)
            if not node.startswith("_:"):
                yield node, name, is_alias
            elif name in self.shared_blank_names() and not is_alias:
                shared.add(name)
            elif name and not is_alias:
                yield blank_id(name), name, False
        for name, ids in sorted(self._blank_namesakes(shared).items()):
            yield from ((node, name, False) for node in ids)
        for node in nodes() if self.options.names_from_iris else ():
            if node not in labelled and (name := _iri_name(node)):
                yield node, name, False

    @cached_property
    def _further_names(self) -> tuple[list[str], list[str]]:
        """The names and aliases that SKOS-XL gives. Only `init` looks for them."""
        used = self._used([*_XL_NAMES, *_XL_ALIASES])
        names, aliases = (
            [f"{iri} {_SKOS_XL}literalForm" for iri in known if iri in used]
            for known in (_XL_NAMES, _XL_ALIASES)
        )
        return names, aliases

    def survey(self) -> SchemaFile:
        dialect, said = self.dialect, Annotations(self, self._full_schema)
        found = drafted(self._full_schema, said.is_declared, said.is_hidden)
        used = {dialect.shortened(n).partition(":")[0] for n in (*found.classes, *found.relations)}
        prefixes = {p: iri for p, iri in sorted(dialect.prefixes.items()) if p in used}
        own = {"namespace": dialect.namespace, "prefixes": prefixes}
        shown = [name for name, entry in found.relations.items() if not entry.hidden]
        block = {key: value for key, value in own.items() if value} | self._suggested_options(shown)
        return found.model_copy(update={"kb": block})

    def _suggested_options(self, relations: Sequence[str]) -> dict[str, Any]:
        names, codes = naming_predicates(self, self._full_schema, relations)
        dialect, (more_names, more_aliases) = self.dialect, self._further_names
        options = {
            "type_predicate": dialect.type_predicate,
            "name_predicates": [*dict.fromkeys([*dialect.name_predicates, *more_names, *names])],
            "alias_predicates": [
                *dict.fromkeys([*dialect.alias_predicates, *more_aliases, *codes])
            ],
            "names_from_iris": True,
            "subclasses": True,
        }
        return {key: value for key, value in options.items() if value}

    @abstractmethod
    def _list_predicates(self) -> Collection[str]:
        """The IRIs of those that lead to the members of an rdf:List."""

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
    def _conventions(self) -> Dialect:
        """The dialect, less what it takes from the schema."""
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
            shared_languages=("mul",) if self._has_shared_language(used) else (),
        )

    def _has_shared_language(self, conventions: set[str]) -> bool:
        return WIKIDATA + "P31" in conventions

    @cached_property
    def dialect(self) -> Dialect:
        known = self.schema if self.options.subclasses else self._ontology
        is_freebase = self._conventions.namespace == FREEBASE
        return replace(
            self._conventions,
            subclasses=Hierarchy(self._stated_parents()) if self.options.subclasses else {},
            includes=known.includes if known else {},
            values=self.env.remembered(lambda relation: self._value_format(relation, known)),
            storage=self.env.remembered(self._storage),
            lists=frozenset(map(self._conventions.id, self._list_predicates())),
            today=str(self.options.today or (NOW if is_freebase else "")),
        )

    def _stated_parents(self) -> dict[str, tuple[str, ...]]:
        return {name: above for name, above in self.schema.parents.items() if not is_term(name)}

    def _storage(self, relation: str) -> str:
        ways = self.dialect.ways(Relation(relation))
        stated = [self.dialect.iri(way.id) for way in ways if not way.reverse]
        sample = [value for predicate in stated for value in self._values(predicate)]
        if sample and len(stated) < len(ways):
            return ""
        likely = (name for name, s in STORAGES.items() if all(map(s.fits, sample)))
        possible = likely if sample else ["things"]
        return next((s for s in possible if all(self._all_fit(p, s) for p in stated)), "")

    def _value_format(self, relation: str, known: Schema | None) -> ValueFormat:
        """GrailQA's ontology leaves each value to its datatype, as the official scorer does."""
        ontology = self.env.data.ontology
        if (ontology and ontology.is_dir()) or not (ontology or self._decides_values):
            return ValueFormat()
        if known and relation in known.relations:
            return ValueFormat(known.relations[relation].value, known.units.get(relation, ()))
        iri = self._conventions.iri(relation)
        return self._decided(iri, [iri])

    @property
    def _decides_values(self) -> bool:
        return self._conventions.namespace != FREEBASE

    def _decided(self, iri: str, predicates: Sequence[str]) -> ValueFormat:
        values = [value for predicate in predicates for value in self._values(predicate)]
        return decide(values, Schema().own_name(f"<{iri}>"))

    @cached_property
    def _ontology(self) -> Schema | None:
        path = self.env.data.ontology
        return read_ontology(path) if path else None

    @cached_property
    def schema(self) -> Schema:
        schema = self._ontology or self._inferred_schema(reasoning=self.options.subclasses)
        excluded = self.options.exclude_prefixes
        if excluded is None:
            excluded = _FREEBASE_HOUSEKEEPING if self._conventions.namespace == FREEBASE else ()
        return replace(schema, excluded_prefixes=excluded)

    @cached_property
    def _full_schema(self) -> Schema:
        """With all that the graph's vocabulary implies."""
        return self._inferred_schema(reasoning=True)

    def _inferred_schema(self, *, reasoning: bool) -> Schema:
        dialect, stored = self._conventions, TypeAdapter(Schema)

        def build(folder: Path) -> None:
            survey = self._survey()
            schema = Inference(survey, dialect, reasoning=reasoning).schema(self._decided)
            naming = [*dialect.name_predicates, *self._further_names[0]]
            if DIRECT_CLAIM in survey.usage:
                naming += [f"^{DIRECT_CLAIM} {predicate}" for predicate in naming]
            labels = self._stated_labels([*schema.relations, *schema.parents], naming)
            (folder / "schema.json").write_bytes(stored.dump_json(replace(schema, labels=labels)))

        key = digest(
            _SURVEY_FORMAT, self._content() + self.schema_stamp(), repr(dialect), reasoning
        )
        folder = self.env.cache.folder("infer schema", key, build)
        return stored.validate_json((folder / "schema.json").read_bytes())

    def _best_name(self, names: Iterable[tuple[int, Literal]]) -> str | None:
        """Of names with the rank of their predicate: the graph's language first, then by rank."""
        speaks = self._conventions.speaks
        ranked = (
            (
                not speaks(name.language) and name.language != "mul",
                name.language == "mul",
                rank,
                name.text,
            )
            for rank, name in names
        )
        best = min(ranked, default=None)
        return best[-1] if best else None


def _iri_name(node: str) -> str:
    """The end of an IRI in words, unless it is a serial number or a hash."""
    if not node.startswith("<") or node[1:].startswith((RDF, RDFS, OWL, SKOS, XSD)):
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

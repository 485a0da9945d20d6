"""The `sparql` knowledge base."""

import typing
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from urllib.parse import urlsplit

import numpy as np
import pyoxigraph
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from kbqa import console
from kbqa.cache import digest
from kbqa.forms import Count, Entity, Form, Literal, literals
from kbqa.forms.sparql import Patterns, iri_term
from kbqa.interfaces import Paths
from kbqa_plugins.kbs.rdf.graph import GraphOptions, RdfGraph, describe_dates, is_url
from kbqa_plugins.kbs.rdf.survey import Survey
from kbqa_plugins.kbs.sparql.client import Cell, Client, EndpointUnusable, Rows, without_credentials
from kbqa_plugins.kbs.sparql.results import RESULTS_FORMAT, Results, Select
from kbqa_plugins.kbs.sparql.survey import SERVER_NAMESPACES, survey_endpoint
from kbqa_plugins.kbs.sparql.walking import EndpointWalker, Request

_NODES_A_QUERY = 100
_LARGEST_CAP_SOUGHT = 25_000
_DATE_RELATIONS_TRIED = 60


class Sparql(RdfGraph):
    """A SPARQL 1.1 endpoint. Complete results are cached on disk."""

    class Options(GraphOptions):
        url: str
        graph: str | None = Field(None, description="The IRI of a named graph.")
        snapshot: str | int = Field("", description="Change it when the endpoint's data changes.")
        cache: bool = Field(True, description="Keep complete results between runs.")
        timeout: PositiveInt = Field(300, description="Seconds that the client waits for a reply.")
        server_timeout: PositiveFloat | None = Field(
            None, description="Seconds that the server may work, sent as Virtuoso's `timeout`."
        )
        retries: int = Field(3, ge=0, le=20, description="After a lost connection, 429 or 503.")
        backoff: NonNegativeFloat = Field(
            0.5, description="Seconds to the first retry; it doubles."
        )
        concurrency: int = Field(4, ge=1, le=64, description="Requests at once.")
        auth: typing.Literal["basic", "digest"] = "basic"
        max_scan: PositiveInt = Field(
            10_000_000, description="The most triples to read for a missing schema or names."
        )

        inference_only = frozenset(
            {"cache", "timeout", "server_timeout", "retries", "backoff"}
            | {"concurrency", "auth", "max_scan"}
        )

        @field_validator("url")
        @classmethod
        def _web_address(cls, given: str) -> str:
            url = without_credentials(given.strip())
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("write a URL such as http://localhost:8890/sparql.")
            return url

    options: Options
    location_option = "url"

    @classmethod
    def recognises(cls, location: str) -> bool:
        return is_url(location)

    def _content(self) -> str:
        return digest(self.options.url, self.options.graph, self.options.snapshot)

    @cached_property
    def _results(self) -> Results:
        o = self.options
        client = Client(o.url, o.graph, o.timeout, o.server_timeout, o.retries, o.backoff, o.auth)
        folder = self.env.cache.path("sparql", f"v{RESULTS_FORMAT}-{self._content()}")
        return Results(client, folder if o.cache else None, o.concurrency)

    @cached_property
    def _walker(self) -> EndpointWalker:
        return EndpointWalker(self._results, self.dialect, self.schema, self.options.max_neighbours)

    def bypass_cache(self) -> None:
        self._results.trust_cache = False

    def check(self) -> None:
        housekeeping = (*SERVER_NAMESPACES, "http://www.w3.org/", "http://localhost:8890/")
        tests = [f'!STRSTARTS(STR(?s), "{namespace}")' for namespace in housekeeping]
        tests += [f'!STRSTARTS(STR(?p), "{namespace}")' for namespace in SERVER_NAMESPACES]
        pattern = f"?s ?p ?o FILTER(isIRI(?s) && {' && '.join(tests)})"
        if not self._results.select(Select.distinct("?s", pattern, 1), keep_empty=False):
            named = (
                f"the graph <{self.options.graph}>" if self.options.graph else "its default graph"
            )
            raise self._results.client.error(
                f"the endpoint answers, but {named} is empty. Load the data, or set kb.graph.",
                EndpointUnusable,
            )

    def _used(self, predicates: Sequence[str]) -> set[str]:
        queries = [Select.distinct("?s", f"?s {iri_term(iri)} ?o", 1) for iri in predicates]
        found = self._results.select_many(queries)
        return {iri for iri, rows in zip(predicates, found, strict=True) if rows}

    def _require_small(self, remedy: str) -> None:
        most = self.options.max_scan
        text = (
            f"SELECT (COUNT(*) AS ?n) WHERE {{ SELECT ?s WHERE {{ ?s ?p ?o }} LIMIT {most + 1} }}"
        )
        if int(self._results.select(Select("?n", text))[0][0][0]) > most:
            raise self._results.client.error(
                f"the graph passes kb.max_scan ({most:,} triples), so it is not read whole. "
                f"Add {remedy} to the data folder.",
                EndpointUnusable,
            )

    def _survey(self) -> Survey:
        self._require_small("ontology/")
        console.info("There is no ontology, so the whole graph is read once for its schema.")
        return survey_endpoint(self._results, self.dialect)

    def _answers_pattern(self, form: Form) -> str:
        return " ".join(Patterns(self.dialect).answers(form, "?x"))

    def _execution(self, form: Form) -> Select:
        if isinstance(form, Count):
            pattern = self._answers_pattern(form.operand)
            return Select("?n", f"SELECT (COUNT(DISTINCT ?x) AS ?n) WHERE {{ {pattern} }}")
        # Virtuoso rounds a number in a result to six digits, but not its STR.
        rows = Select.distinct("?x", self._answers_pattern(form)).text
        digits = 'IF(isNumeric(?x), STR(?x), "")'
        return Select("?x ?digits", f"SELECT ?x ({digits} AS ?digits) WHERE {{ {{ {rows} }} }}")

    def _text(self, cell: Cell, digits: Cell = None) -> str:
        if isinstance(cell, str):
            return self.dialect.answer(cell)
        value = Literal(*cell)
        if value.datatype in (literals.FLOAT, literals.XSD + "double") and digits and digits[0]:
            single = value.datatype == literals.FLOAT
            return repr(float(str(np.float32(digits[0])) if single else digits[0]))
        return literals.plain_text(value)

    def execute(self, form: Form) -> tuple[str, ...]:
        return self.execute_many([form])[0]

    def execute_many(self, forms: Sequence[Form]) -> list[tuple[str, ...]]:
        results = self._results.select_many([self._execution(form) for form in forms])
        return [tuple(sorted({self._text(*row) for row in rows})) for rows in results]

    def have_answers(self, forms: Sequence[Form]) -> list[bool]:
        sets: list[Form] = [
            form for form in forms if not isinstance(form, Count | Entity | Literal)
        ]
        queries = [Select.distinct("?x", self._answers_pattern(form), 1) for form in sets]
        found = dict(zip(sets, self._results.select_many(queries), strict=True))
        return [bool(found.get(form, True)) for form in forms]

    def paths(self, source: Form, hops: int, target: Form | None = None) -> Paths:
        return self.paths_many([(source, hops, target)])[0]

    def paths_many(self, requests: Sequence[Request]) -> list[Paths]:
        return self._walker.paths(requests)

    def classes(self, form: Form) -> tuple[str, ...]:
        pattern = f"{self._answers_pattern(form)} ?x {iri_term(self.dialect.type_predicate)} ?c"
        rows = self._results.select(Select.distinct("?c", f"{pattern} FILTER(!isLiteral(?c))"))
        return self.dialect.with_superclasses(self.dialect.id(name) for (name,) in rows)

    def _about(self, ids: Sequence[str], columns: str, pattern: str) -> Rows:
        """The rows of a pattern for each of the nodes as ?s, a batch of nodes at a time."""
        terms = [iri_term(iri) for iri in sorted(set(map(self.dialect.iri, ids))) if _is_iri(iri)]
        batches = (terms[n : n + _NODES_A_QUERY] for n in range(0, len(terms), _NODES_A_QUERY))
        queries = [
            Select.distinct(columns, f"VALUES ?s {{ {' '.join(batch)} }} {pattern}")
            for batch in batches
        ]
        return [row for rows in self._results.select_many(queries) for row in rows]

    def _stated_labels(self, ids: Sequence[str]) -> dict[str, str]:
        names: dict[str, list[tuple[str, Literal]]] = {}
        for predicate in self.dialect.name_predicates:
            pattern = f"?s {iri_term(predicate)} ?name FILTER(isLiteral(?name))"
            for node, name in self._about(ids, "?s ?name", pattern):
                names.setdefault(self.dialect.id(node), []).append((predicate, Literal(*name)))
        return {node: best for node in ids if (best := self._best_name(names.get(node, ())))}

    def contains(self, ids: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for pattern in ("?s ?p ?o", "?o ?p ?s"):
            rows = self._about([name for name in ids if name not in found], "?s", pattern)
            found |= {self.dialect.id(node) for (node,) in rows}
        return found

    def _stated_names(self) -> Iterator[tuple[str, str, bool]]:
        self._require_small("facc1/")
        dialect = self.dialect
        for predicate in (*dialect.name_predicates, *dialect.alias_predicates):
            spoken = Patterns(dialect).spoken("?name")
            pattern = f"?s {iri_term(predicate)} ?name FILTER(isLiteral(?name) && {spoken})"
            for node, name in sorted(self._results.select(Select.distinct("?s ?name", pattern))):
                if not node.startswith(SERVER_NAMESPACES):
                    yield dialect.id(node), name[0], predicate in dialect.alias_predicates

    def _nodes(self) -> Iterator[str]:
        pattern = "{ ?s ?p ?o } UNION { ?o ?p ?s } FILTER(isIRI(?s))"
        found = sorted(node for (node,) in self._results.select(Select.distinct("?s", pattern)))
        return (self.dialect.id(node) for node in found if not node.startswith(SERVER_NAMESPACES))

    def facts(self, predicate: str, most: int) -> list[tuple[str, Entity | Literal]]:
        pattern = f"?s {Patterns(self.dialect).term(predicate)} ?o"
        node_id = self.dialect.id
        found: list[tuple[str, Entity | Literal]] = [
            (node_id(node), Entity(node_id(cell)) if isinstance(cell, str) else Literal(*cell))
            for node, cell in self._results.select(Select.distinct("?s ?o", pattern, most))
        ]
        return sorted(found, key=repr)

    def describe(self) -> Mapping[str, str]:
        schema, patterns = self.schema, Patterns(self.dialect)
        dated = [
            name for name in schema.offered_relations if schema.relations[name].value == "date"
        ]
        queries = [
            Select.distinct("?v", f"?s {patterns.term(name)} ?v FILTER(isLiteral(?v))", 1)
            for name in dated[:_DATE_RELATIONS_TRIED]
        ]
        dates = [rows[0][0][0] for rows in self._results.select_many(queries) if rows]
        cap = self._results.row_cap(_LARGEST_CAP_SOUGHT)
        return {
            "graph": f"{self._results.client.address} answers",
            "row cap": f"{cap:,}; longer results are fetched in pages"
            if cap
            else f"none up to {4 * _LARGEST_CAP_SOUGHT:,}",
            "dates": describe_dates(dates),
        }

    def statistics(self) -> Mapping[str, float]:
        counts = self._results.counts
        asked = counts["hits"] + counts["misses"]
        rate = {"cache_hit_rate_percent": round(100 * counts["hits"] / asked, 1)} if asked else {}
        return {"requests_sent": counts["requests"], "cache_hits": counts["hits"], **rate}


def _is_iri(text: str) -> bool:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True

"""A backend on pyoxigraph's store. It uses only kbqa's public names."""

from functools import cached_property
from pathlib import Path

import pyoxigraph

from kbqa.data import read_ontology
from kbqa.files import open_unpacked
from kbqa.forms import Entity, Literal, Relation
from kbqa.forms.literals import FLOAT, plain_text
from kbqa.interfaces import ComponentOptions, Paths, RdfKnowledgeBase
from kbqa.rdf import Dialect
from kbqa.rdf.sparql import PROLOGUE, Patterns, iri_term


class Store(RdfKnowledgeBase):
    class Options(ComponentOptions):
        path: Path

    dialect = Dialect()

    @classmethod
    def recognises(cls, location):
        return location.endswith(".store")

    @cached_property
    def schema(self):
        return read_ontology(self.env.data.ontology)

    @cached_property
    def _store(self):
        store = pyoxigraph.Store()
        with open_unpacked(self.options.path) as stream:
            store.load(stream, pyoxigraph.RdfFormat.TURTLE)
        return store

    def _select(self, columns, *lines):
        query = f"{PROLOGUE}SELECT DISTINCT {columns} {{ {' '.join(lines)} }}"
        return [[self._term(cell) for cell in row] for row in self._store.query(query)]

    def _term(self, cell):
        if isinstance(cell, pyoxigraph.Literal):
            is_float = cell.datatype.value == FLOAT  # the store writes 2.0 as 2
            return Literal(str(float(cell.value)) if is_float else cell.value, cell.datatype.value)
        return Entity(self.dialect.id(cell.value))

    def fingerprint(self):
        return self.env.cache.content_digest(self.options.path)

    def execute(self, form):
        found = (self._term(cell) for (cell,) in self._store.query(self.sparql(form)))
        texts = {plain_text(x) if isinstance(x, Literal) else x.id[1:-1] for x in found}
        return tuple(sorted(texts))

    def paths(self, source, hops, target=None):
        patterns = Patterns(self.dialect)
        lines = patterns.members(source, "?n0")
        for hop in range(hops):
            near, far, step = f"?n{hop}", f"?n{hop + 1}", f"?p{hop}"
            lines.append(
                f"LATERAL {{ {{ {near} {step} {far} BIND(0 AS ?back{hop}) }} UNION "
                f"{{ {far} {step} {near} BIND(1 AS ?back{hop}) }} }} FILTER(!isLiteral({near}))"
            )
        lines += patterns.members(target, f"?n{hops}") if target else []
        rows = self._select(" ".join(f"?p{hop} ?back{hop}" for hop in range(hops)), *lines)
        chains = (
            tuple(Relation(p.id, back.text == "1") for p, back in zip(r[::2], r[1::2], strict=True))
            for r in rows
        )
        return Paths.of((c for c in chains if all(self.schema.offers(s.id) for s in c)), hops)

    def classes(self, form):
        rows = self._select(
            "?c", *Patterns(self.dialect).answers(self.lower(form), "?x"), "?x a ?c"
        )
        return tuple(sorted(name.id for (name,) in rows))

    def names(self):
        rows = self._select("?s ?name", f"?s {iri_term(self.dialect.name_predicates[0])} ?name")
        return ((node.id, name.text, False) for node, name in rows)

    def labels(self, ids):
        return {node: name for node, name, _ in self.names() if node in ids}

    def contains(self, ids):
        return {node for node in ids if self._store.query(f"ASK {{ {node} ?p ?o }}")}

    def facts(self, relation, most):
        found = [(s.id, o) for s, o in self._select("?s ?o", f"?s {relation} ?o")]
        return sorted(found, key=repr)[:most]

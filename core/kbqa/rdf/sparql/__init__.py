"""Writes the queries of the algebra in standard SPARQL 1.1."""

from kbqa.rdf.sparql.names import PROLOGUE, iri_term
from kbqa.rdf.sparql.patterns import Patterns
from kbqa.rdf.sparql.plain import STORAGES, Storage
from kbqa.rdf.sparql.queries import Selection, selection, to_sparql

__all__ = [
    "PROLOGUE",
    "STORAGES",
    "Patterns",
    "Selection",
    "Storage",
    "iri_term",
    "selection",
    "to_sparql",
]

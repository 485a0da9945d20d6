"""What is RDF's alone: prefixes, blank nodes, and the SPARQL of a query."""

from kbqa.rdf.dialect import Dialect
from kbqa.rdf.sparql import to_sparql

__all__ = ["Dialect", "to_sparql"]

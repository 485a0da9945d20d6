"""Translation of logical forms into standard SPARQL 1.1."""

from kbqa.forms.sparql.names import PROLOGUE, iri_term
from kbqa.forms.sparql.patterns import Patterns
from kbqa.forms.sparql.plain import STORAGES, Storage
from kbqa.forms.sparql.queries import Selection, selection, to_sparql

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

"""Data folders, and the ontologies in them."""

from kbqa.data.folders import find_one
from kbqa.data.ontology import read_ontology

__all__ = ["find_one", "read_ontology"]

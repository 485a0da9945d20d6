"""Data folders, and the ontologies in them."""

from kbqa.data.folders import find_one
from kbqa.data.ontology import read_ontology
from kbqa.data.rows import rows_in

__all__ = ["find_one", "read_ontology", "rows_in"]

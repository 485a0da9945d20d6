"""The namespaces of tables, columns and rows."""

from kbqa.rdf import Dialect
from kbqa.rdf.dialect import RDFS

ITEMS, ROWS = "urn:kbqa:schema#", "urn:kbqa:id/"
NAMING = Dialect(prefixes={"db": ITEMS, "id": ROWS})
NAME = f"<{RDFS}label>"

"""Forms in plain English, from a graph's labels."""

from kbqa.reading.glossary import Glossary, Named
from kbqa.reading.headings import column_headings
from kbqa.reading.labels import relation_label
from kbqa.reading.naming import entity_name, introduction, value_text
from kbqa.reading.sentences import read

__all__ = [
    "Glossary",
    "Named",
    "column_headings",
    "entity_name",
    "introduction",
    "read",
    "relation_label",
    "value_text",
]

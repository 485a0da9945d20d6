"""Forms in plain English, from a graph's labels."""

from kbqa.forms.reading.glossary import Glossary, Named
from kbqa.forms.reading.headings import column_headings
from kbqa.forms.reading.naming import entity_name, introduction, value_text
from kbqa.forms.reading.sentences import read

__all__ = [
    "Glossary",
    "Named",
    "column_headings",
    "entity_name",
    "introduction",
    "read",
    "value_text",
]

"""How people talk about common properties, such as a price or an author, from concepts.yaml."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from kbqa.files import read_text
from kbqa_plugins.generators.templates.choosing import split
from kbqa_plugins.generators.templates.english import singular


@dataclass(frozen=True)
class Concept:
    """An entry of concepts.yaml, which explains the fields."""

    names: Sequence[str] = ()
    ask: Sequence[str] = ()
    verbs: Sequence[str] = ()
    back_verbs: Sequence[str] = ()
    high: Sequence[str] = ()
    low: Sequence[str] = ()


@cache
def _by_name() -> dict[str, Concept]:
    found: dict[str, Concept] = {}
    for key, entry in yaml.safe_load(read_text(Path(__file__).with_suffix(".yaml"))).items():
        concept = Concept(split(key), **{field: split(text) for field, text in entry.items()})
        for name in concept.names:
            found.setdefault(name, concept)
    return found


def concept_of(label: str) -> tuple[Concept, str]:
    """The concept of a label or else of its longest end or start, and the words that matched."""
    parts, concepts = label.split(), _by_name()
    for size in range(len(parts), 0, -1):
        for text in (" ".join(parts[-size:]), " ".join(parts[:size])):
            if concept := concepts.get(text) or concepts.get(singular(text)):
                return concept, text
    return Concept(), ""

"""What `extended` knows of a graph before any question."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from kbqa.forms import Class, Comparison, Form, Literal, Relation
from kbqa.forms.literals import DATE_TYPES, XSD
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import ORDERED_KINDS
from kbqa_plugins.matching.lexicon import Lexicon

_FLOORS = {"date": Literal("-9999", DATE_TYPES[0])} | dict.fromkeys(
    ("integer", "float"), Literal("-1e30", XSD + "double")
)


class Entry(NamedTuple):
    """`number` is equal for a step and its other spelling. `items` are both in the lexicon."""

    number: int
    is_canonical: bool
    items: tuple[int, int]


class Inventory:
    """What the schema offers, and which of it the graph uses."""

    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self.kb, self.lexicon = kb, lexicon
        self.entry = cache(self._entry)
        self.steps_of = cache(lambda name: kb.paths(Class(name), 1))
        self._in_use: dict[str, bool] = {}

    def _entry(self, step: Relation) -> Entry:
        schema, items = self.kb.schema, self.lexicon.items
        canonical, inverse = schema.canonical(step), schema.inverses.get(step.id, step.id)
        number = 2 * items.get(canonical.id, 0) + canonical.reverse
        return Entry(number, canonical == step, (items.get(step.id, 0), items.get(inverse, 0)))

    def _shelf(self, names: Iterable[str]) -> tuple[list[str], np.ndarray]:
        listed = sorted(names)
        return listed, np.array([self.lexicon.items[name] for name in listed], dtype=np.int64)

    @cached_property
    def shelves(self) -> dict[str, tuple[list[str], np.ndarray]]:
        schema = self.kb.schema
        kinds = {name: schema.relations[name].value for name in schema.offered_relations}
        return {
            "ordered": self._shelf(name for name in kinds if kinds[name] in ORDERED_KINDS),
            "text": self._shelf(name for name in kinds if kinds[name] == "text"),
            "class": self._shelf(
                c for c in schema.parents if not c.startswith(schema.excluded_prefixes)
            ),
        }

    @cached_property
    def ordered_relations_of(self) -> dict[str | None, list[Relation]]:
        found: dict[str | None, list[Relation]] = {}
        for name in self.shelves["ordered"][0]:
            found.setdefault(self.kb.schema.relations[name].domain, []).append(Relation(name))
        return found

    def in_use(self, names: Sequence[str]) -> list[str]:
        """The classes with instances, and the number or date relations with values."""
        schema = self.kb.schema
        new = [name for name in dict.fromkeys(names) if name not in self._in_use]
        probes: list[Form] = [
            Comparison("ge", (Relation(name),), _FLOORS[schema.relations[name].value])
            if name in schema.relations
            else Class(name)
            for name in new
        ]
        self._in_use.update(zip(new, self.kb.have_answers(probes), strict=True))
        return [name for name in names if self._in_use[name]]

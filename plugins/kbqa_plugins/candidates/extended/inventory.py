"""What `extended` knows of a graph before any question."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

import numpy as np

from kbqa.forms import Class, Literal, Relation
from kbqa.forms.quantities import read_number
from kbqa.interfaces import KnowledgeBase, Paths
from kbqa.schema import ORDERED_KINDS
from kbqa_plugins.common.embeddings.lexicon import Lexicon, Shelf

_SAMPLED_FACTS = 50


# The columns of a table of steps. A step and its other spelling have the same NUMBER.
NUMBER, IS_CANONICAL, ITEM, INVERSE_ITEM, TO_ORDERED, TO_TEXT, LEADS_ON = range(7)


class Inventory:
    """What the schema offers, and which of it the graph uses."""

    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self.kb, self.lexicon = kb, lexicon
        self.row, self.magnitude = cache(self._row), kb.env.remembered(self._magnitude)
        self.ends, self.arrival = cache(self._ends), cache(self._arrival)
        self._longest: tuple[Sequence[Relation], np.ndarray] = ((), np.zeros((0, LEADS_ON + 1)))
        self.steps_of = kb.env.remembered(lambda name: kb.paths(Class(name), 1))
        self._in_use: Callable[[], dict[str, bool]] = kb.env.remembered(dict)

    def _arrival(self, step: Relation) -> tuple[str | None, bool]:
        """The class that a step leads to, and whether it leads to values."""
        return self.kb.schema.end_class(step), bool(self.kb.schema.value_kind(step))

    def _ends(self, step: Relation) -> list[str | None]:
        """The class that a step leads to; then, if several classes use it, each of those."""
        schema = self.kb.schema
        return list(dict.fromkeys([schema.end_class(step), *schema.end_classes(step)]))

    def _magnitude(self, relation: str) -> float:
        """The logarithm of the size of a typical value."""
        reading, facts = (
            self.kb.value_format(Relation(relation)),
            self.kb.facts(relation, _SAMPLED_FACTS),
        )
        numbers = [read_number(v, reading) for _, v in facts if isinstance(v, Literal)]
        return math.log1p(statistics.median([abs(n) for n in numbers if n is not None] or [0]))

    def _row(self, step: Relation) -> tuple[int, ...]:
        schema, items = self.kb.schema, self.lexicon.items
        canonical, kind = schema.canonical(step), schema.value_kind(step)
        return (
            2 * items.get(canonical.id, 0) + canonical.reverse,
            canonical == step,
            items.get(step.id, 0),
            items.get(schema.inverses.get(step.id, step.id), 0),
            kind in ORDERED_KINDS,
            kind == "text",
            not kind and any(name in self.ordered_relations_of for name in self.ends(step)),
        )

    def table(self, paths: Paths) -> np.ndarray:
        """[chains, hops, columns]. A backend may give the same long list of steps each time."""
        if paths.steps is not self._longest[0]:
            rows = np.array([*map(self.row, paths.steps)], dtype=np.int64).reshape(-1, LEADS_ON + 1)
            if len(rows) < len(self._longest[0]):
                return np.asarray(rows[paths.rows])
            self._longest = paths.steps, rows
        return self._longest[1].take(paths.rows, 0)

    def _shelf(self, names: Iterable[str]) -> tuple[list[str], Shelf]:
        listed = sorted(names)
        numbers = np.array([self.lexicon.items[name] for name in listed], dtype=np.int64)
        return listed, self.lexicon.shelf(numbers)

    @cached_property
    def shelves(self) -> dict[str, tuple[list[str], Shelf]]:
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
            for owner in self.ends(Relation(name, reverse=True)):
                found.setdefault(owner, []).append(Relation(name))
        return found

    def in_use(self, names: Sequence[str]) -> list[str]:
        """The classes with instances, and the relations with facts."""
        schema, is_used = self.kb.schema, self._in_use()
        new = [name for name in dict.fromkeys(names) if name not in is_used]
        relations = [name for name in new if name in schema.relations]
        classes = [name for name in new if name not in schema.relations]
        found = (*self.kb.have_facts(relations), *self.kb.have_answers([*map(Class, classes)]))
        is_used.update(zip((*relations, *classes), found, strict=True))
        return [name for name in names if is_used[name]]

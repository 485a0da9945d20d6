"""The words for one graph's classes and relations, told apart where their labels collide."""

from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from kbqa.forms.hierarchy import reached
from kbqa.forms.tree import Relation
from kbqa.interfaces import KnowledgeBase
from kbqa.rdf.dialect import RDFS
from kbqa.reading.english import (
    Label,
    Word,
    as_count,
    class_noun,
    relation_label,
    sound,
    without_key,
)

Classes: TypeAlias = frozenset[str]
"""What is known of some things: classes that they have, with all above those."""

THING, VALUE = Word("thing", "things"), Word("value", "values")
_REMEMBERED = 10_000


class Named(NamedTuple):
    """An entity as a reading calls it, and its classes."""

    name: str
    classes: Classes = frozenset()
    brief: str = ""
    """Its name when it comes up again, if the first mention says more."""


class Glossary:
    """The words for a graph's classes and relations. Keep one a graph, as it remembers them."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._schema = kb, kb.schema
        self._label = f"<{RDFS}label>"
        self.noun = lru_cache(_REMEMBERED)(self._noun)
        self.label = lru_cache(_REMEMBERED)(self._label_between)
        self.plain_label = lru_cache(_REMEMBERED)(self._plain_label)
        self._text = lru_cache(_REMEMBERED)(self._find_text)
        self.lineage = lru_cache(_REMEMBERED)(self._lineage)

    @property
    def now(self) -> str:
        """The day that `NOW` stands for."""
        return self._kb.today

    def kind(self, step: Relation) -> str:
        """The kind of value that a step leads to; empty if it leads to things."""
        return "text" if step == Relation(self._label) else self._schema.value_kind(step)

    def starts(self, step: Relation) -> Classes:
        """The classes of whatever a step leads from."""
        start = self._schema.start_class(step)
        return self.lineage(start) if start else frozenset()

    def implied_class(self, step: Relation) -> str | None:
        """The class that goes without saying for whatever a step leads from."""
        # An ontology with subject areas is declared apart from the facts, which may not keep to it.
        return None if self._schema.domains else self._schema.start_class(step)

    def narrowest(self, classes: Classes) -> list[str]:
        """Those of the classes that are above no other, sorted."""
        above = {wide for name in classes for wide in self.lineage(name) - {name}}
        return sorted(classes - above or classes)

    def _lineage(self, name: str) -> Classes:
        return frozenset(reached([name], self._schema.parents))

    def _find_text(self, item: str) -> str:
        return self._schema.own_name(item) or "unnamed"

    @cached_property
    def _classes_by_sound(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._schema.parents:
            found.setdefault(sound(self._text(name)), []).append(name)
        return found

    def _noun(self, name: str) -> Word:
        text = self._text(name)
        noun, alike = class_noun(text), self._classes_by_sound.get(sound(text), [])
        rivals = [other for other in alike if other != name]
        is_dotted = not name.startswith("<")
        # Of film.film and base.x.film, the first is the one that people mean.
        is_first = all(is_dotted and other.count(".") > name.count(".") for other in rivals)
        if name in alike and is_first and noun not in (THING, VALUE):
            return noun
        area = name.rpartition(".")[0]
        is_telling = is_dotted and all(other.rpartition(".")[0] != area for other in rivals)
        note = area if area and is_telling and name in alike else self._kb.shortened(name)
        return noun.around("", f" [{note}]")

    def _relation_text(self, relation: str) -> str:
        if kind := self.kind(Relation(relation)):
            return as_count(self._text(relation)) if kind == "integer" else self._text(relation)
        target = self._schema.start_class(Relation(relation, reverse=True))
        return without_key(self._text(relation), self._text(target) if target else "")

    def _plain_label(self, relation: str) -> Label:
        text = self._relation_text(relation)
        if relation == self._label and "name" not in self._relations_by_sound:
            text = "name"
        return relation_label(text, self.kind(Relation(relation)))

    def _sound(self, relation: str) -> str:
        return sound(self._relation_text(relation))

    @cached_property
    def _relations_by_sound(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for relation in dict.fromkeys([*self._schema.relations, self._label]):
            found.setdefault(self._sound(relation), []).append(relation)
        return found

    def _fit(self, step: Relation, start: Classes, end: Classes) -> int:
        schema = self._schema
        return sum(
            schema.start_class(way) in known or not known.isdisjoint(schema.start_classes(way))
            for way, known in ((step, start), (step.flipped(), end))
        )

    def _label_between(self, step: Relation, start: Classes, end: Classes) -> Label:
        """Of the relations that sound alike, the one that best fits the classes needs no note."""
        label, alike = self.plain_label(step.id), self._relations_by_sound.get(self._sound(step.id))
        if not alike or step.id not in alike:
            return label.qualified(f" [{self._kb.shortened(step.id)}]")
        rivals = [Relation(other, step.reverse) for other in alike if other != step.id]
        fit = self._fit(step, start, end)
        if all(self._fit(rival, start, end) < fit for rival in rivals):
            return label
        owner, *others = (self._schema.start_class(Relation(way.id)) for way in (step, *rivals))
        if owner and owner not in others:
            return label.qualified(f" [of {self.noun(owner).many}]")
        return label.qualified(f" [{self._kb.shortened(step.id)}]")

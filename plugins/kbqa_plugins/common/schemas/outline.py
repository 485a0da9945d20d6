"""A schema as classes with steps between them, whatever the graph leaves untyped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from kbqa.forms import And, Class, Count, Entity, Form, Hierarchy, Join, Literal, Relation
from kbqa.forms.literals import as_number
from kbqa.forms.quantities import read_number
from kbqa.forms.terms import is_term
from kbqa.interfaces import Environment
from kbqa.text import fold, name_words

ANYTHING = "?"
"""The class of subjects that have none. Objects with none get `?` and their relation's id."""

_KINDS = {"integer": "number", "float": "number", "duration": "clock", "time": "clock", "": "link"}
_YES, _NO = {"yes", "y", "true", "t", "1"}, {"no", "n", "false", "f", "0"}
_OF_A_MARKER = "type"
_MOST_USES = 8
_ENTITIES_KEPT = 20_000
_SAMPLE = 300


@dataclass(frozen=True, eq=False)
class Item:
    """A class, or a relation as one class uses it. A link and its inverse are one item."""

    id: str
    kind: str
    """class, link, number, date, clock, boolean or text."""
    owner: str
    """The class of its subjects. A class owns itself."""
    label: str
    end: str = ""
    """The class of a link's objects."""
    wordings: tuple[str, ...] = ()
    back: str = ""
    """The label of the inverse."""
    symmetric: bool = False

    @property
    def is_column(self) -> bool:
        """Whether it is a relation that leads to values."""
        return self.kind not in ("class", "link")

    @property
    def texts(self) -> list[str]:
        """Every wording of it: its label, its inverse's, and those that the user gave."""
        return [text for text in (self.label, self.back, *self.wordings) if text]


class Step(NamedTuple):
    item: Item
    reverse: bool = False
    repeats: bool = False
    """Whether it is taken once or more, as from a manager to everyone below."""

    @property
    def start(self) -> str:
        return self.item.end if self.reverse else self.item.owner

    @property
    def end(self) -> str:
        """Empty if it leads to values."""
        return self.item.owner if self.reverse else self.item.end

    def flipped(self) -> "Step":
        return self if self.item.symmetric else Step(self.item, not self.reverse, self.repeats)

    def once(self) -> "Step":
        return Step(self.item, self.reverse)


@dataclass(frozen=True)
class Sample:
    """What some of a relation's values show."""

    low: float = float("inf")
    high: float = float("-inf")
    flags: dict[bool, Literal] = field(default_factory=dict)
    """How it spells yes and no, if it holds nothing else."""
    has_digits: bool = True
    variety: float = 1.0
    """The share of them that are distinct."""


class Outline:
    """A graph's classes and relations as `Item`s, and what its facts show about them."""

    def __init__(self, env: Environment) -> None:
        self.kb, self.schema = env.kb, env.kb.schema
        self._hierarchy = Hierarchy(self.schema.parents)
        self.above = cache(lambda name: frozenset(self._hierarchy.above([name])))
        remembered = env.remembered
        self.sample, self.fans_out = remembered(self._sample), remembered(self._fans_out)
        self.has_names, self.repeats = remembered(self._has_names), remembered(self._repeats)
        self.facts_about = remembered(self._facts_about, _ENTITIES_KEPT)
        self.by_relation = {name: list(self._items(name)) for name in self._kept_relations()}
        self.relations = [item for items in self.by_relation.values() for item in items]
        ends = (name for item in self.relations for name in (item.owner, item.end) if name)
        offered = (name for name in self.schema.items if name in self.schema.parents)
        self.classes = {name: self._class(name) for name in sorted({*ends, *offered})}
        self.markers = {
            name: Item(name, "text", self.stated_class(name), _OF_A_MARKER)
            for name in self.classes
            if is_term(name)
        }
        """For each set that the owner defined, a column that could say which things are in it."""

    def stated_class(self, name: str) -> str:
        """For a set that the owner defined, the class of the data that its things have."""
        return self.stated_class(self.schema.parents[name][0]) if is_term(name) else name

    def main_relations(self, name: str) -> Sequence[Relation]:
        return self.kb.main_relations(self.stated_class(name))

    def is_totalled(self, item: Item) -> bool:
        """Whether it is a measure of the owner's that has one value for many things."""
        return item.kind == "number" and is_term(item.id) and self.kb.terms[item.id].is_totalled

    @cached_property
    def naming(self) -> list[Relation]:
        """The relations that give names, best first."""
        return [path[0] for path in self.kb.name_paths if not path[1:]]

    def _kept_relations(self) -> Iterator[str]:
        schema = self.schema
        for name in schema.offered_relations:
            inverse = schema.inverses.get(name, name)
            if not (inverse < name and schema.offers(inverse)):
                yield name

    def _label(self, name: str) -> str:
        return self.schema.own_name(name) or "thing"

    def _wordings(self, name: str) -> tuple[str, ...]:
        texts = (" ".join(name_words(text)) for text in self.schema.wordings.get(name, ()))
        return tuple(filter(None, texts))

    def _class(self, name: str) -> Item:
        named = name.removeprefix(ANYTHING)
        label = self._label(named) if named else "thing"
        return Item(name, "class", name, label, wordings=self._wordings(named))

    def _ends(self, name: str) -> list[tuple[str | None, str | None]]:
        """One pair of classes if that loses little, and else each pair that uses the relation."""
        info, uses = self.schema.relations[name], self.schema.uses.get(name, ())
        if info.value:
            return [(info.domain, None)] if info.domain else [(c, None) for c, _ in uses if c]
        if info.domain and info.range and not (uses and self.meet(info.domain, info.range)):
            return [(info.domain, info.range)]
        typed = [pair for pair in uses if all(pair)] or list(uses)
        return typed if 0 < len(typed) <= _MOST_USES or not info.domain else []

    def _items(self, name: str) -> Iterator[Item]:
        info, inverse = self.schema.relations[name], self.schema.inverses.get(name)
        listed = self._ends(name) or [(info.domain, info.range)]
        pairs = {
            (first or ANYTHING, "" if info.value else second or ANYTHING + name)
            for first, second in listed
        }
        for owner, end in sorted(pairs):
            wider = {(a, b) for a in self.above(owner) for b in self.above(end)} - {(owner, end)}
            if pairs.isdisjoint(wider):
                back = self._label(inverse) if inverse and inverse != name else ""
                kind, words = _KINDS.get(info.value, info.value), self._wordings(name)
                symmetric = inverse == name and owner == end
                yield Item(name, kind, owner, self._label(name), end, words, back, symmetric)

    def meet(self, first: str, second: str) -> bool:
        """Whether one thing may be of both classes."""
        if ANYTHING in (first, second):
            return bool(first and second)
        return first in self.above(second) or second in self.above(first)

    def steps(self, relation: Relation) -> list[Step]:
        """Those that spell a relation of a form."""
        if relation.id not in self.by_relation:
            inverse = self.schema.inverses.get(relation.id, "")
            relation = Relation(inverse, not relation.reverse, relation.repeats)
        items = self.by_relation.get(relation.id, ())
        return [Step(i, relation.reverse and not i.symmetric, relation.repeats) for i in items]

    def may_repeat(self, step: Step) -> bool:
        """Whether it leads to things that it can lead on from."""
        return ANYTHING not in (step.start, step.end) and self.meet(step.start, step.end)

    def relation(self, step: Step) -> Relation:
        return self.schema.canonical(Relation(step.item.id, step.reverse, step.repeats))

    def _facts_about(self, entity: str) -> tuple[frozenset[str], frozenset[Step]]:
        """An entity's classes, and the steps that lead from it."""
        classes = {name for name in self.kb.classes(Entity(entity)) if name in self.classes}
        steps: set[Step] = set()
        for (relation,) in self.kb.paths(Entity(entity), 1):
            possible = self.steps(relation)
            fitting = [s for s in possible if any(s.start in self.above(c) for c in classes)]
            steps.update(fitting or (possible if len(possible) == 1 or not classes else ()))
        return frozenset(classes | {step.start for step in steps}), frozenset(steps)

    def _has_names(self, name: str) -> bool:
        """Whether the things of a class have names that are no relation of the schema."""
        name = self.stated_class(name)
        item = next((item for item in self.relations if name in (item.owner, item.end)), None)
        step = item and Step(item, item.owner != name)
        facts = self.kb.facts(step.item.id, 4) if step else []
        ends = [other if step and step.reverse else Entity(node) for node, other in facts]
        naming = [relation for relation in self.naming if relation.id not in self.schema.relations]
        names = [Join(r.flipped(), end) for r in naming for end in ends if isinstance(end, Entity)]
        return any(self.kb.have_answers(names)) or not facts

    def _sample(self, item: Item) -> Sample:
        if item.kind not in ("number", "boolean", "text"):
            return Sample()
        if is_term(item.id):  # A total may be of any size.
            return Sample(has_digits=item.kind == "number")
        listed = [v for _, v in self.kb.facts(item.id, _SAMPLE) if isinstance(v, Literal)]
        values = set(listed)
        return replace(self._shown_by(values, item), variety=len(values) / max(len(listed), 1))

    def _shown_by(self, values: set[Literal], item: Item) -> Sample:
        spelt = {fold(value.text): value for value in sorted(values, key=repr)}
        if spelt and spelt.keys() <= _YES | _NO and not (item.kind == "number" and len(spelt) < 2):
            flags = {text in _YES: value for text, value in spelt.items()}
            return (
                Sample(0, 1, flags)
                if item.kind == "number"
                else Sample(flags=flags, has_digits="1" in spelt)
            )
        if item.kind != "number":
            return Sample(has_digits=any(re.search(r"\d", text) for text in spelt))
        reading = self.kb.value_format(Relation(item.id))
        read = (read_number(v, reading) or as_number(v) for v in values)
        numbers = [number for number in read if number is not None]
        return Sample(min(numbers), max(numbers)) if numbers else Sample()

    def _repeats(self, item: Item) -> bool:
        """Whether things of the item's own class share a value."""
        if item.owner.startswith(ANYTHING) or is_term(item.id):
            return False
        things, relation = Class(item.owner), Relation(item.id)
        values = Join(relation.flipped(), things)
        counts: list[Form] = [Count(values), Count(And(things, Join(relation, values)))]
        (distinct,), (holders,) = self.kb.execute_many(counts)
        return int(distinct) < int(holders)

    def _fans_out(self, step: Step) -> bool:
        """Whether it leads from one thing to several."""
        if is_term(step.item.id):
            return step.reverse
        return step.repeats or self.kb.fans_out(Relation(step.item.id, step.reverse))

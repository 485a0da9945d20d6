"""The ways in which `extended` starts a form and makes it larger."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from kbqa import forms
from kbqa.forms import (
    COMPARATORS,
    EXTREMES,
    And,
    Chain,
    Comparison,
    Entity,
    Form,
    Join,
    Relation,
    follow,
)
from kbqa.forms.literals import as_number
from kbqa.interfaces import Paths
from kbqa.schema import ORDERED_KINDS
from kbqa.values import EntityLink, Links, LiteralLink
from kbqa_plugins.candidates.extended import inventory
from kbqa_plugins.candidates.extended.drafts import Draft, Span
from kbqa_plugins.common.embeddings.lexicon import Topic
from kbqa_plugins.common.english.values_in_text import fitted_to
from kbqa_plugins.common.names.mentions import overlap

T = TypeVar("T")

MOST_RELATIONS = 5

_PAIRS = 5
_BRIDGES_A_PAIR = 8
_RETRIEVED_FOR_EQUALITY = 60
_RETRIEVED_RELATIONS = 12
_RETRIEVED_CLASSES = 4
_CHAINS_A_SET = 4
_STEPS_A_SET = 16
_LEAST_PAIR_CHANCE = 0.002
_CLASSES_A_SET = 4
_VALUES = 4
_UNLIKELY = 0.05


class Moves:
    def __init__(self, known: inventory.Inventory, topic: Topic, links: Links) -> None:
        self._inventory, self._topic = known, topic
        self._kb, self._schema = known.kb, known.kb.schema
        self._entities = links.entities
        self._values = sorted(links.literals, key=lambda link: -link.score)[: 2 * _VALUES]
        self.wants_extreme = not topic.cued.isdisjoint(EXTREMES)
        self.wants_count = "COUNT" in topic.cued
        self.truncated = False

    def _paths(self, requests: Sequence[tuple[Form, int, Form | None]]) -> list[Paths]:
        found = self._kb.paths_many(requests)
        self.truncated |= any(paths.truncated for paths in found)
        return found

    def _best_chains(self, paths: Paths, count: int, having: int | None = None) -> list[Chain]:
        """Of chains that differ only in naming a relation or its inverse, one is kept.

        `having` is a column of the inventory that must hold for the first step.
        """
        table, rows = self._inventory.table(paths), paths.rows
        if having is not None:
            table, rows = table[kept := table[:, 0, having] > 0], rows[kept]
        if not len(rows):
            return []
        found: dict[tuple[int, ...], int] = {}
        canonical = table[..., inventory.IS_CANONICAL].min(1).tolist()
        for number, key in enumerate(zip(*table[..., inventory.NUMBER].T.tolist(), strict=True)):
            if canonical[number] or key not in found:
                found[key] = number
        chosen = list(found.values())
        if len(chosen) > count:
            # A question may name a step by its relation or by the inverse.
            items = table.take(chosen, 0)[..., inventory.ITEM : inventory.INVERSE_ITEM + 1]
            chosen = self._most_relevant(chosen, items.reshape(len(chosen), -1), count)
        return list(Paths(paths.steps, rows[chosen]))

    def _most_relevant(self, things: list[T], items: np.ndarray, count: int) -> list[T]:
        """`items` has a row of the lexicon's numbers for each thing."""
        scores = self._topic.relevance(items.ravel()).reshape(items.shape).sum(1)
        return [things[n] for n in np.argsort(-scores, kind="stable")[:count].tolist()]

    def _retrieved(self, shelf: str, count: int) -> list[str]:
        names, laid_out = self._inventory.shelves[shelf]
        scores = self._topic.relevance_of(laid_out)
        least = np.sort(scores)[-3 * count :].min(initial=np.inf)
        best = np.flatnonzero(scores >= least)
        found = [names[n] for n in best[np.argsort(-scores[best], kind="stable")][: 3 * count]]
        return (found if shelf == "text" else self._inventory.in_use(found))[:count]

    def _along(self, start: Form, chain: Chain, spans: tuple[Span, ...], size: int = 0) -> Draft:
        name, is_value = self._inventory.arrival(chain[-1])
        return Draft(follow(start, chain), name, spans, size + len(chain), is_value=is_value)

    def _by_class(self, draft: Draft, last: Relation) -> Iterator[Draft]:
        """The draft; and, if several classes use its last step, its members of each class."""
        yield draft
        if draft.core and last.id in self._schema.uses:
            possible = self._schema.end_classes(last)
            had = self._kb.classes(draft.core) if possible else ()
            names = [name for name in possible if name in had and name != draft.answer_class]
            for name in self._likeliest_classes(names):
                yield draft._replace(answer_class=name, narrows=len(names) > 1)

    def _likeliest_classes(self, names: list[str]) -> list[str]:
        if len(names) <= _CLASSES_A_SET:
            return names
        items = np.array([self._inventory.lexicon.items[name] for name in names], dtype=np.int64)
        return self._most_relevant(names, items[:, None], _CLASSES_A_SET)

    def _owners(self, relation: str) -> list[str | None]:
        """The relation's domain, and the likeliest of the classes that share it."""
        domain, *others = self._inventory.ends(Relation(relation, reverse=True))
        return [domain, *(self._likeliest_classes([*filter(None, others)]) if others else ())]

    def one_hop(self) -> Iterator[Draft]:
        found = self._paths([(Entity(link.id), 1, None) for link in self._entities])
        for link, paths in zip(self._entities, found, strict=True):
            room = _STEPS_A_SET * (1 if link.score < _UNLIKELY else 6)
            for chain in self._best_chains(paths, room):
                yield from self._by_class(
                    self._along(Entity(link.id), chain, (link.span,)), chain[-1]
                )

    def hops(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """One relation further."""
        drafts = [d for d in drafts if not d.is_value and d.size < MOST_RELATIONS]
        starts = [
            d.answers if d.ranked_by or d.narrows or d.core is None else d.core for d in drafts
        ]
        found = self._paths([(start, 1, None) for start in starts])
        for draft, start, paths in zip(drafts, starts, found, strict=True):
            for chain in self._best_chains(paths, _STEPS_A_SET):
                yield from self._by_class(
                    self._along(start, chain, draft.spans, draft.size), chain[-1]
                )

    def bridges(self, longest: int) -> Iterator[Draft]:
        """The nodes on a path between two mentions' entities."""
        pairs = [
            (a, b)
            for a, b in itertools.combinations(self._entities, 2)
            if not overlap(a.span, b.span) and a.score * b.score >= _LEAST_PAIR_CHANCE
        ]
        pairs = sorted(pairs, key=lambda pair: -pair[0].score * pair[1].score)[:_PAIRS]
        asked = [
            (a, b, hops)
            for n, (a, b) in enumerate(pairs)
            for hops in range(2, 1 + min(longest, 3 if n else 4))
        ]
        found = self._paths([(Entity(a.id), hops, Entity(b.id)) for a, b, hops in asked])
        for (a, b, hops), paths in zip(asked, found, strict=True):
            for chain in self._best_chains(paths, _BRIDGES_A_PAIR):
                for cut in range(max(1, hops - 2), min(hops, 3)):
                    draft = self._along(Entity(a.id), chain[:cut], (a.span,))
                    for each in self._by_class(draft, chain[cut - 1]):
                        yield from self._linked(each, chain[cut:], b)

    def _linked(self, draft: Draft, chain: Chain, link: EntityLink) -> Iterator[Draft]:
        condition: Form = Entity(link.id)
        for step in reversed(chain):
            condition = Join(step, condition)
        narrowed = _narrowed(draft, condition, link.span, len(chain))
        yield narrowed
        if (other := self._schema.start_class(chain[0])) and other != draft.answer_class:
            yield narrowed._replace(answer_class=other)

    def _tests(self, chain: Chain, link: LiteralLink, *, ordered: bool = True) -> Iterator[Form]:
        """Equality first, then the comparisons."""
        kind = self._schema.value_kind(chain[-1])
        if (value := fitted_to(link.value, kind)) and self._suits(link, chain[-1]):
            tests: list[Form] = [Join(chain[-1], value)]
            if ordered and kind in ORDERED_KINDS:
                tests += [Comparison(operator, chain[-1:], value) for operator in COMPARATORS]
            for test in tests:
                for step in reversed(chain[:-1]):
                    test = Join(step, test)
                yield test

    def _suits(self, link: LiteralLink, step: Relation) -> bool:
        """Of "5m" as millions and as metres, the one that is nearer to the relation's values."""
        sizes = {
            other.value: math.log1p(abs(number))
            for other in self._values
            if other.span == link.span
            and other.value.datatype
            and (number := as_number(other.value)) is not None
        }
        if len(sizes) < 2 or link.value not in sizes:
            return True
        typical = self._inventory.magnitude(step.id)
        return link.value == min(sizes, key=lambda value: abs(sizes[value] - typical))

    def _having_answers(self, drafts: Sequence[Draft]) -> list[Draft]:
        found = self._kb.have_answers([draft.answers for draft in drafts])
        return list(itertools.compress(drafts, found))

    def from_values(self) -> list[Draft]:
        """The things that have a value of the question, or one above or below it."""
        equal, compared = [], []
        for shelf in ("ordered", "text"):
            values = [v for v in self._values if bool(v.value.datatype) == (shelf == "ordered")]
            for rank, name in enumerate(
                self._retrieved(shelf, _RETRIEVED_FOR_EQUALITY) if values else ()
            ):
                for link, owner in itertools.product(values, self._owners(name)):
                    tests = self._tests(
                        (Relation(name),), link, ordered=rank < _RETRIEVED_RELATIONS
                    )
                    narrows = owner != self._schema.relations[name].domain
                    drafts = [
                        Draft(test, owner, (link.span,), 1, narrows=narrows) for test in tests
                    ]
                    equal += drafts[:1]
                    compared += drafts[1:]
        return self._having_answers(equal) + compared

    def from_schema(self) -> Iterator[Draft]:
        """Whole classes, and their extreme members."""
        for name in self._retrieved("ordered", _RETRIEVED_RELATIONS) if self.wants_extreme else ():
            for owner in filter(None, self._owners(name)):
                yield from _ranked(Draft(None, owner), (Relation(name),))
        for name in self._retrieved("class", _RETRIEVED_CLASSES):
            yield Draft(None, name)
            yield from self._by_values(Draft(None, name), self._inventory.steps_of(name))

    def constraints(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """Narrowed by another entity, by a value, or to the extreme members."""
        drafts = [
            d
            for d in drafts
            if d.core and not (d.is_value or d.ranked_by) and d.size < MOST_RELATIONS
        ]
        for draft, paths in zip(
            drafts,
            self._paths([(d.members if d.narrows else d.core, 1, None) for d in drafts if d.core]),
            strict=True,
        ):
            yield from self._by_values(draft, paths)
        asked = [
            (draft, link)
            for draft in drafts
            for link in self._entities
            if _free(link.span, draft) and link.id not in forms.entities_of(draft.members)
        ]
        found = self._paths([(draft.members, 1, Entity(link.id)) for draft, link in asked])
        for (draft, link), paths in zip(asked, found, strict=True):
            if (
                draft.size > 1
                or not isinstance(draft.core, Join)
                or not isinstance(draft.core.operand, Entity)
            ):
                for chain in self._best_chains(paths, _BRIDGES_A_PAIR):
                    yield from self._linked(draft, chain, link)

    def _by_values(self, draft: Draft, paths: Paths) -> Iterator[Draft]:
        values = [link for link in self._values if _free(link.span, draft)]
        if not (values or self.wants_extreme):
            return
        onward = self._inventory.ordered_relations_of
        indirect = [
            (step, last)
            for (step,) in self._best_chains(paths, 2 * _STEPS_A_SET, inventory.LEADS_ON)
            for last in dict.fromkeys(
                r for end in self._inventory.ends(step) for r in onward.get(end, ())
            )
        ]
        steps = [step for chain in indirect for step in chain]
        chains = self._best_chains(paths, _CHAINS_A_SET, inventory.TO_ORDERED)
        chains += self._best_chains(
            Paths(steps, np.arange(len(steps)).reshape(-1, 2)), _CHAINS_A_SET
        )
        for chain in chains if self.wants_extreme else ():
            yield from _ranked(draft, chain)
        for link in values:
            if link.value.datatype:
                tests = [(test, len(c)) for c in chains for test in self._tests(c, link)]
            else:
                to_text = self._best_chains(paths, len(paths), inventory.TO_TEXT)
                tests = [(Join(step, link.value), 1) for (step,) in to_text]
            yield from (_narrowed(draft, test, link.span, size) for test, size in tests)

    def other_classes(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """The same sets, each narrowed to another class that its members have."""
        drafts = [draft for draft in drafts if draft.core and not draft.is_value]
        had = self._kb.classes_many([draft.core for draft in drafts if draft.core])
        for draft, classes in zip(drafts, had, strict=True):
            names = [name for name in classes if name in self._schema.parents]
            for name in self._likeliest_classes(names):
                yield draft._replace(answer_class=name)
            if draft.answer_class not in names:
                yield draft._replace(answer_class=None)


def _free(span: Span, draft: Draft) -> bool:
    return not any(overlap(span, used) for used in draft.spans)


def _narrowed(draft: Draft, condition: Form, span: Span, size: int) -> Draft:
    core = And(draft.core, condition) if draft.core else condition
    return draft._replace(core=core, spans=(*draft.spans, span), size=draft.size + size)


def _ranked(draft: Draft, chain: Chain) -> Iterator[Draft]:
    for operator in EXTREMES:
        yield draft._replace(ranked_by=(operator, chain), size=draft.size + len(chain))

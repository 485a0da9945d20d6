"""Turns a question and candidate shapes into the matcher's inputs.

A *unit* is an answer class or an edge. It is described by phrases, and each phrase by how it
matches the question's words. Nothing here counts answers, neighbours or instances. `columns.py`
names what each table holds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from kbqa.forms import Literal
from kbqa.values import Links
from kbqa_plugins.common.lexicon import Topic
from kbqa_plugins.common.values_in_text import fitted_to
from kbqa_plugins.models.matcher.agreement import agreement, loosely
from kbqa_plugins.models.matcher.columns import (
    DEPTHS,
    MAX_ANCHORS,
    MAX_EDGES,
    TRAITS,
    Recalled,
    StepFacts,
    UnitItems,
    UnitPhrases,
    Usage,
    WordFlags,
)
from kbqa_plugins.models.matcher.descriptions import Descriptions
from kbqa_plugins.models.matcher.phrases import phrase_features
from kbqa_plugins.models.matcher.shapes import COMPARED, ENDS, EXTREME, Anchor, Edge, Shape

MAX_WORDS = 64


@dataclass(frozen=True)
class Words:
    flags: np.ndarray  # [words, WORD_FLAGS]
    texts: Sequence[str]


@dataclass(frozen=True)
class Features:
    """Row 0 of the phrases, units and usages is padding. A *usage* is a set of anchors."""

    matches: np.ndarray  # [phrases, words, CHANNELS]
    phrases: np.ndarray  # [phrases, PHRASE_FEATURES]
    unit_phrases: np.ndarray  # [units, UNIT_PHRASES]
    unit_roles: np.ndarray  # [units]
    unit_usages: np.ndarray  # [units]
    units: np.ndarray  # [units, UNIT_FEATURES]
    usage_words: np.ndarray  # [usages, words]
    form_units: np.ndarray  # [forms, 1 + MAX_EDGES]
    form_usages: np.ndarray  # [forms]
    form_traits: np.ndarray  # [forms, TRAITS]
    forms: np.ndarray  # [forms, FORM_FEATURES]


class _Unit(NamedTuple):
    phrases: UnitPhrases = UnitPhrases()
    items: UnitItems = UnitItems()
    numbers: tuple[float, ...] = (*StepFacts(), *Recalled(), *Recalled())
    role: int = 0
    usage: int = 0


@lru_cache(maxsize=4096)
def _traits(functions: tuple[str, ...], size: int, branches: int, anchors: int) -> np.ndarray:
    held = {
        *map(loosely, functions),
        f"edges {min(size, MAX_EDGES)}",
        f"branches {min(branches, MAX_EDGES)}",
        f"anchors {min(anchors, MAX_ANCHORS)}",
    }
    traits = np.zeros(len(TRAITS), dtype=np.float32)
    traits[[TRAITS.index(name) for name in held]] = 1
    return traits


class Featurizer:
    """For one question."""

    def __init__(
        self, known: Descriptions, topic: Topic, links: Links, recalled: Mapping[str, float]
    ) -> None:
        self._known, self._topic, self._recalled = known, topic, recalled
        self._lexicon, sentence = known.lexicon, topic.sentence
        self._best_recalled = max(recalled.values(), default=0.0)
        self._size = size = min(len(sentence.words), MAX_WORDS)
        self._anchors: dict[Anchor, tuple[tuple[int, int] | None, float]] = {
            link.id: (link.span, link.score) for link in links.entities
        }
        self._valued = np.zeros(size, dtype=bool)
        for link in reversed(links.literals):
            for value in (link.value, fitted_to(link.value, "float") or link.value):
                self._anchors[value] = (link.span, link.score)
            self._valued |= sentence.within(link.span)[:size] & bool(link.value.datatype)
        self._usages: dict[frozenset[Anchor], tuple[np.ndarray, Usage]] = {}
        self._agreement = cache(
            lambda functions, of_ages: agreement(
                functions, topic.cued_of_ages if of_ages else topic.cued
            )
        )
        flags = WordFlags(topic.mentioned, self._valued, sentence.is_content, topic.likeness.max(0))
        self.words = Words(
            np.stack([column[:size] for column in flags], 1, dtype=np.float32),
            sentence.words[:size],
        )

    def links_all(self, shape: Shape) -> bool:
        return all(edge.anchor in self._anchors for edge in shape.edges if edge.anchor)

    def _usage(self, anchors: frozenset[Anchor]) -> tuple[np.ndarray, Usage]:
        """The words that these anchors account for, and how well they were linked."""
        if anchors not in self._usages:
            topic, used = self._topic, np.zeros(self._size, dtype=bool)
            span_odds = sense_logs = schema_words = least = 0.0
            for anchor in sorted(anchors, key=repr):
                span, score = self._anchors.get(anchor, (None, 0.5))
                used |= topic.sentence.within(span)[: self._size]
                if not (isinstance(anchor, Literal) and anchor.datatype):
                    chance = min(max(topic.span_chances.get(span, 0.5), 0.01), 0.99)
                    span_odds += math.log(chance / (1 - chance))
                    least = max(least, 1 - chance)
                    schema_words += topic.sentence.is_schema_phrase(span)
                    sense_logs += math.log(min(max(score / chance, 1e-3), 1))
            unused = topic.mentioned[: self._size] * ~used
            self._usages[anchors] = (
                used,
                Usage(
                    mention_odds=span_odds / 4,
                    sense_chances=sense_logs / 3,
                    surest_unused_word=float(unused.max()),
                    unused_words=float(unused.sum() / 3),
                    unused_value=float((self._valued & ~used).any()),
                    schema_phrases=float(schema_words),
                    greatest_doubt=least,
                ),
            )
        return self._usages[anchors]

    def _likeness(self, key: str) -> Recalled:
        cosine = self._recalled.get(key, 0.0)
        return Recalled(cosine, math.exp(10 * (cosine - self._best_recalled)) if cosine else 0.0)

    def features(self, shapes: Sequence[Shape]) -> Features:
        units: dict[Edge | str | int | None, int] = {0: 0}
        usages: dict[frozenset[Anchor], int] = {frozenset(): 0}
        form_units = np.zeros((len(shapes), 1 + MAX_EDGES), dtype=np.int64)
        form_usages, traits, rows = [], [], []
        for number, shape in enumerate(shapes):
            name, edges, functions = shape
            listed = [units.setdefault(unit, len(units)) for unit in (name, *edges[:MAX_EDGES])]
            form_units[number, : len(listed)] = listed
            anchors = frozenset([edge.anchor for edge in edges if edge.anchor])
            form_usages.append(usages.setdefault(anchors, len(usages)))
            branches = sum([not edge.depth for edge in edges])
            traits.append(_traits(functions, len(edges), branches, len(anchors)))
            steps = [self._known.of(edge) for edge in edges]
            familiar = all(step.key in self._recalled for step in steps)
            recalled = self._likeness(f"= {shape.template}") if familiar else Recalled()
            of_ages = any(
                step.is_age and edge.end in (COMPARED, EXTREME)
                for edge, step in zip(edges, steps, strict=True)
            )
            coherence = self._known.coherence(shape, steps)
            rows.append(
                [
                    *self._agreement(functions, of_ages),
                    *self._usage(anchors)[1],
                    *recalled,
                    *coherence,
                ]
            )

        described = [self._unit(unit, usages) for unit in list(units)[1:]]
        phrases, items, fixed, roles, unit_usages = map(
            np.array, zip(_Unit(), *described, strict=True)
        )
        vectors = self._lexicon.vectors[self._lexicon.item_rows[items]]
        cosines, of_units = vectors @ self._topic.vector, vectors.sum(1)
        whole = sum(of_units[column] for column in form_units.T if column.any())
        likeness = whole @ self._topic.vector / (np.linalg.norm(whole, axis=1) + 1e-6)
        distinct, unit_phrases = np.unique(phrases, return_inverse=True)
        return Features(
            *phrase_features(self._topic, distinct, self._size),
            unit_phrases=unit_phrases.reshape(phrases.shape),
            unit_roles=roles,
            unit_usages=unit_usages,
            units=np.concatenate([2 * cosines, fixed], 1, dtype=np.float32),
            usage_words=np.array([self._usage(anchors)[0] for anchors in usages]),
            form_units=form_units,
            form_usages=np.array(form_usages),
            form_traits=np.array(traits, dtype=bool),
            forms=np.column_stack([rows, 3 * likeness]).astype(np.float32),
        )

    def _unit(self, unit: Edge | str | int | None, usages: dict[frozenset[Anchor], int]) -> _Unit:
        if isinstance(unit, Edge):
            step = self._known.of(unit)
            recalled = (*self._likeness(step.key), *self._likeness(step.reverse_key))
            role = 1 + min(unit.depth, DEPTHS - 1) * len(ENDS) + unit.end
            usage = usages.setdefault(frozenset([unit.anchor]), len(usages)) if unit.anchor else 0
            return _Unit(step.phrases, step.items, (*step.facts, *recalled), role, usage)
        name = unit if isinstance(unit, str) else None
        numbers = (*StepFacts(), *self._likeness(name or "?"), *Recalled())
        return _Unit(*self._known.answer_class(name), numbers)

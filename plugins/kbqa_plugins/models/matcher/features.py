"""Turns a question and candidate shapes into the matcher's inputs.

A *unit* is an answer class or an edge. It is described by phrases, and each phrase by how it
matches the question's words. An *anchor* is an entity or a value at which an edge ends. Nothing
here counts answers, neighbours or instances. `columns.py` names what each table holds.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbqa.forms import Literal
from kbqa.values import Links
from kbqa_plugins.common.embeddings.lexicon import Topic
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.common.english.values_in_text import fitted_to
from kbqa_plugins.models.matcher.agreement import agreement, loosely
from kbqa_plugins.models.matcher.columns import (
    DEPTHS,
    FORM_FEATURES,
    MAX_ANCHORS,
    MAX_EDGES,
    TRAITS,
    Linking,
    Recalled,
    StepFacts,
    UnitItems,
    UnitPhrases,
    WordFlags,
    packed,
    table_of,
)
from kbqa_plugins.models.matcher.descriptions import Descriptions, returns
from kbqa_plugins.models.matcher.focus import asked_about
from kbqa_plugins.models.matcher.phrase_matching import PhraseMatcher
from kbqa_plugins.models.matcher.shapes import COMPARED, ENDS, EXTREME, Anchor, Edge, Shape

MAX_WORDS = 64


class Words(NamedTuple):
    flags: np.ndarray  # [words, WORD_FLAGS]
    texts: Sequence[str]


class Features(NamedTuple):
    """Row 0 of the phrases, the units and the sets of anchors is padding."""

    matches: np.ndarray  # [phrases, words, CHANNELS]
    phrases: np.ndarray  # [phrases, PHRASE_FEATURES]
    unit_phrases: np.ndarray  # [units, UNIT_PHRASES]
    unit_roles: np.ndarray  # [units]
    unit_anchors: np.ndarray  # [units]
    units: np.ndarray  # [units, UNIT_FEATURES]
    anchor_words: np.ndarray  # [sets, words]: the words that mention a set of anchors
    anchor_sides: np.ndarray  # [sets, words, 2]: how closely each precedes, and follows, those
    form_units: np.ndarray  # [forms, 1 + MAX_EDGES]
    form_anchors: np.ndarray  # [forms]
    form_traits: np.ndarray  # [forms, TRAITS]
    forms: np.ndarray  # [forms, FORM_FEATURES]


class _Mentions(NamedTuple):
    """Where the question mentions a set of anchors, and their row of `Linking`."""

    words: np.ndarray
    sides: np.ndarray
    row: bytes


_UNIT_PARTS = np.cumsum([len(UnitPhrases._fields), len(UnitItems._fields)]).tolist()
_TOPIC_COSINE = FORM_FEATURES.index("topic cosine")
_TO_BE_FILLED = packed(0)
_NOT_RECALLED = packed(*Recalled())
_NO_UNIT = packed(*UnitPhrases(), *UnitItems(), *StepFacts(), *Recalled(), *Recalled())
_GAPS = np.arange(MAX_WORDS)[:, None] - np.arange(MAX_WORDS)  # [word, used word]
_CLOSENESS = np.stack([_GAPS < 0, _GAPS > 0], -1) * np.exp((1 - abs(_GAPS)) / 3)[..., None]


@lru_cache(maxsize=4096)
def _traits(functions: tuple[str, ...], size: int, branches: int, anchors: int) -> bytes:
    held = {
        *map(loosely, functions),
        f"edges {min(size, MAX_EDGES)}",
        f"branches {min(branches, MAX_EDGES)}",
        f"anchors {min(anchors, MAX_ANCHORS)}",
    }
    return packed(*(name in held for name in TRAITS))


@lru_cache(maxsize=4096)
def _agreement(functions: tuple[str, ...], cued: frozenset[str]) -> bytes:
    return packed(*agreement(functions, cued))


def word_numbers(common_words: Sequence[str]) -> dict[str, int]:
    """From 1. An entry may list several words, which then share one number."""
    return {word: number for number, entry in enumerate(common_words, 1) for word in entry.split()}


class Featurizer:
    """Builds the tables of one question, for any shapes that it is given."""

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
        self._mentions: dict[frozenset[Anchor], _Mentions] = {}
        flags = WordFlags(
            topic.mentioned,
            self._valued,
            sentence.is_content,
            topic.likeness.max(1),
            np.array([word.endswith("ed") for word in sentence.words]),
            np.array([word.endswith("s") for word in sentence.words]) & sentence.is_content,
            np.array([stem(word) in self._lexicon.class_heads for word in sentence.words]),
            *asked_about(topic),
        )
        self._phrases = PhraseMatcher(topic, WordFlags(*(column[:size] for column in flags)))
        self.words = Words(
            np.stack([column[:size] for column in flags], 1, dtype=np.float32),
            sentence.words[:size],
        )

    def links_all(self, shape: Shape) -> bool:
        return all(edge.anchor in self._anchors for edge in shape.edges if edge.anchor)

    def _mentions_of(self, anchors: frozenset[Anchor]) -> _Mentions:
        """The words that these anchors account for, and how well they were linked."""
        if anchors not in self._mentions:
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
            linking = Linking(
                mention_odds=span_odds / 4,
                sense_chances=sense_logs / 3,
                surest_unused_word=float(unused.max()),
                unused_words=float(unused.sum() / 3),
                unused_value=float((self._valued & ~used).any()),
                schema_phrases=float(schema_words),
                greatest_doubt=least,
            )
            sides = _CLOSENESS[: self._size, np.flatnonzero(used)].max(1, initial=0)
            self._mentions[anchors] = _Mentions(used, sides, packed(*linking))
        return self._mentions[anchors]

    def _likeness(self, key: str | None) -> bytes:
        if not (cosine := self._recalled.get(key or "?")):
            return _NOT_RECALLED
        return packed(*Recalled(cosine, math.exp(10 * (cosine - self._best_recalled))))

    def _form_row(self, shape: Shape, anchors: frozenset[Anchor]) -> tuple[bytes, ...]:
        _, edges, functions = shape
        steps = [self._known.step(edge.step, edge.near, edge.far) for edge in edges]
        is_familiar = all([step.key in self._recalled for step in steps])  # noqa: C419 (faster)
        of_ages = functions and any(
            step.is_age and edge.end in (COMPARED, EXTREME)
            for edge, step in zip(edges, steps, strict=True)
        )
        return (
            _agreement(functions, self._topic.cued_of_ages if of_ages else self._topic.cued),
            self._mentions_of(anchors).row,
            self._likeness(f"= {shape.template}") if is_familiar else _NOT_RECALLED,
            self._known.coherence(shape, steps),
            _TO_BE_FILLED,
            returns(shape, steps),
        )

    def features(self, shapes: Sequence[Shape]) -> Features:
        units: dict[Edge | str | int | None, int] = {0: 0}
        anchor_sets: dict[frozenset[Anchor], int] = {frozenset(): 0}
        slots, form_anchors, traits = [], [], []
        rows: list[bytes] = []
        for shape in shapes:
            name, edges, functions = shape
            slots += [units.setdefault(unit, len(units)) for unit in (name, *edges[:MAX_EDGES])]
            slots += [0] * (MAX_EDGES - len(edges))
            anchors = frozenset([edge.anchor for edge in edges if edge.anchor])
            form_anchors.append(anchor_sets.setdefault(anchors, len(anchor_sets)))
            branches = [edge.depth for edge in edges].count(0)
            traits.append(_traits(functions, len(edges), branches, len(anchors)))
            rows += self._form_row(shape, anchors)
        form_units = np.array(slots).reshape(len(shapes), -1)

        table, roles, unit_anchors = self._units(list(units)[1:], anchor_sets)
        first, second = _UNIT_PARTS
        items = table[:, first:second].astype(np.int64)
        vectors = self._lexicon.vectors.take(self._lexicon.item_rows[items.T], 0)
        cosines, of_units = (vectors @ self._topic.vector).T, vectors[0] + vectors[1]
        whole = of_units.take(form_units.T[form_units.any(0)], 0).sum(0)
        likeness = whole @ self._topic.vector / (np.sqrt(np.vecdot(whole, whole)) + 1e-6)
        forms = table_of(rows, len(shapes)).copy()
        forms[:, _TOPIC_COSINE] = 3 * likeness
        matches, phrases, unit_phrases = self._phrases.tables(table[:, :first].astype(np.int64))
        used = [self._mentions_of(anchors) for anchors in anchor_sets]
        return Features(
            matches,
            phrases,
            unit_phrases,
            unit_roles=np.array(roles),
            unit_anchors=np.array(unit_anchors),
            units=np.concatenate([2 * cosines, table[:, second:]], 1),
            anchor_words=np.array([each.words for each in used], np.float32),
            anchor_sides=np.array([each.sides for each in used], np.float32),
            form_units=form_units,
            form_anchors=np.array(form_anchors),
            form_traits=table_of(traits, len(shapes)),
            forms=forms,
        )

    def _units(
        self, units: list[Edge | str | int | None], anchor_sets: dict[frozenset[Anchor], int]
    ) -> tuple[np.ndarray, list[int], list[int]]:
        """Their rows, roles and sets of anchors, after those of the padding."""
        rows, roles, used = [_NO_UNIT], [0], [0]
        for unit in units:
            if isinstance(unit, Edge):
                relation, depth, end, anchor, near, far = unit
                step = self._known.step(relation, near, far)
                rows += (step.row, self._likeness(step.key), self._likeness(step.reverse_key))
                roles.append(1 + min(depth, DEPTHS - 1) * len(ENDS) + end)
                used.append(
                    anchor_sets.setdefault(frozenset([anchor]), len(anchor_sets)) if anchor else 0
                )
            else:
                name = unit if isinstance(unit, str) else None
                rows += (self._known.answer_class(name), self._likeness(name), _NOT_RECALLED)
                roles.append(0)
                used.append(0)
        return table_of(rows, len(roles)), roles, used

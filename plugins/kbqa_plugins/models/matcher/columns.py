"""The name of every number that the network reads. Its widths follow from these."""

from array import array
from typing import NamedTuple

import numpy as np

from kbqa_plugins.models.matcher.shapes import ENDS, FUNCTIONS

MAX_EDGES = 5
MAX_ANCHORS = 3
DEPTHS = 3


def packed(*numbers: float) -> bytes:
    """Part of a row. Joining bytes makes a table ten times as fast as listing numbers does."""
    return array("f", numbers).tobytes()


def table_of(parts: list[bytes], rows: int) -> np.ndarray:
    return np.frombuffer(b"".join(parts), np.float32).reshape(rows, -1)


class WordFlags(NamedTuple):
    """What is known of a question's words before any form is seen. Each is [words]."""

    mentioned: np.ndarray
    is_value: np.ndarray
    is_content: np.ndarray
    best_schema_cosine: np.ndarray
    ends_in_ed: np.ndarray
    ends_in_s: np.ndarray
    heads_a_class: np.ndarray
    is_asked_about: np.ndarray
    heads_what_is_asked: np.ndarray


class WordMatches(NamedTuple):
    """Each is [question words, schema words]."""

    same_stem: np.ndarray
    same_start: np.ndarray
    cosine: np.ndarray
    cosine_in_context: np.ndarray


class BestMatches(NamedTuple):
    """The best match of a phrase's word, outside the mentions or anywhere."""

    stem: np.ndarray
    start: np.ndarray
    cosine: np.ndarray
    cosine_in_context: np.ndarray
    cosine_anywhere: np.ndarray
    stem_anywhere: np.ndarray


class PhraseFeatures(NamedTuple):
    """Each is [phrases]. They follow the weighted mean of each of `BestMatches`."""

    head_cosine: np.ndarray
    head_cosine_anywhere: np.ndarray
    head_stem_anywhere: np.ndarray
    worst_word: np.ndarray
    stems_missing: np.ndarray
    stems_found: np.ndarray
    in_order: np.ndarray
    length: np.ndarray
    topic_cosine: np.ndarray
    best_word_in_context: np.ndarray
    head_is_asked_for: np.ndarray
    asked_words_found: np.ndarray
    noun_follows: np.ndarray
    ends_in_preposition: np.ndarray
    ends_in_ed: np.ndarray
    implied_quantity: np.ndarray


class UnitPhrases(NamedTuple):
    """The lexicon's numbers of the phrases that describe a unit."""

    name: int = 0
    inverse_name: int = 0
    near_class: int = 0
    far_class: int = 0
    area: int = 0


class UnitItems(NamedTuple):
    """The lexicon's numbers of a unit's items. Each gives its cosine with the question's topic."""

    item: int = 0
    inverse_item: int = 0


class StepFacts(NamedTuple):
    has_name: float = 0.0
    has_inverse_name: float = 0.0
    same_class_at_both_ends: float = 0.0
    to_integer: float = 0.0
    to_float: float = 0.0
    to_date: float = 0.0
    to_text: float = 0.0
    to_boolean: float = 0.0


class Recalled(NamedTuple):
    """How like the question is to the nearest training question that shares something with it."""

    cosine: float = 0.0
    against_the_nearest: float = 0.0


class CueUse(NamedTuple):
    as_cued: float
    the_wrong_way: float
    without_a_cue: float
    cued_and_unused: float


class Linking(NamedTuple):
    """How well a form's anchors were linked, and what they leave over."""

    mention_odds: float
    sense_chances: float
    surest_unused_word: float
    unused_words: float
    unused_value: float
    schema_phrases: float
    greatest_doubt: float


class Coherence(NamedTuple):
    """How the classes that meet at each node are related, and whether the path turns back."""

    answer_class_same: float
    answer_class_above: float
    answer_class_below: float
    answer_class_unrelated: float
    related_joints: float
    unrelated_joints: float
    steps_back: float
    steps_repeated: float
    other_areas: float
    no_answer_class: float
    ranks_by_its_own_path: float


class Returns(NamedTuple):
    """Where a path ends in nothing, or comes back to a class."""

    ends_at_a_class: float
    answer_class_at_an_anchor: float
    answer_class_in_the_middle: float
    class_at_both_ends_of_two_steps: float


def _named(prefix: str, names: tuple[object, ...] | range) -> tuple[str, ...]:
    return tuple(f"{prefix} {name}" for name in names)


CUE_GROUPS = {"count": ("COUNT",), "extreme": ("ARGMAX", "ARGMIN"), "comparison": ("le", "ge")}
STRICTNESS = "as strict as cued"

WORD_FLAGS = WordFlags._fields
CHANNELS = (*WordMatches._fields, "whole_phrase_cosine")
PHRASE_FEATURES = (*_named("mean", BestMatches._fields), *PhraseFeatures._fields)
UNIT_PHRASES = UnitPhrases._fields
UNIT_FEATURES = (
    *_named("topic cosine of", UnitItems._fields),
    *StepFacts._fields,
    *_named("recalled", Recalled._fields),
    *_named("reverse recalled", Recalled._fields),
)
ROLES = ("answer class", *(f"{end} at depth {depth}" for depth in range(DEPTHS) for end in ENDS))
TRAITS = (
    *FUNCTIONS,
    *_named("edges", range(MAX_EDGES + 1)),
    *_named("branches", range(MAX_EDGES + 1)),
    *_named("anchors", range(MAX_ANCHORS, -1, -1)),
)
FORM_FEATURES = (
    STRICTNESS,
    *(name for group in CUE_GROUPS for name in _named(group, CueUse._fields)),
    *Linking._fields,
    *_named("template recalled", Recalled._fields),
    *Coherence._fields,
    "topic cosine",
    *Returns._fields,
)
# Labels often confuse < with <=. Only the last layer sees strictness, so it cannot overfit.
BESIDES_STRICTNESS = slice(1, None)

NAMES = {
    "word flags": WORD_FLAGS,
    "channels": CHANNELS,
    "phrases": PHRASE_FEATURES,
    "unit phrases": UNIT_PHRASES,
    "units": UNIT_FEATURES,
    "roles": ROLES,
    "traits": TRAITS,
    "forms": FORM_FEATURES,
}

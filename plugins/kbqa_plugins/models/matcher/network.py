"""The matcher's network. It sees how schema items match the question, and not their ids.

It runs in torch for training, and in numpy for answering, where torch takes five times as long.
The first axis of every array is the batch: questions in training, and members of the ensemble in
answering. `features.py` describes the tables that it reads.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kbqa.interfaces import Array, Layers
from kbqa_plugins.models.matcher.columns import (
    BESIDES_STRICTNESS,
    ROLES,
    TRAITS,
    UNIT_PHRASES,
    WORD_FLAGS,
)
from kbqa_plugins.models.matcher.features import Features, Words

_WORD = 32
_STATE = 48
_PLACES = 12
_WEIGHTS = 4
_PHRASE = 32
_UNIT = 64
_QUESTION = 32
_FORM = 128
_IS_CONTENT = WORD_FLAGS.index("is_content")

# The layers that read each table of features, and how many other inputs follow the table there.
COLUMNS_AFTER = {
    "word flags": {"forwards": 0, "backwards": 0, "per_word": 0},
    "phrases": {"phrase": _PLACES},
    "units": {"unit_input": 0},
    "forms": {"form_input": len(TRAITS) + _QUESTION + 2, "heads": 0},
}


class WordBatch(NamedTuple):
    """The words of some questions. Each array starts [batch, words]."""

    numbers: Array  # of the common words, and 0 for any other
    flags: Array  # [batch, words, WORD_FLAGS]
    present: Array  # [batch, words, 1]: 0 for padding
    mirrored: Array  # the place of each word when its question is read from the end


class EncodedQuestion(NamedTuple):
    gates: Array  # [batch, words]: whether a match on this word counts
    places: Array  # [batch, words, _PLACES]: the part that a word plays
    weights: Array  # [batch, words, _WEIGHTS]: how much it needs explaining
    summary: Array  # [batch, _QUESTION]
    traits: Array  # [batch, TRAITS]: the functions and the size that the form should have
    no_form: Array  # [batch, 1]: the score of giving no form


def padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """The arrays as one batch, each filled up with zeros to the size of the largest."""
    sizes = map(max, zip(*(array.shape for array in arrays), strict=True))
    batch = np.zeros((len(arrays), *sizes), np.int64 if arrays[0].dtype == np.int64 else np.float32)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return batch


def word_batch(questions: Sequence[Words], numbers: Mapping[str, int]) -> WordBatch:
    return WordBatch(
        numbers=padded([np.array([numbers.get(word, 0) for word in q.texts]) for q in questions]),
        flags=padded([q.flags for q in questions]),
        present=padded([np.ones((len(q.texts), 1)) for q in questions]),
        mirrored=padded([np.arange(len(q.texts))[::-1] for q in questions]),
    )


def _embedded(layers: Layers, name: str, numbers: Array, count: int, width: int) -> Array:
    return layers.rows(layers.table(name, (count, width), 0.3).reshape(-1, count, width), numbers)


def encode_question(layers: Layers, words: WordBatch, common_words: int) -> EncodedQuestion:
    """Only the common words have vectors. Given all the rest, it would learn topics by heart."""
    xp, flags, present = layers.xp, words.flags, words.present
    vectors = _embedded(layers, "words", words.numbers, common_words + 1, _WORD)
    inputs = layers.joined([vectors, flags])
    start = [xp.zeros((len(inputs), _STATE), dtype=xp.float32)] * 2
    forwards, _ = layers.lstm("forwards", inputs, start)
    backwards, _ = layers.lstm("backwards", layers.rows(inputs, words.mirrored), start)
    states = layers.joined([forwards, layers.rows(backwards, words.mirrored)])

    per_word = layers.linear("per_word", layers.joined([states, flags]), 1 + _PLACES + _WEIGHTS)
    pooled = xp.amax(states - 2 * (1 - present), 1)  # No state is below -1, so padding never wins.
    whole = layers.linear("per_question", layers.dropout(pooled, 0.2), _QUESTION + len(TRAITS) + 1)
    weights = per_word[..., 1 + _PLACES :] + 2 * flags[..., _IS_CONTENT, None] - 2
    return EncodedQuestion(
        gates=layers.sigmoid(per_word[..., 0] + 2) * present[..., 0],
        places=xp.tanh(per_word[..., 1 : 1 + _PLACES]),
        weights=layers.sigmoid(weights) * present,
        summary=xp.tanh(whole[:, :_QUESTION]),
        traits=3 * whole[:, _QUESTION:-1],
        no_form=3 * whole[:, -1:],
    )


def _encode_units(layers: Layers, question: EncodedQuestion, x: Features) -> tuple[Array, Array]:
    """[batch, units, _UNIT]: each unit's vector. [batch, units, words]: what it explains."""
    # How each phrase meets each word, and what part those words play.
    meets = layers.sigmoid(layers.linear("match", x.matches, 1)[..., 0])
    meets = meets * question.gates[:, None] * x.phrases.any(axis=2, keepdims=True)
    places = meets @ question.places / (meets.sum(2)[..., None] + 0.5)
    phrases = layers.relu(layers.linear("phrase", layers.joined([x.phrases, 2 * places]), _PHRASE))

    unit_meets = layers.rows(meets, x.unit_phrases.swapaxes(1, 2))  # [batch, phrases, units, words]
    near_anchor = unit_meets.swapaxes(1, 2) @ layers.rows(x.anchor_sides, x.unit_anchors)
    described = (layers.rows(phrases, x.unit_phrases), near_anchor)
    inputs = [*(part.reshape(*x.unit_roles.shape, -1) for part in described), x.units]
    units = layers.linear("unit_input", layers.joined(inputs), 2 * _UNIT)
    units = layers.relu(units + _embedded(layers, "roles", x.unit_roles, len(ROLES), 2 * _UNIT))
    shares = _embedded(layers, "explains", x.unit_roles, len(ROLES), len(UNIT_PHRASES))
    explained = layers.xp.amax(unit_meets * layers.sigmoid(shares).swapaxes(1, 2)[..., None], 1)
    return layers.linear("unit", layers.dropout(units, 0.1), _UNIT), explained


def score_forms(layers: Layers, question: EncodedQuestion, x: Features) -> Array:
    """[batch, forms, 2]: each form's score, and its promise as a part of the right form."""
    xp, (units, explained) = layers.xp, _encode_units(layers, question, x)
    slots = x.form_units.swapaxes(1, 2)  # [batch, slots, forms]: the answer class, then the edges
    slots = slots[:, : max(2, int((slots > 0).sum(1).max()))]

    # How far a form's best and second best units explain each word outside its mentions.
    mentioned = layers.rows(x.anchor_words, x.form_anchors)  # [batch, forms, words]
    each = layers.rows(explained, slots)  # [batch, slots, forms, words]
    # A mention that the schema's words explain as well may be no mention.
    twice = (xp.amax(each, 1) * mentioned).sum(2)[..., None] / 2
    each = each * (1 - mentioned)[:, None]
    first = second = xp.zeros_like(mentioned)
    for slot in each.swapaxes(0, 1):
        first, second = xp.maximum(first, slot), xp.maximum(second, xp.minimum(first, slot))
    coverage = [share @ question.weights for share in (1 - mentioned - first, first, second)]
    novel = layers.relu(each - second[:, None]) @ question.weights[:, None]

    parts = layers.rows(units, slots) + layers.linear("novelty", novel, _UNIT)
    parts = layers.relu(parts) * (slots > 0)[..., None]
    fit = x.form_traits @ question.traits[..., None]
    summary = xp.broadcast_to(question.summary[:, None], (*fit.shape[:2], _QUESTION))
    inputs = [parts[:, 0], parts[:, 1:].sum(1), xp.amax(parts[:, 1:], 1), *coverage]
    inputs += [x.forms[..., BESIDES_STRICTNESS], x.form_traits, summary, fit / 4, twice]
    hidden = layers.relu(layers.linear("form_input", layers.joined(inputs), _FORM))
    hidden = layers.relu(layers.linear("form", hidden, _FORM // 2))
    scores = 2 * layers.linear("heads", layers.joined([hidden, *coverage[:2], x.forms]), 2)
    return scores + layers.joined([fit, xp.zeros_like(fit)])

"""How the schema's phrases match a question's words."""

import numpy as np

from kbqa_plugins.common.lexicon import Topic
from kbqa_plugins.models.matcher.columns import Found, PhraseFeatures, WordMatches


def _word_matches(topic: Topic, schema_words: np.ndarray, size: int) -> WordMatches:
    lexicon, sentence = topic.lexicon, topic.sentence
    same_roots = lexicon.roots[schema_words][:, None] == sentence.roots[:size]
    matches = WordMatches(
        same_stem=same_roots[..., 0],
        same_start=same_roots[..., 1],
        cosine=topic.likeness[schema_words, :size],
        cosine_in_context=lexicon.vectors[schema_words] @ sentence.in_context[:size].T,
    )
    stacked = np.stack(matches, dtype=np.float32)
    stacked[:, schema_words == 0] = 0
    return WordMatches(*stacked)


def phrase_features(topic: Topic, phrases: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """[phrases, words, CHANNELS] and [phrases, PHRASE_FEATURES], for the first `size` words."""
    lexicon = topic.lexicon
    listed = lexicon.phrase_words[phrases]  # [phrases, phrase words]
    distinct, places = np.unique(listed, return_inverse=True)
    places = places.reshape(listed.shape)
    by_word = _word_matches(topic, distinct, size)
    vectors = lexicon.vectors[lexicon.phrase_rows[phrases]]
    whole = vectors @ topic.sentence.in_context[:size].T
    stacked = np.stack(by_word)
    best = stacked[:, places[:, 0]]
    for column in places.T[1:]:
        np.maximum(best, stacked[:, column], out=best)
    matches = np.concatenate([best, whole[None]]).transpose(1, 2, 0)

    free = 1 - topic.mentioned[:size]
    found = Found(
        stem=(by_word.same_stem * free).max(1)[places],
        start=(by_word.same_start * free).max(1)[places],
        cosine=(by_word.cosine * free).max(1)[places],
        cosine_in_context=(by_word.cosine_in_context * free).max(1)[places],
        cosine_anywhere=by_word.cosine.max(1)[places],
        stem_anywhere=by_word.same_stem.max(1)[places],
    )
    weights, heads = lexicon.weights[listed], (np.arange(len(phrases)), lexicon.heads[phrases])
    means = (np.stack(found) * weights).sum(2) / (weights.sum(1) + 1e-6)
    stems = by_word.same_stem[places] > 0  # [phrases, phrase words, question words]
    length = (listed > 0).sum(1)
    features = PhraseFeatures(
        head_cosine=found.cosine[heads],
        head_cosine_anywhere=found.cosine_anywhere[heads],
        head_stem_anywhere=found.stem_anywhere[heads],
        worst_word=((1 - found.cosine) * weights).max(1),
        stems_missing=((1 - found.stem) * weights).sum(1) / 2,
        stems_found=(found.stem * weights).sum(1) / 2,
        in_order=(stems[:, :-1, :-1] & stems[:, 1:, 1:]).any(2).sum(1) / np.maximum(length - 1, 1),
        length=length / 3,
        topic_cosine=2 * (vectors @ topic.vector),
        best_word_in_context=(whole * free).max(1),
    )
    return matches.astype(np.float16), np.stack([*means, *features], 1, dtype=np.float32)

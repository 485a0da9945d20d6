"""How the schema's phrases match a question's words."""

import numpy as np

from kbqa_plugins.common.embeddings.lexicon import Topic
from kbqa_plugins.models.matcher.columns import BestMatches, PhraseFeatures, WordFlags, WordMatches


def _numbered(numbers: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with its inverse, and without sorting."""
    places = np.zeros(limit, np.int32)
    places[numbers] = 1
    distinct = np.flatnonzero(places)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[numbers].astype(np.int64)


class PhraseMatcher:
    """For the words that have `flags`. Long axes come last, where numpy is quickest."""

    def __init__(self, topic: Topic, flags: WordFlags) -> None:
        size = len(flags.mentioned)
        self._topic, self._size, self._lexicon = topic, size, topic.lexicon
        self._free = 1 - topic.mentioned[:size, None]
        is_noun = flags.heads_a_class & flags.is_content & (flags.mentioned < 0.5)
        asked = flags.is_asked_about / max(flags.is_asked_about.sum(), 1)
        parts = [flags.heads_what_is_asked, asked, np.append(is_noun[1:], False)]
        self._parts = np.array(parts, np.float32)
        self._question_vectors = np.vstack([topic.sentence.in_context[:size], topic.vector])

    def _word_matches(self, words: np.ndarray) -> np.ndarray:
        """[WordMatches, question words, these schema words]"""
        lexicon, roots = self._lexicon, self._topic.sentence.roots[: self._size]
        matches = WordMatches(
            same_stem=roots[:, :1] == lexicon.roots[words, 0],
            same_start=roots[:, 1:] == lexicon.roots[words, 1],
            cosine=self._topic.likeness[: self._size].take(words, 1),
            cosine_in_context=self._question_vectors[:-1] @ lexicon.vectors.take(words, 0).T,
        )
        stacked = np.array(matches, np.float32)
        stacked[..., 0] = 0  # the empty word
        return stacked

    def tables(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """[phrases, words, CHANNELS], [phrases, PHRASE_FEATURES], and the row of each number.

        Number 0, the empty phrase, must be among them.
        """
        lexicon = self._lexicon
        phrases, rows = _numbered(numbers, len(lexicon.phrase_words))
        listed = lexicon.phrase_words.take(phrases, 0).T  # [phrase words, phrases]
        distinct, places = _numbered(listed, len(lexicon.words))
        by_word = self._word_matches(distinct)
        whole = self._question_vectors @ lexicon.vectors.take(lexicon.phrase_rows[phrases], 0).T
        whole, topic_cosine = whole[:-1], whole[-1]
        # [phrase words, phrases, question words, WordMatches]
        met = np.ascontiguousarray(by_word.T).take(places, 0)
        matches = np.concatenate([met.max(0), whole.T[..., None]], 2)

        outside, anywhere = (
            WordMatches(*(by_word * self._free).max(1)),
            WordMatches(*by_word.max(1)),
        )
        best = BestMatches(
            *outside, cosine_anywhere=anywhere.cosine, stem_anywhere=anywhere.same_stem
        )
        of_words = np.array(best).take(places, 1)  # [BestMatches, phrase words, phrases]
        weights = lexicon.weights[listed]
        sums, total = (of_words * weights).sum(1), weights.sum(0)
        head = BestMatches(*of_words[:, lexicon.heads[phrases], np.arange(len(phrases))])
        # A bit for each word of the question that has the stem.
        bits = (np.uint64(1) << np.arange(self._size, dtype=np.uint64))[:, None]
        stems = ((WordMatches(*by_word).same_stem > 0) * bits).sum(0)[places]
        length, stems_found = np.count_nonzero(listed, 0), BestMatches(*sums).stem
        of_head = WordMatches(*met[lexicon.heads[phrases], np.arange(len(phrases))].T)
        of_any = WordMatches(*matches.T[:-1])
        is_head, is_asked, before_a_noun = self._parts
        features = PhraseFeatures(
            head_cosine=head.cosine,
            head_cosine_anywhere=head.cosine_anywhere,
            head_stem_anywhere=head.stem_anywhere,
            worst_word=((1 - BestMatches(*of_words).cosine) * weights).max(0),
            stems_missing=(total - stems_found) / 2,
            stems_found=stems_found / 2,
            in_order=((stems[:-1] << 1) & stems[1:] > 0).sum(0) / np.maximum(length - 1, 1),
            length=length / 3,
            topic_cosine=2 * topic_cosine,
            best_word_in_context=(whole * self._free).max(0),
            head_is_asked_for=is_head @ np.maximum(of_head.cosine, of_head.same_stem),
            asked_words_found=is_asked @ np.maximum(of_any.cosine, of_any.same_stem),
            noun_follows=before_a_noun @ of_head.same_stem / (of_head.same_stem.sum(0) + 1e-6),
            ends_in_preposition=lexicon.endings[phrases, 0],
            ends_in_ed=lexicon.endings[phrases, 1],
            implied_quantity=self._topic.implied[listed].max(0),
        )
        return matches, np.array([*sums / (total + 1e-6), *features], np.float32).T, rows

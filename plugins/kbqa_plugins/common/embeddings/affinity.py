"""How like a question's words are to the labels of an outline's items."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from kbqa import console
from kbqa.cache import digest
from kbqa.interfaces import Environment, Uses
from kbqa.text import word_spans, words
from kbqa.values import Question
from kbqa_plugins.common.embeddings.lexicon import stem
from kbqa_plugins.common.embeddings.word_encoder import WordEncoder, word_encoder
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names.plain_words import GRAMMAR_WORDS
from kbqa_plugins.common.schemas.outline import Item, Outline

_VECTORS_FORMAT = 1
_STORED_FROM = 150  # Fewer texts are quicker to embed than to look after.


class Wording:
    """A question's words. A closing mark is none."""

    def __init__(self, question: Question, encoder: WordEncoder) -> None:
        text = question.text.rstrip("?.! ") or question.text
        self.words, self.places = words(text), np.array(word_spans(text)).reshape(-1, 2)
        self.stems = list(map(stem, self.words))
        self.in_context, self.vector = encoder.read(self.words)
        self.is_content = np.array([w.isalpha() and w not in GRAMMAR_WORDS for w in self.words])
        self.content = np.flatnonzero(self.is_content).tolist()
        self.matches: dict[str, np.ndarray] = {}
        """For whoever compares these words with a label, to keep the result by its text."""
        self._encoder = encoder

    @classmethod
    def of(cls, question: Question, encoder: WordEncoder) -> "Wording":
        return question.shared(encoder, lambda: cls(question, encoder))

    @cached_property
    def alone(self) -> np.ndarray:
        """[words, width]: each word out of context, and zero if it is no word of substance."""
        vectors = np.zeros_like(self.in_context)
        for row, word in zip(vectors, self.words, strict=True):
            if word.isalpha() and word not in STOP_WORDS:
                row[:] = self._encoder.vector(word)
        return vectors

    def is_rare(self, number: int) -> bool:
        return self._encoder.is_rare(self.words[number])

    def within(self, span: tuple[int, int] | None) -> np.ndarray:
        start, end = span or (0, 0)
        return np.asarray((self.places[:, 0] < end) & (self.places[:, 1] > start))


def telling_words(label: str) -> list[str]:
    """A label without its "has" and "of", unless it has nothing else."""
    listed = label.split()
    return [word for word in listed if word not in STOP_WORDS or word == "name"] or listed


class Labels:
    """The vectors of an outline's labels, and of their words."""

    outline = Uses(Outline)

    def __init__(self, env: Environment, name: str | Path) -> None:
        self.env, self._encoder = env, word_encoder(name)
        self.items = [*self.outline.classes.values(), *self.outline.relations]
        texts = {text for item in self.items for text in (item.label, item.back, *item.wordings)}
        self._words = sorted({word for text in texts for word in telling_words(text)})
        listed = [*self._words, *sorted(texts - {"", *self._words})]
        self._rows = {text: number for number, text in enumerate(listed)}
        self._vectors = self._embedded(env, name, listed)
        self.stems = {stem(word) for word in self._words}

    def _embedded(self, env: Environment, name: str | Path, texts: list[str]) -> np.ndarray:
        def embed() -> np.ndarray:
            listed = console.track(texts, "Labels") if len(texts) > 10 * _STORED_FROM else texts
            return np.array([self._encoder.vector(text) for text in listed], np.float32)

        if len(texts) < _STORED_FROM:
            return embed()
        encoder = env.cache.content_digest(name) if isinstance(name, Path) else name
        key = digest(_VECTORS_FORMAT, encoder, texts)
        folder = env.cache.folder("embed labels", key, lambda f: np.save(f / "all.npy", embed()))
        return np.asarray(np.load(folder / "all.npy"))

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors[[self._rows[text] for text in texts]]

    @cached_property
    def _layout(self) -> tuple[np.ndarray, ...]:
        """All wordings end to end: their words, where each starts, and where each item's start."""
        texts = [[t for t in (i.label, i.back, *i.wordings) if t] for i in self.items]
        flat = [telling_words(text) for listed in texts for text in listed]
        return (
            np.array([self._rows[word] for listed in flat for word in listed]),
            np.cumsum([0, *map(len, flat)]),
            np.cumsum([0, *map(len, texts)])[:-1],
            np.array([self._rows[text] for listed in texts for text in listed]),
            np.array([stem(word) for word in self._words]),
        )

    def relevance(self, wording: Wording, weights: np.ndarray) -> dict[Item, float]:
        """How well the question has each item's label. `weights` are of the question's words."""
        if not self.items:
            return {}
        word_rows, starts, item_starts, text_rows, stems = self._layout
        alike = self._vectors[: len(self._words)] @ wording.alone.T
        alike = np.maximum(alike, stems[:, None] == np.array(wording.stems))
        found = ((alike * weights).max(1).clip(0) ** 2)[word_rows]
        total, best = (f.reduceat(found, starts[:-1]) for f in (np.add, np.maximum))
        overall = (self._vectors @ wording.vector)[text_rows]
        each = 0.6 * total / (np.diff(starts) + 0.3) + 0.3 * best + 0.7 * overall
        return dict(zip(self.items, np.maximum.reduceat(each, item_starts).tolist(), strict=True))

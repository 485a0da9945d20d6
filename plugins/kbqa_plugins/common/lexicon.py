"""The schema in words and vectors, made once, and its likeness to a question."""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import snowballstemmer

from kbqa.cache import digest
from kbqa.interfaces import Environment
from kbqa.schema import Schema
from kbqa.text import word_spans, words
from kbqa.values import Context, Links, Question
from kbqa_plugins.common.cues import cued_functions
from kbqa_plugins.common.pretrained import revision_of
from kbqa_plugins.common.stop_words import STOP_WORDS, stop_words_in

PHRASE_WORDS = 6

_EMBEDDINGS_FORMAT = 1
_PREFIX_LETTERS = 4
_STOP_WORD_WEIGHT = 0.1
_SURE = 0.8
_DOUBTED = 0.45  # A name that the schema uses too stays in the question, half free.
_ASKS_FOR = {"who": "person", "whom": "person", "where": "location", "when": "date"}
_PLACEHOLDER = "something"
_stemmer = snowballstemmer.stemmer("english")


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    return str(_stemmer.stemWord(word))


def encoder_identity(name: str | Path, revision: str | None, env: Environment) -> dict[str, Any]:
    if isinstance(name, Path):
        return {"content": env.cache.content_digest(name)}
    return {"name": name, "revision": revision or revision_of(name)}


def _numbered(keys: Sequence[str]) -> dict[str, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


class Lexicon:
    """A *phrase* names a relation, a class or a subject area. Number 0 is the empty one."""

    def __init__(self, env: Environment, pretrained: str | Path, revision: str | None) -> None:
        from kbqa_plugins.common.sentence_encoder import SentenceEncoder

        self.encoder: SentenceEncoder = SentenceEncoder(pretrained, env.device, revision)
        self.identity = encoder_identity(pretrained, revision, env)
        schema = env.kb.schema
        ends = {
            c for i in schema.relations.values() for c in (i.domain, None if i.value else i.range)
        }
        listed = sorted({*schema.relations, *schema.parents, *filter(None, ends)})
        self.items = _numbered(["", *listed])
        names = [schema.own_name(item) for item in self.items]
        areas = [
            "" if item.startswith("<") else Schema().own_name(schema.domain_of(item))
            for item in self.items
        ]
        owners = [
            names[self.items[schema.relations[item].domain or ""]]
            if item in schema.relations
            else ""
            for item in self.items
        ]
        phrases = _numbered(["", *names, *areas])
        self.phrase_texts = phrases.keys()
        self.names, self.areas, self.owners = (
            np.array([phrases[text] for text in texts]) for texts in (names, areas, owners)
        )
        self.words = _numbered(["", *(word for phrase in phrases for word in phrase.split())])
        self.phrase_words = np.zeros((len(phrases), PHRASE_WORDS), dtype=np.int64)
        for row, phrase in zip(self.phrase_words, phrases, strict=True):
            kept = phrase.split()[:PHRASE_WORDS]
            row[: len(kept)] = [self.words[word] for word in kept]
        self.heads = np.array([_head(phrase.split()[:PHRASE_WORDS]) for phrase in phrases])
        self.runs = {run for phrase in phrases for run in _runs(tuple(map(stem, phrase.split())))}
        # Rarity among the schema's own names, squashed so that it means the same on any graph.
        uses = np.bincount(self.phrase_words.ravel(), minlength=len(self.words))
        self.weights = (1 - 0.6 * np.log1p(uses) / np.log(len(phrases) + 1)).astype(np.float32)
        self.weights[[word in STOP_WORDS for word in self.words]] = _STOP_WORD_WEIGHT
        self.weights[0] = 0
        self._roots = _numbered([root for word in self.words for root in _roots(word)])
        self.roots = self.roots_of(list(self.words))

        described = [f"{owner} {name}".strip() for owner, name in zip(owners, names, strict=True)]
        texts = _numbered([*self.words, *phrases, *described])
        self.vectors = self._embedded(env, list(texts))
        self.phrase_rows = np.array([texts[phrase] for phrase in phrases])
        self.item_rows = np.array([texts[text] for text in described])

    def sentence(self, question: Question) -> "Sentence":
        """The question's words as the encoder reads them, once for all components."""
        return question.shared(self, lambda: Sentence(self, question))

    def topic(self, context: Context) -> "Topic":
        """What the question is about under these links, once for all components."""
        question, links = context.question, context.links
        return question.shared((self, links), lambda: Topic(self.sentence(question), links))

    def _embedded(self, env: Environment, texts: list[str]) -> np.ndarray:
        def build(folder: Path) -> None:
            vectors = self.encoder.embed(texts)
            vectors[0] = 0
            np.save(folder / "vectors.npy", vectors)

        key = digest(_EMBEDDINGS_FORMAT, self.identity, texts)
        folder = env.cache.folder("embed schema", key, build)
        return np.asarray(np.load(folder / "vectors.npy"))

    def roots_of(self, listed: list[str]) -> np.ndarray:
        """[words, 2]: the numbers of each word's stem and first letters, or -1 if unknown."""
        return np.array([[self._roots.get(root, -1) for root in _roots(w)] for w in listed])


def _head(listed: list[str]) -> int:
    """The place of the word that says what a phrase is: "unit" in "unit of time"."""
    ends = (n for n, word in enumerate(listed) if n and word in STOP_WORDS)
    return max(next(ends, len(listed)) - 1, 0)


def _runs(stems: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (stems[start:end] for end in range(len(stems) + 1) for start in range(end))


def _roots(word: str) -> tuple[str, str]:
    return stem(word), word[:_PREFIX_LETTERS]


class Sentence:
    """A question's words, alone and in context."""

    def __init__(self, lexicon: Lexicon, question: Question) -> None:
        self.lexicon, self.text, self.stop_words = lexicon, question.text, stop_words_in(question)
        text = question.text
        self.words, self.places = words(text), np.array(word_spans(text))
        self.in_context, self.vector = lexicon.encoder.read(self.words)
        self.roots = lexicon.roots_of(self.words)
        self.is_content = np.array([w.isalnum() and w not in self.stop_words for w in self.words])

    def within(self, span: tuple[int, int] | None) -> np.ndarray:
        start, end = span or (0, 0)
        return np.asarray((self.places[:, 0] < end) & (self.places[:, 1] > start))

    def is_schema_phrase(self, span: tuple[int, int] | None) -> bool:
        inside = itertools.compress(self.words, self.within(span))
        return tuple(map(stem, inside)) in self.lexicon.runs


class Topic:
    """What a question is about, once its mentions are set aside."""

    def __init__(self, sentence: Sentence, links: Links) -> None:
        self.sentence, self.lexicon = sentence, sentence.lexicon
        self.span_chances: dict[tuple[int, int] | None, float] = {}
        texts = [link for link in links.literals if not link.value.datatype]
        for span, score in [(e.span, e.score) for e in links.entities] + [
            (t.span, t.score) for t in texts
        ]:
            self.span_chances[span] = min(1.0, self.span_chances.get(span, 0.0) + max(score, 0.0))
        self.mentioned = np.zeros(len(sentence.words), dtype=np.float32)
        for span, chance in self.span_chances.items():
            weight = chance * (_DOUBTED if sentence.is_schema_phrase(span) else 1)
            self.mentioned = np.minimum(
                1, self.mentioned + weight * sentence.within(span), dtype=np.float32
            )
        hidden = [False, *(self.mentioned > 0.5).tolist()]
        masked = [
            _PLACEHOLDER if hidden[n + 1] else word
            for n, word in enumerate(sentence.words)
            if not (hidden[n] and hidden[n + 1])
        ]
        values = [link.span for link in links.literals if link.span and link.value.datatype]
        text = sentence.text
        for start, end in sentence.places[self.mentioned > _SURE].tolist():
            text = text[:start] + "_" * (end - start) + text[end:]
        self.cued = cued_functions(text, values)
        self.cued_of_ages = cued_functions(text, values, of_ages=True)
        self.vector = self.lexicon.encoder.read(masked)[1] if any(hidden) else sentence.vector
        same_stem = self.lexicon.roots[:, :1] == sentence.roots[:, 0]
        self.likeness = self._likeness()
        likeness = np.maximum(self.likeness, same_stem) * (1 - 0.7 * self.mentioned)
        self._found = likeness.max(axis=1) ** 2

    def _likeness(self) -> np.ndarray:
        """[schema words, question words]: the cosine of the two words, each taken alone."""
        lexicon, listed = self.lexicon, [_ASKS_FOR.get(word, word) for word in self.sentence.words]
        alone = lexicon.vectors[[lexicon.words.get(word, 0) for word in listed]]
        for number, word in enumerate(listed):
            if word.isalpha() and word not in lexicon.words and self.mentioned[number] < _SURE:
                alone[number] = lexicon.encoder.word(word)
        return np.asarray(lexicon.vectors[: len(lexicon.words)] @ alone.T)

    def _coverage(self, phrases: np.ndarray) -> np.ndarray:
        listed = self.lexicon.phrase_words[phrases]
        weights = self.lexicon.weights[listed]
        return np.asarray((self._found[listed] * weights).sum(1) / (weights.sum(1) + 0.3))

    def resemblance(self, items: Sequence[str]) -> np.ndarray:
        """[items]: how like the question each class or relation is, well enough to shortlist."""
        return self.relevance(np.array([self.lexicon.items[item] for item in items], np.int64))

    def relevance(self, items: np.ndarray) -> np.ndarray:
        """`resemblance`, for the lexicon's numbers of the items."""
        lexicon = self.lexicon
        named = 0.5 * self._coverage(lexicon.names[items]) + 0.25 * self._coverage(
            lexicon.owners[items]
        )
        return np.asarray(lexicon.vectors[lexicon.item_rows[items]] @ self.vector + named)

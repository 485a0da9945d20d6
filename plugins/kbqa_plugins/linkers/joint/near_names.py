"""Finds names as people type them: in part, in the plural, or with a typo."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kbqa.text import word_spans, words
from kbqa.values import Question
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.common.english.stop_words import STOP_WORDS, acronyms_in, stop_words_in
from kbqa_plugins.common.names.surfaces import Span, unaccented

_LONGEST_MENTION = 10
_SHORTEST_WITH_TYPO = 5
_SHORTEST_WITH_TWO_TYPOS = 9
_SHORTEST_ROOT = 4
_LONGEST_ENDING = 4
_MOST_NAMES = 8


class NearMatch(NamedTuple):
    """`share` is how much of the name was typed, `spelling` how well, `rivals` how many fit."""

    key: str
    share: float
    spelling: float
    rivals: int

    @property
    def is_whole(self) -> bool:
        return math.isclose(self.share, 1)


class NearNames:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys: list[str] = []
        self._known: set[str] = set()
        self._with_stem: dict[str, set[int]] = {}
        self._by_initial: dict[str, dict[str, None]] = {}
        self._by_initials: dict[str, list[str]] = {}
        self.add(keys)

    def add(self, keys: Iterable[str]) -> None:
        new = [key for key in dict.fromkeys(keys) if key not in self._known]
        self._known.update(new)
        for number, key in enumerate(new, len(self._keys)):
            self._keys.append(key)
            initials = "".join(w[0] for w in key.split() if w.isalpha() and w not in STOP_WORDS)
            self._by_initials.setdefault(initials, []).append(key)
            for word in filter(str.isalnum, key.split()):
                self._with_stem.setdefault(stem(word), set()).add(number)
                if word.isalpha():
                    self._by_initial.setdefault(word[0], {})[word] = None

    def _weight(self, root: str) -> float:
        rarity = math.log(1 + len(self._keys) / len(self._with_stem.get(root, "1")))
        return rarity / 5 if root in STOP_WORDS or len(root) == 1 else rarity

    def _stems_for(self, word: str) -> dict[str, float]:
        """The stems that a word may stand for, with how well each is spelt."""
        found: dict[str, float] = {}
        if word.isalpha() and len(word) >= _SHORTEST_WITH_TYPO and word not in STOP_WORDS:
            known = self._by_initial.get(word[0], {})
            # Adjectives such as "egyptian" and "chinese" begin with most of the name.
            for end in range(max(_SHORTEST_ROOT, len(word) - _LONGEST_ENDING), len(word)):
                roots = (word[:end] + last for last in ("", "a", "e", "o", "y", "ia", "ay"))
                found |= {stem(root): 0.7 for root in roots if root in known}
            if word not in known:
                most = 1 + (len(word) >= _SHORTEST_WITH_TWO_TYPOS)
                near = process.extract(word, known.keys(), scorer=OSA.distance, score_cutoff=most)
                found |= {stem(other): 1 - 0.2 * edits for other, edits, _ in reversed(near)}
        return found | ({stem(word): 1.0} if stem(word) in self._with_stem else {})

    def matches(self, question: Question) -> Iterator[tuple[Span, list[NearMatch]]]:
        """Each span whose words all occur in some name, with the names that it fits best."""
        text, stop_words = question.text, stop_words_in(question)
        tokens = [
            (w, place)
            for w, place in zip(words(text), word_spans(text), strict=True)
            if w.isalnum()
        ]
        acronyms = acronyms_in(question) | (STOP_WORDS - stop_words)
        stems = [self._stems_for(word) or self._stems_for(unaccented(word)) for word, _ in tokens]
        for first, (opening, (start, _)) in enumerate(tokens):
            spelt_out = self._by_initials.get(opening, []) if opening in acronyms else []
            if spelt_out and not stems[first]:
                fits = (NearMatch(key, 1.0, 0.9, len(spelt_out)) for key in spelt_out[:_MOST_NAMES])
                yield tokens[first][1], list(fits)
            names: set[int] | None = None
            for last in range(first, min(first + _LONGEST_MENTION, len(tokens))):
                if opening in stop_words:
                    break
                having = [self._with_stem[root] for root in stems[last]]
                names = set().union(*(having if names is None else (names & h for h in having)))
                if not names:
                    break
                if tokens[last][0] not in stop_words:
                    yield (
                        (start, tokens[last][1][1]),
                        self._ranked(names, stems[first : last + 1]),
                    )

    def _ranked(self, names: set[int], stems: list[dict[str, float]]) -> list[NearMatch]:
        found = []
        for number in sorted(names, key=lambda n: (len(self._keys[n]), n))[: 4 * _MOST_NAMES]:
            key = self._keys[number]
            weights = {
                root: self._weight(root) for root in map(stem, filter(str.isalnum, key.split()))
            }
            typed = sum(w for root, w in weights.items() if any(root in r for r in stems))
            spelling = math.prod(max(r.get(root, 0.0) for root in weights) for r in stems)
            found.append(NearMatch(key, typed / sum(weights.values()), spelling, len(names)))
        return sorted(found, key=lambda match: -match.share * match.spelling)[:_MOST_NAMES]

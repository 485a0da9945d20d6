"""The words that say what kind of thing a question asks for."""

import numpy as np

from kbqa_plugins.common.embeddings.lexicon import Topic
from kbqa_plugins.common.english.stems import stem

_OPENERS = frozenset({"what", "which", "many", "name", "list", "find", "who", "whose"})
_EMPTY_NOUNS = frozenset(map(stem, "name kind sort number amount count total one".split()))
_MOST_SKIPPED = 6


def asked_about(topic: Topic) -> tuple[np.ndarray, np.ndarray]:
    """[words]: the first noun phrase after "which" or the like; and its last noun."""
    sentence, heads = topic.sentence, topic.lexicon.class_heads
    words, stems = sentence.words, list(map(stem, sentence.words))
    is_free = (sentence.is_content & (topic.mentioned < 0.5)).tolist()
    start = next((n + 1 for n, word in enumerate(words) if word in _OPENERS), 0)
    within = range(start, min(start + _MOST_SKIPPED, len(words)))
    first = next((n for n in within if is_free[n] and stems[n] not in _EMPTY_NOUNS), len(words))
    last = first
    for number in range(first + 1, len(words)):
        is_plural = words[number - 1].endswith("s") and not words[number - 1].endswith("ss")
        if not is_free[number] or is_plural or words[number].endswith("ed"):
            break
        if stems[number] in heads:
            last = number
    places = np.arange(len(words))
    return (first <= places) & (places <= last), places == last

"""The stems of words, and the words of a label that are worth comparing."""

from functools import lru_cache

import snowballstemmer

from kbqa_plugins.common.english.stop_words import STOP_WORDS

_stemmer = snowballstemmer.stemmer("english")


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    return str(_stemmer.stemWord(word))


def telling_words(label: str) -> list[str]:
    """A label without its "has" and "of", unless it has nothing else."""
    listed = label.split()
    return [word for word in listed if word not in STOP_WORDS or word == "name"] or listed

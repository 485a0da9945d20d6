"""What is known of an English word by itself: its parts of speech, its forms and its senses."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import lemminflect
import yaml

from kbqa_plugins.common.english.stems import stem

_WORDS_KEPT = 1 << 16


class WordSense(NamedTuple):
    family: str
    """Its heading in senses.yaml, such as `places`."""
    name: str
    """Its first noun."""


class Term(NamedTuple):
    """A word, or two that make one, such as "zip code"."""

    text: str
    lemmas: Mapping[str, tuple[str, ...]]
    """By part of speech: NOUN, VERB, ADJ or ADV. Empty for a word that is not English."""
    bases: frozenset[str]
    """Itself and its lemmas."""
    stems: frozenset[str]
    names: frozenset[WordSense]
    """The senses of which it is a noun."""
    speaks_of: frozenset[WordSense]
    """Those of which it is another word, as "heavy" is of weight."""


@cache
def _senses() -> tuple[dict[str, set[WordSense]], dict[str, set[WordSense]]]:
    text = files(__package__).joinpath("senses.yaml").read_text(encoding="utf-8")
    nouns: dict[str, set[WordSense]] = defaultdict(set)
    others: dict[str, set[WordSense]] = defaultdict(set)
    for family, lines in yaml.safe_load(text).items():
        for line in lines:
            own, other = (half.split() for half in line.split("|"))
            for table, listed in ((nouns, own), (others, other)):
                for word in listed:
                    table[word.replace("_", " ")].add(WordSense(family, own[0]))
    return dict(nouns), dict(others)


@lru_cache(_WORDS_KEPT)
def senses_starting(start: str) -> frozenset[WordSense]:
    """What a label such as "sal" or "temp" may be short for."""
    nouns = _senses()[0]
    return frozenset(sense for noun in nouns if noun.startswith(start) for sense in nouns[noun])


@lru_cache(_WORDS_KEPT)
def term(text: str) -> Term:
    *before, last = text.split()
    lemmas = lemminflect.getAllLemmas(last)
    endings = {last, *(lemma for listed in lemmas.values() for lemma in listed)}
    if not lemmas and len(last) > 2:
        endings.add(last.removesuffix("s"))
    bases = frozenset(" ".join((*before, ending)) for ending in endings)
    spellings = {*bases, f"{text}s"} - {"units"} | {text}
    names, speaks_of = (
        frozenset(sense for spelling in spellings for sense in table.get(spelling, ()))
        for table in _senses()
    )
    stems = frozenset(stem(base.replace(" ", "")) for base in bases)
    return Term(text, {} if before else lemmas, bases, stems, names, speaks_of)

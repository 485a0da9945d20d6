"""Words attach to the nearest phrase that can take them, and parentheses close a phrase."""

from collections.abc import Sequence
from typing import NamedTuple

from kbqa.reading.english import Word, indefinite
from kbqa.reading.glossary import THING


class Said(NamedTuple):
    """A stretch of a reading."""

    text: str
    """As it stands when nothing follows."""
    closed: str
    """As it stands before more words, none of which may attach inside it."""

    def after(self, words: str) -> "Said":
        return Said(words + self.text, words + self.closed)


def plain(text: str) -> Said:
    """Words to which nothing can attach."""
    return Said(text, text)


def open_ended(text: str) -> Said:
    return Said(text, f"({text})")


def joined(parts: Sequence[Said], word: str) -> Said:
    return parts[-1].after("".join(f"{part.closed} {word} " for part in parts[:-1]))


class Style(NamedTuple):
    """What comes before a phrase's noun, and its number."""

    lead: str
    plural: bool

    def of(self, noun: Word) -> str:
        if self == ONE:
            return "something" if noun == THING else indefinite(noun.one)
        return self.lead + noun.by_number(self.plural)


THE, BARE = Style("the ", plural=True), Style("", plural=True)
ONE, EACH = Style("a ", plural=False), Style("each ", plural=False)

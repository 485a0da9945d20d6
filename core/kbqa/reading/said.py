"""Words attach to the nearest phrase that can take them, and parentheses close a phrase."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbqa.reading.english import Word, indefinite, listing
from kbqa.reading.glossary import THING

_TAKES_NO_ARTICLE = re.compile(
    r'[-\d("]|(the|that|those|this) |(today|yesterday|tomorrow|(last|next) \w+) \(\d'
)


class Said(NamedTuple):
    """A stretch of a reading."""

    text: str
    """As it stands when nothing follows."""
    closed: str
    """As it stands before more words, none of which may attach inside it."""
    is_flat: bool = True
    """Whether only a further clause could attach inside it, and not "and the …" or "or the …"."""

    @property
    def is_closed(self) -> bool:
        return self.text == self.closed

    @property
    def listed(self) -> str:
        """As it stands before another noun phrase."""
        return self.text if self.is_flat else self.closed

    def after(self, words: str) -> "Said":
        return Said(words + self.text, words + self.closed, self.is_flat)

    def determined(self, article: str = "the ") -> "Said":
        """After an article, unless it starts with something that takes none."""
        return self if _TAKES_NO_ARTICLE.match(self.text) else self.after(article)

    def without(self, words: str) -> "Said":
        return Said(self.text.removeprefix(words), self.closed.removeprefix(words), self.is_flat)


def plain(text: str) -> Said:
    """Words to which nothing can attach."""
    return Said(text, text)


def open_ended(text: str) -> Said:
    return Said(text, f"({text})", is_flat=False)


def modified(noun: str, clauses: Said) -> Said:
    """A noun and its clauses. Only the clauses need parentheses."""
    return Said(f"{noun} {clauses.text}", f"{noun} ({clauses.text})", clauses.is_closed)


def joined(parts: Sequence[Said], word: str) -> Said:
    return parts[-1].after("".join(f"{part.closed} {word} " for part in parts[:-1]))


def cells(parts: Sequence[Said]) -> str:
    """A semicolon stands nowhere else, so it closes whatever is before it."""
    texts = [part.text for part in parts]
    is_simple = all(part.is_closed for part in parts[:-1])
    return listing(texts) if is_simple else f"{'; '.join(texts[:-1])}; and {texts[-1]}"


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
NO = Style("no ", plural=False)

"""Whether a label is a noun or a verb, and its singular and plural."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import inflection


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PREPOSITIONS = _listed(
    "about after against as at before by during for from in into near of on over per than "
    "through to under upon via with within"
)
# Verbs that are seldom plural nouns. Before a final preposition, any word in -s may be a verb.
_VERBS = _listed(
    "adjoins admires advises affects applies attends belongs borders buys causes cites connects "
    "contains covers creates crosses depends depicts describes directs eats employs extends "
    "follows governs has holds implements includes inhabits inhibits knows leads likes loves "
    "makes manages mentions operates owns participates performs plays precedes produces provides "
    "publishes replaces represents requires sells serves speaks succeeds supervises supports "
    "takes teaches treats undergoes uses writes"
)
_PARTICIPLES = _listed(
    "born bought built drawn found given held known led made run seen shown sold spoken sung "
    "taken taught won written"
)
_PAST_TENSES = _listed("bought built drew held led made sang sold taught won wrote")
_UNCHANGING = _listed(
    "aircraft data economics electronics equipment evidence feedback furniture gas hardware lens "
    "media music news offspring personnel physics research sheep software spacecraft staff weather"
)
_COUNTED = _listed(
    "adults bathrooms bedrooms beds children credits employees episodes floors goals hours "
    "inhabitants injuries laps members pages passengers points residents rooms seats students "
    "visitors votes wins"
)
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}
_VOWEL_SOUND = re.compile(r"['\"]?(?!uni|us[aeu]|uti|eu|one\b)([aeiou]|hour|hono|heir)")
_NO_PLURAL_ENDING = re.compile(r"\d|^(?!id$)..?$|^[^aeiouy]+$|[^e]ed$|able$|standing$|[^\x00-\x7f]")


class Word(NamedTuple):
    """A noun or a verb, as it stands with one thing and with many."""

    one: str
    many: str

    def by_number(self, plural: bool) -> str:
        return self.many if plural else self.one

    def around(self, before: str, after: str = "") -> "Word":
        return Word(before + self.one + after, before + self.many + after)


BE = Word("is", "are")


class Label(NamedTuple):
    """How a relation is said: "whose author is", or with a verb, "that works for"."""

    noun: Word
    is_plural: bool = False
    verb: Word | None = None

    @property
    def written(self) -> str:
        """The noun in the number that the graph gives it."""
        return self.noun.by_number(self.is_plural)

    def qualified(self, note: str) -> "Label":
        verb = self.verb and self.verb.around("", note)
        return Label(self.noun.around("", note), self.is_plural, verb)


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    if word in _UNCHANGING or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return _IRREGULAR.get(word, word)
    if word.endswith(("uses", "ives")) and not word.endswith(("ouses", "auses", "wives", "nives")):
        return word[:-2] if word.endswith("uses") and len(word) > 4 else word[:-1]
    return inflection.singularize(word) if len(word) > 2 else word


@lru_cache(maxsize=20_000)
def _plural(word: str) -> str:
    if word in _UNCHANGING or singular(word) != word or _NO_PLURAL_ENDING.search(word):
        return word
    if word.endswith("us") or word in ("echo", "hero", "potato", "volcano"):
        return word + "es"
    # The library is slow, and takes "quota" for Latin and "human" for a kind of man.
    is_regular = word[-1] in "abcgklmprtw" or word in ("human", "german", "roman")
    return word + "s" if is_regular else inflection.pluralize(word)


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (len(word) > 4 and bool(re.search("[^e]ed$", word)))


def _head(words: Sequence[str]) -> int:
    """Where the word is that takes the plural: "units of density", "games developed"."""
    end = next((n for n, word in enumerate(words) if n and word in _PREPOSITIONS), len(words))
    return end - 2 if end > 1 and _is_participle(words[end - 1]) else end - 1


def _changed(words: Sequence[str], place: int, change: Callable[[str], str]) -> str:
    return " ".join([*words[:place], change(words[place]), *words[place + 1 :]])


def _noun(words: Sequence[str]) -> Label:
    head = _head(words)
    noun = Word(_changed(words, head, singular), _changed(words, head, _plural))
    return Label(noun, is_plural=noun.one != " ".join(words))


def _bare_verb(word: str) -> str:
    if word == "has":
        return "have"
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=[xo])es$|s$", "", re.sub(r"(?<=..)ies$", "y", word))


def _verb(words: Sequence[str]) -> Word | None:
    # With its "the", "is the capital of" would read as the noun "capital" does backwards.
    words = [word for word in words if word != "the"] or words
    first, text = words[0], " ".join(words)
    if first in ("is", "are", "was", "were") and len(words) > 1:
        return BE.around("", text.removeprefix(first))
    if words[1:] == ["of"] and first in ("consists", "approves", "disposes"):
        return Word(text, _changed(words, 0, _bare_verb))
    is_open = words[-1] in _PREPOSITIONS
    is_in_s = first.endswith("s") and not first.endswith(("ss", "us", "is"))
    is_passive = words[-1] in ("of", "by") or any(map(_is_participle, words))
    if (first in _VERBS and "of" not in words[:2]) or (is_open and is_in_s and not is_passive):
        return Word(text, _changed(words, 0, _bare_verb))
    if is_open:
        return BE.around("", f" {text}")
    if len(words) == 1 and (first in _PAST_TENSES or re.fullmatch(".{2,}[^e]ed", first)):
        return Word(text, text)
    return None


def class_noun(text: str) -> Word:
    """A table that links others may be named by a verb, and its rows are "records"."""
    words = text.split()
    if words[0] in _VERBS or words[-1] in _PREPOSITIONS or "and" in words:
        return Word(f"'{text}' record", f"'{text}' records")
    return _noun(words).noun


def relation_label(text: str, kind: str) -> Label:
    """A label as a noun or a verb. `kind` is that of the values, and empty if they are things."""
    words = text.split()
    if len(words) > 1 and words[0] == "has" and kind != "boolean":
        words = words[2:] if words[1] in ("a", "an") and len(words) > 2 else words[1:]
    # A reading uses these words itself, as in "the books by Austen".
    if not kind and sound(text) in ("by", "of", "with", "among"):
        return Label(Word(f"'{text}' link", f"'{text}' links"))
    verb, quoted = _verb(words), f"'{' '.join(words)}'"
    if not kind:
        return Label(Word(f"{quoted} link", f"{quoted} links"), verb=verb) if verb else _noun(words)
    if verb and words[0] == "date":
        return Label(Word(text, text))
    if verb or words[0] == "has":
        return Label(Word("", "s").around(f"{quoted} {'date' if kind == 'date' else 'value'}"))
    label = _noun(words)
    # One value of "credits" is not "a credit".
    return Label(Word(label.written, label.written), True) if label.is_plural else label


def as_count(text: str) -> str:
    """A whole number that is called "pages" is a number of pages."""
    return f"number of {text}" if text in _COUNTED else text


def without_key(text: str, target: str) -> str:
    """A link that is named after a key, such as "department code", is named after its target."""
    *rest, last = text.split()
    targets = sound(target).split()
    if last == "id":
        return " ".join(rest or targets) or text
    if (
        not rest
        and last.endswith("id")
        and len(last) > 4
        and "".join(targets).startswith(last[:-2])
    ):
        return " ".join(targets)
    is_key = last in ("code", "key", "name", "no", "num", "number") and last not in targets
    if is_key and not rest:
        return " ".join(targets) or text
    return " ".join(rest) if is_key and rest[-1] in targets else text


def sound(text: str) -> str:
    """The same for labels that could come to read alike, such as "hasPart" and "parts"."""
    words = [word for word in text.split() if word not in ("has", "is", "are", "was", "were")]
    return " ".join(singular(word) for word in words if word not in ("a", "an", "the"))


def indefinite(noun: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def spelt(count: int) -> str:
    small = "zero one two three four five six seven eight nine ten".split()
    return small[count] if count < len(small) else str(count)


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))

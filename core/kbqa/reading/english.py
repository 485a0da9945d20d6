"""English words: their singular and plural, and the parts of speech that they can be."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import inflection


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = listed(
    "about after against as at before by during for from in into near of on over per than "
    "through to under upon via with within"
)
_MASS_NOUNS = listed(
    "data economics electronics equipment evidence feedback furniture hardware info information "
    "music news physics politics research software weather"
)
_UNCHANGING = _MASS_NOUNS | listed("aircraft gas media offspring personnel sheep spacecraft staff")
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}
_IRREGULAR |= {"criteria": "criterion", "alumni": "alumnus", "lenses": "lens"}
_PLURALS = {one: many for many, one in _IRREGULAR.items()} | {"id": "ids", "lens": "lenses"}
_VOWEL_SOUND = re.compile(r"['\"]?(?!uni|us[aeu]|uti|eu|one\b)([aeiou]|hour|hono|heir)")
_NO_PLURAL_ENDING = re.compile(r"\d|^..?$|^[^aeiouy]+$|[^e]ed$|able$|standing$|[^\x00-\x7f]")
_PLURAL_OF_Y = re.compile("(it|og|r|c|ph|om|et|nt|an|p[pa]l)ies$")
_SHORTEST_PART = 4  # letters
_REMEMBERED = 20_000


class Word(NamedTuple):
    """A noun or a verb, as it stands with one thing and with many."""

    one: str
    many: str

    def by_number(self, plural: bool) -> str:
        return self.many if plural else self.one

    def around(self, before: str, after: str = "") -> "Word":
        return Word(before + self.one + after, before + self.many + after)


BE, HAVE = Word("is", "are"), Word("has", "have")


@lru_cache(maxsize=_REMEMBERED)
def parts_of_speech(word: str) -> frozenset[str]:
    """Such as NOUN, VERB and ADJ. Empty for a word that the dictionary lacks."""
    import lemminflect  # It takes a third of a second to load.

    return frozenset(lemminflect.getAllLemmas(word))


@lru_cache(maxsize=_REMEMBERED)
def singular(word: str) -> str:
    if word in _IRREGULAR or word in _UNCHANGING or word in _PLURALS or not word.endswith("s"):
        return _IRREGULAR.get(word, word)
    if word.endswith(("ss", "us", "is")):
        return word
    if word.endswith(("uses", "ives")) and not word.endswith(("ouses", "auses", "wives", "nives")):
        return word[:-2] if word.endswith("uses") and len(word) > 4 else word[:-1]
    if word.endswith("ies") and not _PLURAL_OF_Y.search(word):
        is_of_y = parts_of_speech(word[:-3] + "y") and not parts_of_speech(word[:-1])
        return inflection.singularize(word) if is_of_y else word[:-1]
    return inflection.singularize(word) if len(word) > 2 else word


@lru_cache(maxsize=_REMEMBERED)
def plural(word: str) -> str:
    import lemminflect

    if word in _PLURALS:
        return _PLURALS[word]
    if word in _UNCHANGING or singular(word) != word or _NO_PLURAL_ENDING.search(word):
        return word
    # A word that the dictionary lacks goes as its last part does: superhero, salesperson.
    for start in range(max(len(word) - _SHORTEST_PART, 0) + 1):
        known = lemminflect.getAllInflections(word[start:], "NOUN").get("NNS", ())
        known = [form for form in known if form != word[start:]]
        if found := _PLURALS.get(word[start:]) or next(iter(known), ""):
            return word[:start] + found
    return str(lemminflect.getAllInflectionsOOV(word, "NOUN")["NNS"][0])


def is_uncountable(word: str) -> bool:
    """As "weather" and "scoring" are, and "building" is not."""
    import lemminflect

    is_gerund = word.endswith("ing") and "VERB" in parts_of_speech(word)
    plurals = lemminflect.getAllInflections(word, "NOUN").get("NNS", ()) if is_gerund else ()
    return word in _MASS_NOUNS or (is_gerund and plurals[:1] != (f"{word}s",))


def indefinite(noun: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def spelt(count: int) -> str:
    small = "zero one two three four five six seven eight nine ten".split()
    return small[count] if count < len(small) else str(count)


def ordinal(place: int) -> str:
    small = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
    return small[place - 1] if place <= len(small) else inflection.ordinalize(place)


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))

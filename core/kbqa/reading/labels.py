"""The labels of classes and relations, as databases spell them, made into nouns and verbs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kbqa.reading.english import (
    BE,
    HAVE,
    PREPOSITIONS,
    Word,
    indefinite,
    is_uncountable,
    listed,
    parts_of_speech,
    plural,
    singular,
)

# Verbs that are seldom plural nouns. Before a final preposition, any word in -s may be a verb.
_VERBS = listed(
    "adjoins admires advises affects applies attends belongs borders buys causes cites connects "
    "contains covers creates crosses depends depicts describes directs eats employs encompasses "
    "extends follows governs has holds implements includes inhabits inhibits knows leads likes "
    "loves makes manages mentions operates owns participates performs plays precedes produces "
    "provides publishes replaces represents requires sells serves speaks succeeds supervises "
    "supports takes teaches treats undergoes uses writes"
)
_PARTICIPLES = listed(
    "born bought built drawn found given held known led made run seen shown sold spoken sung "
    "taken taught won written"
)
_PAST_TENSES = listed("bought built drew held led made sang sold taught won wrote")
# A row of "movie crew" is no crew.
_RECORDS = listed("cast crew half history misc month post stats year")
_QUALITIES = ("tality", "arity", "culture", "dence", "flation", "ness", "ployment")
_AFTER_A_NOUN = listed("active available each")
_STATES = listed(
    "active inactive archived cancelled deleted disabled discontinued enabled verified"
)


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

    def repeated(self) -> "Label":
        """For one or more steps along the relation."""
        verbs = (re.sub("^((is|are) )?", r"\1directly or indirectly ", v) for v in self.verb or ())
        verb = self.verb and Word(*verbs)
        return Label(self.noun.around("direct or indirect "), self.is_plural, verb)


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (len(word) > 4 and bool(re.search("[^e]ed$", word)))


def _head(words: Sequence[str]) -> int:
    """Where the word is that takes the plural: "units of density", "games developed"."""
    end = next((n for n, word in enumerate(words) if n and word in PREPOSITIONS), len(words))
    follows = is_participle(words[end - 1]) or words[end - 1] in _AFTER_A_NOUN
    return end - 2 if end > 1 and follows else end - 1


def _changed(words: Sequence[str], place: int, change: Callable[[str], str]) -> str:
    return " ".join([*words[:place], change(words[place]), *words[place + 1 :]])


def _noun(words: Sequence[str]) -> Label:
    head = _head(words)
    noun = Word(_changed(words, head, singular), _changed(words, head, plural))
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
    is_open = words[-1] in PREPOSITIONS
    is_in_s = first.endswith("s") and not first.endswith(("ss", "us", "is"))
    is_passive = words[-1] in ("of", "by") or any(map(is_participle, words))
    if (first in _VERBS and "of" not in words[:2]) or (is_open and is_in_s and not is_passive):
        return Word(text, _changed(words, 0, _bare_verb))
    if is_open:
        return BE.around("", f" {text}")
    if len(words) == 1 and (first in _PAST_TENSES or re.fullmatch(".{2,}[^e]ed", first)):
        return Word(text, text)
    return None


def is_adjective(text: str) -> bool:
    """As "overdue" and "churned" are."""
    parts = parts_of_speech(text)
    return " " not in text and (is_participle(text) or ("ADJ" in parts and "NOUN" not in parts))


def _is_no_noun(text: str) -> bool:
    """A table that links others may be named by a verb, or as "singer in concert" is."""
    first, *rest = words = text.split()
    is_between = singular(first) == first and not {"in", "on", "vs"}.isdisjoint(rest)
    is_alone = not rest and (is_participle(first) or parts_of_speech(first) == {"VERB"})
    is_verb = first in _VERBS or is_alone or (first == "is" and bool(rest))
    return is_verb or is_between or "and" in rest or "with" in rest or words[-1] in PREPOSITIONS


def class_noun(text: str) -> Word:
    """The rows of a table whose name is no noun are "records"."""
    if _is_no_noun(text):
        return Word(f"'{text}' record", f"'{text}' records")
    words = text.split()
    head = words[_head(words)]
    is_code = len(head) <= 3 and not parts_of_speech(head)
    if is_uncountable(head) or is_code or (words[1:] and head in _RECORDS):
        return Word(f"{text} record", f"{text} records")
    return _noun([*words, "member"] if words[-1] == "staff" else words).noun


def relation_label(text: str, kind: str) -> Label:
    """A label as a noun or a verb. `kind` is that of the values, and empty if they are things."""
    words = text.split()
    if kind == "boolean" or (kind and words[0] == "is" and words[1:]):
        return Label(Word("", "s").around(f"'{text}' flag"))
    if len(words) > 1 and words[0] == "has":
        words = words[2:] if words[1] in ("a", "an") and len(words) > 2 else words[1:]
    # A reading uses these words itself, as in "the books by Austen".
    if not kind and sound(text) in ("by", "of", "with", "among"):
        return Label(Word(f"'{text}' link", f"'{text}' links"))
    verb, quoted = _verb(words), f"'{' '.join(words)}'"
    if verb and words[0] in ("date", "time"):
        return Label(Word(text, text))
    if not kind:
        return Label(Word(f"{quoted} link", f"{quoted} links"), verb=verb) if verb else _noun(words)
    if verb or words[0] == "has" or text in _STATES or text in _PARTICIPLES:
        return Label(Word("", "s").around(f"{quoted} {'date' if kind == 'date' else 'value'}"))
    label, head = _noun(words), words[_head(words)]
    # One value of "credits" is not "a credit", and "gdp" and "date order placed" have no plural.
    is_noun = head in ("id", "email") or "NOUN" in parts_of_speech(head)
    is_noun = is_noun and not head.endswith(_QUALITIES)
    is_noun = is_noun and not text.startswith(("number of ", "percentage of "))
    if label.is_plural or not is_noun or (words[0] in ("date", "year") and words[0] != head):
        return Label(Word(label.written, label.written), label.is_plural)
    return label


def flag_verbs(text: str, kind: str) -> tuple[Word, Word] | None:
    """What a flag says when it is not set and when it is: "is not active", "is active"."""
    first, _, rest = text.partition(" ")
    if rest and first == "has":
        last = rest.split()[-1]
        is_one = singular(last) == last and not is_uncountable(last)
        thing = f" {indefinite(rest) if is_one and 'NOUN' in parts_of_speech(last) else rest}"
        return Word("does not have", "do not have").around("", thing), HAVE.around("", thing)
    if rest and first == "can":
        return Word(f"cannot {rest}", f"cannot {rest}"), Word(text, text)
    is_state = text in _STATES or (kind == "boolean" and not rest and is_participle(text))
    state = rest if first == "is" else text * is_state
    return (BE.around("", f" not {state}"), BE.around("", f" {state}")) if state else None


def sound(text: str) -> str:
    """The same for labels that could come to read alike, such as "hasPart" and "parts"."""
    words = [word for word in text.split() if word not in ("has", "is", "are", "was", "were")]
    kept = [word for word in words[:-1] if word not in ("a", "an", "the")] + words[-1:]
    return " ".join(map(singular, kept))

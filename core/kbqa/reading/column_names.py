"""The names of columns and tables, with what a database adds or leaves out put right."""

import re

from kbqa.reading.english import PREPOSITIONS, listed, parts_of_speech, singular
from kbqa.reading.labels import is_participle, sound

_AMOUNTS = listed(
    "assets costs earnings expenses fees funds liabilities proceeds profits receipts revenues "
    "sales savings taxes wages winnings"
)
_ABBREVIATIONS = {
    "addr": "address",
    "amt": "amount",
    "avg": "average",
    "cust": "customer",
    "dept": "department",
    "desc": "description",
    "dest": "destination",
    "emp": "employee",
    "fname": "first name",
    "lname": "last name",
    "num": "number",
    "pct": "percentage",
    "qty": "quantity",
}
_SHORT_WORDS = listed("has id is max min no") | PREPOSITIONS
_KEYS = ("code", "key", "name", "no", "number")


def spelt_out(text: str) -> str:
    """With common abbreviations in full, so that "num pages" is "number of pages"."""
    text = re.sub(r"^no of ", "number of ", text)
    first, *rest = " ".join(_ABBREVIATIONS.get(word, word) for word in text.split()).split()
    is_count = first in ("number", "percentage") and rest and singular(rest[-1]) != rest[-1]
    return " ".join([first, *["of"] * bool(is_count and rest[0] != "of"), *rest])


def as_initials(text: str) -> str:
    """A label such as "gdp" or "post w" in the capitals that show it to be no word."""
    *rest, last = text.split()
    is_short = len(last) <= 3 or not re.search("[aeiouy]", last)
    is_word = last in _SHORT_WORDS or not re.fullmatch("[a-z]+", last)
    if is_word or not (len(last) == 1 or (is_short and not rest and not parts_of_speech(last))):
        return text
    return " ".join(word.upper() if len(word) == 1 else word for word in (*rest, last.upper()))


def as_count(text: str) -> str:
    """A whole number that is called "pages" is a number of pages."""
    is_counted = text.isalpha() and len(text) > 3 and singular(text) != text
    return f"number of {text}" if is_counted and text not in _AMOUNTS else text


def without_key(text: str, target: str) -> str:
    """A link that is named after a key, such as "department code", is named after its target."""
    *rest, last = words = text.split()
    targets = sound(target).split()
    if rest[:1] in (["in"], ["at"], ["on"], ["of"], ["for"]) and words[1:] == targets:
        return " ".join(targets)
    named = rest if last == "id" else words
    if named[1:] == ["by", *targets] and is_participle(named[0]):
        return f"{named[0]} by"
    if last == "id":
        return " ".join(rest or targets) or text
    if "id" in words:
        return " ".join(word for word in words if word != "id")
    if not rest and last.endswith("id") and last[4:] and "".join(targets).startswith(last[:-2]):
        return " ".join(targets)
    is_key = last in _KEYS and last not in targets
    if is_key and not rest:
        return " ".join(targets) or text
    return " ".join(rest) if is_key and rest[-1] in targets else text


def is_cryptic(text: str) -> bool:
    """Whether the label of a link says nothing of what it leads to, as "tm" and "cname" do."""
    is_shorthand = len(text) <= 4 or text.endswith(("id", "name", "no", "code", "num"))
    is_unknown = " " not in text and is_shorthand and (len(text) < 3 or not parts_of_speech(text))
    return is_unknown and text not in PREPOSITIONS


def without_owner(text: str, owner: str) -> str:
    """A label less the name of its class. Empty if it is only that name."""
    words, owners = text.split(), sound(owner).split()
    before, _, after = text.rpartition(" of ")
    if sound(after).split() == owners and before not in ("", "number", "count"):
        return before
    for start in range(len(owners)):
        if [singular(word) for word in words[: len(owners) - start]] == owners[start:]:
            rest = words[len(owners) - start :]
            # "The number of an invoice" would pass for a count.
            is_noun = rest and rest[0] not in (*PREPOSITIONS, "number", "no", "count")
            is_noun = is_noun and not is_participle(rest[0])
            return " ".join(rest) if is_noun or (not rest and not start) else text
    return text


def for_own_name(text: str, kind: str) -> str:
    """What to call a column that has the name of its table."""
    *rest, last = text.split()
    if kind != "text":
        return text if kind == "date" else f"'{text}' value"
    if rest and last in ("category", "kind", "status", "type"):
        return last
    return "text" if last in ("address", "comment", "description", "message", "note") else "name"

"""Enough English grammar to turn the label of a class or a relation into phrases."""

from dataclasses import dataclass
from functools import cache

import lemminflect

from kbqa.reading import relation_label

_UNITS = frozenset("g kg mm cm m km km2 mi ft lb lbs s sec min h kw usd eur gbp pct".split())
_PERSONS = frozenset(
    "person people human agent employee staff member student patient client artist scientist "
    "musician politician celebrity athlete coach chef nurse judge pilot parent child spouse head "
    "friend alumnus faculty architect president captain".split()
)
_NOT_AGENTS = frozenset(
    "number order color water paper river chapter center letter tower quarter gender cover layer "
    "sector motor sensor computer semester identifier diameter parameter other power floor door "
    "list major minor matter weather character neighbor border flavor error beer cluster".split()
)


@dataclass(frozen=True)
class Predicate:
    """A phrase that starts with a verb in its base form, such as "be written by Ann".

    With "was", or a verb such as "write/wrote", it is always in the past.
    """

    text: str

    @property
    def parts(self) -> tuple[str, str, str]:
        """The verb, its past tense if that is given, and the rest."""
        verb, _, rest = self.text.partition(" ")
        base, _, past = verb.partition("/")
        return base, past, rest

    def said(self, many: bool) -> str:
        """As it follows a singular or a plural subject."""
        base, past, rest = self.parts
        if base in ("be", "was"):
            return f"{self.auxiliary(many)} {rest}"
        return f"{past or (base if many else _inflected(base, 'VBZ'))} {rest}"

    def auxiliary(self, many: bool) -> str:
        base, past, _ = self.parts
        forms = {"be": ("is", "are"), "was": ("was", "were")}
        return forms.get(base, ("did", "did") if past else ("does", "do"))[many]

    @property
    def bare(self) -> str:
        """What follows the auxiliary."""
        base, _, rest = self.parts
        return rest if base in ("be", "was") else f"{base} {rest}"

    @property
    def complement(self) -> str:
        """What can follow a noun without "that", if anything: "written by Ann", "costing 5"."""
        base, past, rest = self.parts
        if base in ("be", "was"):
            return rest if " " in rest and not rest.startswith(("a ", "the ")) else ""
        if base == "have":
            return f"with {rest}"
        return "" if past or base in ("lie", "see") else f"{_inflected(base, 'VBG')} {rest}"


@cache
def _inflected(verb: str, tag: str) -> str:
    return next(iter(lemminflect.getInflection(verb, tag)), verb)


@cache
def in_the_past(verb: str) -> str:
    """From "directed", "direct/directed", as a `Predicate` writes it."""
    first = verb.partition(" ")[0]
    return f"{next(iter(lemminflect.getLemma(first, 'VERB')), first)}/{verb}"


@cache
def as_verb(label: str) -> str:
    """The start of a `Predicate`: "work for" from "works for", and nothing from a noun."""
    if label in ("by", "of", "with", "among"):
        return f"be {label}"
    verb = relation_label(label, "").verb
    if verb is None:
        return ""
    if verb.one == verb.many:
        return in_the_past(verb.one)
    return f"be {verb.one.removeprefix('is ')}" if verb.one.startswith("is ") else verb.many


def plural(noun: str) -> str:
    return noun if as_verb(noun) else relation_label(noun, "").noun.many


def singular(noun: str) -> str:
    return noun if as_verb(noun) else relation_label(noun, "").noun.one


def degrees(adjective: str) -> list[str]:
    """The comparative and the superlative of "cheap/cheaper/cheapest", or of "expensive"."""
    return adjective.split("/")[1:] or [f"more {adjective}", f"most {adjective}"]


def bare(label: str) -> str:
    """A label without "has", "is" or a unit."""
    kept = label.split()
    if len(kept) > 1 and kept[0] in ("has", "is", "was", "have", "had"):
        kept = kept[1:]
    while len(kept) > 1 and kept[-1] in _UNITS:
        kept = kept[: -2 if len(kept) > 2 and kept[-2] == "in" else -1]
    return " ".join(kept)


def agent_verb(noun: str) -> str:
    """What a "manager" or an "editor" did: "managed", "edited". Empty for other nouns."""
    last = singular(noun).rpartition(" ")[2]
    is_agent = len(last) > 4 and last.endswith(("er", "or")) and last not in _NOT_AGENTS
    return f"{last[:-2]}ed" if is_agent else ""


def is_person(noun: str) -> bool:
    return bool(agent_verb(noun)) or singular(noun).rpartition(" ")[2] in _PERSONS

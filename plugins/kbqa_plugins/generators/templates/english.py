"""Enough English to turn the name of a property into phrases."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kbqa.files import read_text

PREPOSITIONS = frozenset("of in by to for at on with from as into about under over".split())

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
_VERBS = frozenset(
    "manage lead own know teach supervise employ contain include use need require produce make "
    "supply serve cover border follow precede cite like play speak write direct publish offer "
    "sell treat "
    "cause eat host operate depict mention support replace attend take orbit cross feature hold "
    "work live belong report depend flow study specialize".split()
)
_IRREGULAR_PARTICIPLES = frozenset("born made held known written taught built sold led won".split())


class Adjective(NamedTuple):
    plain: str
    more: str
    most: str


@dataclass(frozen=True)
class Concept:
    """An entry of english.yaml."""

    names: tuple[str, ...] = ()
    ask: tuple[str, ...] = ()
    have: tuple[str, ...] = ()
    do: tuple[str, ...] = ()
    high: tuple[Adjective, ...] = ()
    low: tuple[Adjective, ...] = ()


def adjective(text: str) -> Adjective:
    forms = [form.replace("-", " ") for form in text.split()]
    return Adjective(*forms) if len(forms) == 3 else Adjective(text, f"more {text}", f"most {text}")


@cache
def _concepts() -> dict[str, Concept]:
    found: dict[str, Concept] = {}
    for key, entry in yaml.safe_load(read_text(Path(__file__).with_suffix(".yaml"))).items():
        lists = {name: tuple(text.split("|")) for name, text in entry.items()}
        lists |= {end: tuple(map(adjective, lists.get(end, ()))) for end in ("high", "low")}
        concept = Concept(tuple(key.split("|")), **lists)
        for name in concept.names:
            found.setdefault(name, concept)
    return found


@cache
def _inflect() -> Any:
    import inflect  # slow to import, and only `kbqa init` needs it

    return inflect.engine()


@cache
def singular(noun: str) -> str:
    # inflect takes any word in "s" for a plural.
    is_singular = not re.search(r"\w\w$", noun) or noun.endswith(("is", "us", "as"))
    return noun if is_singular else _inflect().singular_noun(noun) or noun


@cache
def plural(noun: str) -> str:
    return _inflect().plural_noun(noun) if noun.strip() and singular(noun) == noun else noun


@cache
def base_form(verb: str) -> str:
    """The verb as it follows "they"."""
    return str(_inflect().plural_verb(verb))


def bare(label: str) -> str:
    """A label without "has", "is" or a unit."""
    kept = label.split()
    if len(kept) > 1 and kept[0] in ("has", "is", "was", "have", "had"):
        kept = kept[1:]
    while len(kept) > 1 and kept[-1] in _UNITS:
        kept = kept[: -2 if len(kept) > 2 and kept[-2] == "in" else -1]
    return " ".join(kept)


def concept_of(label: str) -> tuple[Concept, str]:
    """The concept of a label or else of its longest end or start, and the words that matched."""
    parts, concepts = label.split(), _concepts()
    for size in range(len(parts), 0, -1):
        for text in (" ".join(parts[-size:]), " ".join(parts[:size])):
            if concept := concepts.get(text) or concepts.get(singular(text)):
                return concept, text
    return Concept(), ""


def agent_verb(noun: str) -> str:
    """The stem of what a "manager" or an "editor" does; empty for other nouns."""
    last = singular(noun).rpartition(" ")[2]
    is_agent = len(last) > 4 and last.endswith(("er", "or")) and last not in _NOT_AGENTS
    return last[:-2] if is_agent else ""


def is_person(noun: str) -> bool:
    return bool(agent_verb(noun)) or singular(noun).rpartition(" ")[2] in _PERSONS


def part_of_speech(label: str) -> str:
    """A "verb" such as "works for", a "state" such as "located in", or a "noun"."""
    first, last = label.partition(" ")[0], label.rpartition(" ")[2]
    if first.endswith("s") and base_form(first) in _VERBS:
        return "verb"
    is_participle = (len(first) > 5 and first.endswith("ed")) or first in _IRREGULAR_PARTICIPLES
    if last in PREPOSITIONS:
        return "state"
    return "verb" if is_participle and first == last else "noun"

"""The ways to say that one thing is related to another. `{y}` stands for the other."""

import random
from dataclasses import dataclass, field

from kbqa.forms import Chain, Relation
from kbqa.schema import Schema
from kbqa_plugins.generators.templates import english
from kbqa_plugins.generators.templates.english import (
    Adjective,
    Concept,
    base_form,
    plural,
    singular,
)

_SAY_NOTHING = frozenset({"amount", "value", "number", "quantity", "magnitude", "numeric value"})
_FOR_DATES = Concept(
    high=tuple(map(english.adjective, ("new newer newest", "recent", "late later latest"))),
    low=tuple(map(english.adjective, ("old older oldest", "early earlier earliest"))),
)
_FOR_TIMES = Concept(high=_FOR_DATES.high[-1:], low=_FOR_DATES.low[-1:])
_ADJECTIVE_ENDINGS = {"ability": "able", "ibility": "ible", "ency": "ent", "arity": "ar"}


@dataclass
class Phrases:
    """`clauses` are said of the thing, `gaps` follow "which thing", and `asks` stand alone."""

    nouns: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    modifiers: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    asks: list[str] = field(default_factory=list)
    personal: bool = False


class Phrasebook:
    """Each call draws one wording among many."""

    def __init__(self, schema: Schema, chance: random.Random) -> None:
        self._schema, self._chance = schema, chance

    def label(self, item: str) -> str:
        return english.bare(self._schema.own_name(item)) or "thing"

    def concept(self, item: str) -> Concept:
        return english.concept_of(self.label(item))[0]

    def word(self, item: str) -> str:
        """The item's label, a part of it, or another word for it."""
        chance, label = self._chance, self.label(item)
        if (also := self._schema.wordings.get(item)) and chance.random() < 0.5:
            return english.bare(chance.choice(also).lower())
        concept, matched = english.concept_of(label)
        if concept.names and chance.random() < 0.35:
            other = chance.choice(concept.names)
            if matched == label or english.part_of_speech(other) == "noun":
                return other if chance.random() < 0.5 else label.replace(matched, other)
        parts = label.split()
        if len(parts) > 1 and english.PREPOSITIONS.isdisjoint(parts) and chance.random() < 0.25:
            return matched or parts[-1]
        return label

    def class_noun(self, name: str | None) -> str:
        word = self.word(name) if name else ""
        if name and self._chance.random() < 0.07 and self.is_personal(name):
            return "person"
        return word if english.part_of_speech(word) == "noun" or not name else self.label(name)

    def is_personal(self, name: str | None) -> bool:
        names = (name, *self._schema.parents.get(name, ())) if name else ()
        return any(english.is_person(self.label(each)) for each in names)

    def telling(self, chain: Chain) -> Chain:
        """Without a step such as "amount", which people leave unsaid."""
        return tuple(s for s in chain if self.label(s.id) not in _SAY_NOTHING) or chain

    def of_step(self, step: Relation) -> Phrases:
        """For a step from the thing to `{y}`, by the relation's name or its inverse's."""
        inverse = self._schema.inverses.get(step.id)
        ways = [step, *([Relation(inverse, not step.reverse)] if inverse else [])]
        way = self._chance.choices(ways, [3 if each.reverse else 1 for each in ways])[0]
        word, concept = self.word(way.id), self.concept(way.id)
        phrases = (_as_object if way.reverse else _as_subject)(word, concept)
        phrases.personal |= self.is_personal(self._schema.start_class(step))
        if way.reverse and self._schema.value_kind(way.flipped()) in ("integer", "float"):
            counted = word.removeprefix("number of ").removesuffix(" count")
            if counted != word or word != singular(word):
                phrases.asks += [f"how many {plural(counted)} does {{y}} have"] * 3
        return phrases

    def adjectives(self, relation: str, *, high: bool) -> tuple[Adjective, ...]:
        label, concept = self.label(relation), self.concept(relation)
        is_date = self._schema.value_kind(Relation(relation)) == "date" or "year" in label.split()
        if self._schema.value_kind(Relation(relation)) == "time":
            concept = _FOR_TIMES
        elif is_date and not concept.high:
            concept = _FOR_DATES
        derived = [
            word.removesuffix(ending) + replacement
            for word in label.split()
            for ending, replacement in _ADJECTIVE_ENDINGS.items()
            if word.endswith(ending)
        ]
        if high:
            return concept.high or tuple(map(english.adjective, derived))
        opposites = [*derived, *(a.plain for a in concept.high if a.more.startswith("more "))][:1]
        return (*concept.low, *(Adjective(a, f"less {a}", f"least {a}") for a in opposites))


def _filled(templates: tuple[str, ...]) -> list[str]:
    return [template.format(s="{y}", o="{y}") for template in templates]


def _gaps(clauses: tuple[str, ...]) -> list[str]:
    """From "works for {o}", "does {y} work for"."""
    found = []
    for clause in clauses:
        verb, _, rest = clause.partition(" ")
        if clause.endswith(("{s}", "{o}")):
            start = f"{verb} {{y}}" if verb in ("is", "was") else f"does {{y}} {base_form(verb)}"
            found.append(f"{start} {rest[:-3]}".strip())
    return found


def _as_subject(word: str, concept: Concept) -> Phrases:
    phrases = Phrases(clauses=_filled(concept.have), gaps=_gaps(concept.do))
    match english.part_of_speech(word):
        case "verb":
            phrases.clauses += [f"{word} {{y}}"] * 2
        case "state":
            phrases.clauses += [f"is {word} {{y}}"] * 2
            phrases.nouns += [f"the {word} {{y}}"] * word.endswith(" of")
        case _:
            phrases.clauses += [f"has {{y}} as {word}", f"has {word} {{y}}", f"has {word} in {{y}}"]
            phrases.modifiers += [f"whose {word} is {{y}}", f"with the {word} {{y}}"]
            phrases.modifiers += [f"in the {{y}} {word}", f"with {{y}} as their {word}"]
            phrases.gaps.append(f"is {{y}} the {word} of")
            if (verb := english.agent_verb(word)) and not concept.do:
                phrases.clauses += [f"is {verb}ed by {{y}}"] * 2
    return phrases


def _as_object(word: str, concept: Concept) -> Phrases:
    phrases = Phrases(clauses=_filled(concept.do), gaps=_gaps(concept.have))
    phrases.asks = _filled(concept.ask)
    verb, _, rest = word.partition(" ")
    match english.part_of_speech(word):
        case "verb":
            phrases.gaps += [f"does {{y}} {base_form(verb)} {rest}".strip()] * 2
        case "state":
            phrases.gaps += [f"is {{y}} {word}"] * 2
            if word.endswith("ed by"):
                phrases.clauses += [f"{word.removesuffix(' by')} {{y}}"] * 2
        case _:
            phrases.nouns += [f"the {word} of {{y}}"] * 3 + [f"{{y}}'s {word}", f"the {{y}} {word}"]
            phrases.nouns += [f"the {plural(word)} of {{y}}", f"the {word} for {{y}}"]
            phrases.asks += [f"what {word} does {{y}} have", f"what {word} is {{y}}"]
            phrases.personal = english.is_person(word)
            if (stem := english.agent_verb(word)) and not concept.do:
                phrases.clauses += [f"{stem}ed {{y}}"] * 2
    return phrases

"""The words for a graph's classes, and the ways to say that one thing is related to another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kbqa.forms import Chain, Relation
from kbqa.schema import Schema
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.generators.templates import english
from kbqa_plugins.generators.templates.choosing import Chooser
from kbqa_plugins.generators.templates.concepts import Concept, concept_of
from kbqa_plugins.generators.templates.english import Predicate, as_verb, plural, singular

_SAY_NOTHING = frozenset({"amount", "value", "number", "quantity", "magnitude", "numeric value"})
_ADJECTIVE_ENDINGS = {"ability": "able", "ibility": "ible", "ency": "ent", "arity": "ar"}


@dataclass
class RelationPhrases:
    """The ways to say what a thing is to another. The examples are for the manager of Ann."""

    nouns: list[str] = field(default_factory=list)
    """As in "Ann's manager"."""
    predicates: list[str] = field(default_factory=list)
    """As in "manage Ann", for a `Predicate`."""
    modifiers: list[str] = field(default_factory=list)
    """They follow a noun, as in "of Ann"."""
    gaps: list[str] = field(default_factory=list)
    """They follow "which person", as in "does Ann report to"."""
    asks: list[str] = field(default_factory=list)
    """Whole questions, as in "who is in charge of Ann"."""
    personal: bool = False


class Phrasebook:
    """Each call draws one wording among many."""

    def __init__(self, schema: Schema, chance: Chooser) -> None:
        self._schema, self._chance = schema, chance

    def label(self, item: str) -> str:
        return english.bare(self._schema.own_name(item)) or "thing"

    def concept(self, item: str) -> Concept:
        return concept_of(self.label(item))[0]

    def word(self, item: str) -> str:
        """The item's label, a part of it, or another word for it."""
        chance, label = self._chance, self.label(item)
        if (also := self._schema.wordings.get(item)) and chance.maybe(0.5):
            return english.bare(chance.pick(also).lower()) or label
        concept, matched = concept_of(label)
        if concept.names and chance.maybe(0.35):
            other = chance.pick(concept.names)
            if matched == label or not as_verb(other):
                return other if chance.maybe(0.5) else label.replace(matched, other)
        parts = label.split()
        if len(parts) > 1 and STOP_WORDS.isdisjoint(parts) and chance.maybe(0.25):
            return matched or parts[-1]
        return label

    def class_noun(self, name: str | None) -> str:
        if name is None:
            return "thing"
        if self._chance.maybe(0.07) and self.is_personal(name):
            return "person"
        return self.label(name) if as_verb(word := self.word(name)) else word

    def is_personal(self, name: str | None) -> bool:
        names = (name, *self._schema.parents.get(name, ())) if name else ()
        return any(english.is_person(self.label(each)) for each in names)

    def telling(self, chain: Chain) -> Chain:
        """Without a step such as "amount", which people leave unsaid."""
        return tuple(s for s in chain if self.label(s.id) not in _SAY_NOTHING) or chain

    def of_step(self, step: Relation, other: str) -> RelationPhrases:
        """For a step from a thing to the `other`, by the relation's name or its inverse's."""
        way = step
        inverse = self._schema.inverses.get(step.id)
        if inverse and self._chance.maybe(0.25 if step.reverse else 0.75):
            way = Relation(inverse, not step.reverse)
        word, concept = self.word(way.id), self.concept(way.id)
        phrases = (_as_object if way.reverse else _as_subject)(word, concept, other)
        phrases.personal |= self.is_personal(self._schema.start_class(step))
        if way.reverse and self._schema.value_kind(way.flipped()) in ("integer", "float"):
            counted = word.removeprefix("number of ").removesuffix(" count")
            if counted != word or word != singular(word):
                phrases.asks += [f"how many {plural(counted)} does {other} have"] * 3
        return phrases

    def adjectives(self, relation: str, *, high: bool) -> Sequence[str]:
        """For a high or a low value of the relation, as `degrees` takes them."""
        words, concept = self.label(relation).split(), self.concept(relation)
        kind = self._schema.value_kind(Relation(relation))
        if kind == "time":
            return ["late/later/latest" if high else "early/earlier/earliest"]
        if (kind == "date" or "year" in words) and not concept.high:
            concept = concept_of("date")[0]
        derived = [
            word.removesuffix(ending) + replacement
            for word in words
            for ending, replacement in _ADJECTIVE_ENDINGS.items()
            if word.endswith(ending)
        ]
        if high:
            return concept.high or derived
        opposites = [*derived, *(a for a in concept.high if "/" not in a)][:1]
        return [*concept.low, *(f"{a}/less {a}/least {a}" for a in opposites)]


def _filled(templates: Iterable[str], other: str) -> list[str]:
    return [template.format(other) for template in templates]


def _gaps(verbs: Iterable[str], subject: str) -> list[str]:
    """From "work for {}", "does Ann work for"."""
    predicates = (Predicate(verb.removesuffix(" {}")) for verb in verbs if verb.endswith(" {}"))
    return [f"{each.auxiliary(False)} {subject} {each.bare}" for each in predicates]


def _as_subject(word: str, concept: Concept, other: str) -> RelationPhrases:
    """For the subject of a relation that is called `word`."""
    phrases = RelationPhrases(predicates=_filled(concept.verbs, other))
    phrases.gaps = _gaps(concept.back_verbs, other)
    if verb := as_verb(word):
        phrases.predicates += [f"{verb} {other}"] * 2
        phrases.nouns += [f"the {word} {other}"] * word.endswith(" of")
        return phrases
    phrases.predicates += [f"have {other} as {word}", f"have {word} {other}"]
    phrases.predicates += [f"have {word} in {other}"]
    phrases.modifiers += [f"whose {word} is {other}", f"with the {word} {other}"]
    phrases.modifiers += [f"in the {other} {word}", f"with {other} as their {word}"]
    phrases.gaps.append(f"is {other} the {word} of")
    if (done := english.agent_verb(word)) and not concept.back_verbs:
        phrases.predicates += [f"be {done} by {other}"] * 2
    return phrases


def _as_object(word: str, concept: Concept, other: str) -> RelationPhrases:
    """For the object of a relation that is called `word`."""
    phrases = RelationPhrases(predicates=_filled(concept.back_verbs, other))
    phrases.gaps, phrases.asks = _gaps(concept.verbs, other), _filled(concept.ask, other)
    if verb := as_verb(word):
        phrases.gaps += _gaps([f"{verb} {{}}"] * 2, other)
        done = word.removesuffix(" by") if word.endswith("ed by") else ""
    else:
        phrases.nouns += [f"the {word} of {other}"] * 3 + [f"the {plural(word)} of {other}"]
        phrases.nouns += [f"{other}'s {word}", f"the {other} {word}", f"the {word} for {other}"]
        phrases.asks += [f"what {word} does {other} have", f"what {word} is {other}"]
        phrases.personal = english.is_person(word)
        done = "" if concept.back_verbs else english.agent_verb(word)
    if done:
        phrases.predicates += [f"{english.in_the_past(done)} {other}"] * 2
    return phrases

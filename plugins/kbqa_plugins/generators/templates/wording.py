"""Words a sampled group as a question."""

import random
import re
from collections.abc import Sequence
from typing import TypeVar

from kbqa.forms import Entity, Literal, Relation
from kbqa.forms.literals import DATE_TYPES
from kbqa.schema import Schema
from kbqa_plugins.generators.templates.english import base_form, plural, singular
from kbqa_plugins.generators.templates.phrases import Phrasebook, Phrases
from kbqa_plugins.generators.templates.sampling import Condition, Group, Named, Sampler

T = TypeVar("T")

_BOUNDS = {
    "gt": ("more than", "over", "above", "greater than", "higher than", "exceeding"),
    "lt": ("less than", "under", "below", "fewer than", "lower than", "smaller than"),
    "ge": ("at least", "no less than", "a minimum of", "not below"),
    "le": ("at most", "no more than", "up to", "not exceeding"),
}
_TIME_BOUNDS = {
    "gt": ("after", "later than"),
    "lt": ("before", "earlier than", "prior to"),
    "ge": ("since", "in or after"),
    "le": ("until", "in or before", "no later than"),
}
_EXTREMES = {
    "ARGMAX": ("highest", "largest", "greatest", "most", "biggest", "maximum"),
    "ARGMIN": ("lowest", "smallest", "least", "fewest", "minimum"),
}
_LOOSE_VERBS = (
    "has|uses|offers|provides|covers|handles|includes|involves|features|gets|does|takes|holds|"
    "keeps|carries|runs|serves|brings|shows|works on|works with|deals with|goes with|is linked to"
).split("|")
_LOOSE_ENDS = "use|have|offer|work in|belong to|do|cover|go to|play in|come from|get|make".split(
    "|"
)
_REQUESTS = ("list", "show me", "give me", "name", "find", "tell me", "i need", "show all", "")


class Wording:
    """Words one question, and keeps how it wrote each entity in `mentions`."""

    def __init__(
        self, schema: Schema, book: Phrasebook, sampler: Sampler, chance: random.Random
    ) -> None:
        self._schema, self._book, self._sampler, self._chance = schema, book, sampler, chance
        self.mentions: dict[str, str] = {}

    def _any(self, choices: Sequence[T]) -> T:
        return self._chance.choice(choices)

    def _maybe(self, share: float) -> bool:
        return self._chance.random() < share

    def _mention(self, named: Named, *, as_kind: bool = False) -> str:
        """As typed: whole, in part, in another order, in the plural or with a typo."""
        text = named.text
        if isinstance(named.form, Literal) and named.form.datatype:
            return text
        if self._maybe(0.7):
            text = re.sub(r" ?\(.*\)$", "", text) or text
        if self._maybe(0.7):
            text = " ".join(self._any((list, reversed))(re.split(" - |: ", text)))
        parts = text.split()
        if len(parts) > 1 and isinstance(named.form, Entity) and self._maybe(0.15):
            del parts[self._chance.randrange(len(parts))]
        if len(parts[-1]) > 5 and parts[-1].isalpha() and self._maybe(0.04):
            cut = self._chance.randrange(1, len(parts[-1]) - 1)
            parts[-1] = parts[-1][:cut] + parts[-1][cut + 1 :]
        text = " ".join(parts)
        if len(parts) < 3 and text[-1].isalpha() and self._maybe(0.6 if as_kind else 0.06):
            text = plural(text)
        if isinstance(named.form, Entity):
            self.mentions[named.form.id] = text
        return text

    def _target(self, condition: Condition) -> str:
        target = condition.target
        if isinstance(target, Group):
            return self.noun_phrase(target)
        text = self._mention(target)
        if isinstance(target.form, Literal):
            return f"in {text}" if target.form.datatype in DATE_TYPES else text
        kind = self._book.class_noun(self._schema.end_class(condition.chain[-1]))
        if kind and self._maybe(0.15):
            return self._any((f"the {text} {kind}", f"the {kind} {text}"))
        return f"the {text}" if self._maybe(0.12) else text

    def _goes_unsaid(self, condition: Condition, of_class: str | None) -> bool:
        """Whether the classes alone tell the relation, so that people need not name it."""
        target, hops = condition.target, len(condition.chain)
        if self._has_shorter_reading(condition, of_class):
            return False
        if isinstance(target, Group):
            return hops == 1 and len(self._sampler.steps_from(target.inner)) < 16
        if isinstance(target.form, Literal):
            return not target.form.datatype and hops <= 2
        if of_class is None or hops > 2:
            return False
        direct = self._sampler.ways_from(target.form, 1)[of_class]
        return (
            direct <= 1
            if hops == 1
            else not direct and self._sampler.ways_from(target.form, 2)[of_class] <= 3
        )

    def _has_shorter_reading(self, condition: Condition, of_class: str | None) -> bool:
        """Whether the chain comes to one class twice, so that a part of it could be meant."""
        schema, target = self._schema, condition.target
        stops = [{schema.end_class(s), *schema.end_classes(s)} for s in condition.chain[:-1]]
        inner = target.inner if isinstance(target, Group) else target.form
        if not isinstance(inner, Literal):
            stops.append({*self._sampler.classes_of(inner)})
        classes = [name for stop in ({of_class}, *stops) for name in stop if name]
        return len(set(classes)) < len(classes)

    def _shortened(self, condition: Condition, of_class: str | None) -> Condition:
        """Without the group in the middle, where no shorter path could be meant."""
        inner = condition.target
        if (
            of_class
            and isinstance(inner, Group)
            and len(inner.conditions) == 1
            and not inner.ranked_by
        ):
            (onward,) = inner.conditions
            whole = Condition(condition.chain + onward.chain, onward.target, onward.operator)
            if isinstance(onward.target, Named) and self._goes_unsaid(whole, of_class):
                return whole if self._maybe(0.5) else condition
        return condition

    def _phrases(self, condition: Condition, of_class: str | None) -> Phrases:
        """With the target filled in."""
        if condition.operator:
            return self._bounded(condition)
        condition = self._shortened(condition, of_class)
        chain = self._book.telling(condition.chain)
        if len(chain) > 1 and self._has_shorter_reading(condition, of_class):
            onward = Condition(chain[1:], condition.target)
            middle = Group(self._schema.end_class(chain[0]), (onward,))
            condition, chain = Condition(chain[:1], middle), chain[:1]
        step = chain[0] if not of_class or self._maybe(0.6) else chain[-1]
        phrases = self._book.of_step(step)
        if step != chain[0]:
            # These words name the node in between, so only the class says what is wanted.
            phrases = Phrases([], phrases.clauses, phrases.modifiers, phrases.gaps)
            phrases.personal = self._book.is_personal(of_class)
        unsaid = of_class and self._goes_unsaid(condition, of_class) and self._maybe(0.35)
        if unsaid or not (phrases.nouns or phrases.clauses or phrases.gaps):
            phrases = Phrases(
                clauses=[f"{self._any(_LOOSE_VERBS)} {{y}}", "is in {y}", "is from {y}"],
                modifiers=[f"{word} {{y}}" for word in ("of", "in", "from", "for", "at", "with")],
                gaps=[f"does {{y}} {self._any(_LOOSE_ENDS)}", "is {y} in", "does {y} have"],
                personal=phrases.personal,
            )
        target = self._target(condition)
        for listed in (
            phrases.nouns,
            phrases.clauses,
            phrases.modifiers,
            phrases.gaps,
            phrases.asks,
        ):
            listed[:] = [text.replace("{y}", target) for text in listed]
        return phrases

    def _measure(self, chain: tuple[Relation, ...]) -> tuple[str, str]:
        step = self._any(self._book.telling(chain))
        return step.id, self._book.word(step.id)

    def _bounded(self, condition: Condition) -> Phrases:
        assert condition.operator and isinstance(condition.target, Named)
        (relation, word), value = self._measure(condition.chain), condition.target.text
        is_time = self._schema.value_kind(condition.chain[-1]) in ("date", "time") or "year" in word
        bound = f"{self._any((_TIME_BOUNDS if is_time else _BOUNDS)[condition.operator])} {value}"
        clauses = [
            f"has a {word} {bound}",
            f"is from {bound}" if is_time else f"has {bound} {word}",
        ]
        clauses += [text.format(o=bound) for text in self._book.concept(relation).have]
        if condition.operator in ("gt", "lt"):
            adjectives = self._book.adjectives(relation, high=condition.operator == "gt")
            clauses += [f"is {adjective.more} than {value}" for adjective in adjectives]
        return Phrases(clauses=clauses, modifiers=[f"with a {word} of {bound}"])

    def _after_noun(self, phrases: Phrases) -> str:
        relative = [f"that {clause}" for clause in phrases.clauses]
        relative += [c.partition(" ")[2] for c in phrases.clauses if c.startswith(("is ", "was "))]
        relative += [f"that {gap.partition(' ')[2]}" for gap in phrases.gaps]
        return self._any(
            [*relative, *phrases.modifiers, *(f"that is {n}" for n in phrases.nouns[:1])]
        )

    def _is_kind(self, condition: Condition, of_class: str | None) -> bool:
        """Whether the target can stand before the noun, or for it: "jazz albums", "a novel"."""
        if not isinstance(condition.target, Named) or condition.operator:
            return False
        is_short = len(condition.target.text.split()) < 3 and len(condition.chain) == 1
        return (
            is_short and not condition.chain[0].reverse and self._goes_unsaid(condition, of_class)
        )

    def _described(self, group: Group, conditions: Sequence[Condition], *, many: bool) -> str:
        """A noun with its modifiers, and no article."""
        noun, before, after = self._book.class_noun(group.of_class) or "thing", [], []
        noun = plural(noun) if many else noun
        for condition in conditions:
            target = condition.target
            if self._is_kind(condition, group.of_class) and self._maybe(0.45):
                assert isinstance(target, Named)
                is_class = "type" in self._book.concept(condition.chain[0].id).names
                if noun and self._maybe(0.75 if is_class else 0.15):
                    noun = ""
                    before.append(self._mention(target, as_kind=many))
                else:
                    before.insert(0, self._mention(target))
            else:
                after.append(self._after_noun(self._phrases(condition, group.of_class)))
        return " ".join(filter(None, [*before, noun, self._any((" and ", " ")).join(after)]))

    def _extreme(self, group: Group) -> tuple[str, str]:
        """Either an adjective, or a phrase such as "the highest price"."""
        assert group.ranked_by
        operator, chain = group.ranked_by
        relation, word = self._measure(chain)
        adjectives = self._book.adjectives(relation, high=operator == "ARGMAX")
        if adjectives and self._maybe(0.7):
            return self._any(adjectives).most, ""
        if self._schema.value_kind(chain[-1]) == "date":
            return "", f"the {'latest' if operator == 'ARGMAX' else 'earliest'} {word}"
        return "", f"the {self._any(_EXTREMES[operator])} {word}"

    def noun_phrase(self, group: Group) -> str:
        if group.ranked_by:
            adjective, measure = self._extreme(group)
            described = self._described(group, group.conditions, many=False)
            return (
                f"the {adjective} {described}" if adjective else f"the {described} with {measure}"
            )
        by_relation = len(group.conditions) == 1 and self._maybe(0.6)
        if by_relation and (nouns := self._phrases(group.conditions[0], group.of_class).nouns):
            return self._any(nouns)
        described = self._described(group, group.conditions, many=self._maybe(0.5))
        return f"{self._any(('the', 'the', 'a', 'our', ''))} {described}"

    def _about(self, phrase: str, *, personal: bool) -> str:
        if self._maybe(0.3):
            return f"{self._any(_REQUESTS)} {phrase}"
        opening = "who" if personal and self._maybe(0.8) else self._any(("what", "what", "which"))
        return f"{opening} {self._any(('is', 'is', 'are', 'was'))} {phrase}"

    def question(self, group: Group) -> str:
        personal = self._book.is_personal(group.of_class)
        if group.ranked_by and self._maybe(0.4):
            adjective, measure = self._extreme(group)
            described = self._described(group, group.conditions, many=False)
            return f"which {described} {f'is the {adjective}' if adjective else f'has {measure}'}"
        if group.ranked_by or not group.conditions:
            return self._about(self.noun_phrase(group), personal=personal)
        *others, last = self._chance.sample(group.conditions, len(group.conditions))
        phrases = self._phrases(last, group.of_class)
        alone, is_value = not others, self._sampler.is_value(group)
        described = self._described(group, others, many=self._maybe(0.5))
        which = f"{self._any(('which', 'what'))} {described}"
        if alone and (not group.of_class or (phrases.personal and self._maybe(0.6))):
            which = "who" if phrases.personal else "what"
        kinds = [
            (phrases.asks * alone, 4 if len(phrases.asks) > 2 else 1),
            ([self._about(noun, personal=phrases.personal) for noun in phrases.nouns * alone], 4),
            ([f"{which} {self._agreeing(clause, which)}" for clause in phrases.clauses], 3),
            ([f"{which} {gap}" for gap in phrases.gaps], 2),
            ([""] * (not is_value), 2),
        ]
        texts, weights = zip(*((texts, weight) for texts, weight in kinds if texts), strict=True)
        chosen: str = self._any(self._chance.choices(texts, weights)[0])
        return chosen or self._about(self.noun_phrase(group), personal=phrases.personal)

    def _agreeing(self, clause: str, subject: str) -> str:
        verb, _, rest = clause.partition(" ")
        if subject == singular(subject):
            return clause
        return f"{base_form(verb)} {rest}"

    def count(self, group: Group) -> str:
        if group.conditions and self._maybe(0.5):
            *others, last = group.conditions
            phrases, things = (
                self._phrases(last, group.of_class),
                self._described(group, others, many=True),
            )
            if endings := [*phrases.gaps, *(self._agreeing(c, "things") for c in phrases.clauses)]:
                return f"how many {things} {self._any(endings)}"
        things = self._described(group, group.conditions, many=True)
        ending = self._any(("are there", "exist", "do we have", "are listed", ""))
        return self._any(
            (
                *[f"how many {things} {ending}"] * 3,
                f"count the {things}",
                f"what is the number of {things}",
            )
        )

    def plural_phrase(self, group: Group) -> str:
        return self._described(group, group.conditions, many=True)

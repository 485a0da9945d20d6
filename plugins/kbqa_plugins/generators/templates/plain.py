"""Questions of one step in the graph's own words, which can be shown to a person."""

import random

from kbqa import forms
from kbqa.forms import Entity
from kbqa.interfaces import KnowledgeBase
from kbqa.values import Example, Gold, Question
from kbqa_plugins.generators.templates.english import base_form, part_of_speech, plural
from kbqa_plugins.generators.templates.phrases import Phrasebook
from kbqa_plugins.generators.templates.sampling import (
    Condition,
    DeadEnd,
    Group,
    Named,
    Sampler,
    is_unnamed,
)

_EXTREMES = {"ARGMAX": ("highest", "latest"), "ARGMIN": ("lowest", "earliest")}
_BOUNDS = {
    "gt": ("above", "after"),
    "lt": ("below", "before"),
    "ge": ("of at least", "no earlier than"),
    "le": ("of at most", "no later than"),
}


class PlainDrawing:
    def __init__(self, kb: KnowledgeBase, seed: int) -> None:
        self._kb, self._chance = kb, random.Random(seed)
        self._label = Phrasebook(kb.schema, self._chance).label
        self._sampler = Sampler(kb, self._chance, dict.fromkeys(kb.schema.offered_relations, 1))

    def example(self) -> Example:
        sampler = self._sampler
        group = self._chance.choice(
            (
                sampler.related,
                sampler.several,
                sampler.whole_class,
                lambda: sampler.ranked(sampler.whole_class()),
                lambda: sampler.compared(sampler.whole_class()),
            )
        )()
        answers = self._kb.execute(group.form)
        if not answers or any(map(is_unnamed, answers)):
            raise DeadEnd
        text = self._worded(group, len(answers))
        form = forms.Count(group.form) if text.startswith("How many") else group.form
        return Example(Question("", f"{text}?"), Gold(form))

    def _noun(self, item: str | None) -> str:
        if item is None or part_of_speech(self._label(item)) != "noun":
            raise DeadEnd
        return self._label(item)

    def _measure(self, chain: forms.Chain, words: tuple[str, str]) -> tuple[str, str]:
        """The relation's name, and the word for a number or for a date."""
        if len(chain) > 1:
            raise DeadEnd
        is_time = self._kb.schema.value_kind(chain[0]) in ("date", "time")
        return self._noun(chain[0].id), words[is_time]

    def _worded(self, group: Group, size: int) -> str:
        if group.ranked_by:
            end, chain = group.ranked_by
            name, extreme = self._measure(chain, _EXTREMES[end])
            return f"Which {self._noun(group.of_class)} has the {extreme} {name}"
        match group.conditions:
            case ():
                return f"How many {plural(self._noun(group.of_class))} are there"
            case (Condition((step,), Named(target, text), operator),):
                if step.reverse and isinstance(target, Entity) and operator is None:
                    name = self._noun(step.id)
                    asked = f"are the {plural(name)}" if size > 1 else f"is the {name}"
                    return f"What {asked} of {text}"
                opening = self._chance.choice(("Which", "Which", "How many"))
                things = plural(self._noun(group.of_class))
                return f"{opening} {things} {self._clause(step, operator, text)}"
        raise DeadEnd

    def _clause(self, step: forms.Relation, operator: str | None, target: str) -> str:
        label = self._label(step.id)
        if operator:
            name, bound = self._measure((step,), _BOUNDS[operator])
            return f"have {'an' if name[0] in 'aeio' else 'a'} {name} {bound} {target}"
        if part_of_speech(label) == "verb":
            verb, *rest = label.split()
            return " ".join((base_form(verb), *rest, target))
        if part_of_speech(label) == "state":
            return f"are {label} {target}"
        return f"have the {label} {target}"

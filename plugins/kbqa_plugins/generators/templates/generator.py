"""The `templates` generator."""

import random
import re
from collections.abc import Callable, Iterator

from pydantic import Field

from kbqa import forms
from kbqa.errors import FormError
from kbqa.interfaces import ComponentOptions, KnowledgeBase, QuestionGenerator
from kbqa.values import Example, Gold, Question
from kbqa_plugins.generators.templates.phrases import Phrasebook
from kbqa_plugins.generators.templates.plain import PlainDrawing
from kbqa_plugins.generators.templates.sampling import DeadEnd, Group, Sampler, is_unnamed
from kbqa_plugins.generators.templates.wording import Wording

_TRIES_A_QUESTION = 12
_COUNTED = 0.1
_UNANSWERABLE = 0.09
_MOST_ANSWERS = 2000
_OPENINGS = (
    "can you tell me",
    "please tell me",
    "i want to know",
    "do you know",
    "quick question:",
)
_FILLERS = "first main current actually originally really exact official usually now".split()
_ENDINGS = "we have|in the data|right now|in total|please|today|that we know of|exactly"
# What no form can say. {a} and {b} are plural noun phrases, and {p} and {q} properties.
_BEYOND_THE_LANGUAGE = (
    "are there any {a}|do we have {a}|is there one of the {a}|does any of the {a} have a {p}",
    "do we have {a}|is there a {p} for {a}|are the {a} also {b}|do {a} exist|are there {a}",
    "what is the average {p} of {a}|what is the total {p} of {a}|sum up the {p} of {a}",
    "what is the mean {p} over all {a}|which of the {a} has the highest average {p}",
    "for each of the {a}, how many {b} are there|for every one of the {a}, list {p} and {q}",
    "how many {a} are there per {p}|per {p}, what are the {a}|group the {a} by {p}",
    "which {a} have no {p}|list {a} without a {p}|which {a} do not have any {b}|{a} except {b}",
    "what are the top 3 {a} by {p}|top five {a}|which of the {a} has the second highest {p}",
    "list all {a} sorted by {p}|rank the {a} by {p}|order the {a} by their {p}, descending",
    "give me the name, {p} and {q} of all {a}|list the {a} with their {p} and {q}",
    "what percentage of {a} are {b}|what share of {a} have a {p}|what is the ratio of {p} to {q}",
    "what is the difference in {p} between {a} and {b}|compare the {p} of {a} and {b}",
    "which {a} have a {p} greater than their {q}|which pairs of {a} have the same {p}",
    "which {p} is the most common among {a}|why do {a} have that {p}|explain the {a} to me",
    "what is the weather like|tell me a joke|what time is it|how do i boil an egg|hello there",
)


def _recipes(sampler: Sampler) -> dict[Callable[[], Group], int]:
    related, several, whole = sampler.related, sampler.several, sampler.whole_class
    return {
        related: 38,
        several: 6,
        lambda: sampler.further(related()): 12,
        lambda: sampler.further(several()): 8,
        lambda: sampler.further(sampler.further(related())): 2,
        lambda: sampler.narrowed(several()): 10,
        lambda: sampler.further(sampler.narrowed(several())): 3,
        lambda: sampler.narrowed(sampler.further(several())): 4,
        lambda: sampler.ranked(several()): 9,
        lambda: sampler.ranked(whole()): 5,
        lambda: sampler.further(sampler.ranked(several())): 6,
        lambda: sampler.further(sampler.ranked(whole())): 3,
        lambda: sampler.compared(several()): 3,
        lambda: sampler.compared(whole()): 6,
        whole: 3,
    }


class _Drawing:
    def __init__(self, kb: KnowledgeBase, seed: int) -> None:
        self._kb, self._chance = kb, random.Random(seed)
        self._book = Phrasebook(kb.schema, self._chance)
        relations = kb.schema.offered_relations
        appeal = {name: 3 if self._book.concept(name).names else 1 for name in relations}
        self._sampler = Sampler(kb, self._chance, appeal)
        self._recipes = _recipes(self._sampler)

    def _group(self) -> Group:
        recipe = self._chance.choices(list(self._recipes), list(self._recipes.values()))[0]
        for _ in range(4):
            try:
                return recipe()
            except DeadEnd:
                continue
        raise DeadEnd

    def example(self) -> Example:
        chance, kb = self._chance, self._kb
        wording = Wording(kb.schema, self._book, self._sampler, chance)
        if chance.random() < _UNANSWERABLE:
            text = self._dressed(self._unanswerable(wording))
            return Example(Question("", text), Gold(answerable=False))
        group = self._group()
        form, answers = group.form, kb.execute(group.form)
        if not answers or any(map(is_unnamed, answers)):
            raise DeadEnd
        is_countable = not (group.ranked_by or self._sampler.is_value(group))
        if is_countable and len(answers) > 1 and chance.random() < 2 * _COUNTED:
            form, text = forms.Count(form), wording.count(group)
        elif len(answers) > _MOST_ANSWERS:
            raise DeadEnd
        else:
            text = wording.question(group)
        return Example(Question("", self._dressed(text)), Gold(form, mentions=wording.mentions))

    def _unanswerable(self, wording: Wording) -> str:
        chance, sampler = self._chance, self._sampler
        groups = [chance.choice((sampler.related, *[sampler.whole_class] * 2))() for _ in range(2)]
        if any(map(sampler.is_value, groups)) or not (steps := sampler.steps_from(groups[0].inner)):
            raise DeadEnd
        a, b = map(wording.plural_phrase, groups)
        p, q = (self._book.word(chance.choice(steps).id) for _ in range(2))
        return chance.choice(chance.choice(_BEYOND_THE_LANGUAGE).split("|")).format(
            a=a, b=b, p=p, q=q
        )

    def _dressed(self, text: str) -> str:
        """With the words that people add and that change nothing."""
        chance = self._chance
        if chance.random() < 0.1:
            filler = rf"\g<0>{chance.choice(_FILLERS)} "
            text = re.sub(r"\b(the|is|was|are|does|has) ", filler, text, count=1)
        if chance.random() < 0.08:
            text = f"{chance.choice(_OPENINGS)} {text}"
        if chance.random() < 0.15:
            text = f"{text} {chance.choice(_ENDINGS.split('|'))}"
        text = re.sub(r"\b(the|a|our) the\b", "the", " ".join(text.split()))
        return text + chance.choice(("?", "?", "?", "", "."))


class Templates(QuestionGenerator):
    """Samples forms from the graph's facts, and words them in English from the schema's labels."""

    class Options(ComponentOptions):
        plain: bool = Field(False, description="One step, in the graph's own words, and no typos.")

    options: Options

    def generate(self, count: int, seed: int) -> Iterator[Example]:
        drawing = (PlainDrawing if self.options.plain else _Drawing)(self.env.kb, seed)
        seen = set[str]()
        for _ in range(count * _TRIES_A_QUESTION):
            try:
                example = drawing.example()
            except (DeadEnd, FormError):
                continue
            if example.question.original not in seen:
                seen.add(example.question.original)
                yield example
            if len(seen) == count:
                return

"""Asks a generator for questions, and deals them into train and dev."""

import itertools
from dataclasses import replace

from kbqa import console
from kbqa.config.options import Settings
from kbqa.config.parts import Part, use
from kbqa.interfaces import QuestionGenerator
from kbqa.spec import defaults
from kbqa.values import Example, Gold, Question

_DEV_SHARE = 0.06
_FEWEST_IN_A_HURRY = 20


class Generating(Settings):
    generator: Part[QuestionGenerator] = use(defaults.GENERATOR)


def generated(generator: QuestionGenerator, count: int, seed: int, seconds: float) -> list[Example]:
    """Numbered, and marked as generated whatever the generator says.

    It stops early once the graph has worked for so many `seconds`.
    """
    examples: list[Example] = []
    kb = generator.env.kb
    deadline = kb.seconds + seconds
    with console.progress("Questions", count) as advance:
        for number, example in enumerate(
            itertools.islice(generator.generate(count, seed), count), 1
        ):
            question = Question(f"generated-{number}", example.question.original)
            examples.append(Example(question, replace(example.gold or Gold(), generated=True)))
            advance(1)
            if kb.seconds > deadline and number >= _FEWEST_IN_A_HURRY:
                break
    return examples


def train_and_dev(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    held_out = max(1, round(_DEV_SHARE * len(examples)))
    dev = [example for example in examples if example.form][:held_out]
    taken = {example.question for example in dev}
    return [example for example in examples if example.question not in taken], dev

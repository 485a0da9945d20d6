"""Random choices among wordings, and among ways to go on."""

import random
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, overload

T = TypeVar("T")


class DeadEnd(Exception):
    """There is nothing to choose from, so this question cannot be finished. Draw another."""


def split(text: str) -> list[str]:
    """The choices in a text such as "over {}|more than {}"."""
    return [choice.strip() for choice in text.split("|") if choice.strip()]


class Chooser(random.Random):
    @overload
    def pick(self, options: str) -> str: ...
    @overload
    def pick(self, options: Iterable[T]) -> T: ...
    def pick(self, options: Iterable[Any]) -> Any:
        """One of the options. A text lists them between `|` signs."""
        listed = split(options) if isinstance(options, str) else list(options)
        if not listed:
            raise DeadEnd
        return self.choice(listed)

    def weighted(self, weights: Mapping[T, float]) -> T:
        if not weights:
            raise DeadEnd
        return self.choices(list(weights), list(weights.values()))[0]

    def maybe(self, share: float) -> bool:
        return self.random() < share


class FirstChoice(Chooser):
    """Takes the first option and nothing optional, which gives the plainest wording."""

    def choice(self, options: Any) -> Any:
        return options[0]

    def random(self) -> float:
        return 0.0  # so that `weighted` takes the first too

    def maybe(self, share: float) -> bool:
        return False

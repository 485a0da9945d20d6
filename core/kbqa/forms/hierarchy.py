"""What lies below and above each class, worked out when it is asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

T = TypeVar("T")


def reached(starts: Iterable[T], links: Mapping[T, Sequence[T]]) -> list[T]:
    """The starts and all that the links lead to, nearest first. Circles do no harm."""
    found = list(seen := dict.fromkeys(starts))
    for item in found:
        for other in links.get(item, ()):
            if other not in seen:
                seen[other] = None
                found.append(other)
    return found


class Hierarchy(Mapping[str, tuple[str, ...]]):
    """For each class that has any, all the classes below it, sorted.

    Listing them for every class at once would take time quadratic in the depth.
    """

    def __init__(self, parents: Mapping[str, Sequence[str]]) -> None:
        self._parents = parents
        self._children: dict[str, list[str]] = {}
        self._below: dict[str, tuple[str, ...]] = {}
        for name in sorted(parents):
            for parent in parents[name]:
                if parent != name:
                    self._children.setdefault(parent, []).append(name)

    def above(self, classes: Iterable[str]) -> list[str]:
        """These classes and all above them, nearest first."""
        return reached(classes, self._parents)

    def __getitem__(self, name: str) -> tuple[str, ...]:
        if name not in self._children:
            raise KeyError(name)
        if name not in self._below:
            self._below[name] = tuple(sorted(reached([name], self._children)[1:]))
        return self._below[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._children)

    def __len__(self) -> int:
        return len(self._children)

    @cached_property
    def _text(self) -> str:
        """Stored name indexes are keyed by this text, in this order."""
        order = (name for below in sorted(self._parents) for name in self.above([below])[1:])
        return repr({name: self[name] for name in dict.fromkeys(order)})

    def __repr__(self) -> str:
        return self._text

"""What a backend finds out about a whole graph, for its schema to be worked out."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

ClassPair = tuple[str | None, str | None]


@dataclass
class Usage:
    """Of one predicate's facts: how many have a subject or an object of each class, or a value."""

    facts: int = 0
    subjects: Counter[str] = field(default_factory=Counter)
    objects: Counter[str] = field(default_factory=Counter)
    values: int = 0


@dataclass(frozen=True)
class Survey:
    """In IRIs. `mirrors` pairs the predicates whose facts are each other's, reversed.

    `links` gives the nodes at both ends of a chain of predicates. `class_pairs` gives the classes
    of the subject and the object of a predicate's facts, with None for a value or no class.
    """

    class_sizes: dict[str, int]
    usage: dict[str, Usage]
    mirrors: list[tuple[str, str]]
    links: Callable[[str], Iterable[tuple[str, str]]]
    class_pairs: Callable[[str], Iterable[ClassPair]]

"""What the methods of a knowledge base return."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbqa.forms import Chain, Relation
from kbqa.values import Cells


@dataclass(frozen=True)
class Paths:
    """Distinct chains of one length, sorted."""

    steps: Sequence[Relation]
    rows: NDArray[np.integer[Any]]
    """[chains, hops]: indexes into `steps`."""
    truncated: bool = False
    """Whether a budget may have left some out."""

    @classmethod
    def of(cls, chains: Iterable[Chain], hops: int, truncated: bool = False) -> "Paths":
        """From chains in any order, with repeats."""
        distinct = set(chains)
        steps = sorted({step for chain in distinct for step in chain})
        number = {step: index for index, step in enumerate(steps)}
        rows = sorted([number[step] for step in chain] for chain in distinct)
        return cls(steps, np.array(rows, dtype=np.int64).reshape(-1, hops), truncated)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Chain]:
        step = self.steps.__getitem__
        return (tuple(map(step, row)) for row in self.rows.tolist())


class Texts(NamedTuple):
    """Some of the names and strings that a graph has now."""

    names: list[tuple[str, str, bool]]
    """As `KnowledgeBase.names` gives them."""
    strings: list[tuple[str, str]]
    """Each after the relation that holds it."""


class Glimpse(NamedTuple):
    """The first rows of a result, and how many it has. A set has a row for each member."""

    rows: Sequence[Cells]
    total: int
    """A backend may stop counting at some tens of thousands."""


class Caveat(NamedTuple):
    """Something about the data that an answer depends on, in a sentence with no full stop."""

    text: str
    voids: bool = False
    """Whether the answer may be wrong for it, and so is not given."""

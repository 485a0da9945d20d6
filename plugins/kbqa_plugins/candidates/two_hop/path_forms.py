"""Thousands of path-shaped candidates, held as arrays."""

import bisect
import itertools
from collections.abc import Iterator, Sequence, Set

import numpy as np

from kbqa.forms import And, Class, Count, Form, follow, relation_tokens, to_tokens
from kbqa.interfaces import Paths
from kbqa.schema import Schema
from kbqa.values import Candidates


class PathForms(Candidates):
    """For each path from each start: `(AND class (JOIN ...))`, then the same under COUNT.

    A path that ends at a value, or at no known class, has no AND.
    """

    def __init__(self, blocks: Sequence[tuple[Form, Paths]], schema: Schema) -> None:
        self._blocks = blocks
        self._schema = schema
        self._starts = [0, *itertools.accumulate(2 * len(paths) for _, paths in blocks)]
        self.truncated = any(paths.truncated for _, paths in blocks)

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Form:
        index = range(len(self))[index]
        block = bisect.bisect_right(self._starts, index) - 1
        row, counted = divmod(index - self._starts[block], 2)
        start, paths = self._blocks[block]
        chain = tuple(paths.steps[number] for number in paths.rows[row].tolist())
        form = follow(start, chain)
        if name := self._schema.end_class(chain[-1]):
            form = And(Class(name), form)
        return Count(form) if counted else form

    def tokens(self) -> Sequence[tuple[str, ...]]:
        found = []
        for start, paths in self._blocks:
            steps = {number: paths.steps[number] for number in np.unique(paths.rows).tolist()}
            joins = {n: ("(", "JOIN", *relation_tokens(s.flipped())) for n, s in steps.items()}
            classes = {n: self._schema.end_class(step) for n, step in steps.items()}
            ending = (*to_tokens(start), *")" * paths.rows.shape[1])
            for row in paths.rows.tolist():
                tokens = ending
                for number in row:
                    tokens = joins[number] + tokens
                if name := classes[row[-1]]:
                    tokens = ("(", "AND", name, *tokens, ")")
                found += [tokens, ("(", "COUNT", *tokens, ")")]
        return found

    def using_only(self, relations: Set[str]) -> Iterator[Form]:
        for offset, (_, paths) in zip(self._starts, self._blocks, strict=False):
            allowed = [n for n in np.unique(paths.rows).tolist() if paths.steps[n].id in relations]
            for row in np.flatnonzero(np.isin(paths.rows, allowed).all(axis=1)).tolist():
                yield from (self[offset + 2 * row + counted] for counted in (0, 1))

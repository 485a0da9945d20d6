"""Exact ranking of token sequences on their prefix trie, by branch and bound."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kbqa.interfaces import Decoding

_FIRST_DIVE_WIDTH = 24
_WIDTH = 512


class _Branch(NamedTuple):
    """The sequences `members`, which share a prefix: the beam's `parent`, then `token`."""

    bound: float
    total: float
    parent: int
    token: int
    members: list[int]


def rank_sequences(
    decoding: Decoding, sequences: Sequence[Sequence[str]], count: int, *, mean: bool = False
) -> list[tuple[int, float]]:
    """The numbers and scores of the best `count` sequences, the earlier first in a tie.

    A score is the sum or mean of the log-probabilities, the end token's included. Each prefix
    is scored once. No log-probability is positive, so a prefix bounds all that extend it.
    """
    numbers = {token: number for number, token in enumerate(decoding.tokens)}
    lengths = [len(sequence) + 1 for sequence in sequences]
    best: list[tuple[float, int]] = []  # a heap of (score, -number)
    pending: list[tuple[Decoding, int, list[_Branch]]] = []

    def expand(beam: Decoding, depth: int, prefixes: list[_Branch]) -> None:
        scores, branches = beam.log_probabilities(), []
        for row, prefix in enumerate(prefixes):
            by_token: defaultdict[str, list[int]] = defaultdict(list)
            for member in prefix.members:
                if depth + 1 < lengths[member]:
                    by_token[sequences[member][depth]].append(member)
                    continue
                total = prefix.total + scores.item(row, beam.end)
                push = heapq.heappush if len(best) < count else heapq.heappushpop
                push(best, (total / lengths[member] if mean else total, -member))
            for token, members in by_token.items():
                total = prefix.total + scores.item(row, numbers[token])
                bound = total / max(lengths[m] for m in members) if mean else total
                branches.append(_Branch(bound, total, row, numbers[token], members))
        branches.sort(key=lambda branch: -branch.bound)
        pending.append((beam, depth + 1, branches))

    expand(decoding, 0, [_Branch(0.0, 0.0, 0, 0, list(range(len(sequences))))])
    while pending:
        beam, depth, branches = pending.pop()
        full = len(best) == count
        # A narrow first dive finds good sequences, whose scores then cut off most of the trie.
        width = _WIDTH if full or count >= len(sequences) else _FIRST_DIVE_WIDTH
        floor = best[0][0] if full else -math.inf
        taken = [branch for branch in branches[:width] if branch.bound >= floor]
        if taken:
            pending.append((beam, depth, branches[width:]))
            parents, tokens = [b.parent for b in taken], [b.token for b in taken]
            expand(beam.advance(parents, tokens), depth, taken)
    return [(-number, score) for score, number in sorted(best, reverse=True)]

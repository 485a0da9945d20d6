"""Lists the relation chains that exist from a set of nodes."""

from dataclasses import dataclass

import numpy as np

from kbqa.forms import Relation
from kbqa.interfaces import Paths
from kbqa.rdf import Dialect
from kbqa.schema import Schema
from kbqa_plugins.kbs.embedded.arrays import Ints, distinct, matches, run_starts, spans
from kbqa_plugins.kbs.embedded.index import GraphIndex


@dataclass(frozen=True)
class _Frontier:
    """`chains[reached_by[i]]` leads to `nodes[i]`."""

    chains: Ints
    reached_by: Ints
    nodes: Ints
    truncated: bool

    @classmethod
    def at(cls, nodes: Ints, budget: int) -> "_Frontier":
        kept = nodes[:budget]
        no_steps = np.zeros((1, 0), dtype=np.int64)
        return cls(no_steps, np.zeros(len(kept), dtype=np.int64), kept, len(nodes) > budget)


class Walker:
    """Follows at most `budget` nodes for each chain, the first in the order of their IRIs."""

    def __init__(self, index: GraphIndex, dialect: Dialect, schema: Schema, budget: int) -> None:
        self._index = index
        self._budget = budget
        offered = sorted(
            (name, number)
            for number, iri in enumerate(index.predicates)
            if schema.offers(name := dialect.id(iri)) and iri != dialect.type_predicate
        )
        self._steps = [Relation(name, back) for name, _ in offered for back in (False, True)]
        # From the index's step to its place in `_steps`, or -1.
        self._places = np.full(2 * len(index.predicates), -1)
        in_order = [2 * number + back for _, number in offered for back in (0, 1)]
        self._places[in_order] = np.arange(len(in_order))
        self._passable = np.ones(index.term_count, dtype=bool)
        self._passable[: index.literal_count] = False
        self._passable[index.all_edges(index.step(dialect.type_predicate))[1]] = False

    def paths(self, sources: Ints, hops: int, targets: Ints | None) -> Paths:
        sources = sources[sources.searchsorted(self._index.literal_count) :]
        if targets is None and hops == 1:  # by far the commonest request
            groups = self._index.groups(sources[: self._budget])[0]
            places = distinct(self._places[self._index.group_steps[groups]])
            return Paths(self._steps, places[places >= 0, None], len(sources) > self._budget)
        forward = _Frontier.at(sources, self._budget)
        if targets is None:
            for _ in range(hops - 1):
                forward = self._advance(forward)
            return Paths(self._steps, self._extend(forward)[0], forward.truncated)
        backward = _Frontier.at(targets, self._budget)
        if hops == 1:
            forward = self._advance(forward, ends_here=True)
        for hop in range(hops if hops > 1 else 0):
            if hop % 2:
                backward = self._advance(backward)
            else:
                forward = self._advance(forward)
        return self._joined(forward, backward)

    def _extend(self, frontier: _Frontier) -> tuple[Ints, Ints, Ints, Ints]:
        """The chains one step longer, their codes, and the code and number of each group."""
        groups, owners = self._index.groups(frontier.nodes)
        places = self._places[self._index.group_steps[groups]]
        offered = places >= 0
        width = max(len(self._steps), 1)
        group_codes = frontier.reached_by[owners[offered]] * width + places[offered]
        codes = distinct(group_codes)
        chains = np.column_stack([frontier.chains[codes // width], codes % width])
        return chains, codes, group_codes, groups[offered]

    def _advance(self, frontier: _Frontier, *, ends_here: bool = False) -> _Frontier:
        index, budget = self._index, self._budget
        chains, codes, group_codes, groups = self._extend(frontier)
        starts, ends = index.group_starts[groups], index.group_starts[groups + 1]
        positions, owners = spans(starts, np.minimum(ends, starts + budget + 1))
        pairs = codes.searchsorted(group_codes)[owners] * index.term_count
        reached_by, nodes = np.divmod(
            distinct(pairs + index.neighbours[positions]), index.term_count
        )
        kept = np.ones(len(nodes), dtype=bool) if ends_here else self._passable[nodes]
        truncated = frontier.truncated
        if len(nodes) > budget:
            firsts = np.flatnonzero(run_starts(reached_by))
            within = np.arange(len(nodes)) - firsts[reached_by] < budget
            truncated |= bool((kept & ~within).any())
            kept &= within
        return _Frontier(chains, reached_by[kept], nodes[kept], truncated)

    def _joined(self, forward: _Frontier, backward: _Frontier) -> Paths:
        positions, owners = matches(backward.nodes, forward.nodes)
        width = max(len(backward.chains), 1)
        pairs = distinct(forward.reached_by[owners] * width + backward.reached_by[positions])
        turned = backward.chains[pairs % width][:, ::-1] ^ 1
        rows = np.column_stack([forward.chains[pairs // width], turned])
        rows = rows[np.lexsort(rows.T[::-1])]
        return Paths(self._steps, rows, forward.truncated or backward.truncated)

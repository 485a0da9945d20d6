"""Input graphs and decisions as the arrays that the networks take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbqa.interfaces import ActionSpace, NodeBatch, StepBatch
from kbqa_plugins.models.general.grammar.choices import UNKNOWN, Action, Choice
from kbqa_plugins.models.general.input_graph import InputGraph
from kbqa_plugins.models.general.schema_view import LONGEST_ROUTE

ILLEGAL = 0
"""The mark of an action that may not come next."""
NEVER = -1e4

_DISTANCES = LONGEST_ROUTE + 1
_MARKS = 1 + 2 * _DISTANCES


def _padded(arrays: Sequence[np.ndarray], size: int) -> np.ndarray:
    found = np.zeros((len(arrays), size, *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(found, arrays, strict=True):
        row[: len(array)] = array
    return found


def node_batch(graphs: Sequence[InputGraph]) -> tuple[NodeBatch, ActionSpace]:
    size, features = max(graph.size for graph in graphs), graphs[0].features
    edges = np.zeros((len(graphs), size, len(features.edges), size), np.float32)
    for row, graph in zip(edges, graphs, strict=True):
        row[: graph.size, :, : graph.size] = graph.edges[features.edge_columns].swapaxes(0, 1)
    is_padding = np.arange(size) >= np.array([graph.size for graph in graphs])[:, None]
    nodes = NodeBatch(
        vectors=_padded([graph.vectors() for graph in graphs], size),
        traits=_padded([graph.traits() for graph in graphs], size),
        words=_padded([np.array(graph.common_words()) for graph in graphs], size),
        word_count=len(features.words) + 1,
        edges=edges.swapaxes(2, 3),
        padding=(is_padding * NEVER).astype(np.float32),
    )
    leads_to = _padded([graph.leads_to() for graph in graphs], size)
    return nodes, ActionSpace(len(features.operators), len(features.slots), _MARKS, leads_to)


@dataclass(frozen=True)
class Progress:
    """What the actions so far have used."""

    last: int
    covered: np.ndarray
    used: frozenset[int] = frozenset()

    @classmethod
    def at_start(cls, graph: InputGraph) -> "Progress":
        return cls(graph.numbers["START"], np.zeros(graph.size, np.float32))

    def after(self, action: Action, graph: InputGraph) -> "Progress":
        number = graph.numbers[action]
        if isinstance(action, str):
            return Progress(number, self.covered, self.used)
        covers = graph.covers[(number - len(graph.features.operators)) // 2]
        return Progress(number, np.maximum(self.covered, covers), self.used | {number})


Place = tuple[Choice, Progress]


def step_batch(graphs: Sequence[InputGraph], places: Sequence[Sequence[Place]]) -> StepBatch:
    """A list of places for each graph. UNKNOWN is legal everywhere, so padding is finite."""
    size, shape = max(graph.size for graph in graphs), (len(graphs), max(map(len, places)))
    last, parent, slot, focus = np.zeros((4, *shape), np.int64)
    covered = np.zeros((*shape, size), np.float32)
    features = graphs[0].features
    marks = np.zeros((*shape, len(features.operators) + 2 * size), np.int64)
    marks[..., features.operators.index(UNKNOWN)] = 1
    for row, (graph, listed) in enumerate(zip(graphs, places, strict=True)):
        for column, (choice, progress) in enumerate(listed):
            at = row, column
            last[at], parent[at] = progress.last, graph.numbers[choice.parent]
            slot[at], focus[at] = features.slots.index(choice.slot), graph.class_node(choice.focus)
            covered[at][: graph.size] = progress.covered
            own = marks[at]
            own[list(map(graph.numbers.__getitem__, choice.options))] = [
                1 + distance for distance in choice.options.values()
            ]
            for number in progress.used:
                own[number] += _DISTANCES * (own[number] != ILLEGAL)
    return StepBatch(last, parent, slot, focus, covered, marks)

"""Scenes and decisions as the arrays that the networks take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kbqa.interfaces import ActionSpace, NodeBatch, StepBatch
from kbqa_plugins.models.general import channels
from kbqa_plugins.models.general.grammar import OPERATORS, SLOTS, UNKNOWN, Action, Choice
from kbqa_plugins.models.general.scene import Scene
from kbqa_plugins.models.general.view import LONGEST_ROUTE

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


def node_batch(scenes: Sequence[Scene], words: Mapping[str, int]) -> tuple[NodeBatch, ActionSpace]:
    size = max(scene.size for scene in scenes)
    edges = np.zeros((len(scenes), size, len(channels.NAMES), size), np.float32)
    for row, scene in zip(edges, scenes, strict=True):
        row[: scene.size, :, : scene.size] = scene.edges.swapaxes(0, 1)
    is_padding = np.arange(size) >= np.array([scene.size for scene in scenes])[:, None]
    nodes = NodeBatch(
        vectors=_padded([scene.vectors() for scene in scenes], size),
        traits=_padded([scene.traits() for scene in scenes], size),
        words=_padded([np.array(scene.common_words(words)) for scene in scenes], size),
        word_count=len(words) + 1,
        edges=edges.swapaxes(2, 3),
        padding=(is_padding * NEVER).astype(np.float32),
    )
    leads_to = _padded([scene.leads_to() for scene in scenes], size)
    return nodes, ActionSpace(len(OPERATORS), len(SLOTS), _MARKS, leads_to)


@dataclass(frozen=True)
class Progress:
    """What the actions so far have used."""

    last: int
    covered: np.ndarray
    used: frozenset[int] = frozenset()

    @classmethod
    def at_start(cls, scene: Scene) -> "Progress":
        return cls(OPERATORS.index("START"), np.zeros(scene.size, np.float32))

    def after(self, action: Action, scene: Scene) -> "Progress":
        number = scene.numbers[action]
        if isinstance(action, str):
            return Progress(number, self.covered, self.used)
        covers = scene.covers[(number - len(OPERATORS)) // 2]
        return Progress(number, np.maximum(self.covered, covers), self.used | {number})


Place = tuple[Choice, Progress]


def step_batch(scenes: Sequence[Scene], places: Sequence[Sequence[Place]]) -> StepBatch:
    """A list of places for each scene. UNKNOWN is legal everywhere, so padding is finite."""
    size, shape = max(scene.size for scene in scenes), (len(scenes), max(map(len, places)))
    last, parent, slot, focus = np.zeros((4, *shape), np.int64)
    covered = np.zeros((*shape, size), np.float32)
    marks = np.zeros((*shape, len(OPERATORS) + 2 * size), np.int64)
    marks[..., OPERATORS.index(UNKNOWN)] = 1
    for row, (scene, listed) in enumerate(zip(scenes, places, strict=True)):
        for column, (choice, progress) in enumerate(listed):
            at = row, column
            last[at], parent[at] = progress.last, scene.numbers[choice.parent]
            slot[at], focus[at] = SLOTS.index(choice.slot), scene.class_node(choice.focus)
            covered[at][: scene.size] = progress.covered
            own = marks[at]
            own[list(map(scene.numbers.__getitem__, choice.options))] = [
                1 + distance for distance in choice.options.values()
            ]
            for number in progress.used:
                own[number] += _DISTANCES * (own[number] != ILLEGAL)
    return StepBatch(last, parent, slot, focus, covered, marks)

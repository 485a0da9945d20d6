"""The two networks of a parser that reads a question and a schema as one graph."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, TypeAlias

from kbqa.interfaces.component import Component

Array: TypeAlias = Any
"""A torch tensor in training, and a numpy array at inference. Use only what both can do."""


class Layers(ABC):
    """Weights by name, so that one definition of a network runs with torch and without it.

    A name gets its weights when it is first used in training.
    """

    xp: ClassVar[ModuleType]
    """`torch` or `numpy`, for the functions that both have, such as `tanh` and `amax`."""

    @abstractmethod
    def table(self, name: str, shape: Sequence[int], scale: float) -> Array:
        """Weights to use freely. They start as normal noise of this scale."""

    @abstractmethod
    def linear(self, name: str, inputs: Array, width: int) -> Array:
        """An affine map of the last axis."""

    @abstractmethod
    def norm(self, name: str, inputs: Array) -> Array:
        """Layer normalisation of the last axis."""

    @abstractmethod
    def lstm(self, name: str, inputs: Array, state: Sequence[Array]) -> tuple[Array, list[Array]]:
        """Over [batch, steps, width]. `state` is the output and the cell, each [batch, size]."""

    @abstractmethod
    def softmax(self, inputs: Array) -> Array:
        """Over the last axis."""

    @abstractmethod
    def relu(self, inputs: Array) -> Array:
        """Negative numbers become 0."""

    @abstractmethod
    def sigmoid(self, inputs: Array) -> Array:
        """The logistic function."""

    @abstractmethod
    def joined(self, parts: Sequence[Array], axis: int = -1) -> Array:
        """Concatenation."""

    @abstractmethod
    def picked(self, inputs: Array, places: Array) -> Array:
        """`inputs[..., places[..., k]]` for each k."""

    @abstractmethod
    def rows(self, inputs: Array, numbers: Array) -> Array:
        """`inputs[b][numbers[b]]` for each b of the batch. `inputs` of batch size 1 serve all."""

    @abstractmethod
    def dropout(self, inputs: Array, share: float) -> Array:
        """In training only."""


@dataclass(frozen=True)
class NodeBatch:
    """Questions as graphs. A node is a word, a class, a relation or a value."""

    vectors: Array
    """[batch, nodes, width]: from the pretrained encoder."""
    traits: Array
    """[batch, nodes, traits]."""
    words: Array
    """[batch, nodes]: the number of a common word, and 0 for any other node."""
    word_count: int
    edges: Array
    """[batch, nodes, nodes, channels]."""
    padding: Array
    """[batch, nodes]: 0 for a node, and a large negative number for padding."""


@dataclass(frozen=True)
class StepBatch:
    """Places in forms that are being written. Each array starts [batch, steps].

    The actions are the operators, and then each node forwards and backwards.
    """

    last: Array
    """The action before."""
    parent: Array
    """The operator that the step serves."""
    slot: Array
    """What is wanted, such as a condition or a column."""
    focus: Array
    """The node of the class that the form is about here."""
    covered: Array
    """[batch, steps, nodes]: how far the actions so far account for each node."""
    marks: Array
    """[batch, steps, actions]: a number for how far away each is, and whether it was used."""


@dataclass(frozen=True)
class ActionSpace:
    """The sizes of a `StepBatch`'s numbers, and where each node's actions lead."""

    operators: int
    slots: int
    marks: int
    leads_to: Array
    """[batch, nodes, 2]: the node at the far end, forwards and backwards."""


class GraphEncoder(Component):
    """Gives each node a state."""

    kind = "graph_encoder"

    @abstractmethod
    def encode(self, layers: Layers, batch: NodeBatch) -> Array:
        """[batch, nodes, width]."""


class ActionDecoder(Component):
    """Scores the next action of a typed grammar. The model masks those that are not legal."""

    kind = "action_decoder"

    @abstractmethod
    def begin(
        self, layers: Layers, nodes: Array, padding: Array, space: ActionSpace
    ) -> tuple[Any, list[Array]]:
        """All that `advance` needs of the nodes, and the first state: arrays of [batch, ...]."""

    @abstractmethod
    def advance(
        self, layers: Layers, memory: Any, steps: StepBatch, state: list[Array]
    ) -> tuple[Array, list[Array]]:
        """Logits, [batch, steps, actions], and the next state. One question may serve a beam."""

"""The `pointer` action decoder."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field, PositiveInt

from kbqa.interfaces import ActionDecoder, ActionSpace, Array, ComponentOptions, Layers, StepBatch

_HEADS = 4


@dataclass(frozen=True)
class _Attended:
    space: ActionSpace
    nodes: Array
    actions: Array  # [batch, actions, width]
    attended: list[tuple[Array, Array]]  # for each layer, keys and values: [batch, heads, ...]
    padding: Array


class Pointer(ActionDecoder):
    """LSTM layers with attention, which point at operators and nodes."""

    class Options(ComponentOptions):
        layers: PositiveInt = 2
        size: PositiveInt = Field(192, description="Of each layer's state.")
        coverage: bool = Field(True, description="Let attention see what the form has used.")
        dropout: float = Field(0.15, ge=0, lt=1)

    options: Options

    def begin(
        self, layers: Layers, nodes: Array, padding: Array, space: ActionSpace
    ) -> tuple[_Attended, list[Array]]:
        batch, count, width = nodes.shape
        own = layers.linear("decoder/own", nodes, 2 * width).reshape(batch, count, 2, width)
        far = layers.linear("decoder/far", nodes, width)
        pointed = own + far[np.arange(batch)[:, None, None], space.leads_to]
        operators = layers.table("decoder/operators", (1, space.operators, width), 0.6)
        actions = [operators[np.zeros(batch, int)], pointed.reshape(batch, 2 * count, width)]
        attended, each = [], width // _HEADS
        for number in range(self.options.layers):
            both = layers.linear(f"decoder/{number}/nodes", nodes, 2 * _HEADS * each)
            both = both.reshape(batch, count, 2 * _HEADS, each).swapaxes(1, 2)
            attended.append((both[:, :_HEADS].swapaxes(2, 3), both[:, _HEADS:]))
        first = layers.table("decoder/first", (2 * self.options.layers, 1, self.options.size), 0.1)
        memory = _Attended(space, nodes, layers.joined(actions, 1), attended, padding)
        return memory, [row[np.zeros(batch, int)] for row in first]

    def advance(
        self, layers: Layers, memory: _Attended, steps: StepBatch, state: list[Array]
    ) -> tuple[Array, list[Array]]:
        space, width, share = memory.space, memory.nodes.shape[-1], self.options.dropout
        rows = np.arange(len(memory.nodes))[:, None]
        place = (
            layers.table("decoder/slots", (space.slots, width), 0.5)[steps.slot]
            + layers.table("decoder/parents", (space.operators, width), 0.5)[steps.parent]
            + layers.linear("decoder/focus", memory.nodes[rows, steps.focus], width)
        )
        inputs = layers.joined([memory.actions[rows, steps.last], place])
        following: list[Array] = []
        for number in range(self.options.layers):
            name, own = f"decoder/{number}", state[2 * number : 2 * number + 2]
            outputs, own = layers.lstm(f"{name}/lstm", layers.dropout(inputs, share), own)
            following += own
            asking = layers.joined([outputs, place])
            inputs = layers.joined([outputs, self._attend(layers, number, asking, memory, steps)])
        mixed = layers.linear("decoder/mix", layers.dropout(inputs, share), width)
        final = layers.norm("decoder/norm", mixed + place * 0.3)
        logits = layers.linear("decoder/query", final, width) @ memory.actions.swapaxes(1, 2)
        by_mark = layers.picked(layers.linear("decoder/marks", final, space.marks), steps.marks)
        return logits * (2 * width**-0.5) + by_mark, following

    def _attend(
        self, layers: Layers, number: int, asking: Array, memory: _Attended, steps: StepBatch
    ) -> Array:
        keys, values = memory.attended[number]
        (batch, count, _), each = asking.shape, values.shape[-1]
        queries = layers.linear(f"decoder/{number}/asks", asking, _HEADS * (each + 1))
        queries = queries.reshape(batch, count, _HEADS, each + 1).swapaxes(1, 2)
        logits = queries[..., :each] @ keys * (2 * each**-0.5) + memory.padding[:, None, None]
        if self.options.coverage:
            logits = logits + 4 * queries[..., each:] * steps.covered[:, None]
        return (layers.softmax(logits) @ values).swapaxes(1, 2).reshape(batch, count, -1)

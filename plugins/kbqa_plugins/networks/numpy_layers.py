"""Trained layers in numpy, so that answering a question never imports torch."""

from collections.abc import Mapping, Sequence

import numpy as np

from kbqa.errors import InputError
from kbqa.interfaces import Array, Layers


def _sigmoid(inputs: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * inputs)


def _mean(inputs: Array) -> Array:
    """Along the last axis. On arrays this small, `np.mean` spends longer on its checks."""
    return np.add.reduce(inputs, -1, keepdims=True) / inputs.shape[-1]


class NumpyLayers(Layers):
    """`source` names the weights in a message."""

    def __init__(self, weights: Mapping[str, np.ndarray], source: object) -> None:
        self._source = source
        self._weights = {name: value.astype(np.float32) for name, value in weights.items()}
        self._transposed: dict[str, np.ndarray] = {}

    def table(self, name: str, shape: Sequence[int], scale: float) -> Array:
        found = self._weights.get(name)
        if found is None or found.shape != tuple(shape):
            raise InputError(
                f"{self._source}: these weights do not fit the spec's model ({name}). Use the "
                "options that they were trained with, or train others."
            )
        return found

    def _times(self, inputs: Array, name: str, width: int) -> Array:
        if name not in self._transposed:
            self._transposed[name] = self.table(name, (width, inputs.shape[-1]), 0).T.copy()
        flat = inputs.reshape(-1, inputs.shape[-1]) @ self._transposed[name]
        return flat.reshape(*inputs.shape[:-1], width)

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        return self._times(inputs, f"{name}/weight", width) + self._weights[f"{name}/bias"]

    def norm(self, name: str, inputs: Array) -> Array:
        centred = inputs - _mean(inputs)
        scaled = centred / np.sqrt(_mean(centred * centred) + 1e-5)
        return scaled * (1 + self.table(f"{name}/gain", inputs.shape[-1:], 0))

    def lstm(self, name: str, inputs: Array, state: Sequence[Array]) -> tuple[Array, list[Array]]:
        (output, cell), outputs = state, []
        size = output.shape[-1]
        for given in self.linear(name, inputs, 4 * size).swapaxes(0, 1):
            gates = given + self._times(output, f"{name}/recurrent", 4 * size)
            enter, keep, new, show = gates.reshape(-1, 4, size).swapaxes(0, 1)
            cell = _sigmoid(keep) * cell + _sigmoid(enter) * np.tanh(new)
            outputs.append(output := _sigmoid(show) * np.tanh(cell))
        return np.stack(outputs, 1), [output, cell]

    def softmax(self, inputs: Array) -> Array:
        weights = np.exp(inputs - inputs.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)

    def relu(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0)

    def joined(self, parts: Sequence[Array], axis: int = -1) -> Array:
        return np.concatenate(parts, axis)

    def picked(self, inputs: Array, places: Array) -> Array:
        return np.take_along_axis(inputs, places, -1)

    def dropout(self, inputs: Array, share: float) -> Array:
        return inputs

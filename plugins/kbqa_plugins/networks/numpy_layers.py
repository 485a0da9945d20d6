"""Trained layers in numpy, so that answering a question never imports torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import ClassVar

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from kbqa.errors import InputError
from kbqa.interfaces import Array, Layers


def read_weights(path: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: missing or damaged ({error}). Copy or train it again.") from None


def _mean(inputs: Array) -> Array:
    """Along the last axis. On arrays this small, `np.mean` spends longer on its checks."""
    return np.add.reduce(inputs, -1, keepdims=True) / inputs.shape[-1]


class NumpyLayers(Layers):
    """`source` names the weights in a message.

    Weights with one more axis in front are those of an ensemble. In `linear` and `lstm`, each
    member then reads its own row of the batch.
    """

    xp: ClassVar[ModuleType] = np

    def __init__(self, weights: Mapping[str, np.ndarray], source: object) -> None:
        self._source = source
        self._weights = {name: value.astype(np.float32) for name, value in weights.items()}
        self._transposed: dict[str, np.ndarray] = {}

    def table(self, name: str, shape: Sequence[int], scale: float) -> Array:
        found = self._weights.get(name)
        if found is None or found.shape[-len(shape) :] != tuple(shape):
            raise InputError(
                f"{self._source}: these weights do not fit the spec's model ({name}). Use the "
                "options that they were trained with, or train others."
            )
        return found

    def _times(self, inputs: Array, name: str, width: int) -> Array:
        if name not in self._transposed:
            matrix = self.table(name, (width, inputs.shape[-1]), 0)
            self._transposed[name] = matrix.swapaxes(-1, -2).copy()
        matrix = self._transposed[name]
        return inputs.reshape(*matrix.shape[:-2], -1, inputs.shape[-1]) @ matrix

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        outputs = self._times(inputs, f"{name}/weight", width)
        outputs += self._weights[f"{name}/bias"][..., None, :]
        return outputs.reshape(*inputs.shape[:-1], width)

    def norm(self, name: str, inputs: Array) -> Array:
        centred = inputs - _mean(inputs)
        scaled = centred / np.sqrt(_mean(centred * centred) + 1e-5)
        return scaled * (1 + self.table(f"{name}/gain", inputs.shape[-1:], 0))

    def lstm(self, name: str, inputs: Array, state: Sequence[Array]) -> tuple[Array, list[Array]]:
        (output, cell), outputs = state, []
        size = output.shape[-1]
        for given in self.linear(name, inputs, 4 * size).swapaxes(0, 1):
            sums = given + self._times(output, f"{name}/recurrent", 4 * size).reshape(given.shape)
            enter, keep, _, show = self.sigmoid(sums).reshape(-1, 4, size).swapaxes(0, 1)
            cell = keep * cell + enter * np.tanh(sums[:, 2 * size : 3 * size])
            outputs.append(output := show * np.tanh(cell))
        return np.stack(outputs, 1), [output, cell]

    def softmax(self, inputs: Array) -> Array:
        weights = np.exp(inputs - inputs.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)

    def relu(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0)

    def sigmoid(self, inputs: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * inputs)

    def joined(self, parts: Sequence[Array], axis: int = -1) -> Array:
        return np.concatenate(parts, axis)

    def picked(self, inputs: Array, places: Array) -> Array:
        return np.take_along_axis(inputs, places, -1)

    def rows(self, inputs: Array, numbers: Array) -> Array:
        count, size, *rest = inputs.shape
        if count > 1:
            numbers = (numbers.T + size * np.arange(count)).T
        return inputs.reshape(-1, *rest).take(numbers, 0)

    def dropout(self, inputs: Array, share: float) -> Array:
        return inputs

"""Layers in torch, for training."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import ClassVar

import numpy as np
import torch
from torch.nn import functional

from kbqa.errors import InputError
from kbqa.interfaces import Array, Layers

_WIDE = 64


class TorchLayers(torch.nn.Module, Layers):
    """Weights that `start` lacks are made when they are first used."""

    xp: ClassVar[ModuleType] = torch

    def __init__(self, start: Mapping[str, np.ndarray], device: torch.device) -> None:
        super().__init__()
        self._device = device
        self.weights = torch.nn.ParameterDict(
            {
                name: torch.tensor(value, dtype=torch.float32, device=device)
                for name, value in start.items()
            }
        )

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {name: value.detach().cpu().numpy() for name, value in self.weights.items()}

    def matrices(self) -> list[torch.nn.Parameter]:
        """Those between two wide layers."""
        maps = (w for name, w in self.weights.items() if name.endswith(("/weight", "/recurrent")))
        return [weight for weight in maps if min(weight.shape) >= _WIDE]

    def table(self, name: str, shape: Sequence[int], scale: float) -> Array:
        if name not in self.weights:
            self.weights[name] = (torch.randn(*shape) * scale).to(self._device)
        if self.weights[name].shape[-len(shape) :] != tuple(shape):
            raise InputError(
                f"train.init_from: these weights do not fit the spec's model ({name}). Use the "
                "options that they were trained with."
            )
        return self.weights[name]

    def _affine(self, name: str, inputs: int, width: int) -> tuple[Array, Array]:
        weight = self.table(f"{name}/weight", (width, inputs), 0.6 * inputs**-0.5)
        return weight, self.table(f"{name}/bias", (width,), 0)

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        return functional.linear(inputs, *self._affine(name, inputs.shape[-1], width))

    def norm(self, name: str, inputs: Array) -> Array:
        gain = self.table(f"{name}/gain", inputs.shape[-1:], 0)
        return functional.layer_norm(inputs, inputs.shape[-1:], 1 + gain)

    def lstm(self, name: str, inputs: Array, state: Sequence[Array]) -> tuple[Array, list[Array]]:
        size = state[0].shape[-1]
        weight, bias = self._affine(name, inputs.shape[-1], 4 * size)
        recurrent = self.table(f"{name}/recurrent", (4 * size, size), 0.6 * size**-0.5)
        weights, first = [weight, recurrent, bias, torch.zeros_like(bias)], [s[None] for s in state]
        outputs, *last = torch.lstm(
            inputs, first, weights, True, 1, 0.0, self.training, False, True
        )
        return outputs, [each[0] for each in last]

    def softmax(self, inputs: Array) -> Array:
        return inputs.softmax(-1)

    def relu(self, inputs: Array) -> Array:
        return inputs.relu()

    def sigmoid(self, inputs: Array) -> Array:
        return inputs.sigmoid()

    def joined(self, parts: Sequence[Array], axis: int = -1) -> Array:
        return torch.cat(list(parts), axis)

    def picked(self, inputs: Array, places: Array) -> Array:
        return inputs.gather(-1, places)

    def rows(self, inputs: Array, numbers: Array) -> Array:
        count, size, *rest = inputs.shape
        starts = size * torch.arange(count, device=self._device)[:, None]
        found = inputs.flatten(0, 1).index_select(0, (starts + numbers.flatten(1)).flatten())
        return found.reshape(*numbers.shape, *rest)

    def dropout(self, inputs: Array, share: float) -> Array:
        if not (self.training and share):
            return inputs
        # On a CPU, comparing uniform noise is several times quicker than torch's own dropout.
        return inputs * ((torch.rand_like(inputs) >= share) / (1 - share))

"""The torch side of the encoder and decoder interfaces. Import it only when a network is made."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from kbqa.values import Context

__all__ = ["DecoderNetwork", "DecoderState", "Encoded", "EncoderNetwork", "masked"]

DecoderState = tuple[torch.Tensor, ...]
"""Tensors shaped [batch, beam, ...]."""


@dataclass(frozen=True)
class Encoded:
    """A batch of contexts. A mask is true where there is no padding."""

    states: torch.Tensor
    """[batch, words, state_size]: what the decoder attends to."""
    state_mask: torch.Tensor
    """[batch, words]"""
    summary: torch.Tensor
    """[batch, state_size]: each question as a whole."""
    symbols: torch.Tensor
    """[batch, symbols, symbol_size]: each context's vocabulary, in its order."""
    symbol_mask: torch.Tensor
    """[batch, symbols]"""


class EncoderNetwork(torch.nn.Module, ABC):
    """Turns contexts into question states and symbol embeddings."""

    state_size: int
    """The width of `Encoded.states`."""
    symbol_size: int
    """The width of `Encoded.symbols`."""

    @abstractmethod
    def forward(self, contexts: Sequence[Context]) -> Encoded:
        """Row `i` of the symbols follows the order of `contexts[i].vocabulary.symbols`."""

    def pretrained_parameters(self) -> Iterable[torch.nn.Parameter]:
        """The weights that train at `pretrained_learning_rate`."""
        return ()

    def save_assets(self, folder: Path) -> None:
        """Write what `Encoder.restore` needs, other than the state dict."""


class DecoderNetwork(torch.nn.Module, ABC):
    """Steps through a form by symbols. The beam is 1 in training, the batch in search."""

    @abstractmethod
    def start(self, encoded: Encoded) -> DecoderState:
        """The state before the first token, with a beam of one."""

    @abstractmethod
    def step(
        self, encoded: Encoded, state: DecoderState, previous: torch.Tensor | None
    ) -> tuple[torch.Tensor, DecoderState]:
        """Read the previous symbols' embeddings, which are None at first.

        Returns vectors whose dot product with a symbol's embedding is its logit. Both these and
        `previous` are [batch, beam, symbol_size].
        """

    def reorder(self, state: DecoderState, parents: torch.Tensor) -> DecoderState:
        """Choose and repeat entries of the beam. `parents` is [new beam]."""
        return tuple(part.index_select(1, parents) for part in state)


def thread_count() -> int:
    return torch.get_num_threads()


def masked(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Scores that a softmax ignores where `mask` is false, in any floating-point type."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min / 2)

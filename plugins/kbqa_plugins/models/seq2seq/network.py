"""The network of the `seq2seq` model: teacher forcing, and stepping for a search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from kbqa.interfaces import Decoding
from kbqa.neural import DecoderNetwork, DecoderState, Encoded, EncoderNetwork, masked
from kbqa.values import Context
from kbqa_plugins.common.schemas.symbols import END
from kbqa_plugins.networks.layers import length_mask


class Seq2SeqNetwork(nn.Module):
    def __init__(self, encoder: EncoderNetwork, decoder: DecoderNetwork) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder

    def forward(
        self, contexts: Sequence[Context], outputs: Sequence[Sequence[str]]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each output's log-probability, and whether greedy decoding would write it."""
        encoded: Encoded = self.encoder(contexts)
        device = encoded.symbols.device
        rows = []
        for context, tokens in zip(contexts, outputs, strict=True):
            wanted = {*tokens, END}
            listed = enumerate(context.vocabulary.symbols)
            numbers = {symbol.token: n for n, symbol in listed if symbol.token in wanted}
            rows.append(torch.tensor([numbers[token] for token in (*tokens, END)]))
        targets = pad_sequence(rows, batch_first=True).to(device)  # [batch, steps]
        written = encoded.symbols.take_along_dim(targets[..., None], 1).split(1, dim=1)
        state, queries = self.decoder.start(encoded), []
        for previous in (None, *written[:-1]):
            query, state = self.decoder.step(encoded, state, previous)
            queries.append(query)
        scores = _log_probabilities(torch.cat(queries, 1), encoded)
        padding = ~length_mask([len(row) for row in rows], device)
        chosen = scores.take_along_dim(targets[..., None], 2)[..., 0].masked_fill(padding, 0)
        return chosen.sum(1), ((scores.argmax(-1) == targets) | padding).all(1)

    @torch.inference_mode()
    def decoding(self, context: Context) -> Decoding:
        encoded = self.encoder([context])
        tokens = [symbol.token for symbol in context.vocabulary.symbols]
        queries, state = self.decoder.step(encoded, self.decoder.start(encoded), None)
        return _Beam(tokens, tokens.index(END), self.decoder, encoded, queries, state)


def _log_probabilities(queries: torch.Tensor, encoded: Encoded) -> torch.Tensor:
    logits = masked(queries @ encoded.symbols.mT, encoded.symbol_mask[:, None])
    return logits.float().log_softmax(-1)


@dataclass
class _Beam(Decoding):
    tokens: Sequence[str]
    end: int
    decoder: DecoderNetwork
    encoded: Encoded
    queries: torch.Tensor
    state: DecoderState

    @torch.inference_mode()
    def log_probabilities(self) -> NDArray[np.float32]:
        return _log_probabilities(self.queries, self.encoded)[0].cpu().numpy()

    @torch.inference_mode()
    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> Decoding:
        device = self.queries.device
        state = self.decoder.reorder(self.state, torch.tensor(parents, device=device))
        previous = self.encoded.symbols[:, torch.tensor(tokens, device=device)]
        queries, state = self.decoder.step(self.encoded, state, previous)
        return _Beam(self.tokens, self.end, self.decoder, self.encoded, queries, state)

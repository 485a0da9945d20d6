"""An LSTM-cell decoder with dot-product attention."""

import torch
from torch import nn

from kbqa.neural import DecoderNetwork, DecoderState, Encoded, masked


class LstmNetwork(DecoderNetwork):
    def __init__(self, state_size: int, symbol_size: int, project: bool, dropout: float) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.zeros(symbol_size))
        self.cell = nn.LSTMCell(state_size + symbol_size, state_size)
        self.output = nn.Linear(2 * state_size, symbol_size) if project else None
        self.dropout = nn.Dropout(dropout)

    def start(self, encoded: Encoded) -> DecoderState:
        hidden = encoded.summary[:, None]
        return hidden, torch.zeros_like(hidden)

    def step(
        self, encoded: Encoded, state: DecoderState, previous: torch.Tensor | None
    ) -> tuple[torch.Tensor, DecoderState]:
        hidden, memory = state  # [batch, beam, state_size]
        rows = hidden.shape[:2]
        scores = masked(hidden @ encoded.states.mT, encoded.state_mask[:, None])
        attended = scores.softmax(-1) @ encoded.states
        read = self.first.expand(*rows, -1) if previous is None else self.dropout(previous)
        inputs = torch.cat([attended, read], -1).flatten(0, 1)
        stepped = self.cell(inputs, (hidden.flatten(0, 1), memory.flatten(0, 1)))
        hidden, memory = (part.unflatten(0, rows) for part in stepped)
        if self.output is None:
            return self.dropout(hidden), (hidden, memory)
        return self.output(self.dropout(torch.cat([attended, hidden], -1))), (hidden, memory)

"""A small network that tells which of a question's name-like spans are mentions."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from kbqa_plugins.linkers.joint.features import SpanFeatures, SpanTables, SpanVectors

_TOKEN_SIZE = 24
_HIDDEN_SIZE = 96
_NAMES_HIDDEN = 0.5
_OWN_WORDS = slice(SpanVectors._fields.index("first"), SpanVectors._fields.index("after"))


class SpanScorer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self._scale = width**0.5
        self.tokens = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, _TOKEN_SIZE), nn.Tanh())
        inputs = len(SpanVectors._fields) * _TOKEN_SIZE + len(SpanFeatures._fields)
        self.alone = nn.Sequential(nn.Linear(inputs, _HIDDEN_SIZE), nn.GELU())
        self.among_rivals = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(3 * _HIDDEN_SIZE, _HIDDEN_SIZE),
            nn.GELU(),
            nn.Linear(_HIDDEN_SIZE, 1),
        )

    def forward(self, questions: Sequence[SpanTables]) -> torch.Tensor:
        tokens = torch.from_numpy(np.concatenate([q.vectors for q in questions])).float()
        if self.training:  # so that it learns more than the names that it has seen
            tokens[torch.rand(len(tokens)) < _NAMES_HIDDEN, _OWN_WORDS] = 0
        features = torch.from_numpy(np.concatenate([q.features for q in questions]))
        alone = self.alone(torch.cat([self.tokens(tokens * self._scale).flatten(1), features], 1))
        pooled = []
        for spans, own in zip(
            questions, alone.split([len(q.features) for q in questions]), strict=True
        ):
            overlaps = torch.from_numpy(spans.overlaps)
            sides = (overlaps & ~torch.eye(len(own), dtype=torch.bool), ~overlaps)
            pooled.append(torch.cat([(own * side[..., None]).amax(1) for side in sides], 1))
        logits: torch.Tensor = self.among_rivals(torch.cat([alone, torch.cat(pooled)], 1))
        return logits[:, 0]

    def loss(self, batch: list[dict[str, np.ndarray]]) -> torch.Tensor:
        """Each has the fields of `SpanTables`, and `is_gold`."""
        logits = self.forward(
            [SpanTables(x["vectors"], x["features"], x["overlaps"]) for x in batch]
        )
        targets = torch.from_numpy(np.concatenate([x["is_gold"] for x in batch])).float()
        return nn.functional.binary_cross_entropy_with_logits(
            logits, targets, reduction="sum"
        ) / len(batch)

    @torch.inference_mode()
    def chances(self, spans: SpanTables) -> list[float]:
        """On one thread: with a core busy, waiting for a second takes longer than the question."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            return list(self.forward([spans]).sigmoid().tolist())
        finally:
            torch.set_num_threads(threads)

"""A small network that tells which of a question's name-like spans are mentions."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

_TOKEN_SIZE = 24
_HIDDEN_SIZE = 96
_NAMES_HIDDEN = 0.5


@dataclass(frozen=True)
class Spans:
    tokens: (
        np.ndarray
    )  # [spans, 5, width]: the word before, the first, the mean, the last, the next
    features: np.ndarray  # [spans, features]
    overlaps: np.ndarray  # [spans, spans]


class SpanScorer(nn.Module):
    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self._scale = width**0.5
        self.tokens = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, _TOKEN_SIZE), nn.Tanh())
        self.alone = nn.Sequential(nn.Linear(5 * _TOKEN_SIZE + features, _HIDDEN_SIZE), nn.GELU())
        self.among_rivals = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(3 * _HIDDEN_SIZE, _HIDDEN_SIZE),
            nn.GELU(),
            nn.Linear(_HIDDEN_SIZE, 1),
        )

    def forward(self, questions: Sequence[Spans]) -> torch.Tensor:
        tokens = torch.from_numpy(np.concatenate([q.tokens for q in questions])).float()
        if self.training:  # so that it learns more than the names that it has seen
            tokens[torch.rand(len(tokens)) < _NAMES_HIDDEN, 1:4] = 0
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

    def loss(self, batch: list[tuple[Spans, np.ndarray]], _: random.Random) -> torch.Tensor:
        logits = self.forward([spans for spans, _ in batch])
        targets = torch.from_numpy(np.concatenate([is_gold for _, is_gold in batch])).float()
        return nn.functional.binary_cross_entropy_with_logits(
            logits, targets, reduction="sum"
        ) / len(batch)

    @torch.inference_mode()
    def chances(self, spans: Spans) -> list[float]:
        return list(self.forward([spans]).sigmoid().tolist())

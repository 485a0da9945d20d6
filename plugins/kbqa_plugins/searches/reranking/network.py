"""A transformer that reads a question and a form together."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

_LONGEST = 128


@dataclass(frozen=True)
class Shortlist:
    """A question's best forms in words, and the place of the right one."""

    question: str
    forms: Sequence[str]
    right: int = 0


class CrossEncoder(nn.Module):
    def __init__(self, tokenizer: Any, transformer: Any) -> None:
        super().__init__()
        self.tokenizer, self.transformer = tokenizer, transformer
        self.head = nn.Linear(transformer.config.hidden_size, 1)
        self.weight = nn.Buffer(torch.zeros(()))  # of its opinion, beside the model's

    def forward(self, shortlist: Shortlist) -> torch.Tensor:
        """[forms]"""
        pairs = self.tokenizer(
            [shortlist.question] * len(shortlist.forms),
            list(shortlist.forms),
            padding=True,
            truncation=True,
            max_length=_LONGEST,
            split_special_tokens=True,
            return_tensors="pt",
        ).to(self.transformer.device)
        scores: torch.Tensor = self.head(self.transformer(**pairs).last_hidden_state[:, 0])
        return scores[:, 0]

    def loss(self, shortlists: list[Shortlist], _: random.Random) -> torch.Tensor:
        return -torch.stack([self(each).log_softmax(0)[each.right] for each in shortlists]).mean()

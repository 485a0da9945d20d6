"""A transformer that tags each word as outside, beginning or inside a mention."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from kbqa_plugins.common.embeddings.pretrained import length_limit, word_pieces
from kbqa_plugins.networks.layers import length_mask

_TAGS = 3


class TaggerNetwork(nn.Module):
    def __init__(self, tokenizer: Any, transformer: Any) -> None:
        super().__init__()
        self._tokenizer = tokenizer
        self._limit = length_limit(tokenizer, transformer)
        self.transformer = transformer
        self.tags = nn.Linear(transformer.config.hidden_size, _TAGS)

    def save_assets(self, folder: Path) -> None:
        self.transformer.config.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def forward(self, sentences: Sequence[list[str]]) -> list[torch.Tensor]:
        """[words, tags] log-probabilities for each sentence, up to the model's length limit."""
        tokenizer, device = self._tokenizer, self.transformer.device
        rows, firsts = [], []
        for sentence in sentences:
            pieces, starts = [tokenizer.cls_token_id], []
            for word in word_pieces(tokenizer, sentence):
                if len(pieces) < self._limit - 1:
                    starts.append(len(pieces))
                    pieces += word
            rows.append(torch.tensor([*pieces[: self._limit - 1], tokenizer.sep_token_id]))
            firsts.append(starts)
        padded = pad_sequence(rows, True, tokenizer.pad_token_id or 0).to(device)
        mask = length_mask([len(row) for row in rows], device)
        scores = self.tags(self.transformer(padded, attention_mask=mask).last_hidden_state)
        return [row[starts] for row, starts in zip(scores.log_softmax(-1), firsts, strict=True)]

    def loss(self, batch: list[tuple[list[str], list[int]]], _: random.Random) -> torch.Tensor:
        scores = self.forward([sentence for sentence, _ in batch])
        tags = [t for row, (_, gold) in zip(scores, batch, strict=True) for t in gold[: len(row)]]
        targets = torch.tensor(tags, device=self.transformer.device)
        return nn.functional.nll_loss(torch.cat(scores), targets, reduction="sum") / len(batch)

    @torch.inference_mode()
    def predict(self, sentence: list[str]) -> np.ndarray:
        return self.forward([sentence])[0].cpu().numpy()

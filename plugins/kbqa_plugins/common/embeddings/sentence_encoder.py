"""A frozen transformer that embeds texts and their words."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from kbqa import console
from kbqa_plugins.common.embeddings.pretrained import (
    length_limit,
    load_encoder,
    load_tokenizer,
    word_pieces,
)
from kbqa_plugins.networks.layers import length_mask
from kbqa_plugins.networks.training_loop import choose_device

_BATCH = 256
_LONGEST = 128
_WORDS_KEPT = 5000

Reading = tuple[np.ndarray, np.ndarray]


class SentenceEncoder:
    """Every vector has length one."""

    def __init__(self, name: str | Path, device: str, revision: str | None) -> None:
        self._tokenizer = load_tokenizer(name, revision)
        self._transformer = load_encoder(name, revision=revision).to(choose_device(device)).eval()
        self._room = min(length_limit(self._tokenizer, self._transformer), _LONGEST) - 2
        self.width: int = self._transformer.config.hidden_size
        # One word a pass: in a batch, its floats would depend on the questions asked before.
        self.vector = lru_cache(_WORDS_KEPT)(lambda word: self.embed([word])[0])

    @torch.inference_mode()
    def _states(self, texts: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """[texts, pieces, width], and each text's mean."""
        tokenizer, device = self._tokenizer, self._transformer.device
        start, end = tokenizer.cls_token_id, tokenizer.sep_token_id
        rows = [torch.tensor([start, *pieces[: self._room], end]) for pieces in texts]
        mask = length_mask([len(row) for row in rows], device)
        pieces = pad_sequence(rows, True, tokenizer.pad_token_id or 0).to(device)
        states = self._transformer(pieces, attention_mask=mask).last_hidden_state
        return states.cpu(), normalize((states * mask[..., None]).sum(1), dim=-1).cpu()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        pieces = word_pieces(self._tokenizer, list(texts))
        vectors = np.zeros((len(texts), self.width), dtype=np.float32)
        order = sorted(range(len(texts)), key=lambda number: len(pieces[number]))
        with console.progress("Embedding", len(texts) if len(texts) > _BATCH else 0) as advance:
            for start in range(0, len(order), _BATCH):
                batch = order[start : start + _BATCH]
                vectors[batch] = self._states([pieces[number] for number in batch])[1].numpy()
                advance(len(batch))
        return vectors

    def read(self, words: list[str]) -> Reading:
        """Each word in its context, zero past the length limit; and the whole sentence."""
        pieces = word_pieces(self._tokenizer, words)
        states, sentence = self._states([[piece for word in pieces for piece in word]])
        owners = np.repeat(np.arange(len(words)), [len(word) for word in pieces])[: self._room]
        sums = torch.zeros(len(words), self.width)
        sums.index_add_(0, torch.from_numpy(owners), states[0, 1:-1])
        return normalize(sums, dim=-1).numpy(), sentence[0].numpy()

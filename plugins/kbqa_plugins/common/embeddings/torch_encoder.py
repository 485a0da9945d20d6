"""The sentence encoder under torch, for a model that has no ONNX export."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from kbqa import console
from kbqa_plugins.common.embeddings import pretrained
from kbqa_plugins.common.embeddings.sentence_encoder import SentenceEncoder, unit
from kbqa_plugins.networks.layers import length_mask
from kbqa_plugins.networks.training_loop import choose_device

_BATCH = 256
_LONGEST = 128


class TorchEncoder(SentenceEncoder):
    def __init__(self, name: str | Path, device: str, revision: str | None) -> None:
        self._tokenizer = pretrained.load_tokenizer(name, revision)
        transformer = pretrained.load_encoder(name, revision=revision)
        self._transformer = transformer.to(choose_device(device)).eval()
        self._room = min(pretrained.length_limit(self._tokenizer, transformer), _LONGEST) - 2
        super().__init__(name, revision or pretrained.revision_of(name))

    @torch.inference_mode()
    def _run(self, texts: Sequence[list[int]]) -> np.ndarray:
        """[texts, pieces, width], with zeros for padding."""
        tokenizer, device = self._tokenizer, self._transformer.device
        start, end = tokenizer.cls_token_id, tokenizer.sep_token_id
        rows = [torch.tensor([start, *pieces[: self._room], end]) for pieces in texts]
        mask = length_mask([len(row) for row in rows], device)
        pieces = pad_sequence(rows, True, tokenizer.pad_token_id or 0).to(device)
        states = self._transformer(pieces, attention_mask=mask).last_hidden_state
        return np.asarray((states * mask[..., None]).cpu().numpy())

    def _states(self, words: Sequence[str]) -> tuple[np.ndarray, list[int]]:
        pieces = pretrained.word_pieces(self._tokenizer, list(words))
        owners = [number for number, word in enumerate(pieces) for _ in word]
        states = self._run([[piece for word in pieces for piece in word]])[0]
        return states, [-1, *owners[: self._room], -1]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        pieces = pretrained.word_pieces(self._tokenizer, list(texts))
        vectors = np.zeros((len(texts), self.width), np.float32)
        order = sorted(range(len(texts)), key=lambda number: len(pieces[number]))
        for start in console.track(range(0, len(order), _BATCH), "Embedding"):
            batch = order[start : start + _BATCH]
            vectors[batch] = unit(self._run([pieces[number] for number in batch]).sum(1))
        return vectors

"""The network of the `glove` encoder."""

import itertools
import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import nn

from kbqa.neural import Encoded, EncoderNetwork
from kbqa.text import words
from kbqa.values import Context, Symbol
from kbqa_plugins.encoders.glove.disguise import disguise
from kbqa_plugins.encoders.layers import encoded, kind_embedding, kind_number

_SCALE_SAMPLE = 10_000


def read_assets(folder: Path) -> tuple[list[str], np.ndarray]:
    """The words and vectors that `save_assets` wrote."""
    known = json.loads((folder / "words.json").read_text())
    return known, load_file(folder / "vectors.safetensors")["vectors"]


class GloveNetwork(EncoderNetwork):
    def __init__(
        self,
        known: Sequence[str],
        vectors: np.ndarray,
        *,
        hidden_size: int,
        dropout: float,
        learn_kinds: bool,
        is_fitted: bool,
    ) -> None:
        super().__init__()
        self._is_fitted = is_fitted
        self._known, self._vectors = known, vectors
        # Questions are lower case. In a cased file, the lower-case or else first spelling wins.
        self._rows = {word.lower(): row for row, word in reversed(list(enumerate(known)))}
        self._rows |= {word: row for row, word in enumerate(known) if word.islower()}
        self._scale = float(vectors[:_SCALE_SAMPLE].std())
        self._items: dict[Symbol, np.ndarray] = {}
        self.state_size, self.symbol_size = hidden_size, vectors.shape[1]
        self.reader = nn.LSTM(self.symbol_size, self.state_size, batch_first=True)
        self.kinds = kind_embedding(self.symbol_size) if learn_kinds else None
        self.dropout = nn.Dropout(dropout)

    def save_assets(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(list(self._known)))
        save_file({"vectors": np.ascontiguousarray(self._vectors)}, folder / "vectors.safetensors")

    def _word(self, word: str) -> np.ndarray:
        """An unknown word gets a fixed random vector, so that it still matches itself."""
        if word in self._rows:
            return np.asarray(self._vectors[self._rows[word]])
        chance = np.random.default_rng(zlib.crc32(("0" if word.isdigit() else word).encode()))
        return chance.normal(0, self._scale, self.symbol_size).astype(np.float32)

    def _text(self, text: str) -> np.ndarray:
        return np.stack([self._word(word) for word in words(text) or [""]])

    def _symbol(self, symbol: Symbol) -> np.ndarray:
        vector = self._items.get(symbol)
        if vector is None:
            vector = self._text(symbol.text).mean(axis=0)
            if symbol.kind not in ("entity", "literal"):
                self._items[symbol] = vector
        return vector

    def forward(self, contexts: Sequence[Context]) -> Encoded:
        device = next(self.reader.parameters()).device
        questions = [torch.from_numpy(self._text(c.question.text)).to(device) for c in contexts]
        # The vocabularies of a batch overlap, so each distinct symbol is embedded once.
        numbers: defaultdict[Symbol, int] = defaultdict(itertools.count().__next__)
        counts = [len(context.vocabulary.symbols) for context in contexts]
        padded = np.zeros((len(contexts), max(counts)), dtype=np.int64)
        for row, context, count in zip(padded, contexts, counts, strict=True):
            row[:count] = list(map(numbers.__getitem__, context.vocabulary.symbols))
        table = torch.from_numpy(np.array(list(map(self._symbol, numbers)))).to(device)
        rows, marked = torch.from_numpy(padded).to(device), table
        if self.kinds:
            kinds = np.fromiter(map(kind_number, numbers), np.int64)
            marked = table + self.kinds(torch.from_numpy(kinds).to(device))
        symbols = nn.functional.embedding(rows, marked)
        if self.training and self._is_fitted:
            disguised = table[rows]
            disguise(contexts, questions, disguised)
            symbols = symbols - table[rows] + disguised
        return encoded(self.reader, list(map(self.dropout, questions)), symbols, counts)

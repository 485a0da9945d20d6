"""The network of the `bert` encoder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from kbqa.neural import Encoded, EncoderNetwork
from kbqa.values import Context
from kbqa_plugins.common.embeddings.pretrained import length_limit, word_pieces
from kbqa_plugins.encoders.layers import encoded, kind_embedding, kind_number
from kbqa_plugins.networks.layers import length_mask

_CHUNKS_A_PASS = 4


@dataclass
class Chunk:
    """`[CLS] question [SEP] item ; item ; [SEP]`, and where each item's pieces lie."""

    pieces: list[int]
    question_end: int
    spans: list[tuple[int, int]] = field(default_factory=list)


class BertNetwork(EncoderNetwork):
    def __init__(
        self,
        tokenizer: Any,
        transformer: Any,
        chunk_size: int,
        precision: str,
        learn_kinds: bool,
    ) -> None:
        super().__init__()
        self._tokenizer, self._chunk_size, self._precision = tokenizer, chunk_size, precision
        self._limit = length_limit(tokenizer, transformer)
        self._divider = word_pieces(tokenizer, [";"])[0][-1]
        self._item_pieces: dict[str, list[int]] = {}
        self.transformer = transformer
        self.symbol_size = transformer.config.hidden_size
        self.state_size = self.symbol_size // 2 * 2
        self.reader = nn.LSTM(
            self.symbol_size, self.state_size // 2, batch_first=True, bidirectional=True
        )
        self.kinds = kind_embedding(self.symbol_size) if learn_kinds else None

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return list(self.transformer.parameters())

    def save_assets(self, folder: Path) -> None:
        self.transformer.config.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _pieces(self, context: Context) -> list[list[int]]:
        symbols, known = context.vocabulary.symbols, self._item_pieces
        texts = [symbol.text for symbol in symbols if symbol.text not in known]
        new = dict(zip(texts, word_pieces(self._tokenizer, texts), strict=True))
        known |= {s.text: new[s.text] for s in symbols if s.text in new and s.kind == "relation"}
        return [known.get(symbol.text) or new[symbol.text] for symbol in symbols]

    def chunks(self, context: Context) -> Iterator[Chunk]:
        """The question gets at most half of the model's length limit."""
        tokenizer = self._tokenizer
        question = word_pieces(tokenizer, [context.question.text])[0][: self._limit // 2]
        start = [tokenizer.cls_token_id, *question, tokenizer.sep_token_id]
        room = self._limit - 2  # for the divider and the last separator
        chunk = Chunk(list(start), len(start))
        for whole in self._pieces(context):
            item = whole[: room - len(start)]
            if len(chunk.spans) == self._chunk_size or len(chunk.pieces) + len(item) > room:
                chunk.pieces.append(tokenizer.sep_token_id)
                yield chunk
                chunk = Chunk(list(start), len(start))
            chunk.spans.append((len(chunk.pieces), len(chunk.pieces) + len(item)))
            chunk.pieces += [*item, self._divider]
        chunk.pieces.append(tokenizer.sep_token_id)
        yield chunk

    def _read(self, chunks: list[Chunk]) -> torch.Tensor:
        """[chunks, pieces, width]"""
        device = self.transformer.device
        rows = [torch.tensor(chunk.pieces) for chunk in chunks]
        pieces = pad_sequence(rows, True, self._tokenizer.pad_token_id or 0).to(device)
        inputs = {"attention_mask": length_mask([len(row) for row in rows], device)}
        if getattr(self.transformer.config, "type_vocab_size", 0) > 1:
            ends = torch.tensor([chunk.question_end for chunk in chunks])[:, None]
            inputs["token_type_ids"] = (torch.arange(pieces.shape[1]) >= ends).long().to(device)
        states: torch.Tensor = self.transformer(pieces, **inputs).last_hidden_state
        return states.float()

    def forward(self, contexts: Sequence[Context]) -> Encoded:
        per_context = [list(self.chunks(context)) for context in contexts]
        chunks = [chunk for listed in per_context for chunk in listed]
        order = sorted(range(len(chunks)), key=lambda number: len(chunks[number].pieces))
        states: dict[int, torch.Tensor] = {}
        with _autocast(self._precision, self.transformer.device):
            for start in range(0, len(order), _CHUNKS_A_PASS):
                numbers = order[start : start + _CHUNKS_A_PASS]
                states |= zip(numbers, self._read([chunks[n] for n in numbers]), strict=True)

        questions, symbols, first = [], [], 0
        for context, listed in zip(contexts, per_context, strict=True):
            questions.append(states[first][1 : listed[0].question_end - 1])
            items = torch.cat([_means(states[n], c.spans) for n, c in enumerate(listed, first)])
            if self.kinds:
                kinds = list(map(kind_number, context.vocabulary.symbols))
                items = items + self.kinds(torch.tensor(kinds, device=items.device))
            symbols.append(items)
            first += len(listed)
        return encoded(self.reader, questions, pad_sequence(symbols, True), [*map(len, symbols)])


def _means(states: torch.Tensor, spans: list[tuple[int, int]]) -> torch.Tensor:
    starts, ends = torch.tensor(spans, device=states.device).T[:, :, None]
    places = torch.arange(len(states), device=states.device)
    return torch.matmul(((places >= starts) & (places < ends)) / (ends - starts), states)


def _autocast(precision: str, device: torch.device) -> torch.autocast:
    """`auto` takes bf16 where the hardware computes in it natively."""
    if precision == "auto" and device.type == "cuda":
        enabled = torch.cuda.is_bf16_supported(including_emulation=False)
    elif precision == "auto":
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
        enabled = device.type == "cpu" and native()
    else:
        enabled = precision == "bf16"
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)

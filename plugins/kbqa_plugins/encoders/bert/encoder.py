"""The `bert` encoder."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field, PositiveInt

from kbqa.interfaces import ComponentOptions, Encoder, NameOrPath, Training
from kbqa_plugins.common.embeddings.pretrained import (
    UsesPretrained,
    load_encoder,
    load_tokenizer,
)

if TYPE_CHECKING:
    from kbqa.neural import EncoderNetwork


class Bert(UsesPretrained, Encoder):
    """A fine-tuned transformer that reads the question together with chunks of the vocabulary."""

    class Options(ComponentOptions):
        pretrained: NameOrPath = Field(
            "google-bert/bert-base-uncased", description="A Hugging Face name, or a folder."
        )
        chunk_size: PositiveInt = Field(45, description="Symbols a pass, if the length allows.")
        precision: Literal["auto", "fp32", "bf16"] = Field(
            "fp32", description="`auto` is bf16 where that is native."
        )
        dropout: float | None = Field(None, ge=0, lt=1, description="By default, the model's own.")
        learn_kinds: bool = Field(
            True, description="Add a learnt vector for each kind of symbol and each syntax token."
        )

    options: Options

    def create(self, training: Training) -> "EncoderNetwork":
        return self._network(self.options.pretrained, weights=True)

    def restore(self, folder: Path) -> "EncoderNetwork":
        return self._network(folder, weights=False)

    def _network(self, source: str | Path, *, weights: bool) -> "EncoderNetwork":
        from kbqa_plugins.encoders.bert.network import BertNetwork

        options, tokenizer = self.options, load_tokenizer(source)
        transformer = load_encoder(source, weights=weights, dropout=options.dropout)
        return BertNetwork(
            tokenizer, transformer, options.chunk_size, options.precision, options.learn_kinds
        )

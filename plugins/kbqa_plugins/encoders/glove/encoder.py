"""The `glove` encoder."""

import itertools
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field, PositiveInt

from kbqa.errors import InputError
from kbqa.interfaces import ComponentOptions, Encoder, KnowledgeBase, NameOrPath, Training
from kbqa.text import fold, words
from kbqa.values import Example
from kbqa_plugins.encoders.glove import word_vectors

if TYPE_CHECKING:
    from kbqa.neural import EncoderNetwork

_MOST_FITTED_NAMES = 200_000
_CHECKED_ROWS = 100


class Glove(Encoder):
    """Frozen word vectors: an LSTM reads the question, and a symbol is the mean of its words."""

    class Options(ComponentOptions):
        vectors: NameOrPath = Field(
            "glove-wiki-gigaword-100", description="A file, or a gensim-data name."
        )
        if_unavailable: Literal["error", "fit"] = Field(
            "error", description="After a failed download, `fit` makes vectors from your data."
        )
        hidden_size: PositiveInt = 256
        dropout: float = Field(0.3, ge=0, lt=1)
        learn_kinds: bool = Field(
            True, description="Add a learnt vector for each kind of symbol and each syntax token."
        )

    options: Options

    @cached_property
    def _file(self) -> Path | None:
        """None if the vectors are to be fitted."""
        name = self.options.vectors
        if isinstance(name, Path):
            return name
        try:
            return word_vectors.download_vectors(name, offline=self.env.offline)
        except OSError as error:
            if self.options.if_unavailable == "error":
                raise InputError(
                    f"model.encoder.vectors: '{name}' is not a file, and could not be downloaded "
                    f"({error}). Give a file, or set model.encoder.if_unavailable=fit."
                ) from None
            self.env.notice(
                f"The word vectors are not GloVe: '{name}' could not be downloaded ({error}), so "
                "they were fitted on the graph's labels and the training questions."
            )
            return None

    def check(self) -> None:
        if self._file and not word_vectors.is_binary(self._file):
            with closing(word_vectors.vector_rows(self._file)) as rows:
                list(itertools.islice(rows, _CHECKED_ROWS))

    def fingerprint(self) -> str:
        return self.env.cache.content_digest(self._file) if self._file else "fitted"

    def create(self, training: Training) -> "EncoderNetwork":
        if self._file:
            vectors = word_vectors.read_vectors(self._file)
        else:
            texts = _texts(self.env.kb, training.examples)
            for corpus in training.other_graphs:
                texts += _texts(corpus.env.kb, corpus.examples)
            vectors = word_vectors.fit_vectors([words(text) for text in texts], training.seed)
        return self._network(vectors.index_to_key, vectors.vectors, is_fitted=not self._file)

    def restore(self, folder: Path) -> "EncoderNetwork":
        from kbqa_plugins.encoders.glove.network import read_assets

        return self._network(*read_assets(folder), is_fitted=False)

    def _network(self, known: list[str], vectors: np.ndarray, is_fitted: bool) -> "EncoderNetwork":
        from kbqa_plugins.encoders.glove.network import GloveNetwork

        settings = self.options.model_dump(include={"hidden_size", "dropout", "learn_kinds"})
        return GloveNetwork(known, vectors, is_fitted=is_fitted, **settings)


def _texts(kb: KnowledgeBase, examples: Sequence[Example]) -> list[str]:
    names = itertools.islice(kb.names(), _MOST_FITTED_NAMES)
    return [
        *sorted(fold(name) for _, name, _ in names),
        *map(kb.schema.text, kb.schema.items),
        *(example.question.text for example in examples),
    ]

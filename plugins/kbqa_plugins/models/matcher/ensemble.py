"""Trained networks that score one question's forms together, in numpy."""

from collections.abc import Mapping, Sequence

import numpy as np

from kbqa_plugins.models.matcher.features import Features, Words, word_numbers
from kbqa_plugins.models.matcher.network import (
    EncodedQuestion,
    encode_question,
    score_forms,
    word_batch,
)
from kbqa_plugins.networks.numpy_layers import NumpyLayers


class Ensemble:
    """The first axis of each of the `weights` is the member. `source` names them in a message."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], common_words: Sequence[str], source: object
    ) -> None:
        self.members, self._layers = len(weights["words"]), NumpyLayers(weights, source)
        self._word_count, self._numbers = len(common_words), word_numbers(common_words)

    def encode(self, words: Words) -> EncodedQuestion:
        batch = word_batch([words] * self.members, self._numbers)
        return encode_question(self._layers, batch, self._word_count)

    def scores(self, question: EncodedQuestion, features: Features) -> np.ndarray:
        """[forms, 2]: the score and the promise against "no form", summed over the members."""
        batch = Features._make(table[None].repeat(self.members, 0) for table in features)
        scores = score_forms(self._layers, question, batch) - question.no_form[..., None]
        return np.asarray(scores.sum(0))

"""One network in torch: its first weights, its loss and its score on held-out questions."""

import random
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch
from torch.nn.functional import softplus

from kbqa.neural import masked
from kbqa_plugins.models.matcher.columns import (
    CHANNELS,
    FORM_FEATURES,
    ROLES,
    STRICTNESS,
    UNIT_PHRASES,
)
from kbqa_plugins.models.matcher.examples import RankingExample
from kbqa_plugins.models.matcher.features import Features, word_numbers
from kbqa_plugins.models.matcher.network import (
    WordBatch,
    encode_question,
    padded,
    score_forms,
    word_batch,
)
from kbqa_plugins.networks.torch_layers import TorchLayers

_WORD_DROPOUT = 0.25
_PROMISE_WEIGHT = 0.3
_GOLD_REMOVED = 0.08
# A new network already takes a word with the same stem, or a like meaning, for a match.
_FIRST_TRUST = {"same_stem": 2.0, "cosine": 4.0}
_FIRST_WEIGHTS = {
    "match/weight": np.array([[_FIRST_TRUST.get(name, 1.0) for name in CHANNELS]]),
    "match/bias": np.array([-4.5]),
    "explains": np.full((len(ROLES), len(UNIT_PHRASES)), 1.5),
}


def _tensor(arrays: Sequence[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(padded(arrays))


class Objective:
    """With no `start`, the weights are new, and take their shapes from the `sample`."""

    def __init__(
        self, common_words: Sequence[str], start: Mapping[str, np.ndarray], sample: RankingExample
    ) -> None:
        self._word_count, self._numbers = len(common_words), word_numbers(common_words)
        self.layers = TorchLayers(start or _FIRST_WEIGHTS, torch.device("cpu"))
        if not start:
            self.scores([sample])
            strictness = FORM_FEATURES.index(STRICTNESS) - len(FORM_FEATURES)
            self.layers.weights["heads/weight"].data[:, strictness] = 0.5

    def scores(self, examples: Sequence[RankingExample]) -> tuple[torch.Tensor, torch.Tensor]:
        """[examples, forms, 2]: the scores and promises. [examples, 1]: the score of no form."""
        arrays = word_batch([example.words for example in examples], self._numbers)
        words = WordBatch._make(map(torch.from_numpy, arrays))
        if self.layers.training:
            words.numbers[torch.rand(words.numbers.shape) < _WORD_DROPOUT] = 0
        question = encode_question(self.layers, words, self._word_count)
        tables = zip(*(example.features for example in examples), strict=True)
        features = Features._make(map(_tensor, tables))
        return score_forms(self.layers, question, features), question.no_form

    def loss(self, examples: Sequence[RankingExample], chance: random.Random) -> torch.Tensor:
        """Listwise. Now and then the gold form is withheld, and the right choice is no form."""
        both, no_form = self.scores(examples)
        scores, promise = both.unbind(-1)
        listed = _tensor([np.ones_like(example.is_gold) for example in examples]).bool()
        gold = _tensor([example.is_gold for example in examples]).bool()
        part = _tensor([example.is_part for example in examples]).bool()
        rivals = masked(promise, listed & ~part).logsumexp(1, keepdim=True)
        growth = (softplus(rivals - promise) * part).sum(1) / part.sum(1).clamp(min=1)

        withheld = torch.tensor([[chance.random() < _GOLD_REMOVED] for _ in examples])
        listed, gold = listed & ~(gold & withheld), gold & ~withheld
        options = torch.cat([masked(scores, listed), no_form], 1)
        right = torch.cat([gold, ~gold.any(1, keepdim=True)], 1)
        choice = options.logsumexp(1) - masked(options, right).logsumexp(1)
        return (choice + _PROMISE_WEIGHT * growth).mean()

    def held_out_score(self, examples: Iterable[RankingExample], metric: str) -> tuple[float, ...]:
        """Higher is better. Ties in exact match go to the lower loss."""
        exact, losses = 0, []
        for example in examples:
            both, no_form = self.scores([example])
            options = torch.cat([both[0, :, 0], no_form[0]])
            right = torch.from_numpy(np.append(example.is_gold, not example.is_gold.any()))
            exact += bool(right[options.argmax()])
            losses.append(float(options.logsumexp(0) - options[right].logsumexp(0)))
        by_loss = (-sum(losses) / len(losses),)
        return by_loss if metric == "loss" else (exact / len(losses), *by_loss)

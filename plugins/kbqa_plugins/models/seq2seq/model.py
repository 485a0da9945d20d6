"""The `seq2seq` model."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

from kbqa import console
from kbqa.forms import to_tokens
from kbqa.interfaces import (
    ComponentOptions,
    Corpus,
    Decoder,
    Decoding,
    Encoder,
    Model,
    Part,
    Scorer,
    Scoring,
    Stepper,
    Training,
    Uses,
    use,
)
from kbqa.schema import Schema
from kbqa.values import Candidates, Context, Example, Hypothesis, Vocabulary
from kbqa_plugins.common.schemas.symbols import END, Symbols
from kbqa_plugins.models.seq2seq.trie import rank_sequences

if TYPE_CHECKING:
    import torch

    from kbqa.neural import EncoderNetwork
    from kbqa_plugins.models.seq2seq.network import Seq2SeqNetwork

_ITEM_KINDS = ("class", "relation")


@dataclass(frozen=True)
class _Pair:
    context: Context
    tokens: tuple[str, ...]
    schema: Schema


def _pairs(model: "Seq2Seq", examples: list[tuple[Corpus, Example]]) -> list[_Pair]:
    pairs = []
    for corpus, example in console.track(examples, "Vocabularies"):
        assert example.form is not None
        schema, context = corpus.env.kb.schema, corpus.context(example.question)
        # Candidates always name their class, so targets do too.
        tokens = to_tokens(schema.with_answer_class(example.form))
        vocabulary = model.on(corpus.env).symbols.including(context.vocabulary, (*tokens, END))
        pairs.append(_Pair(replace(context, vocabulary=vocabulary), tokens, schema))
    return pairs


class Seq2Seq(Model, Scorer, Stepper):
    """The paper's parser: a decoder that writes a form in each question's own vocabulary."""

    requires = ("vocabulary", "train.vocabulary")
    many_graphs = True

    class Options(ComponentOptions):
        encoder: Part[Encoder] = use("glove")
        decoder: Part[Decoder] = use("lstm")
        ranking_score: Literal["sum", "mean"] = Field(
            "sum", description="Of a form's token log-probabilities, the end token's included."
        )
        negatives: PositiveInt | None = Field(
            None,
            description="Train on this many wrong schema items a question, drawn anew each epoch, "
            "half of them from the gold domains. By default, on the whole vocabulary.",
        )

        inference_only = frozenset({"ranking_score"})

    options: Options
    symbols = Uses(Symbols)
    network: "Seq2SeqNetwork"

    def _assemble(self, encoder: "EncoderNetwork", weights: Path | None) -> None:
        from kbqa_plugins.models.seq2seq.network import Seq2SeqNetwork
        from kbqa_plugins.networks.training_loop import choose_device, load_weights

        decoder = self.env.build(self.options.decoder)
        network = Seq2SeqNetwork(encoder, decoder.create(encoder.state_size, encoder.symbol_size))
        if weights:
            load_weights(network, weights)
        self.network = network.to(choose_device(self.env.device)).eval()

    def fit(self, training: Training) -> None:
        import torch

        from kbqa_plugins.networks.training_loop import Task, train

        torch.manual_seed(training.seed)
        if training.start_from:
            self.load(training.start_from)
        else:
            self._assemble(self.env.build(self.options.encoder).create(training), None)
        if not training.schedule.epochs:
            return
        own = Corpus(self.env, training.examples, training.validation, training.context)
        corpora = (own, *training.other_graphs)
        learnt = _pairs(self, [(c, example) for c in corpora for example in c.examples])
        held_out = _pairs(self, [(c, example) for c in corpora for example in c.validation])

        def validate() -> tuple[float, ...]:
            size, chance = training.schedule.batch_size, random.Random(training.seed)
            starts = range(0, len(held_out), size)
            results = [self._force(held_out[start : start + size], chance) for start in starts]
            likelihood, exact = (
                torch.cat(r).float().mean().item() for r in zip(*results, strict=True)
            )
            by_loss = training.schedule.early_stopping.metric == "loss"
            return (likelihood,) if by_loss else (exact, likelihood)

        task = Task(
            items=learnt,
            loss=lambda batch, chance: -self._force(batch, chance)[0].mean(),
            validate=validate if held_out else None,
            size=lambda pair: 0 if self.options.negatives else len(pair.context.vocabulary.symbols),
            pretrained=self.network.encoder.pretrained_parameters(),
        )
        train(self.network, task, training.schedule, training.seed, training.checkpoints)

    def _force(
        self, pairs: Sequence[_Pair], chance: random.Random
    ) -> "tuple[torch.Tensor, torch.Tensor]":
        contexts = [self._sampled(pair, chance) for pair in pairs]
        return self.network.forward(contexts, [pair.tokens for pair in pairs])

    def _sampled(self, pair: _Pair, chance: random.Random) -> Context:
        most, symbols = self.options.negatives, pair.context.vocabulary.symbols
        if most is None:
            return pair.context
        domain_of = pair.schema.domain_of
        gold = [s for s in symbols if s.kind in _ITEM_KINDS and s.token in pair.tokens]
        wrong = [s for s in symbols if s.kind in _ITEM_KINDS and s.token not in pair.tokens]
        chance.shuffle(wrong)
        domains = {domain_of(symbol.token) for symbol in gold}
        near = itertools.islice((s for s in wrong if domain_of(s.token) in domains), most // 2)
        drawn = list(dict.fromkeys([*near, *wrong[:most]]))[:most]
        kept = (*(s for s in symbols if s.kind not in _ITEM_KINDS), *sorted(gold + drawn))
        return replace(pair.context, vocabulary=Vocabulary(kept))

    def save(self, folder: Path) -> None:
        from kbqa_plugins.networks.training_loop import save_weights

        (folder / "encoder").mkdir()
        self.network.encoder.save_assets(folder / "encoder")
        save_weights(self.network, folder)

    def load(self, folder: Path) -> None:
        self._assemble(self.env.build(self.options.encoder).restore(folder / "encoder"), folder)

    def _decoding(self, context: Context, needed: set[str]) -> Decoding:
        vocabulary = self.symbols.including(context.vocabulary, {END, *needed})
        return self.network.decoding(replace(context, vocabulary=vocabulary))

    def decoding(self, context: Context) -> Decoding:
        return self._decoding(context, set())

    def scoring(self, context: Context) -> Scoring:
        mean = self.options.ranking_score == "mean"
        return _TrieScoring(lambda needed: self._decoding(context, needed), mean)


class _TrieScoring(Scoring):
    """A candidate's token that the vocabulary lacks is added to it, never replaced."""

    def __init__(self, start: Callable[[set[str]], Decoding], mean: bool) -> None:
        self._start = start
        self._mean = mean
        self._decoding: Decoding | None = None

    def _rank(self, candidates: Candidates, count: int) -> list[tuple[int, float]]:
        sequences = candidates.tokens()
        if not sequences:
            return []
        needed: set[str] = set().union(*sequences)
        known = self._decoding.tokens if self._decoding else ()
        if self._decoding is None or not needed.issubset(known):
            self._decoding = self._start(needed)
        return rank_sequences(self._decoding, sequences, count, mean=self._mean)

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        return np.array([score for _, score in sorted(self._rank(candidates, len(candidates)))])

    def best(self, candidates: Candidates, count: int) -> list[Hypothesis]:
        return [Hypothesis(candidates[n], score) for n, score in self._rank(candidates, count)]

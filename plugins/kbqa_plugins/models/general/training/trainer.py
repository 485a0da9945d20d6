"""Trains the encoder and the decoder together."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from kbqa.interfaces import ActionDecoder, GraphEncoder, Training
from kbqa_plugins.models.general.batches import ILLEGAL, NEVER
from kbqa_plugins.models.general.features import Features
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.training.shards import Contents, Shard
from kbqa_plugins.models.general.training.tensors import Batch, moved
from kbqa_plugins.networks.torch_layers import TorchLayers
from kbqa_plugins.networks.training_loop import Task, choose_device, train

_SMOOTHING = 0.03
_WEIGHT_DECAY = 0.08
_FORGOTTEN_WORDS = 0.04
_OF_SOURCES, _OF_LACKING = 0.15, 0.3  # beside 1 for the actions


def _action_loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    is_legal = batch.steps.marks != ILLEGAL
    scores = logits.masked_fill(~is_legal, NEVER).log_softmax(-1)
    right = scores.gather(-1, batch.answers.clamp(min=0)[..., None])[..., 0]
    spread = (scores * is_legal).sum(-1) / is_legal.sum(-1)
    each = (1 - _SMOOTHING) * right + _SMOOTHING * spread
    loss: torch.Tensor = -(each * (batch.answers >= 0)).sum()
    return loss


def _source_loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    """`logits` is [batch, steps, nodes]. A word goes to one step, or to none at a logit of 0."""
    claims = logits.masked_fill(~batch.is_part[..., None], NEVER)
    scores = functional.pad(claims, (0, 0, 0, 1)).log_softmax(1)
    allowed = torch.cat([batch.allowed, batch.free[:, None]], 1)
    of_words = scores.masked_fill(~allowed, NEVER).logsumexp(1) * batch.is_word
    of_parts = scores[:, :-1].masked_fill(~batch.allowed, NEVER).amax(2) * batch.needs_a_word
    loss: torch.Tensor = -of_words.sum() - of_parts.sum()
    return loss


def _lacking_loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    """`logits` is [batch, nodes]. Of the words that may be lacking, the likeliest is taught."""
    likeliest = logits.masked_fill(~batch.lacking, NEVER).amax(1)
    found = functional.softplus(-likeliest) * batch.lacking.any(1)
    others = functional.softplus(logits) * (batch.is_word & ~batch.lacking)
    loss: torch.Tensor = found.sum() + others.sum()
    return loss


class NetworkTrainer:
    def __init__(
        self,
        encoder: GraphEncoder,
        decoder: ActionDecoder,
        options: GeneralOptions,
        features: Features,
        start: Mapping[str, np.ndarray],
    ) -> None:
        self._encoder, self._decoder = encoder, decoder
        self._options, self._features = options, features
        self._device = choose_device(encoder.env.device)
        self.layers = TorchLayers(start, self._device)

    def logits(self, batch: Batch) -> torch.Tensor:
        """[batch, steps, actions]."""
        layers, nodes, options = self.layers, batch.nodes, self._options
        if layers.training:
            # Without its meaning, a word must be told by how it relates to the others.
            shares = torch.where(batch.is_word, options.word_dropout, options.item_dropout)
            forgotten = torch.where(batch.is_word, _FORGOTTEN_WORDS, shares)
            vectors = nodes.vectors * (torch.rand_like(shares) >= shares)[..., None]
            words = nodes.words * (torch.rand_like(shares) >= forgotten)
            nodes = replace(nodes, vectors=vectors, words=words)
        states = self._encoder.encode(layers, nodes)
        memory, state = self._decoder.begin(layers, states, nodes.padding, batch.space)
        found: torch.Tensor = self._decoder.advance(layers, memory, batch.steps, state)[0]
        return found

    def loss(self, given: Batch) -> torch.Tensor:
        batch = moved(given, self._device)
        logits, first = self.logits(batch), batch.space.operators
        total = _action_loss(logits, batch)
        if "sources" in self._features.outputs:
            total = total + _OF_SOURCES * _source_loss(logits[..., first::2], batch)
            total = total + _OF_LACKING * _lacking_loss(logits[:, 0, first + 1 :: 2], batch)
        return total / len(logits)

    def _exact(self, given: Batch) -> list[bool]:
        """Whether the likeliest action is the right one at every step."""
        batch = moved(given, self._device)
        best = self.logits(batch).masked_fill(batch.steps.marks == ILLEGAL, NEVER).argmax(-1)
        found: list[bool] = ((best == batch.answers) | (batch.answers < 0)).all(1).tolist()
        return found

    def fit(self, shards: Sequence[tuple[Shard, Contents]], training: Training) -> None:
        """The loop takes a shard in place of a batch, and the shard then gives its next one."""
        turns = [shard for shard, contents in shards for _ in range(contents.batches)]
        taken = 0

        def next_loss(turn: list[Shard], chance: random.Random) -> torch.Tensor:
            nonlocal taken
            for shard, _ in shards if taken % len(turns) == 0 else ():
                shard.start("epoch", chance.getrandbits(31))
            taken += 1
            return self.loss(turn[0].take())

        def validate() -> tuple[float]:
            for shard, _ in shards:
                shard.start("held_out")
            batches = (s.take() for s, contents in shards for _ in range(contents.held_out_batches))
            return (float(np.mean([each for batch in batches for each in self._exact(batch)])),)

        is_new = self._options.orthogonal and (self._options.grow or not training.start_from)
        task = Task(
            items=turns,
            loss=next_loss,
            validate=validate if any(contents.held_out_batches for _, contents in shards) else None,
            weight_decay=_WEIGHT_DECAY,
            matrices=self.layers.matrices() if is_new else (),
        )
        schedule = training.schedule.model_copy(update={"batch_size": 1})
        train(self.layers, task, schedule, training.seed, training.checkpoints)

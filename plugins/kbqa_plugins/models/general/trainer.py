"""Trains the encoder and the decoder together."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import torch

from kbqa.interfaces import ActionDecoder, GraphEncoder, Training
from kbqa_plugins.models.general.batches import ILLEGAL, NEVER, node_batch, step_batch
from kbqa_plugins.models.general.instances import Instance, instance_of
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.training_set import Bucket, TrainingSet, bucket_size
from kbqa_plugins.networks.torch_layers import TorchLayers
from kbqa_plugins.networks.training_loop import Task, choose_device, train

T = TypeVar("T")

_SCHEMA_SIZES = (14, 18, 18, 22, 22, 26, 26, 32, 32, 40, 56)
_SMOOTHING = 0.03
_WEIGHT_DECAY = 0.08
_FORGOTTEN_WORDS = 0.04
_VALIDATED_AT_ONCE = 16


class NetworkTrainer:
    def __init__(
        self,
        encoder: GraphEncoder,
        decoder: ActionDecoder,
        options: GeneralOptions,
        words: Mapping[str, int],
        start: Mapping[str, np.ndarray],
    ) -> None:
        self._encoder, self._decoder, self._options, self._words = encoder, decoder, options, words
        self._device = choose_device(encoder.env.device)
        self.layers = TorchLayers(start, self._device)

    def _tensors(self, batch: T) -> T:
        given: Any = batch
        arrays = ((f.name, getattr(given, f.name)) for f in fields(given))
        moved = {
            k: torch.from_numpy(v).to(self._device) for k, v in arrays if isinstance(v, np.ndarray)
        }
        result: T = replace(given, **moved)
        return result

    def log_probabilities(
        self, instances: Sequence[Instance], layers: TorchLayers | None = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """[batch, steps, actions]; which of those are legal; and the answers, -1 in padding."""
        layers, graphs = layers or self.layers, [each.graph for each in instances]
        nodes, space = node_batch(graphs, self._words)
        if layers.training:
            # Without its meaning, a word must be told by how it relates to the others.
            words = np.arange(nodes.words.shape[1]) < np.array([[s.word_count] for s in graphs])
            shares = np.where(words, self._options.word_dropout, self._options.item_dropout)
            noise = torch.rand(2, *shares.shape).numpy()
            nodes.vectors[noise[0] < shares] = 0
            nodes.words[noise[1] < np.where(words, _FORGOTTEN_WORDS, shares)] = 0
        nodes, space = self._tensors(nodes), self._tensors(space)
        steps = self._tensors(step_batch(graphs, [each.places for each in instances]))
        states = self._encoder.encode(layers, nodes)
        memory, state = self._decoder.begin(layers, states, nodes.padding, space)
        logits = self._decoder.advance(layers, memory, steps, state)[0]
        is_legal, length = steps.marks != ILLEGAL, logits.shape[1]
        answers = [each.answers + [-1] * (length - len(each.answers)) for each in instances]
        scores = logits.masked_fill(~is_legal, NEVER).log_softmax(-1)
        return scores, is_legal, torch.tensor(answers, device=self._device)

    def loss(self, instances: Sequence[Instance]) -> torch.Tensor:
        scores, is_legal, answers = self.log_probabilities(instances)
        right = scores.gather(-1, answers.clamp(min=0)[..., None])[..., 0]
        spread = (scores * is_legal).sum(-1) / is_legal.sum(-1)
        each = (1 - _SMOOTHING) * right + _SMOOTHING * spread
        return -(each * (answers >= 0)).sum() / len(instances)

    def _drawn_loss(self, buckets: list[Bucket], chance: random.Random) -> torch.Tensor:
        size, share = chance.choice(_SCHEMA_SIZES), self._options.unanswerable
        return self.loss(
            [instance_of(chance.choice(b), chance, size, chance.random() < share) for b in buckets]
        )

    def exact(self, instances: Sequence[Instance]) -> list[bool]:
        """Whether the likeliest action is the right one at every step."""
        found = []
        for start in range(0, len(instances), _VALIDATED_AT_ONCE):
            scores, _, answers = self.log_probabilities(
                instances[start : start + _VALIDATED_AT_ONCE]
            )
            found += ((scores.argmax(-1) == answers) | (answers < 0)).all(1).tolist()
        return found

    def fit(self, data: TrainingSet, training: Training) -> None:
        torch.manual_seed(training.seed)
        self.loss([instance_of(data.buckets[0][0])])  # makes the weights
        held_out = sorted(map(instance_of, data.held_out), key=lambda each: each.graph.size)
        task = Task(
            items=data.buckets,
            loss=self._drawn_loss,
            validate=(lambda: (float(np.mean(self.exact(held_out))),)) if held_out else None,
            size=bucket_size,
            weight_decay=_WEIGHT_DECAY,
            matrices=self.layers.matrices()
            if self._options.orthogonal and not training.start_from
            else (),
        )
        train(self.layers, task, training.schedule, training.seed, training.checkpoints)

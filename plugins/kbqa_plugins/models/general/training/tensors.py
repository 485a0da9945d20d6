"""Instances as the tensors of one batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np
import torch

from kbqa.interfaces import ActionSpace, Array, NodeBatch, StepBatch
from kbqa_plugins.models.general.batches import node_batch, step_batch
from kbqa_plugins.models.general.training.instances import Instance
from kbqa_plugins.models.general.training.targets import sources_of

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    nodes: NodeBatch
    space: ActionSpace
    steps: StepBatch
    answers: Array
    """[batch, steps], and -1 in padding."""
    is_word: Array
    """[batch, nodes]."""
    lacking: Array
    """[batch, nodes]: the words of which one at least asks for what the graph lacks."""
    allowed: Array
    """[batch, steps, nodes]. This and the next three are as `sources_of` gives them."""
    is_part: Array
    needs_a_word: Array
    free: Array


def _changed(value: T, change: Callable[[Any], Any]) -> T:
    given: Any = value
    if is_dataclass(given):
        own = {each.name: _changed(getattr(given, each.name), change) for each in fields(given)}
        return replace(given, **own)  # type: ignore[type-var, return-value]
    found: T = change(given) if isinstance(given, np.ndarray | torch.Tensor) else given
    return found


def moved(batch: Batch, device: torch.device) -> Batch:
    return _changed(batch, lambda tensor: tensor.to(device))


def batch_of(instances: Sequence[Instance]) -> Batch:
    graphs = [each.graph for each in instances]
    nodes, space = node_batch(graphs)
    steps = step_batch(graphs, [each.places for each in instances])
    answers = np.full(steps.last.shape, -1)
    is_word, lacking, free = np.zeros((3, *nodes.words.shape), bool)
    is_part, needs_a_word = np.zeros((2, *answers.shape), bool)
    allowed = np.zeros(steps.covered.shape, bool)
    for row, each in enumerate(instances):
        words, length = slice(each.graph.word_count), slice(len(each.actions))
        answers[row, length] = [each.graph.numbers[action] for action in each.actions]
        is_word[row, words], free[row] = True, True
        if each.lacking is None:
            found = sources_of(each.actions, each.graph)
            allowed[row, length, words], is_part[row, length] = found[:2]
            needs_a_word[row, length], free[row, words] = found[2:]
        else:
            lacking[row, words] = each.lacking
    batch = Batch(
        nodes, space, steps, answers, is_word, lacking, allowed, is_part, needs_a_word, free
    )
    return _changed(batch, torch.from_numpy)

"""The graphs, dealt out to shards. Each finds its questions' plans, and makes batches of them.

That is Python's work, and takes longer than a GPU needs for the network. So a shard may be a
process of its own, which is forked and so has the graphs open already.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import Empty
from typing import Any, NamedTuple

import torch

from kbqa import console
from kbqa.errors import KbqaError
from kbqa.interfaces import Corpus
from kbqa_plugins.models.general.training.instances import instance_of
from kbqa_plugins.models.general.training.tensors import Batch, batch_of
from kbqa_plugins.models.general.training.training_set import TrainingSet, bucket_size
from kbqa_plugins.networks.training_loop import batches_of

_SCHEMA_SIZES = (14, 18, 22, 22, 26, 26, 32, 32, 40, 48, 64)
_MADE_AHEAD = 6


class Contents(NamedTuple):
    batches: int
    """In each epoch."""
    held_out_batches: int
    failures: dict[str, list[str]]


class Shard:
    """Each job gives its results one by one."""

    def __init__(self, make: Callable[[], TrainingSet], batch_size: int) -> None:
        self._make, self._size = make, batch_size

    def contents(self) -> Iterator[Contents]:
        self._data = data = self._make()
        sizes = (-(-len(each) // self._size) for each in (data.buckets, data.held_out))
        yield Contents(next(sizes), next(sizes), data.failures)

    def epoch(self, seed: int) -> Iterator[Batch]:
        data, chance = self._data, random.Random(seed)
        for buckets in batches_of(data.buckets, bucket_size, self._size, chance):
            size, share = chance.choice(_SCHEMA_SIZES), data.options.unanswerable
            drawn = ((chance.choice(bucket), chance.random() < share) for bucket in buckets)
            yield batch_of(
                [instance_of(d, data.features, chance, size, hides) for d, hides in drawn]
            )

    def held_out(self) -> Iterator[Batch]:
        data = self._data
        listed = sorted(data.held_out, key=lambda each: bucket_size((each,)))
        for start in range(0, len(listed), self._size):
            yield batch_of(
                [instance_of(d, data.features) for d in listed[start : start + self._size]]
            )

    def start(self, job: str, *arguments: int) -> None:
        self._results: Iterator[Any] = getattr(self, job)(*arguments)

    def take(self) -> Any:
        return next(self._results)


class _ForkedShard(Shard):
    def __init__(self, make: Callable[[], TrainingSet], batch_size: int) -> None:
        super().__init__(make, batch_size)
        forking = torch.multiprocessing.get_context("fork")
        self._jobs, self._made = forking.SimpleQueue(), forking.Queue(_MADE_AHEAD)
        self.process = forking.Process(target=self._serve, daemon=True)
        self.process.start()

    def _serve(self) -> None:
        torch.set_num_threads(1)
        with console.without_bars():
            for job, arguments in iter(self._jobs.get, None):
                for result in getattr(self, job)(*arguments):
                    self._made.put(result)

    def start(self, job: str, *arguments: int) -> None:
        self._jobs.put((job, arguments))

    def take(self) -> Any:
        while self.process.is_alive():
            try:
                return self._made.get(timeout=1)
            except Empty:
                continue
        raise KbqaError("a process of model.workers has ended. Set it to 0 to see the cause.")


def _dealt(corpora: Sequence[Corpus], count: int) -> list[list[Corpus]]:
    def size(*listed: Corpus) -> int:
        return sum(len(each.examples) + len(each.validation) for each in listed)

    hands: list[list[Corpus]] = [[] for _ in range(min(count, len(corpora)))]
    for corpus in sorted(corpora, key=size, reverse=True):
        min(hands, key=lambda hand: size(*hand)).append(corpus)
    return hands


@contextmanager
def shards(
    corpora: Sequence[Corpus],
    make: Callable[[Sequence[Corpus]], TrainingSet],
    workers: int,
    batch_size: int,
) -> Iterator[list[Shard]]:
    """With no workers, there is one, in this process."""
    with ExitStack() as stack:
        found: list[Shard] = [] if workers else [Shard(partial(make, corpora), batch_size)]
        for hand in _dealt(corpora, workers) if workers else ():
            found.append(forked := _ForkedShard(partial(make, hand), batch_size))
            stack.callback(forked.process.kill)
        yield found

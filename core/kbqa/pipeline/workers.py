"""Where a run's work is done: in this process, or on a Ray cluster."""

import importlib.util
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kbqa import console
from kbqa.pipeline.prediction import Prediction, predict_each
from kbqa.pipeline.system import System
from kbqa.values import Example


class Workers:
    """Does everything in this process."""

    def start_training(self, system: System) -> None:
        """A chance to train in the background, while other systems run."""

    def finish_training(self, system: System) -> None:
        """Bring what was trained elsewhere into the local cache."""

    def predict(self, system: System, examples: Sequence[Example]) -> Iterator[Prediction]:
        """A prediction for each example, in any order."""
        return predict_each(system, examples)


@contextmanager
def workers(ray_address: str | None) -> Iterator[Workers]:
    if ray_address and importlib.util.find_spec("ray"):
        from kbqa.pipeline.cluster import connected

        with connected(ray_address) as cluster:
            yield cluster
        return
    if ray_address:
        console.warn("Ray is not installed, so this runs locally. Install kbqa's `ray` extra.")
    yield Workers()

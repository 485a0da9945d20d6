"""Does a run's work on this machine. `cluster.py` does the same on Ray."""

from collections.abc import Iterator, Sequence

from kbqa.answering.system import System
from kbqa.evaluation.predictions import Prediction
from kbqa.prediction.batches import predict_in_processes
from kbqa.values import Example


class Workers:
    """Does everything on this machine."""

    def start_training(self, system: System) -> None:
        """A chance to train in the background, while other systems run."""

    def finish_training(self, system: System) -> None:
        """Bring what was trained elsewhere into the local cache."""

    def predict(self, system: System, examples: Sequence[Example]) -> Iterator[Prediction]:
        """A prediction for each example, in any order."""
        return predict_in_processes(system, examples)

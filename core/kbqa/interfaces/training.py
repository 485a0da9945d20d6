"""What a trainable component is given."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from kbqa.config.options import Settings
from kbqa.interfaces.abilities import Proposer, Scorer, Stepper
from kbqa.interfaces.environment import Environment
from kbqa.interfaces.stages import CandidateGenerator
from kbqa.values import Context, Example, Question


class EarlyStopping(Settings):
    """The held-out questions that choose the epoch to keep, and calibrate confidence."""

    data: typing.Literal["train", "dev"] = Field("train", description="A slice of train, or dev.")
    share: float = Field(0.05, ge=0, lt=1, description="The size of the slice of train.")
    graphs: float = Field(
        0.0, ge=0, lt=1, description="Hold out this share of `train.graphs` whole, and no slices."
    )
    limit: PositiveInt | None = Field(None, description="Use at most this many questions.")
    metric: typing.Literal["loss", "exact_match"] = "loss"
    keep: typing.Literal["best", "last"] = Field("best", description="The epoch to keep.")


class Schedule(Settings):
    """How long and how fast to train: the keys under a spec's `train`."""

    epochs: NonNegativeInt = 10
    patience: PositiveInt = Field(3, description="Stop after so many epochs without a gain.")
    batch_size: PositiveInt = 32
    accumulate: PositiveInt = Field(1, description="Batches for each update.")
    learning_rate: PositiveFloat = 1e-3
    pretrained_learning_rate: PositiveFloat = Field(2e-5, description="For a fine-tuned encoder.")
    decay: bool = Field(True, description="Lower both rates linearly to zero.")
    early_stopping: EarlyStopping = EarlyStopping()


@dataclass(frozen=True)
class Corpus:
    """The questions about one of the graphs that `train.graphs` lists. See `Training`."""

    env: Environment
    """Holds this graph, as `env.kb`."""
    examples: Sequence[Example]
    validation: Sequence[Example]
    context: Callable[[Question], Context]
    candidates: CandidateGenerator | None = None
    unanswerable: Sequence[Question] = ()
    model: Scorer | Stepper | Proposer | None = None
    """The trained model on this graph, for a search."""


@dataclass(frozen=True)
class Training:
    """All that `fit` is given. Its questions are about the component's own `env.kb`."""

    examples: Sequence[Example]
    """To learn from. Each has a gold form."""
    validation: Sequence[Example]
    """Held out, to choose an epoch or to calibrate. It may be empty."""
    schedule: Schedule
    """The spec's `train` block. With 0 epochs, make the first weights and learn nothing."""
    seed: int
    """For all that is random, so that a run can be repeated."""
    checkpoints: Path
    """A folder that outlives a killed run."""
    context: Callable[[Question], Context]
    """Applies the linker and the vocabulary under `train:`. Not for a linker."""
    candidates: CandidateGenerator | None = None
    """The generator that `train.candidates` names."""
    start_from: Path | None = None
    """What this component saved in the run that `train.init_from` names."""
    model: Scorer | Stepper | Proposer | None = None
    """The trained model, for a search and its parts."""
    unanswerable: Sequence[Question] = ()
    """The questions that the file marks as having no form."""
    other_graphs: Sequence[Corpus] = ()
    """For a component that declares `many_graphs`. `examples` may then be empty."""
    spread: "Callable[[Sequence[Callable[[Any, Training], Any]]], Iterator[Any]] | None" = None
    """Gives `task(component, training)` for each task, in order, from the spec's `processes`.

    There the component is a new one, so a task must find what it needs in `checkpoints`.
    """


class Trainable(ABC):
    """Any component may be trainable. It is fitted once, then always loaded from its folder."""

    many_graphs: ClassVar[bool] = False
    """Whether `fit` also learns from `Training.other_graphs`."""

    @abstractmethod
    def fit(self, training: Training) -> None:
        """Learn from the examples."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that `load` needs, as JSON or safetensors."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Become what `save` wrote, perhaps in another process and with another graph."""

"""What a trainable component is given."""

import typing
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from kbqa.config.options import Settings
from kbqa.values import Context, Example, Question

if TYPE_CHECKING:
    from kbqa.interfaces.models import Model
    from kbqa.interfaces.stages import CandidateGenerator


class EarlyStopping(Settings):
    """The held-out questions that choose the epoch to keep, and calibrate confidence."""

    data: typing.Literal["train", "dev"] = Field("train", description="A slice of train, or dev.")
    share: float = Field(0.05, ge=0, lt=1, description="The size of the slice of train.")
    limit: PositiveInt | None = Field(None, description="Use at most this many questions.")
    metric: typing.Literal["loss", "exact_match"] = "loss"


class Schedule(Settings):
    epochs: NonNegativeInt = 10
    patience: PositiveInt = Field(3, description="Stop after so many epochs without a gain.")
    batch_size: PositiveInt = 32
    accumulate: PositiveInt = Field(1, description="Batches for each update.")
    learning_rate: PositiveFloat = 1e-3
    pretrained_learning_rate: PositiveFloat = Field(2e-5, description="For a fine-tuned encoder.")
    decay: bool = Field(False, description="Lower both rates linearly to zero.")
    early_stopping: EarlyStopping = EarlyStopping()


@dataclass(frozen=True)
class Training:
    """Every example has a gold form.

    `context` applies the linker and vocabulary under `train:`. `checkpoints` is a folder that
    outlives a killed run. `start_from` holds what this component saved in the run that
    `train.init_from` names. `model` is the trained model, for a search and its parts.
    `unanswerable` are questions that the file marks as having no form.
    """

    examples: Sequence[Example]
    validation: Sequence[Example]
    schedule: Schedule
    seed: int
    checkpoints: Path
    context: Callable[[Question], Context]
    candidates: "CandidateGenerator | None" = None
    start_from: Path | None = None
    model: "Model | None" = None
    unanswerable: Sequence[Question] = ()


class Trainable(ABC):
    """Any component may be trainable. It is fitted once, then always loaded from its folder."""

    @abstractmethod
    def fit(self, training: Training) -> None: ...

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that `load` needs, as JSON or safetensors."""

    @abstractmethod
    def load(self, folder: Path) -> None: ...

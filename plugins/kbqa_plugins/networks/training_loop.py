"""The one training loop: two learning rates, accumulation, early stopping and resumption."""

import json
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Generic, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from kbqa import console
from kbqa.errors import InputError, KbqaError
from kbqa.interfaces import Schedule, record_epoch
from kbqa_plugins.networks.feature_names import FeatureNames, check_features, save_features
from kbqa_plugins.networks.orthogonal import OrthogonalAdam

__all__ = ["Task", "choose_device", "load_weights", "save_weights", "train"]

T = TypeVar("T")
Weights = dict[str, torch.Tensor]

WEIGHTS_FILE = "weights.safetensors"
WEIGHTS_FORMAT = "1"

_MAX_GRADIENT_NORM = 5.0
_BATCHES_SORTED_TOGETHER = 16
_WARM_UP_SHARE = 0.05


def choose_device(name: str) -> torch.device:
    """The device for a spec's `device`, which a component finds in `env.device`."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type != "cpu" and (device.index or 0) >= getattr(torch, device.type).device_count():
        raise InputError(f"device: this machine has no '{name}'. Set device=auto.")
    return device


def _copied(weights: Weights) -> Weights:
    return {name: value.detach().cpu().contiguous().clone() for name, value in weights.items()}


def save_weights(
    network: torch.nn.Module, folder: Path, features: FeatureNames | None = None
) -> None:
    """`features` names the columns of each of the network's inputs."""
    save_file(_copied(network.state_dict()), folder / WEIGHTS_FILE, {"kbqa": WEIGHTS_FORMAT})
    if features:
        save_features(folder, features)


def load_weights(
    network: torch.nn.Module,
    folder: Path,
    features: FeatureNames | None = None,
    unnamed: Path | None = None,
) -> None:
    """Refuses weights that were saved with other `features`.

    `unnamed` is a features.json that stands in for weights that were saved without one.
    """
    if features:
        check_features(folder, features, unnamed)
    path = folder / WEIGHTS_FILE
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: missing or damaged ({error}). Copy or train it again.") from None
    except RuntimeError as error:
        raise InputError(
            f"{path}: these weights do not fit the spec's model. Use the options that they were "
            f"trained with. {' '.join(str(error).split())[:300]}"
        ) from None


@dataclass(frozen=True)
class Task(Generic[T]):
    """`loss` is the mean over a batch. `validate` gives a score, or scores that break ties."""

    items: Sequence[T]
    loss: Callable[[list[T], random.Random], torch.Tensor]
    validate: Callable[[], tuple[float, ...]] | None = None
    size: Callable[[T], int] = lambda _: 0
    pretrained: Iterable[torch.nn.Parameter] = ()
    weight_decay: float = 0.0
    matrices: Iterable[torch.nn.Parameter] = ()
    """These take orthogonalised steps, and the rest Adam's."""


@dataclass
class _Progress:
    epochs: int = 0
    best_epoch: int = 0
    best_score: Sequence[float] = ()


def train(
    network: torch.nn.Module, task: Task[T], schedule: Schedule, seed: int, checkpoints: Path
) -> None:
    """Leaves the network with the weights of the epoch to keep, in evaluation mode."""
    pretrained = list(task.pretrained)
    known = set(map(id, pretrained))
    fresh = [p for p in network.parameters() if id(p) not in known]
    rates = (schedule.learning_rate, schedule.pretrained_learning_rate)
    optimizer = OrthogonalAdam(
        [{"params": fresh}, {"params": pretrained}], task.matrices, task.weight_decay
    )
    checkpoint = checkpoints / "checkpoint.safetensors"
    progress = _Progress()
    best: Weights = {}
    if checkpoint.exists():
        try:
            progress, best = _resume(checkpoint, network, optimizer)
            console.info(f"Resuming after epoch {progress.epochs}")
        except SafetensorError:
            console.warn(f"{checkpoint}: damaged, so training starts from the first epoch.")

    while progress.epochs < min(schedule.epochs, progress.best_epoch + schedule.patience):
        # Seeding each epoch afresh makes a resumed run repeat an unbroken one exactly.
        chance = random.Random(f"{seed} {progress.epochs}")
        torch.manual_seed(chance.getrandbits(31))
        batches = batches_of(task.items, task.size, schedule.batch_size, chance)
        label = f"Epoch {progress.epochs + 1}/{schedule.epochs}"
        network.train()
        total = 0.0
        with console.progress(label, len(task.items)) as advance:
            for start in range(0, len(batches), schedule.accumulate):
                group = batches[start : start + schedule.accumulate]
                for batch in group:
                    loss = task.loss(batch, chance) * len(batch)
                    (loss / sum(map(len, group))).backward()
                    total += loss.item()
                    advance(len(batch))
                done = (progress.epochs + (start + 0.5) / len(batches)) / schedule.epochs
                scale = min(done / _WARM_UP_SHARE, 1 - done) if schedule.decay else 1.0
                for parameters, rate in zip(optimizer.param_groups, rates, strict=True):
                    parameters["lr"] = rate * scale
                torch.nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                optimizer.step()
                optimizer.zero_grad()
        if not math.isfinite(total):
            raise KbqaError(f"{label}: the loss is not finite. Lower train.learning_rate.")
        progress.epochs += 1
        network.eval()
        with torch.no_grad():
            score = task.validate() if task.validate else ()
        if not score or score > tuple(progress.best_score):
            progress.best_epoch, progress.best_score = progress.epochs, score
            best = _copied(network.state_dict())
        mean_loss = total / len(task.items)
        record_epoch(checkpoints, progress.epochs, mean_loss, score[0] if score else None)
        _save(checkpoint, network, optimizer, progress, best)
        held_out = f", held-out score {score[0]:.3f}" if score else ""
        console.info(f"{label}: loss {mean_loss:.3f}{held_out}")

    if best and schedule.early_stopping.keep == "best":
        network.load_state_dict(best)
        console.info(f"Keeping epoch {progress.best_epoch}")
    network.eval()


def batches_of(
    given: Sequence[T], size: Callable[[T], int], batch_size: int, chance: random.Random
) -> list[list[T]]:
    """Random batches of items of similar size, which need little padding."""
    items = chance.sample(list(given), len(given))
    window, batches = batch_size * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(items), window):
        alike = sorted(items[start : start + window], key=size)
        batches += [alike[first : first + batch_size] for first in range(0, len(alike), batch_size)]
    chance.shuffle(batches)
    return batches


def _save(
    path: Path,
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    progress: _Progress,
    best: Weights,
) -> None:
    sections = {"now": _copied(network.state_dict()), "best": best}
    sections |= {str(number): state for number, state in optimizer.state_dict()["state"].items()}
    flat = {f"{part}/{k}": v.contiguous() for part in sections for k, v in sections[part].items()}
    temporary = path.with_suffix(".tmp")
    save_file(flat, temporary, {"progress": json.dumps(asdict(progress))})
    temporary.replace(path)


def _resume(
    path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[_Progress, Weights]:
    sections: dict[str, Weights] = {}
    for name, value in load_file(path).items():
        part, _, key = name.partition("/")
        sections.setdefault(part, {})[key] = value
    network.load_state_dict(sections.pop("now"))
    best = sections.pop("best", {})
    state = {int(number): moments for number, moments in sections.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    with safe_open(path, "pt") as stored:
        return _Progress(**json.loads(stored.metadata()["progress"])), best

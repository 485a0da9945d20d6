"""Training stages and shards of prediction as Ray tasks.

Every node needs the data at the same path. It needs no shared cache: trained parts travel
through Ray's object store. Tasks can be repeated, so Ray reruns those of a lost worker.
"""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import ray

from kbqa import console
from kbqa.answering.processes import rebuilt
from kbqa.answering.system import System
from kbqa.config.secrets import WITH_SECRETS
from kbqa.errors import InputError, KbqaError
from kbqa.evaluation.predictions import Prediction
from kbqa.files import make_folder
from kbqa.neural import thread_count
from kbqa.prediction.batches import predict_each
from kbqa.training.stages import Stage, Trainer
from kbqa.values import Example
from kbqa.workers.local import Workers

Files = dict[str, bytes]


class Job(NamedTuple):
    spec: str
    """With its secrets. Ray's logs and dashboard would show them in a task's environment."""
    snapshot: str
    keys: tuple[str, ...]


_SHARD = 50
_RETRIES = 4


def _packed(folder: Path) -> Files:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _receive(system: System, stage: Stage, reference: Any) -> None:
    def unpack(folder: Path) -> None:
        make_folder(folder / "component")
        for name, content in _result(reference).items():
            make_folder((folder / name).parent)
            (folder / name).write_bytes(content)

    system.env.cache.folder(stage.name, stage.key, unpack)


def _result(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        raise cause if isinstance(cause, KbqaError) else KbqaError(f"on Ray: {cause!r}") from None


@lru_cache(maxsize=1)
def _on_worker(spec: str, snapshot: str, keys: tuple[str, ...]) -> tuple[System, Trainer]:
    system = rebuilt(spec, snapshot)
    trainer = Trainer(system)
    if tuple(stage.key for stage in trainer.stages) != keys:
        raise InputError(
            f"the Ray node {ray.util.get_node_ip_address()} has other data, plugins or word "
            "vectors than this machine. Install the same, at the same paths, on every node."
        )
    return system, trainer


def _trained_on_worker(job: Job, given: dict[str, Any]) -> Trainer:
    system, trainer = _on_worker(job.spec, job.snapshot, job.keys)
    stages = [stage for stage in trainer.stages if stage.key in given]
    for stage in stages:
        _receive(system, stage, given[stage.key])
    trainer.train(stages)
    return trainer


def _train(job: Job, given: dict[str, Any], key: str, *_: Files) -> Files:
    trainer = _trained_on_worker(job, given)
    stage = next(stage for stage in trainer.stages if stage.key == key)
    trainer.train([stage])
    return _packed(trainer.folder(stage))


def _predict(job: Job, given: dict[str, Any], examples: Sequence[Example]) -> list[Prediction]:
    _trained_on_worker(job, given)
    return list(predict_each(_on_worker(job.spec, job.snapshot, job.keys)[0], examples))


class Cluster(Workers):
    def __init__(self) -> None:
        # The number of threads changes how floats round, so workers use this machine's.
        threads = thread_count()
        variables = {name: os.environ[name] for name in ("KBQA_OFFLINE",) if name in os.environ}
        largest = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
        self._options: dict[str, Any] = {
            "num_cpus": max(1, min(threads, largest)),
            "max_retries": _RETRIES,
            "runtime_env": {"env_vars": variables | {"OMP_NUM_THREADS": str(threads)}},
        }
        self._trained: dict[str, Any] = {}

    def _job(self, system: System, trainer: Trainer) -> Job:
        keys = tuple(stage.key for stage in trainer.stages)
        spec = system.spec.model_dump_json(context=WITH_SECRETS)
        return Job(spec, system.env.snapshot, keys)

    def _remote(self, task: Callable[..., Any], system: System) -> Any:
        """Ray hides the GPUs from a task that asks for none."""
        device, has_gpus = system.spec.device, ray.cluster_resources().get("GPU", 0) >= 1
        if device.startswith("cuda") and not has_gpus:
            raise InputError(
                f"device: no node of the Ray cluster has a GPU for '{device}'. Set device=auto."
            )
        gpus = int(has_gpus and device not in ("cpu", "mps"))
        return ray.remote(task).options(**self._options, num_gpus=gpus)

    def start_training(self, system: System) -> None:
        trainer = Trainer.of(system)
        for stage in trainer.stages:
            if stage.key in self._trained:
                continue
            if trainer.is_cached(stage):
                self._trained[stage.key] = ray.put(_packed(trainer.folder(stage)))
                continue
            earlier = [s.key for s in trainer.leading_to({stage.place}) if s.key != stage.key]
            given = {key: self._trained[key] for key in earlier}
            job = self._job(system, trainer)
            # The references are passed bare as well, so that Ray waits for them first.
            task = self._remote(_train, system)
            self._trained[stage.key] = task.remote(job, given, stage.key, *given.values())

    def finish_training(self, system: System) -> None:
        self.start_training(system)
        trainer = Trainer.of(system)
        for stage in trainer.stages:
            if not trainer.is_cached(stage):
                _receive(system, stage, self._trained[stage.key])

    def predict(self, system: System, examples: Sequence[Example]) -> Iterator[Prediction]:
        if system.spec.needs_one_process():
            yield from predict_each(system, examples)
            return
        trainer = Trainer.of(system)
        job, given = (
            self._job(system, trainer),
            {s.key: self._trained[s.key] for s in trainer.stages},
        )
        task = self._remote(_predict, system)
        pending = [
            task.remote(job, given, examples[start : start + _SHARD])
            for start in range(0, len(examples), _SHARD)
        ]
        while pending:
            (done,), pending = ray.wait(pending)
            yield from _result(done)


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """Joins the cluster, unless the calling program has joined one already."""
    ours = not ray.is_initialized()
    try:
        if ours:
            with redirect_stdout(sys.stderr):
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"--ray {address}: no Ray cluster there ({error}).") from None
    try:
        console.info(f"Ray: {sum(node['Alive'] for node in ray.nodes())} nodes")
        yield Cluster()
    finally:
        if ours:
            ray.shutdown()

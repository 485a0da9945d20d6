"""The training stages: one for each trainable component, cached by content."""

import random
import shutil
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from kbqa import console
from kbqa.cache import digest
from kbqa.config.parts import Part, parts_in
from kbqa.errors import InputError
from kbqa.files import make_folder, read_json_values, write_json
from kbqa.forms import to_text
from kbqa.interfaces import Trainable, Training
from kbqa.pipeline.examples import report_problems, resolved
from kbqa.pipeline.form_finding import with_found_forms
from kbqa.pipeline.identity import identity
from kbqa.pipeline.run_folder import RunFolder
from kbqa.pipeline.runtime import one_blas_thread
from kbqa.pipeline.system import System
from kbqa.values import Context, Example, Question

_NOTICES = "notices.json"


@dataclass(frozen=True)
class Stage:
    place: str
    part: Part[Any]
    key: str
    needs: tuple[tuple[str, Part[Any]], ...]

    @property
    def name(self) -> str:
        return f"train {self.part.component.kind}"


def labelled_digest(examples: list[Example]) -> str:
    return digest(
        [
            (e.question.id, e.question.text, to_text(e.form), e.gold.domains, e.gold.mentions)
            for e in examples
            if e.gold and e.form
        ]
    )


class Trainer:
    def __init__(self, system: System) -> None:
        self._system = system
        self._settings = system.spec.train
        self.problems: dict[str, str] = {}

    @classmethod
    def of(cls, system: System) -> "Trainer":
        trainer: Trainer = system.env.shared("trainer", lambda: cls(system))
        return trainer

    def check(self) -> None:
        """Name a missing or malformed file before any slow step."""
        system = self._system
        if any(isinstance(system.env.build(p), Trainable) for _, p in parts_in(system.spec)):
            self._read("train")
            self._read(self._settings.early_stopping.data)
        self._start_from("model")

    def _read(self, split: str) -> tuple[Path, list[Example]]:
        env = self._system.env
        path = getattr(env.data, split)
        if path is None:
            raise InputError(
                f"{env.data.folder or 'data'}: training needs a {split} file. "
                f"Add {split}.json to the folder, or set data.{split}."
            )
        return path, env.shared(f"examples in {path}", partial(self._system.read, path))

    def _labelled(self, split: str) -> list[Example]:
        path, examples = self._read(split)
        examples = resolved(examples, self._system.env.kb)
        self.problems |= report_problems(path, examples)
        examples = with_found_forms(self._system, path, examples)
        usable = [example for example in examples if example.form and example.question.text]
        if not usable:
            raise InputError(
                f"{path}: no question has a form, or answers that a form gives. Add some."
            )
        return usable

    @cached_property
    def training_set(self) -> list[Example]:
        return self._labelled("train")

    @cached_property
    def _unanswerable(self) -> list[Question]:
        found = [e.question for e in self._read("train")[1] if e.gold and not e.gold.answerable]
        return [question for question in found if question.text][
            : round(len(found) * self._settings.share)
        ]

    @cached_property
    def _splits(self) -> tuple[list[Example], list[Example]]:
        """Drawn by the question, not the seed, so that all seeds of a study see the same data."""
        stopping = self._settings.early_stopping
        examples = sorted(self.training_set, key=lambda e: digest(e.question.id, e.question.text))
        examples = examples[: max(1, round(len(examples) * self._settings.share))]
        if stopping.data == "dev":
            return examples, self._labelled("dev")[: stopping.limit]
        held_out = min(int(len(examples) * stopping.share), stopping.limit or len(examples))
        return examples[held_out:], examples[:held_out]

    def _start_from(self, place: str) -> Path | None:
        if self._settings.init_from is None:
            return None
        folder = RunFolder(self._settings.init_from).trained().get(place)
        if folder is None and place == "model":
            raise InputError(f"{self._settings.init_from}: this run holds no trained model.")
        return folder

    @cached_property
    def stages(self) -> list[Stage]:
        """In order. A linker learns from the examples alone; the rest also from `train:`."""
        system, env = self._system, self._system.env
        for_training = tuple(parts_in(self._settings, "train"))
        examples, validation = self._splits
        shared = (system.graph_key, env.seed, *map(labelled_digest, (examples, validation)))
        shared += tuple(question.text for question in self._unanswerable)
        settings = {k: v for k, v in self._settings if k not in ("init_from", "share")}
        stages: list[Stage] = []
        for place, part in (*for_training, *system.spec.inference_parts()):
            if not isinstance(env.build(part), Trainable):
                continue
            needs = tuple(parts_in(part.options, place))
            inputs: list[object] = [shared, identity(part, env, training=True)]
            if part.component.kind != "linker" and not place.startswith("train."):
                needs = (*for_training, *needs)
                inputs.append(identity(settings, env))
            if place.partition(".")[0] == "search":
                needs = (*needs, *parts_in(system.spec.model, "model"))
                inputs.append([stage.key for stage in stages if stage.place == "model"])
            inputs.append(identity(self._start_from(place), env))
            stages.append(Stage(place, part, digest(inputs), needs))
        return stages

    def folder(self, stage: Stage) -> Path:
        return self._system.env.cache.path(stage.name, stage.key)

    def leading_to(self, places: Set[str]) -> list[Stage]:
        """The stages at these places, and those that they need."""
        needed = {p for stage in self.stages if stage.place in places for p, _ in stage.needs}
        return [stage for stage in self.stages if stage.place in {*places, *needed}]

    def train(self, stages: list[Stage] | None = None) -> None:
        """Fit what is not cached, and tell the system where each trained part lies."""
        system = self._system
        for stage in self.stages if stages is None else stages:
            folder = system.env.cache.folder(stage.name, stage.key, partial(self._fit, stage))
            shutil.rmtree(self._checkpoints(stage), ignore_errors=True)
            system.trained[stage.place] = folder / "component"
            for message in read_json_values(folder / _NOTICES)[0]:
                system.env.notice(message)

    def _checkpoints(self, stage: Stage) -> Path:
        return self._system.env.cache.path("checkpoints", stage.key)

    def _context(self, question: Question) -> Context:
        links = self._system.link(question, self._settings.linker)
        return self._system.context(question, links, self._settings.vocabulary)

    def _fit(self, stage: Stage, folder: Path) -> None:
        system, env = self._system, self._system.env
        examples, validation = self._splits
        system.reveal([*stage.needs, (stage.place, stage.part)], (*examples, *validation))
        system.prepare(stage.needs)
        console.info(f"{stage.name}: {len(examples):,} questions, {len(validation):,} held out")
        seed = int(digest(env.seed, stage.name), 16) % 2**31
        random.seed(seed)
        make_folder(self._checkpoints(stage))
        candidates = self._settings.candidates
        has_model = any(place == "model" for place, _ in stage.needs)
        training = Training(
            examples=examples,
            validation=validation,
            schedule=self._settings,
            seed=seed,
            checkpoints=self._checkpoints(stage),
            context=self._context,
            candidates=env.build(candidates) if candidates else None,
            start_from=self._start_from(stage.place),
            model=env.build(system.spec.model) if has_model else None,
            unanswerable=self._unanswerable,
        )
        known = len(env.notices)
        component = env.build(stage.part)
        with one_blas_thread():
            component.fit(training)
        make_folder(folder / "component")
        component.save(folder / "component")
        write_json(folder / _NOTICES, env.notices[known:])

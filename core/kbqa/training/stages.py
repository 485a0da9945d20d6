"""The training stages: one for each trained component, cached by content."""

import random
import shutil
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from kbqa import console
from kbqa.answering.processes import Processes, processes_for
from kbqa.answering.runtime import one_blas_thread
from kbqa.answering.system import System
from kbqa.cache import digest
from kbqa.config.parts import Part, parts_in
from kbqa.errors import InputError, KbqaError, some
from kbqa.files import make_folder, read_json_values, write_json
from kbqa.identity import STAGE_FORMAT, identity
from kbqa.interfaces import Corpus, KnowledgeBase, Training
from kbqa.interfaces.epochs import on_each_epoch
from kbqa.interfaces.models import is_trained
from kbqa.run_folders.folder import RunFolder
from kbqa.training.corpus import TrainingData
from kbqa.training.curves import CurveBook

_NOTICES = "notices.json"

Placed = tuple[str, Part[Any]]
_Task = Callable[[Any, Training], Any]


@dataclass(frozen=True)
class Stage:
    """`needs` are the parts that it uses. `adopted` are weights to take in place of training."""

    place: str
    part: Part[Any]
    key: str
    needs: tuple[Placed, ...] = ()
    adopted: Path | None = None

    @property
    def name(self) -> str:
        return f"train {self.part.component.kind}"


def _is_for_model(place: str) -> bool:
    """Whether the part at this place learns only from forms that the model can express."""
    return place.partition(".")[0] in ("model", "search")


class Trainer:
    def __init__(self, system: System) -> None:
        self._system, self._settings = system, system.spec.train
        parts = system.spec.inference_parts()
        self._trained = [(place, part) for place, part in parts if is_trained(part.component)]
        has_nothing_new = self._settings.adapt and not (
            system.env.data.train or self._settings.graphs
        )
        self._learns = bool(self._trained and self._settings.epochs and not has_nothing_new)
        others_suffice = self._settings.graphs and all(
            part.component.many_graphs for _, part in self._trained
        )
        self.data = TrainingData(system, needed=self._learns and not others_suffice)
        self.book = CurveBook(system.registry)

    @classmethod
    def of(cls, system: System) -> "Trainer":
        trainer: Trainer = system.env.shared("trainer", lambda: cls(system))
        return trainer

    @property
    def adapts(self) -> bool:
        """Whether the run should be compared with the weights that it starts from."""
        return self._learns and self._settings.adapt

    @cached_property
    def _other_graphs(self) -> list[TrainingData]:
        folders = self._settings.graphs if self._learns else []
        return list(map(self.data.on_graph, console.track(folders, "Graphs")))

    @property
    def graphs(self) -> list[KnowledgeBase]:
        return [data.system.env.kb for data in (self.data, *self._other_graphs)]

    def check(self) -> None:
        """Name a missing or malformed file before any slow step."""
        if self._trained:
            self.data.check()
        for other in self._other_graphs:
            other.check()
            other.system.env.kb.check()
        for place, _ in self._trained:
            self._start_from(place)

    def _start_from(self, place: str) -> Path | None:
        if self._settings.init_from is None:
            return None
        folder = RunFolder(self._settings.init_from).trained().get(place)
        if folder is None and place == "model":
            raise InputError(f"{self._settings.init_from}: this run holds no trained model.")
        return folder

    def _graphs_for(self, part: Part[Any]) -> list[TrainingData]:
        return self._other_graphs if part.component.many_graphs else []

    @cached_property
    def stages(self) -> list[Stage]:
        """In order. A part under `train:` is trained only if another stage uses it."""
        stages: list[Stage] = []
        for place, part in self._trained:
            stages.append(self._stage(place, part, stages))
        used = {place for stage in stages for place, _ in stage.needs}
        helpers = [(place, part) for place, part in self._for_training if place in used]
        return [
            self._stage(*pair, []) for pair in helpers if is_trained(pair[1].component)
        ] + stages

    @cached_property
    def _for_training(self) -> tuple[Placed, ...]:
        return tuple(parts_in(self._settings, "train"))

    def _stage(self, place: str, part: Part[Any], earlier: list[Stage]) -> Stage:
        """A linker learns from the examples alone; the rest also from the parts under `train:`."""
        env, start = self._system.env, self._start_from(place)
        if start and not self._learns:
            return Stage(place, part, digest(STAGE_FORMAT, identity(start, env)), adopted=start)
        needs = tuple(parts_in(part.options, place))
        graphs = (self.data, *self._graphs_for(part))
        inputs: list[object] = [self._system.graph_key]
        if self._learns:
            inputs = [data.key(for_model=_is_for_model(place)) for data in graphs]
        inputs += [env.seed, self._learns, identity(part, env, training=True), identity(start, env)]
        if part.component.kind != "linker" and not place.startswith("train."):
            needs = (*self._for_training, *needs)
            settings = {
                k: v
                for k, v in self._settings
                if k not in ("init_from", "share", "graphs", "adapt")
            }
            inputs.append(identity(settings, env))
        if place.partition(".")[0] == "search":
            model = self._system.spec.model
            needs = (*needs, *parts_in(model, "model"))
            inputs += [identity(model, env), [s.key for s in earlier if s.place == "model"]]
        return Stage(place, part, digest(inputs), needs)

    def folder(self, stage: Stage) -> Path:
        return self._system.env.cache.path(stage.name, stage.key)

    def is_cached(self, stage: Stage) -> bool:
        return self._system.env.cache.has(stage.name, stage.key)

    def leading_to(self, places: Set[str]) -> list[Stage]:
        """The stages at these places, and those that they need."""
        needed = {p for stage in self.stages if stage.place in places for p, _ in stage.needs}
        return [stage for stage in self.stages if stage.place in {*places, *needed}]

    def train(self, stages: list[Stage] | None = None) -> None:
        """Fit what is not cached, and tell the system where each trained part lies."""
        system, stages = self._system, self.stages if stages is None else stages
        if self._learns and stages:
            self._report_left_out()
        for stage in stages:
            folder = system.env.cache.folder(stage.name, stage.key, partial(self._build, stage))
            shutil.rmtree(self._checkpoints(stage), ignore_errors=True)
            system.trained[stage.place] = folder / "component"
            self.book.recall(stage.place, folder)
            for message in read_json_values(folder / _NOTICES)[0]:
                system.env.notice(message)

    def _inexpressible(self) -> dict[TrainingData, dict[str, str]]:
        parts = [part for place, part in self._trained if self._learns and _is_for_model(place)]
        graphs = (data for part in parts for data in (self.data, *self._graphs_for(part)))
        return {data: data.inexpressible() for data in dict.fromkeys(graphs)}

    def problems(self) -> dict[str, Any]:
        """Why each training question was left out, by qid; under `graphs`, for each folder."""
        inexpressible = self._inexpressible()
        own, *others = (
            data.problems | inexpressible.get(data, {}) for data in (self.data, *self._other_graphs)
        )
        folders = zip(self._settings.graphs, others, strict=False)
        graphs = {str(folder): problems for folder, problems in folders if problems}
        return {"train": own} | ({"graphs": graphs} if graphs else {})

    def _report_left_out(self) -> None:
        if qids := [qid for problems in self._inexpressible().values() for qid in problems]:
            self._system.env.notice(
                f"The model cannot express the forms of {len(qids):,} training questions, so it "
                f"does not learn from them: {some(qids)}."
            )
        others = (data for _, part in self._trained for data in self._graphs_for(part))
        graphs = dict.fromkeys((self.data, *others))
        if qids := [qid for data in graphs for qid in data.with_rows_alone()]:
            console.info(
                f"{len(qids):,} training questions have rows but no form to learn: {some(qids)}."
            )

    def _checkpoints(self, stage: Stage) -> Path:
        return self._system.env.cache.path("checkpoints", stage.key)

    def _build(self, stage: Stage, folder: Path) -> None:
        notices = self._system.env.notices
        known = len(notices)
        if stage.adopted:
            console.info(f"{stage.name}: nothing to learn, so {stage.adopted} is taken as it is")
            shutil.copytree(stage.adopted, folder / "component")
        else:
            make_folder(folder / "component")
            self._fit(stage, folder / "component")
            self.book.store(self._checkpoints(stage), folder)
        write_json(folder / _NOTICES, notices[known:])

    def _corpus(self, stage: Stage, data: TrainingData) -> Corpus:
        corpus = data.corpus(for_model=_is_for_model(stage.place))
        if not self._learns:
            # `fit` must still make the first weights. It may well ignore the number of epochs.
            corpus = replace(corpus, examples=(), validation=(), unanswerable=())
        readers = [*stage.needs, (stage.place, stage.part)]
        data.system.reveal(readers, (*corpus.examples, *corpus.validation))
        data.system.prepare(stage.needs)
        has_model = any(place == "model" for place, _ in stage.needs)
        model: Any = data.system.env.build(data.system.spec.model) if has_model else None
        return replace(corpus, model=model)

    def training(self, stage: Stage) -> Training:
        own = self._corpus(stage, self.data)
        others = [
            self._corpus(stage, data)
            for data in console.track(self._graphs_for(stage.part), "Indexes")
        ]
        return Training(
            examples=own.examples,
            validation=own.validation,
            schedule=self._settings,
            seed=int(digest(self._system.env.seed, stage.name), 16) % 2**31,
            checkpoints=self._checkpoints(stage),
            context=own.context,
            candidates=own.candidates,
            start_from=self._start_from(stage.place),
            model=own.model,
            unanswerable=own.unanswerable,
            other_graphs=others,
        )

    def _fit(self, stage: Stage, folder: Path) -> None:
        env, training = self._system.env, self.training(stage)
        corpora: list[Training | Corpus] = [training, *training.other_graphs]
        if self._learns and not any(corpus.examples for corpus in corpora):
            raise InputError(
                f"{env.data.train or 'train.graphs'}: the model can express none of the training "
                "forms. Add some that it can, or choose another model."
            )
        self._report(stage, corpora)
        random.seed(training.seed)
        make_folder(training.checkpoints)
        component = env.build(stage.part)
        count = processes_for(self._system.spec, len(training.examples))
        follow = partial(self.book.follow, stage.place, training.checkpoints)
        with one_blas_thread(), on_each_epoch(follow), Processes(self._system, count) as processes:

            def spread(tasks: Sequence[_Task]) -> Iterator[Any]:
                if count == 1 or len(tasks) == 1:
                    return (task(component, training) for task in tasks)
                return processes.run([partial(_elsewhere, stage.key, task) for task in tasks])

            component.fit(replace(training, spread=spread))
        follow()  # for the epochs of other processes
        component.save(folder)

    def _report(self, stage: Stage, corpora: list[Training | Corpus]) -> None:
        env, kind = self._system.env, stage.part.component.kind
        if not self._learns:
            why = "there is no train file" if self._settings.epochs else "train.epochs is 0"
            env.notice(
                f"The {kind} had no epoch of training, and saw no question: {why}, and "
                "train.init_from gives it no weights."
            )
            return
        if self._other_graphs and len(corpora) == 1:
            env.notice(f"The {kind} learns from one graph only, so train.graphs did not reach it.")
        learnt = sum(len(corpus.examples) for corpus in corpora)
        held_out = sum(len(corpus.validation) for corpus in corpora)
        graphs = f", on {len(corpora)} graphs" if len(corpora) > 1 else ""
        console.info(f"{stage.name}: {learnt:,} questions, {held_out:,} held out{graphs}")


def _elsewhere(key: str, task: _Task, system: System) -> Any:
    with console.quiet():
        trainer = Trainer.of(system)
        stage = next((stage for stage in trainer.stages if stage.key == key), None)
        if stage is None:
            raise KbqaError("the data or the code changed during training. Repeat the command.")
        training = system.env.shared(f"training {key}", partial(trainer.training, stage))
    return task(system.env.build(stage.part), training)

"""The verbs that work with a spec or a run."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from kbqa.answering.answers import Answer, answer_question
from kbqa.answering.following import Follower
from kbqa.answering.system import System
from kbqa.api.opening import opened
from kbqa.config.merging import Overrides
from kbqa.errors import InputError
from kbqa.evaluation.scoring import is_scorable
from kbqa.files import PathLike, read_json_values
from kbqa.interfaces import ReadsGold
from kbqa.outputs import Outputs
from kbqa.prediction.batches import notices_name, predict_all, write_links, write_submission
from kbqa.prediction.explaining import explanation, find_example
from kbqa.prediction.exporting import export_split
from kbqa.prediction.gold_check import check_gold
from kbqa.question_files import report_problems, resolved
from kbqa.run_folders.details import DETAILS_FILE
from kbqa.run_folders.folder import RunFolder
from kbqa.running.run import questions_to_answer, run_system
from kbqa.running.snapshots import reuse_notice, run_snapshot
from kbqa.serving.server import serve_agents, serve_system
from kbqa.spec.loading import SpecSource
from kbqa.studies.trials import stored_details
from kbqa.training.stages import Trainer
from kbqa.workers.dispatch import workers


class Run:
    """A trained system, and its run folder or graph. Get one from `kbqa.run` or `kbqa.load`."""

    def __init__(
        self, path: Path, system: System, reopen: Callable[[], System] | None = None
    ) -> None:
        self.path = path
        reopen = reopen or partial(opened, path.absolute(), None, None, system.spec.secrets())
        self._follower = Follower(system, reopen)

    @property
    def _system(self) -> System:
        return self._follower.system

    @contextmanager
    def _for_many_questions(self, target: Path) -> Iterator[System]:
        """The system as a run has it: on an endpoint, under a snapshot of its own."""
        system = self._follower.current(check_schema=False)
        if not system.env.kb.is_live:
            yield system
            return
        with run_snapshot(system.env.cache, target) as name:
            held = system.under_snapshot(name)
            held.env.notices.append(reuse_notice(name))
            yield held

    @property
    def metrics(self) -> dict[str, Any]:
        """The contents of metrics.json."""
        if not RunFolder(self.path).seems_to_be_one:
            raise InputError(f"{self.path}: a graph has no metrics. Get them from `kbqa.run`.")
        metrics: dict[str, Any] = read_json_values(self.path / "metrics.json")[0]
        return metrics

    def _refuse_oracle(self) -> None:
        for place, part in self._system.spec.inference_parts():
            if issubclass(part.component, ReadsGold):
                raise InputError(
                    f"{self.path}: its {place} '{part.name}' reads gold labels, and new questions "
                    f"have none. Choose another with --set {place}.use=NAME."
                )

    def ask(self, question: str) -> Answer:
        """Answer one question from the data as it is now, or say why not."""
        self._refuse_oracle()
        return answer_question(self._follower.current(), question)

    def serve(
        self, host: str = "127.0.0.1", port: int = 8000, *, questions: PathLike | None = None
    ) -> None:
        """Serve the JSON API and its page until interrupted. Port 0 takes any that is free.

        Corrections made on the page are added to the file `questions`.
        """
        self._refuse_oracle()
        serve_system(self._follower, host, port, Path(questions) if questions else None)

    def mcp(self) -> None:
        """Serve the Model Context Protocol on standard input and output, until the input ends."""
        self._refuse_oracle()
        serve_agents(self._follower)

    def predict(
        self, questions: PathLike, out: PathLike | None = None, *, links: PathLike | None = None
    ) -> dict[str, dict[str, Any]]:
        """The submission for a file of questions, whose labels are never read.

        It is also written to `out`, and the linked entities to `links`, if those are given.
        """
        self._refuse_oracle()
        targets = [Path(out), Path(notices_name(os.fspath(out)))] if out else []
        targets += [Path(links)] if links else []
        if len({path.resolve() for path in (*targets, Path(questions))}) <= len(targets):
            raise InputError(
                f"{links or out}: the questions, the submission and the links each need a file of "
                "their own. Choose another output."
            )
        for target in targets:
            _outputs(target).claim(target.name)
        examples = self._system.read(Path(questions), labels=False)
        with self._for_many_questions(Path(out or questions)) as system:
            predictions = predict_all(system, examples)
        if out:
            write_submission(_outputs(Path(out)), Path(out).name, predictions, system)
        if links:
            write_links(_outputs(Path(links)), Path(links).name, predictions)
        return {p.qid: p.submitted() for p in predictions}

    def explain(self, question: str, *, top: int = 5) -> dict[str, Any]:
        """What each stage makes of a question, given by its qid or its text.

        One that is in the run's data is compared with its labels.
        """
        if top < 1:
            raise InputError(f"--top {top}: give a number of candidates, 1 or more.")
        system = self._follower.current()
        example = find_example(system, question)
        if example.gold is None:
            self._refuse_oracle()
        found = explanation(system, example, top)
        stored = stored_details(self.path) if (self.path / DETAILS_FILE).is_file() else []
        for record in stored:
            is_same = (record["qid"], record["question"]) == (found["qid"], found["question"])
            if is_same and record["logical_form"] != found["logical_form"]:
                found["notices"].append(
                    f"The run itself gave: {record['logical_form'] or 'no form'}"
                )
        return found

    def export(
        self, split: str, out: PathLike, *, top: int | None = None, limit: int | None = None
    ) -> dict[str, int]:
        """Write the links and scored candidates of train, dev or test as JSON Lines.

        `top` keeps so many candidates a question. Returns counts of what was written.
        """
        with self._for_many_questions(Path(out)) as system:
            return export_split(system, split, Path(out), top, limit)


def _outputs(file: Path) -> Outputs:
    return Outputs(file.parent, "predict")


def _system(
    spec: PathLike, data: PathLike | None, kb: PathLike | None, overrides: Overrides
) -> System:
    source = SpecSource.read(spec).overridden(data, kb, overrides)
    return System(source.validated(), source.registry)


def run(
    spec: PathLike,
    *,
    data: PathLike | None = None,
    kb: PathLike | None = None,
    overrides: Overrides = (),
    limit: int | None = None,
    out: PathLike | None = None,
    ray: str | None = None,
) -> Run:
    """Train what is not cached, predict dev, score, and write `out` (by default runs/SPEC).

    `overrides` maps dotted keys to values, or lists texts such as `"train.epochs=3"`.
    `ray` is the address of a Ray cluster to do the work on.
    """
    system = _system(spec, data, kb, overrides)
    folder = Path(out) if out else Path("runs", Path(spec).stem)
    with workers(ray) as runner:
        run_system(system, folder, limit, runner)
    return Run(folder, system)


def load(
    run: PathLike,
    *,
    data: PathLike | None = None,
    kb: PathLike | None = None,
    overrides: Overrides = (),
) -> Run:
    """Open a run folder. Give `data` or `kb` if the graph has moved, or to use another.

    `run` may also be a graph file, a database, an endpoint or a data folder. The bundled parser
    then answers on it, with no training.
    """
    reopen = partial(opened, run, data, kb, overrides)
    return Run(Path(run), reopen(), reopen)


def predict(
    run: PathLike, questions: PathLike, out: PathLike | None = None
) -> dict[str, dict[str, Any]]:
    """Short for `load(run).predict(questions, out)`."""
    return load(run).predict(questions, out)


def ask(run: PathLike, question: str) -> Answer:
    """Short for `load(run).ask(question)`."""
    return load(run).ask(question)


def explain(run: PathLike, question: str) -> dict[str, Any]:
    """Short for `load(run).explain(question)`."""
    return load(run).explain(question)


def export(run: PathLike, split: str, out: PathLike) -> dict[str, int]:
    """Short for `load(run).export(split, out)`."""
    return load(run).export(split, out)


def serve(
    run: PathLike, host: str = "127.0.0.1", port: int = 8000, *, questions: PathLike | None = None
) -> None:
    """Short for `load(run).serve(host, port, questions=questions)`."""
    load(run).serve(host, port, questions=questions)


def mcp(run: PathLike) -> None:
    """Short for `load(run).mcp()`."""
    load(run).mcp()


def check(
    spec: PathLike,
    *,
    data: PathLike | None = None,
    kb: PathLike | None = None,
    overrides: Overrides = (),
) -> dict[str, str]:
    """Validate a spec, its files and its graph without training. Returns what was found."""
    system = _system(spec, data, kb, overrides)
    examples = questions_to_answer(system)
    Trainer(system).check()
    graph, files = system.env.kb, system.env.data
    graph.bypass_cache()
    system.check()
    found = {"spec": f"{spec} is valid", **graph.describe()}
    found["schema"] = (
        f"{len(graph.schema.relations):,} relations, {len(graph.schema.parents):,} classes"
    )
    for split in ("train", "dev", "test"):
        if path := getattr(files, split):
            listed = resolved(system.read(path), graph)
            report_problems(path, listed)
            found[split] = f"{len(listed):,} questions, {sum(map(is_scorable, listed)):,} labelled"
    shares = check_gold(system, resolved(examples, graph), cached=False).summary
    names = {
        "entities_present": "gold entities present",
        "forms_reproduced": "gold forms that reproduce their answers",
    }
    return found | {names[key]: f"{share}%" for key, share in shares.items() if share is not None}

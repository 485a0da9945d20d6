"""Scores a file of predictions against a file of gold questions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbqa import console
from kbqa.cache import Cache
from kbqa.data import folders
from kbqa.data.ontology import read_ontology
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError, InputError, some
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.scoring import Score, is_scorable, score, summarise
from kbqa.files import PathLike, read_json_values
from kbqa.forms import parse
from kbqa.interfaces import Environment, KnowledgeBase
from kbqa.pipeline.examples import read_examples, report_problems, resolved
from kbqa.pipeline.graphs import open_kb
from kbqa.schema import Schema
from kbqa.values import Example


@dataclass(frozen=True)
class Labelled:
    """A file of gold questions, with the schema that their forms are compared under."""

    examples: list[Example]
    schema: Schema
    kb: KnowledgeBase | None = None


def read_labelled(path: Path, ontology: PathLike | None, kb: PathLike | None = None) -> Labelled:
    """The schema is the given one, or else the ontology or the graph that lies by the file."""
    registry = Registry()
    examples = read_examples(path, registry, Environment(folders.DataFiles(), None, Cache()))
    folder = Path(ontology) if ontology else None
    if folder is None and kb is None:
        folder = next(filter(None, map(folders.ontology_in, path.absolute().parents[:2])), None)
        if folder is None or folder.is_file():
            kb = folders.graph_in(path.absolute().parent)
        if folder or kb:
            console.info(f"Using the schema of {folder or kb}")
        else:
            console.warn(
                "no ontology, so a relation does not match its reverse, nor an omitted class the "
                "relation's own. Give --ontology for the official exact match."
            )
    graph = open_kb(kb, registry, folder) if kb else None
    if graph:
        examples = resolved(examples, graph)
    report_problems(path, examples)
    schema = graph.schema if graph else read_ontology(folder) if folder else Schema()
    return Labelled(examples, schema, graph)


def _read_submission(path: Path) -> dict[str, dict[str, Any]]:
    entries: list[tuple[object, Any]] = []
    for value in read_json_values(path):
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                raise InputError(f"{path}: expected an object from qid to prediction.")
            entries += [(item["qid"], item)] if "qid" in item else item.items()
    submission: dict[str, dict[str, Any]] = {}
    for qid, entry in entries:
        if not (
            isinstance(entry, dict)
            and entry.keys() & {"logical_form", "answer"}
            and isinstance(entry.get("logical_form") or "", str)
            and isinstance(answers := entry.get("answer") or [], list)
            and not any(isinstance(answer, dict | list) for answer in answers)
        ):
            raise InputError(
                f'{path}: qid {qid}: expected {{"logical_form": str, "answer": [str]}}.'
            )
        if submission.setdefault(str(qid).strip(), entry) != entry:
            raise InputError(f"{path}: qid {qid} has two different predictions. Keep one.")
    return submission


def evaluate(
    gold: PathLike,
    predictions: PathLike,
    *,
    ontology: PathLike | None = None,
    kb: PathLike | None = None,
    per_question: bool = False,
) -> dict[str, Any]:
    """Score any system's predictions, in percent. A missing one scores 0 and stays in the mean."""
    submission = _read_submission(Path(predictions))
    labelled = read_labelled(Path(gold), ontology, kb)
    golds = {e.question.id: e.gold for e in labelled.examples if e.gold and is_scorable(e)}
    if not golds:
        raise InputError(f"{gold}: no question has labels, so there is nothing to score against.")
    if golds.keys().isdisjoint(submission):
        raise InputError(
            f"{predictions}: none of its qids ({some(submission, 3)}) is in {gold} "
            f"({some(golds, 3)}). Check that both files are for the same questions."
        )
    scores, malformed = dict.fromkeys(golds, Score()), 0
    for qid in filter(submission.__contains__, golds):
        form, entry = None, submission[qid]
        try:
            form = parse(entry.get("logical_form") or "")
            form = labelled.kb.resolve(form) if labelled.kb else form
        except FormError:
            malformed += bool(entry.get("logical_form"))
        answers = [str(answer) for answer in entry.get("answer") or ()]
        answers = spelt_as_in(golds[qid], answers, labelled.kb, console.warn)
        scores[qid] = score(form, answers, golds[qid], labelled.schema)
    metrics = summarise(labelled.examples, scores) | {
        "missing": len(golds.keys() - submission.keys()),
        "extra": len(submission.keys() - golds.keys()),
        "malformed": malformed,
        "oracle": any(entry.get("oracle") is True for entry in submission.values()),
        "generated": any(labels.generated for labels in golds.values()),
    }
    return metrics | (
        {"per_question": {q: vars(s) for q, s in scores.items()}} if per_question else {}
    )

"""Scores a file of predictions against a file of gold questions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kbqa import console
from kbqa.cache import Cache
from kbqa.data import folders
from kbqa.data.ontology import read_ontology
from kbqa.data.rows import rows_in
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError, InputError, some
from kbqa.evaluation.analysis import Result, breakdowns, score_given
from kbqa.evaluation.predictions import Prediction
from kbqa.evaluation.scoring import Score, is_scorable, summarise
from kbqa.files import PathLike, read_json_values
from kbqa.forms import parse
from kbqa.inspection.execution import execute_all
from kbqa.interfaces import Environment, KnowledgeBase
from kbqa.prediction.gold_rows import lacks_rows, rows_of, with_rows
from kbqa.question_files import read_examples, report_problems, resolved
from kbqa.schema import Schema
from kbqa.surveying.opening import open_kb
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
    # Rows give things by name, and only the graph has the names.
    if any(lacks_rows(e) or (e.gold and e.gold.rows) for e in examples):
        kb = kb or folders.graph_in(path.absolute().parent)
        if not kb:
            console.warn(
                f"{path}: with no graph, a thing does not match its name, and a form gives no "
                "rows. Give --kb."
            )
    graph = open_kb(kb, registry, folder) if kb else None
    if graph:
        examples = resolved(examples, graph)
    report_problems(path, examples)
    schema = graph.schema if graph else read_ontology(folder) if folder else Schema()
    return Labelled(examples, schema, graph)


def read_submission(path: Path) -> dict[str, dict[str, Any]]:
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
            and entry.keys() & {"logical_form", "answer", "rows", "declined"}
            and isinstance(entry.get("logical_form") or "", str)
            and isinstance(answers := entry.get("answer") or [], list)
            and not any(isinstance(answer, dict | list) for answer in answers)
        ):
            raise InputError(
                f'{path}: qid {qid}: expected {{"logical_form": str, "answer": [str]}}.'
            )
        if entry.get("rows") is not None:
            entry["rows"] = rows_in(entry["rows"], f"{path}: qid {qid}")
        if submission.setdefault(str(qid).strip(), entry) != entry:
            raise InputError(f"{path}: qid {qid} has two different predictions. Keep one.")
    return submission


def _gold_files(gold: Path) -> list[Path]:
    """A file; a folder's questions.json; or that of each folder inside."""
    if not gold.is_dir():
        return [gold]
    if own := folders.questions_in(gold):
        return [own]
    inside = (folders.questions_in(folder) for folder in sorted(gold.iterdir()) if folder.is_dir())
    if found := list(filter(None, inside)):
        return found
    raise InputError(
        f"{gold}: no questions.json here or in a folder inside. Give the file of questions."
    )


def _prediction(qid: str, entry: dict[str, Any]) -> Prediction:
    rows = entry.get("rows")
    # A system that writes no forms at all can still say that a result is empty.
    says_empty = entry.get("answer") == [] and "logical_form" not in entry
    is_answered = says_empty or any(entry.get(key) for key in ("logical_form", "answer", "rows"))
    return Prediction(
        qid,
        entry.get("logical_form") or "",
        [str(answer) for answer in entry.get("answer") or () if answer is not None],
        reason="declined" if entry.get("declined") or not is_answered else "",
        rows=None if rows is None else list(map(list, rows)),
    )


def _with_results(example: Example, kb: KnowledgeBase | None) -> Example:
    """With what its form gives on the graph, where the file lists nothing."""
    if not (kb and example.gold and example.form):
        return example
    if lacks_rows(example):
        return with_rows(example, rows_of(example.form, kb))
    if example.gold.answers is None and example.gold.rows is None:
        (found,) = execute_all([example.form], kb)
        answers = None if found.refusal else found.answers
        return replace(example, gold=replace(example.gold, answers=answers))
    return example


def _scored(example: Example, given: Prediction, labelled: Labelled) -> tuple[Score, bool]:
    """The score, and whether the predicted form is malformed."""
    kb, form = labelled.kb, None
    try:
        form = parse(given.logical_form)
        form, malformed = kb.resolve(form) if kb else form, False
    except FormError:
        malformed = bool(given.logical_form)
    assert example.gold is not None
    return score_given(form, given, example.gold, labelled.schema, kb), malformed


def read_gold(gold: Path, ontology: PathLike | None, kb: PathLike | None) -> list[Labelled]:
    files, qids = [], set[str]()
    for path in _gold_files(gold):
        files.append(read_labelled(path, ontology, kb))
        own = {example.question.id for example in filter(is_scorable, files[-1].examples)}
        if repeated := sorted(own & qids):
            raise InputError(
                f"{path}: another folder has the qid {repeated[0]} too. Give each its own."
            )
        qids |= own
    if not qids:
        raise InputError(f"{gold}: no question has labels, so there is nothing to score against.")
    return files


def judged(
    labelled: Labelled, submission: Mapping[str, dict[str, Any]]
) -> Iterator[tuple[Result, bool]]:
    """Each question that has labels, and whether its predicted form is malformed."""
    for example in filter(is_scorable, labelled.examples):
        example = _with_results(example, labelled.kb)
        given = _prediction(example.question.id, submission.get(example.question.id, {}))
        score, is_malformed = _scored(example, given, labelled)
        yield Result(example, given, score), is_malformed


def check_overlap(predictions: PathLike, given: list[str], gold: PathLike, qids: list[str]) -> None:
    if set(qids).isdisjoint(given):
        raise InputError(
            f"{predictions}: none of its qids ({some(given, 3)}) is in {gold} "
            f"({some(qids, 3)}). Check that both files are for the same questions."
        )


def evaluate(
    gold: PathLike,
    predictions: PathLike,
    *,
    ontology: PathLike | None = None,
    kb: PathLike | None = None,
    per_question: bool = False,
) -> dict[str, Any]:
    """Score any system's predictions, in percent. A missing one scores 0 and stays in the mean.

    `gold` is a file of questions, a folder with a questions.json, or a folder of such folders.
    """
    submission = read_submission(Path(predictions))
    pairs = [p for each in read_gold(Path(gold), ontology, kb) for p in judged(each, submission)]
    results = [result for result, _ in pairs]
    examples = [result.example for result in results]
    scores = {r.example.question.id: r.score for r in results if r.score}
    check_overlap(predictions, list(submission), gold, list(scores))
    metrics = summarise(examples, scores) | {
        **breakdowns(results),
        "missing": len(scores.keys() - submission.keys()),
        "extra": len(submission.keys() - scores.keys()),
        "malformed": sum(is_malformed for _, is_malformed in pairs),
        "oracle": any(entry.get("oracle") is True for entry in submission.values()),
        "generated": any(example.gold.generated for example in examples if example.gold),
    }
    if per_question:
        metrics["per_question"] = {qid: score.as_record() for qid, score in scores.items()}
    return metrics

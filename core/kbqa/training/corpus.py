"""The questions that training has on one graph."""

from functools import cached_property, partial
from pathlib import Path

from kbqa.answering.system import System
from kbqa.cache import digest
from kbqa.config.document import Node
from kbqa.config.secrets import WITH_SECRETS
from kbqa.data.folders import questions_in
from kbqa.errors import InputError
from kbqa.forms import to_text
from kbqa.interfaces import Corpus
from kbqa.question_files import report_problems, resolved
from kbqa.spec.loading import SpecSource
from kbqa.training.form_finding import with_found_forms
from kbqa.values import Context, Example, Question

_INEXPRESSIBLE = "the model cannot express this form"

Splits = tuple[list[Example], list[Example]]


def is_held_out(folder: Path, share: float) -> bool:
    """By the folder's name up to a dash, so that `shop-1` and `shop-2` stay together."""
    return int(digest(folder.name.partition("-")[0]), 16) % 1000 < 1000 * share


def _labelled_digest(examples: list[Example]) -> str:
    labelled = [(e.question, e.gold, e.form) for e in examples if e.gold and e.form]
    entries = [
        (question.id, question.text, to_text(form), gold.domains, gold.mentions)
        for question, gold, form in labelled
    ]
    # Only where there are any, so that data without them keeps its key.
    more = [
        (q.id, gold.rows, gold.reworded) for q, gold, _ in labelled if gold.rows or gold.reworded
    ]
    more += [(q.id, None, (to_text(q.after),)) for q, _, _ in labelled if q.after]
    return digest(entries, more) if more else digest(entries)


class TrainingData:
    """Unless it is `needed`, a missing file counts as one with no questions.

    What is asked for `for_model` lacks the forms that the model cannot express.
    """

    def __init__(self, system: System, *, needed: bool = True, main: System | None = None) -> None:
        self.system = system
        self.problems: dict[str, str] = {}
        self._settings, self._needed, self._main = system.spec.train, needed, main or system
        self._keys: dict[bool, str] = {}

    def on_graph(self, folder: Path) -> "TrainingData":
        """The same spec on another data folder, whose files say how to open its graph."""
        system = self.system
        keys = system.spec.model_dump(mode="json", exclude={"data", "kb"}, context=WITH_SECRETS)
        keys["data"] = {"folder": folder, "survey": system.spec.data.survey}
        if questions := questions_in(folder):
            keys["data"]["train"] = questions
            keys["train"]["early_stopping"]["data"] = "train"
        document = Node.of(keys, "train.graphs")
        spec = SpecSource(document, system.registry).validated(check_files=False)
        other = System(spec, system.registry, system.env.cache, system.env.snapshot)
        other.trained, other.env.notices = system.trained, system.env.notices
        return TrainingData(other, main=system)

    def check(self) -> None:
        """Name a missing or malformed file. This needs no graph."""
        self._read("train")
        self._read(self._settings.early_stopping.data)

    def _read(self, split: str) -> list[Example]:
        env = self.system.env
        if path := getattr(env.data, split):
            examples: list[Example] = env.shared(
                f"examples in {path}", partial(self.system.read, path)
            )
            return examples
        if self._needed:
            raise InputError(
                f"{env.data.folder or 'data'}: training needs a {split} file. "
                f"Add {split}.json to the folder, or set data.{split}."
            )
        return []

    def _labelled(self, split: str) -> list[Example]:
        if not (examples := resolved(self._read(split), self.system.env.kb)):
            return []
        path = getattr(self.system.env.data, split)
        self.problems |= report_problems(path, examples)
        examples = with_found_forms(self.system, path, examples)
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
        declined = [e for e in self._read("train") if e.gold and not e.gold.answerable]
        is_in_a_dialogue = any(e.question.after for e in declined)
        declined = resolved(declined, self.system.env.kb) if is_in_a_dialogue else declined
        found = [example.question for example in declined]
        kept = round(len(found) * self._settings.share)
        return [question for question in found if question.text][:kept]

    @cached_property
    def _stopping_set(self) -> list[Example]:
        return self._labelled("dev") if self._settings.early_stopping.data == "dev" else []

    def _expressible(self, examples: list[Example]) -> list[Example]:
        model = self._main.env.build(self._main.spec.model)
        return [example for example in examples if example.form and model.expresses(example.form)]

    def inexpressible(self) -> dict[str, str]:
        """The training questions that the model and the search do without, as problems by qid."""
        kept = {example.question.id for example in self._expressible(self.training_set)}
        qids = (example.question.id for example in self.training_set)
        return {qid: _INEXPRESSIBLE for qid in qids if qid not in kept}

    def with_rows_alone(self) -> list[str]:
        """The qids of the training questions that can be scored, but have no form to learn."""
        learnt = {example.question.id for example in self.training_set}
        with_rows = (e.question.id for e in self._read("train") if e.gold and e.gold.rows)
        return [qid for qid in with_rows if qid not in learnt and qid not in self.problems]

    def _splits(self, for_model: bool) -> Splits:
        """Drawn by the question, not the seed, so that all seeds of a study see the same data."""
        stopping, examples, dev = (
            self._settings.early_stopping,
            self.training_set,
            self._stopping_set,
        )
        if for_model:
            examples, dev = self._expressible(examples), self._expressible(dev)
        examples = sorted(examples, key=lambda e: digest(e.question.id, e.question.text))
        examples = examples[: max(1, round(len(examples) * self._settings.share))]
        if stopping.data == "dev":
            return examples, dev[: stopping.limit]
        share = stopping.share
        if stopping.graphs and self._main is not self.system and self.system.env.data.folder:
            share = is_held_out(self.system.env.data.folder, stopping.graphs)
        held_out = min(int(len(examples) * share), stopping.limit or len(examples))
        if share == 1:
            return [], examples[:held_out]
        return examples[held_out:], examples[:held_out]

    def key(self, *, for_model: bool) -> str:
        if for_model not in self._keys:
            texts = [question.text for question in self._unanswerable]
            digests = map(_labelled_digest, self._splits(for_model))
            self._keys[for_model] = digest(self.system.graph_key, *digests, texts)
        return self._keys[for_model]

    def _context(self, question: Question) -> Context:
        links = self.system.link(question, self._settings.linker)
        return self.system.context(question.afresh(), links, self._settings.vocabulary)

    def corpus(self, *, for_model: bool) -> Corpus:
        env, part = self.system.env, self._settings.candidates
        candidates = env.build(part) if part else None
        return Corpus(env, *self._splits(for_model), self._context, candidates, self._unanswerable)

"""The questions that training has on one graph."""

from functools import cached_property, partial
from pathlib import Path

from kbqa.cache import digest
from kbqa.config.document import Node
from kbqa.errors import InputError
from kbqa.forms import to_text
from kbqa.interfaces import Corpus
from kbqa.pipeline.examples import report_problems, resolved
from kbqa.pipeline.form_finding import with_found_forms
from kbqa.pipeline.system import System
from kbqa.spec.loading import SpecSource
from kbqa.values import Context, Example, Question


def _labelled_digest(examples: list[Example]) -> str:
    return digest(
        [
            (e.question.id, e.question.text, to_text(e.form), e.gold.domains, e.gold.mentions)
            for e in examples
            if e.gold and e.form
        ]
    )


class TrainingData:
    """Unless it is `needed`, a missing file counts as one with no questions."""

    def __init__(self, system: System, *, needed: bool = True) -> None:
        self.system = system
        self.problems: dict[str, str] = {}
        self._settings, self._needed = system.spec.train, needed

    def on_graph(self, folder: Path) -> "TrainingData":
        """The same spec on another data folder, whose files say how to open its graph."""
        system = self.system
        keys = system.spec.model_dump(mode="json", exclude={"data", "kb"})
        document = Node.of(keys | {"data": {"folder": folder}}, "train.graphs")
        spec = SpecSource(document, system.registry).validated(check_files=False)
        other = System(spec, system.registry, system.env.cache)
        other.trained, other.env.notices = system.trained, system.env.notices
        return TrainingData(other)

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
        found = [e.question for e in self._read("train") if e.gold and not e.gold.answerable]
        kept = round(len(found) * self._settings.share)
        return [question for question in found if question.text][:kept]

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

    @cached_property
    def key(self) -> str:
        texts = [question.text for question in self._unanswerable]
        return digest(self.system.graph_key, *map(_labelled_digest, self._splits), texts)

    def _context(self, question: Question) -> Context:
        links = self.system.link(question, self._settings.linker)
        return self.system.context(question.afresh(), links, self._settings.vocabulary)

    def corpus(self) -> Corpus:
        env, part = self.system.env, self._settings.candidates
        candidates = env.build(part) if part else None
        return Corpus(env, *self._splits, self._context, candidates, self._unanswerable)

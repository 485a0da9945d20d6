"""A spec's components, put together to answer questions."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from kbqa.cache import Cache, digest, is_damaged
from kbqa.config.parts import Part, parts_in
from kbqa.data import folders
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError, KBError, KbqaError
from kbqa.interfaces import (
    Environment,
    KnowledgeBase,
    Linker,
    ReadsGold,
    Trainable,
    VocabularyBuilder,
)
from kbqa.interfaces.models import is_trained
from kbqa.outputs import files_under
from kbqa.pipeline.comparisons import why_inapplicable
from kbqa.pipeline.examples import read_examples
from kbqa.pipeline.execution import Execution, execute_all
from kbqa.pipeline.identity import STAGE_FORMAT, identity
from kbqa.pipeline.readings import headings
from kbqa.pipeline.runtime import collection_deferred, one_blas_thread
from kbqa.pipeline.surveying import surveyed
from kbqa.spec.model import Spec
from kbqa.values import (
    MAX_QUESTION_CHARACTERS,
    Cells,
    Context,
    Example,
    Links,
    Question,
    SearchResult,
)

_NOT_FILES = ("folder", "reader", "survey")

ORACLE_NOTICE = "ORACLE: this run may read gold labels at inference. Its scores are a ceiling."
GENERATED_NOTICE = (
    "GENERATED: these scores are on questions that a program worded. People's questions are harder."
)


@dataclass(frozen=True)
class Outcome:
    """All that came of one question. `failed` if a component raised; `reason` then says what."""

    links: Links = field(default_factory=Links)
    result: SearchResult = field(default_factory=SearchResult)
    answers: tuple[str, ...] = ()
    reason: str = ""
    flags: tuple[str, ...] = ()
    failed: bool = False
    milliseconds: dict[str, float] = field(default_factory=dict)
    rows: Sequence[Cells] | None = None
    columns: list[str] | None = None


class System:
    def __init__(self, spec: Spec, registry: Registry, cache: Cache | None = None) -> None:
        self.spec = spec
        self.registry = registry
        files = {key: value for key, value in spec.data if key not in _NOT_FILES}
        name = spec.data.folder
        folder = None if name is None else registry.datasets.get(name, Path(name))
        data, kb, cache = folders.in_folder(folder, **files), spec.kb, cache or Cache()
        if spec.data.survey and data.ontology is None:
            data, kb = surveyed(data, kb, registry, cache)
        self.env = Environment(data, kb, cache, spec.seed, spec.device)
        self.trained: dict[str, Path] = {}
        self.counted_elsewhere: Counter[str] = Counter()
        self._prepared: set[tuple[int, Path | None]] = set()
        if spec.oracle:
            self.env.notice(ORACLE_NOTICE)

    def check(self) -> None:
        """Every quick check, so that nothing slow starts before a fault is named."""
        for _, part in parts_in(self.spec):
            self.env.build(part).check()

    def kb_statistics(self) -> dict[str, float]:
        """With the counts of other processes. Rates cannot be added up, so those then go."""
        own, others = dict(self.env.kb.statistics()), self.counted_elsewhere
        counts = {name: count for name, count in own.items() if isinstance(count, int)}
        return counts | dict(Counter(counts) + others) if others else own

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        return read_examples(path, self.registry, self.env, self.spec.data.reader, labels=labels)

    def reveal(self, parts: Iterable[tuple[str, Part[Any]]], examples: Iterable[Example]) -> None:
        labels = {example.question: example.gold for example in examples if example.gold}
        for _, part in parts:
            if isinstance(component := self.env.build(part), ReadsGold):
                component.reveal(labels)

    @cached_property
    def graph_key(self) -> str:
        return digest(STAGE_FORMAT, identity(self.spec.kb, self.env, training=True))

    def inference_key(self) -> str:
        """Equal for systems that give the same answers."""
        slots = (self.spec.linker, self.spec.vocabulary, self.spec.model, self.spec.search)
        places = [place for place, _ in self.spec.inference_parts() if place in self.trained]
        weights = [self.env.cache.content_digest(self.trained[place]) for place in places]
        settings = (self.spec.seed, self.spec.batch_size)
        return digest(self.graph_key, settings, identity(slots, self.env), weights)

    def prepare(self, parts: Iterable[tuple[str, Part[Any]]]) -> None:
        """Load the trained parts among these, and let each part open what it needs, once."""
        self.env.kb.prepare()
        for place, part in parts:
            component = self.env.build(part)
            weights = self.trained[place] if is_trained(part.component) else None
            if (id(component), weights) not in self._prepared:
                if weights:
                    _load(component, weights)
                component.prepare()
                self._prepared.add((id(component), weights))

    def context(
        self, question: Question, links: Links, vocabulary: Part[VocabularyBuilder] | None
    ) -> Context:
        return self._with_vocabularies([Context(question, links)], vocabulary)[0]

    def _with_vocabularies(
        self, contexts: list[Context], builder: Part[VocabularyBuilder] | None
    ) -> list[Context]:
        if builder is None:
            return contexts
        built = zip(contexts, self.env.build(builder).build_many(contexts), strict=True)
        return [replace(context, vocabulary=vocabulary) for context, vocabulary in built]

    def link(self, question: Question, linker: Part[Linker]) -> Links:
        return self.env.build(linker).link(question.afresh())

    def answer(self, question: Question) -> Outcome:
        return self.answer_many([question])[0]

    def answer_many(self, questions: Sequence[Question]) -> list[Outcome]:
        refusals = [_refusal(question) for question in questions]
        asked = [q for q, refusal in zip(questions, refusals, strict=True) if not refusal]
        outcomes = iter(self._guarded(asked) if asked else ())
        return [Outcome(reason=refusal) if refusal else next(outcomes) for refusal in refusals]

    def _guarded(self, questions: list[Question]) -> list[Outcome]:
        """A fault of the graph or of an input file stops the run; any other is recorded."""
        try:
            with one_blas_thread(), collection_deferred():
                return self._answer([question.afresh() for question in questions])
        except (KBError, InputError, MemoryError):
            raise
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
        if len(questions) == 1:
            return [Outcome(reason=f"failed: {fault}", failed=True)]
        self.env.notice(f"A batch failed ({fault}), so its questions were answered one by one.")
        return [self.answer(question) for question in questions]

    def _answer(self, questions: list[Question]) -> list[Outcome]:
        """The questions of a batch share its time equally."""
        env, kb, spec = self.env, self.env.kb, self.spec
        start, kb_start = time.perf_counter(), kb.seconds
        linked = zip(questions, env.build(spec.linker).link_many(questions), strict=True)
        linking = time.perf_counter() - start - (kb.seconds - kb_start)
        contexts = self._with_vocabularies([Context(*pair) for pair in linked], spec.vocabulary)
        results = env.build(spec.search).search_many(contexts, env.build(spec.model))
        best = [result.hypotheses[0].form for result in results if result.hypotheses]
        executed = iter(execute_all(best, kb))
        total, in_kb = time.perf_counter() - start, kb.seconds - kb_start
        seconds = {"linking": linking, "kb": in_kb, "model": total - linking - in_kb}
        each = {name: round(1000 * value / len(questions), 3) for name, value in seconds.items()}
        return [
            _outcome(context, result, next(executed) if result.hypotheses else None, each, kb)
            for context, result in zip(contexts, results, strict=True)
        ]


def _load(component: Trainable, folder: Path) -> None:
    try:
        component.load(folder)
    except KbqaError:
        raise
    except Exception as error:
        raise InputError(
            f"{next(filter(is_damaged, files_under(folder)), folder)}: cannot be loaded "
            f"({type(error).__name__}: {error!s:.200}). Copy the run folder again, whole, or train "
            "it anew."
        ) from error


def _refusal(question: Question) -> str:
    if len(question.text) > MAX_QUESTION_CHARACTERS:
        return f"longer than the limit of {MAX_QUESTION_CHARACTERS} characters"
    return "" if question.text else "the question is empty"


def _outcome(
    context: Context,
    result: SearchResult,
    execution: Execution | None,
    milliseconds: dict[str, float],
    kb: KnowledgeBase,
) -> Outcome:
    links = context.links
    conditions = {
        "no entity": not links.entities,
        "vocabulary budget": context.vocabulary.truncated,
        "candidate budget": result.candidates is not None and result.candidates.truncated,
    }
    flags = (*links.flags, *(flag for flag, holds in conditions.items() if holds), *result.flags)
    outcome = Outcome(links, result, flags=flags, milliseconds=milliseconds)
    if execution is None:
        reason = result.reason or "the search found no form"
        return replace(
            outcome, reason=reason if links.entities else f"no entity was linked, and {reason}"
        )
    if execution.refusal:
        return replace(outcome, reason=execution.refusal, flags=(*flags, "form refused"))
    form = result.hypotheses[0].form
    if reason := why_inapplicable(form, execution.answers, kb):
        return replace(outcome, reason=reason, flags=(*flags, "comparison cannot apply"))
    return replace(
        outcome, answers=execution.answers, rows=execution.rows, columns=headings(form, kb)
    )

"""A spec's components, put together to answer questions."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from kbqa.cache import Cache, digest
from kbqa.config.parts import Part, parts_in
from kbqa.data import folders
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError, KBError
from kbqa.interfaces import (
    Environment,
    Linker,
    ReadsGold,
    Trainable,
    VocabularyBuilder,
)
from kbqa.pipeline.examples import read_examples
from kbqa.pipeline.identity import STAGE_FORMAT, identity
from kbqa.pipeline.runtime import collection_deferred, one_blas_thread
from kbqa.spec.model import Spec
from kbqa.values import MAX_QUESTION_CHARACTERS, Context, Example, Links, Question, SearchResult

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


class System:
    def __init__(self, spec: Spec, registry: Registry, cache: Cache | None = None) -> None:
        self.spec = spec
        self.registry = registry
        files = {key: value for key, value in spec.data if key not in ("folder", "reader")}
        name = spec.data.folder
        folder = None if name is None else registry.datasets.get(name, Path(name))
        data = folders.in_folder(folder, **files)
        self.env = Environment(data, spec.kb, cache or Cache(), spec.seed, spec.device)
        self.trained: dict[str, Path] = {}
        self._loaded: dict[int, Path] = {}
        if spec.oracle:
            self.env.notice(ORACLE_NOTICE)

    def check(self) -> None:
        """Every quick check, so that nothing slow starts before a fault is named."""
        for _, part in parts_in(self.spec):
            self.env.build(part).check()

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
        return digest(self.graph_key, self.spec.seed, identity(slots, self.env), weights)

    def prepare(self, parts: Iterable[tuple[str, Part[Any]]]) -> None:
        """Load the trained parts among these, and let each part open what it needs."""
        self.env.kb.prepare()
        for place, part in parts:
            component = self.env.build(part)
            if isinstance(component, Trainable):
                if self._loaded.get(id(component)) == self.trained[place]:
                    continue
                component.load(self.trained[place])
                self._loaded[id(component)] = self.trained[place]
            component.prepare()

    def context(
        self, question: Question, links: Links, vocabulary: Part[VocabularyBuilder] | None
    ) -> Context:
        context = Context(question, links)
        if vocabulary is None:
            return context
        return Context(question, links, self.env.build(vocabulary).build(context))

    def link(self, question: Question, linker: Part[Linker]) -> Links:
        return self.env.build(linker).link(question)

    def answer(self, question: Question) -> Outcome:
        """A fault of the graph or of an input file stops the run; any other is recorded."""
        if not question.text:
            return Outcome(reason="the question is empty")
        if len(question.text) > MAX_QUESTION_CHARACTERS:
            return Outcome(reason=f"longer than the limit of {MAX_QUESTION_CHARACTERS} characters")
        try:
            with one_blas_thread(), collection_deferred():
                return self._answer(question)
        except (KBError, InputError, MemoryError):
            raise
        except Exception as error:
            return Outcome(reason=f"failed: {type(error).__name__}: {error}", failed=True)

    def _answer(self, question: Question) -> Outcome:
        kb, spec = self.env.kb, self.spec
        start, kb_start = time.perf_counter(), kb.seconds
        links = self.link(question, spec.linker)
        linking = time.perf_counter() - start - (kb.seconds - kb_start)
        context = self.context(question, links, spec.vocabulary)
        result = self.env.build(spec.search).search(context, self.env.build(spec.model))
        answers = kb.execute(result.hypotheses[0].form) if result.hypotheses else ()
        total, in_kb = time.perf_counter() - start, kb.seconds - kb_start
        seconds = {"linking": linking, "kb": in_kb, "model": total - linking - in_kb}

        conditions = {
            "no entity": not links.entities,
            "vocabulary budget": context.vocabulary.truncated,
            "candidate budget": result.candidates is not None and result.candidates.truncated,
        }
        flags = (*links.flags, *(flag for flag, holds in conditions.items() if holds))
        reason = "" if result.hypotheses else result.reason or "the search found no form"
        if reason and not links.entities:
            reason = f"no entity was linked, and {reason}"
        milliseconds = {name: round(1000 * value, 3) for name, value in seconds.items()}
        return Outcome(links, result, answers, reason, (*flags, *result.flags), False, milliseconds)

"""Finds forms for training questions that come with their answers alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbqa import console, forms
from kbqa.answering.system import System
from kbqa.cache import digest
from kbqa.config.options import Settings
from kbqa.config.parts import use
from kbqa.errors import some
from kbqa.evaluation.answer_names import spelt_as_in
from kbqa.evaluation.scoring import overlap
from kbqa.files import read_json_values, write_json
from kbqa.forms import Form
from kbqa.identity import identity
from kbqa.interfaces import CandidateGenerator, KnowledgeBase, Linker, Part, Scoring
from kbqa.spec import defaults
from kbqa.text import name_words
from kbqa.values import Candidates, Context, Example, Gold

_STEM_LETTERS = 5


class _Untrained(Settings):
    linker: Part[Linker] = use(defaults.FORM_FINDING_LINKER)
    candidates: Part[CandidateGenerator] = use(defaults.FORM_FINDING_CANDIDATES)


class _ByAnswers(Scoring):
    """Scores a form by its answers, and then by the words that it shares with the question."""

    def __init__(self, context: Context, gold: Gold, kb: KnowledgeBase) -> None:
        self._gold, self._kb = gold, kb
        self._stems = {word[:_STEM_LETTERS] for word in name_words(context.question.text)}
        self._known: dict[Form, tuple[float, float, float]] = {}

    def overlaps(self, candidates: Candidates) -> list[tuple[float, float, float]]:
        new = [form for form in candidates if form not in self._known]
        for form, answers in zip(new, self._kb.execute_many(new), strict=True):
            spelt = spelt_as_in(self._gold, answers, self._kb)
            self._known[form] = overlap(spelt, self._gold.answers or ())
        return [self._known[form] for form in candidates]

    def _fit(self, form: Form) -> float:
        steps, schema = forms.relations_of(form), self._kb.schema
        items = [*(step.id for step in steps), *forms.classes_of(form)]
        stems = {word[:_STEM_LETTERS] for item in items for word in name_words(schema.text(item))}
        anchors = len(forms.entities_of(form)) + len(forms.literals_of(form))
        size = len(steps) + len(forms.functions_of(form))
        return len(stems & self._stems) + anchors - 1.5 * size - 0.01 * len(stems - self._stems)

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        pairs = zip(candidates, self.overlaps(candidates), strict=True)
        return np.array([100 * (f1 == 1) + self._fit(form) for form, (_, _, f1) in pairs])

    def promise(self, candidates: Candidates) -> NDArray[np.float64]:
        pairs = zip(candidates, self.overlaps(candidates), strict=True)
        return np.array([5 * (recall + f1) + self._fit(form) for form, (_, recall, f1) in pairs])


def with_found_forms(system: System, path: Path, examples: Sequence[Example]) -> list[Example]:
    """Each example that has only answers gets the likeliest form that gives exactly those."""
    lacking = [e for e in examples if e.gold and e.gold.answers and not (e.form or e.gold.problem)]
    if not lacking:
        return list(examples)
    env, parts = system.env, _Untrained.model_validate({}, context={"registry": system.registry})
    generator = system.spec.train.candidates or parts.candidates

    def find(example: Example) -> dict[str, Any] | None:
        assert example.gold is not None
        context = Context(example.question.afresh(), system.link(example.question, parts.linker))
        scoring = _ByAnswers(context, example.gold, env.kb)
        candidates = env.build(generator).generate(context, scoring)
        for best in scoring.best(candidates, 1):
            if best.score > 50:
                mentions = {link.id: link.mention for link in context.links.entities}
                return {"form": forms.to_text(best.form), "mentions": mentions}
        return None

    def build(folder: Path) -> None:
        system.prepare([("linker", parts.linker), ("train.candidates", generator)])
        write_json(
            folder / "forms.json", [find(e) for e in console.track(lacking, "Finding forms")]
        )

    asked = [(e.question.text, e.gold.answers) for e in lacking if e.gold]
    key = digest(system.graph_key, identity((parts.linker, generator), env), asked)
    stored = read_json_values(env.cache.folder("find forms", key, build) / "forms.json")[0]
    found = {e.question.id: entry for e, entry in zip(lacking, stored, strict=True)}
    console.info(f"{path}: found a form for {sum(map(bool, stored))} of {len(stored)} questions")
    if missed := [qid for qid, entry in found.items() if not entry]:
        env.notice(
            f"{path.name}: no form gives the answers of {len(missed)} training questions, so they "
            f"are left out: {some(missed)}."
        )

    def completed(example: Example) -> Example:
        if not (example.gold and (entry := found.get(example.question.id))):
            return example
        form = env.kb.resolve(forms.parse(entry["form"]))
        return replace(example, gold=replace(example.gold, form=form, mentions=entry["mentions"]))

    return [completed(example) for example in examples]

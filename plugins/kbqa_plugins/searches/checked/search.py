"""The `checked` search."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import Field, PositiveInt

from kbqa import console, forms
from kbqa.errors import FormError, InputError
from kbqa.evaluation.rows import has_right_rows
from kbqa.files import read_json_values, write_text
from kbqa.forms import Literal
from kbqa.interfaces import Corpus, Environment, Model, Part, Proposer, Search, Trainable, Training
from kbqa.values import Cells, Context, Example, Hypothesis, Links, Rows, SearchResult
from kbqa_plugins.common.affinity import Labels, Wording
from kbqa_plugins.common.feature_names import check_features, save_features
from kbqa_plugins.common.link_scores import ABSENT
from kbqa_plugins.common.plain_words import name_key
from kbqa_plugins.common.value_index import ValueIndex
from kbqa_plugins.common.word_encoder import UsesWordEncoder, WordEncoderOptions
from kbqa_plugins.searches.checked import remarks
from kbqa_plugins.searches.checked.audit import Auditor
from kbqa_plugins.searches.checked.calibration import Marked, chances, first_weights, fitted
from kbqa_plugins.searches.checked.evidence import NAMES, Case, evidence
from kbqa_plugins.searches.checked.fallback import with_fallback
from kbqa_plugins.searches.checked.oddities import Examiner
from kbqa_plugins.searches.checked.trials import rows_of, trials

CALIBRATION_FORMAT = 1

_FILE = "calibration.json"
_FEWEST_TO_CALIBRATE = 200
_OF_GENERATED = 0.1  # They are many, and easier than people's.
_OF_DAMAGED = 0.15
_A_TIE = 0.6  # of the best form's chance
_SURE = 0.6


class Checked(UsesWordEncoder, Search, Trainable):
    """Runs the proposed forms, weighs what each leaves unexplained, and calibrates."""

    needs = Proposer
    many_graphs = True

    class Options(WordEncoderOptions):
        tried: PositiveInt = Field(8, description="The most proposals to run.")
        keep: PositiveInt = Field(4, description="The best form and its alternatives.")
        reorder: bool = Field(True, description="Let the evidence overrule the model's order.")
        max_unfit: float = Field(
            0.4, ge=0, le=1, description="Decline if the chance that no form is right is higher."
        )

        fallback: Part[Model] | None = Field(None, description="Asked where confidence is low.")
        fallback_below: float = Field(0.5, ge=0, le=1, description="The confidence that is low.")

        inference_only = frozenset({"keep", "reorder", "max_unfit", "fallback", "fallback_below"})

    options: Options
    _weights: np.ndarray

    def _cases(
        self, env: Environment, context: Context, model: Model
    ) -> tuple[list[Case], SearchResult]:
        assert isinstance(model, Proposer)
        proposed, labels = (
            model.propose(context, self.options.tried),
            Labels.of(env, self.options.pretrained),
        )
        auditor = Auditor(context, Wording.of(context.question, self.words), labels)
        tried = trials(proposed.hypotheses, context.links, labels.outline)
        examiner = Examiner(context, labels.outline, ValueIndex.of(env))
        cases = [Case(t, auditor.audit(t.form), examiner.oddities(t.form)) for t in tried]
        return cases, proposed

    def check(self) -> None:
        super().check()
        if (part := self.options.fallback) and not issubclass(part.component, Proposer):
            raise InputError(f"search.fallback: '{part.name}' proposes no forms. Choose another.")

    def prepare(self) -> None:
        super().prepare()
        Checked.check(self)

    def search(self, context: Context, model: Model) -> SearchResult:
        return self.search_many([context], model)[0]

    def search_many(self, contexts: Sequence[Context], model: Model) -> list[SearchResult]:
        results, options = [self._weighed(context, model) for context in contexts], self.options
        if options.fallback is None:
            return results
        fallback = self.env.build(options.fallback)
        return with_fallback(contexts, results, fallback, options.fallback_below, options.keep)

    def _weighed(self, context: Context, model: Model) -> SearchResult:
        cases, proposed = self._cases(self.env, context, model)
        if not cases:
            return replace(proposed, hypotheses=(), reason=proposed.reason or "no form can be run")
        *found, unfit = chances(evidence(cases, proposed.unanswerable), self._weights).tolist()
        ranked = list(zip(found, cases, strict=True))
        if self.options.reorder:
            ranked.sort(key=lambda pair: -pair[0])
        question, is_unfit, hypotheses = context.question, unfit > self.options.max_unfit, []
        for chance, (trial, audit, _) in ranked:
            is_sure = chance > _SURE and not is_unfit
            doubts = remarks.doubts(audit, question, proposed.unanswerable, is_sure, self.env.kb)
            objection = remarks.objection(audit, question)
            if is_unfit and not objection:
                objection, doubts = "; ".join((*doubts, "no reading fits well enough")), ()
            hypotheses.append(Hypothesis(trial.form, trial.score, chance, doubts, objection))
        tied = _tied(hypotheses, context.links)
        kept = hypotheses[: max(self.options.keep, len(tied))]
        return replace(proposed, hypotheses=tuple(kept), namesakes=tied)

    def _marked(
        self, corpus: Corpus, context: Context, golds: list[Rows], weight: float
    ) -> Iterator[Marked]:
        assert corpus.model is not None
        cases, proposed = self._cases(corpus.env, context, corpus.model)
        if cases:
            right = [
                any(_is_right(case.trial.rows, gold, corpus) for gold in golds) for case in cases
            ]
            marks = np.array([*right, not any(right)])
            yield Marked(evidence(cases, proposed.unanswerable), marks, weight)

    def _trials_of(
        self, corpus: Corpus, example: Example, chance: random.Random
    ) -> Iterator[Marked]:
        """The question as it is, and at times on a graph that lacks one of its relations."""
        gold, form, kb = example.gold, example.form, corpus.env.kb
        assert gold is not None and form is not None
        try:
            wanted = gold.rows or Rows(tuple(rows_of(form, kb)))
        except FormError:
            return
        context, weight = corpus.context(example.question), _OF_GENERATED if gold.generated else 1.0
        yield from self._marked(corpus, context, [wanted], weight)
        needed = sorted({step.id for step in forms.relations_of(form)} & kb.schema.relations.keys())
        if needed and chance.random() < 2 * _OF_DAMAGED:
            damaged = _without(chance.choice(needed), context, corpus.env)
            yield from self._marked(corpus, damaged, [wanted], weight / 2)

    def fit(self, training: Training) -> None:
        self._weights = first_weights()
        if training.start_from:
            self.load(training.start_from)
        own = Corpus(self.env, (), training.validation, training.context, model=training.model)
        pairs = [(c, example) for c in (own, *training.other_graphs) for example in c.validation]
        if len(pairs) < _FEWEST_TO_CALIBRATE:
            if not training.start_from:
                self.env.notice(
                    f"Confidence is not calibrated: that takes {_FEWEST_TO_CALIBRATE} held-out "
                    f"questions, and there are {len(pairs)}."
                )
            return
        chance = random.Random(training.seed)
        listed = console.track(pairs, "Calibrating")
        marked = [each for pair in listed for each in self._trials_of(*pair, chance)]
        for corpus in (each for each in training.other_graphs if not each.examples):
            for question in corpus.unanswerable:
                marked += self._marked(corpus, corpus.context(question), [], _OF_GENERATED)
        self._weights = fitted(marked, self._weights)

    def save(self, folder: Path) -> None:
        weights = dict(zip(NAMES, self._weights.astype(float).round(4).tolist(), strict=True))
        stored = {"format": CALIBRATION_FORMAT, "weights": weights}
        write_text(folder / _FILE, json.dumps(stored, indent=1) + "\n")
        save_features(folder, {"signs": NAMES})

    def load(self, folder: Path) -> None:
        check_features(folder, {"signs": NAMES})
        stored = read_json_values(folder / _FILE)[0]
        if stored["format"] > CALIBRATION_FORMAT:
            raise InputError(f"{folder / _FILE}: a later version of kbqa wrote it. Upgrade kbqa.")
        self._weights = np.array([stored["weights"][name] for name in NAMES], np.float32)


def _is_right(rows: Sequence[Cells], gold: Rows, corpus: Corpus) -> bool:
    if has_right_rows(rows, gold, {}):
        return True
    kb = corpus.env.kb
    ids = {cell: kb.dialect.answer_id(cell) for row in rows for cell in row if cell and ":" in cell}
    names = kb.labels(list(ids.values()))
    return has_right_rows(rows, gold, {cell: names.get(name, cell) for cell, name in ids.items()})


def _without(relation: str, context: Context, env: Environment) -> Context:
    """As it would be, had the graph lacked the relation."""
    index, gone = ValueIndex.of(env), {relation, env.kb.schema.inverses.get(relation)}
    literals = []
    for link in context.links.literals:
        holders = {entry.target for entry in index.with_key(name_key(link.value.text))}
        is_lost = holders == {relation} and not link.value.datatype
        literals.append(
            replace(link, value=Literal(link.mention), score=ABSENT) if is_lost else link
        )
    symbols = tuple(symbol for symbol in context.vocabulary.symbols if symbol.token not in gone)
    links = replace(context.links, literals=tuple(literals))
    return replace(context, links=links, vocabulary=replace(context.vocabulary, symbols=symbols))


def _tied(hypotheses: list[Hypothesis], links: Links) -> tuple[str, ...]:
    """The entities that one name may equally mean, if the answer depends on which."""
    best, *others = hypotheses
    spans, own = {link.id: link.span for link in links.entities}, forms.entities_of(best.form)
    for entity in own:
        rivals = (
            name
            for other in others
            if (other.confidence or 0) >= _A_TIE * (best.confidence or 0)
            and entity not in forms.entities_of(other.form)
            for name in forms.entities_of(other.form)
            if name not in own and spans.get(name) == spans.get(entity)
        )
        if found := tuple(dict.fromkeys(rivals)):
            return (entity, *found)
    return ()

"""The `general` model."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from kbqa.errors import FormError, InputError, some
from kbqa.files import read_json_values, write_text
from kbqa.forms import Form, parse, to_text
from kbqa.interfaces import Corpus, Model, Proposer, Training, Uses
from kbqa.values import Context, Hypothesis, Question, SearchResult
from kbqa_plugins.common.embeddings.label_vectors import LabelVectors, QuestionWords
from kbqa_plugins.common.embeddings.onnx_encoder import UsesOnnxEncoder
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.models.general import channels, traits
from kbqa_plugins.models.general.batches import ILLEGAL, node_batch, step_batch
from kbqa_plugins.models.general.beam import Beam, beam_search
from kbqa_plugins.models.general.derivations import Derivation, derivation_of
from kbqa_plugins.models.general.grammar import OPERATORS, SLOTS
from kbqa_plugins.models.general.identifiers import CountingRules
from kbqa_plugins.models.general.input_graph import InputGraph, LinkedQuestion
from kbqa_plugins.models.general.instances import instance_of
from kbqa_plugins.models.general.narrowing import classes_to_state, named_classes
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.own_dates import DateRules
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.schema_view import SchemaView
from kbqa_plugins.models.general.term_scores import OF_ALL_FORMS, expected_actions, using_the_terms
from kbqa_plugins.models.general.term_totals import TermRules
from kbqa_plugins.models.general.to_form import FormBuilder
from kbqa_plugins.models.general.totals import RankingRules
from kbqa_plugins.models.general.training_set import TrainingSet, training_set
from kbqa_plugins.networks.feature_names import check_features, save_features
from kbqa_plugins.networks.numpy_layers import NumpyLayers

GENERAL_FORMAT = 1
MAX_WORDS = 120

_FEATURES = {
    "traits": traits.NAMES,
    "edges": channels.NAMES,
    "operators": OPERATORS,
    "slots": SLOTS,
}
_WEIGHTS, _WORDS = "weights.safetensors", "words.json"


@lru_cache(maxsize=2)
def _opened(folder: Path, *_: int) -> tuple[dict[str, np.ndarray], NumpyLayers]:
    """Calibration opens the same weights on hundreds of graphs."""
    weights = load_file(folder / _WEIGHTS)
    return weights, NumpyLayers(weights, folder)


def _forms_of(beam: Beam, graph: InputGraph) -> dict[Form, float]:
    """With their log-probabilities."""
    linked, outline, scores = graph.linked, graph.view.outline, dict[Form, float]()
    named = named_classes(linked, graph.view.items)
    counting = CountingRules(linked.wording, graph.view)
    ranking = RankingRules(linked.wording, graph.view, counting.counted)
    terms, dates = TermRules(linked.wording, graph.view), DateRules(linked.wording, outline)
    for score, written in beam.plans:
        try:
            plan = ranking.mended(terms.mended(dates.mended(counting.mended(written))))
            form = FormBuilder(outline, classes_to_state(plan, named, outline)).form(plan)
            parse(to_text(form))  # The grammar nests deeper than a form may.
        except (Inexpressible, FormError):
            continue
        scores[form] = float(np.logaddexp(scores.get(form, -np.inf), score))
    return scores


class General(UsesOnnxEncoder, Model, Proposer):
    """Reads the question and the schema as one graph, and writes only well-typed forms."""

    requires = ("vocabulary", "train.vocabulary")
    many_graphs = True
    Options = GeneralOptions

    options: GeneralOptions
    labels = Uses(LabelVectors, "pretrained")
    values = Uses(ValueIndex)
    _weights: dict[str, np.ndarray]
    _words: dict[str, int]

    def expresses(self, form: Form) -> bool:
        """Whether a form has a plan depends on the question's links, so `fit` finds out."""
        return True

    def linked(self, context: Context) -> LinkedQuestion:
        wording = QuestionWords.of(context.question, self.words)
        return LinkedQuestion.of(context, wording, self.labels, self.values)

    def _read(self, corpus: Corpus, question: Question) -> LinkedQuestion:
        return self.on(corpus.env).linked(corpus.context(question))

    def _training_set(self, training: Training) -> TrainingSet:
        # What `kbqa init` marks as unanswerable is so for GrailQA's operators, not for this model.
        is_generated = any(e.gold and e.gold.generated for e in training.examples)
        declined = () if is_generated else training.unanswerable
        own = Corpus(
            self.env, training.examples, training.validation, training.context, None, declined
        )
        if not training.schedule.epochs:
            # The first weights are made by a pass over any one derivation.
            return TrainingSet([(Derivation(self._read(own, Question("", "what?")), []),)])
        corpora = [c for c in (own, *training.other_graphs) if c.examples or c.validation]
        found = training_set(corpora, self._read, self.options)
        for reason, qids in sorted(found.failures.items()):
            self.env.notice(
                f"The parser does not learn from {len(qids):,} questions ({reason}): {some(qids)}."
            )
        if not found.buckets:
            raise InputError(
                "the parser can write none of the training forms. Add other questions."
            )
        return found

    def fit(self, training: Training) -> None:
        from kbqa_plugins.models.general.trainer import NetworkTrainer

        data = self._training_set(training)
        if training.start_from:
            self.load(training.start_from)
        else:
            self._weights = {}
            self._words = {word: n for n, word in enumerate(data.common_words(), 1)}
        parts = self.env.build(self.options.encoder), self.env.build(self.options.decoder)
        trainer = NetworkTrainer(*parts, self.options, self._words, self._weights)
        trainer.fit(data, training)
        self._weights = trainer.layers.as_arrays()

    def save(self, folder: Path) -> None:
        halved = {name: value.astype(np.float16) for name, value in self._weights.items()}
        save_file(halved, folder / _WEIGHTS, {"kbqa": str(GENERAL_FORMAT)})
        write_text(folder / _WORDS, json.dumps({"format": GENERAL_FORMAT, "words": [*self._words]}))
        save_features(folder, _FEATURES)

    def load(self, folder: Path) -> None:
        check_features(folder, _FEATURES)
        stored = read_json_values(folder / _WORDS)[0]
        if stored["format"] > GENERAL_FORMAT:
            raise InputError(
                f"{folder}: a later version of kbqa wrote these weights. Upgrade kbqa."
            )
        try:
            status = (folder / _WEIGHTS).stat()
            self._weights, self._layers = _opened(folder, status.st_mtime_ns, status.st_size)
        except (OSError, SafetensorError) as error:
            raise InputError(
                f"{folder / _WEIGHTS}: missing or damaged ({error}). Copy or train it again."
            ) from None
        self._words = {word: n for n, word in enumerate(stored["words"], 1)}

    def _begun(self, graph: InputGraph) -> tuple[Callable[..., Any], Any]:
        """The decoder's step, and its first state."""
        layers, decoder = self._layers, self.env.build(self.options.decoder)
        nodes, space = node_batch([graph], self._words)
        states = self.env.build(self.options.encoder).encode(layers, nodes)
        memory, state = decoder.begin(layers, states, nodes.padding, space)
        return partial(decoder.advance, layers, memory), state

    def log_chance(self, linked: LinkedQuestion, form: Form) -> float:
        """Of the plan that gives the form."""
        if len(linked.wording.words) > MAX_WORDS:
            return -np.inf
        try:
            taken = instance_of(derivation_of(linked, form))
        except Inexpressible:
            return -np.inf
        (advance, state), total = self._begun(taken.graph), 0.0
        for place, answer in zip(taken.places, taken.answers, strict=True):
            steps = step_batch([taken.graph], [[place]])
            logits, state = advance(steps, state)
            legal = logits[steps.marks != ILLEGAL]
            total += float(logits[0, 0, answer] - np.logaddexp.reduce(legal))
        return total

    def propose(self, context: Context, count: int) -> SearchResult:
        linked = self.linked(context)
        if len(linked.wording.words) > MAX_WORDS:
            return SearchResult(reason=f"the question passes the limit of {MAX_WORDS} words")
        if not linked.items:
            return SearchResult(reason="the graph has no class or relation to ask about")
        outline = linked.labels.outline
        graph = InputGraph(linked, SchemaView(outline, linked.items, linked.mentions))
        wanted = expected_actions(linked.terms, graph.view)
        beam = beam_search(graph, *self._begun(graph), self.options.beam, wanted)
        scores, unknown = _forms_of(beam, graph), beam.unknown
        if with_terms := using_the_terms(scores, linked.terms):
            scores, unknown = with_terms, min(unknown, 1 - OF_ALL_FORMS)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
        return SearchResult(
            tuple(Hypothesis(form, scores[form]) for form in best),
            reason="" if best else "no form fits the question",
            unanswerable=unknown,
        )

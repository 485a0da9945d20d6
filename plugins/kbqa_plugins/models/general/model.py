"""The `general` model."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from kbqa.errors import InputError, some
from kbqa.files import read_json_values, write_text
from kbqa.forms import Form
from kbqa.interfaces import Corpus, Model, Proposer, Training, Uses
from kbqa.values import Context, Hypothesis, Question, SearchResult
from kbqa_plugins.common.embeddings.affinity import Labels, Wording
from kbqa_plugins.common.embeddings.word_encoder import UsesWordEncoder
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.models.general import channels, traits
from kbqa_plugins.models.general.batches import ILLEGAL, node_batch, step_batch
from kbqa_plugins.models.general.beam import beam_search
from kbqa_plugins.models.general.curriculum import Curriculum, curriculum
from kbqa_plugins.models.general.grammar import OPERATORS, SLOTS
from kbqa_plugins.models.general.identifiers import Counting
from kbqa_plugins.models.general.lessons import Lesson, lesson_for
from kbqa_plugins.models.general.narrowing import classes_to_state, named_classes
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.practice import exercise
from kbqa_plugins.models.general.scene import Reading, Scene
from kbqa_plugins.models.general.to_form import FormBuilder
from kbqa_plugins.models.general.totals import Ranking
from kbqa_plugins.models.general.view import View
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


class General(UsesWordEncoder, Model, Proposer):
    """Reads the question and the schema as one graph, and writes only well-typed forms."""

    requires = ("vocabulary", "train.vocabulary")
    many_graphs = True
    Options = GeneralOptions

    options: GeneralOptions
    labels = Uses(Labels, "pretrained")
    values = Uses(ValueIndex)
    _weights: dict[str, np.ndarray]
    _words: dict[str, int]

    def expresses(self, form: Form) -> bool:
        """Whether a form has a plan depends on the question's links, so `fit` finds out."""
        return True

    def reading(self, context: Context) -> Reading:
        wording = Wording.of(context.question, self.words)
        return Reading.of(context, wording, self.labels, self.values)

    def _read(self, corpus: Corpus, question: Question) -> Reading:
        return self.on(corpus.env).reading(corpus.context(question))

    def _curriculum(self, training: Training) -> Curriculum:
        # What `kbqa init` marks as unanswerable is so for GrailQA's operators, not for this model.
        is_generated = any(e.gold and e.gold.generated for e in training.examples)
        declined = () if is_generated else training.unanswerable
        own = Corpus(
            self.env, training.examples, training.validation, training.context, None, declined
        )
        if not training.schedule.epochs:
            # The first weights are made by a pass over any one lesson.
            return Curriculum([(Lesson(self._read(own, Question("", "what?")), []),)])
        corpora = [c for c in (own, *training.other_graphs) if c.examples or c.validation]
        lessons = curriculum(corpora, self._read, self.options)
        for reason, qids in sorted(lessons.failures.items()):
            self.env.notice(
                f"The parser does not learn from {len(qids):,} questions ({reason}): {some(qids)}."
            )
        if not lessons.bundles:
            raise InputError(
                "the parser can write none of the training forms. Add other questions."
            )
        return lessons

    def fit(self, training: Training) -> None:
        from kbqa_plugins.models.general.teacher import Teacher

        lessons = self._curriculum(training)
        if training.start_from:
            self.load(training.start_from)
        else:
            self._weights = {}
            self._words = {word: n for n, word in enumerate(lessons.common_words(), 1)}
        parts = self.env.build(self.options.encoder), self.env.build(self.options.decoder)
        teacher = Teacher(*parts, self.options, self._words, self._weights)
        teacher.teach(lessons, training)
        self._weights = teacher.layers.as_arrays()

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

    def _begun(self, scene: Scene) -> tuple[Callable[..., Any], Any]:
        """The decoder's step, and its first state."""
        layers, decoder = self._layers, self.env.build(self.options.decoder)
        nodes, space = node_batch([scene], self._words)
        states = self.env.build(self.options.encoder).encode(layers, nodes)
        memory, state = decoder.begin(layers, states, nodes.padding, space)
        return partial(decoder.advance, layers, memory), state

    def log_chance(self, reading: Reading, form: Form) -> float:
        """Of the plan that gives the form."""
        if len(reading.wording.words) > MAX_WORDS:
            return -np.inf
        try:
            task = exercise(lesson_for(reading, form))
        except Inexpressible:
            return -np.inf
        (advance, state), total = self._begun(task.scene), 0.0
        for place, answer in zip(task.places, task.answers, strict=True):
            steps = step_batch([task.scene], [[place]])
            logits, state = advance(steps, state)
            legal = logits[steps.marks != ILLEGAL]
            total += float(logits[0, 0, answer] - np.logaddexp.reduce(legal))
        return total

    def propose(self, context: Context, count: int) -> SearchResult:
        reading = self.reading(context)
        if len(reading.wording.words) > MAX_WORDS:
            return SearchResult(reason=f"the question passes the limit of {MAX_WORDS} words")
        if not reading.items:
            return SearchResult(reason="the graph has no class or relation to ask about")
        outline = reading.labels.outline
        scene = Scene(reading, View(outline, reading.items, reading.mentions))
        beam = beam_search(scene, *self._begun(scene), self.options.beam)
        scores: dict[Form, float] = {}
        named = named_classes(reading, scene.view.items)
        counting = Counting(reading.wording, scene.view)
        ranking = Ranking(reading.wording, scene.view, counting.counted)
        for score, written in beam.plans:
            try:
                plan = ranking.mended(counting.mended(written))
                form = FormBuilder(outline, classes_to_state(plan, named, outline)).form(plan)
            except Inexpressible:
                continue
            scores[form] = float(np.logaddexp(scores.get(form, -np.inf), score))
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
        return SearchResult(
            tuple(Hypothesis(form, scores[form]) for form in best),
            reason="" if best else "no form fits the question",
            unanswerable=beam.unknown,
        )

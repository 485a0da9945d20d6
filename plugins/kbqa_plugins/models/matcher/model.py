"""The `matcher` model."""

import itertools
import json
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt

from kbqa import console
from kbqa.errors import InputError
from kbqa.evaluation.matching import exact_match
from kbqa.files import make_folder, read_json_values
from kbqa.forms import Form
from kbqa.interfaces import Model, Scorer, Scoring, Training
from kbqa.text import words
from kbqa.values import Context, Example, Question
from kbqa_plugins.common.stop_words import STOP_WORDS
from kbqa_plugins.common.uses_lexicon import LexiconOptions, UsesLexicon
from kbqa_plugins.models.matcher.columns import NAMES
from kbqa_plugins.models.matcher.descriptions import Descriptions
from kbqa_plugins.models.matcher.features import Featurizer
from kbqa_plugins.models.matcher.lessons import lesson_for
from kbqa_plugins.models.matcher.memory import Forgetting, Memory, keys_of
from kbqa_plugins.models.matcher.scoring import Calibration, MatcherScoring
from kbqa_plugins.models.matcher.shapes import shape_of

if TYPE_CHECKING:
    from kbqa_plugins.models.matcher.network import Lesson, MatcherNetwork

MATCHER_FORMAT = 1
# What the weights read that were saved before features had names.
_UNNAMED = Path(__file__).with_name("first_features.json")

_COMMON_WORDS = 25
_FEWEST_USES = 4
_WARM_UP_QUESTIONS = 800


class Matcher(UsesLexicon, Model, Scorer):
    """Ranks forms by how well they and the question cover each other, under a frozen encoder."""

    requires = ("train.candidates",)

    class Options(LexiconOptions):
        members: PositiveInt = Field(1, description="Networks whose scores are averaged.")
        negatives: int = Field(64, ge=8, description="Wrong forms kept for a training question.")
        searches: int = Field(
            1, ge=0, description="Passes of the real search over train, after an unguided start."
        )
        memory: bool = Field(True, description="Use the likeness to training questions.")
        unseen_share: float = Field(
            0.7, ge=0, le=1, description="Of training questions that are treated as new in kind."
        )

    options: Options
    _networks: "list[MatcherNetwork]"
    _common_words: list[str]
    _memory: Memory
    _calibration = Calibration()

    @cached_property
    def _descriptions(self) -> Descriptions:
        return Descriptions(self.lexicon, self.env.kb.schema)

    def scoring(self, context: Context) -> Scoring:
        return self._scoring(context)

    def _scoring(self, context: Context, hidden: np.ndarray | None = None) -> MatcherScoring:
        topic = self.lexicon.topic(context)
        recalled = self._memory.recall(topic.vector, hidden) if self.options.memory else {}
        featurizer = Featurizer(self._descriptions, topic, context.links, recalled)
        return MatcherScoring(self._networks, featurizer, self.env.kb.schema, self._calibration)

    def _network(self) -> "MatcherNetwork":
        from kbqa_plugins.models.matcher.network import MatcherNetwork

        return MatcherNetwork(self._common_words).eval()

    def _gold(self, example: Example) -> Form:
        assert example.form is not None
        return self.env.kb.schema.with_answer_class(example.form)

    def fit(self, training: Training) -> None:
        import torch

        self._networks, self._common_words = [], _common_words(training)
        if training.start_from:
            self.load(training.start_from)
        if training.schedule.epochs:
            with self.lexicon.encoder.remembering():
                self._learn(training)
        elif not training.start_from:
            self._memory = Memory(np.zeros((0, self.lexicon.encoder.width), np.float32), [])
            torch.manual_seed(training.seed)
            self._networks = [self._network()]

    def _learn(self, training: Training) -> None:
        self._calibration, start = Calibration(), self._networks
        schema, chance = self.env.kb.schema, random.Random(training.seed)
        golds: list[Form | None] = [self._gold(example) for example in training.examples]
        shapes = [shape_of(gold, schema) for gold in golds if gold]
        golds += [None] * len(training.unanswerable)
        questions = [*(example.question for example in training.examples), *training.unanswerable]
        contexts, vectors = [], []
        for question in console.track(questions, "Linking"):
            contexts.append(context := training.context(question))
            vectors.append(self.lexicon.topic(_afresh(context)).vector)
        self._memory = Memory(np.array(vectors[: len(shapes)]), [keys_of(s) for s in shapes])
        forgetting = Forgetting(self._memory, schema, self.options.unseen_share)

        def lessons(count: int) -> "list[Lesson]":
            found = []
            chosen = chance.sample(range(len(golds)), min(count, len(golds)))
            for n in console.track(chosen, "Searching"):
                hidden = forgetting.hidden(shapes[n], n, chance) if golds[n] else None
                found.append(self._lesson(_afresh(contexts[n]), golds[n], hidden, training, chance))
            return [lesson for lesson in found if lesson]

        passes = [_WARM_UP_QUESTIONS] * (not start) + [len(golds)] * self.options.searches
        passes[-1:] = [len(golds)]
        learnt: list[Lesson] = []
        for number, count in enumerate(passes, 1):
            new = lessons(count)
            learnt = new if number == 2 and not start else learnt + new
            held_out = self._held_out(training, forgetting)
            starts = itertools.cycle(start or [None])
            self._networks = [
                self._trained(learnt, held_out, training, f"{number}-{member}", next(starts))
                for member in range(self.options.members if number == len(passes) else 1)
            ]
        self._calibrate(training, forgetting, chance)

    def _lesson(
        self,
        context: Context,
        gold: Form | None,
        hidden: np.ndarray | None,
        training: Training,
        chance: random.Random,
    ) -> "Lesson | None":
        assert training.candidates is not None
        scoring, schema = self._scoring(context, hidden), self.env.kb.schema
        negatives = self.options.negatives
        return lesson_for(context, gold, scoring, training.candidates, schema, negatives, chance)

    def _held_out(self, training: Training, forgetting: Forgetting) -> "list[Lesson]":
        """They have their own chance, so that they do not change what is learnt."""
        chance, found = random.Random(f"{training.seed} held out"), []
        for example in console.track(training.validation, "Searching held-out questions"):
            context, gold = training.context(example.question), self._gold(example)
            hidden = forgetting.hidden(shape_of(gold, self.env.kb.schema), None, chance)
            found.append(self._lesson(context, gold, hidden, training, chance))
        return [lesson for lesson in found if lesson]

    def _trained(
        self,
        lessons: "list[Lesson]",
        held_out: "list[Lesson]",
        training: Training,
        name: str,
        start: "MatcherNetwork | None",
    ) -> "MatcherNetwork":

        import torch

        from kbqa_plugins.common.training_loop import Task, train

        if not lessons:
            raise InputError(
                "no training question has a candidate. Check the data with `kbqa check`."
            )
        seed = random.Random(f"{training.seed} {name}").getrandbits(31)
        torch.manual_seed(seed)
        network = self._network()
        if start:
            network.load_state_dict(start.state_dict())
        make_folder(checkpoints := training.checkpoints / name)
        validate = partial(
            network.held_out_score, held_out, training.schedule.early_stopping.metric
        )
        task = Task(
            lessons,
            network.loss,
            validate if held_out else None,
            size=lambda lesson: len(lesson.words.texts),
        )
        train(network, task, training.schedule, seed, checkpoints)
        return network

    def _calibrate(self, training: Training, forgetting: Forgetting, chance: random.Random) -> None:
        assert training.candidates is not None
        schema, outcomes = self.env.kb.schema, []
        for example in console.track(training.validation, "Calibrating"):
            context, gold = training.context(example.question), self._gold(example)
            scoring = self._scoring(
                context, forgetting.hidden(shape_of(gold, schema), None, chance)
            )
            for best in scoring.best(training.candidates.generate(context, scoring), 1):
                outcomes.append((best.confidence or 0.0, exact_match(best.form, gold, schema)))
        if not outcomes:
            self.env.notice("No question was held out, so the confidence is not calibrated.")
        self._calibration = Calibration.fitted(outcomes)

    def save(self, folder: Path) -> None:
        from torch.nn import ModuleList

        from kbqa_plugins.common.training_loop import save_weights

        save_weights(ModuleList(self._networks), folder, NAMES)
        self._memory.save(folder)
        self.save_encoder(folder)
        stored = {
            "format": MATCHER_FORMAT,
            "members": len(self._networks),
            "common_words": self._common_words,
            "calibration": asdict(self._calibration),
        }
        (folder / "matcher.json").write_text(json.dumps(stored))

    def load(self, folder: Path) -> None:
        from torch.nn import ModuleList

        from kbqa_plugins.common.training_loop import load_weights

        file = folder / "matcher.json"
        stored = read_json_values(file)[0] if file.exists() else {}
        if stored.get("format") != MATCHER_FORMAT:
            raise InputError(f"{folder}: holds no matcher of format {MATCHER_FORMAT}.")
        self.load_encoder(folder)
        self._common_words, self._memory = stored["common_words"], Memory.load(folder)
        self._calibration = Calibration(**stored["calibration"])
        self._networks = [self._network() for _ in range(stored["members"])]
        load_weights(ModuleList(self._networks), folder, NAMES, _UNNAMED)


def _afresh(context: Context) -> Context:
    """What is worked out about a question is too large to keep for all of them."""
    return replace(context, question=context.question.afresh())


def _uses(questions: Iterable[Question]) -> Counter[str]:
    return Counter(word for question in questions for word in dict.fromkeys(words(question.text)))


def _common_words(training: Training) -> list[str]:
    """Those that carry grammar; then, as one entry, those such as "average" that no form says."""
    uses, beyond = _uses(e.question for e in training.examples), _uses(training.unanswerable)
    grammar = [
        word
        for rank, (word, count) in enumerate(uses.most_common())
        if count >= _FEWEST_USES
        and (rank < _COMMON_WORDS or word in STOP_WORDS or not word.isalpha())
    ]
    telling = [
        word for word, count in beyond.items() if word.isalpha() and count > 1 + 3 * uses[word]
    ]
    return [*grammar, " ".join(telling)] if telling else grammar

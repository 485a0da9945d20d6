"""How a matcher is trained: it searches, learns from its mistakes, and is calibrated.

Each step reads what earlier ones left in the checkpoints, so any process can take it up.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file

from kbqa.errors import InputError
from kbqa.evaluation.matching import exact_match
from kbqa.files import make_folder
from kbqa.forms import Form
from kbqa.interfaces import Training
from kbqa.text import words
from kbqa.values import Context, Question
from kbqa_plugins.common.embeddings.uses_lexicon import UsesLexicon
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.models.matcher.descriptions import Descriptions
from kbqa_plugins.models.matcher.examples import RankingExample, example_for
from kbqa_plugins.models.matcher.memory import Forgetting, QuestionMemory, keys_of
from kbqa_plugins.models.matcher.objective import Objective
from kbqa_plugins.models.matcher.scoring import MatcherScoring, PlattScaling
from kbqa_plugins.models.matcher.shapes import shape_of
from kbqa_plugins.models.matcher.trained import TrainedMatcher
from kbqa_plugins.networks.example_store import Arrays, ExampleStore, StoredExample, spread
from kbqa_plugins.networks.numpy_layers import read_weights
from kbqa_plugins.networks.training_loop import WEIGHTS_FILE, Task, train

Stored = Sequence[StoredExample]
Names = tuple[str, ...]
"""Of networks in the checkpoints. With none, the starting weights are meant."""

_COMMON_WORDS = 25
_FEWEST_USES = 4
_WARM_UP_QUESTIONS = 800
_WEIGHT_DECAY = 0.15
_TOPICS = "Linking"


def _call(name: str, given: Any, matcher: UsesLexicon, training: Training, *more: Any) -> Any:
    return getattr(MatcherTrainer.of(matcher, training), name)(*given, *more)


def _portable(method: Callable[..., Any], *given: Any) -> Callable[..., Any]:
    """A trainer's method, as a task that another process can do with a trainer of its own."""
    return partial(_call, method.__name__, given)


class MatcherTrainer:
    """Questions are numbered: those with forms, then the unanswerable, then the held-out."""

    def __init__(self, matcher: UsesLexicon, training: Training) -> None:
        self._matcher, self._training, self._schema = matcher, training, matcher.env.kb.schema
        self._asked: list[tuple[Question, Form | None]] = [
            *((example.question, example.form) for example in training.examples),
            *((question, None) for question in training.unanswerable),
            *((example.question, example.form) for example in training.validation),
        ]
        self._fitted = range(len(self._asked) - len(training.validation))
        self._held_out = range(len(self._fitted), len(self._asked))
        self._checkpoint = cache(self._loaded)
        if training.start_from:
            matcher.load_encoder(training.start_from)
        self._descriptions = Descriptions(matcher.lexicon, self._schema)

    @classmethod
    def of(cls, matcher: UsesLexicon, training: Training) -> "MatcherTrainer":
        name = f"matcher trainer {id(training.examples)} {training.checkpoints}"
        trainer: MatcherTrainer = matcher.env.shared(name, partial(cls, matcher, training))
        return trainer

    @cached_property
    def start(self) -> TrainedMatcher:
        if self._training.start_from:
            return TrainedMatcher.load(self._training.start_from)
        common, width = _common_words(self._training), self._matcher.lexicon.encoder.width
        return TrainedMatcher(common, {}, QuestionMemory(np.zeros((0, width), np.float32), []))

    def run(self) -> TrainedMatcher:
        training, matcher = self._training, self._matcher
        # With no network to start from, a short unguided search comes first.
        passes = matcher.options.searches + (not self.start.members) or 1
        guides: Names = ()
        examples: list[StoredExample] = []
        with ExampleStore(training) as store:
            store.build(_TOPICS, range(len(training.examples)), _portable(self._topic), matcher)
            for number in range(1, passes + 1):
                is_warm_up = number == 1 < passes and not self.start.members
                count = min(len(self._fitted), _WARM_UP_QUESTIONS) if is_warm_up else None
                make = _portable(self._example, number, guides)
                new = store.build(f"Search {number}", self._fitted[:count], make, matcher)
                held_out = store.build(f"Search {number}, held out", self._held_out, make, matcher)
                members = range(matcher.options.members if number == passes else 1)
                guides = self._trained(number, members, [*examples, *new], held_out)
                examples += () if is_warm_up else new
            make = _portable(self._outcome, guides)
            entries = store.build("Calibrating", self._held_out, make, matcher)
            outcomes = [store.read(entry)["outcome"].tolist() for entry in entries]
        if not outcomes:
            matcher.env.notice("No question was held out, so the confidence is not calibrated.")
        return replace(self._checkpoint(guides), calibration=PlattScaling.fitted(outcomes))

    def _gold(self, number: int) -> Form | None:
        form = self._asked[number][1]
        return form and self._schema.with_answer_class(form)

    def _topic(self, number: int) -> Arrays:
        context = self._training.context(self._asked[number][0])
        return {"vector": self._matcher.lexicon.topic(context).vector}

    @cached_property
    def _memory(self) -> QuestionMemory:
        with ExampleStore(self._training) as store:
            vectors = np.array([store.read(entry)["vector"] for entry in store.entries(_TOPICS)])
        golds = filter(None, map(self._gold, range(len(vectors))))
        return QuestionMemory(vectors, [keys_of(shape_of(gold, self._schema)) for gold in golds])

    @cached_property
    def _forgetting(self) -> Forgetting:
        return Forgetting(self._memory, self._schema, self._matcher.options.unseen_share)

    def _loaded(self, names: Names) -> TrainedMatcher:
        members = [read_weights(self._training.checkpoints / name / WEIGHTS_FILE) for name in names]
        stacked = {key: np.stack([m[key] for m in members]) for key in members[0]} if names else {}
        return TrainedMatcher(self.start.common_words, stacked or self.start.weights, self._memory)

    def _scoring(
        self, guides: Names, number: int, chance: random.Random
    ) -> tuple[Context, MatcherScoring]:
        context, gold = self._training.context(self._asked[number][0]), self._gold(number)
        shape = shape_of(gold, self._schema) if gold else None
        hidden = self._forgetting.hidden(shape, number, chance) if shape else None
        trained, options = self._checkpoint(guides), self._matcher.options
        return context, trained.scoring(context, self._descriptions, options, hidden)

    def _example(self, search: int, guides: Names, number: int) -> Arrays | None:
        generator = self._training.candidates
        assert generator is not None
        chance = random.Random(f"{self._training.seed} {search} {number}")
        context, scoring = self._scoring(guides, number, chance)
        gold, negatives = self._gold(number), self._matcher.options.negatives
        example = example_for(context, gold, scoring, generator, self._schema, negatives, chance)
        return example.as_arrays() if example else None

    def _outcome(self, guides: Names, number: int) -> Arrays | None:
        """The best form's share, and whether it is right."""
        generator, gold = self._training.candidates, self._gold(number)
        assert generator is not None and gold is not None
        chance = random.Random(f"{self._training.seed} {number}")
        context, scoring = self._scoring(guides, number, chance)
        for best in scoring.best(generator.generate(context, scoring), 1):
            is_right = exact_match(best.form, gold, self._schema)
            return {"outcome": np.array([best.confidence or 0.0, is_right])}
        return None

    def _trained(self, search: int, members: range, examples: Stored, held_out: Stored) -> Names:
        if not examples:
            raise InputError(
                "no training question has a candidate. Check the data with `kbqa check`."
            )
        tasks = [_portable(self._train, search, m, examples, held_out) for m in members]
        return tuple(spread(self._matcher, self._training, tasks))

    def _train(self, search: int, member: int, examples: Stored, held_out: Stored) -> str:
        training, name = self._training, f"{search}-{member}"
        seed = random.Random(f"{training.seed} {name}").getrandbits(31)
        start = self.start.weights_of(member % (self.start.members or 1))
        make_folder(folder := training.checkpoints / name)
        with ExampleStore(training) as store:

            def read(entries: Stored) -> Iterable[RankingExample]:
                return (RankingExample.of(store.read(entry)) for entry in entries)

            torch.manual_seed(seed)
            objective = Objective(self.start.common_words, start, *read(examples[:1]))
            metric = training.schedule.early_stopping.metric
            task = Task(
                examples,
                lambda batch, chance: objective.loss([*read(batch)], chance),
                (lambda: objective.held_out_score(read(held_out), metric)) if held_out else None,
                size=lambda entry: entry.size,
                weight_decay=_WEIGHT_DECAY,
            )
            train(objective.layers, task, training.schedule, seed, folder)
        save_file(objective.layers.as_arrays(), folder / WEIGHTS_FILE)
        return name


def _uses(questions: Iterable[Question]) -> Counter[str]:
    return Counter(word for question in questions for word in dict.fromkeys(words(question.text)))


def _common_words(training: Training) -> list[str]:
    """The words that carry grammar, for the network to have vectors of.

    Words such as "average", which mark the questions that have no form, share one last entry.
    """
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

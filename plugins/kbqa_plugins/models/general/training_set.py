"""Gathers the derivations of many graphs' questions, so that no graph outweighs the others."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from kbqa import console
from kbqa.interfaces import Corpus
from kbqa.values import Example, Question
from kbqa_plugins.models.general.derivations import Derivation, derivation_of
from kbqa_plugins.models.general.input_graph import LinkedQuestion
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.plan import Inexpressible

Bucket = tuple[Derivation, ...]
"""Derivations of like size, of which each epoch draws one."""
Reader = Callable[[Corpus, Question], LinkedQuestion]

_GRAPHS_OF_A_COMMON_WORD = 14


def bucket_size(bucket: Bucket) -> int:
    linked = bucket[0].linked
    return len(linked.wording.words) + len(linked.mentions) + min(len(linked.items), 32)


def _at_most(most: int, buckets: list[Bucket]) -> list[Bucket]:
    """Those of like size are joined, so that no derivation is lost."""
    buckets, step = sorted(buckets, key=bucket_size), math.ceil(len(buckets) / most) or 1
    return [sum(buckets[n : n + step], ()) for n in range(0, len(buckets), step)]


@dataclass
class TrainingSet:
    buckets: list[Bucket] = field(default_factory=list)
    held_out: list[Derivation] = field(default_factory=list)
    failures: dict[str, list[str]] = field(default_factory=dict)
    """For each reason that a question has no derivation, the qids."""
    _graphs_of_word: Counter[str] = field(default_factory=Counter)

    def common_words(self) -> list[str]:
        """Those that say how to ask. A word of few graphs would let topics be learnt by heart."""
        counts = self._graphs_of_word.items()
        return sorted(word for word, count in counts if count >= _GRAPHS_OF_A_COMMON_WORD)

    def _lessons(
        self, corpus: Corpus, example: Example, read: Reader, reworded: bool
    ) -> Iterator[Derivation]:
        assert example.gold is not None and example.form is not None
        question = example.question
        others = [Question(question.id, text) for text in example.gold.reworded if reworded]
        for asked in (question, *(other for other in others if other.text != question.text)):
            try:
                yield derivation_of(read(corpus, asked), example.form)
            except Inexpressible as reason:
                if asked is question:
                    self.failures.setdefault(str(reason), []).append(question.id)

    def add(self, corpus: Corpus, read: Reader, options: GeneralOptions) -> None:
        by_origin: dict[bool, list[Bucket]] = {False: [], True: []}
        for example in corpus.examples:
            if derivations := tuple(self._lessons(corpus, example, read, options.reworded)):
                # The first wording is the surer, so it comes up twice as often.
                bucket = derivations + derivations[:1] * (len(derivations) > 1)
                by_origin[bool(example.gold and example.gold.generated)].append(bucket)
        declined = corpus.unanswerable if corpus.examples else ()  # or the graph is set aside
        by_origin[bool(by_origin[True])] += [(Derivation(read(corpus, q), []),) for q in declined]
        questions = (each[0].linked for buckets in by_origin.values() for each in buckets)
        self._graphs_of_word.update({w for linked in questions for w in linked.wording.words})
        self.buckets += _at_most(options.per_graph, by_origin[False])
        self.buckets += _at_most(options.generated_per_graph, by_origin[True])
        for example in corpus.validation:
            self.held_out += self._lessons(corpus, example, read, False)


def training_set(corpora: Sequence[Corpus], read: Reader, options: GeneralOptions) -> TrainingSet:
    found, total = TrainingSet(), sum(len(c.examples) + len(c.validation) for c in corpora)
    with console.progress("Plans", total) as advance:
        for corpus in corpora:
            found.add(corpus, read, options)
            advance(len(corpus.examples) + len(corpus.validation))
    return found

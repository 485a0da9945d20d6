"""Gathers the derivations of many graphs' questions, so that no graph outweighs the others."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from kbqa import console
from kbqa.interfaces import Corpus
from kbqa.values import Example, Question
from kbqa_plugins.models.general.derivations import Derivation, derivation_of
from kbqa_plugins.models.general.features import Features
from kbqa_plugins.models.general.linked import LinkedQuestion
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.planning.values import UNLINKED

Bucket = tuple[Derivation, ...]
"""Derivations of like size, of which each epoch draws one."""
Reader = Callable[[Corpus, Question], LinkedQuestion]


def bucket_size(bucket: Bucket) -> int:
    linked = bucket[0].linked
    return (
        len(linked.wording.words)
        + len(linked.mentions)
        + len(linked.earlier)
        + min(len(linked.items), 32)
    )


def _at_most(most: int, buckets: list[Bucket]) -> list[Bucket]:
    """Those of like size are joined, so that no derivation is lost."""
    buckets, step = sorted(buckets, key=bucket_size), math.ceil(len(buckets) / most) or 1
    return [sum(buckets[n : n + step], ()) for n in range(0, len(buckets), step)]


@dataclass
class TrainingSet:
    options: GeneralOptions
    features: Features
    buckets: list[Bucket] = field(default_factory=list)
    held_out: list[Derivation] = field(default_factory=list)
    failures: dict[str, list[str]] = field(default_factory=dict)
    """For each reason that a question has no derivation, the qids."""

    def _derivations(
        self, corpus: Corpus, example: Example, read: Reader, *, is_learnt: bool
    ) -> Iterator[Derivation]:
        assert example.gold is not None and example.form is not None
        question = example.question
        texts = example.gold.reworded if is_learnt and self.options.reworded else ()
        others = [replace(question, original=text) for text in texts]
        for asked in (question, *(other for other in others if other.text != question.text)):
            linked = read(corpus, asked)
            try:
                yield derivation_of(linked, example.form, self.features.operators)
            except Inexpressible as reason:
                if asked is not question:
                    continue
                is_a_fair_refusal = is_learnt and not (question.after or example.gold.generated)
                if str(reason) == UNLINKED and is_a_fair_refusal and self.options.refusals:
                    yield Derivation(linked, [])
                else:
                    self.failures.setdefault(str(reason), []).append(question.id)

    def add(self, corpus: Corpus, read: Reader) -> None:
        by_origin: dict[bool, list[Bucket]] = {False: [], True: []}
        for example in corpus.examples:
            if derivations := tuple(self._derivations(corpus, example, read, is_learnt=True)):
                # The first wording is the surer, so it comes up twice as often.
                bucket = derivations + derivations[:1] * (len(derivations) > 1)
                by_origin[bool(example.gold and example.gold.generated)].append(bucket)
        declined = corpus.unanswerable if corpus.examples else ()  # or the graph is set aside
        by_origin[bool(by_origin[True])] += [(Derivation(read(corpus, q), []),) for q in declined]
        self.buckets += _at_most(self.options.per_graph, by_origin[False])
        self.buckets += _at_most(self.options.generated_per_graph, by_origin[True])
        for example in corpus.validation:
            self.held_out += self._derivations(corpus, example, read, is_learnt=False)


def training_set(
    corpora: Sequence[Corpus], read: Reader, options: GeneralOptions, features: Features
) -> TrainingSet:
    found = TrainingSet(options, features)
    total = sum(len(c.examples) + len(c.validation) for c in corpora)
    with console.progress("Plans", total) as advance:
        for corpus in corpora:
            with corpus.env.kb.consistent():
                found.add(corpus, read)
            advance(len(corpus.examples) + len(corpus.validation))
    return found

"""Turns the questions of many graphs into lessons, and weighs the graphs against each other."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from kbqa import console
from kbqa.interfaces import Corpus
from kbqa.values import Example, Question
from kbqa_plugins.models.general.lessons import Lesson, lesson_for
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.plan import Inexpressible
from kbqa_plugins.models.general.scene import Reading

Bundle = tuple[Lesson, ...]
"""Each epoch takes one of them."""
Reader = Callable[[Corpus, Question], Reading]

_GRAPHS_OF_A_COMMON_WORD = 14


def bundle_size(bundle: Bundle) -> int:
    reading = bundle[0].reading
    return len(reading.wording.words) + len(reading.mentions) + min(len(reading.items), 32)


def _at_most(most: int, bundles: list[Bundle]) -> list[Bundle]:
    """Those of like size are joined, so that no lesson is lost."""
    bundles, step = sorted(bundles, key=bundle_size), math.ceil(len(bundles) / most) or 1
    return [sum(bundles[n : n + step], ()) for n in range(0, len(bundles), step)]


@dataclass
class Curriculum:
    bundles: list[Bundle] = field(default_factory=list)
    held_out: list[Lesson] = field(default_factory=list)
    failures: dict[str, list[str]] = field(default_factory=dict)
    """For each reason that a question has no lesson, the qids."""
    _graphs_of_word: Counter[str] = field(default_factory=Counter)

    def common_words(self) -> list[str]:
        """Those that say how to ask. A word of few graphs would let topics be learnt by heart."""
        counts = self._graphs_of_word.items()
        return sorted(word for word, count in counts if count >= _GRAPHS_OF_A_COMMON_WORD)

    def _lessons(
        self, corpus: Corpus, example: Example, read: Reader, reworded: bool
    ) -> Iterator[Lesson]:
        assert example.gold is not None and example.form is not None
        question = example.question
        others = [Question(question.id, text) for text in example.gold.reworded if reworded]
        for asked in (question, *(other for other in others if other.text != question.text)):
            try:
                yield lesson_for(read(corpus, asked), example.form)
            except Inexpressible as reason:
                if asked is question:
                    self.failures.setdefault(str(reason), []).append(question.id)

    def add(self, corpus: Corpus, read: Reader, options: GeneralOptions) -> None:
        by_origin: dict[bool, list[Bundle]] = {False: [], True: []}
        for example in corpus.examples:
            if lessons := tuple(self._lessons(corpus, example, read, options.reworded)):
                # The first wording is the surer, so it comes up twice as often.
                bundle = lessons + lessons[:1] * (len(lessons) > 1)
                by_origin[bool(example.gold and example.gold.generated)].append(bundle)
        declined = corpus.unanswerable if corpus.examples else ()  # or the graph is set aside
        by_origin[bool(by_origin[True])] += [(Lesson(read(corpus, q), []),) for q in declined]
        readings = (each[0].reading for bundles in by_origin.values() for each in bundles)
        self._graphs_of_word.update({w for reading in readings for w in reading.wording.words})
        self.bundles += _at_most(options.per_graph, by_origin[False])
        self.bundles += _at_most(options.generated_per_graph, by_origin[True])
        for example in corpus.validation:
            self.held_out += self._lessons(corpus, example, read, False)


def curriculum(corpora: Sequence[Corpus], read: Reader, options: GeneralOptions) -> Curriculum:
    found, total = Curriculum(), sum(len(c.examples) + len(c.validation) for c in corpora)
    with console.progress("Plans", total) as advance:
        for corpus in corpora:
            found.add(corpus, read, options)
            advance(len(corpus.examples) + len(corpus.validation))
    return found

"""Marks a model's forms right or wrong on labelled questions, to calibrate on."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from kbqa import forms
from kbqa.errors import FormError
from kbqa.evaluation.rows import has_right_rows
from kbqa.forms import MAX_ROWS, Literal
from kbqa.interfaces import Corpus, KnowledgeBase
from kbqa.values import Cells, Context, Example, Question, Rows
from kbqa_plugins.common.names.link_scores import ABSENT
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.searches.checked.calibration import Marked
from kbqa_plugins.searches.checked.examining import Examined

_OF_GENERATED = 0.1  # They are many, and easier than people's.
_OF_DAMAGED = 0.3
_MOST_EXTRA_COLUMNS = 3


@dataclass(frozen=True)
class Marker:
    """Marks the forms for the questions of one graph."""

    corpus: Corpus
    examine: Callable[[Context], Examined]
    values: ValueIndex
    chance: random.Random

    def _marked(self, context: Context, gold: Rows | None, weight: float) -> Iterator[Marked]:
        _, cases, signs, *_ = self.examine(context)
        right = [bool(gold and is_right(c.trial.rows, gold, self.corpus.env.kb)) for c in cases]
        if cases:
            yield Marked(signs, np.array([*right, not any(right)]), weight)

    def answerable(self, example: Example) -> Iterator[Marked]:
        """The question as it is, and at times on a graph that lacks one of its relations."""
        gold, form, kb = example.gold, example.form, self.corpus.env.kb
        assert gold is not None
        try:
            wanted = gold.rows or (Rows(tuple(kb.glimpse(form, MAX_ROWS).rows)) if form else None)
        except FormError:
            return
        context, weight = (
            self.corpus.context(example.question),
            _OF_GENERATED if gold.generated else 1.0,
        )
        yield from self._marked(context, wanted, weight)
        steps = forms.relations_of(form) if form else ()
        needed = sorted({step.id for step in steps} & kb.schema.relations.keys())
        if needed and self.chance.random() < _OF_DAMAGED:
            damaged = _without(self.chance.choice(needed), context, kb, self.values)
            yield from self._marked(damaged, wanted, weight / 2)

    def unanswerable(self, question: Question) -> Iterator[Marked]:
        return self._marked(self.corpus.context(question), None, _OF_GENERATED)


def is_right(rows: Sequence[Cells], gold: Rows, kb: KnowledgeBase) -> bool:
    """A few more columns than were asked for mislead nobody."""
    if has_right_rows(rows, gold, {}):
        return True
    if not rows or not gold.rows or len(rows[0]) > len(gold.rows[0]) + _MOST_EXTRA_COLUMNS:
        return False
    ids = {cell: kb.answer_id(cell) for row in rows for cell in row if cell and ":" in cell}
    labels = kb.labels(list(ids.values()))
    names = {cell: labels.get(name, cell) for cell, name in ids.items()}
    choices = combinations(zip(*rows, strict=True), len(gold.rows[0]))
    return any(has_right_rows(list(zip(*some, strict=True)), gold, names) for some in choices)


def _without(relation: str, context: Context, kb: KnowledgeBase, index: ValueIndex) -> Context:
    """As it would be, had the graph lacked the relation."""
    gone = {relation, kb.schema.inverses.get(relation)}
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

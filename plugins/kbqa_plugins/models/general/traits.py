"""What the network is told of each node by itself."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from kbqa.forms.terms import is_term
from kbqa.text import words
from kbqa.values import Question
from kbqa_plugins.common.embeddings.label_vectors import QuestionWords
from kbqa_plugins.common.english.cues import CUED, cues_in, is_age
from kbqa_plugins.common.english.spelt_numbers import PLACE_WORDS
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names import link_scores as scores
from kbqa_plugins.common.names.plain_words import GRAMMAR_WORDS, NEGATIONS, root
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline, Step
from kbqa_plugins.common.schemas.routes import main_date
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.grammar.choices import OPERATORS
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.schema_view import SchemaView

# Of the folded word, and of the word as it was typed.
_OF_WORDS: dict[str, Callable[[str, str], object]] = {
    "word": lambda word, typed: True,
    "stop_word": lambda word, typed: word in STOP_WORDS,
    "grammar_word": lambda word, typed: word in GRAMMAR_WORDS,
    "negation": lambda word, typed: word in NEGATIONS,
    "digits": lambda word, typed: re.search(r"\d", word),
    "mark": lambda word, typed: not word.isalnum(),
    "plural": lambda word, typed: root(word) != word,
    "ends_in_est": lambda word, typed: word.endswith("est"),
    "ends_in_er": lambda word, typed: word.endswith("er"),
    "ends_in_ed": lambda word, typed: word.endswith(("ed", "ing")),
    "capital": lambda word, typed: typed[:1].isupper(),
}
_OF_PLACES = ("first_word", "last_word")
_KINDS = ("class", "link", "number", "date", "clock", "text", "boolean")
_OF_ITEMS: dict[str, Callable[[Item, Outline], object]] = {
    "untyped": lambda item, _: item.id.startswith(ANYTHING),
    "has_names": lambda item, outline: item.kind == "class" and outline.has_names(item.id),
    "yes_or_no": lambda item, outline: outline.sample(item).flags,
    "years": lambda item, outline: (
        1000 < outline.sample(item).low <= outline.sample(item).high < 2200
    ),
    "ages": lambda item, _: is_age(item.label),
    "digits_in_text": lambda item, outline: item.kind == "text" and outline.sample(item).has_digits,
    "symmetric": lambda item, _: item.symmetric,
    "own_class": lambda item, _: item.end == item.owner,
    "has_inverse": lambda item, _: item.back,
    "ends_in_stop_word": lambda item, _: item.label.rpartition(" ")[2] in STOP_WORDS,
    "term": lambda item, _: is_term(item.id),
    "totalled": lambda item, outline: outline.is_totalled(item),
    "few_values": lambda item, outline: outline.sample(item).variety < 0.5,
    "all_distinct": lambda item, outline: item.is_column and outline.sample(item).variety == 1,
    "main_date": lambda item, outline: (
        item.kind == "date" and main_date(item.owner, outline) == (Step(item),)
    ),
}
_MENTION_KINDS = ("entity", "text", "number", "date", "clock")
_OF_MENTIONS: dict[str, Callable[[Mention], object]] = {
    "exact": lambda m: m.score >= scores.EXACT,
    "at_least_inflected": lambda m: m.score >= scores.INFLECTED,
    "at_least_part": lambda m: m.score >= scores.PART,
    "at_least_like": lambda m: m.score >= scores.LIKE,
    "absent": lambda m: m.score <= scores.ABSENT,
    "several": lambda m: len(m.values) > 1,
    "many_words": lambda m: " " in m.text,
    "year": lambda m: m.is_year,
    "count": lambda m: m.is_count and (m.number or 0) <= 20,
    "one": lambda m: m.number == 1,
    "held": lambda m: m.held,
    "of_a_term": lambda m: m.is_term,
    "period": lambda m: m.period,
    "stretch": lambda m: m.period and m.period.last,
    "of_any_year": lambda m: m.period and m.period.names,
    "place": lambda m: m.kind == "number" and m.text.startswith(PLACE_WORDS),
    "earlier": lambda m: m.is_earlier,
}
OF_THE_EARLIER_PLAN = "earlier_plan"
_KINDS_OF_PART: dict[str, Any] = {
    OF_THE_EARLIER_PLAN: type(None),
    "earlier_condition": p.Test | p.Is | p.Some | p.Not | p.Either,
    "earlier_threshold": p.Threshold,
    "earlier_rank": p.Rank,
    "earlier_key": p.Key,
    "earlier_measure": p.Measure,
    "earlier_group": p.Group,
}
_PLACES_IN_A_PLAN = ("earlier_head", "earlier_shown", "earlier_used")
_OF_EARLIER = (*_KINDS_OF_PART, *(f"earlier_{name}" for name in OPERATORS), *_PLACES_IN_A_PLAN)
NAMES = (
    *(*_OF_WORDS, *_OF_PLACES, *(f"cues_{name}" for name in CUED)),
    *(*(f"item_{kind}" for kind in _KINDS), *_OF_ITEMS),
    *(*(f"mention_{kind}" for kind in _MENTION_KINDS), *_OF_MENTIONS),
    *_OF_EARLIER,
)


def of_words(question: Question, wording: QuestionWords) -> np.ndarray:
    """Capitals tell nothing at the start, in shouting, or where folding has split words anew."""
    listed, typed = wording.words, words(question.original)
    if question.original.isupper() or len(typed) != len(words(question.text)):
        typed = listed
    rows = [
        [bool(test(word, typed[n] * bool(n))) for test in _OF_WORDS.values()]
        + [n == 0, n == len(listed) - 1]
        for n, word in enumerate(listed)
    ]
    cued = np.zeros((len(listed), len(CUED)), np.float32)
    for name, match in cues_in(question.text):
        cued[wording.within(match.span()), CUED.index(name)] = 1
    return np.hstack([np.array(rows, np.float32), cued])


@lru_cache(maxsize=1 << 16)
def _of_item(item: Item, outline: Outline) -> list[bool]:
    tests = (bool(test(item, outline)) for test in _OF_ITEMS.values())
    return [*(item.kind == kind for kind in _KINDS), *tests]


def _of_mention(mention: Mention) -> list[bool]:
    tests = (bool(test(mention)) for test in _OF_MENTIONS.values())
    return [*(mention.kind == kind for kind in _MENTION_KINDS), *tests]


def _of_part(earlier: EarlierPart) -> list[bool]:
    kinds = (isinstance(earlier.part, kind) for kind in _KINDS_OF_PART.values())
    return [*kinds, *(name in earlier.operators for name in OPERATORS)]


def _places_of(items: list[Item], whole: EarlierPart) -> list[list[bool]]:
    group, columns = whole.plan.group, whole.plan.columns
    head = group.by.item.id if group.by else group.name
    shown = {
        column.path[-1].item.id if column.path else head
        for column in columns
        if not column.function
    }
    return [[item.id == head, item.id in shown, item in whole.items] for item in items]


def of_nodes(word_traits: np.ndarray, view: SchemaView) -> np.ndarray:
    """[nodes, NAMES]."""
    words_end, first = word_traits.shape
    items_end, second = words_end + len(view.items), first + len(_KINDS) + len(_OF_ITEMS)
    mentions_end, third = items_end + len(view.mentions), len(NAMES) - len(_OF_EARLIER)
    found = np.zeros((mentions_end + len(view.earlier), len(NAMES)), np.float32)
    found[:words_end, :first] = word_traits
    if view.items:
        found[words_end:items_end, first:second] = [_of_item(i, view.outline) for i in view.items]
    if view.mentions:
        found[items_end:mentions_end, second:third] = list(map(_of_mention, view.mentions))
    if view.earlier:
        fourth = len(NAMES) - len(_PLACES_IN_A_PLAN)
        found[mentions_end:, third:fourth] = list(map(_of_part, view.earlier))
        found[words_end:items_end, fourth:] = _places_of(view.items, view.earlier[0])
    return found * 2

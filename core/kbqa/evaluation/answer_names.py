"""People who list a question's answers write names and round numbers, where a graph has ids."""

import re
from collections.abc import Sequence
from contextlib import suppress

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa.forms.literals import as_number
from kbqa.interfaces import KnowledgeBase
from kbqa.text import fold
from kbqa.values import Gold

_MOST_NAMED = 2000
_GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")


def _key(text: str) -> str | float:
    number = as_number(Literal(text.replace(",", "") if _GROUPED.fullmatch(text) else text))
    return fold(text) if number is None else number


def spelt_as_in(gold: Gold, answers: Sequence[str], kb: KnowledgeBase | None) -> list[str]:
    """The answers, each as the gold spells it if that is by name, prefix or an equal number.

    Labels with a form are left alone: they are scored as the official scorer does.
    """
    if gold.form or not gold.answers:
        return list(answers)
    written = {_key(text): text for text in gold.answers}
    names: dict[str, str] = {}
    if kb:
        dialect = kb.dialect
        for text in gold.answers:
            with suppress(FormError):
                written.setdefault(_key(dialect.answer(dialect.iri(text))), text)
        unmatched = [answer for answer in answers if _key(answer) not in written][:_MOST_NAMED]
        labels = kb.labels([dialect.answer_id(answer) for answer in unmatched])
        names = {answer: labels.get(dialect.answer_id(answer), answer) for answer in unmatched}
    return [written.get(_key(names.get(answer, answer)), answer) for answer in answers]

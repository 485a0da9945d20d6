"""People who list a question's answers write names, round numbers and dates in their own way."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from dateutil import parser

from kbqa.errors import FormError
from kbqa.evaluation.numerals import are_close, are_same, codes_in, numeral
from kbqa.interfaces import KnowledgeBase
from kbqa.text import fold
from kbqa.values import Gold

_MOST_NAMED = 2000
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"-?(\d+|\d{1,3}(\.\d{3})+),\d+")
_SPACED = re.compile(r"-?\d{1,3}([ ']\d{3})+([.,]\d+)?")
_LIKE_A_DATE = re.compile(r"(?=.*\d{4})(?=.*[-/. ])[\w:+,/. -]{6,40}|\d\d?[-/. ]\w{1,9}[-/. ]\d\d")
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def _number(text: str) -> Decimal | None:
    """As `numeral`, also with grouped digits or a decimal comma."""
    plain = re.sub("[ ']", "", text) if _SPACED.fullmatch(text) else text
    if _GROUPED.fullmatch(plain):
        plain = plain.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(plain):
        plain = plain.replace(".", "").replace(",", ".")
    return numeral(plain)


def _moments(text: str) -> set[datetime]:
    """Each whole day or time that a text may mean. A day is its midnight, and a time UTC."""
    if _number(text) is not None or not _LIKE_A_DATE.fullmatch(text):
        return set()
    orders = (
        (False,)
        if re.match(r"\d{4}", text)
        else (True,)
        if re.match(r"\d\d?\.\d", text)
        else (False, True)
    )
    try:
        # A part that the text lacks takes the default, and so differs between the two.
        read = [
            {parser.parse(text, dayfirst=first, default=default) for first in orders}
            for default in _DEFAULTS
        ]
        whole = read[0] if read[0] == read[1] else set()
        return {(m - (m.utcoffset() or m - m)).replace(tzinfo=None) for m in whole}
    except (ValueError, OverflowError):
        return set()


class _Answers:
    """A prediction's answers, by each way that a person may write them."""

    def __init__(self, answers: Sequence[str], kb: KnowledgeBase | None) -> None:
        self._answers, self._kb, self._is_code = answers, kb, codes_in(kb)
        self._by_text: dict[str, list[str]] = {}
        for answer in answers:
            self._by_text.setdefault(fold(answer), []).append(answer)
        self._by_name: dict[str, list[str]] | None = None

    def _named(self, text: str) -> list[str]:
        if self._kb is None:
            return []
        with suppress(FormError):
            if found := self._by_text.get(fold(self._kb.answer(text))):
                return found
        if self._by_name is None:
            ids = {answer: self._kb.answer_id(answer) for answer in self._answers[:_MOST_NAMED]}
            labels, self._by_name = self._kb.labels(list(ids.values())), {}
            for answer, name in ids.items():
                if name in labels:
                    self._by_name.setdefault(fold(labels[name]), []).append(answer)
        return self._by_name.get(fold(text), [])

    def _valued(self, text: str, doubt: Callable[[str], None]) -> list[str]:
        if (number := _number(text)) is not None:
            equal = {
                a: other
                for a in self._answers
                if (other := _number(a)) is not None and are_close(number, other)
            }
            if not equal and 10_000 < number < 80_000 and any(map(_moments, self._answers[:5])):
                doubt("may be a spreadsheet's number for a date. Write it as 2024-01-31")
            same = [a for a, other in equal.items() if are_same(number, other, self._is_code)]
            if equal and not same:
                doubt(f"is the same number as the answer {min(equal)}, but may be a code")
            return same
        if not (meant := _moments(text)):
            return []
        found = [
            answer
            for answer in self._answers
            if re.match(r"\d{4}-", answer) and _moments(answer) & meant
        ]
        if len(meant) > 1:
            doubt("could start with the day or the month. Write it as 2024-01-31")
        return found if len(meant) == 1 else []

    def meant_by(self, text: str, doubt: Callable[[str], None]) -> list[str]:
        return self._by_text.get(fold(text)) or self._named(text) or self._valued(text, doubt)

    def listed_by(self, text: str, doubt: Callable[[str], None]) -> list[str]:
        """For a cell such as "Ann, Bob". It may be one name, so all of its parts must be there."""
        parts = [part for part in re.split(r"\s*[,;]\s*", text) if part]
        if len(parts) < 2 or _number(text) is not None or _moments(text):
            return []
        found = [self.meant_by(part, doubt) for part in parts]
        if not all(found):
            doubt("is taken as one answer. If it is several, put | between them")
        return [answer for listed in found for answer in listed] if all(found) else []


def spelt_as_in(
    gold: Gold,
    answers: Sequence[str],
    kb: KnowledgeBase | None,
    warn: Callable[[str], None] = lambda _: None,
    *,
    lists: bool = True,
) -> list[str]:
    """The answers, each as the gold spells it if that is by name, prefix or an equal value.

    A data set's labels with a form are left alone: they are scored as the official scorer does.
    With `lists`, one text of the gold may list several answers.
    """
    if not gold.answers or (gold.form and not gold.place):
        return list(answers)
    exact = set(gold.answers) & set(answers)
    rest, spelling = _Answers([a for a in answers if a not in exact], kb), dict[str, str]()
    for text in (text for text in gold.answers if text not in exact):

        def doubt(reason: str, text: str = text) -> None:
            warn(f"{gold.place or 'a gold answer'}: '{text}' {reason}. It counts as not matched.")

        meant = rest.meant_by(text, doubt)
        for answer in meant or (rest.listed_by(text, doubt) if lists else ()):
            spelling.setdefault(answer, text)
    return [spelling.get(answer, answer) for answer in answers]

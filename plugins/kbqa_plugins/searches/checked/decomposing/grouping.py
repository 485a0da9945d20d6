"""Phrases such as "by month" and "the top 5 customers by". They group the rows of a figure."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbqa.forms.literals import as_number
from kbqa.values import Context
from kbqa_plugins.common.schemas.outline import Outline
from kbqa_plugins.common.schemas.term_phrases import TermPhrase
from kbqa_plugins.searches.checked.decomposing.edits import Edit
from kbqa_plugins.searches.checked.decomposing.keys import Key, KeyFinder

_BY = re.compile(
    r"\b(?:(?:broken down|split|grouped) by|by each|(?:for|in|of|on) (?:each|every)|each|by|per) "
)
_ADVERB = re.compile(r"\b(daily|weekly|monthly|quarterly|yearly|annual) (?=(?:total )?(\w+))")
_PERIOD_OF = {"daily": "day", "annual": "year"}
_BREAK_DOWN = re.compile(
    r"(?:break down|split|(?:(?:give|show)(?: me)? )?(?:an? |the )?breakdown of) (?:the |our )?"
)
_OF_A_RATE = ("per ", "each ")
# "More than 5 orders per year" is a condition, and no table of years.
_A_NUMBER_OF = re.compile(r"\b(?:than|over|under|above|below|least|most) \S+ (?:\w+ ){0,2}$")
_PARTICIPLE = re.compile(r"\b(?:(?:were|was|are|is|got|have been) )?(\w+ed|paid|sent) $")
_AVERAGE = re.compile(r"\b(?:average|mean|avg) (?=\w)")
_WHICH = re.compile(
    r"\b(?:(?:what|which|who) (?:is|are|was|were)|list|show|find|name|give)(?: me)? the |"
    r"\b(?:(?:in|on|during|from) )?(?:which|what) |^(?:the )?"
)
_MOST = r"(?P<end>most|highest|greatest|largest|biggest|least|lowest|smallest|fewest)"
_HAS_MOST = re.compile(
    r" (?:(?:did|do|does|have) (?:we|you|they) )?(?:ha[sd]|have|with|s(?:aw|ee)|g[eo]ts?|ma[dk]es?|"
    r"(?:brought|brings?)(?: us)?(?: in)?|(?:generat|produc)(?:ed|es?)|(?:earn|account)(?:ed|s)?"
    rf"(?: for)?|were there) (?:the )?{_MOST}(?P<number> number of)? "
)
_TOP = re.compile(
    r"(?:\b(?:(?:what|which|who) (?:is|are|was|were)|list|show|find|name|give)(?: me)? )?"
    r"(?:\b(?:the|our) )?"
    r"\b(?P<end>top|best|bottom|worst) "
)
_TOP_BY = re.compile(r" by(?P<number>(?: the)? number of)? ")
_DOWNWARD = frozenset("most highest greatest largest biggest top best".split())


class Grouping(NamedTuple):
    edits: tuple[Edit, ...]
    keys: tuple[Key, ...]
    descending: bool | None = None
    """For a ranking: whether the greatest come first."""
    kept: int = 1
    is_averaged: bool = False
    """Whether one figure is wanted, the average of the groups'."""


class _KeyPhrase(NamedTuple):
    edit: Edit
    keys: list[Key]
    is_a_rate: bool
    """Whether it is worded as "per month" and "monthly" are."""


class GroupingFinder:
    """Without `terms` in the question, the network groups by one column well enough itself."""

    def __init__(self, context: Context, terms: Sequence[TermPhrase], outline: Outline) -> None:
        self._text, self._links, self._terms = context.question.text, context.links, terms
        self._keys = KeyFinder(self._text, outline)
        self._totals = {each.span[0] for each in terms if outline.is_totalled(each.item)}

    def grouping(self) -> Grouping | None:
        found = [*self._rankings()] or [*self._plain()]
        if len(found) != 1:
            return None
        keys = found[0].keys
        return found[0] if self._terms or len(keys) > 1 or keys[0].period else None

    def _is_free(self, start: int) -> bool:
        return not any(each.span[0] <= start < each.span[1] for each in self._terms)

    def _listed_keys(self, start: int) -> tuple[list[Key], int]:
        """With the place where the last one ends."""
        keys, end = list[Key](), start
        while found := self._keys.at(start):
            keys.append(found[0])
            end = found[1]
            joint = re.compile(r",? (?:and |then )?(?:by |per )?").match(self._text, end)
            if not (joint and joint[0].strip()):
                break
            start = joint.end()
        return keys, end

    def _plain(self) -> Iterator[Grouping]:
        average = _AVERAGE.search(self._text)
        is_averaged = bool(average and self._is_of_a_total(average.end()))
        phrases = [*self._adverbs(), *self._by_phrases(is_averaged=is_averaged)]
        if not phrases:
            return
        edits, keys = [each.edit for each in phrases], [key for p in phrases for key in p.keys]
        if opening := self._opening(edits[0].span[0]):
            edits.append(opening)
        is_averaged = is_averaged and any(each.is_a_rate for each in phrases)
        if average and is_averaged:
            edits.append(Edit((average.start(), average.end() - 1), "total", "AVG", "an average"))
        if len(keys) == 1 or not is_averaged:
            yield Grouping(tuple(edits), tuple(keys), is_averaged=is_averaged)

    def _adverbs(self) -> Iterator[_KeyPhrase]:
        """Only before a term, as an "annual salary" is no table of years."""
        for found in _ADVERB.finditer(self._text):
            if found.start(2) in self._totals and self._is_free(found.start()):
                key = Key(period=_PERIOD_OF.get(found[1], found[1][:-2]))
                edit = Edit(found.span(1), "", "GROUP", f"a row for each {key.period}")
                yield _KeyPhrase(edit, [key], is_a_rate=True)

    def _by_phrases(self, *, is_averaged: bool) -> Iterator[_KeyPhrase]:
        end = 0
        for found in _BY.finditer(self._text):
            start, is_a_rate = found.start(), found[0] in _OF_A_RATE
            keys, last = self._listed_keys(found.end())
            if not keys or start < end or not self._is_free(start):
                continue
            kinds = {item.kind for item in keys[0].items}
            # "Per night" divides, and in "the average revenue per order" the orders are averaged.
            is_no_key = kinds == {"number"} or (is_averaged and bool(kinds & {"class", "link"}))
            is_a_year = any(item.label == "year" for item in keys[0].items)
            if is_a_rate and (
                (is_no_key and not is_a_year) or _A_NUMBER_OF.search(self._text[:start])
            ):
                continue
            verb = _PARTICIPLE.search(self._text[:start])
            if verb and keys[0].period and not keys[0].date and self._keys.names_a_date(verb[1]):
                start, keys[0] = verb.start(), keys[0]._replace(date=verb[1])
            said, end = self._text[found.end() : last], last
            yield _KeyPhrase(
                Edit((start, end), "", "GROUP", f"a row for each {said}"), keys, is_a_rate
            )

    def _opening(self, end: int) -> Edit | None:
        """ "Late orders by month" and "break down the orders by month" ask how many there are."""
        command = _BREAK_DOWN.match(self._text)
        start = command.end() if command else 0
        is_of_rows = self._keys.names_rows(self._text[start:end]) or any(
            each.span == (start, end - 1) and (each.codes or each.item.kind == "class")
            for each in self._terms
        )
        if is_of_rows and self._text[:end].endswith("s "):
            return Edit((0, start), "how many ", "COUNT", "a count")
        return Edit((0, start), "show the ", "GROUP", "a row each") if command else None

    def _is_of_a_total(self, start: int) -> bool:
        adverb = _ADVERB.match(self._text, start)
        start = adverb.end() if adverb else start
        return start in self._totals or self._text.startswith(("number of ", "total "), start)

    def _rankings(self) -> Iterator[Grouping]:
        for opening, middle in ((_WHICH, _HAS_MOST), (_TOP, _TOP_BY)):
            for found in opening.finditer(self._text):
                count, start = self._count_at(found.end())
                key = self._keys.at(start)
                rest = key and middle.match(self._text, key[1])
                if key and rest and self._is_free(found.end() - 2):
                    end = (found.groupdict() | rest.groupdict())["end"]
                    is_plural = self._text[: key[1]].endswith("s") and opening is _TOP
                    if (figure := self._figure(rest, end)) and (count or not is_plural):
                        meaning = f"the {'greatest' if end in _DOWNWARD else 'least'}"
                        edit = Edit((found.start(), rest.end() - 1), figure, "GROUP", meaning)
                        yield Grouping((edit,), (key[0],), end in _DOWNWARD, count or 1)

    def _count_at(self, start: int) -> tuple[int, int]:
        for link in self._links.literals:
            number = as_number(link.value) or 0
            if link.span and link.span[0] == start and number % 1 == 0 and 0 < number <= 1000:
                return int(number), link.span[1] + 1
        return 0, start

    def _figure(self, ranking: re.Match[str], end: str) -> str:
        """The words that make a question of what follows the ranking."""
        start = ranking.end()
        if start in self._totals:
            return "what is the total"
        if self._text.startswith(("total ", "average "), start):
            return "what is the"
        # The least of a count may be none, which has no group.
        return "how many" if end in _DOWNWARD and (ranking["number"] or end == "most") else ""

"""Keeps a name with its class word, "the Harbour Line", from being lost to a longer name."""

import re

from kbqa_plugins.common.english.stems import stem, telling_words
from kbqa_plugins.common.names.link_scores import DOUBTFUL, INFLECTED
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.names.value_index import IndexedText
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline
from kbqa_plugins.linkers.values.spans import Match, Span, is_within

_WORD = re.compile(r"[^\W_]+")


def _labels(items: list[Item]) -> set[str]:
    return {text for item in items for text in item.texts}


class ClassWords:
    """Chooses between "Harbour", a line, and its *rival*: something else called "Harbour Line"."""

    def __init__(self, text: str, outline: Outline) -> None:
        self._text, self._outline = text, outline

    def resolved(self, matches: list[Match]) -> list[Match]:
        """The name takes in its class word, unless the other words are only about the rival."""
        for rival in matches[:]:
            for name in [m for m in matches if self._is_inside(m, rival)]:
                rest = self._text[rival.span[0] : name.span[0]]
                rest += self._text[name.span[1] : rival.span[1]]
                kinds = name_key(rest)
                fitting = tuple(entry for entry in name.entries if kinds in self._kinds(entry))
                # A line that is called "Harbour Line" has the better claim.
                if fitting and not any(kinds in self._kinds(entry) for entry in rival.entries):
                    matches = self._contested(matches, name._replace(entries=fitting), rival)
        return matches

    @staticmethod
    def _is_inside(name: Match, rival: Match) -> bool:
        shares_an_end = (name.span[0] == rival.span[0]) != (name.span[1] == rival.span[1])
        is_sure = bool(rival.entries) and name.score >= INFLECTED
        return is_sure and shares_an_end and is_within(name.span, rival.span)

    def _contested(self, matches: list[Match], name: Match, rival: Match) -> list[Match]:
        own, other = self._about(name), self._about(rival)
        said = self._stems_outside(rival.span)
        is_rival_meant = bool(said & (other - own))
        if is_rival_meant and not said & (own - other):
            return matches
        doubted = rival._replace(score=min(rival.score, DOUBTFUL))
        kept = [
            doubted if match == rival and not is_rival_meant else match
            for match in matches
            if not (match.span == name.span and match.score == name.score)
        ]
        return [*kept, name._replace(span=rival.span)]

    def _stems_outside(self, span: Span) -> set[str]:
        return set(map(stem, _WORD.findall(f"{self._text[: span[0]]} {self._text[span[1] :]}")))

    def _classes(self, entry: IndexedText) -> list[Item]:
        outline = self._outline
        if entry.is_name:
            stated = set(outline.facts_about(entry.target)[0])
        else:
            stated = {item.owner for item in outline.by_relation.get(entry.target, ())}
        names = {name for each in stated for name in outline.above(each) if name != ANYTHING}
        return [outline.classes[name] for name in names if name in outline.classes]

    def _kinds(self, entry: IndexedText) -> set[str]:
        """The keys of the words that say what it is. For a string, its relation does too."""
        holders = [] if entry.is_name else self._outline.by_relation.get(entry.target, [])
        return set(map(name_key, _labels([*self._classes(entry), *holders])))

    def _about(self, match: Match) -> set[str]:
        """The stems of its classes, of its relations, and of the classes that those lead to."""
        outline, items = self._outline, list[Item]()
        for entry in match.entries:
            items += (classes := self._classes(entry))
            if entry.is_name:
                steps = outline.facts_about(entry.target)[1]
                items += [step.item for step in steps]
                items += [outline.classes[step.end] for step in steps if step.end]
            else:
                owners = {item.id for item in classes}
                items += [item for item in outline.relations if item.owner in owners]
        return {stem(word) for text in _labels(items) for word in telling_words(text)}

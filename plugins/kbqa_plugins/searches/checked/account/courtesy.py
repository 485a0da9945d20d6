"""Finds the greetings, thanks and explanations around a question, which ask for nothing."""

import re
from collections.abc import Container
from itertools import pairwise

from kbqa.values import Context, EntityLink, LiteralLink
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.common.names.link_scores import INFLECTED
from kbqa_plugins.searches.checked.account.english import (
    AUXILIARIES,
    COURTESIES,
    FUNCTION_WORDS,
    QUESTION_WORDS,
    TALK,
)
from kbqa_plugins.searches.checked.account.rewording import Span, reworded
from kbqa_plugins.searches.checked.account.terms import term

_PIECE = re.compile(r"(?:[^\s,.:;!?()-]|(?<=\w)[,.:-](?=\w)| (?!- ))+")
_WORD = re.compile(r"[^\W_]+")
_OPENERS = frozenset("list show give find count name return display".split())
_LEADS_ON = frozenset("me you to out so but".split())
_PLEASE = {"please", "pls", "plz"}
_FORMULAS = frozenset(
    "hi hello hey dear thanks thank cheers sorry apologies appreciate appreciated grateful "
    "favour favor hope".split()
)
"""Beside one of these, a word that is not known as talk is a name or the like."""

_SET_PHRASE = re.compile(
    r"how (?:are|is|s|have) (?:you|it|things)|when(?:ever)? (?:you|it|convenient|possible)|"
    r"(?:by the way|for the record|just|now|also|next|then|and|one more|(?:last|next) one|"
    r"that's all|long shot|first things first|good day|have a \w+ (?:day|one|week|weekend)|"
    r"not? urgent|for (?:a|my) (?:report|slide|meeting)|take care|all the best)$"
)
_PURPOSE = re.compile(
    r"(?:(?:it|this|that)(?:'s| is) |just )for\b|for (?:a|an|my) (?:\w+ )?(?:report|slide|deck|"
    r"meeting|presentation|talk|homework|assignment|boss|colleague)s?$|"
    r"(?:i|we)(?:'m|'re| am| are) \w+ing (?:on |up |together )?(?:a|an|my|our|some)\b|"
    r"(?:i|we) need (?:it|this|that) (?:for|to|by)\b"
)
_ASKS_OR_RESTRICTS = re.compile(
    r"\b(?:only|ones|those|them|their|its|except|excluding|ignor\w+|without|each|per|than)\b|"
    r"\b(?:list|show|give|find|tell|get|need|want|know|pull|see)(?: me| us| up)? (?:the|all)\b|"
    r"^(?:and |but )?(?:in|on|from|with|during|since|after|until|before|by|not|for my)\b"
    r"(?! (?:i|you|your|case|advance|a hurry|a rush|any chance|sure|(?:many )?thanks|\w+ note|"
    r"records?|reference|own)\b)|"
    r"^(?:for )?(?:today|tomorrow|\w+day|(?:this|last|next) \w+)(?: please| thanks)?$(?<!question)"
    r"(?<!thing)"
)
_SIGN_OFF = re.compile(r"(?: (?:please|pls|plz|thanks|thank you|thx|cheers))+$")


def _is_talk(listed: list[str]) -> bool:
    return all(word in TALK or word in FUNCTION_WORDS for word in listed)


class _Trimmer:
    def __init__(self, context: Context, schema_stems: Container[str]) -> None:
        self._text, self._schema_stems = context.question.text, schema_stems
        links: list[EntityLink | LiteralLink] = [*context.links.entities, *context.links.literals]
        sure = (link for link in links if link.score >= INFLECTED)
        self._names = [k.span for k in sure if k.span and not _is_talk(_WORD.findall(k.mention))]

    def _is_about_the_data(self, listed: list[str]) -> bool:
        """Not so "my manager wants to know", even where the graph has managers."""
        return any(
            word not in FUNCTION_WORDS | COURTESIES
            and stem(word) in self._schema_stems
            and not (word in TALK and before in ("my", "a", "to", "you", "i", "just", "any"))
            for before, word in pairwise(["", *listed])
        )

    def _is_aside(self, piece: Span) -> bool:
        text = self._text[slice(*piece)].strip()
        listed = _WORD.findall(text)
        if any(start < piece[1] and piece[0] < end for start, end in self._names):
            return False
        if _SET_PHRASE.match(text) and _is_talk(listed):
            return True
        asks = _ASKS_OR_RESTRICTS.search(text) or QUESTION_WORDS.intersection(listed)
        if asks or self._is_about_the_data(listed):
            return False
        others = [word for word in listed if not _is_talk([word])]
        # "Please" alone will not do: "best first, please" and "urgent please" ask for something.
        is_bare = all(word in COURTESIES or word in FUNCTION_WORDS for word in listed)
        anchors = _FORMULAS if others else COURTESIES - (set() if is_bare else _PLEASE)
        return (len(others) < 2 and not anchors.isdisjoint(listed)) or bool(_PURPOSE.match(text))

    def _after_lead_in(self, start: int, end: int) -> int:
        """The question starts at "who" in "do you know who…", and at "list" in "can you list…"."""
        passed: list[str] = []
        for found in _WORD.finditer(self._text, start, end):
            word, last = found[0], "".join(passed[-1:])
            is_inverted = word in AUXILIARIES and last in ("so", "please", "ok")
            if word in QUESTION_WORDS - {"whether"} or word in _OPENERS or is_inverted:
                is_talk = COURTESIES.intersection(passed) or passed == ["but"]
                is_a_lead_in = is_talk and not self._is_about_the_data(passed)
                is_a_noun = last not in COURTESIES and term(last or word).lemmas.keys() == {"NOUN"}
                ends_well = last in _LEADS_ON or not (last in FUNCTION_WORDS or is_a_noun)
                return found.start() if is_a_lead_in and ends_well else start
            if not _is_talk([word]) or word == "the":
                break
            passed.append(word)
        return start

    def core(self) -> Span:
        pieces = [m.span() for m in _PIECE.finditer(self._text) if _WORD.search(m[0])]
        asking = [piece for piece in pieces if not self._is_aside(piece)]
        if not asking:
            return 0, len(self._text)
        (start, first_end), (_, end) = asking[0], asking[-1]
        start = 0 if asking[0] == pieces[0] else start + (self._text[start] == " ")
        if sign_off := _SIGN_OFF.search(self._text, start, end):
            end = sign_off.start()
        elif asking[-1] == pieces[-1]:
            end = len(self._text)
        start = self._after_lead_in(start, first_end)
        # A name may have marks and small words of its own, as "Hello, Dolly!" has.
        crossing = [
            span for span in self._names if span[0] < start < span[1] or span[0] < end < span[1]
        ]
        places = [start, end, *(place for span in crossing for place in span)]
        return min(places), max(places)


def without_courtesy(context: Context, schema_stems: Container[str]) -> tuple[Context, Span]:
    """The question alone, so that politeness changes no answer; and its place in the whole."""
    start, end = core = _Trimmer(context, schema_stems).core()
    return reworded(context, {(0, start): "", (end, len(context.question.text)): ""}), core

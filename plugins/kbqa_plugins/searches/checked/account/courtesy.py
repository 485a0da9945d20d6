"""Finds the greetings, thanks and explanations around a question, which ask for nothing."""

import re
from collections.abc import Container

from kbqa.values import Context, EntityLink, LiteralLink
from kbqa_plugins.common.lexicon import stem
from kbqa_plugins.common.link_scores import INFLECTED
from kbqa_plugins.searches.checked.account.english import (
    AUXILIARIES,
    FUNCTION_WORDS,
    QUESTION_WORDS,
    TALK,
)
from kbqa_plugins.searches.checked.account.rewording import Span, without

_PIECE = re.compile(r"(?:[^\s,.:;!?()-]|(?<=\w)[,.:-](?=\w)| (?!- ))+")
_WORD = re.compile(r"[^\W_]+")
_PERSONS = frozenset("i me my you your im id ive youre".split())
_OPENERS = frozenset("list show give find count name return display".split())
_RESTRICTS = re.compile(
    r"\b(?:only|ones|those|them|their|its|except|excluding|ignor\w+|without|each|per|than)\b|"
    r"^(?:and |but )?(?:in|on|from|with|during|since|after|until|before(?! i| we)|not(?! urgent| s))"
    r"\b(?! (?:case|advance|a hurry|a rush|thanks|many thanks|that note|another note|your))|"
    r"\b(?:this|last|next|that|per|a) (?:week|weekend|morning|afternoon|evening|day)$(?<!a day)|"
    r"^(?:for )?(?:today|tomorrow|urgent|new|free|best|top|first|last|small|short|lost|\w+day)$"
)
_SMALL_TALK = re.compile(r"(?:how (?:are|is|s|have) (?:you|it|things)|when(?:ever)? (?:you|it))\b")
_PURPOSE = re.compile(
    r"(?:(?:(?:it|this|that)(?:'s| is) |just )for|(?:i|we)(?:'m|'re| am| are) \w+ing "
    r"(?:on |up |together )?(?:a|an|my|our|some)|(?:i|we) need (?:it|this|that) (?:for|to|by))\b"
)
_SIGN_OFF = re.compile(r"(?: (?:please|pls|plz|thanks|thank you|thx|cheers|for me))+$")


class _Trimmer:
    def __init__(self, context: Context, schema_stems: Container[str]) -> None:
        self._text, self._schema_stems = context.question.text, schema_stems
        links: list[EntityLink | LiteralLink] = [*context.links.entities, *context.links.literals]
        self._names = [
            link.span
            for link in links
            if link.span and link.score >= INFLECTED and not self._is_talk(link.mention)
        ]

    def _is_talk(self, text: str) -> bool:
        return all(word in TALK or word in FUNCTION_WORDS for word in _WORD.findall(text))

    def _is_aside(self, piece: Span) -> bool:
        text = self._text[slice(*piece)].strip()
        listed = _WORD.findall(text)
        if _SMALL_TALK.match(text) and self._is_talk(text):
            return True
        has_name = any(start < piece[1] and piece[0] < end for start, end in self._names)
        if has_name or _RESTRICTS.search(text) or QUESTION_WORDS.intersection(listed):
            return False
        of_schema = [w for w in listed if w not in FUNCTION_WORDS and stem(w) in self._schema_stems]
        if self._is_talk(text):
            is_personal = not _PERSONS.isdisjoint(listed)
            has_more = any(w not in FUNCTION_WORDS and w not in of_schema for w in listed)
            return not of_schema or is_personal or (has_more and listed[0] not in _OPENERS)
        return bool(_PURPOSE.match(text)) and not of_schema

    def _after_lead_in(self, start: int, end: int) -> int:
        """ "Do you happen to know who…" starts at "who", and "could you list…" at "list"."""
        passed: list[str] = []
        for word in _WORD.finditer(self._text, start, end):
            is_inverted = word[0] in AUXILIARIES and passed[-1:] in (["so"], ["please"], ["ok"])
            if word[0] in QUESTION_WORDS - {"whether"} or word[0] in _OPENERS or is_inverted:
                is_about_data = any(stem(w) in self._schema_stems for w in passed if w in TALK)
                is_talk = _PERSONS.intersection(passed) or (
                    TALK.intersection(passed) and not is_about_data
                )
                ends_well = passed and passed[-1] not in FUNCTION_WORDS - _PERSONS - {"to", "out"}
                return word.start() if is_talk and (ends_well or passed[-1] == "so") else start
            if word[0] not in TALK and word[0] not in FUNCTION_WORDS | AUXILIARIES:
                break
            passed.append(word[0])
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
        touching = [(a, b) for a, b in self._names if a < start < b or a < end < b]
        return min(start, start, *(a for a, _ in touching)), max(
            end, end, *(b for _, b in touching)
        )


def without_courtesy(context: Context, schema_stems: Container[str]) -> tuple[Context, Span]:
    """The question alone, so that politeness changes no answer; and its place in the whole."""
    start, end = core = _Trimmer(context, schema_stems).core()
    return without(context, [(0, start), (end, len(context.question.text))]), core

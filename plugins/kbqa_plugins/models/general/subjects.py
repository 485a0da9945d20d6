"""What the wording of a question with the owner's terms rules out for its plan."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names.plain_words import GRAMMAR_WORDS, NEGATIONS, name_key
from kbqa_plugins.common.schemas.nouns import nouns_of
from kbqa_plugins.common.schemas.term_phrases import TermPhrase
from kbqa_plugins.models.general.schema_view import SchemaView

_OPENING = re.compile(
    r"(?:(?P<count>how many|(?:what(?: is| was|'s) )?(?:the )?(?:total )?(?:number|count) of|count)"
    r" |(?:which|what|who)(?: are| were| is| was| of)? |(?:list|show|name|find|give)(?: me)? )?"
    r"(?:(?:all|of|the|our|my) )*"
)
_BREAKS_DOWN = re.compile(r"\b(?:each|per|(?<!ed )by|every)\b")
_WORD = re.compile(r"[^\W_]+")
_MOST_MODIFIERS = 2


class Subject(NamedTuple):
    name: str
    is_counted: bool


def subject_of(text: str, terms: Sequence[TermPhrase], view: SchemaView) -> Subject | None:
    """`text` is the folded question."""
    opening = _OPENING.match(text)
    if not (terms and opening):
        return None
    outline, start = view.outline, opening.end()
    words = list(_WORD.finditer(text, start))
    sets = {p.span: outline.stated_class(p.item.id) for p in terms if p.item.kind == "class"}
    sets |= {p.span: p.item.owner for p in terms if p.codes}
    found = None
    for word in words[: _MOST_MODIFIERS + 1]:
        spans = {span: name for span, name in sets.items() if span[0] == word.start()}
        for last in (each for each in words[: 2 * _MOST_MODIFIERS] if each.end() >= word.end()):
            key = name_key(text[word.start() : last.end()])
            named = [name for name in view.classes if key in nouns_of(name, outline)]
            spans |= {(word.start(), last.end()): named[0]} if len(named) == 1 else {}
        if spans and max(spans)[1] > (found[0] if found else 0):
            found = max(spans)[1], spans[max(spans)]
        elif not (found and word.end() <= found[0]) and (found or word[0] in GRAMMAR_WORDS):
            break
    if (
        found is None
        or found[1] not in view.classes
        or not _ends_its_phrase(text[found[0] :], view)
    ):
        return None
    places = (each.start() for each in _BREAKS_DOWN.finditer(text))
    is_broken_down = any(not any(p.span[0] <= n < p.span[1] for p in terms) for n in places)
    return None if is_broken_down else Subject(found[1], bool(opening["count"]))


def may_deny(text: str, terms: Sequence[TermPhrase]) -> bool:
    """False if the only "no" or "not" is inside a term, such as "no-show rate"."""
    places = [word.start() for word in _WORD.finditer(text) if word[0] in NEGATIONS]
    return not places or any(not any(p.span[0] <= n < p.span[1] for p in terms) for n in places)


def _ends_its_phrase(rest: str, view: SchemaView) -> bool:
    """Not so in "customer emails" or "the customers' emails"."""
    following = _WORD.match(rest, 1)
    if rest[:1] == "'" or not following:
        return rest[:1] != "'"
    word, key = following[0], name_key(following[0])
    is_a_column = any(key in name_key(item.label).split() for item in view.items if not item.end)
    return word in STOP_WORDS or word.endswith("ed") or not is_a_column

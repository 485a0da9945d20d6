"""What the asker is told of a form's shortcomings, in plain words."""

from collections.abc import Iterable

from kbqa.interfaces import KnowledgeBase
from kbqa.text import fold
from kbqa.values import EntityLink, Question
from kbqa_plugins.searches.checked.audit import UNMATCHED, Audit

_LIKELY = 0.3


def _as_typed(mention: str, question: Question) -> str:
    start = question.original.lower().find(mention)
    typed = question.original[start : start + len(mention)]
    return typed if start >= 0 and fold(typed) == mention else mention


def _quoted(texts: Iterable[str], question: Question, joint: str = "and") -> str:
    *others, last = (f'"{_as_typed(text, question)}"' for text in texts)
    return f"{', '.join(others)} {joint} {last}" if others else last


def objection(audit: Audit, question: Question) -> str:
    names = audit.unknown_names
    return f"nothing in the graph is called {_quoted(names, question, 'or')}" if names else ""


def doubts(
    audit: Audit, question: Question, unanswerable: float, is_sure: bool, kb: KnowledgeBase
) -> tuple[str, ...]:
    """Words that nothing matches are common, so they are named only beside other signs."""
    found = []
    least = UNMATCHED / 2 if unanswerable > _LIKELY else UNMATCHED
    unmatched = [word for word, share in audit.unmatched.items() if share > least]
    if unmatched and not is_sure:
        found.append(f"nothing in the graph matches {_quoted(unmatched, question, 'or')}")
    elif audit.ignored_names:
        found.append(f"nothing in the graph matches {_quoted(audit.ignored_names, question, 'or')}")
    elif unanswerable > _LIKELY and not is_sure:
        found.append("the question seems to ask for something that the graph does not record")
    unused = [*audit.unused_names, *audit.unused_numbers, *audit.unused_negations]
    if unused := list(dict.fromkeys([*unused, *audit.unused_relations])):
        found.append(f"the reading does not use {_quoted(unused, question)}")
    for link in audit.inexact_names:
        is_entity = isinstance(link, EntityLink)
        name = (
            kb.labels([link.id]).get(link.id, link.id)
            if isinstance(link, EntityLink)
            else link.value.text
        )
        if is_entity or fold(name) != link.mention:
            found.append(f'{_quoted([link.mention], question)} was taken to mean "{name}"')
    return tuple(found)

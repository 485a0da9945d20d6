"""Keeps a view out of a question's vocabulary unless the question calls for it.

A report such as "sales totals by amount" may hold only some of the rows, so it must not answer a
question that merely shares a word with it.
"""

from collections.abc import Sequence

from kbqa_plugins.common.english.stems import stem, telling_words
from kbqa_plugins.common.schemas.outline import Item, Outline

_OF_ANY_TABLE = {stem(word) for word in ("name", "title", "id")}


def _is_said(item: Item, question: str) -> bool:
    return any(f" {' '.join(map(stem, text.split()))} " in question for text in item.texts)


def uncalled_for(outline: Outline, stems: Sequence[str]) -> set[str]:
    """The derived classes, less those that the question names, or names a column of.

    Words that also name tables or their columns do not count, as in "products by category".
    """
    if not (derived := outline.schema.derived):
        return set()
    question = f" {' '.join(stems)} "
    said = [i for i in (*outline.classes.values(), *outline.relations) if _is_said(i, question)]
    words = {item: set(map(stem, telling_words(item.label))) for item in said}
    taken = {word for item in said if item.owner not in derived for word in words[item]}
    taken |= _OF_ANY_TABLE
    return set(derived) - {item.owner for item in said if not words[item] <= taken}

"""Finds things by the start of their names."""

import itertools
import re
import sqlite3
from dataclasses import dataclass

from anyascii import anyascii

from kbqa.interfaces import KnowledgeBase

MOST_NAMES = 1_000_000

_MOST_COMPLETIONS = 8
_LONGEST_IN_WORDS = 5
_FEWEST_LETTERS = 3
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Completion:
    name: str
    typed: str
    """The end of the text, which the name would replace."""


def _key(text: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", anyascii(text).lower()))


class Names:
    def __init__(self, kb: KnowledgeBase) -> None:
        schema, listed = kb.schema, iter(kb.names())
        rows = (
            (_key(name), name, node)
            for node, name, _ in itertools.islice(listed, MOST_NAMES)
            if node not in schema.parents
            and node not in schema.relations
            and len(name) <= _LONGEST_NAME
        )
        self._index = sqlite3.connect(":memory:")
        self._index.execute(
            "CREATE VIRTUAL TABLE names USING fts5(key, name UNINDEXED, node UNINDEXED)"
        )
        self._index.executemany("INSERT INTO names VALUES (?, ?, ?)", rows)
        is_cut = next(listed, None) is not None
        self.notices = [f"Only the graph's first {MOST_NAMES:,} names are searched."] * is_cut

    def _matching(self, column: str, phrase: str, most: int) -> list[str]:
        query = f"SELECT {column} FROM names(?) GROUP BY 1 ORDER BY min(length(key)), 1 LIMIT ?"
        return [found for (found,) in self._index.execute(query, (phrase, most))]

    def find(self, name: str, most: int) -> list[str]:
        """The ids of the things whose names hold these words, the shortest names first."""
        return self._matching("node", f'"{key}"*', most) if (key := _key(name)) else []

    def complete(self, text: str) -> list[Completion]:
        """Names that start with the text's last words; then those that hold its very last."""
        starts = [word.start() for word in re.finditer(r"\w\S*", text)][-_LONGEST_IN_WORDS:]
        ends = [text[start:] for start in starts if len(_key(text[start:])) >= _FEWEST_LETTERS]
        searches = [(end, f'^"{_key(end)}"*') for end in ends]
        searches += [(end, f'"{_key(end)}"*') for end in ends[-1:]]
        found: dict[str, Completion] = {}
        for typed, phrase in searches:
            for name in self._matching("name", phrase, _MOST_COMPLETIONS):
                found.setdefault(name, Completion(name, typed))
        return list(found.values())[:_MOST_COMPLETIONS]

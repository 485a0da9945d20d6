"""A table in memory, whatever file it came from."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from kbqa.text import name_words

Cell = str | int | float | None


@dataclass(frozen=True)
class Key:
    """One column of a table, or several that identify a row together."""

    table: str
    columns: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.table}.{'+'.join(self.columns)}"


@dataclass
class Table:
    """`name` and the keys of `columns` are as in ids. `titles` has each as its owner wrote it."""

    name: str
    columns: dict[str, list[Cell]]
    titles: dict[str, str]
    primary_key: tuple[str, ...] = ()
    foreign_keys: dict[Key, Key] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        return max(map(len, self.columns.values()), default=0)

    def keys(self, columns: tuple[str, ...]) -> list[tuple[str, ...] | None]:
        """For each row, what it is matched by. A file may write the number 7 as "7" or 7.0."""
        rows = zip(*(self.columns[name] for name in columns), strict=True)
        return [None if None in row else tuple(map(_key_text, row)) for row in rows]

    def is_unique(self, column: str) -> bool:
        present = [key for key in self.keys((column,)) if key]
        return len(set(present)) == len(present) > 0


def _key_text(cell: Cell) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", str(cell).strip())


def identifier(title: str) -> str:
    return re.sub(r"\W+", "_", title.strip().lower()).strip("_") or "column"


def identifiers(titles: list[str]) -> list[str]:
    """One for each, all different."""
    found: list[str] = []
    for title in titles:
        name = identifier(title)
        while name in found:
            name += "_"
        found.append(name)
    return found


def label(title: str) -> str:
    return " ".join(name_words(title))

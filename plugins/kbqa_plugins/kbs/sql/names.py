"""Finds names and strings: all of them for an index, and a question's own in the database.

The index is built when the database is opened. It lacks what has changed since, and the columns
that are too large for it. Those are looked up for each question.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial

from kbqa.interfaces import Texts
from kbqa.text import fold, name_words
from kbqa_plugins.common.names.plain_words import GRAMMAR_WORDS, name_key, root
from kbqa_plugins.kbs.sql import facts
from kbqa_plugins.kbs.sql.catalog import Column, Table
from kbqa_plugins.kbs.sql.contents import LARGE
from kbqa_plugins.kbs.sql.expressions import Expression, all_of, among, column, sql
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, select_from, where
from kbqa_plugins.kbs.sql.storage import as_text

_MOST_WORDS = 8
_MOST_FOUND = 1000
_START = 4
_MOST_STARTS = 100_000
_ENDING = re.compile(r"['\u2019]s$|[?!.,;:\"'\u201d)]+$")


def _phrases(text: str, known: Collection[str], found_already: Collection[str] = ()) -> set[str]:
    """The runs of words that could be a name. One of known words alone is taken for none."""
    words, found = text.split(), set()
    is_known = [all(root(w) in known or w in known for w in name_words(word)) for word in words]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1):
            unknown = [n for n in range(start, end) if not is_known[n]]
            core = unknown and name_key(" ".join(words[unknown[0] : unknown[-1] + 1]))
            if unknown and core not in found_already:
                phrase = " ".join(words[start:end]).lstrip("\"'\u201c(")
                bare = _ENDING.sub("", phrase.rstrip("?"))
                found |= {phrase.rstrip("?"), bare, _ENDING.sub("", bare), bare.removesuffix("s")}
    # SQLite lowers only English letters, so the others come in each usual case.
    cased = {each for p in found if not p.isascii() for each in (p, p.title(), p.upper())}
    lowered = {re.sub("[A-Z]+", lambda run: run[0].lower(), phrase) for phrase in cased}
    return {phrase.lower() for phrase in found if phrase and "\0" not in phrase} | lowered


def _shares_a_word(starts: Collection[str], text: str) -> bool:
    return any(word[:3] in starts for word in re.findall(r"\w+", fold(text)))


class Names:
    """For one version of the data."""

    def __init__(self, mapping: TableMapping) -> None:
        self._mapping, self._contents = mapping, mapping.contents
        self._strings = cache(lambda field: facts.strings(mapping, field, LARGE))
        self._names = cache(lambda table: list(Rows(mapping).named(table)))
        self.is_listed = cache(self._is_listed)
        self._starts: dict[Column, set[str] | None] = {}
        self._scanned: set[Column] = set()

    @cached_property
    def _known_words(self) -> frozenset[str]:
        tables = self._mapping.offered
        titles = [t.title for t in tables] + [c.title for t in tables for c in t.columns]
        return GRAMMAR_WORDS | {root(word) for title in titles for word in name_words(title)}

    def _is_listed(self, field: Field) -> bool:
        """Whether it has few enough distinct values for the index."""
        if not self._contents.is_large(field.table):
            return True
        first, alias = select_from(field.table.source)
        select, alias = select_from(giving(first, column(alias, field.column.title), limit=LARGE))
        giving(select, column(alias, field.column.title), distinct=True)
        return 2 * self._contents.count(select) < LARGE

    def listed_names(self) -> Iterator[tuple[str, str, bool]]:
        for table in self._mapping.names:
            if not (table.is_hidden or self._contents.is_large(table)):
                yield from ((node, name, False) for node, name in Rows(self._mapping).named(table))

    def _lowered(self, alias: str, read: Column) -> Expression:
        cell = column(alias, read.title)
        differences = self._contents.engine.differences
        return differences.sql(
            differences.caseless, cell if read.stored in ("text", "any") else as_text(cell)
        )

    def _possible(
        self, table: Table, read: Column, phrases: set[str], may_learn: list[bool]
    ) -> list[str]:
        """Those that start as some cell does. That is learnt of a column that is scanned again."""
        if read in self._scanned and read not in self._starts and may_learn and may_learn.pop():
            select, alias = select_from(table.source)
            start = sql("LOWER(SUBSTR(_0, 1, _1))", self._lowered(alias, read), _START)
            found = self._contents.engine.rows(
                giving(select, start, distinct=True, limit=_MOST_STARTS)
            )
            self._starts[read] = {text for (text,) in found} if len(found) < _MOST_STARTS else None
        self._scanned.add(read)
        starts = self._starts.get(read)
        return sorted(phrase for phrase in phrases if starts is None or phrase[:_START] in starts)

    def look_up(
        self,
        text: str,
        fields: Sequence[Field],
        rows: Rows,
        known: Collection[str],
        *,
        has_changed: bool,
    ) -> Texts:
        found, phrases = Texts([], []), _phrases(text, self._known_words)
        starts = {word[:3] for word in re.findall(r"\w+", fold(text)) if word not in GRAMMAR_WORDS}
        # One column a question, so that none waits long.
        possible = partial(self._possible, phrases=phrases, may_learn=[True])
        for table, key in self._mapping.names.items():
            if table.is_hidden:
                continue
            if not self._contents.is_large(table):
                listed = self._names(table) if has_changed else ()
                found.names.extend((*n, False) for n in listed if _shares_a_word(starts, n[1]))
            elif phrases and any((wanted := {c: possible(table, c) for c in key.columns}).values()):
                named = rows.named(table, partial(self._is_named, wanted), _MOST_FOUND)
                found.names.extend((*name, False) for name in named)
        phrases = _phrases(text, self._known_words, set(map(name_key, known)))
        for field in fields:
            if not self._contents.is_large(field.table):
                texts = self._strings(field) if has_changed else ()
                found.strings.extend((field.id, t) for t in texts if _shares_a_word(starts, t))
            elif phrases and (has_changed or not self.is_listed(field)) and not field.is_list:
                texts = self._among(field, possible(field.table, field.column, phrases=phrases))
                found.strings.extend((field.id, text) for text in texts)
        return found

    def _is_named(self, wanted: dict[Column, list[str]], alias: str) -> Expression:
        """Of a first and a last name: both, as either alone may be that of thousands."""
        return all_of(among(self._lowered(alias, read), texts) for read, texts in wanted.items())

    def _among(self, field: Field, phrases: list[str]) -> list[str]:
        if not phrases:
            return []
        select, alias = select_from(field.table.source)
        where(select, among(self._lowered(alias, field.column), phrases))
        query = giving(
            select, as_text(column(alias, field.column.title)), distinct=True, limit=_MOST_FOUND
        )
        return [text for (text,) in self._contents.engine.rows(query)]

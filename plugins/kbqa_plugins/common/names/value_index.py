"""The on-disk index of a graph's names and short strings, whole and by their words."""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from kbqa.cache import digest
from kbqa.interfaces import Environment, Uses
from kbqa.schema import Schema
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names.index_files import open_index
from kbqa_plugins.common.names.live_texts import LiveTexts, live_texts
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.schemas.outline import Outline

VALUE_INDEX_FORMAT = 1
MAX_STRINGS_A_RELATION = 100_000
MAX_CHARACTERS = 200

_COLUMNS = "key, text, target, is_name"

_Text = tuple[str, str, bool]  # An `IndexedText` without its key.


class IndexedText(NamedTuple):
    """`target` is the entity that has this name, or the relation that holds this string."""

    key: str
    text: str
    target: str
    is_name: bool


class ValueIndex:
    """Looks up names and strings by their `name_key`, their words or their initials."""

    _outline = Uses(Outline)
    _live = Uses(live_texts)

    def __init__(self, env: Environment) -> None:
        self.env, kb, facc1 = env, env.kb, env.data.facc1
        self.relations = sorted({i.id for i in self._outline.relations if i.kind == "text"})
        """Those whose strings it holds."""
        rules, *more = kb.names_version()
        content = digest(kb.fingerprint(), rules, self.relations, facc1, *([] if facc1 else more))
        key = f"v{VALUE_INDEX_FORMAT}-{content}"
        fill = partial(_build, env, self.relations)
        self._database = open_index(env, "index values", key, "values.sqlite", fill)
        for (relation,) in self._database.execute("SELECT relation FROM sampled"):
            env.notice(f"{relation} has so many values that only some are known by name.")

    def _live_database(self, live: LiveTexts) -> sqlite3.Connection:
        names = () if self.env.data.facc1 else _names(live.names, self.env.kb.schema)
        strings = ((text, relation, False) for relation, text in live.strings)
        database = sqlite3.connect(":memory:", check_same_thread=False)
        _fill(database, dict.fromkeys([*names, *strings]))
        return database

    def _found(self, query: str, *values: object) -> list[Any]:
        """The rows of the stored index, and then those of what a live graph has just given."""
        rows, live = self._database.execute(query, values).fetchall(), self._live()
        if live.names or live.strings:
            rows += live.view(self._live_database).execute(query, values)
            return list(dict.fromkeys(rows))
        return rows

    def _select(self, condition: str, *values: object, most: int) -> list[IndexedText]:
        rows = self._found(f"SELECT {_COLUMNS} FROM entries WHERE {condition}", *values, most)
        live, entries = self._live(), (IndexedText(*row) for row in rows)
        return [
            entry
            for entry in entries
            if not (live.lacks_name if entry.is_name else live.lacks_string)(
                entry.target, entry.text
            )
        ][:most]

    def with_key(self, key: str, most: int = 200) -> list[IndexedText]:
        """`key` is a `name_key`."""
        return self._select("key = ? LIMIT ?", key, most=most)

    def continues(self, key: str) -> bool:
        """Whether a longer key starts with these words."""
        return bool(
            self._found(
                "SELECT 1 FROM entries WHERE key > ? AND key < ? LIMIT 1", f"{key} ", f"{key}!"
            )
        )

    def with_words(self, key: str, most: int) -> list[IndexedText]:
        """Those that have all the words of a key, in any order."""
        wanted = " ".join(f'"{word}"' for word in key.split())
        rows = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
        return self._select(f"rowid IN ({rows})", wanted, most=most)

    def with_initials(self, letters: str, most: int) -> list[IndexedText]:
        return self._select("initials = ? LIMIT ?", letters, most=most)

    def keys_from(self, start: str, most: int) -> list[str]:
        """The first distinct keys that start so."""
        query = "SELECT DISTINCT key FROM entries WHERE key >= ? AND key < ? LIMIT ?"
        return sorted(key for (key,) in self._found(query, start, f"{start}\uffff", most))[:most]


def _initials(key: str) -> str | None:
    letters = "".join(word[0] for word in key.split() if word not in STOP_WORDS)
    return letters if 2 <= len(letters) <= 4 and letters.isalpha() else None


def _rows(entries: Iterable[_Text]) -> Iterator[tuple[object, ...]]:
    for text, target, is_name in entries:
        if len(text) <= MAX_CHARACTERS and (key := name_key(text)):
            yield key, text, target, is_name, _initials(key)


def _names(names: Iterable[tuple[str, str, bool]], schema: Schema) -> Iterator[_Text]:
    for node, name, _ in names:
        is_item = node in schema.parents or node in schema.relations
        if not is_item:
            yield name, node, True


def _fill(database: sqlite3.Connection, texts: Iterable[_Text]) -> None:
    database.executescript(f"""
        PRAGMA user_version = {VALUE_INDEX_FORMAT};
        CREATE TABLE entries ({_COLUMNS}, initials);
        CREATE TABLE sampled (relation);
        CREATE VIRTUAL TABLE words USING fts5(key, content=entries, detail=none);
    """)
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", _rows(texts))
    database.executescript("""
        CREATE INDEX by_key ON entries (key);
        CREATE INDEX by_initials ON entries (initials) WHERE initials IS NOT NULL;
        INSERT INTO words (words) VALUES ('rebuild');
    """)


def _build(env: Environment, relations: list[str], database: sqlite3.Connection) -> None:
    kb, sampled = env.kb, []

    def texts() -> Iterator[_Text]:
        if env.data.facc1 is None:  # Its surface map stands for the names.
            yield from dict.fromkeys(_names(kb.names(), kb.schema))
        for relation in relations:
            strings, is_sample = kb.strings(relation, MAX_STRINGS_A_RELATION)
            sampled.extend([(relation,)] * is_sample)
            yield from ((text, relation, False) for text in strings)

    _fill(database, texts())
    database.executemany("INSERT INTO sampled VALUES (?)", sampled)

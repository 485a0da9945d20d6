"""The on-disk index from surface forms to entities: FACC1's files, or else the graph's names."""

import heapq
import itertools
import sqlite3
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from anyascii import anyascii

from kbqa import console
from kbqa.cache import digest
from kbqa.data import find_one
from kbqa.errors import InputError
from kbqa.files import read_lines
from kbqa.forms import Entity
from kbqa.interfaces import Environment, Uses
from kbqa.text import fold, word_spans, words
from kbqa_plugins.common.names.index_files import open_index
from kbqa_plugins.common.names.live_texts import LiveTexts, live_texts

SURFACE_FORMAT = 1
MAX_SPAN_WORDS = 24

_ALIAS_WEIGHT = 0.5
_BATCH = 100_000
_MOST_SENSES = 50

Span = tuple[int, int]


class Sense(NamedTuple):
    """`probability` is that of the entity, given the surface form."""

    id: str
    probability: float
    popularity: float


def surface_key(text: str) -> str:
    """Equal for texts that differ only in case, or in the spaces around punctuation."""
    return " ".join(words(fold(text)))


def unaccented(text: str) -> str:
    """Latin letters as an English keyboard types them: "łódź" is "lodz"."""
    if text.isascii():
        return text
    return "".join(anyascii(c) if unicodedata.name(c, "").startswith("LATIN") else c for c in text)


def facc1_files(env: Environment) -> tuple[Path, Path | None] | None:
    """The surface map and the entity list, if the data has a facc1 folder."""
    folder = env.data.facc1
    if folder is None:
        return None
    surface_map = find_one(folder, "surface_map*")
    if surface_map is None:
        raise InputError(f"{folder}: no file whose name starts with surface_map. Add FACC1's.")
    return surface_map, find_one(folder, "entity_list*")


def surfaces_fingerprint(env: Environment) -> str:
    if files := facc1_files(env):
        return digest([env.cache.content_digest(path) for path in files if path])
    return digest(env.kb.fingerprint(), *env.kb.names_version())


class SurfaceIndex:
    """Looks up the entities that a text names. The index is built when it is first opened."""

    _live = Uses(live_texts)

    def __init__(self, env: Environment) -> None:
        self.env = env
        key = f"v{SURFACE_FORMAT}-{surfaces_fingerprint(env)}"
        fill = partial(_build, env)
        self._database = open_index(env, "index names", key, "surfaces.sqlite", fill)

    def senses(self, key: str, most: int = _MOST_SENSES) -> list[Sense]:
        """The entities that a `surface_key` can mean, likeliest first."""
        live = self._live()
        if not (live.names or live.confirmed_nodes):
            return self._stored_senses(key, most)
        stored = self._stored_senses(key, most + len(live.confirmed_nodes))
        if stored and self.env.data.facc1:
            return stored[:most]
        present = live.view(self._weights).get(key, {})
        kept = [s for s in stored if s.id in present or s.id not in live.confirmed_nodes]
        if kept == stored and present.keys() <= {sense.id for sense in stored}:
            return stored[:most]
        weights = {s.id: s.probability / stored[0].probability for s in kept} | present
        total, ranked = sum(weights.values()), sorted(weights, key=lambda n: (-weights[n], n))
        return [Sense(node, weights[node] / total, 0) for node in ranked[:most]]

    def _weights(self, live: LiveTexts) -> dict[str, dict[str, float]]:
        """For each key of a live name, the weight of each thing that has it."""
        found: dict[str, dict[str, float]] = {}
        for key, node, weight in _surfaces(live.names, self.env):
            weights = found.setdefault(key, {})
            weights[node] = max(weight, weights.get(node, 0))
        return found

    def live_keys(self) -> Collection[str]:
        """The surface keys that a live graph has given for the present question."""
        return self._live().view(self._weights).keys()

    def _stored_senses(self, key: str, most: int) -> list[Sense]:
        rows = self._database.execute(
            "SELECT s.id, s.probability, COALESCE(e.popularity, 0) AS popularity FROM surfaces s "
            "LEFT JOIN entities e ON e.id = s.id WHERE s.key = ? "
            "ORDER BY s.probability DESC, popularity DESC, s.id LIMIT ?",
            (key, most),
        )
        return [Sense(*row) for row in rows]

    def all_keys(self) -> Iterator[str]:
        """Every surface key, in order."""
        stored = (key for (key,) in self._database.execute("SELECT DISTINCT key FROM surfaces"))
        return (key for key, _ in itertools.groupby(heapq.merge(stored, sorted(self.live_keys()))))

    def continues(self, key: str) -> bool:
        """Whether a longer surface form starts with these words."""
        query = "SELECT 1 FROM surfaces WHERE key > ? AND key < ? LIMIT 1"
        if self._database.execute(query, (f"{key} ", f"{key}!")).fetchone():
            return True
        return any(other.startswith(f"{key} ") for other in self.live_keys())

    def matches(self, text: str, most: int = _MOST_SENSES) -> Iterator[tuple[Span, list[Sense]]]:
        """Every span of folded text that is a surface form."""
        tokens, places = words(text), word_spans(text)
        for first in range(len(tokens)):
            for last in range(first, min(first + MAX_SPAN_WORDS, len(tokens))):
                key = " ".join(tokens[first : last + 1])
                if not (key.isascii() or self.senses(key, 1) or self.continues(key)):
                    key = unaccented(key)
                if senses := self.senses(key, most):
                    yield (places[first][0], places[last][1]), senses
                if not self.continues(key):
                    break


def _build(env: Environment, database: sqlite3.Connection) -> None:
    files = facc1_files(env)
    database.executescript(f"""
        PRAGMA user_version = {SURFACE_FORMAT};
        CREATE TABLE surfaces (key TEXT, id TEXT, probability REAL, PRIMARY KEY (key, id))
            WITHOUT ROWID;
        CREATE TABLE entities (id TEXT PRIMARY KEY, popularity REAL) WITHOUT ROWID;
        CREATE TEMP TABLE unsorted (key TEXT, id TEXT, weight REAL);
    """)
    weight = "MAX(weight)"
    if files is None:
        weight += " / SUM(MAX(weight)) OVER (PARTITION BY key)"
    rows = _surface_map(files[0]) if files else _surfaces(env.kb.names(), env)
    _insert(database, rows, "Surface forms")
    database.execute(
        f"INSERT INTO surfaces SELECT key, id, {weight} FROM unsorted GROUP BY key, id"
    )
    if files and files[1]:
        database.execute("DELETE FROM unsorted")
        _insert(database, _entity_list(files[1]), "Entities")
        database.execute("INSERT INTO entities SELECT id, MAX(weight) FROM unsorted GROUP BY id")


def _insert(
    database: sqlite3.Connection, rows: Iterable[tuple[str, str, float]], description: str
) -> None:
    rows = iter(rows)
    with console.progress(description, None) as advance:
        while batch := list(itertools.islice(rows, _BATCH)):
            database.executemany("INSERT INTO unsorted VALUES (?, ?, ?)", batch)
            advance(len(batch))


def _classes_with_facts(env: Environment) -> set[str]:
    classes = [name for name in env.kb.schema.parents if name.startswith("<")]
    found = env.kb.paths_many([(Entity(name), 1, None) for name in classes])
    return {name for name, paths in zip(classes, found, strict=True) if len(paths)}


def _surfaces(
    names: Iterable[tuple[str, str, bool]], env: Environment
) -> Iterator[tuple[str, str, float]]:
    """A class counts as a thing too, if it has facts of its own."""
    schema = env.kb.schema
    for node, name, is_alias in names:
        is_item = node in schema.relations or (
            node in schema.parents
            and node not in env.shared("classes with facts", lambda: _classes_with_facts(env))
        )
        if not is_item:
            yield (key := surface_key(name)), node, _ALIAS_WEIGHT if is_alias else 1.0
            if unaccented(key) != key:
                yield unaccented(key), node, _ALIAS_WEIGHT


def _entity_id(text: str) -> str:
    text = text.strip()
    return text[1:].replace("/", ".") if text.startswith(("/m/", "/g/")) else text


def _columns(path: Path, layout: str, numeric: int) -> Iterator[tuple[list[str], float]]:
    position = -1
    for position, (number, line) in enumerate(read_lines(path)):
        fields = line.rstrip().split("\t")
        try:
            value = float(fields[numeric])
            if len(fields) < 3 or not 0 <= value < float("inf"):
                raise ValueError
        except (IndexError, ValueError):
            if position == 0 and len(fields) >= 3 and not any(map(str.isdigit, fields[numeric])):
                console.info(f"{path}:{number}: taken for a header")
                continue
            raise InputError(
                f"{path}:{number}: expected {layout}, separated by tabs. Correct the line."
            ) from None
        yield fields, value
    if position < 0:
        raise InputError(f"{path}: the file is empty. Fetch it again.")


def _surface_map(path: Path) -> Iterator[tuple[str, str, float]]:
    for fields, probability in _columns(path, "a surface form, a probability and an id", 1):
        yield surface_key(fields[0]), _entity_id(fields[2]), probability


def _entity_list(path: Path) -> Iterator[tuple[str, str, float]]:
    for fields, popularity in _columns(path, "an id, a name and a popularity", 2):
        yield "", _entity_id(fields[0]), popularity

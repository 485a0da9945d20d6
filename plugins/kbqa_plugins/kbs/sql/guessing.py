"""Guesses, from names and values, the columns that identify a row, name it, or refer to another."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import inflection

from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.kbs.sql.catalog import Column, Key, Link, Table, label
from kbqa_plugins.kbs.sql.contents import SAMPLED_ROWS, Contents
from kbqa_plugins.kbs.sql.expressions import column as column_of
from kbqa_plugins.kbs.sql.selects import giving, in_select, select_from, where

_KEY_WORDS = frozenset(map(stem, "id code key no nr number ref fk uuid".split()))
_NAME_WORDS = frozenset(map(stem, ("name", "title", "label")))
# Words for a row of the same table.
_RELATIVES = frozenset(map(stem, "parent manager supervisor boss reports previous next".split()))
_COUNTS = re.compile(r"^(n|no|nr|num|number|max|min|avg) |\b(count|total|of|per|qty|quantity)\b")
_FIRST_NAMES = ("firstname", "fname", "givenname", "forename")
_LAST_NAMES = ("lastname", "lname", "familyname", "surname")
_OF_A_FIRM = tuple(
    (stem(word), stem("name")) for word in "company business firm organization organisation".split()
)
_MATCHING = 0.9


@cache
def _stems(title: str) -> tuple[str, ...]:
    """Both "CustomerID" and "customerid" are the customer's id."""
    found = label(title).split()
    if len(found) == 1 and len(found[0]) > 5 and found[0].endswith(("id", "name")):
        cut = -2 if found[0].endswith("id") else -4
        found = [found[0][:cut], found[0][cut:]]
    return tuple(stem("person" if word == "people" else word) for word in found)


def _bare(title: str, words: frozenset[str]) -> tuple[str, ...]:
    return tuple(word for word in _stems(title) if word not in words)


def _name_column(table: Table, contents: Contents) -> Iterator[Key]:
    """Those that are called a name, and differ for every row."""
    for column in table.columns:
        *others, last = _stems(column.title)
        key = Key(table, (column,))
        is_name = last in _NAME_WORDS and set(others) <= {*_stems(table.title), "full"}
        is_full = is_name and "" not in contents.sample(table)[column] and contents.is_filled(key)
        if is_full and contents.is_unique(key):
            yield key


def name_key(table: Table, contents: Contents) -> Key | None:
    """The name column; or a person's first and last name together; or a firm's name."""
    if key := next(_name_column(table, contents), None):
        return key
    first, last = (
        [column for column in table.columns if column.name.replace("_", "") in spellings]
        for spellings in (_FIRST_NAMES, _LAST_NAMES)
    )
    if first and last:
        return Key(table, (first[0], last[0]))
    for column in table.columns:
        if _stems(column.title) in _OF_A_FIRM:
            cells = contents.sample(table)[column]
            if len(set(cells)) > _MATCHING * len(cells):
                return Key(table, (column,))
    return None


def identifying(table: Table, contents: Contents) -> Iterator[Key]:
    """The single columns by which others may refer to a row, the likeliest first."""
    if len(declared := table.titled(table.primary_key)) == 1:
        yield Key(table, declared)
    for number, column in enumerate(table.columns):
        is_own = set(_bare(column.title, _KEY_WORDS)) <= set(_stems(table.title))
        is_key = is_own or (not number and _stems(column.title)[-1] in _KEY_WORDS)
        if is_key and contents.is_unique(Key(table, (column,))):
            yield Key(table, (column,))
    yield from _name_column(table, contents)


def share_found(link: Link, contents: Contents) -> float:
    """Of the distinct values in the source's first rows, those that the target has."""
    source, target = link
    rows = zip(*(contents.sample(source.table)[each] for each in source.columns), strict=True)
    if not (values := {row for row in rows if None not in row and "" not in row}):
        return 1.0
    first, alias = select_from(source.table.source)
    giving(first, *(column_of(alias, c.title) for c in source.columns), limit=SAMPLED_ROWS + 1)
    found, alias = select_from(first)
    cells = contents.referring(link, alias)
    keys, other = select_from(target.table.source)
    where(found, in_select(cells, giving(keys, *contents.referred(link, other))))
    return contents.count(giving(found, *cells, distinct=True)) / len(values)


def _is_named_for(source: Key, target: Key) -> bool:
    (column,), (key,) = source.columns, target.columns
    meant, other = _bare(column.title, _KEY_WORDS | _NAME_WORDS), _stems(target.table.title)
    if target.table.is_view and not source.table.is_view:
        return False
    if source.table is target.table:
        return column is not key and not _RELATIVES.isdisjoint(_stems(column.title))
    if source.table.is_view and not target.table.is_view and column.title == key.title:
        return bool(meant) or not _NAME_WORDS.isdisjoint(_stems(key.title))
    is_same_key = _stems(column.title) == _stems(key.title) and meant != _stems(source.table.title)
    return bool(meant) and (meant[-len(other) :] == other or is_same_key)


def _could_be_an_amount(source: Key, target: Key, contents: Contents) -> bool:
    """Small numbers are all found among a table's ids, so being there is no evidence."""
    (column,), (key,) = source.columns, target.columns
    cells, words = contents.cells(source.table, column), label(column.title)
    if not all(isinstance(cell, int | float) or str(cell).isdigit() for cell in cells):
        return False
    if _COUNTS.search(words):
        return True
    if _stems(column.title)[-1] in _KEY_WORDS or _stems(column.title) == _stems(key.title):
        return False
    if source.table is not target.table and inflection.singularize(words) != words:
        return True
    values, keys = set(cells), contents.cells(target.table, key)
    is_small = all(float(cell) <= len(keys) for cell in values)
    is_used_as_a_key = len(values) < len(cells) and 2 * len(values) >= len(keys)
    return is_small and not is_used_as_a_key and source.table is not target.table


def guessed_links(tables: Sequence[Table], known: Sequence[Link], contents: Contents) -> list[Link]:
    """For the columns that are in no `known` link."""
    # Under each word that a column must end in to be named for it, so that few pairs are tried.
    targets: dict[str, list[Key]] = {}
    for table in tables:
        for key in dict.fromkeys(identifying(table, contents)):
            meant = _bare(key.columns[0].title, _KEY_WORDS | _NAME_WORDS)
            for word in {*_stems(table.title)[-1:], *(meant or [""])[-1:], table.name}:
                targets.setdefault(word, []).append(key)
    taken: set[Column] = {c for link in known for c in link.source.columns}
    referred, found = {link.target for link in known}, []
    for table in tables:
        for column in (each for each in table.columns if each not in taken):
            source, meant = Key(table, (column,)), _bare(column.title, _KEY_WORDS | _NAME_WORDS)
            if source in referred or not contents.cells(table, column):
                continue
            tried = dict.fromkeys(
                k for w in (*(meant or [""])[-1:], table.name) for k in targets.get(w, ())
            )
            # A table that the column is named for comes before one that has the same column.
            own = _bare(column.title, _KEY_WORDS)
            for key in sorted(tried, key=lambda k: (k.table.is_view, _stems(k.table.title) != own)):
                is_likely = _is_named_for(source, key) and not _could_be_an_amount(
                    source, key, contents
                )
                if is_likely and share_found(Link(source, key), contents) >= _MATCHING:
                    found.append(Link(source, key))
                    referred.add(key)
                    break
    return found

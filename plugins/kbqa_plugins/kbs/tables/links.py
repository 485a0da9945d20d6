"""Finds the columns that refer to other rows, and those that name their own."""

from collections.abc import Mapping

from kbqa.errors import InputError, suggest
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.kbs.tables.table import Key, Table, label

_KEY_WORDS = frozenset(map(stem, "id code key no nr number ref fk uuid".split()))
_NAME_WORDS = frozenset(map(stem, ("name", "title", "label")))
# Words for a row of the same table.
_RELATIVES = frozenset(map(stem, "parent manager supervisor boss reports previous next".split()))
_FIRST_NAMES = ("firstname", "fname", "givenname", "forename")
_LAST_NAMES = ("lastname", "lname", "familyname", "surname")
_MATCHING = 0.9


def _stems(title: str) -> list[str]:
    """Both "CustomerID" and "customerid" are the customer's id."""
    found = label(title).split()
    if len(found) == 1 and len(found[0]) > 5 and found[0].endswith(("id", "name")):
        cut = -2 if found[0].endswith("id") else -4
        found = [found[0][:cut], found[0][cut:]]
    return [stem("person" if word == "people" else word) for word in found]


def _bare(stems: list[str], words: frozenset[str]) -> list[str]:
    return [word for word in stems if word not in words]


def name_column(table: Table) -> str | None:
    """The first column that is called a name, and differs for every row."""
    own = _stems(table.titles[""])
    for column, cells in table.columns.items():
        stems = _stems(table.titles[column])
        is_name = stems and stems[-1] in _NAME_WORDS and set(stems[:-1]) <= {*own, "full"}
        if is_name and None not in cells and table.is_unique(column):
            return column
    return None


def name_key(table: Table) -> Key | None:
    """The name column; or else, for people, the first and the last name together."""
    if column := name_column(table):
        return Key(table.name, (column,))
    parts = [
        next((column for column in table.columns if column.replace("_", "") in spellings), None)
        for spellings in (_FIRST_NAMES, _LAST_NAMES)
    ]
    return Key(table.name, (parts[0], parts[1])) if parts[0] and parts[1] else None


def _identifying(table: Table) -> list[str]:
    """The columns by which others may refer to a row, the likeliest first."""
    own, found = _stems(table.titles[""]), list(table.primary_key[: len(table.primary_key) == 1])
    for number, column in enumerate(table.columns):
        stems = _stems(table.titles[column])
        is_key = set(_bare(stems, _KEY_WORDS)) <= set(own) or (
            not number and stems and stems[-1] in _KEY_WORDS
        )
        if is_key and table.is_unique(column):
            found.append(column)
    return [*dict.fromkeys([*found, *filter(None, [name_column(table)])])]


def _is_named_for(source: Table, column: str, target: Table, key: str) -> bool:
    stems, other = _stems(source.titles[column]), _stems(target.titles[""])
    meant = _bare(stems, _KEY_WORDS | _NAME_WORDS)
    if source is target:
        return column != key and not _RELATIVES.isdisjoint(stems)
    names_table = bool(meant) and meant[-len(other) :] == other
    is_same_key = (
        bool(meant) and stems == _stems(target.titles[key]) and meant != _stems(source.titles[""])
    )
    return names_table or is_same_key


def _guessed(source: Table, column: str, targets: list[tuple[Table, str]]) -> Key | None:
    values = {key for key in source.keys((column,)) if key}
    for target, key in targets:
        if not (values and _is_named_for(source, column, target, key)):
            continue
        if len(values & set(target.keys((key,)))) >= _MATCHING * len(values):
            return Key(target.name, (key,))
    return None


def find_links(tables: Mapping[str, Table]) -> tuple[dict[Key, Key], list[Key]]:
    """All of them, and the sources of those that were guessed from names and values."""
    links = {source: key for table in tables.values() for source, key in table.foreign_keys.items()}
    targets = [(table, key) for table in tables.values() for key in _identifying(table)]
    declared, guessed = {(key.table, key.columns[0]) for key in links}, []
    for table in tables.values():
        for column in table.columns:
            source = Key(table.name, (column,))
            if (table.name, column) in declared or source in links.values():
                continue
            # A table that the column is named for comes before one that has the same column.
            meant = _bare(_stems(table.titles[column]), _KEY_WORDS)
            ranked = sorted(targets, key=lambda target: _stems(target[0].titles[""]) != meant)
            if target := _guessed(table, column, ranked):
                links[source] = target
                guessed.append(source)
    return links, guessed


def parse_key(text: str, tables: Mapping[str, Table], option: str) -> Key:
    name, _, columns = text.lower().partition(".")
    key = Key(name, tuple(columns.split("+")))
    if name not in tables or not tables[name].columns.keys() >= set(key.columns):
        known = [f"{table.name}.{column}" for table in tables.values() for column in table.columns]
        raise InputError(f"kb.{option}: no column '{text}'. {suggest(text, known)[:400]}")
    return key

"""Migrates the ids that earlier releases stored, which numbered the rows of a table from 1."""

import re

from sqlglot import exp

from kbqa.errors import FormError
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.kbs.sql.expressions import literal
from kbqa_plugins.kbs.sql.ids import NAMING, ROWS
from kbqa_plugins.kbs.sql.mapping import TableMapping
from kbqa_plugins.kbs.sql.rows import Found, Rows
from kbqa_plugins.kbs.sql.selects import giving, select_from

_POSITIONAL = re.compile(rf"<{ROWS}(\w+)_([1-9][0-9]{{0,11}})>")


def migrated(
    name: str, question: str, mapping: TableMapping, rows: Rows, is_unchanged: bool
) -> str:
    """The row now in that place, if it is known to be the same one.

    It is if the data is unchanged, or if the question has that row's name and no other row does.
    """
    match = _POSITIONAL.fullmatch(name)
    if not match:
        return name
    if table := mapping.tables.get(match[1]):
        select, alias = select_from(table.source)
        # Every column is asked for, or SQLite might read the rows in the order of an index.
        columns = [*rows.fetched(table, alias), exp.Star()]
        giving(select, *columns, limit=1).set(
            "offset", exp.Offset(expression=literal(int(match[2]) - 1))
        )
        records = [r[: len(columns) - 1] for r in mapping.contents.engine.rows(select)]
        for node, found in rows.find(
            f"<{a}>" for a in rows.answers(table, records, each_once=True)
        ).items():
            if is_unchanged or _is_named(found, question, rows):
                return node
    raise FormError(
        f"{NAMING.shortened(name)} names a row by its place, and the row now in that place may be "
        "another. Save the correction again"
    )


def _is_named(found: Found, question: str, rows: Rows) -> bool:
    """Whether the question has the row's name, or a part of it, and that fits no other row."""
    own, words = rows.name(found), re.findall(r"[^\W_]+", question)
    keys = name_key(own).split()
    is_said = [name_key(word) in keys for word in words]
    said = [word for word, is_own in zip(words, is_said, strict=True) if is_own]
    is_whole = bool(keys) and f" {' '.join(keys)} " in f" {name_key(question)} "
    if not (is_whole or any(word[0].isupper() for word in words[1:] if word in said)):
        return False
    # "Ann" is also in a question about Ann Lee, and hers may be the row that went.
    for number, word in enumerate(words[1:], 1):
        is_beside = any(is_said[number - 1 : number + 2]) and not is_said[number]
        if is_beside and word[0].isupper():
            return False
    wanted, names = set(map(name_key, said)), [name for _, name in rows.named(found.table)]
    if is_whole:
        return [name_key(name) for name in names].count(name_key(own)) == 1
    return sum(wanted <= set(name_key(name).split()) for name in names) == 1

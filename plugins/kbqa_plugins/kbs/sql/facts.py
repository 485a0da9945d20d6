"""Samples of a relation's facts and strings."""

import math
from typing import Any

from sqlglot import exp

from kbqa.forms import Entity, Literal, Relation
from kbqa.forms.literals import BOOLEAN, XSD
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.cells import cell_text
from kbqa_plugins.kbs.sql.compiler.sets import Row, Things
from kbqa_plugins.kbs.sql.compiler.steps import Steps
from kbqa_plugins.kbs.sql.contents import LARGE, Contents
from kbqa_plugins.kbs.sql.engines.base import Record
from kbqa_plugins.kbs.sql.expressions import TRUE, column, is_present, literal
from kbqa_plugins.kbs.sql.ids import NAME
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, limited, where

Fact = tuple[str, Entity | Literal]

_FEW = 100


def _literal(value: Any, key: Any, scale: str) -> Literal:
    if scale == "number" and key is not None:
        return Literal(cell_text(key), XSD + ("integer" if isinstance(key, int) else "double"))
    if scale == "date" and key is not None:
        return Literal(cell_text(key).replace(" ", "T"), XSD + "dateTime")
    return Literal(cell_text(value), BOOLEAN if scale == "boolean" else "")


def _spread(owner: Row, first: list[Record], contents: Contents, most: int) -> list[Record]:
    """Rows from all over the table, where it can give them without being read whole."""
    if owner.table.position != "rowid" or contents.is_whole(owner.table):
        return contents.engine.rows(limited(owner.select, max(most, LARGE)))
    low, high = contents.rowids(owner.table)
    places = {low + (high - low) * n // (most // 2) for n in range(most // 2 + 1)}
    listed = exp.In(this=column(owner.alias, "rowid"), expressions=[*map(literal, sorted(places))])
    found = contents.engine.rows(where(owner.select, listed))
    return first[: most - len(found)] + found


def _of_table(
    table: Table, relation: str, mapping: TableMapping, rows: Rows, most: int
) -> list[Fact]:
    owner, contents = Things(table, lambda _: TRUE).open(), mapping.contents
    end, own = (
        Steps(mapping, rows, roughly=True).end(owner, Relation(relation)),
        rows.fetched(table, owner.alias),
    )
    values = rows.fetched(end.table, end.alias) if isinstance(end, Row) else [end.value, end.key]
    where(owner.select, end.exists if isinstance(end, Row) else is_present(end.value))
    giving(owner.select, *own, *values, limit=most + 1)
    records = contents.engine.rows(owner.select)
    if len(records) > most > _FEW:  # The first rows of a table are often alike.
        records = _spread(owner, records, contents, most)
    records = records[:: max(1, math.ceil(len(records) / most))]
    subjects = rows.answers(table, (record[: len(own)] for record in records), each_once=False)
    ends = [record[len(own) :] for record in records]
    objects: list[Entity | Literal]
    if isinstance(end, Row):
        objects = [
            Entity(f"<{answer}>") for answer in rows.answers(end.table, ends, each_once=False)
        ]
    else:
        objects = [_literal(value, key, end.storage.scale) for value, key in ends]
    return [(f"<{subject}>", other) for subject, other in zip(subjects, objects, strict=True)]


def facts(mapping: TableMapping, rows: Rows, relation: str, most: int) -> list[Fact]:
    tables = mapping.names if relation == NAME else [mapping.fields[relation].table]
    found = {fact for table in tables for fact in _of_table(table, relation, mapping, rows, most)}
    return sorted(found, key=repr)[:: max(1, math.ceil(len(found) / most))]


def strings(mapping: TableMapping, field: Field, most: int) -> list[str]:
    owner = Things(field.table, lambda _: TRUE).open()
    end = Steps(mapping, Rows(mapping), roughly=True).end(owner, Relation(field.id))
    if isinstance(end, Row):
        return []
    query = giving(where(owner.select, is_present(end.value)), end.value, distinct=True, limit=most)
    return sorted({cell_text(text) for (text,) in mapping.contents.engine.rows(query)} - {""})

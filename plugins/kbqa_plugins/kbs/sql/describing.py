"""The schema of a database, and what `kbqa init` tells its owner."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from kbqa.data.schema_entries import RelationEntry
from kbqa.data.schema_file import SchemaFile, drafted
from kbqa.data.unit_names import unit_in_name
from kbqa.forms import Relation
from kbqa.forms.terms import is_term
from kbqa.schema import RelationInfo, Schema
from kbqa_plugins.kbs.sql.catalog import Column, Key, Table, label
from kbqa_plugins.kbs.sql.ids import NAMING
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping, class_id

_MOST_WORDS_OF_A_SYNONYM = 4
_MAIN_COLUMNS = 3
_MAIN_SORTS = ("name", "link", "date", "amount", "number", "text")
_LONGEST_MAIN_TEXT = 80


def _relation(field: Field, mapping: TableMapping) -> RelationInfo:
    """Where the sample shows no value twice, `has_several` has the last word."""
    contents, link = mapping.contents, field.link
    columns = link.source.columns if link else (field.column,)
    rows = zip(*(contents.sample(field.table)[column] for column in columns), strict=True)
    present = [repr(row) for row in rows if None not in row and "" not in row]
    is_shared = field.is_list or len(set(present)) < len(present)
    has_several = field.is_list or (link and not contents.is_unique(link.target))
    cardinality = f"{'many' if is_shared else 'one'}-to-{'many' if has_several else 'one'}"
    if link:
        return RelationInfo(class_id(field.table), class_id(link.target.table), "", cardinality)
    return RelationInfo(class_id(field.table), None, mapping.found_format(field).kind, cardinality)


def _offered(mapping: TableMapping) -> Iterator[Field]:
    for table in mapping.offered:
        for field in mapping.fields_of[table]:
            is_the_name = mapping.names.get(table) == Key(table, (field.column,))
            is_empty = mapping.contents.is_whole(table) and not mapping.contents.cells(
                table, field.column
            )
            if not (is_the_name or is_empty or (mapping.is_binary(field) and not field.link)):
                yield field


def found_schema(mapping: TableMapping) -> Schema:
    fields = list(_offered(mapping))
    items = {class_id(t): t for t in mapping.offered} | {f.id: f.column for f in fields}
    comments = {name: item.comment for name, item in items.items() if item.comment}
    formats = {field.id: mapping.found_format(field) for field in fields if not field.link}
    return Schema(
        {field.id: _relation(field, mapping) for field in fields},
        {class_id(table): () for table in mapping.offered},
        labels={name: label(item.title) for name, item in items.items()},
        wordings={
            name: (text.rstrip("."),)
            for name, text in comments.items()
            if len(text.split()) <= _MOST_WORDS_OF_A_SYNONYM
        },
        units={name: found.units for name, found in formats.items() if found.units},
        descriptions=comments,
        derived=tuple(class_id(table) for table in mapping.offered if table.is_view),
    )


def reconciled(stated: Schema, mapping: TableMapping) -> Schema:
    """Without what the database no longer has. `kb.links` decides what a relation leads to."""
    parents = {name: above for name, above in stated.parents.items() if name in mapping.classes}
    parents |= {name: above for name, above in stated.parents.items() if is_term(name)}
    relations = {name: info for name, info in stated.relations.items() if is_term(name)}
    for name, info in stated.relations.items():
        if field := mapping.fields.get(name):
            target = field.link and class_id(field.link.target.table)
            is_right = info.range in (None, target) and not info.value if target else info.value
            info = info if is_right else _relation(field, mapping)
            relations[name] = info if info.range in parents else replace(info, range=None)
    codes: dict[str, dict[str, tuple[str, ...]]] = {}
    for name, names in stated.codes.items():
        if name in relations:
            codes.setdefault(_holder_of_codes(name, mapping, relations), {}).update(names)
    return replace(stated, relations=relations, parents=parents, codes=codes)


def _holder_of_codes(name: str, mapping: TableMapping, known: Container[str]) -> str:
    """The codes in a link's column are the keys of the rows that it refers to."""
    link = mapping.fields[name].link
    fields = mapping.fields_of[link.target.table] if link else ()
    keys = (f.id for f in fields if link and (f.column,) == link.target.columns and not f.link)
    return next((key for key in keys if key in known), name)


def main_fields(
    table: Table, key: Sequence[Column], mapping: TableMapping, schema: Schema
) -> list[Field]:
    """A name or a title, what the row belongs to, a date and an amount, as far as it has those."""

    def sort_of(field: Field) -> str:
        words, kind = label(field.column.title), schema.relations[field.id].value
        if field.link:
            return "link"
        if re.search(r"\b(id|key|code|uuid|guid|password|hash|token)$", words):
            return ""
        if kind == "text":
            cells = mapping.contents.cells(table, field.column)
            is_short = all(len(str(cell)) <= _LONGEST_MAIN_TEXT for cell in cells)
            return ("name" if re.search("(name|title)$", words) else "text") * is_short
        is_amount = re.search(r"\b(amount|total|price|value|cost)\b", words)
        return ("amount" if is_amount else "number") if kind in ("integer", "float") else kind

    listed = (f for f in mapping.fields_of[table] if f.id in schema.relations and not f.is_list)
    single = (f for f in listed if not schema.fans_out(Relation(f.id)))
    sorts = {f: sort_of(f) for f in single if f.link or f.column not in key}
    alike = [[field for field, own in sorts.items() if own == sort] for sort in _MAIN_SORTS]
    in_turn = (field for fields in zip_longest(*alike) for field in fields if field)
    chosen = set(islice(in_turn, _MAIN_COLUMNS))
    return [field for field in sorts if field in chosen]


def _with_unit(entry: RelationEntry, column: Column) -> RelationEntry:
    """From its title, as a label has lost the brackets and the sign of "Price ($)"."""
    unit = entry.value in ("integer", "float") and not entry.units and unit_in_name(column.title)
    guess = {"units": (unit,), "guessed": (*entry.guessed, "units")}
    return entry.model_copy(update=guess) if unit else entry


def survey(mapping: TableMapping) -> SchemaFile:
    guessed = {f.id for f in mapping.fields.values() if f.link not in mapping.declared_links}
    found = drafted(
        found_schema(mapping), lambda item, key, _: key == "domain" or item not in guessed
    )
    block = {
        "prefixes": dict(NAMING.prefixes),
        "links": {str(source): str(target) for source, target in mapping.links},
        "name_columns": list(map(str, mapping.names.values())),
        "lists": {str(key): separator for key, separator in mapping.lists.items()},
    }
    relations = {n: _with_unit(e, mapping.fields[n].column) for n, e in found.relations.items()}
    return found.model_copy(update={"kb": block, "relations": relations})


def findings(mapping: TableMapping) -> dict[str, str]:
    guessed, used = mapping.guessed_links, mapping.links
    unused = [link for link in (*mapping.declared_links, *guessed) if link not in used]
    unused = [link for link in unused if all(link.source != other.source for other in used)]
    tables = mapping.tables.values()
    doubts = [d.text for table in tables for d in table.doubts]
    doubts += (d.text for table in tables for column in table.columns for d in column.doubts)
    notes = {
        "links": ", ".join(f"{a} -> {b}{' (guessed)' * ((a, b) in guessed)}" for a, b in used)
        or "none",
        "likely links that kb.links lacks": ", ".join(f"{a} -> {b}" for a, b in unused),
        "names from": ", ".join(map(str, mapping.names.values())) or "no column",
        "lists": ", ".join(map(str, mapping.lists)),
        "binary, and left out": ", ".join(
            f"{field.table.name}.{field.column.name}"
            for field in mapping.fields.values()
            if mapping.is_binary(field) and not field.link
        ),
        "in the files": ". ".join(dict.fromkeys(doubts)),
        "not used": " ".join(mapping.left_out),
    }
    return {name: text for name, text in notes.items() if text}

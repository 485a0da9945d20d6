"""Builds the index of a graph. `index.py` describes its layout."""

import itertools
import json
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyoxigraph

from kbqa import console
from kbqa.errors import InputError
from kbqa.forms.literals import FLOAT, XSD, as_date, stored_number
from kbqa.rdf.dialect import RDF
from kbqa_plugins.kbs.embedded import index
from kbqa_plugins.kbs.embedded.arrays import Ints, distinct, run_starts
from kbqa_plugins.kbs.embedded.lists import with_members

_NIL = index.node_key(RDF + "nil")
_BATCH = 100_000
_ROWS_SORTED_AT_ONCE = 2_000_000


class Statements(Protocol):
    """Triples, and the prefixes that they have declared once all are read."""

    def __iter__(self) -> Iterator[Any]: ...

    @property
    def prefixes(self) -> dict[str, str]: ...


def build_index(source: Statements, name: Path, folder: Path) -> None:
    keys, predicates, notes, triples = _read(source, name)
    nil = keys.index(_NIL) if _NIL in keys else -1
    (subjects, steps, objects), lists = with_members(triples, predicates, nil)
    del triples
    term_count = len(keys)
    term_numbers = _sort(keys)
    subjects, objects = term_numbers[subjects], term_numbers[objects]
    steps = _sort(predicates)[steps]
    languages = _write_terms(keys, folder)
    del keys, term_numbers

    sizes = (len(predicates), term_count, term_count)
    blocks = _sorted_rows([(steps, subjects, objects)], sizes)
    by_predicate = [np.concatenate(column) for column in zip(*blocks, strict=True)]
    steps, subjects, objects = by_predicate
    _save(folder, subjects=subjects, objects=objects, predicate_starts=_starts(steps, sizes[0]))
    both_ways = [(subjects, 2 * steps, objects), (objects, 2 * steps + 1, subjects)]
    _write_groups(both_ways, (term_count, 2 * len(predicates), term_count), folder)

    meta = {
        "predicates": predicates,
        "prefixes": dict(source.prefixes),
        "languages": languages,
        "notes": notes,
        "lists": lists,
    }
    (folder / "index.json").write_text(json.dumps({"format": index.INDEX_FORMAT, **meta}))


def _read(source: Statements, name: Path) -> tuple[list[str], list[str], list[str], list[Ints]]:
    terms: defaultdict[Any, int] = defaultdict(itertools.count().__next__)
    predicates: defaultdict[Any, int] = defaultdict(itertools.count().__next__)
    subjects, steps, objects = array("i"), array("i"), array("i")
    stream, skipped = iter(source), 0
    with console.progress("Triples", None) as tick:
        while read := list(itertools.islice(stream, _BATCH)):
            ends = [quad.object for quad in read]
            batch = read
            if pyoxigraph.Triple in set(map(type, ends)):
                batch = [quad for quad in read if not isinstance(quad.object, pyoxigraph.Triple)]
                ends, skipped = [quad.object for quad in batch], skipped + len(read) - len(batch)
            subjects.extend([terms[quad.subject] for quad in batch])
            steps.extend([predicates[quad.predicate] for quad in batch])
            objects.extend([terms[end] for end in ends])
            tick(len(read))
    if not steps:
        raise InputError(f"{name}: the graph is empty. Give a file with at least one fact.")
    blank_numbers = itertools.count()
    keys = [_key(term, blank_numbers) for term in terms]
    columns: list[Ints] = [np.frombuffer(c, dtype=np.int32) for c in (subjects, steps, objects)]
    note = f"{skipped:,} facts have RDF 1.2 annotations, which no question can reach from them."
    return keys, [predicate.value for predicate in predicates], [note] * bool(skipped), columns


def _key(term: object, blank_numbers: Iterator[int]) -> str:
    if isinstance(term, pyoxigraph.NamedNode):
        return index.node_key(term.value)
    if isinstance(term, pyoxigraph.Literal):
        datatype = "" if term.datatype.value == XSD + "string" else term.datatype.value
        return index.literal_key(term.value, datatype, (term.language or "").lower())
    # The parser names anonymous nodes at random.
    return index.node_key(f"_:b{next(blank_numbers)}")


def _sort(keys: list[str]) -> Ints:
    """Sort in place, and return the new position of each old one."""
    order = np.array(keys, dtype=object).argsort(kind="stable")
    keys[:] = [keys[old] for old in order]
    positions = np.empty(len(keys), dtype=np.int32)
    positions[order] = np.arange(len(keys))
    return positions


def _save(folder: Path, **arrays: np.ndarray) -> None:
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)


def _starts(owners: Ints, count: int) -> Ints:
    """Where each of `count` owners begins in a sorted column, and where the last one ends."""
    return owners.searchsorted(np.arange(count + 1, dtype=owners.dtype))


def _write_terms(keys: list[str], folder: Path) -> list[str]:
    lengths, values, kinds, tags = array("q", [0]), array("d"), array("b"), array("i")
    languages: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    with (folder / "terms.bin").open("wb") as stream:
        for key in keys:
            lengths.append(stream.write(key.encode()))
            if not key.startswith('"'):
                continue
            literal = index.decode_literal(key)
            kind, value = index.TEXT, np.nan
            if (number := stored_number(literal)) is not None:
                kind, value = index.SINGLE if literal.datatype == FLOAT else index.NUMBER, number
            elif date := as_date(literal):
                kind, value = index.DATE + date.precision, date.instant
            kinds.append(kind)
            values.append(value)
            tags.append(languages[literal.language])
    order = np.argsort(np.array(values), kind="stable")
    _save(
        folder,
        term_starts=np.cumsum(lengths),
        literal_kinds=np.array(kinds),
        literal_values=np.array(values),
        literal_languages=np.array(tags),
        literals_by_value=order.astype(np.int32),
        sorted_values=np.array(values)[order],
    )
    return list(languages)


def _sorted_rows(
    tables: list[tuple[Ints, Ints, Ints]], sizes: tuple[int, int, int]
) -> Iterator[tuple[Ints, Ints, Ints]]:
    """The distinct rows in order, a range of the first column at a time to bound memory.

    Within a range, a row fits one 64-bit number, and those sort fast.
    """
    ends = sum(np.bincount(table[0], minlength=sizes[0]) for table in tables).cumsum()  # type: ignore[union-attr]
    # At most 16 or so passes, so that time stays linear in the number of rows.
    block_rows = max(_ROWS_SORTED_AT_ONCE, int(ends[-1]) // 16)
    widest = (2**63 - 1) // (sizes[1] * sizes[2])
    low = 0
    while low < sizes[0]:
        before = int(ends[low - 1]) if low else 0
        high = int(ends.searchsorted(before + block_rows, side="right"))
        high = min(max(high, low + 1), low + widest)
        packed = []
        for first, second, third in tables:
            rows = np.flatnonzero((first >= low) & (first < high))
            pairs = (first[rows] - low).astype(np.int64) * sizes[1] + second[rows]
            packed.append(pairs * sizes[2] + third[rows])
        pairs, thirds = np.divmod(distinct(np.concatenate(packed)), sizes[2])
        firsts, seconds = np.divmod(pairs, sizes[1])
        yield (firsts + low).astype(np.int32), seconds.astype(np.int32), thirds.astype(np.int32)
        low = high


def _write_groups(
    tables: list[tuple[Ints, Ints, Ints]], sizes: tuple[int, int, int], folder: Path
) -> None:
    edge_count = sum(len(table[0]) for table in tables)
    neighbours = np.empty(edge_count, dtype=np.int32)
    owners, group_steps, group_starts, done = [], [], [], 0
    for nodes, steps, ends in _sorted_rows(tables, sizes):
        firsts = np.flatnonzero(run_starts(nodes) | run_starts(steps))
        owners.append(nodes[firsts])
        group_steps.append(steps[firsts])
        group_starts.append(firsts + done)
        neighbours[done : done + len(ends)] = ends
        done += len(ends)
    _save(folder, neighbours=neighbours)
    _save(folder, node_groups=_starts(np.concatenate(owners), sizes[0]))
    _save(folder, group_steps=np.concatenate(group_steps))
    _save(folder, group_starts=np.concatenate([*group_starts, [edge_count]]))

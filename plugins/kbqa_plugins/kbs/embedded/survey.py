"""Surveys an indexed graph."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from kbqa.forms import Dialect
from kbqa_plugins.kbs.embedded.arrays import Ints, spans
from kbqa_plugins.kbs.embedded.index import TEXT, GraphIndex
from kbqa_plugins.kbs.rdf.survey import Survey, Usage, value_kind


def survey_index(index: GraphIndex, dialect: Dialect) -> Survey:
    def node_edges(predicate: str) -> tuple[Ints, Ints]:
        subjects, objects = index.all_edges(index.step(predicate))
        to_nodes = objects >= index.literal_count
        return subjects[to_nodes], objects[to_nodes]

    def links(predicate: str) -> Iterator[tuple[str, str]]:
        subjects, objects = (map(index.iri, ends.tolist()) for ends in node_edges(predicate))
        return zip(subjects, objects, strict=True)

    typed, types = node_edges(dialect.type_predicate)
    classes, class_of_row, sizes = np.unique(types, return_inverse=True, return_counts=True)
    names = [index.iri(node) for node in classes.tolist()]

    def class_counts(nodes: Ints) -> Counter[str]:
        nodes, repeats = np.unique(nodes, return_counts=True)
        rows, owners = spans(typed.searchsorted(nodes), typed.searchsorted(nodes, "right"))
        counts = np.bincount(class_of_row[rows], repeats[owners])
        return Counter({names[n]: int(counts[n]) for n in np.flatnonzero(counts)})

    usage, forwards = {}, {}
    backwards: dict[int, list[str]] = {}
    for predicate in index.predicates:
        subjects, objects = index.all_edges(index.step(predicate))
        values = _value_kinds(index, objects[objects < index.literal_count])
        counts = class_counts(subjects), class_counts(objects)
        usage[predicate] = Usage(len(objects), *counts, values)
        forwards[predicate] = _edge_set_hash(subjects, objects)
        backwards.setdefault(_edge_set_hash(objects, subjects), []).append(predicate)
    mirrors = [(p, q) for p, key in forwards.items() for q in backwards.get(key, ()) if p <= q]
    return Survey(dict(zip(names, sizes.tolist(), strict=True)), usage, mirrors, links)


def _edge_set_hash(starts: Ints, ends: Ints) -> int:
    return hash(np.sort(starts.astype(np.int64) << 32 | ends).tobytes())


def _value_kinds(index: GraphIndex, terms: Ints) -> Counter[str]:
    kinds: Counter[str] = Counter()
    for term, count in zip(*np.unique(terms, return_counts=True), strict=True):
        literal = index.literal(term)
        numeric = not literal.datatype and index.literal_kinds[term] != TEXT
        whole = literal.text.lstrip("+-").isdigit()
        kinds[value_kind(literal.datatype, numeric_text=numeric, whole=whole)] += int(count)
    return kinds

"""Surveys an indexed graph."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from kbqa.rdf import Dialect
from kbqa_plugins.kbs.embedded.arrays import Ints, among, spans
from kbqa_plugins.kbs.embedded.index import GraphIndex
from kbqa_plugins.kbs.rdf.survey import ClassPair, Survey, Usage


def survey_index(index: GraphIndex, dialect: Dialect) -> Survey:
    def node_edges(predicate: str) -> tuple[Ints, Ints]:
        subjects, objects = index.joined(predicate)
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

    def with_classes(nodes: Ints) -> tuple[Ints, Ints]:
        """Each position among the nodes with each of its node's classes, or else with -1."""
        rows, owners = spans(typed.searchsorted(nodes), typed.searchsorted(nodes, "right"))
        untyped = np.flatnonzero(~among(nodes, typed))
        return np.append(owners, untyped), np.append(class_of_row[rows], np.full(len(untyped), -1))

    def class_pairs(predicate: str) -> list[ClassPair]:
        subjects, objects = index.all_edges(index.step(predicate))
        facts, firsts = with_classes(subjects)
        rows, seconds = with_classes(objects[facts])
        listed = [*names, None]
        pairs = np.unique(np.column_stack([firsts[rows], seconds]), axis=0).tolist()
        return [(listed[first], listed[second]) for first, second in pairs]

    usage, forwards = {}, {}
    backwards: dict[int, list[str]] = {}
    for predicate in index.predicates:
        subjects, objects = index.all_edges(index.step(predicate))
        values = int((objects < index.literal_count).sum())
        counts = class_counts(subjects), class_counts(objects)
        usage[predicate] = Usage(len(objects), *counts, values)
        forwards[predicate] = _edge_set_hash(subjects, objects)
        backwards.setdefault(_edge_set_hash(objects, subjects), []).append(predicate)
    mirrors = [(p, q) for p, key in forwards.items() for q in backwards.get(key, ()) if p <= q]
    return Survey(dict(zip(names, sizes.tolist(), strict=True)), usage, mirrors, links, class_pairs)


def _edge_set_hash(starts: Ints, ends: Ints) -> int:
    return hash(np.sort(starts.astype(np.int64) << 32 | ends).tobytes())

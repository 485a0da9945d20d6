"""The memory-mapped index of a graph.

Terms are numbered in sorted order, literals first. A *step* is a predicate's number doubled,
plus one for the backward direction. A *group* is one node's edges along one step.
"""

import bisect
import json
import mmap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from kbqa.errors import InputError
from kbqa.forms import Literal
from kbqa.rdf.dialect import predicate_steps
from kbqa_plugins.kbs.embedded.arrays import NOTHING, Ints, Mask, among, distinct, matches, spans

INDEX_FORMAT = 1

# Values of `literal_kinds`. A date's is DATE plus its precision.
TEXT, SINGLE, NUMBER, DATE = range(4)

_GROUPS_PER_NODE = 16
_MAPPED_ABOVE_BYTES = 1 << 20


def node_key(iri: str) -> str:
    return f"<{iri}"


def literal_key(text: str, datatype: str = "", language: str = "") -> str:
    return f'"{text}\0{"@" + language if language else datatype}'


def decode_literal(key: str) -> Literal:
    text, _, suffix = key[1:].rpartition("\0")
    return Literal(text, language=suffix[1:]) if suffix.startswith("@") else Literal(text, suffix)


def cut_terms(folder: Path) -> Path | None:
    """terms.bin, if it is shorter than the arrays say."""
    terms, expected = folder / "terms.bin", np.load(folder / "term_starts.npy", mmap_mode="r")[-1]
    return None if terms.exists() and terms.stat().st_size == expected else terms


class GraphIndex:
    def __init__(self, folder: Path) -> None:
        try:
            self._open(folder)
        except (OSError, ValueError, KeyError, EOFError) as error:
            raise InputError(
                f"{folder}: this graph index is damaged ({error}). Delete the folder to rebuild it."
            ) from None

    def _open(self, folder: Path) -> None:
        def array(name: str) -> np.ndarray:
            # Each mapped file stays open, and training may open hundreds of small graphs.
            path = folder / f"{name}.npy"
            is_large = path.stat().st_size > _MAPPED_ABOVE_BYTES
            return np.asarray(np.load(path, mmap_mode="r" if is_large else None))

        meta = json.loads((folder / "index.json").read_text(encoding="utf-8"))
        if meta["format"] != INDEX_FORMAT:
            raise ValueError(f"its format is {meta['format']}, not {INDEX_FORMAT}")
        self.predicates: list[str] = meta["predicates"]
        self.prefixes: dict[str, str] = meta["prefixes"]
        self.languages: list[str] = meta["languages"]
        self.notes: list[str] = meta.get("notes", [])
        self.lists: list[str] | None = meta.get("lists")
        """The predicates whose lists were replaced by their members. Earlier releases did not."""
        self.predicate_numbers = {iri: number for number, iri in enumerate(self.predicates)}
        with (folder / "terms.bin").open("rb") as stream:
            self._terms = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self._term_starts = array("term_starts")
        self.literal_kinds = array("literal_kinds")
        self.literal_values = array("literal_values")
        self.literal_languages = array("literal_languages")
        self.literals_by_value = array("literals_by_value")
        self.sorted_values = array("sorted_values")
        self.node_groups = array("node_groups")
        self.group_steps = array("group_steps")
        self.group_starts = array("group_starts")
        self.neighbours = array("neighbours")
        self.predicate_starts = array("predicate_starts")
        self.subjects = array("subjects")
        self.objects = array("objects")
        self.term_count = len(self._term_starts) - 1
        self.literal_count = len(self.literal_kinds)

    def _key_bytes(self, term: int) -> bytes:
        return self._terms[self._term_starts.item(term) : self._term_starts.item(term + 1)]

    def _position(self, key: str) -> int:
        return bisect.bisect_left(range(self.term_count), key.encode(), key=self._key_bytes)

    def iri(self, node: int) -> str:
        return self._key_bytes(node)[1:].decode()

    def iris(self, nodes: Ints) -> list[str]:
        starts, ends = self._term_starts[nodes] + 1, self._term_starts[nodes + 1]
        places, terms = zip(starts.tolist(), ends.tolist(), strict=True), self._terms
        return [terms[start:end].decode() for start, end in places]

    def literal(self, term: int) -> Literal:
        return decode_literal(self._key_bytes(term).decode())

    def literals(self, terms: Ints) -> Iterator[Literal]:
        starts, ends = self._term_starts[terms].tolist(), self._term_starts[terms + 1].tolist()
        keys = (self._terms[start:end] for start, end in zip(starts, ends, strict=True))
        return (decode_literal(key.decode()) for key in keys)

    def are_strings(self, terms: Ints) -> Mask:
        """Which of these literals have neither a datatype nor a language."""
        last_bytes = np.frombuffer(self._terms, np.uint8)[self._term_starts[terms + 1] - 1]
        return np.asarray(last_bytes == 0)

    def strings(self, terms: Ints) -> list[str]:
        """The texts of literals that `are_strings`."""
        starts, ends = self._term_starts[terms] + 1, self._term_starts[terms + 1] - 1
        places = zip(starts.tolist(), ends.tolist(), strict=True)
        return [self._terms[start:end].decode() for start, end in places]

    def find(self, iri: str) -> Ints:
        """The node's number, or nothing."""
        key = node_key(iri)
        position = self._position(key)
        found = position < self.term_count and self._key_bytes(position) == key.encode()
        return np.array([position]) if found else NOTHING

    def literals_spelt(self, text: str) -> Ints:
        return np.arange(self._position(f'"{text}\0'), self._position(f'"{text}\1'))

    def step(self, predicate: str, reverse: bool = False) -> int | None:
        number = self.predicate_numbers.get(predicate)
        return None if number is None else 2 * number + reverse

    def all_edges(self, step: int | None) -> tuple[Ints, Ints]:
        """The start and end of every edge along a step."""
        if step is None:
            return NOTHING, NOTHING
        rows = slice(self.predicate_starts[step // 2], self.predicate_starts[step // 2 + 1])
        subjects, objects = self.subjects[rows], self.objects[rows]
        return (objects, subjects) if step % 2 else (subjects, objects)

    def groups(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The groups of the nodes, and for each the position of its node."""
        return spans(self.node_groups[nodes], self.node_groups[nodes + 1])

    def edges(self, nodes: Ints, step: int | None) -> tuple[Ints, Ints]:
        """The start and end of each edge along a step from any of these sorted nodes."""
        starts, ends = self.all_edges(step)
        if len(starts) < _GROUPS_PER_NODE * len(nodes) or not len(starts):
            kept = among(starts, nodes)
            return starts[kept], ends[kept]
        groups, owners = self.groups(nodes)
        kept = self.group_steps[groups] == step
        groups, owners = groups[kept], owners[kept]
        positions, of_group = spans(self.group_starts[groups], self.group_starts[groups + 1])
        return nodes[owners[of_group]], self.neighbours[positions]

    def joined(self, predicate: str) -> tuple[Ints, Ints]:
        """The first and last node of every walk along a chain of predicates."""
        first, *rest = (self.step(*step) for step in predicate_steps(predicate))
        starts, ends = self.all_edges(first)
        for step in rest:
            middles, beyond = self.edges(distinct(ends), step)
            rows, owners = matches(middles, ends)
            starts, ends = starts[owners], beyond[rows]
        return starts, ends

    def values_along(self, nodes: Ints, predicate: str) -> list[Literal]:
        """The values that a chain of predicates leads to from these sorted nodes."""
        for step in predicate_steps(predicate):
            nodes = self.follow(nodes, self.step(*step))
        return [self.literal(term) for term in nodes[nodes < self.literal_count].tolist()]

    @cached_property
    def blanks(self) -> range:
        """The numbers of the blank nodes."""
        return range(self._position(node_key("_:")), self._position(node_key("_;")))

    def follow(self, nodes: Ints, step: int | None) -> Ints:
        """The sorted nodes that a step leads to from these sorted nodes."""
        if step is None or not len(nodes):
            return NOTHING
        if len(nodes) > 1:
            return distinct(self.edges(nodes, step)[1])
        node = nodes.item()
        first, last = self.node_groups.item(node), self.node_groups.item(node + 1)
        group = bisect.bisect_left(self.group_steps, step, first, last)
        if group == last or self.group_steps[group] != step:
            return NOTHING
        found: Ints = self.neighbours[self.group_starts[group] : self.group_starts[group + 1]]
        return found

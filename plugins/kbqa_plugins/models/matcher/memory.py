"""The training questions, kept to tell how like them a new question is."""

import json
import math
import random
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from kbqa.forms import Relation
from kbqa.schema import Schema
from kbqa_plugins.models.matcher.shapes import Shape

Hidden = Callable[[np.ndarray], np.ndarray]
"""Tells which of these training questions are to be forgotten."""

_NEAREST = 400
_MOST_SEARCHED = 4000
_ROUNDS = 3


def step_key(step: Relation) -> str:
    return f"{'^' * step.reverse}{step.id}"


def keys_of(shape: Shape) -> list[str]:
    """What a question is remembered under: its template first, then its class and steps."""
    return [
        f"= {shape.template}",
        shape.answer_class or "",
        *(step_key(e.step) for e in shape.edges),
    ]


class QuestionMemory:
    """A large one is divided into cells, of which a question searches only the nearest."""

    def __init__(self, vectors: np.ndarray, keys: Sequence[Sequence[str]]) -> None:
        self.vectors, self.keys = vectors, keys

    @classmethod
    def load(cls, folder: Path) -> "QuestionMemory":
        vectors = load_file(folder / "memory.safetensors")["vectors"]
        return cls(vectors, json.loads((folder / "memory.json").read_text()))

    def save(self, folder: Path) -> None:
        save_file({"vectors": self.vectors}, folder / "memory.safetensors")
        (folder / "memory.json").write_text(json.dumps(self.keys))

    @cached_property
    def _cells(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """Their centres and members, by k-means."""
        centres = self.vectors[:: math.isqrt(len(self.vectors))]
        for _ in range(_ROUNDS):
            nearest = (self.vectors @ centres.T).argmax(1)
            members = [np.flatnonzero(nearest == cell) for cell in np.unique(nearest)]
            centres = np.array([self.vectors[listed].sum(0) for listed in members])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        return centres, members

    def _searched(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of some questions, and their cosines."""
        if len(self.vectors) <= _MOST_SEARCHED:
            return np.arange(len(self.vectors)), self.vectors @ vector
        centres, members = self._cells
        cells = [members[cell] for cell in np.argsort(-(centres @ vector)).tolist()]
        enough = np.searchsorted(np.cumsum([*map(len, cells)]), _MOST_SEARCHED // 2) + 1
        numbers = np.concatenate(cells[:enough])
        return numbers, self.vectors[numbers] @ vector

    def recall(self, vector: np.ndarray, hidden: Hidden | None = None) -> dict[str, float]:
        """For each key of the nearest questions: the cosine of the nearest one that has it."""
        numbers, cosines = self._searched(vector)
        if hidden is not None:
            cosines[hidden(numbers)] = 0
        kept = min(_NEAREST, len(numbers))
        nearest = np.argpartition(-cosines, kept - 1)[:kept]
        nearest = nearest[np.argsort(cosines[nearest])]
        found = zip(numbers[nearest].tolist(), cosines[nearest].tolist(), strict=True)
        return {key: cosine for number, cosine in found if cosine > 0 for key in self.keys[number]}


class Forgetting:
    """Hides part of the memory from a training question, as if its schema or form were new."""

    def __init__(self, memory: QuestionMemory, schema: Schema, share: float) -> None:
        self._schema, self._share = schema, share
        held = [(keys[0], *self._relations(keys), *self._areas(keys)) for keys in memory.keys]
        self._numbers: dict[str, int] = {}
        self._groups = np.zeros((len(held), max(map(len, held), default=0)), np.int64)
        for row, groups in zip(self._groups, held, strict=True):
            row[:] = self._number(groups[0])
            row[: len(groups)] = [*map(self._number, groups)]

    def _number(self, group: str) -> int:
        return self._numbers.setdefault(group, len(self._numbers))

    def _relations(self, keys: Sequence[str]) -> list[str]:
        names = (key.removeprefix("^") for key in keys[2:])
        return [min(name, self._schema.inverses.get(name, name)) for name in names]

    def _areas(self, keys: Sequence[str]) -> list[str]:
        return [f"area {self._schema.domain_of(name)}" for name in self._relations(keys)]

    def hidden(self, shape: Shape, own: int | None, chance: random.Random) -> Hidden:
        keys, groups = keys_of(shape), []
        if chance.random() < self._share:
            relations = self._relations(keys)
            one = chance.sample(relations, min(1, len(relations)))
            groups = [keys[0], *chance.choice([[], one, relations, self._areas(keys)])]
        gone = [*map(self._number, groups)]
        return lambda numbers: (numbers == own) | np.isin(self._groups[numbers], gone).any(1)

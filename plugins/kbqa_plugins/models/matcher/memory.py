"""The training questions, kept to tell how like them a new question is."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from kbqa.forms import Relation
from kbqa.schema import Schema
from kbqa_plugins.models.matcher.shapes import Shape

_NEAREST = 400


def step_key(step: Relation) -> str:
    return f"{'^' * step.reverse}{step.id}"


def keys_of(shape: Shape) -> list[str]:
    """What a question is remembered under: its template first, then its class and steps."""
    return [
        f"= {shape.template}",
        shape.answer_class or "",
        *(step_key(e.step) for e in shape.edges),
    ]


class Memory:
    def __init__(self, vectors: np.ndarray, keys: Sequence[Sequence[str]]) -> None:
        self.vectors, self.keys = vectors, keys

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        vectors = load_file(folder / "memory.safetensors")["vectors"]
        return cls(vectors, json.loads((folder / "memory.json").read_text()))

    def save(self, folder: Path) -> None:
        save_file({"vectors": self.vectors}, folder / "memory.safetensors")
        (folder / "memory.json").write_text(json.dumps(self.keys))

    def recall(self, vector: np.ndarray, hidden: np.ndarray | None = None) -> dict[str, float]:
        """For each key of the nearest questions: the cosine of the nearest one that has it."""
        cosines = self.vectors @ vector
        if hidden is not None:
            cosines[hidden] = 0
        nearest = np.argsort(cosines, kind="stable")[-_NEAREST:].tolist()
        return {key: c for n in nearest if (c := cosines.item(n)) > 0 for key in self.keys[n]}


class Forgetting:
    """Hides part of the memory from a training question, as if its schema or form were new."""

    def __init__(self, memory: Memory, schema: Schema, share: float) -> None:
        self._size, self._schema, self._share = len(memory.keys), schema, share
        self._holders: dict[str, list[int]] = {}
        for number, keys in enumerate(memory.keys):
            for group in (keys[0], *self._relations(keys), *self._areas(keys)):
                self._holders.setdefault(group, []).append(number)

    def _relations(self, keys: Sequence[str]) -> list[str]:
        names = (key.removeprefix("^") for key in keys[2:])
        return [min(name, self._schema.inverses.get(name, name)) for name in names]

    def _areas(self, keys: Sequence[str]) -> list[str]:
        return [f"area {self._schema.domain_of(name)}" for name in self._relations(keys)]

    def hidden(self, shape: Shape, own: int | None, chance: random.Random) -> np.ndarray:
        keys, mask = keys_of(shape), np.zeros(self._size, dtype=bool)
        if own is not None:
            mask[own] = True
        if chance.random() < self._share:
            relations = self._relations(keys)
            one = chance.sample(relations, min(1, len(relations)))
            for group in (keys[0], *chance.choice([[], one, relations, self._areas(keys)])):
                mask[self._holders.get(group, [])] = True
        return mask

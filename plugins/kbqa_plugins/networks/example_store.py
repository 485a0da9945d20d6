"""What is worked out for each training question, kept on disk until its training ends."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from safetensors.numpy import load, save

from kbqa import console
from kbqa.interfaces import Training

C = TypeVar("C")
R = TypeVar("R")
Arrays = dict[str, np.ndarray]

_SHARD = 40


class StoredExample(NamedTuple):
    """Stands for an example. Its `size` is for putting like examples in one batch."""

    row: int
    size: int


def spread(
    component: C, training: Training, tasks: Sequence[Callable[[C, Training], R]]
) -> Iterator[R]:
    if training.spread:
        return training.spread(tasks)
    return (task(component, training) for task in tasks)


def _shard(
    make: Callable[[C, Training, int], Arrays | None],
    numbers: Sequence[int],
    component: C,
    training: Training,
) -> list[tuple[int, int, bytes | None]]:
    rows = []
    for number in numbers:
        made = make(component, training, number) or {}
        arrays = {name: np.ascontiguousarray(array) for name, array in made.items()}
        size = len(next(iter(arrays.values()), ()))
        rows.append((number, size, save(arrays) if arrays else None))
    return rows


class ExampleStore:
    def __init__(self, training: Training) -> None:
        self._training = training
        self._database = sqlite3.connect(training.checkpoints / "examples.sqlite", timeout=600)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS examples "
            "(name TEXT, number INTEGER, size INTEGER, arrays BLOB, UNIQUE (name, number))"
        )

    def __enter__(self) -> "ExampleStore":
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def build(
        self,
        name: str,
        numbers: Sequence[int],
        make: Callable[[Any, Training, int], Arrays | None],
        component: object,
    ) -> list[StoredExample]:
        """Stores `make(component, training, number)` for the numbers that it lacks under `name`.

        An example's size is the length of its first array.
        """
        database = self._database
        done = {
            n for (n,) in database.execute("SELECT number FROM examples WHERE name = ?", [name])
        }
        if done:
            console.info(f"{name}: {len(done):,} of {len(numbers):,} reused from the cache")
        todo = [number for number in numbers if number not in done]
        tasks = [partial(_shard, make, todo[n : n + _SHARD]) for n in range(0, len(todo), _SHARD)]
        with console.progress(name, len(todo)) as advance:
            for rows in spread(component, self._training, tasks):
                with database:
                    insert = "INSERT INTO examples VALUES (?, ?, ?, ?)"
                    database.executemany(insert, [(name, *row) for row in rows])
                advance(len(rows))
        return self.entries(name)

    def entries(self, name: str) -> list[StoredExample]:
        """In the order of their numbers, without those for which nothing was made."""
        query = "SELECT rowid, size FROM examples WHERE name = ? AND size > 0 ORDER BY number"
        return list(map(StoredExample._make, self._database.execute(query, [name])))

    def read(self, entry: StoredExample) -> Arrays:
        query = "SELECT arrays FROM examples WHERE rowid = ?"
        return load(self._database.execute(query, [entry.row]).fetchone()[0])

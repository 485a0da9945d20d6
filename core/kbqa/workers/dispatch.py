"""Chooses where a run's work is done."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from kbqa import console
from kbqa.workers.local import Workers


@contextmanager
def workers(ray_address: str | None) -> Iterator[Workers]:
    if ray_address and importlib.util.find_spec("ray"):
        from kbqa.workers.cluster import connected

        with connected(ray_address) as cluster:
            yield cluster
        return
    if ray_address:
        console.warn("Ray is not installed, so this runs locally. Install kbqa's `ray` extra.")
    yield Workers()

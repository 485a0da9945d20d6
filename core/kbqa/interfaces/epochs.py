"""Loss curves. They are kept with the checkpoints, so they outlast a kill and cross processes."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

Curves = dict[str, list[dict[str, Any]]]

_FILE = "epochs.jsonl"

_listener: ContextVar[Callable[[], None] | None] = ContextVar("epoch listener", default=None)


def record_epoch(checkpoints: Path, epoch: int, loss: float, held_out: float | None = None) -> None:
    """Report an epoch, counted from 1, to the hooks, metrics.json and the report.

    `checkpoints` is `Training.checkpoints`; or, for one of several networks, a folder inside it.
    """
    score = None if held_out is None else round(float(held_out), 5)
    point = {"epoch": epoch, "loss": round(float(loss), 5), "held_out": score}
    with (checkpoints / _FILE).open("a", encoding="utf-8") as stream:
        stream.write(f"\n{json.dumps(point)}")
    if listener := _listener.get():
        listener()


@contextmanager
def on_each_epoch(listener: Callable[[], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def curves_under(checkpoints: Path) -> Curves:
    """By each network's folder; the name of the topmost is empty. A repeated epoch counts once."""
    curves = {}
    for file in sorted(checkpoints.rglob(_FILE)):
        points = {}
        for line in file.read_bytes().splitlines():
            with suppress(ValueError):  # It was being written when the run was killed.
                point = json.loads(line)
                points[point["epoch"]] = point
        curves["/".join(file.parent.relative_to(checkpoints).parts)] = list(points.values())
    return curves

"""Lets one run reuse an endpoint's results, and no later run but the one that resumes it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from kbqa import console
from kbqa.cache import Cache, digest
from kbqa.errors import InputError
from kbqa.files import read_text, write_text


@contextmanager
def run_snapshot(cache: Cache, target: Path) -> Iterator[str]:
    """A new name, unless the last run for this folder or file was cut short: then its name."""
    marker = cache.path("unfinished runs", digest(target.resolve()))
    if marker.exists():
        name = read_text(marker)
        console.warn(
            f"this resumes {name}, with the endpoint's results from then. If the data has changed "
            f"since, delete {marker} and repeat the command."
        )
    else:
        name = f"run-{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}-{uuid.uuid4().hex[:6]}"
        write_text(marker, name)
    console.info(reuse_notice(name))
    try:
        yield name
    except InputError:
        marker.unlink(missing_ok=True)  # The user may put it right by changing the data.
        raise
    marker.unlink(missing_ok=True)


def reuse_notice(name: str) -> str:
    return f"The endpoint's results are reused within this run, as the snapshot {name}."

"""The SQLite files of the two indexes, `surfaces` and `value_index`.

Both must stay: they key and weigh names differently, and trained weights depend on each one's way.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from kbqa.interfaces import Environment

Fill = Callable[[sqlite3.Connection], None]


def open_index(env: Environment, stage: str, key: str, file: str, fill: Fill) -> sqlite3.Connection:
    """For reading. If the cache has nothing under the key, `fill` first writes the tables."""

    def build(folder: Path) -> None:
        with closing(sqlite3.connect(folder / file)) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;"
            )
            fill(database)
            database.commit()

    folder = env.cache.folder(stage, key, build, owner=env.kb.index_owner())
    uri = f"{(folder / file).as_uri()}?mode=ro&immutable=1"
    return sqlite3.connect(uri, uri=True, check_same_thread=False)

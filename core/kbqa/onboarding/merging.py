"""Merges imported values into schema.yaml, so that what its owner changed since stays changed."""

import json
from pathlib import Path
from typing import Any, Literal

from kbqa.config.document import Node
from kbqa.config.options import Settings
from kbqa.errors import InputError
from kbqa.files import read_text, write_text

RECORD = ".kbqa-imported"

Given = dict[str, dict[str, dict[str, Any]]]
"""Keys and their values, by section and entry."""


class _Record(Settings):
    """What each file gave when it was last imported."""

    format: Literal[1] = 1
    files: dict[str, Given] = {}  # noqa: RUF012  # pydantic copies it.


def _read(path: Path) -> _Record:
    try:
        stored = json.loads(read_text(path)) if path.exists() else {}
    except ValueError:
        raise InputError(f"{path}: damaged. Delete it, and repeat the command.") from None
    return Node.of(stored, str(path)).validated(_Record)


class Merge:
    """A value is replaced only if it is still what the last import or the survey gave."""

    def __init__(self, folder: Path, file_name: str) -> None:
        self._path, self._file_name = folder / RECORD, file_name
        self._record = _read(self._path)
        self._earlier = self._record.files.get(file_name, {})
        self._given: Given = {}
        self.conflicts: list[str] = []
        """Where the owner has something else, which stays."""

    def earlier(self, section: str, name: str) -> dict[str, Any]:
        return self._earlier.get(section, {}).get(name, {})

    def merged(
        self,
        section: str,
        name: str,
        own: dict[str, Any],
        given: dict[str, Any],
        surveyed: dict[str, Any],
    ) -> dict[str, Any]:
        """An entry's keys, from its `own`, those that are `given` now, and those `surveyed`."""
        self._given.setdefault(section, {})[name] = given
        earlier, found = self.earlier(section, name), dict(own)
        for key in dict.fromkeys((*given, *earlier)):
            if key == "also":
                words = own.get(key) or []
                words = [words] if isinstance(words, str) else words
                before, now = earlier.get(key, []), given.get(key, [])
                new = [word for word in words if word in now or word not in before]
                new += (word for word in now if word not in before and word not in new)
                found[key] = new if new != words else own.get(key)
            elif own.get(key) == earlier.get(key, surveyed.get(key)) or (
                key not in own and key not in earlier
            ):
                found[key] = given.get(key, surveyed.get(key))
            elif key in given and own.get(key) != given[key]:
                self.conflicts.append(f"`{key}` of {name}")
        return {key: value for key, value in found.items() if value or own.get(key, 0) is value}

    def save(self) -> None:
        """What is no longer given stays on record, as it stays in schema.yaml."""
        sections = {*self._earlier, *self._given}
        given = {s: self._earlier.get(s, {}) | self._given.get(s, {}) for s in sorted(sections)}
        record = _Record(files=self._record.files | {self._file_name: given})
        write_text(self._path, record.model_dump_json(indent=1) + "\n")

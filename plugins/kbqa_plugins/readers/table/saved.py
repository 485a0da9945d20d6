"""The cells that a correction has beside its question and its form."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime

from kbqa.errors import InputError
from kbqa.values import Saved
from kbqa_plugins.readers.records import Record, is_null

FORMAT = 2
"""In format 1, a line had only its question and its form."""
SAVED_COLUMNS = ("saved_reading", "saved_at", "saved_result", "saved_names", "saved_format")


def cells_of(saved: Saved) -> Record:
    values = (saved.reading, saved.time, saved.result, dict(saved.names), FORMAT)
    return dict(zip(SAVED_COLUMNS, values, strict=True))


def _time(text: str) -> str:
    """Empty if a spreadsheet has written it in a way of its own."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%SZ}"
    return ""


def _names(given: object, place: str) -> dict[str, str]:
    with suppress(ValueError, RecursionError):
        names = json.loads(given) if isinstance(given, str) else given
        if isinstance(names, dict) and all(isinstance(name, str) for name in names.values()):
            return names
    raise InputError(f"{place}: saved_names must be a JSON object from id to name. Clear the cell.")


def saved_in(record: Record, place: str) -> Saved | None:
    reading, time, result, names, version = (
        "" if is_null(record.get(name)) else record[name] for name in SAVED_COLUMNS
    )
    if not (time or version):
        return None
    if str(version).removesuffix(".0") not in ("", str(FORMAT)):
        raise InputError(
            f"{place}: saved_format is {version}, and this release reads {FORMAT}. Upgrade kbqa, "
            "or mend the cell."
        )
    reading = re.sub("^'(?=[=+@-])", "", str(reading))  # It kept a spreadsheet from running it.
    return Saved(_time(str(time)), reading, str(result), _names(names or {}, place))

"""Says where in a plugin an exception arose."""

import traceback
from dataclasses import dataclass

from kbqa.config.parts import parts_in
from kbqa.redaction import redacted
from kbqa.spec.model import Spec


@dataclass(frozen=True)
class Failure:
    summary: str
    """The exception, with the plugin's file and line."""
    traceback: str

    @classmethod
    def of(cls, error: BaseException, spec: Spec) -> "Failure":
        summary = f"{type(error).__name__}: {error}{_where(error, spec)}"
        return cls(redacted(summary), redacted("".join(traceback.format_exception(error))))


def _package(module: str) -> str:
    return module.partition(".")[0]


def _where(error: BaseException, spec: Spec) -> str:
    """The innermost line of a component's package, and of a third party's if there is one."""
    own = {_package(part.component.__module__) for _, part in parts_in(spec)}
    places: list[tuple[bool, int, str, int]] = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if (package := _package(frame.f_globals.get("__name__", ""))) in own:
            places.append((package != "kbqa_plugins", len(places), frame.f_code.co_filename, line))
    return " (at {2}:{3})".format(*max(places)) if places else ""

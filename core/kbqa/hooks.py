"""The hooks that a plugin implements. It is found through the entry point group `kbqa`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pluggy

__all__ = ["Event", "Registration", "hookimpl"]

hookimpl = pluggy.HookimplMarker("kbqa")
_hookspec = pluggy.HookspecMarker("kbqa")


@dataclass(frozen=True)
class Registration:
    """`target` is `"module:Class"`. It is imported only when it is used or listed."""

    kind: str
    name: str
    target: str
    summary: str = ""


@dataclass(frozen=True)
class Event:
    """`name` is `run_started`, `epoch_finished`, `stage_finished` or `run_finished`."""

    name: str
    details: Mapping[str, Any] = field(default_factory=dict)


class Hooks:
    @_hookspec
    def kbqa_components(self) -> Iterable[Registration] | None:
        """List the plugin's components."""

    @_hookspec
    def kbqa_datasets(self) -> Mapping[str, Path] | None:
        """Name data folders that a spec can choose with `data: NAME`."""

    @_hookspec
    def kbqa_operators(self) -> Iterable[type] | None:
        """List the subclasses of `kbqa.forms.Operator` that forms may use."""

    @_hookspec
    def kbqa_check_spec(self, spec: Any) -> Iterable[str] | None:
        """Give reasons to refuse a `kbqa.spec.Spec`, before any work."""

    @_hookspec
    def kbqa_event(self, event: Event) -> None:
        """Observe a run."""

"""Finds installed plugins and the components that they offer."""

import importlib.metadata
import importlib.util
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import entrypoints
import pluggy

from kbqa import console
from kbqa.cache import digest
from kbqa.config.options import locate
from kbqa.config.parts import fall_back_on
from kbqa.errors import InputError, suggest
from kbqa.hooks import Event, Hooks, Registration
from kbqa.interfaces import KINDS, Component, ComponentOptions, Model
from kbqa.interfaces.models import is_trained

_GROUP = "kbqa"
# A plugin that calls sys.exit while it is imported is as broken as one that raises.
_PLUGIN_FAILURES = (Exception, SystemExit)


@dataclass(frozen=True)
class Entry:
    registration: Registration
    origin: str

    def load(self) -> type[Component]:
        target = self.registration.target
        label = f"{target} (from {self.origin})"
        return _checked(lambda: pkgutil.resolve_name(target), self.registration.kind, label)


def _installed_plugins() -> Iterator[tuple[str, str]]:
    """The package and the import target of each entry point."""
    try:
        with warnings.catch_warnings(action="error"):
            found = [
                (point.distro.name, f"{point.module_name}:{point.object_name or ''}")
                for point in entrypoints.get_group_all(_GROUP)
            ]
    except Exception as error:
        console.warn(
            f"an installed package has malformed metadata ({type(error).__name__}), "
            "so plugins were found with importlib.metadata instead."
        )
        found = []
        for package in importlib.metadata.distributions():
            try:
                points = package.entry_points.select(group=_GROUP)
                found += [(package.name, f"{point.module}:{point.attr or ''}") for point in points]
            except Exception:
                console.warn(f"the entry points of the package {package.name} cannot be read.")
    yield from sorted({(origin.lower().replace("_", "-"), target) for origin, target in found})


def _checked(load: Callable[[], object], kind: str, label: str) -> type[Component]:
    try:
        found = load()
    except _PLUGIN_FAILURES as error:
        raise InputError(
            f"{label} failed to import: {type(error).__name__}: {error}. Repair or reinstall it."
        ) from error
    base = KINDS[kind]
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{label} must be a subclass of kbqa.interfaces.{base.__name__}.")
    if not issubclass(found.Options, ComponentOptions):
        raise InputError(f"{label}: its Options must be a subclass of ComponentOptions.")
    missing = sorted(found.__abstractmethods__)
    if base is Model and is_trained(found):
        missing += [
            name for name in ("save", "load") if getattr(found, name) is getattr(base, name)
        ]
    if missing:
        raise InputError(f"{label} must implement: {', '.join(missing)}.")
    return found


def _class_in_file(path: Path, name: str) -> object:
    source = path.read_bytes()
    module_name = f"kbqa_local_{digest(path, source)}"
    if module_name not in sys.modules:
        located = importlib.util.spec_from_file_location(module_name, path)
        assert located is not None
        module = sys.modules[module_name] = importlib.util.module_from_spec(located)
        try:
            # Compiled here: Python's own cache misses an edit made within the same second.
            exec(compile(source, path, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[module_name]
            raise
    return getattr(sys.modules[module_name], name)


class Registry:
    """Each plugin has a manager of its own, so a broken one cannot affect the rest."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.datasets: dict[str, Path] = {}
        self.failures: list[str] = []
        self._managers: list[tuple[str, pluggy.PluginManager]] = []
        for origin, target in _installed_plugins():
            try:
                self._add(origin, pkgutil.resolve_name(target))
            except _PLUGIN_FAILURES as error:
                self.failures.append(
                    f"the plugin {origin} failed to load: {type(error).__name__}: {error}"
                )
                console.warn(self.failures[-1])

    def _add(self, origin: str, plugin: object) -> None:
        manager = pluggy.PluginManager("kbqa")
        manager.add_hookspecs(Hooks)
        manager.register(plugin, origin)
        manager.check_pending()
        offered = [item for items in manager.hook.kbqa_components() for item in items]
        for registration in offered:
            if registration.kind not in KINDS:
                kind = registration.kind
                raise ValueError(f"no kind of component '{kind}'. {suggest(kind, KINDS)}")
        for datasets in manager.hook.kbqa_datasets():
            self.datasets.update(datasets)
        self.entries += [Entry(registration, origin) for registration in offered]
        self._managers.append((origin, manager))

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.registration.kind == kind]

    def named(self, kind: str, name: str) -> list[Entry]:
        return [
            entry
            for entry in self.of_kind(kind)
            if name in (entry.registration.name, f"{entry.origin}/{entry.registration.name}")
        ]

    def choose(self, kind: str, name: str) -> tuple[str, type[Component]]:
        """Find `name`, `package/name` or `file.py:Class`. Returns its lasting name and class."""
        file, _, class_name = name.rpartition(":")
        if file.endswith(".py"):
            path = locate(name, Path(file))
            if not path.is_file():
                raise InputError(f"{path}: no such file. Check the path.")
            label = f"{path}:{class_name}"
            return label, _checked(lambda: _class_in_file(path, class_name), kind, label)
        if not (found := self.named(kind, name)):
            names = {entry.registration.name for entry in self.of_kind(kind)}
            failures = "".join(f" Note that {failure}." for failure in self.failures)
            raise InputError(f"no {kind} named '{name}'. {suggest(name, names)}{failures}")
        if len(found) > 1:
            raise InputError(clash_message(found))
        return str(name), found[0].load()

    def recognising(self, kind: str, *clues: object) -> str | None:
        """The name of the first component whose `recognises` takes these clues for its own."""
        for entry in self.of_kind(kind):
            try:
                component: Any = entry.load()
            except InputError as error:
                console.warn(str(error))
                continue
            if component.recognises(*clues):
                name = entry.registration.name
                is_shared = sum(e.registration.name == name for e in self.of_kind(kind)) > 1
                return f"{entry.origin}/{name}" if is_shared else name
        return None

    def objections(self, spec: object) -> list[str]:
        return [
            f"{origin}: {reason}" for origin, reason in self._call("kbqa_check_spec", spec=spec)
        ]

    def announce(self, name: str, /, **details: Any) -> None:
        self._call("kbqa_event", event=Event(name, details))

    def _call(self, hook: str, **arguments: object) -> list[tuple[str, Any]]:
        results = []
        for origin, manager in self._managers:
            try:
                for items in getattr(manager.hook, hook)(**arguments):
                    results += [(origin, item) for item in items]
            except Exception as error:
                console.warn(f"{hook} of the plugin {origin} failed: {error!r}")
        return results


def clash_message(entries: list[Entry]) -> str:
    kind, name = entries[0].registration.kind, entries[0].registration.name
    origins = " and ".join(entry.origin for entry in entries)
    choices = " or ".join(f"'{entry.origin}/{name}'" for entry in entries)
    return f"{origins} each offer a {kind} named '{name}'. Write {choices}, or uninstall one."


fall_back_on(Registry)

"""Loads the installed plugins into one pluggy manager."""

import importlib.metadata
import pkgutil
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from types import SimpleNamespace
from typing import Any

import entrypoints
import pluggy

from kbqa import console
from kbqa.hooks import Hooks

_GROUP = "kbqa"
# A plugin that calls sys.exit while it is imported is as broken as one that raises.
PLUGIN_FAILURES = (Exception, SystemExit)


class _Offered(list[Any]):
    """What one plugin's hook returned, and the package that it came from."""

    origin = "a hook wrapper"


class PluginManager(pluggy.PluginManager):
    """A plugin that fails is reported, and the others work.

    Hooks run in the order of their packages' names, unless they say `tryfirst` or `trylast`.
    """

    def __init__(self) -> None:
        super().__init__("kbqa")
        self.add_hookspecs(Hooks)
        self.failures: list[str] = []
        # pluggy calls the plugin that it registered last first.
        for origin, target in sorted(set(_installed_plugins()), reverse=True):
            name = f"{origin} ({target})"
            try:
                self.register(self._guarded(pkgutil.resolve_name(target), origin), name)
                self.check_pending()
            except PLUGIN_FAILURES as error:
                if self.has_plugin(name):
                    self.unregister(name=name)
                self.report(origin, "load", error)

    def report(self, origin: str, task: str, error: BaseException) -> None:
        failure = f"the plugin {origin} failed to {task}: {type(error).__name__}: {error}"
        self.failures.append(failure)
        console.warn(failure)

    def offers(self, hook: str, **arguments: object) -> Iterator[tuple[str, Any]]:
        """Each item that a hook's implementations return, after the package that it came from."""
        try:
            results = getattr(self.hook, hook)(**arguments)
        except PLUGIN_FAILURES as error:
            self.report(_Offered.origin, f"run {hook}", error)
            return
        for items in results:
            yield from ((getattr(items, "origin", _Offered.origin), item) for item in items)

    def _guarded(self, plugin: object, origin: str) -> SimpleNamespace:
        """The plugin's hooks, such that an error in one does not stop other plugins' hooks."""
        hooks = {}
        for name in dir(plugin):
            if (options := self.parse_hookimpl_opts(plugin, name)) is not None:
                hook = getattr(plugin, name)
                is_wrapper = options.get("wrapper") or options.get("hookwrapper")
                hooks[name] = hook if is_wrapper else self._guard(hook, origin)
        return SimpleNamespace(**hooks)

    def _guard(self, hook: Callable[..., Any], origin: str) -> Callable[..., _Offered]:
        @wraps(hook)
        def guarded(*arguments: object) -> _Offered:
            try:
                result = hook(*arguments) or ()
                offered = _Offered(result.items() if isinstance(result, Mapping) else result)
            except PLUGIN_FAILURES as error:
                self.report(origin, f"run {hook.__name__}", error)
                offered = _Offered()
            offered.origin = origin
            return offered

        return guarded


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
    return ((origin.lower().replace("_", "-"), target) for origin, target in found)

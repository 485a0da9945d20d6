"""The operators that installed plugins add to the language."""

import re
import sys
from collections.abc import Collection, Mapping
from functools import lru_cache

from kbqa.forms.tree import Operator
from kbqa.plugin_manager import PluginManager


def installed_operators(built_in: Collection[str]) -> Mapping[str, type[Operator]]:
    """By name. A plugin cannot take over a name, as the text of a form never changes meaning."""
    return _found(tuple(built_in), tuple(sys.path))


@lru_cache(1)
def _found(built_in: tuple[str, ...], _search_path: tuple[str, ...]) -> dict[str, type[Operator]]:
    manager, taken = PluginManager(), {name.upper(): "kbqa" for name in built_in}
    found: dict[str, type[Operator]] = {}
    for origin, offered in manager.offers("kbqa_operators"):
        try:
            name = _name_of(offered)
            if name in taken:
                found.pop(name, None)
                raise ValueError(f"{taken[name]} has {name} too. Rename or uninstall one.")
        except ValueError as error:
            manager.report(origin, "add an operator", error)
        else:
            found[name], taken[name] = offered, origin
    return found


def _name_of(offered: object) -> str:
    if not (isinstance(offered, type) and issubclass(offered, Operator)):
        raise ValueError(f"{offered!r} must be a subclass of kbqa.forms.Operator.")
    name = getattr(offered, "operator", "")
    if not re.fullmatch("[A-Z][A-Z0-9_]*", name):
        raise ValueError(f"{offered.__name__} needs an `operator`, a name in capitals.")
    return name

"""What identifies a component's behaviour, for cache keys."""

import sys
from collections.abc import Mapping
from functools import cache, partial
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import grimp
from pydantic import BaseModel

from kbqa.cache import digest
from kbqa.config.parts import Part
from kbqa.config.secrets import is_secret
from kbqa.interfaces import Environment
from kbqa.interfaces.models import is_trained

# Raise it when a change to the core alters what any stage stores.
STAGE_FORMAT = 1

_FOREIGN = ("kbqa", "abc", "builtins", "typing")


def identity(
    value: object, env: Environment, *, training: bool = False, absorbed: bool = False
) -> Any:
    """A JSON-like picture of options, with content in place of paths and code.

    At inference, a trained part has absorbed the files it learnt from: they need not exist, and
    the caller adds the digest of its weights.
    """
    if isinstance(value, Part):
        trained = not training and is_trained(value.component)
        live = value.options.inference_only
        options = {
            key: identity(
                option, env, training=training, absorbed=absorbed or (trained and key not in live)
            )
            for key, option in value.options
            if not (training and key in live) and not is_secret(key, option)
        }
        component = value.component
        inputs = "" if absorbed else env.build(value).fingerprint()
        source = source_digest(component)
        return [component.kind, component.__qualname__, component.version, source, inputs, options]
    inner = partial(identity, env=env, training=training, absorbed=absorbed)
    if isinstance(value, BaseModel | Mapping):
        return {str(k): inner(item) for k, item in dict(value).items() if not is_secret(k, item)}
    if isinstance(value, list | tuple):
        return [inner(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if isinstance(value, Path):
        return None if absorbed else env.cache.content_digest(value)
    # A default of 4 is 4.0 once the spec has been written out and read by another process.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def source_digest(component: type) -> str:
    """Covers the modules of the class and its bases, and all they import from their package."""
    files: set[Path] = set()
    for name in {base.__module__ for base in component.__mro__}:
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name.partition(".")[0] not in _FOREIGN:
            files |= {Path(file), *_imported_files(name, Path(file))}
    return digest(sorted(digest(file.read_bytes()) for file in files))


def _imported_files(module: str, file: Path) -> list[Path]:
    if file.suffix != ".py":
        return []
    if not sys.modules[module].__package__:
        return _imported_neighbours(file)
    package = file.parents[module.count(".") - (file.name != "__init__.py")]
    graph, files = _import_graph(package)
    # grimp does not look into a folder that has no __init__.py. Every file counts then.
    names = graph.find_upstream_modules(module) if files.keys() <= graph.modules else files
    return [files[name] for name in names if name in files]


@cache
def _import_graph(package: Path) -> tuple[grimp.ImportGraph, dict[str, Path]]:
    """With the file of each module. It is read once a process, as the modules are."""
    files = {}
    for file in package.rglob("*.py"):
        parts = file.relative_to(package.parent).with_suffix("").parts
        files[".".join(parts).removesuffix(".__init__")] = file
    return grimp.build_graph(package.name, cache_dir=None), files


def _imported_neighbours(file: Path) -> list[Path]:
    """A file that is in no package has its folder for one, unless it is installed."""
    if file.parent.name in ("site-packages", "dist-packages"):
        return []
    folders = [path.name for path in file.parent.iterdir() if path.is_dir()]
    finder = ModuleFinder([str(file.parent)], excludes=folders)
    finder.run_script(str(file))
    return [Path(path) for found in finder.modules.values() if (path := vars(found)["__file__"])]

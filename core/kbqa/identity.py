"""What identifies a component's behaviour, for cache keys."""

import ast
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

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
        source = source_digest(component, env)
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
    return value


def source_digest(component: type, env: Environment) -> str:
    """Covers the modules of the class and its bases, and all they import from their package."""
    sources: dict[Path, str] = {}
    for base in component.__mro__:
        file = getattr(sys.modules.get(base.__module__), "__file__", None)
        if not file or base.__module__.partition(".")[0] in _FOREIGN:
            continue
        path = Path(file)
        root = path.parents[base.__module__.count(".") + (path.name == "__init__.py")]
        pending = [path]
        while pending:
            if (path := pending.pop()) not in sources:
                scan = partial(_scan, path, root)
                sources[path], imported = env.shared(f"source of {path}", scan)
                pending += imported
    return digest(sorted(sources.values()))


def _scan(path: Path, root: Path) -> tuple[str, list[Path]]:
    source = path.read_bytes()
    if path.suffix != ".py":
        return digest(source), []
    inside = path.relative_to(root).parts[:-1]
    installed = root.name in ("site-packages", "dist-packages")
    files = []
    for name in _imports(source, inside):
        own = name[:1] == inside[:1] if inside or installed else True
        if name and own and name[0] not in _FOREIGN:
            stem = root.joinpath(*name)
            files += [f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()]
    return digest(source), files


@lru_cache(maxsize=1024)
def _imports(source: bytes, package: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Training on many graphs asks this of the same files for each."""
    return list(_imported_names(ast.parse(source), package))


def _imported_names(module: ast.Module, package: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else ()
            name = (*start, *(node.module.split(".") if node.module else ()))
            yield name
            yield from ((*name, alias.name) for alias in node.names)

"""What a run was made with, and what has changed since."""

from collections.abc import Iterator, Mapping
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from kbqa.answering.system import System
from kbqa.config.parts import Part, parts_in
from kbqa.errors import some
from kbqa.identity import source_digest

_FILES = ("train", "dev", "test", "ontology", "facc1")


def _plugin(part: Part[Any], system: System) -> dict[str, Any]:
    """One that is loaded from a file has no package."""
    entries = system.registry.named(part.component.kind, part.name)
    package = entries[0].origin if entries else None
    try:
        release = version(package) if package else None
    except PackageNotFoundError:
        release = None
    source = source_digest(part.component)
    return {"use": part.name, "package": package, "version": release, "source": source}


def provenance(system: System) -> dict[str, Any]:
    env, parts = system.env, dict(parts_in(system.spec))
    paths: dict[str, Path | None] = {name: getattr(env.data, name) for name in _FILES}
    files = {name: env.cache.content_digest(p) for name, p in paths.items() if p and p.exists()}
    revisions = (env.build(part).pretrained_revisions() for part in parts.values())
    graph = {} if env.kb.is_unpinned else {"graph": env.kb.fingerprint()}
    return {
        "plugins": {place: _plugin(part, system) for place, part in parts.items()},
        "data": graph | files,
        "pretrained": {name: revision for each in revisions for name, revision in each.items()},
    }


def differences(then: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """What is absent now, or was swapped on purpose, is no difference."""
    changed: dict[str, list[str]] = {}
    for place, plugin in now["plugins"].items():
        old = then["plugins"].get(place)
        if old and old["use"] == plugin["use"] and old != plugin and not place.startswith("train."):
            what = "the source has changed"
            if old["version"] != plugin["version"]:
                what = f"{old['package']} was at {old['version']}, and is at {plugin['version']}"
            changed.setdefault(what, []).append(plugin["use"])
    yield from (f"{what}, for {some(names)}" for what, names in changed.items())
    if data := [name for name, now in now["data"].items() if then["data"].get(name, now) != now]:
        yield f"the data differs ({', '.join(data)})"
    for name, revision in now["pretrained"].items():
        if revision and (old := then["pretrained"].get(name)) and old != revision:
            yield f"{name} was at revision {old}, and is at {revision}"

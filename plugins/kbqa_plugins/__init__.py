"""The built-in components. They load through the same hooks as any other plugin."""

from functools import cache
from pathlib import Path

import yaml

from kbqa.hooks import Registration, hookimpl

__all__: list[str] = []

_PACKAGE = Path(__file__).parent


@cache
def _registrations() -> list[Registration]:
    in_wheel = _PACKAGE / "registry.yaml"
    path = in_wheel if in_wheel.exists() else _PACKAGE.parents[1] / "registry.yaml"
    return [Registration(**entry) for entry in yaml.load(path.read_bytes(), yaml.CSafeLoader)]


@hookimpl
def kbqa_components() -> list[Registration]:
    return _registrations()


@hookimpl
def kbqa_datasets() -> dict[str, Path]:
    return {"demo": _PACKAGE / "demo"}

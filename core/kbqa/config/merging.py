"""Lays one block of settings over another: a spec over its base, and `--set` over both."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from kbqa.config.document import MAX_DEPTH, Node, parse_yaml
from kbqa.errors import InputError

Overrides = Mapping[str, Any] | Iterable[str]


def merged(base: Node | None, change: Node) -> Node:
    """Blocks merge key by key, but one that names another `use` starts afresh."""
    if base is None or not isinstance(change.value, dict):
        return change
    if isinstance(base.value, str):
        base = Node({"use": base}, base.place)
    before, after = base.get("use"), change.get("use")
    if not isinstance(base.value, dict) or (before and after and before.value != after.value):
        return change
    items = {key: merged(base.get(key), node) for key, node in change.value.items()}
    return Node(base.value | items, base.place)


def nested(settings: Iterable[tuple[str, Node]]) -> Node:
    """One block from values whose keys are dotted."""
    result = Node({}, "")
    for dotted, node in settings:
        keys = dotted.strip().split(".")
        if not all(keys) or len(keys) > MAX_DEPTH:
            raise InputError(f"{node.place}: '{dotted:.80}' is not a key. Write it as a.b.c.")
        for key in reversed(keys):
            node = Node({key: node}, node.place)
        result = merged(result, node)
    return result


def _overrides(given: Overrides) -> Iterable[tuple[str, Node]]:
    if isinstance(given, Mapping):
        yield from ((key, Node.of(value, "overrides")) for key, value in given.items())
        return
    for assignment in [given] if isinstance(given, str) else given:
        key, equals, value = assignment.partition("=")
        # What follows a colon or a space was meant as the value, and may be secret.
        name, *mistaken = re.split(r":|\s+(?=\S)", key.strip(), maxsplit=1)
        if not equals or (mistaken and "/" in key):
            raise InputError(f"--set {name}: write it as key=value, such as seed=7.")
        yield key, parse_yaml(value, "--set")


def overriding(given: Overrides) -> Node:
    return nested(_overrides(given))

"""Finds the secrets among a component's options: by their type, or else by their name."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, Secret, SecretBytes, SecretStr

from kbqa.redaction import is_secret_name

WITH_SECRETS = {"secrets": True}
"""The context for a dump that another process builds the same system from."""

_WRAPPERS = (Secret, SecretStr, SecretBytes)


def is_secret(name: object, value: object) -> bool:
    is_text = isinstance(value, str) and bool(value)
    return isinstance(value, _WRAPPERS) or (is_text and is_secret_name(name))


def _revealed(value: Any) -> Any:
    plain = value.get_secret_value() if isinstance(value, _WRAPPERS) else value
    return plain.decode() if isinstance(plain, bytes) else plain


def _entries(value: object) -> dict[str, object]:
    if isinstance(value, BaseModel):
        aliases = {name: field.alias for name, field in type(value).model_fields.items()}
        return {aliases.get(name) or name: item for name, item in value}
    if isinstance(value, Mapping):
        return {str(key): item for key, item in value.items()}
    if isinstance(value, list | tuple):
        return {str(number): item for number, item in enumerate(value)}
    return {}


def secrets_in(options: object, *place: str) -> Iterator[tuple[str, str]]:
    """The dotted place and the text of each. A nested component is not looked into."""
    for name, item in _entries(options).items():
        if is_secret(name, item):
            yield ".".join((*place, name)), str(_revealed(item))
        else:
            yield from secrets_in(item, *place, name)


def dumped(options: BaseModel, *, secrets: bool = False, **how: Any) -> dict[str, Any]:
    """The options as JSON, with the real values of the secrets or else without their keys."""

    def adjusted(value: object, dump: Any) -> Any:
        if not (entries := _entries(value)) or not isinstance(dump, dict | list):
            return dump
        kept = {}
        for name, inner in _entries(dump).items():
            if not is_secret(name, item := entries.get(name)):
                kept[name] = adjusted(item, inner)
            elif secrets:
                kept[name] = _revealed(item)
        return kept if isinstance(dump, dict) else list(kept.values())

    context = WITH_SECRETS if secrets else None
    dump = options.model_dump(mode="json", by_alias=True, context=context, **how)
    return dict(adjusted(options, dump))

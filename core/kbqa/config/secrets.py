"""Finds the secrets among a component's options: by their type or name, and inside URLs."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import AnyUrl, BaseModel, Secret, SecretBytes, SecretStr

from kbqa.redaction import is_secret_name, remember, remember_url, without_secrets

WITH_SECRETS = {"secrets": True}
"""The context for a dump that another process builds the same system from."""

_WRAPPERS = (Secret, SecretStr, SecretBytes)
# By its name, as an IRI such as a namespace looks the same and must be stored as it is.
_URL_NAME = re.compile(r"(.*_)?(url|endpoint|proxy)", re.I)


def is_secret(name: object, value: object) -> bool:
    is_text = isinstance(value, str) and bool(value)
    return isinstance(value, _WRAPPERS) or (is_text and is_secret_name(name))


def _holds_secret(name: str, value: object) -> bool:
    """Whether it is a URL with a login or a key."""
    is_url = isinstance(value, AnyUrl) or (isinstance(value, str) and _URL_NAME.fullmatch(name))
    return bool(is_url) and without_secrets(str(value)) != str(value)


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
        if is_secret(name, item) or _holds_secret(name, item):
            yield ".".join((*place, name)), str(_revealed(item))
        else:
            yield from secrets_in(item, *place, name)


def remember_secrets(options: object) -> None:
    for name, item in _entries(options).items():
        if is_secret(name, item):
            remember(str(_revealed(item)))
        elif _holds_secret(name, item):
            remember_url(str(item))
        else:
            remember_secrets(item)


def dumped(options: BaseModel, *, secrets: bool = False, **how: Any) -> dict[str, Any]:
    """The options as JSON. Without `secrets`, those are left out, or are hidden in their URL."""

    def adjusted(value: object, dump: Any) -> Any:
        if not (entries := _entries(value)) or not isinstance(dump, dict | list):
            return dump
        kept = {}
        for name, inner in _entries(dump).items():
            if is_secret(name, item := entries.get(name)):
                if secrets:
                    kept[name] = _revealed(item)
            elif _holds_secret(name, item) and not secrets:
                kept[name] = without_secrets(str(item))
            else:
                kept[name] = adjusted(item, inner)
        return kept if isinstance(dump, dict) else list(kept.values())

    context = WITH_SECRETS if secrets else None
    dump = options.model_dump(mode="json", by_alias=True, context=context, **how)
    return dict(adjusted(options, dump))


def how_to_give(key: str) -> str:
    """What a stored file says in place of the secret at this dotted key."""
    if key == "kb.url":
        return f"{key} has a secret, which is not stored. Give the whole URL with --kb."
    return f"{key} is secret, and not stored. Give it with --set {key}=..."

"""Describes the installed components."""

from dataclasses import dataclass
from typing import Any

from kbqa.config.secrets import is_secret
from kbqa.discovery.registry import Registry, clash_message
from kbqa.errors import InputError, suggest
from kbqa.redaction import HIDDEN


@dataclass(frozen=True)
class ComponentInfo:
    """`options` maps each name to its `default` and `description`. `error` says why it fails."""

    kind: str
    name: str
    origin: str
    summary: str
    options: dict[str, dict[str, Any]]
    error: str = ""


def plugins(name: str | None = None) -> list[ComponentInfo]:
    """The installed components, or those with one name or of one kind."""
    registry, found = Registry(), []
    for entry in registry.entries:
        kind, own_name = entry.registration.kind, entry.registration.name
        if name not in (None, kind, own_name, f"{entry.origin}/{own_name}"):
            continue
        options, summary, error = {}, entry.registration.summary, ""
        try:
            component = entry.load()
            summary = summary or (component.__doc__ or "").strip().partition("\n")[0]
            for key, field in component.Options.model_fields.items():
                default = (
                    {}
                    if field.is_required()
                    else {"default": field.get_default(call_default_factory=True)}
                )
                if is_secret(key, default.get("default")):
                    default = {"default": HIDDEN}
                options[key] = default | {"description": field.description or ""}
        except InputError as failure:
            error = str(failure)
        namesakes = [e for e in registry.of_kind(kind) if e.registration.name == own_name]
        error = error or (clash_message(namesakes) if len(namesakes) > 1 else "")
        found.append(ComponentInfo(kind, own_name, entry.origin, summary, options, error))
    if name and not found:
        names = {entry.registration.name for entry in registry.entries}
        raise InputError(f"no component named '{name}'. {suggest(name, names)}")
    return found

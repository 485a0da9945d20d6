"""The JSON Schema of specs, for editors."""

from typing import Any

from pydantic import BaseModel

from kbqa import console
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError
from kbqa.interfaces import KINDS
from kbqa.spec.model import Spec

_TEXT = {"type": "string"}


def spec_schema(registry: Registry) -> dict[str, Any]:
    """Covers the installed components. No key is required, as a spec may extend another."""
    definitions: dict[str, Any] = {}

    def described(model: type[BaseModel], scope: str) -> dict[str, Any]:
        schema: dict[str, Any] = _linked(
            model.model_json_schema(ref_template=f"#/$defs/{scope}.{{model}}")
        )
        definitions.update((f"{scope}.{k}", v) for k, v in schema.pop("$defs", {}).items())
        return schema

    for kind in KINDS:
        names, cases = [], []
        for number, entry in enumerate(registry.of_kind(kind)):
            try:
                options = described(entry.load().Options, f"{kind}{number}")
            except InputError as error:
                console.warn(str(error))
                continue
            name = entry.registration.name
            options["properties"]["use"] = _TEXT
            names += [name, f"{entry.origin}/{name}"]
            chosen = {"properties": {"use": {"enum": names[-2:]}}, "required": ["use"]}
            cases.append({"if": chosen, "then": options})
        use = {"anyOf": [{"enum": names}, _TEXT | {"pattern": r"\.py:\w+$"}]}
        block = {"type": "object", "properties": {"use": use}, "allOf": cases or [{}]}
        definitions[kind] = {"anyOf": [use, block]}

    root = described(Spec, "spec")
    root["properties"]["extends"] = _TEXT | {"description": "The spec that this one changes."}
    root["properties"]["data"] = {"anyOf": [_TEXT, root["properties"]["data"]]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}


def _linked(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_linked(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    linked = {
        key: _linked(value)
        for key, value in schema.items()
        if key != "required" or not isinstance(value, list)
    }
    if kind := linked.pop("component-kind", None):
        linked["$ref"] = f"#/$defs/{kind}"
    return linked

"""The `kb` block of a spec: from a file name or a URL, and from a schema.yaml."""

from dataclasses import replace
from pathlib import Path

from kbqa.config.document import Node
from kbqa.config.merging import merged
from kbqa.data.schema_file import schema_document
from kbqa.discovery.registry import Registry
from kbqa.files import PathLike
from kbqa.interfaces import KnowledgeBase
from kbqa.spec import defaults


def _backend(name: Node, registry: Registry) -> type[KnowledgeBase]:
    found = registry.choose("kb", str(name.value))[1]
    assert issubclass(found, KnowledgeBase)
    return found


def _known_to(name: Node, block: Node, registry: Registry) -> dict[str, Node]:
    known = _backend(name, registry).Options.model_fields
    return {key: node for key, node in block.value.items() if key in known}


def kb_block(location: PathLike, registry: Registry, before: Node | None = None) -> Node:
    """For the backend that recognises the location. It keeps what it knows of `before`."""
    name = Node(registry.recognising("kb", str(location)) or defaults.KB, "--kb")
    kept = _known_to(name, before, registry) if before and isinstance(before.value, dict) else {}
    option = _backend(name, registry).location_option
    return Node(kept | {"use": name, option: Node(str(location), "--kb")}, "--kb")


def with_graph_settings(document: Node, ontology: Path | None, registry: Registry) -> Node:
    """Adds the `kb` block of a schema.yaml. What the document says itself takes precedence."""
    stored = schema_document(ontology).get("kb") if ontology and ontology.is_file() else None
    own = merged(document.get("kb"), Node({}, "kb"))
    if stored is None or not isinstance(stored.value, dict):
        return document
    said = {key: node for key, node in own.value.items() if node.value not in (None, {})}
    default = Node(defaults.KB, own.place)
    backend = said.get("use", default)
    if backend.value == default.value and _backend(default, registry).location_option not in said:
        backend = stored.get("use") or default
        said = _known_to(backend, replace(own, value=said), registry)
    block = _known_to(backend, stored, registry) | said | {"use": backend}
    return replace(document, value=document.value | {"kb": Node(block, own.place)})

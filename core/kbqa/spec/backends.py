"""The `kb` block of a spec: from a file name or a URL, and from a schema.yaml."""

import os
import re
from dataclasses import replace
from pathlib import Path

from kbqa.config.document import Node
from kbqa.config.merging import merged
from kbqa.config.options import locate
from kbqa.data.schema_file import schema_document
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError
from kbqa.files import PathLike
from kbqa.interfaces import KnowledgeBase
from kbqa.redaction import is_secret_name, remember_url, split_login, without_secrets
from kbqa.spec import defaults

# A scheme, however it is spelt; a port; a login; or a query.
_LIKE_A_URL = re.compile(r"^\s*[\w+.;-]{2,}(:/|//|:\d+/)|:.*@|\?.+=")


def is_like_a_url(location: PathLike) -> bool:
    """Also a mistyped one, whose secrets no message may repeat."""
    return bool(_LIKE_A_URL.search(str(location))) and not os.path.lexists(location)


def _backend(name: Node, registry: Registry) -> type[KnowledgeBase]:
    found = registry.choose("kb", str(name.value))[1]
    assert issubclass(found, KnowledgeBase)
    return found


def _known_to(name: Node, block: Node, registry: Registry) -> dict[str, Node]:
    known = _backend(name, registry).Options.model_fields
    return {key: node for key, node in block.value.items() if key in known}


def _address(url: object) -> str:
    return split_login(str(url))[0].partition("?")[0]


def kb_block(location: PathLike, registry: Registry, before: Node | None = None) -> Node:
    """For the backend that recognises the location. It keeps what it knows of `before`."""
    recognised = registry.recognising("kb", str(location))
    if is_like_a_url(location):
        remember_url(str(location))
        if not recognised:
            raise InputError(
                f"{without_secrets(str(location))}: no such file, and no URL that kbqa can open. "
                "An endpoint's URL starts with http:// or https://, and a database's with "
                "postgresql://."
            )
    name = Node(recognised or defaults.KB, "--kb")
    kept = _known_to(name, before, registry) if before and isinstance(before.value, dict) else {}
    backend = _backend(name, registry)
    fields, option = backend.Options.model_fields, backend.location_option
    if backend.url_option:
        other = backend.url_option
        if is_like_a_url(location):
            option, other = other, option
        if other in kept:
            kept[other] = Node(None, "--kb")
    if option in kept and _address(kept[option].value) != _address(location):
        # One server's secrets are not for another. Null, as this block is laid over `before`.
        secrets = (key for key in kept if is_secret_name(key) and fields[key].default is None)
        kept |= dict.fromkeys(secrets, Node(None, "--kb"))
    return Node(kept | {"use": name, option: Node(str(location), "--kb")}, "--kb")


def _with_kb(document: Node, block: dict[str, Node], place: str) -> Node:
    return replace(document, value=document.value | {"kb": Node(block, place)})


def with_known_keys(document: Node, registry: Registry) -> Node:
    """Without the keys under `kb` that the default backend lacks, if that is the one chosen."""
    own = document.get("kb")
    if (
        not (own and isinstance(own.value, dict))
        or own.plain().get("use", defaults.KB) != defaults.KB
    ):
        return document
    name = Node(defaults.KB, own.place)
    return _with_kb(document, _known_to(name, own, registry) | {"use": name}, own.place)


def taken_over(block: dict[str, Node], name: Node, registry: Registry) -> dict[str, Node]:
    """Without the default backend's own keys. One that neither knows stays, to be refused."""
    default, chosen = (
        _backend(n, registry).Options.model_fields for n in (Node(defaults.KB, ""), name)
    )
    return {key: node for key, node in block.items() if key in chosen or key not in default}


def _for_its_file(document: Node, graph: Path | None, registry: Registry) -> Node:
    """The default backend gives way to one that recognises the file, such as a database."""
    own = merged(document.get("kb"), Node({}, "kb"))
    use, path = own.get("use"), own.get("path")
    file = locate(path.value, Path(path.value)) if path and isinstance(path.value, str) else graph
    if file is None or not isinstance(own.value, dict) or (use and use.value != defaults.KB):
        return document
    name = Node(registry.recognising("kb", str(file)) or defaults.KB, own.place)
    if name.value == defaults.KB:
        return document
    return _with_kb(document, taken_over(own.value, name, registry) | {"use": name}, own.place)


def with_graph_settings(
    document: Node, ontology: Path | None, registry: Registry, graph: Path | None = None
) -> Node:
    """Adds the `kb` block of a schema.yaml. What the document says itself takes precedence.

    `graph` is the file that the data folder holds.
    """
    stored = schema_document(ontology).get("kb") if ontology and ontology.is_file() else None
    if stored is None or not isinstance(stored.value, dict):
        return _for_its_file(document, graph, registry)
    document = _for_its_file(document, None if stored.get("use") else graph, registry)
    own = merged(document.get("kb"), Node({}, "kb"))
    said = {key: node for key, node in own.value.items() if node.value not in (None, {})}
    default = Node(defaults.KB, own.place)
    backend = said.get("use", default)
    if backend.value == default.value and _backend(default, registry).location_option not in said:
        backend = stored.get("use") or default
        said = taken_over(said, backend, registry)
    chosen = _backend(backend, registry)
    places = {chosen.location_option, chosen.url_option}
    kept = _known_to(backend, stored, registry)
    if not places.isdisjoint(said):
        kept = {key: node for key, node in kept.items() if key not in places}
    return _with_kb(document, kept | said | {"use": backend}, own.place)

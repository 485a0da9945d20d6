"""Builds a spec from its file, the files that it extends, and overrides."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kbqa.datafiles import ontology_in
from kbqa.document import MAX_DEPTH, Node, parse_yaml, read_yaml
from kbqa.errors import InputError, suggest
from kbqa.options import settings_in
from kbqa.registry import Registry
from kbqa.schema_file import schema_document
from kbqa.spec.model import Spec

PathLike = str | os.PathLike[str]
Overrides = Mapping[str, Any] | Iterable[str]

MAX_EXTENDS = 20


def bundled_specs() -> Path:
    """Beside the package in a wheel; at the repository's root in an editable install."""
    package = Path(__file__).parents[1]
    return package / "specs" if (package / "specs").is_dir() else package.parents[1] / "specs"


def find_spec(name: PathLike, folder: Path = Path(), within: str = "") -> Path:
    """A file, or else the bundled spec of that name, with or without `specs/` and `.yaml`."""
    path = folder / Path(name).expanduser()
    if path.is_file():
        return path
    short = Path(name).as_posix().removeprefix("specs/").removesuffix(".yaml")
    short, root = short.removeprefix(f"{within}/"), bundled_specs() / within
    bundled = {p.relative_to(root).with_suffix("").as_posix(): p for p in root.rglob("*.yaml")}
    if short not in bundled:
        raise InputError(f"{path}: no such file or bundled spec. {suggest(short, bundled)}")
    return bundled[short]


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


def _with_data_block(document: Node) -> Node:
    data = document.get("data")
    if data is None or isinstance(data.value, dict):
        return document
    return replace(document, value=document.value | {"data": Node({"folder": data}, data.place)})


def _extended(base: Node, change: Node) -> Node:
    data = change.get("data")
    if data is not None and not isinstance(data.value, dict):
        base = replace(base, value={k: v for k, v in base.value.items() if k != "data"})
    return merged(base, _with_data_block(change))


def _read_extending(path: Path, seen: tuple[Path, ...] = ()) -> Node:
    document = read_yaml(path)
    parent = document.value.pop("extends", None)
    if parent is None:
        return _with_data_block(document)
    try:
        parent_path = find_spec(str(parent.value), path.parent)
    except InputError as error:
        raise InputError(f"{parent.place}: extends: {error}") from None
    seen = (*seen, path.resolve())
    if parent_path.resolve() in seen or len(seen) > MAX_EXTENDS:
        raise InputError(
            f"{parent.place}: extends: the specs extend each other in a circle, or past the "
            f"limit of {MAX_EXTENDS}. Remove one `extends`."
        )
    return replace(_extended(_read_extending(parent_path, seen), document), place=str(path))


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
        if not equals:
            raise InputError(f"--set {assignment}: write it as key=value, such as seed=7.")
        yield key, parse_yaml(value, "--set")


def overriding(given: Overrides) -> Node:
    return nested(_overrides(given))


def kb_block(location: PathLike) -> dict[str, str]:
    """The `kb` block for a file or a URL."""
    if str(location).lower().startswith(("http://", "https://")):
        return {"use": "sparql", "url": str(location)}
    return {"use": "embedded", "path": str(location)}


def _known_to(backend: Node, block: Node, registry: Registry) -> dict[str, Node]:
    known = registry.choose("kb", str(backend.value))[1].Options.model_fields
    return {key: node for key, node in block.value.items() if key in known}


def with_graph_settings(document: Node, ontology: Path | None, registry: Registry) -> Node:
    """Adds the `kb` block of a schema.yaml. What the document says itself takes precedence."""
    stored = schema_document(ontology).get("kb") if ontology and ontology.is_file() else None
    own = merged(document.get("kb"), Node({}, "kb"))
    if stored is None or not isinstance(stored.value, dict):
        return document
    said = {key: node for key, node in own.value.items() if node.value not in (None, {})}
    default = Node("embedded", own.place)
    backend = said.get("use", default)
    if backend.value == default.value and "path" not in said:
        backend = stored.get("use") or default
        said = _known_to(backend, replace(own, value=said), registry)
    block = _known_to(backend, stored, registry) | said | {"use": backend}
    return replace(document, value=document.value | {"kb": Node(block, own.place)})


@dataclass(frozen=True)
class SpecSource:
    """A spec before validation, which still knows the file and line of each value."""

    document: Node
    registry: Registry

    @classmethod
    def read(cls, name: PathLike, registry: Registry | None = None) -> "SpecSource":
        return cls(_read_extending(find_spec(name)), registry or Registry())

    def changed(self, change: Node) -> "SpecSource":
        return replace(self, document=_extended(self.document, change))

    def overridden(
        self, data: PathLike | None = None, kb: PathLike | None = None, overrides: Overrides = ()
    ) -> "SpecSource":
        source = self
        if data is not None:
            source = source.changed(Node.of({"data": os.fspath(data)}, "--data"))
        if kb is not None:
            source = source._with_kb(kb)
        return source.changed(overriding(overrides))

    def _with_kb(self, location: PathLike) -> "SpecSource":
        """Options that both backends know survive the change of backend."""
        block = Node.of(kb_block(location), "--kb")
        before = self.document.get("kb")
        if before and isinstance(before.value, dict):
            kept = _known_to(block.value["use"], before, self.registry)
            block = replace(block, value=kept | block.value)
        return self.changed(Node({"kb": block}, "--kb"))

    def validated(self, *, check_files: bool = True) -> Spec:
        context = {"registry": self.registry}
        spec = self.document.validated(Spec, context)
        ontology, folder = spec.data.ontology, spec.data.folder
        if folder and not ontology:
            ontology = ontology_in(self.registry.datasets.get(folder, Path(folder)))
        if ontology and ontology.is_file():
            document = with_graph_settings(self.document, ontology, self.registry)
            spec = document.validated(Spec, context)
        problems = list(spec.misfits())
        if check_files:
            problems += [
                (place, f"{value} does not exist. Check the path.")
                for place, value in settings_in(spec)
                if isinstance(value, Path) and not value.exists()
            ]
        problems += [("", reason) for reason in self.registry.objections(spec)]
        if problems:
            lines = (
                self.document.problem(place.split(".") if place else (), reason)
                for place, reason in problems
            )
            raise InputError("\n".join(lines))
        return spec


def load_spec(
    name: PathLike,
    *,
    data: PathLike | None = None,
    kb: PathLike | None = None,
    overrides: Overrides = (),
) -> Spec:
    """Read and validate a spec. `overrides` maps dotted keys to values, or lists `a.b=v`."""
    return SpecSource.read(name).overridden(data, kb, overrides).validated()

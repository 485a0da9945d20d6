"""Builds a spec from its file, the files that it extends, and overrides."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from kbqa.config.document import Node, read_yaml
from kbqa.config.merging import Overrides, merged, overriding
from kbqa.config.parts import settings_in
from kbqa.data.folders import graph_in, ontology_in
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError, suggest
from kbqa.files import PathLike
from kbqa.spec.backends import kb_block, with_graph_settings, with_known_keys
from kbqa.spec.migration import migrated
from kbqa.spec.model import Spec

MAX_EXTENDS = 20

_ON_THE_COMMAND = ("--data", "--kb", "--set", "overrides")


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


def _with_data_block(document: Node) -> Node:
    data = document.get("data")
    if data is None or isinstance(data.value, dict):
        return document
    return replace(document, value=document.value | {"data": Node({"folder": data}, data.place)})


def _extended(base: Node, change: Node) -> Node:
    data = change.get("data")
    if data is not None and not isinstance(data.value, dict):
        # Another folder has other files, but is read in the same way.
        before = base.get("data")
        survey = before and isinstance(before.value, dict) and before.get("survey")
        kept = {"data": Node({"survey": survey}, data.place)} if survey else {}
        base = replace(base, value={k: v for k, v in base.value.items() if k != "data"} | kept)
    return merged(base, _with_data_block(change))


def _read_extending(path: Path, seen: tuple[Path, ...] = ()) -> Node:
    document = migrated(read_yaml(path))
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
            block = kb_block(kb, self.registry, source.document.get("kb"))
            source = source.changed(Node({"kb": block}, "--kb"))
        return source.changed(overriding(overrides))

    def _has_unasked_data(self, spec: Spec) -> bool:
        """Whether a bundled data set, such as the demo, would serve another graph by default."""
        backend = spec.kb.component
        has_url = getattr(spec.kb.options, backend.url_option, None)
        option = backend.url_option if has_url else backend.location_option
        has_own_graph = spec.data.kb or getattr(spec.kb.options, option, None)
        if not has_own_graph or spec.data.folder not in self.registry.datasets:
            return False
        data, kb = self.document.get("data"), self.document.get("kb")
        folder, location = data and data.get("folder"), kb and kb.get(option)
        if folder is None or folder.place.startswith(str(bundled_specs())):
            return True
        # A file, such as a run's spec, named the data before the command changed the graph.
        is_changed = location is not None and location.place in _ON_THE_COMMAND
        return is_changed and folder.place not in _ON_THE_COMMAND

    def validated(self, *, check_files: bool = True) -> Spec:
        context = {"registry": self.registry}
        # The data may call for another backend, with other keys.
        spec = with_known_keys(self.document, self.registry).validated(Spec, context)
        if self._has_unasked_data(spec):
            own = self.overridden(overrides={"data.folder": None})
            return own.validated(check_files=check_files)
        ontology, graph, name = spec.data.ontology, spec.data.kb, spec.data.folder
        if name and (folder := self.registry.datasets.get(name, Path(name))).is_dir():
            ontology, graph = ontology or ontology_in(folder), graph or graph_in(folder)
        document = with_graph_settings(self.document, ontology, self.registry, graph)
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

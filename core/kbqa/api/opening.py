"""Opens a system to ask: a run folder's, or the bundled parser on any graph."""

import os
from pathlib import Path

from kbqa.config.merging import Overrides
from kbqa.data.folders import graph_in, ontology_in
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError
from kbqa.files import PathLike
from kbqa.pipeline.run_folder import RunFolder
from kbqa.pipeline.system import System
from kbqa.spec import defaults
from kbqa.spec.loading import SpecSource, bundled_specs


def _beside(source: SpecSource, kb: PathLike) -> SpecSource:
    """With no data folder, what belongs to a graph is looked for beside it."""
    beside = Path(kb).parent if Path(kb).exists() else None
    facc1 = beside / "facc1" if beside and (beside / "facc1").is_dir() else None
    found = {"data.ontology": beside and ontology_in(beside), "data.facc1": facc1}
    return source.overridden(
        overrides={"data.folder": None} | {k: v for k, v in found.items() if v}
    )


def _moved(source: SpecSource, kb: PathLike) -> SpecSource:
    name = (source.document.plain().get("data") or {}).get("folder")
    is_there = name is None or name in source.registry.datasets or Path(name).is_dir()
    return source if is_there else _beside(source, kb)


def _system(stored: SpecSource, source: SpecSource, weights: RunFolder | None) -> System:
    spec, first = source.validated(check_files=False), stored.validated(check_files=False)
    if weights is None:
        assert spec.train.init_from is not None
        weights = RunFolder(spec.train.init_from)
    trained = weights.trained_for(first, spec, stored.document.place)
    system = System(spec, source.registry)
    system.trained = trained
    system.env.kb.check()
    for notice in weights.manifest()["notices"]:
        system.env.notice(notice)
    return system


def _on_graph(target: str, stored: SpecSource) -> SpecSource:
    path, registry = Path(target), stored.registry
    is_data = path.is_dir() and (graph_in(path) or ontology_in(path))
    if is_data or (target in registry.datasets and not path.exists()):
        return stored.overridden(data=target)
    if not (
        path.is_file()
        or (registry.recognising("kb", target) and path.exists() != ("://" in target))
    ):
        found = "holds no run.json, kb.* or CSV file" if path.exists() else "does not exist"
        raise InputError(
            f"{target}: not a run folder or a graph: it {found}. Give a folder that `kbqa run` or "
            "`kbqa init` wrote, an RDF file, a database or a URL."
        )
    return _beside(stored, target).overridden(kb=target)


def opened(
    target: PathLike, data: PathLike | None, kb: PathLike | None, overrides: Overrides
) -> System:
    folder = RunFolder(Path(target))
    if folder.seems_to_be_one:
        folder.manifest()
        stored = folder.spec_source()
        source = _moved(stored, kb) if kb and not data else stored
        return _system(stored, source.overridden(data, kb, overrides), folder)
    stored = SpecSource.read(bundled_specs() / f"{defaults.SPEC}.yaml", Registry())
    source = _on_graph(os.fspath(target), stored).overridden(data, kb, overrides)
    return _system(stored, source, None)

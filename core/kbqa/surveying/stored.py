"""Reads a graph that has no ontology as `kbqa init` would, and keeps the survey in the cache."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from kbqa.cache import Cache, digest
from kbqa.config.document import Node
from kbqa.config.parts import Part
from kbqa.config.secrets import dumped
from kbqa.data.folders import DataFiles
from kbqa.data.schema_file import SCHEMA_FILE
from kbqa.discovery.registry import Registry
from kbqa.files import write_text
from kbqa.interfaces import Environment, KnowledgeBase
from kbqa.surveying.findings import describe, shortened
from kbqa.surveying.opening import kb_part


def surveyed(
    data: DataFiles, part: Part[KnowledgeBase], registry: Registry, cache: Cache, snapshot: str
) -> tuple[DataFiles, Part[KnowledgeBase], str]:
    """The same data and graph under a schema.yaml, and the `schema_stamp` that this is of.

    Options that differ from their defaults stay.
    """
    env = Environment(data, part, cache, snapshot=snapshot)
    env.kb.check()
    stamp = env.kb.schema_stamp()
    chosen = dumped(part.options, secrets=True, exclude_defaults=True)

    def build(folder: Path) -> None:
        with env.kb.consistent():
            found = describe(env.kb, {})
        write_text(folder / SCHEMA_FILE, shortened(found, found).as_text())

    key = digest(version("kbqa"), part.name, chosen, env.kb.fingerprint() + stamp)
    owner = env.kb.origin and digest(env.kb.origin, chosen)
    file = cache.folder("survey graph", key, build, owner=owner) / SCHEMA_FILE
    document = Node.of({"kb": {"use": part.name, **chosen}}, "kb")
    return replace(data, ontology=file), kb_part(document, file, registry), stamp

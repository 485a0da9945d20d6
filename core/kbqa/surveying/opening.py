"""Opens a graph without a spec."""

from pathlib import Path

from kbqa.cache import Cache
from kbqa.config.document import Node
from kbqa.config.merging import merged
from kbqa.config.options import Settings
from kbqa.config.parts import Part
from kbqa.data import folders
from kbqa.data.schema_file import SCHEMA_FILE, read_schema_file
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError
from kbqa.files import PathLike
from kbqa.interfaces import Environment, KnowledgeBase
from kbqa.spec.backends import kb_block, with_graph_settings


class _Graph(Settings):
    kb: Part[KnowledgeBase]


def kb_part(document: Node, ontology: Path | None, registry: Registry) -> Part[KnowledgeBase]:
    """The document's `kb` block, with what a schema.yaml adds to it."""
    document = with_graph_settings(document, ontology, registry)
    return document.validated(_Graph, {"registry": registry}).kb


def open_kb(
    location: PathLike,
    registry: Registry,
    ontology: Path | None = None,
    changes: Node | None = None,
    *,
    find_ontology: bool = True,
) -> KnowledgeBase:
    """A graph without a spec. A file's ontology is by default the one beside it.

    A data folder stands for the graph that it holds or points to.
    """
    if find_ontology and (schema := Path(location, SCHEMA_FILE)).is_file():
        if read_schema_file(schema).kb.get("use"):
            return _opened(changes or Node({}, ""), ontology or schema, registry)
        location, ontology = folders.graph_in(schema.parent) or location, ontology or schema
    block = kb_block(location, registry)
    if block.get("path"):
        path = Path(location)
        if not path.exists():
            raise InputError(f"{path}: no such file. Give an RDF file, a database or a URL.")
        ontology = ontology or (folders.ontology_in(path.parent) if find_ontology else None)
    return _opened(merged(Node({"kb": block}, "--kb"), changes or Node({}, "")), ontology, registry)


def _opened(document: Node, ontology: Path | None, registry: Registry) -> KnowledgeBase:
    part = kb_part(document, ontology, registry)
    kb = Environment(folders.DataFiles(ontology=ontology), part, Cache()).kb
    kb.check()
    return kb

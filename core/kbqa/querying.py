"""Executes forms on a graph, without a spec."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kbqa import datafiles
from kbqa.cache import Cache
from kbqa.document import Node
from kbqa.errors import FormError, InputError
from kbqa.forms import Form, parse
from kbqa.interfaces import Environment, KnowledgeBase
from kbqa.options import Part, Settings
from kbqa.registry import Registry
from kbqa.spec.loading import Overrides, PathLike, kb_block, merged, overriding, with_graph_settings


class _Graph(Settings):
    kb: Part[KnowledgeBase]


def open_kb(
    location: PathLike,
    registry: Registry,
    ontology: Path | None = None,
    overrides: Overrides = (),
    *,
    find_ontology: bool = True,
) -> KnowledgeBase:
    """A graph without a spec. A file's ontology is by default the one beside it."""
    block = kb_block(location)
    if "path" in block:
        path = Path(location)
        if not path.is_file():
            raise InputError(f"{path}: no such file. Give an RDF file, or an http(s) URL.")
        ontology = ontology or (datafiles.ontology_in(path.parent) if find_ontology else None)
    document = merged(Node.of({"kb": block}, "--kb"), overriding(overrides))
    document = with_graph_settings(document, ontology, registry)
    part = document.validated(_Graph, {"registry": registry}).kb
    kb = Environment(datafiles.DataFiles(ontology=ontology), part, Cache()).kb
    kb.check()
    return kb


def parsed_forms(texts: Sequence[tuple[str, str]], kb: KnowledgeBase) -> list[Form]:
    """Each text comes with its place. All are parsed before the graph is opened."""

    def each(convert: Any, items: Sequence[Any]) -> Iterator[Form]:
        for (place, _), item in zip(texts, items, strict=True):
            try:
                yield convert(item)
            except FormError as error:
                raise FormError(f"{place}: {error}") from None

    return list(each(kb.resolve, list(each(parse, [text for _, text in texts]))))


def query(kb: PathLike, form: str, *, overrides: Overrides = ()) -> list[str]:
    """The sorted answers of a logical form on an RDF file or an endpoint."""
    graph = open_kb(kb, Registry(), overrides=overrides)
    return list(graph.execute(parsed_forms([("the form", form)], graph)[0]))

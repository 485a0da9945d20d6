"""Streams the statements of an RDF file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph
from pyoxigraph import RdfFormat

from kbqa.errors import InputError
from kbqa.files import open_binary

_FORMATS = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
}
_HEAD_BYTES = 1 << 20
MAX_XML_ENTITY_BYTES = 10_000


def has_rdf_name(path: Path) -> bool:
    return any(suffix.lower() in _FORMATS for suffix in path.suffixes)


def rdf_format(path: Path) -> RdfFormat:
    for suffix in reversed(path.suffixes):
        if suffix.lower() in _FORMATS:
            return _FORMATS[suffix.lower()]
    raise InputError(
        f"{path}: the name does not tell the RDF format. End it in .nt, .ttl, .rdf or .nq, "
        "with .gz after that if it is gzipped."
    )


def _refuse_entity_bombs(path: Path, head: bytes) -> None:
    sizes: dict[bytes, int] = {}
    for name, _, text in re.findall(rb"<!ENTITY\s+(\S+)\s+([\"'])(.*?)\2", head, re.DOTALL):
        sizes[name] = len(text) + sum(sizes.get(n, 0) for n in re.findall(rb"&([^;&]+);", text))
        if sizes[name] > MAX_XML_ENTITY_BYTES:
            raise InputError(
                f"{path}: the XML entity '{name.decode(errors='replace')}' expands past the "
                f"limit of {MAX_XML_ENTITY_BYTES:,} bytes. Write its text out."
            )


@contextmanager
def statements(path: Path, *, lenient: bool) -> Iterator[pyoxigraph.QuadParser]:
    """A parser whose syntax errors become messages that name the line."""
    syntax = rdf_format(path)
    if syntax == RdfFormat.RDF_XML:
        with open_binary(path) as stream:
            head = stream.read(_HEAD_BYTES)
        _refuse_entity_bombs(path, head)
        if head.lstrip().lower().startswith((b"@prefix", b"@base", b"prefix", b"#")):
            syntax = RdfFormat.TURTLE  # .owl and .rdf files often hold Turtle
    with open_binary(path) as stream:
        try:
            # A fixed base keeps relative IRIs the same wherever the file lies.
            yield pyoxigraph.parse(stream, syntax, base_iri="file:///", lenient=lenient)
        except SyntaxError as error:
            place = f"{path}:{error.lineno}" if error.lineno else str(path)
            raise InputError(
                f"{place}: not valid {syntax.name}: {error.msg}. Correct it, or set "
                "kb.lenient=true if only an IRI or a language tag is at fault."
            ) from None
        except MemoryError as error:
            raise InputError(f"{path}: a term is too long to parse ({error}).") from None

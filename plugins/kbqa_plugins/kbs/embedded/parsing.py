"""Streams the statements of an RDF file."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph
from pyoxigraph import RdfFormat

from kbqa import console
from kbqa.errors import InputError
from kbqa.files import open_text, read_start

_FORMATS = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ntriples": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.N3,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".rdfs": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}
_NOT_RDF = {
    "OWL/XML": re.compile(r"[^<]*(?:<[?!][^<]*)*<(?:\w+:)?Ontology\s(?![^>]*rdf:about)"),
    "OWL's functional syntax": re.compile(r"(?:\s|#.*\n)*(?:Prefix|Ontology) *\("),
    "OWL's Manchester syntax": re.compile(r"(?:\s|#.*\n)*(?:Prefix|Ontology): "),
    "the OBO format": re.compile(r"\s*format-version:"),
}
_OTHER_SUFFIXES = (".owx", ".ofn", ".omn", ".obo")
_XML_DECLARATION = re.compile(r"<\?xml[^>]*encoding *= *[\"']([\w.-]+)[\"'][^>]*>")
# .owl and .rdf files often hold Turtle or N-Triples. The first tag of RDF/XML has a space in it.
_LIKE_TURTLE = re.compile(r"\s*(@prefix|@base|prefix|base|#|_:|<[^\s<>?!]*>)", re.I)
_N3_LOGIC = "http://www.w3.org/2000/10/swap/log#"
_HEAD_CHARACTERS = 1 << 20
MAX_XML_ENTITY_BYTES = 10_000


def has_rdf_name(path: Path) -> bool:
    return any(suffix.lower() in _FORMATS for suffix in path.suffixes)


def rdf_format(path: Path) -> RdfFormat:
    for suffix in reversed(path.suffixes):
        if suffix.lower() in _FORMATS:
            return _FORMATS[suffix.lower()]
    if path.suffix.lower() in _OTHER_SUFFIXES:
        _refuse_other_syntaxes(path, read_start(path, _HEAD_CHARACTERS))
    raise InputError(
        f"{path}: the name does not tell the format. End it in .nt, .ttl, .rdf, .nq or .jsonld, "
        "and then .gz, .bz2 or .xz if it is packed. Tables are read from SQLite, DuckDB, CSV, "
        "Parquet and Excel files."
    )


def _refuse_other_syntaxes(path: Path, head: str) -> None:
    for name, start in _NOT_RDF.items():
        if start.match(head[:20_000]):
            raise InputError(
                f"{path}: this is {name}, which is not RDF. Save it as Turtle, in Protégé or with "
                "`robot convert`."
            )


def _refuse_entity_bombs(path: Path, head: str) -> None:
    sizes: dict[str, int] = {}
    for name, _, text in re.findall(r"<!ENTITY\s+(\S+)\s+([\"'])(.*?)\2", head, re.DOTALL):
        sizes[name] = len(text.encode()) + sum(
            sizes.get(n, 0) for n in re.findall(r"&([^;&]+);", text)
        )
        if sizes[name] > MAX_XML_ENTITY_BYTES:
            raise InputError(
                f"{path}: the XML entity '{name}' expands past the limit of "
                f"{MAX_XML_ENTITY_BYTES:,} bytes. Write its text out."
            )


def _declared_encoding(declaration: re.Match[str] | None, path: Path) -> str | None:
    """XML may name its own. Those of Unicode are told from the bytes, which is surer."""
    if declaration is None or declaration[1].lower().startswith("utf"):
        return None
    try:
        "".encode(declaration[1])
    except LookupError:
        raise InputError(f"{path}: {declaration[1]} is no encoding. Save it as UTF-8.") from None
    return declaration[1]


@contextmanager
def _parser(path: Path, lenient: bool) -> Iterator[tuple[pyoxigraph.QuadParser, RdfFormat]]:
    syntax, head = rdf_format(path), read_start(path, _HEAD_CHARACTERS)
    if syntax == RdfFormat.RDF_XML:
        _refuse_other_syntaxes(path, head)
        _refuse_entity_bombs(path, head)
        if _LIKE_TURTLE.match(head):
            syntax = RdfFormat.TURTLE
    declaration = _XML_DECLARATION.match(head)
    with open_text(path, _declared_encoding(declaration, path), newline="") as source:
        source.read(declaration.end() if declaration else 0)  # the parser takes UTF-8 alone
        # A fixed base keeps relative IRIs the same wherever the file lies.
        yield pyoxigraph.parse(source, syntax, base_iri="file:///", lenient=lenient), syntax


def _leniency_helps(path: Path, error: SyntaxError) -> bool:
    if not re.search("IRI|language|subtag|code point|percent", error.msg, re.I):
        return False
    try:
        with _parser(path, lenient=True) as (parser, _):
            # Far enough to pass the fault, in a file with a statement a line.
            sum(1 for _ in itertools.islice(parser, (error.lineno or 0) + 1_000_000))
    except SyntaxError as other:
        return other.msg != error.msg
    return True


def _advice(path: Path, syntax: RdfFormat, error: SyntaxError, lenient: bool) -> str:
    if syntax == RdfFormat.JSON_LD and re.search("remote|LoadDocument", error.msg):
        return (
            "its @context is on the web, and kbqa fetches none. Put the context in the file; for "
            'schema.org, that is {"@vocab": "https://schema.org/"}.'
        )
    fault = f"not valid {syntax.name}: {error.msg.rstrip('.')}."
    if not lenient and _leniency_helps(path, error):
        return f"{fault} Correct it, or set kb.lenient=true."
    is_turtle = syntax in (RdfFormat.TURTLE, RdfFormat.N_TRIPLES, RdfFormat.N3)
    return f"{fault} Correct it{'' if is_turtle else ', or save the graph as Turtle'}."


class _N3Facts:
    """What stands in braces is part of a rule or a quotation, and is no fact."""

    def __init__(self, parser: pyoxigraph.QuadParser, path: Path) -> None:
        self._parser, self._path = parser, path

    @property
    def prefixes(self) -> dict[str, str]:
        return self._parser.prefixes

    def __iter__(self) -> Iterator[pyoxigraph.Quad]:
        formulas, has_rules = set[object](), False
        while True:
            try:
                quad = next(self._parser)
            except StopIteration:
                break
            except SyntaxError as error:
                if "variables are not allowed" not in error.msg:
                    raise
                continue
            if not isinstance(quad.graph_name, pyoxigraph.DefaultGraph):
                formulas.add(quad.graph_name)
            elif quad.predicate.value.startswith(_N3_LOGIC):
                has_rules = True
            elif formulas.isdisjoint((quad.subject, quad.object)):
                yield quad
        if has_rules or formulas:
            console.warn(f"{self._path}: N3's rules and quotations are left out.")


@contextmanager
def statements(path: Path, *, lenient: bool) -> Iterator[pyoxigraph.QuadParser | _N3Facts]:
    """A parser whose syntax errors become messages that name the line."""
    with _parser(path, lenient) as (parser, syntax):
        try:
            yield _N3Facts(parser, path) if syntax == RdfFormat.N3 else parser
        except SyntaxError as error:
            place = f"{path}:{error.lineno}" if error.lineno else str(path)
            raise InputError(f"{place}: {_advice(path, syntax, error, lenient)}") from None
        except MemoryError as error:
            raise InputError(f"{path}: a term is too long to parse ({error}).") from None

"""rdflib's trees of a query, and the terms in them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from kbqa.errors import FormError
from kbqa.forms import MAX_CHARACTERS, Comparator, Dialect, Entity, Literal
from kbqa.forms.dialect import RDF
from kbqa.forms.literals import XSD
from kbqa_plugins.common.schemas.namespaces import FREEBASE

IDS = Dialect(FREEBASE)
TYPE_PREDICATES = (FREEBASE + "type.object.type", RDF + "type")
TYPE_IDS = tuple(map(IDS.id, TYPE_PREDICATES))
COMPARATORS: dict[str, Comparator] = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_WIKIDATA = "http://www.wikidata.org/"
# Wikidata's endpoint declares its own, so queries for it, such as LC-QuAD 2's, leave them out.
_PREFIXES = {
    "xsd": XSD,
    "kbqa_xsd": "kbqa:",
    "wd": _WIKIDATA + "entity/",
    "wdt": _WIKIDATA + "prop/direct/",
    "p": _WIKIDATA + "prop/",
    "ps": _WIKIDATA + "prop/statement/",
    "pq": _WIKIDATA + "prop/qualifier/",
}
_STRING_OR_OR = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\sOR\s""")


def algebra(sparql: str) -> Any:
    from rdflib.plugins.sparql.algebra import translateQuery

    return _parsed(sparql, lambda tree: translateQuery(tree, initNs=_PREFIXES).algebra)


def syntax_tree(sparql: str) -> Any:
    """The query as it is written, with full IRIs."""
    from rdflib.plugins.sparql.algebra import translatePName, translatePrologue, traverse

    def expanded(tree: Any) -> Any:
        prologue = translatePrologue(tree[0], None, _PREFIXES)
        return traverse(tree[1], visitPost=partial(translatePName, prologue=prologue))

    return _parsed(sparql, expanded)


def _parsed(sparql: str, translate: Callable[[Any], Any]) -> Any:
    from rdflib.plugins.sparql.parser import parseQuery

    if len(sparql) > MAX_CHARACTERS:
        raise FormError(f"it passes the limit of {MAX_CHARACTERS:,} characters")
    # WebQSP writes Virtuoso's OR. Leaving literals untyped keeps rdflib from respelling them.
    sparql = _STRING_OR_OR.sub(lambda match: match[1] or " || ", sparql)
    sparql = re.sub(r'"\^\^xsd:', '"^^kbqa_xsd:', sparql).replace(f'"^^<{XSD}', '"^^<kbqa:')
    try:
        return translate(parseQuery(sparql))
    except Exception as error:  # rdflib raises plain Exception, among others
        raise FormError(f"it does not parse ({' '.join(str(error).split())[:100]})") from None


def kind(term: Any) -> str:
    """Variable, URIRef, Literal, or the name of an operator."""
    name = getattr(term, "name", None) or type(term).__name__
    return "Variable" if name == "BNode" else str(name)


def bare(term: Any) -> Any:
    """An expression, less the levels of the grammar that hold nothing else."""
    while kind(term).endswith("Expression") and term.other is None and term.op is None:
        term = term.expr
    return term


def uncast(term: Any) -> Any:
    while True:
        term = bare(term)
        if kind(term) == "Function" and str(term.iri).startswith(XSD) and len(term.expr or ()) == 1:
            term = term.expr[0]
        elif kind(term) == "Builtin_STR":
            term = term.arg
        else:
            return term


def constant(term: Any) -> Entity | Literal:
    if kind(term) == "URIRef":
        return Entity(IDS.id(str(term)))
    if kind(term) != "Literal":
        raise FormError("it compares two variables or computes a value")
    return Literal(str(term), str(term.datatype or "").replace("kbqa:", XSD), term.language or "")


def descendants(tree: Any) -> Iterator[Any]:
    yield tree
    children = tree.values() if isinstance(tree, dict) else tree
    for child in children if isinstance(tree, dict | list | tuple) else ():
        yield from descendants(child)


def parts(tree: Any, name: str) -> Iterator[Any]:
    return (part for part in descendants(tree) if isinstance(part, dict) and kind(part) == name)


def is_about_language(test: Any) -> bool:
    """`!isLiteral(?x) || lang(?x) = ...`, and nothing else."""
    names = ("Builtin_isLITERAL", "Builtin_LANG")
    return all(any(any(parts(each, name)) for name in names) for each in (test.expr, *test.other))

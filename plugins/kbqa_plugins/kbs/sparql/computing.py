"""Computes a query on an excerpt of an endpoint, as the embedded backend does on a file."""

import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pyoxigraph

from kbqa import algebra, console
from kbqa.algebra import Query, is_count, path_of, walk
from kbqa.forms import Literal
from kbqa.rdf import Dialect
from kbqa.values import Cells
from kbqa_plugins.kbs.embedded.building import build_index
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.index import GraphIndex
from kbqa_plugins.kbs.embedded.results import rows_of
from kbqa_plugins.kbs.sparql.excerpts import Excerpt, joins_values
from kbqa_plugins.kbs.sparql.fetched_facts import MEMBER_OF, Term

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def _is_beyond_servers(part: Query) -> bool:
    if isinstance(part, algebra.Aggregate) and not is_count(part):
        return part.function == "MEDIAN" or not path_of(part.measure)
    if isinstance(part, algebra.Rank):
        return part.nth
    return isinstance(
        part, algebra.Calculate | algebra.Groups | algebra.Reach | algebra.Apply | algebra.Compare
    )


def needs_excerpt(query: Query) -> bool:
    """Whether no server can be relied on for it."""
    return any(map(_is_beyond_servers, walk(query)))


def _is_difference(part: Query) -> bool:
    return isinstance(part, algebra.Combine) and part.operation == "difference"


def misleads_virtuoso(query: Query) -> bool:
    """It may give wrong rows, and no error, for a MINUS that holds a ranking or another MINUS."""
    outer = filter(_is_difference, walk(query))
    inner = (each for part in outer for each in walk(part) if each is not part)
    return any(_is_difference(each) or isinstance(each, algebra.Rank) for each in inner)


def _takes_subquery(part: Query) -> bool:
    return _is_difference(part) or (isinstance(part, algebra.Aggregate) and not is_count(part))


def prefers_excerpt(query: Query, dialect: Dialect) -> bool:
    """Whether a server now and then gets it wrong.

    Its doubles leave noise in a sum, and Virtuoso mishandles some subqueries inside others.
    """
    return any(map(_takes_subquery, walk(query))) or joins_values(query, dialect)


def _written(term: Term) -> str:
    """In N-Triples. A blank node's id stands as an IRI, so that the index keeps it."""
    if not isinstance(term, Literal):
        return "<" + _NOT_IN_IRI.sub(lambda match: f"\\u{ord(match[0]):04X}", term) + ">"
    text = json.dumps(term.text, ensure_ascii=False)
    if term.language:
        return f"{text}@{term.language}"
    return f"{text}^^{_written(term.datatype)}" if term.datatype else text


def rows_in(excerpt: Excerpt, dialect: Dialect) -> list[Cells]:
    facts = [(MEMBER_OF, MEMBER_OF, MEMBER_OF), *excerpt.facts]  # An index is never empty.
    text = "".join(f"{' '.join(map(_written, fact))} .\n" for fact in facts)
    # The server has applied subclasses, subproperties and lists, and blank nodes have their ids.
    dialect = replace(
        dialect, type_predicate=MEMBER_OF, name_predicates=(), subclasses={}, includes={}
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        triples = pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_TRIPLES, lenient=True)
        with console.without_bars():
            build_index(triples, folder, folder)
        return rows_of(excerpt.query, Executor(GraphIndex(folder), dialect), dialect)

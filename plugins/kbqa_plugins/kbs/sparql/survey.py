"""Surveys a small graph behind an endpoint. Unlike all other queries, these read all of it."""

from collections import defaultdict
from collections.abc import Iterator

from kbqa.cache import digest
from kbqa.rdf import Dialect
from kbqa.rdf.dialect import OWL, RDFS
from kbqa.rdf.sparql import Patterns, iri_term
from kbqa_plugins.kbs.rdf.survey import ClassPair, Survey, Usage
from kbqa_plugins.kbs.rdf.vocabulary import WIKIDATA
from kbqa_plugins.kbs.sparql.client import Rows
from kbqa_plugins.kbs.sparql.results import NO_LIMIT, Results, Select

# Without a named graph, Virtuoso also serves its own housekeeping.
SERVER_NAMESPACES = ("http://www.openlinksw.com/", "http://www.w3.org/ns/ldp#")

# DATATYPE would take Virtuoso ten times as long. Dates and amounts in text start below ":".
_KIND = (
    'IF(isNumeric(?o), IF(CONTAINS(STR(?o), "."), "fraction", "whole"), '
    'IF(STR(?o) < ":", "digits", "words"))'
)
_AXIOMS = (
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in ("equivalentClass", "equivalentProperty", "inverseOf")),
    WIKIDATA + "P279",
)


def schema_stamp(results: Results, dialect: Dialect) -> str:
    """One request for what a schema rests on, less the counts, which change with every fact.

    That is the classes and kinds of value that each predicate connects, the axioms, the names of
    classes and predicates, and the predicates that mirror each other.
    """
    has_type, columns = iri_term(dialect.type_predicate), "?p ?a ?b"
    axioms = " ".join(map(iri_term, _AXIOMS))

    def counted(pattern: str) -> Select:
        rows = Select.distinct("?p ?a ?s ?o", pattern).text
        text = f"SELECT ?p ?a (COUNT(*) AS ?b) WHERE {{ {{ {rows} }} }} GROUP BY ?p ?a"
        return Select(columns, text)

    typed, links = f"OPTIONAL {{ ?s {has_type} ?a }}", "?s ?p ?o FILTER(!isLiteral(?o))"
    items = Select.distinct("?a", f"{{ ?s {has_type} ?a }} UNION {{ ?s ?a ?o }}", NO_LIMIT)
    patterns = (
        f"{links} {typed} OPTIONAL {{ ?o {has_type} ?b }}",
        f"?s ?p ?o FILTER(isLiteral(?o)) {typed} BIND({_KIND} AS ?b)",
        f"VALUES ?p {{ {axioms} }} ?a ?p ?b",
        f"{{ {items.text} }} {{ {Patterns(dialect).named('?a', '?b')} }}",
    )
    queries = [Select.distinct(columns, pattern) for pattern in patterns]
    queries += [counted(f"{links} BIND(?p AS ?a)"), counted(f"{links} ?o ?a ?s")]
    *shapes, sizes, mirrored = results.select_many(queries, joined=True)
    size = {predicate: count[0] for predicate, _, count in sizes}
    mirrors = [[p, q] for p, q, count in mirrored if size.get(p) == count[0] == size.get(q)]
    # A blank node has another label in each reply.
    rows = (repr(row) for listed in (*shapes, mirrors) for row in listed)
    return digest(sorted({row for row in rows if "'_:" not in row}))


def survey_endpoint(results: Results, dialect: Dialect) -> Survey:
    has_type = iri_term(dialect.type_predicate)

    def counts(keys: str, pattern: str, counted: str = "?s ?o") -> Rows:
        """A server may hold one fact in several graphs, so rows are made distinct first."""
        rows = Select.distinct(f"{keys} {counted}", pattern).text
        text = f"SELECT {keys} (COUNT(*) AS ?n) WHERE {{ {{ {rows} }} }} GROUP BY {keys}"
        return [
            [*row[:-1], int(row[-1][0])]
            for row in results.select(Select(f"{keys} ?n", text))
            if isinstance(row[0], str) and not row[0].startswith(SERVER_NAMESPACES)
        ]

    def links(predicate: str) -> Iterator[tuple[str, str]]:
        pattern = f"{Patterns(dialect).along('?s', predicate, '?o')} FILTER(!isLiteral(?o))"
        for subject, other in results.select(Select.distinct("?s ?o", pattern)):
            if not subject.startswith(SERVER_NAMESPACES):
                yield subject, other

    def class_pairs(predicate: str) -> list[ClassPair]:
        ends = f"OPTIONAL {{ ?s {has_type} ?c }} OPTIONAL {{ ?o {has_type} ?d }}"
        rows = results.select(Select.distinct("?c ?d", f"?s {iri_term(predicate)} ?o {ends}"))
        return [(c, d) for c, d in rows if not isinstance(c, list) and not isinstance(d, list)]

    usage: defaultdict[str, Usage] = defaultdict(Usage)
    for predicate, count in counts("?p", "?s ?p ?o"):
        usage[predicate].facts = count
    sizes = dict(map(tuple, counts("?c", f"?s {has_type} ?c", "?s")))
    for end in ("?s", "?o"):
        for predicate, name, count in counts("?p ?c", f"?s ?p ?o . {end} {has_type} ?c"):
            if isinstance(name, str) and name in sizes:
                (usage[predicate].subjects if end == "?s" else usage[predicate].objects)[name] = (
                    count
                )
    for predicate, count in counts("?p", "?s ?p ?o FILTER(isLiteral(?o))"):
        usage[predicate].values = count
    mirrors = [
        (first, second)
        for first, second, count in counts("?p ?q", "?s ?p ?o . ?o ?q ?s FILTER(!isLiteral(?o))")
        if first <= second
        and second in usage
        and usage[first].facts == count == usage[second].facts
    ]
    return Survey(sizes, dict(usage), mirrors, links, class_pairs)

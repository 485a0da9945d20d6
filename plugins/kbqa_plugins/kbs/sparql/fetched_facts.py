"""The facts that have been fetched from an endpoint for one query."""

from collections import defaultdict
from functools import partial

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.errors import FormError
from kbqa.forms import Literal, Relation
from kbqa.forms.literals import XSD
from kbqa.rdf import Dialect
from kbqa.rdf.sparql import Patterns, iri_term
from kbqa_plugins.kbs.sparql.blanks import Blanks
from kbqa_plugins.kbs.sparql.cells import digits_of, is_iri, literal_in
from kbqa_plugins.kbs.sparql.client import Rows
from kbqa_plugins.kbs.sparql.results import Results, Select, union

MEMBER_OF = "urn:kbqa:excerpt#in"
_NODES_A_QUERY = 500

Term = str | Literal
"""An IRI, a blank node's label or a value."""
Terms = set[Term] | None
"""All the members of a set, and perhaps more. None if they may be anything."""


class TooManyFacts(FormError):
    """The excerpt would pass its limit."""


def can_be_listed(terms: Terms) -> bool:
    return terms is not None and all(isinstance(term, str) and is_iri(term) for term in terms)


def _facts(pattern: str) -> Select:
    rows = Select.distinct("?s ?o", pattern)
    return Select(
        "?s ?o ?digits", f"SELECT ?s ?o {digits_of('?o', '?digits')} WHERE {{ {{ {rows.text} }} }}"
    )


class FetchedFacts:
    def __init__(self, results: Results, blanks: Blanks, dialect: Dialect, most: int) -> None:
        self._results, self._blanks, self._dialect, self._most = results, blanks, dialect, most
        self._sets: dict[Query, str] = {}
        # The pairs of each relation. A set has its members, each paired with None.
        self._rows: defaultdict[str | Query, set[tuple[str, Term | None]]] = defaultdict(set)
        self._is_whole: set[str | Query] = set()
        self._asked: defaultdict[tuple[str | Query, bool], set[Term]] = defaultdict(set)

    def triples(self) -> list[tuple[str, str, Term]]:
        ends = (end for rows in self._rows.values() for row in rows for end in row)
        if any(isinstance(end, str) and end.startswith("_:") for end in ends):
            self._fetch_in_one_reply()
        found = list[tuple[str, str, Term]]()
        for source, rows in self._rows.items():
            if isinstance(source, str):
                iri = self._dialect.iri(source)
                found += ((node, iri, end) for node, end in rows if end is not None)
            else:
                found += ((node, MEMBER_OF, self._sets[source]) for node, _ in rows)
        return found

    def step(self, terms: Terms, step: Relation) -> set[Term]:
        """Fetches the step's facts from these terms, and gives what they lead to."""
        if terms and not step.reverse:
            terms = {term for term in terms if isinstance(term, str)}
        listed = terms if can_be_listed(terms) else None
        self._fetch(step.id, listed, reverse=step.reverse)
        pairs = (row[::-1] if step.reverse else row for row in self._rows[step.id])
        return {end for start, end in pairs if end and (listed is None or start in listed)}

    def members(self, query: Query, within: Terms) -> tuple[Query, Terms]:
        """The server lists its members, and the excerpt has them as a class."""
        name = self._sets.setdefault(query, f"{MEMBER_OF}{len(self._sets)}")
        self._fetch(query, within)
        return algebra.Scan(f"<{name}>"), {node for node, _ in self._rows[query]}

    def count(self, query: Query) -> Query:
        pattern = " ".join(Patterns(self._dialect).answers(query, "?x"))
        text = f"SELECT (COUNT(DISTINCT ?x) AS ?n) WHERE {{ {pattern} }}"
        ((cell,),) = self._results.select(Select("?n", text))
        return algebra.Constant(Literal(cell[0], XSD + "integer"))

    def _pattern(self, source: str | Query) -> str:
        patterns = Patterns(self._dialect)
        if isinstance(source, str):
            return patterns.edge("?s", Relation(source), "?o")
        return " ".join(patterns.answers(source, "?s"))

    def _fetch(self, source: str | Query, terms: Terms, *, reverse: bool = False) -> None:
        """The rows of a relation or a set that start from these IRIs, or else all."""
        if source in self._is_whole:
            return
        pattern, asked = self._pattern(source), self._asked[source, reverse]
        if terms is None:
            self._is_whole.add(source)
            patterns = [pattern]
        else:
            new = sorted(iri_term(str(term)) for term in terms - asked)
            asked |= terms
            batches = (new[n : n + _NODES_A_QUERY] for n in range(0, len(new), _NODES_A_QUERY))
            node = "?o" if reverse else "?s"
            patterns = [f"VALUES {node} {{ {' '.join(batch)} }} {pattern}" for batch in batches]
        # Only a thing's own facts are sure to be few.
        self._require_room(patterns if terms is None or reverse else [])
        select = _facts if isinstance(source, str) else partial(Select.distinct, "?s")
        for rows in self._results.select_many(list(map(select, patterns))):
            self._add(source, rows)
        self._require_room([])

    def _add(self, source: str | Query, rows: Rows) -> None:
        for node, *rest in rows:
            end = rest[0] if rest else None
            self._rows[source].add((node, literal_in(*rest) if isinstance(end, list) else end))

    def _fetch_in_one_reply(self) -> None:
        """A blank node's label holds for one reply alone."""
        sources = list(self._rows)
        patterns = list(map(self._pattern, sources))
        self._rows.clear()
        self._require_room(patterns)
        query = union(list(map(_facts, patterns)))
        for part, *row in self._blanks.with_ids(query, self._results.select(query), 3):
            self._add(sources[int(part[0])], [row])

    def _require_room(self, patterns: list[str]) -> None:
        """For the rows that are here, and those of these patterns."""
        listed = (Select.distinct("?s ?o", pattern, self._most + 1).text for pattern in patterns)
        sizes = [Select("?n", f"SELECT (COUNT(*) AS ?n) WHERE {{ {{ {t} }} }}") for t in listed]
        more = sum(int(rows[0][0][0]) for rows in self._results.select_many(sizes))
        if more + sum(map(len, self._rows.values())) > self._most:
            raise TooManyFacts(
                f"the form needs more of the endpoint's facts than kb.max_facts ({self._most:,}). "
                "Narrow its sets, or raise that limit."
            )

"""Counts the relations in a pattern, without letting the server read all of a hub."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kbqa.rdf.sparql import iri_term
from kbqa_plugins.kbs.sparql.results import Results, Select

_LEAST_ROWS_READ = 50_000
_ROUNDS = 6


class Listing(NamedTuple):
    """The last of the columns is a predicate."""

    columns: str
    pattern: str


@dataclass
class Tally:
    sizes: dict[tuple[str, ...], int] = field(default_factory=dict)
    """For each row, how often it occurs at least."""
    crowding: list[str] = field(default_factory=list)
    """Predicates that filled a query's limit, and were left out of the next."""
    is_whole: bool = False


def besides(variable: str, predicates: Sequence[str]) -> str:
    listed = ", ".join(map(iri_term, predicates))
    return f"FILTER({variable} NOT IN ({listed}))" if predicates else ""


def _query(listing: Listing, left_out: Sequence[str], limit: int) -> Select:
    columns = listing.columns
    pattern = f"{listing.pattern} {besides(columns.split()[-1], left_out)}"
    rows = f"SELECT {columns} WHERE {{ {pattern} }} LIMIT {limit}"
    text = f"SELECT {columns} (COUNT(*) AS ?size) WHERE {{ {{ {rows} }} }} GROUP BY {columns}"
    return Select(f"{columns} ?size", text)


def tallies(listings: Sequence[Listing], results: Results, budget: int) -> list[Tally]:
    """One that meets the limit is asked again, less the predicates that took most of it."""
    found, limit = {listing: Tally() for listing in listings}, max(_LEAST_ROWS_READ, 5 * budget)
    waiting = list(found)
    for _ in range(_ROUNDS):
        queries = [_query(listing, found[listing].crowding, limit) for listing in waiting]
        replies, waiting = zip(waiting, results.listings(queries), strict=True), []
        for listing, rows in replies:
            if rows is None:
                continue
            tally, by_predicate = found[listing], Counter[str]()
            # A server may give one unbound row for a grouping of nothing.
            for *row, size in (row for row in rows if row[0] is not None):
                tally.sizes[tuple(c if isinstance(c, str) else c[0] for c in row)] = int(size[0])
                by_predicate[row[-1]] += int(size[0])
            tally.is_whole = by_predicate.total() < limit
            if not tally.is_whole:
                largest = by_predicate.most_common()
                tally.crowding += [iri for iri, size in largest if size > budget] or [largest[0][0]]
                waiting.append(listing)
    return [found[listing] for listing in listings]

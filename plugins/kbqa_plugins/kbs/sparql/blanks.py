"""Gives the blank nodes of an endpoint's reply their ids.

A blank node's label means nothing in a second query. So a query is asked again, together with
all that the ids are made from.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

import pyoxigraph

from kbqa.rdf import Dialect
from kbqa.rdf.dialect import Mark, blank_id
from kbqa.rdf.sparql import Patterns
from kbqa_plugins.kbs.rdf.namesakes import namesake_ids
from kbqa_plugins.kbs.sparql.client import Rows
from kbqa_plugins.kbs.sparql.results import Results, Select

_MARK_COLUMNS = ("?blank", "?blank_name", "?blank_out", "?blank_in", "?blank_on", "?blank_text")
_TO_MARKS = (
    "?blank ?blank_out ?blank_end",
    "?blank_end ?blank_in ?blank",
    "?blank ?blank_out ?blank_via . ?blank_via ?blank_on ?blank_end FILTER(isBlank(?blank_via))",
    "?blank_via ?blank_in ?blank . ?blank_via ?blank_on ?blank_end FILTER(isBlank(?blank_via))",
)
_NAMES_A_QUERY = 100


class Blanks:
    def __init__(self, results: Results, dialect: Dialect) -> None:
        self._results, self._dialect = results, dialect

    def shared_names(self) -> frozenset[str]:
        if not self._dialect.name_predicates:
            return frozenset()
        named = Patterns(self._dialect).named("?x", "?name")
        text = (
            f"SELECT ?text WHERE {{ {{ {named} }} FILTER(isBlank(?x) && isLiteral(?name)) "
            "BIND(STR(?name) AS ?text) } GROUP BY ?text HAVING (COUNT(DISTINCT ?x) > 1)"
        )
        return frozenset(name[0] for (name,) in self._results.select(Select("?text", text))) - {""}

    def namesakes(self, names: Collection[str]) -> dict[str, list[str]]:
        """For each of these shared names, the ids of its bearers."""
        listed = sorted(names)
        batches = (listed[n : n + _NAMES_A_QUERY] for n in range(0, len(listed), _NAMES_A_QUERY))
        queries = [Select.distinct(" ".join(_MARK_COLUMNS), self._marks(b)) for b in batches]
        return {
            name: sorted(ids.values())
            for rows in self._results.select_many(queries)
            for name, ids in _ids_in(rows).items()
        }

    def with_ids(self, query: Select, rows: Rows, width: int) -> Rows:
        """The query's rows, with ids for the named blank nodes of the first `width` columns."""
        if not any(isinstance(cell, str) and cell.startswith("_:") for row in rows for cell in row):
            return rows
        asked = self._with_names(query, rows, width)
        rows, namesakes = self._results.select(asked), dict[str, dict[str, str]]()
        names = _first_names(rows, width)
        if names and (shared := self.shared_names().intersection(names.values())):
            rows, namesakes = self._with_namesakes(asked, sorted(shared))
            names = _first_names(rows, width)
        ids = {n: namesakes.get(name, {}).get(n, blank_id(name)) for n, name in names.items()}
        return [[ids.get(c, c) if isinstance(c, str) else c for c in row[:-width]] for row in rows]

    def _with_names(self, query: Select, rows: Rows, width: int) -> Select:
        patterns, columns = Patterns(self._dialect), query.columns.split()
        names, lines = [f"?name{number}" for number in range(width)], [f"{{ {query.text} }}"]
        for number, (node, name) in enumerate(zip(columns, names, strict=False)):
            if any(row[number] is None for row in rows):
                # OPTIONAL would fill an empty cell with every blank node that has a name.
                lines.append(f"BIND(COALESCE({node}, <urn:kbqa:nothing>) AS ?filled{number})")
                node = f"?filled{number}"
            lines.append(
                f"OPTIONAL {{ {patterns.named(node, name)} "
                f"FILTER(isBlank({node}) && isLiteral({name}) && {patterns.spoken(name)}) }}"
            )
        return Select.distinct(" ".join([*columns, *names]), " ".join(lines))

    def _with_namesakes(
        self, query: Select, names: list[str]
    ) -> tuple[Rows, dict[str, dict[str, str]]]:
        """The query's rows, and from the same reply the ids of those that bear these names."""
        columns, width = " ".join([query.columns, *_MARK_COLUMNS]), len(query.columns.split())
        both = f"{{ {query.text} }} UNION {{ {self._marks(names)} }}"
        rows = self._results.select(Select.distinct(columns, both))
        own = [row[:width] for row in rows if row[width] is None]
        return own, _ids_in([row[width:] for row in rows if row[width] is not None])

    def _marks(self, names: list[str]) -> str:
        named = Patterns(self._dialect).named("?blank", "?blank_label")
        listed = ", ".join(str(pyoxigraph.Literal(name)) for name in names)
        return " UNION ".join(
            f"{{ {{ {named} }} FILTER(isBlank(?blank) && STR(?blank_label) IN ({listed})) {way} "
            "FILTER(!isBlank(?blank_end)) "
            "BIND(STR(?blank_label) AS ?blank_name) BIND(STR(?blank_end) AS ?blank_text) }"
            for way in _TO_MARKS
        )


def _first_names(rows: Rows, width: int) -> dict[str, str]:
    """Of each blank node that has a name. The last `width` columns name the first."""
    names: dict[str, str] = {}
    found = ((name[0], row[n]) for row in rows for n, name in enumerate(row[-width:]) if name)
    for name, node in sorted(found):
        if name:
            names.setdefault(node, name)
    return names


def _ids_in(rows: Rows) -> dict[str, dict[str, str]]:
    """From rows of `_MARK_COLUMNS`: for each name, the id of each label that bears it."""
    marks: Mapping[str, defaultdict[str, set[Mark]]] = defaultdict(lambda: defaultdict(set))
    for node, name, outward, inward, onward, text in sorted(rows, key=lambda row: row[0]):
        steps = filter(None, (outward or f"^{inward}", onward))
        marks[name[0]][node].add(Mark(" ".join(steps), text[0]))
    return {name: namesake_ids(name, of_nodes) for name, of_nodes in marks.items()}

"""The tables of a SELECT as a tree of paths, and which of them has a row for each joined row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from kbqa.errors import FormError
from kbqa.forms import Chain, Relation
from kbqa_plugins.kbs.sql.catalog import Column, Key
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.logic import exists, needed_cells, unless
from kbqa_plugins.kbs.sql.from_sql.traversal import sources_in
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Condition, Selection, Source, Test


def reverse(path: Chain) -> Chain:
    return tuple(step.flipped() for step in reversed(path))


class Edge(NamedTuple):
    """`path` leads from a row of `start` to those of `end` whose cells in `pairs` equal its own."""

    start: Source
    end: Source
    path: Chain
    pairs: tuple[tuple[Cell, Cell], ...]

    def reversed(self) -> "Edge":
        return Edge(self.end, self.start, reverse(self.path), tuple((b, a) for a, b in self.pairs))


class _Partition(dict[object, object]):
    """Each item has the same value as all those that it has been merged with."""

    def same(self, first: object, second: object) -> bool:
        return self.get(first, first) == self.get(second, second)

    def merge(self, first: object, second: object) -> None:
        kept, gone = self.setdefault(first, first), self.setdefault(second, second)
        self.update({item: kept for item, value in self.items() if value == gone})


def _without_needless_left_joins(selection: Selection, columns: Columns) -> Selection:
    """A condition that needs a row makes a LEFT JOIN a JOIN, and one that forbids it a NOT IN."""
    needed = {cell.source for cell in needed_cells(tree.AllOf(selection.where))}
    for source, on in selection.optional:
        rest = replace(selection, optional=tuple(e for e in selection.optional if e[0] != source))
        if source in needed:
            return _without_needless_left_joins(replace(rest, where=rest.where + on), columns)
        for test in selection.where:
            match test:
                case tree.Unless(tree.Present(Cell() as cell)) if cell.source is source:
                    field, joined = columns.field(cell), needed_cells(tree.AllOf(on))
                    others = tuple(each for each in rest.where if each != test)
                    is_used = source in sources_in(replace(rest, sources=(), where=others))
                    if (cell in joined or (field and columns.is_filled(field))) and not is_used:
                        lacking = unless(exists(Selection((source,), on)))
                        sources = tuple(each for each in rest.sources if each is not source)
                        rest = replace(rest, sources=sources, where=(*others, lacking))
                        return _without_needless_left_joins(rest, columns)
    return selection


class Joins:
    def __init__(self, selection: Selection, columns: Columns) -> None:
        self.selection = selection = _without_needless_left_joins(selection, columns)
        self.columns, self.sources = columns, selection.sources
        optional = dict(selection.optional)
        self.required = [source for source in self.sources if source not in optional]
        self.edges: dict[Source, list[Edge]] = {source: [] for source in self.sources}
        self._equal, self._joined = _Partition(), _Partition()
        on = [test for tests in optional.values() for test in tests]
        pairs = [pair for test in (*selection.where, *on) if (pair := self._pair(test))]
        self._cells = list(dict.fromkeys(cell for pair in pairs for cell in pair))
        self._join(pairs)
        if any(len(sources_in(tests)) != 2 for tests in optional.values()) or self._unsaid(on):
            raise FormError(
                "a form cannot say this LEFT JOIN. Keep only its key in ON, or use JOIN."
            )
        self.tests = self._unsaid(selection.where)
        """The conditions that the edges do not say."""

    def _pair(self, test: Condition) -> tuple[Cell, Cell] | None:
        match test:
            case Test("eq", Cell(way=()) as left, Cell(way=()) as right):
                sides = (left, right)
                are_columns = all(self.columns.field(c) or not c.source.table for c in sides)
                if are_columns and len({c.source for c in sides} & set(self.sources)) == 2:
                    return sides
        return None

    def _unsaid(self, tests: Iterable[Condition]) -> list[Condition]:
        return [t for t in tests if not ((pair := self._pair(t)) and self._joined.same(*pair))]

    def _join(self, pairs: Sequence[tuple[Cell, Cell]]) -> None:
        for pair in pairs:
            self._equal.merge(*pair)
        implied = [(a, b) for a, b in permutations(self._cells, 2) if self._equal.same(a, b)]
        implied = [(a, b) for a, b in implied if a.source is not b.source]
        # An equality that holds only by way of a LEFT JOIN's table says nothing of the others.
        usable = pairs if self.selection.optional else [*pairs, *implied]
        edges = [*self._links(usable), *(self._by_value(*pair) for pair in usable)]
        parts = _Partition()
        for edge in sorted(edges, key=lambda each: (-len(each.pairs), len(each.path))):
            if not parts.same(edge.start, edge.end):
                parts.merge(edge.start, edge.end)
                self.edges[edge.start].append(edge)
                self.edges[edge.end].append(edge.reversed())
                for pair in edge.pairs:
                    self._joined.merge(*pair)
        if not all(parts.same(source, self.sources[0]) for source in self.sources):
            raise FormError("a form cannot pair every row with every other. Join on equal columns.")

    def _by_value(self, left: Cell, right: Cell) -> Edge:
        there, back = self.columns.without_shared_end(*map(self.columns.path, (left, right)))
        if not (there or back):  # A table that is joined to itself by its key.
            there = back = self.columns.path(left)
        return Edge(left.source, right.source, there + reverse(back), ((left, right),))

    def _keys(self, source: Source) -> Iterator[tuple[Chain, dict[Column, Cell]]]:
        """Each key of several columns that the row has or refers to, by the columns referred to."""
        mapping, columns = self.columns.mapping, self.columns
        for field in mapping.fields.values():
            if field.link and field.link.source.columns[1:]:
                own, target = field.link
                for key, path in ((own, (Relation(field.id),)), (target, ())):
                    if key.table is source.table:
                        cells = (Cell(source, columns.field_of(c).id) for c in key.columns)
                        yield path, dict(zip(target.columns, cells, strict=True))

    def _links(self, pairs: Sequence[tuple[Cell, Cell]]) -> Iterator[Edge]:
        for start, end in dict.fromkeys((a.source, b.source) for a, b in pairs):
            for there, own in self._keys(start):
                for back, other in self._keys(end):
                    both = tuple((own[c], other[c]) for c in own if c in other)
                    are_equal = all(self._equal.same(*pair) for pair in both)
                    if (there or back) and own.keys() == other.keys() and are_equal:
                        yield Edge(start, end, there + reverse(back), both)

    def route(self, start: Source, end: Source) -> list[Edge]:
        routes: dict[Source, list[Edge]] = {start: []}
        pending = [start]
        while end not in routes:
            for edge in self.edges[source := pending.pop()]:
                if edge.end not in routes:
                    routes[edge.end] = [*routes[source], edge]
                    pending.append(edge.end)
        return routes[end]

    def path(self, start: Source, end: Source) -> Chain:
        return tuple(step for edge in self.route(start, end) for step in edge.path)

    def _identifies(self, source: Source, cells: Iterable[Cell], surely: bool) -> bool:
        cells = [cell for cell in cells if cell.source is source and not cell.way]
        if not source.table or Cell(source) in cells:
            return Cell(source) in cells
        fields = set(map(self.columns.field, cells))
        key = tuple(f.column for f in self.columns.mapping.fields_of[source.table] if f in fields)
        return bool(key) and self.columns.is_unique(Key(source.table, key), surely=surely)

    def leads_to_one(self, edge: Edge, *, surely: bool = False) -> bool:
        return self._identifies(edge.end, (cell for _, cell in edge.pairs), surely)

    def reaches(self, root: Source, sources: Iterable[Source], *, surely: bool = False) -> bool:
        """Whether a path leads from each row of the root to at most one of each of these."""
        edges = (e for each in sources if each in self.sources for e in self.route(root, each))
        return all(self.leads_to_one(edge, surely=surely) for edge in edges)

    def is_local(self, part: object) -> bool:
        return not set(sources_in(part)).isdisjoint(self.sources)

    def settled(self, given: Iterable[object], *, surely: bool = False) -> set[Source | Cell]:
        """The sources and cells that are the same in all joined rows that share the given ones."""
        known: set[Source | Cell] = {each for each in given if isinstance(each, Cell)}
        for test in self.selection.where:
            match test:
                case Test("eq", Cell() as cell, other) if not isinstance(other, tree.Query):
                    known |= set() if self.is_local(other) else {cell}
        size = -1
        while size < (size := len(known)):
            groups = {self._equal[c] for c in self._cells if c.source in known or c in known}
            known |= {cell for cell in self._cells if self._equal[cell] in groups}
            cells = [cell for cell in known if isinstance(cell, Cell)]
            known |= {s for s in self.sources if s in known or self._identifies(s, cells, surely)}
        return known

    def is_known(self, test: Condition) -> bool:
        """Whether it only asks for a cell that every joined row has."""
        if not (isinstance(test, tree.Present) and isinstance(cell := test.value, Cell)):
            return False
        if cell.source not in self.required or cell.way:
            return False
        others = tree.AllOf(tuple(each for each in self.selection.where if each != test))
        field = self.columns.field(cell)
        return cell in needed_cells(others) or bool(field and self.columns.is_filled(field))

    def find_root(self, values: object, *, counts_rows: bool = False) -> Source | None:
        """A source from whose row the values follow; with `counts_rows`, the whole joined row."""
        used = sources_in(values)
        for surely in (True, False):
            for root in dict.fromkeys(
                each for each in (*used, *self.sources) if each in self.required
            ):
                if self.reaches(root, used, surely=surely) and (
                    not counts_rows or self.is_one_each([Cell(root)], surely=surely)
                ):
                    return root
        return None

    def is_one_each(self, given: Iterable[object], *, surely: bool = False) -> bool:
        """Whether no two joined rows share the given values."""
        return self.settled(given, surely=surely).issuperset(self.sources)

    def root(self, values: object, *, counts_rows: bool = False) -> Source:
        if found := self.find_root(values, counts_rows=counts_rows):
            return found
        raise self.many_to_many()

    def many_to_many(self) -> FormError:
        if not self.reaches(self.required[0], dict(self.selection.optional)):
            return FormError(
                "this LEFT JOIN gives rows of two tables, and a form has those of one. Use JOIN; "
                "or GROUP BY the first table's key, and aggregate columns of the second."
            )
        names = ", ".join(dict.fromkeys(s.table.title for s in self.sources if s.table))
        return FormError(
            f"the join of {names} pairs many rows with many, and a form counts, compares and shows "
            "the rows of one table. Join on whole keys, or move a table into IN (SELECT ...)."
        )

    def hub(self, values: Sequence[tree.Value]) -> Source | None:
        """A source whose rows, with paths as columns, give the same distinct rows as the join."""
        showing = (each for each in self.required if self.shows_all(each, values))
        return self.find_root(values) or next(showing, None)

    def shows_all(self, root: Source, values: Sequence[tree.Value]) -> bool:
        """Whether each path that leads to many rows gives just the values that the join does."""
        branches: list[Edge] = []
        for value in values:
            if self.reaches(root, sources_in(value)):
                continue
            if not isinstance(value, Cell):
                return False
            route = self.route(root, value.source)
            first = next(n for n, edge in enumerate(route) if not self.leads_to_one(edge))
            beyond = {s for s in self.sources if route[first] in self.route(root, s)}
            is_tested = not beyond.isdisjoint(sources_in(tuple(self.tests)))
            # A path passes over a row that lacks the value, where the join shows NULL.
            rest = self.path(route[first].end, value.source) + self.columns.path(value)
            is_joined = value.source in self.required and self.columns.is_total(
                self.columns.path(value)
            )
            if not (is_joined or self.columns.is_total(rest)):
                return False
            if is_tested or len(beyond) > len(route) - first or route[first] in branches:
                return False
            branches.append(route[first])
        return True

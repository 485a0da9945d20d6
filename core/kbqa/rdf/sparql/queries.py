"""Whole queries: one for a person to read, and the parts of one for a backend to send."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from kbqa import algebra
from kbqa.algebra import (
    ONE_ROW,
    Exists,
    Project,
    Query,
    Rank,
    groups_of,
    is_count,
    is_open,
    lower,
    order_of,
)
from kbqa.forms import Form
from kbqa.forms.terms import Term
from kbqa.rdf.dialect import Dialect
from kbqa.rdf.sparql.measures import Scope, binds_members
from kbqa.rdf.sparql.names import ReadableNames
from kbqa.rdf.sparql.patterns import Patterns
from kbqa.rdf.sparql.ranks import chosen, direction_of, extreme_of
from kbqa.rdf.sparql.subqueries import block, group, may_repeat


class Selection(NamedTuple):
    """A pattern, and the variables that hold a query's result. A set has one column."""

    lines: list[str]
    columns: list[str]
    member: str = ""
    """The member that a row is for, unless there is just one row."""
    order: str = ""
    """The values that an ordered query sorts by. It is unbound for a member that has none."""


def _selected(columns: list[str], lines: list[str], ending: str = "") -> list[str]:
    """A pattern that is one subquery, with just these columns, can stand alone."""
    is_one = len([line for line in lines if not line.startswith(" ")]) == 2
    head = lines[0].removeprefix("{ SELECT ").removesuffix(" WHERE {")
    if is_one and re.sub(r"\(.*? AS (\?\w+)\)", r"\1", head).split() == columns:
        return [lines[0].removeprefix("{ "), *lines[1:-1], lines[-1].removesuffix(" }") + ending]
    return block(f"SELECT {' '.join(columns)} WHERE {{", lines, "}" + ending)


class _Writer(Patterns):
    def selection(self, query: Query, node: str) -> Selection:
        if not isinstance(query, Project):
            members = query.source if isinstance(query, Exists) else query
            return Selection(self.answers(members, node), [node], node)
        if groups_of(query.source):
            return self._of_groups(query)[0]
        source, measures = query.source, query.columns
        scope, lines, written = Scope(node, source, Scope()), list[str](), dict[Query, str]()
        if source == ONE_ROW:
            scope = Scope()
        elif count := next((m for m in measures if binds_members(m, source)), None):
            lines, value = self._measured(source, count, node, Scope())
            written[count] = value.name
        else:
            lines = self._spoken_members(source, node, Scope())
        columns: list[str] = []
        for measure in measures:
            pattern, name = (
                ([], written[measure]) if measure in written else self._optional(measure, scope)
            )
            lines += pattern
            self._add_column(name, columns, lines)
        return Selection(lines, columns, scope.member)

    def _add_column(self, name: str, columns: list[str], lines: list[str]) -> None:
        if name in columns:
            lines.append(f"BIND({name} AS {(name := self._variable(name))})")
        columns.append(name)

    def _of_groups(self, query: Project) -> tuple[Selection, str]:
        """With the keys of ORDER BY."""
        table, columns = self._table(query.source, query.columns), list[str]()
        for measure in query.columns:
            self._add_column(table.values[measure].name, columns, table.lines)
        if not (order := order_of(query)):
            return Selection(table.lines, columns), ""
        value, keys = table.values[order.measure], [table.keys[n].name for n in order.per]
        if order.keep == "all" and not is_count(order.measure):
            keys.append(f"(!BOUND({value.name}))")
        if (scales := value.scales())[1:]:
            keys.append(f"({self._scale_number(value)})")
        if scales:
            keys.append(f"{direction_of(order)}({chosen(scales, lambda scale: scale.key)})")
        return Selection(table.lines, columns, order=value.name), " ".join(keys)

    def _optional(self, measure: Query, scope: Scope) -> tuple[list[str], str]:
        if isinstance(measure, algebra.Member):
            return [], scope.member
        is_extreme = isinstance(measure, algebra.Aggregate) and measure.function in ("MIN", "MAX")
        if isinstance(measure, algebra.Aggregate) and is_extreme and not is_open(measure):
            name = self._node(measure)
            return self._aggregate(measure, name, scope, or_unbound=True), name
        lines, value = self._measure(measure, scope)
        return lines if is_count(measure) else group("OPTIONAL", lines), value.name

    def with_values_to_sort(self, found: Selection, order: Rank) -> Selection:
        lines, name = self._optional(order.measure, Scope(found.member, order.source, Scope()))
        return found._replace(lines=[*found.lines, *lines], order=name)

    def _ordering(self, order: Rank, node: str) -> tuple[list[str], str]:
        """More of the pattern, and the keys of ORDER BY."""
        scope = Scope(node, order.source, Scope())
        lines, value = self._measure(order.measure, scope)
        direction, extreme = direction_of(order), extreme_of(order)
        if scale := value.plain_scale:
            name, keys = value.name, f"{direction}({extreme}({scale.key}))"
        else:
            lines, (name, number) = self._placed(order, node, Scope())
            keys = f"ASC(MIN({number})) " * bool(number) + f"{direction}({extreme}({name}))"
        if order.keep != "all" or is_count(order.measure) or not lines:
            return lines, keys
        return group("OPTIONAL", lines), f"(COUNT({name}) = 0) {keys}"

    def lines(self, query: Query) -> list[str]:
        if isinstance(query, Project) and groups_of(query.source):
            found, sorting = self._of_groups(query)
            return _selected(found.columns, found.lines, f" ORDER BY {sorting}" * bool(sorting))
        source = query.source if isinstance(query, Project | Exists) else ONE_ROW
        node = "?x" if source == ONE_ROW else self._node(source)
        lines, columns, member, *_ = self.selection(query, node)
        if isinstance(query, Exists):
            return block("ASK {", lines)
        if is_count(query):
            return _selected(columns, lines)
        listed, order = " ".join(columns), order_of(query)
        grouping = f"}} GROUP BY {' '.join(dict.fromkeys([member, *columns]))}"
        if order:
            more, keys = self._ordering(order, member)
            return block(
                f"SELECT {listed} WHERE {{", [*lines, *more], f"{grouping} ORDER BY {keys}"
            )
        if member in columns:
            return block(f"SELECT DISTINCT {listed} WHERE {{", lines)
        repeats = member and may_repeat(lines, [member, *columns])
        return block(f"SELECT {listed} WHERE {{", lines, grouping if repeats else "}")


def selection(query: Query, dialect: Dialect) -> Selection:
    """For a backend, which sorts the rows itself. An ASK is true if the pattern has a row."""
    writer = _Writer(dialect, plain=True)
    found, order = writer.selection(query, "?x"), order_of(query)
    return writer.with_values_to_sort(found, order) if order and not found.order else found


def to_sparql(form: Form, dialect: Dialect, terms: Mapping[str, Term] | None = None) -> str:
    """A query whose one column, `?x`, holds the form's answers; or a table's columns; or an ASK.

    `terms` are the owner's, as in `KnowledgeBase.terms`.
    """
    names = ReadableNames(dialect)
    query = "\n".join(_Writer(dialect, names, plain=True).lines(lower(form, dialect.now, terms)))
    return "\n".join([*names.prologue(query), query])

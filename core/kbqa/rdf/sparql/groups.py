"""Patterns for groups: a table with a row for each, and a column for each of their measures."""

from abc import ABC
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbqa import algebra
from kbqa.algebra import Aggregate, Groups, Key, Query, Rank, is_count, is_open, type_of, value_in
from kbqa.rdf.sparql.calculations import Calculations
from kbqa.rdf.sparql.formulas import Call, Formulas, Variable
from kbqa.rdf.sparql.measures import Scope
from kbqa.rdf.sparql.plain import Value, pair_test
from kbqa.rdf.sparql.ranks import Place, Placed, chosen, extreme_of, on_any
from kbqa.rdf.sparql.subqueries import UNBOUND, Stages, group, may_repeat, subquery

_MISSING = "<urn:kbqa:missing>"


class Table(NamedTuple):
    """One row for each group. A key or a value that the group lacks is unbound."""

    lines: list[str]
    keys: list[Value]
    values: dict[Query, Value]

    @property
    def columns(self) -> list[str]:
        return [*dict.fromkeys(value.name for value in (*self.keys, *self.values.values()))]


def _scalars(measures: Sequence[Query]) -> Iterator[Query]:
    """What the measures are calculated from, besides keys and written values."""
    for measure in measures:
        if isinstance(measure, algebra.Calculate):
            yield from _scalars([part for part in measure.operands if not value_in(part)])
        elif not isinstance(measure, Key):
            yield measure


def _operand(measure: Query, table: Table) -> Call | Variable:
    if isinstance(measure, algebra.Calculate):
        operands = (value_in(part) or _operand(part, table) for part in measure.operands)
        return Call(measure.function, tuple(operands))
    value = table.keys[measure.index] if isinstance(measure, Key) else table.values[measure]
    return Variable(value, may_be_unbound=not is_count(measure))


def _joinable(key: Value) -> str:
    """An unbound key would join with any other."""
    return f"COALESCE({key.name}, {_MISSING})"


class Grouping(Calculations, ABC):
    def _keyed(self, groups: Groups, member: str) -> tuple[list[str], list[Value]]:
        """Binds the members, and the keys that they have."""
        scope, keys = Scope(member, groups.source, Scope()), list[Value]()
        lines = self._spoken_members(groups.source, member, Scope())
        for key in groups.keys:
            more, value = self._measure(key, scope)
            is_sure = value.name == member or is_count(key)
            lines += more if is_sure else group("OPTIONAL", more)
            if value in keys:
                value = value._replace(name=self._variable(member))
                lines.append(f"BIND({member} AS {value.name})")
            keys.append(value)
        return lines, keys

    def _membership(self, scope: Scope, node: str = "") -> list[str]:
        groups = scope.domain
        assert isinstance(groups, Groups)
        lines, keys = self._keyed(groups, node or self._node(groups.source))
        listed = zip(keys, scope.member.split(), strict=True)
        columns = (f"({_joinable(key)} AS {name})" for key, name in listed)
        return subquery(["DISTINCT", *columns, *filter(None, [node])], lines)

    def _measured_groups(self, source: Query, measure: Query) -> tuple[list[str], Value]:
        if isinstance(measure, algebra.Member):
            table = self._table(source, [])
            return table.lines, table.keys[0]
        table = self._table(source, [measure])
        value = table.values[measure]
        return [*table.lines, f"FILTER(BOUND({value.name}))"], value

    def _table(self, query: Query, measures: Sequence[Query]) -> Table:
        """The groups that a query leaves, with these measures."""
        if isinstance(query, Groups):
            return self._all_groups(query, [*dict.fromkeys(measures)])
        if isinstance(query, Rank):
            return self._ranked_groups(query, measures)
        assert isinstance(query, algebra.Filter | algebra.Compare)
        table = self._table(query.source, [*measures, *query.measures()])
        value, *others = tested = [table.values[measure] for measure in query.measures()]
        lines = [*table.lines, *(f"FILTER(BOUND({each.name}))" for each in tested)]
        if isinstance(query, algebra.Compare):
            return table._replace(
                lines=[*lines, f"FILTER({pair_test(value, query.test, *others)})"]
            )
        lines += self._bounded(value, query.test, query.bound, Scope())
        if not value_in(query.bound):
            lines = subquery(["DISTINCT", *table.columns], lines)
        return table._replace(lines=lines)

    def _ranked_groups(self, rank: Rank, measures: Sequence[Query]) -> Table:
        table = self._table(rank.source, [*measures, rank.measure])
        if rank.keep == "all":
            return table
        rivals, shared = (
            self._table(rank.source, [rank.measure]),
            [self._variable("per") for _ in rank.per],
        )
        (lines, place), others = (self._placed_groups(t, rank, shared) for t in (table, rivals))
        if rank.keep != "extremes":
            return table._replace(
                lines=self._leading(rank, (lines, place), others, shared, table.columns)
            )
        (rival_lines, other), best = others, self._variable(extreme_of(rank).lower())
        scales = [*filter(None, [other.scale])]
        column = f"({extreme_of(rank)}({other.key}) AS {best})"
        extremes = subquery([*shared, *scales, column], rival_lines, [*shared, *scales])
        tests = [f"{place.key} {'>=' if rank.descending else '<='} {best}"]
        tests += [f"{place.scale} = {other.scale}"] * bool(scales)
        return table._replace(lines=[*extremes, *lines, f"FILTER({' && '.join(tests)})"])

    def _placed_groups(self, table: Table, rank: Rank, shared: list[str]) -> Placed:
        """The table's rows that have a place, with `shared` for the keys that rivals share."""
        value = table.values[rank.measure]
        scales = [s for s in value.scales() if s.name != "text" or rank.keep != "extremes"]
        place = Place(self._variable("key"), self._variable("scale") if scales[1:] else "")
        texts = [_joinable(table.keys[index]) for index in rank.per]
        texts.append(chosen(scales, lambda scale: scale.key) if scales else "0")
        texts += [self._scale_number(value)] if place.scale else []
        named = (
            f"({text} AS {name})" for text, name in zip(texts, [*shared, *place], strict=False)
        )
        lines = [*table.lines, f"FILTER(BOUND({value.name}))", *on_any(scales)]
        return subquery(["DISTINCT", *table.columns, *named], lines), place

    def _all_groups(self, groups: Groups, measures: list[Query]) -> Table:
        scalars = [*dict.fromkeys(_scalars(measures))]
        own = [scalar for scalar in scalars if is_open(scalar)]
        table = self._by_one_grouping(groups, own) or self._by_subqueries(groups, own)
        for scalar in (scalar for scalar in scalars if scalar not in own):
            value = table.values[scalar] = self._value(self._node(scalar), type_of(scalar))
            lines = self._members(scalar, value.name, Scope())
            table.lines.extend(lines if is_count(scalar) else group("OPTIONAL", lines))
        stages, values = Stages(table.lines, table.columns, self._variable), dict[Query, Value]()
        for measure in measures:
            if isinstance(found := _operand(measure, table), Call):
                text = Formulas(stages).result(found).or_else(UNBOUND)
                (name,) = stages.let(**{found.function.lower(): text})
                values[measure] = self._value(name, type_of(measure))
            else:
                values[measure] = found.value
        return Table(stages.lines, table.keys, values)

    def _by_one_grouping(self, groups: Groups, scalars: list[Query]) -> Table | None:
        """As a person would write it, if it only counts the members and adds up one value."""
        simple = [
            scalar
            for scalar in scalars
            if isinstance(scalar, Aggregate)
            and scalar.source == algebra.Member()
            and scalar.function in ("COUNT", "SUM", "AVG")
        ]
        added = [*dict.fromkeys(each.measure for each in simple if not is_count(each))]
        if simple != scalars or added[1:]:
            return None
        member = self._node(groups.source)
        lines, keys = self._keyed(groups, member)
        names, number = [key.name for key in keys], member
        for measure in added:
            more, number = self._numbers_of(measure, Scope(member, groups.source, Scope()))
            lines += group("OPTIONAL", more)
        if added and may_repeat(lines, columns := [*dict.fromkeys([*names, member, number])]):
            lines = subquery(["DISTINCT", *columns], lines)
        # One unbound value would leave a whole SUM unbound.
        total, count = f"SUM(COALESCE({number}, 0))", f"COUNT({number})"
        texts = {
            "COUNT": f"COUNT(DISTINCT {member})",
            "SUM": f"IF({count} > 0, {total}, SAMPLE({number}))",
            "AVG": f"IF({count} > 0, xsd:double({total}) / {count}, SAMPLE({number}))",
        }
        values: dict[Query, Value] = {s: self._value(self._node(s), type_of(s)) for s in simple}
        named = (f"({texts[each.function]} AS {values[each].name})" for each in simple)
        return Table(subquery([*names, *named], lines, names), keys, values)

    def _by_subqueries(self, groups: Groups, scalars: list[Query]) -> Table:
        lines, keys = self._keyed(groups, self._node(groups.source))
        ids = [self._variable("group") for _ in keys]
        named = (f"({_joinable(key)} AS {name})" for key, name in zip(keys, ids, strict=True))
        lines = subquery(["DISTINCT", *(key.name for key in keys), *named], lines)
        scope, values = Scope(" ".join(ids), groups, Scope()), dict[Query, Value]()
        for scalar in scalars:
            value = values[scalar] = self._value(self._node(scalar), type_of(scalar, scope.type))
            lines += group("OPTIONAL", self._members(scalar, value.name, scope))
        return Table(lines, keys, values)

"""Whole queries: one for a person to read, and the parts of one for a backend to send."""

from typing import NamedTuple

from kbqa.forms import tree
from kbqa.forms.dialect import Dialect
from kbqa.forms.sorts import simplified
from kbqa.forms.sparql.edges import block, group
from kbqa.forms.sparql.measures import Scope, binds_members, may_repeat
from kbqa.forms.sparql.names import ReadableNames
from kbqa.forms.sparql.patterns import Patterns
from kbqa.forms.traversal import is_classic, is_open, order_of
from kbqa.forms.tree import Form


class Selection(NamedTuple):
    """A pattern, and the variables that hold a form's result. A set has one column."""

    lines: list[str]
    columns: list[str]
    member: str = ""
    """The member that a row is for, unless the form is a ROW."""
    order: str = ""
    """The values that an ordered form sorts by. It is unbound for a member that has none."""


class _Query(Patterns):
    def selection(self, form: Form, node: str) -> Selection:
        if isinstance(form, tree.Ask):
            return Selection(
                self._spoken_members(simplified(form.operand), node, Scope()), [node], node
            )
        if not isinstance(form, tree.Row | tree.Table):
            return Selection(self.answers(form, node), [node], node)
        form = simplified(form)
        lines: list[str] = []
        written: dict[Form, str] = {}
        if isinstance(form, tree.Table):
            scope, measures = Scope(node, form.operand, Scope()), form.measures
            if count := next((m for m in measures if binds_members(m, form.operand)), None):
                lines, value = self._measured(form.operand, count, node, Scope())
                written[count] = value.name
            else:
                lines = self._spoken_members(form.operand, node, Scope())
        else:
            scope, measures = Scope(), tuple(form.children())
        columns: list[str] = []
        for measure in measures:
            pattern, name = (
                ([], written[measure]) if measure in written else self._optional(measure, scope)
            )
            lines += pattern
            if name in columns:
                lines.append(f"BIND({name} AS {(name := self._variable(name))})")
            columns.append(name)
        return Selection(lines, columns, scope.member)

    def _optional(self, measure: Form, scope: Scope) -> tuple[list[str], str]:
        if isinstance(measure, tree.It):
            return [], scope.member
        is_extreme = isinstance(measure, tree.Aggregate) and measure.operator in ("MIN", "MAX")
        if isinstance(measure, tree.Aggregate) and is_extreme and not is_open(measure):
            name = self._node(measure)
            return self._aggregate(measure, name, scope, or_unbound=True), name
        lines, value = self._measure(measure, scope)
        return lines if isinstance(measure, tree.Count) else group("OPTIONAL", lines), value.name

    def with_values_to_sort(self, found: Selection, order: tree.Ordered) -> Selection:
        lines, name = self._optional(order.measure, Scope(found.member, order.operand, Scope()))
        return found._replace(lines=[*found.lines, *lines], order=name)

    def _ordering(self, order: tree.Ordered, node: str, *, cut: bool) -> tuple[list[str], str]:
        """More of the pattern, and the keys of ORDER BY. If `cut`, every member has a value."""
        scope = Scope(node, order.operand, Scope())
        lines, value = self._measure(order.measure, scope)
        extreme = "MAX" if order.operator == "DESC" else "MIN"
        if scale := value.plain_scale:
            name, keys = value.name, f"{order.operator}({extreme}({scale.key}))"
        else:
            lines, (name, number) = self._placed(order, node, Scope())
            keys = f"ASC(MIN({number})) " * bool(number) + f"{order.operator}({extreme}({name}))"
        if cut or isinstance(order.measure, tree.Count) or not lines:
            return lines, keys
        return group("OPTIONAL", lines), f"(COUNT({name}) = 0) {keys}"

    def lines(self, form: Form) -> list[str]:
        node = self._node(form.operand) if isinstance(form, tree.Table | tree.Ask) else "?x"
        lines, columns, member, _ = self.selection(form, node)
        if isinstance(form, tree.Ask):
            return block("ASK {", lines)
        outer = [line for line in lines if not line.startswith(" ")]
        if isinstance(form, tree.Count) and len(outer) == 2:
            # The pattern is one subquery, which can stand alone.
            return [lines[0].removeprefix("{ "), *lines[1:-1], lines[-1].removesuffix(" }")]
        listed, order = " ".join(columns), None if is_classic(form) else order_of(simplified(form))
        grouping = f"}} GROUP BY {' '.join(dict.fromkeys([member, *columns]))}"
        if order:
            members = form.operand if isinstance(form, tree.Table) else form
            more, keys = self._ordering(order, member, cut=isinstance(members, tree.First))
            return block(
                f"SELECT {listed} WHERE {{", [*lines, *more], f"{grouping} ORDER BY {keys}"
            )
        if member in columns:
            return block(f"SELECT DISTINCT {listed} WHERE {{", lines)
        repeats = member and may_repeat(lines, [member, *columns])
        return block(f"SELECT {listed} WHERE {{", lines, grouping if repeats else "}")


def selection(form: Form, dialect: Dialect) -> Selection:
    """For a backend, which sorts the rows itself. An ASK is true if the pattern has a row."""
    query = _Query(dialect, plain=True)
    found, order = query.selection(form, "?x"), order_of(simplified(form))
    return query.with_values_to_sort(found, order) if order else found


def to_sparql(form: Form, dialect: Dialect) -> str:
    """A query whose one column, `?x`, holds the form's answers; or a table's columns; or an ASK."""
    names = ReadableNames(dialect)
    query = "\n".join(_Query(dialect, names, plain=True).lines(form))
    return "\n".join([*names.prologue(query), query])

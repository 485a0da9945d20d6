"""Expressions that give a value."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from sqlglot import exp

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.expressions import Expression
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.binding import dates, texts
from kbqa_plugins.kbs.sql.from_sql.binding.arithmetic import calculated, numeric, simplified
from kbqa_plugins.kbs.sql.from_sql.binding.conditions import CONDITIONS, Conditions, compared
from kbqa_plugins.kbs.sql.from_sql.binding.parsing import bare, only, unsaid
from kbqa_plugins.kbs.sql.from_sql.binding.scopes import Scope
from kbqa_plugins.kbs.sql.from_sql.logic import all_of, conjuncts, present, unless
from kbqa_plugins.kbs.sql.from_sql.traversal import walk
from kbqa_plugins.kbs.sql.from_sql.tree import NULL, Call, Case, Condition, Order, Total, Value
from kbqa_plugins.kbs.sql.from_sql.written import FALSE, ONE, TRUE, ZERO

FUNCTIONS = dates.FUNCTIONS | texts.FUNCTIONS
MAX_PARTS = 10_000

_AGGREGATES: dict[type, str] = {
    exp.Count: "COUNT",
    exp.Sum: "SUM",
    exp.Avg: "AVG",
    exp.Min: "MIN",
    exp.Max: "MAX",
    exp.Median: "MEDIAN",
}
_DATE_HINT = "It has a date's year, month and weekday, and DATE_TRUNC for a quarter or a week."


class Values:
    def __init__(self, scope: Scope, query: Callable[[Expression, Scope], tree.Query]) -> None:
        self._scope, self._columns, self._query = scope, scope.columns, query
        self.condition = Conditions(scope, self.of).of

    def of(self, node: Expression) -> Value:
        value = self._of(bare(node))
        # An alias that is used twice doubles the value, and may do so at each level.
        if next(islice(walk(value), MAX_PARTS, None), False) is not False:
            raise FormError(f"the SQL expands past the limit of {MAX_PARTS:,} parts.")
        return value

    def _of(self, node: Expression) -> Value:
        match node:
            case exp.Column(this=exp.Identifier()):
                return self._scope.value(node)
            case exp.Literal():
                return Literal(node.name) if node.is_string else numeric(Literal(node.name))
            case exp.Null():
                return NULL
            case exp.Boolean():
                return TRUE if node.this else FALSE
            case exp.Subquery() | exp.Select() | exp.SetOperation():
                return self._query(node, self._scope)
            case exp.Neg():
                value = self._number(node.this)
                if isinstance(value, Literal):
                    return numeric(Literal(f"-{value.text}".removeprefix("--")))
                return calculated("SUB", ZERO, value)
            case exp.Add() | exp.Sub():
                left, right = self.of(node.this), self.of(node.expression)
                sign, function = (1, "ADD") if isinstance(node, exp.Add) else (-1, "SUB")
                found = dates.added(left, right, sign, self._columns)
                return found or calculated(function, left, right)
            case exp.Mul():
                return calculated("MUL", self.of(node.this), self.of(node.expression))
            case exp.Div():
                return calculated("DIV", self.of(node.this), self._divisor(node.expression))
            case exp.Cast():
                return self._cast(node)
            case exp.Case() | exp.If():
                return self._case(node)
            case exp.Window():
                return self._place(node)
            case exp.Filter():
                return self._total(node.this, self.condition(node.expression.this))
            case exp.AggFunc() | exp.WithinGroup():
                return self._total(node, tree.ALWAYS)
        if isinstance(node, CONDITIONS):
            return Case(((self.condition(node), ONE), (self.condition(node, False), ZERO)))
        if found := self._function(node):
            return found
        is_of_dates = isinstance(node, exp.Extract) or node.name in dates.FUNCTIONS
        raise unsaid(node, _DATE_HINT) if is_of_dates else unsaid(node)

    def _number(self, node: Expression) -> Value:
        return numeric(self.of(node))

    def _divisor(self, node: Expression) -> Value:
        """A form gives no value for a divisor of zero, so it needs no guard."""
        node = bare(node)
        is_guarded = isinstance(node, exp.Nullif) and self.of(node.expression) == ZERO
        return self.of(node.this if is_guarded else node)

    def _function(self, node: Expression) -> Value | None:
        match node:
            case exp.Abs():
                return Call("ABS", (self._number(node.this),))
            case exp.Round():
                only(node, "this", "decimals", "negative_decimals_are_zero")
                places = node.args.get("decimals")
                return Call("ROUND", (self._number(node.this), self.of(places) if places else ZERO))
            case exp.Coalesce():
                return self._first_present([*map(self.of, (node.this, *node.expressions))])
            case exp.Nullif():
                value = self.of(node.this)
                return Case(((unless(compared("eq", value, self.of(node.expression))), value),))
            case exp.CurrentDate() | exp.CurrentTimestamp():
                return dates.TODAY
            case exp.Interval() if isinstance(count := self.of(node.this), Literal):
                return Call("INTERVAL", unit=f"{count.text} {node.text('unit')}")
            case exp.Extract():
                return dates.extracted(node.name, self.of(node.expression))
            case exp.Substring():
                given = (node.args.get(name) for name in ("this", "start", "length"))
                return texts.called("SUBSTR", [self.of(e) for e in given if e], self._columns)
            case exp.DPipe():
                return texts.called("CONCAT", [*map(self.of, node.flatten())], self._columns)
            case exp.Anonymous() if node.name == "TOTAL" and len(node.expressions) == 1:
                total = simplified(Total("SUM", self._number(node.expressions[0])))
                return Call("ELSE", (total, ZERO))
            case exp.Anonymous() if node.name in texts.FUNCTIONS:
                return texts.called(node.name, [*map(self.of, node.expressions)], self._columns)
            case exp.Anonymous() if node.name in dates.FUNCTIONS:
                return dates.called(node.name, [*map(self._unit_or_value, node.expressions)])
        return None

    def _unit_or_value(self, node: Expression) -> Value:
        """As in DATEDIFF(day, a, b), whose first argument is no column."""
        is_first_of_three = node.index == 0 and node.parent and len(node.parent.expressions) == 3
        is_unit = isinstance(node, exp.Column) and node.name.upper() in dates.UNITS
        return Literal(node.name) if is_unit and is_first_of_three else self.of(node)

    def _first_present(self, values: list[Value]) -> Value:
        first, *rest = [value for value in values if value != NULL] or [NULL]
        if not rest:
            return first
        other = self._first_present(rest)
        if {self._columns.kind(each) for each in (first, other)} <= {"integer", "float", ""}:
            return Call("ELSE", (first, other))
        has_one = present(first)
        return Case(((has_one, first), (unless(has_one), other)), is_complete=True)

    def _cast(self, node: exp.Cast) -> Value:
        value, to = self.of(node.this), node.to
        kind = self._columns.kind(value)
        if to.is_type("date"):
            return dates.part("DAY", value)
        if to.is_type("timestamp", "datetime", "timestamptz"):
            return dates.dated(value)
        if to.is_type("interval") and isinstance(value, Literal):
            return Call("INTERVAL", unit=value.text)
        if to.is_type(*exp.DataType.TEXT_TYPES):
            return value
        if not to.is_type(*exp.DataType.NUMERIC_TYPES) or kind == "date":
            raise unsaid(node)
        if kind == "boolean" and not isinstance(value, Literal):
            return Case(((compared("eq", value, TRUE), ONE), (compared("eq", value, FALSE), ZERO)))
        value = numeric(value)
        if to.is_type(*exp.DataType.INTEGER_TYPES) and self._columns.kind(value) == "float":
            raise unsaid(node, "It cannot cut off a fraction. Use ROUND.")
        if to.is_type("decimal") and to.expressions[1:] and not self._columns.is_sqlite:
            return Call("ROUND", (value, numeric(Literal(to.expressions[1].name))))
        return value

    def _case(self, node: exp.Case | exp.If) -> Value:
        is_if = isinstance(node, exp.If)
        subject = self.of(node.this) if node.this and not is_if else None
        branches: list[tuple[Condition, Value]] = []
        passed_over: list[Condition] = []
        for branch in [node] if is_if else node.args["ifs"]:
            is_listed = subject is not None
            test = compared("eq", subject, self.of(branch.this)) if subject else None
            test = test or self.condition(branch.this)
            earlier = [] if is_listed and isinstance(branch.this, exp.Literal) else passed_over
            branches.append((all_of(test, *earlier), self.of(branch.args["true"])))
            passed_over.append(unless(test))
        otherwise = node.args.get("false" if is_if else "default")
        branches.append((all_of(*passed_over), self.of(otherwise) if otherwise else NULL))
        kept = tuple(branch for branch in branches if branch[1] != NULL)
        return Case(kept, is_complete=len(kept) == len(branches)) if kept else NULL

    def _total(self, node: Expression, condition: Condition) -> Value:
        if isinstance(node, exp.WithinGroup) and isinstance(node.this, exp.PercentileCont):
            if node.this.this.name not in ("0.5", ".5", "0.50"):
                raise unsaid(node, "Of percentiles, it has only the median.")
            value = self._number(node.expression.expressions[0].this)
            return Total("MEDIAN", value, conjuncts(condition))
        if type(node) not in _AGGREGATES:
            raise unsaid(node, f"Its aggregates are {', '.join(_AGGREGATES.values())}.")
        only(node, "this", "big_int")
        total, given = Total(_AGGREGATES[type(node)], only=conjuncts(condition)), node.this
        if isinstance(given, exp.Distinct):
            if len(given.expressions) != 1:
                raise unsaid(node, "Count the rows of a SELECT DISTINCT in FROM.")
            is_distinct = total.function not in ("MIN", "MAX")
            total, given = replace(total, is_distinct=is_distinct), given.expressions[0]
        if total.function == "COUNT" and (given is None or isinstance(given, exp.Star)):
            return total
        is_added = total.function in ("SUM", "AVG", "MEDIAN")
        return simplified(replace(total, value=self._number(given) if is_added else self.of(given)))

    def order(self, node: Expression, value: Callable[[Expression], Value]) -> tuple[Order, ...]:
        only(node, "expressions")
        return tuple(Order(value(e.this), bool(e.args.get("desc"))) for e in node.expressions)

    def _place(self, node: exp.Window) -> Value:
        order = node.args.get("order")
        if not (isinstance(node.this, exp.RowNumber | exp.Rank) and order):
            raise unsaid(node, "Use GROUP BY or a subquery in place of the window.")
        only(node, "this", "order", "partition_by", "over")
        partition = tuple(map(self.of, node.args.get("partition_by") or ()))
        return tree.Place(partition, self.order(order, self.of))

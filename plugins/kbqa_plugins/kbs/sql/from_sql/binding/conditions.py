"""Conditions. Each is read as where it is true or where it is false, as NULL makes it neither."""

from collections.abc import Callable

from sqlglot import exp

from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.expressions import Expression
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.binding.parsing import bare, only, unsaid
from kbqa_plugins.kbs.sql.from_sql.binding.patterns import like
from kbqa_plugins.kbs.sql.from_sql.binding.scopes import Scope
from kbqa_plugins.kbs.sql.from_sql.logic import all_of, any_of, exists, present, unless
from kbqa_plugins.kbs.sql.from_sql.traversal import bare_cells
from kbqa_plugins.kbs.sql.from_sql.tree import ALWAYS, NEVER, NULL, Call, Condition, Test, Value
from kbqa_plugins.kbs.sql.from_sql.written import FALSE, ONE, TRUE, ZERO, whole_number_in

CONDITIONS = (exp.Predicate, exp.Connector, exp.Not, exp.Escape)

_COMPARISONS = {exp.EQ: "eq", exp.LT: "lt", exp.LTE: "le", exp.GT: "gt", exp.GTE: "ge"}
_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_TEXT_TESTS = {"CONTAINS": "CONTAINS", "STARTS_WITH": "STARTS", "ENDS_WITH": "ENDS"}
_BLANK = Literal("")


def _or_not(holds: Condition, truth: bool, *values: Value) -> Condition:
    return holds if truth else all_of(*map(present, values), unless(holds))


def _in_any_case(value: Value) -> Value:
    is_folded = isinstance(value, Call) and value.function in ("LOWER", "UPPER")
    return value.operands[0] if isinstance(value, Call) and is_folded else value


def _of_text(operator: str, left: Value, right: Literal) -> Condition | None:
    """A comparison of a function of text that a test of text can say."""
    text = Literal(right.text)
    match operator, left:
        case "eq", Call("LOWER" | "UPPER" as function, (value,)):
            folded = right.text.lower() if function == "LOWER" else right.text.upper()
            return Test("LIKE", value, text) if folded == right.text else NEVER
        case "eq", Call("SUBSTR", (value, start, Call("SUB", (Call("INSTR", found), back)))):
            whole, mark = found  # What comes before the first mark, as in '8/31/2013'.
            is_before = (whole, start, back) == (value, ONE, ONE)
            if is_before and isinstance(mark, Literal) and mark.text not in right.text:
                return Test("STARTS", value, Literal(right.text + mark.text))
        case "eq", Call("SUBSTR", (value, *span)):
            places, length = [*map(whole_number_in, span)], len(right.text)
            if places in ([1, length], [-length], [-length, length]):
                return Test("STARTS" if places[0] == 1 else "ENDS", value, text)
        case _, Call("INSTR", (value, Literal() as sought)):
            has = Test("CONTAINS", _in_any_case(value), Literal(sought.text))
            if (operator, right) in (("gt", ZERO), ("ge", ONE), ("eq", ZERO)):
                return _or_not(has, operator != "eq", value)
    return None


def compared(operator: str, left: Value, right: Value, truth: bool = True) -> Condition:
    if isinstance(left, Literal) or (isinstance(left, tree.Query) and bare_cells(right)):
        operator, left, right = tree.MIRRORED[operator], right, left
    if NULL in (left, right):
        return NEVER
    if not truth and operator != "eq":
        return compared(_OPPOSITE[operator], left, right)
    if right == _BLANK and operator in ("eq", "gt"):  # An empty cell is no fact.
        return unless(present(left)) if truth and operator == "eq" else present(left)
    if isinstance(left, Literal) and left == right and operator == "eq":
        return ALWAYS if truth else NEVER
    said = _of_text(operator, left, right) if isinstance(right, Literal) else None
    known = (left,) if isinstance(right, tree.Query) else (left, right)
    return _or_not(said or Test(operator, left, right), truth, *known)


class Conditions:
    def __init__(self, scope: Scope, value: Callable[[Expression], Value]) -> None:
        self._scope, self._value = scope, value

    def of(self, node: Expression, truth: bool = True) -> Condition:
        node = bare(node)
        truth ^= bool(node.args.get("negate"))
        match node:
            case exp.And() | exp.Or():
                parts = (self.of(each, truth) for each in node.flatten())
                return all_of(*parts) if isinstance(node, exp.And) == truth else any_of(*parts)
            case exp.Not():
                return self.of(node.this, not truth)
            case exp.EQ() | exp.NEQ() | exp.LT() | exp.LTE() | exp.GT() | exp.GTE():
                left, right = self._value(node.this), self._operand(node.expression)
                operator = _COMPARISONS.get(type(node), "eq")
                return compared(operator, left, right, truth ^ isinstance(node, exp.NEQ))
            case exp.Between():
                only(node, "this", "low", "high")
                value = self._value(node.this)
                low = compared("ge", value, self._operand(node.args["low"]), truth)
                high = compared("le", value, self._operand(node.args["high"]), truth)
                return all_of(low, high) if truth else any_of(low, high)
            case exp.In():
                return self._in(node, truth)
            case exp.Is() | exp.NullSafeEQ() | exp.NullSafeNEQ():
                holds = self._is(node.this, node.expression)
                return holds if truth ^ isinstance(node, exp.NullSafeNEQ) else unless(holds)
            case exp.Like() | exp.ILike():
                return self._like(node, "", truth)
            case exp.Escape(this=exp.Like() | exp.ILike() as test):
                return self._like(test, node.expression.name, truth ^ bool(test.args.get("negate")))
            case exp.Exists() if isinstance(query := self._value(node.this), tree.Selection):
                return exists(query) if truth else unless(exists(query))
            case exp.Predicate() | exp.Connector() | exp.Escape():
                raise unsaid(node)
        return self._flag(node, truth)

    def _operand(self, node: Expression) -> Value:
        """SQLite takes a name in double quotes for text, if no column has that name."""
        columns = self._scope.columns
        is_quoted = isinstance(node, exp.Column) and node.this.args.get("quoted") and not node.table
        if (
            isinstance(node, exp.Column)
            and is_quoted
            and columns.is_sqlite
            and not columns.is_for_term
        ):
            return self._scope.find(node) or Literal(node.name)
        return self._value(node)

    def _flag(self, node: Expression, truth: bool) -> Condition:
        """A value that stands as a condition."""
        is_unknown = isinstance(node, exp.Column) and not self._scope.find(node)
        if is_unknown and (named := self._scope.named_set(node.name)):
            return named if truth else unless(named)
        match value := self._value(node):
            case Literal() if value in (TRUE, FALSE, ONE, ZERO):
                return ALWAYS if (value in (TRUE, ONE)) == truth else NEVER
            case Call(function, (text, Literal() as sought)) if function in _TEXT_TESTS:
                return _or_not(Test(_TEXT_TESTS[function], _in_any_case(text), sought), truth, text)
        if (kind := self._scope.columns.kind(value)) == "boolean":
            return compared("eq", value, TRUE if truth else FALSE)
        if kind not in ("integer", "float", "") or isinstance(value, Literal):
            raise unsaid(node, "A condition is needed here, such as a comparison.")
        return compared("eq", value, ZERO, not truth)

    def _in(self, node: exp.In, truth: bool) -> Condition:
        only(node, "this", "expressions", "query")
        value = self._value(node.this)
        if query := node.args.get("query"):
            return _or_not(Test("eq", value, self._value(query)), truth, value)
        listed = [self._operand(each) for each in node.expressions]
        if not truth and NULL in listed:
            return NEVER
        holds = any_of(*(compared("eq", value, each) for each in listed))
        return _or_not(holds, truth, value, *listed)

    def _is(self, left: Expression, right: Expression) -> Condition:
        if isinstance(right, exp.Boolean):
            return self.of(left, bool(right.this))
        own, other = self._value(left), self._operand(right)
        both_null = all_of(unless(present(own)), unless(present(other)))
        if isinstance(other, Literal):
            return compared("eq", own, other)
        return both_null if other == NULL else any_of(compared("eq", own, other), both_null)

    def _like(self, node: Expression, escape: str, truth: bool) -> Condition:
        given, pattern = self._value(node.this), self._operand(node.expression)
        if not isinstance(pattern, Literal):
            raise unsaid(node, "Write the pattern as one text.")
        value, columns = _in_any_case(given), self._scope.columns
        minds_case = isinstance(node, exp.Like) and value == given and not columns.is_sqlite
        holds = like(value, pattern.text, escape, columns, minds_case=minds_case)
        return _or_not(holds, truth, value)

"""Builds sqlglot trees. Trees share their nodes until they are printed, so none is ever changed."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import sqlglot
from sqlglot import exp

Expression = exp.Expr
Value = str | int | float | bytes

TRUE, FALSE, ONE = exp.true(), exp.false(), exp.Literal.number(1)
_OPERATORS = (exp.Binary, exp.Not, exp.In, exp.Between)
_STRENGTHS: dict[type, int] = {
    **dict.fromkeys((exp.EQ, exp.LT, exp.LTE, exp.GT, exp.GTE), 0),
    **dict.fromkeys((exp.Add, exp.Sub), 1),
    **dict.fromkeys((exp.Mul, exp.Div), 2),
}


def rebuilt(node: Expression, replace: Callable[[Expression], Expression | None]) -> Expression:
    """A copy, in which each node that `replace` gives another for is replaced."""
    if (other := replace(node)) is not None:
        return other

    def part(held: object) -> object:
        if isinstance(held, list):
            return list(map(part, held))
        return rebuilt(held, replace) if isinstance(held, Expression) else held

    return type(node)(**{key: part(held) for key, held in node.args.items()})


def in_place_of(node: Expression, given: Expression) -> Expression:
    """`given`, in parentheses if it needs them where the node stands."""
    parent = node.parent
    if not (isinstance(given, _OPERATORS) and isinstance(parent, _OPERATORS)):
        return given
    own, other = _STRENGTHS.get(type(given), -1), _STRENGTHS.get(type(parent), 3)
    binds_closer = own > other or (own == other > 0 and parent.this is node)
    return given if binds_closer or isinstance(given, exp.Collate) else exp.Paren(this=given)


@lru_cache(maxsize=1024)
def _template(text: str, dialect: str) -> Expression:
    return sqlglot.parse_one(text, dialect)


def sql(template: str, *arguments: Expression | Value, dialect: str = "duckdb") -> Expression:
    """The template with its arguments in place of _0, _1 and so on. It holds no user's text."""

    def filled(node: Expression) -> Expression | None:
        if not (isinstance(node, exp.Column) and node.name[1:].isdigit()):
            return None
        given = arguments[int(node.name[1:])]
        if not isinstance(given, Expression):
            return literal(given)
        return in_place_of(node, given)

    return rebuilt(_template(template, dialect), filled)


def literal(value: Value) -> Expression:
    if isinstance(value, bytes):
        return exp.HexString(this=value.hex())
    is_text = isinstance(value, str)
    return exp.Literal(this=value if is_text else repr(value), is_string=is_text)


def bound(value: Value) -> Expression:
    """A value that is sent as a parameter, and written out only in the SQL that people see."""
    return exp.Placeholder(this=literal(value))


def value_of(placeholder: Expression) -> Value:
    written = placeholder.this
    if isinstance(written, exp.HexString):
        return bytes.fromhex(written.this)
    text: str = written.this
    if written.is_string:
        return text
    return int(text) if text.lstrip("-").isdigit() else float(text)


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def column(alias: str, title: str) -> Expression:
    return exp.Column(this=name(title), table=name(alias))


def conjuncts(condition: Expression) -> list[Expression]:
    if isinstance(condition, exp.And):
        return [*conjuncts(condition.this), *conjuncts(condition.expression)]
    return [] if condition is TRUE else [condition]


def _joined(node: type[exp.And | exp.Or], parts: Sequence[Expression]) -> Expression:
    """Balanced, as a long chain would pass the limits of recursion."""
    if len(parts) == 1:
        return parts[0]
    half = (len(parts) + 1) // 2
    return node(this=_joined(node, parts[:half]), expression=_joined(node, parts[half:]))


def all_of(conditions: Iterable[Expression]) -> Expression:
    parts = [part for condition in conditions for part in conjuncts(condition)]
    if any(part is FALSE for part in parts):
        return FALSE
    if len(parts) < 2:
        return parts[0] if parts else TRUE
    return _joined(exp.And, [exp.Paren(this=p) if isinstance(p, exp.Or) else p for p in parts])


def any_of(conditions: Iterable[Expression]) -> Expression:
    parts = [condition for condition in conditions if condition is not FALSE]
    if any(part is TRUE for part in parts):
        return TRUE
    return _joined(exp.Or, parts) if parts else FALSE


def negated(condition: Expression) -> Expression:
    """In a form, what is unknown is false. So its negation is true, where SQL's is unknown."""
    if condition is TRUE or condition is FALSE:
        return FALSE if condition is TRUE else TRUE
    return sql("NOT COALESCE(_0, FALSE)", condition)


def equal(left: Expression, right: Expression) -> Expression:
    return sql("_0 = _1", left, right)


def not_distinct(left: Expression, right: Expression) -> Expression:
    """Equal, or both missing."""
    return sql("_0 IS NOT DISTINCT FROM _1", left, right)


def is_present(value: Expression) -> Expression:
    operand = exp.Paren(this=value) if isinstance(value, _OPERATORS) else value
    return exp.Is(this=operand, expression=exp.Null(), negate=True)


def among(value: Expression, values: Iterable[Value]) -> Expression:
    listed = list(map(bound, values))
    if len(listed) < 2:
        return equal(value, listed[0]) if listed else FALSE
    return exp.In(this=value, expressions=listed)

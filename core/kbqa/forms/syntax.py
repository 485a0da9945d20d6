"""Parses logical forms, and checks that each part stands where its type may."""

from itertools import islice
from typing import Any, cast

from kbqa.errors import FormError
from kbqa.forms import arguments as read
from kbqa.forms import tree
from kbqa.forms.arguments import BUILT_IN, FUNCTIONS, applies, arguments_of, chain_in
from kbqa.forms.atoms import Item, leaf, nest
from kbqa.forms.groups import misuse_of_groups
from kbqa.forms.literals import as_date, as_number, first_day
from kbqa.forms.operators import installed_operators
from kbqa.forms.quantities import clock_kind, read_clock
from kbqa.forms.traversal import computes_with_path, follow, is_open, is_table, walk
from kbqa.forms.tree import Chain, Form, Literal, Relation

MAX_CHARACTERS = 20_000
"""The longest text that `parse` takes."""
MAX_ROWS = 1_000_000
"""The most rows that a table may have."""
# The SPARQL of a superlative holds its operand twice, so it doubles with each one.
MAX_SUPERLATIVES = 6
MAX_NESTED_MEASURES = 3
MAX_COLUMNS = 30
MAX_PARTS = 20_000
_MOST_PLACES = 6
_LONGEST_SHIFT = 100_000


def parse(text: str) -> Form:
    """Parse an S-expression. Raises `FormError`, which names the place and the fault."""
    root = _nested(text)
    return _limited(_outermost(root) if applies(root, *read.OUTERMOST) else _set(root, 0), root)


def parse_measure(text: str) -> Form:
    """Parse a measure: a path, or a value in which `IT` is the member."""
    root = _nested(text)
    return _limited(_measure(root, 0), root)


def _nested(text: str) -> Item:
    if len(text) > MAX_CHARACTERS:
        raise FormError(f"the form passes the limit of {MAX_CHARACTERS:,} characters.")
    return nest(text, BUILT_IN, lambda: installed_operators(BUILT_IN))


def _limited(form: Form, root: Item) -> Form:
    ranking = tree.Superlative | tree.Extremes | tree.First | tree.Nth
    # A plugin's operator may repeat an argument, and so double the form with each level.
    parts = list(islice(walk(form, lowered=True), MAX_PARTS + 1))
    if len(parts) > MAX_PARTS:
        raise root.error(f"the form's operators expand past the limit of {MAX_PARTS:,} parts.")
    if sum(isinstance(part, ranking) for part in parts) > MAX_SUPERLATIVES:
        raise root.error(f"the form passes the limit of {MAX_SUPERLATIVES} superlatives.")
    return form


def _checked(form: Form, node: Item) -> Form:
    if misuse := misuse_of_groups(form):
        raise node.error(misuse)
    return form


def _outermost(node: Item) -> Form:
    arguments = node.arguments or []
    if node.text == "ASK":
        return tree.Ask(_members(arguments_of(node)[0], 0))
    columns = arguments[node.text == "TABLE" :]
    if not 0 < len(columns) <= MAX_COLUMNS:
        takes = "a set and then " * (node.text == "TABLE")
        raise node.error(f"{node.text} takes {takes}1 to {MAX_COLUMNS} columns.")
    if node.text == "TABLE":
        measures = tuple(_measure(each, 0) for each in columns)
        return _checked(tree.Table(_members(arguments[0], 0), measures), node)
    for column in (column for column in columns if not _is_computed(column)):
        raise column.error("ROW takes scalars and calculations only. For other columns, use TABLE.")
    return tree.Row(tuple(_value(column, 0) for column in columns))


def _members(node: Item, depth: int) -> Form:
    form = _set(node, depth)
    if isinstance(form, Literal):
        raise node.error(f"a set is needed here, not the value {node.text}. Use JOIN.")
    return form


def _set(
    node: Item, depth: int, expected: type[tree.Class] | type[tree.Entity] = tree.Class
) -> Form:
    """`depth` counts the measures around it. Outside any, IT is a name like another."""
    if node.arguments is None:
        return tree.It() if depth and node.text == "IT" else leaf(node, expected)
    return _checked(_applied(node, depth), node)


def _applied(node: Item, depth: int) -> Form:
    operator: Any = node.text
    if operator in read.OUTERMOST:
        raise node.error(f"{operator} can only be the outermost operator.")
    if operator not in BUILT_IN:
        return _added_operator(node, depth)
    if operator in tree.EXTREMES:
        return _superlative(node, depth)
    if operator in FUNCTIONS:
        return _calculation(node, depth)
    if operator in ("BY", "ITS"):
        place = "GROUP and PER" if operator == "BY" else "the test of a HAVING"
        raise node.error(f"{operator} stands only in {place}.")
    if operator == "GROUP":
        return _group(node, depth)
    match operator, arguments_of(node):
        case "AND", [left, right]:
            return _conjunction(_set(left, depth), _set(right, depth))
        case "OR", [left, right]:
            return tree.Or(_set(left, depth), _set(right, depth))
        case "MINUS", [left, right]:
            return tree.Minus(_set(left, depth), _set(right, depth))
        case "JOIN", [chain, operand]:
            back = tuple(step.flipped() for step in reversed(chain_in(chain)))
            return follow(_set(operand, depth, tree.Entity), back)
        case "TC", [operand, step, when]:
            return tree.During(_members(operand, depth), read.relation_in(step), read.year_in(when))
        case "COUNT", [operand]:
            return tree.Count(_members(operand, depth))
        case "HAVING", [operand, condition]:
            return _having(_members(operand, depth), condition, depth)
        case "FIRST" | "NTH", [count, ordered]:
            return _placed(operator, count, ordered, depth)
        case "PER", [by, ranking]:
            return _per(by, ranking, depth)
        case "eq", _:
            raise node.error("eq stands only in HAVING. Use (JOIN path value).")
        case _, [operand, measure] if operator in read.AGGREGATES:
            if _is_measure(measure):
                return tree.Summary(operator, _members(operand, depth), _measure(measure, depth))
            return tree.Aggregate(operator, _members(operand, depth), chain_in(measure))
        case _, [operand, measure] if operator in read.ORDERS:
            return tree.Ordered(operator, _members(operand, depth), _measure(measure, depth))
        case _, [chain, text] if operator in read.TEXT_TESTS:
            return tree.TextTest(operator, chain_in(chain), read.text_in(text))
        case _, [chain, when] if operator in read.DATE_TESTS:
            if when.arguments is not None or when.text == "TODAY":
                return tree.PeriodTest(operator, chain_in(chain), _value(when, depth))
            return tree.DateTest(operator, chain_in(chain), read.period_in(when))
        case _, [chain, given]:
            if _is_computed(chain):
                raise chain.error(f"to test a computed value, write (HAVING set ({operator} ...)).")
            bound = _bound(given, operator, depth)
            if isinstance(bound, Literal):
                return tree.Comparison(operator, chain_in(chain), bound)
            return tree.Versus(operator, chain_in(chain), bound)
    raise node.error("a set is needed here, not a relation. Use (JOIN relation set).")


def _added_operator(node: Item, depth: int) -> Form:
    operator = installed_operators(BUILT_IN)[node.text]
    kinds, given = operator.arguments.values(), list[object]()
    for kind, item in zip(kinds, arguments_of(node, len(kinds)), strict=True):
        given.append(chain_in(item) if kind == Chain else _set(item, depth))
        if isinstance(given[-1], Literal) != (kind is Literal):
            needed = "a value" if kind is Literal else "a set"
            raise item.error(f"{node.text} needs {needed} here, not {item.text}.")
    form = operator(*given)
    if is_table(form.lowered()) or isinstance(form.lowered(), tree.Ask):
        raise node.error(f"{node.text} must lower to a set or a scalar. Repair its plugin.")
    return form


def _is_computed(node: Item) -> bool:
    is_added = node.arguments is not None and node.text not in BUILT_IN
    return is_added or applies(node, *read.SCALARS, *FUNCTIONS)


def _is_written(node: Item) -> bool:
    return node.arguments is None and isinstance(leaf(node, tree.Class), Literal)


def _is_measure(node: Item) -> bool:
    """Whether it is one other than a path."""
    return node.text == "IT" or _is_computed(node) or _is_written(node)


def _superlative(node: Item, depth: int) -> Form:
    if len(node.arguments or ()) < 2:
        raise node.error(f"{node.text} takes a set and at least one relation.")
    operator, (operand, *steps) = cast(tree.Extreme, node.text), node.arguments or []
    if len(steps) == 1 and _is_measure(steps[0]) and not _is_written(steps[0]):
        return tree.Extremes(operator, _members(operand, depth), _measure(steps[0], depth))
    return tree.Superlative(operator, _members(operand, depth), sum(map(chain_in, steps), ()))


def _measure(node: Item, depth: int) -> Form:
    if depth >= MAX_NESTED_MEASURES:
        raise node.error(f"measures are nested past the limit of {MAX_NESTED_MEASURES}.")
    return _set(node, depth + 1) if _is_measure(node) else _path(node)


def _path(node: Item) -> Form:
    if applies(node, *tree.EXTREMES, "FIRST", "NTH"):
        raise node.error(
            "a measure is a path or a value, not a set. For the best of each group, use PER."
        )
    chain = chain_in(node)
    if chain[-1] == Relation("IT"):  # The set (JOIN (R r) IT) is the path r.
        chain = tuple(step.flipped() for step in reversed(chain[:-1]))
    if any(step.id == "IT" for step in chain):
        raise node.error("a measure is a path, IT or a scalar. Leave IT out of the path.")
    return follow(tree.It(), chain)


def _value(node: Item, depth: int) -> Form:
    return tree.Calculation("TODAY") if node.text == "TODAY" else _set(node, depth, tree.Entity)


def _operand(node: Item, depth: int) -> Form:
    """Inside a measure it may be a path, and outside one a set of values."""
    if node.text == "TODAY" or _is_written(node) or _is_computed(node):
        return _value(node, depth)
    if depth:
        return tree.It() if node.text == "IT" else _path(node)
    if node.arguments is None:
        raise node.error(
            f"a value is needed here, not {node.text}. A relation gives one only in a measure, as "
            "in (TABLE set (YEAR relation)) or (HAVING set (gt relation (MUL relation 2)))."
        )
    return _set(node, depth)


def _calculation(node: Item, depth: int) -> Form:
    function, (first, *rest) = cast(tree.Function, node.text), arguments_of(node)
    if function == "SHIFT":
        count = read.count_in(rest[0], function, -_LONGEST_SHIFT, _LONGEST_SHIFT)
        return tree.Calculation(function, (_operand(first, depth), count), read.unit_in(rest[1]))
    if function == "ROUND":
        places = read.count_in(rest[0], function, 0, _MOST_PLACES)
        return tree.Calculation(function, (_operand(first, depth), places))
    return tree.Calculation(function, tuple(_operand(each, depth) for each in (first, *rest)))


def _having(operand: Form, condition: Item, depth: int) -> Form:
    if not applies(condition, *read.TESTS):
        raise condition.error("HAVING needs a test here, such as (gt measure 2).")
    test, (measured, bound) = cast(tree.Test, condition.text), arguments_of(condition)
    measure = _measure(measured, depth)
    if applies(bound, "ITS"):
        return tree.Compared(operand, test, measure, _measure(arguments_of(bound)[0], depth))
    if applies(bound, *FUNCTIONS):
        other = _measure(bound, depth)
        if computes_with_path(other) or (is_open(other) and not depth):
            return tree.Compared(operand, test, measure, other)
        return tree.Having(operand, test, measure, other)
    is_calculated = any(isinstance(part, tree.Calculation) for part in walk(measure))
    if is_calculated and bound.arguments is None and (_is_written(bound) or first_day(bound.text)):
        # What a period is tested against may be text, such as 2024-Q1 or "Monday".
        value = Literal(bound.text) if first_day(bound.text) else _value(bound, depth)
        return tree.Having(operand, test, measure, value)
    is_keyword = bound.text == "TODAY" or (depth and bound.text == "IT")
    is_name = bound.arguments is None and not (is_keyword or _is_written(bound))
    if applies(bound, "R", "PLUS") or (is_name and test != "eq"):
        return tree.Compared(operand, test, measure, _measure(bound, depth))
    return tree.Having(operand, test, measure, _bound(bound, test, depth))


def _placed(operator: str, count: Item, ordered: Item, depth: int) -> Form:
    number, inner = int(read.count_in(count, operator, 1, MAX_ROWS).text), _set(ordered, depth)
    if not isinstance(inner, tree.Ordered):
        raise ordered.error(
            f"{operator} needs an order here: (ASC set measure) or (DESC set measure)."
        )
    return tree.First(number, inner) if operator == "FIRST" else tree.Nth(number, inner)


def _keys(node: Item, depth: int) -> tuple[Form, ...]:
    if not (applies(node, "BY") and node.arguments):
        raise node.error("the keys are needed here: (BY measure...), with at least one.")
    return tuple(_measure(key, depth) for key in node.arguments)


def _group(node: Item, depth: int) -> Form:
    if len(node.arguments or ()) < 2:
        raise node.error("GROUP takes a set, then (BY key...), then any values to show.")
    operand, by, *values = node.arguments or []
    if len(by.arguments or ()) + len(values) > MAX_COLUMNS:
        raise node.error(f"GROUP takes at most {MAX_COLUMNS} keys and values.")
    members, keys = _members(operand, depth), _keys(by, depth)
    return tree.Group(members, keys, tuple(_measure(value, depth) for value in values))


def _per(by: Item, ranking: Item, depth: int) -> Form:
    inner = _set(ranking, depth)
    if not isinstance(inner, tree.Superlative | tree.Extremes | tree.First | tree.Nth):
        raise ranking.error("PER needs an ARGMAX, an ARGMIN, a FIRST or an NTH of a GROUP here.")
    return tree.Per(_keys(by, depth), inner)


def _conjunction(left: Form, right: Form) -> Form:
    """Some WebQSP files spell TC as `(AND (JOIN class.time_macro year) set)`."""
    for macro, other in ((left, right), (right, left)):
        if isinstance(macro, tree.Join) and isinstance(macro.operand, Literal):
            name, year = macro.relation.id, macro.operand.text[:4]
            if name.endswith(".time_macro") and year.isdigit():
                return tree.During(other, Relation(name.replace(".time_macro", ".from")), year)
    return tree.And(left, right)


def _bound(node: Item, test: str, depth: int) -> Form:
    bound = _set(node, depth, tree.Entity) if test == "eq" else _value(node, depth)
    if test == "eq" or not isinstance(bound, tree.Leaf):
        return bound
    if isinstance(bound, Literal) and (
        as_number(bound) is not None
        or as_date(bound)
        or read_clock(bound, clock_kind(bound)) is not None
    ):
        return bound
    hint = " To compare two values of one thing, use HAVING." * (not isinstance(bound, Literal))
    raise node.error(
        "a comparison needs a number, a date, a typed duration or time, or a form that gives "
        f"those, not {node.text}.{hint}"
    )

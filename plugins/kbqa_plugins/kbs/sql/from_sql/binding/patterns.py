"""LIKE, as tests of how a text starts, how it ends and what it contains."""

import re

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.logic import all_of, present, unless
from kbqa_plugins.kbs.sql.from_sql.tree import Condition, Test, Value

_SHAPES = {"STARTS": "{}%", "CONTAINS": "%{}%", "ENDS": "%{}"}


def _split(pattern: str, escape: str) -> tuple[list[str], bool]:
    """The texts between its wildcards, and whether one of those stands for a single character."""
    pieces, has_single = [""], False
    for found in re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL):
        has_single = has_single or found == "_"
        pieces = [*pieces, ""] if found in ("%", "_") else [*pieces[:-1], pieces[-1] + found[-1]]
    return pieces, has_single


def _holds_today(
    value: Value, pattern: str, parts: list[tuple[str, str]], columns: Columns
) -> bool:
    """Whether every cell that passes the tests also matches the pattern."""
    field = columns.holder(value)
    if not field or columns.is_lasting or not columns.has_rows(field.table):
        return False
    looser = [_SHAPES[test].format(text) for test, text in parts]
    return not columns.has_cell_like(field, looser or ["%"], but_not=pattern)


def like(
    value: Value, pattern: str, escape: str, columns: Columns, *, minds_case: bool
) -> Condition:
    """The tests say neither the order of the pieces nor their distance."""
    escape = escape or "\\" * (columns.dialect == "postgres" and "\\" in pattern)
    (first, *rest), has_single = _split(pattern, escape)
    if not rest:
        equality = Test("eq" if minds_case else "LIKE", value, Literal(first))
        return equality if first else unless(present(value))
    inner, last = [piece for piece in rest[:-1] if piece], rest[-1]
    overlaps = any(last.lower().startswith(first[n:].lower()) for n in range(len(first)))
    is_exact = not (has_single or inner[1:] or (inner and (first or last)) or overlaps)
    texts = [first, *inner, last]
    needed = [piece for piece in inner if not any(piece in t and piece != t for t in texts)]
    parts = [("STARTS", first), *(("CONTAINS", piece) for piece in needed), ("ENDS", last)]
    parts = [(test, text) for test, text in parts if text]
    if not (is_exact or (not escape and _holds_today(value, pattern, parts, columns))):
        raise FormError(
            f"a form cannot say the pattern '{pattern:.40}'. It tests how a text starts, how it "
            "ends, or what it contains. If _ means itself, escape it."
        )
    tests = [Test(test, value, Literal(text)) for test, text in parts]
    return all_of(*tests) if tests else present(value)

"""LIKE, as tests of how a text starts, how it ends and what it contains."""

import re

from kbqa.errors import FormError
from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.tree import Condition, Test, Value


def _split(pattern: str, escape: str) -> tuple[list[str], bool]:
    """The texts between its wildcards, and whether one of those stands for a single character."""
    pieces, has_single = [""], False
    for found in re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL):
        has_single = has_single or found == "_"
        pieces = [*pieces, ""] if found in ("%", "_") else [*pieces[:-1], pieces[-1] + found[-1]]
    return pieces, has_single


def like(value: Value, pattern: str, escape: str, columns: Columns) -> Condition:
    """The tests do not say in which order the pieces come, so the rows may have to show that."""
    (first, *rest), has_single = _split(pattern, escape)
    if not rest:
        return Test("LIKE", value, Literal(first)) if first else tree.unless(tree.present(value))
    *inner, last = rest
    inner = [piece for piece in inner if piece]
    overlaps = any(last.lower().startswith(first[n:].lower()) for n in range(len(first)))
    parts = [("STARTS", first), *(("CONTAINS", piece) for piece in inner), ("ENDS", last)]
    parts = [(test, text) for test, text in dict.fromkeys(parts) if text]
    if has_single or inner[1:] or (inner and (first or last)) or overlaps:
        field = None if escape or columns.is_for_term else columns.holder(value)
        shapes = {"STARTS": "{}%", "CONTAINS": "%{}%", "ENDS": "%{}"}
        looser = [shapes[test].format(text) for test, text in parts] or ["%"]
        if not field or columns.has_cell_like(field, looser, but_not=pattern):
            raise FormError(
                f"a form cannot say the pattern '{pattern:.40}'. It tests how a text starts, how it "
                "ends, or what it contains. If _ means itself, escape it."
            )
    said = [
        Test(test, value, Literal(text))
        for test, text in parts
        if test != "CONTAINS"
        or not any(text in other and (t, other) != (test, text) for t, other in parts)
    ]
    return tree.all_of(*said) if said else tree.present(value)

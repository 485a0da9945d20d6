"""Subqueries, and the stages of a calculation."""

import re
from collections.abc import Callable, Iterable, Sequence

UNBOUND = "?none"
"""No pattern binds it, so an expression gives it to have no value."""


def block(opening: str, lines: Iterable[str], closing: str = "}") -> list[str]:
    return [opening, *(f"  {line}" for line in lines), closing]


def group(keyword: str, lines: list[str]) -> list[str]:
    opening = f"{keyword} {{".lstrip()
    return [f"{opening} {lines[0]} }}"] if len(lines) == 1 else block(opening, lines)


def subquery(
    columns: Sequence[str], lines: list[str], keys: Sequence[str] = (), ending: str = ""
) -> list[str]:
    grouping = f"GROUP BY {' '.join(keys)}" if keys else ""
    closing = " ".join(filter(None, ("}", grouping, ending, "}")))
    return block(f"{{ SELECT {' '.join(columns)} WHERE {{", lines, closing)


def branch(keyword: str, lines: list[str], variables: Sequence[str]) -> list[str]:
    """One side of a UNION. Virtuoso mishandles a VALUES, or a test of a subquery, bare in one."""
    is_fragile = any(line.lstrip().startswith(("VALUES", "{ SELECT")) for line in lines)
    return group(keyword, subquery(["DISTINCT", *variables], lines) if is_fragile else lines)


def may_repeat(lines: list[str], variables: Sequence[str]) -> bool:
    """Whether a pattern can give the same values of these variables twice."""
    text = " ".join(lines)
    return "UNION" in text or not set(re.findall(r"\?\w+", text)) <= set(variables)


def filters(tests: Sequence[str]) -> list[str]:
    return [f"FILTER({' && '.join(tests)})"] * bool(tests)


class Stages:
    """A pattern that grows by naming expressions, and keeps all its `columns` as it does.

    Each stage is a subquery. Virtuoso would copy the expression of a BIND into every use of it.
    """

    def __init__(
        self, lines: list[str], columns: Sequence[str], variable: Callable[[str], str]
    ) -> None:
        self.lines, self.columns, self._variable = lines, [*dict.fromkeys(columns)], variable

    def let(self, **expressions: str) -> list[str]:
        """A variable for each expression. One that is a variable already stays as it is."""
        texts = expressions.values()
        new = {t: self._variable(hint) for hint, t in expressions.items() if t not in self.columns}
        if new:
            named = (f"({text} AS {name})" for text, name in new.items())
            self.lines = subquery(["DISTINCT", *self.columns, *named], self.lines)
            self.columns += new.values()
        return [new.get(text, text) for text in texts]

"""Fetches the rows of a query with no fast path. They are sorted here, as paging loses order."""

from decimal import Decimal
from typing import Any

from kbqa.algebra import ONE_ROW, Exists, Project, Query, Type, order_of, type_of
from kbqa.errors import FormError
from kbqa.forms import MAX_ROWS
from kbqa.forms.literals import XSD, number_text
from kbqa.forms.quantities import SCALES, sort_key
from kbqa.rdf import Dialect
from kbqa.rdf.sparql import selection
from kbqa.values import Cells
from kbqa_plugins.kbs.sparql.cells import literal_in, text_in, with_digits
from kbqa_plugins.kbs.sparql.client import Cell, Rows
from kbqa_plugins.kbs.sparql.results import Select

_TEXTS = SCALES.index("text")
_DIGITS_OF_A_DOUBLE = 15


def _computed(cell: Cell, digits: Cell) -> float | Decimal:
    """A server's integers and decimals are exact. The last digits of its doubles are noise."""
    if cell[1] == XSD + "float":
        return float(literal_in(cell, digits).text)
    text = digits[0] if digits and digits[0] else cell[0]
    if cell[1] != XSD + "double":
        return Decimal(text)
    number = float(text)
    return number if number.is_integer() else float(f"{number:.{_DIGITS_OF_A_DOUBLE}g}")


class RowQuery:
    def __init__(self, query: Query, dialect: Dialect) -> None:
        self._query, self._dialect, self._found = query, dialect, selection(query, dialect)
        found, self._order = self._found, order_of(query)
        self._identity = [*dict.fromkeys(filter(None, (found.member, *found.columns)))]
        self.variables = [*dict.fromkeys(filter(None, (*self._identity, found.order)))]
        self._pattern = " ".join(found.lines)

    @property
    def select(self) -> Select:
        limit = 1 if isinstance(self._query, Exists) else None
        rows = Select.distinct(" ".join(self.variables), self._pattern, limit)
        return with_digits(self.variables, rows, [f"{name}_digits" for name in self.variables])

    @property
    def size(self) -> Select:
        rows = Select.distinct(" ".join(self._identity), self._pattern, MAX_ROWS + 1)
        return Select("?n", f"SELECT (COUNT(*) AS ?n) WHERE {{ {{ {rows.text} }} }}")

    def require_few(self, size: Rows) -> None:
        if int(size[0][0][0]) > MAX_ROWS:
            raise FormError(f"the table passes the limit of {MAX_ROWS:,} rows. Narrow its set.")

    def _types(self) -> list[Type]:
        if isinstance(query := self._query, Project):
            return [type_of(column, type_of(query.source)) for column in query.columns]
        return [type_of(query)]

    def _text(self, cell: Cell, digits: Cell, known: Type) -> str | None:
        if cell is None:
            return None
        if known.kind == "computed":
            return number_text(_computed(cell, digits))
        return text_in(self._dialect, cell, digits)

    def _value(self, cell: Cell, digits: Cell, known: Type) -> tuple[int, Any] | None:
        if cell is None or isinstance(cell, str):
            return None
        if known.kind == "computed":
            return 0, Decimal(self._text(cell, digits, known) or 0)
        return sort_key(literal_in(cell, digits), known.value_format(self._dialect.value_format))

    def _key(self, cell: Cell, digits: Cell) -> tuple[int, Any] | None:
        """By which the query's own order places a row."""
        if self._order is None:
            return None
        return self._value(cell, digits, type_of(self._order.measure, type_of(self._order.source)))

    def _rank(self, cell: Cell, digits: Cell, known: Type) -> tuple[int, Any]:
        """Where the query leaves the order open, a table's numbers and dates go by value."""
        if cell is None:
            return -1, 0
        value = self._value(cell, digits, known) if isinstance(self._query, Project) else None
        return value if value and value[0] < _TEXTS else (_TEXTS, 0)

    def rows(self, reply: Rows) -> list[Cells]:
        if isinstance(self._query, Exists):
            return [("true" if reply else "false",)]
        found, types, width = self._found, self._types(), len(self.variables)
        cells: dict[str, Cells] = {}
        ranks: dict[str, list[tuple[int, Any]]] = {}
        keys: dict[str, set[tuple[int, Any]]] = {}
        is_one_row = isinstance(self._query, Project) and self._query.source == ONE_ROW
        for row in reply or [[None] * 2 * width] * is_one_row:
            named = dict(
                zip(self.variables, zip(row[:width], row[width:], strict=True), strict=True)
            )
            identity = repr([named[name] for name in self._identity])
            listed = list(zip(found.columns, types, strict=True))
            ranks[identity] = [self._rank(*named[name], known) for name, known in listed]
            cells[identity] = tuple(self._text(*named[name], known) for name, known in listed)
            if found.order and (key := self._key(*named[found.order])):
                keys.setdefault(identity, set()).add(key)
        descending = bool(self._order and self._order.descending)
        ordered = sorted({key for held in keys.values() for key in held}, reverse=descending)
        places = {key: n for n, key in enumerate(sorted(ordered, key=lambda key: key[0]))}

        def place(identity: str) -> tuple[int, list[tuple[object, str]]]:
            first = min(map(places.__getitem__, keys.get(identity, ())), default=len(places))
            return first, list(
                zip(ranks[identity], (c or "" for c in cells[identity]), strict=True)
            )

        return [cells[identity] for identity in sorted(cells, key=place)]

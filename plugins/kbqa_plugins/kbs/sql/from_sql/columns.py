"""What the reader of SQL asks about tables and columns."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from kbqa.forms import Chain, Entity, Literal, Relation
from kbqa.forms.literals import BOOLEAN, DATE_TYPES
from kbqa_plugins.kbs.sql import expressions
from kbqa_plugins.kbs.sql.catalog import Column, Key, Table
from kbqa_plugins.kbs.sql.compiler.steps import Steps
from kbqa_plugins.kbs.sql.expressions import Expression
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Case, Cell, Derived, Selection, Total, Value
from kbqa_plugins.kbs.sql.ids import NAME
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, select_from, where
from kbqa_plugins.kbs.sql.storage import as_text

_DECLARED_KINDS = {"date": "date|timestamp", "integer": "int", "float": "real|floa|doub|num|dec"}
_KINDS_OF_CALLS = {
    **dict.fromkeys(("DAY", "SHIFT", "TODAY", "START"), "date"),
    **dict.fromkeys(("YEAR", "DAYS", "YEARS"), "integer"),
    **dict.fromkeys(("QUARTER", "MONTH", "WEEK", "WEEKDAY", "MONTHNAME"), "period"),
    **dict.fromkeys(
        ("LOWER", "UPPER", "SUBSTR", "REPLACE", "TRIM", "LTRIM", "RTRIM", "CONCAT"), "text"
    ),
}


class Columns:
    """A form that `is_lasting` relies on nothing that merely holds of the rows today."""

    def __init__(
        self, mapping: TableMapping, rows: Rows, *, is_for_term: bool, is_lasting: bool = True
    ) -> None:
        self.mapping, self._rows = mapping, rows
        self.is_for_term, self.is_lasting = is_for_term, is_lasting
        self._contents, self._steps = mapping.contents, Steps(mapping, rows)
        self.dialect = self._contents.engine.differences.dialect
        self.is_sqlite = self.dialect == "sqlite"
        self._fields = {field.column: field for field in mapping.fields.values()}

    def field(self, value: object) -> Field | None:
        return self.mapping.fields.get(value.relation) if isinstance(value, Cell) else None

    def field_of(self, column: Column) -> Field:
        return self._fields[column]

    def named(self, table: Table, name: str) -> Field | None:
        """By its name in the database, or else in forms."""
        found = table.titled([name]) or [c for c in table.columns if c.name == name.lower()]
        return self._fields[found[0]] if found else None

    def referred(self, field: Field) -> Field | None:
        """The column that a link's own column refers to."""
        if not field.link:
            return None
        source, target = field.link
        return self._fields[target.columns[source.columns.index(field.column)]]

    def value_path(self, field: Field) -> Chain:
        """A link leads to a row, so the value of a foreign key is that of the row's key."""
        steps = [field]
        while (next_ := self.referred(steps[-1])) and next_ not in steps:
            steps.append(next_)
        return tuple(Relation(step.id) for step in steps)

    def path(self, cell: Cell) -> Chain:
        if field := self.field(cell):
            return cell.way + self.value_path(field)
        return (*cell.way, Relation(cell.relation)) if cell.relation else cell.way

    def holder(self, value: object) -> Field | None:
        """For a cell: the column at the end of its `value_path`."""
        field = self.field(value)
        return field and self.mapping.fields[self.value_path(field)[-1].id]

    def without_shared_key(self, first: Chain, second: Chain) -> tuple[Chain, Chain]:
        """Where both end in a key, the paths to its row, which stands for just that value."""
        while first and first[-1:] == second[-1:] and not first[-1].reverse:
            if not (field := self.mapping.fields.get(first[-1].id)):
                break
            key = field.link.source if field.link else Key(field.table, (field.column,))
            is_filled = self.is_filled(field) or self._is_referred_to(first, second)
            if not (is_filled and self.is_unique(key, surely=True)):
                break
            first, second = first[:-1], second[:-1]
        return first, second

    def without_key(self, path: Chain) -> Chain:
        return self.without_shared_key(path, path)[0]

    def without_shared_end(self, first: Chain, second: Chain) -> tuple[Chain, Chain]:
        """Two paths that meet wherever these do, and sooner: at a row, and not at its key."""
        if first[-1:] == second[-1:] and self._is_referred_to(first, second):
            first, second = first[:-1], second[:-1]
        return self.without_shared_key(first, second)

    def _is_referred_to(self, *paths: Chain) -> bool:
        """Whether one of them ends in a link of one column, and then the key that it refers to."""
        for *_, step, last in (path for path in paths if path[1:]):
            field = None if step.reverse else self.mapping.fields.get(step.id)
            key = field and self.referred(field)
            if (
                field
                and field.link
                and key
                and key.id == last.id
                and not field.link.source.columns[1:]
            ):
                return True
        return False

    def separator(self, value: object) -> str:
        """Of a cell whose column is read as lists."""
        return field.separator if (field := self.field(value)) else ""

    def cells(self, field: Field) -> list[Any]:
        return self._contents.cells(field.table, field.column)

    def has_rows(self, table: Table) -> bool:
        return bool(self._contents.sample(table)[table.columns[0]])

    def kind(self, value: Value | None) -> str:
        """As in schema.yaml, or `period`. It is empty where nothing shows the kind."""
        match value:
            case Cell():
                field = self.holder(value)
                return self._kind_of_column(field) if field else "text" * (value.relation == NAME)
            case Literal(_, datatype):
                kinds = {"": "text", BOOLEAN: "boolean"} | dict.fromkeys(DATE_TYPES, "date")
                return kinds.get(datatype) or datatype.rpartition("#")[2]
            case Call("ADD" | "SUB" | "MUL" | "ABS" | "ELSE", operands):
                return "integer" if {*map(self.kind, operands)} == {"integer"} else "float"
            case Call("ROUND", (_, Literal("0"))):
                return "integer"
            case Call(function):
                return _KINDS_OF_CALLS.get(function, "float")
            case Total("MIN" | "MAX" | "SUM", of):
                return self.kind(of)
            case Total(function):
                return "integer" if function == "COUNT" else "float"
            case Case(branches):
                found = {self.kind(then) for _, then in branches}
                return "float" if "float" in found else max(found, default="")
            case Selection(columns=(only,)) | Derived(only):
                return self.kind(only)
        return ""

    def _kind_of_column(self, field: Field) -> str:
        kind = self.mapping.value_format(field).kind
        if kind != "text" or field.column.stored not in ("any", "text") or self.cells(field):
            return kind
        declared = field.column.declared.lower()
        return next((k for k, words in _DECLARED_KINDS.items() if re.search(words, declared)), "")

    def has_times(self, value: Value) -> bool:
        """Whether its dates are stored with a time of day, even if that is always midnight."""
        field = self.holder(value)
        return bool(field and self.kind(value) == "date" and self._precision(field) == 3)

    def _precision(self, field: Field) -> int:
        return self._steps.storage(field).precision if self.cells(field) else 2

    def is_name(self, field: Field) -> bool:
        """Whether the column alone gives each row a name of its own."""
        key = Key(field.table, (field.column,))
        is_text = self._kind_of_column(field) in ("text", "")
        return self.mapping.names.get(field.table) == key and is_text and self._is_unique(key)

    def _is_unique(self, key: Key) -> bool:
        return self._contents.is_unique(key)

    def is_unique(self, key: Key, *, surely: bool) -> bool:
        """`surely` is for a key or a name. Other columns may be unique only by chance."""
        table, columns = key.table, set(key.columns)
        declared = map(table.titled, (table.primary_key, *table.unique))
        if any(each and columns.issuperset(each) for each in declared):
            return True
        keys = [link.target for link in self.mapping.links if link.target.table is table]
        keys.append(Key(table, self._rows.name_columns(table)[:1]))
        if self.has_rows(table):
            keys.append(Key(table, self._rows.key(table)))
            keys += [] if surely or self.is_lasting else [key]
        return any(k.columns and columns.issuperset(k.columns) and self._is_unique(k) for k in keys)

    def is_filled(self, field: Field) -> bool:
        """Whether every row has a value."""
        if field.column in field.table.titled(field.table.primary_key):
            return True
        key = field.link.source if field.link else Key(field.table, (field.column,))
        sample = self._contents.sample(field.table)[field.column]
        return not self.is_lasting and "" not in sample and self._contents.is_filled(key)

    def has_strays(self, field: Field) -> bool:
        """Whether it is a link with values that refer to no row."""
        return bool(field.link and self._steps.strays(field))

    def is_total(self, steps: Iterable[Relation]) -> bool:
        """Whether the path leads somewhere from every row."""
        fields = (not step.reverse and self.mapping.fields.get(step.id) for step in steps)
        return all(each and self.is_filled(each) and not self.has_strays(each) for each in fields)

    def name_columns(self, table: Table) -> tuple[Column, ...]:
        return self._rows.name_columns(table)

    def row_with(self, table: Table, texts: Mapping[Column, str]) -> Entity | None:
        """The row that has these texts, if there is just one and a key gives it a lasting id."""
        are_texts = all(self._kind_of_column(self._fields[each]) == "text" for each in texts)
        if not (are_texts and self._rows.key(table)):
            return None

        def condition(alias: str) -> Expression:
            cells = ((expressions.column(alias, c.title), text) for c, text in texts.items())
            return expressions.all_of(expressions.among(cell, [text]) for cell, text in cells)

        found = list(self._rows.named(table, condition, most=2))
        return Entity(found[0][0]) if len(found) == 1 else None

    def _texts(
        self, field: Field, test: Callable[[Expression], Expression], most: int | None = None
    ) -> list[str]:
        select, alias = select_from(field.table.source)
        cell = as_text(expressions.column(alias, field.column.title))
        query = giving(where(select, test(cell)), cell, distinct=True, limit=most)
        return sorted(found for (found,) in self._contents.engine.rows(query))

    def spellings(self, field: Field, text: str) -> list[str]:
        """The cells that equal the text but for their letter case."""
        given = expressions.bound(text)
        return self._texts(
            field, lambda cell: expressions.sql("LOWER(_0) = LOWER(_1)", cell, given)
        )

    def has_cell_like(self, field: Field, patterns: Iterable[str], but_not: str) -> bool:
        write = self._contents.engine.differences

        def test(cell: Expression) -> Expression:
            likes = [
                write.sql(write.like, cell, expressions.bound(p)) for p in (but_not, *patterns)
            ]
            return expressions.all_of([expressions.negated(likes[0]), *likes[1:]])

        return bool(self._texts(field, test, most=1))

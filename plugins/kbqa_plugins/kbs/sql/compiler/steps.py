"""Follows relations: columns, links and names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from sqlglot import exp

from kbqa.errors import FormError, suggest
from kbqa.forms import Relation
from kbqa_plugins.kbs.sql.catalog import Column, Link, Table
from kbqa_plugins.kbs.sql.compiler.sets import Cell, Item, Part, Row, Things, Values, just
from kbqa_plugins.kbs.sql.expressions import (
    FALSE,
    ONE,
    TRUE,
    Expression,
    all_of,
    any_of,
    column,
    equal,
    is_present,
    negated,
    sql,
)
from kbqa_plugins.kbs.sql.ids import NAME, NAMING
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping
from kbqa_plugins.kbs.sql.rows import Rows, parameter
from kbqa_plugins.kbs.sql.selects import aliased, giving, in_select, join, select_from, where
from kbqa_plugins.kbs.sql.storage import TEXTS, Storage, as_it_is


class Steps:
    def __init__(self, mapping: TableMapping, rows: Rows, *, roughly: bool = False) -> None:
        self._roughly = roughly
        self._mapping, self._contents, self._rows = mapping, mapping.contents, rows
        self._differences = mapping.contents.engine.differences

    def just_row(self, row: Row) -> Things:
        return Things(row.table, partial(self._same, row), row)

    def _same(self, first: Row, second: Row) -> Expression:
        if first is second:
            return TRUE
        own, other = (self._rows.identity(first.table, row.alias) for row in (second, first))
        return all_of(map(equal, own, other))

    def field(self, step: Relation) -> Field:
        if step.id not in self._mapping.fields:
            wanted, known = NAMING.shortened(step.id), map(NAMING.shortened, self._mapping.fields)
            raise FormError(f"the database has no column {wanted}. {suggest(wanted, known)[:300]}")
        return self._mapping.fields[step.id]

    def storage(self, field: Field) -> Storage:
        if field.is_list:
            return TEXTS
        return self._stored(field.table, field.column, self._mapping.value_format(field).kind)

    def _stored(self, table: Table, read: Column, kind: str) -> Storage:
        return self._contents.storage(table, read, kind, self._roughly)

    def _cell(self, field: Field, row: Row) -> Cell:
        storage = self.storage(field)
        return Cell(storage.cell(column(row.alias, field.column.title)), storage, row.select)

    def _name(self, row: Row) -> Cell:
        columns = self._rows.name_columns(row.table)
        storages = [self._stored(row.table, each, "text") for each in columns]
        parts = [s.cell(column(row.alias, c.title)) for s, c in zip(storages, columns, strict=True)]
        name = parts[0]
        for part in parts[1:]:
            name = sql("COALESCE(_0 || ' ' || _1, _0, _1)", name, part)
        return Cell(name, TEXTS, row.select)

    def _pieces(self, field: Field, row: Row) -> tuple[Expression, Expression]:
        """A table of the items of a list, and the item."""
        cell, write = column(row.alias, field.column.title), self._differences.sql
        if not field.separator:
            table = aliased(exp.Unnest(expressions=[cell]))
            return table, column(table.alias, "value")
        function = write(f"SELECT 1 FROM {self._differences.pieces}", cell, field.separator)
        table = aliased(function.args["from_"].this)
        return table, sql("NULLIF(TRIM(_0), '')", column(table.alias, "value"))

    def _readers(self, step: Relation) -> Iterator[tuple[Table, Field | None]]:
        """The tables whose rows have values along a step. Names come from no one field."""
        if step.id == NAME:
            yield from ((table, None) for table in self._mapping.names)
        elif not (field := self.field(step)).link:
            yield field.table, field

    def leads_to_values(self, step: Relation) -> bool:
        return not step.reverse and (step.id == NAME or not self.field(step).link)

    def having(self, step: Relation, test: Callable[[Cell], Expression]) -> list[Part]:
        """The rows with a value along the step that passes."""

        def passes(field: Field | None, row: Row) -> Expression:
            if not (field and field.is_list):
                return test(self._cell(field, row) if field else self._name(row))
            table, item = self._pieces(field, row)
            select = exp.Select(from_=exp.From(this=table))
            return exp.Exists(this=giving(where(select, test(Cell(item, TEXTS, select))), ONE))

        return [Things(table, partial(passes, field)) for table, field in self._readers(step)]

    def _value(self, field: Field | None, row: Row) -> Cell:
        """The row's SELECT gets a row for each item of a list."""
        if not (field and field.is_list):
            return self._cell(field, row) if field else self._name(row)
        table, item = self._pieces(field, row)
        join(row.select, table, None)
        return Cell(item, TEXTS, row.select)

    def _values(self, part: Things, field: Field | None) -> Values:
        if part.only and not (field and field.is_list):
            return just(self._value(field, part.only))
        storage = self.storage(field) if field else TEXTS
        is_key = bool(field and not field.is_list and self._is_key(field, storage))
        return Values(storage, lambda: replace(self._value(field, part.open()), is_key=is_key))

    def _is_key(self, field: Field, storage: Storage) -> bool:
        is_declared = field.table.titled(field.table.primary_key) == (field.column,)
        return (
            is_declared
            and storage.cell is as_it_is
            and self._rows.key(field.table) == (field.column,)
        )

    def end(self, row: Row, step: Relation) -> Item:
        """What a step leads to. The row's SELECT gets a row for each fact."""
        field = None if step.id == NAME else self.field(step)
        return self._joined(row, field.link) if field and field.link else self._value(field, row)

    def _refers_to(self, link: Link, targets: Things, row: Row) -> Expression:
        own = self._contents.referring(link, row.alias)
        if targets.only:
            return all_of(map(equal, own, self._contents.referred(link, targets.only.alias)))
        known = targets.found.cells if targets.found else {}
        values = [known.get(each) for each in link.target.columns]
        is_plain = None not in values and not any(self._contents.sides(link))
        if is_plain and self._contents.is_unique(link.target):
            return all_of(map(equal, own, map(parameter, values)))
        target = targets.open()
        select = giving(target.select, *self._contents.referred(link, target.alias))
        select.meta["is_key"] = self._contents.is_unique(link.target)
        return in_select(own, select)

    def _is_referred_to(self, link: Link, sources: Things, row: Row) -> Expression:
        own = self._contents.referred(link, row.alias)
        if sources.only:
            return all_of(map(equal, own, self._contents.referring(link, sources.only.alias)))
        source = sources.open()
        return in_select(own, giving(source.select, *self._contents.referring(link, source.alias)))

    def _joined(self, row: Row, link: Link) -> Row:
        if link not in row.joined:
            table = aliased(link.target.table.source)
            keys = self._contents.referred(link, table.alias)
            on = all_of(map(equal, keys, self._contents.referring(link, row.alias)))
            join(row.select, table, on, "LEFT")
            row.joined[link] = Row(link.target.table, table.alias, row.select, is_present(keys[0]))
        return row.joined[link]

    def _stray(self, field: Field, row: Row) -> Cell:
        """The link's value, if it refers to no row. It stays a value, so that nothing is lost."""
        assert field.link
        cell, targets = self._cell(field, row), Things(field.link.target.table, lambda _: TRUE)
        is_stray = negated(self._refers_to(field.link, targets, row))
        return replace(cell, value=sql("CASE WHEN _0 THEN _1 END", is_stray, cell.value))

    def strays(self, field: Field) -> list[str]:
        """A few of the values of a link that refer to no row."""
        if field not in self._contents.strays:
            select, alias = select_from(field.table.source)
            value = self._stray(field, Row(field.table, alias, select)).value
            query = giving(where(select, is_present(value)), value, distinct=True, limit=3)
            self._contents.strays[field] = [str(v) for (v,) in self._contents.engine.rows(query)]
        return self._contents.strays[field]

    def _along_link(self, part: Things, field: Field, link: Link, strays: bool) -> Iterator[Part]:
        if part.only and self._contents.is_unique(link.target):
            yield self.just_row(self._joined(part.only, link))
        else:
            yield Things(link.target.table, partial(self._is_referred_to, link, part))
        if strays and self.strays(field):
            listed = Values(self.storage(field), lambda: self._stray(field, part.open()))
            yield just(self._stray(field, part.only)) if part.only else listed

    def forward(self, parts: Sequence[Part], step: Relation, *, strays: bool) -> Iterator[Part]:
        """Without `strays`, a link leads only to rows. To find out if it has any takes a query."""
        tables = {part.table: part for part in parts if isinstance(part, Things)}
        if step.id != NAME and (field := self.field(step)).link and field.table in tables:
            yield from self._along_link(tables[field.table], field, field.link, strays)
        for table, reader in self._readers(step):
            if table in tables:
                yield self._values(tables[table], reader)

    def back(
        self, parts: Sequence[Part], step: Relation, equals: Callable[[Cell], Expression]
    ) -> list[Part]:
        """What the step leads from, into the parts. `equals` tells if a cell is among them."""
        has_values = any(isinstance(part, Values) for part in parts)
        if self.leads_to_values(step):
            return self.having(step, equals) if has_values else []
        field = self.field(step)
        link = field.link
        assert link
        targets = [p for p in parts if isinstance(p, Things) and p.table is link.target.table]
        has_strays = has_values and bool(self.strays(field))

        def refers(row: Row) -> Expression:
            tests = [self._refers_to(link, each, row) for each in targets]
            return any_of([*tests, equals(self._stray(field, row)) if has_strays else FALSE])

        return [Things(field.table, refers)] if targets or has_strays else []

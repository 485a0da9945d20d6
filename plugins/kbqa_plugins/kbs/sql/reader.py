"""Answers what the backend is asked, within one snapshot."""

from functools import cache, cached_property

from sqlglot import exp

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.cache import digest
from kbqa.data.schema_file import SchemaFile
from kbqa.forms import Entity, Literal, Relation
from kbqa.interfaces import Caveat, Glimpse
from kbqa.schema import Schema
from kbqa.values import Cells
from kbqa_plugins.kbs.sql import describing, doubts, facts, positions, results
from kbqa_plugins.kbs.sql.catalog import Key
from kbqa_plugins.kbs.sql.compiler.printing import readable_sql
from kbqa_plugins.kbs.sql.compiler.sets import Things
from kbqa_plugins.kbs.sql.compiler.statements import statements
from kbqa_plugins.kbs.sql.compiler.translation import Translator
from kbqa_plugins.kbs.sql.contents import LARGE
from kbqa_plugins.kbs.sql.expressions import ONE
from kbqa_plugins.kbs.sql.ids import NAME
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping, class_id
from kbqa_plugins.kbs.sql.names import Names
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving
from kbqa_plugins.kbs.sql.walking import Walker, has_members

_FIRST_ROWS = 100
_FETCHED_UNCOUNTED = 10_000


class Version:
    """What holds until the data changes."""

    def __init__(self, mapping: TableMapping, structure: str) -> None:
        self.mapping, self._structure = mapping, structure
        self.names = Names(mapping)

    @cached_property
    def stamp(self) -> str:
        """It changes with the structure, and when an empty column gets its first value."""
        filled = []
        for table in self.mapping.offered:
            sample = self.mapping.contents.sample(table).values()
            filled.append([any(cell not in (None, "") for cell in cells) for cells in sample])
        return digest(self._structure, filled)


class Reader:
    def __init__(self, version: Version) -> None:
        self._version, self.mapping, self.names = version, version.mapping, version.names
        self._contents, self._engine = self.mapping.contents, self.mapping.contents.engine
        self._whole: dict[Query, list[Cells]] = {}
        self._statements = cache(lambda query: list(statements(self._translator, query)))
        self.has_answers = cache(self._has_answers)

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.mapping)

    @cached_property
    def _translator(self) -> Translator:
        return Translator(self.mapping, self.rows)

    @property
    def stamp(self) -> str:
        return self._version.stamp

    def schema(self, stated: Schema | None) -> Schema:
        return (
            describing.reconciled(stated, self.mapping)
            if stated
            else describing.found_schema(self.mapping)
        )

    def survey(self) -> SchemaFile:
        return describing.survey(self.mapping)

    def findings(self) -> dict[str, str]:
        return describing.findings(self.mapping)

    def main_relations(self, name: str, schema: Schema) -> list[Relation]:
        if not (table := self.mapping.classes.get(name)):
            return []
        fields = describing.main_fields(table, self.rows.key(table), self.mapping, schema)
        return [Relation(field.id) for field in fields]

    def _first(self, query: Query, most: int) -> list[Cells]:
        if query in self._whole:
            return self._whole[query]
        found = [
            r
            for s in self._statements(query)
            for r in results.fetched(s, self._engine, self.rows, most)
        ]
        order, is_table = algebra.order_of(query), isinstance(query, algebra.Project)
        rows = results.in_order(
            found, descending=bool(order and order.descending), is_table=is_table
        )
        if len(found) < most:
            self._whole[query] = rows
        return rows

    def _size(self, query: Query, most: int) -> int:
        """How many rows it has, up to `most` for each part."""
        selects = (exp.Select(**each.select.args) for each in self._statements(query))
        return sum(self._contents.count(giving(each, ONE, limit=most)) for each in selects)

    def whole_result(self, query: Query, most: int) -> list[Cells] | None:
        """None if it has more rows than `most`, which is found out without fetching them."""
        rows = self._first(query, min(most, _FETCHED_UNCOUNTED) + 1)
        if query not in self._whole and self._size(query, most + 1) <= most:
            rows = self._first(query, most + 1)
        return rows if query in self._whole and len(rows) <= most else None

    def glimpse(self, query: Query, most: int) -> Glimpse:
        if len(rows := self._first(query, most + 1)) <= most:
            return Glimpse(rows, len(rows))
        return Glimpse(rows[:most], self._size(query, max(most + 1, LARGE)))

    def _has_answers(self, query: Query) -> bool:
        if query in self._whole or isinstance(query, algebra.Project | algebra.Exists):
            return any(row[0] is not None for row in self._first(query, _FIRST_ROWS))
        return algebra.is_count(query) or any(
            has_members(p, self._engine) for p in self._translator.parts(query)
        )

    def classes(self, query: Query) -> tuple[str, ...]:
        parts = (p for p in self._translator.parts(query, strays=False) if isinstance(p, Things))
        return tuple(sorted(class_id(p.table) for p in parts if has_members(p, self._engine)))

    def walker(self, schema: Schema) -> Walker:
        return Walker(self.mapping, self._translator, schema)

    def readable(self, query: Query) -> str:
        tables = {table.title: table for table in self.mapping.tables.values()}
        return readable_sql(self._statements(query), self.rows, tables, self._engine.differences)

    def caveats(self, query: Query) -> list[Caveat]:
        return doubts.caveats(query, self.mapping, self._translator.steps)

    def facts(self, relation: str, most: int) -> list[tuple[str, Entity | Literal]]:
        if relation != NAME and relation not in self.mapping.fields:
            return []
        return facts.facts(self.mapping, self.rows, relation, most)

    def strings(self, field: Field, most: int) -> list[str]:
        return facts.strings(self.mapping, field, most)

    def has_several(self, step: Relation) -> bool:
        if not (field := self.mapping.fields.get(step.id)):
            return step.reverse
        link = field.link
        if field.is_list or not step.reverse:
            return field.is_list or bool(link and not self._contents.is_unique(link.target))
        return not self._contents.is_unique(
            link.source if link else Key(field.table, (field.column,))
        )

    def migrated_id(self, name: str, question: str, *, is_unchanged: bool) -> str:
        return positions.migrated(name, question, self.mapping, self.rows, is_unchanged)

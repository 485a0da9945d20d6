"""Lists the chains of relations that lead from a set."""

from collections.abc import Iterator, Sequence
from functools import partial

from kbqa import algebra
from kbqa.algebra import Query
from kbqa.forms import Chain, Relation
from kbqa.interfaces import Paths
from kbqa.schema import Schema
from kbqa_plugins.kbs.sql.compiler.sets import Cell, Part, Things, narrowed
from kbqa_plugins.kbs.sql.compiler.translation import Translator
from kbqa_plugins.kbs.sql.engines.base import Engine
from kbqa_plugins.kbs.sql.expressions import FALSE, ONE, column, is_present, sql
from kbqa_plugins.kbs.sql.mapping import Field, TableMapping
from kbqa_plugins.kbs.sql.selects import conditions_of, giving, where


def has_members(part: Part, engine: Engine) -> bool:
    if isinstance(part, Things) and part.found:
        return True
    item = part.open()
    where(item.select, *[is_present(item.value)] if isinstance(item, Cell) else ())
    is_hopeless = any(condition is FALSE for condition in conditions_of(item.select))
    return not is_hopeless and bool(engine.rows(giving(item.select, ONE, limit=1)))


def _named_too(query: Query) -> Query:
    return query.source if isinstance(query, algebra.Exclude) else query


class Walker:
    def __init__(self, mapping: TableMapping, translator: Translator, schema: Schema) -> None:
        self._mapping, self._translator, self._schema = mapping, translator, schema
        self._engine = mapping.contents.engine

    def paths(self, source: Query, hops: int, target: Query | None) -> Paths:
        starts = self._translator.parts(_named_too(source), strays=False)
        ends = self._translator.parts(_named_too(target), strays=False) if target else None
        return Paths.of((c for part in starts for c in self._chains(part, hops, ends)), hops)

    def _offered(self, fields: Sequence[Field]) -> list[Field]:
        return [field for field in fields if self._schema.offers(field.id)]

    def _filled(self, part: Things) -> Iterator[Field]:
        """The columns that some member has a value in, found with one query."""
        row, fields = part.open(), self._offered(self._mapping.fields_of[part.table])
        counts = [
            sql(
                "COUNT(NULLIF(_0, ''))" if field.column.stored in ("text", "any") else "COUNT(_0)",
                column(row.alias, field.column.title),
            )
            for field in fields
        ]
        (found,) = self._engine.rows(giving(row.select, *counts)) if counts else [()]
        return (field for field, count in zip(fields, found, strict=True) if count)

    def _steps(self, part: Part) -> Iterator[tuple[Relation, bool]]:
        """Those that may lead from the part, and whether each is sure to."""
        fields = self._offered(list(self._mapping.fields.values()))
        if isinstance(part, Things):
            yield from ((Relation(field.id), not field.link) for field in self._filled(part))
            fields = [f for f in fields if f.link and f.link.target.table is part.table]
        else:
            fields = [field for field in fields if not field.link]
        yield from ((Relation(field.id, True), False) for field in fields)

    def _chains(self, part: Part, hops: int, ends: Sequence[Part] | None) -> Iterator[Chain]:
        for step, is_sure in self._steps(part):
            if hops == 1 and ends is None and is_sure:
                yield (step,)
                continue
            if hops > 1 and self._translator.steps.leads_to_values(step):
                continue
            for reached in self._translator.along([part], (step,)):
                if hops > 1:
                    yield from ((step, *rest) for rest in self._chains(reached, hops - 1, ends))
                    continue
                if ends is not None:
                    reached = narrowed(reached, partial(self._translator.is_in, ends), once=False)
                if has_members(reached, self._engine):
                    yield (step,)

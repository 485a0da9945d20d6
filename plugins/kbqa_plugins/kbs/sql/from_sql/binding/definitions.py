"""The names that a term's definition may use: columns, those of linked tables, and other terms."""

from collections.abc import Iterator
from itertools import islice

from sqlglot import exp

from kbqa.errors import FormError
from kbqa.forms import Chain, Class, Relation
from kbqa.forms.terms import is_term, term_id
from kbqa.interfaces import KnowledgeBase
from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.binding.arithmetic import simplified
from kbqa_plugins.kbs.sql.from_sql.binding.scopes import Scope, entry_of, hint, table_named
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.joins import reverse
from kbqa_plugins.kbs.sql.from_sql.traversal import changed, sources_in, totals_in
from kbqa_plugins.kbs.sql.from_sql.tree import Among, Cell, Condition, Source, Value

_LONGEST_ROUTE = 5


def _routes(passed: tuple[Table, ...], end: Table, columns: Columns) -> Iterator[Chain]:
    """Along links that lead to one row, through no table twice."""
    if passed[-1] is end:
        yield ()
    elif len(passed) <= _LONGEST_ROUTE:
        for field in columns.mapping.fields_of[passed[-1]]:
            key = field.link.target if field.link else None
            if key and key.table not in passed and columns.is_unique(key, surely=True):
                for rest in _routes((*passed, key.table), end, columns):
                    yield (Relation(field.id), *rest)


def _route(start: Table, end: Table, columns: Columns) -> Chain | None:
    """The only one; or the only direct link, as nobody means a detour then."""
    found = list(islice(_routes((start,), end, columns), 100))
    found = [route for route in found if len(route) == 1] or found
    if found[1:]:
        fields = columns.mapping.fields
        ways = " and by ".join(", ".join(fields[s.id].column.title for s in r) for r in found[:2])
        raise FormError(
            f"{start.title} leads to {end.title} in several ways: by {ways}. Write a subquery, as "
            f"in (SELECT ... FROM {end.title} WHERE ...)."
        )
    return found[0] if found else None


def definition_scope(table: Table, columns: Columns, kb: KnowledgeBase) -> tuple[Scope, Source]:
    entry = entry_of(table, table.title, columns)
    source = entry.source
    assert source

    def linked(node: exp.Column) -> Value | None:
        if not (other := table_named(node.table, node.db, columns)):
            return None
        if not (field := columns.named(other, node.name)):
            known = [column.title for column in other.columns]
            raise FormError(
                f"{other.title} has no column {node.name:.80}. {hint(node.name, known)}"
            )
        if (way := _route(table, other, columns)) is None:
            raise FormError(
                f"no link leads from a row of {table.title} to one row of {other.title}. Write a "
                f"subquery, or make this a term of {other.title}."
            )
        return Cell(source, field.id, way)

    def way_to(name: str, owner: str | None) -> Chain:
        if not (other := columns.mapping.classes.get(owner or "")):
            return ()
        if (way := _route(table, other, columns)) is not None:
            return way
        if (way := _route(other, table, columns)) is not None:
            return reverse(way)
        raise FormError(f"{name} is a term of {other.title}, which is not linked to {table.title}.")

    def further(node: exp.Column) -> Value | None:
        if node.table:
            return linked(node)
        if known := kb.schema.relations.get(name := term_id(node.name)):
            return Cell(source, name, way_to(node.name, known.domain))
        for other in () if name in kb.schema.parents else columns.mapping.offered:
            if columns.named(other, node.name) and any(map(len, _routes((table,), other, columns))):
                raise FormError(
                    f"{table.title} has no column {node.name}. Write {other.title}.{node.name}."
                )
        return None

    def named_set(name: str) -> Condition | None:
        if (above := kb.schema.parents.get(term_id(name))) is None:
            return None
        owner = next((each for each in above if each in columns.mapping.classes), None)
        return Among(Cell(source, way=way_to(name, owner)), Class(term_id(name)))

    return Scope(columns, [entry], further=further, named_set=named_set), source


def _takes_one_row(value: Value) -> bool:
    if isinstance(value, tree.Call):
        return any(map(_takes_one_row, value.operands))
    return isinstance(value, Cell)


def pooled(value: Value) -> Value:
    """A measure that has IT only in scalars is taken of many rows at once, and must be right so.

    A CASE and a subquery are scalars too, so those of one row are summed. Beside an aggregate, as
    in `revenue / COUNT(*)`, another term means its total.
    """
    if not totals_in(value):
        is_right = _takes_one_row(value) or not sources_in(value)
        return value if is_right else simplified(tree.Total("SUM", value))

    def change(part: object) -> object:
        if not isinstance(part, Cell):
            return part if isinstance(part, tree.Total | tree.Selection) else None
        if not is_term(part.relation):
            raise FormError(
                "beside an aggregate, each column must be in one too, as in SUM(price)."
            )
        return tree.Total("SUM", part)

    return changed(value, change)

"""Says an Ossie expression over the columns of tables, where it names datasets and their fields."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.ossie.document import Dataset, Expression, Field, Metric, Model
from kbqa.onboarding.ossie.tables import LeftOutError, Table, check_keys, has_column

_MAX_CHARACTERS, _MAX_NODES, _MAX_DEPTH = 10_000, 2_000, 8
# sqlglot's name for each dialect that is SQL, the most portable first.
_DIALECTS = {
    "OSSIE_SQL_2026": "",
    "ANSI_SQL": "",
    "POSTGRESQL": "postgres",
    "DUCKDB": "duckdb",
    "SNOWFLAKE": "snowflake",
    "BIGQUERY": "bigquery",
    "DATABRICKS": "databricks",
}
_TABLE = "table"  # the key of a node's `meta`


def _as_a_division(node: exp.Expr) -> exp.Expr:
    """In a form, a zero divisor gives no value anyway."""
    if not isinstance(node, exp.SafeDivide):
        return node
    above, below = (part.transform(_as_a_division) for part in (node.this, node.expression))
    return exp.paren(exp.Div(this=exp.paren(above), expression=exp.paren(below)))


def parsed(expression: Expression) -> exp.Expr:
    given = {each.dialect.upper(): each.expression for each in expression.dialects}
    texts = [(given[name], dialect) for name, dialect in _DIALECTS.items() if name in given]
    if not (texts or expression.sql):
        raise LeftOutError(f"it is given only in {', '.join(given)}. Add it in ANSI_SQL")
    text, dialect = (expression.sql, "") if expression.sql else texts[0]
    if len(text) > _MAX_CHARACTERS:
        raise LeftOutError(f"its expression passes the limit of {_MAX_CHARACTERS:,} characters")
    try:
        tree = sqlglot.parse_one(text, dialect=dialect, into=exp.Condition)
    except (SqlglotError, RecursionError):
        raise LeftOutError(f"{text!r:.80} is not a SQL expression") from None
    if tree.find(exp.Window):
        raise LeftOutError("it has a window function, whose result depends on the query around it")
    if tree.find(exp.Query):
        raise LeftOutError("it has a query inside it")
    return tree.unnest().transform(_as_a_division)


def _metric_named(node: exp.Expr) -> exp.Expr | None:
    """In `AGG(orders.revenue)`, which Databricks spells `MEASURE`."""
    is_a_measure = isinstance(node, exp.Anonymous) and node.name.upper() == "MEASURE"
    is_a_call = is_a_measure or isinstance(node, exp.Agg)
    return next(node.iter_expressions(), None) if is_a_call else None


def tables_in(tree: exp.Expr) -> list[Table]:
    """Those whose rows a resolved expression is about."""
    found = (node.meta.get(_TABLE) for node in tree.find_all(exp.Column, exp.Count))
    return list({table.id: table for table in found if table}.values())


def text_of(tree: exp.Expr, own: Table) -> str:
    """For a term's `is` or `where`: only the columns of other tables name their table."""
    tree = tree.copy()
    for node in tree.find_all(exp.Column, exp.Count):
        if (table := node.meta.get(_TABLE)) and table.id != own.id:
            if isinstance(node, exp.Count):
                raise LeftOutError(f"it counts the rows of {table.title}. Count its key")
            node.set("table", exp.to_identifier(table.name))
    return tree.sql(comments=False)


class Resolver:
    """Puts each field's own expression in the place of its name."""

    def __init__(self, model: Model, tables: Mapping[str, Table], kb: KnowledgeBase) -> None:
        """`tables` has the table of each dataset that has one, by its key."""
        self._model, self._tables, self._kb = model, tables, kb
        self._datasets = {dataset.key: dataset for dataset in model.datasets}
        self._resolved: dict[int, exp.Expr] = {}

    def dataset(self, name: str) -> Dataset:
        if (found := self._datasets.get(name.lower())) is None:
            raise LeftOutError(f"the model has no dataset {name}")
        if found.key not in self._tables:
            raise LeftOutError(f"it needs the dataset {found.name}, which is left out")
        return found

    def column(self, name: str, dataset: Dataset) -> exp.Column:
        """The one that a relationship means by a name."""
        found = self._member(exp.column(name), dataset, ())
        if not isinstance(found, exp.Column):
            raise LeftOutError(f"{name} is computed, and a link needs a column")
        return found

    def resolved(
        self, item: Field, dataset: Dataset | None, outer: tuple[Field, ...] = ()
    ) -> exp.Expr:
        """`dataset` is the one that declares the item. `outer` are the items that need it."""
        if any(item is other for other in outer):
            raise LeftOutError(f"{item.name} is defined by itself")
        if len(outer) > _MAX_DEPTH:
            raise LeftOutError(f"definitions are nested past the limit of {_MAX_DEPTH} levels")
        check_keys(item)
        if id(item) not in self._resolved:
            self._resolved[id(item)] = self._expanded(dataset, (*outer, item))
        return self._resolved[id(item)].copy()

    def _expanded(self, dataset: Dataset | None, chain: tuple[Field, ...]) -> exp.Expr:
        size = 0

        def replaced(node: exp.Expr) -> exp.Expr:
            nonlocal size
            if isinstance(node, exp.Count) and not node.find(exp.Column) and dataset:
                node.meta[_TABLE] = self._tables[dataset.key]
            name = _metric_named(node) or node
            if not isinstance(name, exp.Column):
                return node
            new = self._meant(name, dataset, chain)
            if (size := size + sum(1 for _ in new.walk())) > _MAX_NODES:
                raise LeftOutError(f"its definition passes the limit of {_MAX_NODES:,} parts")
            if name is not node and not new.find(exp.AggFunc):
                raise LeftOutError(f"{name.name} is no metric of the model")
            is_whole = isinstance(new, exp.Column | exp.Func) and not isinstance(new, exp.Binary)
            return new if is_whole or not node.parent else exp.paren(new, copy=False)

        return parsed(chain[-1].expression).transform(replaced)

    def _meant(self, name: exp.Column, own: Dataset | None, chain: tuple[Field, ...]) -> exp.Expr:
        qualifier = name.table.lower()
        if own is None:
            if qualifier:
                return self._member(name, self.dataset(name.table), chain)
            metric = next((m for m in self._model.metrics if m.key == name.name.lower()), None)
            if metric and metric is not chain[-1] and not name.find_ancestor(exp.AggFunc):
                return self.resolved(metric, None, chain)
            return self._member(name, self._only_owner(name.name), chain)
        table = self._tables[own.key]
        if qualifier == "source":
            return self._source_column(name, own)
        if qualifier not in ("", own.key, table.title.lower()):
            return self._member(name, self.dataset(name.table), chain)
        # A field is defined from the table's columns, and a metric from the fields.
        if not isinstance(chain[-1], Metric) and has_column(table, name.name, self._kb):
            return self._source_column(name, own)
        return self._member(name, own, chain)

    def _only_owner(self, name: str) -> Dataset:
        usable = [each for each in self._model.datasets if each.key in self._tables]
        declaring = [
            d for d in self._model.datasets if any(f.key == name.lower() for f in d.fields)
        ]
        owners = declaring or [d for d in usable if has_column(self._tables[d.key], name, self._kb)]
        if len(owners) != 1:
            raise LeftOutError(f"it does not say which dataset {name} is of")
        return self.dataset(owners[0].name)

    def _member(self, name: exp.Column, dataset: Dataset, chain: tuple[Field, ...]) -> exp.Expr:
        for item in (*dataset.fields, *dataset.metrics):
            if item.key == name.name.lower() and not (chain and item is chain[-1]):
                return self.resolved(item, dataset, chain)
        return self._source_column(name, dataset)

    def _source_column(self, name: exp.Column, dataset: Dataset) -> exp.Column:
        table = self._tables[dataset.key]
        if not has_column(table, name.name, self._kb):
            raise LeftOutError(f"the table {table.title} has no column {name.name}")
        column = exp.Column(this=name.this.copy())
        column.meta[_TABLE] = table
        return column

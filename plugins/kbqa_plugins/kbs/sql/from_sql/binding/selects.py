"""A SELECT: its tables, and then its clauses."""

from dataclasses import replace

from sqlglot import exp

from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.expressions import Expression
from kbqa_plugins.kbs.sql.from_sql import tree
from kbqa_plugins.kbs.sql.from_sql.binding import derived
from kbqa_plugins.kbs.sql.from_sql.binding.parsing import bare, only, unsaid
from kbqa_plugins.kbs.sql.from_sql.binding.scopes import Entry, Scope, entry_of, hint, table_named
from kbqa_plugins.kbs.sql.from_sql.binding.values import Values
from kbqa_plugins.kbs.sql.from_sql.logic import conjuncts
from kbqa_plugins.kbs.sql.from_sql.traversal import is_aggregated, totals_in
from kbqa_plugins.kbs.sql.from_sql.tree import Cell, Condition, Query, Selection, Value
from kbqa_plugins.kbs.sql.from_sql.written import whole_number_in

MAX_TABLES = 40
"""Tables and subqueries. One of a WITH counts each time that it is used."""

_CLAUSES = "expressions from_ joins where group having order limit offset distinct with_ qualify"
_OPERATORS = {exp.Union: "OR", exp.Intersect: "AND", exp.Except: "MINUS"}

Named = list[tuple[str, Value]]


class Binder:
    """It serves one text."""

    def __init__(self) -> None:
        self._tables = 0

    def _count_one(self) -> None:
        self._tables += 1
        if self._tables > MAX_TABLES:
            raise FormError(f"the SQL passes the limit of {MAX_TABLES} tables and subqueries.")

    def query(self, node: Expression, outer: Scope) -> Query:
        node = _unwrapped(node)
        if isinstance(node, exp.SetOperation):
            only(node, "this", "expression", "distinct", "with_")
            if not (isinstance(node, exp.Union) or node.args.get("distinct")):
                raise unsaid(node, "Leave out ALL.")
            scope = _scope_within(node, outer)
            sides = (self.query(side, scope) for side in (node.this, node.expression))
            return tree.Combination(_OPERATORS[type(node)], *sides)
        return _without_needless_case(self._select(node, outer, is_in_from=False)[0])

    def _select(
        self, node: Expression, outer: Scope, *, is_in_from: bool
    ) -> tuple[Selection, list[str]]:
        if not isinstance(node, exp.Select):
            if isinstance(node, exp.SetOperation):
                raise FormError(f"a form cannot select from a {node.key.upper()}. Use OR or IN.")
            raise FormError("only a SELECT can be read.")
        only(node, *_CLAUSES.split())
        if not node.expressions:
            raise FormError("the SELECT has no column. Name one.")
        self._count_one()
        scope = _scope_within(node, outer)
        values = Values(scope, self.query)
        tables, inner = self._from(node, scope, values)
        named = [
            pair for each in node.expressions for pair in _shown(each, scope, values, is_in_from)
        ]
        scope.aliases = {name.lower(): value for name, value in named if name}
        selection = _with_clauses(tables, node, named, values)
        if inner:
            selection = derived.around(inner, selection, scope.columns, is_outermost=not is_in_from)
        if qualify := node.args.get("qualify"):
            ranked = replace(selection, order=(), limit=None, offset=0)
            tests = conjuncts(values.condition(qualify.this))
            outside = replace(selection, where=tests, keys=(), having=())
            selection = derived.placed(ranked, outside)
        return selection, [name for name, _ in named]

    def _from(
        self, node: exp.Select, scope: Scope, values: Values
    ) -> tuple[Selection, Selection | None]:
        """The joined tables; and the subquery that is all of FROM, if it cannot be merged."""
        found, joins = Selection(), node.args.get("joins") or []
        if not (clause := node.args.get("from_")):
            return found, None
        for join in (None, *joins):
            entry, added = self._entry((join or clause).this, scope)
            if not derived.is_plain(added):
                if not joins:
                    entry.values = [(name, tree.Derived(value)) for name, value in entry.values]
                    scope.entries.append(entry)
                    return found, added
                added = derived.joinable(added, scope.columns)
                entry.values = [
                    (n, v) for (n, _), v in zip(entry.values, added.columns, strict=True)
                ]
            if entry.alias and scope.entry(entry.alias):
                raise FormError(f"two tables are called {entry.alias}. Give each an alias.")
            scope.entries.append(entry)
            found = _joined(found, added, join, _on(join, scope, values) if join else ())
        return found, None

    def _entry(self, node: Expression, scope: Scope) -> tuple[Entry, Selection]:
        self._count_one()
        alias, around = node.alias_or_name, scope.outer or scope
        if isinstance(node, exp.Subquery):
            only(node, "this", "alias")
            query, titles = node.this, node.alias_column_names
            around = replace(around, named_queries=scope.named_queries)
        elif not (isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)):
            raise unsaid(node, "Select from a table or a subquery.")
        elif not node.db and node.name.lower() in scope.named_queries:
            only(node, "this", "alias")
            definition, around = scope.named_queries[node.name.lower()]
            query, titles = (
                definition.this,
                node.alias_column_names or definition.alias_column_names,
            )
        else:
            return _table(node, scope)
        selection, names = self._select(_unwrapped(query), around, is_in_from=True)
        selection = derived.with_own_rows(selection, scope.columns)
        names = [*titles, *names[len(titles) :]]
        return Entry(alias, list(zip(names, selection.columns, strict=False))), selection


def _unwrapped(node: Expression) -> Expression:
    while isinstance(node, exp.Subquery | exp.Paren):
        only(node, "this")
        node = node.this
    return node


def _scope_within(node: Expression, outer: Scope) -> Scope:
    named = outer.named_queries
    if clause := node.args.get("with_"):
        if clause.args.get("recursive"):
            raise FormError("a recursive query is not read. Write a form with (PLUS relation).")
        for each in clause.expressions:
            named = {**named, each.alias.lower(): (each, replace(outer, named_queries=named))}
    return Scope(outer.columns, outer=outer, named_queries=named, named_set=outer.named_set)


def _table(node: exp.Table, scope: Scope) -> tuple[Entry, Selection]:
    only(node, "this", "alias", "db")
    if node.alias_column_names:
        raise unsaid(node, "Use the columns' own names.")
    if not (table := table_named(node.name, node.db, scope.columns)):
        known = [each.title for each in scope.columns.mapping.offered]
        raise FormError(f"the database has no table {node.name:.80}. {hint(node.name, known)}")
    entry = entry_of(table, node.alias_or_name, scope.columns)
    assert entry.source
    return entry, Selection((entry.source,))


def _on(join: exp.Join, scope: Scope, values: Values) -> tuple[Condition, ...]:
    only(join, "this", "on", "using", "side", "kind")
    if join.side not in ("", "LEFT") or join.kind not in ("", "INNER", "OUTER", "CROSS"):
        raise unsaid(join, "Use JOIN or LEFT JOIN.")
    found = [values.condition(on)] if (on := join.args.get("on")) else []
    for name in (each.name for each in join.args.get("using") or ()):
        *earlier, own = (entry.find(name, scope.columns) for entry in scope.entries)
        if not (own and (other := next(filter(None, earlier), None))):
            raise FormError(f"USING needs a column that both sides have, and {name} is none.")
        scope.shared.add(name.lower())
        found.append(tree.Test("eq", other, own))
    return conjuncts(*found)


def _joined(
    found: Selection, added: Selection, join: exp.Join | None, on: tuple[Condition, ...]
) -> Selection:
    sources, optional = found.sources + added.sources, found.optional + added.optional
    if not (join and join.side):
        return Selection(sources, conjuncts(*found.where, *added.where, *on), optional=optional)
    are_cells = all(isinstance(each, Cell) for each in added.columns)
    if len(added.sources) != 1 or not are_cells:
        raise unsaid(join, "LEFT JOIN a table, and not a subquery.")
    optional += ((added.sources[0], on + added.where),)
    return Selection(sources, found.where, optional=optional)


def _shown(node: Expression, scope: Scope, values: Values, is_in_from: bool) -> Named:
    if not (isinstance(node, exp.Star) or (isinstance(node, exp.Column) and node.is_star)):
        is_named = isinstance(bare(node), exp.Alias | exp.Column)
        return [(bare(node).alias_or_name * is_named, values.of(node.unalias()))]
    only(node if isinstance(node, exp.Star) else node.this)
    entries = [scope.entry(node.text("table"))] if node.text("table") else [*scope.entries]
    if not (entries and entries[0]):
        raise unsaid(node, "Name a table in FROM.")
    named = [pair for entry in entries if entry for pair in entry.values]
    if is_in_from:
        return named
    fields = ((pair, scope.columns.field(pair[1])) for pair in named)
    return [pair for pair, field in fields if not (field and field.column.stored == "binary")]


def _without_needless_case(selection: Selection) -> Selection:
    """A form leaves out empty rows, so CASE WHEN a THEN b END as the only column is b WHERE a."""
    match selection.columns:
        case [tree.Case(((test, value),))] if not is_aggregated(selection):
            if not (selection.limit or selection.offset):
                return replace(selection, columns=(value,), where=conjuncts(*selection.where, test))
    return selection


def _count(clause: Expression | None, values: Values) -> int | None:
    if clause is None:
        return None
    only(clause, "expression", "direction", "count", "limit_options")
    options, given = clause.args.get("limit_options"), clause.expression or clause.args.get("count")
    count = whole_number_in(values.of(given)) if given else 1
    if count is None or count < isinstance(clause, exp.Limit | exp.Fetch):
        raise unsaid(clause, "Give a positive whole number.")
    if options and options.args.get("percent"):
        raise unsaid(clause, "Give a number of rows.")
    return count


def _with_clauses(tables: Selection, node: exp.Select, named: Named, values: Values) -> Selection:
    clauses, columns = node.args, tuple(value for _, value in named)

    def key(given: Expression) -> Value:
        if not (isinstance(given, exp.Literal) and given.is_int):
            return values.of(given)
        if not 0 < int(given.name) <= len(columns):
            raise FormError(f"the SELECT has no column number {given.name:.20}.")
        return columns[int(given.name) - 1]

    def sort_key(given: Expression) -> Value:
        """Here an alias comes before a column of the same name."""
        is_name = isinstance(given, exp.Column) and not given.table
        own = (value for name, value in named if is_name and name.lower() == given.name.lower())
        return next(own, None) or key(given)

    def condition(name: str) -> tuple[Condition, ...]:
        return conjuncts(values.condition(clauses[name].this)) if clauses.get(name) else ()

    keys: tuple[Value, ...] = ()
    if group := clauses.get("group"):
        only(group, "expressions", "all")
        keys = tuple(map(key, group.expressions)) or tuple(c for c in columns if not totals_in(c))
    if (distinct := clauses.get("distinct")) and distinct.args.get("on"):
        raise FormError("a form has no DISTINCT ON. For the first of each group, use ROW_NUMBER.")
    return replace(
        tables,
        where=tables.where + condition("where"),
        columns=columns,
        keys=tuple(dict.fromkeys(keys)),
        having=condition("having"),
        order=values.order(clauses["order"], sort_key) if clauses.get("order") else (),
        limit=_count(clauses.get("limit"), values),
        offset=_count(clauses.get("offset"), values) or 0,
        is_distinct=bool(distinct),
    )

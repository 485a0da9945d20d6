"""Moves subqueries into a WITH clause at the start of their statement."""

from collections import Counter
from graphlib import TopologicalSorter

from sqlglot import exp

from kbqa_plugins.kbs.sql.compiler.detaching import renamed, signature
from kbqa_plugins.kbs.sql.expressions import Expression, name, rebuilt
from kbqa_plugins.kbs.sql.selects import outer_aliases


def with_groups_once(select: Expression) -> Expression:
    """A grouping that stands twice is computed once, so that its sums are surely equal."""
    groups = [
        node
        for node in select.walk()
        if isinstance(node, exp.Subquery) and node.alias and node.this.args.get("group")
    ]
    closed = [node for node in groups if not outer_aliases(node.this)] if groups[1:] else []
    signatures = {id(node): signature(node.this) for node in closed}
    repeated = {text for text, count in Counter(signatures.values()).items() if count > 1}
    shared: dict[str, exp.CTE] = {}

    def lifted(node: Expression) -> Expression | None:
        if (text := signatures.get(id(node))) not in repeated:
            return None
        if text not in shared:
            query = rebuilt(node.this, lifted)
            title = exp.TableAlias(this=name(f"grouped_{len(shared) + 1}"))
            shared[text] = exp.CTE(this=query, alias=title)
        return exp.Table(this=name(shared[text].alias), alias=node.args["alias"])

    if not repeated:
        return select
    found = rebuilt(select, lifted)
    found.set("with_", exp.With(expressions=list(shared.values())))
    return found


def with_recursion_first(select: Expression) -> Expression:
    """Each recursive query stands once, at the start, where people look for it."""
    shared: dict[str, exp.CTE] = {}

    def lifted(node: Expression) -> Expression | None:
        clause = node.this.args.get("with_") if isinstance(node, exp.Subquery) else None
        if not (clause and node.alias):
            return None
        (cte,) = clause.expressions
        if (text := signature(cte)) not in shared:
            cte = rebuilt(cte, lifted)
            title = f"reached{f'_{len(shared) + 1}' if shared else ''}"
            while title in tables:
                title += "_"
            shared[text] = exp.CTE(**renamed(cte, {cte.alias: title}).args)
        return exp.Table(this=name(shared[text].alias), alias=node.args["alias"])

    tables = {table.name.lower() for table in select.find_all(exp.Table)}
    found = rebuilt(select, lifted)
    if shared:
        others = found.args["with_"].expressions if found.args.get("with_") else []
        listed = _in_order_of_use([*shared.values(), *others])
        found.set("with_", exp.With(expressions=listed, recursive=True))
    return found


def _in_order_of_use(queries: list[exp.CTE]) -> list[exp.CTE]:
    by_name = {query.alias: query for query in queries}
    uses = {
        title: [t.name for t in query.find_all(exp.Table) if t.name in by_name and t.name != title]
        for title, query in by_name.items()
    }
    return [by_name[title] for title in TopologicalSorter(uses).static_order()]

"""Takes out the SELECTs that only pass on what another gives."""

from sqlglot import exp

from kbqa_plugins.kbs.sql.expressions import Expression, in_place_of, rebuilt
from kbqa_plugins.kbs.sql.selects import named, outer_aliases, sources_of


def unwrapped(tree: Expression) -> Expression:
    def inside(select: Expression) -> Expression:
        def table(node: Expression) -> Expression | None:
            is_inner = node is not select and isinstance(node, exp.Select)
            return _around_grouping(inside(node), is_table=True) if is_inner else None

        return rebuilt(select, table)

    found = _around_grouping(inside(tree), is_table=False)
    is_scalar = isinstance(found, exp.Select) and not (sources_of(found) or found.expressions[1:])
    if not (is_scalar and isinstance(found.expressions[0], exp.Subquery)):
        return found
    inner: Expression = found.expressions[0].this
    inner.set("with_", found.args.get("with_"))
    return inner


def _is_plain_grouping(select: exp.Select) -> bool:
    group = select.args.get("group")
    if any(map(select.args.get, ("limit", "having"))):
        return False
    if any(each.find(exp.Window) for each in select.expressions):
        return False
    keys = group.expressions if group else select.expressions
    is_spelt_out = all(key.find(exp.Column) and not key.find(exp.Select) for key in keys)
    return is_spelt_out and bool(group or select.args.get("distinct"))


def _is_aggregate(node: Expression) -> bool:
    if isinstance(node, exp.Anonymous):
        return node.name.upper() == "FSUM"
    is_of_two = isinstance(node, exp.Min) and bool(node.expressions)
    return isinstance(node, exp.AggFunc) and not (is_of_two or isinstance(node.parent, exp.Window))


def _passes_rows_on(select: Expression, alias: str) -> bool:
    """It sums nothing up, and no subquery refers to its rows."""
    inner = (node for node in select.find_all(exp.Select) if node is not select)
    own = (node for node in select.walk() if node.parent_select is select)
    is_reshaped = any(map(select.args.get, ("group", "distinct", "limit")))
    is_reshaped = is_reshaped or any(map(_is_aggregate, own))
    return not is_reshaped and all(alias not in outer_aliases(node) for node in inner)


def _around_grouping(select: Expression, *, is_table: bool) -> Expression:
    """Its WHERE becomes the HAVING of the grouping. With `is_table`, its columns have names."""
    sources = sources_of(select) if isinstance(select, exp.Select) else []
    grouping = sources[0].this if len(sources) == 1 else None
    if not (isinstance(grouping, exp.Select) and _is_plain_grouping(grouping)):
        return select
    alias = sources[0].alias
    outer = rebuilt(exp.Select(**select.args | {"from_": None}), lambda _: None)
    if not _passes_rows_on(outer, alias):
        return select
    values = {value.alias_or_name: value.unalias() for value in grouping.expressions}

    def spelt_out(node: Expression) -> Expression | None:
        is_own = isinstance(node, exp.Column) and node.table == alias
        return in_place_of(node, values[node.name]) if is_own else None

    outer = rebuilt(outer, spelt_out)
    if any(window.find(exp.Select) for window in outer.find_all(exp.Window)):
        return select
    columns = [
        named(new, old.name) if is_table and isinstance(old, exp.Column) else new
        for old, new in zip(select.expressions, outer.expressions, strict=True)
    ]
    columns.sort(key=lambda each: isinstance(each.unalias(), exp.Window))
    having = outer.args.get("where") and exp.Having(this=outer.args["where"].this)
    changes = {key: outer.args.get(key) for key in ("order", "with_")}
    given = [each.name if isinstance(each, exp.Column) else "" for each in select.expressions]
    is_as_it_was = given == list(values) and not (having or changes["order"])
    if grouping.args.get("distinct") and not is_as_it_was:
        changes |= {"distinct": None, "group": exp.Group(expressions=[*values.values()])}
    return exp.Select(**grouping.args | changes | {"expressions": columns, "having": having})

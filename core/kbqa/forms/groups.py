"""Where groups may stand, and what may be asked of one."""

from kbqa.forms import tree
from kbqa.forms.traversal import follow, group_of, is_open, path_of
from kbqa.forms.tree import Form, Group

_OF_GROUPS = (
    tree.Having
    | tree.Compared
    | tree.Ordered
    | tree.First
    | tree.Nth
    | tree.Per
    | tree.Superlative
    | tree.Extremes
    | tree.Count
    | tree.Aggregate
    | tree.Summary
    | tree.Table
)


def misuse_of_groups(form: Form) -> str:
    """What is wrong with this one node's use of groups, if anything."""
    source = form.operand if isinstance(form, _OF_GROUPS) else None
    if any(group_of(child) for child in form.children() if child is not source):
        return (
            "a GROUP stands only outermost, or as the set of an order, a superlative, a HAVING, a "
            "scalar or a TABLE."
        )
    if isinstance(form, Group):
        if is_open(form):
            return "the set of a GROUP cannot have an IT. Add a key to BY instead."
        return _unfit(form.values, form)
    group = source and group_of(source)
    if isinstance(form, tree.Per):
        is_sound = group and set(form.keys) < set(group.keys)
        return "" if is_sound else "PER takes some of the keys of a GROUP, but not all of them."
    if not group:
        return ""
    if isinstance(form, tree.Having) and is_open(form.bound):
        return "the bound of a test of groups cannot have the IT of a measure around it."
    paths = [follow(tree.It(), tuple(form.steps()))] if form.steps() else []
    return _unfit((*form.held(form.measure_fields), *paths), group)


def _unfit(measures: tuple[Form, ...], group: Group) -> str:
    if all(_has_one_value(measure, group) for measure in measures):
        return ""
    return (
        "a group's measure is one of its keys, a scalar such as (SUM IT path), or a calculation "
        "with those. Add this one to BY, or aggregate it."
    )


def _has_one_value(measure: Form, group: Group) -> bool:
    if measure in group.keys:
        return True
    if isinstance(measure, tree.Calculation):
        return all(_has_one_value(operand, group) for operand in measure.operands)
    return path_of(measure) is None

"""What the members of a form are, and the rewrites that every backend starts from."""

from dataclasses import replace
from typing import Any, NamedTuple, assert_never

from kbqa.forms import tree
from kbqa.forms.dialect import Dialect
from kbqa.forms.literals import XSD
from kbqa.forms.quantities import Reading, clock_kind
from kbqa.forms.traversal import follow, is_open, path_of
from kbqa.forms.tree import And, Form, Having, It, Join, Literal, Minus, Or, Relation, Versus

__all__ = ["Sort", "simplified", "sort_of"]


class Sort(NamedTuple):
    """What is known of a set's members without the graph."""

    kind: str = ""
    """`things`, `computed` numbers, `duration` or `time`; empty if it is not known."""
    step: Relation | None = None
    """The step that leads to them all."""
    loose: bool = False
    """Whether some are not terms of the graph, and so match its terms by value."""

    def reading(self, dialect: Dialect) -> Reading:
        """How those that are values are read."""
        if self.step:
            return dialect.reading(self.step)
        return Reading(self.kind if self.kind in ("duration", "time") else "")


_THINGS, _UNKNOWN = Sort("things"), Sort()


def _reached_by(step: Relation) -> Sort:
    return _THINGS if step.reverse else Sort(step=step)


def sort_of(form: Form, it: Sort = _UNKNOWN) -> Sort:
    """`it` is the sort of the member that an `IT` stands for."""
    match form:
        case tree.Class() | tree.Entity():
            return _THINGS
        case Literal():
            return Sort(clock_kind(form), loose=True)
        case It():
            return it
        case Join(step):
            return _reached_by(step.flipped())
        case tree.Comparison() | Versus() | tree.TextTest() | tree.DateTest():
            return _reached_by(form.chain[0].flipped())
        case And(left, right):
            sorts = sort_of(left, it), sort_of(right, it)
            return min(sorts, key=lambda sort: (sort.loose, sort != _THINGS))
        case Or(left, right):
            first, second = sort_of(left, it), sort_of(right, it)
            loose = first.loose or second.loose
            return first._replace(loose=loose) if first[:2] == second[:2] else Sort(loose=loose)
        case tree.Aggregate("MIN" | "MAX", _, chain):
            return _reached_by(chain[-1])._replace(loose=True)
        case tree.Count() | tree.Aggregate():
            return Sort("computed", loose=True)
        case tree.Table() | tree.Row() | tree.Ask():
            return Sort(loose=True)
        case (
            Minus()
            | Having()
            | tree.During()
            | tree.Superlative()
            | tree.Extremes()
            | tree.Ordered()
            | tree.First()
        ):
            return sort_of(form.children()[0], it)
        case _:
            assert_never(form)


def simplified(form: Form, it: Sort = _UNKNOWN) -> Form:
    """For a form that is not classic: one with the same result, that a backend has less to do for.

    It has no `Superlative`, and loose values meet others only in an `eq` of `Versus` or `Having`.
    """
    new: dict[str, Any] = {}
    for name in form.child_fields:
        held = getattr(form, name)
        inner = sort_of(new["operand"], it) if name in form.measure_fields else it
        is_list = isinstance(held, tuple)
        new[name] = (*(simplified(f, inner) for f in held),) if is_list else simplified(held, inner)
    form = replace(form, **new)
    if isinstance(form, tree.Superlative):
        return tree.Extremes(form.operator, form.operand, follow(It(), form.chain))
    if isinstance(form, Join):
        return _join(form.relation, form.operand, it)
    if isinstance(form, And):
        return _intersection(form, it)
    if isinstance(form, Minus) and any(sort_of(side, it).loose for side in form.children()):
        return Minus(form.left, Having(form.left, "eq", It(), form.right))
    return _having(form, it) if isinstance(form, Having) else form


def _join(step: Relation, operand: Form, it: Sort) -> Form:
    if isinstance(operand, Literal) or not sort_of(operand, it).loose:
        return Join(step, operand)
    if isinstance(operand, Or):
        return Or(_join(step, operand.left, it), _join(step, operand.right, it))
    return Versus("eq", (step,), operand)


def _intersection(form: And, it: Sort) -> Form:
    for kept, other in ((form.left, form.right), (form.right, form.left)):
        if sort_of(other, it).loose:
            return Having(kept, "eq", It(), other)
        # Otherwise every subject of the relation would be tried against every member.
        if isinstance(other, Versus) and is_open(other) and not sort_of(kept, it).loose:
            return Having(kept, other.operator, follow(It(), other.chain), other.bound)
    return form


def _having(form: Having, it: Sort) -> Form:
    bound, chain = form.bound, path_of(form.measure)
    if not isinstance(bound, Literal):
        return form
    if form.test != "eq" and not bound.datatype:
        bound = Literal(bound.text, XSD + "double")
    if not chain or sort_of(form.operand, it).loose:
        return replace(form, bound=bound)
    if form.test == "eq":
        return And(form.operand, follow(bound, tuple(step.flipped() for step in reversed(chain))))
    return And(form.operand, tree.Comparison(form.test, chain, bound))

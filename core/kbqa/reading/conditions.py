"""A set as a list of conditions, and what one set says of another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from kbqa.forms import tree
from kbqa.forms.traversal import follow, is_open, path_of, sides_of
from kbqa.forms.tree import And, Chain, Class, Form, It, Join, Minus, Or

Test: TypeAlias = tree.Comparison | tree.Versus | tree.TextTest | tree.DateTest | tree.PeriodTest
Filter: TypeAlias = tree.Having | tree.Compared | tree.During
Aggregation: TypeAlias = tree.Aggregate | tree.Summary
Scalar: TypeAlias = tree.Count | Aggregation
Ranking: TypeAlias = tree.Superlative | tree.Extremes | tree.First | tree.Nth
Plain: TypeAlias = Class | And | Minus | Join | Test | Filter
"""The forms that are read as a noun and its clauses."""

_ANY = Class("")


class Conditions(NamedTuple):
    """The members are in each required set and in no excluded one, and pass each filter."""

    required: tuple[Form, ...] = ()
    excluded: tuple[Form, ...] = ()
    filters: tuple[Filter, ...] = ()
    """Their operands mean nothing."""

    def joined(self, other: "Conditions") -> "Conditions":
        required, excluded = self.required + other.required, self.excluded + other.excluded
        filters = tuple(dict.fromkeys(self.filters + other.filters))
        return Conditions((*dict.fromkeys(required),), (*dict.fromkeys(excluded),), filters)

    def without(self, *parts: Form | None) -> "Conditions":
        return self._replace(required=tuple(part for part in self.required if part not in parts))

    def less(self, other: "Conditions") -> "Conditions":
        return Conditions(
            tuple(each for each in self.required if each not in other.required),
            tuple(each for each in self.excluded if each not in other.excluded),
            tuple(each for each in self.filters if each not in other.filters),
        )

    @property
    def size(self) -> int:
        return sum(map(len, self))

    def form(self) -> Form:
        form = combined(And, self.required)
        form = Minus(form, combined(Or, self.excluded)) if self.excluded else form
        for each in self.filters:
            form = replace(each, operand=form)
        return form


def combined(node: type[And] | type[Or], forms: Sequence[Form]) -> Form:
    """Balanced, so that many forms do not nest deeply."""
    half = len(forms) // 2
    return node(combined(node, forms[:half]), combined(node, forms[half:])) if half else forms[0]


def conditions_of(form: Form) -> Conditions:
    if isinstance(form, And):
        return conditions_of(form.left).joined(conditions_of(form.right))
    if isinstance(form, Minus):
        return conditions_of(form.left).joined(Conditions(excluded=tuple(choices_of(form.right))))
    if isinstance(form, Filter):
        own = Conditions(filters=(replace(form, operand=_ANY),))
        return conditions_of(form.operand).joined(own)
    return Conditions((form,))


def choices_of(form: Form) -> list[Form]:
    """The distinct forms that nested ORs combine."""
    return list(dict.fromkeys(sides_of(form, Or)))


def first_step(form: Form) -> tree.Relation | None:
    """The step that a link or a test takes from the members."""
    return form.steps()[0] if isinstance(form, Join | Test) else None


def needed_path(form: Filter) -> Chain | None:
    """If the filter asks only for some value along a path, that path."""
    match form:
        case tree.Having(_, "gt", tree.Count(values), tree.Literal("0")):
            return path_of(values)
    return None


def links_of(form: Form) -> tuple[Chain, list[Form]]:
    """The steps of JOINs that stand directly in each other, and the operand after each."""
    chain, ends = list[tree.Relation](), list[Form]()
    while isinstance(form, Join):
        chain.append(form.relation)
        ends.append(form.operand)
        form = ends[-1]
    return tuple(chain), ends


def linked(chain: Sequence[tree.Relation], end: Form) -> Form:
    """Whatever the chain leads from, into `end`."""
    return follow(end, backwards(chain))


def backwards(chain: Sequence[tree.Relation]) -> Chain:
    return tuple(step.flipped() for step in reversed(chain))


def measure_of(form: Aggregation | Ranking | tree.Ordered) -> Form:
    if isinstance(form, tree.Aggregate | tree.Superlative):
        return follow(It(), form.chain)
    return form.operand.measure if isinstance(form, tree.First | tree.Nth) else form.measure


def scalars_in(measure: Form) -> list[Scalar]:
    """The counts and aggregates of a measure that depend on the member."""
    if isinstance(measure, tree.Calculation):
        return [scalar for operand in measure.operands for scalar in scalars_in(operand)]
    return [measure] if isinstance(measure, Scalar) and is_open(measure) else []

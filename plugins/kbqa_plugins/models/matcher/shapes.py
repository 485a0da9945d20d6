"""A form as the matcher sees it: an answer class, edges that lead away from it, and functions."""

from typing import NamedTuple, assert_never

from kbqa.forms import (
    And,
    Class,
    Comparison,
    Count,
    During,
    Entity,
    Extension,
    Form,
    Join,
    Literal,
    Relation,
    Superlative,
)
from kbqa.schema import Schema

FUNCTIONS = ("COUNT", "ARGMAX", "ARGMIN", "lt", "le", "gt", "ge", "equal", "TC", "inner")
ENDS = ("middle", "entity", "value", "compared", "extreme", "before extreme")
MIDDLE, ENTITY, VALUE, COMPARED, EXTREME, BEFORE_EXTREME = range(len(ENDS))

Anchor = str | Literal | None


class Edge(NamedTuple):
    """`end` is a place in `ENDS`, and `anchor` the entity or value there, if any.

    `near` and `far` are the classes that the form states at the ends of a shared relation.
    """

    step: Relation
    depth: int
    end: int
    anchor: Anchor = None
    near: str | None = None
    far: str | None = None


class Shape(NamedTuple):
    answer_class: str | None
    edges: tuple[Edge, ...]
    functions: tuple[str, ...]

    def is_part_of(self, whole: "Shape") -> bool:
        """Whether growth could lead from this shape to the whole."""
        links = [(edge.step, edge.end, edge.anchor) for edge in whole.edges]
        for step, _, end, anchor, *_ in self.edges:
            if (step, end, anchor) not in links:
                return False
            links.remove((step, end, anchor))
        if not self.edges and self.answer_class != whole.answer_class:
            return False
        return all(function in whole.functions for function in self.functions)

    @property
    def template(self) -> str:
        edges = sorted(
            f"{step.id} {step.reverse:d} {depth} {end}" for step, depth, end, *_ in self.edges
        )
        return " ".join(edges)


def shape_of(form: Form, schema: Schema) -> Shape:
    edges: list[Edge] = []
    functions: list[str] = []
    _collect(form, 0, schema, edges, functions)
    if schema.uses:
        edges = _with_classes(form, edges, schema)
    return Shape(schema.answer_class(form), tuple(edges), tuple(functions))


def _with_classes(form: Form, edges: list[Edge], schema: Schema) -> list[Edge]:
    """`edges` are in the order of the text, so each follows the one that leads to its start."""
    stated: dict[tuple[Relation, int], str | None] = {}
    _stated_classes(form, 0, schema, stated)
    reached, found = [schema.answer_class(form)], []
    for edge in edges:
        del reached[edge.depth + 1 :]
        near, far = reached[-1], stated.get((edge.step, edge.depth))
        reached.append(far or schema.end_class(edge.step))
        found.append(edge._replace(near=near, far=far) if edge.step.id in schema.uses else edge)
    return found


def _stated_classes(
    form: Form, depth: int, schema: Schema, stated: dict[tuple[Relation, int], str | None]
) -> None:
    if isinstance(form, Join):
        stated[schema.canonical(form.relation), depth] = schema.answer_class(form.operand)
        depth += 1
    for child in form.children():
        _stated_classes(child, depth, schema, stated)


def _collect(
    form: Form, depth: int, schema: Schema, edges: list[Edge], functions: list[str]
) -> None:
    # Not a match statement: this runs for every candidate, and class patterns are slow.
    if isinstance(form, Join):
        step, operand = schema.canonical(form.relation), form.operand
        if isinstance(operand, Entity):
            edges.append(Edge(step, depth, ENTITY, operand.id))
        elif isinstance(operand, Literal):
            edges.append(Edge(step, depth, VALUE, operand))
            functions.append("equal")
        else:
            edges.append(Edge(step, depth, MIDDLE))
            _collect(operand, depth + 1, schema, edges, functions)
    elif isinstance(form, And):
        if not isinstance(form.left, Class):
            _collect(form.left, depth, schema, edges, functions)
        _collect(form.right, depth, schema, edges, functions)
    elif isinstance(form, Count | During):
        functions.append("COUNT" if isinstance(form, Count) else "TC")
        _collect(form.operand, depth, schema, edges, functions)
    elif isinstance(form, Superlative | Comparison):
        functions.append(form.operator)
        *before, last = map(schema.canonical, form.chain)
        if isinstance(form, Superlative):
            functions += ["inner"] * bool(depth)
            _collect(form.operand, depth, schema, edges, functions)
            edges += [Edge(step, n, BEFORE_EXTREME) for n, step in enumerate(before, depth)]
            edges.append(Edge(last, depth + len(before), EXTREME))
        else:
            edges += [Edge(step, n, MIDDLE) for n, step in enumerate(before, depth)]
            edges.append(Edge(last, depth + len(before), COMPARED, form.value))
    elif isinstance(form, Extension):
        raise ValueError(f"the matcher cannot score {form.function or 'IT'}")
    elif not isinstance(form, Class | Entity | Literal):
        assert_never(form)

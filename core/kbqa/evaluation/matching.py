"""Exact match: whether two forms have the same query graph."""

from dataclasses import dataclass, field
from typing import assert_never

from kbqa.evaluation.extended_matching import extended_key
from kbqa.forms import is_classic, tree
from kbqa.forms.tree import Chain, Form, Relation
from kbqa.schema import Schema

__all__ = ["exact_match", "match_key"]


def exact_match(predicted: Form, gold: Form, schema: Schema, *, strict: bool = False) -> bool:
    """GrailQA's exact match. `strict` also compares unknown classes and the answer's place.

    Forms with other operators are always compared strictly, but for the order of AND and OR.
    """
    return match_key(predicted, schema, strict=strict) == match_key(gold, schema, strict=strict)


def match_key(form: Form, schema: Schema, *, strict: bool = False) -> str:
    """A text that is equal for forms that match. Query graphs are trees, so this is exact."""
    if not is_classic(form):
        return extended_key(form, schema)
    graph = _QueryGraph(schema, strict)
    answer = graph.add(form)
    if strict:
        return graph.describe(answer)
    return min(graph.describe(node) for node in answer.connected())


@dataclass(eq=False)
class _Vertex:
    constants: set[str] = field(default_factory=set)
    stated: set[str] = field(default_factory=set)
    implied: set[str] = field(default_factory=set)
    functions: list[str] = field(default_factory=list)
    edges: list[tuple[Relation, "_Vertex"]] = field(default_factory=list)

    def link(self, step: Relation, other: "_Vertex") -> None:
        self.edges.append((step, other))
        other.edges.append((step.flipped(), self))

    def connected(self, source: "_Vertex | None" = None) -> list["_Vertex"]:
        beyond = (other.connected(self) for _, other in self.edges if other is not source)
        return [self, *(node for nodes in beyond for node in nodes)]


class _QueryGraph:
    def __init__(self, schema: Schema, strict: bool) -> None:
        self._schema = schema
        self._strict = strict

    def add(self, form: Form, node: _Vertex | None = None) -> _Vertex:
        node = node or _Vertex()
        match form:
            case tree.Entity(name):
                node.constants.add(name)
            case tree.Literal():
                node.constants.add(repr(form))
            case tree.Class(name):
                parents = self._schema.parents
                if self._strict or name in parents or not parents:
                    node.stated.add(name)
            case tree.And(left, right):
                self.add(left, node)
                self.add(right, node)
            case tree.Join(relation, operand):
                self._lead(node, (relation,), self.add(operand))
            case tree.Comparison(operator, chain, value):
                self._lead(node, chain, self.add(value, _Vertex(functions=[operator])))
            case tree.Superlative(operator, operand, chain):
                self.add(operand, node)
                stated_or_implied = set(node.implied)
                self._lead(node, chain, _Vertex({"extreme"}, functions=[operator]))
                node.implied = stated_or_implied or node.implied
            case tree.Count(operand):
                self.add(operand, node).functions.append("COUNT")
            case tree.During(operand, relation, when):
                self.add(operand, node).functions.append(f"TC {relation} {when}")
            case _ if isinstance(form, tree.Extension):
                raise ValueError(f"a query graph has no place for {type(form).__name__}")
            case _:
                assert_never(form)
        return node

    def _lead(self, start: _Vertex, chain: Chain, end: _Vertex) -> None:
        step, rest = chain[0], chain[1:]
        if rest:
            middle = _Vertex()
            self._lead(middle, rest, end)
            end = middle
        if own := self._schema.start_class(step):
            start.implied.add(own)
        expected = self._schema.end_class(step)
        if expected and self._classes(end) <= set(self._schema.parents.get(expected, ())):
            end.stated, end.implied = set(), {expected}
        start.link(step, end)

    def _classes(self, node: _Vertex) -> set[str]:
        if node.stated:
            return node.stated
        general = {p for name in node.implied for p in self._schema.parents.get(name, ())}
        return set(sorted(node.implied - general or node.implied)[:1])

    def describe(self, node: _Vertex, source: _Vertex | None = None) -> str:
        label = sorted(node.constants or self._classes(node))
        branches = sorted(
            f"{self._step(step)}{self.describe(other, node)}"
            for step, other in node.edges
            if other is not source
        )
        return f"({label}{sorted(node.functions)}{','.join(branches)})"

    def _step(self, step: Relation) -> str:
        canonical = self._schema.canonical(step)
        return f"{'^' if canonical.reverse else ''}{canonical.id!r}"

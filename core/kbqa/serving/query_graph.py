"""A form as nodes and edges, for drawing."""

from dataclasses import dataclass, field
from typing import assert_never

from kbqa import forms
from kbqa.forms import Chain, Form
from kbqa.interfaces import KnowledgeBase

_SIGNS = {"lt": "<", "le": "\u2264", "gt": ">", "ge": "\u2265"}
_EXTREMES = {"ARGMAX": "highest", "ARGMIN": "lowest"}


@dataclass
class GraphNode:
    """`kind` is answer, variable, entity or value. `depth` counts edges from the answer."""

    kind: str
    depth: int
    label: str = ""


@dataclass(frozen=True)
class GraphEdge:
    """From subject to object, by their positions among the nodes."""

    source: int
    target: int
    label: str


@dataclass
class QueryGraph:
    nodes: list[GraphNode] = field(default_factory=list)
    edges: list[GraphEdge] = field(default_factory=list)


def query_graph(form: Form, kb: KnowledgeBase) -> QueryGraph:
    graph, names = QueryGraph([GraphNode("answer", 0)]), kb.labels(forms.entities_of(form))

    def say(node: int, text: str, kind: str = "") -> None:
        graph.nodes[node].label = f"{graph.nodes[node].label} {text}".strip()
        if kind and node:
            graph.nodes[node].kind = kind

    def along(node: int, chain: Chain) -> int:
        for step in chain:
            graph.nodes.append(GraphNode("variable", graph.nodes[node].depth + 1))
            near, node = node, len(graph.nodes) - 1
            source, target = (node, near) if step.reverse else (near, node)
            graph.edges.append(GraphEdge(source, target, kb.schema.text(step.id)))
        return node

    def draw(part: Form, node: int) -> None:
        match part:
            case forms.Class(name):
                say(node, kb.schema.text(name))
            case forms.Entity(name):
                say(node, names.get(name, name), "entity")
            case forms.Literal(text):
                say(node, text, "value")
            case forms.And(left, right):
                draw(left, node)
                draw(right, node)
            case forms.Join(step, operand):
                draw(operand, along(node, (step,)))
            case forms.Comparison(operator, chain, value):
                say(along(node, chain), f"{_SIGNS[operator]} {value.text}", "value")
            case forms.Count(operand):
                say(node, "count of")
                draw(operand, node)
            case forms.Superlative(extreme, operand, chain):
                draw(operand, node)
                say(along(node, chain), _EXTREMES[extreme], "value")
            case forms.During(operand, step, when):
                draw(operand, node)
                say(along(node, (step,)), f"during {when}", "value")
            case _:
                assert_never(part)

    draw(form, 0)
    return graph

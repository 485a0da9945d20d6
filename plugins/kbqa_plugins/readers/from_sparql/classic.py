"""Converts tree-shaped SPARQL, as in GraphQuestions and WebQSP, with GrailQA's operators."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Comparator, Extreme, Form, Literal, Relation
from kbqa.forms.literals import NOW, overlap_tests
from kbqa_plugins.common.schemas.namespaces import FREEBASE
from kbqa_plugins.readers.from_sparql.classic_limits import is_beyond_classic
from kbqa_plugins.readers.from_sparql.parsing import (
    COMPARATORS,
    IDS,
    TYPE_PREDICATES,
    algebra,
    constant,
    is_about_language,
    kind,
    parts,
    uncast,
)

_REFUSED = {"LeftJoin": "OPTIONAL", "Union": "UNION", "Minus": "MINUS", "Graph": "GRAPH"}


def classic_form(sparql: str, *, benchmark: bool) -> Form:
    query = algebra(sparql)
    if query.name != "SelectQuery" or len(query.PV) != 1:
        raise FormError("it does not select exactly one variable")
    form = _Query(query, benchmark and FREEBASE in sparql).form()
    if not benchmark and is_beyond_classic(sparql, query):
        raise FormError("GrailQA's operators would leave a part of it out")
    return forms.parse(forms.to_text(form))


def _outline(tree: Any) -> list[str]:
    """The triples and comparisons of a pattern, without the names of their variables."""
    rows = [triple for block in parts(tree, "BGP") for triple in block.triples]
    rows += [(test.expr, test.op, test.other) for test in parts(tree, "RelationalExpression")]
    rows += [tuple(row.values()) for block in parts(tree, "values") for row in block.res]
    return sorted(
        " ".join("?" if kind(uncast(t)) == "Variable" else str(t) for t in row) for row in rows
    )


@dataclass
class _Node:
    classes: list[Form] = field(default_factory=list)
    constant: Form | None = None
    tests: list[tuple[Comparator, Literal]] = field(default_factory=list)
    periods: list[tuple[Relation, str]] = field(default_factory=list)
    edges: list[tuple[Relation, Any]] = field(default_factory=list)

    @property
    def plain(self) -> bool:
        return not (self.classes or self.constant or self.tests or self.periods)


class _Query:
    def __init__(self, query: Any, forgiving: bool) -> None:
        self._forgiving = forgiving
        self._rivals: list[str] | None = None
        self._nodes: defaultdict[Any, _Node] = defaultdict(_Node)
        self._answer = query.PV[0]
        self._counted = False
        self._excluded: list[tuple[Any, Any]] = []
        self._extreme: tuple[Extreme, Any] | None = None
        self._read(query.p)
        if not (forgiving or self._rivals is None or sorted(2 * self._rivals) == _outline(query.p)):
            raise FormError("its MAX or MIN is over other things than its answers")

    def _read(self, part: Any) -> None:
        match part.name:
            case "BGP":
                for triple in part.triples:
                    self._triple(*triple)
            case "Join":
                self._read(part.p1)
                self._read(part.p2)
            case "ToMultiSet" if isinstance(part.p, list):
                raise FormError("VALUES offers no choice")
            case "values":
                if len(part.res) != 1:
                    raise FormError("VALUES offers more than one choice")
                for variable, term in part.res[0].items():
                    self._nodes[variable].constant = constant(term)
            case "Filter":
                self._filter(part.expr)
                self._read(part.p)
            case "Extend" if part.p.name == "AggregateJoin" and len(part.p.A) == 1:
                self._aggregate(part.var, part.p.A[0], part.p.p)
            case "Extend" if part.var == self._answer and kind(part.expr) == "Variable":
                self._answer = part.expr
                self._read(part.p)
            case "Slice":
                order = next(parts(part.p, "OrderBy"), None)
                if part.start or part.length != 1 or order is None or len(order.expr) != 1:
                    raise FormError("its LIMIT or OFFSET asks for more than the first by one key")
                key = order.expr[0]
                self._extreme = ("ARGMAX" if key.order == "DESC" else "ARGMIN", uncast(key.expr))
                self._read(part.p)
            case "Project" | "Distinct" | "Reduced" | "ToMultiSet" | "OrderBy":
                self._read(part.p)
            case other:
                raise FormError(f"it uses {_REFUSED.get(other, 'a computed value or grouping')}")

    def _aggregate(self, result: Any, aggregate: Any, group: Any) -> None:
        if aggregate.name == "Aggregate_Count" and result == self._answer and not group.expr:
            self._answer, self._counted = aggregate.vars, True
            self._read(group.p)
        elif aggregate.name in ("Aggregate_Max", "Aggregate_Min") and result != self._answer:
            # GraphQuestions repeats the outer pattern in this subquery.
            self._rivals = [] if group.expr else _outline(group.p)
            self._extreme = ("ARGMAX" if aggregate.name.endswith("Max") else "ARGMIN", result)
        else:
            raise FormError("it uses an aggregate other than a plain COUNT")

    def _triple(self, subject: Any, predicate: Any, other: Any) -> None:
        if kind(predicate) != "URIRef":
            raise FormError("a relation is a variable or a property path")
        if str(predicate) in TYPE_PREDICATES and kind(other) == "URIRef":
            self._nodes[subject].classes.append(forms.Class(IDS.id(str(other))))
            return
        ends = []
        for term in (subject, other):
            ends.append(term if kind(term) == "Variable" else object())
            if kind(term) != "Variable":
                self._nodes[ends[-1]].constant = constant(term)
        step = Relation(IDS.id(str(predicate)))
        self._nodes[ends[0]].edges.append((step, ends[1]))
        self._nodes[ends[1]].edges.append((step.flipped(), ends[0]))

    def _filter(self, test: Any) -> None:
        name = kind(test)
        if name == "ConditionalAndExpression":
            for conjunct in (test.expr, *test.other):
                self._filter(conjunct)
        elif name == "ConditionalOrExpression" and kind(test.expr) == "Builtin_NOTEXISTS":
            self._period(test)
        elif name == "ConditionalOrExpression" and is_about_language(test):
            return  # the filter on language, which every form implies
        elif name == "RelationalExpression" and test.op in ("=", "!=", *COMPARATORS):
            variable, other = uncast(test.expr), uncast(test.other)
            if test.op == "!=" and kind(other) in ("Variable", "URIRef"):
                self._excluded.append((variable, other))
            elif kind(variable) == "Variable" and test.op != "!=":
                self._compare(self._nodes[variable], test.op, constant(other))
            else:
                raise FormError("a FILTER excludes or computes a value")
        else:
            raise FormError("it has a FILTER that no operator expresses")

    def _compare(self, node: _Node, sign: str, value: forms.Entity | Literal) -> None:
        if sign == "=":
            node.constant = value
        elif isinstance(value, Literal):
            node.tests.append((COMPARATORS[sign], value))
        else:
            raise FormError("it orders entities")

    def _period(self, test: Any) -> None:
        """WebQSP tests each end of an interval as NOT EXISTS {...} || EXISTS {... FILTER}."""
        triples = [t for block in parts(test.expr.graph, "BGP") for t in block.triples]
        passing = [other.graph for other in test.other if kind(other) == "Builtin_EXISTS"]
        limits = (str(part.other) for part in parts(passing, "RelationalExpression") if part.op)
        limit = next(limits, "")
        if len(triples) != 1 or not re.fullmatch(rf"{NOW}|\d{{4}}-(01-01|12-31)", limit):
            raise FormError("it has an EXISTS that is not a time constraint")
        subject, predicate, _ = triples[0]
        if limit == NOW and not str(predicate).startswith(IDS.namespace):
            raise FormError(f"it tests an interval against {NOW}, which is NOW on Freebase alone")
        when = "NOW" if limit == NOW else limit[:4]
        start = overlap_tests(Relation(IDS.id(str(predicate))), when)[0].chain[0]
        if (start, when) not in self._nodes[subject].periods:
            self._nodes[subject].periods.append((start, when))

    def form(self) -> Form:
        route = self._routes()
        if self._extreme:
            form = self._with_superlative(*self._extreme, route)
        else:
            form = self._set(self._answer, None)
        if form is None:
            raise FormError("nothing constrains the answer")
        for pair in self._excluded:
            self._check_exclusion(pair, forms.entities_of(form))
        return forms.Count(form) if self._counted else form

    def _check_exclusion(self, pair: tuple[Any, Any], named: list[str]) -> None:
        """A form's answers differ from the entities that it names. It can say nothing else."""
        fixed = (
            constant(t) if kind(t) == "URIRef" else self._nodes.get(t, _Node()).constant
            for t in pair
        )
        entities = [term.id for term in fixed if isinstance(term, forms.Entity)]
        if not set(entities) <= set(named):
            raise FormError("it excludes an entity that it does not otherwise name")
        if not self._forgiving and not (entities and self._answer in pair):
            raise FormError("it asks that two things differ")

    def _routes(self) -> dict[Any, tuple[Relation, Any]]:
        """For each node, the step and the next node on the way to the answer."""
        route: dict[Any, tuple[Relation, Any]] = {}
        pending = [self._answer]
        for name in pending:
            for step, other in self._nodes[name].edges:
                if other not in pending:
                    route[other] = (step.flipped(), name)
                    pending.append(other)
        edges = sum(len(node.edges) for node in self._nodes.values()) // 2
        if edges != len(route) or any(
            kind(n) == "Variable" and n not in pending for n in self._nodes
        ):
            raise FormError("its pattern has a cycle or a part apart from the answer")
        return route

    def _with_superlative(
        self, operator: Extreme, value: Any, route: dict[Any, tuple[Relation, Any]]
    ) -> Form | None:
        """The superlative ranks the nearest node to the value that has constraints of its own."""
        if kind(value) != "Variable" or value not in route:
            raise FormError("it orders by something other than a value of the answers")
        chain: forms.Chain = ()
        ranked, previous = value, None
        while ranked in route and self._nodes[ranked].plain:
            if len(self._nodes[ranked].edges) > 1 + bool(chain):
                break
            (step, ranked), previous = route[ranked], ranked
            chain = (step.flipped(), *chain)
        node = self._nodes[ranked]
        node.edges = [edge for edge in node.edges if edge[1] != previous]
        members = self._set(ranked, None, loose=True)
        if members is None or not chain:
            raise FormError("nothing constrains what it orders")
        toward = [route[ranked]] if ranked in route else []
        self._nodes[ranked] = _Node([forms.Superlative(operator, members, chain)], edges=toward)
        return self._set(self._answer, None)

    def _set(self, name: Any, source: Any, *, loose: bool = False) -> Form | None:
        """None if nothing constrains the node. With `loose`, a branch may only have to exist."""
        node = self._nodes[name]
        if node.constant:
            if len(node.edges) > 1 or source is None:
                raise FormError("a fixed node lies inside the pattern")
            return node.constant
        conditions: list[Form] = []
        unsaid: list[tuple[Relation, Any]] = []
        for step, other in node.edges:
            if other == source:
                continue
            if tests := self._nodes[other].tests:
                conditions += [forms.Comparison(sign, (step,), value) for sign, value in tests]
            elif inner := self._set(other, name, loose=loose):
                conditions.append(forms.Join(step, inner))
            elif not loose:
                raise FormError("it asks only that a relation has some value")
            elif not self._forgiving:
                unsaid.append((step, other))
        if node.tests:
            raise FormError("it compares the answer itself")
        conjuncts = [*node.classes, *conditions]
        if not conjuncts:
            return None
        form = reduce(lambda right, left: forms.And(left, right), reversed(conjuncts))
        for step, other in unsaid:
            if len(self._nodes[other].edges) > 1:
                raise FormError("it asks only that a path leads somewhere")
            form = forms.And(form, forms.Join(step, forms.Join(step.flipped(), form)))
        for relation, when in node.periods:
            form = forms.During(form, relation, when)
        return form

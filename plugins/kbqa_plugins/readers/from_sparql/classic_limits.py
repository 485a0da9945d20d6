"""Finds what the classic converter passes over, which only a benchmark's own forms may omit."""

import re
from collections import Counter
from typing import Any

from kbqa_plugins.readers.from_sparql.parsing import (
    COMPARATORS,
    TYPE_PREDICATES,
    descendants,
    kind,
    parts,
    uncast,
)


def is_beyond_classic(sparql: str, query: Any) -> bool:
    """For a query that the classic converter has read, and its algebra."""
    # rdflib's algebra omits a FILTER that is a false constant.
    if re.search(r"""FILTER[\s(]*(false|[0.]+|""|'')\s*\)""", sparql, re.IGNORECASE):
        return True
    checks = (_has_plain_order, _has_own_scope, _counts_repeats, _loses_a_condition, _tests_an_iri)
    return bool(query.datasetClause) or any(check(query.p) for check in checks)


def _variables(tree: Any) -> Counter[Any]:
    """How often each stands in a triple, an expression or VALUES."""
    terms = [*descendants(tree), *(name for row in _rows(tree) for name in row)]
    projected = [name for part in parts(tree, "Project") for name in part.PV]
    return Counter(term for term in terms if kind(term) == "Variable") - Counter(projected)


def _rows(tree: Any) -> list[dict[Any, Any]]:
    return [row for block in parts(tree, "values") for row in block.res]


def _triples(tree: Any) -> list[Any]:
    return [triple for block in parts(tree, "BGP") for triple in block.triples]


def _tested(tree: Any, *signs: str) -> list[Any]:
    terms = (uncast(test.expr) for test in parts(tree, "RelationalExpression") if test.op in signs)
    return [term for term in terms if kind(term) == "Variable"]


def _fixed(tree: Any) -> list[Any]:
    return [*_tested(tree, "="), *(name for row in _rows(tree) for name in row)]


def _has_plain_order(tree: Any) -> bool:
    """An order that is not that of one superlative. Answers come sorted by their own text."""
    orders = list(parts(tree, "OrderBy"))
    if not orders or any(parts(tree, "Slice")):
        return len(orders) > 1
    keys = [key for order in orders for key in order.expr]
    things = {subject for subject, _, _ in _triples(tree)} & set(next(parts(tree, "Project")).PV)
    return any(key.order == "DESC" or key.expr not in things for key in keys)


def _has_own_scope(tree: Any) -> bool:
    """A subquery or a FILTER that means something else once it is merged with the rest."""
    everywhere = _variables(tree)
    for subquery in (part.p for part in parts(tree, "ToMultiSet") if kind(part.p) != "values"):
        if any(parts(subquery, "Aggregate_Max")) or any(parts(subquery, "Aggregate_Min")):
            continue
        inside, shown = _variables(subquery), next(parts(subquery, "Project")).PV
        if any(name not in shown and everywhere[name] > uses for name, uses in inside.items()):
            return True
        is_cut = any(parts(subquery, "Slice")) or any(parts(subquery, "AggregateJoin"))
        if is_cut and any(everywhere[name] > inside[name] for name in _constrained(tree, subquery)):
            return True
    return any(
        name not in _variables(part.p)
        for part in parts(tree, "Filter")
        if not any(parts(part.expr, "Builtin_EXISTS"))
        for name in _tested(part.expr, "=", *COMPARATORS)
    )


def _constrained(tree: Any, subquery: Any) -> list[Any]:
    """The variables that the query around a subquery puts conditions on."""

    def conditions(part: Any) -> Counter[Any]:
        tested = _tested(part, "!=", *COMPARATORS)
        return _variables([*_triples(part), *_fixed(part), *tested])

    return list(conditions(tree) - conditions(subquery))


def _counts_repeats(tree: Any) -> bool:
    """Without DISTINCT, a member counts once for each choice of the other variables.

    In `SELECT DISTINCT (COUNT(?x) AS ?n)` the word is misplaced, and can only be meant for `?x`.
    """
    if kind(tree) == "Distinct":
        return False
    for join in parts(tree, "AggregateJoin"):
        count = join.A[0]
        if count.name != "Aggregate_Count" or count.distinct:
            continue
        distinct = next(parts(join.p, "Distinct"), None)
        varying = set(_variables(_triples(join.p)))
        if distinct:
            varying -= set(_variables(distinct)) - set(distinct.p.PV)
        if varying - {count.vars, *_fixed(join.p), *_tested(join.p, *COMPARATORS)}:
            return True
    return False


def _loses_a_condition(tree: Any) -> bool:
    """A variable that is fixed or compared is read as that, and nothing more."""
    if any(parts(tree, "Aggregate_Max")) or any(parts(tree, "Aggregate_Min")):
        return False
    fixed, compared = Counter(_fixed(tree)), set(_tested(tree, *COMPARATORS))
    triples = _triples(tree)
    uses = _variables(triples)
    typed = (subject for subject, predicate, _ in triples if str(predicate) in TYPE_PREDICATES)
    return (
        any(times > 1 or name in compared for name, times in fixed.items())
        or any(uses[name] > 1 for name in (*fixed, *compared))
        or any(kind(subject) != "Variable" for subject in typed)
    )


def _tests_an_iri(tree: Any) -> bool:
    return any(
        kind(test.expr) == "Builtin_STR" and str(test.other).startswith(("http", "urn:"))
        for test in parts(tree, "RelationalExpression")
    )

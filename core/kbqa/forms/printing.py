"""Logical forms as text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import assert_never

from kbqa.forms import tree
from kbqa.forms.traversal import computes_with_path, path_of
from kbqa.forms.tree import Chain, Form, Literal, Relation

_UNQUOTED_VALUE = re.compile(r'[^\s()"<>^]+')


def literal_token(literal: Literal) -> str:
    """A value as it is written in a form."""
    datatype = f"<{literal.datatype}>" if re.search("[()]", literal.datatype) else literal.datatype
    if datatype and _UNQUOTED_VALUE.fullmatch(literal.text):
        return f"{literal.text}^^{datatype}"
    suffix = f"^^{datatype}" if datatype else f"@{literal.language}" if literal.language else ""
    return json.dumps(literal.text, ensure_ascii=False) + suffix


def relation_tokens(relation: Relation) -> tuple[str, ...]:
    """A step as it is written in a form: `r`, `( R r )`, or either in `( PLUS ... )`."""
    if relation.repeats:
        return ("(", "PLUS", *relation_tokens(relation._replace(repeats=False)), ")")
    return ("(", "R", relation.id, ")") if relation.reverse else (relation.id,)


def _chain_tokens(chain: Chain) -> tuple[str, ...]:
    if len(chain) == 1:
        return relation_tokens(chain[0])
    return ("(", "JOIN", *relation_tokens(chain[0]), *_chain_tokens(chain[1:]), ")")


def _measure_tokens(measure: Form) -> tuple[str, ...]:
    chain = path_of(measure)
    return _chain_tokens(chain) if chain else to_tokens(measure)


def _listed(measures: Iterable[Form]) -> Iterator[str]:
    return (token for measure in measures for token in _measure_tokens(measure))


def _other_tokens(form: tree.Compared) -> tuple[str, ...]:
    """`ITS` is left out where no set could be meant."""
    tokens = _measure_tokens(form.other)
    is_one_relation = bool(path_of(form.other)) and len(tokens) == 1
    is_plain = (is_one_relation and form.test != "eq") or computes_with_path(form.other)
    return tokens if is_plain else ("(", "ITS", *tokens, ")")


def to_tokens(form: Form) -> tuple[str, ...]:
    """The form as a decoder writes it: parentheses, operators, names and values."""
    match form:
        case tree.Class() | tree.Entity():
            return (form.id,)
        case tree.Join(relation, operand):
            return ("(", "JOIN", *relation_tokens(relation), *to_tokens(operand), ")")
        case tree.And(left, right):
            return ("(", "AND", *to_tokens(left), *to_tokens(right), ")")
        case tree.Count() | tree.Or() | tree.Minus() | tree.Row() | tree.Ask():
            inner = (token for child in form.children() for token in to_tokens(child))
            return ("(", form.operator, *inner, ")")
        case tree.Superlative(_, operand, chain) | tree.Aggregate(_, operand, chain):
            return ("(", form.operator, *to_tokens(operand), *_chain_tokens(chain), ")")
        case (
            tree.Comparison(_, chain, bound)
            | tree.Versus(_, chain, bound)
            | tree.TextTest(_, chain, bound)
            | tree.PeriodTest(_, chain, bound)
        ):
            return ("(", form.operator, *_chain_tokens(chain), *to_tokens(bound), ")")
        case tree.During(operand, relation, when):
            return ("(", "TC", *to_tokens(operand), *relation_tokens(relation), when, ")")
        case Literal():
            return (literal_token(form),)
        case tree.It():
            return ("IT",)
        case tree.DateTest(operator, chain, when):
            return ("(", operator, *_chain_tokens(chain), when, ")")
        case tree.Having(operand, test, measure, bound):
            condition = ("(", test, *_measure_tokens(measure), *to_tokens(bound), ")")
            return ("(", "HAVING", *to_tokens(operand), *condition, ")")
        case tree.Compared(operand, test, measure):
            condition = ("(", test, *_measure_tokens(measure), *_other_tokens(form), ")")
            return ("(", "HAVING", *to_tokens(operand), *condition, ")")
        case tree.Extremes() | tree.Ordered() | tree.Table() | tree.Summary():
            measures = _listed(form.held(form.measure_fields))
            return ("(", form.operator, *to_tokens(form.operand), *measures, ")")
        case tree.First(count, ordered) | tree.Nth(count, ordered):
            return ("(", form.operator, str(count), *to_tokens(ordered), ")")
        case tree.Calculation("TODAY"):
            return ("TODAY",)
        case tree.Calculation("SHIFT" | "ROUND", (value, Literal(count)), unit):
            return ("(", form.operator, *_measure_tokens(value), count, *filter(None, [unit]), ")")
        case tree.Calculation(function, operands):
            return ("(", function, *_listed(operands), ")")
        case tree.Group(operand, keys, values):
            by = ("(", "BY", *_listed(keys), ")")
            return ("(", "GROUP", *to_tokens(operand), *by, *_listed(values), ")")
        case tree.Per(keys, ranking):
            return ("(", "PER", "(", "BY", *_listed(keys), ")", *to_tokens(ranking), ")")
        case tree.Operator():
            held = (getattr(form, name) for name in form.arguments)
            each = (_chain_tokens(a) if isinstance(a, tuple) else to_tokens(a) for a in held)
            return ("(", form.operator, *(token for tokens in each for token in tokens), ")")
        case _:
            assert_never(form)


def to_text(form: Form, spell: Callable[[str], str] = str) -> str:
    """The S-expression that `parse` reads back as this form. `spell` may respell each token."""
    pieces, previous = [], "("
    for token in to_tokens(form):
        pieces.append(spell(token) if previous == "(" or token == ")" else f" {spell(token)}")
        previous = token
    return "".join(pieces)

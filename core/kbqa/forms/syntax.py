"""Logical forms to and from their text."""

import json
import re
from dataclasses import dataclass
from typing import assert_never, cast

from kbqa.errors import FormError, suggest
from kbqa.forms import tree
from kbqa.forms.literals import DATE_TYPES, NUMBER_TYPES, XSD, as_date, as_number
from kbqa.forms.quantities import clock_kind, read_clock
from kbqa.forms.tree import Chain, Form, Literal, Relation

MAX_DEPTH = 40
MAX_CHARACTERS = 20_000
"""The longest text that `parse` takes."""
# The SPARQL of a superlative holds its operand twice, so it doubles with each one.
MAX_SUPERLATIVES = 6

_ARGUMENTS = {"AND": 2, "JOIN": 2, "COUNT": 1, "TC": 3} | dict.fromkeys(tree.COMPARATORS, 2)
_OPERATORS = {name.lower(): name for name in (*_ARGUMENTS, *tree.EXTREMES, "R")}
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"[()]|(?:{_STRING}|<[^<>\s]*>|[^\s()\"])+|\"", re.DOTALL)
_QUOTED = re.compile(rf"({_STRING})(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^(.+))?", re.DOTALL)
_IRI_BODY = r'[^\x00-\x20<>"{}|^`\\]'
_IRI = re.compile(rf"<[A-Za-z][\w+.-]*:{_IRI_BODY}*>")
_NAME = re.compile(rf"{_IRI_BODY}+")
_UNQUOTED_VALUE = re.compile(r'[^\s()"<>^]+')
_MACHINE_ID = re.compile(r"[mg]\.\w+")
_BARE_CLASS = re.compile(r"[^:<]+\.[^:]+")


@dataclass(frozen=True, slots=True)
class _Node:
    """An atom, or an operator with its arguments."""

    text: str
    position: int
    arguments: "list[_Node] | None" = None

    def error(self, message: str) -> FormError:
        return FormError(f"character {self.position + 1}: {message}")


def parse(text: str) -> Form:
    """Parse an S-expression. Raises `FormError`, which names the place and the fault."""
    if len(text) > MAX_CHARACTERS:
        raise FormError(f"the form passes the limit of {MAX_CHARACTERS:,} characters.")
    root = _nest(text)
    if root.arguments is None:
        return _leaf(root, tree.Class)
    if root.text == "COUNT":
        form: Form = tree.Count(_set(*_arguments(root)))
    else:
        form = _set(root)
    if sum(isinstance(part, tree.Superlative) for part in tree.walk(form)) > MAX_SUPERLATIVES:
        raise root.error(f"the form passes the limit of {MAX_SUPERLATIVES} superlatives.")
    return form


def _nest(text: str) -> _Node:
    top: list[_Node] = []
    open_lists = [_Node("", 0, top)]
    matches = _TOKEN.finditer(text)
    for match in matches:
        node = _Node(match[0], match.start())
        if node.text == '"':
            raise node.error("this quotation mark is never closed.")
        if node.text == ")":
            if len(open_lists) == 1:
                raise node.error("this ')' closes nothing. Remove it.")
            open_lists.pop()
            continue
        siblings = cast(list[_Node], open_lists[-1].arguments)
        if node.text == "(":
            name = head[0] if (head := next(matches, None)) else ""
            if name.lower() not in _OPERATORS:
                raise node.error(f"no operator '{name}'. {suggest(name, _OPERATORS.values())}")
            if len(open_lists) > MAX_DEPTH:
                raise node.error(f"the form is nested past the limit of {MAX_DEPTH} levels.")
            node = _Node(_OPERATORS[name.lower()], node.position, [])
            open_lists.append(node)
        siblings.append(node)
    if len(open_lists) > 1:
        raise open_lists[-1].error("this '(' is never closed. Add a ')'.")
    if not top:
        raise FormError("the form is empty.")
    if len(top) > 1:
        raise top[1].error("text follows the end of the form. Check the parentheses.")
    return top[0]


def _arguments(node: _Node) -> list[_Node]:
    arguments, expected = node.arguments or [], _ARGUMENTS.get(node.text, 1)
    if len(arguments) != expected:
        raise node.error(f"{node.text} takes {expected} argument(s), not {len(arguments)}.")
    return arguments


def _set(node: _Node) -> Form:
    if node.arguments is None:
        leaf = _leaf(node, tree.Class)
        if isinstance(leaf, Literal):
            raise node.error(f"a set is needed here, not the value {node.text}. Use JOIN.")
        return leaf
    if node.text in tree.EXTREMES:
        if len(node.arguments) < 2:
            raise node.error(f"{node.text} takes a set and at least one relation.")
        operand, *steps = node.arguments
        return tree.Superlative(node.text, _set(operand), sum(map(_chain, steps), ()))
    if node.text in tree.COMPARATORS:
        chain, value = _arguments(node)
        return tree.Comparison(node.text, _chain(chain), _ordered_value(value))
    match node.text, _arguments(node):
        case "AND", [left, right]:
            return _conjunction(_set(left), _set(right))
        case "JOIN", [chain, operand]:
            form = _leaf(operand, tree.Entity) if operand.arguments is None else _set(operand)
            for relation in reversed(_chain(chain)):
                form = tree.Join(relation, form)
            return form
        case "TC", [operand, step, when]:
            return tree.During(_set(operand), _relation(step), _year(when))
        case "COUNT", _:
            raise node.error("COUNT can only be the outermost operator.")
    raise node.error("a set is needed here, not a relation. Use (JOIN relation set).")


def _conjunction(left: Form, right: Form) -> Form:
    """Some WebQSP files spell TC as `(AND (JOIN class.time_macro year) set)`."""
    for macro, other in ((left, right), (right, left)):
        if isinstance(macro, tree.Join) and isinstance(macro.operand, Literal):
            name, year = macro.relation.id, macro.operand.text[:4]
            if name.endswith(".time_macro") and year.isdigit():
                return tree.During(other, Relation(name.replace(".time_macro", ".from")), year)
    return tree.And(left, right)


def _chain(node: _Node) -> Chain:
    if node.arguments is not None and node.text == "JOIN":
        return sum(map(_chain, _arguments(node)), ())
    if node.arguments is not None and node.text == "R":
        return tuple(step.flipped() for step in reversed(_chain(*_arguments(node))))
    if node.arguments is not None:
        raise node.error(f"a relation is needed here, not ({node.text} ...).")
    leaf = _leaf(node, tree.Class)
    if not isinstance(leaf, tree.Class):
        raise node.error(f"a relation is needed here, not {node.text}.")
    return (Relation(leaf.id),)


def _relation(node: _Node) -> Relation:
    first, *rest = _chain(node)
    if rest:
        raise node.error("one relation is needed here, not a chain.")
    return first


def _year(node: _Node) -> str:
    if node.text.upper() == "NOW":
        return "NOW"
    if match := re.fullmatch(r"(-?[0-9]{1,4})(\^\^.*)?", node.text):
        return match[1]
    raise node.error(f"TC needs a year or NOW, not {node.text}.")


def _ordered_value(node: _Node) -> Literal:
    value = _leaf(node, tree.Entity) if node.arguments is None else None
    if isinstance(value, Literal) and (
        as_number(value) is not None
        or as_date(value)
        or read_clock(value, clock_kind(value)) is not None
    ):
        return value
    raise node.error(
        f"a comparison needs a number, or a typed date, duration or time, not {node.text}."
    )


def _leaf(node: _Node, expected: type[tree.Class] | type[tree.Entity]) -> tree.Leaf:
    """An IRI alone does not say whether it names a class, so its place decides."""
    text = node.text
    if quoted := _QUOTED.fullmatch(text):
        try:
            value = json.loads(quoted[1], strict=False)
            value.encode()
        except ValueError:
            raise node.error(r"the string has a bad escape. Write a backslash as \\.") from None
        if quoted[3]:
            return _typed(node, value, quoted[3])
        return Literal(value, language=(quoted[2] or "").lower())
    if "^^" in text:
        return _typed(node, *text.rsplit("^^", 1))
    if as_number(Literal(text)) is not None:
        return Literal(text, XSD + ("integer" if text.lstrip("+-").isdigit() else "float"))
    if not (_IRI.fullmatch(text) or _NAME.fullmatch(text)) or not text.isprintable():
        raise node.error(f'{text} is not a name. Write prefix:name, <full-iri> or a "string".')
    if _MACHINE_ID.fullmatch(text):
        return tree.Entity(text)
    return tree.Class(text) if _BARE_CLASS.fullmatch(text) else expected(text)


def _typed(node: _Node, value: str, datatype: str) -> Literal:
    datatype = re.sub("^xsd:", XSD, datatype.removeprefix("<").removesuffix(">"))
    if not _IRI.fullmatch(f"<{datatype}>"):
        raise node.error(f"'{datatype}' is not a datatype. Write an IRI, or xsd:integer.")
    datatype = DATE_TYPES[3] if datatype == XSD + "dateTimeStamp" else datatype
    literal = Literal(value, "" if datatype == XSD + "string" else datatype)
    if (datatype in NUMBER_TYPES and as_number(literal) is None) or (
        datatype in DATE_TYPES and as_date(literal) is None
    ):
        raise node.error(f"'{value}' is not a valid {datatype.removeprefix(XSD)}.")
    return literal


def literal_token(literal: Literal) -> str:
    """A value as it is written in a form."""
    datatype = f"<{literal.datatype}>" if re.search("[()]", literal.datatype) else literal.datatype
    if datatype and _UNQUOTED_VALUE.fullmatch(literal.text):
        return f"{literal.text}^^{datatype}"
    suffix = f"^^{datatype}" if datatype else f"@{literal.language}" if literal.language else ""
    return json.dumps(literal.text, ensure_ascii=False) + suffix


def relation_tokens(relation: Relation) -> tuple[str, ...]:
    """A step as it is written in a form: `r`, or `( R r )`."""
    return ("(", "R", relation.id, ")") if relation.reverse else (relation.id,)


def _chain_tokens(chain: Chain) -> tuple[str, ...]:
    if len(chain) == 1:
        return relation_tokens(chain[0])
    return ("(", "JOIN", *relation_tokens(chain[0]), *_chain_tokens(chain[1:]), ")")


def to_tokens(form: Form) -> tuple[str, ...]:
    """The form as a decoder writes it: parentheses, operators, names and values."""
    match form:
        case tree.Class() | tree.Entity():
            return (form.id,)
        case tree.Join(relation, operand):
            return ("(", "JOIN", *relation_tokens(relation), *to_tokens(operand), ")")
        case tree.And(left, right):
            return ("(", "AND", *to_tokens(left), *to_tokens(right), ")")
        case tree.Count(operand):
            return ("(", "COUNT", *to_tokens(operand), ")")
        case tree.Superlative(operator, operand, chain):
            return ("(", operator, *to_tokens(operand), *_chain_tokens(chain), ")")
        case tree.Comparison(operator, chain, value):
            return ("(", operator, *_chain_tokens(chain), literal_token(value), ")")
        case tree.During(operand, relation, when):
            return ("(", "TC", *to_tokens(operand), *relation_tokens(relation), when, ")")
        case Literal():
            return (literal_token(form),)
        case _:
            assert_never(form)


def to_text(form: Form) -> str:
    """The S-expression that `parse` reads back as this form."""
    pieces, previous = [], "("
    for token in to_tokens(form):
        pieces.append(token if previous == "(" or token == ")" else f" {token}")
        previous = token
    return "".join(pieces)

"""Splits the text of a form into nested lists, and reads the names and values in them."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

from kbqa.errors import FormError, suggest
from kbqa.forms import tree
from kbqa.forms.literals import DATE_TYPES, NUMBER_TYPES, XSD, as_date, as_number
from kbqa.forms.tree import Literal

MAX_DEPTH = 40

_STRING = r'"(?:[^"\\]|\\.)*"'
# As in an answer: without angle brackets, and perhaps with a pair of parentheses in it.
_BARE_IRI = r'[A-Za-z][\w+.-]*://(?:[^\s()"]|\([^\s()"]*\))+'
_TOKEN = re.compile(rf"[()]|{_BARE_IRI}|(?:{_STRING}|<[^<>\s]*>|[^\s()\"])+|\"", re.DOTALL)
_QUOTED = re.compile(rf"({_STRING})(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^(.+))?", re.DOTALL)
_IRI_BODY = r'[^\x00-\x20<>"{}|^`\\]'
_IRI = re.compile(rf"<[A-Za-z][\w+.-]*:{_IRI_BODY}*>")
_NAME = re.compile(rf"{_IRI_BODY}+")
_BARE_DATE = re.compile(r"-?[0-9]{4}-[0-9]{2}(-[0-9]{2}(T[0-9][0-9:.Z+-]*)?)?")
_MACHINE_ID = re.compile(r"[mg]\.\w+")
_BARE_CLASS = re.compile(r"[^:<]+\.[^:]+")


@dataclass(frozen=True, slots=True)
class Item:
    """An atom, or an operator with its arguments."""

    text: str
    position: int
    arguments: "list[Item] | None" = None

    def error(self, message: str) -> FormError:
        return FormError(f"character {self.position + 1}: {message}")


def nest(text: str, operators: Iterable[str], further: Callable[[], Iterable[str]]) -> Item:
    """`further` operators are looked for only if the text has one that is not among the first."""
    known = {name.lower(): name for name in operators}
    top: list[Item] = []
    open_lists = [Item("", 0, top)]
    matches = _TOKEN.finditer(text)
    for match in matches:
        node = Item(match[0], match.start())
        if node.text == '"':
            raise node.error("this quotation mark is never closed.")
        if node.text == ")":
            if len(open_lists) == 1:
                raise node.error("this ')' closes nothing. Remove it.")
            open_lists.pop()
            continue
        siblings = cast(list[Item], open_lists[-1].arguments)
        if node.text == "(":
            name = head[0] if (head := next(matches, None)) else ""
            if name.lower() not in known:
                known |= {other.lower(): other for other in further()}
            if name.lower() not in known:
                raise node.error(f"no operator '{name}'. {suggest(name, known.values())}")
            if len(open_lists) > MAX_DEPTH:
                raise node.error(f"the form is nested past the limit of {MAX_DEPTH} levels.")
            node = Item(known[name.lower()], node.position, [])
            open_lists.append(node)
        siblings.append(node)
    if len(open_lists) > 1:
        raise open_lists[-1].error("this '(' is never closed. Add a ')'.")
    if not top:
        raise FormError("the form is empty.")
    if len(top) > 1:
        raise top[1].error("text follows the end of the form. Check the parentheses.")
    return top[0]


def leaf(node: Item, expected: type[tree.Class] | type[tree.Entity]) -> tree.Leaf:
    """An IRI alone does not say whether it names a class, so its place decides."""
    text = f"<{node.text}>" if re.fullmatch(_BARE_IRI, node.text) else node.text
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
    if date := _BARE_DATE.fullmatch(text):
        return _typed(node, text, DATE_TYPES[1 + bool(date[1]) + bool(date[2])])
    if not (_IRI.fullmatch(text) or _NAME.fullmatch(text)) or not text.isprintable():
        raise node.error(f'{text} is not a name. Write prefix:name, <full-iri> or a "string".')
    if _MACHINE_ID.fullmatch(text):
        return tree.Entity(text)
    return tree.Class(text) if _BARE_CLASS.fullmatch(text) else expected(text)


def _typed(node: Item, value: str, datatype: str) -> Literal:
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

"""The things and values that a form names, how it uses each, and the form with others for them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Literal as OneOf
from typing import NamedTuple

from kbqa import forms
from kbqa.forms import Entity, Form, Literal
from kbqa.forms.literals import DATE_TYPES, INTEGER_TYPES, NUMBER_TYPES, XSD, as_number

Kind = OneOf["thing", "text", "number", "date"]


class Constant(NamedTuple):
    kind: Kind
    text: str
    """An id, a string, a number without needless zeros, or an ISO date."""

    @classmethod
    def of_number(cls, number: Decimal) -> "Constant":
        digits = f"{number:f}"
        return cls("number", digits.rstrip("0").rstrip(".") if "." in digits else digits)


class Use(NamedTuple):
    constant: Constant
    part: Form
    """The entity or literal; or the node that has the constant as a field, as `FIRST` has."""
    holder: Form | None
    """The nearest node that does something with it, so no `AND` or `OR`."""

    @property
    def subject(self) -> tuple[str, ...]:
        """What the constant is compared with. Equal for the two ends of a range."""
        if isinstance(self.holder, forms.Having):
            measure = self.holder.measure
            return (*forms.functions_of(measure), *(s.id for s in forms.relations_of(measure)))
        if self.holder is None:
            return ()
        return tuple(step.id for step in self.holder.steps()) or (self.holder.function or "",)


def constant_in(part: Form) -> Constant | None:
    """The one that this node itself has."""
    if isinstance(part, Entity):
        return Constant("thing", part.id)
    if isinstance(part, forms.First | forms.Nth):
        return Constant("number", str(part.count if isinstance(part, forms.First) else part.place))
    if isinstance(part, forms.DateTest | forms.During):
        return Constant("date", part.when) if part.when != "NOW" else None
    if not isinstance(part, Literal):
        return None
    if part.datatype in NUMBER_TYPES and as_number(part) is not None:
        return Constant.of_number(Decimal(part.text))
    if part.datatype in DATE_TYPES:
        return Constant("date", part.text)
    return Constant("text", part.text) if part.datatype in ("", f"{XSD}string") else None


def uses_in(form: Form, holder: Form | None = None) -> Iterator[Use]:
    if constant := constant_in(form):
        yield Use(constant, form, holder if isinstance(form, Entity | Literal) else form)
    for child in form.children():
        yield from uses_in(child, holder if isinstance(form, forms.And | forms.Or) else form)


def substituted(form: Form, changes: Mapping[Constant, str]) -> Form:
    """The form with a new text for each of these constants, wherever it stands."""

    def change(part: Form) -> Form:
        constant = constant_in(part)
        if constant is None or constant not in changes:
            return part
        text = changes[constant]
        if isinstance(part, forms.First):
            return replace(part, count=int(text))
        if isinstance(part, forms.Nth):
            return replace(part, place=int(text))
        if isinstance(part, forms.DateTest | forms.During):
            return replace(part, when=text)
        if isinstance(part, Literal):
            is_no_longer_whole = part.datatype in INTEGER_TYPES and "." in text
            return forms.parse(text) if is_no_longer_whole else replace(part, text=text)
        return Entity(text)

    return forms.transform(form, change)

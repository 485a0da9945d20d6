"""The lines of schema.yaml: a class, a relation, or one of the owner's terms."""

import re
import typing
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from kbqa import forms
from kbqa.config.options import Settings
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa.forms.arguments import FUNCTIONS, SCALARS

__all__ = ["RelationEntry"]

_COMPUTED = re.compile(rf"\s*\(\s*({'|'.join((*SCALARS, *FUNCTIONS))})\b", re.IGNORECASE)


def _listed(words: Any) -> Any:
    return () if words is None else (words,) if isinstance(words, str) else words


Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]


class _Entry(Settings):
    label: str = ""
    also: Words = ()
    description: str = ""
    hidden: bool = False
    guessed: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()


class ClassEntry(_Entry):
    derived: bool = False


class RelationEntry(_Entry):
    """A line under `relations`."""

    domain: str | None = None
    range: str | None = None
    value: typing.Literal["", "integer", "float", "date", "duration", "time", "boolean", "text"] = (
        ""
    )
    units: Words = ()
    uses: tuple[tuple[str | None, str | None], ...] = ()
    cardinality: typing.Literal["", "one-to-one", "one-to-many", "many-to-one", "many-to-many"] = ""
    inverse: str | None = None
    symmetric: bool = False
    values: dict[str, Words] = Field({})


class TermEntry(Settings):
    """A measure has `is`, a set has `where`, and `form` may say either."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    also: Words = ()
    description: str = ""
    of: str = ""
    expression: Text = Field("", alias="is")
    where: str = ""
    form: str = ""
    units: Words = ()
    total: bool | None = None
    guessed: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _is_whole(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise ValueError(f"write a term as {{of: 'db:table', is: {given}}}.")
        if isinstance(given, dict) and any(re.search(r"[()'\s]", str(key)) for key in given):
            raise ValueError("a comma has cut the definition short. Put it in double quotes.")
        return given

    @model_validator(mode="after")
    def _has_one_definition(self) -> Self:
        if sum(map(bool, (self.expression, self.where, self.form))) != 1:
            raise ValueError("give one of `is` for a measure, `where` for a set, or `form`.")
        if not (self.of or self.form):
            raise ValueError("add `of`, the class whose columns it is about.")
        return self

    @property
    def defining_key(self) -> str:
        return "form" if self.form else "where" if self.where else "is"

    @cached_property
    def parsed_form(self) -> Form:
        """Raises `FormError` if it is neither a set nor a measure."""
        if self.is_measure and not self.of:
            raise FormError("a measure needs `of`, the class that it is worked out for.")
        form = forms.parse_measure(self.form) if self.is_measure else forms.parse(self.form)
        if forms.is_table(form) or isinstance(form, forms.Ask | forms.Literal):
            raise FormError("a term is a set of things, or a measure of each.")
        return form

    @property
    def is_measure(self) -> bool:
        return bool(self.expression) or bool(_COMPUTED.match(self.form))

"""Adds (WITHOUT X path) to kbqa's forms."""

from kbqa.forms import Chain, Count, Form, Having, It, Literal, Operator, follow
from kbqa.forms.literals import XSD
from kbqa.hooks import hookimpl


class Without(Operator):
    """The members of a set that have no value along a path."""

    members: Form
    path: Chain

    operator = "WITHOUT"
    reading = "{members} with no {path}"

    def lowered(self) -> Form:
        values = Count(follow(It(), self.path))
        return Having(self.members, "eq", values, Literal("0", XSD + "integer"))


@hookimpl
def kbqa_operators() -> list[type[Operator]]:
    return [Without]

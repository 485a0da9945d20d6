"""Arithmetic, shares and the functions of dates."""

from collections.abc import Callable
from functools import partial

from kbqa.forms.dates import computed_date
from kbqa.forms.traversal import is_open, walk
from kbqa.forms.tree import Calculation, Class, Count, Form, Literal
from kbqa.reading.conditions import Conditions, conditions_of
from kbqa.reading.relative_dates import PARTS, relative_date, span
from kbqa.reading.said import BARE, ONE, THE, Said, Style, open_ended, plain
from kbqa.reading.speaker import About, Speaker
from kbqa.reading.subjects import Subject

_INFIX = {
    "ADD": "plus",
    "SUB": "minus",
    "MUL": "times",
    "DIV": "divided by",
    "PERCENT": "as a percentage of",
}
_SPANS = {"DAYS": "days", "YEARS": "whole years"}


def is_infix(form: Form) -> bool:
    """Whether its reading starts with an operand."""
    return isinstance(form, Calculation) and form.operator in (*_INFIX, "ROUND", "ELSE")


class Calculations(Speaker):
    """An operand that is itself arithmetic stands in parentheses, so no precedence is needed."""

    def calculation(self, form: Calculation, style: Style, it: Subject) -> Said:
        """Only where it stands alone, in style THE, may a comma close its first operand."""
        if words := relative_date(form, self.glossary.now):
            return plain(words)
        if share := self._share(form, style, it):
            return share
        if form.operator == "MUL" and isinstance(form.operands[1], Literal):
            form = Calculation("MUL", form.operands[::-1])
        operand = partial(self.phrase, style=ONE, it=it)
        said = self._calculated(form, operand, "the ", has_commas=style == THE)
        is_relative = Calculation("TODAY") in walk(form)
        date = computed_date(form, self.glossary.now) if is_relative else None
        return plain(f"{said.text} ({date.text})") if date else said

    def calculated_quantity(self, form: Calculation, subject: Subject) -> Said:
        def operand(part: Form) -> Said:
            said = self.quantity(part, subject)
            return said.after("the ") if said.text.startswith("overall ") else said

        said = self._own_share(form, subject) or self._calculated(form, operand, "")
        return said.without("the ")

    def _calculated(
        self,
        form: Calculation,
        operand: Callable[[Form], Said],
        article: str,
        *,
        has_commas: bool = False,
    ) -> Said:
        function, operands = form.operator, form.operands
        said = [operand(each) for each in operands]
        inner = [
            plain(f"({words.text})") if is_infix(each) else words
            for each, words in zip(operands, said, strict=True)
        ]
        if function == "ROUND":
            places = f"rounded to {said[1].text} decimal place{'s' * (said[1].text != '1')}"
            start = f"{said[0].text}," if has_commas else inner[0].closed
            return plain(f"{start} {places}")
        if function == "ELSE":
            return plain(f"{inner[0].closed} (or {said[1].text} if there is none)")
        if function in _INFIX:
            left = inner[0]
            start = f"{left.text}," if has_commas and not left.is_closed else left.closed
            return inner[1].after(f"{start} {_INFIX[function]} ")
        if function in _SPANS:
            between = f"from {inner[0].closed} to {inner[1].text}"
            said_span = open_ended(f"{article}number of {_SPANS[function]} {between}")
            return said_span._replace(is_flat=inner[1].is_closed)
        if function == "SHIFT":
            length, is_past = span(form)
            return inner[0].after(f"{article}date {length} {'before' if is_past else 'after'} ")
        if function == "ABS":
            return open_ended(f"{article}absolute value of {inner[0].text}")
        return inner[0].after(f"{article}{PARTS[function]} of ")

    def _narrowing(self, form: Calculation) -> tuple[Form, Conditions] | None:
        """For the share of a set that meets further conditions: the set, and those."""
        match form:
            case Calculation("PERCENT", (Count(part), Count(whole))):
                have, given = conditions_of(part), conditions_of(whole)
                further = Conditions(
                    tuple(p for p in have.required if not self.simplifier.entails(whole, p)),
                    tuple(p for p in have.excluded if p not in given.excluded),
                    tuple(p for p in have.filters if p not in given.filters),
                )
                if further.size and self.simplifier.entails(part, whole):
                    return whole, further
        return None

    def _share(self, form: Calculation, style: Style, it: Subject) -> Said | None:
        if not (found := self._narrowing(form)):
            return None
        whole, further = found
        about = About(self.subjects.of(whole, it), True, it)
        clauses = self.clauses(further, about, is_brief=False).text
        if isinstance(whole, Class):
            return open_ended(f"the percentage of {self.phrase(whole, BARE, it).text} {clauses}")
        among = self.phrase(whole, THE, it).text
        if style == THE:
            return open_ended(f"among {among}, the percentage {clauses}")
        return open_ended(f"the percentage, among ({among}), of those {clauses}")

    def _own_share(self, form: Calculation, subject: Subject) -> Said | None:
        found = self._narrowing(form)
        if not found or not (whole := self.own(found[0], BARE, subject)):
            return None
        if any(is_open(part) for parts in found[1] for part in parts):
            return None
        about = About(self.subjects.of(found[0], subject), True, subject)
        clauses = self.clauses(found[1], about, is_brief=False).text
        return open_ended(f"percentage of {whole.closed} {clauses}")

"""Arithmetic, shares and the functions of dates."""

import re
from collections.abc import Callable

from kbqa.forms.dates import computed_date
from kbqa.forms.traversal import follow, group_of, is_open, path_of, walk
from kbqa.forms.tree import (
    Aggregate,
    Calculation,
    Class,
    Count,
    Entity,
    Form,
    It,
    Join,
    Literal,
    Summary,
)
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import Conditions, Scalar, conditions_of, measure_of
from kbqa.reading.english import Word
from kbqa.reading.relative_dates import PARTS, period_word, relative_date, span
from kbqa.reading.said import BARE, ONE, THE, Said, Style, open_ended, plain
from kbqa.reading.speaker import About, Speaker

_INFIX = {
    "ADD": "plus",
    "SUB": "minus",
    "MUL": "times",
    "DIV": "divided by",
    "PERCENT": "as a percentage of",
}
_SHARES = {"PERCENT": "percentage", "DIV": "fraction"}
_SPANS = {"DAYS": "days", "YEARS": "whole years"}


def is_infix(form: Form) -> bool:
    """Whether its reading starts with an operand."""
    is_listed = isinstance(form, Calculation) and form.operator in (*_INFIX, "ROUND", "ELSE")
    return is_listed and not _is_total_or_zero(form)


def _is_total_or_zero(form: Form) -> bool:
    match form:
        case Calculation("ELSE", (Aggregate("SUM") | Summary("SUM"), Literal("0"))):
            return True
    return False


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

        def operand(part: Form) -> Said:
            first = form.operands[0]
            if value := self._looked_up(part):
                return self.phrase(value, THE, it)
            if part != first and isinstance(part, Scalar) and isinstance(first, Scalar):
                return self.of_the_same(part, first, it) or self.phrase(part, ONE, it)
            return self.phrase(part, ONE, it)

        said = self._calculated(form, operand, "the ", has_commas=style == THE)
        is_relative = Calculation("TODAY") in walk(form)
        date = computed_date(form, self.glossary.now) if is_relative else None
        return plain(f"{said.text} ({date.text})") if date else said

    def _looked_up(self, operand: Form) -> Form | None:
        """Arithmetic takes one thing's value as a MAX, though nothing is compared."""
        if not isinstance(operand, Aggregate) or operand.operator != "MAX":
            return None
        if group_of(operand.operand) or not all(map(self.facts.is_to_one, operand.chain)):
            return None
        is_one = not self.facts.may_be_several(operand.operand)
        return follow(operand.operand, operand.chain) if is_one else None

    def of_the_same(self, scalar: Scalar, first: Scalar, it: Subject) -> Said | None:
        """As in "their number", after a total of the same things."""
        if scalar.operand != first.operand or isinstance(first.operand, Class | Entity | It):
            return None
        if group_of(first.operand):
            return None
        if isinstance(scalar, Count):
            return plain("their number")
        return plain(f"their {self.statistic(scalar, self.subjects.of(first.operand, it))}")

    def calculated_quantity(self, form: Calculation, subject: Subject) -> Said:
        def operand(part: Form) -> Said:
            said = self.quantity(part, subject)
            return said.after("the ") if said.text.startswith("overall ") else said

        if period := self.period_noun(form, subject, is_key=False):
            return plain(period.one)
        said = self._own_share(form, subject) or self._choice(form, subject)
        return (said or self._calculated(form, operand, "")).without("the ")

    def _choice(self, form: Form, subject: Subject) -> Said | None:
        """As SQL's CASE is written: "height if it is one whose age is 9, and weight if not"."""
        if not (isinstance(form, Calculation) and form.operator == "ELSE"):
            return None
        first, second = (self._branch(each, subject) for each in form.operands)
        if not first:
            return None
        test = self.clauses(first[1], About(subject, False, subject)).text
        start = f"{self.quantity(first[0], subject).closed} if it is one {test}"
        if second and second[1].size == 1:
            opposites = (conditions_of(each) for each in second[1].excluded)
            own = map(Class, subject.classes)
            if first[1] == next(opposites, Conditions()).without(*own):
                return open_ended(f"{start}, and {self.quantity(second[0], subject).closed} if not")
        return open_ended(f"{start}, or else {self.quantity(form.operands[1], subject).text}")

    def _branch(self, form: Form, subject: Subject) -> tuple[Form, Conditions] | None:
        """The member's one value, and the conditions on which it counts."""
        if not isinstance(form, Aggregate | Summary) or form.operator != "MAX" or subject.is_group:
            return None
        hook, value = self.simplifier.hook(form.operand), measure_of(form)
        chain = path_of(value)
        is_one = isinstance(value, Literal) or (chain and all(map(self.facts.is_to_one, chain)))
        is_own = hook and hook.conditions.size and not hook.chain
        return (value, hook.conditions) if hook and is_own and is_one else None

    def period_noun(self, form: Form, subject: Subject, *, is_key: bool = True) -> Word | None:
        """As in "order month". A key is just "month" if the things have only one date."""
        if not (isinstance(form, Calculation) and (part := PARTS.get(form.operator))):
            return None
        chain, classes = path_of(form.operands[0]), subject.classes
        label = self.subjects.attribute(chain, subject)
        if not label or not classes:
            return None
        if is_key and [(step,) for step in self.glossary.dates_of(classes)] == [chain]:
            noun = period_word(part)
        elif label.written.endswith(" date"):
            noun = period_word(part).around(label.written.removesuffix("date"))
        else:
            return None
        return None if self.glossary.is_taken(noun.one, classes) else noun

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
        if _is_total_or_zero(form) and (
            total := re.match(r".*?(?= (of the|across) )", said[0].text)
        ):
            return said[0].without(total[0]).after(f"{total[0]} (or 0)")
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

    def further_conditions(self, part: Form, whole: Form) -> Conditions | None:
        """What narrows a set to a part of it."""
        given = conditions_of(whole)
        have = conditions_of(part).less(given)
        new = (each for each in have.required if not self.simplifier.entails(whole, each))
        further = have._replace(required=tuple(self._further(each, given) for each in new))
        return further if further.size and self.simplifier.entails(part, whole) else None

    def _further(self, part: Form, given: Conditions) -> Form:
        """Of an order's one customer, what has been said need not be said again."""
        if not (isinstance(part, Join) and self.facts.is_to_one(part.relation)):
            return part
        known = (p for p in given.required if isinstance(p, Join) and p.relation == part.relation)
        rest = next((self.further_conditions(part.operand, each.operand) for each in known), None)
        things = rest and self.simplifier.with_class(rest, (part.relation.flipped(),))
        return Join(part.relation, things) if things else part

    def is_share(self, form: Calculation) -> bool:
        return bool(self._as_share(form, Subject()))

    def _as_share(self, form: Calculation, it: Subject) -> tuple[Form, str] | None:
        """For the share of a set that meets further conditions: the set, and their clauses."""
        match form:
            case Calculation("PERCENT" | "DIV", (Count(part), Count(whole))) if not group_of(whole):
                further = self.further_conditions(part, whole)
                if further and not any(is_open(each) for kind in further for each in kind):
                    about = About(self.subjects.of(whole, it), True, it)
                    return whole, self.clauses(further, about, is_brief=False).text
        return None

    def _share(self, form: Calculation, style: Style, it: Subject) -> Said | None:
        if not (found := self._as_share(form, it)):
            return None
        (whole, clauses), share = found, _SHARES[form.operator]
        if isinstance(whole, Class):
            return open_ended(f"the {share} of {self.phrase(whole, BARE, it).text} {clauses}")
        among = self.phrase(whole, THE, it)
        if style == THE:
            return open_ended(f"among {among.text}, the {share} {clauses}")
        return open_ended(f"the {share} of {among.closed} {clauses}")

    def _own_share(self, form: Calculation, subject: Subject) -> Said | None:
        found = self._as_share(form, subject)
        if not found or not (whole := self.own(found[0], BARE, subject)):
            return None
        return open_ended(f"{_SHARES[form.operator]} of {whole.closed} {found[1]}")

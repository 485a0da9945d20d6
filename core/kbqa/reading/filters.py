"""Tests of a measure: "with at least 2 books", "whose total price is more than 9"."""

from kbqa.forms import tree
from kbqa.forms.literals import NUMBER_TYPES, as_number
from kbqa.forms.traversal import follow, is_open, path_of
from kbqa.forms.tree import Count, Form, Having, It, Join, Literal
from kbqa.reading import degrees
from kbqa.reading.conditions import (
    Filter,
    Plain,
    Scalar,
)
from kbqa.reading.links import Clause, Links, having, that_is
from kbqa.reading.said import NO, ONE, Style, joined, plain
from kbqa.reading.speaker import About

_IN_PERIOD = {"YEAR": "in the year ", "WEEKDAY": "on a ", "MONTHNAME": "in the month of "}


def excludes_none(test: Having) -> bool:
    """Whether a member fails the test if its measure has nothing to count or to sum up."""
    if not isinstance(test.measure, Count):
        return isinstance(test.measure, Scalar)
    bound = as_number(test.bound) if isinstance(test.bound, Literal) else None
    if bound is None or test.test in ("lt", "le"):
        return False
    return bound >= 0 if test.test == "gt" else bound > 0


class Filters(Links):
    """Reads HAVING and TC."""

    def filters(self, filters: tuple[Filter, ...], about: About) -> list[Clause]:
        match filters:
            case (Having(_, "ge", measure, low), Having(_, "le", other, high)) if measure == other:
                ends = [self.phrase(end, ONE, about.it) for end in (low, high)]
                start = f"whose {self.quantity(measure, about.subject).closed} is between "
                return [Clause(joined(ends, "and").after(start))]
        return [self._filter(each, about) for each in filters]

    def _filter(self, form: Filter, about: About) -> Clause:
        subject = about.subject
        if isinstance(form, tree.During):
            when = f"on {self.glossary.now}" if form.when == "NOW" else f"in {form.when}"
            source = self.quantity(follow(It(), (form.relation,)), subject).determined()
            return that_is(source.after(f"current {when} according to "), about)
        if isinstance(form, Having) and (clause := self._count_test(form, about)):
            return clause
        measure = form.measure
        test = degrees.comparison(form.test, self.subjects.of(measure, subject).kind)
        if isinstance(form, tree.Compared):
            article = ("their " if about.plural else "its ") if is_open(form.other) else "the "
            bound = self.quantity(form.other, subject).determined(article)
            test = test or "the same as "
        elif chain := path_of(measure):
            bound = self.bound(form.bound, chain[-1], about.it)
        else:
            bound = self.phrase(form.bound, ONE, about.it)
        match form:
            case Having(_, "eq", tree.Calculation(part, (date,)), Literal(text)) if (
                part in _IN_PERIOD and (text.isalpha() or part == "YEAR")
            ):
                measure, test, bound = date, _IN_PERIOD[part], plain(text)
        said = self.quantity(measure, subject)
        if measure.function in ("DAYS", "YEARS"):
            said = plain(said.listed)
        if not said.is_closed or said.text.startswith(("that ", "those ")):
            return Clause(bound.after(f"for which {said.determined().closed} is {test}"))
        return Clause(bound.after(f"whose {said.closed} is {test}"))

    def _count_test(self, form: Having, about: About) -> Clause | None:
        bound = form.bound
        if not (isinstance(bound, Literal) and bound.datatype in NUMBER_TYPES):
            return None
        style = Style(f"{degrees.COUNTS[form.test]}{bound.text} ", bound.text != "1")
        if (form.test, bound.text) in (("ge", "1"), ("gt", "0")):
            chain = path_of(form.measure.operand) if isinstance(form.measure, Count) else None
            is_value = chain and not chain[1:] and not chain[0].reverse
            style = ONE if is_value else Style("at least one ", plural=False)
        elif (form.test, bound.text) == ("eq", "0"):
            style = NO
        clause = self.counting(form.measure, style, about)
        has_one = about.subject.is_group and form.measure == Count(It())
        if clause and has_one and not about.subject.is_by_values and not excludes_none(form):
            return Clause(*(plain(f"{said.text} (but not none)") for said in clause if said))
        return clause

    def counting(self, measure: Form, style: Style, about: About) -> Clause | None:
        """As in "with at least 2 books", or "that are the start station of at least 2 trips"."""
        if counted := self.counted(measure, style, about.subject):
            return having(counted, about)
        if not isinstance(measure, Count):
            return None
        hook = None if about.subject.is_group else self.simplifier.hook(measure.operand)
        if hook and len(hook.chain) == 1 and (things := self.simplifier.with_class(*hook)):
            link = Join(hook.chain[0].flipped(), things)
            if self.takes_a_number(link, about):
                return self.link(link, about, style)
        if isinstance(measure.operand, Plain) and style != ONE:
            return having(self.phrase(measure.operand, style, about.subject), about)
        return None

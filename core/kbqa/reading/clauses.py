"""What is said after a noun: "with no order", "that work for Acme", "with at least 2 books"."""

from collections import defaultdict
from functools import reduce
from itertools import takewhile
from typing import NamedTuple

from kbqa.forms import tree
from kbqa.forms.literals import NUMBER_TYPES, as_number
from kbqa.forms.traversal import follow, path_of, walk
from kbqa.forms.tree import And, Class, Count, Entity, Form, Having, It, Join, Literal, Or
from kbqa.reading import degrees
from kbqa.reading.conditions import (
    Conditions,
    Filter,
    Plain,
    Scalar,
    choices_of,
    conditions_of,
    first_step,
    links_of,
)
from kbqa.reading.english import BE, HAVE
from kbqa.reading.labels import Label
from kbqa.reading.said import BARE, NO, ONE, THE, Said, Style, joined, open_ended, plain
from kbqa.reading.speaker import About
from kbqa.reading.traits import Traits

_IN_PERIOD = {"YEAR": "in the year ", "WEEKDAY": "on a ", "MONTHNAME": "in the month of "}


class Clause(NamedTuple):
    said: Said
    brief: Said | None = None
    """As it may stand right after its noun: "the books by Austen", "the people with a car"."""

    @property
    def is_with(self) -> bool:
        return bool(self.brief and self.brief.text.startswith("with "))


def _being(said: Said, about: About) -> Clause:
    return Clause(said.after(f"that {BE.by_number(about.plural)} "), said)


def _is(said: Said, about: About) -> Clause:
    return Clause(_being(said, about).said)


def _having(said: Said, about: About) -> Clause:
    return Clause(said.after(f"that {HAVE.by_number(about.plural)} "), said.after("with "))


def excludes_none(test: Having) -> bool:
    """Whether a member fails the test if its measure has nothing to count or to sum up."""
    if not isinstance(test.measure, Count):
        return isinstance(test.measure, Scalar)
    bound = as_number(test.bound) if isinstance(test.bound, Literal) else None
    if bound is None or test.test in ("lt", "le"):
        return False
    return bound >= 0 if test.test == "gt" else bound > 0


class Clauses(Traits):
    """Reads conditions."""

    def clauses(self, conditions: Conditions, about: About, *, is_brief: bool = True) -> Said:
        found = [self._clause(part, about) for part in self._gathered(conditions.required)]
        found += [self._filter(each, about) for each in conditions.filters]
        found += [self._exclusion(part, about) for part in conditions.excluded]
        # The longest comes last, where it needs no parentheses.
        found.sort(key=lambda c: int(c.is_with) if c.said.is_closed else len(c.said.text))
        briefs = int(is_brief) and max(len(list(takewhile(lambda c: c.is_with, found))), 1)
        said = [(n < briefs and c.brief) or c.said for n, c in enumerate(found)]
        if said[1:] and said[-1].closed == f"({said[-1].text})":
            said[-1] = plain(said[-1].closed)
        return joined(said, "and")

    def _gathered(self, parts: tuple[Form, ...]) -> list[Form]:
        """The tests of one relation together, as in "between 5 and 9", and the shortest first."""
        found = defaultdict[object, list[Form]](list)
        for part in parts:
            is_test = isinstance(part, tree.Comparison | tree.DateTest | tree.TextTest)
            found[first_step(part) if is_test else part].append(part)
        gathered = [reduce(And, tests) for tests in found.values()]
        return sorted(gathered, key=lambda part: len(list(walk(part))) > 2)

    def _clause(self, form: Form, about: About) -> Clause:
        if clause := self._comparative(form, about) or self._by(form, about):
            return clause
        if trait := self.trait_of(form):
            return Clause(self.trait(trait, about))
        if isinstance(form, Join):
            return self.link(form, about)
        if isinstance(form, Or) and self.subjects.is_condition(form):
            return Clause(self._either(form, about))
        if isinstance(form, Class):
            return _is(self.phrase(form, BARE if about.plural else ONE, about.it), about)
        if isinstance(form, Or | Entity | Literal | It | Scalar | tree.Calculation):
            return _is(self.phrase(form, ONE, about.it), about)
        return _is(self.phrase(form, THE, about.it).after("among "), about)

    def _either(self, form: Or, about: About) -> Said:
        choices = []
        for choice in choices_of(form):
            conditions = conditions_of(choice)
            said = self.clauses(conditions, about, is_brief=False)
            is_one = conditions.size == 1 or self.trait_of(choice)
            choices.append(said if is_one else plain(f"({said.text})"))
        return open_ended(joined(choices, "or").text)

    def _exclusion(self, form: Form, about: About) -> Clause:
        if (trait := self.trait_of(form)) and len(trait.tests) == 1:
            return Clause(self.trait(trait, about, is_negated=True))
        if isinstance(form, Join) and self._takes_a_number(form, about):
            return self.link(form, about, NO)
        if isinstance(form, Entity | Literal | It):
            said = self.phrase(form, THE, about.it)
            return Clause(_is(said.after("not "), about).said, said.after("other than "))
        conditions = conditions_of(form)
        if self.subjects.is_condition(form) or (
            conditions.size > 1 and conditions.required == (about.subject.head,)
        ):
            conditions = conditions.without(about.subject.head)
            those = self.clauses(conditions, about._replace(plural=True))
            said = Said(f"those {those.text}", f"those ({those.text})", is_flat=False)
        else:
            said = self.phrase(form, THE, about.it)
        return Clause(_is(said.after("not among "), about).said, said.after("other than "))

    def _takes_a_number(self, form: Join, about: About) -> bool:
        """Whether its clause has a noun that "no" or "at least 2" can stand before."""
        (chain, ends), it = links_of(form), about.it
        if self.is_any_value(form):
            return True
        end = ends[max(len(self.routes.leg(chain, about.subject.classes)), 1) - 1]
        if self.glossary.kind(form.relation) or not isinstance(end, Plain):
            return False
        return isinstance(self.subjects.of(end, it).head, Class)

    def link(self, form: Join, about: About, style: Style = ONE) -> Clause:
        """`style` is that of the things at its other end."""
        (chain, ends), subject, glossary = links_of(form), about.subject, self.glossary
        step, leg = form.relation, self.routes.leg(chain, subject.classes)
        if self.is_any_value(form) and not glossary.plain_label(step.id).verb:
            return _having(plain(style.of(glossary.own_label(step, subject.classes).noun)), about)
        if leg and (found := self.subjects.step_noun(leg, subject.classes)):
            label = found[0]._replace(is_plural=found[0].is_plural or step.reverse)
            return self._to_things(label, leg[-1], ends[len(leg) - 1], about, style)
        other = self.subjects.of(form.operand, about.it)
        label = glossary.label(step, subject.classes, other.classes)
        if not (step.reverse or label.verb):
            return self._to_things(label, step, form.operand, about, style)
        said = self.phrase(form.operand, style, about.it, glossary.starts(step.flipped()))
        if label.verb and step.reverse:
            is_many = style.plural or (form.operand == It() and about.it.is_group)
            return Clause(plain(f"that {said.closed} {label.verb.by_number(is_many)}"))
        if label.verb and label.verb.one.startswith("is ") and " of" not in label.verb.one:
            return _being(said.after(f"{label.verb.one.removeprefix('is ')} "), about)
        if label.verb:
            return Clause(said.after(f"that {label.verb.by_number(about.plural)} "))
        is_many = label.is_plural and not glossary.kind(step.flipped())
        return _is(said.after(f"{'among ' * is_many}the {label.written} of "), about)

    def _to_things(
        self, label: Label, last: tree.Relation, end: Form, about: About, style: Style
    ) -> Clause:
        """A link that is said with a noun for what it leads to."""
        other, name = self.subjects.of(end, about.it), self.glossary.implied_class(last.flipped())
        is_role = isinstance(other.head, Join) and other.noun != self.glossary.noun(name or "")
        if name and isinstance(end, Plain) and name in other.classes and not is_role:
            if other.classes == self.glossary.lineage(name):
                other = self.subjects.of_class(name)._replace(noun=label.noun)
                has = style == ONE and not label.is_plural and self.possessions(end, other)
                if has:
                    return Clause(plain(f"whose {label.written} {has}"))
                return _having(self.described(end, style, other, about.it), about)
        said = self.phrase(end, style, about.it, self.glossary.starts(last.flipped()))
        if end == It() and other.noun == label.noun and not about.it.is_group:
            return _having(said, about)
        return Clause(
            said.after(f"whose {label.written} {'include' if label.is_plural else 'is'} ")
        )

    def _by(self, form: Form, about: About) -> Clause | None:
        """As in "the books by Jane Austen"."""
        if not (isinstance(form, Join) and isinstance(form.operand, Entity)):
            return None
        label = self.subjects.attribute((form.relation,), about.subject)
        if not label or label.written != "author" or form.relation.reverse:
            return None
        return _being(self.phrase(form.operand, ONE, about.it).after("by "), about)

    def _comparative(self, form: Form, about: About) -> Clause | None:
        """As in "cheaper than Emma"."""
        if not (isinstance(form, tree.Versus) and form.operator in ("lt", "gt")):
            return None
        step, bound = form.chain[0], form.bound
        if form.chain[1:] or not (isinstance(bound, Join) and bound.relation == step.flipped()):
            return None
        label = self.subjects.attribute(form.chain, about.subject)
        word = degrees.adjective(label, self.glossary.kind(step), more=form.operator == "gt")
        if not word:
            return None
        other = self.phrase(bound.operand, ONE, about.it, self.glossary.starts(step))
        return _being(other.after(f"{word.comparative} than "), about)

    def _filter(self, form: Filter, about: About) -> Clause:
        subject = about.subject
        if isinstance(form, tree.During):
            when = f"on {self.glossary.now}" if form.when == "NOW" else f"in {form.when}"
            source = self.the(follow(It(), (form.relation,)), subject)
            return _is(source.after(f"current {when} according to "), about)
        if isinstance(form, Having) and (clause := self._count_test(form, about)):
            return clause
        measure = form.measure
        test = degrees.comparison(form.test, self.subjects.of(measure, subject).kind)
        if isinstance(form, tree.Compared):
            bound = self.the(form.other, subject, "their " if about.plural else "its ")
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
        if said.text.startswith(("that ", "those ")):
            return Clause(bound.after(f"for which {said.closed} is {test}"))
        return Clause(bound.after(f"whose {said.closed} is {test}"))

    def _count_test(self, form: Having, about: About) -> Clause | None:
        bound = form.bound
        if not (isinstance(bound, Literal) and bound.datatype in NUMBER_TYPES):
            return None
        style = Style(f"{degrees.COUNTS[form.test]}{bound.text} ", bound.text != "1")
        if (form.test, bound.text) in (("ge", "1"), ("gt", "0")):
            is_value = isinstance(form.measure, Count) and path_of(form.measure.operand)
            style = ONE if is_value else Style("at least one ", plural=False)
        elif (form.test, bound.text) == ("eq", "0"):
            style = NO
        clause = self.counting(form.measure, style, about)
        if clause and about.subject.is_group and form.measure == Count(It()):
            if not excludes_none(form):  # A group has a member.
                return Clause(*(plain(f"{s.text} (but not none)") for s in clause if s))
        return clause

    def counting(self, measure: Form, style: Style, about: About) -> Clause | None:
        """As in "with at least 2 books", or "that are the start station of at least 2 trips"."""
        if counted := self.counted(measure, style, about.subject):
            return _having(counted, about)
        if not isinstance(measure, Count):
            return None
        hook = None if about.subject.is_group else self.simplifier.hook(measure.operand)
        things = hook and len(hook.chain) == 1 and self.simplifier.with_class(*hook)
        if (
            hook
            and things
            and self._takes_a_number(link := Join(hook.chain[0].flipped(), things), about)
        ):
            return self.link(link, about, style)
        if isinstance(measure.operand, Plain) and style != ONE:
            return _having(self.phrase(measure.operand, style, about.subject), about)
        return None

"""What is said after a noun: a clause for each condition, in the order that reads best."""

import re
from collections import defaultdict
from itertools import takewhile

from kbqa.forms import tree
from kbqa.forms.traversal import path_of, walk
from kbqa.forms.tree import And, Class, Entity, Form, It, Join, Literal, Or
from kbqa.reading import degrees
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import (
    Conditions,
    Ranking,
    Scalar,
    choices_of,
    combined,
    conditions_of,
    first_step,
    needed_path,
)
from kbqa.reading.english import BE
from kbqa.reading.filters import Filters
from kbqa.reading.links import Clause, being, that_is
from kbqa.reading.said import BARE, NO, ONE, THE, Said, joined, open_ended, plain
from kbqa.reading.speaker import About

_WITH_ONE = re.compile(r"with (an?|no) ([^(),]+?) whose ")


def _of_one_kind(clauses: list[Clause]) -> Said | None:
    """As in "with both a pet whose type is cat and a pet whose type is dog"."""
    briefs = [clause.brief for clause in clauses if clause.brief and clause.brief.is_flat]
    starts = [start for said in briefs if (start := _WITH_ONE.match(said.text))]
    if not len(clauses) == len(starts) == 2 or starts[0][2] != starts[1][2]:
        return None
    first, second = sorted((s.string.removeprefix("with ") for s in starts), key=lambda t: t[0])
    if second.startswith("no "):
        return open_ended(f"with {first}, {'and' if first.startswith('no ') else 'but'} {second}")
    return open_ended(f"with both {first} and {second}")


class Clauses(Filters):
    """Reads conditions."""

    def clauses(self, conditions: Conditions, about: About, *, is_brief: bool = True) -> Said:
        conditions, differences = self._differences(conditions, about)
        found = [self._clause(part, about) for part in self._gathered(conditions.required)]
        found += differences
        found += self.filters(conditions.filters, about)
        found += [self._exclusion(part, about) for part in conditions.excluded]
        # The longest comes last, where it needs no parentheses.
        found.sort(key=lambda c: int(c.is_with) if c.said.is_closed else len(c.said.text))
        if is_brief and (both := _of_one_kind(found)):
            return both
        briefs = int(is_brief) and max(len(list(takewhile(lambda c: c.is_with, found))), 1)
        said = [(n < briefs and c.brief) or c.said for n, c in enumerate(found)]
        if said[1:] and said[-1].closed == f"({said[-1].text})":
            said[-1] = plain(said[-1].closed)
        if all(each.is_closed for each in said[:-1]):
            before = ", ".join(each.text for each in said[:-1])
            return said[-1].after(before and f"{before} and ")
        return joined(said, "and")

    def _differences(self, conditions: Conditions, about: About) -> tuple[Conditions, list[Clause]]:
        """The conditions that are still to be said, and a clause for each `a != b` of SQL."""
        needed = {needed_path(each): each for each in conditions.filters}
        found, subject = list[Clause](), about.subject
        for part in conditions.excluded:
            match part:
                case tree.Compared(things, "eq", measure, other) if things == subject.head:
                    chains = [path_of(measure), path_of(other)]
                    article = "their " if about.plural else "its "
                    bound = self.quantity(other, subject).determined(article)
                case Join(step, Literal() as value) if (step,) in needed:
                    chains, bound = [(step,)], self.bound(value, step, about.it)
                case _:
                    continue
            label = self.subjects.attribute(chains[0], subject)
            unsure = (chain for chain in chains if not chain or chain not in needed)
            if label and all(
                c and not self.facts.may_be_missing(c, subject.classes) for c in unsure
            ):
                verb = BE.by_number(label.is_plural)
                found.append(Clause(bound.after(f"whose {label.written} {verb} other than ")))
                filters = tuple(needed[chain] for chain in chains if chain in needed)
                conditions = conditions.less(Conditions((), (part,), filters))
        return conditions, found

    def _gathered(self, parts: tuple[Form, ...]) -> list[Form]:
        """The tests of one relation together, as in "between 5 and 9", and the shortest first."""
        found = defaultdict[object, list[Form]](list)
        for part in parts:
            is_test = isinstance(part, tree.Comparison | tree.DateTest | tree.TextTest)
            found[first_step(part) if is_test else part].append(part)
        gathered = [each for tests in found.values() for each in self._parted(combined(And, tests))]
        return sorted(gathered, key=lambda part: len(list(walk(part))) > 2)

    def _parted(self, form: Form) -> list[Form]:
        """Each condition on a thing's one row in an extension is a clause of its own."""
        if isinstance(form, Join) and self.extensions.is_link(form.relation.flipped()):
            required, *others = conditions_of(form.operand)
            parts = [Join(form.relation, each) for each in self._gathered(required)]
            if not any(others) and all(map(self.trait_of, parts)):
                return [*parts]
        return [form]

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
            return that_is(self.phrase(form, BARE if about.plural else ONE, about.it), about)
        if isinstance(form, Or | Entity | Literal | It | Scalar | tree.Calculation):
            return that_is(self.phrase(form, ONE, about.it), about)
        return that_is(self.all_of(form, about.it).after("among "), about)

    def all_of(self, form: Form, it: Subject) -> Said:
        """A set in the plural, as even the cheapest book may have ties."""
        if isinstance(form, Ranking):
            return self.ranking(form, it, ties=True)
        return self.phrase(form, THE, it)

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
        if isinstance(form, Join) and self.takes_a_number(form, about):
            return self.link(form, about, NO)
        if isinstance(form, Entity | Literal | It):
            said = self.phrase(form, THE, about.it)
            return Clause(that_is(said.after("not "), about).said, said.after("other than "))
        conditions = conditions_of(form)
        if self.subjects.is_condition(form) or (
            conditions.size > 1 and conditions.required == (about.subject.head,)
        ):
            conditions = conditions.without(about.subject.head)
            those = self.clauses(conditions, about._replace(plural=True))
            said = Said(f"those {those.text}", f"those ({those.text})", is_flat=False)
        else:
            said = self.all_of(form, about.it)
        return Clause(that_is(said.after("not among "), about).said, said.after("other than "))

    def _by(self, form: Form, about: About) -> Clause | None:
        """As in "the books by Jane Austen"."""
        if not (isinstance(form, Join) and isinstance(form.operand, Entity)):
            return None
        label = self.subjects.attribute((form.relation,), about.subject)
        if not label or label.written != "author" or form.relation.reverse:
            return None
        return being(self.phrase(form.operand, ONE, about.it).after("by "), about)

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
        return being(other.after(f"{word.comparative} than "), about)

"""Links to other things: "with an order", "that work for Acme", "whose genres include Horror"."""

from typing import NamedTuple

from kbqa.forms import tree
from kbqa.forms.tree import Class, Form, It, Join
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import (
    Plain,
    Ranking,
    conditions_of,
    links_of,
)
from kbqa.reading.english import BE, HAVE
from kbqa.reading.labels import Label
from kbqa.reading.said import ONE, Said, Style, open_ended, plain
from kbqa.reading.speaker import About
from kbqa.reading.traits import Traits


class Clause(NamedTuple):
    said: Said
    brief: Said | None = None
    """As it may stand right after its noun: "the books by Austen", "the people with a car"."""

    @property
    def is_with(self) -> bool:
        return bool(self.brief and self.brief.text.startswith("with "))


def being(said: Said, about: About) -> Clause:
    return Clause(said.after(f"that {BE.by_number(about.plural)} "), said)


def that_is(said: Said, about: About) -> Clause:
    return Clause(being(said, about).said)


def having(said: Said, about: About) -> Clause:
    return Clause(said.after(f"that {HAVE.by_number(about.plural)} "), said.after("with "))


class Links(Traits):
    """A link that goes without saying is left out, and any other is named."""

    def takes_a_number(self, form: Join, about: About) -> bool:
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
            return having(plain(style.of(glossary.own_label(step, subject.classes).noun)), about)
        if style == ONE and (shared := self._same_as(form, about)):
            return having(shared, about)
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
            return being(said.after(f"{label.verb.one.removeprefix('is ')} "), about)
        if label.verb:
            return Clause(said.after(f"that {label.verb.by_number(about.plural)} "))
        is_many = label.is_plural and not glossary.kind(step.flipped())
        return that_is(said.after(f"{'among ' * is_many}the {label.written} of "), about)

    def _same_as(self, form: Join, about: About) -> Said | None:
        """As in "the same publisher as Emma"."""
        step, back = form.relation, form.operand
        if not (isinstance(back, Join) and back.relation.reverse) or step.reverse or step.repeats:
            return None
        other, glossary = back.relation.flipped(), self.glossary
        owners = self.subjects.of(back.operand, about.it).classes
        label = glossary.label(step, about.subject.classes, frozenset())
        if label != glossary.label(other, owners, frozenset()) or other.repeats or label.verb:
            return None
        is_one = self.subjects.of(back.operand, about.it).is_single
        is_owned = self.subjects.of(back, about.it).head == back
        if label.is_plural or glossary.kind(step) or not (is_one or is_owned):
            return None
        if len(self.routes.leg(links_of(back)[0], glossary.starts(back.relation))) > 1:
            return None
        things = self.phrase(back.operand, ONE, about.it, glossary.starts(other))
        return things.after(f"the same {label.written} as ")

    def _only_possession(self, things: Form, subject: Subject, it: Subject) -> Said | None:
        """Plainer than "with a film with an actor" is "whose film has an actor"."""
        conditions = conditions_of(things).without(subject.head)
        if conditions.size != 1:
            return None
        said = self.clauses(conditions, About(subject, False, it))
        return said.without("with ") if said.text.startswith("with ") else None

    def _to_things(
        self, label: Label, last: tree.Relation, end: Form, about: About, style: Style
    ) -> Clause:
        """A link that is said with a noun for what it leads to."""
        other, name = self.subjects.of(end, about.it), self.glossary.implied_class(last.flipped())
        is_role = isinstance(other.head, Join) and other.noun != self.routes.noun(name or "")
        if (
            name
            and isinstance(end, Plain)
            and other.classes == self.glossary.lineage(name)
            and not is_role
        ):
            other = self.subjects.of_class(name)._replace(noun=label.noun)
            if style == ONE and not label.is_plural and (has := self.possessions(end, other)):
                return Clause(plain(f"whose {label.written} {has}"))
            is_one = style == ONE and not (label.is_plural or last.reverse)
            if is_one and (owned := self._only_possession(end, other, about.it)):
                return Clause(owned.after(f"whose {label.written} has "))
            return having(self.described(end, style, other, about.it), about)
        said = self.linked_things(end, style, last, about.it)
        if end == It() and other.noun == label.noun and not about.it.is_group:
            return having(said, about)
        if isinstance(end, Ranking) and said.text.startswith(start := f"the {label.noun.one} "):
            said = open_ended(f"the one {said.text.removeprefix(start)}")
        verb = "include" if label.is_plural else "is"
        return Clause(said.after(f"whose {label.written} {verb} "))

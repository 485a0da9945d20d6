"""Superlatives and orders: "the three cheapest books", "the author with the most books"."""

from typing import NamedTuple

from kbqa.forms import tree
from kbqa.forms.traversal import group_of, path_of
from kbqa.forms.tree import Chain, Class, Count, Form, It, Join, Ordered
from kbqa.reading import degrees
from kbqa.reading.attributes import Subject
from kbqa.reading.calculations import is_infix
from kbqa.reading.clauses import Clauses
from kbqa.reading.conditions import (
    Conditions,
    Plain,
    Ranking,
    Scalar,
    conditions_of,
    linked,
    measure_of,
)
from kbqa.reading.english import Word, ordinal, spelt
from kbqa.reading.filters import excludes_none
from kbqa.reading.said import THE, Said, Style, open_ended, plain
from kbqa.reading.speaker import About


class Members(NamedTuple):
    """A set as a noun, and the conditions that are still to be said."""

    subject: Subject
    conditions: Conditions
    have_some: bool = False
    """Whether it is left unsaid that a measure has something to count for each of them."""

    @property
    def is_bare(self) -> bool:
        return not self.conditions.size and not isinstance(self.subject.head, Join)


class Rankings(Clauses):
    """Reads the members that lead by a measure."""

    def members(
        self,
        form: Form,
        subject: Subject,
        measure: Form | None = None,
        *,
        needs_a_value: bool = False,
    ) -> Members:
        """Leaves out what a test or the measure implies: those with 2 orders have an order."""
        conditions, implied, have_some = conditions_of(form), list[Form](), False
        tests = [f for f in conditions.filters if isinstance(f, tree.Having) and excludes_none(f)]
        measures = [(test.measure, True) for test in tests]
        if measure:
            measures.append((measure, needs_a_value and not isinstance(measure, Count)))
        for each, is_certain in () if subject.is_group else measures:
            things = each.operand if isinstance(each, Scalar) else each
            owners = self.simplifier.owners(things)
            if not owners or not (is_certain or self.simplifier.entails(form, owners)):
                continue
            parts = [p for p in conditions.required if self.simplifier.entails(owners, p)]
            parts = [part for part in parts if not isinstance(part, Class) and part not in implied]
            named = self._named_by_measure(subject, things) if subject.head in parts else subject
            if named and (is_certain or self.own(things, THE, named)):
                subject = named
                implied += parts
                have_some |= bool(parts) and not is_certain
        rest = conditions.without(subject.head, group_of(form), *implied)
        return Members(subject, rest, have_some)

    def _named_by_measure(self, subject: Subject, things: Form) -> Subject | None:
        """Where books are counted for each, "the genres of the books" are just "the genres"."""
        hook, head = self.simplifier.hook(things), subject.head
        own = isinstance(head, Join) and self.glossary.implied_class(head.relation)
        if own and (path_of(things) or (hook and hook.chain != subject.key)):
            return self.subjects.of_class(own)
        name = hook and hook.chain and self.glossary.implied_class(hook.chain[0])
        if not (hook and name):
            return None
        if noun := self.subjects.key_noun(hook.chain, self.subjects.of_class(name)):
            return subject._replace(noun=noun, head=None, key=hook.chain)
        return None

    def noun_of(self, form: Form, subject: Subject) -> Word:
        return subject.noun

    def order(self, form: Ordered, subject: Subject) -> str:
        more, kind = form.operator == "DESC", self.subjects.of(form.measure, subject).kind
        is_itself = form.measure == It()
        by = "" if is_itself else f" by {self.quantity(form.measure, subject).text}"
        if kind == "text":
            return f"sorted{by} from {'Z to A' if more else 'A to Z'}"
        return f"sorted{by}, {degrees.extreme(kind, more=more)} first"

    def ranking(
        self, form: Ranking, it: Subject, noun: Word | None = None, *, ties: bool = False
    ) -> Said:
        by = form.operand if isinstance(form, tree.First | tree.Nth) else form
        operand, measure, more = by.operand, measure_of(form), by.operator in ("ARGMAX", "DESC")
        place = f"{ordinal(form.place)} " if isinstance(form, tree.Nth) and form.place > 1 else ""
        count = form.count if isinstance(form, tree.First) else 1
        lead = f"the {spelt(count)} " if count > 1 else "the "
        subject = self.subjects.of(operand, it)
        kind = self.subjects.of(measure, subject).kind
        if measure == It() and not subject.is_group:
            extreme = degrees.extreme(kind, more=more)
            return open_ended(f"{lead}{place}{extreme} of {self.phrase(operand, THE, it).text}")
        if isinstance(operand, tree.Group) and operand.keys == (measure,) and kind:
            keys = self.noun_of(operand, subject).by_number(count > 1 or ties)
            return plain(f"{lead}{place}{degrees.extreme(kind, more=more)} {keys}")
        label = self.subjects.attribute(path_of(measure), subject)
        has_noun = isinstance(operand, Plain) and isinstance(subject.head, Class)
        if has_noun and (word := degrees.adjective(label, kind, more=more)):
            style = Style(f"{lead}{place}{word.superlative} ", count > 1 or ties)
            return open_ended(self.phrase(operand, style, it).text)

        members = Members(subject, Conditions((operand,)))
        if isinstance(operand, Plain | tree.Group):
            members = self.members(operand, subject, measure, needs_a_value=True)
        about = About(members.subject, count > 1 or ties, it)
        have_some = members.have_some or (subject.is_group and measure == Count(It()))
        degree = self._degree(measure, about, place, more=more, have_some=have_some)
        noun = noun or self.noun_of(operand, members.subject)
        is_combination = noun.many == f"combinations of {noun.one}" and not about.plural
        start = f"{lead}{'combination of ' * is_combination}{noun.by_number(about.plural)}"
        if members.is_bare:
            return open_ended(f"{start} {degree.text}")
        if isinstance(operand, Plain) and not isinstance(members.subject.head, Join):
            among = f"those {self.clauses(members.conditions, about._replace(plural=True)).text}"
        else:
            among = self.all_of(operand, it).text
        return open_ended(f"{start} {degree.closed} among {among}")

    def _degree(
        self, measure: Form, about: About, place: str, *, more: bool, have_some: bool
    ) -> Said:
        """As in "with the highest price"."""
        subject, style = about.subject, Style(f"the {place}{'most' if more else 'fewest'} ", True)
        if clause := self.counting(measure, style, about):
            if have_some and not (more or subject.kind or subject.is_by_values):
                return plain(f"{clause.said.text} (but not none)")
            return clause.said if have_some else clause.brief or clause.said
        extreme = degrees.extreme(self.subjects.of(measure, subject).kind, more=more)
        chain = path_of(measure) or ()
        is_own = not chain[2 if self.extensions.starts_with_column(chain) else 1 :]
        is_own = is_own or subject.is_group or bool(self.subjects.pooling(chain[-1]))
        if not is_own and (another := self._degree_of_another(chain, about, place + extreme)):
            return another
        said = self.quantity(measure, subject)
        said = said.after("value of ") if is_infix(measure) else said
        if isinstance(measure, Scalar) and measure.operator == ("MAX" if more else "MIN"):
            # The highest of the highest prices is the highest price.
            said = said if place or about.plural else said.without(f"{extreme} ")
        return degrees.before(extreme, said).after(f"with the {place}")

    def _degree_of_another(self, chain: Chain, about: About, extreme: str) -> Said | None:
        """As in "whose film has the highest cost"."""
        if not (labels := self.subjects.last_nouns([chain])):
            return None
        degree = degrees.before(extreme, plain(labels[0].written))
        if owner := self.subjects.attribute(chain[:-1], about.subject):
            return degree.after(f"whose {owner.noun.one} has the ")
        if not (name := self.glossary.implied_class(chain[-2].flipped())):
            return None
        link = self.link(Join(chain[0], linked(chain[1:-1], Class(name))), about).said.text
        # The degree must attach to the things at the link's far end.
        is_last = link.endswith(self.routes.noun(name).one)
        return degree.after(f"{link} with the ") if is_last else None

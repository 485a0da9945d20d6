"""A set as a noun phrase: "the three cheapest books by Jane Austen"."""

from collections.abc import Sequence
from typing import assert_never

from kbqa.errors import FormError
from kbqa.forms import tree
from kbqa.forms.traversal import follow, group_of
from kbqa.forms.tree import Form, It, Join, Or, Ordered
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import (
    Aggregation,
    Conditions,
    Plain,
    Ranking,
    Scalar,
    choices_of,
    measure_of,
)
from kbqa.reading.english import parts_of_speech
from kbqa.reading.glossary import Classes
from kbqa.reading.groups import Groups
from kbqa.reading.naming import value_text
from kbqa.reading.rankings import Members
from kbqa.reading.said import BARE, EACH, ONE, THE, Said, Style, modified, open_ended, plain
from kbqa.reading.speaker import About


class Phrases(Groups):
    """Reads sets."""

    def phrase(self, form: Form, style: Style, it: Subject, known: Classes = frozenset()) -> Said:
        takes_style = isinstance(form, Plain | Or | tree.Group | tree.Operator)
        if style == BARE and isinstance(form, tree.Superlative | tree.Extremes | tree.Nth):
            return open_ended(self.ranking(form, it, ties=True).text.removeprefix("the "))
        if not takes_style and style not in (THE, ONE):
            subject = self.subjects.of(form, it)
            if form == It() and it.is_group:
                return plain(f"{style.lead}of those {it.noun.many}".lstrip())
            noun = style.of(self.noun_of(form, subject))
            return modified(
                noun, self.clauses(Conditions((form,)), About(subject, style.plural, it))
            )
        match form:
            case tree.Entity(node):
                return plain(self.subjects.entities[node].name)
            case tree.Literal():
                return plain(value_text(form))
            case It() if it.is_group:
                return plain(f"{'one of ' * (style == ONE)}those {it.noun.many}")
            case It():
                return plain(f"that {it.noun.one}")
            case Or() if self.is_union(form, it):
                return self._union(form, style, it)
            case tree.Count() | tree.Aggregate() | tree.Summary():
                return self.scalars([form], it)
            case tree.Calculation():
                return self.calculation(form, style, it)
            case tree.Per():
                return self.best_per(form, it)
            case Ordered(_, operand):
                order = self.order(form, self.subjects.of(operand, it))
                return plain(f"({self.phrase(operand, style, it).text}, {order})")
            case tree.Operator():
                return self._added_operator(form, style, it)
            case tree.Table() | tree.Row() | tree.Ask():
                raise FormError(f"{form.operator} cannot stand inside another operator.")
            case _ if isinstance(form, Ranking):
                is_one_of = style == ONE and isinstance(form, tree.First) and form.count > 1
                return self.ranking(form, it).after("one of " * is_one_of)
            case _ if isinstance(form, Plain | Or | tree.Group):
                subject = self.subjects.of(form, it)
                subject = subject if subject.classes else subject._replace(classes=known)
                return self.described(form, style, subject, it)
            case _:
                assert_never(form)

    def scalars(self, scalars: Sequence[Scalar], it: Subject) -> Said:
        """Of one set. If that is of groups, it says what they are made of."""
        said = self.statistics(scalars, it)
        measures = [measure_of(each) for each in scalars if not isinstance(each, tree.Count)]
        basis = self.basis(operand := scalars[0].operand, measures)
        # An average over all customers would count those with no order as well.
        is_of_things = (
            isinstance(operand, tree.Group) and not self.subjects.of(operand, it).is_by_values
        )
        if is_of_things and not basis and not all(isinstance(m, Aggregation) for m in measures):
            basis = "counting only those with any"
        return plain(f"{said.text} ({basis})") if basis else said

    def _added_operator(self, form: tree.Operator, style: Style, it: Subject) -> Said:
        """Its paths start from its first set. If the reading opens with a set, that is its noun."""
        sets = [each for each in form.children() if not isinstance(each, tree.Literal)]
        subject, words = self.subjects.of(sets[0] if sets else form, it), {}
        for name in form.arguments:
            held, is_noun = getattr(form, name), form.reading.startswith(f"{{{name}}}")
            if isinstance(held, tuple):
                said = self.quantity(follow(It(), held), subject)
            else:
                said = self.phrase(held, style if is_noun else THE, it)
            words[name] = said.text if form.reading.endswith(f"{{{name}}}") else said.closed
        return open_ended(form.reading.format(**words))

    def described(self, form: Form, style: Style, subject: Subject, it: Subject) -> Said:
        return self.listed(form, self.members(form, subject), style, it)

    def listed(self, form: Form, members: Members, style: Style, it: Subject) -> Said:
        subject, conditions, _ = members
        is_identified = style == THE and subject.is_single and isinstance(subject.head, tree.Class)
        style = style._replace(plural=False) if is_identified else style
        head, about = subject.head, About(subject, style.plural, it)
        noun = style.of(self.noun_of(form, subject) if group_of(form) else subject.noun)
        if isinstance(head, Join):
            if style == EACH and not conditions.size and subject.classes:
                return self._led_to(head, subject, THE, it).after("each of ")
            if not conditions.size:
                return self._led_to(head, subject, style, it)
            if said := self._compared_sets(head, conditions, noun, it):
                return said
            noun += f" (of {self._owners(head, THE, it).text})"
        elif (
            not head and not subject.is_group and (said := self._difference(conditions, style, it))
        ):
            return said
        if not conditions.size:
            return plain(noun)
        return modified(noun, self.clauses(conditions, about, is_brief=not isinstance(head, Join)))

    def _owners(self, head: Join, style: Style, it: Subject) -> Said:
        _, source = self.subjects.source(head, it)
        known = self.glossary.starts(head.relation.flipped())
        said = self.phrase(source, style, it, known if source is head.operand else frozenset())
        return said.after(self._class_before(source))

    def _class_before(self, form: Form) -> str:
        """A name that is an everyday word, such as Teaching, does not show what it is of."""
        named = self.subjects.entities[form.id] if isinstance(form, tree.Entity) else None
        if not named or named.brief != named.name or self.glossary.schema.domains:
            return ""
        words, classes = (
            named.name.lower().strip("'").split(),
            self.glossary.narrowest(named.classes),
        )
        if len(classes) != 1 or len(words) != 1 or not parts_of_speech(words[0]):
            return ""
        noun = self.glossary.noun(classes[0]).one
        return "" if noun.split()[-1] in words else f"the {noun} "

    def _led_to(self, head: Join, subject: Subject, style: Style, it: Subject) -> Said:
        """As in "the author of Emma"."""
        noun = style.of(subject.noun)
        if style == ONE or (style == THE and subject.is_single):
            label, _ = self.subjects.source(head, it)
            is_many = label.is_plural and not subject.kind
            noun = (
                f"one of the {label.written}"
                if is_many
                else f"the {subject.noun.by_number(label.is_plural)}"
            )
        is_total = self.subjects.pooling(head.relation.flipped())
        return self._owners(head, ONE if style == ONE and not is_total else THE, it).after(
            f"{noun} of "
        )

    def _compared_sets(self, head: Join, rest: Conditions, noun: str, it: Subject) -> Said | None:
        """The values that two sets share, or that only the first has."""
        other = next(iter(rest.required + rest.excluded), None)
        if rest.size > 1 or not (isinstance(other, Join) and other.relation.reverse):
            return None
        first = f"{noun} of {self._owners(head, THE, it).listed}"
        if other.relation != head.relation:
            word = "if they are also among" if rest.required else "except"
            return open_ended(f"{first}, {word} {self.phrase(other, THE, it).text}")
        second = self._owners(other, THE, it).text
        if rest.required:
            return open_ended(f"{noun} common to {first.removeprefix(f'{noun} of ')} and {second}")
        return open_ended(f"{first}, except those of {second}")

    def _difference(self, conditions: Conditions, style: Style, it: Subject) -> Said | None:
        """Of a set that has no noun for clauses to follow, such as a union or a ranking."""
        match conditions:
            case Conditions((kept,), (dropped,), ()) if not self.subjects.is_condition(kept):
                start = self.phrase(kept, style, it)
                words = start.text if isinstance(kept, tree.Entity) else f"({start.text})"
                return open_ended(f"{words} except {self.phrase(dropped, THE, it).text}")
        return None

    def is_union(self, form: Or, it: Subject) -> bool:
        """Whether each side has a noun, as in "the owners or the vets"."""
        return not self.subjects.is_condition(form) or bool(self.subjects.of(form, it).kind)

    def outermost(self, form: Form) -> Said:
        """A whole result has both sides of a union, where "either" would seem to choose one."""
        said = self.phrase(form, THE, Subject())
        if not (isinstance(form, Or) and said.text.startswith("either ")):
            return said
        sides = (self.phrase(choice, THE, Subject()) for choice in choices_of(form))
        return open_ended(", as well as ".join(side.text for side in sides))

    def _with_one_noun(self, form: Or, style: Style, it: Subject) -> Said | None:
        """As in "the countries with 3 makers or with a port"."""
        noun, choices = f"{style.of(self.subjects.of(form, it).noun)} ", choices_of(form)
        if not all(isinstance(choice, Plain) for choice in choices):
            return None
        sides = [self.phrase(choice, style, it) for choice in choices]
        if not all(side.text.startswith(noun) for side in sides):
            return None
        clauses = [side.without(noun) for side in sides]
        if not all(each.text.startswith(("with ", "whose ", "that ")) for each in clauses):
            return None
        *others, last = clauses
        texts = [each.closed if " and " in each.text else each.listed for each in others]
        texts.append(last.closed if " and " in last.text else last.text)
        return modified(noun.rstrip(), open_ended(" or ".join(texts)))

    def _union(self, form: Or, style: Style, it: Subject) -> Said:
        if said := self._with_one_noun(form, style, it):
            return said
        choices = choices_of(form)
        *others, last = (self.phrase(choice, style, it) for choice in choices)
        # Before "or", even "the author of Emma" needs closing.
        is_word = all(not choice.children() and not choice.steps() for choice in choices[:-1])
        start = "".join(f"{said.listed} or " for said in others)
        return open_ended(f"{'' if is_word else 'either '}{start}{last.text}")

"""Counts, aggregates and the other measures of a member."""

from collections.abc import Sequence

from kbqa.forms import tree
from kbqa.forms.terms import is_term
from kbqa.forms.traversal import follow, group_of, is_open, path_of
from kbqa.forms.tree import Calculation, Chain, Class, Count, Form, It, Join, Literal
from kbqa.reading import degrees
from kbqa.reading.attributes import Subject
from kbqa.reading.calculations import Calculations, is_infix
from kbqa.reading.conditions import (
    Aggregation,
    Conditions,
    Scalar,
    backwards,
    conditions_of,
    measure_of,
    scalars_in,
)
from kbqa.reading.english import Word, listing
from kbqa.reading.said import BARE, ONE, THE, Said, Style, plain
from kbqa.reading.simplifying import Hook

_WORDS = {"SUM": "total", "AVG": "average", "MEDIAN": "median"}
_PER = Style("", plural=False)


class Quantities(Calculations):
    """In a measure, "books" are the member's own, and "the books" are all of them."""

    def quantity(self, measure: Form, subject: Subject) -> Said:
        measure = self._only_value(measure, subject) or measure
        if label := self.subjects.attribute(path_of(measure), subject):
            return plain(label.written)
        if not is_open(measure):
            fixed = self.phrase(measure, ONE, subject)
            return fixed.without("the ").after("overall ") if _has_scalar(measure) else fixed
        if isinstance(measure, Calculation):
            return self.calculated_quantity(measure, subject)
        if isinstance(measure, Scalar) and (said := self.own_statistics([measure], subject)):
            return said
        if path_of(measure) and (said := self.own(measure, BARE, subject)):
            return said.without("distinct ")
        return self.phrase(measure, THE, subject).without("the ")

    def own(self, form: Form, style: Style, subject: Subject) -> Said | None:
        if form == It() and subject.is_group:
            if subject.members:
                return self.phrase(subject.members, style, Subject())
            return plain(style.of(subject.noun))
        hook = self.simplifier.hook(form)
        if hook and self._goes_without_saying(hook.chain, subject):
            if not (things := self._hooked(hook, subject)):
                return None
            if form == subject.mentioned and not isinstance(things, Class):
                noun = self.subjects.of(things, subject).noun
                return plain(style.of(noun.around("such ")))
            return self.phrase(things, style, subject)
        return self._led_to_from_own(form, style, subject)

    def _goes_without_saying(self, chain: Chain, subject: Subject) -> bool:
        if not chain:
            return subject.is_group
        starts = self.glossary.starts
        if subject.key and not subject.is_group and starts(subject.key[0]) == starts(chain[0]):
            return chain == subject.key
        if subject.kind and not subject.is_group and subject.key == chain[-1:]:
            # The languages of a continent are those of its countries.
            return self.routes.is_obvious(chain[:-1], starts(chain[0]))
        return self.routes.is_obvious(backwards(chain), subject.classes)

    def _hooked(self, hook: Hook, subject: Subject) -> Form | None:
        if hook.chain:
            return self.simplifier.with_class(*hook)
        names = self.glossary.narrowest(subject.classes)
        start = Conditions(tuple(map(Class, names))).joined(hook.conditions)
        return self.simplifier.rebuilt(start) if names else None

    def _led_to_from_own(self, form: Form, style: Style, subject: Subject) -> Said | None:
        """As in "distinct genres of books", or a person's "nicknames"."""
        if not isinstance(form, Join):
            return None
        is_plain = form.relation.reverse and self.routes.is_plain(form.relation.flipped())
        is_linked = is_plain and self.glossary.implied_class(form.relation)
        if not (is_linked or self.subjects.of(form, subject).head == form):
            return None
        label, source = self.subjects.source(form, subject)
        if source == It() and not subject.is_group:
            return plain(style.of(label.noun))
        owners = self.own(source, BARE, subject)
        noun = style.of(label.noun.around("distinct "))
        return owners and owners.without("distinct ").after(f"{noun} of ")

    def counted(self, measure: Form, style: Style, subject: Subject) -> Said | None:
        """What a measure counts, as "books" in "at least 2 books"."""
        if not isinstance(measure, Count):
            return None
        if measure.operand == It() and (noun := self._paired_noun(subject)):
            return plain(style.of(noun))
        hook = self.simplifier.hook(measure.operand)
        if hook and len(hook.chain) == 2 and self.routes.is_passage(hook.chain, subject.classes):
            # Beyond a junction, where its rows would be counted with no such word.
            style = style._replace(lead=f"{style.lead}distinct ")
        return self.own(self._beyond_junction(measure.operand, subject), style, subject)

    def _paired_noun(self, group: Subject) -> Word | None:
        """Where the rows that link films and actors are grouped by actor, they count films."""
        is_whole = group.is_group and isinstance(group.members, Class | None)
        if not (is_whole and group.key and (other := self.routes.other_end(group.key[0]))):
            return None
        passage, keys = (other.flipped(), *group.key), self.glossary.starts(group.key[0].flipped())
        name = self.glossary.implied_class(other.flipped())
        return self.routes.noun(name) if name and self.routes.is_passage(passage, keys) else None

    def _beyond_junction(self, rows: Form, subject: Subject) -> Form:
        """A film's rows in the table of films and actors are its actors."""
        hook = None if subject.is_group else self.simplifier.hook(rows)
        if not (hook and len(hook.chain) == 1 and (step := self.routes.other_end(hook.chain[0]))):
            return rows
        ends = Join(step.flipped(), Join(hook.chain[0], It()))
        if not self._goes_without_saying((step.flipped(), *hook.chain), subject):
            return rows
        match hook.conditions:
            case Conditions((), (), ()):
                return ends
            case Conditions((Join(relation, operand),), (), ()) if relation == step:
                return self.simplifier.rebuilt(conditions_of(tree.And(operand, ends)))
        return rows

    def _of_paired(self, form: tree.Aggregate, subject: Subject) -> tree.Aggregate:
        """The total over a company's rows in a junction table is that over its films."""
        step, *rest = form.chain
        other = self.routes.other_end(step)
        if (
            not (other and rest)
            or (ends := self._beyond_junction(form.operand, subject)) == form.operand
        ):
            return form
        is_same = self.facts.is_to_one(step) and not self.facts.may_repeat(step, other)
        return tree.Aggregate(form.operator, ends, tuple(rest)) if is_same else form

    def own_statistics(self, measures: Sequence[Form], subject: Subject) -> Said | None:
        """Of one set that is the member's own: "number and average price of books"."""
        scalars = [each for each in measures if isinstance(each, Scalar)]
        if len(scalars) < len(measures) or len({each.operand for each in scalars}) != 1:
            return None
        if not scalars[1:] and isinstance(scalars[0], tree.Aggregate):
            scalars = [self._of_paired(scalars[0], subject)]
        if all(isinstance(each, Count) for each in scalars):
            said = self.counted(scalars[0], BARE, subject)
        else:
            said = self.own(scalars[0].operand, BARE, subject)
        said = said and self._statistics(scalars, said, subject)
        # A column may be called "number of books".
        return None if said and self.glossary.is_taken(said.text, subject.classes) else said

    def statistics(self, scalars: Sequence[Scalar], it: Subject) -> Said:
        """Of one set: "the lowest price and the average age of the books"."""
        first, operand = scalars[0], scalars[0].operand
        if isinstance(first, Count) and not scalars[1:]:
            operand = self.simplifier.paired_things(operand)
            is_led_to = isinstance(self.subjects.of(operand, it).head, Join)
            return self.phrase(operand, BARE, it).after(f"the number of {'distinct ' * is_led_to}")
        if not scalars[1:] and isinstance(first, tree.Aggregate) and first.chain[1:]:
            step, ends = first.chain[0], self.simplifier.paired_things(operand)
            links = [each for each in conditions_of(operand).required if isinstance(each, Join)]
            by = [k.relation for k in links if self.facts.identifies(k.operand)]
            if ends != operand and by == [self.routes.other_end(step)]:
                return self.statistics([tree.Aggregate(first.operator, ends, first.chain[1:])], it)
        if not scalars[1:] and (value := self._only_value(first, it)):
            return self.phrase(value, THE, it)
        match scalars:
            case [tree.Summary("AVG", Class() | tree.Group(), measure) as mean] if scalars_in(
                measure
            ):
                rate = self.statistic(mean, self.subjects.of(operand, it))
                return self.phrase(operand, _PER, it).after(f"the {rate} per ")
        return self._statistics(scalars, self.phrase(operand, THE, it), it).after("the ")

    def _only_value(self, form: Form, it: Subject) -> Form | None:
        """The highest height of Ann, and its total, is her height."""
        if not isinstance(form, tree.Aggregate) or is_term(form.chain[-1].id):
            return None
        is_one = isinstance(form.operand, tree.Entity) or (form.operand == It() and not it.is_group)
        is_one = is_one and all(map(self.facts.is_to_one, form.chain))
        return follow(form.operand, form.chain) if is_one else None

    def _statistics(self, scalars: Sequence[Scalar], things: Said, it: Subject) -> Said:
        subject = self.subjects.of(scalars[0].operand, it)
        words = [
            self.statistic(s, subject) if isinstance(s, Aggregation) else "number" for s in scalars
        ]
        # "The total price of the books" must not pass for a relation that is called so.
        measures = (measure_of(each) for each in scalars if not isinstance(each, Count))
        is_taken = any(self.glossary.is_taken(w, subject.classes) for w in words if w != "number")
        is_plain = all(path_of(measure) is not None for measure in measures) and not is_taken
        is_plain = is_plain and not group_of(scalars[0].operand)
        return things.after(f"{_without_repeats(words)} {'of' if is_plain else 'across'} ")

    def statistic(self, form: Aggregation, subject: Subject) -> str:
        measure = measure_of(form)
        kind, chain = self.subjects.of(measure, subject).kind, path_of(measure)
        word = _WORDS.get(form.operator) or degrees.extreme(kind, more=form.operator == "MAX")
        if chain == () and not subject.is_group:
            return word
        noun = self.subjects.key_noun(chain, subject) if chain and chain[1:] else None
        said = plain(noun.one) if noun else self.quantity(measure, subject)
        if is_infix(measure) or isinstance(measure, Literal):
            return f"{word} of {said.text if said.is_closed else f'({said.text})'}"
        if chain and word == "total" and (pooling := self.subjects.pooling(chain[-1])):
            return said.without(f"{pooling} ").after(f"{pooling} ").listed
        return degrees.before(word, said).listed


def _without_repeats(statistics: list[str]) -> str:
    """As in "lowest and highest price"."""
    parts = [text.partition(" ") for text in statistics]
    if len({rest for *_, rest in parts}) > 1 or not parts[0][2]:
        return listing(statistics)
    return f"{listing([word for word, *_ in parts])} {parts[0][2]}"


def _has_scalar(form: Form) -> bool:
    return isinstance(form, Scalar) or any(map(_has_scalar, form.children()))

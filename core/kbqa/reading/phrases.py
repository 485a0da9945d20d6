"""A set as a noun phrase: "the three cheapest books by Jane Austen"."""

from typing import assert_never

from kbqa.errors import FormError
from kbqa.forms import tree
from kbqa.forms.traversal import follow, path_of
from kbqa.forms.tree import Aggregate, And, Class, Form, It, Join, Minus, Or, Ordered
from kbqa.reading import degrees
from kbqa.reading.clauses import About, Clauses
from kbqa.reading.english import listing, spelt
from kbqa.reading.glossary import Classes
from kbqa.reading.naming import value_text
from kbqa.reading.said import BARE, ONE, THE, Said, Style, joined, open_ended, plain
from kbqa.reading.subjects import Plain, Subject, operands, without_filters


class Phrases(Clauses):
    """Reads sets."""

    def phrase(self, form: Form, style: Style, it: Subject, known: Classes = frozenset()) -> Said:
        if not style.lead and not isinstance(form, Plain | Or | Minus | tree.Operator):
            return self._noun_with_clauses(form, style, it, known)
        match form:
            case tree.Entity(node):
                return plain(self.subjects.entities[node].name)
            case tree.Literal():
                return plain(value_text(form))
            case It():
                return plain(f"that {it.noun.one}")
            case Or() if not self.subjects.is_condition(form):
                return self._union(form, style, it)
            case Minus():
                return self._difference(form, style, it)
            case tree.Count(operand):
                is_led_to = isinstance(self.subjects.of(operand, it).head, Join)
                counted = self.phrase(operand, BARE, it)
                return counted.after(f"the number of {'distinct ' * is_led_to}")
            case Aggregate():
                return self.aggregates([form], it)
            case tree.Superlative(operator, operand, chain):
                return self._best(operand, follow(It(), chain), it, more=operator == "ARGMAX")
            case tree.Extremes(operator, operand, measure):
                return self._best(operand, measure, it, more=operator == "ARGMAX")
            case tree.First(count, order):
                more = order.operator == "DESC"
                best = self._best(order.operand, order.measure, it, count, more=more)
                return best.after("one of ") if style == ONE else best
            case Ordered(_, operand):
                return plain(f"({self.phrase(operand, style, it).text}, {self.order(form, it)})")
            case tree.Operator():
                return self._added_operator(form, style, it)
            case tree.Table() | tree.Row() | tree.Ask():
                raise FormError(f"{form.operator} cannot stand inside another operator.")
            case _ if isinstance(form, Plain | Or):
                return self._noun_with_clauses(form, style, it, known)
            case _:
                assert_never(form)

    def _added_operator(self, form: tree.Operator, style: Style, it: Subject) -> Said:
        """Its paths start from its first set. If the reading opens with a set, that is its noun."""
        sets = [each for each in form.children() if not isinstance(each, tree.Literal)]
        subject, words = self.subjects.of(sets[0] if sets else form, it), {}
        for name in form.arguments:
            held, is_noun = getattr(form, name), form.reading.startswith(f"{{{name}}}")
            if isinstance(held, tuple):
                said = self.measure(follow(It(), held), subject)
            else:
                said = self.phrase(held, style if is_noun else THE, it)
            words[name] = said.text if form.reading.endswith(f"{{{name}}}") else said.closed
        return open_ended(form.reading.format(**words))

    def order(self, form: Ordered, it: Subject) -> str:
        subject, more = self.subjects.of(form.operand, it), form.operator == "DESC"
        kind = self.kind_of(form.measure, subject)
        by = "" if form.measure == It() else f" by {self.measure(form.measure, subject).text}"
        if kind == "text":
            return f"sorted{by} from {'Z to A' if more else 'A to Z'}"
        return f"sorted{by}, {degrees.extreme(kind, more=more)} first"

    def aggregates(self, forms: list[Aggregate], it: Subject) -> Said:
        """Several of one set: "the lowest price and the average age across the books"."""
        subject = self.subjects.of(forms[0].operand, it)
        values = listing([f"the {self.statistic(form, subject)}" for form in forms])
        return self.phrase(forms[0].operand, THE, it).after(f"{values} across ")

    def statistic(self, form: Aggregate, subject: Subject) -> str:
        extreme = degrees.extreme(self.glossary.kind(form.chain[-1]), more=form.operator == "MAX")
        word = {"SUM": "total", "AVG": "average"}.get(form.operator, extreme)
        if label := self.subjects.attribute(form.chain, subject):
            return f"{word} {label.written}"
        return f"{word} of {self.phrase(follow(It(), form.chain), THE, subject).closed}"

    def _noun_with_clauses(self, form: Form, style: Style, it: Subject, known: Classes) -> Said:
        base, filters = without_filters(form)
        subject = self.subjects.of(form if isinstance(form, Plain) else And(form, form), it)
        subject = subject if subject.head or subject.classes else subject._replace(classes=known)
        head = subject.head
        about = About(subject, style.plural, it, is_first=not isinstance(head, Join))
        parts = [part for part in operands(base, And) if part != head]
        if isinstance(head, Join):
            parts = [part for part in parts if not isinstance(part, Class)]
        said = self.clauses(parts, about)
        said += [self.filter(each, about) for each in filters]
        if isinstance(head, Join) and not said:
            return self._led_to(head, subject, style, it)
        noun = style.of(subject.noun)
        if isinstance(head, Join):
            noun += f" (of {self._owners(head, THE, it).text})"
        return open_ended(f"{noun} {joined(said, 'and').text}") if said else plain(noun)

    def _owners(self, head: Join, style: Style, it: Subject) -> Said:
        return self.phrase(head.operand, style, it, self.glossary.starts(head.relation.flipped()))

    def _led_to(self, head: Join, subject: Subject, style: Style, it: Subject) -> Said:
        """As in "the author of Emma"."""
        noun = style.of(subject.noun)
        if style == ONE or (style == THE and subject.is_single):
            label = self.subjects.head_label(head, self.subjects.of(head.operand, it))
            noun = f"{'one of ' * (label.is_plural and not subject.kind)}the {label.written}"
        return self._owners(head, ONE if style == ONE else THE, it).after(f"{noun} of ")

    def _union(self, form: Or, style: Style, it: Subject) -> Said:
        choices = [self._alone(choice, style, it) for choice in operands(form, Or)]
        start = "either " if choices[0].closed != choices[0].text else ""
        return open_ended(start + joined(choices, "or").text)

    def _alone(self, form: Form, style: Style, it: Subject) -> Said:
        """Before "or" and "other than", even "the author of Emma" is open-ended."""
        said = self.phrase(form, style, it)
        is_word = not form.children() and not form.steps() and said.text == said.closed
        return said if is_word else open_ended(said.text)

    def _difference(self, form: Minus, style: Style, it: Subject) -> Said:
        if self.subjects.is_condition(form.right):
            about = About(self.subjects.of(form.left, it), True, it)
            dropped = joined(self.clauses(operands(form.right, And), about), "and").after("those ")
        else:
            dropped = self.phrase(form.right, THE, it)
        return open_ended(f"{self._alone(form.left, style, it).closed} other than {dropped.text}")

    def _best(
        self, operand: Form, measure: Form, it: Subject, count: int | None = None, *, more: bool
    ) -> Said:
        subject = self.subjects.of(operand, it)
        lead, plural = f"the {spelt(count)} " if count else "the ", bool(count and count > 1)
        kind = self.kind_of(measure, subject)
        label = self.subjects.attribute(path_of(measure), subject)
        extreme = degrees.extreme(kind, more=more)
        has_noun = isinstance(operand, Plain) and not isinstance(subject.head, Join)
        if has_noun and (word := degrees.adjective(label, kind, more=more)):
            style = Style(f"{lead}{word.superlative} ", plural)
            return open_ended(self.phrase(operand, style, it).text)
        among = self.phrase(operand, THE, it).text
        if measure == It():
            return open_ended(f"{lead}{extreme} among {among}")
        if counted := self.counted(measure, subject):
            degree = counted.after("most " if more else "fewest ")
        elif label:
            degree = plain(f"{extreme} {label.written}")
        elif isinstance(measure, Aggregate) and measure.operator in ("SUM", "AVG"):
            said = self.phrase(measure, THE, subject)
            degree = Said(*(text.removeprefix("the ") for text in said)).after(f"{extreme} ")
        else:
            degree = self.phrase(measure, THE, subject).after(f"{extreme} value for ")
        start = f"{lead}{subject.noun.by_number(plural)} with the "
        if has_noun and among == THE.of(subject.noun):
            return open_ended(start + degree.text)
        if isinstance(operand, Plain) and among.startswith(f"{THE.of(subject.noun)} "):
            among = "those" + among.removeprefix(THE.of(subject.noun))
        return open_ended(f"{start}{degree.closed} among {among}")

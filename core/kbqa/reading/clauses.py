"""What is said after a noun: "whose price is at most 5", "that works for Acme"."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, assert_never

from kbqa.forms import tree
from kbqa.forms.literals import NUMBER_TYPES
from kbqa.forms.traversal import follow, is_open, path_of, walk
from kbqa.forms.tree import And, Chain, Count, During, Form, Having, It, Join, Literal, Or
from kbqa.reading import degrees
from kbqa.reading.english import BE, Word, indefinite
from kbqa.reading.glossary import Classes
from kbqa.reading.naming import value_text
from kbqa.reading.said import BARE, ONE, THE, Said, Style, joined, open_ended, plain
from kbqa.reading.subjects import Subject, Subjects, Test, operands

_TEXT_TESTS = {
    "CONTAINS": Word("contains", "contain"),
    "STARTS": Word("starts with", "start with"),
    "ENDS": Word("ends with", "end with"),
}


class About(NamedTuple):
    """What a clause is said of."""

    subject: Subject
    plural: bool
    it: Subject
    """What an `IT` in the clause stands for."""
    is_first: bool = True

    @property
    def that_is(self) -> str:
        return f"that {BE.by_number(self.plural)} "

    @property
    def being(self) -> str:
        """Right after the noun, "that are" can go: the books by Austen."""
        return "" if self.is_first else self.that_is


class Clauses(ABC):
    """Reads conditions. They hold phrases, as phrases hold them."""

    def __init__(self, subjects: Subjects) -> None:
        self.subjects, self.glossary = subjects, subjects.glossary

    @abstractmethod
    def phrase(self, form: Form, style: Style, it: Subject, known: Classes = frozenset()) -> Said:
        """A set as a noun phrase. `known` is what the words before it imply of its members."""

    def clauses(self, parts: Sequence[Form], about: About) -> list[Said]:
        """The longest comes last, where it needs no parentheses."""
        ordered = sorted(parts, key=lambda part: sum(1 for _ in walk(part)))
        said = [
            self._clause(part, about._replace(is_first=about.is_first and not place))
            for place, part in enumerate(ordered)
        ]
        if len(said) > 1 and isinstance(ordered[-1], Or) and not _one_link(ordered[-1]):
            said[-1] = plain(said[-1].closed)
        return said

    def filter(self, form: Having | During, about: About) -> Said:
        subject = about.subject
        if isinstance(form, During):
            when = f"on {self.glossary.now}" if form.when == "NOW" else f"in {form.when}"
            source = self.measure(follow(It(), (form.relation,)), subject, "the ")
            return source.after(f"{about.that_is}current {when} according to ")
        measure, bound = form.measure, form.bound
        amount = bound.text if isinstance(bound, Literal) and bound.datatype in NUMBER_TYPES else ""
        if amount and (counted := self.counted(measure, subject, Style("", amount != "1"))):
            return counted.after(f"with {degrees.COUNTS[form.test]}{amount} ")
        test = degrees.comparison(form.test, self.kind_of(measure, subject))
        if label := self.subjects.attribute(path_of(measure), subject):
            start = f"where the {label.written} {BE.by_number(label.is_plural)} "
        else:
            # After "for which", a path is that of a comparison.
            word = "where" if path_of(measure) else "for which"
            start = f"{word} {self.phrase(measure, ONE, subject).closed} is "
        return self.phrase(bound, ONE, about.it).after(start + test)

    def measure(self, measure: Form, subject: Subject, lead: str = "") -> Said:
        """A measure on its own. `lead` comes before one that is a plain noun."""
        if label := self.subjects.attribute(path_of(measure), subject):
            return plain(lead + label.written)
        return self.phrase(measure, THE, subject)

    def kind_of(self, measure: Form, subject: Subject) -> str:
        if isinstance(measure, tree.Aggregate):
            return self.glossary.kind(measure.chain[-1])
        return self.subjects.of(measure, subject).kind

    def counted(self, measure: Form, subject: Subject, style: Style = BARE) -> Said | None:
        """What a measure counts for each member: "books", in "authors with at least 2 books"."""
        if not (isinstance(measure, Count) and is_open(measure)):
            return None
        parts, things = operands(measure.operand, And), self.subjects.of(measure.operand, subject)
        link, *more_links = filter(is_open, parts)
        # A link that is named after the member goes without saying.
        if (
            not more_links
            and isinstance(things.head, tree.Class)
            and isinstance(link, Join)
            and self._link(link, About(things, True, subject)).text == _with_it(subject)
        ):
            rest: list[Form] = [things.head, *(part for part in parts if part != link)]
            return self.phrase(reduce(And, rest), style, subject)
        return self.phrase(measure.operand, style, subject)

    def _clause(self, form: Form, about: About) -> Said:
        match form:
            case Join():
                return self._link(form, about)
            case Or() if self.subjects.is_condition(form):
                if link := _one_link(form):
                    return self._link(link, about)
                return self._either(form, about._replace(is_first=False))
            case tree.Class():
                style = BARE if about.plural else ONE
                return self.phrase(form, style, about.it).after(about.that_is)
            case Or() | tree.Entity() | Literal() | It() | Count() | tree.Aggregate():
                return self.phrase(form, ONE, about.it).after(about.that_is)
            case tree.Comparison() | tree.Versus() | tree.TextTest() | tree.DateTest():
                return self._comparative(form, about) or self._test(form, about)
            case _ if isinstance(form, And | During | tree.Superlative | tree.Extension):
                return self.phrase(form, THE, about.it).after(f"{about.that_is}among ")
            case _:
                assert_never(form)

    def _either(self, form: Or, about: About) -> Said:
        choices = []
        for choice in operands(form, Or):
            said = self.clauses(operands(choice, And), about)
            choices.append(said[0] if len(said) == 1 else plain(f"({joined(said, 'and').text})"))
        return open_ended(joined(choices, "or").text)

    def _link(self, form: Join, about: About) -> Said:
        step, other = form.relation, self.subjects.of(form.operand, about.it)
        label = self.glossary.label(step, about.subject.classes, other.classes)
        said = self.phrase(form.operand, ONE, about.it, self.glossary.starts(step.flipped()))
        if label.verb and step.reverse:
            return plain(f"that {said.closed} {label.verb.one}")
        if label.verb and label.verb.one.startswith("is ") and " of" not in label.verb.one:
            return said.after(f"{about.being}{label.verb.one.removeprefix('is ')} ")
        if label.verb:
            return said.after(f"that {label.verb.by_number(about.plural)} ")
        is_many = label.is_plural and not self.glossary.kind(tree.Relation(step.id))
        if step.reverse and is_many and label.noun == about.subject.noun:
            return said.after(f"{about.that_is}among those of ")
        if step.reverse:
            return said.after(f"{about.that_is}{'among ' * is_many}the {label.written} of ")
        if label.written == "author" and not other.kind and not isinstance(form.operand, It):
            return said.after(f"{about.being}by ")
        if other.noun == label.noun and said.text.startswith((indefinite(other.noun.one), "that ")):
            return said.after("with ")
        verb = "include" if is_many else BE.by_number(label.is_plural)
        return said.after(f"whose {label.written} {verb} ")

    def _comparative(self, form: Test, about: About) -> Said | None:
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
        return other.after(f"{about.being}{word.comparative} than ")

    def _test(self, form: Test, about: About) -> Said:
        start, plural = self._tested(form.chain, about.subject)
        if isinstance(form, tree.TextTest):
            verb = _TEXT_TESTS[form.operator].by_number(plural)
            return plain(f"{start} {verb} {value_text(form.value)}")
        start += f" {BE.by_number(plural)} "
        if isinstance(form, tree.DateTest):
            word = "in" if form.operator == "WITHIN" else form.operator.lower()
            return plain(f"{start}{word} {form.when}")
        test = degrees.comparison(form.operator, self.glossary.kind(form.chain[-1])) or "equal to "
        return self.phrase(form.children()[0], ONE, about.it).after(start + test)

    def _tested(self, chain: Chain, subject: Subject) -> tuple[str, bool]:
        """The start of a test's clause, and whether its verb is plural."""
        if label := self.subjects.attribute(chain, subject):
            return f"whose {label.written}", label.is_plural
        return f"for which {self.phrase(follow(It(), chain), ONE, subject).closed}", False


def _one_link(form: Or) -> Join | None:
    """For "whose genre is Crime or Romance", where only the names or the values differ."""
    choices = operands(form, Or)
    links = [choice for choice in choices if isinstance(choice, Join)]
    ends: list[Form] = [k.operand for k in links if isinstance(k.operand, tree.Entity | Literal)]
    if len(ends) < len(choices) or len({link.relation for link in links}) > 1:
        return None
    return Join(links[0].relation, reduce(Or, ends))


def _with_it(subject: Subject) -> str:
    return f"with that {subject.noun.one}"

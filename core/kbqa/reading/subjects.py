"""The noun that a set goes by, and what is known of its members."""

from collections.abc import Mapping
from typing import NamedTuple, assert_never

from kbqa.forms import tree
from kbqa.forms.dates import PERIOD_KINDS
from kbqa.forms.terms import is_term
from kbqa.forms.traversal import path_of
from kbqa.forms.tree import And, Chain, Class, Form, Join, Minus, Or, Relation
from kbqa.reading.conditions import (
    Filter,
    Plain,
    Test,
    backwards,
    conditions_of,
    first_step,
    links_of,
    measure_of,
)
from kbqa.reading.english import Word, listed
from kbqa.reading.glossary import THING, VALUE, Classes, Glossary, Named
from kbqa.reading.labels import Label
from kbqa.reading.routes import Routes
from kbqa.reading.simplifying import Simplifier

_COMPOUNDING = listed("code description details id name title")
_DATE_KINDS = {"TODAY": "date", "SHIFT": "date", "DAY": "date"}
_DATE_KINDS |= {kind.upper(): kind for kind in PERIOD_KINDS}


class Subject(NamedTuple):
    """The members of a set."""

    noun: Word = THING
    classes: Classes = frozenset()
    kind: str = ""
    """Of value, if they are values."""
    is_single: bool = False
    """Whether one speaks of it as one: Emma, or the cheapest book."""
    head: Class | Join | None = None
    """The part that the noun stands for, as in "the books" or "the authors of Emma"."""
    key: Chain = ()
    """The path that the noun is named after, as "genre" is in "the genres of the books"."""
    is_group: bool = False
    """Whether `IT` stands for many of them."""
    members: Form | None = None
    """The set that the groups are made of, if `IT` is to be read as that."""
    mentioned: Form | None = None
    """A set in an earlier measure of them, which "such books" can refer to."""


class Subjects:
    """Knows only what a reader can see in the reading, so that it may decide what a label means."""

    def __init__(self, glossary: Glossary, entities: Mapping[str, Named]) -> None:
        self.glossary, self.routes, self.entities = glossary, glossary.shared(Routes), entities
        self.simplifier = Simplifier(glossary, self.routes)

    def of(self, form: Form, it: Subject) -> Subject:
        match form:
            case tree.Entity(node):
                return Subject(classes=self.entities[node].classes, is_single=True)
            case tree.It():
                return it._replace(
                    is_single=not it.is_group, head=None, is_group=False, mentioned=None
                )
            case tree.Aggregate() | tree.Summary() if form.operator in ("MIN", "MAX"):
                kind = self.of(measure_of(form), self.of(form.operand, it)).kind
                return Subject(VALUE, kind=kind or "value", is_single=True)
            case tree.Calculation(function):
                return Subject(VALUE, kind=_DATE_KINDS.get(function, "value"), is_single=True)
            case tree.Literal() | tree.Count() | tree.Aggregate() | tree.Summary():
                return Subject(VALUE, kind="value", is_single=True)
            case tree.Table() | tree.Row() | tree.Ask():
                return Subject()
            case tree.Superlative() | tree.Extremes() | tree.Nth():
                return self.of(form.operand, it)._replace(is_single=True)
            case tree.Ordered() | tree.First() | tree.Per():
                return self.of(form.operand, it)._replace(is_single=False)
            case tree.Group(operand):
                return self.of(operand, it)._replace(is_single=False, key=(), is_group=True)
            case tree.Operator():
                return self.of(form.lowered(), it)
            case Or() if not self.is_condition(form):
                return self._of_any(form, it)
            case _ if isinstance(form, Plain | Or):
                return self._of_all(form, it)
            case _:
                assert_never(form)

    def of_class(self, name: str) -> Subject:
        return Subject(self.glossary.noun(name), self.glossary.lineage(name), head=Class(name))

    def is_condition(self, form: Form) -> bool:
        """Whether a form brings no noun of its own, and so can be read as a clause."""
        if isinstance(form, And | Or):
            return self.is_condition(form.left) and self.is_condition(form.right)
        if isinstance(form, Minus | Filter):
            return self.is_condition(form.children()[0])
        if isinstance(form, Join):
            step = form.relation
            is_verb = bool(self.glossary.plain_label(step.id).verb)
            return not step.reverse or is_verb or bool(self.glossary.implied_class(step))
        return isinstance(form, Test)

    def source(self, head: Join, it: Subject) -> tuple[Label, Form]:
        """What a set that a relation leads to is called, and what it is of."""
        (chain, ends), glossary = links_of(head), self.glossary
        name = glossary.implied_class(head.relation)
        if name and (leg := self.routes.leg(chain, glossary.lineage(name))):
            return Label(glossary.noun(name), not leg[-1].reverse), ends[len(leg) - 1]
        owner, step = self.of(head.operand, it), head.relation.flipped()
        if glossary.kind(step):
            return glossary.own_label(step, owner.classes), head.operand
        return glossary.label(head.relation, frozenset(), owner.classes), head.operand

    def step_noun(self, chain: Chain, classes: Classes) -> tuple[Label, Chain] | None:
        """A noun for the start of a chain, and the steps that it stands for."""
        glossary, step = self.glossary, chain[0]
        leg = self.routes.leg(chain, classes)
        if leg and (leg[1:] or step.reverse):
            return Label(glossary.noun(glossary.schema.end_class(leg[-1]) or "")), leg
        label = glossary.own_label(step, classes)
        return None if step.reverse or label.verb else (label, chain[:1])

    def attribute(self, chain: Chain | None, subject: Subject) -> Label | None:
        """A chain as one noun, such as "author's age"."""
        before, label = "", None
        known = owners = subject.classes
        whole = chain = chain or ()
        while chain:
            if not (found := self.step_noun(chain, known)):
                return None
            before += self._owning(label.noun.one, found[0].written, owners) if label else ""
            label, leg = found
            chain, owners, known = chain[len(leg) :], known, self.glossary.starts(leg[-1].flipped())
        if label and self.is_total(whole[-1]) and (whole[1:] or subject.is_group):
            before += "total "
        return label and label._replace(noun=label.noun.around(before))

    def _owning(self, noun: str, owned: str, classes: Classes) -> str:
        """ "Customer id" reads better than "customer's id", where it can mean nothing else."""
        compound = f"{noun} {owned}"
        is_taken = self.glossary.is_taken(compound, classes) or self.glossary.is_class(compound)
        if owned in _COMPOUNDING and not is_taken:
            return f"{noun} "
        return (
            f"{noun}' " if noun.endswith("s") and not noun.endswith(("ss", "us")) else f"{noun}'s "
        )

    def is_total(self, step: Relation) -> bool:
        """Whether it is a term whose value for many things is the sum of theirs."""
        term = self.glossary.kb.terms.get(step.id) if is_term(step.id) else None
        return bool(term and term.adds_up and not step.reverse)

    def key_noun(self, chain: Chain, owner: Subject) -> Word | None:
        """A chain as a noun that stands far from its owner: "product name", not "name"."""
        if not (label := self.attribute(chain, owner)):
            return None
        if not chain[1:] and self.glossary.kind(chain[0]):
            return self.glossary.label(chain[0], owner.classes, frozenset()).noun
        one, many = (text.replace("'s ", " ").replace("s' ", "s ") for text in label.noun)
        is_taken = chain[1:] and self.glossary.is_taken(one, owner.classes)
        return label.noun if is_taken or "'" in one else Word(one, many)

    def _of_any(self, form: Or, it: Subject) -> Subject:
        first, second = self.of(form.left, it), self.of(form.right, it)
        kind = first.kind and second.kind and (first.kind if first.kind == second.kind else "value")
        return self._unnamed(first.classes & second.classes, kind, first.noun, second.noun)

    def _unnamed(self, classes: Classes, kind: str, *nouns: Word) -> Subject:
        if len(set(nouns)) == 1 and nouns[0] != THING:
            return Subject(nouns[0], classes, kind)
        if len(names := self.glossary.narrowest(classes)) == 1 and not self.glossary.schema.domains:
            return Subject(self.glossary.noun(names[0]), classes)
        return Subject(VALUE if kind else THING, classes, kind)

    def _of_all(self, form: Form, it: Subject) -> Subject:
        conditions = conditions_of(form)
        parts, is_alone = conditions.required, conditions.size == 1
        if classes := [part for part in parts if isinstance(part, Class)]:
            known = frozenset[str]().union(*(self.glossary.lineage(part.id) for part in classes))
            return self.of_class(classes[0].id)._replace(classes=known)
        heads = [part for part in parts if isinstance(part, Join) and self._is_head(part)]
        implied = next(filter(None, map(self._implied, parts)), None)
        if heads and (is_alone or not implied):
            led_to = self._led_to(heads[0], it)
            return led_to if is_alone else led_to._replace(is_single=False)
        if implied:
            return self.of_class(implied)
        inner = [self.of(part, it) for part in parts if not self.is_condition(part)]
        if len(parts) == len(inner) == 1:
            return inner[0]._replace(head=None, is_single=False)
        kind = next((subject.kind for subject in inner if subject.kind), "")
        return self._unnamed(frozenset[str]().union(*(each.classes for each in inner)), kind)

    def _is_head(self, part: Join) -> bool:
        """Whether it reads as "the authors of …", and not as "the customers with an order"."""
        (chain, ends), step = links_of(part), part.relation
        leg = self.routes.leg(chain, self.glossary.starts(step))
        if leg and path_of(ends[len(leg) - 1]) == ():
            return True
        if leg and (not leg[-1].reverse or isinstance(ends[len(leg) - 1], Class)):
            return False
        return step.reverse and not self.glossary.plain_label(step.id).verb

    def _led_to(self, head: Join, it: Subject) -> Subject:
        (label, source), step = self.source(head, it), head.relation
        kind, is_many = self.glossary.kind(step.flipped()), label.is_plural or step.repeats
        is_single = self.of(source, it).is_single and not (is_many and not kind)
        if self.is_total(step.flipped()) and not self.of(source, it).is_single:
            return Subject(
                Word(label.written, label.written).around("total "), kind=kind, head=head
            )
        key = backwards((step,)) if source is head.operand else ()
        return Subject(label.noun, self.glossary.starts(step), kind, is_single, head, key)

    def _implied(self, form: Form) -> str | None:
        if isinstance(form, Or):
            sides = (next(map(self._implied, conditions_of(s).required)) for s in form.children())
            left, right = sides
            return left if left == right else None
        step = first_step(form)
        return step and self.glossary.implied_class(step)

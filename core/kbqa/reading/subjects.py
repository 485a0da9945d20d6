"""The noun that a set goes by, and what is known of its members."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, assert_never

from kbqa.forms import tree
from kbqa.forms.dates import PERIOD_KINDS
from kbqa.forms.terms import is_term
from kbqa.forms.traversal import computes_with_path, path_of
from kbqa.forms.tree import And, Chain, Class, Form, Join, Minus, Or, Relation
from kbqa.reading.conditions import (
    Filter,
    Plain,
    Ranking,
    Test,
    backwards,
    conditions_of,
    first_step,
    links_of,
    measure_of,
)
from kbqa.reading.english import Word, listed
from kbqa.reading.facts import Facts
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
    """The path that the noun is named after, as "genre" is in "the genres of the books".

    For groups, it is the first step of all their keys, if they share one."""
    is_group: bool = False
    """Whether `IT` stands for many of them."""
    is_by_values: bool = False
    """Whether they are grouped by values alone, which exist only where a member has them."""
    members: Form | None = None
    """The set that the groups are made of, if `IT` is to be read as that."""
    mentioned: Form | None = None
    """A set in an earlier measure of them, which "such books" can refer to."""


class Subjects:
    """Knows only what a reader can see in the reading, so that it may decide what a label means."""

    def __init__(self, glossary: Glossary, entities: Mapping[str, Named]) -> None:
        self.glossary, self.routes, self.entities = glossary, glossary.shared(Routes), entities
        self.facts, self.simplifier = glossary.shared(Facts), Simplifier(glossary)
        # Each level of a form asks more than once about the one below.
        self.of = cache(self._of)

    def _of(self, form: Form, it: Subject) -> Subject:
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
            case tree.First(count):
                return self.of(form.operand, it)._replace(is_single=count == 1)
            case tree.Ordered() | tree.Per():
                return self.of(form.operand, it)._replace(is_single=False)
            case tree.Group():
                return self._of_groups(form, it)
            case tree.Operator():
                return self.of(form.lowered(), it)
            case Or() if not self.is_condition(form):
                return self._of_any(form, it)
            case _ if isinstance(form, Plain | Or):
                return self._of_all(form, it)
            case _:
                assert_never(form)

    def of_class(self, name: str) -> Subject:
        return Subject(self.routes.noun(name), self.glossary.lineage(name), head=Class(name))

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
            return Label(self.routes.noun(name), not leg[-1].reverse), ends[len(leg) - 1]
        owner, step = self.of(head.operand, it), head.relation.flipped()
        if glossary.kind(step):
            return glossary.own_label(step, owner.classes), head.operand
        return glossary.label(head.relation, frozenset(), owner.classes), head.operand

    def step_noun(self, chain: Chain, classes: Classes) -> tuple[Label, Chain] | None:
        """A noun for the start of a chain, and the steps that it stands for."""
        glossary, step = self.glossary, chain[0]
        leg = self.routes.leg(chain, classes)
        if leg and (leg[1:] or step.reverse):
            return Label(self.routes.noun(glossary.schema.end_class(leg[-1]) or "")), leg
        label = glossary.own_label(step, classes)
        return None if step.reverse or label.verb else (label, chain[:1])

    def attribute(self, chain: Chain | None, subject: Subject) -> Label | None:
        """A chain as one noun, such as "author's age"."""
        if chain and (chain[1:] or subject.is_group) and self.pooling(chain[-1]):
            return self._pooled(chain, subject)
        before, label, chain = "", None, chain or ()
        known = owners = subject.classes
        while chain:
            if not (found := self.step_noun(chain, known)):
                return None
            before += self._owning(label.noun.one, found[0].written, owners) if label else ""
            label, leg = found
            chain, owners, known = chain[len(leg) :], known, self.glossary.starts(leg[-1].flipped())
        return label and label._replace(noun=label.noun.around(before))

    def _owning(self, noun: str, owned: str, classes: Classes) -> str:
        """The words before `owned`. "Customer id" needs no "'s" if it can mean nothing else."""
        if owned.startswith(f"{noun} ") and not self._may_mean_more(owned, classes):
            return ""
        compound = f"{noun} {owned}"
        if owned in _COMPOUNDING and not self._may_mean_more(compound, classes):
            return f"{noun} "
        return (
            f"{noun}' " if noun.endswith("s") and not noun.endswith(("ss", "us")) else f"{noun}'s "
        )

    def _may_mean_more(self, text: str, classes: Classes) -> bool:
        return self.glossary.is_taken(text, classes) or self.glossary.is_class(text)

    def shared_owner(self, chains: Sequence[Chain | None], subject: Subject) -> Label | None:
        """The one thing that the chains all end in values of."""
        first, *others = (chain[:-1] if chain else () for chain in chains)
        if not first or any(other != first for other in others):
            return None
        return self.attribute(first, subject) if all(map(self.facts.is_to_one, first)) else None

    def last_nouns(self, chains: Sequence[Chain]) -> list[Label] | None:
        """For the last step of each chain."""
        owners = (Subject(classes=self.glossary.starts(chain[-2].flipped())) for chain in chains)
        labels = [self.attribute(c[-1:], owner) for c, owner in zip(chains, owners, strict=True)]
        found = [label for label in labels if label]
        return found if len(found) == len(chains) else None

    def pooling(self, step: Relation) -> str:
        """For a term that has one value for many things together, the word that says so."""
        term = self.glossary.kb.terms.get(step.id) if is_term(step.id) else None
        if not term or step.reverse:
            return ""
        is_of_one = path_of(term.form) is not None or computes_with_path(term.form)
        return "total" if term.adds_up else "" if is_of_one else "overall"

    def _pooled(self, chain: Chain, subject: Subject) -> Label | None:
        """A customer's "total revenue" is that of all the order lines on the way."""
        *way, last = chain
        text = self.glossary.label(last, self.glossary.starts(last), frozenset()).written
        text = f"{self.pooling(last)} {text}"
        is_obvious = self.routes.is_obvious(tuple(way), subject.classes)
        if way and (not is_obvious or self.glossary.is_taken(text, subject.classes)):
            if not (things := self.attribute(tuple(way), subject)):
                return None
            text += f" of {things.noun.many}"
        return Label(Word(text, text))

    def key_noun(self, chain: Chain, owner: Subject) -> Word | None:
        """A chain as a noun that stands far from its owner: "product name", not "name"."""
        if not (label := self.attribute(chain, owner)):
            return None
        if not chain[1:] and self.glossary.kind(chain[0]):
            noun = self.glossary.label(chain[0], owner.classes, frozenset()).noun
            # The party of a party is its name.
            is_owner = noun.one == owner.noun.one and label.noun != noun
            return label.noun.around(f"{noun.one} ") if is_owner else noun
        one, many = (text.replace("'s ", " ").replace("s' ", "s ") for text in label.noun)
        is_taken = chain[1:] and self.glossary.is_taken(one, owner.classes)
        return label.noun if is_taken or "'" in one else Word(one, many)

    def _of_groups(self, form: tree.Group, it: Subject) -> Subject:
        members = self.of(form.operand, it)
        first, *others = {(path_of(key) or ())[:1] for key in form.keys}
        return Subject(
            members.noun,
            members.classes,
            members.kind,
            key=() if others else first,
            is_group=True,
            is_by_values=all(self.of(key, members).kind for key in form.keys),
        )

    def _of_any(self, form: Or, it: Subject) -> Subject:
        first, second = self.of(form.left, it), self.of(form.right, it)
        kind = first.kind and second.kind and (first.kind if first.kind == second.kind else "value")
        return self._unnamed(first.classes & second.classes, kind, first.noun, second.noun)

    def _unnamed(self, classes: Classes, kind: str, *nouns: Word) -> Subject:
        if len(set(nouns)) == 1 and nouns[0] != THING:
            return Subject(nouns[0], classes, kind)
        if len(names := self.glossary.narrowest(classes)) == 1 and not self.glossary.schema.domains:
            return Subject(self.routes.noun(names[0]), classes)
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
            return self.of_class(implied)._replace(is_single=any(map(self.facts.identifies, parts)))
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
        if leg:
            end, source = ends[len(leg) - 1], self.glossary.implied_class(leg[-1].flipped())
            if not leg[0].reverse:
                return False
            is_many = isinstance(end, Plain) and not self.facts.identifies(end)
            is_held = isinstance(end, Class) or (is_many and self.routes.is_association(source))
            return isinstance(end, Ranking) or (leg[-1].reverse and not is_held)
        return step.reverse and not self.glossary.plain_label(step.id).verb

    def _led_to(self, head: Join, it: Subject) -> Subject:
        (label, source), step = self.source(head, it), head.relation
        kind, is_many = self.glossary.kind(step.flipped()), label.is_plural or step.repeats
        is_single = self.of(source, it).is_single and not (is_many and not kind)
        if (word := self.pooling(step.flipped())) and not self.of(source, it).is_single:
            noun = Word(label.written, label.written).around(f"{word} ")
            return Subject(noun, kind=kind, head=head)
        key = backwards((step,)) if source is head.operand else ()
        return Subject(label.noun, self.glossary.starts(step), kind, is_single, head, key)

    def _implied(self, form: Form) -> str | None:
        if isinstance(form, Or):
            sides = (next(map(self._implied, conditions_of(s).required)) for s in form.children())
            left, right = sides
            return left if left == right else None
        step = first_step(form)
        return step and self.glossary.implied_class(step)

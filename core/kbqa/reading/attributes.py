"""A path from a member as one noun: "price", "author's age", "total revenue"."""

from collections.abc import Sequence
from typing import NamedTuple

from kbqa.forms.terms import is_term
from kbqa.forms.traversal import computes_with_path, path_of
from kbqa.forms.tree import Chain, Class, Form, Join, Relation
from kbqa.reading.english import Word, listed
from kbqa.reading.extensions import Extensions
from kbqa.reading.facts import Facts
from kbqa.reading.glossary import THING, Classes, Glossary
from kbqa.reading.labels import Label
from kbqa.reading.routes import Routes

_COMPOUNDING = listed("code description details id name title")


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


class Attributes:
    """Knows only what a reader can see in the reading, so that it may decide what a label means."""

    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self.routes, self.facts = glossary.shared(Routes), glossary.shared(Facts)
        self.extensions = glossary.shared(Extensions)

    def step_noun(self, chain: Chain, classes: Classes) -> tuple[Label, Chain] | None:
        """A noun for the start of a chain, and the steps that it stands for."""
        glossary, step = self.glossary, chain[0]
        if self.extensions.starts_with_column(chain):
            return glossary.plain_label(chain[1].id), chain[:2]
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
            # Far from its owner, a party's "party" and its "name" are both "party name".
            is_owner = noun.one == owner.noun.one and label.noun != noun
            is_vague = noun.one in _COMPOUNDING and owner.classes
            named = label.noun.around(f"{owner.noun.one} ")
            is_free = not self.glossary.is_taken(named.one, owner.classes)
            return named if (is_owner or is_vague) and is_free else noun
        one, many = (text.replace("'s ", " ").replace("s' ", "s ") for text in label.noun)
        is_taken = chain[1:] and self.glossary.is_taken(one, owner.classes)
        return label.noun if is_taken or "'" in one else Word(one, many)

"""A graph's classes and relations, whether an ontology declares them or the data implies them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import assert_never
from urllib.parse import unquote

from kbqa.forms import (
    Aggregate,
    And,
    Ask,
    Calculation,
    Class,
    Compared,
    Comparison,
    Count,
    DateTest,
    During,
    Entity,
    Extension,
    Extremes,
    First,
    Form,
    Group,
    Having,
    Hierarchy,
    It,
    Join,
    Literal,
    Minus,
    Nth,
    Operator,
    Or,
    Ordered,
    Per,
    PeriodTest,
    Relation,
    Row,
    Summary,
    Superlative,
    Table,
    TextTest,
    Versus,
)
from kbqa.forms.hierarchy import reached
from kbqa.text import fold, name_words

__all__ = ["ORDERED_KINDS", "RelationInfo", "Schema", "included_steps", "local_name"]

ORDERED_KINDS = ("integer", "float", "date", "duration", "time")
"""The kinds of value that comparisons and superlatives apply to."""


@dataclass(frozen=True, slots=True)
class RelationInfo:
    """What a relation connects."""

    domain: str | None = None
    """A class that every subject has."""
    range: str | None = None
    """A class that every object has."""
    value: str = ""
    """Empty for nodes; else integer, float, date, duration, time, boolean or text."""
    cardinality: str = ""
    """Subjects to objects, such as `many-to-one` for a book's year. Empty if it is not known."""


@dataclass(frozen=True)
class Schema:
    """A graph's classes and relations. An *item* is either, known by its id in forms."""

    relations: Mapping[str, RelationInfo] = field(default_factory=dict)
    """Each relation's classes and kind of value."""
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Every class, with its direct parents."""
    inverses: Mapping[str, str] = field(default_factory=dict)
    """For a relation, the one that has the same facts reversed."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The words for the items that have a label."""
    domains: Mapping[str, str] = field(default_factory=dict)
    """Each item's subject area, where an ontology declares those."""
    excluded_prefixes: tuple[str, ...] = ()
    """Items whose ids start so are never proposed."""
    wordings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other words for an item: `also` in schema.yaml."""
    uses: Mapping[str, tuple[tuple[str | None, str | None], ...]] = field(default_factory=dict)
    """For a relation that several classes use: each class of subject, with a class of object."""
    units: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a relation whose numbers have units: those, as in `kbqa.forms.quantities.ValueFormat`."""
    broader: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a relation, those that it is directly a kind of."""
    includes: Mapping[str, tuple[Relation, ...]] = field(default_factory=dict)
    """For a relation, the other steps whose facts count as its own. See `included_steps`."""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    """What an item means, in its owner's words, such as the comment on a column."""
    derived: tuple[str, ...] = ()
    """The classes that repeat facts of others, as views do. A question must call for them."""
    codes: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    """For a relation, the names of its coded values: `values` in schema.yaml."""

    def offers(self, relation: str) -> bool:
        """Whether a parser may propose the relation. Any relation can be executed."""
        return relation in self.relations and not relation.startswith(self.excluded_prefixes)

    @cached_property
    def offered_relations(self) -> tuple[str, ...]:
        """Those that `offers` allows, sorted."""
        return tuple(sorted(filter(self.offers, self.relations)))

    @cached_property
    def items(self) -> tuple[str, ...]:
        """The full schema: what the ontology assigns to domains, or else all that is offered."""
        classes = (name for name in self.parents if not name.startswith(self.excluded_prefixes))
        return tuple(sorted(self.domains or {*self.offered_relations, *classes}))

    def descendants(self) -> dict[str, tuple[str, ...]]:
        """For each class that has any, all the classes below it."""
        return dict(Hierarchy(self.parents))

    def start_class(self, step: Relation) -> str | None:
        """The class that a step leads from. None if it is unknown, or a value."""
        info = self.relations.get(step.id)
        if info is None or (step.reverse and info.value):
            return None
        return info.range if step.reverse else info.domain

    def end_class(self, step: Relation) -> str | None:
        """The class that a step leads to. None if it is unknown, or a value."""
        return self.start_class(step.flipped())

    def start_classes(self, step: Relation, end: str | None = None) -> tuple[str, ...]:
        """The classes that use a step, where several do; only those that it leads from to `end`."""
        pairs = [pair[::-1] if step.reverse else pair for pair in self.uses.get(step.id, ())]
        fitting = [pair for pair in pairs if pair[1] == end] if end else []
        return tuple(dict.fromkeys(start for start, _ in fitting or pairs if start))

    def end_classes(self, step: Relation, start: str | None = None) -> tuple[str, ...]:
        """The classes that a step leads to, where several use it; from `start`, if that does."""
        return self.start_classes(step.flipped(), start)

    def value_kind(self, step: Relation) -> str:
        """The kind of value that a step leads to; empty if it leads to nodes."""
        info = self.relations.get(step.id)
        return info.value if info and not step.reverse else ""

    def fans_out(self, step: Relation) -> bool:
        """Whether the cardinality says that a step may lead from one thing to several."""
        stated = self.relations.get(step.id, RelationInfo()).cardinality
        if step.repeats:
            return True
        return stated.startswith("many") if step.reverse else stated.endswith("many")

    def canonical(self, step: Relation) -> Relation:
        """One spelling for a step and its inverse relation, taken backwards."""
        inverse = self.inverses.get(step.id) if step.reverse else None
        return step if inverse is None else Relation(inverse, repeats=step.repeats)

    def domain_of(self, item: str) -> str:
        """The subject area of an item: as declared, or else its namespace or first name part."""
        if item in self.domains:
            return self.domains[item]
        if item.startswith("<"):
            return re.sub(r"[^/#:]*$", "", item[1:-1])
        return ".".join(item.split(".")[: 2 if item.startswith("base.") else 1])

    def text(self, item: str) -> str:
        """An item in words: its label, or else its name split into words."""
        return fold(self.labels.get(item, "")) or " ".join(name_words(local_name(item)))

    def own_name(self, item: str) -> str:
        """An item in words, without the subject area and class that a dotted id starts with."""
        return " ".join(name_words(self.labels.get(item) or local_name(item).rpartition(".")[2]))

    def answer_class(self, form: Form) -> str | None:
        """The class of a form's answers, as stated or as its outermost relation implies."""
        match form:
            case Class(name):
                return name
            case Join(step):
                return self.start_class(step)
            case Comparison() | Versus() | TextTest() | DateTest() | PeriodTest():
                return self.start_class(form.chain[0])
            case And(left, right):
                first, second = (right, left) if isinstance(right, Class) else (left, right)
                return self.answer_class(first) or self.answer_class(second)
            case Count(operand) | Superlative(_, operand) | During(operand):
                return self.answer_class(operand)
            case Minus() | Having() | Extremes() | Ordered() | First() | Compared() | Nth():
                return self.answer_class(form.children()[0])
            case Or(left, right):
                shared = self.answer_class(left)
                return shared if shared == self.answer_class(right) else None
            case Entity() | Literal() | It() | Aggregate() | Table() | Row() | Ask():
                return None
            case Summary() | Calculation() | Group() | Per():
                return None
            case Operator():
                return self.answer_class(form.lowered())
            case _:
                assert_never(form)

    def with_answer_class(self, form: Form) -> Form:
        """The form with the class that it leaves unsaid spelt out, as GrailQA writes forms."""
        match form:
            case Count(operand):
                return Count(self.with_answer_class(operand))
            case Superlative(operator, operand, chain):
                return Superlative(operator, self.with_answer_class(operand), chain)
            case Class() | And(Class(), _) | And(_, Class()):
                return form
            case And() | Join() | Comparison() | During() | Entity() | Literal():
                name = self.answer_class(form)
                return And(Class(name), form) if name else form
            case _ if isinstance(form, Extension):
                return form
            case _:
                assert_never(form)


def included_steps(
    broader: Mapping[str, Iterable[str]], inverses: Iterable[tuple[str, str]]
) -> dict[str, tuple[Relation, ...]]:
    """For each relation, the steps that imply it: its inverses reversed, and its narrower kinds."""
    direct: dict[Relation, list[Relation]] = {}
    links = [(wide, Relation(name)) for name, listed in broader.items() for wide in listed]
    links += [(a, Relation(b, True)) for pair in inverses for a, b in (pair, pair[::-1])]
    for name, step in links:
        direct.setdefault(Relation(name), []).append(step)
        direct.setdefault(Relation(name, True), []).append(step.flipped())
    found = {name: tuple(sorted(reached([Relation(name)], direct)[1:])) for name, _ in links}
    return {name: steps for name, steps in found.items() if steps}


def local_name(item: str) -> str:
    """An id without its namespace."""
    if not item.startswith("<"):
        return item
    return unquote(re.split(r"[/#:]", item[1:-1].rstrip("/#"))[-1])

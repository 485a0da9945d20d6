"""The noun that a set goes by, and what is known of its members."""

from collections.abc import Mapping
from functools import cache
from typing import assert_never

from kbqa.forms import tree
from kbqa.forms.dates import PERIOD_KINDS
from kbqa.forms.traversal import path_of
from kbqa.forms.tree import And, Class, Form, Join, Minus, Or, Relation
from kbqa.reading.attributes import Attributes, Subject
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
from kbqa.reading.english import Word
from kbqa.reading.glossary import THING, VALUE, Classes, Glossary, Named
from kbqa.reading.labels import Label, class_noun
from kbqa.reading.simplifying import Simplifier

_DATE_KINDS = {"TODAY": "date", "SHIFT": "date", "DAY": "date"}
_DATE_KINDS |= {kind.upper(): kind for kind in PERIOD_KINDS}


class Subjects(Attributes):
    """Works out the subject of any form."""

    def __init__(self, glossary: Glossary, entities: Mapping[str, Named]) -> None:
        super().__init__(glossary)
        self.entities, self.simplifier = entities, Simplifier(glossary, entities)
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
            thing = glossary.keyed_thing(name) if leg[0].reverse else ""
            noun = (
                class_noun(thing)
                if thing and not glossary.is_class(thing)
                else self.routes.noun(name)
            )
            return Label(noun, not leg[-1].reverse), ends[len(leg) - 1]
        owner, step = self.of(head.operand, it), head.relation.flipped()
        if glossary.kind(step) and (found := self._of_linked(step, head.operand, it)):
            return found
        if glossary.kind(step):
            return glossary.own_label(step, owner.classes), head.operand
        return glossary.label(head.relation, frozenset(), owner.classes), head.operand

    def _of_linked(self, column: Relation, things: Form, it: Subject) -> tuple[Label, Form] | None:
        """A column of an extension, or the key that a link holds: "the customer id of an order"."""
        if not isinstance(things, Join):
            return None
        chain, text = (things.relation.flipped(), column), self.glossary.text
        if self.extensions.starts_with_column(chain):
            return self.glossary.plain_label(column.id), things.operand
        if chain[0].reverse or self.of(things, it).head != things:
            return None
        if self.source(things, it)[1] is not things.operand:
            return None
        label = self.attribute(chain, self.of(things.operand, it))
        is_key = label and text(chain[0].id) in (label.written, text(column.id))
        return (label, things.operand) if label and is_key and "'" not in label.written else None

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
        if self.extensions.is_link(step.flipped()) and not isinstance(part.operand, Ranking):
            return False
        if leg:
            end = ends[len(leg) - 1]
            if not leg[0].reverse:
                return False
            is_held = isinstance(end, Plain) and not self.facts.identifies(end)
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

"""Draws sets of things from a graph, by walks that follow its facts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce

from kbqa import forms
from kbqa.forms import Chain, Comparator, Entity, Extreme, Form, Literal, Relation
from kbqa.forms.literals import DATE_TYPES, FLOAT, XSD, plain_text
from kbqa.forms.quantities import ValueFormat, read_clock, read_number
from kbqa.interfaces import KnowledgeBase
from kbqa.rdf.dialect import blank_name
from kbqa.schema import ORDERED_KINDS
from kbqa.values import first_column
from kbqa_plugins.generators.templates.choosing import Chooser, DeadEnd

_FACTS_A_RELATION = 60
_LONGEST_TEXT = 60
_PERIODS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_ENOUGH_ANSWERS = 200
_CLASS_NAMED = 0.75  # Of questions about a relation that several classes use.
_DISTINCT_KINDS = 0.6  # At most this share of a relation's ends differ, if they are kinds.


@dataclass(frozen=True)
class Constant:
    """An entity or a value, as a question would give it."""

    form: Entity | Literal
    text: str


@dataclass(frozen=True)
class Condition:
    """`chain` leads from a thing to the target. It has two steps if it crosses an unnamed node."""

    chain: Chain
    target: "Constant | Group"
    operator: Comparator | None = None

    @property
    def form(self) -> Form:
        *before, last = self.chain
        inner = self.target.form if isinstance(self.target, Constant) else self.target.inner
        form: Form = forms.Join(last, inner)
        if self.operator and isinstance(inner, Literal):
            form = forms.Comparison(self.operator, (last,), inner)
        return forms.follow(form, backwards(before))


@dataclass(frozen=True)
class Group:
    """A set of things. Its class `narrows` it if things of other classes meet its conditions."""

    of_class: str | None
    conditions: tuple[Condition, ...] = ()
    ranked_by: tuple[Extreme, Chain] | None = None
    narrows: bool = False

    @property
    def form(self) -> Form:
        parts: list[Form] = [forms.Class(self.of_class)] if self.of_class else []
        members = reduce(forms.And, [*parts, self._tests] if self.conditions else parts)
        if self.ranked_by:
            return forms.Superlative(self.ranked_by[0], members, self.ranked_by[1])
        return members

    @property
    def inner(self) -> Form:
        """As part of a larger form, where the relations may imply the class."""
        is_needed = self.ranked_by or self.narrows or not self.conditions
        return self.form if is_needed else self._tests

    @property
    def _tests(self) -> Form:
        return reduce(forms.And, [condition.form for condition in self.conditions])


class Sampler:
    """`appeal` weighs the relations: people ask about some more than others."""

    def __init__(self, kb: KnowledgeBase, chance: Chooser, appeal: dict[str, int]) -> None:
        self._kb, self._schema, self._chance, self._appeal = kb, kb.schema, chance, appeal
        self.steps_from = cache(self._steps_from)
        self.ways_from = cache(self._ways_from)
        self.classes_of = cache(lambda form: frozenset(kb.classes(form)))
        self._starts: dict[Relation, list[Constant]] = {}
        self._hidden_ends: set[Relation] = set()
        self._from_kinds: list[Relation] = []
        for name in self._schema.offered_relations:
            facts = kb.facts(name, _FACTS_A_RELATION)
            for step, ends in (
                (Relation(name), [Entity(subject) for subject, _ in facts]),
                (Relation(name, True), [end for _, end in facts]),
            ):
                named = self._named(ends, self._schema.value_kind(step.flipped()))
                is_kind = step.reverse and len(set(ends)) <= _DISTINCT_KINDS * len(ends)
                is_kind &= self._schema.value_kind(step.flipped()) not in ORDERED_KINDS
                step = self._schema.canonical(step)
                if 2 * len(named) > len(ends):
                    self._starts[step] = named
                    self._from_kinds += [step] * is_kind
                elif ends and isinstance(ends[0], Entity):
                    self._hidden_ends.add(self._schema.canonical(step.flipped()))
        reached = {self._schema.start_class(step) for step in self._starts}
        reached.update(name for step in self._starts for name in self._schema.start_classes(step))
        self._classes = sorted(name for name in reached if name)

    def _named(self, ends: Sequence[Entity | Literal], kind: str) -> list[Constant]:
        """Those of the ends that a question can give."""
        labels = self._kb.own_names([end.id for end in ends if isinstance(end, Entity)])
        named = [node for node in labels if not is_unnamed(node)]
        values = (_value(plain_text(end), kind) for end in ends if isinstance(end, Literal))
        things = (end for end in ends if isinstance(end, Entity) and end.id in named)
        return [*filter(None, values), *(Constant(end, labels[end.id]) for end in things)]

    def answers(self, form: Form) -> tuple[str, ...]:
        """Enough of them to draw from, and to tell that there are many."""
        return first_column(self._kb.glimpse(form, _ENOUGH_ANSWERS).rows)

    def _steps_from(self, form: Form) -> list[Relation]:
        return sorted({self._schema.canonical(step) for (step,) in self._kb.paths(form, 1)})

    def _ways_from(self, form: Form, hops: int) -> Counter[str | None]:
        """How many chains lead to each class."""
        chains = {tuple(map(self._schema.canonical, chain)) for chain in self._kb.paths(form, hops)}
        schema = self._schema
        ends = ({schema.end_class(c[-1]), *schema.end_classes(c[-1])} for c in chains)
        return Counter(name for names in ends for name in names)

    def _draw(self, steps: list[Relation]) -> Relation:
        weights = {step: self._appeal[step.id] * (1 if step.reverse else 2) for step in steps}
        return self._chance.weighted(weights)

    def _crossing(self, source: Form, step: Relation) -> Chain:
        if step not in self._hidden_ends:
            return (step,)
        onward = [
            s for s in self.steps_from(forms.follow(source, (step,))) if s not in self._hidden_ends
        ]
        back = self._schema.canonical(step.flipped())
        return step, self._draw([other for other in onward if other != back] or onward)

    def _reached(self, target: Constant | Group, chain: Chain) -> Group:
        group = Group(self._schema.end_class(chain[-1]), (Condition(backwards(chain), target),))
        if possible := self._schema.end_classes(chain[-1]):
            had = self.classes_of(group.inner)
            names = [name for name in possible if name in had]
            if names and self._chance.maybe(_CLASS_NAMED):
                return replace(group, of_class=self._chance.pick(names), narrows=len(names) > 1)
        return group

    def is_value(self, group: Group) -> bool:
        return any(self._schema.value_kind(c.chain[0].flipped()) for c in group.conditions)

    def related(self, steps: list[Relation] | None = None) -> Group:
        """The things related to one entity or value."""
        step = self._draw(steps or list(self._starts))
        start = self._chance.pick(self._starts[step])
        if isinstance(start.form, Literal) and start.form.datatype and self._chance.maybe(0.7):
            raise DeadEnd
        return self._reached(start, self._crossing(start.form, step))

    def several(self) -> Group:
        """Things worth narrowing or ranking: often those of one category or place."""
        by_kind = self._from_kinds and self._chance.maybe(0.5)
        group = self.related(self._from_kinds if by_kind else None)
        if len(self.answers(group.form)) < 2:
            raise DeadEnd
        return group

    def whole_class(self) -> Group:
        return Group(self._chance.pick(self._classes))

    def further(self, group: Group) -> Group:
        """What one more step leads to from the group."""
        used = {self._schema.canonical(condition.chain[0]) for condition in group.conditions}
        steps = [step for step in self._steps_of(group) if step not in used]
        return self._reached(group, self._crossing(group.inner, self._draw(steps)))

    def _steps_of(self, group: Group) -> list[Relation]:
        return [] if self.is_value(group) else self.steps_from(group.inner)

    def _target(self, group: Group, chain: Chain) -> Constant:
        kb, kind = self._kb, self._schema.value_kind(chain[-1])
        answers = self.answers(forms.follow(group.inner, chain))
        answer = _as_typed(self._chance.pick(answers), kb.value_format(chain[-1]))
        end = Literal(answer) if kind else Entity(kb.answer_id(answer))
        return self._chance.pick(self._named([end], kind))

    def narrowed(self, group: Group) -> Group:
        """By one more entity or text value, one or two relations away."""
        steps = [
            step
            for step in self._steps_of(group)
            if self._schema.value_kind(step) not in ORDERED_KINDS
            and (Relation(step.id),) not in self._kb.name_paths
        ]
        chain = self._crossing(group.inner, self._draw(steps))
        condition = Condition(chain, self._target(group, chain))
        if not self._schema.value_kind(chain[-1]) and self._chance.maybe(0.25):
            middle = self._reached(group, chain)
            onward = (self._draw(self._steps_of(middle)),)
            inner = Condition(onward, self._target(middle, onward))
            condition = Condition(chain, Group(middle.of_class, (inner,)))
        return replace(group, conditions=(*group.conditions, condition))

    def _measure(self, group: Group) -> Chain:
        """A chain to a number or a date, directly or through a node that only holds it."""
        kind, steps = self._schema.value_kind, self._steps_of(group)
        chains: list[Chain] = [(step,) for step in steps if kind(step) in ORDERED_KINDS]
        for step in (step for step in steps if not kind(step) and not step.reverse):
            onward = self.steps_from(forms.follow(group.inner, (step,)))
            is_holder = all(kind(s) or s == self._schema.canonical(step.flipped()) for s in onward)
            if is_holder or step in self._hidden_ends:
                chains += [(step, last) for last in onward if kind(last) in ORDERED_KINDS]
        return self._chance.weighted({chain: self._appeal[chain[0].id] for chain in chains})

    def ranked(self, group: Group) -> Group:
        if len(self.answers(group.form)) < 2:
            raise DeadEnd
        return replace(group, ranked_by=(self._chance.pick(forms.EXTREMES), self._measure(group)))

    def compared(self, group: Group) -> Group:
        chain = self._measure(group)
        operator = self._chance.choices(forms.COMPARATORS, (3, 1, 3, 1))[0]
        target = self._target(group, chain)
        kind = self._schema.value_kind(chain[-1])
        is_rounded = kind not in ("time", "duration") and self._chance.maybe(0.7)
        if is_rounded and isinstance(target.form, Literal):
            is_date = target.form.datatype in DATE_TYPES
            rough = target.text[:4] if is_date else f"{float(f'{float(target.text):.2g}'):.15g}"
            target = _value(rough, kind) or target
        return replace(group, conditions=(*group.conditions, Condition(chain, target, operator)))


def backwards(chain: Sequence[Relation]) -> Chain:
    return tuple(step.flipped() for step in reversed(chain))


def _as_typed(text: str, written: ValueFormat) -> str:
    """A number as a question gives it, without its unit."""
    if written.is_numeric and not re.fullmatch(r"[-\d.]+", text):
        number = read_number(Literal(text), written)
        return text if number is None else f"{number:.15g}"
    return text


def is_unnamed(node: str) -> bool:
    return node.startswith("_:") and not blank_name(node)


def _value(text: str, kind: str) -> Constant | None:
    """A value with the datatype that it gets when it is read from a question."""
    if kind == "date" and re.fullmatch(r"[12]\d{3}(-\d\d){0,2}", text):
        return Constant(Literal(text, DATE_TYPES[text.count("-")]), text)
    if kind in ("integer", "float") and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        if "." in text:
            return Constant(Literal(text, FLOAT), text)
        whole = Literal(text, XSD + "integer") if kind == "integer" else Literal(f"{text}.0", FLOAT)
        return Constant(whole, text)
    if kind == "time" and re.fullmatch(r"\d\d:\d\d:00", text):
        return Constant(Literal(text, XSD + "time"), text[:5])
    if kind == "duration" and (seconds := read_clock(Literal(text), kind) or 0) > 0:
        size, unit = next((n, unit) for unit, n in _PERIODS.items() if seconds % n == 0 or n == 1)
        length = Literal(f"PT{seconds:.0f}S", XSD + "duration")
        return Constant(length, f"{seconds / size:.0f} {unit}")
    if kind == "text" and len(text) <= _LONGEST_TEXT and re.search(r"[^\W_]", text):
        return Constant(Literal(text), text)
    return None

"""Rewrites a form as a plainer one with the same members, so that a reading says nothing twice."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from kbqa.forms import tree
from kbqa.forms.terms import is_term
from kbqa.forms.traversal import follow, is_open, transform
from kbqa.forms.tree import (
    And,
    Calculation,
    Chain,
    Class,
    Entity,
    Form,
    It,
    Join,
    Literal,
    Minus,
    Or,
)
from kbqa.reading.conditions import (
    Conditions,
    Filter,
    Test,
    choices_of,
    combined,
    conditions_of,
    first_step,
    linked,
    needed_path,
)
from kbqa.reading.entailment import Entailment
from kbqa.reading.equivalents import as_percentage, as_test
from kbqa.reading.extensions import Extensions
from kbqa.reading.facts import Facts
from kbqa.reading.glossary import Glossary, Named
from kbqa.reading.routes import Routes

_MOST_COMPARED = 30  # conditions, each with each other


class Hook(NamedTuple):
    """A set in a measure: the things that meet the conditions, and whose chain leads to `IT`."""

    conditions: Conditions
    chain: Chain


class Simplifier(Entailment):
    """Only a classic form's leaving out of named entities is lost."""

    def __init__(self, glossary: Glossary, entities: Mapping[str, Named] | None = None) -> None:
        super().__init__(glossary)
        self._entities = entities or {}
        self._routes, self._facts = glossary.shared(Routes), glossary.shared(Facts)
        self._extensions = glossary.shared(Extensions)

    def simplified(self, form: Form) -> Form:
        form = transform(form, self._node)
        moved = transform(form, self._extensions.about_owners)
        return form if moved == form else transform(moved, self._node)

    def _node(self, form: Form) -> Form:
        if isinstance(form, Test) and form.chain[1:] and not is_term(form.chain[-1].id):
            return linked(form.chain[:-1], replace(form, chain=form.chain[-1:]))
        if isinstance(form, tree.Having) and (test := as_test(form)):
            return self._node(And(form.operand, self._node(test)))
        if isinstance(form, And | Minus | Filter):
            return self.rebuilt(conditions_of(form))
        if isinstance(form, Or):
            return self._union(form)
        if isinstance(form, Join | tree.Table):
            form = replace(form, operand=self._without_own_class(form.operand))
        if isinstance(form, Join) and isinstance(form.operand, Class):
            return self._always_linked(form) or self._through_junction(form)
        if isinstance(form, Join) and form.relation.reverse:
            operand = self._without_need_of((form.relation.flipped(),), form.operand)
            return self._without_detour(Join(form.relation, operand))
        if isinstance(form, tree.Aggregate | tree.Superlative):
            return replace(form, operand=self._without_need_of(form.chain, form.operand))
        if isinstance(form, tree.Extremes):
            return self._among_those_with_any(form)
        if isinstance(form, Calculation):
            return self._without_fallback(self._share_of_pairs(as_percentage(form)))
        return form

    def _among_those_with_any(self, form: tree.Extremes) -> Form:
        """Of all the customers' cities, the one with the most orders is a city of some order."""
        match form:
            case tree.Extremes("ARGMAX", Join(step, Class()), tree.Count(things)):
                owners = self.owners(things) if self._glossary.kind(step.flipped()) else None
                is_part = owners and owners != form.operand and self.entails(owners, form.operand)
                if owners and is_part and not self._facts.may_be_empty(owners):
                    return replace(form, operand=owners)
        return form

    def _without_fallback(self, form: Calculation) -> Form:
        """A total that has something to add up needs no "or 0"."""
        match form:
            case Calculation("ELSE", (tree.Aggregate("SUM", things, chain) as total, Literal("0"))):
                return form if self._facts.may_be_empty(follow(things, chain)) else total
            case Calculation("ELSE", (tree.Summary("SUM", things, tree.Count()) as summed, _)):
                return form if self._facts.may_be_empty(things) else summed
        return form

    def _share_of_pairs(self, form: Calculation) -> Calculation:
        match form:
            case Calculation("PERCENT" | "DIV", (tree.Count(part), tree.Count(whole) as count)):
                return replace(form, operands=(tree.Count(self._as_pairs(part, whole)), count))
        return form

    def _as_pairs(self, things: Form, pairs: Form) -> Form:
        """Undoes `paired_things`, where they are a share of the pairs."""
        conditions = conditions_of(things)
        for part in conditions.required:
            if not (isinstance(part, Join) and part.relation.reverse):
                continue
            back, rest = part.relation.flipped(), conditions.without(part)
            others = [Join(back, rest.form())] if rest.required else []
            rows = self._node(combined(And, [part.operand, *others]))
            if (
                (others or not rest.size)
                and self.entails(rows, pairs)
                and self.paired_things(rows) != rows
            ):
                return rows
        return things

    def _without_own_class(self, form: Form) -> Form:
        """The book that is Emma is Emma."""
        match conditions_of(form):
            case Conditions((Class(name), named) | (named, Class(name)), (), ()):
                found = (
                    isinstance(e, Entity) and self._entities.get(e.id) for e in choices_of(named)
                )
                if all(each and name in each.classes for each in found):
                    return named
        return form

    def _always_linked(self, form: Join) -> Class | None:
        """Where no order lacks a customer, the orders with a customer are the orders."""
        step, glossary = form.relation, self._glossary
        own, target = glossary.implied_class(step), glossary.implied_class(step.flipped())
        if step.reverse or not own or form.operand != Class(target or ""):
            return None
        return Class(own) if self._facts.is_always_linked(step) else None

    def _without_need_of(self, chain: Chain, things: Form) -> Form:
        """The prices of the books that have a price are the prices of the books."""
        conditions = conditions_of(things)
        kept = tuple(each for each in conditions.filters if needed_path(each) != chain)
        return things if kept == conditions.filters else conditions._replace(filters=kept).form()

    def _without_detour(self, form: Join) -> Form:
        """The customers with an order whose customer is in Oslo are themselves in Oslo."""
        back, inner = form.relation.flipped(), conditions_of(form.operand)
        detour = next(
            (p for p in inner.required if isinstance(p, Join) and p.relation == back), None
        )
        if not detour or self._glossary.kind(back) or isinstance(detour.operand, Class | It):
            return form
        rest = self.with_class(inner.without(detour), (back,))
        if not rest or not self._facts.is_to_one(back):
            return form
        return self._node(And(detour.operand, self._node(Join(form.relation, rest))))

    def _through_junction(self, form: Join) -> Form:
        """The books with a row among books and authors are those with an author."""
        back = form.relation.flipped()
        onward = self._routes.other_end(back)
        if not onward or form.operand != Class(self._glossary.implied_class(back) or ""):
            return form
        end = Class(self._glossary.implied_class(onward.flipped()) or "")
        is_obvious = self._routes.is_obvious(
            (form.relation, onward), self._glossary.starts(form.relation)
        )
        if not is_obvious or not self._facts.is_always_linked(onward):
            return form
        return linked((form.relation, onward), end)

    def paired_things(self, rows: Form) -> Form:
        """There are as many rows that link films to Horror as there are films that they link."""
        conditions = conditions_of(rows)
        for link in conditions.required:
            if not (isinstance(link, Join) and self._facts.identifies(link.operand)):
                continue
            if not (other := self._routes.other_end(link.relation)):
                continue
            rest = conditions.without(link)
            ends = [p.operand for p in rest.required if isinstance(p, Join) and p.relation == other]
            is_simple = len(ends) == rest.size and len(ends) < 2 and self._facts.is_to_one(other)
            if is_simple and not self._facts.may_repeat(link.relation, other):
                return self._node(combined(And, [*ends, Join(other.flipped(), link)]))
        return rows

    def rebuilt(self, conditions: Conditions) -> Form:
        """Without the conditions that the others imply."""
        if conditions.size > _MOST_COMPARED:
            return conditions.form()
        required = self._merged(conditions.required)
        for part in sorted(required, key=lambda part: not isinstance(part, Class)):
            others = [other for other in required if other != part]
            if any(self.entails(other, part) for other in others):
                required = others
        kept = combined(And, required)
        excluded = [self._beyond(part, kept) for part in conditions.excluded]
        return Conditions(tuple(required), tuple(excluded), conditions.filters).form()

    def _merged(self, parts: tuple[Form, ...]) -> list[Form]:
        """Two conditions on an order's one customer are about the same customer."""
        merged: list[Form] = []
        for part in parts:
            alike = [p for p in merged if isinstance(p, Join) and p.relation == first_step(part)]
            is_link = isinstance(part, Join) and not self._glossary.kind(part.relation)
            if alike and is_link and self._facts.is_to_one(alike[0].relation):
                both = self._node(And(alike[0].operand, part.children()[0]))
                merged[merged.index(alike[0])] = Join(alike[0].relation, both)
            else:
                merged.append(part)
        return merged

    def _beyond(self, excluded: Form, kept: Form) -> Form:
        own = conditions_of(excluded)
        rest = own.without(*(part for part in own.required if self.entails(kept, part)))
        return rest.form() if rest.required else excluded

    def _union(self, form: Or) -> Form:
        choices = choices_of(form)
        links = [choice for choice in choices if isinstance(choice, Join)]
        is_one_link = links[1:] and links == choices and len({k.relation for k in links}) == 1
        if is_one_link and not (is_term(links[0].relation.id) or is_open(form)):
            ends = combined(Or, [link.operand for link in links])
            return Join(links[0].relation, self._node(ends))
        return combined(Or, choices)

    def _opening(self, form: Form) -> tuple[Conditions, Join | It] | None:
        """The one condition that has `IT` in it, and the others."""
        conditions = conditions_of(form)
        parts = (*conditions.required, *conditions.excluded, *conditions.filters)
        match [part for part in parts if is_open(part)]:
            case [Join() | It() as link] if link in conditions.required:
                return conditions.without(link), link
        return None

    def hook(self, form: Form) -> Hook | None:
        """Parts a set in a measure into its own conditions and its way to the member."""
        if not (opening := self._opening(form)):
            return None
        rest, link = opening
        if isinstance(link, It):
            return Hook(rest, ())
        if not (inner := self.hook(link.operand)):
            return None
        if inner.conditions.size:
            middle = self.with_class(inner.conditions, inner.chain)
            if not (middle and self._facts.is_to_one(link.relation)):
                return None
            rest = rest.joined(Conditions((Join(link.relation, middle),)))
        return Hook(rest, (link.relation, *inner.chain))

    def with_class(self, conditions: Conditions, chain: Chain) -> Form | None:
        """The things that meet the conditions, and are of the class that the chain starts at."""
        if chain and (name := self._glossary.implied_class(chain[0])):
            conditions = Conditions((Class(name),)).joined(conditions)
        return self.rebuilt(conditions) if conditions.required else None

    def owners(self, form: Form) -> Form | None:
        """The members for which a set in their measure is not empty."""
        found = Conditions()
        while opening := self._opening(form):
            rest, link = opening
            found = rest.joined(found)
            if isinstance(link, It):
                return self.rebuilt(found) if found.required else None
            source = self.with_class(found, (link.relation,))
            if found.size and not source:
                return None
            if source:
                found = conditions_of(self._node(Join(link.relation.flipped(), source)))
            form = link.operand
        return None

"""Executes a form that is not classic. A measure is computed for all members at once."""

from typing import NamedTuple, assert_never

import numpy as np

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Chain, Dialect, Form, Literal, is_open, literals
from kbqa.forms.sorts import Sort, sort_of
from kbqa_plugins.kbs.embedded.arrays import Ints, Mask, among, distinct, run_starts
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.pairs import for_all, lookup, mapped, owners_of, pack, terms_of
from kbqa_plugins.kbs.embedded.sums import totals
from kbqa_plugins.kbs.embedded.terms import DATES, TEXTS, THINGS, Terms, Valued

_TEXT_TESTS = {"CONTAINS": str.__contains__, "STARTS": str.startswith, "ENDS": str.endswith}


class Scope(NamedTuple):
    """The members that `IT` stands for. Their positions own the pairs of a form that has it."""

    members: Ints
    sort: Sort

    def owners(self, form: Form) -> int:
        return len(self.members) if is_open(form) else 1


OUTERMOST = Scope(np.zeros(1, dtype=np.int64), Sort())


class Evaluation:
    """Of one `simplified` form."""

    def __init__(self, executor: Executor, dialect: Dialect) -> None:
        self._executor, self._dialect = executor, dialect
        self.terms = Terms(executor, dialect)

    def pairs(self, form: Form, scope: Scope) -> Ints:
        """The members: for each of the scope's if the form has an `IT`, and else as a plain set."""
        match form:
            case forms.Class() | forms.Comparison() | forms.Join(_, Literal()):
                return self._executor.members(form).astype(np.int64)
            case forms.Entity(name):
                found: Ints = self._executor.node(name).astype(np.int64)
                return found if len(found) or name.startswith("_:") else self.terms.written(form)
            case Literal():
                return self.terms.written(form)
            case forms.It():
                if scope is OUTERMOST:
                    raise FormError("IT stands only inside a measure.")
                return pack(np.arange(len(scope.members)), scope.members)
            case forms.Join(relation, operand):
                return self._follow(self.pairs(operand, scope), (relation.flipped(),))
            case forms.And(left, right):
                kept, other = (left, right) if is_open(left) else (right, left)
                found = self.pairs(kept, scope)
                return found[self._among(found, other, scope)]
            case forms.Or():
                return self._union(form, scope)
            case forms.Minus(left, right):
                found = self._beside(left, form, scope)
                return found[~self._among(found, right, scope)]
            case forms.During(operand, relation, when):
                found = self.pairs(operand, scope)
                members = self._stored(terms_of(found))
                failing = np.setdiff1d(members, self._executor.during(members, relation, when))
                return found[~among(terms_of(found), failing)]
            case forms.Versus() | forms.TextTest() | forms.DateTest():
                back = tuple(step.flipped() for step in reversed(form.chain))
                return self._follow(self._passing_values(form, scope), back)
            case forms.Having():
                return self._having(form, scope)
            case forms.Extremes():
                return self._extremes(form, scope)
            case forms.Ordered(_, operand):
                return self.pairs(operand, scope)
            case forms.First():
                return self._first(form, scope)
            case forms.Count(operand):
                owners = owners_of(self.spoken(operand, scope).pairs)
                counts = np.bincount(owners, minlength=scope.owners(form))
                return pack(np.arange(len(counts)), self.terms.computed(counts.astype(float)))
            case forms.Aggregate():
                return self._aggregate(form, scope)
            case forms.Superlative() | forms.Table() | forms.Row() | forms.Ask():
                raise FormError(f"{form.operator} cannot stand inside this form.")
            case _:
                assert_never(form)

    def spoken(self, form: Form, scope: Scope) -> Valued:
        reading = sort_of(form, scope.sort).reading(self._dialect)
        return Valued(self.terms.spoken(self.pairs(form, scope)), reading)

    def measured(self, members: Ints, sort: Sort, measure: Form) -> Valued:
        """The values of each member, owned by its position."""
        values, reading = self.spoken(measure, Scope(members, sort))
        return Valued(values if is_open(measure) else for_all(values, len(members)), reading)

    def _values_of(
        self, pairs: Ints, operand: Form, measure: Form, scope: Scope
    ) -> tuple[Valued, Ints]:
        """The values of each pair's member, with that pair's owner; and the pair's position."""
        members, places = np.unique(terms_of(pairs), return_inverse=True)
        table, reading = self.measured(members, sort_of(operand, scope.sort), measure)
        values, positions = lookup(table, places)
        return Valued(pack(owners_of(pairs)[positions], values), reading), positions

    def _stored(self, terms: Ints) -> Ints:
        return distinct(terms[terms < self._executor.index.term_count])

    def _follow(self, pairs: Ints, chain: Chain) -> Ints:
        for step in chain:
            starts = self._stored(terms_of(pairs))
            edges = [
                pack(*self._executor.index.edges(starts, s)) for s in self._executor.steps(step)
            ]
            pairs = mapped(pairs, np.sort(np.concatenate(edges)))
        return pairs

    def _beside(self, part: Form, whole: Form, scope: Scope) -> Ints:
        """The pairs of a part, with the owners that the whole has."""
        found = self.pairs(part, scope)
        return found if is_open(part) else for_all(found, scope.owners(whole))

    def _among(self, pairs: Ints, form: Form, scope: Scope) -> Mask:
        return among(pairs if is_open(form) else terms_of(pairs), self.pairs(form, scope))

    def _union(self, form: forms.Or, scope: Scope) -> Ints:
        left, right = (self._beside(side, form, scope) for side in form.children())
        if sort_of(form, scope.sort).loose:
            first, second = (
                sort_of(side, scope.sort).reading(self._dialect) for side in form.children()
            )
            right = right[~self.terms.passing(Valued(right, second), "eq", Valued(left, first))]
        return distinct(np.concatenate([left, right]))

    def _passing_values(
        self, form: forms.Versus | forms.TextTest | forms.DateTest, scope: Scope
    ) -> Ints:
        index, reading = self._executor.index, self._dialect.reading(form.chain[-1])
        ends = [index.all_edges(step)[1] for step in self._executor.steps(form.chain[-1])]
        values = self.terms.spoken(distinct(np.concatenate(ends)).astype(np.int64))
        if isinstance(form, forms.Versus):
            values = for_all(values, scope.owners(form))
            bound = self.spoken(form.bound, scope)
            return values[self.terms.passing(Valued(values, reading), form.operator, bound)]
        values = values[values < index.literal_count]
        if isinstance(form, forms.TextTest):
            test, wanted = _TEXT_TESTS[form.operator], form.value.text.lower()
            return values[[test(v.text.lower(), wanted) for v in index.literals(values)]]
        scales, instants, precisions = self.terms.keys(values, reading)
        start, end, around = literals.period(form.when)
        early, late = instants < start.instant, instants >= end.instant
        passing = {"BEFORE": early, "WITHIN": ~early & ~late, "AFTER": late}[form.operator]
        for longer in around:
            passing &= (precisions != longer.precision) | (instants != longer.instant)
        dates: Ints = values[passing & (scales == DATES)]
        return dates

    def _having(self, form: forms.Having, scope: Scope) -> Ints:
        pairs = self.terms.spoken(self._beside(form.operand, form, scope))
        values, positions = self._values_of(pairs, form.operand, form.measure, scope)
        if not is_open(form.bound):
            values = values._replace(pairs=terms_of(values.pairs))
        passing = self.terms.passing(values, form.test, self.spoken(form.bound, scope))
        return pairs[distinct(positions[passing])]

    def _extremes(self, form: forms.Extremes, scope: Scope) -> Ints:
        pairs = self.spoken(form.operand, scope).pairs
        values, positions = self._values_of(pairs, form.operand, form.measure, scope)
        scales, numbers, _ = self.terms.comparable([values], None)[0]
        numbers = numbers if form.operator == "ARGMAX" else -numbers
        groups = owners_of(values.pairs) * (THINGS + 1) + scales
        best = np.full(groups.max(initial=0) + 1, -np.inf)
        np.maximum.at(best, groups, numbers)
        return pairs[distinct(positions[(numbers == best[groups]) & (scales < TEXTS)])]

    def _places(self, values: Valued, *, descending: bool) -> Ints:
        """Equal for values that tie, and -1 for a thing, which has no order."""
        scales, numbers, _ = self.terms.comparable([values], str.lower)[0]
        ranks = np.unique(-numbers if descending else numbers, return_inverse=True)[1]
        places = np.unique(pack(scales, ranks), return_inverse=True)[1]
        return np.where(scales == THINGS, -1, places)

    def ranked(self, pairs: Ints, order: forms.Ordered, scope: Scope) -> tuple[Ints, Mask]:
        """The place of each pair's first value, and whether it has one."""
        values, positions = self._values_of(pairs, order.operand, order.measure, scope)
        places = self._places(values, descending=order.operator == "DESC")
        firsts = np.full(len(pairs), len(places))
        np.minimum.at(firsts, positions[places >= 0], places[places >= 0])
        return firsts, firsts < len(places)

    def _first(self, form: forms.First, scope: Scope) -> Ints:
        pairs = self.spoken(form.operand, scope).pairs
        places, valued = self.ranked(pairs, form.operand, scope)
        pairs, owners = pairs[valued], owners_of(pairs[valued])
        keys = pack(owners, places[valued])
        ahead = np.sort(keys).searchsorted(keys) - owners.searchsorted(owners)
        return pairs[ahead < form.count]

    def _aggregate(self, form: forms.Aggregate, scope: Scope) -> Ints:
        measure = forms.follow(forms.It(), form.chain)
        values = self._values_of(self.pairs(form.operand, scope), form.operand, measure, scope)[0]
        owners = owners_of(values.pairs)
        if form.operator in ("MIN", "MAX"):
            places = self._places(values, descending=form.operator == "MAX")
            rows = np.flatnonzero(places >= 0)
            rows = rows[np.argsort(pack(owners[rows], places[rows]), kind="stable")]
            return values.pairs[rows[run_starts(owners[rows])]]
        return totals(values, self.terms, average=form.operator == "AVG")

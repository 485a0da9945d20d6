"""Executes a query that has no fast path. A measure is computed for all members at once."""

from functools import cache
from typing import NamedTuple, assert_never

import numpy as np

from kbqa import algebra
from kbqa.algebra import Combine, Query, Rank, Type, is_open, type_of, value_in
from kbqa.errors import FormError
from kbqa.forms import Chain, Entity, Relation, literals
from kbqa.forms.dates import DATE_PARTS
from kbqa.rdf import Dialect
from kbqa_plugins.kbs.embedded.arithmetic import calculated, medians, totals
from kbqa_plugins.kbs.embedded.arrays import NOTHING, Ints, Mask, among, distinct, run_starts
from kbqa_plugins.kbs.embedded.dates import dated
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.groups import Grouping, grouped
from kbqa_plugins.kbs.embedded.pairs import (
    for_all,
    lookup,
    mapped,
    owners_of,
    pack,
    require_few,
    terms_of,
)
from kbqa_plugins.kbs.embedded.terms import DATES, TEXTS, THINGS, Terms, Valued

_TEXT_TESTS = {"CONTAINS": str.__contains__, "STARTS": str.startswith, "ENDS": str.endswith}


class Owners(NamedTuple):
    """The members that `Member` stands for. Their positions own the pairs of an open query."""

    members: Ints
    type: Type
    grouping: Grouping | None = None
    """If the members are groups, `Member` stands for all that each holds."""

    def count_for(self, query: Query) -> int:
        return len(self.members) if is_open(query) else 1


OUTERMOST = Owners(np.zeros(1, dtype=np.int64), Type())


class Evaluation:
    """Computes the sets of one query, and keeps the values that it brings or computes."""

    def __init__(self, executor: Executor, dialect: Dialect) -> None:
        self._executor, self._dialect = executor, dialect
        self.terms = Terms(executor, dialect)
        self._grouping = cache(self._group)

    def pairs(self, query: Query, scope: Owners) -> Ints:
        """The members: for each of the scope's if the query is open, and else as a plain set."""
        match query:
            case algebra.Scan():
                return self._executor.members(query).astype(np.int64)
            case algebra.Constant(Entity(name) as entity):
                found: Ints = self._executor.node(name).astype(np.int64)
                return found if len(found) or name.startswith("_:") else self.terms.written(entity)
            case algebra.Constant(value):
                return self.terms.written(value)
            case algebra.Member():
                if scope is OUTERMOST:
                    raise FormError("IT stands only inside a measure.")
                if scope.grouping:
                    return scope.grouping.members_of(scope.members)
                return pack(np.arange(len(scope.members)), scope.members)
            case algebra.Key(index):
                assert scope.grouping
                return scope.grouping.key_of(scope.members, index)
            case algebra.Groups():
                return self._grouping(query).groups
            case algebra.Reach(source, step):
                return self._reach(self.pairs(source, scope), step)
            case algebra.Apply(source, measure):
                values = self._values_of(self.spoken(source, scope).pairs, source, measure, scope)
                return distinct(values[0].pairs)
            case algebra.Calculate():
                return self._calculate(query, scope)
            case algebra.Compare():
                return self._compare(query, scope)
            case algebra.Lookup(path, test, bound):
                if value_in(bound) and test not in (*algebra.TEXT_TESTS, *algebra.DATE_TESTS):
                    return self._executor.members(query).astype(np.int64)
                back = tuple(step.flipped() for step in reversed(path))
                return self._follow(self._passing_values(query, scope), back)
            case algebra.Follow(source, step):
                return self._follow(self.pairs(source, scope), (step,))
            case Combine("intersection", left, right):
                kept, other = (left, right) if is_open(left) else (right, left)
                found = self.pairs(kept, scope)
                return found[self._among(found, other, scope)]
            case Combine("union"):
                return self._union(query, scope)
            case Combine():
                return self._difference(query, scope)
            case algebra.Filter(source, or_missing=True):
                found = self.pairs(source, scope)
                members = self._stored(terms_of(found))
                failing = np.setdiff1d(members, self._executor.passing_or_missing(members, query))
                return found[~among(terms_of(found), failing)]
            case algebra.Filter():
                return self._filter(query, scope)
            case Rank(source, keep=keep):
                if isinstance(keep, int):
                    return self._first(query, keep, scope)
                return self.pairs(source, scope) if keep == "all" else self._extremes(query, scope)
            case algebra.Aggregate("COUNT", source):
                owners = owners_of(self.spoken(source, scope).pairs)
                counts = np.bincount(owners, minlength=scope.count_for(query))
                return pack(np.arange(len(counts)), self.terms.computed(counts.astype(float)))
            case algebra.Aggregate():
                return self._aggregate(query, scope)
            case algebra.Exclude():
                return self._executor.members(query).astype(np.int64)
            case algebra.Project() | algebra.Exists():
                raise FormError("TABLE, ROW and ASK can only be the outermost operator.")
            case _:
                assert_never(query)

    def spoken(self, query: Query, scope: Owners) -> Valued:
        value_format = type_of(query, scope.type).value_format(self._dialect.value_format)
        return Valued(self.terms.spoken(self.pairs(query, scope)), value_format)

    def measured(self, members: Ints, source: Query, measure: Query, scope: Owners) -> Valued:
        """The values of each of these members of the source, owned by its position."""
        groups = algebra.groups_of(source)
        grouping = self._grouping(groups) if groups else None
        owners = Owners(members, type_of(source, scope.type), grouping)
        values, value_format = self.spoken(measure, owners)
        return Valued(values if is_open(measure) else for_all(values, len(members)), value_format)

    def _values_of(
        self, pairs: Ints, source: Query, measure: Query, scope: Owners
    ) -> tuple[Valued, Ints]:
        """The values of each pair's member, with that pair's owner; and the pair's position."""
        members, places = np.unique(terms_of(pairs), return_inverse=True)
        table, value_format = self.measured(members, source, measure, scope)
        values, positions = lookup(table, places)
        return Valued(pack(owners_of(pairs)[positions], values), value_format), positions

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

    def _reach(self, pairs: Ints, step: Relation) -> Ints:
        found = NOTHING
        while len(pairs):
            pairs = self._follow(pairs, (step,))
            pairs = pairs[
                (terms_of(pairs) >= self._executor.index.literal_count) & ~among(pairs, found)
            ]
            found = np.insert(found, found.searchsorted(pairs), pairs)
            require_few(len(found))
        return found

    def _group(self, query: algebra.Groups) -> Grouping:
        members = self.spoken(query.source, OUTERMOST).pairs
        keys = [self.measured(members, query.source, key, OUTERMOST) for key in query.keys]
        return grouped(members, keys, self.terms)

    def _calculate(self, query: algebra.Calculate, scope: Owners) -> Ints:
        function, operands = query.function, []
        for operand in query.operands:
            values, value_format = self.spoken(operand, scope)
            values = values if is_open(operand) else for_all(values, scope.count_for(query))
            operands.append(Valued(values, value_format))
        if function in ("SHIFT_DAYS", "SHIFT_MONTHS"):
            return dated(function, operands[:1], value_in(query.operands[1]), self.terms)
        if function in (*DATE_PARTS, "DAYS", "YEARS"):
            return dated(function, operands, None, self.terms)
        return calculated(function, operands, self.terms)

    def _compare(self, query: algebra.Compare, scope: Owners) -> Ints:
        pairs = self.spoken(query.source, scope).pairs
        members = distinct(terms_of(pairs))
        own, other = (self.measured(members, query.source, m, scope) for m in query.measures())
        passing = owners_of(own.pairs[self.terms.passing(own, query.test, other)])
        return pairs[among(terms_of(pairs), members[distinct(passing)])]

    def _beside(self, part: Query, whole: Query, scope: Owners) -> Ints:
        """The pairs of a part, with the owners that the whole has."""
        found = self.pairs(part, scope)
        return found if is_open(part) else for_all(found, scope.count_for(whole))

    def _among(self, pairs: Ints, query: Query, scope: Owners) -> Mask:
        return among(pairs if is_open(query) else terms_of(pairs), self.pairs(query, scope))

    def _difference(self, query: Combine, scope: Owners) -> Ints:
        found, known = self._beside(query.left, query, scope), type_of(query.left, scope.type)
        if not known.loose:
            return found[~self._among(found, query.right, scope)]
        # Lowering made the right a part of the left, but what is computed twice gets two terms.
        value_format = known.value_format(self._dialect.value_format)
        dropped = Valued(self._beside(query.right, query, scope), value_format)
        return found[~self.terms.passing(Valued(found, value_format), "eq", dropped)]

    def _union(self, query: Combine, scope: Owners) -> Ints:
        left, right = (self._beside(side, query, scope) for side in query.inputs())
        if type_of(query, scope.type).loose:
            first, second = (
                type_of(side, scope.type).value_format(self._dialect.value_format)
                for side in query.inputs()
            )
            right = right[~self.terms.passing(Valued(right, second), "eq", Valued(left, first))]
        return distinct(np.concatenate([left, right]))

    def _passing_values(self, query: algebra.Lookup, scope: Owners) -> Ints:
        index, value_format = self._executor.index, self._dialect.value_format(query.path[-1])
        ends = [index.all_edges(step)[1] for step in self._executor.steps(query.path[-1])]
        values = self.terms.spoken(distinct(np.concatenate(ends)).astype(np.int64))
        if not (written := value_in(query.bound)):
            values = for_all(values, scope.count_for(query))
            bound = self.spoken(query.bound, scope)
            return values[self.terms.passing(Valued(values, value_format), query.test, bound)]
        values = values[values < index.literal_count]
        if query.test in _TEXT_TESTS:
            test, wanted = _TEXT_TESTS[query.test], written.text.lower()
            return values[[test(v.text.lower(), wanted) for v in index.literals(values)]]
        scales, instants, precisions = self.terms.keys(values, value_format)
        start, end, around = literals.period(written.text)
        early, late = instants < start.instant, instants >= end.instant
        passing = {"BEFORE": early, "WITHIN": ~early & ~late, "AFTER": late}[query.test]
        for longer in around:
            passing &= (precisions != longer.precision) | (instants != longer.instant)
        dates: Ints = values[passing & (scales == DATES)]
        return dates

    def _filter(self, query: algebra.Filter, scope: Owners) -> Ints:
        pairs = self.terms.spoken(self._beside(query.source, query, scope))
        values, positions = self._values_of(pairs, query.source, query.measure, scope)
        if not is_open(query.bound):
            values = values._replace(pairs=terms_of(values.pairs))
        passing = self.terms.passing(values, query.test, self.spoken(query.bound, scope))
        return pairs[distinct(positions[passing])]

    def _rivals(self, pairs: Ints, query: Rank) -> Ints:
        """A number for each pair, equal for those that are ranked against each other."""
        groups = algebra.groups_of(query)
        is_split = groups and query.per
        return self._grouping(groups).sharing(pairs, query.per) if is_split else owners_of(pairs)

    def _extremes(self, query: Rank, scope: Owners) -> Ints:
        pairs = self.spoken(query.source, scope).pairs
        values, positions = self._values_of(pairs, query.source, query.measure, scope)
        scales, numbers, _ = self.terms.comparable([values], None)[0]
        numbers = numbers if query.descending else -numbers
        groups = self._rivals(pairs, query)[positions] * (THINGS + 1) + scales
        best = np.full(groups.max(initial=0) + 1, -np.inf)
        np.maximum.at(best, groups, numbers)
        return pairs[distinct(positions[(numbers == best[groups]) & (scales < TEXTS)])]

    def _places(self, values: Valued, *, descending: bool) -> Ints:
        """Equal for values that tie, and -1 for a thing, which has no order."""
        scales, numbers, _ = self.terms.comparable([values], str.lower)[0]
        ranks = np.unique(-numbers if descending else numbers, return_inverse=True)[1]
        places = np.unique(pack(scales, ranks), return_inverse=True)[1]
        return np.where(scales == THINGS, -1, places)

    def ranked(self, pairs: Ints, order: Rank, scope: Owners) -> tuple[Ints, Mask]:
        """The place of each pair's first value, and whether it has one."""
        values, positions = self._values_of(pairs, order.source, order.measure, scope)
        places = self._places(values, descending=order.descending)
        firsts = np.full(len(pairs), len(places))
        np.minimum.at(firsts, positions[places >= 0], places[places >= 0])
        return firsts, firsts < len(places)

    def _first(self, query: Rank, count: int, scope: Owners) -> Ints:
        pairs = self.spoken(query.source, scope).pairs
        places, valued = self.ranked(pairs, query, scope)
        pairs, rivals = pairs[valued], self._rivals(pairs[valued], query)
        keys = pack(rivals, places[valued])
        listed = distinct(keys) if query.nth else np.sort(keys)
        ahead = listed.searchsorted(keys) - owners_of(listed).searchsorted(rivals)
        return pairs[ahead == count - 1 if query.nth else ahead < count]

    def _aggregate(self, query: algebra.Aggregate, scope: Owners) -> Ints:
        members = self.pairs(query.source, scope)
        values = self._values_of(members, query.source, query.measure, scope)[0]
        owners = owners_of(values.pairs)
        if query.function in ("MIN", "MAX"):
            places = self._places(values, descending=query.function == "MAX")
            rows = np.flatnonzero(places >= 0)
            rows = rows[np.argsort(pack(owners[rows], places[rows]), kind="stable")]
            return values.pairs[rows[run_starts(owners[rows])]]
        if query.function == "MEDIAN":
            return medians(values, self.terms)
        return totals(values, self.terms, average=query.function == "AVG")

"""The graph's terms and those that one form brings or computes, and how any two compare."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kbqa.forms import Entity, Literal, literals
from kbqa.forms.quantities import (
    LONG,
    SCALES,
    ValueFormat,
    clock_kind,
    exact_number,
    sort_key,
    whole_number,
)
from kbqa.rdf import Dialect
from kbqa_plugins.kbs.embedded.arrays import NOTHING, Ints, Mask, among, distinct
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.index import DATE, NUMBER, SINGLE
from kbqa_plugins.kbs.embedded.pairs import owners_of, pack, terms_of
from kbqa_plugins.kbs.embedded.values import CLOCK

NUMBERS, DATES, TEXTS = map(SCALES.index, ("number", "date", "text"))
THINGS = len(SCALES)
LARGEST_SHORT = 1e9  # Below it, COMPUTED_DIGITS leave four decimal places.
_SHORTEST_REREAD = 1e11  # From here on, a float may lack the fourth decimal place.

Floats = NDArray[np.float64]
_Sortable = TypeVar("_Sortable", str, float)


class Valued(NamedTuple):
    """Pairs, and how their terms are read."""

    pairs: Ints
    value_format: ValueFormat


class Keys(NamedTuple):
    """For each term: its place in `SCALES` or `THINGS`, its order there, and a date's precision."""

    scales: Ints
    numbers: Floats
    precisions: Ints


def rounded(numbers: Floats, digits: int, of: Floats | None = None) -> Floats:
    """To so many significant digits, their own or those `of` others. Whole numbers stay."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(numbers if of is None else of))))
        short = np.round(numbers * scale) / scale
    return np.where(np.isfinite(short) & (numbers != np.floor(numbers)), short, numbers)


def _as_shown(numbers: Floats) -> Floats:
    return np.where(
        abs(numbers) < LARGEST_SHORT, rounded(numbers, literals.COMPUTED_DIGITS), numbers
    )


def _number_keys(numbers: Floats) -> Keys:
    return Keys(np.full(len(numbers), NUMBERS), numbers, np.zeros(len(numbers), dtype=np.int64))


def _ranks(items: list[_Sortable]) -> list[int]:
    rank = {item: place for place, item in enumerate(sorted(set(items)))}
    return [rank[item] for item in items]


class Terms:
    """Numbers past the index's stand for the form's own names, values and computed numbers."""

    def __init__(self, executor: Executor, dialect: Dialect) -> None:
        self._executor, self._index, self._dialect = executor, executor.index, dialect
        self._added = Keys(NOTHING, np.empty(0), NOTHING)
        self._exact_texts: dict[int, str] = {}
        self._written: dict[int, Entity | Literal] = {}
        self._constants: dict[Entity | Literal, Ints] = {}

    def _add(self, keys: Keys) -> Ints:
        first = self._index.term_count + len(self._added.numbers)
        self._added = Keys._make(map(np.append, self._added, keys))
        return first + np.arange(len(keys.numbers))

    def computed(self, numbers: Floats) -> Ints:
        """Numbers that are shown alike are one term. It keeps its other digits to compute with."""
        _, firsts, places = np.unique(_as_shown(numbers), return_index=True, return_inverse=True)
        return self._add(_number_keys(numbers[firsts]))[places]

    def computed_exactly(self, numbers: list[Decimal]) -> Ints:
        """For numbers that may have more digits than a float."""
        texts, firsts, places = np.unique(
            [*map(literals.number_text, numbers)], return_index=True, return_inverse=True
        )
        added = self._add(_number_keys(np.array(numbers, dtype=float)[firsts]))
        self._exact_texts.update(zip(added.tolist(), texts.tolist(), strict=True))
        return added[places]

    def brought(self, leaves: Sequence[Entity | Literal]) -> Ints:
        """A new term for each distinct one of these names and values."""
        listed = list(dict.fromkeys(leaves))
        if not listed:
            return NOTHING
        added = self._add(Keys(*map(np.array, zip(*map(_key_of, listed), strict=True)))).tolist()
        self._written.update(zip(added, listed, strict=True))
        term_of = dict(zip(listed, added, strict=True))
        return np.array([term_of[leaf] for leaf in leaves])

    def decimals(self, terms: Ints, value_format: ValueFormat) -> NDArray[np.object_]:
        """The values of terms that are numbers. A long one is read again from its text."""
        listed, places = np.unique(terms, return_inverse=True)
        numbers = self.keys(listed, value_format).numbers
        found = np.array([Decimal(repr(number)) for number in numbers.tolist()], dtype=object)
        for place in np.flatnonzero(np.abs(numbers) >= _SHORTEST_REREAD):
            literal = self._literal(listed.item(place))
            if literal.datatype != literals.FLOAT:
                found[place] = exact_number(literal, value_format) or found[place]
        return found[places]

    def written(self, leaf: Entity | Literal) -> Ints:
        if leaf not in self._constants:
            self._constants[leaf] = self.brought([leaf])
        return self._constants[leaf]

    def _literal(self, term: int) -> Literal:
        if term < self._index.literal_count:
            return self._index.literal(term)
        leaf = self._written.get(term)
        return leaf if isinstance(leaf, Literal) else Literal(self.text(term))

    def text(self, term: int) -> str:
        """As it stands in an answer."""
        if term < self._index.term_count:
            return self._executor.text(term)
        if leaf := self._written.get(term):
            return self._executor.written_text(leaf)
        if term in self._exact_texts:
            return self._exact_texts[term]
        return literals.number_text(self._added.numbers.item(term - self._index.term_count))

    def texts(self, terms: Ints) -> list[str]:
        listed, places = np.unique(terms, return_inverse=True)
        texts: list[str] = self.distinct_texts(listed)[places].tolist()
        return texts

    def distinct_texts(self, terms: Ints) -> NDArray[np.object_]:
        """`text` of each. IRIs and values, which are most of a long result, are read together."""
        index, texts = self._index, np.empty(len(terms), object)
        is_iri = (terms >= index.literal_count) & (terms < index.term_count)
        is_iri &= (terms < index.blanks.start) | (terms >= index.blanks.stop)
        texts[is_iri] = [*map(self._dialect.answer, index.iris(terms[is_iri]))]
        is_value = terms < index.literal_count
        is_string = is_value.copy()
        is_string[is_value] = index.are_strings(terms[is_value])
        texts[is_string] = index.strings(terms[is_string])
        is_typed = is_value & ~is_string
        texts[is_typed] = [*map(literals.plain_text, index.literals(terms[is_typed]))]
        texts[~is_iri & ~is_value] = [*map(self.text, terms[~is_iri & ~is_value].tolist())]
        return texts

    def spoken(self, pairs: Ints) -> Ints:
        """Without text in other languages."""
        terms = terms_of(pairs)
        kept = terms >= self._index.literal_count
        kept[~kept] = self._executor.speaks(terms[~kept])
        return pairs[kept]

    def keys(self, terms: Ints, value_format: ValueFormat) -> Keys:
        """Text and things have no number here."""
        index, size = self._index, len(terms)
        keys = Keys(np.full(size, THINGS), np.zeros(size), np.zeros(size, dtype=np.int64))
        stored, added = terms < index.literal_count, terms >= index.term_count
        kinds, numbers = self._executor.values.read(terms[stored], value_format)
        is_number = (kinds == NUMBER) | (kinds == SINGLE)
        clock = SCALES.index(value_format.kind) if value_format.kind in SCALES else TEXTS
        scales = np.select(
            [is_number, kinds >= DATE, kinds == CLOCK], [NUMBERS, DATES, clock], TEXTS
        )
        numbers = np.where(scales == TEXTS, 0, numbers)
        numbers[kinds == SINGLE] = _as_written(numbers[kinds == SINGLE])
        keys.scales[stored], keys.numbers[stored] = scales, numbers
        keys.precisions[stored] = np.maximum(kinds - DATE, 0)
        for column, known in zip(keys, self._added, strict=True):
            column[added] = known[terms[added] - index.term_count]
        return keys

    def comparable(self, sides: list[Valued], spelling: Callable[[str], str] | None) -> list[Keys]:
        """Keys that are exact for long integers, and that order text if it has a `spelling`."""
        listed = [np.unique(terms_of(side.pairs), return_inverse=True) for side in sides]
        found = [
            self.keys(terms, side.value_format)
            for side, (terms, _) in zip(sides, listed, strict=True)
        ]
        terms = np.concatenate([terms for terms, _ in listed])
        scales, numbers, precisions = map(np.concatenate, zip(*found, strict=True))
        computed = (terms >= self._index.term_count) & ~np.isin(terms, list(self._written))
        numbers[computed] = _as_shown(numbers[computed])
        starts = np.cumsum([0, *(len(terms) for terms, _ in listed)])
        if (np.abs(numbers[scales == NUMBERS]) >= LONG).any():
            places = np.flatnonzero(scales == NUMBERS)
            formats = (sides[n - 1].value_format for n in starts.searchsorted(places, "right"))
            exact = (
                whole_number(self._literal(terms.item(p)), r)
                for p, r in zip(places, formats, strict=True)
            )
            numbers[places] = _ranks(
                [e or n for e, n in zip(exact, numbers[places].tolist(), strict=True)]
            )
        if spelling:
            texts = self.texts(terms[scales == TEXTS])
            numbers[scales == TEXTS] = _ranks([*map(spelling, texts)])
        numbers[scales == THINGS] = terms[scales == THINGS]
        rows = (start + places for start, (_, places) in zip(starts, listed, strict=False))
        return [Keys(scales[each], numbers[each], precisions[each]) for each in rows]

    def passing(self, left: Valued, test: str, right: Valued) -> Mask:
        """Whether each left pair passes against some right one of the same owner."""
        own, other = self.comparable([left, right], str if test == "eq" else None)
        owners, other_owners = owners_of(left.pairs), owners_of(right.pairs)
        if test == "eq":
            scales, numbers, precisions = map(np.concatenate, zip(own, other, strict=True))
            codes = np.unique(numbers, return_inverse=True)[1] * 32 + scales * 4 + precisions
            equal = _shared(owners, other_owners, np.unique(codes, return_inverse=True)[1])
            return equal | self._spelt_alike(left, own, right, other)
        passing, sign = np.zeros(len(owners), dtype=bool), 1 if test in ("gt", "ge") else -1
        for scale in set(np.unique(other.scales).tolist()) - {TEXTS, THINGS}:
            easiest = np.full(max(owners.max(initial=0), other_owners.max()) + 1, np.nan)
            rows = other.scales == scale
            np.fmin.at(easiest, other_owners[rows], sign * other.numbers[rows])
            beats = np.greater if test in ("gt", "lt") else np.greater_equal
            passing |= (own.scales == scale) & beats(sign * own.numbers, easiest[owners])
        return passing

    def _spelt_alike(self, left: Valued, own: Keys, right: Valued, other: Keys) -> Mask:
        """Text also equals a number or a date that has its spelling."""
        found = np.zeros(len(left.pairs), dtype=bool)
        texts = own.scales == TEXTS, other.scales == TEXTS
        ordered = own.scales < TEXTS, other.scales < TEXTS
        for mine, theirs in ((texts[0], ordered[1]), (ordered[0], texts[1])):
            if mine.any() and theirs.any():
                first, second = left.pairs[mine], right.pairs[theirs]
                codes = np.array(_ranks(self.texts(terms_of(np.append(first, second)))))
                found[mine] |= _shared(owners_of(first), owners_of(second), codes)
        return found


def _shared(owners: Ints, other_owners: Ints, codes: Ints) -> Mask:
    """`codes` has those of the first side, and then those of the other."""
    mine, theirs = codes[: len(owners)], codes[len(owners) :]
    return among(pack(owners, mine), distinct(pack(other_owners, theirs)))


def _as_written(singles: Floats) -> Floats:
    """0.9 for the single-precision number that is nearest to it."""
    short = rounded(singles, 7)
    with np.errstate(over="ignore"):
        return np.where(short.astype(np.float32) == singles, short, rounded(singles, 8))


def _key_of(leaf: Entity | Literal) -> tuple[int, float, int]:
    if isinstance(leaf, Entity):
        return THINGS, 0, 0
    scale, key = sort_key(leaf, ValueFormat(clock_kind(leaf) or "text"))
    date = literals.as_date(leaf)
    return scale, 0 if isinstance(key, str) else key, date.precision if date else 0

"""Puts the numbers that a form tests into the units of the relations that they are tested on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from kbqa.forms import COMPARATORS, Form, Literal
from kbqa.forms.literals import FLOAT
from kbqa.values import LiteralLink
from kbqa_plugins.common.english.values_in_text import fitted_to
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.amounts import Amount, exact, literal
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.parts import Test, parts_of, with_values
from kbqa_plugins.searches.checked.account.units import (
    Change,
    UnitError,
    change_to,
    is_money,
    unit_of,
)

IN_A_RANGE = re.compile(r"(?: (?:and|or|to) | ?- ?)\W?")
"""What stands between the numbers of a range."""

_SCALED = re.compile(r"(?:thousand|illion|\d(?:k|m|mn|mil|b|bn))$")
_IN_PIECES = re.compile(r"\d+(?:[:/\u2044]\d+|,\d\d?(?!\d))+")
_A_BARE_PART = re.compile(r" \d\d?\b")
_WITH_AN_M = re.compile(r"[\d,.]+m")
_SHORT_OF_MILLIONS = 100_000
_LENGTHS = frozenset("height elevation length width depth distance".split())


class Conversion(NamedTuple):
    """What becomes of one number in one test."""

    link: LiteralLink
    amount: Amount | None
    """Where its unit is from: the 1 of "between 1 and 2 kg" has that of the 2."""
    value: Literal
    """What the relation's values are compared with."""
    change: Change = Change()
    refusal: str = ""


def is_a_unit(amount: Amount, item: Item, matches: Matches) -> bool:
    """Not so the "s" of "in their 30s", nor "degrees" where the graph has no unit."""
    own, text = unit_of(item, matches.meanings), matches.sentence.text[slice(*amount.span)]
    if re.fullmatch(r"\d+0s", text) or _WITH_AN_M.fullmatch(text):
        is_a_length = any(sense.name in _LENGTHS for sense in matches.meanings.label(item).senses)
        dimensions = {unit.dimension for unit in own.units} or (
            {"length"} if is_a_length else set()
        )
        return any(unit.dimension in dimensions for unit in amount.units)
    return bool(amount.units or own.spellings)


def _refuse_millions(amount: Amount, item: Item, matches: Matches) -> None:
    """The "m" of "5m" is a unit only where the relation's numbers are far from millions."""
    text = matches.sentence.text[slice(*amount.span)]
    is_open = _WITH_AN_M.fullmatch(text) and unit_of(item, matches.meanings).name != "metres"
    if is_open and matches.outline.sample(item).high >= _SHORT_OF_MILLIONS:
        raise UnitError(f'the "m" of "{text}" may be millions or a unit; write it out')


def _refuse_pieces(link: LiteralLink, amount: Amount | None, matches: Matches) -> None:
    """Each of "1,5", "1/2", "1:30" and "6 foot 2" is one amount, but is linked as two numbers."""
    text = matches.sentence.text
    if amount and (rest := _A_BARE_PART.match(text, amount.span[1])):
        raise UnitError(f'write a unit after each number of "{text[amount.span[0] : rest.end()]}"')
    for found in _IN_PIECES.finditer(text):
        if link.span and found.start() < link.span[1] and link.span[0] < found.end():
            raise UnitError(f'write "{found[0]}" as one number with a unit, such as "1.5 hours"')


def conversion(test: Test, link: LiteralLink, amount: Amount | None, of: Matches) -> Conversion:
    item, number = test.item, exact(link.value)
    assert item is not None
    assert number is not None
    try:
        change = change_to(item, amount.spelling, amount.units, of.meanings) if amount else Change()
        if amount:
            _refuse_millions(amount, item, of)
        if amount or unit_of(item, of.meanings).units:
            _refuse_pieces(link, amount, of)
    except UnitError as error:
        return Conversion(link, amount, test.value, refusal=str(error))
    # Against a column of thousands, "5" is 5 of them, but "5 million" is 5000.
    scale = unit_of(item, of.meanings).scale
    is_large = scale > 1 and abs(number) >= scale and abs(number) > of.outline.sample(item).high
    if amount or is_large or _SCALED.search(link.mention):
        change = change.scaled(scale)
    new = change.of(amount.number if amount and amount.link.span == link.span else number)
    if new == exact(test.value):
        return Conversion(link, amount, test.value, change)
    value = literal(new)
    kind = of.outline.schema.relations[item.id].value
    return Conversion(link, amount, fitted_to(value, kind) or value, change)


def _links_of(test: Test, matches: Matches) -> list[LiteralLink]:
    links = (link for link in matches.links if isinstance(link, LiteralLink))
    number = exact(test.value)
    return [link for link in links if number is not None and exact(link.value) == number]


def _readings(test: Test, matches: Matches) -> Iterator[Conversion]:
    """One for each place where the question has the test's number."""
    assert test.item is not None
    for link in _links_of(test, matches):
        own = [amount for amount in matches.amounts if amount.link.span == link.span]
        if own and is_a_unit(own[0], test.item, matches):
            yield conversion(test, link, own[0], matches)
        elif not any(amount.is_restated for amount in own):
            yield conversion(test, link, None, matches)


def _chosen(test: Test, tests: list[Test], matches: Matches) -> Conversion | None:
    """In "over 2 kg and under 2 m", each relation takes the 2 that fits it."""
    readings = list(_readings(test, matches))
    fitting = [each for each in readings if each.amount and not each.refusal]
    bare = [each for each in readings if not each.amount and not each.refusal]
    # In "a price over $20 and a stock over 20", the stock is in no currency.
    may_assume = not bare or (test.item and is_money(test.item, matches.meanings))
    fitting = [e for e in fitting if not e.change.is_assumed] or (fitting if may_assume else [])
    if not fitting:
        return next(iter(bare or readings), None)
    alike = [other for other in tests if exact(other.value) == exact(test.value)]
    takers = [t for t in alike if any(r.amount and not r.refusal for r in _readings(t, matches))]
    values = {each.value for each in fitting + (bare if len(takers) > len(fitting) else [])}
    if len(values) > 1:
        refusal = f"kbqa cannot tell which unit goes with which {test.value.text}"
        return fitting[0]._replace(value=test.value, refusal=refusal)
    return fitting[takers.index(test) % len(fitting)]


def _with_the_scale_of(link: LiteralLink, upper: LiteralLink, text: str) -> LiteralLink:
    """The 1 of "between 1 and 5 million" is a million, but not the 500 of "500 to 2 million"."""
    digits = _SCALED.search(upper.mention) and re.fullmatch(r"([\d.]+)\D+", upper.mention)
    is_plain = link.mention.replace(".", "").isdigit()
    if not (digits and is_plain and link.span and upper.span):
        return link
    low, high = exact(link.value), exact(Literal(digits[1], FLOAT))
    if not (
        low and high and low < high and IN_A_RANGE.fullmatch(text[link.span[1] : upper.span[0]])
    ):
        return link
    value = literal(low * (exact(upper.value) or high) / high)
    return replace(link, value=value, mention=link.mention + upper.mention[digits.end(1) :])


def _in_a_range(test: Test, found: dict[Test, Conversion], matches: Matches) -> Conversion:
    """A bare number has the unit of the nearest other number on its relation."""
    own, text = found[test], matches.sentence.text
    others = [each for t, each in found.items() if t.item is test.item and t != test]
    if own.refusal or own.link.span is None:
        return own
    link, start = own.link, own.link.span[0]
    for other in others:
        link = _with_the_scale_of(link, other.link, text)
    amounts = (each.amount for each in others if each.amount)
    amount = own.amount or min(amounts, key=lambda a: abs(a.span[0] - start), default=None)
    if amount and link != own.link and amount.link.span == link.span:
        amount = amount._replace(number=exact(link.value) or amount.number)
    return conversion(test, link, amount, matches)._replace(link=own.link)


def conversions(tests: list[Test], matches: Matches) -> dict[Test, Conversion]:
    """For each test of a relation's numbers against a number of the question."""
    compared = (test for test in tests if test.operator in ("eq", *COMPARATORS))
    numeric = [test for test in compared if test.item and test.item.kind == "number"]
    chosen = {test: _chosen(test, numeric, matches) for test in numeric}
    found = {test: conversion for test, conversion in chosen.items() if conversion}
    return {test: _in_a_range(test, found, matches) for test in found}


def converted(form: Form, matches: Matches) -> Form:
    """The form to run, for one that has the question's own numbers."""
    found = conversions(parts_of(form, matches.outline).tests, matches)
    values = {test: each.value for test, each in found.items() if each.value != test.value}
    return with_values(form, values, matches.outline) if values else form


def in_words(number: Fraction) -> str:
    """At most 13 digits, which is enough to check it by."""
    text = f"{float(number):,.13g}" if number.denominator > 1 else f"{int(number):,}"
    return text if Fraction(text.replace(",", "")) == number else f"about {text}"

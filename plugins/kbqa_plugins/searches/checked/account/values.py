"""Accounts for the names, strings and numbers of a question, and for their units."""

import re

from kbqa import forms
from kbqa.forms import Form, Literal
from kbqa.forms.literals import as_number
from kbqa.text import fold
from kbqa.values import EntityLink, LiteralLink
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.meanings import SAME
from kbqa_plugins.searches.checked.account.parts import Test
from kbqa_plugins.searches.checked.account.terms import WordSense, term
from kbqa_plugins.searches.checked.account.units import CURRENCIES, SCALES, unit_named, units_of
from kbqa_plugins.searches.checked.account.uses import (
    UNUSED,
    WORDING,
    Account,
    Use,
    naming,
    passing,
)

WRONG_UNIT = Use("left over", "unit")

_WITH_A_SUFFIX = re.compile(r"(\d[\d,]*(?:\.\d+)?)(k|m|mn|mil|b|bn)")
_LENGTHS = frozenset("height elevation length width depth distance".split())
_AGE = WordSense("amounts", "age")


def means_no(value: Literal) -> bool:
    return fold(value.text) in ("no", "n", "false", "f", "0", "0.0", "none")


def _is_written(link: LiteralLink, value: Literal) -> bool:
    number = as_number(link.value) if link.value.datatype else None
    is_same_number = number is not None and number == as_number(value)
    return is_same_number or fold(value.text) in (fold(link.value.text), link.mention)


def account_for_values(form: Form, account: Account) -> None:
    named, places = forms.entities_of(form), account.matches.links
    for link in places:
        if isinstance(link, EntityLink):
            if link.id in named:
                account.links[link] = []
        elif tests := [test for test in account.parts.tests if _is_written(link, test.value)]:
            account.links[link] = tests
    for link in sorted(account.links, key=lambda link: link.score):
        account.uses |= dict.fromkeys(places[link], Use("value", link, link.score))
    words = account.matches.words
    spelt = {words[n].text for n in account.uses if words[n].is_capitalised}
    for number, word in enumerate(words):
        if word.is_capitalised and word.text in spelt:  # the same name again
            account.uses.setdefault(number, WORDING)
    _account_for_units(account)
    _account_for_asked_units(account)


def _account_for_units(account: Account) -> None:
    sentence = account.matches.sentence
    for link, tests in account.links.items():
        is_a_number = isinstance(link, LiteralLink) and as_number(link.value) is not None
        if not is_a_number or not (listed := account.matches.links[link]):
            continue
        if isinstance(link, LiteralLink) and (use := _suffix(link, tests, account)):
            account.uses |= dict.fromkeys(listed, use)
        before, after = listed[0] - 1, listed[-1] + 1 + (sentence.text_at(listed[-1] + 1) == "-")
        for number in (after,) if sentence.text_at(before).isalpha() else (before, after):
            unit = unit_named(sentence.text_at(number))
            items = [test.item for test in tests if test.item and test.item.kind != "date"]
            if unit and items and number not in account.uses:
                account.uses[number] = _unit(unit, items[0], account)


def _suffix(link: LiteralLink, tests: list[Test], account: Account) -> Use | None:
    """What is against the form's reading of "1.2k", or of "5m", which is millions or metres."""
    if not (found := _WITH_A_SUFFIX.fullmatch(link.mention)):
        return None
    is_scaled = as_number(link.value) != float(found[1].replace(",", ""))
    label, outline = account.matches.meanings.label, account.matches.outline
    items = [test.item for test in tests if test.item]
    if found[2] == "m" and any("metres" in units_of(item, outline) for item in items):
        return UNUSED if is_scaled else None
    if found[2] == "m" and any(s.name in _LENGTHS for item in items for s in label(item).senses):
        return WRONG_UNIT
    return None if is_scaled else UNUSED


def _account_for_asked_units(account: Account) -> None:
    """With "in minutes" or "how many minutes", the figure must be in that unit."""
    matches, parts = account.matches, account.parts
    figures = [item for item in (*parts.shown, *parts.ranked) if item.kind == "number"]
    for number, word in enumerate(matches.words if figures else ()):
        unit, before = unit_named(word.text), matches.sentence.text_at(number - 1)
        if not unit or before not in ("in", "many") or number in account.uses:
            continue
        if any(matches.likeness(number, item).any == SAME for item in parts.items):
            continue
        known = [units_of(item, matches.outline) for item in figures]
        is_right = any(unit in units for units in known) or (unit in CURRENCIES and not any(known))
        account.uses[number] = WORDING if is_right else WRONG_UNIT


def _unit(unit: str, item: Item, account: Account) -> Use:
    """A graph that names no unit is taken to have one currency, but may measure in anything."""
    outline, senses = account.matches.outline, account.matches.meanings.label(item).senses
    if unit in SCALES or item.kind == "clock":
        return WORDING
    if known := units_of(item, outline) - SCALES:
        return naming(item, SAME) if unit in known else WRONG_UNIT
    if unit == "years" and _AGE in senses:
        return naming(item, SAME)
    if unit in CURRENCIES:
        is_money = any(sense in term("money").speaks_of for sense in senses)
        return naming(item, SAME, "assumed_unit") if is_money else passing("assumed_unit")
    is_out_of_100 = unit == "percent" and 1 < outline.sample(item).high <= 100
    return passing("assumed_unit") if is_out_of_100 else WRONG_UNIT

"""Accounts for the names, strings and numbers of a question, and for their units."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kbqa import forms
from kbqa.forms import Form, Literal
from kbqa.forms.literals import as_number
from kbqa.text import fold
from kbqa.values import EntityLink, LiteralLink
from kbqa_plugins.common.schemas.period_tests import use_of
from kbqa_plugins.searches.checked.account.amounts import Amount
from kbqa_plugins.searches.checked.account.conversions import conversions, is_a_unit
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.meanings import SAME
from kbqa_plugins.searches.checked.account.parts import Test
from kbqa_plugins.searches.checked.account.result_units import account_for_asked_units
from kbqa_plugins.searches.checked.account.units import is_money
from kbqa_plugins.searches.checked.account.uses import (
    UNUSED,
    WORDING,
    WRONG_UNIT,
    Account,
    Use,
    naming,
    passing,
)

_OF_A_PERIOD: dict[str, Any] = {
    "eq": "WITHIN",
    "gt": "AFTER",
    "ge": "AFTER",
    "lt": "BEFORE",
    "le": "BEFORE",
}
_ONE_IN_A_RANGE = re.compile(r"(?<![\w.,])1(?=(?: to | ?- ?)\W?\d)")
_WITH_A_SUFFIX = re.compile(r"(\d[\d,]*(?:\.\d+)?)(k|m|mn|mil|b|bn)")


def means_no(value: Literal) -> bool:
    return fold(value.text) in ("no", "n", "false", "f", "0", "0.0", "none")


def _is_written(link: LiteralLink, value: Literal) -> bool:
    number = as_number(link.value) if link.value.datatype else None
    is_same_number = number is not None and number == as_number(value)
    return is_same_number or fold(value.text) in (fold(link.value.text), link.mention)


def _is_of(link: LiteralLink, test: Test, account: Account) -> bool:
    if link in account.matches.periods:
        return test.value.text == link.value.text
    coded = account.matches.codes.get(link)
    return _is_written(link, test.value) if coded is None else test == (coded, "eq", link.value)


def with_periods_as_said(form: Form, matches: Matches) -> Form:
    """With one plain test for each period, though "the last 30 days" takes two and a MINUS."""

    def as_said(part: Form) -> Form:
        for link, period in matches.periods.items():
            if use := use_of(period, part):
                test = forms.DateTest(_OF_A_PERIOD[use.operator], use.chain, link.value.text)
                return forms.And(use.owners, test) if use.owners else test
        return replace(
            part, **{name: _each(as_said, getattr(part, name)) for name in part.child_fields}
        )

    return as_said(form) if matches.periods else form


def _each(change: Callable[[Form], Form], held: Any) -> Any:
    return tuple(map(change, held)) if isinstance(held, tuple) else change(held)


def account_for_values(form: Form, account: Account) -> None:
    named, places = forms.entities_of(form), account.matches.links
    for link in places:
        if isinstance(link, EntityLink):
            if link.id in named:
                account.links[link] = []
        elif tests := [test for test in account.parts.tests if _is_of(link, test, account)]:
            account.links[link] = tests
    for link in sorted(account.links, key=lambda link: link.score):
        account.uses |= dict.fromkeys(places[link], Use("value", link, link.score))
    for link in account.matches.periods:
        is_of_an_age = link.mention == "today" and "TODAY" in account.parts.operators
        for number in places[link]:
            account.uses.setdefault(number, WORDING if is_of_an_age else UNUSED)
    words = account.matches.words
    spelt = {words[n].text for n in account.uses if words[n].is_capitalised}
    for number, word in enumerate(words):
        if word.is_capitalised and word.text in spelt:  # the same name again
            account.uses.setdefault(number, WORDING)
    _account_for_units(account)
    account_for_asked_units(form, account)


def _account_for_units(account: Account) -> None:
    matches, tests = account.matches, account.parts.tests
    account.conversions = conversions(tests, matches)
    taken = {each.link.span for each in account.conversions.values() if each.amount}
    for link in (link for link in account.links if isinstance(link, LiteralLink)):
        found = _WITH_A_SUFFIX.fullmatch(link.mention)
        is_unscaled = found and as_number(link.value) == float(found[1].replace(",", ""))
        if is_unscaled and link.span not in taken:  # "1.2k" is not 1.2.
            account.uses |= dict.fromkeys(matches.links[link], UNUSED)
    for start in _ONE_IN_A_RANGE.finditer(matches.sentence.text):  # Elsewhere a 1 may be idle.
        account.uses.setdefault(matches.sentence.within(start.span())[0], UNUSED)
    for amount in (each for each in matches.amounts if each.link.span not in taken):
        _account_for_an_unused_unit(amount, account)
    # A refusal comes last, so that it stands where one number serves two tests.
    for test, each in sorted(account.conversions.items(), key=lambda pair: bool(pair[1].refusal)):
        assert test.item is not None
        number = matches.links[each.link]
        whole = matches.sentence.within(each.amount.span) if each.amount else number
        unit = [place for place in whole if place not in number and each.link.span in taken]
        if each.refusal:
            account.refusals.append(each.refusal)
            account.uses |= dict.fromkeys(unit or number, WRONG_UNIT)
        elif each.amount and each.amount.link.span == each.link.span:
            use = naming(test.item, SAME, "assumed_unit" * each.change.is_assumed)
            is_told = not each.change.is_assumed or is_money(test.item, matches.meanings)
            account.uses |= dict.fromkeys(unit, use if is_told else passing("assumed_unit"))


def _account_for_an_unused_unit(amount: Amount, account: Account) -> None:
    """Of a number that no relation's numbers are compared with."""
    links = [link for link in account.links if link.span == amount.link.span]
    tests = [test for link in links for test in account.links[link]]
    listed = account.matches.sentence.within(amount.span)
    if any(test.item and test.item.kind == "clock" for test in tests):
        account.uses |= {number: WORDING for number in listed if number not in account.uses}
    elif links and (amount.is_restated or _is_dropped(amount, tests, account)):
        account.uses |= dict.fromkeys(listed, UNUSED)


def _is_dropped(amount: Amount, tests: list[Test], account: Account) -> bool:
    """Whether its number is compared with numbers that took the same digits from elsewhere."""
    items = [test.item for test in tests if test in account.conversions]
    return any(item and is_a_unit(amount, item, account.matches) for item in items)

"""Gives a result in the unit that the question asks for: "the average weight in kg"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from kbqa import forms
from kbqa.data.unit_names import is_measured_in
from kbqa.data.units import UNIT_PATTERN, units_spelt
from kbqa.forms import Calculation, Form
from kbqa_plugins.common.english.as_typed import as_typed
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.amounts import exact, literal
from kbqa_plugins.searches.checked.account.meanings import CLOSE, SAME
from kbqa_plugins.searches.checked.account.units import Change, UnitError, change_to, unit_of
from kbqa_plugins.searches.checked.account.uses import WORDING, WRONG_UNIT, Account, naming

_ASKED = re.compile(rf"(?:\b(?:in|into|many) |\((?:in )?)(?!in\b|['\"])({UNIT_PATTERN})(?![\w'])")


def _columns(form: Form) -> tuple[Form, ...]:
    if isinstance(form, forms.Table):
        return form.measures
    return form.scalars if isinstance(form, forms.Row) else (form,)


def _relation_shown(column: Form) -> str | None:
    if isinstance(column, forms.Aggregate):
        return column.chain[-1].id
    return column.relation.id if isinstance(column, forms.Join) else None


def _asked_units(account: Account) -> Iterator[tuple[list[int], str]]:
    """The words of each, and its spelling. "How many days" may also count a class of days."""
    matches = account.matches
    others = [item for item in account.parts.items if item.kind != "number"]
    for found in _ASKED.finditer(matches.sentence.text):
        listed = matches.sentence.within(found.span(1))
        is_a_name = any(matches.likeness(listed[0], item).own == SAME for item in others)
        if not is_a_name and account.uses.keys().isdisjoint(listed):
            typed = matches.question.original[slice(*as_typed(found.span(1), matches.question))]
            yield listed, typed


def _changes(spelling: str, figures: list[Item], account: Account) -> dict[Item, Change]:
    """In "the stock and the weight in kg", only the weight is meant."""
    meanings, units = account.matches.meanings, units_spelt(spelling)
    found, errors = {}, []
    for item in figures:
        own = unit_of(item, meanings)
        try:
            change = change_to(item, spelling, units, meanings)
        except UnitError as error:
            is_alike = {u.dimension for u in own.units} & {u.dimension for u in units}
            if is_alike or any(is_measured_in(u, item.label.split()) for u in units):
                raise
            errors.append(error)
        else:
            found[item] = change.scaled(own.scale)
    if not found:
        raise errors[0] if errors else UnitError(f'kbqa cannot tell what is to be in "{spelling}"')
    return found


def _check(form: Form, item: Item, change: Change, spelling: str, account: Account) -> None:
    columns = [column for column in _columns(form) if _relation_shown(column) == item.id]
    is_a_total = any(column.function == "SUM" for column in columns)
    if item in account.parts.shown and (not columns or (change.offset and is_a_total)):
        raise UnitError(f'kbqa cannot give this result in "{spelling}"')
    if any(test.item is item and not each.amount for test, each in account.conversions.items()):
        raise UnitError(f'write the unit after each number that "{item.label}" is compared with')


def account_for_asked_units(form: Form, account: Account) -> None:
    matches, parts = account.matches, account.parts
    figures = [i for i in dict.fromkeys((*parts.shown, *parts.ranked)) if i.kind == "number"]
    asked, start = list(_asked_units(account)) if figures else [], 0
    for listed, spelling in asked:
        before, start = range(start, listed[0]), listed[-1]
        named = [i for i in figures if any(matches.likeness(n, i).own >= CLOSE for n in before)]
        labels = (i.label for i in parts.items if i not in figures or not _has_a_unit(i, account))
        if any(matches.words[listed[0]].term.bases & {*label.split()} for label in labels):
            continue  # It names a column, such as "year".
        try:
            changes = _changes(spelling, named if asked[1:] else figures, account)
            needed = {item: change for item, change in changes.items() if not change.is_none}
            for item, change in needed.items():
                _check(form, item, change, spelling, account)
        except UnitError as error:
            account.refusals.append(str(error))
            account.uses |= dict.fromkeys(listed, WRONG_UNIT)
            continue
        account.result_units |= {i: (spelling, c) for i, c in needed.items() if i in parts.shown}
        told = (naming(item, SAME) for item, change in changes.items() if not change.is_assumed)
        account.uses |= dict.fromkeys(listed, next(told, WORDING))


def _has_a_unit(item: Item, account: Account) -> bool:
    return bool(unit_of(item, account.matches.meanings).units)


def _is_short(number: Fraction) -> bool:
    """Whether a form can write it with no rounding."""
    return exact(literal(number)) == number


def _plus(value: Form, number: Fraction) -> Form:
    if not number:
        return value
    return Calculation("ADD" if number > 0 else "SUB", (value, literal(abs(number))))


def _over(value: Form, divisor: Fraction) -> Form:
    if divisor == 1:
        return value
    if _is_short(divisor) and (divisor > 1 or not _is_short(1 / divisor)):
        return Calculation("DIV", (value, literal(divisor)))
    if _is_short(1 / divisor):
        return Calculation("MUL", (value, literal(1 / divisor)))
    above, below = map(Fraction, (divisor.denominator, divisor.numerator))
    return Calculation("DIV", (Calculation("MUL", (value, literal(above))), literal(below)))


def _undone(change: Change, value: Form) -> Form:
    if _is_short(change.offset):
        return _over(_plus(value, -change.offset), change.factor)
    return _plus(_over(value, change.factor), -change.offset / change.factor)


def in_asked_units(form: Form, account: Account) -> Form:
    changes = {item.id: change for item, (_, change) in account.result_units.items()}
    if not changes:
        return form
    if isinstance(form, forms.Join) and forms.order_of(form):
        form = forms.Table(form.operand, (forms.Join(form.relation, forms.It()),))
    columns = tuple(
        _undone(changes[name], column) if (name := _relation_shown(column)) in changes else column
        for column in _columns(form)
    )
    if isinstance(form, forms.Table):
        return replace(form, measures=columns)
    return forms.Row(columns) if isinstance(form, forms.Row) else columns[0]

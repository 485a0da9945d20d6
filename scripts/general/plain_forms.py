"""Rids a form that was read from SQL of what the SQL's author did not mean by it.

A join also drops the rows that have no partner, and `COUNT(x)` those with no x. A percentage is a
count times 100 over another, and a year the days from its first to its last.
"""

import calendar
import re
from dataclasses import replace
from functools import partial, reduce

from kbqa import forms
from kbqa.forms import Calculation, Literal
from kbqa.forms.literals import DATE_TYPES, as_number

_OF_A_SHARE = re.compile(r"percent|proportion|%|\brate\b", re.IGNORECASE)
_PERIOD = re.compile(r"((?:19|20)\d\d(?:-\d\d){0,2})-?")


def _has_a_value(form):
    is_a_count = isinstance(form, forms.Having) and isinstance(form.measure, forms.Count)
    chain = is_a_count and forms.path_of(form.measure.operand)
    return bool(chain) and not chain[0].reverse and form.test == "gt" and _is(form.bound, 0)


def _only_has_a_partner(form):
    is_a_link = isinstance(form, forms.Join) and not form.relation.reverse
    return is_a_link and isinstance(form.operand, forms.Class)


def _without_idle_joins(schema, form):
    parts = forms.sides_of(form, forms.And)
    if kept := [part for part in parts if not _only_has_a_partner(part)]:
        return reduce(forms.And, kept) if kept != parts else form
    return forms.Class(schema.relations[parts[0].relation.id].domain)


def _without_unsaid_tables(schema, question, form):
    """A table that is joined, and that neither the question nor the rest of the query speaks of."""

    def is_idle(part):
        is_joined = isinstance(part, forms.Join) and isinstance(part.operand, forms.Class)
        if not (is_joined and part.relation.reverse and part.relation.id in schema.relations):
            return False
        noun = schema.text(part.operand.id).split()[-1][:4]
        return not schema.relations[part.relation.id].value and noun not in question.lower()

    ranked = form.operand if isinstance(form, forms.Superlative) else None
    if ranked and is_idle(ranked):
        return replace(form, operand=forms.Class(schema.end_class(ranked.relation.flipped())))
    parts = forms.sides_of(form, forms.And)
    kept = [part for part in parts if not is_idle(part)]
    return reduce(forms.And, kept) if kept and kept != parts else form


def _without_idle_tests(form):
    return form.operand if _has_a_value(form) else form


def _as_meant(question, form):
    if not isinstance(form, Calculation):
        return form
    first, last = form.operands[0:1], form.operands[-1:]
    if form.operator == "ROUND" or (form.operator == "ELSE" and _is(last[0], 0)):
        return first[0]
    if form.operator == "MUL" and first[0].function == "DIV" and _is(last[0], 100):
        return Calculation("PERCENT", first[0].operands)
    if form.operator not in ("DIV", "PERCENT"):
        return form
    total, count = form.operands
    is_an_average = total.function == "SUM" and count == forms.Count(total.operand)
    if is_an_average and form.operator == "DIV":
        return replace(total, operator="AVG")
    return replace(form, operator="PERCENT" if _OF_A_SHARE.search(question) else "DIV")


def _is(form, number):
    return isinstance(form, Literal) and as_number(form) == number


def _period_of(day, *, is_last):
    """The longest period that starts, or ends, with this day."""
    year, month, number = map(int, day[:10].split("-"))
    if number != (calendar.monthrange(year, month)[1] if is_last else 1):
        return day[:10]
    return day[:4] if month == (12 if is_last else 1) else day[:7]


def _with_periods(schema, question, form):
    if isinstance(form, forms.TextTest) and (found := _PERIOD.fullmatch(form.value.text)):
        is_a_date = schema.value_kind(form.chain[-1]) == "date"
        return forms.DateTest("WITHIN", form.chain, found[1]) if is_a_date else form
    if not (isinstance(form, forms.Comparison) and form.value.datatype in DATE_TYPES[2:]):
        return form
    period = _period_of(form.value.text, is_last=form.operator in ("le", "gt"))
    if len(period) == 10 or re.search(r"\d[-/]\d|\d(?:st|th)\b", question):
        return form
    return replace(form, value=Literal(period, DATE_TYPES[period.count("-")]))


def _as_date_tests(form):
    """Of the comparisons that `_with_periods` gave a year or a month."""
    if isinstance(form, forms.And):
        parts = forms.sides_of(form, forms.And)
        for start in (p for p in parts if isinstance(p, forms.Comparison) and p.operator == "ge"):
            within = forms.DateTest("WITHIN", start.chain, start.value.text)
            until = forms.Or(replace(within, operator="BEFORE"), within)
            if until in parts:
                return reduce(forms.And, [p for p in parts if p not in (start, until)] + [within])
    if not (isinstance(form, forms.Comparison) and form.value.datatype in DATE_TYPES[:2]):
        return form
    test = partial(forms.DateTest, chain=form.chain, when=form.value.text)
    tests = {
        "gt": test("AFTER"),
        "lt": test("BEFORE"),
        "le": forms.Or(test("BEFORE"), test("WITHIN")),
    }
    return tests.get(form.operator, form)


def _as_a_denial(schema, form):
    """SQL's IS NULL and IS NOT NULL come as counts of values."""
    is_a_count = isinstance(form, forms.Having) and isinstance(form.measure, forms.Count)
    chain = is_a_count and forms.path_of(form.measure.operand)
    if not (chain and len(chain) == 1 and not chain[0].reverse and _is(form.bound, 0)):
        return form
    owners = forms.Class(schema.relations[chain[0].id].domain)
    having = forms.Join(chain[0], forms.follow(owners, chain))
    if schema.value_kind(chain[0]) and form.test in ("eq", "gt"):
        return (forms.Minus if form.test == "eq" else forms.And)(form.operand, having)
    return form


def _without_idle_groups(form):
    """GROUP BY with no aggregate only takes out repeats."""
    if not (isinstance(form, forms.Group) and not form.values):
        return form
    chain = forms.path_of(form.keys[0]) if len(form.keys) == 1 else None
    return forms.follow(form.operand, chain) if chain else forms.Table(form.operand, form.keys)


def plain(form, record, schema):
    asks_for_a_value = re.search("not null|!=|<>|not in|except", record["sql"], re.IGNORECASE)
    rules = (
        *([] if asks_for_a_value else [_without_idle_tests, partial(_without_idle_joins, schema)]),
        partial(_without_unsaid_tables, schema, record["question"]),
        partial(_as_a_denial, schema),
        partial(_as_meant, record["question"]),
        partial(_with_periods, schema, record["question"]),
        _as_date_tests,
    )
    for rule in rules:
        form = forms.transform(form, rule)
    return _without_idle_groups(form)

"""Rewrites for the figures of the owner's terms, which the network treats as any other column."""

from dataclasses import replace
from functools import partial, reduce

from kbqa import forms
from kbqa.forms import Form
from kbqa.forms.terms import Term, terms_of
from kbqa_plugins.searches.checked.account.matches import Matches


def _term_of(figure: Form, matches: Matches) -> Term | None:
    is_of_a_path = isinstance(figure, forms.Aggregate)
    return matches.outline.kb.terms.get(figure.steps()[-1].id) if is_of_a_path else None


def _pooled(matches: Matches, form: Form) -> Form:
    """ "The average tax rate" is the rate as it was defined, and no average of single rows."""
    term = _term_of(form, matches)
    if isinstance(form, forms.Aggregate) and form.operator == "AVG" and term and term.needs_many:
        return replace(form, operator="SUM")
    return form


def _against_totals(matches: Matches, form: Form) -> Form:
    """A total is held against the average of the totals, or another thing's total."""
    if not isinstance(form, forms.Having) or form.measure.function != "SUM":
        return form
    bound, term = form.bound, _term_of(form.measure, matches)
    if not (isinstance(bound, forms.Aggregate) and term and _term_of(bound, matches) == term):
        return form
    if bound.operator == "AVG":
        return replace(form, bound=forms.Summary("AVG", form.operand, form.measure))
    return replace(form, bound=replace(bound, operator="SUM"))


def _with_those_that_have_none(form: Form) -> Form:
    """The customer with the fewest late orders may have none."""
    if not (
        isinstance(form, forms.Extremes | forms.Ordered) and form.operator in ("ARGMIN", "ASC")
    ):
        return form
    counted = {*terms_of(form.measure)} if isinstance(form.measure, forms.Count) else set()
    parts = forms.sides_of(form.operand, forms.And)
    kept = [p for p in parts if isinstance(p, forms.Class) or counted.isdisjoint(terms_of(p))]
    return replace(form, operand=reduce(forms.And, kept)) if kept and kept != parts else form


def with_figures_of_terms(form: Form, matches: Matches) -> Form:
    if not terms_of(form):
        return form
    for rule in (partial(_pooled, matches), partial(_against_totals, matches)):
        form = forms.transform(form, rule)
    return forms.transform(form, _with_those_that_have_none)

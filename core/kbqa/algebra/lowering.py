"""Turns a form into the query that a backend runs: a translation, and then rules in order."""

from collections.abc import Mapping

from kbqa.algebra.query import Project, Query
from kbqa.algebra.rules.correlate import correlate
from kbqa.algebra.rules.expand_terms import Definition, expand_terms
from kbqa.algebra.rules.leave_out_named import leave_out_named
from kbqa.algebra.rules.match_by_value import match_by_value
from kbqa.algebra.rules.match_periods import match_periods
from kbqa.algebra.rules.use_lookups import use_lookups
from kbqa.algebra.translation import translate
from kbqa.algebra.types import Type, type_of
from kbqa.forms import Form, is_classic
from kbqa.forms.terms import Term, terms_of

_RULES = (match_by_value, correlate, use_lookups)


def expanded(form: Form, today: str = "", terms: Mapping[str, Term] | None = None) -> Query:
    """The query that the type checker reads: its terms are expanded, and its periods are typed."""
    query = translate(form, today)
    if terms and (used := [name for name in terms_of(form) if name in terms]):
        definitions = {n: Definition(terms[n], expanded(terms[n].form, today, terms)) for n in used}
        query = expand_terms(query, definitions)
    return match_periods(query)


def lower(form: Form, today: str = "", terms: Mapping[str, Term] | None = None) -> Query:
    """The query for a form. `today` pins the ISO date of `TODAY` and `NOW`."""
    # The other rules would find nothing to change in a classic form, and a search lowers many.
    if is_classic(form) and not (terms and terms_of(form)):
        return leave_out_named(translate(form, today))
    query = expanded(form, today, terms)
    for rule in _RULES:
        query = rule(query)
    return query


def column_types(form: Form) -> list[Type]:
    """The type of each column of a table, or the one type of a set's members."""
    query = translate(form)
    if isinstance(query, Project):
        return [type_of(column, type_of(query.source)) for column in query.columns]
    return [type_of(query)]

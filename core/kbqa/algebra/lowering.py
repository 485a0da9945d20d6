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

# The other rules would find nothing to change in a classic form, and a search lowers many.
_CLASSIC_RULES = (leave_out_named,)
_RULES = (match_periods, match_by_value, correlate, use_lookups)


def expanded(form: Form, today: str = "", terms: Mapping[str, Term] | None = None) -> Query:
    """`translate`, with definitions in the place of the owner's terms."""
    query = translate(form, today)
    if not terms or not (used := [name for name in terms_of(form) if name in terms]):
        return query
    definitions = {
        name: Definition(expanded(terms[name].form, today, terms), *terms[name][1:])
        for name in used
    }
    return expand_terms(query, definitions)


def lower(form: Form, today: str = "", terms: Mapping[str, Term] | None = None) -> Query:
    """The query for a form. `today` pins the ISO date of `TODAY` and `NOW`."""
    query = expanded(form, today, terms)
    is_plain = is_classic(form) and not (terms and terms_of(form))
    for rule in _CLASSIC_RULES if is_plain else _RULES:
        query = rule(query)
    return query


def column_types(form: Form) -> list[Type]:
    """The type of each column of a table, or the one type of a set's members."""
    query = translate(form)
    if isinstance(query, Project):
        return [type_of(column, type_of(query.source)) for column in query.columns]
    return [type_of(query)]

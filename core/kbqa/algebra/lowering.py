"""Turns a form into the query that a backend runs: a translation, and then rules in order."""

from kbqa.algebra.query import Project, Query
from kbqa.algebra.rules.correlate import correlate
from kbqa.algebra.rules.leave_out_named import leave_out_named
from kbqa.algebra.rules.match_by_value import match_by_value
from kbqa.algebra.rules.use_lookups import use_lookups
from kbqa.algebra.translation import translate
from kbqa.algebra.types import Type, type_of
from kbqa.forms import Form, is_classic

# The other rules would find nothing to change in a classic form, and a search lowers many.
_CLASSIC_RULES = (leave_out_named,)
_RULES = (match_by_value, correlate, use_lookups)


def lower(form: Form, today: str = "") -> Query:
    """The query for a form. `today` pins the ISO date of `NOW`."""
    query = translate(form, today)
    for rule in _CLASSIC_RULES if is_classic(form) else _RULES:
        query = rule(query)
    return query


def column_types(form: Form) -> list[Type]:
    """The type of each column of a table, or the one type of a set's members."""
    query = translate(form)
    if isinstance(query, Project):
        return [type_of(column, type_of(query.source)) for column in query.columns]
    return [type_of(query)]

"""Puts right a form that denies a bound twice: "not weigh more than 2" as "not less than 2"."""

import re
from dataclasses import replace

from kbqa import forms
from kbqa.forms import Form
from kbqa_plugins.searches.checked.account.matches import Matches

_DENIED = re.compile(r"\bnot (?:\w+ ){1,3}(?:(?P<up>more than|over|above)|less than|under|below) ")


def with_one_denial(form: Form, matches: Matches) -> Form:
    said = _DENIED.search(matches.sentence.text)
    bounds = [part for part in forms.walk(form) if isinstance(part, forms.Comparison)]
    if not said or len(bounds) != 1 or (bounds[0].operator in ("gt", "ge")) == bool(said["up"]):
        return form
    meant = replace(bounds[0], operator="gt" if said["up"] else "lt")

    def turned(part: Form) -> Form:
        is_denied = isinstance(part, forms.Minus) and part.right == bounds[0]
        return forms.Minus(part.children()[0], meant) if is_denied else part

    return forms.transform(form, turned)

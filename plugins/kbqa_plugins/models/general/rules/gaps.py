"""Refuses an average over periods where some have no rows.

Such a period has no group, so "the average number of orders a day" would come out too high.
"""

from itertools import pairwise

from kbqa import forms
from kbqa.forms import Form
from kbqa.forms.literals import period
from kbqa.interfaces import KnowledgeBase
from kbqa_plugins.models.general.plan import Inexpressible

_CONSECUTIVE = ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY")


def refuse_gaps(form: Form, kb: KnowledgeBase) -> None:
    if not (isinstance(form, forms.Summary) and form.operator in ("AVG", "MEDIAN", "MIN")):
        return
    group = forms.group_of(form.operand)
    for key in (key for key in group.keys if key.function in _CONSECUTIVE) if group else ():
        assert group
        periods = map(period, kb.execute(forms.Group(group.operand, (key,))))
        if any(first.end.instant != second.start.instant for first, second in pairwise(periods)):
            raise Inexpressible("some periods have no rows")

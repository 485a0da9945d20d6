"""The functions of dates. Each is worked out once for each distinct day."""

import numpy as np

from kbqa.forms import Literal
from kbqa.forms.dates import PRECISION_NEEDED, date_function
from kbqa.forms.literals import DATE_TYPES
from kbqa_plugins.kbs.embedded.arrays import Ints, distinct
from kbqa_plugins.kbs.embedded.pairs import combinations, owners_of, pack, terms_of
from kbqa_plugins.kbs.embedded.terms import DATES, Terms, Valued

_DAY_PRECISION = 2


def _days(values: Valued, function: str, terms: Terms) -> tuple[Ints, Ints]:
    """The pairs that have a date which is fine enough, and those dates in days since 1970."""
    scales, instants, precisions = terms.keys(terms_of(values.pairs), values.value_format)
    fits = (scales == DATES) & (precisions >= PRECISION_NEEDED.get(function, _DAY_PRECISION))
    return values.pairs[fits], (instants[fits] // 86400).astype(np.int64)


def dated(function: str, operands: list[Valued], by: Literal | None, terms: Terms) -> Ints:
    """For each owner, a pair for each combination of its dates. A shift moves them `by` so much."""
    pairs, days = zip(*(_days(operand, function, terms) for operand in operands), strict=True)
    rows = combinations(pairs)
    owners = owners_of(pairs[0][rows[0]])
    given = np.stack([each[at] for each, at in zip(days, rows, strict=True)], axis=1)
    if function == "DAYS":
        return distinct(pack(owners, terms.computed((given[:, 1] - given[:, 0]).astype(float))))
    listed, places = np.unique(given, axis=0, return_inverse=True)
    results = [
        date_function(function, *(Literal(day, DATE_TYPES[2]) for day in row), *filter(None, [by]))
        for row in listed.astype("datetime64[D]").astype(str).tolist()
    ]
    found = np.full(len(results), -1)
    found[[result is not None for result in results]] = terms.brought([*filter(None, results)])
    found = found[places.ravel()]
    return distinct(pack(owners[found >= 0], found[found >= 0]))

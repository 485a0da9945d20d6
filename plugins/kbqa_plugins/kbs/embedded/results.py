"""The answers and the rows of a form that is not classic, as text and in order."""

import numpy as np

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import MAX_ROWS, Dialect, Form
from kbqa.forms.quantities import Reading
from kbqa.forms.sorts import simplified, sort_of
from kbqa.values import Cells
from kbqa_plugins.kbs.embedded.arrays import Ints, run_starts
from kbqa_plugins.kbs.embedded.evaluation import OUTERMOST, Evaluation
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.pairs import lookup, owners_of
from kbqa_plugins.kbs.embedded.terms import TEXTS, Terms, Valued


def members_of(form: Form, executor: Executor, dialect: Dialect) -> Ints:
    """Those that the graph holds."""
    found = Evaluation(executor, dialect).spoken(simplified(form), OUTERMOST).pairs
    return found[found < executor.index.term_count]


def rows_of(form: Form, executor: Executor, dialect: Dialect) -> list[Cells]:
    """A set has a row for each member."""
    evaluation, form = Evaluation(executor, dialect), simplified(form)
    if isinstance(form, forms.Ask):
        return [("true" if len(evaluation.spoken(form.operand, OUTERMOST).pairs) else "false",)]
    if isinstance(form, forms.Row):
        found = (evaluation.terms.texts(evaluation.pairs(s, OUTERMOST)) for s in form.scalars)
        return [tuple(texts[0] if texts else None for texts in found)]
    table = form if isinstance(form, forms.Table) else forms.Table(form, (forms.It(),))
    members, sort = evaluation.spoken(table.operand, OUTERMOST).pairs, sort_of(table.operand)
    measured = [evaluation.measured(members, sort, measure) for measure in table.measures]
    columns = [column.pairs for column in measured]
    counts = [np.bincount(owners_of(c), minlength=len(members)).clip(1) for c in columns]
    if form is table and np.prod(counts, axis=0, dtype=float).sum() > MAX_ROWS:
        raise FormError(f"the table passes the limit of {MAX_ROWS:,} rows. Narrow its set.")

    row_members, cells = np.arange(len(members)), list[Ints]()
    for column in columns:
        values, rows = lookup(column, row_members)
        lacking = np.flatnonzero(np.bincount(rows, minlength=len(row_members)) == 0)
        rows, values = np.append(rows, lacking), np.append(values, np.full(len(lacking), -1))
        row_members, cells = row_members[rows], [*(earlier[rows] for earlier in cells), values]
    places: Ints = np.zeros(len(members), dtype=np.int64)
    if order := forms.order_of(form):
        places = evaluation.ranked(members, order, OUTERMOST)[0]

    readings = (column.reading if form is table else None for column in measured)
    spelt = (_spelt(c, r, evaluation.terms) for c, r in zip(cells, readings, strict=True))
    texts, ranks = zip(*spelt, strict=True)
    rows = np.lexsort([*reversed(ranks), places[row_members]])
    return list(zip(*(column[rows].tolist() for column in texts), strict=True))


def _spelt(cells: Ints, reading: Reading | None, terms: Terms) -> tuple[np.ndarray, Ints]:
    """Each cell's text, and its rank: by value if there is a reading, and then by that text.

    A missing value is -1, and ranks first.
    """
    listed, rows = np.unique(cells, return_inverse=True)
    texts = np.full(len(listed), "", object)
    texts[listed >= 0] = terms.distinct_texts(listed[listed >= 0])
    order = np.argsort(texts, kind="stable")
    ranks = np.empty(len(texts), dtype=np.int64)
    ranks[order] = run_starts(texts[order]).cumsum()
    if reading is not None:
        scales, numbers = np.full(len(listed), -1), np.zeros(len(listed))
        (keys,) = terms.comparable([Valued(listed[listed >= 0], reading)], None)
        scales[listed >= 0] = keys.scales.clip(max=TEXTS)
        numbers[listed >= 0] = np.where(keys.scales < TEXTS, keys.numbers, 0)
        order = np.lexsort([ranks, numbers, scales])
        ranks[order] = run_starts(texts[order]).cumsum()
    texts[listed < 0] = None
    return texts[rows], ranks[rows]

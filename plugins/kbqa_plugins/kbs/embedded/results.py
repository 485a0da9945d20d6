"""The answers and the rows of a form that is not classic, as text and in order."""

import numpy as np

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import MAX_ROWS, Dialect, Form
from kbqa.forms.sorts import simplified, sort_of
from kbqa.values import Cells
from kbqa_plugins.kbs.embedded.arrays import Ints
from kbqa_plugins.kbs.embedded.evaluation import OUTERMOST, Evaluation
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.pairs import lookup, owners_of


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
    columns = [evaluation.measured(members, sort, measure).pairs for measure in table.measures]
    counts = [np.bincount(owners_of(c), minlength=len(members)).clip(1) for c in columns]
    if form is table and np.prod(counts, axis=0, dtype=float).sum() > MAX_ROWS:
        raise FormError(f"the table passes the limit of {MAX_ROWS:,} rows. Narrow its set.")

    row_members, cells = np.arange(len(members)), list[Ints]()
    for column in columns:
        values, rows = lookup(column, row_members)
        lacking = np.setdiff1d(np.arange(len(row_members)), rows)
        rows, values = np.append(rows, lacking), np.append(values, np.full(len(lacking), -1))
        row_members, cells = row_members[rows], [*(earlier[rows] for earlier in cells), values]
    places = np.zeros(len(members), dtype=np.int64)
    if order := forms.order_of(form):
        places = evaluation.ranked(members, order, OUTERMOST)[0]

    def spelt(terms: Ints) -> tuple[np.ndarray, Ints]:
        """Each term's text, and the rank of that."""
        listed, rows = np.unique(terms, return_inverse=True)
        texts = [None if term < 0 else evaluation.terms.text(term) for term in listed.tolist()]
        rank = {text: n for n, text in enumerate(sorted({text or "" for text in texts}))}
        return np.array(texts, object)[rows], np.array([rank[t or ""] for t in texts], int)[rows]

    texts, ranks = zip(*map(spelt, cells), strict=True)
    rows = np.lexsort([*reversed(ranks), places[row_members]])
    return list(zip(*(column[rows].tolist() for column in texts), strict=True))

"""The answers and the rows of a query that has no fast path, as text and in order."""

import numpy as np

from kbqa.algebra import Exists, Key, Member, Project, Query, groups_of, order_of
from kbqa.errors import FormError
from kbqa.forms import MAX_ROWS
from kbqa.forms.quantities import ValueFormat
from kbqa.rdf import Dialect
from kbqa.values import Cells
from kbqa_plugins.kbs.embedded.arrays import Ints, run_starts
from kbqa_plugins.kbs.embedded.evaluation import OUTERMOST, Evaluation
from kbqa_plugins.kbs.embedded.executor import Executor
from kbqa_plugins.kbs.embedded.pairs import owners_of, spread
from kbqa_plugins.kbs.embedded.terms import TEXTS, Terms, Valued


def members_of(query: Query, executor: Executor, dialect: Dialect) -> Ints:
    """Those that the graph holds."""
    found = Evaluation(executor, dialect).spoken(query, OUTERMOST).pairs
    return found[found < executor.index.term_count]


def rows_of(query: Query, executor: Executor, dialect: Dialect) -> list[Cells]:
    """A set has a row for each member."""
    evaluation = Evaluation(executor, dialect)
    if isinstance(query, Exists):
        return [("true" if len(evaluation.spoken(query.source, OUTERMOST).pairs) else "false",)]
    table = query if isinstance(query, Project) else Project(query, (Member(),))
    members = evaluation.spoken(table.source, OUTERMOST).pairs
    measured = [
        evaluation.measured(members, table.source, column, OUTERMOST) for column in table.columns
    ]
    columns = [column.pairs for column in measured]
    counts = [np.bincount(owners_of(c), minlength=len(members)).clip(1) for c in columns]
    if query is table and np.prod(counts, axis=0, dtype=float).sum() > MAX_ROWS:
        raise FormError(f"the table passes the limit of {MAX_ROWS:,} rows. Narrow its set.")

    row_members, cells = spread(columns, len(members))
    places: list[Ints] = []
    if order := order_of(query):
        groups = groups_of(order)
        for key in (Key(index, groups.keys[index]) for index in order.per) if groups else ():
            values = evaluation.measured(members, order, key, OUTERMOST)
            owners, (terms,) = spread([values.pairs], len(members))
            places.append(_spelt(terms[owners.argsort()], values.value_format, evaluation.terms)[1])
        places.append(evaluation.ranked(members, order, OUTERMOST)[0])

    formats = (column.value_format if query is table else None for column in measured)
    spelt = (_spelt(c, r, evaluation.terms) for c, r in zip(cells, formats, strict=True))
    texts, ranks = zip(*spelt, strict=True)
    rows = np.lexsort([*reversed(ranks), *(place[row_members] for place in reversed(places))])
    return list(zip(*(column[rows].tolist() for column in texts), strict=True))


def _spelt(cells: Ints, value_format: ValueFormat | None, terms: Terms) -> tuple[np.ndarray, Ints]:
    """Each cell's text, and its rank: by value if there is a format, and then by that text.

    A missing value is -1, and ranks first.
    """
    listed, rows = np.unique(cells, return_inverse=True)
    texts = np.full(len(listed), "", object)
    texts[listed >= 0] = terms.distinct_texts(listed[listed >= 0])
    order = np.argsort(texts, kind="stable")
    ranks = np.empty(len(texts), dtype=np.int64)
    ranks[order] = run_starts(texts[order]).cumsum()
    if value_format is not None:
        scales, numbers = np.full(len(listed), -1), np.zeros(len(listed))
        (keys,) = terms.comparable([Valued(listed[listed >= 0], value_format)], None)
        scales[listed >= 0] = keys.scales.clip(max=TEXTS)
        numbers[listed >= 0] = np.where(keys.scales < TEXTS, keys.numbers, 0)
        order = np.lexsort([ranks, numbers, scales])
        ranks[order] = run_starts(texts[order]).cumsum()
    texts[listed < 0] = None
    return texts[rows], ranks[rows]

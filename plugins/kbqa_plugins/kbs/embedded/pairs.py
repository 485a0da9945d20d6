"""A set for each of many owners, held in one sorted array.

A pair is an owner's number and a term's, packed into 64 bits. A plain set is that of owner 0.
"""

from collections.abc import Sequence

import numpy as np

from kbqa.errors import FormError
from kbqa_plugins.kbs.embedded.arrays import Ints, distinct, spans

MAX_PAIRS = 50_000_000


def pack(owners: Ints, terms: Ints) -> Ints:
    return owners.astype(np.int64) << 32 | terms


def owners_of(pairs: Ints) -> Ints:
    return pairs.astype(np.int64) >> 32


def terms_of(pairs: Ints) -> Ints:
    return pairs.astype(np.int64) & 0xFFFFFFFF


def require_few(count: int) -> None:
    if count > MAX_PAIRS:
        raise FormError(
            f"the form pairs members with {count:,} others, past the limit of {MAX_PAIRS:,}. "
            "Narrow the set that it measures."
        )


def for_all(terms: Ints, owners: int) -> Ints:
    """The same set for each owner."""
    require_few(len(terms) * owners)
    return pack(np.arange(owners).repeat(len(terms)), np.tile(terms, owners))


def lookup(table: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The terms of the wanted owners, each with the position in `wanted` that it is for."""
    owners = owners_of(table)
    starts, ends = owners.searchsorted(wanted), owners.searchsorted(wanted, "right")
    require_few(int((ends - starts).sum()))
    rows, positions = spans(starts, ends)
    return terms_of(table[rows]), positions


def combinations(sets: Sequence[Ints]) -> list[Ints]:
    """For each way to take a pair of one owner from every set, the position in each set."""
    rows: list[Ints] = [np.arange(len(sets[0]))]
    for other in sets[1:]:
        numbered = pack(owners_of(other), np.arange(len(other)))
        own, earlier = lookup(numbered, owners_of(sets[0][rows[0]]))
        rows = [*(positions[earlier] for positions in rows), own]
    return rows


def spread(columns: Sequence[Ints], owners: int) -> tuple[Ints, list[Ints]]:
    """A row for each owner and combination of its terms: the owners, and each column's terms.

    A missing term is -1.
    """
    row_owners, cells = np.arange(owners), list[Ints]()
    for column in columns:
        values, rows = lookup(column, row_owners)
        lacking = np.flatnonzero(np.bincount(rows, minlength=len(row_owners)) == 0)
        rows, values = np.append(rows, lacking), np.append(values, np.full(len(lacking), -1))
        row_owners, cells = row_owners[rows], [*(earlier[rows] for earlier in cells), values]
    return row_owners, cells


def mapped(pairs: Ints, edges: Ints) -> Ints:
    """Each term replaced by those that it owns in `edges`."""
    ends, positions = lookup(edges, terms_of(pairs))
    return distinct(pack(owners_of(pairs)[positions], ends))

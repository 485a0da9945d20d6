"""Sorts the members of a set into groups, by the values of their keys."""

from typing import NamedTuple

import numpy as np

from kbqa_plugins.kbs.embedded.arrays import Ints, distinct
from kbqa_plugins.kbs.embedded.pairs import lookup, owners_of, pack, spread, terms_of
from kbqa_plugins.kbs.embedded.terms import Terms, Valued


class Grouping(NamedTuple):
    """A group is a term too: its row in `keys`, after `first`."""

    first: int
    keys: Ints
    """[groups, keys]: terms, and -1 for a missing one."""
    members: Ints
    """Pairs of a group's row and a member."""

    @property
    def groups(self) -> Ints:
        return self.first + np.arange(len(self.keys))

    def members_of(self, groups: Ints) -> Ints:
        """Pairs that are owned by the position of their group, as are those of `key_of`."""
        members, positions = lookup(self.members, groups - self.first)
        return pack(positions, members)

    def key_of(self, groups: Ints, index: int) -> Ints:
        values = self.keys[groups - self.first, index]
        return pack(np.flatnonzero(values >= 0), values[values >= 0])

    def sharing(self, groups: Ints, indexes: tuple[int, ...]) -> Ints:
        """A number for each group, equal for those that have the same values of these keys."""
        keys = self.keys[groups - self.first][:, indexes]
        return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def _by_value(key: Valued, terms: Terms) -> Ints:
    """One term stands for all that are equal, such as 2 and 2.0."""
    (keys,) = terms.comparable([key], str)
    rows = np.stack([keys.scales, keys.numbers, keys.precisions], axis=1)
    _, firsts, places = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return distinct(pack(owners_of(key.pairs), terms_of(key.pairs)[firsts][places.ravel()]))


def grouped(members: Ints, keys: list[Valued], terms: Terms) -> Grouping:
    """Each key's values are owned by the position of their member."""
    positions, cells = spread([_by_value(key, terms) for key in keys], len(members))
    listed, groups = np.unique(np.stack(cells, axis=1), axis=0, return_inverse=True)
    own = terms.computed(np.arange(len(listed), dtype=float))
    pairs = distinct(pack(groups.ravel(), members[positions]))
    return Grouping(int(own[0]) if len(own) else 0, listed, pairs)

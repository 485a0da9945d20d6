"""The `extended_v1` candidate generator. Old run folders need it to predict as they did."""

from kbqa_plugins.candidates.extended.drafts import DraftPool
from kbqa_plugins.candidates.extended.generator import Extended
from kbqa_plugins.candidates.extended.moves import Moves


class ExtendedV1(Extended):
    """Grows any form again, and tries more classes and counts, all at the end."""

    def _grow(self, pool: DraftPool, moves: Moves) -> None:
        for depth in range(self.options.rounds):
            if self._is_settled(pool):
                break
            self._extend(pool, moves, pool.by_promise(), depth)
        moves.wants_count = True
        self._vary(pool, moves, pool.by_promise()[: 2 * self.options.beam])

"""The `extended` candidate generator."""

import itertools
from collections.abc import Iterable
from functools import cached_property

from pydantic import Field, NonNegativeInt, PositiveInt

from kbqa.interfaces import CandidateGenerator, Scoring
from kbqa.values import Candidates, Context
from kbqa_plugins.candidates.extended.drafts import DraftPool
from kbqa_plugins.candidates.extended.inventory import Inventory
from kbqa_plugins.candidates.extended.moves import Moves
from kbqa_plugins.common.embeddings.uses_lexicon import LexiconOptions, UsesLexicon

_SURE_OF_A_MENTION = 0.9
_SETS_A_REQUEST = 6
_MOST_CHECKED = 80


class Extended(UsesLexicon, CandidateGenerator):
    """Grows forms step by step from entities, values and classes, where the model sees promise."""

    class Options(LexiconOptions):
        beam: PositiveInt = Field(4, description="Forms that grow in each round.")
        rounds: NonNegativeInt = Field(2, description="Of growth, after the paths of two hops.")
        two_hop_budget: NonNegativeInt = Field(60, description="About how many such paths.")
        longest_bridge: int = Field(
            3, ge=1, le=4, description="Of paths between two entities. 4 is slow on an endpoint."
        )
        good_enough: float | None = Field(
            None,
            description="Growth stops once the model gives its most promising form this score.",
        )
        max_candidates: PositiveInt = Field(3000, description="Growth stops here, and is flagged.")

    options: Options

    @cached_property
    def _inventory(self) -> Inventory:
        return Inventory(self.env.kb, self.lexicon)

    def prepare(self) -> None:
        super().prepare()
        self._inventory.ordered_relations_of  # noqa: B018

    def generate(self, context: Context, guide: Scoring | None = None) -> Candidates:
        options, links = self.options, context.links
        topic = self.lexicon.topic(context)
        moves, pool = Moves(self._inventory, topic, links), DraftPool(guide, options.max_candidates)
        pool.add(moves.one_hop())
        first_hops = len(pool.drafts)
        pool.add(moves.bridges(options.longest_bridge))
        sure = max(topic.span_chances.values(), default=0) >= _SURE_OF_A_MENTION
        pool.add(moves.from_values())
        if moves.wants_extreme or not sure or not pool.drafts:
            pool.add(moves.from_schema())

        if not self._is_settled(pool):
            waiting = [number for number in pool.by_promise() if number < first_hops]
            enough = len(pool.drafts) + options.two_hop_budget
            while waiting and len(pool.drafts) < enough:
                batch, waiting = waiting[:_SETS_A_REQUEST], waiting[_SETS_A_REQUEST:]
                pool.hopped.update(batch)
                pool.add(moves.hops([pool.drafts[number] for number in batch]))

        self._grow(pool, moves)
        self._having_answers(pool, pool.by_score(), options.beam)
        pool.truncated |= moves.truncated
        return pool.candidates()

    def _grow(self, pool: DraftPool, moves: Moves) -> None:
        beam = self.options.beam
        for depth in range(self.options.rounds):
            if self._is_settled(pool):
                break
            order = pool.by_promise()
            self._extend(pool, moves, order[:beam] if depth else order, depth)
            # Now, to be scored with the new forms, which often saves a last pass.
            self._vary(pool, moves, order[:beam])
        self._vary(pool, moves, pool.by_promise()[:beam])

    def _extend(self, pool: DraftPool, moves: Moves, order: list[int], depth: int) -> None:
        """Adds a constraint or a hop to the first few forms that have not yet had one."""
        fresh = (number for number in order if number not in pool.grown)
        beam = self._having_answers(pool, fresh, max(1, self.options.beam // (1 + depth)))
        pool.grown.update(beam)
        pool.add(moves.constraints([pool.drafts[number] for number in beam]))
        pool.add(moves.hops([pool.drafts[number] for number in beam if number not in pool.hopped]))

    def _is_settled(self, pool: DraftPool) -> bool:
        least, best = self.options.good_enough, pool.by_promise()[:1]
        if least is None or not best or pool.score(best[0]) < least:
            return False
        return bool(self._having_answers(pool, best, 1))

    def _vary(self, pool: DraftPool, moves: Moves, numbers: list[int]) -> None:
        """Tries these forms with other classes, and with COUNT. Those grow no further."""
        drafts = [pool.drafts[number] for number in numbers if number not in pool.varied]
        first = len(pool.drafts)
        variants = list(moves.other_classes(drafts))
        countable = [*drafts, *variants] if moves.wants_count else drafts
        counts = [d._replace(counted=True) for d in countable if not (d.is_value or d.ranked_by)]
        pool.add([*variants, *counts], within_budget=False)
        pool.varied.update(numbers)
        pool.final.update(range(first, len(pool.drafts)))

    def _having_answers(self, pool: DraftPool, order: Iterable[int], count: int) -> list[int]:
        """The first few that have answers. Those found to have none leave the pool."""
        found: list[int] = []
        waiting = itertools.islice(order, _MOST_CHECKED)
        while batch := list(itertools.islice(waiting, count - len(found))):
            answered = self.env.kb.have_answers([pool.drafts[number].answers for number in batch])
            found += itertools.compress(batch, answered)
            pool.dead.update(set(batch) - set(found))
        return found

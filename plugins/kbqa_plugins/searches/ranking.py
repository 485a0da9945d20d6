"""The `ranking` search."""

from collections.abc import Sequence
from functools import partial

from pydantic import Field, PositiveInt

from kbqa.interfaces import (
    CandidateGenerator,
    ComponentOptions,
    Model,
    Part,
    Scorer,
    Scoring,
    Search,
    use,
)
from kbqa.values import Candidates, Context, SearchResult


class Ranking(Search):
    """Lists candidate forms from the graph, and lets the model choose."""

    needs = Scorer

    class Options(ComponentOptions):
        candidates: Part[CandidateGenerator] = use("two_hop")
        keep: PositiveInt = Field(5, description="The best form and its alternatives.")

    options: Options

    def search(self, context: Context, model: Model) -> SearchResult:
        return self._ranked([context], model)[0]

    def search_many(self, contexts: Sequence[Context], model: Model) -> list[SearchResult]:
        if type(self).search is not Ranking.search:
            return super().search_many(contexts, model)  # a subclass's `search` has the last word
        return self._ranked(contexts, model)

    def _ranked(self, contexts: Sequence[Context], model: Model) -> list[SearchResult]:
        assert isinstance(model, Scorer)
        scorings = model.scoring_many(contexts)
        listed = self.env.build(self.options.candidates).generate_many(contexts, scorings)
        return list(map(self._chosen, contexts, scorings, listed))

    def _chosen(self, context: Context, scoring: Scoring, candidates: Candidates) -> SearchResult:
        context.question.shared(Candidates, lambda: candidates)
        if not len(candidates):
            return SearchResult(candidates=candidates, reason="there is no candidate form")
        ranked = partial(scoring.best, candidates)
        return SearchResult(tuple(ranked(self.options.keep)), candidates, ranked=ranked)

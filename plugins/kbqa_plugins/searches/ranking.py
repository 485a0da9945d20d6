"""The `ranking` search."""

from pydantic import Field, PositiveInt

from kbqa.interfaces import CandidateGenerator, ComponentOptions, Model, Part, Scorer, Search, use
from kbqa.values import Context, SearchResult


class Ranking(Search):
    """Lists candidate forms from the graph, and lets the model choose."""

    needs = Scorer

    class Options(ComponentOptions):
        candidates: Part[CandidateGenerator] = use("two_hop")
        keep: PositiveInt = Field(5, description="The best form and its alternatives.")

    options: Options

    def search(self, context: Context, model: Model) -> SearchResult:
        assert isinstance(model, Scorer)
        scoring = model.scoring(context)
        candidates = self.env.build(self.options.candidates).generate(context, scoring)
        if not len(candidates):
            return SearchResult(candidates=candidates, reason="there is no candidate form")
        return SearchResult(tuple(scoring.best(candidates, self.options.keep)), candidates)

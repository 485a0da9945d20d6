"""The `proposal` search."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field, PositiveInt

from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa.interfaces import ComponentOptions, Model, Proposer, Search
from kbqa.values import Context, Hypothesis, SearchResult


class Proposal(Search):
    """Takes the whole forms that the model proposes, in the graph's own ids."""

    needs = Proposer

    class Options(ComponentOptions):
        keep: PositiveInt = Field(5, description="The best form and its alternatives.")

    options: Options

    def search(self, context: Context, model: Model) -> SearchResult:
        return self.search_many([context], model)[0]

    def search_many(self, contexts: Sequence[Context], model: Model) -> list[SearchResult]:
        assert isinstance(model, Proposer)
        return list(map(self._resolved, model.propose_many(contexts, self.options.keep)))

    def _resolved(self, result: SearchResult) -> SearchResult:
        distinct: dict[Form, Hypothesis] = {}
        reason, flags = result.reason or "the model proposed no form", result.flags
        for hypothesis in result.hypotheses:
            try:
                form = self.env.kb.resolve(hypothesis.form)
                distinct.setdefault(form, replace(hypothesis, form=form))
            except FormError as error:
                if hypothesis is result.hypotheses[0]:
                    reason = f"no proposal is a form on this graph: {error}".rstrip(".")
                    flags += ("best output malformed",)
        kept = tuple(distinct.values())[: self.options.keep]
        return replace(result, hypotheses=kept, reason="" if kept else reason, flags=flags)

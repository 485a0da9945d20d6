"""The `second_opinion` search."""

from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveFloat

from kbqa.errors import InputError
from kbqa.interfaces import Linker, Model, Part, Scorer, VocabularyBuilder, use
from kbqa.values import Context, FormList, SearchResult
from kbqa_plugins.searches.ranking import Ranking
from kbqa_plugins.searches.rescoring import rescored

_HARSHEST = 8.0  # The judge may simply be unable to write a form.


class SecondOpinion(Ranking):
    """Ranking, after which another model, with its own links, helps to settle close calls."""

    class Options(Ranking.Options):
        judge: Part[Model] = use("general_judge")
        linker: Part[Linker] = use("values")
        vocabulary: Part[VocabularyBuilder] = use("relevant")
        weight: PositiveFloat = Field(0.35, description="Of the judge's scores.")
        margin: PositiveFloat = Field(3, description="Forms this near the best are judged.")

    options: Options

    def check(self) -> None:
        if not issubclass((judge := self.options.judge).component, Scorer):
            raise InputError(f"search.judge: '{judge.name}' cannot score forms. Choose another.")

    def search(self, context: Context, model: Model) -> SearchResult:
        result, options, build = super().search(context, model), self.options, self.env.build
        found = result.hypotheses
        close = [each for each in found if each.score > found[0].score - options.margin]
        if len(close) < 2:
            return result
        own = Context(context.question, build(options.linker).link_many([context.question])[0])
        own = replace(own, vocabulary=build(options.vocabulary).build(own))
        judge = build(options.judge)
        assert isinstance(judge, Scorer)
        opinions = judge.scoring(own).score(FormList(each.form for each in close))
        penalties = options.weight * np.maximum(opinions - opinions.max(), -_HARSHEST)
        # Those that were not judged get the worst of it, and so stay behind.
        penalties = np.pad(penalties, (0, len(found) - len(close)), "minimum")
        return replace(result, hypotheses=tuple(rescored(found, penalties)))

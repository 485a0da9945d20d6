"""The `general_judge` model."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kbqa.forms import Form
from kbqa.interfaces import Model, Scorer, Scoring
from kbqa.spec import bundled_specs
from kbqa.values import Candidates, Context
from kbqa_plugins.models.general.model import General
from kbqa_plugins.models.general.options import GeneralOptions

_UNWRITABLE = -40.0


class _Judging(Scoring):
    def __init__(self, log_chance: Callable[[Form], float]) -> None:
        self._log_chance = log_chance

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        return np.array([max(self._log_chance(form), _UNWRITABLE) for form in candidates])


class GeneralJudge(Model, Scorer):
    """Scores a form by how likely the trained `general` model is to write it. No training."""

    requires = ("vocabulary",)

    class Options(GeneralOptions):
        run: Path | None = Field(None, description="Of `general`. By default, `specs/judge`.")

    options: Options

    @property
    def _folder(self) -> Path:
        """Runs do not store the judge, so its own weights stay when the parser's are retrained."""
        run = self.options.run
        return run / "components" / "model" if run else bundled_specs() / "judge"

    @cached_property
    def _parser(self) -> General:
        parser = General(self.options, self.env)
        parser.load(self._folder)
        parser.prepare()
        return parser

    def fingerprint(self) -> str:
        return self.env.cache.content_digest(self._folder)

    def prepare(self) -> None:
        self._parser  # noqa: B018

    def scoring(self, context: Context) -> Scoring:
        linked = self._parser.linked(context)
        return _Judging(partial(self._parser.log_chance, linked))

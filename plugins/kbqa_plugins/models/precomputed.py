"""The `precomputed` model."""

import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kbqa.errors import FormError, InputError
from kbqa.files import read_lines
from kbqa.forms import Form, parse
from kbqa.interfaces import ComponentOptions, Model, Proposer, Scorer, Scoring
from kbqa.text import fold
from kbqa.values import Candidates, Context, FormList, Hypothesis, Question, SearchResult

_FORMAT = 1
_UNLISTED = -1e9
_LAYOUT = '{"qid": ..., "candidates": [{"form": "...", "score": 1.5}]}'


class Precomputed(Model, Scorer, Proposer):
    """Scores that another ranker gave to the candidates of `kbqa export`."""

    class Options(ComponentOptions):
        path: Path = Field(description=f"JSON Lines of {_LAYOUT}.")

    options: Options

    def check(self) -> None:
        self._lines  # noqa: B018

    @cached_property
    def _lines(self) -> dict[str, tuple[str, str, dict[str, float]]]:
        """By qid: the line's place, its question if it has one, and each form's score."""
        lines: dict[str, tuple[str, str, dict[str, float]]] = {}
        for number, line in read_lines(self.options.path):
            place = f"{self.options.path}:{number}"
            try:
                record: Any = json.loads(line)
                qid, text = str(record["qid"]).strip(), fold(record.get("question") or "")
                scores = {str(c["form"]): float(c["score"]) for c in record["candidates"]}
                is_later = record.get("format", _FORMAT) > _FORMAT
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                raise InputError(f"{place}: expected one line of {_LAYOUT}.") from None
            if is_later:
                raise InputError(f"{place}: a later version of kbqa wrote it. Upgrade kbqa.")
            if not all(map(math.isfinite, scores.values())):
                raise InputError(f"{place}: a score is not finite. Correct it, or drop its form.")
            if qid in lines:
                raise InputError(f"{place}: the qid {qid} is also at {lines[qid][0]}. Keep one.")
            lines[qid] = place, text, scores
        if not lines:
            raise InputError(f"{self.options.path}: the file is empty. Give lines of {_LAYOUT}.")
        return lines

    def _scores(self, question: Question) -> dict[Form, float]:
        place, text, scores = self._lines.get(question.id, ("", "", {}))
        if not place:
            self.env.notice(f"{self.options.path} lacks some questions, so these get no form.")
        elif text and text != question.text:
            raise InputError(
                f"{place}: the qid {question.id} belongs to another question here. Give the "
                "scores for this split."
            )
        try:
            return {parse(form): score for form, score in scores.items()}
        except FormError as error:
            raise InputError(f"{place}: {error} Keep each form as it was exported.") from None

    def scoring(self, context: Context) -> Scoring:
        return _StoredScores(self._scores(context.question), self)

    def propose(self, context: Context, count: int) -> SearchResult:
        scores = self._scores(context.question)
        if not scores:
            return SearchResult(reason="the file has no scores for this question")
        ranking = sorted(map(Hypothesis, scores, scores.values()), key=lambda each: -each.score)
        return SearchResult(
            tuple(ranking[:count]), FormList(scores), ranked=lambda most: ranking[:most]
        )


class _StoredScores(Scoring):
    def __init__(self, scores: dict[Form, float], model: Precomputed) -> None:
        self._scores, self._model = scores, model

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        return np.array([self._scores.get(form, _UNLISTED) for form in candidates])

    def best(self, candidates: Candidates, count: int) -> list[Hypothesis]:
        """A form that has no score is never an answer."""
        found = [each for each in super().best(candidates, count) if each.form in self._scores]
        if self._scores and (not found or found[0].score < max(self._scores.values())):
            self._model.env.notice(
                f"The search did not list some of the best forms in {self._model.options.path}. "
                "To take the file's own candidates, set search.use=proposal."
            )
        return found

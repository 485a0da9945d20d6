"""The matcher's scores and confidence for one question."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbqa.evaluation.matching import match_key
from kbqa.forms import Form
from kbqa.interfaces import Scoring
from kbqa.schema import Schema
from kbqa.values import Candidates, Hypothesis
from kbqa_plugins.models.matcher.ensemble import Ensemble
from kbqa_plugins.models.matcher.features import Featurizer
from kbqa_plugins.models.matcher.shapes import Shape, shape_of

_FORMS_A_PASS = 2000
_MERGED = 12
_PRIOR_WEIGHT = 2.0


@dataclass(frozen=True)
class PlattScaling:
    """Platt scaling, of the share that a form takes among the candidates and "no form"."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, share: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _logit(share) - self.shift))

    @classmethod
    def fitted(cls, outcomes: Sequence[tuple[float, bool]]) -> "PlattScaling":
        """Newton's method, with a prior that keeps a few outcomes from moving it far."""
        inputs = np.array([[_logit(share), 1.0] for share, _ in outcomes]).reshape(-1, 2)
        exact, start = np.array([right for _, right in outcomes]), np.array([1.0, 0.0])
        weights = start.copy()
        for _ in range(100):
            chances = 1 / (1 + np.exp(-inputs @ weights))
            gradient = inputs.T @ (chances - exact) + _PRIOR_WEIGHT * (weights - start)
            curvature = (inputs.T * chances * (1 - chances)) @ inputs + _PRIOR_WEIGHT * np.eye(2)
            weights -= np.clip(np.linalg.solve(curvature, gradient), -0.2, 0.2)
        return cls(max(float(weights[0]), 0.1), float(weights[1]))


def _logit(share: float) -> float:
    share = min(max(share, 1e-6), 1 - 1e-6)
    return math.log(share / (1 - share))


@dataclass(slots=True)
class _Judged:
    form: Form  # kept alive, so that its id stays its own
    shape: Shape
    score: float
    promise: float
    mean: float | None = None


class MatcherScoring(Scoring):
    """The first network judges every form, and the others join in on the plausible ones.

    With no network, all scores are zero.
    """

    def __init__(
        self,
        ensembles: Sequence[Ensemble],
        featurizer: Featurizer,
        schema: Schema,
        calibration: PlattScaling,
        plausible: float,
    ) -> None:
        self.featurizer, self._schema, self._calibration = featurizer, schema, calibration
        self._encoded = [(each, each.encode(featurizer.words)) for each in ensembles]
        self._plausible = plausible
        self._members = sum(each.members for each in ensembles)
        # By identity, as hashing a tree costs more than all else here.
        self._known: dict[int, _Judged] = {}

    def _summed(self, shapes: list[Shape], ensembles: slice) -> list[list[float]]:
        """The score and the promise of each shape, summed over these ensembles' members."""
        sums = np.zeros((len(shapes), 2))
        for ensemble, question in self._encoded[ensembles]:
            for start in range(0, len(shapes), _FORMS_A_PASS):
                batch = slice(start, start + _FORMS_A_PASS)
                sums[batch] += ensemble.scores(question, self.featurizer.features(shapes[batch]))
        return list(sums.tolist())

    def _judged(self, forms: Iterable[Form]) -> list[_Judged]:
        listed = list(forms)
        new = [form for form in listed if id(form) not in self._known]
        shapes = [shape_of(form, self._schema) for form in new]
        scores = self._summed(shapes, slice(1))
        for form, shape, (score, promise) in zip(new, shapes, scores, strict=True):
            self._known[id(form)] = _Judged(form, shape, score, promise)
        return [self._known[id(form)] for form in listed]

    def shapes(self, forms: Iterable[Form]) -> list[Shape]:
        return [judged.shape for judged in self._judged(forms)]

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        """The log-odds against "no form"."""
        listed = self._judged(candidates)
        unsettled = [x for x in listed if x.mean is None and x.score > self._plausible]
        others = self._summed([each.shape for each in unsettled], slice(1, None))
        for each, (score, _) in zip(unsettled, others, strict=True):
            each.mean = (each.score + score) / max(self._members, 1)
        return np.array([each.score if each.mean is None else each.mean for each in listed])

    def promise(self, candidates: Candidates) -> NDArray[np.float64]:
        return np.array([judged.promise for judged in self._judged(candidates)])

    def best(self, candidates: Candidates, count: int) -> list[Hypothesis]:
        """Forms that differ only in their spelling count as one."""
        scores = self.score(candidates)
        distinct: dict[str, int] = {}
        for number in np.argsort(-scores, kind="stable")[: count + _MERGED].tolist():
            key = match_key(candidates[number], self._schema, strict=True)
            if distinct.setdefault(key, number) != number:
                scores[number] = -np.inf
        shares = np.exp(scores - np.logaddexp.reduce(np.append(scores, 0.0)))
        return [
            Hypothesis(candidates[n], float(scores[n]), round(self._calibration(shares[n]), 4))
            for n in list(distinct.values())[:count]
        ]

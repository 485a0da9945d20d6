"""The matcher's scores and confidence for one question."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kbqa.evaluation.matching import match_key
from kbqa.forms import Form
from kbqa.interfaces import Scoring
from kbqa.schema import Schema
from kbqa.values import Candidates, Hypothesis
from kbqa_plugins.matching.features import Featurizer
from kbqa_plugins.matching.shapes import Shape, shape_of

if TYPE_CHECKING:
    from kbqa_plugins.networks.matcher import MatcherNetwork

_FORMS_A_PASS = 2000
_MERGED = 12
_PRIOR_WEIGHT = 2.0


@dataclass(frozen=True)
class Calibration:
    """Platt scaling, of the share that a form takes among the candidates and "no form"."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, share: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _logit(share) - self.shift))

    @classmethod
    def fitted(cls, outcomes: Sequence[tuple[float, bool]]) -> "Calibration":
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


class MatcherScoring(Scoring):
    """Scores each form once, as the mean of the networks' opinions. With none, all are zero."""

    def __init__(
        self,
        networks: "Sequence[MatcherNetwork]",
        featurizer: Featurizer,
        schema: Schema,
        calibration: Calibration,
    ) -> None:
        import torch

        self.featurizer, self._schema, self._calibration = featurizer, schema, calibration
        with torch.inference_mode():
            self._reads = [(network, network.read([featurizer.words])) for network in networks]
        # By identity, as hashing a tree costs more than all else here. The form is kept alive.
        self._known: dict[int, tuple[Form, Shape, list[float]]] = {}

    def _judged(self, forms: Iterable[Form]) -> list[tuple[Form, Shape, list[float]]]:
        import torch

        from kbqa_plugins.networks.matcher import joined

        listed = list(forms)
        new = [form for form in listed if id(form) not in self._known]
        for start in range(0, len(new), _FORMS_A_PASS):
            batch = new[start : start + _FORMS_A_PASS]
            shapes = [shape_of(form, self._schema) for form in batch]
            scores = torch.zeros(len(batch), 2)
            length = len(self.featurizer.words.texts)
            features = joined([self.featurizer.features(shapes)], length) if self._reads else {}
            with torch.inference_mode():
                for network, read in self._reads:
                    scores = scores + (network(read, features) - read.no_form) / len(self._reads)
            self._known.update(
                zip(map(id, batch), zip(batch, shapes, scores.tolist(), strict=True), strict=True)
            )
        return [self._known[id(form)] for form in listed]

    def shapes(self, forms: Iterable[Form]) -> list[Shape]:
        return [shape for _, shape, _ in self._judged(forms)]

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        """The log-odds against "no form"."""
        return np.array([scores[0] for _, _, scores in self._judged(candidates)])

    def promise(self, candidates: Candidates) -> NDArray[np.float64]:
        return np.array([scores[1] for _, _, scores in self._judged(candidates)])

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

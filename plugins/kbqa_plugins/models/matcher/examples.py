"""Runs the real search on a training question, and keeps the hardest wrong forms."""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kbqa.evaluation.matching import match_key
from kbqa.forms import Form
from kbqa.interfaces import CandidateGenerator, Scoring
from kbqa.schema import Schema
from kbqa.values import Candidates, Context, FormList
from kbqa_plugins.models.matcher.features import Features, Words
from kbqa_plugins.models.matcher.scoring import MatcherScoring
from kbqa_plugins.networks.example_store import Arrays

_BOOST = 1000.0
_MOST_PARTS = 14
_STORED_AS = {"matches": np.float16, "anchor_words": bool, "form_traits": bool}  # to save disk


@dataclass(frozen=True)
class RankingExample:
    """A question's candidates: which are the gold form, and which are parts of it."""

    words: Words
    features: Features
    is_gold: np.ndarray
    is_part: np.ndarray

    def as_arrays(self) -> Arrays:
        texts = np.frombuffer("\n".join(self.words.texts).encode(), np.uint8)
        marks = {"is_gold": self.is_gold, "is_part": self.is_part}
        tables = self.features._asdict()
        tables |= {name: tables[name].astype(dtype) for name, dtype in _STORED_AS.items()}
        return {"flags": self.words.flags, "texts": texts, **marks, **tables}

    @classmethod
    def of(cls, arrays: Arrays) -> "RankingExample":
        words = Words(arrays.pop("flags"), arrays.pop("texts").tobytes().decode().split("\n"))
        is_gold, is_part = arrays.pop("is_gold"), arrays.pop("is_part")
        return cls(words, Features(**arrays), is_gold, is_part)


class _GoldGuide(Scoring):
    """Steers growth through the gold form's parts, so that its near misses are generated too."""

    def __init__(self, scoring: MatcherScoring, gold: Form) -> None:
        self._scoring, self._gold = scoring, scoring.shapes([gold])[0]

    def parts(self, candidates: Candidates) -> NDArray[np.bool_]:
        shapes = self._scoring.shapes(candidates)
        return np.array([shape.is_part_of(self._gold) for shape in shapes], dtype=bool)

    def score(self, candidates: Candidates) -> NDArray[np.float64]:
        return self._scoring.score(candidates)

    def promise(self, candidates: Candidates) -> NDArray[np.float64]:
        sizes = np.array([1 + len(shape.edges) for shape in self._scoring.shapes(candidates)])
        return np.asarray(
            self._scoring.promise(candidates) + _BOOST * sizes * self.parts(candidates)
        )


def example_for(
    context: Context,
    gold: Form | None,
    scoring: MatcherScoring,
    generator: CandidateGenerator,
    schema: Schema,
    negatives: int,
    chance: random.Random,
) -> RankingExample | None:
    if gold is None:
        listed = generator.generate(context, scoring)
        best = [listed[n] for n in np.argsort(-scoring.score(listed))[:negatives].tolist()]
        none = np.zeros(len(best), dtype=bool)
        features = scoring.featurizer.features(scoring.shapes(best)) if best else None
        return RankingExample(scoring.featurizer.words, features, none, none) if features else None
    guide = _GoldGuide(scoring, gold)
    forms = list(generator.generate(context, guide))
    # A gold form that the links cannot lead to is left out: the right choice is then no form.
    if scoring.featurizer.links_all(gold_shape := scoring.shapes([gold])[0]):
        forms.append(gold)
    if not forms:
        return None
    candidates = FormList.of_distinct(forms)
    shapes, is_part = scoring.shapes(candidates), guide.parts(candidates)
    wanted = match_key(gold, schema, strict=True)
    parts = sorted(np.flatnonzero(is_part).tolist(), key=lambda n: -len(shapes[n].edges))
    right = [n for n in parts if match_key(forms[n], schema, strict=True) == wanted]

    steps = {edge.step for edge in gold_shape.edges}
    shared = np.array([sum(edge.step in steps for edge in shape.edges) for shape in shapes])
    noise = np.random.default_rng(chance.getrandbits(32)).random(len(forms))
    by_merit = (
        (scoring.score(candidates) + 1e-3 * noise, negatives // 2),
        (scoring.promise(candidates) + 1e-3 * noise, negatives // 4),
        (shared + 1.5 * noise, negatives // 4),
        (noise, negatives // 8),
    )
    hard = [n for merit, count in by_merit for n in np.argsort(-merit)[:count].tolist()]
    smallest = parts[-_MOST_PARTS // 2 :]
    chosen = [*right[:1], *parts[: _MOST_PARTS // 2], *smallest, *hard]
    kept = [n for n in dict.fromkeys(chosen) if n not in right[1:]]
    features = scoring.featurizer.features([shapes[n] for n in kept])
    return RankingExample(scoring.featurizer.words, features, np.isin(kept, right), is_part[kept])

"""The words that each part of a plan comes from, as the decoder points at them.

At the step after a class, a relation or a value is written, the logit of each word says how likely
the part is to come from it. A word goes to one part at most, so parts that claim the same word
share it. At the first step, a word's other logit says whether it asks for what the graph lacks.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kbqa.values import Phrase, Question
from kbqa_plugins.common.english.as_typed import as_typed
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general.input_graph import InputGraph
from kbqa_plugins.models.general.mentions import Mention

_POINTED, _LACKING = 0.6, 0.15  # chances


class Claim(NamedTuple):
    part: Item | Step | Mention
    logits: np.ndarray
    """[words]."""


def _shares(claims: Sequence[Claim]) -> np.ndarray:
    """[claims, words]. The rest of a word is the chance that no part comes from it."""
    odds = np.exp(np.minimum([claim.logits for claim in claims], 30))
    return np.asarray(odds / (1 + odds.sum(0)))


def log_chance_of_spans(claims: Sequence[Claim], graph: InputGraph) -> float:
    """That the words of the plan's values go to values. The "ID" of "order ID 7" is no region."""
    values = [n for n, claim in enumerate(claims) if isinstance(claim.part, Mention)]
    spans = {graph.nodes[claims[n].part] for n in values}  # type: ignore[index]
    words = [graph.covers[node, : graph.word_count] > 0 for node in sorted(spans)]
    share = _shares(claims)[values].sum(0) if values else np.zeros(0)
    return float(sum(np.log(share[inside].mean() + 1e-3) for inside in words if inside.any()))


def phrases(
    claims: Sequence[Claim], lacking: np.ndarray, graph: InputGraph, question: Question
) -> Iterator[Phrase]:
    """A phrase for each word. `lacking` has their logits."""
    shares = _shares(claims)
    for number, place in enumerate(graph.linked.wording.places.tolist()):
        span = as_typed(tuple(place), question)
        text, part = question.original[slice(*span)], claims[int(shares[:, number].argmax())].part
        item = part.item if isinstance(part, Step) else part
        if lacking[number] > np.log(_LACKING / (1 - _LACKING)):
            yield Phrase(text, span, "left over")
        elif shares[:, number].max() < _POINTED:
            yield Phrase(text, span, "wording")
        elif isinstance(item, Mention):
            yield Phrase(text, span, "value", meaning=item.text)
        else:
            role = "class" if item.kind == "class" else "relation"
            yield Phrase(text, span, role, item.id, item.label)  # type: ignore[arg-type]

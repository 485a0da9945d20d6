"""Beam search over the actions of the grammar."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kbqa.interfaces import Array, StepBatch
from kbqa_plugins.models.general.batches import ILLEGAL, Progress, step_batch
from kbqa_plugins.models.general.grammar import OPERATORS, UNKNOWN, Action, Grammar, Writer
from kbqa_plugins.models.general.input_graph import InputGraph
from kbqa_plugins.models.general.plan import Plan
from kbqa_plugins.models.general.subjects import may_deny, subject_of

Advance = Callable[[StepBatch, list[Array]], tuple[Array, list[Array]]]

_MOST_STEPS = 60
_HOPELESS = 5.0  # nats behind the best
_FAVOUR = 2.0  # nats
_UNKNOWN = OPERATORS.index(UNKNOWN)


class _Draft(NamedTuple):
    score: float
    writer: Writer
    progress: Progress


class Beam(NamedTuple):
    plans: list[tuple[float, Plan]]
    """With their log-probabilities, best first."""
    unknown: float
    """The chance that the question needs something that the graph lacks."""


def beam_search(
    graph: InputGraph,
    advance: Advance,
    state: list[Array],
    width: int,
    wanted: Sequence[Action] = (),
) -> Beam:
    """The `wanted` actions are favoured until a plan has taken them."""
    text, terms = graph.linked.text, graph.linked.terms
    grammar = Grammar(
        graph.view, subject_of(text, terms, graph.view), may_deny=may_deny(text, terms)
    )
    alive = [_Draft(0.0, Writer(grammar), Progress.at_start(graph))]
    finished, unknown = list[tuple[float, Plan]](), 0.0
    for _ in range(_MOST_STEPS):
        steps = step_batch([graph] * len(alive), [[(d.writer.choice, d.progress)] for d in alive])
        logits, state = advance(steps, state)
        logits = np.where(steps.marks == ILLEGAL, -np.inf, logits)[:, 0]
        for row, draft in zip(logits, alive, strict=True):
            row[[graph.numbers[a] for a in wanted if a not in draft.writer.actions]] += _FAVOUR
        logits -= logits.max(1, keepdims=True)
        totals = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        totals += np.array([[draft.score] for draft in alive], np.float32)
        has_options = [bool(draft.writer.choice.options) for draft in alive]
        unknown += float(np.exp(totals[has_options, _UNKNOWN]).sum())
        totals[:, _UNKNOWN] = -np.inf
        flat = totals.ravel()
        floor = max([flat.max(), *(score for score, _ in finished)]) - _HOPELESS
        if len(finished) >= width:
            floor = max(floor, sorted(score for score, _ in finished)[-width])
        good = np.flatnonzero(flat > floor)
        chosen = [
            divmod(n, totals.shape[1]) for n in good[np.argsort(-flat[good])][:width].tolist()
        ]
        parents, following = [], []
        for place, (parent, number) in enumerate(chosen):
            draft, score = alive[parent], float(totals[parent, number])
            action = next(a for a in draft.writer.choice.options if graph.numbers[a] == number)
            has_siblings = any(other == parent for other, _ in chosen[place + 1 :])
            writer = draft.writer.copy() if has_siblings else draft.writer
            writer.take(action)
            if writer.plan:
                finished.append((score, writer.plan))
            else:
                parents.append(parent)
                following.append(_Draft(score, writer, draft.progress.after(action, graph)))
        if not following:
            break
        alive, state = following, [part[parents] for part in state]
    return Beam(sorted(finished, key=lambda pair: -pair[0]), unknown)

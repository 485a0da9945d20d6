"""Beam search over the actions of the grammar."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kbqa.interfaces import Array, StepBatch
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general.batches import ILLEGAL, Progress, step_batch
from kbqa_plugins.models.general.grammar.choices import UNKNOWN, Action
from kbqa_plugins.models.general.grammar.plans import Grammar
from kbqa_plugins.models.general.grammar.writer import Writer
from kbqa_plugins.models.general.input_graph import InputGraph
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import Plan
from kbqa_plugins.models.general.sources import Claim, log_chance_of_spans

Advance = Callable[[StepBatch, list[Array]], tuple[Array, list[Array]]]

_MOST_STEPS = 70
_HOPELESS = 5.0  # nats behind the best
_FAVOUR = 2.0  # nats


class _Draft(NamedTuple):
    score: float
    writer: Writer
    progress: Progress
    claims: tuple[Claim, ...] = ()


class Written(NamedTuple):
    score: float
    """A log-probability."""
    plan: Plan
    claims: tuple[Claim, ...]


class Beam(NamedTuple):
    plans: list[Written]
    """Best first."""
    unknown: float
    """The chance that the question needs something that the graph lacks."""
    lacking: np.ndarray
    """For each word, the logit that it is what asks for that."""


def _with_its_claim(draft: _Draft, logits: np.ndarray, graph: InputGraph) -> _Draft:
    last = draft.writer.actions[-1] if draft.writer.actions else None
    if not (isinstance(last, Item | Step | Mention) and "sources" in graph.features.outputs):
        return draft
    return draft._replace(claims=(*draft.claims, Claim(last, logits[graph.source_logits])))


def _ruled_out(draft: _Draft, graph: InputGraph) -> list[int]:
    """The other readings of words that the plan has taken for a value already."""
    taken = [action for action in draft.writer.actions if isinstance(action, Mention)]
    others = (m for m in graph.view.mentions if taken and m not in taken)
    rivals = (m for m in others if any(m.overlaps(t) and m.span != t.span for t in taken))
    return [graph.numbers[mention] for mention in rivals]


def beam_search(
    graph: InputGraph,
    advance: Advance,
    state: list[Array],
    width: int,
    wanted: Sequence[Action] = (),
) -> Beam:
    """The `wanted` actions are favoured until a plan has taken them."""
    grammar, gives_up = Grammar(graph.view, graph.features.operators), graph.numbers[UNKNOWN]
    alive = [_Draft(0.0, Writer(grammar), Progress.at_start(graph))]
    finished, unknown, lacking = list[Written](), 0.0, np.zeros(0)
    for step in range(_MOST_STEPS):
        steps = step_batch([graph] * len(alive), [[(d.writer.choice, d.progress)] for d in alive])
        logits, state = advance(steps, state)
        lacking = lacking if step else logits[0, 0, graph.lacking_logits]
        alive = [_with_its_claim(d, row[0], graph) for d, row in zip(alive, logits, strict=True)]
        logits = np.where(steps.marks == ILLEGAL, -np.inf, logits)[:, 0]
        for row, draft in zip(logits, alive, strict=True):
            row[[graph.numbers[a] for a in wanted if a not in draft.writer.actions]] += _FAVOUR
            row[_ruled_out(draft, graph)] = -np.inf
        logits -= logits.max(1, keepdims=True)
        totals = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        totals += np.array([[draft.score] for draft in alive], np.float32)
        has_options = [bool(draft.writer.choice.options) for draft in alive]
        unknown += float(np.exp(totals[has_options, gives_up]).sum())
        totals[:, gives_up] = -np.inf
        flat = totals.ravel()
        floor = max([flat.max(), *(each.score for each in finished)]) - _HOPELESS
        if len(finished) >= width:
            floor = max(floor, sorted(each.score for each in finished)[-width])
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
                score += log_chance_of_spans(draft.claims, graph)
                finished.append(Written(score, writer.plan, draft.claims))
            else:
                parents.append(parent)
                progress = draft.progress.after(action, graph)
                following.append(_Draft(score, writer, progress, draft.claims))
        if not following:
            break
        alive, state = following, [part[parents] for part in state]
    return Beam(sorted(finished, key=lambda each: -each.score), unknown, lacking)

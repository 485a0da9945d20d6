"""Hands the questions that a parser is unsure of to another model."""

from collections.abc import Sequence
from dataclasses import replace

from kbqa.interfaces import Model, Proposer
from kbqa.values import Context, SearchResult
from kbqa_plugins.common.language_models.guesses import earlier_guesses


def _is_unsure(result: SearchResult, below: float) -> bool:
    """Only the asker can choose between namesakes."""
    if result.namesakes:
        return False
    best = result.hypotheses[:1]
    return all(each.objection or (each.confidence or 0) < below for each in best)


def _merged(own: SearchResult, other: SearchResult, model: Model, keep: int) -> SearchResult:
    if not other.hypotheses:
        return replace(own, flags=(*own.flags, *other.flags, "the fallback gave no form"))
    best = replace(other.hypotheses[0], form=model.env.kb.resolve(other.hypotheses[0].form))
    rest = [*(other.hypotheses[1:] if other.namesakes else ()), *own.hypotheses]
    # What the first parser found that no form accounts for is still worth telling.
    same = next((each for each in own.hypotheses if each.form == best.form), None)
    if same:
        doubts = (*best.doubts, *same.doubts, *filter(None, [same.objection]))
        best = replace(best, doubts=doubts, account=same.account)
    hypotheses = (best, *(each for each in rest if each.form != best.form))
    return SearchResult(
        hypotheses[: max(keep, len(other.namesakes))],
        flags=(*own.flags, *other.flags, "answered by the fallback"),
        namesakes=other.namesakes,
    )


def with_fallback(
    contexts: Sequence[Context], results: list[SearchResult], model: Model, below: float, keep: int
) -> list[SearchResult]:
    assert isinstance(model, Proposer)
    unsure = [number for number, result in enumerate(results) if _is_unsure(result, below)]
    for number in unsure:
        earlier_guesses(contexts[number].question)[:] = (h.form for h in results[number].hypotheses)
    others = dict(zip(unsure, model.propose_many([contexts[n] for n in unsure], keep), strict=True))
    return [
        _merged(result, others[number], model, keep) if number in others else result
        for number, result in enumerate(results)
    ]

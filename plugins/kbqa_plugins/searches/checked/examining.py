"""Has a model propose forms, runs them, and holds each against the words of the question."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbqa.interfaces import Proposer
from kbqa.values import Context, Links, SearchResult
from kbqa_plugins.common.affinity import Labels
from kbqa_plugins.common.value_index import ValueIndex
from kbqa_plugins.searches.checked.account.courtesy import without_courtesy
from kbqa_plugins.searches.checked.account.english import IDLE_WORDS
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.meanings import SAME, Meanings
from kbqa_plugins.searches.checked.account.obstacles import obstacle
from kbqa_plugins.searches.checked.account.rewording import Span, without
from kbqa_plugins.searches.checked.cases import Case, best_of, case_of
from kbqa_plugins.searches.checked.evidence import evidence
from kbqa_plugins.searches.checked.mending import mended
from kbqa_plugins.searches.checked.oddities import Examiner
from kbqa_plugins.searches.checked.tidying import tidied
from kbqa_plugins.searches.checked.trials import meaning, trials, tried

_MOST_MENDED = 2
_PUZZLED = 0.5


class Examined(NamedTuple):
    proposed: SearchResult
    cases: list[Case]
    """One for each result, the likeliest first."""
    signs: np.ndarray
    core: tuple[int, int]
    """The place of the question between its courtesies."""
    obstacle: str
    """Why no form could answer it."""


def _cases(proposed: SearchResult, matches: Matches, links: Links) -> list[Case]:
    shown = [replace(each, form=tidied(each.form, matches)) for each in proposed.hypotheses]
    found = [case_of(trial, matches) for trial in trials(shown, links, matches.outline)]
    for case in found[:_MOST_MENDED]:
        for form in mended(case):
            if all(form != other.trial.form for other in found):
                runs = tried(form, case.trial.score, links, matches.outline)
                found += (case_of(replace(trial, is_mended=True), matches) for trial in runs)
    by_result: dict[object, list[Case]] = {}
    for case in found:
        by_result.setdefault(meaning(case.trial), []).append(case)
    return sorted(map(best_of, by_result.values()), key=lambda case: -case.trial.score)


def _needless_words(cases: list[Case]) -> list[Span]:
    """Verbs and idle words that a flawless form does without, though they puzzle the network."""
    account = next((case.account for case in cases if not case.flaws), None)
    return [
        (word.place[0] - 1, word.place[1])
        for number, word in enumerate(account.matches.words if account else ())
        if account
        and account.matches.sentence.text[word.place[0] - 1 : word.place[0]] == " "
        and (word.role == "verb" or word.text in IDLE_WORDS)
        and (account.role_at(number) == "wording" or account.uses[number].strength < SAME)
        and account.role_at(number) != "value"
    ]


def examined(
    whole: Context,
    model: Proposer,
    count: int,
    labels: Labels,
    meanings: Meanings,
    index: ValueIndex,
) -> Examined:
    context, core = without_courtesy(whole, labels.stems)
    proposed, matches = model.propose(context, count), Matches(context, meanings)
    cases = _cases(proposed, matches, context.links)
    if proposed.unanswerable > _PUZZLED and (cuts := _needless_words(cases)):
        proposed = model.propose(without(context, cuts), count)
        cases = _cases(proposed, matches, context.links)
    examiner = Examiner(context, labels.outline, index)
    signs = evidence(cases, examiner, proposed.unanswerable) if cases else np.zeros(0)
    return Examined(proposed, cases, signs, core, obstacle(matches))

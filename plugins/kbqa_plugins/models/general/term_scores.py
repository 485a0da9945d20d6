"""Holds the network to the owner's terms. It doubts such words, but the owner has vouched."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kbqa.forms import Form, relations_of
from kbqa.forms.terms import terms_of
from kbqa.values import Hypothesis
from kbqa_plugins.common.names.link_scores import EXACT
from kbqa_plugins.common.schemas.term_phrases import TermPhrase
from kbqa_plugins.models.general.grammar.choices import Action
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.schema_view import SchemaView

OF_ALL_FORMS = 0.8
"""The chance that is given to the forms of the beam which have the question's terms."""


def expected_actions(phrases: Sequence[TermPhrase], view: SchemaView) -> list[Action]:
    """The terms, and the names beside them, which the network tends to lose sight of."""
    named = {phrase.item.id for phrase in phrases}
    names = (m for m in view.mentions if named and m.kind == "entity" and m.score >= EXACT)
    longest = {m.span: m for m in names if not any(_is_within(m, o) for o in view.mentions)}
    return [*(s for s in (*view.values, *view.markers) if s.item.id in named), *longest.values()]


def _is_within(mention: Mention, other: Mention) -> bool:
    return other.score >= EXACT and mention.text != other.text and mention.text in other.text


def _has_them(form: Form, phrases: Sequence[TermPhrase]) -> bool:
    """Each wording needs one of the items that it may mean. One that is not whole needs none."""
    used = {*terms_of(form), *(step.id for step in relations_of(form))}
    met = {phrase.span for phrase in phrases if phrase.item.id in used}
    return bool(met) and all(phrase.span in met for phrase in phrases if phrase.is_whole)


def using_the_terms(found: list[Hypothesis], phrases: Sequence[TermPhrase]) -> list[Hypothesis]:
    """Those with the question's terms, and their log-probabilities among themselves."""
    kept = [each for each in found if phrases and _has_them(each.form, phrases)]
    if not kept:
        return []
    total = float(np.logaddexp.reduce([each.score for each in kept])) - math.log(OF_ALL_FORMS)
    return [replace(each, score=each.score - min(total, 0)) for each in kept]

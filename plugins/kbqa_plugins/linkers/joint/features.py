"""Describes the spans of a question that might be mentions, for the network."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbqa.forms import Literal
from kbqa_plugins.common.embeddings.lexicon import Sentence
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.common.english.values_in_text import find_values
from kbqa_plugins.common.names.mentions import overlap
from kbqa_plugins.common.names.surfaces import Span
from kbqa_plugins.linkers.joint.near_names import NearMatch


@dataclass
class CandidateSpan:
    """Words that may be a mention. `senses` has a weight for each thing that they may name."""

    span: Span
    senses: dict[str | Literal, float]
    exact: bool = False
    popularity: float = 0.0
    match: NearMatch = NearMatch("", 1.0, 1.0, 1)  # noqa: RUF009


class SpanVectors(NamedTuple):
    """The encoder's vectors of the words at a span."""

    before: np.ndarray
    first: np.ndarray
    mean: np.ndarray
    last: np.ndarray
    after: np.ndarray


class SpanFeatures(NamedTuple):
    is_exact: float
    share_of_name: float
    spelling: float
    rival_names: float
    popularity: float
    best_sense: float
    words: float
    characters: float
    within_longer: float
    within_longer_exact: float
    starts_with_stop_word: float
    ends_with_stop_word: float
    content_words: float
    schema_words: float
    is_schema_name: float
    in_schema_name: float
    words_in_schema_name: float
    grows_into_schema_name: float
    turns_into_schema_name: float
    is_value: float
    meets_value: float
    has_digit: float


NAMES = {"vectors": SpanVectors._fields, "spans": SpanFeatures._fields}


@dataclass(frozen=True)
class SpanTables:
    vectors: np.ndarray  # [spans, SpanVectors, width]
    features: np.ndarray  # [spans, SpanFeatures]
    overlaps: np.ndarray  # [spans, spans]


def describe(sentence: Sentence, proposals: list[CandidateSpan]) -> SpanTables:
    padded = np.zeros((len(sentence.words) + 2, len(sentence.vector)), np.float32)
    padded[1:-1] = sentence.in_context
    values = [value.span for value in find_values(sentence.text)]
    overlaps = np.array([[overlap(a.span, b.span) for b in proposals] for a in proposals])
    vectors, features = [], []
    for proposal, meets in zip(proposals, overlaps, strict=True):
        inside = np.flatnonzero(sentence.within(proposal.span))
        first, last = inside[0] + 1, inside[-1] + 1
        mean = padded[first : last + 1].sum(0) / len(inside)
        vectors.append(
            SpanVectors(padded[first - 1], padded[first], mean, padded[last], padded[last + 1])
        )
        rivals = [other for other, met in zip(proposals, meets, strict=True) if met]
        features.append(_features(sentence, proposal, inside, rivals, values))
    return SpanTables(np.array(vectors), np.array(features, np.float32), overlaps)


def _features(
    sentence: Sentence,
    proposal: CandidateSpan,
    inside: np.ndarray,
    rivals: list[CandidateSpan],
    values: list[Span | None],
) -> SpanFeatures:
    first, last, (start, end) = inside[0], inside[-1], proposal.span
    listed, runs = sentence.words[first : last + 1], sentence.lexicon.runs
    stems = tuple(map(stem, listed))
    before = tuple(map(stem, sentence.words[max(first - 2, 0) : first]))
    after = tuple(map(stem, sentence.words[last + 1 : last + 2]))
    grown = (before[-1:] + stems, before + stems, stems + after)
    longer = [rival for rival in rivals if rival.span[1] - rival.span[0] > end - start]
    return SpanFeatures(
        is_exact=proposal.exact,
        share_of_name=proposal.match.share,
        spelling=proposal.match.spelling,
        rival_names=math.log(proposal.match.rivals) / 4,
        popularity=math.log1p(proposal.popularity) / 5,
        best_sense=max(proposal.senses.values()),
        words=math.log(len(listed)),
        characters=math.log(end - start) / 2,
        within_longer=bool(longer),
        within_longer_exact=any(rival.exact for rival in longer),
        starts_with_stop_word=listed[0] in sentence.stop_words,
        ends_with_stop_word=listed[-1] in sentence.stop_words,
        content_words=np.count_nonzero(sentence.is_content[inside]) / len(inside),
        schema_words=np.count_nonzero(sentence.roots[inside, 0] >= 0) / len(inside),
        is_schema_name=" ".join(listed).removesuffix("s") in sentence.lexicon.phrase_texts,
        in_schema_name=stems in runs,
        words_in_schema_name=(stems in runs) * math.log(len(stems)),
        grows_into_schema_name=any(run in runs for run in grown if run != stems),
        turns_into_schema_name=bool(before) and stems + before[:1] in runs,
        is_value=proposal.span in values,
        meets_value=any(overlap(proposal.span, value) for value in values),
        has_digit=any(map(str.isdigit, sentence.text[start:end])),
    )

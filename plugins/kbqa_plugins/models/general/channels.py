"""How each two nodes relate. A channel's name says what the first is to the second."""

from functools import lru_cache

import numpy as np

from kbqa_plugins.common.embeddings.label_vectors import LabelVectors, QuestionWords
from kbqa_plugins.common.english.stems import stem, telling_words
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.models.general.schema_view import SchemaView

WORD_TO_WORD = ("next", "previous", "soon_after", "soon_before", "after", "same_stem")
WORD_AND_ITEM = (
    *("whole_label", "stem", "share_of_label", "start_of_word", "word_cosine", "label_cosine"),
    *("context_cosine", "best_for_word", "inverse_label", "asks_for_name"),
)
ITEM_TO_ITEM = (
    *(
        "belongs_to",
        "owns",
        "leads_to",
        "led_to_by",
        "same_owner",
        "linked_class",
        "below",
        "above",
    ),
    *("same_label", "follows", "precedes"),
)
WORD_AND_MENTION = ("in_span", "before_span", "after_span")
MENTION_AND_ITEM = ("holds", "class_of_holder", "has_step", "has_step_back", "in_range")
WITH_EARLIER = ("is_about", "used_in", "could_replace")
OTHERS = ("itself", "holder_to_words", "within", "around", "same_span")
NAMES = (
    *WORD_TO_WORD,
    *WORD_AND_ITEM,
    *ITEM_TO_ITEM,
    *WORD_AND_MENTION,
    *MENTION_AND_ITEM,
    *OTHERS,
    *WITH_EARLIER,
)

_NAME_WORDS = frozenset(map(stem, ("name", "title", "called")))
_NOISE_FLOOR = 0.25  # Unrelated words have about this cosine.
_SHORTEST_ABBREVIATION = 3

Channels = dict[str, np.ndarray]


def _above_noise(cosines: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(cosines - _NOISE_FLOOR, 0) / (1 - _NOISE_FLOOR))


@lru_cache(maxsize=128)
def _distances(count: int) -> Channels:
    gap = np.arange(count)[None] - np.arange(count)[:, None]
    decay = 0.75 ** (np.abs(gap) - 1.0)
    return {
        "next": gap == 1,
        "previous": gap == -1,
        "soon_after": decay * (gap > 0),
        "soon_before": decay * (gap < 0),
        "after": 0.5 * (gap > 0),
    }


def _shares_start(word: str, part: str) -> bool:
    """As "pop" and "population", or "name" and "fname", do."""
    short, long = (word, part) if len(word) < len(part) else (part, word)
    is_inside = long.startswith(short) or (len(short) > _SHORTEST_ABBREVIATION and short in long)
    return len(short) >= _SHORTEST_ABBREVIATION and (is_inside or word[:5] == part[:5])


@lru_cache(maxsize=1 << 16)
def _starts_like_a_word_of(word: str, text: str) -> bool:
    return any(_shares_start(word, part) for part in telling_words(text))


def _text_to_words(text: str, wording: QuestionWords, labels: LabelVectors) -> np.ndarray:
    """[words, 7]: the first channels of `WORD_AND_ITEM`, for one wording of an item.

    Those of the cosines are as yet raw.
    """
    parts = telling_words(text)
    stems, found = list(map(stem, parts)), np.zeros((len(wording.words), 7), np.float32)
    matched = [n for n, own in enumerate(wording.stems) if own in stems]
    if matched:
        present = {wording.stems[n] for n in matched}
        found[matched, 1], found[matched, 2] = 1, len(present) / len(set(stems))
        for first in matched:
            near = [n for n in matched if first <= n < first + len(text.split()) + (len(stems) > 1)]
            if {wording.stems[n] for n in near}.issuperset(stems):
                found[near, 0] = 1
    for number in wording.content:
        found[number, 3] = _starts_like_a_word_of(wording.words[number], text)
    vectors = labels.vectors([*parts, text]).T
    alone = wording.alone @ vectors
    found[:, 4], found[:, 5] = alone[:, :-1].max(1), alone[:, -1]
    found[:, 6] = wording.in_context @ vectors[:, -1]
    return found


def _match_texts(texts: set[str], wording: QuestionWords, labels: LabelVectors) -> None:
    """Fills `wording.matches` for those that it lacks."""
    if new := list(texts - wording.matches.keys()):
        found = np.stack([_text_to_words(text, wording, labels) for text in new])
        found[..., 4:6], found[..., 6] = _above_noise(found[..., 4:6]), found[..., 6].clip(0)
        wording.matches.update(zip(new, found.astype(np.float16), strict=True))


def _words_and_items(wording: QuestionWords, labels: LabelVectors, items: list[Item]) -> Channels:
    _match_texts({text for item in items for text in item.texts}, wording, labels)
    matches = wording.matches
    found = np.zeros((len(items), len(wording.words), 7), np.float32)
    inverse = np.zeros(found.shape[:2], np.float32)
    for number, item in enumerate(items):
        found[number] = matches[item.label]
        for text in item.wordings:
            found[number] = np.maximum(found[number], matches[text])
        if item.back:
            inverse[number] = matches[item.back][:, [0, 2, 5]].mean(1) * 1.2
    named = dict(zip(WORD_AND_ITEM, found.transpose(2, 1, 0), strict=False))
    merit = named["whole_label"] + named["share_of_label"] + named["label_cosine"]
    merit += named["word_cosine"] + 3 * inverse.T
    is_name = np.array([own in _NAME_WORDS for own in wording.stems])
    has_names = [item.kind == "class" and labels.outline.has_names(item.id) for item in items]
    return named | {
        "best_for_word": (merit >= merit.max(1, keepdims=True, initial=0) - 0.02) & (merit > 0.15),
        "inverse_label": inverse.T,
        "asks_for_name": is_name[:, None] & np.array(has_names, bool),
    }


def _among_items(view: SchemaView) -> Channels:
    place = {item.id: number for number, item in enumerate(view.items) if item.kind == "class"}
    own, texts = np.arange(len(view.items)), dict[str, int]()
    owners = np.array([place[item.owner] for item in view.items], int)
    ends = np.array([place.get(item.end, -1) for item in view.items], int)
    label = np.array([texts.setdefault(item.label, len(texts)) for item in view.items], int)
    is_relation = owners != own
    below, linked = np.zeros((2, len(own), len(own)), bool)
    for name, others in view.meeting.items():
        for other in others[1:]:
            below[place[name], place[other]] = other in view.outline.above(name)
    linked[owners[ends >= 0], ends[ends >= 0]] = True
    meets = below | below.T | np.eye(len(own), dtype=bool)
    belongs_to = (meets[owners] * 0.5 + (owners[:, None] == own) * 0.5) * is_relation[:, None]
    leads_to = (meets[ends] * 0.5 + (ends[:, None] == own) * 0.5) * (ends >= 0)[:, None]
    follows = (owners[:, None] == ends) & is_relation[:, None]
    return {
        "belongs_to": belongs_to,
        "owns": belongs_to.T,
        "leads_to": leads_to,
        "led_to_by": leads_to.T,
        "same_owner": (owners[:, None] == owners) & is_relation & is_relation[:, None],
        "linked_class": linked | linked.T,
        "below": below,
        "above": below.T,
        "same_label": label[:, None] == label,
        "follows": follows,
        "precedes": follows.T,
    }


def _mentions_and_items(view: SchemaView) -> Channels:
    found = np.zeros((len(MENTION_AND_ITEM), len(view.mentions), len(view.items)), np.float32)
    named = dict(zip(MENTION_AND_ITEM, found, strict=True))
    place = {item: number for number, item in enumerate(view.items)}
    outline = view.outline
    for row, mention in enumerate(view.mentions):
        for name in mention.classes.intersection(view.classes):
            named["holds"][row, place[outline.classes[name]]] = 1
        for step in (step for step in mention.steps if step.item in place):
            named["has_step_back" if step.reverse else "has_step"][row, place[step.item]] = 1
        number = mention.number
        for item in (step.item for step in (*view.values, *view.markers)):
            if item.id in mention.held:
                named["holds"][row, place[item]] = 1
                named["class_of_holder"][row, place[outline.classes[item.owner]]] = 1
            elif item.kind == "date":
                named["in_range"][row, place[item]] = mention.kind == "date" or mention.is_year
            elif item.kind == "number" and number is not None:
                sample = outline.sample(item)
                is_near = sample.low - abs(sample.low) / 2 <= number <= sample.high * 2
                is_inside = sample.low <= number <= sample.high
                named["in_range"][row, place[item]] = (is_near + is_inside) / 2
    return named


def _words_and_mentions(wording: QuestionWords, view: SchemaView) -> Channels:
    spans = np.array([m.span or (0, 0) for m in view.mentions], int).reshape(-1, 2)
    inside = (wording.places[:, :1] < spans[:, 1]) & (wording.places[:, 1:] > spans[:, 0])
    near = _distances(len(inside))
    return {
        "in_span": inside,
        "before_span": (near["soon_after"][:, :, None] * inside).max(1) * ~inside,
        "after_span": (near["soon_before"][:, :, None] * inside).max(1) * ~inside,
    }


def _with_earlier(view: SchemaView, holding: Channels) -> Channels:
    """[parts, items and mentions]. A new value could replace the old one of the same relation."""
    nodes, count = [*view.items, *view.mentions], len(view.items)
    used = np.array([[n in e.items or n in e.mentions for n in nodes] for e in view.earlier])
    about = np.array([[(n,) == e.items[:1] for n in nodes] for e in view.earlier], np.float32)
    fitting = np.maximum(holding["holds"], holding["in_range"])
    of_old_values = np.maximum(about[:, :count], used[:, count:] @ holding["holds"])
    is_new = [not mention.is_earlier for mention in view.mentions]
    rivals = np.zeros_like(about)
    rivals[:, count:] = np.minimum(of_old_values @ fitting.T, 1) * is_new
    return {"is_about": about, "used_in": used, "could_replace": rivals}


def edges_of(
    wording: QuestionWords, labels: LabelVectors, view: SchemaView
) -> tuple[np.ndarray, np.ndarray]:
    """[NAMES, nodes, nodes]; and [nodes, nodes], how far using a node accounts for each other."""
    first, second = len(wording.words), len(wording.words) + len(view.items)
    third = second + len(view.mentions)
    size = third + len(view.earlier)
    words, items, mentions = slice(first), slice(first, second), slice(second, third)
    edges = np.zeros((len(NAMES), size, size), np.float32)
    named = dict(zip(NAMES, edges, strict=True))

    def fill(rows: slice, columns: slice, found: Channels) -> None:
        for name, values in found.items():
            named[name][rows, columns] = values
            if rows != columns:
                named[name][columns, rows] = values.T

    stems = np.array(wording.stems)
    same_stem = (stems[:, None] == stems) & wording.is_content
    fill(words, words, _distances(first) | {"same_stem": same_stem})
    fill(words, items, lexical := _words_and_items(wording, labels, view.items))
    fill(items, items, _among_items(view))
    fill(words, mentions, placed := _words_and_mentions(wording, view))
    fill(mentions, items, holding := _mentions_and_items(view))
    inside = placed["in_span"].astype(np.float32)
    sure = inside * [mention.score for mention in view.mentions]
    holders = sure @ (holding["holds"] + 0.5 * holding["class_of_holder"])
    fill(words, items, {"holder_to_words": np.minimum(holders, 1)})
    shared = inside.T @ inside
    is_within = (shared > 0) & (shared == inside.sum(0)[:, None])
    nested = {"within": is_within & ~is_within.T, "around": is_within.T & ~is_within}
    fill(mentions, mentions, nested | {"same_span": is_within & is_within.T})
    if view.earlier:
        fill(slice(third, size), slice(first, third), earlier := _with_earlier(view, holding))
        about = earlier["is_about"][:, : len(view.items)]
        fill(slice(third, size), words, {n: about @ lexical[n].T for n in ("stem", "word_cosine")})
    np.fill_diagonal(named["itself"], 1)

    covers = np.eye(size, dtype=np.float32)
    covers[items, words] = np.maximum(lexical["stem"], lexical["word_cosine"]).T
    covers[mentions, words], covers[mentions, mentions] = inside.T, shared > 0
    covers[third:, first:third] = named["used_in"][third:, first:third]
    return edges, covers

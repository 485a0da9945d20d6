"""The network of the `matcher` model. It sees how schema items match, and not their ids."""

import itertools
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import nn
from torch.nn.functional import embedding, softplus
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from kbqa.neural import masked
from kbqa_plugins.models.matcher.columns import (
    BESIDES_STRICTNESS,
    CHANNELS,
    FORM_FEATURES,
    PHRASE_FEATURES,
    ROLES,
    STRICTNESS,
    TRAITS,
    UNIT_FEATURES,
    UNIT_PHRASES,
    WORD_FLAGS,
)
from kbqa_plugins.models.matcher.features import Features, Words
from kbqa_plugins.models.matcher.lessons import Lesson
from kbqa_plugins.networks.layers import length_mask

_STATE = 96
_PLACES = 12
_WEIGHTS = 4
_PHRASE = 32
_UNIT = 64
_QUESTION = 32
_FORM = 128
_WORD_DROPOUT = 0.25
_PROMISE_WEIGHT = 0.3
_GOLD_REMOVED = 0.08
_FIRST_TRUST = {"same_stem": 2.0, "cosine": 4.0}
_IS_CONTENT = WORD_FLAGS.index("is_content")

# The matrices that read a table, and how many other inputs follow it there.
COLUMNS_AFTER = {
    "word flags": dict.fromkeys(
        ("reader.weight_ih_l0", "reader.weight_ih_l0_reverse", "per_word.weight"), 0
    ),
    "phrases": {"phrase.0.weight": _PLACES},
    "units": {"unit_input.weight": 0},
    "forms": {"form.0.weight": len(TRAITS) + _QUESTION + 2, "heads.weight": 0},
}


@dataclass(frozen=True)
class Read:
    """A batch of questions, as the network has read them."""

    gates: torch.Tensor  # [questions, words]: whether a match on this word counts
    places: torch.Tensor  # [questions, words, _PLACES]: the part that a word plays
    weights: torch.Tensor  # [questions, words, _WEIGHTS]: how much it needs explaining
    summary: torch.Tensor  # [questions, _QUESTION]
    traits: torch.Tensor  # [questions, TRAITS]
    no_form: torch.Tensor  # [questions]: the score of giving no form


def _mlp(*widths: int, dropout: float = 0.0) -> nn.Sequential:
    layers: list[nn.Module] = []
    for narrow, wide in itertools.pairwise(widths):
        layers += [nn.Linear(narrow, wide), nn.ReLU()]
    return nn.Sequential(*layers, *([nn.Dropout(dropout)] if dropout else []))


def _widened(array: np.ndarray, words: int) -> np.ndarray:
    wide = np.zeros((len(array), words, *array.shape[2:]), array.dtype)
    wide[:, : array.shape[1]] = array
    return wide


def joined(batch: Sequence[Features], length: int) -> dict[str, torch.Tensor]:
    """The tables of several questions end to end, with the question that each row belongs to."""
    pointers = {"unit_phrases": "phrases", "form_units": "units"}
    pointers |= dict.fromkeys(("unit_usages", "form_usages"), "usage_words")
    counts = {
        name: [len(getattr(f, name)) for f in batch] for name in (*pointers.values(), "forms")
    }
    tables = {}
    for name in (field.name for field in fields(Features)):
        arrays = [getattr(features, name) for features in batch]
        if name in pointers:
            offsets = np.cumsum([0, *counts[pointers[name]][:-1]])
            arrays = [
                np.where(a > 0, a + offset, 0) for a, offset in zip(arrays, offsets, strict=True)
            ]
        elif name in ("matches", "usage_words", "usage_sides") and len(batch) > 1:
            arrays = [_widened(array, length) for array in arrays]
        tensor = torch.from_numpy(np.concatenate(arrays))
        tables[name] = tensor if tensor.dtype == torch.int64 else tensor.float()
    for name in ("phrases", "units", "forms"):
        tables[f"{name}_of"] = torch.from_numpy(np.repeat(np.arange(len(batch)), counts[name]))
    tables["beside"] = tables["usage_sides"][tables["unit_usages"]]  # [units, words, 2]
    return tables


class MatcherNetwork(nn.Module):
    """It reads only the common words. Given all the rest, it would learn topics by heart."""

    PLACES, SUMMARY = _PLACES, _QUESTION

    def __init__(self, common_words: Sequence[str]) -> None:
        super().__init__()
        # An entry may list several words, which then share one vector.
        self._word_numbers = {
            word: number for number, entry in enumerate(common_words, 1) for word in entry.split()
        }
        self.words = nn.Embedding(len(common_words) + 1, 32)
        nn.init.normal_(self.words.weight, std=0.3)
        self.reader = nn.LSTM(
            32 + len(WORD_FLAGS), _STATE // 2, batch_first=True, bidirectional=True
        )
        self.per_word = nn.Linear(_STATE + len(WORD_FLAGS), 1 + _PLACES + _WEIGHTS)
        self.per_question = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(_STATE, _QUESTION + len(TRAITS) + 1)
        )
        self.match = nn.Linear(len(CHANNELS), 1)
        with torch.no_grad():
            self.match.weight[0] = torch.tensor([_FIRST_TRUST.get(name, 1.0) for name in CHANNELS])
            self.match.bias[0] = -4.5
        self.phrase = _mlp(len(PHRASE_FEATURES) + _PLACES, _PHRASE)
        self.roles = nn.Embedding(len(ROLES), 2 * _UNIT)
        nn.init.normal_(self.roles.weight, std=0.3)
        self.explains = nn.Embedding(len(ROLES), len(UNIT_PHRASES))
        nn.init.constant_(self.explains.weight, 1.5)
        self.unit_input = nn.Linear(
            len(UNIT_PHRASES) * (_PHRASE + 2) + len(UNIT_FEATURES), 2 * _UNIT
        )
        self.unit = nn.Sequential(nn.ReLU(), nn.Dropout(0.1), nn.Linear(2 * _UNIT, _UNIT))
        self.novelty = nn.Linear(_WEIGHTS, _UNIT)
        inputs = (
            3 * _UNIT
            + 3 * _WEIGHTS
            + len(FORM_FEATURES[BESIDES_STRICTNESS])
            + len(TRAITS)
            + _QUESTION
            + 2
        )
        self.form = _mlp(inputs, _FORM, _FORM // 2)
        self.heads = nn.Linear(_FORM // 2 + 2 * _WEIGHTS + len(FORM_FEATURES), 2)
        with torch.no_grad():
            self.heads.weight[:, FORM_FEATURES.index(STRICTNESS) - len(FORM_FEATURES)] = 0.5

    def numbers_of(self, words: Words) -> np.ndarray:
        return np.array([self._word_numbers.get(word, 0) for word in words.texts])

    def read(self, questions: Sequence[Words]) -> Read:
        def padded(arrays: Sequence[np.ndarray]) -> torch.Tensor:
            return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)

        lengths = [len(question.texts) for question in questions]
        numbers = padded([*map(self.numbers_of, questions)])
        if self.training:
            numbers = numbers * (torch.rand(numbers.shape) > _WORD_DROPOUT)
        flags, present = padded([q.flags for q in questions]), length_mask(lengths, numbers.device)
        inputs = torch.cat([self.words(numbers), flags], -1)
        packed = self.reader(pack_padded_sequence(inputs, torch.tensor(lengths), True, False))[0]
        states = pad_packed_sequence(packed, batch_first=True)[0]
        per_word = self.per_word(torch.cat([states, flags], -1))
        gates, places, weights = per_word.split([1, _PLACES, _WEIGHTS], -1)
        whole = self.per_question(masked(states, present[..., None]).amax(1))
        return Read(
            gates=(gates[..., 0] + 2).sigmoid() * present,
            places=places.tanh(),
            weights=(weights + 2 * flags[..., _IS_CONTENT, None] - 2).sigmoid()
            * present[..., None],
            summary=whole[:, :_QUESTION].tanh(),
            traits=3 * whole[:, _QUESTION:-1],
            no_form=3 * whole[:, -1],
        )

    def forward(self, read: Read, x: dict[str, torch.Tensor]) -> torch.Tensor:
        """[forms, 2]: each form's score, and its promise as a part of the right one."""

        def summed(values: torch.Tensor, table: torch.Tensor, owners: torch.Tensor) -> torch.Tensor:
            """Sums over words, weighted by each column of the owning question's table."""
            if len(table) == 1:
                return values @ table[0]
            parts = values.split(torch.bincount(owners).tolist())
            return torch.cat([part @ own for part, own in zip(parts, table, strict=True)])

        # How each phrase meets each word, and what part those words play.
        meets = self.match(x["matches"])[..., 0].sigmoid() * embedding(x["phrases_of"], read.gates)
        meets = meets * (x["phrases"].abs().sum(1, keepdim=True) > 0)
        places = summed(meets, read.places, x["phrases_of"]) / (meets.sum(1, keepdim=True) + 0.5)
        phrases = self.phrase(torch.cat([x["phrases"], 2 * places], 1))

        unit_meets = embedding(x["unit_phrases"], meets)  # [units, phrases, words]
        described = [
            embedding(x["unit_phrases"], phrases).flatten(1),
            (unit_meets @ x["beside"]).flatten(1),
        ]
        units = self.unit_input(torch.cat([*described, x["units"]], 1))
        units = self.unit(units + self.roles(x["unit_roles"]))
        explained = (unit_meets * self.explains(x["unit_roles"]).sigmoid()[..., None]).max(1).values

        # What the form leaves unexplained, and what only one of its units explains.
        slots = x["form_units"][:, : int((x["form_units"] > 0).sum(1).max())]
        present = (slots > 0)[..., None]
        free = 1 - x["usage_words"][x["form_usages"]]
        each = embedding(slots, explained) * present  # [forms, units, words]
        # A mention that the schema's words explain as well may be no mention.
        twice = (each.amax(1) * (1 - free)).sum(1, keepdim=True) / 2
        each = each * free[:, None]
        top = torch.cat([each, torch.zeros_like(each[:, :1])], 1).topk(2, dim=1).values
        novel = summed((each - top[:, 1:]).relu(), read.weights, x["forms_of"])
        coverage = summed(
            torch.stack([free - top[:, 0], top[:, 0], top[:, 1]], 1), read.weights, x["forms_of"]
        )
        parts = (embedding(slots, units) + self.novelty(novel)).relu() * present
        edges = torch.cat([parts[:, 1:], torch.zeros_like(parts[:, :1])], 1)
        fit = (embedding(x["forms_of"], read.traits) * x["form_traits"]).sum(1, keepdim=True)
        inputs = [parts[:, 0], edges.sum(1), edges.max(1).values, coverage.flatten(1)]
        inputs.append(x["forms"][:, BESIDES_STRICTNESS])
        inputs += [x["form_traits"], embedding(x["forms_of"], read.summary), fit / 4, twice]
        direct = [self.form(torch.cat(inputs, 1)), coverage[:, :2].flatten(1), x["forms"]]
        scores: torch.Tensor = 2 * self.heads(torch.cat(direct, 1))
        return scores + torch.cat([fit, torch.zeros_like(fit)], 1)

    def held_out_score(self, lessons: Iterable[Lesson], metric: str) -> tuple[float, ...]:
        """Higher is better. Ties in exact match go to the lower loss."""
        exact, losses = 0, []
        for lesson in lessons:
            read = self.read([lesson.words])
            scores = self.forward(read, joined([lesson.features], read.gates.shape[1]))[:, 0]
            options = torch.cat([scores, read.no_form])
            right = torch.from_numpy(np.append(lesson.is_gold, not lesson.is_gold.any()))
            exact += bool(right[options.argmax()])
            losses.append(float(options.logsumexp(0) - options[right].logsumexp(0)))
        by_loss = (-sum(losses) / len(losses),)
        return by_loss if metric == "loss" else (exact / len(losses), *by_loss)

    def loss(self, lessons: list[Lesson], chance: random.Random) -> torch.Tensor:
        """Listwise. Now and then the gold form is withheld, and the right choice is no form."""
        read = self.read([lesson.words for lesson in lessons])
        flat = self.forward(read, joined([x.features for x in lessons], read.gates.shape[1]))
        counts = [len(lesson.is_gold) for lesson in lessons]
        scores, promise = pad_sequence(list(flat.split(counts)), batch_first=True).unbind(-1)
        gold, part = (
            pad_sequence([torch.from_numpy(getattr(x, name)) for x in lessons], batch_first=True)
            for name in ("is_gold", "is_part")
        )
        listed = length_mask(counts, flat.device)
        rivals = masked(promise, listed & ~part).logsumexp(1, keepdim=True)
        growth = (softplus(rivals - promise) * part).sum(1) / part.sum(1).clamp(min=1)

        withheld = torch.tensor(
            [self.training and chance.random() < _GOLD_REMOVED for _ in lessons]
        )
        listed, gold = listed & ~(gold & withheld[:, None]), gold & ~withheld[:, None]
        options = torch.cat([masked(scores, listed), read.no_form[:, None]], 1)
        right = torch.cat([gold, ~gold.any(1, keepdim=True)], 1)
        choice = options.logsumexp(1) - masked(options, right).logsumexp(1)
        return (choice + _PROMISE_WEIGHT * growth).mean()

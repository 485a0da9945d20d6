"""The `joint` linker."""

import random
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt

from kbqa.forms import Literal, entities_of, literals_of
from kbqa.interfaces import Schedule, Trainable, Training
from kbqa.text import name_words
from kbqa.values import EntityLink, Links, LiteralLink, Question
from kbqa_plugins.common.embeddings.lexicon import Sentence
from kbqa_plugins.common.embeddings.uses_lexicon import LexiconOptions, UsesLexicon
from kbqa_plugins.common.english.values_in_text import find_clock_values
from kbqa_plugins.common.names.mentions import find_span, overlap
from kbqa_plugins.common.names.surface_linker import SurfaceLinker, links_with_values
from kbqa_plugins.common.names.surfaces import Span, surface_key
from kbqa_plugins.linkers.joint.features import NAMES, CandidateSpan, describe
from kbqa_plugins.linkers.joint.near_names import NearNames
from kbqa_plugins.linkers.joint.text_values import TextValues, text_relations
from kbqa_plugins.networks.example_store import Arrays, ExampleStore

if TYPE_CHECKING:
    from kbqa_plugins.linkers.joint.network import SpanScorer

# What the weights read that were saved before features had names.
_UNNAMED = Path(__file__).with_name("first_features.json")
_MOST_SPANS = 60
_MOST_SENSES = 20
_NEAR_MISS_WEIGHT = 0.3
_PART_BESIDE_A_WHOLE = 0.02
_ADDRESS = re.compile(r"\S(@|://)\S")  # Nobody calls one of these by a part of it.
_SURE = 0.9
_MENTIONS_DOUBTED = 0.25
_SCHEDULE = Schedule(epochs=6, patience=6, batch_size=16, learning_rate=3e-3)


class Joint(UsesLexicon, SurfaceLinker, Trainable):
    """Keeps several spans and entities with their chances, so that the parse can decide."""

    class Options(LexiconOptions):
        max_spans: PositiveInt = 4
        per_mention: PositiveInt = Field(6, description="Entities kept for one span.")
        max_entities: PositiveInt = Field(8, description="Entities kept for one question.")
        min_chance: float = Field(0.02, ge=0, le=1, description="That a span is a mention.")
        approximate: bool | None = Field(
            None,
            description="Link partial names, typos and strings. By default, without FACC1.",
        )
        mistakes: float = Field(
            0, ge=0, le=1, description="For `train.linker`: the share of questions to mislink."
        )

        inference_only = frozenset(
            {"max_spans", "per_mention", "max_entities", "min_chance", "mistakes"}
        )

    options: Options
    _scorer: "SpanScorer"

    @cached_property
    def _texts(self) -> TextValues:
        return TextValues(self.env)

    @cached_property
    def _kinds(self) -> set[str]:
        return {info.value for info in self.env.kb.schema.relations.values()}

    @cached_property
    def _near_names(self) -> NearNames | None:
        wanted = self.options.approximate
        if self.env.data.facc1 is None if wanted is None else wanted:
            return NearNames([*self.surfaces.all_keys(), *self._texts.stored_keys()])
        return None

    def prepare(self) -> None:
        super().prepare()
        self._near_names  # noqa: B018

    def string_relations(self) -> list[str]:
        return text_relations(self.env.kb) if self._near_names else []

    def _is_thing(self, node: str) -> bool:
        """FACC1 also lists Freebase's own classes. The graph's names hold only things."""
        return node.startswith("<") or node not in self.lexicon.items

    def _proposals(self, question: Question) -> list[CandidateSpan]:
        text, found = question.text, {}
        for span, senses in self.surfaces.matches(text, _MOST_SENSES):
            things = [sense for sense in senses if self._is_thing(sense.id)]
            if things and name_words(text[slice(*span)]):
                chances: dict[str | Literal, float] = {s.id: s.probability for s in things}
                found[span] = CandidateSpan(span, chances, True, things[0].popularity)
        if self._near_names:
            self._near_names.add([*self.surfaces.live_keys(), *self._texts.live_keys()])
        for span, matches in self._near_names.matches(question) if self._near_names else ():
            proposal = found.setdefault(span, CandidateSpan(span, {}, match=matches[0]))
            has_whole = any(match.is_whole for match in matches)
            for match in matches:
                weight = _NEAR_MISS_WEIGHT * (match.share * match.spelling) ** 2
                if has_whole and not match.is_whole:
                    weight *= _PART_BESIDE_A_WHOLE
                if match.key == surface_key(text[slice(*span)]):
                    weight, proposal.exact = 1.0, True
                for sense in self.surfaces.senses(match.key, _MOST_SENSES):
                    proposal.senses.setdefault(sense.id, weight * sense.probability)
                for value in self._texts.with_key(match.key):
                    if match.is_whole or not _ADDRESS.search(value.text):
                        proposal.senses.setdefault(value, weight)
            if not proposal.senses:
                del found[span]
        ranked = sorted(found.values(), key=lambda p: (not p.exact, p.span[0] - p.span[1], p.span))
        return ranked[:_MOST_SPANS]

    def _example(self, training: Training, number: int) -> Arrays | None:
        example = training.examples[number]
        assert example.gold is not None and example.form is not None
        text = example.question.text
        if not (proposals := self._proposals(example.question)):
            return None
        is_gold = np.zeros(len(proposals), dtype=bool)
        mentions: dict[str | Literal, str] = {
            name: example.gold.mentions.get(name, "") for name in entities_of(example.form)
        }
        mentions |= {v: v.text for v in literals_of(example.form) if not v.datatype}
        for entity, mention in mentions.items():
            stated = find_span(text, mention)
            fits = [
                (p.span == stated, (p.span[1] - p.span[0]) * (1 + p.exact), place)
                for place, p in enumerate(proposals)
                if entity in p.senses
            ]
            if fits:
                is_gold[max(fits)[-1]] = True
        spans = describe(Sentence(self.lexicon, example.question), proposals)
        return {"is_gold": is_gold, **vars(spans), "vectors": spans.vectors.astype(np.float16)}

    def _create(self) -> None:
        from kbqa_plugins.linkers.joint.network import SpanScorer

        self._scorer = SpanScorer(self.lexicon.encoder.width).eval()

    def fit(self, training: Training) -> None:
        import torch

        from kbqa_plugins.networks.training_loop import Task, train

        if training.start_from:
            self.load(training.start_from)
        self.prepare()
        torch.manual_seed(training.seed)
        if not training.start_from:
            self._create()
        if not training.schedule.epochs:
            return
        with ExampleStore(training) as store:
            numbers = range(len(training.examples))
            if entries := store.build("Spans", numbers, Joint._example, self):
                task = Task(entries, lambda batch, _: self._scorer.loss([*map(store.read, batch)]))
                train(self._scorer, task, _SCHEDULE, training.seed, training.checkpoints)

    def save(self, folder: Path) -> None:
        from kbqa_plugins.networks.training_loop import save_weights

        self.save_encoder(folder)
        save_weights(self._scorer, folder, NAMES)

    def load(self, folder: Path) -> None:
        from kbqa_plugins.networks.training_loop import load_weights

        self.load_encoder(folder)
        self._create()
        load_weights(self._scorer, folder, NAMES, _UNNAMED)

    def _misjudge(
        self,
        sentence: Sentence,
        proposals: list[CandidateSpan],
        chances: list[float],
        dice: random.Random,
    ) -> None:
        """The scorer is never wrong on its own training questions, so no model would doubt it."""
        mentions = [number for number, chance in enumerate(chances) if chance > 0.5]
        decoys = [
            number
            for number, proposal in enumerate(proposals)
            if sentence.is_content[sentence.within(proposal.span)].any()
            and not any(overlap(proposal.span, proposals[other].span) for other in mentions)
        ]
        if mentions and dice.random() < _MENTIONS_DOUBTED:
            chances[dice.choice(mentions)] = dice.uniform(0.02, 0.5)
        elif decoys:
            weights = [1 + 4 * sentence.is_schema_phrase(proposals[n].span) for n in decoys]
            chances[dice.choices(decoys, weights)[0]] = dice.random() ** 0.5

    def link(self, question: Question) -> Links:
        text, options = question.text, self.options
        proposals = self._proposals(question)
        chances = (
            self._scorer.chances(describe(self.lexicon.sentence(question), proposals))
            if proposals
            else []
        )
        if chances and (dice := random.Random(text)).random() < options.mistakes:
            self._misjudge(self.lexicon.sentence(question), proposals, chances, dice)
        ranked = sorted(zip(chances, proposals, strict=True), key=lambda pair: -pair[0])
        kept = [pair for pair in ranked[: options.max_spans] if pair[0] >= options.min_chance]
        entities, texts, cut = [], dict[Literal, LiteralLink](), False
        for chance, proposal in kept:
            senses = sorted(proposal.senses.items(), key=lambda sense: -sense[1])
            cut |= chance > 0.5 and len(senses) > options.per_mention
            senses = senses[: options.per_mention]
            total = sum(weight for _, weight in senses) or 1.0
            mention = text[slice(*proposal.span)]
            for sense, weight in senses:
                place = (mention, proposal.span, round(chance * weight / total, 6))
                if isinstance(sense, Literal):
                    texts.setdefault(sense, LiteralLink(sense, *place))
                else:
                    entities.append(EntityLink(sense, *place))
        entities.sort(key=lambda link: -link.score)
        sure = [proposal.span for chance, proposal in kept if chance > _SURE]
        links = links_with_values(text, entities[: options.max_entities], names=sure, cut=cut)
        others = (*find_clock_values(text, self._kinds), *self._with_codes(links, texts))
        return replace(links, literals=(*links.literals, *others))

    def _with_codes(self, links: Links, texts: dict[Literal, LiteralLink]) -> list[LiteralLink]:
        """A number may be a code that the graph holds as text: then as typed, and no other."""
        for number in links.literals if self._near_names else ():
            known = self._texts.with_key(surface_key(number.mention))
            if codes := [v for v in known if v.text.lower() == number.mention]:
                texts = {
                    v: link for v, link in texts.items() if not _within(link.span, number.span)
                }
                texts |= {code: replace(number, value=code) for code in codes}
        return list(texts.values())


def _within(span: Span | None, outer: Span | None) -> bool:
    return bool(span and outer and outer[0] <= span[0] and span[1] <= outer[1])

"""The base of linkers that learn where mentions lie."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from kbqa.interfaces import ComponentOptions, NameOrPath, Schedule, Trainable, Training
from kbqa.text import word_spans, words
from kbqa.values import Example
from kbqa_plugins.common.embeddings.pretrained import (
    MINILM,
    UsesPretrained,
    load_encoder,
    load_tokenizer,
)
from kbqa_plugins.common.names.mentions import overlap
from kbqa_plugins.common.names.surface_linker import SurfaceLinker
from kbqa_plugins.linkers.gold_entities import gold_entities

if TYPE_CHECKING:
    from kbqa_plugins.linkers.ner_facc1.network import TaggerNetwork

OUTSIDE, BEGIN, INSIDE = range(3)


class TaggingLinker(UsesPretrained, SurfaceLinker, Trainable):
    class Options(ComponentOptions):
        pretrained: NameOrPath = Field(MINILM, description="A Hugging Face name, or a folder.")
        epochs: NonNegativeInt = 3
        batch_size: PositiveInt = 16
        learning_rate: PositiveFloat = Field(1.5e-4, description="Of the pretrained weights.")

    options: Options
    tagger: "TaggerNetwork"

    def _create(self, source: str | Path, *, trained: bool) -> None:
        from kbqa_plugins.linkers.ner_facc1.network import TaggerNetwork
        from kbqa_plugins.networks.training_loop import choose_device, load_weights

        tagger = TaggerNetwork(load_tokenizer(source), load_encoder(source, weights=not trained))
        if trained:
            load_weights(tagger, Path(source))
        self.tagger = tagger.to(choose_device(self.env.device)).eval()

    def _tags(self, example: Example) -> list[int] | None:
        """None if an entity's mention cannot be found, as the tags would then mislead."""
        assert example.gold is not None
        places = word_spans(example.question.text)
        tags = [OUTSIDE] * len(places)
        for link in gold_entities(example.question, example.gold, self):
            if link.span is None:
                return None
            inside = [n for n, place in enumerate(places) if overlap(place, link.span)]
            for number in inside:
                tags[number] = BEGIN if number == inside[0] else INSIDE
        return tags

    def fit(self, training: Training) -> None:
        import torch

        from kbqa_plugins.networks.training_loop import Task, train

        options, examples = self.options, training.examples
        torch.manual_seed(training.seed)
        self._create(training.start_from or options.pretrained, trained=bool(training.start_from))
        if not training.schedule.epochs:
            return
        items = [(words(e.question.text), tags) for e in examples if (tags := self._tags(e))]
        if len(items) < len(examples) / 2:
            self.env.notice(
                f"The tagger learnt from only {len(items)} of {len(examples)} questions: the rest "
                "mention an entity by no name that the graph or the surface map has."
            )
        schedule = Schedule(
            epochs=options.epochs if items else 0,
            batch_size=options.batch_size,
            pretrained_learning_rate=options.learning_rate,
        )
        task = Task(
            items=items,
            loss=self.tagger.loss,
            size=lambda item: len(item[0]),
            pretrained=self.tagger.transformer.parameters(),
        )
        train(self.tagger, task, schedule, training.seed, training.checkpoints)

    def save(self, folder: Path) -> None:
        from kbqa_plugins.networks.training_loop import save_weights

        self.tagger.save_assets(folder)
        save_weights(self.tagger, folder)

    def load(self, folder: Path) -> None:
        self._create(folder, trained=True)

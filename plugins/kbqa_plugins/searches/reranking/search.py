"""The `reranking` search."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, PositiveInt

from kbqa import console, forms
from kbqa.evaluation.matching import exact_match
from kbqa.interfaces import Model, NameOrPath, Schedule, Trainable, Training
from kbqa.values import Context, Example, Hypothesis, SearchResult
from kbqa_plugins.common.embeddings.pretrained import (
    UsesPretrained,
    load_encoder,
    load_tokenizer,
)
from kbqa_plugins.searches.ranking import Ranking
from kbqa_plugins.searches.rescoring import rescored

if TYPE_CHECKING:
    from kbqa_plugins.searches.reranking.network import Shortlist

_WEIGHTS_TRIED = (0.0, 0.25, 0.5, 1.0, 2.0)
_OPERATORS = {
    "COUNT": "how many",
    "ARGMAX": "largest",
    "ARGMIN": "smallest",
    "lt": "less than",
    "le": "at most",
    "gt": "more than",
    "ge": "at least",
    "R": "reverse",
} | dict.fromkeys(("AND", "JOIN", "(", ")"), "")


class Reranking(UsesPretrained, Ranking, Trainable):
    """Ranking, after which a fine-tuned cross-encoder reorders the best few forms."""

    class Options(Ranking.Options):
        pretrained: NameOrPath = "cross-encoder/ms-marco-MiniLM-L6-v2"
        questions: PositiveInt = Field(800, description="Of train, to fine-tune on.")
        epochs: PositiveInt = 1

    options: Options

    def _create(self, source: str | Path, *, weights: bool) -> None:
        from kbqa_plugins.networks.training_loop import choose_device
        from kbqa_plugins.searches.reranking.network import CrossEncoder

        network = CrossEncoder(load_tokenizer(source), load_encoder(source, weights=weights))
        self._network = network.to(choose_device(self.env.device)).eval()

    def _shortlist(
        self, context: Context, found: Sequence[Hypothesis], right: int = 0
    ) -> "Shortlist":
        from kbqa_plugins.searches.reranking.network import Shortlist

        said = _OPERATORS | {link.id: link.mention for link in context.links.entities}

        def in_words(form: forms.Form) -> str:
            known = said | {forms.to_text(v): v.text for v in forms.literals_of(form)}
            texts = (known.get(t, self.env.kb.schema.text(t)) for t in forms.to_tokens(form))
            return " ; ".join(filter(None, texts))

        return Shortlist(context.question.text, [in_words(h.form) for h in found], right)

    def _shortlists(
        self, examples: Sequence[Example], training: Training
    ) -> "list[tuple[Shortlist, np.ndarray]]":
        """For each question whose gold form is among the best few: those, and their scores."""
        assert isinstance(training.model, Model)
        shortlists, schema = [], self.env.kb.schema
        for example in console.track(examples, "Ranking"):
            assert example.form is not None
            context = training.context(example.question)
            found = super().search(context, training.model).hypotheses
            exact = [exact_match(h.form, example.form, schema) for h in found]
            if any(exact):
                scores = np.array([hypothesis.score for hypothesis in found])
                shortlists.append((self._shortlist(context, found, exact.index(True)), scores))
        return shortlists

    def _opinion(self, shortlist: "Shortlist") -> np.ndarray:
        import torch

        with torch.inference_mode():
            return np.asarray(self._network(shortlist).cpu().numpy())

    def fit(self, training: Training) -> None:
        import torch

        from kbqa_plugins.networks.training_loop import Task, train

        torch.manual_seed(training.seed)
        self._create(self.options.pretrained, weights=True)
        if not training.schedule.epochs:
            return
        network = self._network
        if fitted := [
            c for c, _ in self._shortlists(training.examples[: self.options.questions], training)
        ]:
            task = Task(fitted, network.loss, pretrained=list(network.transformer.parameters()))
            schedule = Schedule(
                epochs=self.options.epochs, batch_size=4, pretrained_learning_rate=5e-5
            )
            train(network, task, schedule, training.seed, training.checkpoints)
        held_out = [
            (shortlist.right, scores, self._opinion(shortlist))
            for shortlist, scores in self._shortlists(training.validation, training)
        ]

        def likelihood(weight: float) -> float:
            totals = ((right, scores + weight * opinion) for right, scores, opinion in held_out)
            return float(sum(total[right] - np.logaddexp.reduce(total) for right, total in totals))

        network.weight.fill_(weight := max(_WEIGHTS_TRIED, key=likelihood))
        if not weight:
            self.env.notice("The re-ranker did not help on held-out questions, so it has no say.")

    def save(self, folder: Path) -> None:
        from kbqa_plugins.networks.training_loop import save_weights

        self._network.transformer.config.save_pretrained(folder)
        self._network.tokenizer.save_pretrained(folder)
        save_weights(self._network, folder)

    def load(self, folder: Path) -> None:
        from kbqa_plugins.networks.training_loop import load_weights

        self._create(folder, weights=False)
        load_weights(self._network, folder)

    def search(self, context: Context, model: Model) -> SearchResult:
        result, weight = super().search(context, model), self._network.weight.item()
        if not (weight and (found := result.hypotheses)):
            return result
        opinions = self._opinion(self._shortlist(context, found))
        return replace(result, hypotheses=tuple(rescored(found, weight * opinions)))

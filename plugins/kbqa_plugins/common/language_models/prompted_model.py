"""The base of the built-in models that consult a language model."""

from collections.abc import Sequence

from pydantic import Field, NonNegativeInt

from kbqa.interfaces import Model, Proposer, Uses
from kbqa.values import Context, Example, Question, SearchResult
from kbqa_plugins.common.embeddings.onnx_encoder import OnnxEncoderOptions, UsesOnnxEncoder
from kbqa_plugins.common.language_models.client import UsesChat
from kbqa_plugins.common.language_models.options import ChatOptions
from kbqa_plugins.common.language_models.replies import ABORTED, CUT_SHORT, REFUSED, TOO_LONG, Reply
from kbqa_plugins.common.language_models.retriever import ExampleRetriever

UNCALIBRATED = "a language model gave this reading, and its confidence is not known"

_ADVICE = {
    CUT_SHORT: "the language model's reply was cut short. Raise `max_tokens`",
    REFUSED: "the language model refused to answer",
    ABORTED: "the language model's server gave up on the reply. Ask again",
    TOO_LONG: "the prompt is too long for the language model. Lower `examples`, or give the "
    "server a longer context",
}


def unusable(reply: Reply) -> SearchResult:
    return SearchResult(reason=_ADVICE[reply.problem], flags=(reply.problem,))


class PromptedModel(UsesChat, UsesOnnxEncoder, Model, Proposer):
    class Options(ChatOptions, OnnxEncoderOptions):
        examples: NonNegativeInt = Field(8, description="The nearest of the training questions.")

    options: Options

    def expresses(self, form: object) -> bool:
        return True

    def fingerprint(self) -> str:
        return ExampleRetriever.fingerprint(self.env)

    def _shows_examples(self) -> bool:
        return bool(self.options.examples and self.env.data.train)

    _retriever = Uses(ExampleRetriever, "pretrained", when=_shows_examples)

    def examples_for(self, question: Question) -> Sequence[Example]:
        """The nearest comes last, next to the question."""
        if not self._shows_examples():
            return ()
        return self._retriever.nearest(question, self.options.examples)[::-1]

    def propose(self, context: Context, count: int) -> SearchResult:
        return self.propose_many([context], count)[0]

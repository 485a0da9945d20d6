"""A baseline with nothing to learn: the form whose words overlap most with the question's."""

import numpy as np

from kbqa.interfaces import Model, Scorer, Scoring
from kbqa.text import name_words
from kbqa_plugins.toolkit import STOP_WORDS


def stems(text):
    return {word.removesuffix("s") for word in name_words(text) if word not in STOP_WORDS}


class Overlap(Scoring):
    def __init__(self, context, words_of):
        text = context.question.text
        for link in context.links.entities:
            text = text.replace(link.mention, " ")
        self._asked, self._words_of = stems(text), words_of
        self._counts = "how many" in text or "number of" in text

    def _score(self, tokens):
        words = set().union(*map(self._words_of, tokens))
        shared = len(words & self._asked) / (len(words | self._asked) or 1)
        return shared + (("COUNT" in tokens) == self._counts) - 0.01 * len(tokens)

    def score(self, candidates):
        return np.array([self._score(tokens) for tokens in candidates.tokens()])


class WordOverlap(Model, Scorer):
    def prepare(self):
        schema = self.env.kb.schema
        self._words = {
            item: stems(schema.text(item)) for item in (*schema.relations, *schema.parents)
        }

    def scoring(self, context):
        return Overlap(context, lambda token: self._words.get(token, ()))

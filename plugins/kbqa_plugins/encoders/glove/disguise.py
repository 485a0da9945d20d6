"""Makes a network with fitted vectors match words, which carries over to unseen relations.

Such vectors say little of meaning, and a small schema is soon learnt by heart.
"""

from collections.abc import Sequence

import torch

from kbqa.text import words
from kbqa.values import Context
from kbqa_plugins.common.english.stems import stem

_SHARE = 0.5


def disguise(
    contexts: Sequence[Context], questions: Sequence[torch.Tensor], symbols: torch.Tensor
) -> None:
    """In some questions, give the schema's words new vectors, there and in the symbols alike."""
    for context, question, own in zip(contexts, questions, symbols, strict=True):
        if torch.rand(()) >= _SHARE:
            continue
        signs = (2 * torch.randint(2, own.shape[1:]) - 1).to(own)
        listed = context.vocabulary.symbols
        items = [n for n, symbol in enumerate(listed) if symbol.kind in ("class", "relation")]
        named = {stem(word) for n in items for word in words(listed[n].text)}
        own[items] *= signs
        said = [n for n, word in enumerate(words(context.question.text)) if stem(word) in named]
        question[said] *= signs

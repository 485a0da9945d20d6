"""English words that carry grammar, not content."""

import itertools

from kbqa.text import words
from kbqa.values import Question

_WORDS = """
a about above after all also am among an and another any are as at be been before being below
between both but by can could did do does during each either for from had has have having he her
here hers him his how i if in into is it its many me much my no nor not of off on one only onto or
other our out over s same shall she should so some such than that the their them then there these
they this those through to under until up upon us was we were what when where whether which while
who whom whose why will with within without would you your
find give identify list name named called show tell please
"""
STOP_WORDS = frozenset(_WORDS.split())

_FOLLOW_THE = frozenset({"one", "all"})
_STRESSED = frozenset({"not", "and", "or", "all", "only", "both", "any"})


def stop_words_in(question: Question) -> frozenset[str]:
    """The stop words, less those that are names here: "US" in capitals, or "the us"."""
    listed = words(question.text)
    names = {
        word
        for before, word in itertools.pairwise(listed)
        if before == "the" and 1 < len(word) <= 3 and word not in _FOLLOW_THE
    }
    return STOP_WORDS - names - acronyms_in(question)


def acronyms_in(question: Question) -> set[str]:
    """The short words in capitals, folded; none if the whole question is shouted."""
    typed = [] if question.original.isupper() else words(question.original)
    short = {word.lower() for word in typed if word.isupper() and 1 < len(word) <= 4}
    return short - _STRESSED

"""From places in a question's folded text to places in what was typed."""

from bisect import bisect_right

from kbqa.text import fold
from kbqa.values import Question


def as_typed(span: tuple[int, int], question: Question) -> tuple[int, int]:
    """Folding may shorten or lengthen text: it joins spaces and accents, and "ß" becomes "ss"."""
    typed = question.original
    if typed.isascii() and len(typed) == len(question.text):
        return span
    sizes = range(1, len(typed) + 1)
    start, end = (bisect_right(sizes, place, key=lambda n: len(fold(typed[:n]))) for place in span)
    return start, start + len(typed[start:end].rstrip())

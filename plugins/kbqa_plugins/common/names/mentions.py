"""Where in a question a mention stands."""

import re

from kbqa.text import fold, words
from kbqa_plugins.common.names.surfaces import Span


def find_span(text: str, mention: str) -> Span | None:
    """The first place where the mention stands as whole words, however it is spaced."""
    pattern = " ?".join(map(re.escape, words(fold(mention))))
    match = re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", text) if pattern else None
    return match.span() if match else None


def overlap(first: Span | None, second: Span | None) -> bool:
    """Whether two spans share a character. None overlaps nothing."""
    return bool(first and second and first[0] < second[1] and second[0] < first[1])

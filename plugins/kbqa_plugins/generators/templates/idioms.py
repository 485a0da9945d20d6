"""Stock phrases that fit any graph. `|` separates choices, of which the first is the plainest."""

import re

from kbqa_plugins.generators.templates.choosing import Chooser

COMPARISONS = {
    "gt": "more than {}|over {}|above {}|greater than {}|more than {}|over {}|in excess of {}",
    "lt": "less than {}|under {}|below {}|fewer than {}|less than {}|under {}",
    "ge": "at least {}|{} or more|no less than {}|a minimum of {}",
    "le": "at most {}|{} or less|no more than {}|up to {}|not more than {}",
}
TIME_COMPARISONS = {
    "gt": "after {}|later than {}",
    "lt": "before {}|prior to {}|earlier than {}",
    "ge": "since {}|in or after {}",
    "le": "until {}|in or before {}|no later than {}",
}
HIGHEST, LOWEST = "highest|largest|greatest|biggest|maximum", "lowest|smallest|least|minimum"
COUNTS = (
    "how many {} are there|how many {} are there|how many {} do we have|number of {}|count the {}|"
    "what is the number of {}|how many {}|total number of {}|count of {}|how many {} exist"
)
_OPENINGS = (
    "can you tell me|please|hey,|i want to know|do you know|could you tell me|quick question:|"
    "ok so|i wonder|hi,"
)
_ENDINGS = "please|for me|right now|again|at the moment|in the data|in the world|thanks|currently"


def padded(text: str, chance: Chooser) -> str:
    """Adds the words that people add and that change nothing, and tidies the articles."""
    if chance.maybe(0.07):
        text = f"{chance.pick(_OPENINGS)} {text}"
    if chance.maybe(0.05):
        text = f"{text} {chance.pick(_ENDINGS)}"
    if chance.maybe(0.06):
        text = re.sub(r"\bthe\b", "our", text, count=1)
    text = re.sub(r"\b(the|a|our|all) the\b", "the", " ".join(text.split()), flags=re.IGNORECASE)
    return re.sub(r"\ba (?=[aeiou])", "an ", text)

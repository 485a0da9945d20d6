"""Words as the general parser compares them."""

import re
from functools import lru_cache

from kbqa.text import fold
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.names.surfaces import unaccented

NEGATIONS = frozenset(
    "not no never none without except excluding neither nor non cannot t lack lacks lacking "
    "missing outside dont doesnt didnt isnt arent havent hasnt wasnt werent".split()
)
_ABOUT_THE_QUESTION = """
return display count number numbers total sum average mean avg maximum minimum max min most least
top bottom highest lowest largest smallest biggest greatest fewest more less fewer greater larger
smaller higher lower bigger equal equals exactly ascending descending increasing decreasing order
ordered sorted sort sorting alphabetical alphabetically alphabetic lexicographical reverse reversed
distinct different unique every per along corresponding respective associated related common
frequent frequently popular names contain contains containing include includes including substring
letter word string start starts starting begin begins beginning end ends ending ever once twice
one two three four five six seven eight nine ten first last know want need get got see like just
currently now well together overall combined altogether times exist exists listed recorded
information info details everything anything something someone anyone everyone ones true yes don
doesn didn isn aren haven hasn wasn weren ve re ll d m value values appear appears belong belongs
compute calculate report provide am many much
"""
GRAMMAR_WORDS = STOP_WORDS | NEGATIONS | frozenset(_ABOUT_THE_QUESTION.split())
"""They say what to do with a graph's contents, and name none of them."""

_WORD = re.compile(r"[^\W_]+")
_PLURAL = re.compile(r"(?<=\w\w[^aeiou])ies$|(?<=ss|sh|ch)es$|(?<=\wx)es$|(?<=\w\w[^su])s$")


@lru_cache(maxsize=1 << 17)
def root(word: str) -> str:
    """Equal for a word and its plural. A stemmer would also join names that differ."""
    singular = _PLURAL.sub(lambda end: "y" * (end[0] == "ies"), unaccented(word))
    return singular[:-2] + "y" if len(singular) > 4 and singular.endswith("ie") else singular


def name_key(text: str) -> str:
    """Equal for names that differ in case, accents, punctuation or number."""
    return " ".join(map(root, _WORD.findall(fold(text))))

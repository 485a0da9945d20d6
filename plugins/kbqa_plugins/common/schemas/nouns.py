"""The nouns that people use for a class, besides its label."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from kbqa.forms.terms import is_term
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.schemas.outline import Item, Outline


def _keys(item: Item) -> set[str]:
    return {name_key(text).removesuffix(" id") for text in item.texts}


@lru_cache(maxsize=8)
def _nouns(outline: Outline) -> Mapping[str, frozenset[str]]:
    own = {name: _keys(item) for name, item in outline.classes.items() if not is_term(name)}
    loose = {name: {key.rpartition(" ")[2] for key in keys} for name, keys in own.items()}
    links = [item for item in outline.relations if item.end]
    for link in links:
        loose[link.owner] -= _keys(link)
    for link in (each for each in links if each.owner != each.end):
        loose[link.end] |= _keys(link)
    uses = Counter(key for name in own for key in own[name] | loose[name])
    return {n: frozenset(own[n] | {key for key in loose[n] if uses[key] == 1}) for n in own}


def nouns_of(name: str, outline: Outline) -> frozenset[str]:
    """As `name_key`s. "Order" is one for `cust_order`, and "player" for what `player_id` links to,
    unless another class has the word."""
    return _nouns(outline).get(name, frozenset())

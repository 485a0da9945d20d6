"""The short names by which a language model knows a schema's classes and relations."""

import re
from collections import Counter

from rapidfuzz import fuzz, process

from kbqa.interfaces import KnowledgeBase
from kbqa.schema import local_name
from kbqa.text import name_words
from kbqa_plugins.common.names.plain_words import name_key

_PLAIN = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)
_A_SLIP = 92  # of 100


def _key(text: str) -> str:
    return name_key(" ".join(name_words(text)))


class ItemNames:
    """Of one kind of item."""

    def __init__(self, kb: KnowledgeBase, items: list[str]) -> None:
        schema, uses = kb.schema, Counter(map(local_name, items))
        self.short = {
            item: name
            if uses[name := local_name(item)] == 1 and _PLAIN.fullmatch(name)
            else kb.shortened(item)
            for item in items
        }
        self._exact = {name: item for item, name in self.short.items()} | {i: i for i in items}
        self._exact |= {kb.shortened(item): item for item in items}
        self._by_words: dict[str, list[str]] = {}
        for item in items:
            texts = (local_name(item), schema.own_name(item), *schema.wordings.get(item, ()))
            for key in dict.fromkeys(map(_key, texts)):
                self._by_words.setdefault(key, []).append(item)

    def meant_by(self, name: str) -> list[str]:
        """By its id, its words, or a slip in spelling. A mere likeness would give wrong answers."""
        if name in self._exact:
            return [self._exact[name]]
        key = _key(local_name(name).rpartition(":")[2])
        if key in self._by_words:
            return self._by_words[key]
        near = process.extractOne(
            key, self._by_words.keys(), scorer=fuzz.ratio, score_cutoff=_A_SLIP
        )
        return self._by_words[near[0]] if near else []

    def like(self, name: str) -> list[str]:
        return [found for found, _, _ in process.extract(name, list(self.short.values()), limit=3)]

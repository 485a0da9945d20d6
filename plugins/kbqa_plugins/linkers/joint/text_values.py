"""The short strings of a graph, such as cities, which a question may mention like names."""

from collections.abc import Iterable, Iterator

from kbqa.forms import Literal, Relation
from kbqa.interfaces import Environment, KnowledgeBase, Uses
from kbqa.text import name_words
from kbqa_plugins.common.names.live_texts import LiveTexts, live_texts
from kbqa_plugins.common.names.surfaces import surface_key, unaccented

MAX_FACTS_A_RELATION = 100_000
MAX_CHARACTERS = 60


def text_relations(kb: KnowledgeBase) -> list[str]:
    """Names and aliases are left out: they stand for their nodes."""
    naming = {*kb.name_paths, *kb.alias_paths}
    return [
        relation
        for relation in kb.schema.offered_relations
        if kb.schema.relations[relation].value == "text" and (Relation(relation),) not in naming
    ]


def _stated(env: Environment) -> Iterator[str]:
    for relation in text_relations(env.kb):
        facts = env.kb.facts(relation, MAX_FACTS_A_RELATION)
        if 2 * len(facts) > MAX_FACTS_A_RELATION:
            env.notice(f"{relation} has so many values that the linker may not know them all.")
        values = (value for _, value in facts if isinstance(value, Literal))
        yield from (value.text for value in values if env.kb.speaks(value.language))


def _by_key(texts: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        if len(text) <= MAX_CHARACTERS and name_words(text):
            for key in dict.fromkeys([surface_key(text), unaccented(surface_key(text))]):
                found.setdefault(key, []).append(text)
    return found


def _live_by_key(live: LiveTexts) -> dict[str, list[str]]:
    return _by_key(text for _, text in live.strings)


class TextValues:
    """The graph's short strings, looked up by their surface key."""

    _live = Uses(live_texts)

    def __init__(self, env: Environment) -> None:
        self.env, self._stored = env, _by_key(_stated(env))

    def stored_keys(self) -> Iterable[str]:
        return self._stored

    def live_keys(self) -> Iterable[str]:
        return self._live().view(_live_by_key)

    def with_key(self, key: str) -> list[Literal]:
        live = self._live()
        present = live.view(_live_by_key).get(key, [])
        stored = self._stored.get(key, ())
        kept = (text for text in stored if text in present or text not in live.confirmed_strings)
        return list(map(Literal, dict.fromkeys([*kept, *present])))

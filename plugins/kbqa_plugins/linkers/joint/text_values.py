"""The short strings of a graph, such as cities, which a question may mention like names."""

from kbqa.forms import Literal
from kbqa.interfaces import Environment
from kbqa.text import name_words
from kbqa_plugins.common.surfaces import surface_key, unaccented

MAX_FACTS_A_RELATION = 100_000
MAX_CHARACTERS = 60


def text_values(env: Environment) -> dict[str, list[Literal]]:
    """By surface key. Names and aliases are left out: they stand for their nodes."""
    kb, found = env.kb, dict[str, dict[Literal, None]]()
    naming = {*kb.dialect.name_predicates, *kb.dialect.alias_predicates}
    for relation in kb.schema.offered_relations:
        if kb.schema.relations[relation].value != "text" or kb.dialect.iri(relation) in naming:
            continue
        facts = kb.facts(relation, MAX_FACTS_A_RELATION)
        if 2 * len(facts) > MAX_FACTS_A_RELATION:
            env.notice(f"{relation} has so many values that the linker may not know them all.")
        for _, value in facts:
            if not isinstance(value, Literal) or len(value.text) > MAX_CHARACTERS:
                continue
            if kb.dialect.speaks(value.language) and name_words(value.text):
                for key in (surface_key(value.text), unaccented(surface_key(value.text))):
                    found.setdefault(key, {})[Literal(value.text)] = None
    return {key: list(values) for key, values in found.items()}

"""Names for things that have none, as rows do when two of a table are both called Ann Lee."""

import re
from collections.abc import Collection, Sequence

from kbqa.corrections.slots import name_words
from kbqa.forms import Entity, Join, Literal, Relation, follow
from kbqa.interfaces import KnowledgeBase
from kbqa.wording import places_of

_MOST_BEARERS = 200


def _naming_steps(classes: Collection[str], kb: KnowledgeBase) -> list[Relation]:
    """Those to a first and a last name; or else the first to a name, or to a title."""
    texts = [n for n, i in kb.schema.relations.items() if i.value == "text" and i.domain in classes]
    first, last, name, title = (
        [Relation(n) for n in texts if re.search(ending, kb.schema.own_name(n))][:1]
        for ending in ("(first|given|fore) ?name$", "(last|family|sur) ?name$", "name$", "title$")
    )
    return first + last if first and last else name or title


def names_for(nodes: Sequence[str], kb: KnowledgeBase) -> dict[str, str]:
    """Each thing's own name; or else what its columns of names hold; or else its label."""
    found, own = kb.labels(nodes), kb.own_names(nodes)
    for node in (node for node in found if node not in own):
        steps = _naming_steps(kb.classes(Entity(node)), kb)
        values = kb.execute_many([follow(Entity(node), (step,)) for step in steps])
        found[node] = " ".join(text for each in values for text in each) or found[node]
    return found


def called(
    typed: str, strings: Collection[str], classes: Collection[str], kb: KnowledgeBase
) -> set[str]:
    """The things whose columns of names say the text, which holds the `strings`."""
    words, found = name_words(typed), set[str]()
    for step in _naming_steps(classes, kb):
        for text in strings:
            seen = kb.glimpse(Join(step, Literal(text)), _MOST_BEARERS)
            if seen.total <= _MOST_BEARERS:
                found |= {kb.answer_id(row[0]) for row in seen.rows if row[0]}
    names = names_for(sorted(found), kb)
    return {node for node, name in names.items() if places_of(words, name_words(name))}

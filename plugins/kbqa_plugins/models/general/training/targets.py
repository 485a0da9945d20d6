"""What the decoder should point at. No data says so, so it is taken from the words that match."""

from collections.abc import Sequence

import numpy as np

from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.models.general.grammar.choices import Action
from kbqa_plugins.models.general.input_graph import InputGraph
from kbqa_plugins.models.general.mentions import Mention

_NAMES_IT = 0.45  # of `InputGraph.covers`


def _words_of(action: Action, graph: InputGraph) -> np.ndarray:
    node = action.item if isinstance(action, Step) else action
    if not isinstance(node, Item | Mention):
        return np.zeros(graph.word_count, bool)
    return np.asarray(graph.covers[graph.nodes[node], : graph.word_count] >= _NAMES_IT)


def sources_of(taken: Sequence[Action], graph: InputGraph) -> tuple[np.ndarray, ...]:
    """Of each step, by the action before it: [steps, words], the words that may be its source;
    [steps], whether it has a source at all; and [steps], whether no word matches and yet one must
    mean it. Last, [words]: those that may be the source of nothing.
    """
    before = ["START", *taken[:-1]]
    matched = np.array([_words_of(action, graph) for action in before])
    is_value = np.array([isinstance(action, Mention) for action in before])
    matched[~is_value] &= ~matched[is_value].any(0)
    is_part = np.array([isinstance(action, Item | Step | Mention) for action in before])
    free = np.asarray(~matched.any(0))
    unmatched = is_part & ~is_value & ~matched.any(1)
    allowed = matched | (unmatched[:, None] & free & graph.linked.wording.is_content)
    earlier = graph.view.earlier[0].items if graph.view.earlier else ()
    is_new = [isinstance(a, Step) and a.item.is_column and a.item not in earlier for a in before]
    told = {name for a in taken if isinstance(a, Mention) for name in a.held}
    is_untold = [isinstance(a, Step) and a.item.id not in told for a in before]
    return allowed, is_part, unmatched & is_new & is_untold & allowed.any(1), free


def lacking_words(whole: InputGraph, hidden: Sequence[Item], kept: Sequence[Item]) -> np.ndarray:
    """Those of which one at least asks for a hidden item: if none matches, any free one."""

    def matching(items: Sequence[Item]) -> np.ndarray:
        values = (m for m in whole.view.mentions if any(i.id in m.held for i in items))
        parts: list[Action] = [*items, *values]
        rows = [_words_of(each, whole) for each in parts]
        return np.asarray(np.any([np.zeros(whole.word_count, bool), *rows], 0))

    own = matching(hidden) & ~matching(kept)
    return np.asarray(own if own.any() else whole.linked.wording.is_content & ~matching(kept))

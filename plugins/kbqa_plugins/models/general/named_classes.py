"""The classes that a question names, which its form must then keep to."""

from collections.abc import Iterator, Sequence

import numpy as np

from kbqa_plugins.common.names.link_scores import INFLECTED
from kbqa_plugins.common.schemas.outline import ANYTHING, Item
from kbqa_plugins.models.general.building.narrowing import stems_of
from kbqa_plugins.models.general.linked import LinkedQuestion

_SYNONYM = 0.65  # cosine
_CLEARLY_CLOSER = 0.1


def _by_synonym(
    classes: Sequence[Item], words: np.ndarray, linked: LinkedQuestion
) -> Iterator[str]:
    """Such as Lab, for "laboratories"."""
    cosines = linked.wording.alone[words] @ linked.labels.vectors([c.label for c in classes]).T
    for row in cosines:
        best = classes[int(row.argmax())]
        is_clear = row.max() > _SYNONYM and (row > row.max() - _CLEARLY_CLOSER).sum() == 1
        if is_clear and " " not in best.label:
            yield best.id


def named_classes(linked: LinkedQuestion, items: Sequence[Item]) -> set[str]:
    """Among the items. "Laser printers" names LaserPrinter, and then not Printer."""
    wording = linked.wording
    classes = [i for i in items if i.kind == "class" and not i.id.startswith(ANYTHING)]
    free = np.ones(len(wording.words), bool)
    for mention in linked.mentions:
        if mention.score >= INFLECTED and " " in mention.text:
            free &= ~wording.within(mention.span)
    said = [wording.stems[number] for number in np.flatnonzero(free)]
    labels = [(c.id, stems_of(text)) for c in classes for text in (c.label, *c.wordings)]
    found = [(name, own) for name, own in labels if own and own.issubset(said)]
    named = {
        name
        for name, own in found
        if min(map(said.count, own)) > 1 or not any(own < other for _, other in found)
    }
    unknown = free & wording.is_content & [s not in linked.labels.stems for s in wording.stems]
    named.update(i.id for part in linked.earlier[:1] for i in part.items if i.kind == "class")
    return named.union(_by_synonym(classes, unknown, linked) if classes else ())

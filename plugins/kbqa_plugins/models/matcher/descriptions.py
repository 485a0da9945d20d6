"""What the schema alone says of a form's parts, worked out when first met."""

from functools import cache
from typing import NamedTuple

from kbqa.forms import Relation
from kbqa.schema import Schema
from kbqa_plugins.common.lexicon import Lexicon
from kbqa_plugins.models.matcher.memory import step_key
from kbqa_plugins.models.matcher.shapes import BEFORE_EXTREME, Shape

COHERENCE_FEATURES = 11

_VALUE_KINDS = ("integer", "float", "date", "text", "boolean")
_SAME, _ABOVE, _BELOW, _UNRELATED, _UNKNOWN = range(5)


class StepInfo(NamedTuple):
    """`items` are the relation's rows in both directions, and `key` its name in the memory."""

    phrases: list[int]
    items: list[int]
    fixed: list[float]
    key: str
    reverse_key: str
    near: str | None
    far: str | None
    area: int


class Descriptions:
    def __init__(self, lexicon: Lexicon, schema: Schema) -> None:
        self.lexicon, self.schema = lexicon, schema
        self.step = cache(self._step)

    def _name(self, item: str | None) -> int:
        return int(self.lexicon.names[self.lexicon.items.get(item or "", 0)])

    def _step(self, step: Relation) -> StepInfo:
        schema, items = self.schema, self.lexicon.items
        other = schema.inverses.get(step.id)
        outward, inward = (other, step.id) if step.reverse else (step.id, other)
        near, far = schema.start_class(step), schema.end_class(step)
        area = int(self.lexicon.areas[items.get(step.id, 0)])
        kind = schema.value_kind(Relation(step.id))
        fixed = [bool(outward), bool(inward), near == far, *(kind == k for k in _VALUE_KINDS)]
        return StepInfo(
            [*map(self._name, (outward, inward, near, far)), area],
            [items.get(outward or "", 0), items.get(inward or "", 0)],
            [*map(float, fixed)],
            step_key(step),
            step_key(schema.canonical(step.flipped())),
            near,
            far,
            area,
        )

    def answer_class(self, name: str | None) -> tuple[list[int], list[int]]:
        item = self.lexicon.items.get(name or "", 0)
        return [self._name(name), 0, 0, 0, int(self.lexicon.areas[item])], [item, 0]

    def _kinship(self, first: str | None, second: str | None) -> int:
        if first == second:
            return _SAME
        if first is None or second is None:
            return _UNKNOWN
        if first in self.schema.parents.get(second, ()):
            return _ABOVE
        return _BELOW if second in self.schema.parents.get(first, ()) else _UNRELATED

    def coherence(self, shape: Shape, steps: list[StepInfo]) -> list[float]:
        """How the classes that meet at each node are related, and whether the path turns back."""
        features = [0.0] * COHERENCE_FEATURES
        path: list[StepInfo] = []
        for edge, step in zip(shape.edges, steps, strict=True):
            del path[edge.depth :]
            if path:
                kinship = self._kinship(path[-1].far, step.near)
                features[4] += kinship in (_ABOVE, _BELOW)
                features[5] += kinship == _UNRELATED
                features[6] += path[-1].reverse_key == step.key
                features[7] += path[-1].key == step.key
            elif (kinship := self._kinship(shape.answer_class, step.near)) != _UNKNOWN:
                features[kinship] = 1
            path.append(step)
        areas = {step.area for step in steps}
        features[8] = max(len(areas) - 1, 0)
        features[9] = shape.answer_class is None
        # "The region of the latest version" ranks regions by going back the way it came.
        walked = [(edge.step, edge.depth) for edge in shape.edges if edge.end != BEFORE_EXTREME]
        features[10] = any(
            (e.step, e.depth) in walked for e in shape.edges if e.end == BEFORE_EXTREME
        )
        return features

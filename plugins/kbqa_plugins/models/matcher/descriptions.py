"""What the schema alone says of a form's parts, worked out when first met."""

from functools import cache
from typing import NamedTuple

from kbqa.forms import Relation
from kbqa.schema import Schema
from kbqa_plugins.common.cues import is_age
from kbqa_plugins.common.lexicon import Lexicon
from kbqa_plugins.models.matcher.columns import Coherence, StepFacts, UnitItems, UnitPhrases
from kbqa_plugins.models.matcher.memory import step_key
from kbqa_plugins.models.matcher.shapes import BEFORE_EXTREME, Edge, Shape

_SAME, _ABOVE, _BELOW, _UNRELATED, _UNKNOWN = range(5)


class StepInfo(NamedTuple):
    """`key` is the step's name in the memory. `near` and `far` are the classes at its ends."""

    phrases: UnitPhrases
    items: UnitItems
    facts: StepFacts
    key: str
    reverse_key: str
    near: str | None
    far: str | None
    area: int
    is_age: bool


class Descriptions:
    def __init__(self, lexicon: Lexicon, schema: Schema) -> None:
        self.lexicon, self.schema = lexicon, schema
        self._described = cache(self._step)

    def _name(self, item: str | None) -> int:
        return int(self.lexicon.names[self.lexicon.items.get(item or "", 0)])

    def of(self, edge: Edge) -> StepInfo:
        return self._described(edge.step, edge.near, edge.far)

    def _ends(
        self, step: Relation, near: str | None, far: str | None
    ) -> tuple[str | None, str | None]:
        """Of a shared relation: the classes that the form states, or the only ones that fit."""
        schema = self.schema
        near = near if near in schema.start_classes(step) else None
        far = far if far in schema.end_classes(step) else None
        starts, ends = schema.start_classes(step, far), schema.end_classes(step, near)
        return (
            near or (starts[0] if len(starts) == 1 else schema.start_class(step)),
            far or (ends[0] if len(ends) == 1 else schema.end_class(step)),
        )

    def _step(self, step: Relation, near: str | None, far: str | None) -> StepInfo:
        schema, items = self.schema, self.lexicon.items
        other = schema.inverses.get(step.id)
        outward, inward = (other, step.id) if step.reverse else (step.id, other)
        near, far = self._ends(step, near, far)
        area = int(self.lexicon.areas[items.get(step.id, 0)])
        kind = schema.value_kind(Relation(step.id))
        kind = "float" if kind in ("duration", "time") else kind
        facts = StepFacts(bool(outward), bool(inward), same_class_at_both_ends=near == far)
        return StepInfo(
            UnitPhrases(
                self._name(outward), self._name(inward), self._name(near), self._name(far), area
            ),
            UnitItems(items.get(outward or "", 0), items.get(inward or "", 0)),
            facts._replace(**{f"to_{kind}": 1.0}) if kind else facts,
            step_key(step),
            step_key(schema.canonical(step.flipped())),
            near,
            far,
            area,
            is_age(schema.own_name(step.id)) and kind != "date",
        )

    def answer_class(self, name: str | None) -> tuple[UnitPhrases, UnitItems]:
        item = self.lexicon.items.get(name or "", 0)
        return UnitPhrases(self._name(name), area=int(self.lexicon.areas[item])), UnitItems(item)

    def _kinship(self, first: str | None, second: str | None) -> int:
        if first == second:
            return _SAME
        if first is None or second is None:
            return _UNKNOWN
        if first in self.schema.parents.get(second, ()):
            return _ABOVE
        return _BELOW if second in self.schema.parents.get(first, ()) else _UNRELATED

    def coherence(self, shape: Shape, steps: list[StepInfo]) -> Coherence:
        at_answer: set[int] = set()
        related = unrelated = back = repeated = 0
        path: list[StepInfo] = []
        for edge, step in zip(shape.edges, steps, strict=True):
            del path[edge.depth :]
            if path:
                kinship = self._kinship(path[-1].far, step.near)
                related += kinship in (_ABOVE, _BELOW)
                unrelated += kinship == _UNRELATED
                back += path[-1].reverse_key == step.key
                repeated += path[-1].key == step.key
            else:
                at_answer.add(self._kinship(shape.answer_class, step.near))
            path.append(step)
        # "The region of the latest version" ranks regions by going back the way it came.
        walked = [(edge.step, edge.depth) for edge in shape.edges if edge.end != BEFORE_EXTREME]
        return Coherence(
            answer_class_same=_SAME in at_answer,
            answer_class_above=_ABOVE in at_answer,
            answer_class_below=_BELOW in at_answer,
            answer_class_unrelated=_UNRELATED in at_answer,
            related_joints=related,
            unrelated_joints=unrelated,
            steps_back=back,
            steps_repeated=repeated,
            other_areas=max(len({step.area for step in steps}) - 1, 0),
            no_answer_class=shape.answer_class is None,
            ranks_by_its_own_path=any(
                (e.step, e.depth) in walked for e in shape.edges if e.end == BEFORE_EXTREME
            ),
        )

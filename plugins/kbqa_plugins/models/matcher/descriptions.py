"""What the schema alone says of a form's parts, worked out when first met."""

from functools import cache, lru_cache
from typing import NamedTuple

from kbqa.forms import Relation
from kbqa.schema import Schema
from kbqa_plugins.common.embeddings.lexicon import Lexicon
from kbqa_plugins.common.english.cues import is_age
from kbqa_plugins.models.matcher.columns import (
    Coherence,
    Returns,
    StepFacts,
    UnitItems,
    UnitPhrases,
    packed,
)
from kbqa_plugins.models.matcher.memory import step_key
from kbqa_plugins.models.matcher.shapes import BEFORE_EXTREME, ENTITY, MIDDLE, Shape

_SAME, _ABOVE, _BELOW, _UNRELATED, _UNKNOWN = (1 << bit for bit in range(5))


class StepInfo(NamedTuple):
    """`key` is the step's name in the memory. `near` and `far` are the classes at its ends."""

    row: bytes
    """Its `UnitPhrases`, `UnitItems` and `StepFacts`."""
    key: str
    reverse_key: str
    near: str | None
    far: str | None
    area: int
    is_age: bool


class Descriptions:
    def __init__(self, lexicon: Lexicon, schema: Schema) -> None:
        self.lexicon, self.schema = lexicon, schema
        self.step, self.answer_class = cache(self._step), cache(self._answer_class)
        self._kinship = lru_cache(1 << 16)(self._kinship_of)
        self._names: list[int] = lexicon.names.tolist()

    def _name(self, item: str | None) -> int:
        return self._names[self.lexicon.items.get(item or "", 0)]

    def _ends(
        self, step: Relation, near: str | None, far: str | None
    ) -> tuple[str | None, str | None]:
        """Of a shared relation: the classes that the form states, or the only ones that fit."""
        schema = self.schema
        if step.id not in schema.uses:
            return schema.start_class(step), schema.end_class(step)
        near = near if near in schema.start_classes(step) else None
        far = far if far in schema.end_classes(step) else None
        starts, ends = schema.start_classes(step, far), schema.end_classes(step, near)
        return (
            near or (starts[0] if len(starts) == 1 else schema.start_class(step)),
            far or (ends[0] if len(ends) == 1 else schema.end_class(step)),
        )

    def _step(self, step: Relation, near: str | None, far: str | None) -> StepInfo:
        schema, items, name = self.schema, self.lexicon.items, self._name
        other = schema.inverses.get(step.id)
        outward, inward = (other, step.id) if step.reverse else (step.id, other)
        near, far = self._ends(step, near, far)
        area = int(self.lexicon.areas[items.get(step.id, 0)])
        kind = schema.value_kind(Relation(step.id))
        kind = "float" if kind in ("duration", "time") else kind
        facts = StepFacts(bool(outward), bool(inward), same_class_at_both_ends=near == far)
        return StepInfo(
            packed(
                *UnitPhrases(name(outward), name(inward), name(near), name(far), area),
                *UnitItems(items.get(outward or "", 0), items.get(inward or "", 0)),
                *(facts._replace(**{f"to_{kind}": 1.0}) if kind else facts),
            ),
            step_key(step),
            step_key(schema.canonical(step.flipped())),
            near,
            far,
            area,
            kind != "date" and is_age(self.lexicon.own_names[items.get(step.id, 0)]),
        )

    def _answer_class(self, name: str | None) -> bytes:
        item = self.lexicon.items.get(name or "", 0)
        phrases = UnitPhrases(self._name(name), area=int(self.lexicon.areas[item]))
        return packed(*phrases, *UnitItems(item), *StepFacts())

    def _kinship_of(self, first: str | None, second: str | None) -> int:
        if first == second:
            return _SAME
        if first is None or second is None:
            return _UNKNOWN
        if first in self.schema.parents.get(second, ()):
            return _ABOVE
        return _BELOW if second in self.schema.parents.get(first, ()) else _UNRELATED

    def coherence(self, shape: Shape, steps: list[StepInfo]) -> bytes:
        at_answer = related = unrelated = back = repeated = 0
        path: list[StepInfo] = []
        for edge, step in zip(shape.edges, steps, strict=True):
            del path[edge.depth :]
            if path:
                last = path[-1]
                kinship = self._kinship(last.far, step.near)
                related += kinship in (_ABOVE, _BELOW)
                unrelated += kinship == _UNRELATED
                back += last.reverse_key == step.key
                repeated += last.key == step.key
            else:
                at_answer |= self._kinship(shape.answer_class, step.near)
            path.append(step)
        areas, turns_back = len({step.area for step in steps}), False
        if shape.functions:
            # "The region of the latest version" ranks regions by going back the way it came.
            walked = [(e.step, e.depth) for e in shape.edges if e.end != BEFORE_EXTREME]
            turns_back = any(
                (e.step, e.depth) in walked for e in shape.edges if e.end == BEFORE_EXTREME
            )
        return _coherence(
            at_answer, related, unrelated, back, repeated, areas, not shape.answer_class, turns_back
        )


@cache
def _coherence(
    at_answer: int,
    related: int,
    unrelated: int,
    back: int,
    repeated: int,
    areas: int,
    is_classless: bool,
    turns_back: bool,
) -> bytes:
    row = Coherence(
        answer_class_same=bool(at_answer & _SAME),
        answer_class_above=bool(at_answer & _ABOVE),
        answer_class_below=bool(at_answer & _BELOW),
        answer_class_unrelated=bool(at_answer & _UNRELATED),
        related_joints=related,
        unrelated_joints=unrelated,
        steps_back=back,
        steps_repeated=repeated,
        other_areas=max(areas - 1, 0),
        no_answer_class=is_classless,
        ranks_by_its_own_path=turns_back,
    )
    return packed(*row)


def returns(shape: Shape, steps: list[StepInfo]) -> bytes:
    edges, name = shape.edges, shape.answer_class
    dangles = at_anchor = in_middle = circles = False
    for number, (edge, step) in enumerate(zip(edges, steps, strict=True), 1):
        if edge.end != MIDDLE:
            at_anchor |= edge.end == ENTITY and step.far == name
        elif number == len(edges) or edges[number].depth <= edge.depth:
            dangles = True
        else:
            in_middle |= step.far == name
            circles |= step.near == steps[number].far
    return _returns(dangles, at_anchor, in_middle, circles)


@cache
def _returns(*signs: bool) -> bytes:
    return packed(*Returns(*signs))

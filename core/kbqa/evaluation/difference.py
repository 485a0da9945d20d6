"""How a predicted form differs from the gold one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from kbqa import forms
from kbqa.evaluation.levels import undirected
from kbqa.evaluation.matching import exact_match
from kbqa.forms import Form
from kbqa.schema import Schema


@dataclass(frozen=True)
class Change:
    """What of one kind only the predicted form has, and what only the gold."""

    kind: str
    given: list[str]
    wanted: list[str]

    def __str__(self) -> str:
        given, wanted = ", ".join(self.given), ", ".join(self.wanted)
        if given and wanted:
            return f"{self.kind}: {given} in place of {wanted}"
        if given or wanted:
            return (
                f"{self.kind}: {given} is extra" if given else f"{self.kind}: {wanted} is missing"
            )
        return f"{self.kind}: the same parts, in other places or directions"


def _parts(form: Form, schema: Schema) -> dict[str, list[tuple[str, str]]]:
    """By kind: what each is compared by, and how it is written."""
    values = [forms.literal_token(value) for value in forms.literals_of(form)]
    for part in forms.walk(form):
        if isinstance(part, forms.During | forms.DateTest | forms.First):
            values.append(str(part.count) if isinstance(part, forms.First) else part.when)
    return {
        "entity": [(name, name) for name in forms.entities_of(form)],
        "relation": [(undirected(step.id, schema), step.id) for step in forms.relations_of(form)],
        "class": [(name, name) for name in forms.classes_of(schema.with_answer_class(form))],
        "function": [(name, name) for name in forms.functions_of(form)],
        "value": [(value, value) for value in values],
    }


def _only_in(own: list[tuple[str, str]], other: list[tuple[str, str]]) -> list[str]:
    surplus = Counter(key for key, _ in own) - Counter(key for key, _ in other)
    return [dict(own)[key] for key in surplus.elements()]


def difference(
    predicted: Form, gold: Form, schema: Schema, shown: Mapping[str, str]
) -> list[Change]:
    """Empty if they match. `shown` gives some ids the text to show in their place."""
    if exact_match(predicted, gold, schema):
        return []
    given, wanted, changes = _parts(predicted, schema), _parts(gold, schema), []
    for kind in given:
        sides = _only_in(given[kind], wanted[kind]), _only_in(wanted[kind], given[kind])
        if any(sides):
            changes.append(Change(kind, *([shown.get(x, x) for x in side] for side in sides)))
    return changes or [Change("arrangement", [], [])]

"""Finds where a form joins two sets that can have no member in common."""

from kbqa import forms
from kbqa.forms import Chain, Form, Relation
from kbqa.interfaces import Environment, Uses
from kbqa.schema import local_name
from kbqa_plugins.common.schemas.outline import ANYTHING, Outline

_VALUES = "values"

# The classes that a set's members may have. Empty if nothing is known.
Kinds = frozenset[str]


class Mismatch(Exception):
    pass


class ClassCheck:
    _outline = Uses(Outline)

    def __init__(self, env: Environment) -> None:
        self.env = env

    def problem(self, form: Form) -> str:
        try:
            self._members(form, Kinds())
        except Mismatch as error:
            return str(error)
        return ""

    def _ends(self, step: Relation) -> tuple[Kinds, Kinds]:
        steps = self._outline.steps(step)
        starts, ends = (
            Kinds(name or _VALUES for name in names)
            for names in ([s.start for s in steps], [s.end for s in steps])
        )
        return _known(starts), _known(ends)

    def _meet(self, first: Kinds, second: Kinds) -> bool:
        pairs = ((a, b) for a in first for b in second)
        return not (first and second) or any(self._outline.meet(a, b) for a, b in pairs)

    def _along(self, kinds: Kinds, chain: Chain) -> Kinds:
        for step in chain:
            starts, ends = self._ends(step)
            if not self._meet(kinds, starts):
                sides = (ends, starts) if step.reverse else (starts, ends)
                raise Mismatch(
                    f"{local_name(step.id)} leads from {_said(sides[0])} to {_said(sides[1])}, "
                    f"but its {'object' if step.reverse else 'subject'} here is {_said(kinds)}"
                )
            kinds = ends
        return kinds

    def _members(self, form: Form, it: Kinds) -> Kinds:
        if isinstance(form, forms.Class):
            return Kinds([form.id])
        if isinstance(form, forms.Entity):
            return _known(self._outline.facts_about(form.id)[0])
        if isinstance(form, forms.Literal | forms.It):
            return it if isinstance(form, forms.It) else Kinds([_VALUES])
        outside = [name for name in form.child_fields if name not in form.measure_fields]
        first, *rest = [self._members(child, it) for child in form.held(outside)] or [Kinds()]
        for measure in form.held(form.measure_fields):
            self._members(measure, first)
        if isinstance(form, forms.Join):
            return self._along(first, (form.relation.flipped(),))
        if isinstance(form, forms.Comparison | forms.Versus | forms.TextTest | forms.DateTest):
            self._along(Kinds(), form.chain)
            return self._ends(form.chain[0])[0]
        if isinstance(form, forms.Or):
            return first | rest[0] if first and rest[0] else Kinds()
        if isinstance(form, forms.And | forms.Minus) and not self._meet(first, rest[0]):
            raise Mismatch(f"nothing is both {_said(first)} and {_said(rest[0])}")
        self._along(first, tuple(form.steps()))
        if isinstance(form, forms.Count | forms.Aggregate):
            return Kinds([_VALUES])
        return first or (rest[0] if isinstance(form, forms.And) else first)


def _known(kinds: Kinds) -> Kinds:
    return Kinds() if any(name.startswith(ANYTHING) for name in kinds) else kinds


def _said(kinds: Kinds) -> str:
    return " or ".join(sorted(map(local_name, kinds))[:4]) or "anything"

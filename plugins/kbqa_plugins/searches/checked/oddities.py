"""Signs that a form is one that nobody would mean, or that its operators go against the wording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbqa import forms
from kbqa.forms import Form
from kbqa.values import Context
from kbqa_plugins.common.english.cues import cued_functions, is_age
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.common.schemas.outline import Item, Outline

_UPWARD = frozenset({"gt", "ge", "AFTER", "ARGMAX", "MAX", "DESC"})
_DOWNWARD = frozenset({"lt", "le", "BEFORE", "ARGMIN", "MIN", "ASC"})
_OF_A_BOUND = frozenset({"gt", "ge", "lt", "le", "AFTER", "BEFORE"})
_BY_LETTER = re.compile(r"\b(?:alphabetic|lexicograph)")
_EXTREMES = frozenset({"ARGMAX", "ARGMIN"})


@dataclass(frozen=True)
class Oddities:
    idle_part: bool
    """Such as "X or X", or one column twice."""
    names_its_answer: bool
    misplaced_string: bool
    """A string is sought in a relation that lacks it, though another has it."""
    misuses_a_number: bool
    """The form seeks letters in a number, or counts one thing's values of a numeric relation."""
    against_the_cue: bool
    ranks_one_thing: bool
    """The form takes the greatest of a set with at most one member, such as Acme's head office."""


def _is_idle(part: Form) -> bool:
    if isinstance(part, forms.Or):
        sides = (part.left, part.right)
        return part.left == part.right or sum(isinstance(s, forms.Class) for s in sides) == 1
    if isinstance(part, forms.Minus):
        return part.right in forms.conjuncts(part.left)
    if isinstance(part, forms.And):
        listed = forms.conjuncts(part)
        return sum(isinstance(each, forms.Entity) for each in listed) > 1
    if isinstance(part, forms.Table | forms.Row):
        columns = part.measures if isinstance(part, forms.Table) else part.scalars
        return len(set(columns)) < len(columns)
    return False


def _names_its_answer(form: Form) -> bool:
    """Whether it lists, counts or ranks the one thing that is named, or gives its value back."""
    if isinstance(form, forms.Join) and form.relation.reverse:
        tests = (each for each in forms.conjuncts(form.operand) if isinstance(each, forms.Join))
        return any(
            test.relation == form.relation.flipped() and isinstance(test.operand, forms.Literal)
            for test in tests
        )
    ranked = [
        p.operand for p in forms.walk(form) if isinstance(p, forms.Superlative | forms.Extremes)
    ]
    sets = [form.operand if isinstance(form, forms.Count) else form, *ranked]
    return any(
        isinstance(each, forms.Entity) for listed in sets for each in forms.conjuncts(listed)
    )


class OddityFinder:
    """Finds the oddities of the forms that were proposed for one question."""

    def __init__(self, context: Context, outline: Outline, index: ValueIndex) -> None:
        self._outline, self._index, self._text = outline, index, context.question.text
        self._numbers = [x.span for x in context.links.literals if x.span and x.value.datatype]

    def _item(self, chain: forms.Chain | None) -> Item | None:
        steps = self._outline.steps(chain[-1]) if chain else []
        return steps[0].item if steps else None

    def _directed(self, form: Form) -> Iterator[tuple[str, Item | None]]:
        """Each operator that points up or down, and the relation whose values it takes."""
        for part in forms.walk(form):
            if isinstance(part, forms.Having):
                yield part.test, None
            elif isinstance(part, forms.Extremes):
                yield part.operator, self._item(forms.path_of(part.measure))
            elif isinstance(part, forms.First):
                yield part.operand.operator, self._item(forms.path_of(part.operand.measure))
            elif isinstance(
                part,
                forms.Comparison
                | forms.Versus
                | forms.DateTest
                | forms.Superlative
                | forms.Aggregate,
            ):
                yield part.operator, self._item(part.chain)

    def _goes_against(self, operator: str, item: Item | None) -> bool:
        of_ages = item is not None and is_age(item.label)
        cued = cued_functions(self._text, self._numbers, of_ages=of_ages)
        cued &= _OF_A_BOUND if operator in _OF_A_BOUND else _EXTREMES
        return bool(cued) and cued.isdisjoint(_UPWARD if operator in _UPWARD else _DOWNWARD)

    def _ignores_the_alphabet(self, part: Form) -> bool:
        item = self._item(forms.path_of(part.measure)) if isinstance(part, forms.Ordered) else None
        return bool(item and item.kind in ("number", "date") and _BY_LETTER.search(self._text))

    def _is_misplaced(self, part: Form) -> bool:
        if not (isinstance(part, forms.Join) and isinstance(value := part.operand, forms.Literal)):
            return False
        entries = [] if value.datatype else self._index.with_key(name_key(value.text))
        is_naming = part.relation in self._outline.naming
        return bool(entries) and not any(
            entry.target == part.relation.id or (is_naming and entry.is_name) for entry in entries
        )

    def _misuses_a_number(self, part: Form) -> bool:
        if isinstance(part, forms.TextTest) and not part.value.text[:1].isdigit():
            item = self._item(part.chain)
            return item is not None and item.kind in ("number", "date")
        if isinstance(part, forms.Count) and isinstance(values := part.operand, forms.Join):
            item = self._item((values.relation.flipped(),))
            is_of_one = isinstance(values.operand, forms.Entity | forms.It)
            return item is not None and item.kind == "number" and is_of_one
        return False

    def _is_one_thing(self, form: Form) -> bool:
        if not isinstance(form, forms.Join):
            return isinstance(form, forms.Entity)
        steps = self._outline.steps(form.relation.flipped())
        is_of_one = any(map(self._is_one_thing, forms.conjuncts(form.operand)))
        return is_of_one and bool(steps) and not any(map(self._outline.fans_out, steps))

    def _ranks_one_thing(self, part: Form) -> bool:
        is_ranked = isinstance(part, forms.Superlative | forms.Extremes | forms.Ordered)
        return is_ranked and any(map(self._is_one_thing, forms.conjuncts(part.children()[0])))

    def oddities(self, form: Form) -> Oddities:
        parts = list(forms.walk(form))
        directed = [pair for pair in self._directed(form) if pair[0] in _UPWARD | _DOWNWARD]
        return Oddities(
            idle_part=any(map(_is_idle, parts)),
            names_its_answer=_names_its_answer(form),
            misplaced_string=any(map(self._is_misplaced, parts)),
            misuses_a_number=any(map(self._misuses_a_number, parts)),
            against_the_cue=any(self._goes_against(*pair) for pair in directed)
            or any(map(self._ignores_the_alphabet, parts)),
            ranks_one_thing=any(map(self._ranks_one_thing, parts)),
        )

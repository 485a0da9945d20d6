"""The classes, relations and values of a form, and what the form does with each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kbqa import forms
from kbqa.forms import Form, Literal, Relation
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline, Step

_TESTS_OF_A_PATH = (
    forms.Comparison | forms.Versus | forms.TextTest | forms.DateTest | forms.PeriodTest
)
_OF_NUMBERS = ("ADD", "SUB", "MUL", "DIV", "PERCENT")
AT_ANY_DEPTH, COMPARED = "PLUS", "ITS"
OF_EACH = "EACH"
"""Among the operators, for an aggregate that takes one figure from each member."""


class Test(NamedTuple):
    """A relation's values, or with no `item` names or a count, set against a written value."""

    item: Item | None
    operator: str
    value: Literal


@dataclass
class Parts:
    items: list[Item] = field(default_factory=list)
    """Relations, and the classes that are stated or implied."""
    shown: list[Item] = field(default_factory=list)
    """What the result lists, counts or adds up."""
    operands: list[tuple[str, Item]] = field(default_factory=list)
    """Each operator that counts, adds up, ranks or compares, with what it is of."""
    tests: list[Test] = field(default_factory=list)
    operators: list[str] = field(default_factory=list)
    calculations: list[tuple[str, list[Item]]] = field(default_factory=list)
    """Each with the columns that it takes."""

    @property
    def counted(self) -> list[Item]:
        return [item for operator, item in self.operands if operator == "COUNT"]

    @property
    def ranked(self) -> list[Item]:
        """Those by which it orders things, or compares them with other things."""
        return [item for name, item in self.operands if name not in ("COUNT", "SUM", "AVG")]

    @property
    def tested(self) -> list[Item]:
        return [test.item for test in self.tests if test.item]

    @property
    def active(self) -> list[Item]:
        """Those that choose or order things, and are not merely shown."""
        return [*self.ranked, *self.tested]


class _Reader:
    def __init__(self, outline: Outline, stated: set[str]) -> None:
        self._outline, self._stated = outline, stated

    def steps(self, relation: Relation) -> list[Step]:
        """Of a relation that several classes use, the uses by the form's classes."""
        steps, by_fit = self._outline.steps(relation), defaultdict(list)
        for step in steps:
            by_fit[(step.start in self._stated) + (step.end in self._stated)].append(step)
        return by_fit[max(by_fit)] if steps else []

    def item(self, relation: Relation) -> Item | None:
        return next((step.item for step in self.steps(relation)), None)

    def classes(self, names: list[str]) -> list[Item]:
        known = self._outline.classes
        return [known[name] for name in names if name in known and name != ANYTHING]

    def reached(self, relation: Relation) -> list[Item]:
        steps = self.steps(relation)
        return [*(step.item for step in steps[:1]), *self.classes([step.end for step in steps])]

    def members(self, form: Form, it: list[Item]) -> list[Item]:
        """The items that could name the members of a set."""
        if isinstance(form, forms.It):
            return it
        if isinstance(form, forms.Class):
            return self.classes([form.id])
        if isinstance(form, forms.Entity):
            return self.classes(sorted(self._outline.facts_about(form.id)[0]))
        if isinstance(form, forms.Join):
            if not (reached := self.reached(form.relation.flipped())):
                return self.members(form.operand, it)  # their names
            is_own = form.relation.reverse or bool(reached[0].back)
            return reached if is_own else reached[1:]
        if isinstance(form, forms.And | forms.Or):
            return [*self.members(form.left, it), *self.members(form.right, it)]
        if isinstance(form, forms.Aggregate):
            return self.reached(form.chain[-1])
        if isinstance(form, forms.Summary | forms.Table | forms.Group):
            rows, measures = self._rows(form.operand, it), form.held(form.measure_fields)
            return [item for measure in measures for item in self.members(measure, rows)]
        if isinstance(form, forms.Row | forms.Calculation):
            return [item for figure in form.children() for item in self.members(figure, it)]
        if isinstance(form, forms.Per):
            return self.members(form.operand, it)
        if isinstance(form, _TESTS_OF_A_PATH):
            return self.classes([step.start for step in self.steps(form.chain[0])])
        is_set = not isinstance(form, forms.Ask | Literal)
        return self.members(form.children()[0], it) if is_set else []

    def _rows(self, source: Form, it: list[Item]) -> list[Item]:
        """What IT stands for in a measure of the source's members."""
        group = forms.group_of(source)
        return self.members(group.operand if group else source, it)

    def operand(self, part: Form, grouped: list[Item]) -> list[Item]:
        """What an operator counts, adds up, ranks by or compares. `grouped` are a GROUP's rows."""
        if isinstance(part, forms.Count):
            return self.members(part.operand, grouped)
        if isinstance(part, forms.Compared):
            return [item for m in part.held(part.measure_fields) for item in self.members(m, [])]
        if isinstance(part, forms.Superlative | forms.Versus | forms.Aggregate):
            return self.reached(part.chain[-1])
        if isinstance(part, forms.Extremes | forms.Ordered | forms.Summary):
            return self.members(part.measure, self._rows(part.operand, []))
        return []

    def tests(self, part: Form) -> Iterator[Test]:
        if isinstance(part, forms.Join) and isinstance(part.operand, Literal):
            yield Test(self.item(part.relation), "eq", part.operand)
        elif isinstance(part, forms.Comparison | forms.TextTest):
            yield Test(self.item(part.chain[-1]), part.operator, part.value)
        elif isinstance(part, forms.DateTest):
            yield Test(self.item(part.chain[-1]), part.operator, Literal(part.when))
        elif isinstance(part, forms.Having) and isinstance(part.bound, Literal):
            measure = part.measure
            chain = (
                measure.chain if isinstance(measure, forms.Aggregate) else forms.path_of(measure)
            )
            yield Test(self.item(chain[-1]) if chain else None, part.test, part.bound)
        elif isinstance(part, forms.First):
            yield Test(None, "FIRST", Literal(str(part.count)))
        elif isinstance(part, forms.Nth):
            yield Test(None, "NTH", Literal(str(part.place)))
        elif isinstance(part, forms.Calculation) and part.operator in _OF_NUMBERS:
            numbers = (each for each in part.operands if isinstance(each, Literal))
            yield from (Test(None, part.operator, number) for number in numbers)


def classes_of_members(form: Form, outline: Outline) -> list[Item]:
    found = _Reader(outline, set(forms.classes_of(form))).members(form, [])
    return [item for item in found if item.kind == "class"]


def stated_classes(form: Form, outline: Outline) -> set[str]:
    """The ids of `classes_of_members`, with the data's own class for a set that is a term."""
    return {outline.stated_class(item.id) for item in classes_of_members(form, outline)}


def _named_classes(form: Form, outline: Outline) -> list[str]:
    of_things = (c for entity in forms.entities_of(form) for c in outline.facts_about(entity)[0])
    return [*forms.classes_of(form), *of_things]


def with_values(form: Form, values: Mapping[Test, Literal], outline: Outline) -> Form:
    """The form with other values in some of its tests."""
    reader = _Reader(outline, set(_named_classes(form, outline)))

    def changed(part: Form) -> Form:
        for value in (values[test] for test in reader.tests(part) if test in values):
            if isinstance(part, forms.Join):
                return replace(part, operand=value)
            if isinstance(part, forms.Comparison):
                return replace(part, value=value)
            if isinstance(part, forms.Having):
                return replace(part, bound=value)
        return part

    return forms.transform(form, changed)


def _is_a_scalar(form: Form) -> bool:
    return isinstance(form, forms.Count | forms.Aggregate | forms.Summary)


def parts_of(form: Form, outline: Outline) -> Parts:
    stated = _named_classes(form, outline)
    reader = _Reader(outline, set(stated))
    steps = [step for relation in forms.relations_of(form) for step in reader.steps(relation)]
    classes = [*stated, *(end for step in steps for end in (step.start, step.end))]
    classes += [above for name in classes if name for above in sorted(outline.above(name))]
    found = Parts(shown=reader.members(form, []), operators=forms.functions_of(form))
    found.items = list(dict.fromkeys([*reader.classes(classes), *(step.item for step in steps)]))
    groups = (part for part in forms.walk(form) if isinstance(part, forms.Group))
    grouped = [item for group in groups for item in reader.members(group.operand, [])]
    found.operators += [AT_ANY_DEPTH] * any(step.repeats for step in steps)
    for part in forms.walk(form):
        found.tests += (test for test in reader.tests(part) if test not in found.tests)
        if isinstance(part, forms.Having | forms.Compared):
            found.operators += [part.test, *[COMPARED] * isinstance(part, forms.Compared)]
        if isinstance(part, forms.Summary) and any(map(_is_a_scalar, forms.walk(part.measure))):
            found.operators.append(OF_EACH)
        if isinstance(part, forms.Calculation | forms.Compared):
            taken = reader.operand(part, []) or reader.members(part, [])
            name = part.test if isinstance(part, forms.Compared) else part.operator
            found.calculations.append((name, [item for item in taken if item.is_column]))
        found.operands += ((part.function or "", item) for item in reader.operand(part, grouped))
    return found

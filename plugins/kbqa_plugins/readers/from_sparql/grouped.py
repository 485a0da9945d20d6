"""A GROUP BY with several keys or a computed one, as a GROUP of one variable's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa_plugins.readers.from_sparql.aggregates import Call, Grouping
from kbqa_plugins.readers.from_sparql.measures import calculation, first_that_works, things_first
from kbqa_plugins.readers.from_sparql.patterns import (
    MIRRORED,
    Atom,
    Compared,
    Member,
    Operand,
    Pattern,
    Sign,
    Tested,
    Variable,
    constants,
)
from kbqa_plugins.readers.from_sparql.results import Selection, placed
from kbqa_plugins.readers.from_sparql.sets import SetBuilder, measuring_up


@dataclass(frozen=True)
class GroupedSelection:
    sets: SetBuilder
    pattern: Pattern
    keys: Sequence[Variable]
    calls: Mapping[Call, Variable]
    having: Sequence[Atom]
    shown: Sequence[Variable]
    order: Sequence[tuple[Variable, bool]]
    limit: int | None
    offset: int

    def form(self) -> Form:
        roots = [v for v in things_first(self.pattern.atoms) if v in self.pattern.certain]
        return first_that_works(self._of_members, roots)

    def _of_members(self, root: Variable) -> Form:
        by_key = Selection(self.sets, self.pattern, self.keys, distinct=True)
        keys = tuple(by_key.column(root, key) for key in self.keys)
        aggregates = Grouping(self.sets, self.pattern, self.keys, root, is_pooled=True)
        known = {name: aggregates.scalar(call) for call, name in self.calls.items()}
        known |= dict(zip(self.keys, keys, strict=True)) | constants(self.having)

        def measure(operand: Operand) -> Form:
            if isinstance(operand, Variable) and operand in known:
                return known[operand]
            return calculation(operand, known.__getitem__)

        try:
            columns = tuple(map(measure, self.shown))
            tests = [(measure(a), sign, measure(b)) for a, sign, b in self._tests()]
            order = [(measure(key), descending) for key, descending in self.order]
        except KeyError:
            raise FormError("it uses a value that is neither a key nor an aggregate") from None
        starts_with_keys = columns[: len(keys)] == keys
        values = columns[len(keys) :] if starts_with_keys else ()
        found: Form = forms.Group(self.sets.members(root, self.pattern.atoms), keys, values)
        for left, sign, right in tests:
            is_turned = not forms.is_open(left)
            test = (MIRRORED[sign], right, left) if is_turned else (sign, left, right)
            found = measuring_up(found, *test)
        # A table is sorted by its cells anyway.
        if self.limit or order != [(column, False) for column in columns[: len(order)]]:
            if len(order) != 1:
                problem = "orders by more than one key" if order else "has a LIMIT and no ORDER BY"
                raise FormError(f"it {problem}")
            if self.order[0][0].is_thing:
                raise FormError(f"it orders by {self.order[0][0]}, which is a thing and no value")
            found = placed(found, *order[0], self.limit, self.offset)
        return found if starts_with_keys else forms.Table(found, columns)

    def _tests(self) -> list[tuple[Operand, Sign, Operand]]:
        tests: list[tuple[Operand, Sign, Operand]] = []
        bounds = {atom.other for atom in self.having if isinstance(atom, Compared)}
        for atom in self.having:
            if isinstance(atom, Tested):
                tests.append((atom.left, atom.sign, atom.right))
            elif isinstance(atom, Compared) and atom.sign != "ne":
                tests.append((atom.variable, atom.sign, atom.other))
            elif not (isinstance(atom, Member) and atom.variable in bounds - {*self.keys}):
                raise FormError("its HAVING asks more of groups than comparisons that all hold")
        return tests

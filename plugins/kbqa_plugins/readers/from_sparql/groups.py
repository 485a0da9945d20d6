"""Reads what stands between braces as a pattern."""

from collections.abc import Callable, Iterable
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa_plugins.readers.from_sparql.expressions import FormulaReader, as_stored, computes, refusal
from kbqa_plugins.readers.from_sparql.filters import FilterReader, either
from kbqa_plugins.readers.from_sparql.measures import with_tests_placed
from kbqa_plugins.readers.from_sparql.parsing import IDS, TYPE_PREDICATES, bare, constant, kind
from kbqa_plugins.readers.from_sparql.paths import (
    only_relation,
    path_pattern,
    refuse_formulas,
    union_of,
)
from kbqa_plugins.readers.from_sparql.patterns import (
    Absent,
    Atom,
    Formula,
    Maybe,
    Member,
    Operand,
    Pattern,
    Variable,
    variables,
)
from kbqa_plugins.readers.from_sparql.sets import any_of


class GroupReader:
    """Reads one SELECT, MINUS or EXISTS. An EXISTS is `given` the variables around it."""

    def __init__(
        self,
        subquery: Callable[[Any, "GroupReader"], Pattern],
        names: dict[Any, Variable],
        given: Iterable[Variable] = (),
    ) -> None:
        self.names = names
        self._subquery = subquery
        self._given = set(given)

    def variable(self, name: Any) -> Variable:
        shown = str(name) if type(name).__name__ == "Variable" else ""
        return self.names.setdefault(name, Variable(shown))

    def bound(self, term: Any, certain: set[Variable]) -> Variable:
        if kind(term) != "Variable":
            raise refusal(term)
        if self.variable(term) not in certain:
            raise FormError(f"it uses ?{term} where that may be unbound")
        return self.variable(term)

    def alias(self, name: Any, variable: Variable) -> None:
        if self.names.setdefault(name, variable) is not variable:
            raise FormError(f"it gives ?{name} a value in two ways")

    def define(self, name: Any, value: Operand) -> Variable:
        """Gives a name to what an expression computes."""
        if isinstance(value, Variable):
            self.alias(name, value)
            return value
        variable = self.variable(name)
        if variable.formula or variable.sources or variable.is_thing:
            raise FormError(f"it gives ?{name} a value in two ways")
        if not isinstance(value, Formula):
            raise FormError(f"it gives ?{name} a constant value where no operator says that")
        variable.formula, variable.is_quantity = value, True
        return variable

    def formulas(self, bound: set[Variable]) -> FormulaReader:
        """A variable that is unbound gives a formula no value, as a missing operand does."""
        return FormulaReader(lambda term: self.bound(term, bound))

    def filters(self, certain: set[Variable], uncertain: set[Variable]) -> FilterReader:
        return FilterReader(
            lambda term: self.bound(term, certain),
            lambda inner: self._inner(inner, certain, uncertain, given=certain).atoms,
            self.formulas(certain | uncertain),
        )

    def group(self, group: Any, left: Pattern | None = None) -> Pattern:
        """The FILTERs of an OPTIONAL see the pattern to its `left`."""
        if kind(group) == "SubSelect":
            return self._subquery(group, self)
        pattern, tests = Pattern(), []
        for part in group.part or ():
            if kind(part) == "Filter":
                tests += _conjuncts(part.expr)
            else:
                self._add(part, pattern)
        tests = [test for test in tests if not _settles_optional(test, self, pattern)]
        certain = pattern.certain | self._given | (left.certain if left else set())
        uncertain = pattern.uncertain | (left.uncertain if left else set())
        filters = self.filters(certain, uncertain)
        read = [atom for test in tests for atom in filters.atoms(test)]
        pattern.atoms += with_tests_placed(read, pattern.atoms)
        for variable in (each for each in variables(pattern.atoms) if each.formula):
            raise FormError(f"it computes {variable}, and then uses it as a stored value")
        return pattern

    def _inner(
        self, group: Any, certain: set[Variable], uncertain: set[Variable], given: set[Variable]
    ) -> Pattern:
        """Of an EXISTS or a MINUS, whose new variables are its own."""
        seen = {name: v for name, v in self.names.items() if v in certain or v in uncertain}
        inner = GroupReader(self._subquery, seen, given).group(group)
        if not uncertain.isdisjoint(variables(inner.atoms)) or certain & inner.uncertain:
            raise FormError("its EXISTS or MINUS uses a variable that may be unbound")
        return inner

    def _add(self, part: Any, pattern: Pattern) -> None:
        match kind(part):
            case "TriplesBlock":
                terms = [term for row in part.triples for term in row]
                for start in range(0, len(terms), 3):
                    pattern.join(self._triple(*terms[start : start + 3]))
            case "GroupOrUnionGraphPattern":
                pattern.join(union_of([self.group(branch) for branch in part.graph]))
            case "InlineData":
                pattern.join(self.values(part))
            case "OptionalGraphPattern":
                inner = self.group(part.graph, pattern)
                new = (inner.certain | inner.uncertain) - pattern.certain
                refuse_formulas(new, "an OPTIONAL")
                maybe = Maybe(inner.atoms, inner.certain - pattern.certain)
                pattern.join(Pattern([maybe], set(), new, inner.varying, inner.repeats))
            case "MinusGraphPattern":
                inner = self._inner(part.graph, pattern.certain, pattern.uncertain, given=set())
                if not inner.certain & pattern.certain or self._given - pattern.certain:
                    raise FormError("its MINUS shares no variable with what comes before it")
                pattern.atoms.append(Absent(inner.atoms))
            case "Bind":
                self._bind(part.var, part.expr, pattern)
            case other:
                raise FormError(f"it uses {other.removesuffix('GraphPattern').upper()}")

    def _bind(self, name: Any, term: Any, pattern: Pattern) -> None:
        if computes(term):
            formulas = self.formulas(pattern.certain | pattern.uncertain)
            pattern.certain.add(self.define(name, formulas.operand(term)))
        elif kind(term := as_stored(term)) in ("URIRef", "Literal"):
            variable = self.variable(name)
            pattern.join(Pattern([Member(variable, constant(term))], {variable}))
        else:
            self.alias(name, self.bound(term, pattern.certain))

    def values(self, block: Any) -> Pattern:
        names = [self.variable(name) for name in block.var or ()]
        rows = [list(row) if isinstance(row, list) else [row] for row in block.value or ()]
        cells = [cell for row in rows for cell in row]
        if not cells or any(kind(cell) == "str" for cell in cells):
            raise FormError("its VALUES is empty or has UNDEF")
        if any(len(row) != len(names) for row in rows):
            raise FormError("a row of its VALUES has the wrong length")
        listed = list(dict.fromkeys(tuple(map(constant, row)) for row in rows))
        atoms: list[Atom] = [Member(names[0], any_of(row[0] for row in listed))]
        if len(names) > 1:
            atoms = either([list(map(Member, names, row)) for row in listed])
        return Pattern(atoms, set(names), set(), set(names), len(listed) < len(rows))

    def _triple(self, subject: Any, path: Any, other: Any) -> Pattern:
        pattern = Pattern()

        def end(term: Any) -> Variable:
            if kind(term) == "Variable":
                return self.variable(term)
            pattern.atoms.append(Member(variable := Variable(), constant(term)))
            return variable

        start, relation = end(subject), only_relation(path)
        if relation in TYPE_PREDICATES and kind(other) == "URIRef":
            start.is_thing = True
            member = Member(start, forms.Class(IDS.id(str(other))))
            pattern.join(Pattern([member], {start}, set(), {start}))
        else:
            pattern.join(path_pattern(start, path, end(other)))
        return pattern


def _conjuncts(test: Any) -> list[Any]:
    test = bare(test)
    if kind(test) != "ConditionalAndExpression":
        return [test]
    return [conjunct for side in (test.expr, *test.other) for conjunct in _conjuncts(side)]


def _settles_optional(test: Any, reader: GroupReader, pattern: Pattern) -> bool:
    """`BOUND` makes an OPTIONAL required, and `!BOUND` makes it a NOT EXISTS."""
    is_negated = kind(test) == "UnaryNot"
    test = bare(test.expr) if is_negated else test
    if kind(test) != "Builtin_BOUND":
        return False
    variable = reader.variable(bare(test.arg))
    for place, atom in enumerate(pattern.atoms):
        if isinstance(atom, Maybe) and variable in atom.binds:
            pattern.atoms[place : place + 1] = [Absent(atom.atoms)] if is_negated else atom.atoms
            if is_negated:
                pattern.varying -= atom.binds
            else:
                pattern.uncertain -= atom.binds
                pattern.certain |= atom.binds
            return True
    return not is_negated and variable in pattern.certain

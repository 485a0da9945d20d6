"""Patterns that bind the operands of a calculation, and then its result."""

from abc import ABC

from kbqa import algebra
from kbqa.algebra import Calculate, Query, Type, is_open, type_of, value_in
from kbqa.rdf.sparql.aggregates import Aggregates
from kbqa.rdf.sparql.formulas import Call, Formula, Formulas, Operand, Variable, is_plain
from kbqa.rdf.sparql.measures import Scope
from kbqa.rdf.sparql.subqueries import Stages, filters, group, subquery


class Calculations(Aggregates, ABC):
    def _calculated(self, query: Calculate, node: str, scope: Scope) -> list[str]:
        stages, call = self._operands(query, scope)
        assert isinstance(call, Call)
        formula = Formulas(stages).result(call)
        return self._bound_to(formula, stages, node, scope.keys(query), is_plain(call))

    def _bound_to(
        self, formula: Formula, stages: Stages, node: str, keys: list[str], is_short: bool
    ) -> list[str]:
        lines = [*stages.lines, *filters(formula.tests)]
        if is_short:
            return [*lines, f"BIND({formula.text} AS {node})"]
        return subquery(["DISTINCT", *keys, f"({formula.text} AS {node})"], lines)

    def _operands(self, query: Query, scope: Scope) -> tuple[Stages, Operand]:
        """A row for each combination of their values, and the calculation in their variables."""
        required: list[str] = []
        optional: list[str] = []
        columns, binds_member = scope.keys(query), False

        def operand(part: Query) -> Operand:
            nonlocal binds_member
            if literal := value_in(part):
                return literal
            if isinstance(part, Calculate):
                each = fallback if part.function == "ELSE" else operand
                return Call(part.function, tuple(map(each, part.operands)))
            if isinstance(part, algebra.Member) and not scope.is_group:
                return Variable(self._value(scope.member, scope.type))
            value = self._value(self._node(part), type_of(part, scope.type))
            required.extend(self._members(part, value.name, scope))
            columns.append(value.name)
            binds_member |= is_open(part)
            return Variable(value)

        def fallback(part: Query) -> Operand:
            if literal := value_in(part):
                return literal
            lines, name = self._numbers_of(part, scope)
            optional.extend(group("OPTIONAL", lines))
            columns.append(name)
            return Variable(self._value(name, Type("computed")), may_be_unbound=True)

        call = operand(query)
        domain = self._domain(scope, scope.member) if is_open(query) and not binds_member else []
        if optional and not (domain or required):
            # Virtuoso gives no row for an OPTIONAL that has nothing before it.
            domain = [f"{{ SELECT (1 AS {self._variable('one')}) WHERE {{ }} }}"]
        return Stages([*domain, *required, *optional], columns, self._variable), call

    def _numbers_of(self, query: Query, scope: Scope) -> tuple[list[str], str]:
        stages, operand = self._operands(query, scope)
        formula = Formulas(stages).number(operand)
        if not formula.tests and formula.text in set(stages.columns) - {scope.member}:
            return stages.lines, formula.text
        name = self._variable("number")
        return self._bound_to(formula, stages, name, scope.keys(query), is_plain(operand)), name

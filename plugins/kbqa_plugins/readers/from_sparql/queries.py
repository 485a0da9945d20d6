"""Reads the clauses of a query: its columns, groups, order and limit."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Form, Literal
from kbqa.forms.literals import as_number
from kbqa_plugins.readers.from_sparql.aggregates import Call, Grouping
from kbqa_plugins.readers.from_sparql.expressions import (
    FormulaReader,
    as_stored,
    computes,
    is_cut_to_day,
    refusal,
    written,
)
from kbqa_plugins.readers.from_sparql.filters import FilterReader
from kbqa_plugins.readers.from_sparql.grouped import GroupedSelection
from kbqa_plugins.readers.from_sparql.groups import GroupReader
from kbqa_plugins.readers.from_sparql.measures import first_that_works, with_tests_placed
from kbqa_plugins.readers.from_sparql.parsing import bare, descendants, kind
from kbqa_plugins.readers.from_sparql.patterns import (
    Atom,
    Formula,
    Measured,
    Member,
    Operand,
    Pattern,
    Variable,
)
from kbqa_plugins.readers.from_sparql.results import Selection, one_row
from kbqa_plugins.readers.from_sparql.sets import SetBuilder

_OPERATORS = {f"Aggregate_{name}": name.upper() for name in ("Count", "Sum", "Avg", "Min", "Max")}


class QueryReader:
    """A SELECT, an ASK or a subquery. It shares the variables in `names` with the one around it."""

    def __init__(self, tree: Any, sets: SetBuilder, names: dict[Any, Variable]) -> None:
        self.tree, self._sets = tree, sets
        self.subqueries: list[QueryReader] = []
        self._reader = GroupReader(self._subquery, names)
        self.where = self._reader.group(tree.where)
        self.calls: dict[Call, Variable] = {}
        clauses = descendants([tree.projection, tree.having, tree.orderby])
        self._is_grouped = bool(tree.groupby or tree.having) or any(
            isinstance(part, dict) and kind(part).startswith("Aggregate_") for part in clauses
        )
        if tree.valuesClause:
            if self._is_grouped:
                raise FormError("it has VALUES after its groups")
            self.where.join(self._reader.values(tree.valuesClause))
        self._keys = self._group_keys()
        # What the clauses outside the braces see: of groups, only the keys and the aggregates.
        self._seen = self.where
        if self._is_grouped:
            self._seen = Pattern(certain=set(self._keys), varying=set(self._keys))
        self.shown = self._projection() if kind(tree) != "AskQuery" else []
        self.limit, self._offset = self._read_limit()
        self.order = [self._order_key(key) for key in _conditions(tree.orderby)]
        filters = FilterReader(self._term, _no_exists, FormulaReader(self._operand))
        self._having = [atom for test in _conditions(tree.having) for atom in filters.atoms(test)]
        if tree.having and not self._keys:
            raise FormError("it has a HAVING and no GROUP BY")

    def form(self) -> Form:
        if kind(self.tree) == "AskQuery":
            return forms.Ask(self._sets.witnesses(self._solutions.atoms))
        if not self.shown:
            raise FormError("it selects no variable")
        if not self._keys:
            return one_row(self.shown, self._solutions.atoms) or self._selection().form()
        try:
            return self._selection().form()
        except FormError as error:
            try:
                return self._grouped_selection().form()
            except FormError as other:
                raise (other if self._keys[1:] or self._keys[0].formula else error) from None

    def _grouped_selection(self) -> GroupedSelection:
        if self.limit and self.tree.modifier == "DISTINCT" and set(self._keys) - set(self.shown):
            raise FormError("its LIMIT counts rows, and several groups may have the same one")
        return GroupedSelection(
            self._sets,
            self.where,
            self._keys,
            self.calls,
            self._having,
            self.shown,
            self.order,
            self.limit,
            self._offset,
        )

    @cached_property
    def _scalars(self) -> dict[Variable, Form]:
        whole = Grouping(self._sets, self.where)
        return {name: whole.scalar(call) for call, name in self.calls.items()}

    @cached_property
    def _solutions(self) -> Pattern:
        """The pattern after any grouping."""
        if self._keys:
            if any(key.formula or key not in self.where.certain for key in self._keys):
                raise FormError("a subquery groups by a value that is computed or may be unbound")
            atoms = [*self.where.atoms, *first_that_works(self._measures, self._keys)]
            return replace(self._seen, atoms=[*atoms, *with_tests_placed(self._having, atoms)])
        if self._is_grouped:
            return replace(self._seen, atoms=[Member(*pair) for pair in self._scalars.items()])
        return self.where

    def _group_keys(self) -> list[Variable]:
        keys, bound = [], self.where.certain | self.where.uncertain
        for key in map(bare, _conditions(self.tree.groupby)):
            name, term = (key.var, bare(key.expr)) if kind(key) == "GroupAs" else (None, key)
            if computes(term) or is_cut_to_day(term):
                keys.append(self._computed(self._reader.formulas(bound).operand(term), name))
            # A variable that the pattern never binds splits no group.
            elif kind(term) != "Variable" or term in self._reader.names:
                keys.append(self._reader.bound(term, bound))
                if name is not None:
                    self._reader.alias(name, keys[-1])
        if self.tree.groupby and not keys:
            raise FormError("it groups by a variable that is never bound")
        return list(dict.fromkeys(keys))

    def _computed(self, value: Operand, name: Any = None) -> Variable:
        if name is not None:
            return self._reader.define(name, value)
        if isinstance(value, Formula):
            return Variable("computed", is_quantity=True, formula=value)
        if not isinstance(value, Variable):
            raise FormError("it has a constant where no operator takes one")
        return value

    def _operand(self, term: Any) -> Variable:
        if kind(term) == "Variable":
            return self._reader.bound(term, self._seen.certain | self._seen.uncertain)
        return self._term(term)

    def _term(self, term: Any, name: Any = None) -> Variable:
        """The variable for an expression outside the braces. An aggregate gets one of its own."""
        if computes(term):
            found = self._computed(FormulaReader(self._operand).operand(term), name)
            self._seen.certain.add(found)
            return found
        term = as_stored(term)
        if kind(term) not in _OPERATORS:
            return self._reader.bound(term, self._seen.certain)
        if not (condition := self._counted_if(term)):
            return self._result(self._call(term), name)
        passing = Call("COUNT", None, False, condition)
        if kind(term) == "Aggregate_Sum":
            return self._result(passing, name)
        counts = self._result(passing), self._result(Call("COUNT", None, False))
        self._seen.certain.add(share := self._computed(Formula("DIV", counts), name))
        return share

    def _counted_if(self, term: Any) -> tuple[Atom, ...]:
        """The test of `SUM(IF(test, 1, 0))`, or of such an AVG."""
        choice = as_stored(term.vars)
        if kind(term) not in ("Aggregate_Sum", "Aggregate_Avg") or kind(choice) != "Builtin_IF":
            return ()
        values = [written(value) for value in (choice.arg2, choice.arg3)]
        if (
            term.distinct
            or [isinstance(v, Literal) and as_number(v) for v in values] != [1, 0]
            or not isinstance(values[1], Literal)
        ):
            raise refusal(choice)
        filters = self._reader.filters(self.where.certain, self.where.uncertain)
        return tuple(filters.atoms(choice.arg1))

    def _result(self, call: Call, name: Any = None) -> Variable:
        if call not in self.calls:
            result = Variable(call.operator) if name is None else self._reader.variable(name)
            result.is_quantity = True
            self.calls[call] = result
            self._seen.certain.add(result)
        return self.calls[call]

    def _call(self, term: Any) -> Call:
        operator, given = _OPERATORS[kind(term)], as_stored(term.vars)
        if kind(given) == "str":
            return Call(operator, None, bool(term.distinct))
        bound = self.where.certain | self.where.uncertain
        if computes(given):
            argument = self._computed(self._reader.formulas(bound).operand(given))
            self.where.certain.add(argument)
        else:
            argument = self._reader.bound(given, bound)
        argument.is_quantity |= operator != "COUNT"
        # In `SELECT DISTINCT (COUNT(?x) AS ?n)` the word can only be meant for `?x`.
        is_alone = operator == "COUNT" and not self._keys and len(self.tree.projection or ()) == 1
        is_distinct = term.distinct or (is_alone and self.tree.modifier == "DISTINCT")
        return Call(operator, argument, bool(is_distinct))

    def _projection(self) -> list[Variable]:
        bound = self._seen.certain | self._seen.uncertain
        if not self.tree.projection:
            return [v for v in self._reader.names.values() if v.name and v in bound]
        shown = []
        for column in self.tree.projection:
            term = column.var if column.evar is None else bare(column.expr)
            if kind(term) == "Builtin_STR":
                term = bare(term.arg)
            if kind(term) == "Variable":
                shown.append(self._reader.bound(term, bound | self._seen.certain))
            elif kind(term) in _OPERATORS or computes(term):
                shown.append(self._term(term, column.evar))
            else:
                raise refusal(term)
            if column.evar is not None:
                self._reader.alias(column.evar, shown[-1])
        return shown

    def _read_limit(self) -> tuple[int | None, int]:
        clause = self.tree.limitoffset
        offset = int(clause.offset) if clause and clause.offset is not None else 0
        limit = int(clause.limit) if clause and clause.limit is not None else None
        if limit == 0:
            raise FormError("its LIMIT is 0")
        is_one_row = self._is_grouped and not self._keys
        if offset and (limit != 1 or is_one_row):
            raise FormError("it uses OFFSET for more than the one row at a place")
        return None if is_one_row else limit, offset

    def _order_key(self, key: Any) -> tuple[Variable, bool]:
        term, descending = as_stored(key.expr), key.order == "DESC"
        if kind(term) in ("Builtin_LCASE", "Builtin_UCASE"):
            term = bare(term.arg)
        # SPARQL puts unbound values first, so only DESC has them last, as forms do.
        if kind(term) == "Variable" and descending and self.limit is None:
            return self._reader.bound(term, self._seen.certain | self._seen.uncertain), True
        return self._term(key.expr if computes(term) else term), descending

    def _measures(self, root: Variable) -> list[Atom]:
        groups = Grouping(self._sets, self.where, self._keys, root)
        return [Measured(root, groups.scalar(call), name) for call, name in self.calls.items()]

    def _selection(self) -> Selection:
        distinct = self.tree.modifier == "DISTINCT"
        selection = Selection(self._sets, self._solutions, self.shown, distinct)
        order = list(self.order)
        # Rows that tie come in the order of their text, which for things is SPARQL's.
        if order and self.limit is None and order[-1] == (self.shown[0], False):
            last = self.shown[0]
            order = order[:-1] if last.is_thing or (last.is_name and len(order) > 1) else order
        if not order:
            if self.limit is not None:
                raise FormError("it has a LIMIT and no ORDER BY")
            return selection
        key, descending = order[0]
        if len(order) > 1:
            raise FormError("it orders by more than one key")
        if key.is_thing:
            raise FormError(f"it orders by {key}, which is a thing and no value")
        key.is_quantity = True
        return replace(
            selection, key=key, descending=descending, limit=self.limit, offset=self._offset
        )

    def _subquery(self, query: Any, outer: GroupReader) -> Pattern:
        """It shares with the query around it only the variables that it selects."""
        names = {} if query.projection else outer.names
        for column in query.projection or ():
            name = column.var if column.evar is None else column.evar
            names[name] = outer.variable(name)
            if column.evar is not None and kind(bare(column.expr)) == "Variable":
                names.setdefault(bare(column.expr), names[name])
        inner = QueryReader(query, self._sets, names)
        self.subqueries.append(inner)
        pattern, shown = inner._solutions, set(inner.shown)
        atoms = list(pattern.atoms)
        if inner.limit is not None:
            atoms.append(inner._selection().cut())
        is_distinct = query.modifier == "DISTINCT"
        varying = shown if is_distinct else pattern.varying
        repeats = pattern.repeats and not is_distinct
        return Pattern(atoms, pattern.certain & shown, pattern.uncertain & shown, varying, repeats)


def _conditions(clause: Any) -> list[Any]:
    return list(clause.condition) if clause else []


def _no_exists(group: Any) -> list[Atom]:
    raise FormError("it has an EXISTS in its HAVING")

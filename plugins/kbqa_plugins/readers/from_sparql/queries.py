"""Converts a query with every operator of the language."""

from dataclasses import replace
from itertools import islice
from typing import Any

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import MAX_CHARACTERS, Class, Entity, Form, Literal
from kbqa_plugins.readers.from_sparql.aggregates import Call, Groups
from kbqa_plugins.readers.from_sparql.filters import Filters, as_stored, refusal
from kbqa_plugins.readers.from_sparql.groups import Scope
from kbqa_plugins.readers.from_sparql.parsing import (
    TYPE_IDS,
    bare,
    descendants,
    kind,
    syntax_tree,
)
from kbqa_plugins.readers.from_sparql.patterns import (
    Atom,
    Measured,
    Member,
    Pattern,
    Variable,
)
from kbqa_plugins.readers.from_sparql.results import Results, first_that_works
from kbqa_plugins.readers.from_sparql.sets import Sets

_OPERATORS = {f"Aggregate_{name}": name.upper() for name in ("Count", "Sum", "Avg", "Min", "Max")}


def extended_form(sparql: str) -> Form:
    query, sets = syntax_tree(sparql), Sets()
    if kind(query) not in ("SelectQuery", "AskQuery"):
        raise FormError("it is neither SELECT nor ASK")
    if query.datasetClause:
        raise FormError("it uses FROM")
    select = _Select(query, sets, {})
    if kind(query) == "SelectQuery":
        form = _checked(select.form())
        are_texts = all(variable.is_name or variable.is_text for variable in select.shown)
        return form if are_texts else _checked(_keeping_named_entities(form))
    if select.is_grouped and not query.groupby:
        raise FormError("its ASK has a HAVING and no GROUP BY")
    return _checked(forms.Ask(sets.witnesses(select.pattern.atoms)))


def _checked(form: Form) -> Form:
    """As `parse` reads it, which checks the limits, but with classes and entities told apart."""
    if len(list(islice(forms.walk(form), MAX_CHARACTERS))) == MAX_CHARACTERS:
        raise FormError(f"its form would pass the limit of {MAX_CHARACTERS:,} characters")
    entities, classes = forms.entities_of(form), forms.classes_of(form)
    if set(entities) & set(classes) or _may_name_a_type(form):
        raise FormError("it uses a class as a thing, and in a form a class is its instances")
    typed = {name: Entity(name) for name in entities} | {name: Class(name) for name in classes}
    parsed = forms.parse(forms.to_text(form))
    return forms.rewrite(parsed, lambda leaf: leaf if isinstance(leaf, Literal) else typed[leaf.id])


def _may_name_a_type(form: Form) -> bool:
    """Only directly under a JOIN can the IRI of a class stand for itself."""
    if not any(step.id in TYPE_IDS for step in forms.relations_of(form)):
        return False
    holders = (part for part in forms.walk(form) if not isinstance(part, forms.Join))
    return any(isinstance(child, Entity) for part in holders for child in part.children())


def _keeping_named_entities(form: Form) -> Form:
    """A classic form leaves out the entities that it names, and SPARQL does not."""
    if isinstance(form, Entity) or not forms.is_classic(form) or not forms.entities_of(form):
        return form
    if isinstance(form, forms.Count):
        return forms.Count(_keeping_named_entities(form.operand))
    first = Entity(forms.entities_of(form)[0])
    return forms.Or(form, forms.And(first, form))


class _Select:
    """A query or a subquery. Its `pattern` is that of the solutions after any grouping."""

    def __init__(self, query: Any, sets: Sets, names: dict[Any, Variable]) -> None:
        self._query, self._sets = query, sets
        self._scope = Scope(self._subquery, names)
        self.pattern = self._scope.group(query.where)
        self._calls: dict[Call, Variable] = {}
        self._ungrouped = self.pattern
        written = descendants([query.projection, query.having, query.orderby])
        self.is_grouped = bool(query.groupby or query.having) or any(
            isinstance(part, dict) and kind(part).startswith("Aggregate_") for part in written
        )
        if query.valuesClause:
            if self.is_grouped:
                raise FormError("it has VALUES after its groups")
            self.pattern.join(self._scope.values(query.valuesClause))
        self._keys = self._group_keys()
        if self.is_grouped:
            keys = set(self._keys)
            self.pattern = Pattern(list(self.pattern.atoms), keys, set(), set(keys))
        self.shown = self._projection()
        self._limit = self._read_limit()
        self._order = [self._order_key(key) for key in self._conditions(query.orderby)]
        filters = Filters(self._term, _no_exists)
        tests = [atom for test in self._conditions(query.having) for atom in filters.atoms(test)]
        if self._keys:
            self.pattern.atoms += [*first_that_works(self._measures, self._keys), *tests]
        elif self.is_grouped:
            if tests:
                raise FormError("it has a HAVING and no GROUP BY")
            whole = Groups(sets, self._ungrouped)
            self._scalars = {name: whole.scalar(call) for call, name in self._calls.items()}
            self.pattern.atoms = [Member(name, form) for name, form in self._scalars.items()]

    @staticmethod
    def _conditions(clause: Any) -> list[Any]:
        return list(clause.condition) if clause else []

    def _group_keys(self) -> list[Variable]:
        keys = []
        for key in map(bare, self._conditions(self._query.groupby)):
            name, term = (key.var, bare(key.expr)) if kind(key) == "GroupAs" else (None, key)
            # A variable that the pattern never binds splits no group.
            if kind(term) != "Variable" or term in self._scope.names:
                keys.append(self._scope.bound(term, self.pattern.certain))
                if name is not None:
                    self._scope.alias(name, keys[-1])
        if self._query.groupby and not keys:
            raise FormError("it groups by a variable that is never bound")
        return list(dict.fromkeys(keys))

    def _term(self, term: Any, name: Any = None) -> Variable:
        """The variable for an expression outside the braces. An aggregate gets one of its own."""
        term = as_stored(term)
        if kind(term) not in _OPERATORS:
            return self._scope.bound(term, self.pattern.certain)
        call = self._call(term)
        if call not in self._calls:
            result = Variable(call.operator) if name is None else self._scope.variable(name)
            result.is_quantity = True
            self._calls[call] = result
            self.pattern.certain.add(result)
        return self._calls[call]

    def _call(self, term: Any) -> Call:
        operator, written = _OPERATORS[kind(term)], as_stored(term.vars)
        if kind(written) == "str":
            return Call(operator, None, bool(term.distinct))
        bound = self._ungrouped.certain | self._ungrouped.uncertain
        argument = self._scope.bound(written, bound)
        argument.is_quantity |= operator != "COUNT"
        return Call(operator, argument, bool(term.distinct))

    def _projection(self) -> list[Variable]:
        bound = self.pattern.certain | self.pattern.uncertain
        if not self._query.projection:
            return [v for v in self._scope.names.values() if v.name and v in bound]
        shown = []
        for column in self._query.projection:
            term = column.var if column.evar is None else bare(column.expr)
            if kind(term) == "Builtin_STR":
                term = bare(term.arg)
            if kind(term) == "Variable":
                shown.append(self._scope.bound(term, bound | self.pattern.certain))
            elif kind(term) in _OPERATORS:
                shown.append(self._term(term, column.evar))
            else:
                raise refusal(term)
            if column.evar is not None:
                self._scope.alias(column.evar, shown[-1])
        return shown

    def _read_limit(self) -> int | None:
        clause = self._query.limitoffset
        if clause and clause.offset is not None and int(clause.offset):
            raise FormError("it uses OFFSET")
        limit = int(clause.limit) if clause and clause.limit is not None else None
        if limit == 0:
            raise FormError("its LIMIT is 0")
        return None if self.is_grouped and not self._keys else limit

    def _order_key(self, key: Any) -> tuple[Variable, bool]:
        term, descending = as_stored(key.expr), key.order == "DESC"
        if kind(term) in ("Builtin_LCASE", "Builtin_UCASE"):
            term = bare(term.arg)
        # SPARQL puts unbound values first, so only DESC has them last, as forms do.
        if kind(term) == "Variable" and descending and self._limit is None:
            return self._scope.bound(term, self.pattern.certain | self.pattern.uncertain), True
        return self._term(term), descending

    def _measures(self, root: Variable) -> list[Atom]:
        groups = Groups(self._sets, self._ungrouped, self._keys, root)
        return [Measured(root, groups.scalar(call), name) for call, name in self._calls.items()]

    def _results(self) -> Results:
        distinct = self._query.modifier == "DISTINCT"
        results = Results(self._sets, self.pattern, self.shown, distinct)
        order = list(self._order)
        # Rows that tie come in the order of their text, which for things is SPARQL's.
        if order and self._limit is None and order[-1] == (self.shown[0], False):
            last = self.shown[0]
            order = order[:-1] if last.is_thing or (last.is_name and len(order) > 1) else order
        if not order:
            if self._limit is not None:
                raise FormError("it has a LIMIT and no ORDER BY")
            return results
        key, descending = order[0]
        if len(order) > 1:
            raise FormError("it orders by more than one key")
        if key.is_thing:
            raise FormError(f"it orders by {key}, which is a thing and no value")
        key.is_quantity = True
        return replace(results, key=key, descending=descending, limit=self._limit)

    def form(self) -> Form:
        if not self.shown:
            raise FormError("it selects no variable")
        if self.is_grouped and not self._keys:
            scalars = tuple(self._scalars[name] for name in self.shown)
            return scalars[0] if len(scalars) == 1 else forms.Row(scalars)
        return self._results().form()

    def _subquery(self, query: Any, outer: Scope) -> Pattern:
        """It shares with the query around it only the variables that it selects."""
        names = {} if query.projection else outer.names
        for column in query.projection or ():
            name = column.var if column.evar is None else column.evar
            names[name] = outer.variable(name)
            if column.evar is not None and kind(bare(column.expr)) == "Variable":
                names.setdefault(bare(column.expr), names[name])
        inner = _Select(query, self._sets, names)
        pattern, shown = inner.pattern, set(inner.shown)
        atoms = list(pattern.atoms)
        if inner._limit is not None:
            atoms.append(inner._results().cut())
        is_distinct = query.modifier == "DISTINCT"
        varying = shown if is_distinct else pattern.varying
        repeats = pattern.repeats and not is_distinct
        return Pattern(atoms, pattern.certain & shown, pattern.uncertain & shown, varying, repeats)


def _no_exists(group: Any) -> list[Atom]:
    raise FormError("it has an EXISTS in its HAVING")

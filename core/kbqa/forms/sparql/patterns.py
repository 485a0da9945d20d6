"""The pattern of any set."""

import itertools
from typing import assert_never

from kbqa.errors import FormError
from kbqa.forms import literals, tree
from kbqa.forms.dialect import Mark, blank_marks, blank_name, predicate_steps
from kbqa.forms.sorts import Sort, simplified, sort_of
from kbqa.forms.sparql.edges import block, group
from kbqa.forms.sparql.measures import Measures, Scope, branch, subquery
from kbqa.forms.sparql.names import iri_term
from kbqa.forms.sparql.plain import Value
from kbqa.forms.sparql.values import scales, string
from kbqa.forms.traversal import entities_of, is_classic, is_open, walk
from kbqa.forms.tree import Form, Literal

_OUTERMOST = Scope()


class Patterns(Measures):
    """Writes graph patterns that never share a variable by accident."""

    def answers(self, form: Form, node: str) -> list[str]:
        """Binds `node` to the answers: the members, less other languages and, if the form is
        classic, the entities that it names."""
        if isinstance(form, Literal):
            return [f"BIND({string(literals.plain_text(form))} AS {node})"]
        if isinstance(form, tree.Entity):
            return self.members(form, node)
        if isinstance(form, tree.Count) and is_classic(form):
            counted = self._node(form.operand)
            head = f"{{ SELECT (COUNT(DISTINCT {counted}) AS {node}) WHERE {{"
            return block(head, self.answers(form.operand, counted), "} }")
        if not is_classic(form):
            return self._spoken_members(simplified(form), node, _OUTERMOST)
        value = self._value(node, sort_of(form) if self._plain else Sort())
        return [*self._unnamed_members(form, node), *self._in_language(value)]

    def members(self, form: Form, node: str) -> list[str]:
        """Binds `node` to what the form denotes; for a literal, tests a bound `node`."""
        if isinstance(form, Literal):
            return [f"FILTER({self._test(self._value(node, Sort()), 'eq', form)})"]
        return self._members(form if is_classic(form) else simplified(form), node, _OUTERMOST)

    def _members(self, form: Form, node: str, scope: Scope) -> list[str]:
        match form:
            case tree.Entity(name) if text := blank_name(name):
                label = self._variable("name")
                test = f"FILTER(isBlank({node}) && STR({label}) = {string(text)})"
                marked = (self._marked(node, mark) for mark in blank_marks(name)[0])
                return [self.named(node, label), test, *itertools.chain(*marked)]
            case tree.Entity(name):
                return [f"VALUES {node} {{ {self.term(name)} }}"]
            case tree.Class(name):
                has_type = f"{node} {self._predicate(self._dialect.type_predicate)}"
                if below := self._dialect.subclasses.get(name):
                    any_class, listed = (
                        self._variable("class"),
                        " ".join(map(self.term, (name, *below))),
                    )
                    return [f"VALUES {any_class} {{ {listed} }}", f"{has_type} {any_class} ."]
                return [f"{has_type} {self.term(name)} ."]
            case Literal(text, datatype, language):
                typed = f"STRDT({string(text)}, {iri_term(datatype)})" if datatype else string(text)
                term = f"STRLANG({typed}, {string(language)})" if language else typed
                return [f"{{ SELECT ({term} AS {node}) WHERE {{ }} }}"]
            case tree.It():
                # The copy lets this pattern fail, inside an OPTIONAL, while the member stays bound.
                head = f"{{ SELECT DISTINCT {scope.member} ({scope.member} AS {node}) WHERE {{"
                return block(head, self._domain(scope, scope.member), "} }")
            case tree.And(left, right):
                return [*self._members(left, node, scope), *self._members(right, node, scope)]
            case tree.Or():
                return self._union(form, node, scope)
            case tree.Minus():
                return self._difference(form, node, scope)
            case tree.Join(relation, operand):
                return self._join(relation, operand, node, scope)
            case tree.Comparison(operator, chain, literal):
                return self._passing(node, chain, operator, literal)
            case tree.Versus():
                return self._versus(form, node, scope)
            case tree.TextTest():
                return self._text_test(form, node)
            case tree.DateTest():
                return self._date_test(form, node)
            case tree.During(operand, relation, when):
                lines, tests = (
                    self._members(operand, node, scope),
                    literals.overlap_tests(relation, when, self._dialect.now),
                )
                return [*lines, *(self._missing_or(node, test) for test in tests)]
            case tree.Superlative():
                return self._superlative(form, node)
            case tree.Extremes():
                return self._extremes(form, node, scope)
            case tree.Having():
                return self._having(form, node, scope)
            case tree.Ordered(_, operand):
                return self._members(operand, node, scope)
            case tree.First():
                return self._first(form, node, scope)
            case tree.Count():
                return self._count(form, node, scope)
            case tree.Aggregate():
                return self._aggregate(form, node, scope)
            case tree.Table() | tree.Row() | tree.Ask():
                raise FormError(f"{form.operator} can only be the outermost operator.")
            case _:
                assert_never(form)

    def _marked(self, node: str, mark: Mark) -> list[str]:
        steps = predicate_steps(mark.predicate)
        ends, lines = [self._variable(iri) for iri, _ in steps], []
        for (iri, reverse), near, far in zip(steps, [node, *ends], ends, strict=False):
            first, second = (far, near) if reverse else (near, far)
            lines.append(f"{first} {self._predicate(iri)} {second} .")
        tests = [f"isBlank({between})" for between in ends[:-1]]
        tests.append(f"STR({ends[-1]}) = {string(mark.text)}")
        return [*lines, f"FILTER({' && '.join(tests)})"]

    def _join(self, step: tree.Relation, operand: Form, node: str, scope: Scope) -> list[str]:
        if isinstance(operand, Literal):
            return self._passing(node, (step,), "eq", operand)
        if isinstance(operand, tree.It):
            return self._chain(node, (step,), scope.member)
        if isinstance(operand, tree.Entity) and not blank_name(operand.id):
            return self._chain(node, (step,), self.term(operand.id))
        other = self._node(operand) if step.reverse else self._variable(step.id)
        return [*self._members(operand, other, scope), *self._chain(node, (step,), other)]

    def _union(self, form: tree.Or, node: str, scope: Scope) -> list[str]:
        sides, named = form.children(), entities_of(form)
        is_list = all(isinstance(part, tree.Or | tree.Entity) for part in walk(form))
        if is_list and not any(map(blank_name, named)):
            return [f"VALUES {node} {{ {' '.join(map(self.term, named))} }}"]
        pattern = self._for_each if is_open(form) else self._members
        left, right = (pattern(side, node, scope) for side in sides)
        variables = [*scope.keys(form), node]
        return [*branch("", left, variables), *branch("UNION", right, variables)]

    def _difference(self, form: tree.Minus, node: str, scope: Scope) -> list[str]:
        kept = (self._for_each if is_open(form) else self._members)(form.left, node, scope)
        if isinstance(form.right, tree.Entity) and not blank_name(form.right.id):
            return [*kept, f"FILTER({node} != {self.term(form.right.id)})"]
        lines = self._members(form.right, node, scope)
        if not any(line.startswith(("VALUES", "{", "MINUS")) for line in lines):
            return [*kept, *group("MINUS", lines)]
        # Virtuoso loses the link to the outer pattern if a MINUS holds more than edges and tests.
        keys, count = [*scope.keys(form.right), node], self._variable("excluded")
        excluded = subquery([*keys, f"(COUNT(*) AS {count})"], lines, keys)
        return group("", [*kept, *group("OPTIONAL", excluded), f"FILTER(!BOUND({count}))"])

    def _unnamed_members(self, form: Form, node: str) -> list[str]:
        named = [
            f"FILTER NOT EXISTS {{ {' '.join(self.members(tree.Entity(name), node))} }}"
            if blank_name(name)
            else f"FILTER({node} != {self.term(name)})"
            for name in entities_of(form)
        ]
        return [*self._members(form, node, _OUTERMOST), *named]

    def _missing_or(self, node: str, test: tree.Comparison) -> str:
        present = " ".join(self._chain(node, test.chain, self._variable(test.chain[0].id)))
        passing = " ".join(self.members(test, node))
        return f"FILTER(NOT EXISTS {{ {present} }} || EXISTS {{ {passing} }})"

    def _superlative(self, form: tree.Superlative, node: str) -> list[str]:
        def rows(member: str) -> tuple[list[str], Value]:
            value = self._end_of(form.chain)
            lines = self._unnamed_members(form.operand, member)
            return [*lines, *self._chain(member, form.chain, value.name)], value

        def ranked(member: str) -> tuple[list[str], str, str]:
            lines, value = rows(member)
            usual, *others = listed = scales(value.name, value.reading, cast=value.casts_dates)
            key, name = usual.key, string(usual.name)
            for scale in others:
                key = f"IF({scale.holds}, {scale.key}, {key})"
                name = f"IF({scale.holds}, {string(scale.name)}, {name})"
            return [*lines, f"FILTER({' || '.join(scale.holds for scale in listed)})"], key, name

        if self._value("", Sort(step=form.chain[-1])).plain_scale:
            return self._best(rows, form.operator, node, self._node(form.operand), [])
        best, kind = self._variable("best"), self._variable("scale")
        rivals, rival_key, rival_kind = ranked(self._node(form.operand))
        lines, key, _ = ranked(node)
        head = f"{{ SELECT ({form.operator.removeprefix('ARG')}({rival_key}) AS {best}) WHERE {{"
        return [
            *block(head, [*rivals, f"BIND({rival_kind} AS {kind})"], f"}} GROUP BY {kind} }}"),
            *lines,
            f"FILTER({key} = {best})",
        ]

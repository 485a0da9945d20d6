"""The smallest patterns: edges, names, and tests of the values at their ends."""

import itertools

from kbqa.algebra import Type
from kbqa.forms import literals
from kbqa.forms.dates import PERIOD_KINDS
from kbqa.forms.quantities import ValueFormat
from kbqa.forms.tree import Chain, Literal, Relation
from kbqa.rdf.dialect import RDF, Dialect, predicate_steps
from kbqa.rdf.sparql.names import Names, ReadableNames
from kbqa.rdf.sparql.plain import Value, period_test, plain_test
from kbqa.rdf.sparql.values import ordered_test, rough_test, string

_TEXT_FUNCTIONS = {"CONTAINS": "CONTAINS", "STARTS": "STRSTARTS", "ENDS": "STRENDS"}
_STORAGE_OF_KIND = {"things": "things", "computed": "number", "date": "date"} | dict.fromkeys(
    PERIOD_KINDS, "string"
)


class Edges:
    def __init__(
        self, dialect: Dialect, names: Names | None = None, *, plain: bool = False
    ) -> None:
        """With `plain`, the graph is asked how values are stored, to leave out needless casts."""
        self._dialect, self._names, self._plain = dialect, names or Names(), plain
        self._is_for_people = isinstance(names, ReadableNames)

    def _variable(self, hint: str = "") -> str:
        return self._names.variable(hint)

    def term(self, name: str) -> str:
        """An id as a SPARQL term."""
        return self._names.term(self._dialect.iri(name))

    def _predicate(self, iri: str) -> str:
        is_short = iri == RDF + "type" and self._is_for_people
        return "a" if is_short else self._names.term(iri)

    def spoken(self, value: str) -> str:
        """A test that a literal has no language, or the graph's."""
        languages = map(string, (self._dialect.language, *self._dialect.shared_languages))
        tests = " || ".join(f"langMatches(LANG({value}), {language})" for language in languages)
        return f'(LANG({value}) = "" || {tests})'

    def along(self, start: str, predicate: str, end: str) -> str:
        """The pattern for one of the dialect's name predicates, which may be a chain."""
        steps, term = predicate_steps(predicate), self._names.term
        nodes = itertools.pairwise([start, *(self._variable() for _ in steps[1:]), end])
        return " . ".join(
            f"{far} {term(iri)} {near}" if reverse else f"{near} {term(iri)} {far}"
            for (iri, reverse), (near, far) in zip(steps, nodes, strict=True)
        )

    def named(self, node: str, name: str) -> str:
        """Binds `name` to each name of `node`."""
        ways = [f"{{ {self.along(node, way, name)} }}" for way in self._dialect.name_predicates]
        return " UNION ".join(ways) or "FILTER(false)"

    def _facts(self, subject: str, relation: str, value: str) -> list[str]:
        stated = f"{subject} {self.term(relation)}"
        if relation not in self._dialect.lists:
            return [f"{stated} {value} ."]
        first, rest = (self._names.term(RDF + name) for name in ("first", "rest"))
        head, cell, item = (self._variable(hint) for hint in ("list", "cell", "item"))
        members = f"{stated} {head} . {head} {rest}* {cell} . {cell} {first} {value} ."
        return [members, f"{stated} {value} . {self._is_no_list(value, item)}"]

    def _is_no_list(self, value: str, item: str) -> str:
        first, nil = (self._names.term(RDF + name) for name in ("first", "nil"))
        return f"FILTER({value} != {nil}) FILTER NOT EXISTS {{ {value} {first} {item} }}"

    def edge(self, near: str, step: Relation, far: str) -> str:
        """The pattern for a step, and for those whose facts count as its own."""
        ways = [
            pattern
            for way in self._dialect.ways(step)
            for pattern in self._facts(
                *((far, way.id, near) if way.reverse else (near, way.id, far))
            )
        ]
        return ways[0] if len(ways) == 1 else " UNION ".join(f"{{ {way} }}" for way in ways)

    def _property_path(self, step: Relation) -> str:
        """`edge`, in a form that can repeat. It also leads to a list itself."""
        ways = []
        for way in self._dialect.ways(step):
            paths = [self.term(way.id)]
            if way.id in self._dialect.lists:
                first, rest = (self._names.term(RDF + name) for name in ("first", "rest"))
                paths.append(f"({paths[0]}/{rest}*/{first})")
            ways += ["^" * way.reverse + path for path in paths]
        return ways[0] if len(ways) == 1 else f"({'|'.join(ways)})"

    def _repeated(self, near: str, step: Relation, far: str) -> list[str]:
        """One or more steps, to a thing."""
        start, end = (far, near) if step.reverse else (near, far)
        lines = [f"{start} {self._property_path(Relation(step.id))}+ {end} ."]
        if any(way.id in self._dialect.lists for way in self._dialect.ways(step)):
            lines.append(self._is_no_list(far, self._variable("item")))
        is_thing = self._value(far, Type(step=step)).storage == "things"
        return [*lines, *[f"FILTER(!isLiteral({far}))"] * (not is_thing)]

    def _chain(self, start: str, chain: Chain, end: str) -> list[str]:
        between = (self._variable(step.id) for step in chain[:-1])
        nodes = itertools.pairwise([start, *between, end])
        return [self.edge(near, step, far) for step, (near, far) in zip(chain, nodes, strict=True)]

    def _value(self, name: str, known: Type) -> Value:
        dialect = self._dialect
        storage = _STORAGE_OF_KIND.get(known.kind, "")
        if known.step and self._plain and dialect.storage:
            storage = "things" if known.step.reverse else dialect.storage(known.step.id)
        return Value(name, storage, known.value_format(dialect.value_format), self._is_for_people)

    def _end_of(self, chain: Chain) -> Value:
        return self._value(self._variable(chain[-1].id), Type(step=chain[-1]))

    def _in_language(self, value: Value) -> list[str]:
        test = f"FILTER(!isLiteral({value.name}) || {self.spoken(value.name)})"
        return [test] * value.may_be_foreign

    def _passing(self, node: str, chain: Chain, operator: str, bound: Literal) -> list[str]:
        value = self._end_of(chain)
        test = f"FILTER({self._test(value, operator, bound)})"
        steps = self._chain(node, chain, value.name)
        if not self._plain and (rough := rough_test(value.name, operator, bound)):
            is_numeric = self._dialect.all_numbers
            if not (is_numeric and not chain[-1].reverse and is_numeric(chain[-1].id)):
                rough = f"IF(isNumeric({value.name}), {rough}, true)"
            return [*steps, f"FILTER({rough})", test]
        return [test, *steps] if operator == "eq" and not self._plain else [*steps, test]

    def _test(self, value: Value, operator: str, literal: Literal) -> str:
        if plain := plain_test(value, operator, literal):
            return plain
        name = value.name
        value_format = (
            ValueFormat() if operator == "eq" and not literal.datatype else value.value_format
        )
        texts = " || ".join(f"STR({name}) = {string(s)}" for s in literals.spellings(literal))
        language = f"LCASE(LANG({name})) = {string(literal.language)}"
        wanted = language if literal.language else self.spoken(name)
        spelt = f"isLiteral({name}) && ({texts}) && {wanted}"
        ordered = ordered_test(name, operator, literal, value_format, cast=value.casts_dates)
        if ordered and operator == "eq" and value_format.kind == "text":
            return f"({ordered}) || ({spelt})"
        return ordered or spelt

    def _text_test(self, node: str, chain: Chain, operator: str, text: str) -> list[str]:
        value, wanted = self._end_of(chain), string(text.lower())
        test = f"{_TEXT_FUNCTIONS[operator]}(LCASE(STR({value.name})), {wanted})"
        if value.storage in ("", "things"):
            test = f"isLiteral({value.name}) && {test}"
        steps = self._chain(node, chain, value.name)
        return [*steps, f"FILTER({test})", *self._in_language(value)]

    def _date_test(self, node: str, chain: Chain, operator: str, when: str) -> list[str]:
        value = self._end_of(chain)
        test = period_test(value, operator, when)
        return [*self._chain(node, chain, value.name), f"FILTER({test})"]

"""Exact match for the forms that GrailQA's operators cannot say.

GrailQA's query graph forgets which set an operator applies to, so these are compared as trees.
"""

from collections.abc import Iterator
from typing import assert_never

from kbqa.forms import follow, tree
from kbqa.forms.tree import And, Chain, Class, Form, Or, Relation
from kbqa.schema import Schema


def extended_key(form: Form, schema: Schema) -> str:
    """Blind to how AND and OR are arranged, to inverse spellings and to implied classes."""
    return _Keys(schema).of(form)


def _flattened(form: Form, kind: type[And] | type[Or]) -> Iterator[Form]:
    if isinstance(form, tree.Operator):
        yield from _flattened(form.lowered(), kind)
    elif isinstance(form, kind):
        for side in form.children():
            yield from _flattened(side, kind)
    else:
        yield form


def _unordered(operator: str, keys: set[str]) -> str:
    return min(keys) if len(keys) == 1 else f"({operator} {' '.join(sorted(keys))})"


class _Keys:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def of(self, form: Form, known: str | None = None) -> str:
        """`known` is a class that the form's place implies."""
        match form:
            case Class(name) | tree.Entity(name):
                return repr(name)
            case tree.Literal() | tree.It():
                return repr(form)
            case And():
                return self._conjunction(list(_flattened(form, And)), known)
            case Or():
                return _unordered("OR", {self.of(part, known) for part in _flattened(form, Or)})
            case tree.Join(step, operand):
                return self._along((step,), self.of(operand, self._schema.end_class(step)))
            case tree.Comparison(test, chain, bound) | tree.Versus(test, chain, bound):
                return self._along(chain, f"({test} {self.of(bound)})")
            case tree.TextTest(operator, chain, value):
                return self._along(chain, f"({operator} {value.text.lower()!r})")
            case tree.DateTest(operator, chain, when):
                return self._along(chain, f"({operator} {when})")
            case tree.PeriodTest(operator, chain, period):
                return self._along(chain, f"({operator} {self.of(period)})")
            case tree.Calculation("ADD" | "MUL", operands):
                return f"({form.operator} {' '.join(sorted(map(self.of, operands)))})"
            case tree.Calculation():
                return self._applied(form, form.unit)
            case tree.Compared():
                return self._applied(form, "ITS", form.test)
            case tree.Group(_, keys):
                return self._applied(form, str(len(keys)))
            case tree.Superlative(_, operand, chain) | tree.Aggregate(_, operand, chain):
                return f"({form.operator} {self.of(operand)} {self.of(follow(tree.It(), chain))})"
            case tree.During(_, step, when):
                return self._applied(form, self._step(step), when)
            case tree.Having():
                return self._applied(form, form.test)
            case tree.First(count) | tree.Nth(count):
                return self._applied(form, str(count))
            case (
                tree.Count()
                | tree.Minus()
                | tree.Extremes()
                | tree.Ordered()
                | tree.Table()
                | tree.Row()
                | tree.Ask()
                | tree.Summary()
                | tree.Per()
            ):
                return self._applied(form)
            case tree.Operator():
                return self.of(form.lowered(), known)
            case _:
                assert_never(form)

    def _applied(self, form: Form, *details: str) -> str:
        return f"({form.function} {' '.join([*details, *map(self.of, form.children())])})"

    def _conjunction(self, parts: list[Form], known: str | None) -> str:
        conditions = [part for part in parts if not isinstance(part, Class)]
        implied = {known, *map(self._schema.answer_class, conditions)}
        stated = [part for part in parts if isinstance(part, Class) and part.id not in implied]
        return _unordered("AND", set(map(self.of, [*conditions, *stated] or parts)))

    def _along(self, chain: Chain, end: str) -> str:
        return "".join(f"(JOIN {self._step(step)} " for step in chain) + end + ")" * len(chain)

    def _step(self, step: Relation) -> str:
        canonical = self._schema.canonical(step)
        return f"{'^' if canonical.reverse else ''}{canonical.id!r}{'+' * step.repeats}"

"""The noun that a set goes by, and what is known of its members."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias, assert_never

from kbqa.forms import tree
from kbqa.forms.tree import And, Chain, Class, During, Form, Having, Join, Or
from kbqa.reading.english import Label, Word
from kbqa.reading.glossary import THING, VALUE, Classes, Glossary, Named

Test: TypeAlias = tree.Comparison | tree.Versus | tree.TextTest | tree.DateTest
Plain: TypeAlias = Class | And | Join | Test | Having | During
"""The forms that are read as a noun and its clauses."""


class Subject(NamedTuple):
    """The members of a set."""

    noun: Word = THING
    classes: Classes = frozenset()
    kind: str = ""
    """Of value, if they are values."""
    is_single: bool = False
    """Whether one speaks of it as one: Emma, or the cheapest book."""
    head: Class | Join | None = None
    """The part that the noun stands for, as in "the books" or "the authors of Emma"."""


def operands(form: Form, node: type[And] | type[Or]) -> list[Form]:
    """The distinct forms that nested ANDs, or nested ORs, combine."""
    if not isinstance(form, node):
        return [form]
    return list(dict.fromkeys(operands(form.left, node) + operands(form.right, node)))


def without_filters(form: Form) -> tuple[Form, list[Having | During]]:
    """What HAVING and TC are applied to, and those, innermost first."""
    filters: list[Having | During] = []
    while isinstance(form, Having | During):
        filters.insert(0, form)
        form = form.operand
    return form, filters


class Subjects:
    """Knows only what a reader can see in the reading, so that it may decide what a label means."""

    def __init__(self, glossary: Glossary, entities: Mapping[str, Named]) -> None:
        self.glossary, self.entities = glossary, entities

    def of(self, form: Form, it: Subject) -> Subject:
        match form:
            case tree.Entity(node):
                return Subject(classes=self.entities[node].classes, is_single=True)
            case tree.It():
                return it._replace(is_single=True, head=None)
            case tree.Literal() | tree.Count() | tree.Aggregate():
                return Subject(VALUE, kind="value", is_single=True)
            case tree.Table() | tree.Row() | tree.Ask():
                return Subject()
            case tree.Superlative() | tree.Extremes():
                return self.of(form.operand, it)._replace(is_single=True)
            case tree.Minus() | tree.Ordered() | tree.First():
                return self.of(form.children()[0], it)._replace(is_single=False)
            case Having() | During():
                parts = operands(without_filters(form)[0], And)
                return self._of_all(parts, it)._replace(is_single=False)
            case tree.Operator():
                return self.of(form.lowered(), it)
            case Or():
                return (
                    self._of_all([form], it) if self.is_condition(form) else self._of_any(form, it)
                )
            case _ if isinstance(form, Plain):
                return self._of_all(operands(form, And), it)
            case _:
                assert_never(form)

    def is_condition(self, form: Form) -> bool:
        """Whether a form brings no noun of its own, and so is read as a clause."""
        if isinstance(form, And | Or):
            return self.is_condition(form.left) and self.is_condition(form.right)
        if isinstance(form, Join):
            step = form.relation
            return not step.reverse or bool(self.glossary.plain_label(step.id).verb)
        return isinstance(form, Test)

    def head_label(self, head: Join, owner: Subject) -> Label:
        return self.glossary.label(head.relation, frozenset(), owner.classes)

    def attribute(self, chain: Chain | None, subject: Subject) -> Label | None:
        """A chain as one noun, such as "author's age", if each step is a noun taken forwards."""
        before, known, label = "", subject.classes, None
        for step in chain or ():
            before += f"{label.noun.one}'s " if label else ""
            label = self.glossary.label(step, known, frozenset())
            if step.reverse or label.verb:
                return None
            known = self.glossary.starts(step.flipped())
        return label and label._replace(noun=label.noun.around(before))

    def _of_any(self, form: Or, it: Subject) -> Subject:
        first, second = self.of(form.left, it), self.of(form.right, it)
        kind = first.kind and second.kind and (first.kind if first.kind == second.kind else "value")
        noun = first.noun if first.noun == second.noun else VALUE if kind else THING
        return Subject(noun, first.classes & second.classes, kind)

    def _of_all(self, parts: Sequence[Form], it: Subject) -> Subject:
        glossary = self.glossary
        classes = [part for part in parts if isinstance(part, Class)]
        others = [part for part in parts if not self.is_condition(part)]
        heads = [part for part in others if isinstance(part, Join)]
        if heads and not classes:
            led_to = self._led_to(heads[0], it)
            return led_to if len(parts) == 1 else led_to._replace(is_single=False)
        if classes:
            noun = glossary.noun(classes[0].id)
            # "The customers of the accounts" need not be called customers again.
            is_implied = len(parts) == 2 and heads and self._implied(heads[0]) == classes[0].id
            if is_implied and (led_to := self._led_to(heads[0], it)).noun == noun:
                return led_to
            known = frozenset[str]().union(*(glossary.lineage(part.id) for part in classes))
            return Subject(noun, known, head=classes[0])
        if implied := next(filter(None, map(self._implied, parts)), None):
            return Subject(glossary.noun(implied), glossary.lineage(implied), head=Class(implied))
        inner = [self.of(part, it) for part in others]
        kind = next((subject.kind for subject in inner if subject.kind), "")
        known = frozenset[str]().union(*(subject.classes for subject in inner))
        return Subject(VALUE if kind else THING, known, kind)

    def _led_to(self, head: Join, it: Subject) -> Subject:
        owner, glossary = self.of(head.operand, it), self.glossary
        label, kind = self.head_label(head, owner), glossary.kind(head.relation.flipped())
        is_single = owner.is_single and not (label.is_plural and not kind)
        return Subject(label.noun, glossary.starts(head.relation), kind, is_single, head)

    def _implied(self, form: Form) -> str | None:
        if isinstance(form, Or | And):
            left, right = self._implied(form.left), self._implied(form.right)
            return left if left == right else None
        if isinstance(form, Join):
            return self.glossary.implied_class(form.relation)
        return self.glossary.implied_class(form.chain[0]) if isinstance(form, Test) else None

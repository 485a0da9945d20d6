"""Whether one set lies within another, whatever the data."""

from kbqa.forms import tree
from kbqa.forms.terms import is_term
from kbqa.forms.tree import (
    Class,
    Form,
    Join,
    Or,
)
from kbqa.reading.conditions import (
    Ranking,
    conditions_of,
    first_step,
)
from kbqa.reading.glossary import Glossary


class Entailment:
    """Goes by the forms and the schema alone."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary

    def entails(self, narrow: Form, wide: Form) -> bool:
        """Whether each member of `narrow` is one of `wide`."""
        if narrow == wide:
            return True
        have, need = conditions_of(narrow), conditions_of(wide)
        return (
            set(need.excluded) <= set(have.excluded)
            and set(need.filters) <= set(have.filters)
            and all(any(self._implies(a, b) for a in have.required) for b in need.required)
        )

    def _implies(self, narrow: Form, wide: Form) -> bool:
        if narrow == wide:
            return True
        if isinstance(narrow, Or):
            return self.entails(narrow.left, wide) and self.entails(narrow.right, wide)
        if isinstance(narrow, Ranking | tree.Ordered):
            return self.entails(narrow.operand, wide)
        step = first_step(narrow)
        if isinstance(wide, Class):
            if isinstance(narrow, Class) and is_term(narrow.id):
                return wide.id in self._glossary.lineage(narrow.id)
            return bool(step and self._glossary.implied_class(step) == wide.id)
        if not (isinstance(narrow, Join) and isinstance(wide, Join) and step == wide.relation):
            return False
        anything = Class(self._glossary.implied_class(wide.relation.flipped()) or "")
        is_within = wide.operand == anything or self.entails(narrow.operand, wide.operand)
        return is_within and not is_term(wide.relation.id)

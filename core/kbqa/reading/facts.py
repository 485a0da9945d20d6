"""What the data rules out, so that a reading need not speak of it.

Where no state is missing, "the number of lakes in each state" says all there is to say. Only small
tables are looked into. Of any other, a reading says what would be true of any data.
"""

from collections.abc import Callable
from functools import cached_property

from kbqa.errors import FormError, KBError
from kbqa.forms.literals import XSD
from kbqa.forms.traversal import follow, is_open, relations_of
from kbqa.forms.tree import (
    Chain,
    Class,
    Comparator,
    Count,
    Entity,
    Form,
    Group,
    Having,
    It,
    Join,
    Literal,
    Minus,
    Relation,
)
from kbqa.reading.glossary import Classes, Glossary
from kbqa.schema import RelationInfo

_ONE = Literal("1", XSD + "integer")
_MOST_FACTS = 20_000
_REMEMBERED = 10_000


class Facts:
    """Keep one a graph, as it remembers what it finds until the data changes."""

    def __init__(self, glossary: Glossary) -> None:
        self._kb, self._glossary, self._schema = glossary.kb, glossary, glossary.schema

    def is_to_one(self, step: Relation) -> bool:
        """Whether it is known never to lead from one thing to several."""
        info, owner = self._schema.relations.get(step.id), self._glossary.implied_class(step)
        if not (info and owner) or step.reverse or self._schema.fans_out(step):
            return False
        several = Having(Class(owner), "gt", Count(follow(It(), (step,))), _ONE)
        return bool(info.cardinality) or not self._may_exist(several, step)

    def is_one_to_one(self, link: Relation) -> bool:
        if cardinality := self._schema.relations[link.id].cardinality:
            return cardinality == "one-to-one"
        target = Class(self._schema.end_class(link) or "")
        shared = Having(target, "gt", Count(Join(link, It())), _ONE)
        return self.is_to_one(link) and not self._may_exist(shared, link)

    def is_always_linked(self, link: Relation) -> bool:
        """Whether it leads from each thing to one of the right class. A key may refer to no row."""
        own, target = map(self._glossary.implied_class, (link, link.flipped()))
        if not (own and target):
            return False
        unlinked = Minus(Class(own), Join(link, Class(target)))
        return not self._may_exist(unlinked, link)

    def may_be_empty(self, things: Form) -> bool:
        return self._may_number(things, "lt")

    def may_be_several(self, things: Form) -> bool:
        return self._may_number(things, "gt")

    def _may_number(self, things: Form, than_one: Comparator) -> bool:
        test, steps = Having(_ONE, than_one, Count(things), _ONE), relations_of(things)
        return not steps or is_open(things) or self._may_exist(test, *steps)

    def may_be_missing(self, chain: Chain, start: Classes) -> bool:
        """Whether some thing of those classes may have no value along it."""
        if not (names := self._glossary.narrowest(start)):
            return True
        return self._may_exist(
            Having(Class(names[0]), "lt", Count(follow(It(), chain)), _ONE), chain[0]
        )

    def may_repeat(self, step: Relation, other: Relation) -> bool:
        """Whether two rows of a junction table may link the same pair, or one no pair."""
        start, keys = self._glossary.starts(step), (follow(It(), (step,)), follow(It(), (other,)))
        if any(self.may_be_missing((each,), start) for each in (step, other)):
            return True
        pairs = Group(Class(self._glossary.implied_class(step) or ""), keys)
        return self._may_exist(Having(pairs, "gt", Count(It()), _ONE), step)

    def identifies(self, form: Form) -> bool:
        """Whether it names one thing, or gives the value of a key."""
        if not (isinstance(form, Join) and isinstance(form.operand, Literal)):
            return isinstance(form, Entity)
        info = self._schema.relations.get(form.relation.id, RelationInfo())
        is_key = self._glossary.text(form.relation.id).endswith(("id", "code", "number"))
        return is_key and info.cardinality.startswith("one")

    @cached_property
    def _may_exist(self) -> Callable[..., bool]:
        return self._kb.env.remembered(self._look, most=_REMEMBERED)

    def _look(self, form: Form, *steps: Relation) -> bool:
        """`steps` show how large the tables are. An endpoint would be asked anew each time."""
        kb = self._kb
        if kb.is_live and not kb.follows_changes:
            return True
        try:
            is_large = any(len(kb.facts(each.id, _MOST_FACTS)) >= _MOST_FACTS for each in steps)
            return is_large or kb.have_answers([form])[0]
        except (FormError, KBError):
            return True

"""When two texts are the same number: the one rule for gold answers and gold rows."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache

from kbqa.forms import Join, Literal, Relation
from kbqa.forms.literals import XSD, as_number
from kbqa.interfaces import KnowledgeBase

# Programs that add floats disagree in the last digits. That never amounts to a cent.
_RELATIVE_NOISE, _MOST_NOISE = Decimal("1e-12"), Decimal("0.001")

IsCode = Callable[[Decimal, Decimal], bool]
"""Whether two spellings of one fraction, such as 1.1 and 1.10, are codes that differ."""


def numeral(text: str) -> Decimal | None:
    """None for a code, such as 06800, which is not the number that it looks like."""
    is_number = as_number(Literal(text)) is not None and not re.match(r"[-+]?0\d", text)
    return Decimal(text) if is_number else None


def are_close(first: Decimal, second: Decimal) -> bool:
    return abs(first - second) <= min(_RELATIVE_NOISE * abs(first), _MOST_NOISE)


def are_same(first: Decimal, second: Decimal, is_code: IsCode) -> bool:
    is_respelt = first == second != first.to_integral_value() and str(first) != str(second)
    return are_close(first, second) and not (is_respelt and is_code(first, second))


def codes_in(kb: KnowledgeBase | None) -> IsCode:
    """They are codes if the graph has one as text and neither as a number; or with no graph."""

    @cache
    def is_held(value: Literal, *kinds: str) -> bool:
        assert kb is not None
        relations = [name for name, info in kb.schema.relations.items() if info.value in kinds]
        return any(kb.have_answers([Join(Relation(name), value) for name in relations]))

    def is_code(first: Decimal, second: Decimal) -> bool:
        if kb is None:
            return True
        if is_held(Literal(str(first), XSD + "decimal"), "integer", "float"):
            return False
        return any(is_held(Literal(str(each)), "text") for each in (first, second))

    return is_code


def one_spelling(texts: Iterable[str], is_code: IsCode) -> dict[str, str]:
    """For each numeral among the texts, one text that stands for all that are the same number."""
    numbers = sorted((n, text) for text in set(texts) if (n := numeral(text)) is not None)
    spelling: dict[str, str] = {}
    leader: tuple[Decimal, str] | None = None
    for number, text in numbers:
        if leader is None or not are_same(leader[0], number, is_code):
            leader = number, text
        spelling[text] = leader[1]
    return spelling

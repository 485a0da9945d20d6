"""Finds words that a form uses, but not where the sentence puts them."""

from collections.abc import Iterator

from kbqa.values import LiteralLink
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.english import LIGHT_VERBS
from kbqa_plugins.searches.checked.account.meanings import CLOSE, SAME
from kbqa_plugins.searches.checked.account.requests import MET_BY, Request
from kbqa_plugins.searches.checked.account.terms import Term, WordSense
from kbqa_plugins.searches.checked.account.uses import WORDING, Account

QUANTITY = WordSense("amounts", "quantity")
PRICE = WordSense("amounts", "price")

_BEFORE_AN_ID = frozenset("id no number code of with an the is whose # . \" ' :".split())
_BEFORE_AN_OPERAND = frozenset("by of the their its his her a an".split())


def misplaced(account: Account) -> Iterator[int]:
    """The numbers of those words."""
    for request in account.met:
        if request.kind in ("total", "average", "order"):
            yield from _of_another_operand(request, account)
        elif request.kind in ("bound", "comparative"):
            yield from _of_an_equality(request, account)
    yield from _of_another_id(account)
    yield from _of_another_name(account)
    yield from _of_a_quantity(account)
    yield from _of_another_event(account)


def _of_another_operand(request: Request, account: Account) -> Iterator[int]:
    """In "ordered by date", the order must be by the date."""
    matches, number = account.matches, request.words[-1] + 1
    is_by = matches.sentence.text_at(number) == "by"
    while matches.sentence.text_at(number) in _BEFORE_AN_OPERAND:
        number += 1
    while account.role_at(number + 1) == "relation":
        number += 1
    if account.role_at(request.words[0]) != "operator" or account.role_at(number) != "relation":
        return
    named = account.uses[number].part
    is_a_column = isinstance(named, Item) and not named.end
    operands = [i for name, i in account.parts.operands if name in MET_BY[request.kind]]
    is_applied = any(matches.likeness(number, item).any >= CLOSE for item in operands)
    if (
        is_a_column
        and (is_by or request.kind != "order")
        and named not in operands
        and not is_applied
    ):
        yield from request.words


def _of_an_equality(request: Request, account: Account) -> Iterator[int]:
    """In "after 2010", the year must not be asked to equal 2010."""
    number = request.words[-1] + 1
    number += account.matches.sentence.text_at(number) == "than"
    link = account.uses[number].part if number in account.uses else None
    if isinstance(link, LiteralLink) and link.value.datatype:
        tests = [
            test for other, ts in account.links.items() if other.span == link.span for test in ts
        ]
        if tests and all(test.operator in ("eq", "WITHIN") for test in tests):
            yield from request.words


def _of_another_id(account: Account) -> Iterator[int]:
    """In "game id 75", the id must be a game's, and not that of a row which links games."""
    matches = account.matches
    for link, tests in account.links.items():
        ids = [test.item for test in tests if test.item and matches.meanings.label(test.item).is_id]
        number = min(matches.links[link], default=0) - 1
        while matches.sentence.text_at(number) in _BEFORE_AN_ID:
            number -= 1
        if not ids or account.role_at(number) not in ("class", "relation"):
            continue
        classes = (i for i in matches.in_schema(number, SAME) if i.kind == "class")
        is_a_class = any(" " not in item.label for item in classes)
        if is_a_class and not any(_is_the_id_of(number, item, account) for item in ids):
            yield number


def _is_the_id_of(number: int, column: Item, account: Account) -> bool:
    matches = account.matches
    owner = matches.outline.classes[column.owner].label.split()
    # The last word of "game publisher" says what its rows are, unless both words were said.
    is_whole = len(owner) == 1 or account.role_at(number - 1) in ("class", "relation")
    heads = [*column.label.split(), *owner[-1:] * is_whole]
    return any(matches.meanings.alike(matches.words[number].text, head) >= CLOSE for head in heads)


def _of_another_name(account: Account) -> Iterator[int]:
    """To ask for "the publisher name" is to ask that the publisher be shown."""
    matches, sentence, shown = account.matches, account.matches.sentence, account.parts.shown
    classes = {item.owner for item in shown if not item.end} | {item.end for item in shown}
    for number, word in enumerate(matches.words):
        is_a_name = word.text in ("name", "names", "title") and account.role_at(number) == "wording"
        owner = number - (3 if sentence.text_at(number - 1) == "s" else 1)
        if not is_a_name or owner < 0 or not sentence.is_asked_for(number):
            continue
        use, named = account.uses[owner], matches.in_schema(owner)
        if use.role == "class" or use.ground == "implied_class":
            meant = (i.id for i in (*named, use.part) if isinstance(i, Item) and i.kind == "class")
            if shown and not any(matches.outline.meet(a, b) for a in meant for b in classes if b):
                yield from (owner, number)


def _of_a_quantity(account: Account) -> Iterator[int]:
    """Where sales have a quantity, "how many products were sold?" may ask for units."""
    matches, sentence = account.matches, account.matches.sentence
    for number, word in enumerate(matches.words):
        if word.is_participle and QUANTITY in word.term.speaks_of and unused_tallies(account):
            subject = number - 1 - (sentence.text_at(number - 1) in ("were", "was", "are"))
            before = account.uses.get(subject - 1, WORDING)
            is_counted = account.role_at(subject) == "class" and before.part == "COUNT"
            if is_counted and all(sense.family != "people" for sense in matches.senses_at(subject)):
                yield number


def unused_tallies(account: Account) -> list[Item]:
    """The columns that say how many, in the classes of a form that counts rows instead."""
    matches, parts = account.matches, account.parts
    classes = {item.id for item in parts.items} if parts.counted else set()
    numbers = (i for i in matches.schema_items if i.kind == "number" and i.owner in classes)
    return [
        item
        for item in numbers
        if item not in parts.items
        and (QUANTITY in matches.meanings.label(item).senses or item.label.startswith("num "))
    ]


def _of_another_event(account: Account) -> Iterator[int]:
    """Where someone lives is not the place of their birth, nor the town that they work in."""
    matches, meanings = account.matches, account.matches.meanings
    texts = [word.text for word in matches.words if word.is_content]
    for item in (i for i in account.parts.items if i.kind in ("link", "text")):
        events = [
            each
            for each in meanings.label(item).own
            if _is_an_event(each) and all(meanings.alike(text, each.text) < CLOSE for text in texts)
        ]
        for number, word in enumerate(matches.words if events else ()):
            use, senses = account.uses[number], word.term.speaks_of
            is_its_end = (
                isinstance(use.part, Item) and use.part.id == item.end and use.strength < SAME
            )
            is_its_verb = (
                use.part is item or is_its_end or (use.ground and not account.has_a_word(item))
            )
            is_another = senses and all(senses.isdisjoint(e.names | e.speaks_of) for e in events)
            if word.role == "verb" and is_its_verb and is_another:
                yield number


def _is_an_event(word: Term) -> bool:
    is_a_verb = "VERB" in word.lemmas and word.speaks_of and not word.names
    return word.text in ("birth", "death") or bool(is_a_verb and word.bases.isdisjoint(LIGHT_VERBS))

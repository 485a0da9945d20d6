"""Accounts for a word that the rules leave over, by what the model's decoder made of it."""

from collections.abc import Sequence

from kbqa.values import Phrase
from kbqa_plugins.common.english.as_typed import as_typed
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.meanings import LOOSE, SAME
from kbqa_plugins.searches.checked.account.uses import Account, Use, naming, passing
from kbqa_plugins.searches.checked.account.verbs import may_only_link

_NEAR = 0.45  # a cosine


def _is_plain(number: int, account: Account) -> bool:
    """Whether it is no name, no number, and asks for no operator."""
    matches, word = account.matches, account.matches.words[number]
    is_spoken_for = any(number in request.words for request in matches.requests)
    is_a_term = any(number in matches.sentence.within(each.span) for each in matches.term_phrases)
    is_a_name = word.is_capitalised or matches.names_at(number)
    return word.is_content and not (is_spoken_for or is_a_term or is_a_name)


def _may_name(number: int, item: Item, account: Account) -> bool:
    """The decoder points at some part for nearly any word, so it only decides a near thing.

    A word with a known sense is not another column: "weigh" is no price, nor "email" an id.
    """
    matches, label = account.matches, account.matches.meanings.label(item)
    senses = matches.words[number].term.names | matches.words[number].term.speaks_of
    is_taken = any(rival.kind == item.kind for rival in matches.in_schema(number, SAME))
    if account.has_a_word(item) or is_taken or label.is_id or item.kind == "date":
        return False
    return bool(senses & label.senses) if senses else matches.likeness(number, item).any >= _NEAR


def _learnt_use(number: int, phrase: Phrase, account: Account) -> Use | None:
    item = next((each for each in account.parts.items if each.id == phrase.part), None)
    word = account.matches.words[number]
    # An adjective restricts, and a verb such as "weigh" asks for a column.
    if word.role == "noun" and not account.matches.sentence.is_attributive(number):
        is_named = item and _may_name(number, item, account)
        return naming(item, LOOSE, "pointed_at") if item and is_named else None
    is_of_an_amount = any(sense.family == "amounts" for sense in word.term.speaks_of)
    is_a_link = word.role == "verb" and not is_of_an_amount and may_only_link(number, account)
    return passing("learnt_wording") if is_a_link else None


def account_by_the_model(phrases: Sequence[Phrase], account: Account) -> None:
    """`phrases` are the model's own account. A word that it leaves over too stays so."""
    matches, by_span = account.matches, {phrase.span: phrase for phrase in phrases}
    for number in account.left_over:
        phrase = by_span.get(as_typed(matches.words[number].place, matches.question))
        is_open = phrase and phrase.role != "left over" and _is_plain(number, account)
        if phrase and is_open and (use := _learnt_use(number, phrase, account)):
            account.uses[number] = use

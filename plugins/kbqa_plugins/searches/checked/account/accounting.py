"""Gives each word of a question to a part of a form, or to mere wording, or leaves it over."""

from kbqa.forms import Form
from kbqa.values import LiteralLink
from kbqa_plugins.common.link_scores import LIKE
from kbqa_plugins.searches.checked.account import english
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.meanings import CLOSE, SAME, is_a_typo
from kbqa_plugins.searches.checked.account.nouns import stand_in, use_of_noun
from kbqa_plugins.searches.checked.account.operators import account_for_request
from kbqa_plugins.searches.checked.account.parts import parts_of
from kbqa_plugins.searches.checked.account.uses import UNUSED, WORDING, Account, Use, naming
from kbqa_plugins.searches.checked.account.values import account_for_values, means_no
from kbqa_plugins.searches.checked.account.verbs import use_of_verb

_OF_TIME = frozenset("early late new old young recent recently date year time day".split())
_BEFORE_A_VERB = frozenset("not to can which that".split())
_ONE = frozenset({"1", "one", "single", "once"})
_HARMLESS = english.FUNCTION_WORDS | english.IDLE_WORDS | english.FRAMES | english.COMMANDS


def account_of(form: Form, matches: Matches, *, is_single: bool) -> Account:
    """`is_single` if the form's result has at most one row."""
    account, words = Account(matches, parts_of(form, matches.outline)), matches.words
    account_for_values(form, account)
    for request in matches.requests:
        account_for_request(request, account, is_single=is_single)
    free = [number for number in range(len(words)) if number not in account.uses]
    for number in free:
        if use := _named(number, account):
            account.uses[number] = use
    # Nouns come first, as a verb's role depends on the things around it.
    for number in sorted(free, key=lambda n: words[n].role != "noun"):
        if number not in account.uses:
            account.uses[number] = _unnamed(number, account)
    return account


def _named(number: int, account: Account) -> Use | None:
    matches, parts = account.matches, account.parts
    word, items = matches.words[number], parts.items
    if word.role in ("command", "mark"):
        return None
    if word.role == "number":
        labelled = (
            i for i in items if word.text in (t.text for t in matches.meanings.label(i).own)
        )
        return next((naming(item, SAME) for item in labelled if item in parts.shown), None)
    is_of_a_date = word.is_participle and matches.sentence.text_at(number + 1) in _OF_TIME
    if (
        word.role == "modifier"
        and matches.sentence.text_at(number - 1) != "how"
        and not is_of_a_date
    ):
        # "The population of big cities" shows the population, and does nothing about "big".
        active = parts.active if matches.is_a_degree(number) else parts.tested
        items = [i for i in items if i in active or matches.likeness(number, i).any == SAME]
    for item, _, value in parts.tests:
        is_denied = means_no(value) != ("MINUS" in parts.operators)
        if item and is_denied and matches.meanings.is_opposite(word.term, item):
            return naming(item, SAME)
    least = SAME if word.is_capitalised and matches.names_at(number) else CLOSE
    best = max(items, key=lambda item: matches.likeness(number, item), default=None)
    if best and (strength := matches.likeness(number, best).any) >= least:
        if _is_a_predicate(number, account) and best in parts.shown and best.end == "":
            return (
                naming(best, strength) if best in parts.active or best.kind == "class" else UNUSED
            )
        is_a_name_too = strength < SAME and matches.names_at(number)
        return naming(best, strength, "passed_name" if is_a_name_too else "")
    if word.term.bases & _OF_TIME and (word.role == "noun" or matches.is_a_degree(number)):
        dates = filter(matches.meanings.is_dated, items if word.role == "noun" else parts.active)
        return next((naming(item, CLOSE) for item in dates), None)
    return None


def _is_a_predicate(number: int, account: Account) -> bool:
    """In "which products are in stock?", to show the stock is no answer."""
    sentence = account.matches.sentence
    place = number - 1 - (sentence.text_at(number - 1) in ("in", "on", "a", "an", "any"))
    subject = place - 1 - (sentence.text_at(place - 1) in ("that", "which", "who"))
    is_after_a_verb = sentence.text_at(place) in ("is", "are", "was", "were", "has", "have", "had")
    return is_after_a_verb and account.role_at(subject) == "class"


def _unnamed(number: int, account: Account) -> Use:
    matches, word = account.matches, account.matches.words[number]
    if word.role in ("mark", "grammar", "command") or word.text in _ONE:
        return WORDING
    names = matches.names_at(number)
    # Some thing may happen to be called "Long" or "Played", but then the word has no capital.
    is_a_name = word.is_capitalised or not word.term.lemmas or word.role == "modifier"
    if word.role == "verb" and word.term.bases.isdisjoint(english.LIGHT_VERBS):
        is_a_name |= any(isinstance(link, LiteralLink) for link in names)
    if word.role == "number" or (names and is_a_name and word.text not in english.IDLE_WORDS):
        return UNUSED
    use = _by_its_role(number, account)
    if use and names and use.role == "wording":
        return use._replace(ground="passed_name")
    is_known = any(number in listed and k.score > LIKE for k, listed in matches.links.items())
    return use or (UNUSED if is_known or matches.in_schema(number) else Use("left over", "unknown"))


def _by_its_role(number: int, account: Account) -> Use | None:
    matches, word = account.matches, account.matches.words[number]
    if word.text in english.IDLE_WORDS:
        return None if any(i.label == word.text for i in matches.schema_items) else WORDING
    if not (word.term.lemmas or word.is_capitalised) and any(
        is_a_typo(word.text, other) for other in _HARMLESS
    ):
        return WORDING
    if word.role != "noun":
        return use_of_verb(number, account) or stand_in(number, account)
    # In "which film did Ann direct?", nothing but its place tells that the word is a verb.
    before = matches.sentence.text_at(number - 1)
    is_after_its_subject = account.role_at(number - 1) in ("class", "relation", "value")
    may_be_a_verb = word.can_be("VERB") and (is_after_its_subject or before in _BEFORE_A_VERB)
    return use_of_noun(number, account) or (use_of_verb(number, account) if may_be_a_verb else None)

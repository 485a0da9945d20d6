"""Accounts for the words of the owner's terms, which mean those terms and nothing else."""

import re
from collections.abc import Iterator

from kbqa import forms
from kbqa.forms import Form
from kbqa.forms.terms import terms_of
from kbqa_plugins.common.names.plain_words import NEGATIONS, name_key
from kbqa_plugins.common.schemas.nouns import nouns_of
from kbqa_plugins.common.schemas.routes import routes_from
from kbqa_plugins.common.schemas.term_phrases import TermPhrase, dates_named
from kbqa_plugins.searches.checked.account.meanings import SAME
from kbqa_plugins.searches.checked.account.uses import UNUSED, Account, naming

_DENIES = re.compile(r"\b(?:no|not|non|neither|nor|without|excluding|except)(?: an?| any| the)?\W$")
_HAS_NONE = re.compile(r"\b(?:no|without(?: an?| any)?) $")
_RANKS = frozenset("ARGMAX ARGMIN ASC DESC".split())


def account_for_terms(form: Form, account: Account) -> None:
    phrases = [phrase for phrase in account.matches.term_phrases if not phrase.codes]
    # Where one wording has two terms, either will do.
    for phrase in sorted(phrases, key=lambda each: each.item in account.parts.items):
        listed = account.matches.sentence.within(phrase.span)
        if phrase.item in account.parts.items:
            is_misused = _misuses_the_set if phrase.item.kind == "class" else _misuses_the_measure
            use = UNUSED if is_misused(form, phrase, account) else naming(phrase.item, SAME)
            account.uses |= dict.fromkeys(listed, use)
        elif phrase.is_whole:
            account.uses |= dict.fromkeys(listed, UNUSED)


def _denied(form: Form) -> Iterator[Form]:
    return (part.right for part in forms.walk(form) if isinstance(part, forms.Minus))


def _misuses_the_set(form: Form, phrase: TermPhrase, account: Account) -> bool:
    matches = account.matches
    before = matches.sentence.text[: phrase.span[0]]
    denied = [part for part in _denied(form) if phrase.item.id in terms_of(part)]
    if denied and NEGATIONS.isdisjoint(re.findall(r"\w+", before)) and "other than" not in before:
        return True
    if _DENIES.search(before) and not denied and "COUNT" not in account.parts.operators[1:]:
        return True
    # In "no late orders in 2024", the year is of the orders that there must be none of.
    dates = [part for part in forms.walk(form) if isinstance(part, forms.DateTest)]
    inside = [part for each in denied for part in forms.walk(each)]
    if denied and _HAS_NONE.search(before) and any(date not in inside for date in dates):
        return True
    # In "which did Ann open in 2024?", the word is that of the date, and not the set "open".
    named = dates_named(phrase, matches.sentence.text, matches.outline)
    return any(date in account.parts.tested for date in named) or _is_of_others(phrase, account)


def _is_of_others(phrase: TermPhrase, account: Account) -> bool:
    """Where seniors are patients, "senior visits" are theirs, but "senior doctors" are not."""
    matches, outline = account.matches, account.matches.outline
    following = matches.sentence.within(phrase.span)[-1] + 1
    if matches.sentence.text_at(following - 1).endswith("s"):
        return False
    noun, own = name_key(matches.sentence.text_at(following)), outline.stated_class(phrase.item.id)
    named = [
        i.id for i in account.parts.items if i.kind == "class" and noun in nouns_of(i.id, outline)
    ]
    reached = (r[-1].end if r else name for name in named for r in routes_from(name, outline))
    return bool(named) and not any(outline.meet(name, own) for name in reached)


def _misuses_the_measure(form: Form, phrase: TermPhrase, account: Account) -> bool:
    matches, parts, name = account.matches, account.parts, phrase.item.id
    is_after_by = matches.sentence.text[: phrase.span[0]].endswith(" by ")
    if is_after_by and _RANKS.isdisjoint(parts.operators):
        return True
    # A rate of many rows, such as the share of them that failed, has no highest among single ones.
    of_rows = (
        part
        for part in forms.walk(form)
        if isinstance(part, forms.Aggregate | forms.Superlative | forms.Comparison)
        and part.operator != "SUM"
    )
    is_of_single_rows = any(part.chain == (forms.Relation(name),) for part in of_rows)
    return is_of_single_rows and matches.outline.kb.terms[name].needs_many

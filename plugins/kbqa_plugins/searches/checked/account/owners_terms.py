"""Accounts for the words of the owner's terms, which mean those terms and nothing else."""

from kbqa_plugins.searches.checked.account.meanings import SAME
from kbqa_plugins.searches.checked.account.uses import UNUSED, Account, naming


def account_for_terms(account: Account) -> None:
    phrases = [phrase for phrase in account.matches.term_phrases if not phrase.codes]
    # Where one wording has two terms, either will do.
    for phrase in sorted(phrases, key=lambda each: each.item in account.parts.items):
        listed = account.matches.sentence.within(phrase.span)
        if phrase.item in account.parts.items:
            account.uses |= dict.fromkeys(listed, naming(phrase.item, SAME))
        elif phrase.is_whole:
            account.uses |= dict.fromkeys(listed, UNUSED)

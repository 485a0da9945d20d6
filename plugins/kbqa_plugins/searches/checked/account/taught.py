"""Learns from an owner's examples what the words mean that the schema lacks."""

from collections.abc import Iterator

from kbqa.forms import Form
from kbqa_plugins.searches.checked.account.accounting import account_of
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.support import unasked


def taught_words(form: Form, matches: Matches) -> Iterator[tuple[str, str]]:
    """Each word that the right form leaves over, with the id of each part that it may mean.

    Those are the parts that have no other word, or else what the form shows.
    """
    account = account_of(form, matches, is_single=True)
    items = unasked(account).items or account.parts.shown
    for number in account.left_over:
        word, cause = matches.words[number], account.uses[number].part
        if word.is_content and cause in ("unknown", "unused") and not matches.names_at(number):
            yield from ((word.text, item.id) for item in items)

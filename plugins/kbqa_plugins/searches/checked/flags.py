"""Rewrites for relations that hold only yes or no, which the parser often gets wrong."""

from functools import partial

from kbqa import forms
from kbqa.forms import Form, Literal, Relation
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.meanings import CLOSE


def _flag(relation: Relation, matches: Matches) -> tuple[Item, dict[bool, Literal]] | None:
    items = (step.item for step in matches.outline.steps(relation) if not step.reverse)
    found = ((item, matches.outline.sample(item).flags) for item in items)
    return next((pair for pair in found if pair[1]), None)


def _opposites(item: Item, matches: Matches) -> list[int]:
    """The places of words such as "inactive", for a flag that is called "active"."""
    is_opposite = matches.meanings.is_opposite
    return [n for n, word in enumerate(matches.words) if is_opposite(word.term, item)]


def _as_a_yes(matches: Matches, form: Form) -> Form:
    """Active staff are those whose flag says yes, and not all who have the flag."""
    if not (isinstance(form, forms.Join) and isinstance(values := form.operand, forms.Join)):
        return form
    is_any = values.relation == form.relation.flipped() and isinstance(values.operand, forms.Class)
    flag = _flag(form.relation, matches) if is_any else None
    return forms.Join(form.relation, flag[1][True]) if flag and True in flag[1] else form


def _as_a_test(matches: Matches, form: Form) -> Form:
    """ "The active users" are users, and not the values of their flag."""
    if not (isinstance(form, forms.Join) and (flag := _flag(form.relation.flipped(), matches))):
        return form
    item, values = flag
    owner, opposites = matches.outline.classes[item.owner], _opposites(item, matches)
    for number in range(len(matches.words) - 1):
        is_its_word = number in opposites or matches.likeness(number, item).own >= CLOSE
        truth = number not in opposites
        if is_its_word and truth in values and matches.likeness(number + 1, owner).own >= CLOSE:
            return forms.And(form.operand, forms.Join(form.relation.flipped(), values[truth]))
    return form


def _as_said(matches: Matches, is_denied: bool, form: Form) -> Form:
    """One "not" makes either a MINUS or a no, and never both. "Inactive" makes a no."""
    if isinstance(form, forms.Minus):
        return forms.Minus(_as_said(matches, False, form.left), _as_said(matches, True, form.right))
    if isinstance(form, forms.And):
        return forms.And(*(_as_said(matches, is_denied, side) for side in form.children()))
    if not (isinstance(form, forms.Join) and (flag := _flag(form.relation, matches))):
        return form
    item, values = flag
    is_written = any(getattr(link, "value", None) in values.values() for link in matches.links)
    denials = sum(request.kind == "negation" for request in matches.requests)
    if is_written or form.operand not in values.values() or denials != is_denied:
        return form
    truth = not _opposites(item, matches)
    return (
        forms.Join(form.relation, values[truth])
        if truth in values and (is_denied or not truth)
        else form
    )


def with_flags_set(form: Form, matches: Matches) -> Form:
    form = _as_a_test(matches, forms.transform(form, partial(_as_a_yes, matches)))
    return forms.transform(form, partial(_as_said, matches, False))

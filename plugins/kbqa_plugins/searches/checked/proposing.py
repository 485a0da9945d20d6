"""Asks the model for forms, showing it each amount in the unit that the graph has it in.

The model tells which relation a number is of partly by its size, and "2 kg" is far below
every weight in grams. The forms that come back have the question's own numbers again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from kbqa import forms
from kbqa.forms import Class, Entity, Literal
from kbqa.interfaces import Proposer
from kbqa.values import Context, LiteralLink, SearchResult
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.amounts import Amount, exact
from kbqa_plugins.searches.checked.account.conversions import IN_A_RANGE, conversion, is_a_unit
from kbqa_plugins.searches.checked.account.matches import Matches
from kbqa_plugins.searches.checked.account.parts import Test
from kbqa_plugins.searches.checked.account.rewording import Span, reworded
from kbqa_plugins.searches.checked.account.units import unit_of
from kbqa_plugins.searches.checked.revenue import STAND_IN, revenue_in


def _likeliest_item(amount: Amount, matches: Matches) -> Item | None:
    """Of the relations that are in such a unit, the one that the question's words fit best."""
    dimensions = {unit.dimension for unit in amount.units}
    items = [
        item
        for item in matches.schema_items
        if item.kind == "number"
        and any(unit.dimension in dimensions for unit in unit_of(item, matches.meanings).units)
        and is_a_unit(amount, item, matches)
    ]
    places = range(len(matches.words))
    return max(items, key=lambda i: sum(matches.likeness(n, i).any for n in places), default=None)


def _stand_ins(matches: Matches) -> Iterator[tuple[LiteralLink, Literal]]:
    text, links = matches.sentence.text, matches.context.links.literals
    for amount in matches.amounts:
        item = _likeliest_item(amount, matches)
        starts = (
            k for k in links if k.span and IN_A_RANGE.fullmatch(text[k.span[1] : amount.span[0]])
        )
        bare = [k for k in starts if all(k.span != each.link.span for each in matches.amounts)]
        for link in (amount.link, *bare) if item else ():
            if exact(link.value) is not None:
                yield link, conversion(Test(item, "eq", link.value), link, amount, matches).value


def _read(context: Context, changes: dict[Span, str], model: Proposer, count: int) -> SearchResult:
    result = model.propose(reworded(context, changes), count)
    if not changes:
        return result
    # The places of the model's account are not the question's.
    return replace(result, hypotheses=tuple(replace(h, account=()) for h in result.hypotheses))


def _priced(
    context: Context, changes: dict[Span, str], matches: Matches, model: Proposer, count: int
) -> SearchResult | None:
    if (revenue := revenue_in(matches)) is None:
        return None
    result = _read(context, changes | {revenue.span: STAND_IN}, model, count)
    found = [replace(h, form=form) for h in result.hypotheses if (form := revenue.priced(h.form))]
    return replace(result, hypotheses=tuple(found)) if found else None


def proposed_for(
    matches: Matches, cuts: Sequence[Span], model: Proposer, count: int
) -> SearchResult:
    """`cuts` are words that the model is not to read."""
    context = matches.context
    written = {exact(link.value) for link in context.links.literals}
    shown: dict[LiteralLink, LiteralLink] = {}
    originals: dict[Fraction | None, Literal] = {}
    for link, value in _stand_ins(matches):
        if exact(value) not in written and exact(value) not in originals:
            shown[link], originals[exact(value)] = replace(link, value=value), link.value

    def as_written(leaf: Class | Entity | Literal) -> Class | Entity | Literal:
        return originals.get(exact(leaf), leaf) if isinstance(leaf, Literal) else leaf

    literals = tuple(shown.get(link, link) for link in context.links.literals)
    context = replace(context, links=replace(context.links, literals=literals))
    changes = dict.fromkeys(cuts, "")
    result = _priced(context, changes, matches, model, count) or _read(
        context, changes, model, count
    )
    found = (replace(h, form=forms.rewrite(h.form, as_written)) for h in result.hypotheses)
    return replace(result, hypotheses=tuple(found))

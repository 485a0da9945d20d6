"""Has the simpler question answered, and builds the forms for the whole one from its forms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kbqa import forms
from kbqa.errors import FormError
from kbqa.values import Context, EntityLink, Hypothesis, LiteralLink, SearchResult
from kbqa_plugins.common.names.link_scores import INFLECTED
from kbqa_plugins.common.schemas.outline import Outline
from kbqa_plugins.common.schemas.term_phrases import TermPhrase, term_phrases
from kbqa_plugins.searches.checked.decomposing.edits import Edit, edited, restored
from kbqa_plugins.searches.checked.decomposing.grouped_forms import grouped
from kbqa_plugins.searches.checked.decomposing.grouping import Grouping, GroupingFinder
from kbqa_plugins.searches.checked.decomposing.relative_dates import (
    RelativeDate,
    relative_dates,
    with_date,
)
from kbqa_plugins.searches.checked.decomposing.shares import (
    Share,
    as_share,
    has_one_condition,
    share_in,
)
from kbqa_plugins.searches.checked.decomposing.variants import Variant, variant_in, with_variant

Parser = Callable[[Context], SearchResult]


@dataclass(frozen=True)
class Decomposition:
    context: Context
    outline: Outline
    date: RelativeDate | None
    grouping: Grouping | None
    share: Share | None
    variant: Variant | None
    terms: Sequence[TermPhrase]

    @property
    def edits(self) -> list[Edit]:
        single = (each.edit for each in (self.date, self.share, self.variant) if each)
        return [*single, *(self.grouping.edits if self.grouping else ())]

    @property
    def _words_besides_terms(self) -> str:
        """The "ship" of a term "days to ship" names no date."""
        text = self.context.question.text
        for start, end in (each.span for each in self.terms):
            text = text[:start] + " " * (end - start) + text[end:]
        return text

    def result(self, parse: Parser) -> SearchResult | None:
        """None unless the best form of the simpler question is sound, and can be built on."""
        inner = parse(edited(self.context, self.edits))
        if not _is_sound(inner):
            return None
        whole = self._whole(parse, inner.hypotheses[0]) if self.share else None
        found = [self._assembled(each, whole) for each in inner.hypotheses]
        return replace(inner, hypotheses=(*filter(None, found),)) if found[0] else None

    def _whole(self, parse: Parser, part: Hypothesis) -> Hypothesis | None:
        assert self.share
        edits = [each for each in self.edits if each.span[1] <= self.share.cut.span[0]]
        found = parse(edited(self.context, [*edits, self.share.cut]))
        is_clear = _is_sound(found) and has_one_condition(part.account, found.hypotheses[0].account)
        if not is_clear:
            return None
        best = found.hypotheses[0]
        try:
            is_dated = self.date and self.date.edit in edits
            return (
                replace(best, form=with_date(best.form, self.date))
                if self.date and is_dated
                else best
            )
        except FormError:
            return None

    def _assembled(self, inner: Hypothesis, whole: Hypothesis | None) -> Hypothesis | None:
        form, confidence = inner.form, inner.confidence
        # A share shows no rows by which to see that a guessed name was the wrong one.
        if self.share and (whole is None or inner.doubts):
            return None
        try:
            form = with_date(form, self.date) if self.date else form
            form = with_variant(form, self.variant) if self.variant else form
            if self.grouping:
                form = grouped(form, self.grouping, self._words_besides_terms, self.outline)
            if whole:
                form = as_share(form, whole.form, self.outline)
                confidence = min(confidence or 0, whole.confidence or 0)
            forms.parse(forms.to_text(form))  # It may pass a limit now.
        except FormError:
            return None
        account = tuple(restored(inner.account, self.edits, self.context.question))
        return replace(inner, form=form, confidence=confidence, account=account)


def _is_sound(result: SearchResult) -> bool:
    return bool(result.hypotheses) and not result.hypotheses[0].objection


def decomposition(context: Context, outline: Outline) -> Decomposition | None:
    terms = term_phrases(context.question.text, context.links, outline)
    date = next(relative_dates(context, outline.kb.today), None)
    share = share_in(context, terms, outline)
    grouping = None if share else GroupingFinder(context, terms, outline).grouping()
    variant = variant_in(context.question.text)
    found = Decomposition(context, outline, date, grouping, share, variant, terms)
    spans = sorted(edit.span for edit in found.edits)
    links: list[EntityLink | LiteralLink] = [*context.links.entities, *context.links.literals]
    names = [k.span for k in links if k.span and k.score >= INFLECTED and " " in k.mention]
    taken = [*names, *(each.span for each in terms if each.is_whole)]
    overlaps = any(a[1] > b[0] for a, b in pairwise(spans))
    overlaps |= any(a[0] < b[1] and b[0] < a[1] for a in spans for b in taken)
    return found if spans and not overlaps else None

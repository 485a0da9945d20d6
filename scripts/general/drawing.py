"""Chooses the kind of each generated question, and writes its record."""

from added_words import with_an_added_word
from follow_ups import FollowUpWriter
from of_groups import GroupWriter
from questions import QuestionWriter
from reports import Report

from kbqa import forms
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.idioms import padded

_AFRESH, _WITH_AN_ADDED_WORD = 0.08, 0.05


class Drawer(QuestionWriter, FollowUpWriter, GroupWriter):
    """`analysis` is the share of an analyst's questions, which favour the class `events`."""

    def __init__(self, graph, chance, analysis, events=None):
        super().__init__(graph, chance)
        self._analysis, self._events, self._last = analysis, events, None
        kinds = graph.kinds.values()
        said = [(k.nouns, [(a.label, a.entry) for a in k.attributes], k.sets) for k in kinds]
        self._known, self._nouns = str(said).lower(), sorted({n for k in kinds for n in k.nouns})

    def _way(self):
        lookups = {
            self.things: 10, self.which: 16, self.both: 2, self.count: 9, self.objects: 11,
            self.roles: 6, self.value: 15, self.table: 4, self.superlative: 11, self.top: 5,
            self.sorted_things: 1.5, self.total: 6, self.grouped: 3, self.with_counts: 1,
            self.yes_or_no: 10, self.check: 3, self.choice: 1, self.unanswerable: 10,
        }  # fmt: skip
        analyses = {
            self.total_report: 12, self.breakdown_report: 20, self.ranking_report: 12,
            self.share_report: 6, self.shares_of_the_whole: 1.5, self.contrast: 5,
            self.two_things: 1.5, self.two_totals: 1.5, self.average_of_totals: 2.5,
            self.of_wholes: 2, self.past_a_bound: 4, self.best_of_each: 3.5,
            self.by_a_calculation: 2, self.in_a_place: 2, self.list_report: 6,
            self.rate_report: 1.5, self.distinct_values: 2.5, self.how_long: 1, self.follow_up: 24,
        }  # fmt: skip
        is_analysis = self.maybe(self._analysis)
        return self.chance.weighted(analyses if is_analysis else lookups), is_analysis

    def _finished(self, text):
        text = padded(text, self.chance).replace(" ,", ",")
        return text.lower() if self.maybe(0.55) else text[0].upper() + text[1:] + "?"

    def _drawn(self):
        """The previous form, the form and the question. A form of None should be declined."""
        way, is_analysis = self._way()
        self.unknown_names = 0 if is_analysis else 0.04
        for _ in range(30):
            is_of_events = self._events and is_analysis and self.maybe(0.65)
            try:
                *after, form, text = way(
                    self._events if is_of_events else self.pick(self.graph.kinds.values())
                )
            except DeadEnd:
                continue
            if len(text.split()) <= self.chance.randint(13, 30):
                form = form.form() if isinstance(form, Report) else form
                return next(iter(after), None), form, text
        return self._drawn()

    def record(self):
        after, form, text = self._drawn()
        if form and self.maybe(_WITH_AN_ADDED_WORD):
            added = with_an_added_word(text, self._nouns, self._known, self.chance)
            form, text = (None, added) if added else (form, text)
        # A whole question starts afresh, whatever came before it.
        after = after or (self._last if self.maybe(_AFRESH + self._analysis / 10) else None)
        self._last = form or self._last
        labels = {"s_expression": forms.to_text(form)} if form else {"answerable": False}
        earlier = {"after": forms.to_text(after)} if after else {}
        return {"question": self._finished(text), **labels, **earlier, "generated": True}

"""Draws a later turn of a conversation: a short phrase that changes a report."""

from contextlib import suppress

from comparisons import ComparisonWriter
from english import spelt
from further_conditions import along
from report_parts import FUNCTION_WORDS
from reports import Order, Report
from wordings import adverb_for, provided

from kbqa import forms
from kbqa.forms import It
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import plural


def _require(condition):
    if not condition:
        raise DeadEnd


class FollowUpWriter(ComparisonWriter):
    """Each change takes a report, and gives the next one with the words that ask for it."""

    def other_value(self, report):
        old = self.pick(each for each in report.conditions if each.tails)
        if old.about == "time":
            new = self.time_of(report.kind)
        else:
            keys = (self.key(report.kind, 0) for _ in range(20))
            new = self.value_of(self.pick(key for key in keys if key.chain == old.about))
        conditions = tuple(new if each is old else each for each in report.conditions)
        said = self.pick([*new.tails[:2], *[new.name] * 2 * bool(new.name)])
        return report.changed(conditions=conditions), self.say("instead", it=said)

    def _of_them(self, report, said):
        if self.maybe(0.5):
            counted = report.changed(figures=(self.counted(),), columns=())
            return counted, self.say("how_many_of_them", said=said)
        return report.changed(figures=()), self.say("which_of_them", said=said)

    def narrowed(self, report):
        new, kind = self.any_condition(report.kind), report.kind
        _require(all(old.about != new.about for old in report.conditions))
        changed, said = (
            report.changed(conditions=(*report.conditions, new)),
            self.predicate(new, True),
        )
        is_of_rows = not (
            report.keys or report.order or any(f.measure or f.part for f in report.figures)
        )
        if is_of_rows and self.maybe(0.3):
            return self._of_them(changed, said)
        adjectives = [] if new.is_denied else new.before[:2]
        ways = [
            f"the {word} {self.pick(('ones', 'ones', plural(kind.nouns[0])))}"
            for word in adjectives
        ]
        ways += [new.name] * bool(new.name)
        if ways and self.maybe(0.15):
            new.is_denied = True
            return changed, self.say("leave_out", it=self.pick(ways))
        ways += [f"{self.pick('those|the ones')} that {said}", *new.tails[:2]]
        ways += [f"the ones {text}" for text in new.after[:1] * (not new.is_denied)]
        tail, name = next(iter(new.tails), None), new.name or next(iter(adjectives), None)
        return changed, self.say("only", it=self.pick(ways), tail=tail, name=name)

    def widened(self, report):
        old = self.pick(each for each in report.conditions if each.about == "time")
        kept = tuple(each for each in report.conditions if each is not old)
        return report.changed(conditions=kept), self.say("instead", it=self.say("all_time"))

    def regrouped(self, report):
        key = self.key(report.kind, 0.45)
        _require(not report.order and all(key.chain != each.chain for each in report.keys))
        changed = report.changed(figures=report.figures or (self.counted(),), columns=())
        if len(report.keys) == 1 and self.maybe(0.35):
            return changed.changed(keys=(*report.keys, key)), self.say("further_key", key=key.noun)
        return changed.changed(keys=(key,)), self.say(
            "other_key",
            key=key.noun,
            replacing=provided(report.keys, key.noun),
            counting=provided(not report.figures, key.noun),
            adverb=adverb_for(key, self.chance),
        )

    def in_total(self, report):
        _require(report.keys and not report.order)
        return report.changed(keys=()), self.say("in_total")

    def counting(self, report):
        _require(not (report.figures or report.order))
        return report.changed(figures=(self.counted(),), columns=()), self.say("how_many")

    def listing(self, report):
        _require(report.figures and not (report.keys or report.figures[0].part))
        who = provided(report.kind.name_kind == "person", "who")
        return report.changed(figures=()), self.say("which", who=who)

    def other_figure(self, report):
        old = report.figures[0] if report.figures else None
        _require((report.keys or not report.order) and not (old and old.part))
        if old and old.measure and self.maybe(0.4):
            function = self.pick(name for name in FUNCTION_WORDS if name != old.function)
            word = self.pick(FUNCTION_WORDS[function]).removesuffix(" of")
            text = self.say("instead", it=self.pick((word, f"the {word}")))
            return report.changed(figures=(old._replace(function=function),)), text
        new = self.figure(report.kind)
        noun = self.pick(new.nouns[:3]).format(plural(report.kind.nouns[0]))
        if not old:
            text = self.say("their_figure", noun=provided(new.measure and " " in noun, noun))
            return report.changed(figures=(new,), columns=()), text
        if not report.order and self.maybe(0.25):
            text = self.say("further_figure", noun=noun)
            return report.changed(figures=(*report.figures, new)), text
        text = self.say("instead", it=self.pick((noun, f"the {noun}")))
        return report.changed(figures=(new,)), text

    def other_columns(self, report):
        _require(not (report.keys or any(each.measure or each.part for each in report.figures)))
        attribute = self.pick(a for a in report.kind.attributes if "flag" not in a.entry)
        noun, shown = self.noun_for(attribute), report.columns or (It(),)
        if not report.figures and self.maybe(0.35):
            text = self.say("further_column", noun=noun, nouns=plural(noun))
            return report.changed(columns=(*shown, along(attribute))), text
        text = self.say("their_column", noun=noun, nouns=plural(noun))
        return report.changed(figures=(), columns=(along(attribute),)), text

    def turned(self, report):
        _require(report.order and report.order.kept)
        order = report.order._replace(is_down=not report.order.is_down)
        end = self.pick("highest|top|most" if order.is_down else "lowest|least|bottom")
        return report.changed(order=order), self.say("the_other_end", end=end)

    def ranked_anew(self, report):
        kept, is_down = self.pick((0, 1, 1, 3, 3, 5, 10)), self.maybe(0.75)
        changed, parts = report.changed(order=Order(is_down, kept)), {"by": ""}
        if not report.keys:
            _require(not any(each.measure or each.part for each in report.figures))
            attribute = self.attribute(report.kind, "range")
            changed, noun = (
                changed.changed(figures=(), ranked=along(attribute)),
                self.noun_for(attribute),
            )
            parts = {"by": f"by {noun}", "noun": noun}
        ways = ("sorted_groups", "first_group") if report.keys else ("sorted_rows", "first_row")
        return changed, self.say(
            ways[kept] if kept < 2 else "top_of_them",
            most=self.say("most" if is_down else "least"),
            order="descending" if is_down else "ascending",
            end="top" if is_down else "bottom",
            number=spelt(kept, self.chance),
            **parts,
        )

    def their_others(self, report):
        """From some rows to those that they are linked to. It gives a form, and no report."""
        _require(not report.figures and (report.conditions or report.order))
        link = self.pick(k for k in report.kind.links if k.nouns and k.end is not report.kind)
        others = forms.follow(report.changed(columns=()).listed(), link.chain)
        nouns = plural(self.pick(link.nouns))
        if self.maybe(0.4):
            return forms.Count(others), self.say("how_many_others", nouns=nouns)
        return others, self.say("their_others", nouns=nouns)

    def _change(self, report):
        ways = {
            self.other_value: 16, self.narrowed: 9, self.widened: 2, self.regrouped: 7,
            self.in_total: 3, self.counting: 8, self.listing: 4, self.other_figure: 4,
            self.other_columns: 6, self.turned: 6, self.ranked_anew: 6, self.their_others: 3,
        }  # fmt: skip
        for _ in range(12):
            with suppress(DeadEnd):
                return self.chance.weighted(ways)(report)
        raise DeadEnd

    def follow_up(self, kind):
        """The previous form, and the report or the form and the words of the next turn."""
        ways = {
            self.total_report: 5, self.list_report: 5, self.breakdown_report: 4,
            self.ranking_report: 2, self.share_report: 1,
        }  # fmt: skip
        before = self.chance.weighted(ways)(kind)[0]
        if self.maybe(0.3) and isinstance(second := self._change(before)[0], Report):
            before = second
        return before.form(), *self._change(before)

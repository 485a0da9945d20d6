"""Draws a second turn: a short phrase that changes a report, or a new question."""

from analyst import AnalystWriter
from english import spelt
from further_conditions import along
from report_parts import FUNCTION_WORDS
from reports import Order, Report

from kbqa import forms
from kbqa.forms import It
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import plural

_INSTEAD = (
    "and {}|and {}|what about {}|what about {}|how about {}|{}|now {}|same {}|{} instead|ok, and {}"
)
_ONLY = "only {}|just {}|only {} please|now only {}|limit that to {}|filter to {}|but only {}"


class FollowUpWriter(AnalystWriter):
    """Each change takes a report, and gives the next one with the words that ask for it."""

    def other_value(self, report):
        old = self.pick(c for c in report.conditions if c.tails)
        if old.about == "time":
            new = self.time_of(report.kind)
        else:
            keys = (self.key(report.kind, 0) for _ in range(20))
            new = self.value_of(self.pick(key for key in keys if key.chain == old.about))
        conditions = tuple(new if each is old else each for each in report.conditions)
        said = self.pick([*new.tails[:2], *[new.name] * 2 * bool(new.name)])
        return report.changed(conditions=conditions), self.pick(_INSTEAD).format(said)

    def narrowed(self, report):
        new = self.any_condition(report.kind)
        if any(old.about == new.about for old in report.conditions):
            raise DeadEnd
        ones = [f"the {word} ones" for word in new.before * (not new.is_denied)]
        ones += [
            f"{self.pick('those|the ones')} that {self.predicate(new, True)}",
            *new.tails,
            *[new.name] * bool(new.name),
        ]
        ways = [self.pick(_ONLY).format(self.pick(ones))] * 4 + [
            f"{self.pick(('', 'and '))}{t}" for t in new.tails[:2]
        ]
        ways += [f"{new.name} only"] * bool(new.name)
        changed, said = (
            report.changed(conditions=(*report.conditions, new)),
            self.predicate(new, True),
        )
        if (
            not (report.keys or report.order)
            and report.figures[:1] in ((), (self.counted(),))
            and self.maybe(0.3)
        ):
            if self.maybe(0.5):
                return changed.changed(
                    figures=(self.counted(),), columns=()
                ), f"how many of {self.pick('them|those|these')} {said}"
            return changed.changed(figures=()), f"which {self.pick('of them|of those|ones')} {said}"
        if new.name and self.maybe(0.12):
            new.is_denied = True
            return changed, self.pick(
                f"excluding {new.name}|without {new.name}|leave out {new.name}"
            )
        return changed, self.pick(ways)

    def widened(self, report):
        old = self.pick(c for c in report.conditions if c.about == "time")
        kept = tuple(each for each in report.conditions if each is not old)
        return report.changed(conditions=kept), self.pick(_INSTEAD).format(
            self.pick("for all time|for all years|across all dates")
        )

    def regrouped(self, report):
        (key,), figures = self.keys(report.kind, 1, 0.45), report.figures or (self.counted(),)
        if report.order or key.measure in [each.measure for each in report.keys]:
            raise DeadEnd
        changed = report.changed(figures=figures, keys=(key,), columns=())
        if len(report.keys) == 1 and self.maybe(0.35):
            ways = "and by {} too|also by {}|split that by {} as well|add {}|break each down by {}"
            return changed.changed(keys=(*report.keys, key)), self.pick(ways).format(key.noun)
        ways = "by {}|by {}|by {}|per {}|and by {}|now by {}|break that down by {}|split it by {}|for each {}|what about by {}"
        ways += "|by {} instead|by {} instead" * bool(
            report.keys
        ) + "|how many per {}|count them by {}" * (not report.figures)
        return changed, self.pick(ways).format(key.noun)

    def in_total(self, report):
        if not report.keys or report.order:
            raise DeadEnd
        return report.changed(keys=()), self.pick(
            "and in total|overall|what is the total|and overall|all together"
        )

    def counting(self, report):
        if report.figures or report.order:
            raise DeadEnd
        ways = "how many|how many|how many is that|how many are there|count them|how many of them|just the count|and how many are those"
        return report.changed(figures=(self.counted(),), columns=()), self.pick(ways)

    def listing(self, report):
        if report.keys or not report.figures or report.figures[0].part:
            raise DeadEnd
        ways = "list them|which ones|show them|show me those|which are they|can i see them"
        return report.changed(figures=()), self.pick(
            ways + "|who are they|name them" * (report.kind.name_kind == "person")
        )

    def other_figure(self, report):
        old = report.figures[0] if report.figures else None
        if (report.order and not report.keys) or (old and old.part):
            raise DeadEnd
        if old and old.measure and self.maybe(0.4):
            function = self.pick(name for name in FUNCTION_WORDS if name != old.function)
            word = self.pick(FUNCTION_WORDS[function]).removesuffix(" of")
            return report.changed(figures=(old._replace(function=function),)), self.pick(
                _INSTEAD
            ).format(f"the {word}")
        new = self.figure(report.kind)
        noun = self.pick(new.nouns[:3]).format(plural(report.kind.nouns[0]))
        if old and not report.order and self.maybe(0.25):
            return report.changed(figures=(*report.figures, new)), self.pick(
                "add the {}|also show the {}|with the {} too"
            ).format(noun)
        if not old:
            return report.changed(figures=(new,), columns=()), self.pick(
                "their {}|what is their {}|and the {} of those|{} for these"
            ).format(self.pick(new.nouns[-2:]) if new.measure else self.pick(()))
        return report.changed(figures=(new,)), self.pick(_INSTEAD).format(
            f"{self.pick(('', 'the '))}{noun}"
        )

    def other_columns(self, report):
        if report.keys or (report.figures and report.figures[0].measure):
            raise DeadEnd
        attribute = self.pick(a for a in report.kind.attributes if "flag" not in a.entry)
        noun, shown = self.noun_for(attribute), report.columns or (It(),)
        if not report.figures and self.maybe(0.35):
            ways = "with their {}|add the {}|also show their {}|include {} too|and their {} as well"
            return report.changed(columns=(*shown, along(attribute))), self.pick(ways).format(noun)
        ways = "their {1}|their {1}|and their {1}|what are their {1}|show their {0}|just the {1}|give me the {0} of each"
        return report.changed(figures=(), columns=(along(attribute),)), self.pick(ways).format(
            noun, plural(noun)
        )

    def ranked_anew(self, report):
        kept, is_down = self.pick((0, 1, 1, 3, 3, 5, 10)), self.maybe(0.75)
        number, most = (
            spelt(kept, self.chance),
            self.pick("highest|largest|most" if is_down else "lowest|smallest|least"),
        )
        if report.order and report.order.kept and self.maybe(0.5):
            ways = (
                "and the highest|what about the top|and the most",
                "and the lowest|what about the least|and the bottom|the opposite",
            )
            return report.changed(
                order=report.order._replace(is_down=not report.order.is_down)
            ), self.pick(ways[report.order.is_down])
        top = f"{self.pick(('', '', 'just the ', 'only the ', 'show the '))}{'top' if is_down else 'bottom'} {number}"
        if report.keys:
            ways = {
                0: f"sort it, {most} first|{most} first|sort {'descending' if is_down else 'ascending'}",
                1: f"which is the {most}|which one has the {most}|and the {most}",
            }
            return report.changed(order=Order(is_down, kept)), self.pick(ways.get(kept, top))
        if report.figures and report.figures[0].measure:
            raise DeadEnd
        attribute = self.attribute(report.kind, "range")
        noun = self.noun_for(attribute)
        ways = {
            0: f"sort them by {noun}, {most} first|{f'by {noun} descending' if is_down else f'sorted by {noun}'}",
            1: f"which of them has the {most} {noun}|the one with the {most} {noun}",
        }
        changed = report.changed(figures=(), order=Order(is_down, kept), ranked=along(attribute))
        return changed, self.pick(ways.get(kept, f"{top} by {noun}"))

    def their_others(self, report):
        """From some rows to those that they are linked to."""
        if report.figures or not (report.conditions or report.order):
            raise DeadEnd
        link = self.pick(k for k in report.kind.links if k.nouns and k.end is not report.kind)
        others, noun = (
            forms.follow(report.changed(columns=()).listed(), link.chain),
            plural(self.pick(link.nouns)),
        )
        if self.maybe(0.4):
            return forms.Count(others), f"how many {noun} do they have"
        return others, self.pick(f"their {noun}|and their {noun}|show the {noun} of those")

    def first_report(self, kind):
        ways = {
            self.total_report: 5,
            self.list_report: 5,
            self.breakdown_report: 4,
            self.ranking_report: 2,
            self.share_report: 1,
        }
        return self.chance.weighted(ways)(kind)[0]

    def change(self, report):
        ways = {
            self.other_value: 16, self.narrowed: 8, self.widened: 2, self.regrouped: 7,
            self.in_total: 3, self.counting: 8, self.listing: 4, self.other_figure: 4,
            self.other_columns: 6, self.ranked_anew: 6, self.their_others: 3,
        }  # fmt: skip
        for _ in range(12):
            try:
                return self.chance.weighted(ways)(report)
            except DeadEnd:
                continue
        raise DeadEnd

    def follow_up(self, kind):
        """The previous form, and the form and the words of the next turn."""
        before = self.first_report(kind)
        if self.maybe(0.3) and isinstance(second := self.change(before)[0], Report):
            before = second
        after, text = self.change(before)
        return before.form(), after.form() if isinstance(after, Report) else after, text

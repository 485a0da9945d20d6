"""Draws an analyst's plainer questions: a figure, a breakdown, a ranking or a list.

Each gives a `Report` or a form, and then its question.
"""

from english import listed, spelt
from report_parts import PartWriter
from reports import Figure, Order, Report
from wordings import adverb_for, provided

from kbqa import forms
from kbqa.forms import It
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import plural


class AnalystWriter(PartWriter):
    def _asked(self, report):
        """For its figures, by its keys."""
        figure, each = report.figures[0], self.each(report.keys)
        if figure.function in ("COUNT", "SUM") and not report.keys and self.maybe(0.7):
            figure = figure._replace(nouns=[noun for noun in figure.nouns if " " in noun])
        noun, tails = self.figure_phrase(report, figure)
        if report.figures[1:]:
            other = report.figures[1].nouns[0].format(plural(report.kind.nouns[0]))
            return self.say("figure", noun=listed([noun, other]), each=each, tails=tails)
        if figure.function == "COUNT" and self.maybe(0.5):
            rows, tails = self.figure_phrase(report, figure._replace(nouns=["{}"]))
            return self.say("figure", rows=rows, each=each, tails=tails)
        spent = None
        if figure.questions and all(condition.tails for condition in report.conditions):
            ending = f"{each} {self.tails(report.conditions)}".strip()
            spent = self.pick(figure.questions).format(ending or "in total")
        return self.say("figure", noun=noun, each=each, tails=tails, spent=spent)

    def total_report(self, kind):
        report = Report(kind, self.some_conditions(kind, 0, 1, 1, 1, 2, 2), (self.figure(kind),))
        return report, self._asked(report)

    def _reworded_breakdown(self, report):
        (first, *rest), figure = report.keys, report.figures[0]
        adverb = adverb_for(first, self.chance)
        if figure.function == "COUNT" and not adverb:
            figure = figure._replace(nouns=figure.nouns[:3])
        noun, tails = self.figure_phrase(report, figure)
        keys = {} if rest else {"key": first.noun, "keys": plural(first.noun)}
        rest = self.each(rest)
        return self.say("breakdown", noun=noun, tails=tails, adverb=adverb, rest=rest, **keys)

    def breakdown_report(self, kind):
        keys, figures = self.keys(kind, self.pick((1, 1, 1, 1, 2)), 0.33), [self.figure(kind)]
        if self.maybe(0.1) and (other := self.figure(kind))[:2] != figures[0][:2]:
            figures.append(other)
        report = Report(kind, self.some_conditions(kind, 0, 0, 0, 1, 1, 2), tuple(figures), keys)
        if any(condition.about == key.chain for condition in report.conditions for key in keys):
            raise DeadEnd
        if not figures[1:] and self.maybe(0.22):
            return report, self._reworded_breakdown(report)
        if self.maybe(0.08):
            order = Order(is_down=self.maybe(0.8))
            ending = self.say("falling" if order.is_down else "rising")
            return report.changed(order=order), f"{self._asked(report)}, {ending}"
        return report, self._asked(report)

    def most(self, report, is_down):
        """Such as "most visits" and "highest total cost", and then the tails."""
        figure = report.figures[0]
        if figure.function in ("MIN", "MAX"):
            raise DeadEnd
        if figure.function == "COUNT":
            ways = "most|most|highest number of" if is_down else "fewest|lowest number of|least"
            return self.figure_phrase(report, figure._replace(nouns=[self.pick(ways) + " {}"]))
        noun, tails = self.figure_phrase(report)
        return f"{self.say('most' if is_down else 'least')} {noun}", tails

    def ranking_report(self, kind):
        (key,), is_down = self.keys(kind, 1, 0.2), self.maybe(0.8)
        kept, figure = self.pick((1, 1, 1, 1, 3, 3, 5, 5, 10)), self.figure(kind)
        order = Order(is_down, kept)
        report = Report(kind, self.some_conditions(kind, 0, 0, 1), (figure,), (key,), order)
        is_by = self.maybe(0.7 if kept > 1 else 0.1)
        said, tails = self.figure_phrase(report) if is_by else self.most(report, is_down)
        size = self.pick("biggest|largest|best" if is_down else "smallest|worst")
        parts = {"noun" if is_by else "most": said, "tails": tails, "size": size}
        if kept > 1:
            end, number = "top" if is_down else "bottom", spelt(kept, self.chance)
            return report, self.say("top", end=end, number=number, keys=plural(key.noun), **parts)
        place, word = self.place() if self.maybe(0.15) else (0, "")
        report = report.changed(order=Order(is_down, int(not place), place), shows_figures=False)
        parts |= {"place": word} if is_by else {"most": f"{word} {said}"}
        is_a_person = key.owner.name_kind == "person" and not (key.attribute or key.chain[1:])
        is_plain = figure.function == "COUNT" and is_down and not (report.conditions or place)
        return report, self.say(
            "first",
            key=key.noun,
            who=provided(is_a_person, "who"),
            value=provided(key.attribute, key.noun),
            counted=provided(is_plain, plural(kind.nouns[0])),
            **parts,
        )

    def list_report(self, kind):
        conditions = self.some_conditions(kind, 0, 1, 1, 1, 2)
        report, rows = Report(kind, conditions), self.noun_phrase(kind, conditions)
        if self.maybe(0.6):
            return report, self.say("list", rows=rows)
        keys = self.keys(kind, self.pick((1, 1, 2)), 0)
        nouns = [key.noun + " name" * (not key.attribute and self.maybe(0.5)) for key in keys]
        report = report.changed(columns=(It(), *(key.measure for key in keys)))
        return report, self.say("with_columns", rows=rows, columns=listed(nouns))

    def distinct_values(self, kind):
        (key,), conditions = self.keys(kind, 1, 0), self.some_conditions(kind, 0, 0, 1)
        if not (key.attribute or conditions):
            raise DeadEnd
        values, is_counted = forms.follow(Report(kind, conditions).rows, key.chain), self.maybe(0.5)
        which = f"how many {self.pick('different|distinct|unique')}" if is_counted else "which|what"
        return forms.Count(values) if is_counted else values, self.say(
            "distinct",
            which=self.pick(which),
            keys=plural(key.noun),
            own=provided(not (conditions or key.chain[1:]), plural(key.noun)),
            rows=self.noun_phrase(kind, conditions),
        )

    def how_long(self, kind):
        done, (span, _) = self.attribute(kind, "done"), self.span(kind)
        keys, row = self.keys(kind, self.pick((0, 0, 1))), self.pick(kind.nouns)
        verb = self.pick(done.said("done"))
        text = self.say("how_long", row=row, rows=plural(row), done=verb, each=self.each(keys))
        return Report(kind, (), (Figure("AVG", span, []),), keys), text

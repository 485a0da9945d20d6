"""Draws questions that average, test or rank a figure of each group, or a calculated one."""

from analyst import AnalystWriter
from conditions import integer
from english import spelt
from further_conditions import along
from reports import Order, Report, beside
from wordings import adverb_for, provided

from kbqa import forms
from kbqa.forms import It
from kbqa_plugins.generators.templates.english import degrees, plural
from kbqa_plugins.generators.templates.idioms import COMPARISONS


class GroupWriter(AnalystWriter):
    def _superlative(self, attribute, is_down):
        adjectives = attribute.said("high" if is_down else "low")
        return degrees(self.pick(adjectives))[1] if adjectives else None

    def average_of_totals(self, kind):
        figure, (key,) = self.count_or_total(kind), self.keys(kind, 1, 0.3)
        report = Report(kind, self.some_conditions(kind, 0, 0, 0, 1), (figure,), (key,))
        (members, rows), is_a_count = report.groups(), figure.function == "COUNT"
        bare, tails = self.figure_phrase(report, figure._replace(nouns=figure.bare.nouns[:1]))
        return forms.Summary("AVG", members, figure.of(rows)), self.say(
            "average_of_totals",
            noun=f"{'number of' if is_a_count else 'total'} {bare}",
            rows=provided(is_a_count, bare),
            total=bare,
            adverb=adverb_for(key, self.chance),
            key=key.noun,
            tails=tails,
        )

    def of_wholes(self, kind):
        """A receipt's value is that of all its lines."""
        link = self.pick(k for k in kind.links if not k.fans_out and k.end.name_kind == "none")
        figure = self.total_of(kind)
        total = figure.of(forms.follow(It(), link.back.chain))
        parts = {"whole": self.pick(link.end.nouns), "noun": figure.nouns[0]}
        if self.maybe(0.5):
            text = self.say("average_of_wholes", **parts)
            return forms.Summary("AVG", link.end.form, total), text
        return beside(link.end.form, total), self.say("total_of_wholes", **parts)

    def past_a_bound(self, kind):
        figure, (key,) = self.figure(kind), self.keys(kind, 1, 0.1)
        report = Report(kind, self.some_conditions(kind, 0, 0, 1), (figure,), (key,))
        (members, rows), test = report.groups(), self.pick("gt|gt|gt|ge|lt")
        value, is_a_count = figure.of(rows), figure.function == "COUNT"
        noun, tails = self.figure_phrase(report, figure.bare)
        if test != "ge" and self.maybe(0.25):
            bound = forms.Summary("AVG", members, value)
            more, side = ("more", "above") if test == "gt" else ("fewer", "below")
            said = f"{more} {noun} than average"
            said = said if is_a_count else self.say("usual_total", noun=noun, side=side)
        else:
            number = self.pick((2, 3, 5, 10, 20) if is_a_count else (50, 200, 1000, 5000))
            amount = self.pick(COMPARISONS[test]).format(spelt(number, self.chance))
            bound, said = integer(number), f"{amount} {noun}"
            said = said if is_a_count else self.say("bound_of_total", noun=noun, amount=amount)
        form = forms.Having(members, test, value, bound)
        parts = {"keys": plural(key.noun), "said": said, "tails": tails}
        if self.maybe(0.2):
            return forms.Count(form), self.say("count_past_a_bound", **parts)
        return form, self.say("past_a_bound", **parts)

    def _best_rows(self, kind, is_down):
        """The two keys, the figure to rank by, and the words for them."""
        attribute, end = self.attribute(kind, "range"), self.say("most" if is_down else "least")
        value = forms.Aggregate("MAX" if is_down else "MIN", It(), attribute.chain)
        noun, adjective = self.noun_for(attribute), self._superlative(attribute, is_down)
        words = {"most": f"{end} {noun}", "by": noun, "adjective": adjective}
        return self.key(kind, 0.15), It(), self.pick(kind.nouns), value, words

    def _best_groups(self, kind, is_down):
        (apart, key), figure = self.keys(kind, 2, 0.2), self.count_or_total(kind)
        report = Report(kind, (), (figure,))
        words = {"most": self.most(report, is_down)[0], "by": self.figure_phrase(report)[0]}
        return apart, key.measure, key.noun, figure.of(It()), words

    def best_of_each(self, kind):
        is_down, kept = self.maybe(0.85), self.pick((1, 1, 1, 2, 3))
        way = self.pick((self._best_rows, self._best_groups))
        apart, ranked, noun, value, words = way(kind, is_down)
        groups = forms.Group(kind.form, (apart.measure, ranked))
        number, nouns = (spelt(kept, self.chance), plural(noun)) if kept > 1 else ("", noun)
        top = provided(is_down, "top")
        best = self.say("the_best", number=number, noun=nouns, top=top, **words)
        one = provided(kept == 1, noun)
        text = self.say("best_of_each", best=best, key=apart.noun, one=one, most=words["most"])
        return forms.Per((apart.measure,), Order(is_down, kept).of(groups, value)), text

    def by_a_calculation(self, kind):
        (measure, noun), conditions = self.computed(kind), self.some_conditions(kind, 0, 0, 1)
        rows, row = Report(kind, conditions).rows, self.noun_phrase(kind, conditions, many=False)
        if self.maybe(0.5):
            many = self.noun_phrase(kind, conditions)
            return beside(rows, measure), self.say("calculated", rows=many, row=row, noun=noun)
        is_down = self.maybe(0.8)
        text = f"which {row} has the {self.say('most' if is_down else 'least')} {noun}"
        return Order(is_down, 1).of(rows, measure), text

    def in_a_place(self, kind):
        attribute, is_down = self.attribute(kind, "range"), self.maybe(0.75)
        (place, word), row = self.place(), self.pick(kind.nouns)
        ranked = Order(is_down, place=place).of(kind.form, along(attribute))
        end = self.pick("highest|largest" if is_down else "lowest|smallest")
        parts = {"place": word, "end": end, "noun": self.noun_for(attribute), "row": row}
        if self.maybe(0.35):
            text = self.say("nth_value", rows=plural(row), **parts)
            return forms.follow(ranked, attribute.chain), text
        adjective = self._superlative(attribute, is_down)
        return ranked, self.say("nth_thing", adjective=adjective, **parts)

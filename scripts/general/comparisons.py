"""Draws questions that set one figure against another: shares, differences, ratios and growth."""

from analyst import AnalystWriter
from conditions import Condition, leading
from reports import Order, Report, beside
from wordings import provided

from kbqa import forms
from kbqa.forms import Calculation
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import degrees, plural


class ComparisonWriter(AnalystWriter):
    def share_report(self, kind):
        part, share = self.any_condition(kind), self.say("share")
        drawn = self.some_conditions(kind, 0, 0, 0, 1)
        conditions = tuple(each for each in drawn if each.about != part.about)
        figure, some = self.counted() if self.maybe(0.75) else self.total_of(kind), [part]
        report = Report(kind, conditions, (figure._replace(part=part),))
        if figure.function == "SUM":
            noun, tails = self.figure_phrase(report, figure)
            source = self.pick((*part.tails, f"from {self.noun_phrase(kind, some)}"))
            parts = {"share": share, "noun": noun, "tails": tails, "source": source}
            return report, self.say("share_of_total", **parts)
        keys, rows = self.keys(kind, self.maybe(0.2)), self.noun_phrase(kind, conditions)
        return report.changed(keys=keys), self.say(
            "share_of_rows",
            share=share,
            rows=rows,
            whole=provided(not keys, rows),
            said=self.predicate(part, True),
            some=self.noun_phrase(kind, some),
            among=f"among {rows}" * bool(conditions),
            each=self.each(keys),
        )

    def rate_report(self, kind):
        """Such as "cancellation rate by channel"."""
        attribute = self.attribute(kind, "rates")
        written, noun = self.pick(attribute.said("rates")).split(":")
        value = attribute.values.get(True if written == "yes" else written) or self.pick(())
        figure = self.counted()._replace(part=Condition(leading(attribute.chain, value), []))
        conditions = (self.time_of(kind),) if self.maybe(0.3) else ()
        keys, tails = self.keys(kind, self.pick((0, 1, 1))), self.tails(conditions)
        report = Report(kind, conditions, (figure,), keys)
        if keys and self.maybe(0.3):
            ranked = report.changed(order=Order(True, 1), shows_figures=False)
            return ranked, self.say("highest_rate", key=keys[0].noun, noun=noun, tails=tails)
        return report, self.say("rate", noun=noun, each=self.each(keys), tails=tails)

    def shares_of_the_whole(self, kind):
        figure, keys = self.count_or_total(kind), self.keys(kind, 1, 0.1)
        report = Report(kind, self.some_conditions(kind, 0, 0, 1), (figure,), keys)
        members, rows = report.groups()
        share = Calculation("PERCENT", (figure.of(rows), figure.of(report.rows)))
        noun, tails = self.figure_phrase(report, figure.bare)
        parts = {"noun": noun, "tails": tails, "key": keys[0].noun, "each": self.each(keys)}
        text = self.say("shares_of_the_whole", share=self.say("share"), **parts)
        return beside(members, share), text

    def _two_of(self, kind):
        """Two conditions that differ in one value."""
        if self.maybe(0.55):
            key = self.key(kind, 0)
            return self.value_of(key), self.value_of(key)
        chain, owner = self.dated_owner(kind)
        if self.maybe(0.35):
            unit = self.pick("year|year|month|quarter")
            return [self.in_the_period(owner, chain, f"{end} {unit}") for end in ("this", "last")]
        return [self.in_the_year(owner, chain, y) for y in self.chance.sample(range(2022, 2027), 2)]

    def contrast(self, kind):
        (first, second), figure = self._two_of(kind), self.figure(kind)
        report = Report(kind, self.some_conditions(kind, 0, 0, 0, 1), (figure,))
        if first.form == second.form or any(c.about == first.about for c in report.conditions):
            raise DeadEnd
        one, other = (figure.of(forms.And(report.rows, each.form)) for each in (first, second))
        way = self.chance.weighted({"SUB": 5, "DIV": 2, "GROWTH": 2, "BOTH": 1.5})
        form = Calculation("DIV" if way == "DIV" else "SUB", (one, other))
        form = Calculation("PERCENT", (form, other)) if way == "GROWTH" else form
        noun, tails = self.figure_phrase(report, figure._replace(nouns=figure.nouns[:2]))
        things = noun.removeprefix("number of ")
        more = f"{'many' if things.split()[0].endswith('s') else 'much'} more {things}"
        return forms.Row((one, other)) if way == "BOTH" else form, self.say(
            way,
            noun=noun,
            tails=tails,
            first=first.name,
            second=second.name,
            here=self.pick(first.tails),
            there=self.pick(second.tails),
            more=provided(figure.function in ("COUNT", "SUM") and "total" not in noun, more),
            since=provided(first.about == "time", f"from {second.name} to {first.name}"),
        )

    def two_things(self, kind):
        attribute = self.attribute(kind, "range")
        noun, chain = self.noun_for(attribute), attribute.chain
        if self.maybe(0.25):
            ends = tuple(forms.Aggregate(end, kind.form, chain) for end in ("MAX", "MIN"))
            text = self.say("range", noun=noun, rows=plural(kind.nouns[0]))
            return Calculation("SUB", ends), text
        things, (first, second) = zip(self.named(kind), self.named(kind), strict=True)
        more = next((degrees(adjective)[0] for adjective in attribute.said("high")), None)
        text = self.say("two_things", noun=noun, first=first, second=second, more=more)
        return Calculation("SUB", tuple(forms.Aggregate("SUM", t, chain) for t in things)), text

    def two_totals(self, kind):
        attributes, operator = self.two_attributes(kind, "adds"), self.pick("DIV|PERCENT|SUB")
        conditions = tuple(each for each in self.some_conditions(kind, 0, 0, 1) if each.tails)
        report = Report(kind, conditions, keys=self.keys(kind, self.pick((0, 1))))
        members, rows = report.groups() if report.keys else (None, report.rows)
        totals = tuple(forms.Aggregate("SUM", rows, each.chain) for each in attributes)
        first, second = map(self.noun_for, attributes)
        ending = {"each": self.each(report.keys), "tails": self.tails(conditions)}
        text = self.say(f"two_totals_{operator}", first=first, second=second, **ending)
        figure = Calculation(operator, totals)
        return beside(members, figure) if members else figure, text

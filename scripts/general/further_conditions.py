"""Draws the conditions that take a period, a calculation, a term, or a link to any depth."""

import calendar

from conditions import DEGREES, Condition, ConditionWriter, integer, leading
from english import spelt

from kbqa import forms
from kbqa.forms import Calculation, It
from kbqa.values import Links
from kbqa_plugins.common.english.periods import periods_in
from kbqa_plugins.common.schemas.period_tests import PeriodUse, period_test
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import plural
from kbqa_plugins.generators.templates.idioms import COMPARISONS
from kbqa_plugins.linkers.values.numbers import numbers_in

_AT_ANY_DEPTH = (
    "{}, directly or indirectly|{} directly or indirectly|{} at any level|{}, however indirectly|"
    "{} directly or not|{} all the way along the chain|{} at any depth"
)


def along(attribute):
    return forms.follow(It(), attribute.chain)


def _period_of(text):
    links = Links(literals=tuple(numbers_in(text.lower(), ())))
    return next(iter(periods_in(text.lower(), links).values()))


class FurtherConditionWriter(ConditionWriter):
    def relative_period(self):
        """An operator, the words for it, and the period that they name."""
        unit, year = (
            self.pick("year|year|month|month|quarter|week"),
            self.chance.randint(2022, 2026),
        )
        month, day = self.pick(calendar.month_name[1:]), self.pick(calendar.day_name)
        count, quarter = self.pick((2, 3, 6, 7, 12, 14, 30, 90)), self.chance.randint(1, 4)
        ways = {
            ("eq", self.pick(f"last {unit}|last {unit}|this {unit}|so far this {unit}")): 10,
            (
                "eq",
                f"in the {self.pick('last|past')} {count} {self.pick('day|day|month|week')}s",
            ): 4,
            (
                "eq",
                self.pick("today|yesterday|year to date|in the past year|in the current month"),
            ): 2,
            (
                "eq",
                self.pick(f"in Q{quarter} {year}|in the first quarter of {year}|in H2 {year}"),
            ): 3,
            ("eq", self.pick(f"in {month}|in {month}|on {day}s|on a {day}|at weekends")): 3,
            ("eq", f"in the {year // 10 * 10 - self.pick((0, 10, 30))}s"): 1,
            ("lt", self.pick(f"before this {unit}|more than {count} days ago")): 1,
            ("ge", f"since last {unit}"): 0.5,
        }
        operator, text = self.chance.weighted(ways)
        return operator, text, _period_of(text)

    def in_the_period(self, kind, chain, text):
        """Of the things along a chain."""
        date = self.main_date(kind) or self.pick(())
        if date.is_year:
            raise DeadEnd
        test = period_test(PeriodUse(date.chain, "eq"), _period_of(text))
        return Condition(leading(chain, test), [], about="time", tails=[text], name=text)

    def in_a_period(self, kind):
        attribute = self.date_of(kind)
        operator, text, period = self.relative_period()
        if attribute.is_year and not period.is_of_years:
            raise DeadEnd
        form = period_test(
            PeriodUse(attribute.chain, operator, kind.form, attribute.is_year), period
        )
        return self.dated(kind, attribute, form, text)

    def dates_with_an_end(self, kind):
        done = self.attribute(kind, "done")
        return self.pick(
            a
            for a in kind.attributes[: kind.attributes.index(done)]
            if "years" in a.entry and "follows" not in a.entry
        ), done

    def against_a_deadline(self, kind):
        done = self.attribute(kind, "done")
        due = self.pick(a for a in kind.attributes if a.entry.get("name") == "deadline")
        verb, noun, is_late = self.pick(done.said("done")), self.noun_for(due), self.maybe(0.75)
        ways = [
            f"was {verb} {'after' if is_late else 'before'} {self.pick('the|their')} {noun}"
        ] * 3
        ways += [
            f"have a {self.noun_for(done)} {'later' if is_late else 'earlier'} than the {noun}"
        ]
        ways += [f"was {verb} {'late' if is_late else 'early'}"] * 2
        form = forms.Compared(kind.form, "gt" if is_late else "lt", along(done), along(due))
        return Condition(form, ways, before=["late"] * is_late, about=done)

    def not_yet(self, kind):
        done = self.attribute(kind, "done")
        verb, has_one = (
            self.pick(done.said("done")),
            leading(done.chain, forms.follow(kind.form, done.chain)),
        )
        ways = [
            f"have not been {verb}{self.pick(('', ' yet'))}",
            f"be not yet {verb}",
            f"was never {verb}",
        ]
        return Condition(forms.Minus(kind.form, has_one), ways, about=done)

    def two_attributes(self, kind, key):
        first = self.attribute(kind, key)
        return first, self.pick(a for a in kind.attributes if key in a.entry and a is not first)

    def two_columns(self, kind):
        first, second = self.two_attributes(kind, "range")
        test, one, other = self.pick("gt|lt"), self.noun_for(first), self.noun_for(second)
        more = self.pick((f"{self.pick(DEGREES[test])} than", "above" if test == "gt" else "below"))
        its = self.pick(("the ", "their ", "its ", ""))
        after = [f"where {one} is {more} {its}{other}", f"whose {one} is {more} {its}{other}"]
        after += [f"where the {one} exceeds {its}{other}"] * (test == "gt")
        form = forms.Compared(kind.form, test, along(first), along(second))
        return Condition(form, [f"have a {one} {more} {its}{other}"], after * 2, about=first)

    def against_its_own(self, kind):
        """Such as "with a higher salary than their manager"."""
        link = self.pick(k for k in kind.links if k.end is kind and k.nouns and not k.fans_out)
        attribute, test = self.attribute(kind, "range"), self.pick("gt|gt|lt")
        other, noun = f"their {self.pick(link.nouns)}", self.noun_for(attribute)
        more = "more" if test == "gt" else "less"
        ways = [f"have a {self.pick(DEGREES[test])} {noun} than {other}"]
        ways += [f"{verb} {more} than {other}" for verb in attribute.said("most")]
        theirs = forms.follow(It(), link.chain + attribute.chain)
        return Condition(
            forms.Compared(kind.form, test, along(attribute), theirs), ways, about=link
        )

    def taking_long(self, kind):
        start, done = self.dates_with_an_end(kind)
        test, days = self.pick("gt|gt|lt|le|ge"), self.pick((2, 3, 5, 7, 10, 14, 20))
        amount, verb = (
            self.pick(COMPARISONS[test]).format(spelt(days, self.chance)),
            self.pick(done.said("done")),
        )
        ways = [
            f"take/took {amount} days to be {verb}",
            f"was {verb} {amount} days after the {self.noun_for(start)}",
        ]
        ways += [f"was {verb} within {days} days"] * 2 * (test == "le")
        span = Calculation("DAYS", (along(start), along(done)))
        return Condition(forms.Having(kind.form, test, span, integer(days)), ways, about=done)

    def of_an_age(self, kind):
        born = self.pick(a for a in kind.attributes if a.entry.get("like") == "birth date")
        if born.is_year or any(a.entry.get("like") == "age" for a in kind.attributes):
            raise DeadEnd
        test, years = self.pick("gt|lt"), self.pick((18, 25, 30, 40, 50, 65))
        ways = ("older than {}|over {} years old", "younger than {}|under {} years old")[
            test == "lt"
        ]
        age = Calculation("YEARS", (along(born), Calculation("TODAY")))
        form = forms.Having(kind.form, test, age, integer(years))
        return Condition(form, [f"be {self.pick(ways).format(years)}"], about=born)

    def in_a_set(self, kind):
        word, form = self.pick(kind.sets)
        return Condition(form, [f"be {word}"], before=[word] * 5, about=form)

    def at_any_depth(self, kind):
        link = self.pick(
            k for k in kind.links if k.end is k.back.end and k.back is not k and not k.chain[1:]
        )
        thing, name = self.named(link.end)
        form = leading((link.chain[0]._replace(repeats=True),), thing)
        ways = [self.pick(_AT_ANY_DEPTH).format(f"{verb} {name}") for verb in link.verbs]
        return Condition(
            form, ways, [f"anywhere {near} {name}" for near in link.prepositions], about=link
        )

    def with_a_kind(self, kind):
        """Such as "beds with a drip sprinkler", where the link leads to any fixture."""
        link = self.pick(link for link in kind.links if link.end.below)
        narrower = self.pick(link.end.family[1:])
        noun = self.pick(narrower.nouns)
        some = self.pick((f"a {noun}", f"any {noun}", f"any {plural(noun)}"))
        ways = [f"{verb} {some}" for verb in link.verbs] + [f"have {some}"] * link.fans_out
        return Condition(leading(link.chain, narrower.form), ways, about=link)

    def ways_to_restrict(self):
        own = {
            self.in_a_period: 7, self.against_a_deadline: 6, self.not_yet: 3, self.two_columns: 2,
            self.taking_long: 3, self.of_an_age: 2, self.in_a_set: 30, self.at_any_depth: 5,
            self.with_a_kind: 30, self.against_its_own: 5,
        }  # fmt: skip
        return super().ways_to_restrict() | own

    def ways_to_deny(self):
        return super().ways_to_deny() | {
            self.with_a_kind: 0.5,
            self.not_yet: 0,
            self.in_a_set: 0.15,
        }

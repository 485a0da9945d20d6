"""Draws the figures, the keys and the short conditions of an analyst's questions."""

import inflection
from conditions import Condition, leading
from further_conditions import along
from noun_phrases import NounPhraseWriter
from reports import Figure, Key
from wordings import say

from kbqa.forms import Calculation
from kbqa_plugins.common.english.spelt_numbers import PLACE_WORDS
from kbqa_plugins.generators.templates.choosing import DeadEnd, split
from kbqa_plugins.generators.templates.english import Predicate

FUNCTION_WORDS = {
    "SUM": "total|total|total|sum of|overall|combined",
    "AVG": "average|average|avg|mean",
    "MEDIAN": "median",
    "MAX": "highest|maximum|max|largest",
    "MIN": "lowest|minimum|min|smallest",
}
_PERIODS = {"MONTH": 10, "YEAR": 7, "QUARTER": 3, "WEEK": 1, "DAY": 1.5, "WEEKDAY": 1}
_ARITHMETIC = {
    "SUB": "{} minus {}|{} less {}|difference between {} and {}",
    "ADD": "{} plus {}",
    "DIV": "{} divided by {}|ratio of {} to {}",
}
_TIMES = "{} times {}|{} * {}|{} x {}|{} multiplied by {}"


class PartWriter(NounPhraseWriter):
    def say(self, kind, /, **parts):
        return say(self.chance, kind, **parts)

    def owners(self, kind):
        """The kind itself, and those that a row leads to one of, with the chain and last link."""
        found = [((), kind, None)]
        for chain, owner, _ in found:
            seen = [each[1] for each in found]
            onward = (k for k in owner.links if not k.fans_out and k.end not in seen)
            found += [(chain + k.chain, k.end, k) for k in onward if len(chain) < 2]
        return found

    def product(self, kind):
        """A price times a quantity, and its names."""
        price = self.attribute(kind, "times")
        amount = self.pick(
            a for a in kind.attributes if a.entry.get("name") == price.entry["times"]
        )
        held = " ".join(text for a in kind.attributes for text in (a.label, *a.said("nouns")))
        words = [word for word in price.said("worth") if word.split()[0] not in held]
        pair = self.chance.sample([price, amount], 2)
        spelt_out = self.pick(_TIMES).format(*map(self.noun_for, pair))
        if self.maybe(0.75):
            return Calculation("MUL", (along(price), along(amount))), self.pick(words)
        said = self.pick((spelt_out, f"{self.pick(words)} ({spelt_out})"))
        return Calculation("MUL", tuple(map(along, pair))), said

    def span(self, kind):
        dates = self.dates_with_an_end(kind)
        start, end = map(self.noun_for, dates)
        said = self.say("span", start=start, end=end, done=self.pick(dates[1].said("done")))
        return Calculation("DAYS", tuple(map(along, dates))), said

    def difference(self, kind):
        attributes, operator = self.two_attributes(kind, "adds"), self.pick("SUB|SUB|ADD|DIV")
        said = self.pick(_ARITHMETIC[operator]).format(*map(self.noun_for, attributes))
        return Calculation(operator, tuple(map(along, attributes))), said

    def computed(self, kind):
        """A measure of a row that no column holds, and its name."""
        return self.chance.weighted({self.product: 5, self.span: 2, self.difference: 1})(kind)

    def counted(self):
        return Figure(
            "COUNT",
            None,
            split("number of {}|number of {}|count of {}|total number of {}|total {}|{}"),
        )

    def total_of(self, kind):
        if any("times" in a.entry for a in kind.attributes) and self.maybe(0.5):
            measure, noun = self.product(kind)
            return Figure("SUM", measure, [noun, f"total {noun}", f"total {noun}"])
        attribute = self.attribute(kind, "adds")
        noun = self.noun_for(attribute)
        nouns = [noun, noun, f"total {noun}", f"{self.pick(FUNCTION_WORDS['SUM'])} {noun}"]
        nouns += [f"{noun} {done}" for done in attribute.said("moved")[: self.pick((0, 1, 2, 3))]]
        return Figure("SUM", along(attribute), nouns, attribute.said("spent"))

    def count_or_total(self, kind):
        return self.counted() if self.maybe(0.45) else self.total_of(kind)

    def figure(self, kind):
        way = self.chance.weighted(
            {"COUNT": 30, "adds": 42, "AVG": 16, "MEDIAN": 4, "MAX": 3, "MIN": 2, "SUM": 2}
        )
        if way in ("COUNT", "adds"):
            return self.counted() if way == "COUNT" else self.total_of(kind)
        if self.maybe(0.25):
            measure, noun = self.computed(kind)
        else:
            measure, noun = (
                along(attribute := self.attribute(kind, "range")),
                self.noun_for(attribute),
            )
        return Figure(way, measure, [f"{self.pick(FUNCTION_WORDS[way])} {noun}"])

    def dated_owner(self, kind):
        dated = (
            each
            for each in self.owners(kind)
            if any("years" in a.entry for a in each[1].attributes)
        )
        chain, owner, _ = next(dated, None) or self.pick(())
        return chain, owner

    def period_key(self, kind):
        chain, owner = self.dated_owner(kind)
        date, period = self.date_of(owner), self.chance.weighted(_PERIODS)
        if date.is_year:
            raise DeadEnd
        noun = self.pick("weekday|day of the week") if period == "WEEKDAY" else period.lower()
        if date is not self.main_date(owner):
            noun = f"{noun} of {self.noun_for(date)}"
        return Key(chain + date.chain, noun, owner, date, period)

    def key(self, kind, periods=0.25):
        if self.maybe(periods):
            return self.period_key(kind)
        chain, owner, link = self.pick(self.owners(kind))
        if link and owner.name_kind != "none" and self.maybe(0.65):
            return Key(chain, self.pick(link.nouns + owner.nouns[:2]), owner)
        attribute = self.attribute(owner, "values")
        noun = self.noun_for(attribute)
        noun = f"{owner.nouns[0]} {noun}" if link and self.maybe(0.4) else noun
        return Key(chain + attribute.chain, noun, owner, attribute)

    def keys(self, kind, count, periods=0.25):
        found = [self.key(kind, periods) for _ in range(count)]
        if len({key.chain for key in found}) < count:
            raise DeadEnd
        return tuple(found)

    def value_of(self, key):
        """A condition that the key has some value. It is about the key's chain."""
        if key.attribute:
            written = self.pick(key.attribute.values)
            end, text, entry = key.attribute.values[written], written.split(":"), key.attribute
            tails = [f"{near} {text[0]}" for near in (*entry.said("near"), "for")]
            tails.append(self.pick((f"in the {text[0]} {key.noun}", f"for {key.noun} {text[0]}")))
            before, name = [text[-1]] * 3 * ("before" in entry.entry and not key.chain[1:]), text[0]
        else:
            (end, name), before = self.named(key.owner), []
            tails = [f"for {name}", f"for {name}", f"{self.pick('by|from|of|at')} {name}"]
        said = [Predicate(f"be {self.pick(tails)}")] + [Predicate(f"be {text}") for text in before]
        return Condition(
            leading(key.chain, end),
            said,
            tails * 2,
            before,
            about=key.chain,
            tails=tails,
            name=name,
        )

    def time_of(self, kind):
        chain, owner = self.dated_owner(kind)
        found = self.drawn(self.period if self.maybe(0.55) else self.in_a_period, owner)
        if not found.tails:
            raise DeadEnd
        found.form, found.about = leading(chain, found.form), "time"
        return found

    def short_condition(self, kind):
        """One with `tails`, which can follow a figure: "hours last year", "hours for Ann"."""
        return self.time_of(kind) if self.maybe(0.5) else self.value_of(self.key(kind, 0))

    def any_condition(self, kind):
        if any("flag" in each.entry for each in kind.attributes) and self.maybe(0.1):
            return self.drawn(self.flag, kind)
        return self.short_condition(kind) if self.maybe(0.65) else self.condition(kind)

    def some_conditions(self, kind, *counts):
        found = [self.any_condition(kind) for _ in range(self.pick(counts))]
        if len(
            {str(each.about) if isinstance(each.about, tuple) else id(each.about) for each in found}
        ) < len(found):
            raise DeadEnd
        return tuple(found)

    def figure_phrase(self, report, figure=None):
        """The figure with the rows that it is of, and then the conditions that may come last."""
        figure, kind = figure or report.figures[0], report.kind
        tailed = [each for each in report.conditions if each.tails and self.maybe(0.8)]
        others = [each for each in report.conditions if each not in tailed]
        noun, rows = self.pick(figure.nouns), self.noun_phrase(kind, others)
        is_an_adjective = len(others) == 1 and others[0].before and not others[0].is_denied
        if "{}" in noun:
            noun = noun.format(rows)
        elif is_an_adjective and " " not in noun and self.maybe(0.6):
            noun = f"{self.pick(others[0].before)} {noun}"
        elif others or self.maybe(0.2):
            noun = self.say("of_the_rows", noun=noun, rows=rows)
        elif noun.startswith(("total ", "average ")) and self.maybe(0.15):
            noun = noun.replace(" ", f" {self.pick(kind.nouns)} ", 1)
        return noun, self.tails(tailed)

    def tails(self, conditions):
        return " ".join(self.pick(each.tails) for each in conditions)

    def each(self, keys):
        nouns = self.pick((" and ", " and ", " and by ")).join(key.noun for key in keys)
        return self.say("each", keys=nouns) if keys else ""

    def place(self):
        """A number, and a word such as "third" for it."""
        number = self.pick((2, 2, 2, 3, 3, 4, 5))
        words = PLACE_WORDS[number - 2], PLACE_WORDS[number - 2], inflection.ordinalize(number)
        return number, self.pick(words)

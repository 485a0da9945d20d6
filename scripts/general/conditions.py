"""Draws a condition on a class, with its form and the ways to say it."""

import calendar
from dataclasses import dataclass, field

from english import spelt

from kbqa import forms
from kbqa.forms import Literal
from kbqa.forms.literals import XSD
from kbqa_plugins.generators.templates.choosing import DeadEnd, split
from kbqa_plugins.generators.templates.english import Predicate, degrees, plural
from kbqa_plugins.generators.templates.idioms import COMPARISONS, TIME_COMPARISONS
from kbqa_plugins.generators.templates.sampling import backwards

DEGREES = {"gt": "higher|greater|larger|bigger|more", "lt": "lower|smaller|less"}
_PERIODS = {
    "WITHIN": "in {}|in {}|during {}",
    "AFTER": TIME_COMPARISONS["gt"],
    "BEFORE": TIME_COMPARISONS["lt"],
}
_TEXT_TESTS = {
    "CONTAINS": "have {} in the name|have a name containing {}|have a name that includes {}",
    "STARTS": "start with {}|have a name starting with {}|begin with {}",
    "ENDS": "end with {}|have a name ending in {}|end in {}",
}


@dataclass(eq=False)
class Condition:
    form: forms.Form
    predicates: list
    after: list = field(default_factory=list)
    """What may stand after the noun."""
    before: list = field(default_factory=list)
    instead: list = field(default_factory=list)
    """Nouns that say both the class and the condition."""
    is_denied: bool = False
    about: object = None
    tails: list = field(default_factory=list)
    """What may follow a figure, as in "hours in 2024"."""
    name: str = ""
    """Its value alone."""


def leading(chain, end):
    return forms.follow(end, backwards(chain))


def integer(number):
    return Literal(str(number), XSD + "integer")


def count_along(link):
    return forms.Count(forms.follow(forms.It(), link.chain))


class ConditionWriter:
    """A subclass gives `object_phrase`."""

    def __init__(self, graph, chance):
        self.graph, self.chance = graph, chance
        self.pick, self.maybe = chance.pick, chance.maybe
        self.unknown_names = 0.0

    def attribute(self, kind, *keys):
        return self.pick(a for a in kind.attributes if not keys or any(k in a.entry for k in keys))

    def links(self, kind):
        """A link within one class comes up more often, as it is the easiest to pass over."""
        return [link for link in kind.links for _ in range(3 if link.end is link.back.end else 1)]

    def noun_for(self, attribute):
        is_usable = len(attribute.label) > 4 and not attribute.label.endswith(
            ("ed", " in", " on", " of")
        )
        return self.pick(
            attribute.said("nouns") + [attribute.label] * is_usable or [attribute.label]
        )

    def named(self, kind):
        """A thing's form, and its name as someone might put it."""
        if kind.name_kind != "none" and self.maybe(self.unknown_names):
            name = self.graph.fresh_name(kind.name_kind)
            return forms.Join(self.graph.naming, Literal(name)), name
        thing, noun = self.pick(kind.members), self.pick(kind.nouns)
        if kind.name_kind == "none":
            return thing.form, thing.name
        name, parts = thing.name, thing.name.split()
        if kind.name_kind == "person" and self.maybe(0.2):
            name = self.pick((parts[0], parts[-1], f"{self.pick('Mr.|Ms.|Dr.')} {parts[-1]}"))
        elif kind.name_kind != "person" and self.maybe(0.25):
            name = self.pick(
                f"the {noun} {name}|the {name} {noun}|the {name} {noun}|{noun} {name}|the {name}|"
                f'the {noun} of {name}|the {noun} called {name}|"{name}"'
            )
        return thing.form, name

    def round_number(self, attribute):
        low, high = attribute.entry["range"]
        number = int((low + 1) * ((high + 1) / (low + 1)) ** self.chance.uniform(0.15, 0.85))
        return int(float(f"{number:.{self.pick((1, 1, 2))}g}"))

    def _of_amount(self, attribute, form, amount):
        noun, unit = self.noun_for(attribute), self.pick([*attribute.said("units"), ""])
        with_unit = f"{amount} {unit}".strip()
        said = [f"have a {noun} {self.pick(('of ', ''))}{self.pick((amount, with_unit))}"]
        said += [verb.format(with_unit) for verb in attribute.said("verbs")]
        said += [f"have {amount} {counted}" for counted in attribute.said("counts")]
        after = [f"with {noun} {amount}", f"whose {noun} is {amount}"]
        is_plain = amount.startswith(("over", "under", "above", "below")) and unit
        return Condition(form, said, after + [with_unit] * bool(is_plain), about=attribute)

    def amount(self, kind):
        attribute, test = self.attribute(kind, "range"), self.pick("gt|gt|gt|lt|lt|ge|le")
        number = self.round_number(attribute)
        form, text = (
            forms.Comparison(test, attribute.chain, integer(number)),
            spelt(number, self.chance),
        )
        found = self._of_amount(attribute, form, self.pick(COMPARISONS[test]).format(text))
        for adjective in attribute.said({"gt": "high", "lt": "low"}.get(test)):
            unit = self.pick([*attribute.said("units"), ""])
            found.predicates.append(f"be {degrees(adjective)[0]} than {text} {unit}")
        return found

    def between(self, kind):
        attribute = self.attribute(kind, "range")
        low, high = sorted(self.round_number(attribute) for _ in range(2))
        if low == high:
            raise DeadEnd
        tests = (
            forms.Comparison(t, attribute.chain, integer(n)) for t, n in (("ge", low), ("le", high))
        )
        text = self.pick("between {} and {}|between {} and {}|from {} to {}")
        return self._of_amount(
            attribute, forms.And(*tests), text.format(*(spelt(n, self.chance) for n in (low, high)))
        )

    def compared(self, kind):
        attribute, test = self.attribute(kind, "range", "years"), self.pick("gt|lt")
        if self.maybe(0.2) and "range" in attribute.entry:
            bound, other = (
                forms.Aggregate("AVG", kind.form, attribute.chain),
                self.pick("average|the average"),
            )
        else:
            thing, other = self.object_phrase(kind, single=True)
            bound = forms.follow(thing, attribute.chain)
        is_more, noun = test == "gt", self.noun_for(attribute)
        said = [
            f"be {degrees(a)[0]} than {other}" for a in attribute.said("high" if is_more else "low")
        ] * 2
        if "years" in attribute.entry:
            said += [
                verb.format(f"{'after' if is_more else 'before'} {other}")
                for verb in attribute.said("verbs")
            ]
        else:
            more = self.pick(DEGREES[test])
            said.append(
                f"have a {more} {noun} than {other}".replace(" a more ", " more ").replace(
                    " a less ", " less "
                )
            )
            said.append(
                f"have a {noun} {more} than {self.pick(('', 'that of ', f'the {noun} of '))}{other}"
            )
            said += [
                f"have {'more' if is_more else 'fewer'} {c} than {other}"
                for c in attribute.said("counts")
            ]
            said += [
                v.format(f"{'more' if is_more else 'less'} than {other}")
                for v in attribute.said("verbs")
                if not v.startswith("be")
            ]
        return Condition(forms.Versus(test, attribute.chain, bound), said, about=attribute)

    def same_as(self, kind):
        link = self.pick(link for link in kind.links if not link.fans_out and link.nouns)
        thing, name = self.named(kind)
        form = leading(link.chain, forms.follow(thing, link.chain))
        return Condition(form, [f"have the same {self.pick(link.nouns)} as {name}"], about=link)

    def main_date(self, kind):
        """The one that is meant where no word says which, if there is such a one."""
        dates = [each for each in kind.attributes if "years" in each.entry]
        is_clear = len(dates) == 1 or (dates and kind.name_kind == "none")
        return dates[0] if is_clear else None

    def date_of(self, kind):
        return (self.maybe(0.7) and self.main_date(kind)) or self.attribute(kind, "years")

    def dated(self, kind, attribute, form, text):
        said = [verb.format(text) for verb in attribute.said("verbs")] * 2
        said.append(f"have a {self.noun_for(attribute)} {text}")
        if attribute is not self.main_date(kind):
            return Condition(form, said, about=attribute)
        is_a_period = text.startswith(("in ", "last ", "this "))
        after = [text, f"from {text.removeprefix('in ')}"][: 1 + is_a_period]
        name = text.removeprefix("in ") if is_a_period and " or " not in text else ""
        tails = [text] * 2 + [f"for {name}"] * bool(name)
        return Condition(form, said, after, about=attribute, tails=tails, name=name)

    def in_the_year(self, kind, chain, year):
        """Of the things along a chain."""
        date = self.main_date(kind) or self.pick(())
        test = (
            leading(date.chain, integer(year))
            if date.is_year
            else forms.DateTest("WITHIN", date.chain, str(year))
        )
        return Condition(
            leading(chain, test), [], about="time", tails=[f"in {year}"], name=str(year)
        )

    def period(self, kind):
        attribute, test = self.date_of(kind), self.pick([*_PERIODS, "WITHIN", "WITHIN"])
        year = self.chance.randint(*attribute.entry["years"])
        when, text, chain = str(year), str(year), attribute.chain

        def bound(number):
            return integer(number) if attribute.is_year else Literal(str(number), XSD + "gYear")

        if not attribute.is_year and self.maybe(0.15):
            month = self.chance.randint(1, 12)
            when, text = f"{year}-{month:02}", f"{calendar.month_name[month]} {year}"
        form, text = forms.DateTest(test, chain, when), self.pick(_PERIODS[test]).format(text)
        if attribute.is_year:
            sign = {"AFTER": "gt", "BEFORE": "lt"}.get(test)
            form = (
                forms.Comparison(sign, chain, bound(year)) if sign else leading(chain, bound(year))
            )
        if self.maybe(0.15):
            form, text = (
                forms.Comparison("ge", chain, bound(year)),
                self.pick(f"since {year}|in {year} or later"),
            )
            if self.maybe(0.6):
                last = year + self.chance.randint(2, 25)
                until = forms.Or(
                    *(forms.DateTest(t, chain, str(last)) for t in ("BEFORE", "WITHIN"))
                )
                until = forms.Comparison("le", chain, bound(last)) if attribute.is_year else until
                form, text = (
                    forms.And(form, until),
                    self.pick(f"between {year} and {last}|from {year} to {last}"),
                )
        return self.dated(kind, attribute, form, text)

    def category(self, kind):
        attribute = (
            self.attribute(kind, "values", "values", "code")
            if self.maybe(0.1)
            else self.attribute(kind, "values")
        )
        written = [self.pick(attribute.values) for _ in range(1 + self.maybe(0.15))]
        terms = list(dict.fromkeys(attribute.values[text] for text in written))
        parts = [leading(attribute.chain, term) for term in terms]
        form = forms.Or(*parts) if len(parts) > 1 else parts[0]
        written = [text.split(":") for text in dict.fromkeys(written)]
        text, noun = " or ".join(w[0] for w in written), self.noun_for(attribute)
        said = [verb.format(text) for verb in attribute.said("verbs")] * 2 + [
            f"have the {noun} {text}"
        ]
        after = [f"with {noun} {text}", *(f"{p} {text}" for p in attribute.said("near") * 3)]
        before = [" or ".join(w[-1] if w[-1][0].isupper() else w[0] for w in written)] * 3
        instead = (
            [w[0] for w in written] * 4
            if attribute.entry.get("replaces") and len(written) == 1
            else []
        )
        return Condition(
            form, said, after, before * ("before" in attribute.entry), instead, about=attribute
        )

    def flag(self, kind):
        attribute, truth = self.attribute(kind, "flag"), self.maybe(0.7)
        word = ("" if truth else "not ") + self.pick(attribute.said("flag"))
        form = leading(attribute.chain, attribute.values[truth])
        return Condition(form, [f"be {word}"], before=[word] * (" " not in word), about="flag")

    def text(self, kind):
        if kind.name_kind == "none":
            raise DeadEnd
        test, name = self.pick(_TEXT_TESTS), self.pick(kind.members).name
        part = {
            "CONTAINS": self.pick(name.split()),
            "STARTS": name[: self.pick((1, 3))],
            "ENDS": name[-3:],
        }[test]
        form = forms.TextTest(test, (self.graph.naming,), Literal(part))
        quoted = self.pick(('"{}"', "'{}'", "{}" if len(part) > 3 else '"{}"')).format(part)
        return Condition(
            form, [text.format(quoted) for text in split(_TEXT_TESTS[test])], about="text"
        )

    def has_value(self, kind):
        attribute = self.pick(
            a
            for a in kind.attributes
            if len(a.chain) == 1 and "flag" not in a.entry and "values" not in a.entry
        )
        form = leading(attribute.chain, forms.follow(kind.form, attribute.chain))
        return Condition(form, [f"have a {self.noun_for(attribute)}"], about=attribute)

    def linked(self, kind, link=None):
        link = link or self.pick(self.links(kind))
        end, text = self.object_phrase(link.end)
        is_name = isinstance(end, forms.Entity)
        if is_name and self.maybe(0.12):
            other, name = self.named(link.end)
            if link.fans_out and self.maybe(0.4):
                both = forms.And(leading(link.chain, end), leading(link.chain, other))
                return Condition(
                    both, [f"{verb} both {text} and {name}" for verb in link.verbs], about=link
                )
            end, text = forms.Or(end, other), f"{self.pick(('', '', 'either '))}{text} or {name}"
        said = [f"{verb} {text}" for verb in link.verbs] * 3
        said += [
            f"have {text} as {self.pick(('their ', 'a ', ''))}{noun}"
            for noun in link.nouns[:1]
            if is_name
        ]
        said += [f"be a {noun} of {text}" for noun in link.back.nouns[:1]]
        after = [f"{preposition} {text}" for preposition in link.prepositions] * 2
        is_only = sum(other.end is link.end for other in kind.links) == 1
        before = [text] * bool(
            is_name and is_only and link.prepositions and not text.startswith("the ")
        )
        return Condition(leading(link.chain, end), said, after, before, about=link)

    def object_noun(self, link):
        is_only = sum(other.end is link.end for other in link.back.end.links) == 1
        return self.pick(link.nouns * 2 + link.end.nouns[:2] * is_only)

    def has_link(self, kind):
        link = self.pick(kind.links)
        noun = self.pick(link.end.nouns)
        said = [
            f"{verb} {self.pick((f'any {noun}', f'a {noun}', f'any {plural(noun)}'))}"
            for verb in link.verbs
        ]
        said += [self.pick((f"have a {n}", f"have any {plural(n)}")) for n in link.nouns * 2]
        return Condition(leading(link.chain, link.end.form), said, about=link)

    def how_many(self, kind):
        link, test = (
            self.pick(link for link in kind.links if link.fans_out),
            self.pick("gt|gt|ge|ge|lt|le|eq"),
        )
        number = self.chance.randint(1, 4)
        amount = self.pick(COMPARISONS.get(test, "exactly {}|only {}|{}")).format(
            spelt(number, self.chance)
        )
        said = [f"{verb} {amount} {plural(self.pick(link.end.nouns))}" for verb in link.verbs]
        said += [f"have {amount} {plural(noun)}" for noun in link.nouns * 2]
        return Condition(
            forms.Having(kind.form, test, count_along(link), integer(number)), said, about="count"
        )

    def ways_to_restrict(self):
        return {
            self.linked: 36, self.amount: 13, self.category: 13, self.period: 8, self.between: 4,
            self.compared: 6, self.has_link: 5, self.how_many: 4, self.flag: 5, self.text: 2,
            self.has_value: 2, self.same_as: 1,
        }  # fmt: skip

    def ways_to_deny(self):
        """The share of each kind of condition that is denied."""
        return {
            self.has_link: 0.65,
            self.has_value: 0.75,
            self.linked: 0.11,
            self.category: 0.15,
            self.flag: 0,
        }

    def drawn(self, way, kind):
        found = way(kind)
        found.predicates = [Predicate(text) for text in found.predicates]
        return found

    def condition(self, kind, *, plain=False):
        """A `plain` one is neither denied nor two."""
        ways = self.ways_to_restrict()
        while True:
            try:
                found = self.drawn(way := self.chance.weighted(ways), kind)
                break
            except DeadEnd:
                if not ways:
                    raise
                del ways[way]
        if plain or found.about == "count":
            return found
        if self.maybe(self.ways_to_deny().get(way, 0.02)):
            found.is_denied, found.tails, found.name = True, [], ""
        elif self.maybe(0.05) and (other := self.condition(kind, plain=True)).about != "count":
            first, second = self.pick(found.predicates), self.pick(other.predicates)
            either = Predicate(f"{first.text} or {second.said(True)}")
            return Condition(forms.Or(found.form, other.form), [either], about="either")
        return found

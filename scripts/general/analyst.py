"""Draws the questions of an analyst: figures by keys, rankings, shares and comparisons."""

from conditions import integer
from english import listed, spelt
from further_conditions import along
from report_parts import PartWriter
from reports import Order, Report

from kbqa import forms
from kbqa.forms import Calculation, It
from kbqa_plugins.common.english.spelt_numbers import PLACE_WORDS
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import plural
from kbqa_plugins.generators.templates.idioms import COMPARISONS

ASKS = (
    "{}|{}|{}|{}|what is the {}|what's the {}|what was the {}|show {}|show me the {}|give me {}|"
    "get the {}|find the {}|calculate the {}|list the {}|i need the {}|can i see the {}|"
    "what is our {}|could you pull the {}|display the {}"
)
_ADVERBS = {
    "month": "monthly",
    "year": "yearly|annual",
    "quarter": "quarterly",
    "week": "weekly",
    "day": "daily",
}
_SHARES = "percentage|percentage|percent|share|share|proportion|fraction|%"
_MOST, _LEAST = "highest|most|largest|biggest|greatest", "lowest|least|smallest"


class AnalystWriter(PartWriter):
    """A method that ends in `_report` gives a `Report` and its question; the others, a form."""

    def _asked(self, report, middle=""):
        """For the figures, with some words between them and their last conditions."""
        figure, (noun, tails) = report.figures[0], self.figure_phrase(report)
        rest = f"{middle} {tails}" if self.maybe(0.7) else f"{tails} {middle}"
        if report.figures[1:]:
            others = [
                self.pick(each.nouns[:1]).format(plural(report.kind.nouns[0]))
                for each in report.figures[1:]
            ]
            return self.pick(ASKS).format(
                f"{listed([*others, noun][::-1] if ' of ' not in noun else [noun, *others])} {rest}"
            )
        if figure.function == "COUNT":
            rows = self.figure_phrase(
                report.changed(conditions=[c for c in report.conditions]),
                figure._replace(nouns=["{}"]),
            )
            if self.maybe(0.45) or not (middle or noun.startswith(("number", "count", "total"))):
                verb = self.pick(
                    ("", "", "are there", "were there", "did we have", "do we have", "did we get")
                )
                return f"how many {rows[0]} {verb} {middle} {rows[1]}"
        elif figure.questions and all(c.tails for c in report.conditions) and self.maybe(0.2):
            every = " ".join(self.pick(c.tails) for c in report.conditions)
            return self.pick(figure.questions).format(
                f"{middle} {every}" if middle or every else "in total"
            )
        elif (
            figure.function == "SUM"
            and not middle
            and not noun.startswith("total")
            and self.maybe(0.5)
        ):
            noun = self.figure_phrase(
                report, figure._replace(nouns=[n for n in figure.nouns if " " in n])
            )
            noun, rest = noun
        return self.pick(ASKS).format(f"{noun} {rest}")

    def total_report(self, kind):
        report = Report(kind, self.some_conditions(kind, 0, 1, 1, 1, 2, 2), (self.figure(kind),))
        return report, self._asked(report)

    def breakdown_report(self, kind):
        keys, figures = self.keys(kind, self.pick((1, 1, 1, 1, 2)), 0.33), [self.figure(kind)]
        if self.maybe(0.1) and (other := self.figure(kind))[:2] != figures[0][:2]:
            figures.append(other)
        report = Report(kind, self.some_conditions(kind, 0, 0, 0, 1, 1, 2), tuple(figures), keys)
        if any(condition.about == key.chain for condition in report.conditions for key in keys):
            raise DeadEnd
        noun, tails = self.figure_phrase(report)
        if keys[0].noun in _ADVERBS and not figures[1:] and self.maybe(0.25):
            rest = self.each(keys[1:]) if keys[1:] else ""
            return report, self.pick(ASKS).format(
                f"{self.pick(_ADVERBS[keys[0].noun])} {noun} {rest} {tails}"
            )
        if not (keys[1:] or figures[1:]) and self.maybe(0.18):
            noun = (
                f"number of {noun}"
                if noun == plural(noun.split()[-1]) and figures[0].function == "COUNT"
                else noun
            )
            ways = "for each {1}, show the {0}|list each {1} with its {0}|list {2} along with their {0}|show every {1} and the {0}|break down {0} by {1}|{2} and their {0}"
            return (
                report,
                f"{self.pick(ways).format(noun, keys[0].noun, plural(keys[0].noun))} {tails}",
            )
        text = self._asked(report, self.each(keys))
        if self.maybe(0.08):
            is_down = self.maybe(0.8)
            ways = (
                "lowest first|in ascending order",
                "highest first|in descending order|sorted from high to low|largest first",
            )
            return report.changed(order=Order(is_down)), f"{text}, {self.pick(ways[is_down])}"
        return report, text

    def _most(self, report, is_down):
        """Such as "the most visits" and "the highest total cost"."""
        figure = report.figures[0]
        if figure.function == "COUNT":
            ways = (
                "fewest {}|lowest number of {}|least {}",
                "most {}|most {}|highest number of {}",
            )
            return self.figure_phrase(report, figure._replace(nouns=[self.pick(ways[is_down])]))
        if figure.function in ("MIN", "MAX"):
            raise DeadEnd
        noun, tails = self.figure_phrase(report)
        return f"{self.pick(_MOST if is_down else _LEAST)} {noun}", tails

    def ranking_report(self, kind):
        (key,), is_down = self.keys(kind, 1, 0.2), self.maybe(0.8)
        kept = self.pick((1, 1, 1, 1, 3, 3, 5, 5, 10))
        conditions, figure = self.some_conditions(kind, 0, 0, 1), self.figure(kind)
        report = Report(
            kind, conditions, (figure,), (key,), Order(is_down, kept), shows_figures=False
        )
        (most, tails), number, many = (
            self._most(report, is_down),
            spelt(kept, self.chance),
            plural(key.noun),
        )
        if kept > 1:
            noun, rest = self.figure_phrase(report)
            by = f"{'top' if is_down else 'bottom'} {number} {many} by {noun} {rest}"
            ways = [self.pick(ASKS).format(by).replace(" is ", " are ")] * 3 + [
                f"which {number} {many} had the {most} {tails}",
                f"{self.pick('list|find|show')} the {number} {many} with the {most} {tails}",
            ]
            return report.changed(shows_figures=True), self.pick(ways)
        if self.maybe(0.15):
            place = self.chance.randint(2, 4)
            report = report.changed(order=Order(is_down, place=place))
            most = f"{self.pick((PLACE_WORDS[place - 2], ('2nd', '3rd', '4th')[place - 2]))} {most}"
        verb = self.pick("has|had|had|got|saw|generated|recorded|brought in|accounts for")
        ways = [f"{self.pick('which|which|what')} {key.noun} {verb} the {most} {tails}"] * 4
        ways += [self.pick(ASKS).format(f"{key.noun} with the {most} {tails}")] * 2
        ways += [f"who {verb} the {most} {tails}"] * (
            key.owner.name_kind == "person" and not key.attribute and not key.chain[1:]
        )
        ways += [f"in which {key.noun} did we have the {most} {tails}"] * bool(key.attribute)
        if figure.function == "COUNT" and is_down and not (conditions or report.order.place):
            ways += [
                f"{self.pick('busiest|most common|most popular|most frequent')} {key.noun} {self.pick('for|of|among')} {plural(kind.nouns[0])}"
            ]
        return report, self.pick(ways)

    def share_report(self, kind):
        part, word = self.any_condition(kind), self.pick(_SHARES)
        conditions = tuple(
            c for c in self.some_conditions(kind, 0, 0, 0, 1) if c.about != part.about
        )
        figure = self.counted() if self.maybe(0.75) else self.total_of(kind)
        rows, said = self.noun_phrase(kind, conditions), self.predicate(part, True)
        report = Report(kind, conditions, (figure._replace(part=part),))
        if figure.function == "SUM":
            noun, tails = self.figure_phrase(report, figure)
            source = self.pick((*part.tails, f"from {self.noun_phrase(kind, [part])}"))
            return (
                report,
                f"what {word} of {noun} {tails} {self.pick('is|was|comes|came')} {source}",
            )
        some = self.noun_phrase(kind, [part])
        ways = [f"what {word} of {self.pick(('', '', 'the ', 'all ', 'our '))}{rows} {said}"] * 4
        ways += [self.pick(ASKS).format(f"{word} of {rows} that {said}")] * 2
        ways += [
            f"among the {rows}, what {word} {said}",
            f"of all {rows}, how many {said}, in percent",
        ]
        ways += [
            self.pick(ASKS).format(f"{word} of {some}{'' if not conditions else f' among {rows}'}")
        ] * 2
        if self.maybe(0.2):
            keys = self.keys(kind, 1)
            return report.changed(keys=keys), f"{self.pick(ways[:6] + ways[8:])} {self.each(keys)}"
        return report, self.pick(ways)

    def shares_of_the_whole(self, kind):
        figure, keys = (
            self.counted() if self.maybe(0.4) else self.total_of(kind),
            self.keys(kind, 1, 0.1),
        )
        report = Report(kind, self.some_conditions(kind, 0, 0, 1), (figure,), keys)
        (members, rows), word = report.groups(), self.pick(_SHARES)
        share = Calculation("PERCENT", (figure.of(rows), figure.of(report.rows)))
        noun, tails = self.figure_phrase(
            report,
            figure._replace(
                nouns=figure.nouns[-2:] if figure.function == "COUNT" else figure.nouns
            ),
        )
        ways = f"{word} of {noun} {self.each(keys)}|each {keys[0].noun}'s {word} of {noun}|what {word} of {noun} does each {keys[0].noun} account for"
        is_a_group = isinstance(members, forms.Group)
        form = (
            forms.Group(members.operand, members.keys, (share,))
            if is_a_group
            else forms.Table(members, (It(), share))
        )
        return form, f"{self.pick(ways)} {tails}"

    def _two_of(self, kind):
        """Two conditions that differ in one value."""
        if self.maybe(0.35):
            chain, owner = self.dated_owner(kind)
            pair = [
                self.in_the_year(owner, chain, y) for y in self.chance.sample(range(2022, 2027), 2)
            ]
        else:
            key = self.key(kind, 0)
            pair = [self.value_of(key) for _ in range(2)]
        if pair[0].form == pair[1].form:
            raise DeadEnd
        return pair

    def contrast(self, kind):
        first, second = self._two_of(kind)
        figure, shared = self.figure(kind), self.some_conditions(kind, 0, 0, 0, 1)
        if any(each.about == first.about for each in shared):
            raise DeadEnd
        report = Report(kind, shared, (figure,))
        one, other = (
            figure.of(report.changed(conditions=(*shared, c)).rows) for c in (first, second)
        )
        noun, tails = self.figure_phrase(report, figure._replace(nouns=figure.nouns[:2]))
        here, there = self.pick(first.tails), self.pick(second.tails)
        ways = {
            "SUB": [f"{self.pick(ASKS).format('difference')} in {noun} between {first.name} and {second.name}", f"what is the difference between the {noun} {here} and {there}", f"how much higher was the {noun} {here} than {there}", f"{noun} {here} minus {there}"],
            "DIV": [f"{self.pick(ASKS).format('ratio')} of {noun} {here} to {self.pick(('', 'that '))}{there}", f"how many times higher is the {noun} {here} than {there}"],
            "GROWTH": [f"by what percentage is the {noun} {here} higher than {there}"],
            "BOTH": [f"{noun} {here} {self.pick('vs|versus|compared to|compared with')} {self.pick((there, second.name))}", f"compare the {noun} {here} and {there}"],
        }  # fmt: skip
        if figure.function == "COUNT":
            rows = noun.partition(" of ")[2]
            ways["SUB"] += [
                f"how many more {rows} {self.pick(('', 'were there ', 'did we have '))}{here} than {there}"
            ] * 3
        if first.about == "time":
            since = f"from {second.name} to {first.name}"
            ways["GROWTH"] += [
                f"{self.pick('percentage change|percent increase|growth rate|growth|% change')} in {noun} {since}",
                f"by what percent did the {noun} {self.pick('grow|change|increase')} {since}",
            ] * 2
            ways["SUB"] += [
                f"{self.pick('change|increase')} in {noun} {since}",
                f"how much did the {noun} {self.pick('grow|change|go up')} {since}",
            ]
        way = self.chance.weighted({"SUB": 5, "DIV": 2, "GROWTH": 2, "BOTH": 1.5})
        gap = Calculation("DIV" if way == "DIV" else "SUB", (one, other))
        form = {
            "GROWTH": Calculation("PERCENT", (gap, other)),
            "BOTH": forms.Row((one, other)),
        }.get(way, gap)
        return form, f"{self.pick(ways[way])} {tails}"

    def two_things(self, kind):
        attribute, (first, one), (second, other) = (
            self.attribute(kind, "range"),
            self.named(kind),
            self.named(kind),
        )
        noun = self.noun_for(attribute)
        if self.maybe(0.25):
            ends = tuple(forms.Aggregate(f, kind.form, attribute.chain) for f in ("MAX", "MIN"))
            return Calculation("SUB", ends), self.pick(ASKS).format(
                f"{self.pick('difference|gap')} between the highest and the lowest {noun} of {plural(kind.nouns[0])}"
            )
        values = tuple(forms.Aggregate("SUM", each, attribute.chain) for each in (first, second))
        ways = [
            f"what is the difference in {noun} between {one} and {other}",
            f"how much higher is the {noun} of {one} than that of {other}",
        ]
        ways += [
            f"how much {adjective.split('/')[1] if '/' in adjective else f'more {adjective}'} is {one} than {other}"
            for adjective in attribute.said("high")
        ]
        return Calculation("SUB", values), self.pick(ways)

    def two_totals(self, kind):
        first, second = self.attribute(kind, "adds"), self.attribute(kind, "adds")
        if first is second:
            raise DeadEnd
        conditions, operator = self.some_conditions(kind, 0, 0, 1), self.pick("DIV|PERCENT|SUB")
        report = Report(
            kind, tuple(c for c in conditions if c.tails), keys=self.keys(kind, self.pick((0, 1)))
        )
        members, rows = report.groups() if report.keys else (None, report.rows)
        figure = Calculation(
            operator, tuple(forms.Aggregate("SUM", rows, a.chain) for a in (first, second))
        )
        ways = {
            "DIV": "ratio of total {} to total {}|total {} divided by total {}",
            "PERCENT": "{} as a percentage of {}|total {} as a share of total {}",
            "SUB": "total {} minus total {}|difference between total {} and total {}",
        }
        text = self.pick(ways[operator]).format(self.noun_for(first), self.noun_for(second))
        text += f" {self.each(report.keys) if report.keys else ''} {' '.join(self.pick(c.tails) for c in report.conditions)}"
        if isinstance(members, forms.Group):
            figure = forms.Group(members.operand, members.keys, (figure,))
        elif members:
            figure = forms.Table(members, (It(), figure))
        return figure, self.pick(ASKS).format(text)

    def average_of_totals(self, kind):
        figure, (key,) = (
            self.counted() if self.maybe(0.6) else self.total_of(kind),
            self.keys(kind, 1, 0.3),
        )
        report = Report(kind, self.some_conditions(kind, 0, 0, 0, 1), (figure,), (key,))
        members, rows = report.groups()
        nouns = (
            ["number of {}"]
            if figure.function == "COUNT"
            else [n for n in figure.nouns if n.startswith("total")]
        )
        noun, tails = self.figure_phrase(report, figure._replace(nouns=nouns))
        ways = [self.pick(ASKS).format(f"average {noun} per {key.noun}")] * 2
        if figure.function == "COUNT":
            things = noun.partition(" of ")[2]
            ways += [
                f"on average, how many {things} {self.pick((f'per {key.noun}', f'does a {key.noun} have'))}",
                f"average {things} per {key.noun}",
            ]
        elif key.noun in _ADVERBS:
            ways += [f"average {self.pick(_ADVERBS[key.noun])} {noun.removeprefix('total ')}"] * 4
        return forms.Summary("AVG", members, figure.of(rows)), f"{self.pick(ways)} {tails}"

    def average_of_wholes(self, kind):
        """A receipt's value is that of all its lines."""
        link = self.pick(k for k in kind.links if not k.fans_out and k.end.name_kind == "none")
        figure, whole = self.total_of(kind), self.pick(link.end.nouns)
        total, noun = figure.of(forms.follow(It(), link.back.chain)), figure.nouns[0]
        if self.maybe(0.5):
            return forms.Summary("AVG", link.end.form, total), self.pick(ASKS).format(
                self.pick((f"average {whole} {noun}", f"average {noun} per {whole}"))
            )
        return forms.Table(link.end.form, (It(), total)), self.pick(ASKS).format(
            f"total {noun} {self.pick('of|for')} each {whole}"
        )

    def past_a_bound(self, kind):
        figure, (key,) = self.figure(kind), self.keys(kind, 1, 0.1)
        report = Report(kind, self.some_conditions(kind, 0, 0, 1), (figure,), (key,))
        (members, rows), test = report.groups(), self.pick("gt|gt|gt|ge|lt")
        value, number = (
            figure.of(rows),
            self.pick((2, 3, 5, 10, 20) if figure.function == "COUNT" else (50, 200, 1000, 5000)),
        )
        noun, tails = self.figure_phrase(
            report,
            figure._replace(
                nouns=figure.nouns[-1:] if figure.function == "COUNT" else figure.nouns
            ),
        )
        bound, amount = (
            integer(number),
            self.pick(COMPARISONS[test]).format(spelt(number, self.chance)),
        )
        said = (
            f"{amount} {noun}"
            if figure.function == "COUNT"
            else self.pick((f"{noun} {amount}", f"{amount} in {noun}", f"a {noun} of {amount}"))
        )
        if test != "ge" and self.maybe(0.25):
            bound, side = forms.Summary("AVG", members, value), "above" if test == "gt" else "below"
            said = (
                f"{'more' if test == 'gt' else 'fewer'} {noun} than average"
                if figure.function == "COUNT"
                else self.pick((f"{side}-average {noun}", f"{noun} {side} the average"))
            )
        form, many = forms.Having(members, test, value, bound), plural(key.noun)
        if self.maybe(0.2):
            return forms.Count(form), f"how many {many} {self.pick('have|had')} {said} {tails}"
        return (
            form,
            f"{self.pick((f'which {many} have', f'which {many} had', f'{many} with', f'find all {many} with', f'list the {many} that have'))} {said} {tails}",
        )

    def best_of_each(self, kind):
        is_down, kept = self.maybe(0.85), self.pick((1, 1, 1, 2, 3))
        order, number = Order(is_down, kept), "" if kept == 1 else spelt(kept, self.chance)
        if self.maybe(0.5):
            (apart,), attribute = self.keys(kind, 1, 0.15), self.attribute(kind, "range")
            groups = forms.Group(kind.form, (apart.measure, It()))
            value, noun = (
                forms.Aggregate("MAX" if is_down else "MIN", It(), attribute.chain),
                self.pick(kind.nouns),
            )
            most = f"{self.pick(_MOST if is_down else _LEAST)} {self.noun_for(attribute)}"
            adjectives = [
                a.split("/")[2] if "/" in a else f"most {a}"
                for a in attribute.said("high" if is_down else "low")
            ]
            by = self.noun_for(attribute)
        else:
            apart, key = self.keys(kind, 2, 0.2)
            figure = self.counted() if self.maybe(0.4) else self.total_of(kind)
            groups, value, noun = (
                forms.Group(kind.form, (apart.measure, key.measure)),
                figure.of(It()),
                key.noun,
            )
            report = Report(kind, (), (figure,))
            most, adjectives, by = self._most(report, is_down)[0], [], self.figure_phrase(report)[0]
        noun = noun if kept == 1 else plural(noun)
        things = self.pick(
            [f"{number} {noun} with the {most}"]
            + [f"{number} {a} {noun}" for a in adjectives] * 2
            + [f"top {number} {noun} by {by}"] * is_down
        )
        ways = [
            self.pick(ASKS).format(
                f"{things} {self.pick('in each|for each|per|within each')} {apart.noun}"
            )
        ] * 3
        ways += [f"for each {apart.noun}, {self.pick('find|show|what is')} the {things}"]
        ways += [f"which {noun} has the {most} in each {apart.noun}"] * (kept == 1)
        return forms.Per((apart.measure,), order.of(groups, value)), self.pick(ways)

    def by_a_calculation(self, kind):
        (measure, noun), conditions = self.computed(kind), self.some_conditions(kind, 0, 0, 1)
        report, rows = Report(kind, conditions), self.noun_phrase(kind, conditions)
        if self.maybe(0.5):
            ways = f"list {rows} with their {noun}|show the {noun} for each of the {rows}|{noun} of each of the {rows}"
            return forms.Table(report.rows, (It(), measure)), self.pick(ways)
        one, is_down = self.noun_phrase(kind, conditions, many=False), self.maybe(0.8)
        return Order(is_down, 1).of(
            report.rows, measure
        ), f"which {one} has the {self.pick(_MOST if is_down else _LEAST)} {noun}"

    def in_a_place(self, kind):
        attribute, place, is_down = (
            self.attribute(kind, "range"),
            self.chance.randint(2, 5),
            self.maybe(0.75),
        )
        ranked = Order(is_down, place=place).of(kind.form, along(attribute))
        word, noun = (
            self.pick((PLACE_WORDS[place - 2], ("2nd", "3rd", "4th", "5th")[place - 2])),
            self.noun_for(attribute),
        )
        most, thing = (
            f"{word} {self.pick('highest|largest' if is_down else 'lowest|smallest')} {noun}",
            self.pick(kind.nouns),
        )
        if self.maybe(0.35):
            return forms.follow(ranked, attribute.chain), self.pick(ASKS).format(
                f"{most} {self.pick(('', f'of any {thing}', f'among {plural(thing)}'))}"
            )
        ways = [f"which {thing} has the {most}", self.pick(ASKS).format(f"{thing} with the {most}")]
        ways += [
            self.pick(ASKS).format(f"{word} {a.split('/')[2] if '/' in a else f'most {a}'} {thing}")
            for a in attribute.said("high" if is_down else "low")
        ]
        return ranked, self.pick(ways)

    def list_report(self, kind):
        conditions = self.some_conditions(kind, 0, 1, 1, 1, 2)
        report, rows = Report(kind, conditions), self.noun_phrase(kind, conditions)
        if self.maybe(0.6):
            return report, self.pick(
                "{}|list {}|list all {}|show me {}|find all {}|get the {}|show all {}"
            ).format(rows)
        keys = self.keys(kind, self.pick((1, 1, 2)), 0)
        wanted = listed(
            [key.noun + " name" * (not key.attribute and self.maybe(0.5)) for key in keys]
        )
        ways = f"list {rows} along with their {wanted}|show all {rows} with the {wanted}|find the {rows} and their {wanted}|retrieve {rows}, including {wanted}"
        return report.changed(columns=(It(), *(key.measure for key in keys))), self.pick(ways)

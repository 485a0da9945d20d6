"""Draws whole questions on a world, in everyday wording."""

from conditions import count_along, leading
from english import listed, spelt
from noun_phrases import restricted
from unanswerable import UnanswerableWriter
from yes_or_no import YesOrNoWriter

from kbqa import forms
from kbqa.forms import It
from kbqa_plugins.generators.templates.choosing import split
from kbqa_plugins.generators.templates.english import Predicate, degrees, plural
from kbqa_plugins.generators.templates.idioms import COUNTS

_LIST = (
    "list {}|list all {}|list the {}|show {}|show me {}|show me all the {}|give me the {}|{}|"
    "all {}|what are the {}|which are the {}|name the {}|name all {}|find {}|i need the {}|"
    "i'm looking for {}|what {} are there|which {} do we have|tell me the {}|get all {}|"
    "give me a list of {}"
)
_WHAT_IS = (
    "what is {}|what is {}|what's {}|{}|give me {}|tell me {}|show {}|i need {}|find {}|name {}"
)
_TOTALS = {
    "AVG": "average|average|mean|avg",
    "SUM": "total|total|combined|overall",
    "MAX": "highest|maximum|max|largest",
    "MIN": "lowest|minimum|min|smallest",
}


class QuestionWriter(YesOrNoWriter, UnanswerableWriter):
    """Each public method gives a form and a question about a class of the graph."""

    def _who(self, kind):
        return kind.name_kind == "person" and self.maybe(0.6)

    def _split(self, kind, *counts):
        """The set's form, the subject's conditions, and the predicate's."""
        conditions = self.conditions(kind, *counts)
        return restricted(kind, conditions), conditions[:-1], conditions[-1]

    def things(self, kind):
        conditions = self.conditions(kind, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3)
        return restricted(kind, conditions), self.pick(_LIST).format(
            self.noun_phrase(kind, conditions)
        )

    def which(self, kind):
        form, subject, last = self._split(kind, 1, 1, 1, 2)
        if self._who(kind) and not subject and not kind.below:
            return form, f"who {self.predicate(last, False)}"
        many = self.maybe(0.75)
        things = self.noun_phrase(kind, subject, many=many)
        return form, f"{self.pick('which|which|what')} {things} {self.predicate(last, many)}"

    def both(self, kind):
        form, (first,), last = self._split(kind, 2)
        joint = "but" if last.is_denied and self.maybe(0.6) else "and"
        things = self.noun_phrase(kind, [])
        return (
            form,
            f"which {things} {self.predicate(first, True)} {joint} {self.predicate(last, True)}",
        )

    def count(self, kind):
        if self.maybe(0.5):
            form, subject, last = self._split(kind, 1, 1, 2)
            return forms.Count(
                form
            ), f"how many {self.noun_phrase(kind, subject)} {self.predicate(last, True)}"
        conditions = self.conditions(kind, 0, 1, 1, 2)
        text = self.pick(COUNTS).format(self.noun_phrase(kind, conditions))
        return forms.Count(restricted(kind, conditions)), text

    def objects(self, kind):
        """The subject is known, and what it is linked to is asked for."""
        link = self.pick(self.links(kind))
        subject, text = self.object_phrase(kind)
        form = forms.And(link.end.form, forms.follow(subject, link.chain))
        verb, noun = Predicate(self.pick(link.verbs) + " "), self.pick(link.end.nouns)
        clause = f"{verb.auxiliary(False)} {text} {verb.bare}"
        if link.fans_out and self.maybe(0.3):
            has = [f"how many {plural(n)} does {text} have" for n in link.nouns]
            return forms.Count(form), self.pick([f"how many {plural(noun)} {clause}", *has])
        noun = plural(noun) if link.fans_out else noun
        ways = [f"{self.pick('which|what')} {noun} {clause}"] * 2
        ways += [f"{'who' if self._who(link.end) else 'what'} {clause}"]
        ways += [question.format(text) for question in link.questions] * 2
        *start, last = clause.split()
        if last in ("in", "on", "through", "to", "at", "for"):
            ways.append(f"{last} which {noun} {' '.join(start)}")
        return form, self.pick(ways)

    def _ask_for(self, kind, text):
        return f"who is {text}" if self._who(kind) else self.pick(_WHAT_IS).format(text)

    def roles(self, kind):
        form, text = self.role(kind)
        is_plural = text.partition(" of ")[0].endswith("s")
        question = self._ask_for(kind, text)
        return form, question.replace(" is ", " are ", 1) if is_plural else question

    def _subject(self, kind):
        if self.maybe(0.55):
            return self.named(kind)
        if self.maybe(0.7):
            return self.extreme(kind) if self.maybe(0.6) else self.role(kind)
        conditions = self.conditions(kind, 1)
        return restricted(kind, conditions), f"the {self.noun_phrase(kind, conditions)}"

    def value(self, kind):
        attribute = self.pick(a for a in kind.attributes if "flag" not in a.entry)
        (subject, text), noun = self._subject(kind), self.noun_for(attribute)
        ways = [question.format(text) for question in attribute.said("ask")]
        ways += [self.pick(_WHAT_IS).format(f"the {noun} {self.pick('of|of|of|for')} {text}")] * 3
        if isinstance(subject, forms.Entity):
            ways += [
                self.pick(
                    (
                        f"what is {text}'s {noun}",
                        f"{text} {noun}",
                        f"{noun} of {text}",
                        f"what {noun} does {text} have",
                    )
                )
            ]
        return forms.follow(subject, attribute.chain), self.pick(ways)

    def _columns(self, kind, *counts):
        options = [(a.chain, self.noun_for(a)) for a in kind.attributes if "flag" not in a.entry]
        options += [(k.chain, self.pick(k.nouns)) for k in kind.links if k.nouns and not k.fans_out]
        chosen = self.chance.sample(options, min(len(options), self.pick(counts))) or self.pick(())
        return [forms.follow(It(), chain) for chain, _ in chosen], [noun for _, noun in chosen]

    def table(self, kind):
        if self.maybe(0.3):
            (subject, text), (columns, nouns) = self._subject(kind), self._columns(kind, 2, 2, 3)
            return forms.Table(subject, tuple(columns)), self.pick(_WHAT_IS).format(
                f"the {listed(nouns)} of {text}"
            )
        conditions, (columns, nouns) = (
            self.conditions(kind, 0, 1, 1),
            self._columns(kind, 1, 1, 2, 3),
        )
        things, wanted = self.noun_phrase(kind, conditions), listed(nouns)
        text = self.pick(
            f"list the {things} with their {wanted}|show {things} and their {wanted}|"
            f"give me the name and {wanted} of all {things}|{things}, with {wanted}|"
            f"which {things} are there? include {wanted}|for all {things}, i need name, {wanted}"
        )
        return forms.Table(restricted(kind, conditions), (It(), *columns)), text

    def superlative(self, kind):
        if self.maybe(0.55):
            form, text = self.extreme(kind)
            return form, self._ask_for(kind, text)
        conditions = self.conditions(kind, 0, 0, 1)
        is_most, measure, adjectives, said = self.ranking(kind)
        predicate = Predicate(self.pick(said + [f"be the {adjective}" for adjective in adjectives]))
        things = self.noun_phrase(kind, conditions, many=False)
        start = (
            "who"
            if self._who(kind) and not conditions and not kind.below
            else f"{self.pick('which|what')} {things}"
        )
        return self.extreme_form(
            restricted(kind, conditions), is_most, measure
        ), f"{start} {predicate.said(False)}"

    def top(self, kind):
        conditions, count, self.ranked_by = (
            self.conditions(kind, 0, 0, 1),
            self.pick((2, 3, 3, 4, 5, 5, 10)),
            None,
        )
        is_most, measure, adjectives, said = self.ranking(kind)
        things, number = self.noun_phrase(kind, conditions), spelt(count, self.chance)
        ranked = self.ranked_phrase(things, adjectives, said, many=True)
        ways = [f"the {number} {ranked}", f"{number} {ranked}", f"the top {number} {ranked}"]
        ordered = forms.Ordered("DESC" if is_most else "ASC", restricted(kind, conditions), measure)
        form, noun = forms.First(count, ordered), self.ranked_by and self.noun_for(self.ranked_by)
        if noun and "range" in self.ranked_by.entry:
            ways += [f"{'top' if is_most else 'bottom'} {number} {things} by {noun}"] * 2
        text = self.pick("what are {}|list {}|{}|{}|show me {}|which are {}|give me {}").format(
            self.pick(ways)
        )
        if noun and self.maybe(0.2):
            return forms.Table(
                form, (It(), measure)
            ), f"{text}{self.pick((', with', ' and'))} their {noun}"
        return form, text

    def sorted_things(self, kind):
        conditions, attribute = self.conditions(kind, 0, 1), self.attribute(kind, "range", "years")
        noun, is_down = self.noun_for(attribute), self.maybe(0.5)
        ways = [
            f"by {noun}, {end}"
            for end in split("descending|highest first" if is_down else "ascending|lowest first")
        ]
        ways += [f"by {noun}"] * 2 * (not is_down)
        ways += [f"{degrees(a)[1]} first" for a in attribute.said("high" if is_down else "low")]
        things, order = self.noun_phrase(kind, conditions), self.pick(ways)
        text = self.pick(
            f"sort the {things} {order}|list {things} sorted {order}|{things} ordered {order}"
        )
        measure = forms.follow(It(), attribute.chain)
        return forms.Ordered(
            "DESC" if is_down else "ASC", restricted(kind, conditions), measure
        ), text

    def total(self, kind):
        conditions, attribute = self.conditions(kind, 0, 1, 1, 1, 2), self.attribute(kind, "range")
        function, noun = self.pick("AVG|AVG|AVG|SUM|SUM|SUM|MAX|MIN"), self.noun_for(attribute)
        things, word = self.noun_phrase(kind, conditions), self.pick(_TOTALS[function])
        ways = [
            self.pick(_WHAT_IS).format(
                f"the {word} {noun} {self.pick('of|of the|of all|for|across all')} {things}"
            )
        ] * 4
        ways.append(f"{word} {noun} of {things}")
        if ending := {
            "AVG": "on average",
            "SUM": self.pick("in total|altogether|combined|together"),
        }.get(function):
            asked = (
                q.format(f"the {things}").replace(" does ", " do ").replace(" is ", " are ")
                for q in attribute.said("ask")
            )
            ways += [f"{question} {ending}" for question in asked]
        if function == "SUM":
            ways.append(
                self.pick(f"add up the {noun} of the {things}|sum of the {noun} of all {things}")
            )
        return forms.Aggregate(function, restricted(kind, conditions), attribute.chain), self.pick(
            ways
        )

    def grouped(self, kind):
        if self.maybe(0.6):
            link = self.pick(link for link in kind.links if not link.fans_out)
            chain, groups, noun = link.chain, link.end.form, self.object_noun(link)
        else:
            attribute = self.attribute(kind, "values")
            chain, noun = attribute.chain, self.noun_for(attribute)
            groups = forms.follow(kind.form, chain)
        members, things = forms.And(kind.form, leading(chain, It())), self.noun_phrase(kind, [])
        each = self.pick(f"per {noun}|for each {noun}|by {noun}|in each {noun}")
        if self.maybe(0.25):
            text = self.pick(
                f"what is the most common {noun} of {things}|which {noun} has the most {things}|"
                f"most frequent {noun} among {things}"
            )
            return forms.Extremes("ARGMAX", groups, forms.Count(members)), text
        if self.maybe(0.55):
            text = self.pick(
                f"how many {things} {each}|how many {things} are there {each}|"
                f"number of {things} {each}|count {things} {each}"
            )
            return forms.Table(groups, (It(), forms.Count(members))), text
        attribute, function = self.attribute(kind, "range"), self.pick(_TOTALS)
        text = f"{self.pick(_TOTALS[function])} {self.noun_for(attribute)} of {things} {each}"
        measure = forms.Aggregate(function, members, attribute.chain)
        return forms.Table(groups, (It(), measure)), self.pick(
            ("", "what is the ", "show the ")
        ) + text

    def with_counts(self, kind):
        link = self.pick(link for link in kind.links if link.fans_out)
        noun, others = self.pick(kind.nouns), plural(self.object_noun(link))
        text = self.pick(
            f"how many {others} does each {noun} have|list each {noun} with its number of {others}"
        )
        return forms.Table(kind.form, (It(), count_along(link))), text

    def choice(self, kind):
        (first, one), (second, other) = self.named(kind), self.named(kind)
        is_most, attribute = self.maybe(0.7), self.attribute(kind, "high")
        more = degrees(self.pick(attribute.said("high" if is_most else "low")))[0]
        form = forms.Superlative(
            "ARGMAX" if is_most else "ARGMIN", forms.Or(first, second), attribute.chain
        )
        return form, f"{'who' if self._who(kind) else 'which'} is {more}, {one} or {other}"

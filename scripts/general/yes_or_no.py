"""Draws questions of yes or no."""

from conditions import DEGREES, integer, leading
from english import spelt
from noun_phrases import NounPhraseWriter, restricted

from kbqa import forms
from kbqa_plugins.generators.templates.choosing import split
from kbqa_plugins.generators.templates.idioms import COMPARISONS

_EXISTS = (
    "are there any {}|are there {}|do we have any {}|do we have {}|any {}|do any {} exist|"
    "have we got {}"
)


class YesOrNoWriter(NounPhraseWriter):
    def yes_or_no(self, kind):
        (thing, name), draw = self.named(kind), self.chance.random()
        if draw < 0.22:
            conditions = self.conditions(kind, 1, 1, 2)
            ways = [text.format(self.noun_phrase(kind, conditions)) for text in split(_EXISTS)]
            ways += [
                f"is there {a} {self.noun_phrase(kind, conditions, many=False)}"
                for a in ("a", "a", "any")
            ]
            if len(conditions) == 1 and not conditions[0].is_denied:
                predicate = self.pick(conditions[0].predicates)
                ways += [
                    f"{predicate.auxiliary(False)} any {self.pick(kind.nouns)} {predicate.bare}"
                ] * 2
            return forms.Ask(restricted(kind, conditions)), self.pick(ways)
        if draw < 0.36:
            form, text = self.extreme(kind) if self.maybe(0.4) else self.role(kind)
            return forms.Ask(forms.And(thing, form)), f"is {name} {text}"
        if draw < 0.43:
            other = self.pick(self.graph.kinds.values())
            other = self.pick(kind.family) if other is not kind else kind
            return forms.Ask(forms.And(other.form, thing)), f"is {name} a {self.pick(other.nouns)}"
        condition = self.condition(kind, plain=True)
        predicate = self.pick(condition.predicates)
        ways = [f"{predicate.auxiliary(False)} {name} {predicate.bare}"] * 8
        statement = f"{name} {predicate.said(False)}"
        ways += [
            f"is it true that {statement}",
            f"{statement}, right",
            f"check whether {statement}",
        ]
        return forms.Ask(forms.And(thing, condition.form)), self.pick(ways)

    def _same(self, kind, thing, name):
        link = self.pick(link for link in kind.links if link.nouns)
        other, second = self.named(kind)
        ways = [f"have the same {self.pick(link.nouns)}", f"share a {self.pick(link.nouns)}"]
        ways += [
            f"{verb} the same {self.pick(link.end.nouns)}"
            for verb in link.verbs
            if not verb.startswith(("be", "was")) and "/" not in verb
        ]
        form = forms.And(thing, leading(link.chain, forms.follow(other, link.chain)))
        return forms.Ask(form), f"do {name} and {second} {self.pick(ways)}"

    def check(self, kind):
        """The subject is a value of a thing: "is the price of X over 5"."""
        thing, name = self.named(kind)
        if self.maybe(0.2):
            return self._same(kind, thing, name)
        attribute = self.attribute(kind, "range", "values")
        noun, chain = self.noun_for(attribute), attribute.chain
        if "values" in attribute.entry:
            written = self.pick(attribute.values)
            form, text = leading(chain, attribute.values[written]), written.split(":")[0]
        elif self.maybe(0.5):
            test, number = self.pick(COMPARISONS), self.round_number(attribute)
            form = forms.Comparison(test, chain, integer(number))
            text = self.pick(COMPARISONS[test]).format(spelt(number, self.chance))
        else:
            test, (other, second) = self.pick("gt|lt"), self.named(kind)
            form = forms.Versus(test, chain, forms.follow(other, chain))
            than = self.pick(f"that of {second}|the {noun} of {second}|{second}'s|{second} {noun}")
            text = f"{self.pick(DEGREES[test])} than {than}"
        subject = self.pick(
            f"the {noun} of {name}|the {noun} of {name}|{name}'s {noun}|{name} {noun}"
        )
        return forms.Ask(forms.And(thing, form)), f"is {subject} {text}"

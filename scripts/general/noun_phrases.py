"""Draws noun phrases: a set of things, or one thing."""

from conditions import count_along
from english import denied
from further_conditions import FurtherConditionWriter

from kbqa import forms
from kbqa_plugins.generators.templates.choosing import DeadEnd
from kbqa_plugins.generators.templates.english import Predicate, degrees, plural
from kbqa_plugins.generators.templates.idioms import HIGHEST, LOWEST

_DEEPEST = 2


def restricted(kind, conditions):
    form = kind.form
    for condition in (c for c in conditions if not c.is_denied):
        form = forms.And(form, condition.form)
    for condition in (c for c in conditions if c.is_denied):
        form = forms.Minus(form, condition.form)
    return form


class NounPhraseWriter(FurtherConditionWriter):
    _depth = 0

    def conditions(self, kind, *counts):
        found = [self.condition(kind) for _ in range(self.pick(counts))]
        if len({id(condition.about) for condition in found}) < len(found):
            raise DeadEnd
        return found

    def predicate(self, condition, many):
        predicate = self.pick(condition.predicates)
        return denied(predicate, many, self.chance) if condition.is_denied else predicate.said(many)

    def _denial_after(self, condition):
        texts = [*condition.after, *(p.complement for p in condition.predicates)]
        ways = []
        for text in filter(None, texts):
            word, _, rest = text.partition(" ")
            if word == "with" and rest.startswith(("a ", "any ")):
                ways += [f"without {rest}", f"with no {rest.partition(' ')[2]}"]
            elif word not in ("with", "whose"):
                ways += [f"not {text}", f"except those {text}"][: 1 + self.maybe(0.3)]
                ways += [f"outside {rest}"] * (word == "in")
        return ways

    def noun_phrase(self, kind, conditions, *, many=True):
        """Without an article."""
        noun, before, after, has_clause = self.pick(kind.nouns), [], [], False
        for condition in conditions:
            ways = [("clause", "")] * 2
            if condition.is_denied:
                ways += [("after", text) for text in self._denial_after(condition)]
                ways += [
                    ("before", f"non-{text}") for text in condition.before[:1] if " " not in text
                ]
            else:
                complements = {p.complement for p in condition.predicates} - {""}
                ways += [("after", text) for text in (*condition.after, *sorted(complements))]
                ways += [("before", text) for text in condition.before]
                ways += [("instead", text) for text in condition.instead]
            place, text = self.pick(ways)
            if place == "instead":
                noun = text
            elif place == "before":
                before.append(text)
            elif place == "after":
                after.insert(0, text)
            else:
                joint = "and" if has_clause else self.pick("that|that|which")
                joint = "but" if has_clause and condition.is_denied and self.maybe(0.5) else joint
                after.append(f"{joint} {self.predicate(condition, many)}")
                has_clause = True
        return " ".join([*before, plural(noun) if many else noun, *after])

    def ranking(self, kind):
        """Whether it is the most, a measure, adjectives for the first, and predicates for it."""
        is_most = self.maybe(0.68)
        most = self.pick(
            "the most|the most|most|the largest number of|the highest number of"
            if is_most
            else "the fewest|the least|the smallest number of"
        )
        if self.maybe(0.25):
            link = self.pick(link for link in self.links(kind) if link.fans_out)
            if self.maybe(0.2):
                attribute, function = self.attribute(link.end, "range"), self.pick(("AVG", "SUM"))
                measure = forms.Aggregate(
                    function, forms.follow(forms.It(), link.chain), attribute.chain
                )
                total = "average" if function == "AVG" else "total"
                owner = self.pick(("", self.object_noun(link)))
                words = f"{total} {owner} {self.noun_for(attribute)}"
                if not any(noun in words for noun in (*link.nouns, *link.end.nouns)):
                    words += f" of its {plural(self.object_noun(link))}"
                return (
                    is_most,
                    measure,
                    [],
                    [f"have the {'highest' if is_most else 'lowest'} {words}"],
                )
            said = [f"{verb} {most} {plural(self.pick(link.end.nouns))}" for verb in link.verbs]
            return (
                is_most,
                count_along(link),
                [],
                said + [f"have {most} {plural(n)}" for n in link.nouns],
            )
        attribute = self.attribute(kind, "range", "range", "years")
        adjectives = [degrees(a)[1] for a in attribute.said("high" if is_most else "low")]
        if not is_most:
            adjectives += [f"least {a}" for a in attribute.said("high") if "/" not in a]
        if "years" in attribute.entry:
            when = self.pick("last|most recently" if is_most else "first|earliest")
            said = [verb.format(when) for verb in attribute.said("verbs")]
            said.append(
                f"have the {'latest' if is_most else 'earliest'} {self.noun_for(attribute)}"
            )
        else:
            extreme = self.pick(HIGHEST if is_most else LOWEST)
            said = [f"have the {extreme} {self.noun_for(attribute)}"] * 2
            said += [f"have {most} {counted}" for counted in attribute.said("counts")]
            said += [
                f"{verb} the {'most' if is_most else 'least'}" for verb in attribute.said("most")
            ]
        self.ranked_by = attribute
        return is_most, forms.follow(forms.It(), attribute.chain), adjectives, said

    def extreme_form(self, form, is_most, measure):
        operator, chain = "ARGMAX" if is_most else "ARGMIN", forms.path_of(measure)
        return (
            forms.Superlative(operator, form, chain)
            if chain
            else forms.Extremes(operator, form, measure)
        )

    def ranked_phrase(self, things, adjectives, predicates, *, many=False):
        from_adjective = adjectives and self.maybe(0.7)
        if from_adjective:
            return f"{self.pick(adjectives)} {things}"
        predicate = Predicate(self.pick(predicates))
        is_short = predicate.complement and self.maybe(0.6)
        return f"{things} {predicate.complement if is_short else f'that {predicate.said(many)}'}"

    def extreme(self, kind):
        conditions = (
            self.conditions(kind, 0, 0, 1)
            if self._depth
            else self.conditions(kind, 0, 0, 1, 1, 1, 2)
        )
        is_most, measure, adjectives, predicates = self.ranking(kind)
        things = self.noun_phrase(kind, conditions, many=False)
        form = self.extreme_form(restricted(kind, conditions), is_most, measure)
        return form, f"the {self.ranked_phrase(things, adjectives, predicates)}"

    def role(self, kind):
        """Such as "the capital of X"."""
        link = self.pick(link.back for link in self.links(kind) if link.back.nouns)
        owner, text = self.object_phrase(link.back.end)
        noun = self.pick(link.nouns)
        noun = plural(noun) if link.fans_out else noun
        is_short = isinstance(owner, forms.Entity) and self.maybe(0.25)
        form = forms.And(kind.form, forms.follow(owner, link.chain))
        return form, f"{text}'s {noun}" if is_short else f"the {noun} of {text}"

    def object_phrase(self, kind, *, single=False):
        if self._depth >= _DEEPEST or self.maybe(0.85 if single else 0.62):
            return self.named(kind)
        self._depth += 1
        try:
            if self.maybe(0.6 if single else 0.3):
                return self.extreme(kind)
            if single or self.maybe(0.25):
                return self.role(kind)
            conditions, many = [self.condition(kind, plain=self.maybe(0.8))], self.maybe(0.6)
            article = self.pick(("", "", "the ")) if many else self.pick(("a ", "the "))
            return restricted(kind, conditions), article + self.noun_phrase(
                kind, conditions, many=many
            )
        finally:
            self._depth -= 1

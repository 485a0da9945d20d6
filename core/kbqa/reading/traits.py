"""Tests of a member's own values: "whose price is between 5 and 9", "that are active"."""

from typing import NamedTuple

from kbqa.forms import tree
from kbqa.forms.literals import plain_text
from kbqa.forms.traversal import follow
from kbqa.forms.tree import And, Chain, Class, Entity, Form, It, Join, Literal, Or, Relation
from kbqa.reading import degrees
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import Test, choices_of, conditions_of
from kbqa.reading.english import BE, HAVE, Word, listing
from kbqa.reading.labels import flag_verbs
from kbqa.reading.naming import stored_text, value_text
from kbqa.reading.quantities import Quantities
from kbqa.reading.said import ONE, Said, Style, joined, plain
from kbqa.reading.speaker import About

_TEXT_TESTS = {"CONTAINS": "contain", "STARTS": "start with", "ENDS": "end with"}
_DATE_TESTS = {"WITHIN": "in", "BEFORE": "before", "AFTER": "after"}
_TRUTHS = {"boolean": ("false", "true"), "integer": ("0", "1")}


class Trait(NamedTuple):
    """Tests of what one path leads to. All of them hold, or if `word` is "or", any."""

    chain: Chain
    tests: tuple[Join | Test, ...]
    word: str = "and"

    @property
    def values(self) -> list[Literal]:
        """What it is tested to equal, if that is all."""
        (test, *more), found = self.tests, list[Literal]()
        choices = choices_of(test.operand) if isinstance(test, Join) and not more else []
        found += (choice for choice in choices if isinstance(choice, Literal))
        return found if found == choices else []


def _conjugated(verb: str, *, plural: bool, is_negated: bool) -> str:
    if verb == "be":
        return BE.by_number(plural) + " not" * is_negated
    if is_negated:
        return f"{'do' if plural else 'does'} not {verb}"
    first, *rest = verb.split()
    return " ".join([first + "s" * (not plural), *rest])


class Traits(Quantities):
    """Reads the conditions that bring no noun of their own to hang clauses on."""

    def trait_of(self, form: Form) -> Trait | None:
        if isinstance(form, Test):
            return Trait(form.chain, (form,))
        if isinstance(form, Join):
            return self._link_trait(form)
        if not isinstance(form, And | Or) or conditions_of(form)[1:] != ((), ()):
            return None
        parts = choices_of(form) if isinstance(form, Or) else conditions_of(form).required
        if len(parts) < 2 or not all(isinstance(part, Join | Test) for part in parts):
            return None
        traits = [self.trait_of(part) for part in parts]
        tests = [test for trait in traits if trait and not trait.chain[1:] for test in trait.tests]
        if len(tests) != len(parts) or len({test.steps()[0] for test in tests}) > 1:
            return None
        return Trait(tuple(tests[0].steps()), tuple(tests), "or" if isinstance(form, Or) else "and")

    def _link_trait(self, form: Join) -> Trait | None:
        step, label = form.relation, self.glossary.plain_label(form.relation.id)
        if self.extensions.is_link(step.flipped()) and (inner := self.trait_of(form.operand)):
            chain = (step, *inner.chain)
            return (
                inner._replace(chain=chain) if self.extensions.starts_with_column(chain) else None
            )
        if step.reverse or label.verb or self.is_any_value(form):
            return None
        is_named = all(isinstance(end, Entity | Literal) for end in choices_of(form.operand))
        if self.glossary.kind(step) or is_named:
            return Trait((step,), (form,))
        inner = None if label.is_plural or step.repeats else self.trait_of(form.operand)
        if inner and not self.subjects.attribute(inner.chain, Subject()):
            return None
        return inner and inner._replace(chain=(step, *inner.chain))

    def is_any_value(self, form: Join) -> bool:
        """Whether it says only that the members have a value."""
        step, name = form.relation, self.glossary.implied_class(form.relation)
        return not step.reverse and form.operand == Join(step.flipped(), Class(name or ""))

    def trait(self, trait: Trait, about: About, *, is_negated: bool = False) -> Said:
        chain, subject = trait.chain, about.subject
        owner = self.subjects.attribute(chain[:-1], subject)
        if not is_negated and (owner or not chain[1:]) and (verb := self._flag(trait, subject)):
            start = f"whose {owner.written}" if owner else "that"
            return plain(f"{start} {verb.by_number(about.plural and not owner)}")
        label = (self._gives_a_name(trait) and owner) or self.subjects.attribute(chain, subject)
        plural = bool(label and label.is_plural)
        if label:
            start = f"whose {label.written}"
        else:
            start = f"for which {self.phrase(follow(It(), chain), ONE, subject).closed}"
        said, last = [], ""
        for verb_of_test, rest in self._predicates(trait, about.it, plural=plural):
            words = _conjugated(verb_of_test, plural=plural, is_negated=is_negated)
            said.append(rest if words == last and verb_of_test == "be" else rest.after(f"{words} "))
            last = words
        return joined(said, trait.word).after(f"{start} ")

    def _gives_a_name(self, trait: Trait) -> bool:
        """Then the name stands for its thing, as in 'whose publisher is "Penguin"'."""
        *way, last = trait.chain
        if not (way and trait.values) or any(value.datatype for value in trait.values):
            return False
        glossary, classes = self.glossary, self.glossary.starts(way[-1].flipped())
        is_repeated = (
            glossary.own_label(last, classes).noun == glossary.plain_label(way[-1].id).noun
        )
        return is_repeated or glossary.is_name(last, classes)

    def _flag(self, trait: Trait, subject: Subject) -> Word | None:
        step, glossary = trait.chain[-1], self.glossary
        kind, values = glossary.kind(step), [plain_text(value) for value in trait.values]
        is_truth = len(values) == 1 and values[0] in _TRUTHS.get(kind, ())
        if not (is_truth and trait.values[0].datatype):
            return None
        label = self.subjects.attribute(trait.chain, subject)
        if not label or "[" in label.written or step.id in glossary.schema.codes:
            return None
        verbs = flag_verbs(glossary.relation_text(step.id), kind)
        return verbs and verbs[_TRUTHS[kind].index(values[0])]

    def _predicates(self, trait: Trait, it: Subject, *, plural: bool) -> list[tuple[str, Said]]:
        step, tests = trait.chain[-1], {test.function: test for test in trait.tests}
        if len(trait.tests) == 2 and trait.word == "and" and tests.keys() == {"ge", "le"}:
            ends = [self.bound(tests[test].children()[0], step, it) for test in ("ge", "le")]
            return [("be", joined(ends, "and").after("between "))]
        return [self._predicate(test, step, it, plural=plural) for test in trait.tests]

    def _predicate(
        self, test: Join | Test, step: Relation, it: Subject, *, plural: bool
    ) -> tuple[str, Said]:
        kind = self.glossary.kind(step)
        if isinstance(test, Join):
            return "include" if plural and not kind else "be", self.bound(test.operand, step, it)
        if isinstance(test, tree.TextTest):
            return _TEXT_TESTS[test.operator], plain(value_text(test.value))
        if isinstance(test, tree.DateTest):
            return "be", plain(f"{_DATE_TESTS[test.operator]} {test.when}")
        if isinstance(test, tree.PeriodTest):
            word = "within" if test.operator == "WITHIN" else _DATE_TESTS[test.operator]
            return "be", self.phrase(test.period, ONE, it).after(f"{word} ")
        words = degrees.comparison(test.operator, kind) or "equal to "
        return "be", self.bound(test.children()[0], step, it).after(words)

    def bound(self, form: Form, step: Relation, it: Subject) -> Said:
        """What the values of a step are tested against."""
        choices = choices_of(form)
        values = [stored_text(c, step.id, self.glossary) for c in choices if isinstance(c, Literal)]
        if len(values) == len(choices):
            return plain(" or ".join(filter(None, [", ".join(values[:-1]), values[-1]])))
        is_own = self.glossary.kind(step) and not self.subjects.pooling(step)
        if isinstance(form, Join) and form.relation == step.flipped() and is_own:
            return self.phrase(form.operand, ONE, it, self.glossary.starts(step)).after("that of ")
        return self.linked_things(form, ONE, step, it)

    def linked_things(self, form: Form, style: Style, link: Relation, it: Subject) -> Said:
        """After a link that is named after its class, "Emma (the book)" is just "Emma"."""
        said = self.phrase(form, style, it, self.glossary.starts(link.flipped()))
        name = self.glossary.implied_class(link.flipped())
        is_named = all(isinstance(each, Entity) for each in choices_of(form))
        if not (name and is_named and (link.reverse or self.routes.is_plain(link))):
            return said
        note = f" (the {self.glossary.noun(name).one})"
        return Said(said.text.replace(note, ""), said.closed.replace(note, ""), said.is_flat)

    def possessions(self, form: Form, subject: Subject) -> str:
        """As in 'has the first name "Ann" and the last name "Lee"', if the form says only such."""
        conditions, found = conditions_of(form), []
        for trait in map(self.trait_of, conditions.required):
            label = trait and self.subjects.attribute(trait.chain, subject)
            if trait and label and len(trait.values) == 1 and not trait.chain[1:]:
                value = stored_text(trait.values[0], trait.chain[0].id, self.glossary)
                found.append(f"the {label.written} {value}")
        return f"{HAVE.one} {listing(found)}" if len(found) == conditions.size > 1 else ""

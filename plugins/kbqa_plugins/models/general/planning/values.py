"""Finds the mention that each entity and value of a form comes from."""

from collections.abc import Sequence

from kbqa import forms
from kbqa.forms import Form, Literal
from kbqa.forms.dates import MONTH_NAMES, WEEKDAYS
from kbqa.forms.literals import XSD, as_date, as_number
from kbqa.forms.quantities import clock_kind
from kbqa.text import fold
from kbqa_plugins.common.english.periods import Period
from kbqa_plugins.common.names.link_scores import ABSENT, EXACT
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline
from kbqa_plugins.models.general import plan as p
from kbqa_plugins.models.general.mentions import Mention, fits
from kbqa_plugins.models.general.plan import Inexpressible

UNLINKED = "a value is not linked"


class MentionFinder:
    """Among the mentions of a question. The first that fits is taken."""

    def __init__(self, outline: Outline, mentions: Sequence[Mention]) -> None:
        self.outline, self.mentions = outline, list(mentions)

    def entity(self, entity: forms.Entity) -> Mention:
        found = next((m for m in self.mentions if entity in m.values), None)
        if found is None:
            raise Inexpressible("an entity is not linked")
        return found

    def value(self, value: Literal, item: Item | None, operator: str) -> Mention | str:
        kind = item.kind if item else "number"
        fitting = [m for m in self.mentions if fits(m, kind, operator) and not m.period]
        number, date = as_number(value), as_date(value)
        for mention in fitting:
            own = mention.values[0]
            if item and operator == "eq" and (mention.is_term or kind in ("text", "boolean")):
                same = value.text in (held.text for held in mention.held.get(item.id, ()))
            elif kind == "date" and isinstance(own, Literal):
                same = own.text == (date.text if date else value.text).removesuffix("T00:00:00")
            else:
                same = own == value or (number is not None and mention.number == number)
            if same:
                return mention
        flags = self.outline.sample(item).flags if item and operator == "eq" else {}
        for name, truth in p.FLAGS.items():
            if truth in flags and flags[truth].text == value.text:
                return name
        for name, numeral in p.NUMERALS.items():
            if kind == "number" and number == numeral:
                return name
        return self.text(value, fitting)

    def text(self, value: Literal, mentions: Sequence[Mention] | None = None) -> Mention:
        wanted = name_key(value.text)
        listed = [m for m in (self.mentions if mentions is None else mentions) if not m.period]
        alike = [m for m in listed if name_key(m.text) == wanted]
        absent = ((m, name_key(m.text)) for m in listed if m.score <= ABSENT)
        alike = alike or [m for m, key in absent if key in wanted or f" {wanted} " in f" {key} "]
        if not alike:
            raise Inexpressible(UNLINKED)
        return min(alike, key=lambda m: (m.text != fold(value.text), m.kind == "entity"))

    def count(self, number: int) -> Mention:
        found = next((m for m in self.mentions if m.number == number), None)
        if found is None:
            raise Inexpressible(UNLINKED)
        return found

    def periods(self, form: Form) -> list[Mention]:
        """Those that this test of a date may be for."""
        return [mention for mention in self.mentions if mention.period]

    def of_the_set(self, marker: Item) -> Mention | None:
        return next((m for m in self.mentions if m.is_term and marker.id in m.held), None)


class MentionMaker(MentionFinder):
    """For the previous form of a conversation, whose question is no longer at hand."""

    def __init__(self, outline: Outline) -> None:
        super().__init__(outline, ())

    def _kept(self, mention: Mention) -> Mention:
        for other in self.mentions:
            if vars(other) == vars(mention):
                return other
        self.mentions.append(mention)
        return mention

    def _made(self, kind: str, value: Literal, item: Item | None = None) -> Mention:
        held = {item.id: (value,)} if item else {}
        return self._kept(
            Mention(kind, value.text, None, EXACT, (value,), held=held, is_earlier=True)
        )

    def entity(self, entity: forms.Entity) -> Mention:
        classes, steps = self.outline.facts_about(entity.id)
        classes = classes or frozenset([ANYTHING])
        return self._kept(
            Mention("entity", entity.id, None, EXACT, (entity,), classes, steps, is_earlier=True)
        )

    def value(self, value: Literal, item: Item | None, operator: str) -> Mention | str:
        if item and item.kind in ("text", "boolean"):
            return self._made("text", value, item)
        is_a_date = item.kind == "date" if item else as_number(value) is None
        return self._made(
            "clock" if clock_kind(value) else "date" if is_a_date else "number", value
        )

    def text(self, value: Literal, mentions: Sequence[Mention] | None = None) -> Mention:
        return self._made("text", value)

    def count(self, number: int) -> Mention:
        return self._made("number", Literal(str(number), XSD + "integer"))

    def periods(self, form: Form) -> list[Mention]:
        sides = form.children() if isinstance(form, forms.Or | forms.Minus) else [form]
        ends = list(dict.fromkeys(filter(None, map(_period_tested, sides))))
        said = (each.text for each in forms.literals_of(form))
        names = tuple(text for text in said if text in (*MONTH_NAMES, *WEEKDAYS))
        period = Period(*ends[:2]) if ends else Period(names=names)  # type: ignore[arg-type]
        words = Literal(forms.to_text(form))
        found = Mention("date", words.text, None, EXACT, (words,), period=period, is_earlier=True)
        return [found] if ends or names else []

    def of_the_set(self, marker: Item) -> Mention:
        label = Literal(self.outline.classes[marker.id].label)
        held = {marker.id: (label,)}
        return self._kept(
            Mention(
                "text", label.text, None, EXACT, (label,), held=held, is_term=True, is_earlier=True
            )
        )


def _period_tested(test: Form) -> Form | None:
    if isinstance(test, forms.DateTest):
        return Literal(test.when) if "Q" in test.when else None
    computed = (each for each in test.children()[-1:] if isinstance(each, forms.Calculation))
    return next((each for each in computed if not forms.relations_of(each)), None)

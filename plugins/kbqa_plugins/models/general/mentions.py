"""The links of a question, gathered into the things and values that a plan may use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kbqa.forms import Entity, Literal
from kbqa.forms.literals import DATE_TYPES, as_number
from kbqa.forms.quantities import clock_kind
from kbqa.values import EntityLink, Links, LiteralLink
from kbqa_plugins.common.english.periods import Period
from kbqa_plugins.common.names.link_scores import EXACT, INFLECTED
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.common.schemas.outline import ANYTHING, Outline, Step
from kbqa_plugins.common.schemas.term_phrases import TermPhrase

MOST_MENTIONS = 18

Span = tuple[int, int] | None


@dataclass(frozen=True, eq=False)
class Mention:
    """Namesakes of one class are one mention, and so are the strings that some words match."""

    kind: str
    """entity, text, number, date or clock."""
    text: str
    span: Span
    score: float
    values: tuple[Entity | Literal, ...]
    classes: frozenset[str] = frozenset()
    steps: frozenset[Step] = frozenset()
    """Those that lead from an entity."""
    held: Mapping[str, tuple[Literal, ...]] = field(default_factory=dict)
    """For each relation that has such strings, how it spells them."""
    is_term: bool = False
    """Whether the owner has said what it means, so that only `held` relations can take it."""
    period: Period | None = None
    """Of a date such as "last year", whose one value is then only its words."""
    is_earlier: bool = False
    """Whether it is from the previous form, and so has no place in the question."""

    @property
    def number(self) -> float | None:
        value = self.values[0]
        return as_number(value) if self.kind == "number" and isinstance(value, Literal) else None

    @property
    def is_year(self) -> bool:
        return self.text.isdecimal() and 1000 <= (self.number or 0) < 2200

    def overlaps(self, other: "Mention") -> bool:
        mine, theirs = self.span or (0, 0), other.span or (0, 0)
        return mine[0] < theirs[1] and theirs[0] < mine[1]

    @property
    def is_count(self) -> bool:
        return (self.number or 0) % 1 == 0 and 0 < (self.number or 0) <= 1000


def fits(mention: Mention, kind: str, operator: str) -> bool:
    """Whether a relation with this kind of value, or else a "name", can be tested against it."""
    is_by_letters = operator in ("CONTAINS", "STARTS", "ENDS") or kind == "name"
    if mention.period:
        is_held = kind == "date" or (kind == "number" and mention.period.is_of_years)
        return is_held and not is_by_letters
    if is_by_letters:
        return True
    if kind in ("text", "boolean"):
        return mention.kind != "entity"
    return mention.kind == kind or (kind == "date" and mention.is_year)


def _entities(links: tuple[EntityLink, ...], outline: Outline) -> Iterator[Mention]:
    alike: dict[object, list[EntityLink]] = {}
    for link in links:
        stated = (name for name in outline.facts_about(link.id)[0] if not name.startswith(ANYTHING))
        alike.setdefault((link.span, link.mention, link.score, frozenset(stated)), []).append(link)
    for first, *others in alike.values():
        ids = [link.id for link in (first, *others)]
        classes, steps = zip(*map(outline.facts_about, ids), strict=True)
        yield Mention(
            "entity",
            first.mention,
            first.span,
            first.score,
            tuple(map(Entity, ids)),
            frozenset().union(*classes) or frozenset([ANYTHING]),
            frozenset().union(*steps),
        )


def _held(links: list[LiteralLink], index: ValueIndex) -> dict[str, tuple[Literal, ...]]:
    found: dict[str, list[Literal]] = {}
    for link in links:
        for entry in index.with_key(name_key(link.value.text)):
            if not entry.is_name and entry.text == link.value.text:
                found.setdefault(entry.target, []).append(link.value)
    return {relation: tuple(values) for relation, values in found.items()}


def _values(links: tuple[LiteralLink, ...], index: ValueIndex) -> Iterator[Mention]:
    strings: dict[tuple[Span, str], list[LiteralLink]] = {}
    for link in (link for link in links if not link.value.datatype):
        strings.setdefault((link.span, link.mention), []).append(link)
    for link in (link for link in links if link.value.datatype):
        is_date = link.value.datatype in DATE_TYPES
        kind = "date" if is_date else "clock" if clock_kind(link.value) else "number"
        held = _held(strings.pop((link.span, link.mention), []), index)
        yield Mention(kind, link.mention, link.span, link.score, (link.value,), held=held)
    for (span, text), listed in strings.items():
        score, values = max(link.score for link in listed), tuple(link.value for link in listed)
        yield Mention("text", text, span, score, values, held=_held(listed, index))


def mentions_of_terms(phrases: Sequence[TermPhrase], text: str) -> Iterator[Mention]:
    """A named set is a value of its marker, and the name of a code a value of its relation."""
    for phrase in (each for each in phrases if each.codes or each.item.kind == "class"):
        words = text[slice(*phrase.telling)]
        held = {phrase.item.id: phrase.codes or (Literal(words),)}
        yield Mention(
            "text", words, phrase.telling, EXACT, (Literal(words),), held=held, is_term=True
        )


def mentions_of_periods(periods: Mapping[tuple[int, int], Period], text: str) -> Iterator[Mention]:
    for span, period in periods.items():
        words = text[slice(*span)]
        yield Mention("date", words, span, EXACT, (Literal(words),), period=period)


def mentions_in(links: Links, outline: Outline, index: ValueIndex) -> list[Mention]:
    """The surest first, and long names before short ones."""
    found = [*_values(links.literals, index), *_entities(links.entities, outline)]
    return sorted(found, key=lambda m: (-min(m.score, INFLECTED), m.kind == "entity", -len(m.text)))

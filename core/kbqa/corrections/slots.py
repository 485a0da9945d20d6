"""Finds a saved question's slots: the names, numbers and dates that another may replace.

In "the top 5 orders of Ann Lee", "5" and "Ann Lee" are slots if the form takes five orders and
names Ann Lee. Where it is unclear which words stand for which part of the form, there is no slot.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from anyascii import anyascii

from kbqa import forms
from kbqa.corrections.amounts import number_said, period_said, period_spellings
from kbqa.corrections.constants import Constant, Kind, Use, uses_in
from kbqa.forms import Form
from kbqa.schema import local_name
from kbqa.wording import places_of, texts, words_in

MOST_WORDS = 12
"""In a slot."""
_MOST_WORDS_IN_AN_AMOUNT = 6
_MOST_SLOTS = 6
_MOST_ALIGNMENTS = 40
_KEY = re.compile(r"[^\W_]+(?:-[^\W_]+)*(?=>?$)")
_OF_NAMES = re.compile(r"(name|title|label)$", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Slot:
    place: range
    """Of its words, among those of the saved question."""
    uses: tuple[Use, ...]

    @property
    def constant(self) -> Constant:
        """A period may have several, such as its first and its last day."""
        return self.uses[0].constant

    @property
    def kind(self) -> Kind:
        return self.constant.kind


def name_words(name: str) -> tuple[str, ...]:
    """Equal for names that differ in case, accents and punctuation."""
    return unaccented(texts(words_in(name)))


def unaccented(words: Sequence[str]) -> tuple[str, ...]:
    """Words of other scripts stay as they are, since two may sound alike."""
    return tuple(anyascii(w).lower() if max(w, default="") < "\u0250" else w for w in words)


def is_of_names(step: forms.Relation) -> bool:
    return bool(_OF_NAMES.search(local_name(step.id)))


def key_in(node: str) -> re.Match[str] | None:
    """The end of an id, which is a row's key or a thing's code."""
    return _KEY.search(node)


def _places_of_name(own: tuple[str, ...], words: Sequence[str]) -> list[range]:
    """Those of the whole name, or else the one of its longest part."""
    for size in range(len(own), 0, -1):
        parts = {own[start : start + size] for start in range(len(own) - size + 1)}
        # Of "order 5026", the first word is not the name of one order.
        parts = {p for p in parts if p[-1].isdigit() or not own[-1].isdigit()}
        if found := [place for part in parts for place in places_of(part, words)]:
            return found if size == len(own) or len(found) == 1 else []
    return []


def _places_of_thing(node: str, name: str, words: Sequence[str]) -> list[range]:
    """By its name, or else by its key. A bare number must follow a word such as "order"."""
    key = key_in(node)
    found = _places_of_name(name_words(name)[:MOST_WORDS], words)
    found = found or (places_of(name_words(key[0]), words) if key else [])
    nouns = {word.removesuffix("s") for word in name_words(f"{name} {local_name(node)}")}

    def is_named(place: range) -> bool:
        before = {word.removesuffix("s") for word in words[: place.start][-3:]}
        return len(place) > 1 or not words[place.start].isdigit() or bool(nouns & before)

    return list(filter(is_named, found))


def amounts_in(words: Sequence[str], taken: set[int]) -> Iterator[tuple[range, tuple[str, ...]]]:
    """The longest stretches that are a number or a period, from the left."""
    start = 0
    while start < len(words):
        ends = range(min(start + _MOST_WORDS_IN_AN_AMOUNT, len(words)), start, -1)
        for place in (range(start, end) for end in ends if taken.isdisjoint(range(start, end))):
            said = tuple(words[place.start : place.stop])
            if period_said(said) or number_said(said) is not None:
                yield place, said
                start = place.stop - 1
                break
        start += 1


def is_shift(use: Use) -> bool:
    return isinstance(use.holder, forms.Calculation) and use.holder.operator == "SHIFT"


def _says(said: tuple[str, ...], use: Use) -> bool:
    kind, text = use.constant
    if kind == "date":
        period = period_said(said)
        return period is not None and text.partition("T")[0] in period_spellings(period)
    # "One" is more often a pronoun. "The last 30 days" are a shift by -30.
    number = number_said(said) if kind == "number" and said != ("one",) else None
    return number is not None and number == (abs(Decimal(text)) if is_shift(use) else Decimal(text))


def _claims(
    words: Sequence[str], uses: Sequence[Use], names: Mapping[str, str]
) -> dict[range, list[Use]]:
    """For each stretch of the question, the uses of the constants that it may stand for."""
    plain, named = unaccented(words), defaultdict[range, list[Use]](list)
    for use in uses:
        kind, text = use.constant
        if kind == "thing":
            places = _places_of_thing(text, names.get(text, ""), plain)
        elif (
            kind == "text"
            and isinstance(use.holder, forms.Join)
            and is_of_names(use.holder.relation)
        ):
            places = _places_of_thing("", text, plain)
        else:
            places = places_of(name_words(text), plain) if kind == "text" else []
        for place in places:
            named[place].append(use)
    # "France" in "Air France" is no name of its own, and "5" in "Van 5" is no number.
    claims = {p: held for p, held in named.items() if not any({*p} < {*wider} for wider in named)}
    for place, said in amounts_in(words, {n for p in claims if len(p) > 1 for n in p}):
        if held := [use for use in uses if _says(said, use)]:
            claims[place] = [*claims.get(place, ()), *held]
    return claims


def _is_dated(constant: Constant) -> bool:
    return constant.kind == "date" or bool(_YEAR.fullmatch(constant.text))


def _may_follow_from(other: Use, use: Use) -> bool:
    """Whether a constant that no word says may have been worked out from this one.

    So 1996 is in "1997 and the year before", and "United Kingdom" beside "UK".
    """
    if _is_dated(other.constant) and _is_dated(use.constant):
        return True
    is_a_factor = isinstance(use.holder, forms.Calculation) and not is_shift(use)
    return other.subject == use.subject or (is_a_factor and other.constant.kind == "number")


def _is_clear(slot: Slot, others: Sequence[Slot], uses: Sequence[Use]) -> bool:
    own = {use.constant for use in slot.uses}
    said = {use.constant for other in others for use in other.uses}
    if own & said or any(set(slot.place) & set(other.place) for other in others):
        return False
    if len(own) > 1 and any(constant.kind != "date" for constant in own):
        return False
    if slot.kind == "number":
        # The 5 of "top 5" may be a threshold too, by chance.
        subjects = {use.subject for use in uses if use.constant in own}
        if len(subjects) > 1 or ("ROUND",) in subjects:
            return False
    unsaid = [use for use in uses if use.constant not in own | said]
    return not any(_may_follow_from(other, use) for other in unsaid for use in slot.uses)


def slots_of(words: Sequence[str], form: Form, names: Mapping[str, str]) -> list[Slot]:
    """In the order of the question. `names` has those of the form's entities."""
    uses = list(uses_in(form))
    found = [Slot(place, tuple(held)) for place, held in _claims(words, uses, names).items()]
    clear = (s for s in found if _is_clear(s, [other for other in found if other is not s], uses))
    return sorted(clear, key=lambda slot: slot.place.start)[:_MOST_SLOTS]


def alignments(
    saved: Sequence[str], slots: Sequence[Slot], asked: Sequence[str]
) -> list[tuple[range, ...]]:
    """Each way to find the slots among the asked words, with all other words the same."""

    def rest(number: int, at_saved: int, at_asked: int) -> Iterator[tuple[range, ...]]:
        fixed = saved[at_saved : slots[number].place.start if slots[number:] else None]
        start = at_asked + len(fixed)
        if tuple(asked[at_asked:start]) != tuple(fixed):
            return
        if not slots[number:]:
            yield from [()] * (start == len(asked))
            return
        for end in range(start + 1, min(start + MOST_WORDS, len(asked)) + 1):
            for later in rest(number + 1, slots[number].place.stop, end):
                yield range(start, end), *later

    return list(islice(rest(0, 0, 0), _MOST_ALIGNMENTS))

"""The numbers of a question that have a unit: "2 kg", "$5", "1 hour 30 minutes", "half an hour"."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from kbqa.data.units import UNIT_PATTERN, Unit, convert, units_spelt
from kbqa.forms import Literal
from kbqa.forms.literals import FLOAT, XSD, as_number
from kbqa.values import Context, EntityLink, LiteralLink, Question
from kbqa_plugins.common.english.as_typed import as_typed
from kbqa_plugins.common.names.link_scores import INFLECTED
from kbqa_plugins.searches.checked.account.rewording import Span

_UNIT = rf"(?P<unit>{UNIT_PATTERN}|degrees?|°)(?:(?<![^\W\d_])|(?![^\W\d_]))"
_AFTER = re.compile(rf"(?P<half> and a half)?[ -]?{_UNIT}(?P<half_after> and a half\b)?")
_BEFORE = re.compile(r"(?:(?P<unit>[$€£¥₹]|\b(?:usd|eur|gbp|jpy|inr|chf|cad|aud|cny)) ?)$")
_NEXT_PART = re.compile(r"(?P<joint> and |,? ?)(?P<digits>\d+(?:\.\d+)?)?")
_WITH_AN_ARTICLE = re.compile(
    r"\b(?:than|over|under|above|below|least|most|exactly|between|and|up to) "
    r"(?P<number>(?P<part>half|(?:a )?quarter(?: of)?|three quarters of) an?|"
    r"an? (?P<half>half)|an?)(?= )"
)
_PARTS = {"half": Fraction(1, 2), "three": Fraction(3, 4), "quarter": Fraction(1, 4)}
_AFTER_INCHES = re.compile(r"$|[^\w ]| (?:long|tall|high|wide|deep|thick|and|or|to|but)\b")
_OTHER_LETTERS = re.compile(r"(?!(?:st|nd|rd|th|x)\b)[^\W\d_]\w*")
_SHORT_SCALE = re.compile(r"(?<=\d)(?:k|m|mn|mil|b|bn)$")


class Amount(NamedTuple):
    """A number of the question with its unit."""

    number: Fraction
    units: tuple[Unit, ...]
    """What `spelling` may mean. It is empty for "degrees", and for a unit that kbqa lacks."""
    spelling: str
    span: Span
    """Of the number and the unit."""
    link: LiteralLink
    """What the model is given, and so what a form has. It differs only in a restated amount."""
    is_restated: bool = False
    """Whether the link's number is not one that the question has."""


def exact(value: Literal) -> Fraction | None:
    """The number with its written digits: 0.1 is a tenth."""
    number = as_number(value) if value.datatype else None
    return None if number is None or abs(number) > 1e100 else Fraction(repr(number))


def literal(number: Fraction) -> Literal:
    if number.denominator == 1:
        return Literal(str(number), XSD + "integer")
    return Literal(repr(float(number)), FLOAT)


def _unit_after(end: int, question: Question) -> re.Match[str] | None:
    text = question.text
    if not (found := _AFTER.match(text, end)):
        return None
    is_glued = found.start("unit") == end
    if found["unit"] == "in" and not (is_glued or _AFTER_INCHES.match(text, found.end())):
        return None
    if found["unit"] in "'\"":  # It may close a quotation.
        is_open = re.search(rf"(?<!\w){found['unit']}", text[:end])
        is_a_plural = text[found.end() : found.end() + 1].isalpha()
        return found if is_glued and not (is_open or is_a_plural) else None
    return found


def _amount(number: Fraction, link: LiteralLink, question: Question) -> Amount | None:
    assert link.span is not None
    (start, end), text = link.span, question.text
    scale = _SHORT_SCALE.search(link.mention)
    if scale and number == exact(Literal(link.mention[: scale.start()].replace(",", ""), FLOAT)):
        end -= len(scale[0])  # This reading of "5m" is not millions.
    if before := _BEFORE.search(text, 0, start):
        if end < link.span[1]:
            return None
        after = _AFTER.match(text, end)  # "$5 USD"
        is_again = after and set(units_spelt(after["unit"])) & set(units_spelt(before["unit"]))
        unit, end = (after["unit"], after.end()) if after and is_again else (before["unit"], end)
        return Amount(number, units_spelt(unit), unit, (before.start(), end), link)
    if found := _unit_after(end, question):
        typed = question.original[slice(*as_typed(found.span("unit"), question))]
        units = units_spelt(typed) or units_spelt(found["unit"])
        is_more = bool(found["half"] or found["half_after"])
        return Amount(number + Fraction(is_more, 2), units, typed, (start, found.end()), link)
    if end == link.span[1] and (letters := _OTHER_LETTERS.match(text, end)):
        return Amount(number, (), letters[0], (start, letters.end()), link)
    return None


def _smaller(first: Amount, second: Amount) -> tuple[Unit, Unit] | None:
    """The two units, if the second is a part of the first, as in "5 ft 10 in"."""
    pairs = [(a, b) for a in first.units for b in second.units if a.dimension == b.dimension]
    if len(pairs) != 1 or pairs[0][0].dimension == "temperature":
        return None
    return pairs[0] if convert(second.number, *reversed(pairs[0])) < 1 else None


def _with_its_parts(amount: Amount, numbers: Sequence[LiteralLink], question: Question) -> Amount:
    """ "1 hour 30 minutes" is 90 minutes."""
    text, (start, end) = question.text, amount.span
    gap = _NEXT_PART.match(text, end)
    assert gap is not None
    is_a_range = re.search(r"\bbetween $", text[:start]) and gap["joint"] == " and "
    written = [k for k in numbers if k.span and k.span[0] == gap.end("joint")]
    if gap["digits"]:
        written = [LiteralLink(Literal(gap["digits"], FLOAT), gap["digits"], gap.span("digits"))]
    for link in written[: not is_a_range]:
        part = _amount(exact(link.value) or Fraction(), link, question)
        is_another = part and part.span[0] >= end and part.units != amount.units
        if part and is_another and (pair := _smaller(amount, part)):
            total = convert(amount.number, *pair) + part.number * (-1 if amount.number < 0 else 1)
            whole = Amount(total, pair[1:], pair[1].name, (start, part.span[1]), amount.link)
            return _with_its_parts(whole, numbers, question)
    if gap["digits"] and not gap["joint"]:  # "1h30" is not an hour.
        return amount._replace(units=(), spelling=text[start : gap.end()], span=(start, gap.end()))
    return amount


def _with_articles(question: Question, is_measured: Callable[[Unit], bool]) -> Iterator[Amount]:
    for found in _WITH_AN_ARTICLE.finditer(question.text):
        words = (found["part"] or found["half"] or "").split()
        number = next((_PARTS[word] for word in words if word in _PARTS), Fraction(1))
        link = LiteralLink(literal(number), found["number"], found.span("number"))
        amount = _amount(number, link, question)
        is_a_word = amount and (len(amount.spelling) > 3 or amount.spelling in ("day", "kg", "km"))
        if amount and is_a_word and any(map(is_measured, amount.units)):
            yield amount


def _as_one_link(amount: Amount, text: str) -> Amount:
    link = LiteralLink(literal(amount.number), text[slice(*amount.span)], amount.span)
    return amount._replace(link=link, is_restated=True)


def _overlaps(span: Span | None, other: Span) -> bool:
    return span is not None and span[0] < other[1] and other[0] < span[1]


def amounts_in(context: Context, is_measured: Callable[[Unit], bool]) -> list[Amount]:
    """In order. "An hour" is one only if the graph has times, which `is_measured` tells."""
    question, links = context.question, context.links
    numbers = [k for k in links.literals if k.span and exact(k.value) is not None]
    strings = (link for link in links.literals if not link.value.datatype)
    texts: list[EntityLink | LiteralLink] = [*links.entities, *strings]
    names = [link.span for link in texts if link.span and link.score >= INFLECTED]
    written = (_amount(exact(link.value) or Fraction(), link, question) for link in numbers)
    listed = [*filter(None, written), *_with_articles(question, is_measured)]
    found: list[Amount] = []
    for amount in sorted(listed, key=lambda amount: amount.span):
        if any(each.is_restated and _overlaps(each.span, amount.span) for each in found):
            continue
        whole = _with_its_parts(amount, numbers, question)
        is_new = whole.number != exact(whole.link.value) or whole.link not in numbers
        if not is_new:
            found.append(whole)
        elif not any(start <= whole.span[0] and whole.span[1] <= end for start, end in names):
            found.append(_as_one_link(whole, question.text))
    return _in_one_unit(found)


def _in_one_unit(amounts: list[Amount]) -> list[Amount]:
    """In "between 1 minute and 1 hour", the model must not be given the same number twice."""
    found: list[Amount] = []
    for amount in amounts:
        same = (each for each in found if exact(each.link.value) == exact(amount.link.value))
        pairs = [
            (own, other)
            for each in same
            for own in amount.units
            for other in each.units
            if own.dimension == other.dimension and set(amount.units).isdisjoint(each.units)
        ]
        if pairs:
            link = replace(amount.link, value=literal(convert(amount.number, *pairs[0])))
            found.append(amount._replace(link=link, is_restated=True))
        else:
            found.append(amount)
    return found


def with_amounts(context: Context, amounts: Sequence[Amount]) -> Context:
    """With one link for each restated amount, in place of those for its parts."""
    literals = list(context.links.literals)
    for amount in (amount for amount in amounts if amount.is_restated):
        literals = [link for link in literals if not _overlaps(link.span, amount.span)]
        literals.append(amount.link)
        second = units_spelt("second")[0]
        has_a_clock = any(k.value.datatype == XSD + "duration" for k in context.links.literals)
        for unit in (u for u in amount.units if has_a_clock and u.dimension == second.dimension):
            seconds = literal(convert(amount.number, unit, second)).text
            literals.append(replace(amount.link, value=Literal(f"PT{seconds}S", XSD + "duration")))
    return replace(context, links=replace(context.links, literals=tuple(literals)))

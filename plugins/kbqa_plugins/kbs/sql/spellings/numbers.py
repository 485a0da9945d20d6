"""Numbers with groups of digits, decimal commas, units, and signs as accountants write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from kbqa_plugins.kbs.sql.expressions import Expression, sql

_CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?"
_UNIT = rf"{_CURRENCY}|%|°?[^\W\d_]{{1,8}}(?:/[a-z]+|[23])?"
_WRITTEN = re.compile(
    rf"[-+(]? ?(?P<before>{_CURRENCY})? ?[-+(]?(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)"
    rf"(?P<exponent>[eE][-+]?[0-9]+)?\)? ?(?P<after>{_UNIT})?[-)]?"
)
# After digits, these make a code, a rank or another number.
_NO_UNIT = re.compile(r"[A-Z]|k|bn|mn|mio|st|nd|rd|th|[ap]m|thousand|[mb]illion", re.ASCII)
_NAME, _YEAR = re.compile("[A-Z][a-z]{2,}"), re.compile("(1[5-9]|20)[0-9][0-9]")
_FANCY = {"\u2212": "-", "\u2013": "-", "\u2019": "'"}
_MOST_DIGITS = 18
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")


def _plain(character: str) -> str:
    return _FANCY.get(character) or unicodedata.normalize("NFKC", character)


def _normal(text: str) -> str:
    return text if text.isascii() else "".join(map(_plain, text))


@dataclass(frozen=True)
class NumberSpelling:
    """It admits only the marks that were seen, so that its SQL handles no others."""

    decimal: str
    unit: str
    marks: str
    """Those of ` ,.'()` that occur, besides the decimal one."""
    fancy: str
    """Characters that stand for plain ones, such as a no-break space."""
    is_whole: bool
    has_trailing_minus: bool
    has_leading_zeros: bool

    @property
    def pattern(self) -> str:
        """For `normalised` text. It keeps to syntax that every database knows."""
        space = " ?" * (" " in self.marks)
        unit = re.sub(r"[$.]", r"[\g<0>]", self.unit)
        unit = f"({space}{unit}{space})?" if unit else ""
        first = "[0-9]" if self.has_leading_zeros else "0|[1-9]"
        wholes = [f"{first}[0-9]{{0,{_MOST_DIGITS - 1}}}" if self.is_whole else f"{first}[0-9]*"]
        for mark in set(self.marks) - set("()"):
            wholes.append(f"[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}}){{1,5}}")
        if "," in self.marks:  # lakhs and crores
            wholes.append("[1-9][0-9]?(,[0-9][0-9]){1,6},[0-9]{3}")
        number = f"({'|'.join(sorted(wholes))})"
        if not self.is_whole:
            point = f"[{self.decimal}]"
            number = f"({number}({point}[0-9]*)?|{point}[0-9]+)([eE][-+]?[0-9]+)?"
        shapes = [f"[-+]?{unit}{number}{unit}", *[f"{unit}-{number}"] * bool(unit)]
        shapes += [f"{unit}[(]{unit}{number}{unit}[)]{unit}"] * ("(" in self.marks)
        shapes += [f"{unit}{number}{unit}-"] * self.has_trailing_minus
        return f"{space}({'|'.join(shapes)}){space}"

    def fitting(self, texts: Collection[str]) -> list[str]:
        pattern = re.compile(self.pattern)
        return [text for text in texts if pattern.fullmatch(_normal(text))]

    def normalised(self, text: Expression) -> Expression:
        for character in self.fancy:
            text = sql("REPLACE(_0, _1, _2)", text, character, _plain(character))
        return text

    @property
    def _replacements(self) -> list[tuple[str, str]]:
        changes = {self.unit: "", **{mark: "-" * (mark == "(") for mark in self.marks}}
        listed = (*changes.items(), (self.decimal * (not self.is_whole), "."))
        return [(old, new) for old, new in listed if old not in ("", new)]

    def values(self, texts: Collection[str]) -> list[float]:
        """The numbers of those that fit."""
        found, replacements = [], self._replacements
        for text in map(_normal, self.fitting(texts)):
            for old, new in replacements:
                text = text.replace(old, new)
            text = f"-{text[:-1]}" if text.endswith("-") else text
            with suppress(ValueError):
                found.append(int(text) if self.is_whole else float(text))
        return found

    def digits(self, text: Expression) -> Expression:
        """The text of the number, as SQL spells it."""
        text = self.normalised(text)
        for old, new in self._replacements:
            text = sql("REPLACE(_0, _1, _2)", text, old, new)
        if self.has_trailing_minus:
            return sql("CASE WHEN _0 LIKE '%-' THEN '-' || REPLACE(_0, '-', '') ELSE _0 END", text)
        return text

    def value(self, text: Expression, cast: str = "CAST") -> Expression:
        return sql(f"{cast}(_0 AS {'BIGINT' if self.is_whole else 'DOUBLE'})", self.digits(text))


def _spelling(texts: Collection[str], decimal: str) -> NumberSpelling | None:
    found = {text: match for text in texts if (match := _WRITTEN.fullmatch(_normal(text).strip()))}
    units = Counter(match["before"] or match["after"] or "" for match in found.values())
    unit = next((u for u, _ in units.most_common() if u and not _NO_UNIT.fullmatch(u)), "")
    is_currency = bool(re.fullmatch(f"{_CURRENCY}|%", unit))
    if not is_currency and (units[unit] < units[""] or (unit == "m" and units[""])):
        unit = ""  # A few words among bare numbers are no unit of theirs.
    if _NAME.fullmatch(unit) and all(_YEAR.fullmatch(m["digits"]) for m in found.values()):
        unit = ""  # As in "1992 Summer".

    def covering(listed: Collection[str]) -> NumberSpelling:
        seen = set("".join(_normal(text).replace(unit, "") for text in listed))
        return NumberSpelling(
            decimal,
            unit,
            "".join(sorted(seen & set(" ,.'()") - {decimal})),
            "".join(sorted({c for c in "".join(listed) if _plain(c) != c})),
            is_whole=seen.isdisjoint(f"{decimal}eE"),
            has_trailing_minus=any(text.endswith("-") for text in listed),
            has_leading_zeros=any(re.match(r"\D*0\d", text) for text in listed),
        )

    fitting = covering(found).fitting(found)
    return covering(fitting) if fitting else None


class Readings(NamedTuple):
    """With a decimal point and with a decimal comma. One that fits fewer texts is left out."""

    point: NumberSpelling | None
    comma: NumberSpelling | None

    @property
    def decimal(self) -> str:
        """The mark that the texts prove, if they do."""
        return "" if bool(self.point) == bool(self.comma) else "." if self.point else ","


def readings_of(texts: Collection[str]) -> Readings:
    spellings = [_spelling(texts, decimal) for decimal in ".,"]
    counts = [len(spelling.fitting(texts)) if spelling else 0 for spelling in spellings]
    return Readings(
        *(s if n == max(counts) else None for s, n in zip(spellings, counts, strict=True))
    )


def doubtful_mark(texts: Collection[str]) -> tuple[str, str]:
    """A text such as 1,286, whose value depends on the decimal mark; and the mark that it has."""
    for text in sorted(texts):
        match = _WRITTEN.fullmatch(_normal(text).strip())
        if found := match and _EITHER_WAY.fullmatch(match["digits"]):
            return text, found[1]
    return "", ""


def has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))

"""Made-up cells for a planted column, by its name, its type and the values that queries give it."""

import re

import names

from kbqa.text import name_words
from kbqa_plugins.common.english.stop_words import STOP_WORDS

_OPPOSITES = [
    ("true", "false"),
    ("yes", "no"),
    ("t", "f"),
    ("y", "n"),
    ("m", "f"),
    ("male", "female"),
]
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_OF_NUMBERS = ("INT", "REAL", "NUM", "FLOA", "DOUB", "DEC")
_KINDS_OF_NAME = {"place": "city state country county region place", "firm": "company brand"}


def is_a_name(column, table):
    """Whether it should tell the table's rows apart."""
    start = re.sub("[^a-z]", "", table.lower())[:4]
    own = re.sub("[^a-z]", "", column)
    return own in ("name", "title") or (own.endswith(("name", "title")) and own.startswith(start))


class CellMaker:
    def __init__(self, questions, chance):
        said = (word for text in questions for word in re.findall(r"\b[a-z]{4,}\b", text))
        self._said, self._chance = sorted(set(said) - STOP_WORDS), chance

    def word(self):
        """At times a word of the questions. In real data, too, some name is Hall or Pounds."""
        is_everyday = self._chance.maybe(0.04)
        return self._chance.pick(self._said).title() if is_everyday else names.word(self._chance)

    def _text(self, words):
        pick = self._chance.pick
        if "first" in words or "last" in words:
            listed = names.FIRST if "first" in words else names.LAST
            return pick(listed) if self._chance.maybe(0.6) else self.word()
        for kind, telling in _KINDS_OF_NAME.items():
            if not words.isdisjoint(telling.split()):
                return names.name(kind, self._chance)
        if words & {"id", "code", "no", "number", "phone", "zip"}:
            return names.name("code", self._chance)
        return " ".join(self.word() for _ in range(pick((1, 2, 2, 3))))

    def _date(self, known):
        chance, days = self._chance, [text for text in known if _DAY.match(text)]
        if known and not days:
            return chance.pick(known)  # A column has one way to write its dates.
        year = chance.pick(days)[:4] if days and chance.maybe(0.5) else chance.randint(1975, 2022)
        rest = chance.pick(days)[10:] if days else ""
        return f"{year}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}{rest}"

    def _number(self, words, known, is_whole):
        chance = self._chance
        if known and {*known} <= {0, 1} and not words & {"rank", "id", "number", "count", "num"}:
            return chance.randint(0, 1)
        if "year" in words or (known and all(1700 < each < 2100 for each in known)):
            return chance.randint(
                int(min(known, default=1995)) - 8, int(max(known, default=2015)) + 3
            )
        middle = (
            min(abs(chance.pick(known)) + 1, 10**12)
            if known
            else 10 ** (1 + len("".join(words)) % 3)
        )
        number = middle * chance.uniform(0.1, 2.2)
        return round(number) if is_whole else round(number, 2)

    def _maker(self, table, column, is_unique):
        kind, known = table.types[column], table.compared[column]
        words = set(name_words(table.spellings[column]))
        texts = list(dict.fromkeys(each for each in known if isinstance(each, str)))
        numbers = [each for each in known if not isinstance(each, str)]
        if "DATE" in kind or ("date" in words and "INT" not in kind) or any(map(_DAY.match, texts)):
            return lambda: self._date(texts)
        if any(name in kind for name in _OF_NUMBERS) or (numbers and not texts):
            is_whole = "INT" in kind or is_unique
            if is_unique:
                return lambda: self._chance.randint(1, 4 * len(table.rows))
            return lambda: self._number(words, numbers, is_whole)
        for pair in _OPPOSITES:
            if texts and not is_unique and {text.lower() for text in texts} <= {*pair}:
                case = str.upper if texts[0].isupper() else str.title if texts[0].istitle() else str
                return lambda: case(self._chance.pick(pair))
        if is_unique or words & {"name", "title", "description", "address", "email", "url", "text"}:
            return lambda: self._text(words)
        choices = texts + [self._text(words) for _ in range(2 if texts else 6)]
        return lambda: self._chance.pick(choices)

    def fill(self, table, column, *, is_unique):
        make, taken = self._maker(table, column, is_unique), {r.get(column) for r in table.rows}
        has_gaps = not (is_unique or column in table.key) and self._chance.maybe(0.2)
        for row in (row for row in table.rows if column not in row):
            values = (make() for _ in range(50))
            value = next((each for each in values if not (is_unique and each in taken)), None)
            if value is not None and not (has_gaps and self._chance.maybe(0.1)):
                taken.add(row.setdefault(column, value))

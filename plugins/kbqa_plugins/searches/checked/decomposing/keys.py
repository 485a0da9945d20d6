"""What a figure is grouped by: a period, or a class or a column that is named in full."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Calculation, Form, It
from kbqa.forms.dates import DatePart
from kbqa.forms.terms import is_term
from kbqa_plugins.common.english.stems import stem
from kbqa_plugins.common.names.plain_words import GRAMMAR_WORDS, name_key
from kbqa_plugins.common.schemas.nouns import nouns_of
from kbqa_plugins.common.schemas.outline import Item, Outline, Step
from kbqa_plugins.common.schemas.routes import (
    Route,
    columns_from,
    main_date,
    own_stems,
    routes_from,
)

_PERIODS: dict[str, DatePart] = {
    "day of the week": "WEEKDAY",
    "day of week": "WEEKDAY",
    "weekday": "WEEKDAY",
    "year": "YEAR",
    "quarter": "QUARTER",
    "month": "MONTH",
    "week": "WEEK",
    "day": "DAY",
}
_PERIOD = re.compile(rf"(?:(?P<date>[a-z]+) )??(?P<unit>{'|'.join(_PERIODS)})s?\b(?! of\b)")
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 4


class Key(NamedTuple):
    items: tuple[Item, ...] = ()
    """Those that its words name."""
    period: str = ""
    date: str = ""
    """The word that says which date a period is of, as in "by hire year"."""


def _spellings(item: Item, outline: Outline) -> Iterator[str]:
    """A column also goes by its label with or without its class's: "vendor", "customer city"."""
    owners = nouns_of(item.owner, outline)
    yield from owners if item.kind == "class" else ()
    for own in map(name_key, item.texts):
        yield from (own, own.removesuffix(" id"))
        for owner in owners if item.kind != "class" else ():
            yield from (f"{owner} {own}", own.removeprefix(f"{owner} "))


@lru_cache(maxsize=8)
def _by_spelling(outline: Outline) -> Mapping[str, list[Item]]:
    """With no spaces, as a table may be called `productlines`."""
    found: dict[str, list[Item]] = {}
    for item in (i for i in (*outline.classes.values(), *outline.relations) if not is_term(i.id)):
        for key in {spelling.replace(" ", "") for spelling in _spellings(item, outline)}:
            found.setdefault(key, []).append(item)
    return found


class KeyFinder:
    def __init__(self, text: str, outline: Outline) -> None:
        self._text, self._outline = text, outline

    def _named(self, words: str) -> tuple[Item, ...]:
        return tuple(_by_spelling(self._outline).get(name_key(words).replace(" ", ""), ()))

    def names_rows(self, words: str) -> bool:
        return any(item.kind == "class" for item in self._named(words))

    def names_a_date(self, word: str) -> bool:
        dates = (item for item in self._outline.relations if item.kind == "date")
        return any(stem(word) in own_stems(date, self._outline) for date in dates)

    def at(self, start: int) -> tuple[Key, int] | None:
        """The key whose words start here, and where they end."""
        words = list(_WORD.finditer(self._text, start))[:_MOST_WORDS]
        period = _PERIOD.match(self._text, start)
        period = period if period and period["date"] not in GRAMMAR_WORDS - {"order"} else None
        for end in (word.end() for word in reversed(words)):
            if period and end < period.end():
                break
            if words[0].start() == start and (items := self._named(self._text[start:end])):
                return Key(items), end
        return period and (Key(period=period["unit"], date=period["date"] or ""), period.end())

    def measures(self, key: Key, name: str, rows: Form) -> list[Form]:
        """For the things of a class. Raises `FormError` if it is not clear what the key is."""
        if key.period:
            return [Calculation(_PERIODS[key.period], (self._path(self._date(key, name, rows)),))]
        outline, routes = self._outline, list[Route]()
        for route in routes_from(name, outline):
            ends = outline.above(route[-1].end if route else name)
            is_link = bool(route) and route[-1].item in key.items
            if is_link or any(item.kind == "class" and item.id in ends for item in key.items):
                routes.append(route)
        columns = (r for r in columns_from(name, outline) if r[-1].item in key.items)
        # A column is as near as its class, which goes first if both have the name.
        routes += (route for route in columns if route[:-1] not in routes)
        route = _nearest(list(dict.fromkeys(routes)))
        telling = self._telling(route, name)
        if not (route or telling or outline.has_names(name)):
            raise FormError("rows with no name are no key")
        # Rows with one name, such as a religion's in each country, are one group.
        return telling if telling and not route else [self._path(route), *telling]

    def _telling(self, route: Route, name: str) -> list[Form]:
        """Things that have no names are shown with a column that a person knows them by."""
        outline, end = self._outline, route[-1].end if route else name
        if not end or outline.has_names(end):
            return []
        main = (step for each in outline.kb.main_relations(end) for step in outline.steps(each))
        own = [Step(i) for i in outline.relations if i.owner == end and i.kind == "text"]
        keys = (s for s in own if name_key(s.item.label).replace(" ", "") in self._names_of(end))
        named = (step for step in main if step.item.label.endswith(("name", "title")))
        return [self._path((*route, step)) for step in (*named, *keys)][:1]

    def _names_of(self, name: str) -> set[str]:
        """What a column would be called that holds the name of its own row."""
        own = name_key(self._outline.classes[name].label).replace(" ", "")
        return {"name", "title", own, f"{own}name", f"{own}description"}

    def _path(self, route: Route) -> Form:
        return forms.follow(It(), tuple(map(self._outline.relation, route)))

    def _date(self, key: Key, name: str, rows: Form) -> Route:
        """The one that is named, or else the one that is tested, or else the rows' own."""
        outline, tested = self._outline, {step.id for step in forms.relations_of(rows)}
        dates = [r for r in columns_from(name, outline) if r[-1].item.kind == "date"]
        if key.date:
            said = stem(key.date)
            return _nearest([r for r in dates if said in map(stem, r[-1].item.label.split())])
        stems = set(map(stem, _WORD.findall(self._text)))
        named = [route for route in dates if own_stems(route[-1].item, outline) & stems]
        found = named or [route for route in dates if route[-1].item.id in tested]
        if not found and self._has_dated_parts(rows):
            raise FormError("the period may be that of what the rows did")
        return _nearest(found or [*filter(None, [main_date(name, outline)])])

    def by_its_date(self, key: Key, name: str, rows: Form) -> Form:
        """In "claims submitted per month in 2024", the year is that of the submission too."""
        if not key.date:
            return rows
        own, stems = self._date(key, name, rows)[-1].item, set(map(stem, _WORD.findall(self._text)))
        others = {
            item.id
            for item in self._outline.relations
            if (item.kind, item.owner) == ("date", own.owner)
            and not own_stems(item, self._outline) & stems
        }
        return forms.rewrite(
            rows, relation=lambda r: r._replace(id=own.id) if r.id in others else r
        )

    def _has_dated_parts(self, rows: Form) -> bool:
        """As "the customers who ordered" have. Their month is not the one when they joined."""
        outline = self._outline
        joins = (each for each in forms.conjuncts(rows) if isinstance(each, forms.Join))
        steps = (step for join in joins for step in outline.steps(join.relation) if step.end)
        return any(outline.fans_out(step) and main_date(step.end, outline) for step in steps)


def _nearest(routes: list[Route]) -> Route:
    def links(route: Route) -> int:
        return sum(bool(step.end) for step in route)

    nearest = [route for route in routes if links(route) == min(map(links, routes))]
    if len(nearest) != 1:
        raise FormError("the rows have no such key, or several")
    return nearest[0]

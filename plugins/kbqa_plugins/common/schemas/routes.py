"""What a thing belongs to, and which of its dates says when it happened."""

from functools import lru_cache

from kbqa.forms.terms import is_term
from kbqa_plugins.common.english.stems import stem, telling_words
from kbqa_plugins.common.schemas.outline import Item, Outline, Step

Route = tuple[Step, ...]

_LONGEST = 4
_MOST_ROUTES = 200
_OF_ANY_DATE = frozenset(map(stem, "date time datetime timestamp day dt ts at on".split()))
_OF_A_START = frozenset(map(stem, "created creation placed issued booked opened".split()))
_OF_NO_EVENT = frozenset(
    map(
        stem,
        "birth born dob birthdate hire hired death died update updated modified edited expiry "
        "expires expiration due end required valid last next".split(),
    )
)


@lru_cache(maxsize=256)
def routes_from(name: str, outline: Outline) -> list[Route]:
    """The ways from a class along links that lead to one thing each, the shortest first."""
    links = [Step(item) for item in outline.relations if item.kind == "link"]
    links = [s for s in (*links, *map(Step.flipped, links)) if _is_to_one(s, outline)]
    found: list[Route] = [()]
    for route in found:
        seen = [name, *(step.end for step in route)]
        if len(route) < _LONGEST and len(found) < _MOST_ROUTES:
            onward = (s for s in links if s.start in outline.above(seen[-1]) and s.end not in seen)
            found += ((*route, step) for step in onward)
    return found


def _is_to_one(step: Step, outline: Outline) -> bool:
    stated = outline.schema.relations[step.item.id].cardinality
    return stated.startswith("one") if step.reverse else not stated.endswith("many")


def columns_from(name: str, outline: Outline) -> list[Route]:
    """Those ways, each with a last step to a value."""
    columns = [item for item in outline.relations if item.is_column]
    return [
        (*route, Step(item))
        for route in routes_from(name, outline)
        for item in columns
        if item.owner in outline.above(route[-1].end if route else name)
    ]


def own_stems(date: Item, outline: Outline) -> set[str]:
    """Those that tell a date from the others of its class: "ship" for an order's "shipped date"."""
    own = {stem(word) for text in date.texts for word in telling_words(text)}
    return own - _OF_ANY_DATE - _class_stems(date.owner, outline)


def main_year(name: str, outline: Outline) -> Route | None:
    """For rows with no date: the way to the nearest column that is called a year."""
    years = (r for r in columns_from(name, outline) if r[-1].item.label in ("year", "season"))
    return next((route for route in years if route[-1].item.kind == "number"), None)


def _class_stems(name: str, outline: Outline) -> set[str]:
    return {stem(word) for text in outline.classes[name].texts for word in telling_words(text)}


def main_date(name: str, outline: Outline) -> Route | None:
    """The way to the date that "in 2024" means when no word says which: an order's own date.

    It is that of the nearest class that has dates, if only one of them can be meant.
    """
    dates = [r for r in columns_from(name, outline) if r[-1].item.kind == "date"]
    own = {route: own_stems(route[-1].item, outline) for route in dates}
    events = [r for r in dates if own[r].isdisjoint(_OF_NO_EVENT) and not is_term(r[-1].item.id)]
    nearest = [route for route in events if len(route) == len(events[0])]
    for chosen in (
        [r for r in nearest if own[r] <= stems] for stems in (frozenset[str](), _OF_A_START)
    ):
        if len(chosen) == 1:
            return chosen[0]
    return nearest[0] if len(nearest) == 1 else None

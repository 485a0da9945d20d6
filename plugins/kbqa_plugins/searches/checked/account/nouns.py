"""Accounts for a noun that names no part of the form outright."""

from kbqa.values import EntityLink, LiteralLink
from kbqa_plugins.common.outline import Item, Step
from kbqa_plugins.searches.checked.account import english
from kbqa_plugins.searches.checked.account.matches import Link
from kbqa_plugins.searches.checked.account.meanings import CLOSE, LOOSE, SAME
from kbqa_plugins.searches.checked.account.requests import PERIODS
from kbqa_plugins.searches.checked.account.units import CURRENCIES, unit_named, units_of
from kbqa_plugins.searches.checked.account.uses import WORDING, Account, Use, naming, passing
from kbqa_plugins.searches.checked.account.values import WRONG_UNIT

_BEFORE_A_NAME = frozenset("of named called titled is as the a an \" ' ` - : ( , = #".split())
_AFTER_A_NAME = frozenset("\" ' ) - is as a their its".split())
_OF_ITS_KIND = {1: 0.2, -1: 0.3}  # cosines, for a noun before its name and after it
_MOST_IMPLIED_LINKS = 3


def use_of_noun(number: int, account: Account) -> Use | None:
    for rule in (_frame, _unit, _apposition, _implied_class, _row, _rest_of_a_label, stand_in):
        if use := rule(number, account):
            return use
    return None


def _frame(number: int, account: Account) -> Use | None:
    """ "The list of", "staff members", "in our database"."""
    matches, sentence = account.matches, account.matches.sentence
    bases, before = matches.words[number].term.bases, sentence.text_at(number - 1)
    rivals = matches.in_schema(number, SAME)
    is_the_data = sentence.text_at(number) in english.THE_DATA and before in ("the", "this", "our")
    if is_the_data and not rivals and not sentence.is_attributive(number):
        return WORDING
    if bases.isdisjoint(english.TAILS):
        return None
    if bases & {"name", "title"}:
        is_shown = any(item.kind == "class" for item in account.parts.shown)
        if "name" in bases or is_shown or not rivals:
            return WORDING
    owners = {item.id for item in account.parts.items}
    columns = (item for item in rivals if item.kind != "class" and item.owner in owners)
    if any(len(matches.meanings.label(item).own) == 1 for item in columns):
        return None
    return WORDING if _frames_a_neighbour(number, account) else None


def _frames_a_neighbour(number: int, account: Account) -> bool:
    sentence, bases = account.matches.sentence, account.matches.words[number].term.bases
    if account.role_at(number - 1) in ("class", "relation", "operator", "value"):
        return True
    if _name_beside(number, account, 1) or (
        sentence.text_at(number - 1) == "in" and "order" in bases
    ):
        return True
    is_before_of = sentence.text_at(number + 1) == "of"
    if bases & english.FRAMES:
        return is_before_of or (
            sentence.is_asked_for(number) and not sentence.is_attributive(number)
        )
    # "The amount of tax" needs a figure, and "what kind of engine" a relation called engine.
    following = (account.uses.get(n, WORDING) for n in sentence.rest_of_clause(number))
    framed = next((use for use in following if use.role != "wording"), WORDING)
    if bases & english.AMOUNTS:
        is_a_figure = isinstance(framed.part, Item) and framed.part.kind in ("number", "clock")
        return bool(account.parts.counted) or (is_before_of and is_a_figure)
    return (
        bool(bases & english.KINDS)
        and is_before_of
        and (
            framed.role == "relation"
            or account.parts.counted != []
            or "different" in account.matches.texts
        )
    )


def _unit(number: int, account: Account) -> Use | None:
    """ "In minutes" must be the unit of what is shown."""
    matches = account.matches
    unit = unit_named(matches.words[number].text)
    shown = [item for item in account.parts.shown if item.kind == "number"]
    if not (unit and shown and matches.sentence.text_at(number - 1) in ("in", "many")):
        return None
    known = [units_of(item, matches.outline) for item in shown]
    if any(unit in units for units in known) or (unit in CURRENCIES and not any(known)):
        return WORDING
    return WRONG_UNIT


def _name_beside(number: int, account: Account, step: int) -> Link | None:
    """The value that stands after the word, or with a `step` of -1 before it."""
    joints, place = _BEFORE_A_NAME if step > 0 else _AFTER_A_NAME, number + step
    while account.matches.sentence.text_at(place) in joints and account.role_at(place) != "value":
        place += step
    part = account.uses[place].part if place in account.uses else None
    return part if isinstance(part, EntityLink | LiteralLink) else None


def _apposition(number: int, account: Account) -> Use | None:
    """ "The movie Frozen", whatever the graph calls such things."""
    matches, classes = account.matches, account.matches.outline.classes
    for step, least in _OF_ITS_KIND.items():
        if not (link := _name_beside(number, account, step)):
            continue
        holders = [test.item for test in account.links[link] if test.item]
        if isinstance(link, LiteralLink) and link.value.datatype:
            is_a_period = not matches.words[number].term.bases.isdisjoint(PERIODS)
            if is_a_period and any(map(matches.meanings.is_dated, holders)):
                return WORDING
            continue
        names = [item.owner for item in holders]
        names += matches.outline.facts_about(link.id)[0] if isinstance(link, EntityLink) else ()
        holders += (classes[name] for name in names if name in classes)
        likeness = max((matches.likeness(number, item).any for item in holders), default=0)
        # "The GDP of France" and "the Berlin suburbs" are not France and Berlin again.
        before, after = (matches.sentence.text_at(number + way) for way in (-1, 1))
        is_a_kind = (
            bool(matches.words[number].term.names) and matches.sentence.text_at(number)[-1] != "s"
        )
        is_apposed = after != "of" and (before == "the" or is_a_kind) if step > 0 else is_a_kind
        if is_apposed and likeness >= least and not matches.in_schema(number, SAME):
            return passing("apposition")
    return None


def _always_reached(goal: Item, account: Account, most: int) -> bool:
    """Whether some class of the form leads to the goal, from every one of its things."""
    meanings, outline = account.matches.meanings, account.matches.outline
    links = [Step(item) for item in account.matches.schema_items if item.kind == "link"]
    stated = {item.id for item in account.parts.items if item.kind == "class"}
    paths: list[tuple[Step, ...]] = [(s,) for s in (*links, *map(Step.flipped, links))]
    paths = [path for path in paths if outline.meet(path[-1].end, goal.id)]
    for _ in range(most):
        if any(path[0].start in stated and all(map(meanings.is_total, path)) for path in paths):
            return True
        paths = [(step, *path) for path in paths for step in links if step.end == path[0].start]
    return False


def _implied_class(number: int, account: Account) -> Use | None:
    """ "Film categories", or "rented a film" where every rental is of one."""
    sentence = account.matches.sentence
    classes = [item for item in account.matches.in_schema(number) if item.kind == "class"]
    is_asked = sentence.is_asked_for(number) and not sentence.is_attributive(number)
    if is_asked and not (account.parts.counted or _shows_nameless_things(account)):
        return None
    most = 1 if is_asked else _MOST_IMPLIED_LINKS
    is_implied = any(_always_reached(item, account, most) for item in classes)
    return passing("implied_class") if is_implied else None


def _shows_nameless_things(account: Account) -> bool:
    has_names = account.matches.meanings.has_names
    return all(item.kind == "class" and not has_names(item.id) for item in account.parts.shown)


def _row(number: int, account: Account) -> Use | None:
    """ "Players", where each row has a player of its own."""
    matches, outline = account.matches, account.matches.outline
    for column in (item for item in matches.in_schema(number, SAME) if item.kind == "text"):
        rows = outline.classes[column.owner]
        is_listed = matches.sentence.is_asked_for(number) and rows not in account.parts.counted
        is_free = rows in account.parts.items and not is_listed
        if is_free and not outline.fans_out(Step(column, True)):
            return naming(rows, CLOSE)
    return None


def _rest_of_a_label(number: int, account: Account) -> Use | None:
    """The "location" of "office location", where the relation is called "office"."""
    item = account.uses[number - 1].part if account.role_at(number - 1) == "relation" else None
    if not isinstance(item, Item) or item.kind == "link" or account.matches.in_schema(number, SAME):
        return None
    is_alike = account.matches.likeness(number, item).any >= _OF_ITS_KIND[-1]
    return naming(item, CLOSE, "rest_of_a_label") if is_alike else None


def stand_in(number: int, account: Account) -> Use | None:
    """A word that is somewhat like a part for which the question has no other word."""
    matches, parts = account.matches, account.parts
    word, items = matches.words[number], parts.items
    if word.role == "noun" and matches.sentence.is_attributive(number):
        items = [item for item in items if item.kind != "class"]
    elif word.role == "verb":
        items = [item for item in items if item.kind not in ("class", "text", "link")]
    elif word.role == "modifier" and matches.sentence.text_at(number - 1) != "how":
        items = parts.active if matches.is_a_degree(number) else []
    free = (i for i in items if not account.has_a_word(i) and not matches.meanings.label(i).is_id)
    best = max(free, key=lambda item: matches.likeness(number, item).own, default=None)
    if best is None or (strength := matches.likeness(number, best).own) < LOOSE:
        return None
    return (
        None if word.is_capitalised or matches.in_schema(number, SAME) else naming(best, strength)
    )

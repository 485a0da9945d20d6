"""Accounts for a noun that names no part of the form outright."""

from kbqa.forms.terms import is_term
from kbqa.values import EntityLink, LiteralLink
from kbqa_plugins.common.schemas.outline import Item, Step
from kbqa_plugins.searches.checked.account import english
from kbqa_plugins.searches.checked.account.matches import Link, Matches
from kbqa_plugins.searches.checked.account.meanings import CLOSE, LOOSE, SAME
from kbqa_plugins.searches.checked.account.requests import PERIODS
from kbqa_plugins.searches.checked.account.terms import WordSense
from kbqa_plugins.searches.checked.account.uses import WORDING, Account, Use, naming, passing

_BEFORE_A_NAME = frozenset("of named called titled is as the a an \" ' ` - : ( , = #".split())
_AFTER_A_NAME = frozenset("\" ' ) - is as a their its".split())
_OF_ITS_KIND = {1: 0.2, -1: 0.3}  # cosines, for a noun before its name and after it
_MOST_IMPLIED_LINKS = 3
_ID = WordSense("details", "id")


def use_of_noun(number: int, account: Account) -> Use | None:
    for rule in (_frame, _apposition, _implied_class, _row, _rest_of_a_label, stand_in):
        if use := rule(number, account):
            return use
    return None


def _frame(number: int, account: Account) -> Use | None:
    """A noun that adds nothing, as in "the list of", "staff members" or "in our database"."""
    matches, sentence = account.matches, account.matches.sentence
    bases, before = matches.words[number].term.bases, sentence.text_at(number - 1)
    rivals = matches.in_schema(number, SAME)
    is_the_data = sentence.text_at(number) in english.THE_DATA and before in ("the", "this", "our")
    if is_the_data and not rivals and not sentence.is_attributive(number):
        return WORDING
    if bases.isdisjoint(english.TAILS):
        return None
    if "name" in bases:
        return WORDING
    owners = {item.id for item in account.parts.items}
    columns = (item for item in rivals if item.kind != "class" and item.owner in owners)
    if any(len(matches.meanings.label(item).own) == 1 for item in columns):
        return None
    is_a_name = "title" in bases and any(item.kind == "class" for item in account.parts.shown)
    return WORDING if is_a_name or _frames_a_neighbour(number, account) else None


def _frames_a_neighbour(number: int, account: Account) -> bool:
    sentence, bases = account.matches.sentence, account.matches.words[number].term.bases
    is_a_tail = account.role_at(number - 1) in ("class", "relation", "operator", "value")
    is_an_idiom = sentence.text_of([max(number - 1, 0), number]) in ("in order", "by value")
    if is_a_tail or is_an_idiom or _name_beside(number, account, 1):
        return True
    is_before_of = sentence.text_at(number + 1) == "of"
    if bases & english.FRAMES:
        is_asked_for = sentence.is_asked_for(number) and not sentence.is_attributive(number)
        return is_before_of or is_asked_for
    # "The amount of tax" needs a figure, and "what kind of engine" a relation called engine.
    following = (account.uses.get(n, WORDING) for n in sentence.rest_of_clause(number))
    framed = next((use for use in following if use.role != "wording"), WORDING)
    if bases & english.AMOUNTS:
        is_a_figure = isinstance(framed.part, Item) and framed.part.kind in ("number", "clock")
        return bool(account.parts.counted) or (is_before_of and is_a_figure)
    is_of_values = framed.role == "relation" or "different" in account.matches.texts
    return bool(bases & english.KINDS and is_before_of and (is_of_values or account.parts.counted))


def _name_beside(number: int, account: Account, step: int) -> Link | None:
    """The value that stands after the word, or with a `step` of -1 before it."""
    joints, place = _BEFORE_A_NAME if step > 0 else _AFTER_A_NAME, number + step
    while account.matches.sentence.text_at(place) in joints and account.role_at(place) != "value":
        place += step
    part = account.uses[place].part if place in account.uses else None
    return part if isinstance(part, EntityLink | LiteralLink) else None


def _apposition(number: int, account: Account) -> Use | None:
    """A noun that says what a name is of, as in "the movie Frozen"."""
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


def _always_reached(goal: Item, starts: list[Item], most: int, matches: Matches) -> bool:
    """Whether one of these classes leads to the goal, from every one of its things."""
    meanings, outline = matches.meanings, matches.outline
    links = [Step(item) for item in matches.schema_items if item.kind == "link"]
    stated = {item.id for item in starts if item.kind == "class"}
    paths: list[tuple[Step, ...]] = [(s,) for s in (*links, *map(Step.flipped, links))]
    paths = [path for path in paths if outline.meet(path[-1].end, goal.id)]
    for _ in range(most):
        if any(path[0].start in stated and all(map(meanings.is_total, path)) for path in paths):
            return True
        paths = [(step, *path) for path in paths for step in links if step.end == path[0].start]
    return False


def _is_a_key(number: int, account: Account) -> bool:
    """In "sales by product line", a single figure for all the lines is no answer."""
    words, first = account.matches.words, number
    while first and words[first - 1].role in ("noun", "modifier"):
        first -= 1
    is_singular = words[number].text in words[number].term.lemmas.get("NOUN", ())
    return is_singular and account.matches.sentence.text_at(first - 1) in ("by", "per")


def _implied_class(number: int, account: Account) -> Use | None:
    """A class that restricts nothing: the film of "rented a film", if every rental is of one."""
    matches, sentence = account.matches, account.matches.sentence
    if _ID in matches.senses_at(min(number + 1, len(matches.words) - 1)):
        return None
    if _is_a_key(number, account):
        return None
    starts, most = account.parts.items, _MOST_IMPLIED_LINKS
    if sentence.is_asked_for(number) and not sentence.is_attributive(number):
        starts, most = account.parts.counted, 1
    classes = (item for item in matches.in_schema(number) if item.kind == "class")
    is_implied = any(_always_reached(item, starts, most, matches) for item in classes)
    return passing("implied_class") if is_implied else None


def _row(number: int, account: Account) -> Use | None:
    """A column that stands for the rows, as "players" does if each row has its own player."""
    matches, outline = account.matches, account.matches.outline
    named = matches.in_schema(number, SAME)
    for column in (
        i for i in named if i.kind == "text" or (not i.end and matches.meanings.label(i).is_id)
    ):
        rows = outline.classes[column.owner]
        is_listed = matches.sentence.is_asked_for(number) and rows not in account.parts.counted
        is_free = rows in account.parts.items and not is_listed
        is_a_kind_of_row = matches.meanings.label(column).is_id
        is_a_kind_of_row &= matches.sentence.text_at(number + 1) in ("line", "lines", "row", "rows")
        if is_a_kind_of_row or (is_free and not outline.fans_out(Step(column, True))):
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
    items = [item for item in items if not is_term(item.id)]
    free = (i for i in items if not account.has_a_word(i) and not matches.meanings.label(i).is_id)
    best = max(free, key=lambda item: matches.likeness(number, item).own, default=None)
    if best is None or (strength := matches.likeness(number, best).own) < LOOSE:
        return None
    return (
        None if word.is_capitalised or matches.in_schema(number, SAME) else naming(best, strength)
    )

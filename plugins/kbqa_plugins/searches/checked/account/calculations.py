"""Accounts for a word that names what a form works out: "month", "age", "late" or "revenue"."""

from collections.abc import Iterator

from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.meanings import CLOSE, SAME
from kbqa_plugins.searches.checked.account.places import PRICE, QUANTITY
from kbqa_plugins.searches.checked.account.requests import PERIODS, functions_for
from kbqa_plugins.searches.checked.account.uses import Account, Use

_OF_A_SPAN = {
    "DAYS": frozenset("day time duration long delay take".split()),
    "YEARS": frozenset("age old young year".split()),
}
_OF_A_PRODUCT = frozenset(
    "revenue sale turnover value cost spend spending amount income earning worth money pay bill "
    "billing taking".split()
)
_OF_TIME_SPENT = frozenset("hour hr night day minute".split())
_OF_A_DEADLINE = frozenset("due deadline required promised target expected scheduled".split())
_TIMELY = {"late": "gt", "overdue": "gt", "delay": "gt", "early": "lt"}


def _is_a_price_times_a_quantity(columns: list[Item], account: Account) -> bool:
    labels = [account.matches.meanings.label(item) for item in columns]
    amounts = (
        QUANTITY in label.senses or any(each.bases & _OF_TIME_SPENT for each in label.terms)
        for label in labels
        if PRICE not in label.senses or len(label.terms) > 1
    )
    return len(labels) == 2 and any(PRICE in label.senses for label in labels) and any(amounts)


def _is_against_a_deadline(columns: list[Item]) -> bool:
    are_dates = [item.kind for item in columns] == ["date", "date"]
    return are_dates and not _OF_A_DEADLINE.isdisjoint(columns[1].label.split())


def _meanings(number: int, account: Account) -> Iterator[tuple[str, list[Item], str]]:
    """Each with its operator, its columns, and the ground if it is a guess."""
    matches = account.matches
    bases = matches.words[number].term.bases
    periods = {name for base in bases & {*PERIODS, "weekday"} for name in functions_for(base)}
    # A column or a term of that very name is what the word means, though this form lacks it.
    is_taken = any(item.kind == "number" for item in matches.in_schema(number, SAME))
    is_a_total = "price" in bases and matches.sentence.text_at(number - 1) == "total"
    is_a_value = is_a_total or (bases & _OF_A_PRODUCT and not is_taken)
    for name, columns in account.parts.calculations:
        if name in periods or bases & _OF_A_SPAN.get(name, frozenset()):
            yield name, columns, ""
        elif name == "MUL" and is_a_value and _is_a_price_times_a_quantity(columns, account):
            yield name, columns, "price_times_quantity"
        elif name in map(_TIMELY.get, bases) and _is_against_a_deadline(columns):
            yield name, columns, "against_a_deadline"


def calculated_part(number: int, account: Account) -> Use | None:
    """The columns of the calculation then need no word of their own."""
    for name, columns, ground in _meanings(number, account):
        account.implied += columns if ground or name in _OF_A_SPAN else ()
        account.named_operators.add(name)
        if ground:
            first, second = (f'"{item.label}"' for item in columns)
            joint = {"MUL": "times", "gt": "is after", "lt": "is before"}[name]
            account.assumptions[number] = f"{'that ' * (name != 'MUL')}{first} {joint} {second}"
        return Use("operator", name, CLOSE if ground else SAME, ground)
    return None

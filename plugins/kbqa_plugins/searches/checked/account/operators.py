"""Accounts for the words that ask for an operator."""

from kbqa.forms.literals import as_number
from kbqa.forms.terms import is_term
from kbqa_plugins.searches.checked.account.english import COMMANDS
from kbqa_plugins.searches.checked.account.meanings import CLOSE, SAME
from kbqa_plugins.searches.checked.account.places import PRICE
from kbqa_plugins.searches.checked.account.requests import BEYOND, MET_BY, Request, functions_for
from kbqa_plugins.searches.checked.account.terms import WordSense
from kbqa_plugins.searches.checked.account.uses import WORDING, Account, Use
from kbqa_plugins.searches.checked.account.values import means_no

_SHARE = WordSense("amounts", "percentage")
_OFTEN_SHORTENED = ("share", "period", "extreme", "average")

_HIGHEST = frozenset({"highest", "largest", "biggest", "greatest"})
_LOWEST = frozenset({"lowest", "smallest"})


def account_for_request(request: Request, account: Account, *, is_single: bool) -> None:
    """`is_single` if the result has at most one row."""
    listed = [number for number in request.words if number not in account.uses]
    is_a_name = any(account.matches.words[n].is_capitalised for n in listed)
    if request.kind == "nth" and not (is_a_name or "NTH" in account.parts.operators):
        listed = list(request.words)  # The 5 of "5th highest" is no count of five.
    if not listed:
        return
    use = _met(request, account, is_single)
    if (use is None or use.role != "operator") and _is_a_label(listed, request, account):
        account.met.append(request)
    elif use:
        account.met.append(request)
        account.uses |= dict.fromkeys(() if request.names_a_quantity else listed, use)
    elif not request.is_optional:
        why = request.kind if request.kind in BEYOND else "unused"
        account.uses |= dict.fromkeys(listed, Use("left over", why))


def _is_a_label(listed: list[int], request: Request, account: Account) -> bool:
    """As "average" is in "vote average": the graph holds what the words ask for."""
    matches, items = account.matches, account.parts.items
    if request.kind == "relative date":
        return any(item.label.endswith(matches.sentence.text_of(listed)) for item in items)
    if request.kind in ("order", "count") or request.names_a_quantity:
        return False
    if any(f" {matches.sentence.text_of(listed)} " in item.label for item in items):
        return True
    if request.kind == "each":  # The "per" of "miles per gallon", for a column called "mpg".
        return any(matches.likeness(listed[0], item).own >= CLOSE for item in items)
    least = CLOSE if request.kind in _OFTEN_SHORTENED else SAME
    telling = [number for number in listed if matches.words[number].is_content]
    return bool(telling) and all(
        any(matches.likeness(n, i).any >= (SAME if i.kind == "date" else least) for i in items)
        for n in telling
    )


def _has_a_new_denial(account: Account) -> bool:
    """A follow-up's "not" is not met by a MINUS that was only kept from the previous form."""
    parts, earlier = account.parts, account.matches.earlier
    is_more = parts.operators.count("MINUS") > earlier.operators.count("MINUS")
    return is_more or not set(earlier.tests) <= set(parts.tests) or not earlier.tests


def _met(request: Request, account: Account, is_single: bool) -> Use | None:
    said = account.matches.sentence.text_of(list(request.words))
    wanted = functions_for(said) if request.kind == "period" else MET_BY.get(request.kind, ())
    if said in _LOWEST and not _HIGHEST.isdisjoint(account.matches.texts):
        wanted = ("ARGMIN", "MIN", "ASC")  # One rank cannot give "the highest and the lowest".
    elif said in _HIGHEST and not _LOWEST.isdisjoint(account.matches.texts):
        wanted = ("ARGMAX", "MAX", "DESC")
    for name in (name for name in wanted if name in account.parts.operators):
        if name != "MINUS" or _has_a_new_denial(account):
            return Use("operator", name)
    return WORDING if not request.kind or _needs_no_operator(request, account, is_single) else None


def _needs_no_operator(request: Request, account: Account, is_single: bool) -> bool:
    parts, matches, first = account.parts, account.matches, request.words[0]
    text, label = matches.words[first].text, matches.meanings.label
    amounts = [i for i in parts.items if i.kind in ("number", "clock") and not label(i).is_id]
    if request.kind == "count" and not {"DAYS", "YEARS", "PERCENT"}.isdisjoint(parts.operators):
        return True
    if request.kind == "count":
        # "How many pages" may be a column, and "the phone numbers of" is no count.
        is_a_label = text.startswith("number") and first and matches.words[first - 1].role == "noun"
        is_one_figure = (
            is_single or text != "how" or "TABLE" in parts.operators or "each" in matches.texts
        )
        figures = (item for item in amounts if is_one_figure or item not in parts.shown)
        return any(_SHARE not in label(item).senses for item in figures) or bool(is_a_label)
    if request.kind == "total":
        is_one_value = is_single and "AVG" not in parts.operators
        # A population is a total already, but the price on one line of an order is not.
        totals = [
            item
            for item in amounts
            if PRICE not in label(item).senses or "MAX" not in parts.operators
        ]
        # Nameless rows are seldom what a total is of: "goalies by total saves" are not seasons.
        outline = matches.outline
        totals = [
            i for i in totals if not outline.is_totalled(i) or matches.meanings.has_names(i.owner)
        ]
        return any(i in parts.active or (is_one_value and i in parts.shown) for i in totals)
    if request.kind == "average":
        terms = (matches.outline.kb.terms.get(item.id) for item in amounts if is_term(item.id))
        return any(term and term.needs_many for term in terms)
    if request.kind == "negation":
        denials = (test for test in parts.tests if test.operator in ("eq", "le"))
        return any(means_no(test.value) for test in denials)
    if request.kind == "each":
        # "The average amount per order" is that of the orders.
        rows = (matches.outline.classes[i.owner] for name, i in parts.operands if name == "AVG")
        following = min(first + 1, len(matches.words) - 1)
        if text == "per" and any(matches.likeness(following, row).any == SAME for row in rows):
            return True
        return text != "per" and {"COUNT", "SUM", "AVG"}.isdisjoint(parts.operators)
    if request.kind == "only" and matches.question.after:
        return True
    if request.kind == "only":
        # "Only the name" and "only 14 minutes" drop nothing, but "who only ordered tea" does.
        is_of_a_figure = matches.sentence.text_at(first + 1)[:1] in "0123456789$?.,"
        earlier = [word for word in matches.words[:first] if word.text != "me"][-1:]
        return is_of_a_figure or all(w.role == "mark" or w.term.bases & COMMANDS for w in earlier)
    if text in ("first", "top"):
        return any(test.item and as_number(test.value) == 1 for test in parts.tests)
    return False

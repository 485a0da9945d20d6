"""What the asker is told of a form's shortcomings, in plain words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from kbqa.text import fold
from kbqa.values import EntityLink, LiteralLink
from kbqa_plugins.common.english.as_typed import as_typed
from kbqa_plugins.common.names.link_scores import ABSENT, INFLECTED
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.amounts import exact
from kbqa_plugins.searches.checked.account.conversions import in_words
from kbqa_plugins.searches.checked.account.meanings import CLOSE
from kbqa_plugins.searches.checked.account.obstacles import A_FRAGMENT
from kbqa_plugins.searches.checked.account.phrases import part_and_meaning
from kbqa_plugins.searches.checked.account.requests import BEYOND
from kbqa_plugins.searches.checked.account.units import unit_of
from kbqa_plugins.searches.checked.account.uses import Account, Use
from kbqa_plugins.searches.checked.cases import Case
from kbqa_plugins.searches.checked.continuity import points_at_nothing

_MOST_RELATIONS = 12
_LOSES_THE_THREAD = "the closest reading is about all such things, and not the previous answer's"
_ASSUMED = "the graph gives no unit, so its figures were taken to be in {}"


def _listed(texts: Iterable[str], joint: str = "and") -> str:
    *others, last = dict.fromkeys(texts)
    return f"{', '.join(others)} {joint} {last}" if others else last


def _quoted(numbers: list[int], account: Account) -> str:
    words, question = account.matches.words, account.matches.question
    span = words[numbers[0]].place[0], words[numbers[-1]].place[1]
    return f'"{question.original[slice(*as_typed(span, question))]}"'


def _runs(account: Account) -> Iterator[tuple[Use, list[int]]]:
    for use, numbers in groupby(sorted(account.uses), account.uses.__getitem__):
        yield use, list(numbers)


def _what_there_is(case: Case) -> Iterator[str]:
    """The relations of the class that the question seems to be about."""
    account, outline = case.account, case.account.matches.outline
    named = (use.part for _, use in sorted(account.uses.items()) if use.role == "class")
    things = (
        k for k in account.matches.links if isinstance(k, EntityLink) and k.score >= INFLECTED
    )
    of_things = {name for link in things for name in outline.facts_about(link.id)[0]}
    used = {end for i in account.parts.items if i.kind != "class" for end in (i.owner, i.end)}
    classes = [
        *(item.id for item in named if isinstance(item, Item)),
        *sorted(of_things, key=lambda name: (name not in used, name)),
        *(item.owner for item in (*case.unasked.items, *account.parts.shown)),
    ]
    for name in classes[:1]:
        own = {item.label for item in outline.relations if outline.meet(item.owner, name)}
        labels = sorted(own | {i.back for i in outline.relations if i.back and i.end == name})
        more = [f"{len(labels) - _MOST_RELATIONS} more"] * (len(labels) > _MOST_RELATIONS)
        if labels:
            listed = _listed([*labels[:_MOST_RELATIONS], *more])
            yield f'for "{outline.classes[name].label}" the graph has {listed}'


def _is_a_name(number: int, account: Account) -> bool:
    sentence = account.matches.sentence
    is_a_property = sentence.text_at(number + 1) == "of" and sentence.is_asked_for(number)
    return sentence.words[number].is_capitalised and not is_a_property


def _of_left_over(account: Account) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for use, numbers in _runs(account):
        if use.role == "left over":
            is_a_name = use.part == "unknown" and _is_a_name(numbers[0], account)
            cause = "name" if is_a_name else str(use.part)
            by_cause.setdefault(cause, []).append(_quoted(numbers, account))
    for cause, quoted in by_cause.items():
        if cause in BEYOND:
            yield f"kbqa cannot {BEYOND[cause]}, which {_listed(quoted)} needs"
        elif cause == "unit":
            yield from dict.fromkeys(account.refusals)
        elif cause == "name":
            yield f"nothing in the graph is called {_listed(quoted, 'or')}"
        elif cause == "unknown":
            yield f"kbqa cannot tell what {_listed(quoted, 'or')} means in this graph"
        else:
            yield f"the closest reading leaves out {_listed(quoted)}"


def objection(case: Case) -> str:
    """Why the form must not be the answer; empty if nothing is against it."""
    account, (items, operators, values) = case.account, case.unasked
    if case.unknown_names:
        names = (_quoted(account.matches.links[link], account) for link in case.unknown_names)
        return f"nothing in the graph is called {_listed(names, 'or')}"
    if points_at_nothing(case):
        return _LOSES_THE_THREAD if account.matches.question.after else A_FRAGMENT
    found = list(_of_left_over(account))
    causes = {account.uses[number].part for number in account.left_over}
    if causes & {*BEYOND, "unit"}:
        return "; ".join(found)
    extras = [f'"{text}"' for text in (*(item.label for item in items), *values)]
    extras += (
        part_and_meaning(Use("operator", name), account.matches.outline.kb)[1] for name in operators
    )
    if extras:
        found.append(f"the closest reading has {_listed(extras)}, which no word asks for")
    is_lacking = items or any(text.startswith("kbqa cannot tell") for text in found)
    return "; ".join((*found, *(_what_there_is(case) if is_lacking else ())))


def _of_conversions(account: Account) -> Iterator[str]:
    matches = account.matches
    for test, (link, amount, value, change, _) in account.conversions.items():
        is_own = amount and amount.link.span == link.span
        listed = matches.sentence.within(amount.span if amount and is_own else link.span)
        is_new = value != test.value or (amount and is_own and amount.is_restated)
        if test.item and is_new and (number := exact(value)) is not None:
            unit, quoted = unit_of(test.item, matches.meanings).name, _quoted(listed, account)
            taken = f" was taken to be in {amount.spelling}, and" if amount and not is_own else ""
            yield (
                f"{quoted}{taken} was converted to {in_words(number)} {unit}, "
                f'the unit of "{test.item.label}"'
                if unit
                else f"{quoted} was taken to mean {in_words(number)}"
            )
        elif amount and change.is_assumed and len(listed) == 1:
            yield _ASSUMED.format(f'"{amount.spelling}"')
    for item, (spelling, _) in account.result_units.items():
        unit = unit_of(item, matches.meanings).name
        yield f'"{item.label}" is in {unit}, and the result was converted to {spelling}'


def doubts(case: Case) -> tuple[str, ...]:
    """The guesses and conversions that an answer rests on."""
    account, found = case.account, list(_of_conversions(case.account))
    for use, numbers in _runs(account):
        quoted = _quoted(numbers, account)
        if numbers[0] in account.assumptions:
            found.append(f"{quoted} was taken to mean {account.assumptions[numbers[0]]}")
        elif use.ground == "assumed_unit":
            found.append(_ASSUMED.format(quoted))
        elif use.ground == "title_of_the_data":
            found.append(f"{quoted} was taken to be true of all the data, as its name has the word")
        elif ABSENT < use.strength < (INFLECTED if use.role == "value" else CLOSE):
            meaning = part_and_meaning(use, account.matches.outline.kb)[1]
            is_as_typed = isinstance(use.part, LiteralLink) and fold(meaning) == use.part.mention
            if not (is_as_typed or case.searches_for(use.part)):
                found.append(f'{quoted} was taken to mean "{meaning}"')
    return tuple(dict.fromkeys(found))

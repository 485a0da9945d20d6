"""Whether a form's functions are those that the question's words ask for."""

from kbqa.forms import COMPARATORS
from kbqa_plugins.models.matcher.columns import CUE_GROUPS, CueUse

_LOOSER = {"lt": "le", "gt": "ge"}
_OPPOSITE = {"le": "ge", "ge": "le", "ARGMAX": "ARGMIN", "ARGMIN": "ARGMAX"}


def loosely(function: str) -> str:
    return _LOOSER.get(function, function)


def agreement(functions: tuple[str, ...], cued: frozenset[str]) -> list[float]:
    """Whether a comparison is exactly as strict as its cue; then a `CueUse` for each group."""
    features: list[float] = [any(name in cued for name in functions if name in COMPARATORS)]
    wanted = frozenset(map(loosely, cued))
    for group in CUE_GROUPS.values():
        used = [name for name in map(loosely, functions) if name in group]
        same = not wanted.isdisjoint(used)
        opposed = any(_OPPOSITE.get(name) in wanted for name in used)
        features += CueUse(
            as_cued=same,
            the_wrong_way=opposed and not same,
            without_a_cue=bool(used) and not (same or opposed),
            cued_and_unused=not used and not wanted.isdisjoint(group),
        )
    return [*map(float, features)]

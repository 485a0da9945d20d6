"""The unit that a relation's numbers are in, and whether a question's unit converts to it."""

from fractions import Fraction
from typing import NamedTuple

from kbqa import forms
from kbqa.data.unit_names import scale_in_name, unit_in_name
from kbqa.data.units import Unit, convert, units_spelt
from kbqa.forms.literals import as_number
from kbqa.forms.terms import is_term
from kbqa.schema import local_name
from kbqa_plugins.common.schemas.outline import Item
from kbqa_plugins.searches.checked.account.meanings import Meanings
from kbqa_plugins.searches.checked.account.terms import WordSense, term

_AGE = WordSense("amounts", "age")
_DIFFERENCES = frozenset(
    "change difference diff delta range rise drop increase decrease anomaly deviation spread "
    "tolerance error offset swing variation".split()
)
_CLOCK_AND_CALENDAR = {"time", "calendar time"}
_HOW_TO_STATE = "state it under `units` in schema.yaml"


class UnitError(Exception):
    """Why a question's unit cannot be used with a relation, in words for the asker."""


class ColumnUnit(NamedTuple):
    spellings: tuple[str, ...]
    """As the graph has them. Empty if nothing says."""
    units: tuple[Unit, ...]
    """What they may mean. Empty if kbqa does not know them, or they are different units."""
    scale: int
    """1000 if its figures are thousands."""

    @property
    def name(self) -> str:
        """Such as "kg", or "millions of dollars"."""
        scale = {10**3: "thousands", 10**6: "millions", 10**9: "billions"}.get(self.scale, "")
        own = self.units[0].name if len(self.units) == 1 else " and ".join(self.spellings)
        return " of ".join(filter(None, (scale, own)))


class Change(NamedTuple):
    """From a question's unit to a relation's: `factor` times a number, plus `offset`."""

    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    is_assumed: bool = False
    """Whether the graph gives no unit, and was taken to have the question's."""

    @property
    def is_none(self) -> bool:
        return self.factor == 1 and not self.offset

    def scaled(self, scale: int) -> "Change":
        """For a relation whose figures are thousands or the like."""
        return self._replace(factor=self.factor / scale, offset=self.offset / scale)

    def of(self, number: Fraction) -> Fraction:
        return number * self.factor + self.offset


def _in_names(*names: str) -> tuple[str, ...]:
    """The unit in the label, or else in the first of the owner's other words that has one."""
    return tuple(filter(None, map(unit_in_name, names)))[:1]


def unit_of(item: Item, meanings: Meanings) -> ColumnUnit:
    """From its values or schema.yaml, and else from its name."""
    schema = meanings.outline.schema
    name = schema.labels.get(item.id) or local_name(item.id).rpartition(".")[2]
    stated = [local_name(f"<{u}>") if ":" in u else u for u in schema.units.get(item.id, ())]
    scale = max(scale_in_name(text) for text in (name, *stated))
    stated = [unit_in_name(text) if scale_in_name(text) > 1 else text for text in stated]
    spellings = tuple(filter(None, stated)) or _in_names(name, *schema.wordings.get(item.id, ()))
    first, *others = [units_spelt(text) for text in spellings] or [()]
    units = tuple(unit for unit in first if all(unit in each for each in others))
    if not spellings and _AGE in meanings.label(item).senses:
        return ColumnUnit(("years",), units_spelt("years"), 1)
    return ColumnUnit(spellings, units, scale)


def is_money(item: Item, meanings: Meanings) -> bool:
    return any(sense in term("money").speaks_of for sense in meanings.label(item).senses)


def _is_in_percent(item: Item, meanings: Meanings) -> bool:
    if is_term(item.id):
        definition = meanings.outline.kb.terms[item.id].form
        has_100 = any(as_number(value) == 100 for value in forms.literals_of(definition))
        return has_100 or "PERCENT" in forms.functions_of(definition)
    return 1 < meanings.outline.sample(item).high <= 100


def _with_no_unit(spelling: str, units: tuple[Unit, ...], item: Item, meanings: Meanings) -> Change:
    """A graph that names no unit is taken to have one currency, but may measure in anything."""
    whole = [unit for unit in units if unit.is_money and unit.name not in ("cents", "pence")]
    if whole and (len(whole) == len(units) or is_money(item, meanings)):
        return Change(is_assumed=True)
    if units == units_spelt("%") and _is_in_percent(item, meanings):
        return Change(is_assumed=True)
    if units and units_spelt(item.label.rpartition(" ")[2]) == units and " " in item.label:
        return Change()  # As in "ceiling ft", which is too little to convert by.
    raise UnitError(
        f'the graph does not say what unit "{item.label}" is in, so kbqa cannot convert '
        f'"{spelling}"; leave the unit out, or {_HOW_TO_STATE}'
    )


def _either(units: list[Unit]) -> str:
    *others, last = dict.fromkeys(unit.name for unit in units)
    return f"{', '.join(others)} or {last}" if others else last


def _pair(spelling: str, units: tuple[Unit, ...], own: ColumnUnit, label: str) -> tuple[Unit, Unit]:
    """The question's unit and the relation's, where each leaves the other one meaning."""
    if same := [unit for unit in units if unit in own.units]:
        return same[0], same[0]
    pairs = [(a, b) for a in units for b in own.units if a.dimension == b.dimension]
    # Beside days, "6 m" is as likely months as minutes.
    if spelling == "m" and any(unit.name in ("days", "weeks") for unit in own.units):
        raise UnitError('"m" may be minutes or months; write the unit out')
    if len(pairs) == 1:
        return pairs[0]
    if len({first for first, _ in pairs}) > 1:
        raise UnitError(f'"{spelling}" may be {_either([a for a, _ in pairs])}; say which')
    refusal = f'kbqa cannot convert "{spelling}" to {own.name}, which "{label}" is in'
    if pairs:
        raise UnitError(f"{refusal}: that may be {_either([b for _, b in pairs])}; {_HOW_TO_STATE}")
    if {unit.dimension for unit in (*units, *own.units)} == _CLOCK_AND_CALENDAR:
        raise UnitError(f"{refusal}: months and years differ in length")
    if any(unit.is_money for unit in units) and any(unit.is_money for unit in own.units):
        raise UnitError(f"{refusal}: it has no exchange rates")
    raise UnitError(refusal + (": they measure different things" if units and own.units else ""))


def _measured(item: Item) -> list[str]:
    return [word for word in item.label.split() if not units_spelt(word)]


def _refuse_for_a_twin(item: Item, unit: Unit, meanings: Meanings) -> None:
    """With `length_meters` and `length_feet`, the data's own feet are meant."""
    for other in meanings.outline.relations:
        is_alike = other.owner == item.owner and other.kind == "number" and other is not item
        if (
            is_alike
            and _measured(other) == _measured(item)
            and unit in unit_of(other, meanings).units
        ):
            raise UnitError(
                f'"{other.label}" is in {unit.name}, but the closest reading has "{item.label}"'
            )


def change_to(item: Item, spelling: str, units: tuple[Unit, ...], meanings: Meanings) -> Change:
    """`units` are what the question's `spelling` may mean. The relation's scale is left aside."""
    own = unit_of(item, meanings)
    if not own.spellings:
        return _with_no_unit(spelling, units, item, meanings)
    is_in_degrees = any(unit.name.startswith("°") for unit in own.units)
    if not units and is_in_degrees and spelling.lower() in ("°", "degree", "degrees"):
        return Change()
    if not own.units and {text.lower() for text in own.spellings} == {spelling.lower()}:
        return Change()
    source, target = _pair(spelling, units, own, item.label)
    if source != target:
        _refuse_for_a_twin(item, source, meanings)
    zero, one = (convert(Fraction(number), source, target) for number in (0, 1))
    is_a_difference = not _DIFFERENCES.isdisjoint(item.label.split())
    return Change(one - zero, Fraction(0) if is_a_difference else zero)

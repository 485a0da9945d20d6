"""The units that a question and a relation name, which kbqa does not convert."""

import re

from kbqa.schema import local_name
from kbqa_plugins.common.schemas.outline import Item, Outline

# The spellings of one unit stand together.
_UNITS = """
milliseconds millisecond ms|seconds second secs sec s|minutes minute mins min|hours hour hrs hr h|
days day|weeks week|months month|years year yrs|
millimetres millimeters millimetre millimeter mm|centimetres centimeters centimetre centimeter cm|
metres meters metre meter m|kilometres kilometers kilometre kilometer km|inches inch|feet foot ft|
yards yard|miles mile mi|milligrams milligram mg|grams gram g|
kilograms kilogram kilos kilo kgs kg|
tonnes tonne tons ton|ounces ounce oz|pounds pound lbs lb £ gbp|
millilitres milliliters ml|litres liters litre liter l|gallons gallon|
km2 sqkm|m2 sqm|sqft ft2|acres acre|hectares hectare ha|
bytes byte|kilobytes kilobyte kb|megabytes megabyte mb|gigabytes gigabyte gb|terabytes tb|
celsius centigrade|fahrenheit|kelvin|mph|kph kmh|knots|watts watt w|kilowatts kilowatt kw|
dollars dollar usd bucks $|euros euro eur €|yen jpy ¥|rupees rupee inr ₹|cents cent|
percent percentage pct %|thousands|millions|billions
"""
_UNIT_OF = {word: unit.split()[0] for unit in _UNITS.split("|") for word in unit.split()}
# At the start of a label, these are seldom its unit: "min price", "year founded".
_AMBIGUOUS = frozenset("s h m g l w min second day week month year".split())

CURRENCIES = frozenset({"dollars", "euros", "yen", "rupees"})
SCALES = frozenset({"thousands", "millions", "billions"})


def unit_named(word: str) -> str | None:
    return _UNIT_OF.get(word)


def units_of(item: Item, outline: Outline) -> set[str]:
    """From its values, schema.yaml and its label. Empty if nothing says."""
    stated = (local_name(f"<{unit}>").lower() for unit in outline.schema.units.get(item.id, ()))
    first, *later = re.findall(r"\w+", item.label) or [""]
    labelled = [first] * (first not in _AMBIGUOUS) + later
    found = {_UNIT_OF.get(unit, unit) for unit in stated}
    return found or {_UNIT_OF[word] for word in labelled if word in _UNIT_OF}

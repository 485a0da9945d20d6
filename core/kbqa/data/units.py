"""Units of measure: how people spell them, and how a number in one becomes a number in another."""

import re
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from kbqa.text import fold, name_words

if TYPE_CHECKING:
    import pint

__all__ = ["UNIT_PATTERN", "Unit", "convert", "units_spelt"]

# For each dimension, a line for each unit: its name, its definition for pint, and other spellings.
# A spelling on several lines is ambiguous.
# A month has no fixed number of days, so the calendar is a dimension of its own.
_TABLE = {
    "time": """
        ns = nanosecond: nanoseconds
        μs = microsecond: microseconds, micros, usec
        ms = millisecond: milliseconds, millis, msecs
        seconds = second: s, secs
        minutes = minute: m, mins
        hours = hour: h, hrs
        days = day: d
        weeks = week: wks""",
    "calendar time": """
        months = month: mos
        years = year: yrs
        decades = 10 year:
        centuries = 100 year: century""",
    "length": """
        μm = micrometer: micrometres, microns
        mm = millimeter: millimetres
        cm = centimeter: centimetres, cms
        metres = meter: m
        km = kilometer: kilometres, kms
        inches = inch: inch, in, "
        feet = foot: foot, ft, '
        yards = yard: yds
        miles = mile: mi
        nautical miles = nautical_mile: nmi""",
    "area": """
        cm2 = centimeter**2: square centimetres, sq cm
        m2 = meter**2: square metres, sq m, sqm
        km2 = kilometer**2: square kilometres, square km, sq km, sqkm
        square feet = foot**2: square foot, sq ft, sqft, ft2
        square miles = mile**2: sq mi, sq miles, sqmi, mi2
        acres = 4840 yard**2:
        hectares = hectare: ha""",
    "volume": """
        ml = milliliter: millilitres, cc, cm3, cubic centimetres
        cl = centiliter: centilitres
        litres = liter: l
        m3 = meter**3: cubic metres
        cubic feet = foot**3: cubic foot, cu ft, ft3
        US fluid ounces = US_fluid_ounce: fluid ounces, fl oz, ounces, oz
        imperial fluid ounces = imperial_fluid_ounce: fluid ounces, fl oz, ounces, oz
        US pints = US_pint: pints
        imperial pints = imperial_pint: pints, uk pints
        US gallons = US_liquid_gallon: gallons, gal
        imperial gallons = imperial_gallon: gallons, gal, uk gallons""",
    "mass": """
        μg = microgram: micrograms, mcg
        mg = milligram: milligrams
        g = gram: grams, grammes
        kg = kilogram: kilograms, kilogrammes, kilos, kgs
        tonnes = metric_ton: metric tons, t, tons
        short tons = short_ton: us tons, tons
        long tons = long_ton: imperial tons, tons
        ounces = ounce: oz
        lb = pound: lbs, pounds
        stone = stone: stones""",
    "temperature": """
        °C = degC: ° c, c, celsius, centigrade, degrees celsius, degrees centigrade, degrees c, degc
        °F = degF: ° f, f, fahrenheit, degrees fahrenheit, degrees f, degf
        kelvin = kelvin: kelvins, degrees kelvin""",
    "speed": """
        km/h = kilometer/hour: kph, kmh, kmph, km/hr, km per hour, kilometres per hour
        mph = mile/hour: mi/h, miles per hour, miles an hour
        m/s = meter/second: mps, metres per second
        knots = knot: kts""",
    "data": """
        bytes = byte:
        kB = kilobyte: kb, kilobytes
        MB = megabyte: mb, megabytes
        GB = gigabyte: gb, gigabytes
        TB = terabyte: tb, terabytes
        KiB = kibibyte: kib, kibibytes
        MiB = mebibyte: mib, mebibytes
        GiB = gibibyte: gib, gibibytes
        TiB = tebibyte: tib, tebibytes""",
    "data rate": """
        kbps = kilobit/second: kbit/s
        Mbps = megabit/second: mbps, mbit/s
        Gbps = gigabit/second: gbps, gbit/s""",
    "power": """
        mW = milliwatt: milliwatts
        watts = watt: w
        kW = kilowatt: kw, kilowatts
        MW = megawatt: mw, megawatts
        GW = gigawatt: gw, gigawatts""",
    "energy": """
        joules = joule:
        kJ = kilojoule: kj, kilojoules
        kcal = kilocalorie: kilocalories, calories
        Wh = watt_hour: wh, watt hours
        kWh = kilowatt_hour: kwh, kilowatt hours
        MWh = megawatt_hour: mwh, megawatt hours
        GWh = gigawatt_hour: gwh, gigawatt hours""",
    "pressure": """
        pascals = pascal: pa
        hPa = hectopascal: hpa, mbar, millibars
        kPa = kilopascal: kpa
        bar = bar:
        psi = psi:""",
    "frequency": """
        Hz = hertz: hz, hertz
        kHz = kilohertz: khz, kilohertz
        MHz = megahertz: mhz, megahertz
        GHz = gigahertz: ghz, gigahertz""",
    "share": """
        percent = percent: %, per cent, percentage, pct
        fractions = dimensionless:""",
    "dollars": """
        dollars = 100 dimensionless: $, usd, us dollars, bucks
        cents = dimensionless: ¢""",
    "euros": """
        euros = 100 dimensionless: €, eur
        cents = dimensionless:""",
    "pounds sterling": """
        GBP = 100 dimensionless: £, gbp, pounds, pounds sterling, pound sterling, quid
        pence = dimensionless:""",
    "yen": "yen = dimensionless: ¥, jpy",
    "rupees": "rupees = dimensionless: ₹, inr",
    "Swiss francs": "CHF = dimensionless: chf, swiss francs",
    "Canadian dollars": "CAD = dimensionless: cad, canadian dollars, dollars, $",
    "Australian dollars": "AUD = dimensionless: aud, australian dollars, dollars, $",
    "yuan": "yuan = dimensionless: cny, rmb, ¥",
}
_PLURAL = re.compile(r"(?<=\w\w)(?<![upi])(?<!inche)(?<!micro)s\b")  # Not of "celsius" or "mbps".


class Unit(NamedTuple):
    """Only units of one `dimension` convert. Each currency is a dimension of its own."""

    name: str
    dimension: str
    definition: str
    """For pint, with a whole number before it if it is a multiple."""

    @property
    def is_money(self) -> bool:
        """Whether it is a currency, or the hundredth part of one."""
        return self.definition.endswith("dimensionless") and self.dimension != "share"


def _variants(spelling: str) -> set[str]:
    """With the American spelling, and the singular."""
    found = {spelling, spelling.replace("metre", "meter").replace("litre", "liter")}
    return found | {_PLURAL.sub("", each) for each in found}


def _spellings() -> dict[str, tuple[Unit, ...]]:
    found: dict[str, dict[Unit, None]] = {}
    for dimension, lines in _TABLE.items():
        for line in lines.strip().splitlines():
            name, definition, others = map(str.strip, re.split("[=:]", line))
            # Only its letter case tells a milliwatt from a megawatt.
            listed = [name if name == "mW" else fold(name), *filter(None, others.split(", "))]
            for spelling in (each for text in listed for each in _variants(text)):
                found.setdefault(spelling, {})[Unit(name, dimension, definition)] = None
    return {spelling: tuple(units) for spelling, units in found.items()}


_SPELLINGS = _spellings()

UNIT_PATTERN = "|".join(map(re.escape, sorted(_SPELLINGS, key=lambda text: (-len(text), text))))
"""Matches the longest spelling of a unit, in folded text."""


def units_spelt(text: str) -> tuple[Unit, ...]:
    """What a symbol or a name such as `squareMetre` may mean: several if it is ambiguous."""
    spellings = (text, fold(text), " ".join(name_words(text)))
    return next((_SPELLINGS[each] for each in spellings if each in _SPELLINGS), ())


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint  # It takes about a second.

    return pint.UnitRegistry(non_int_type=Fraction)


def _multiple(unit: Unit) -> tuple[int, str]:
    count, _, name = unit.definition.rpartition(" ")
    return int(count or 1), name


def convert(number: Fraction, source: Unit, target: Unit) -> Fraction:
    """The same amount in another unit of the dimension, with no rounding."""
    if source.dimension != target.dimension:
        raise ValueError(f"{source.name} cannot be converted to {target.name}.")
    (times, old), (parts, new) = _multiple(source), _multiple(target)
    if old == new:
        return number * times / parts
    return Fraction(_registry().Quantity(number * times, old).to(new).magnitude) / parts

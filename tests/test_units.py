"""A question's units are converted to the data's, or it is declined. Model-written."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbqa
from helpers import PREFIXES, write
from kbqa.data import units
from kbqa.data.unit_names import scale_in_name, unit_in_name
from kbqa.data.units import convert, units_spelt

STORE = """
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, weight_g INTEGER, length_cm REAL,
    "Price (USD)" REAL, stock INTEGER, warranty_days INTEGER, depth REAL);
INSERT INTO products VALUES (1, 'Kettle', 1500, 22, 40, 3, 730, 5),
    (2, 'Teapot', 700, 25.4, 18, 0, 365, 6), (3, 'Sieve', 90, 14, 4, 12, 30, 7),
    (4, 'Oven', 21000, 210, 300, 2, 1000, 60), (5, 'Mixer', 2000, 40, 90, 1, 90, 20);
CREATE TABLE episodes (id INTEGER PRIMARY KEY, title TEXT, durationSeconds INTEGER);
INSERT INTO episodes VALUES (1, 'Pilot', 1500), (2, 'Trailer', 45), (3, 'Finale', 5500),
    (4, 'Recap', 300), (5, 'Special', 3700);
CREATE TABLE cities (id INTEGER PRIMARY KEY, name TEXT, temperature_c REAL,
    "population (thousands)" INTEGER, budget INTEGER);
INSERT INTO cities VALUES (1, 'Oslo', -5, 700, 6000000), (2, 'Lima', 20, 9700, 900000),
    (3, 'Cairo', 35, 10100, 40);
"""
PARCELS = """
:a a :Parcel; rdfs:label "Ash"; :weight "1200 g"; :height "2"^^<urn:unit#metre> .
:b a :Parcel; rdfs:label "Birch"; :weight "300 g"; :height "0.4"^^<urn:unit#metre> .
:c a :Parcel; rdfs:label "Cedar"; :weight "4500 g"; :height "1.1"^^<urn:unit#metre> .
:a :lengthMeters 1; :lengthFeet 3 . :b :lengthMeters 2; :lengthFeet 7 .
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("units") / "store.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(STORE)
    return path


@pytest.fixture(scope="module")
def store(file):
    return kbqa.load(file)


@pytest.fixture(scope="module")
def parcels(tmp_path_factory):
    return kbqa.load(write(tmp_path_factory.mktemp("units") / "parcels.ttl", PREFIXES + PARCELS))


def said(answer):
    assert not answer.declined, answer.reason
    cells = [cell for row in answer.rows for cell in row] if answer.rows else answer.answer
    return " ".join(sorted(answer.names.get(cell, cell) for cell in cells))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which products are heavier than 2 kg?", "Oven"),
        ("How many products weigh at least 2kg?", "2"),
        ("Which products weigh between 1 and 2 kg?", "Kettle Mixer"),
        ("Which products weigh between 500 g and 2 kg?", "Kettle Mixer Teapot"),
        ("Which products do not weigh more than 1 kg?", "Sieve Teapot"),
        ("Which products weigh less than 2 pounds?", "Sieve Teapot"),
        ("Which products weigh less than half a kilo?", "Sieve"),
        ("Which products are longer than 10 inches?", "Mixer Oven"),
        ("Which products are longer than 2m?", "Oven"),
        ("Which products are longer than 1 ft 4 in?", "Oven"),
        ("Which products are heavier than 2 kg and longer than 2 m?", "Oven"),
        ("Which products have a stock under 2 and weigh less than 2 kg?", "Teapot"),
        ("Which products cost less than 500 cents?", "Sieve"),
        ("Which products cost more than $50?", "Mixer Oven"),
        ("Which episodes are longer than 5 minutes?", "Finale Pilot Special"),
        ("Which episodes are longer than 1 hour 30 minutes?", "Finale"),
        ("Which episodes are longer than 1h30m?", "Finale"),
        ("Which episodes are longer than an hour?", "Finale Special"),
        ("Which episodes are longer than 1 minute and shorter than 1 hour?", "Pilot Recap"),
        ("Which cities have a temperature above 68 °F?", "Cairo"),
        ("Which cities have a temperature of at least 68 degrees Fahrenheit?", "Cairo Lima"),
        ("Which cities have a temperature above 20 degrees?", "Cairo"),
        ("Which cities have a population over 5 million?", "Cairo Lima"),
        ("Which cities have a budget over 5m?", "Oslo"),
        ("Which cities have a budget between 1 and 7 million?", "Oslo"),
        ("Which cities have a budget between $1 and $7 million?", "Oslo"),
        ("Which cities have a budget between 500 and 2 million?", "Lima"),
        ("Which cities have a population between 1 and 10 million?", "Lima"),
    ],
)
def test_a_number_is_compared_in_the_unit_of_its_column(store, question, expected):
    assert said(store.ask(question)) == expected


def test_the_unit_may_come_from_the_values_or_their_datatype(parcels):
    assert said(parcels.ask("Which parcels are heavier than 1.2 kg?")) == "Cedar"
    assert said(parcels.ask("Which parcels have a height under 110 cm?")) == "Birch"


def test_a_column_that_is_in_the_unit_already_comes_before_a_conversion(parcels):
    assert said(parcels.ask("What is the average length in feet of the parcels?")) == "5"
    assert said(parcels.ask("Which parcels are longer than 6.8 feet?")) in ("Birch", "7 Birch")


def test_the_note_and_the_account_say_what_was_converted(store):
    answer = store.ask("Which products are heavier than 1.1 kg?")
    assert answer.notices[-1] == '"1.1 kg" was converted to 1,100 g, the unit of "weight g".'
    (number,) = (phrase for phrase in answer.account if phrase.role == "value")
    assert (number.text, number.meaning) == ("1.1", "1100 g")
    assert number.part.startswith("1100^^") and number.part in answer.logical_form


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Which products weigh more than 2 tons?", '"tons" may be tonnes, short tons or long'),
        ("Which products weigh more than 2 litres?", "they measure different things"),
        ("Which products cost more than 20 euros?", "no exchange rates"),
        ("Which products cost more than £20?", "no exchange rates"),
        ("Which products have a warranty of over 6 months?", "differ in length"),
        ("Which products have a warranty of over 6 m?", "minutes or months"),
        ("Which products have a depth over 6 inches?", 'does not say what unit "depth" is in'),
        ("Which products have a depth over 6in?", 'does not say what unit "depth" is in'),
        ("Which products are longer than 2furlongs?", 'cannot convert "furlongs" to cm'),
        ("Which products weigh more than 1,5 kg?", 'write "1,5" as one number'),
        ("Which products weigh more than 1/2 kg?", 'write "1/2" as one number'),
        ("Which products are longer than 1 foot 2?", "foot"),
        ("Which episodes are longer than 1:30?", 'write "1:30" as one number'),
        ("Which products have a price over 20 euros and a stock over 20?", "euros"),
        ("Which episodes are longer than 1h30?", 'cannot convert "1h30"'),
        ("What is the price of the Oven in euros?", "no exchange rates"),
        ("What is the depth of the Oven in inches?", 'does not say what unit "depth" is in'),
    ],
)
def test_a_unit_that_does_not_convert_is_declined_with_the_cause(store, question, reason):
    answer = store.ask(question)
    assert answer.declined and reason in answer.reason


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the average weight of the products in kg?", "5.058"),
        ("What is the weight of the Kettle in grams?", "1500"),
        ("What is the length of the Teapot in inches?", "10"),
        ("How many minutes long is the Pilot?", "25"),
        ("What is the temperature of Lima in Fahrenheit?", "68"),
        ("Which product is the heaviest in kg?", "Oven"),
    ],
)
def test_a_result_is_given_in_the_unit_that_is_asked_for(store, question, expected):
    assert said(store.ask(question)) == expected


def test_a_question_with_nothing_to_convert_does_not_load_pint(file):
    script = (
        "import sys, kbqa; answer = kbqa.ask(sys.argv[1], 'How many products weigh over 800 g?');"
        "print(answer.answer, 'pint' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, file], capture_output=True, text=True)
    assert done.stdout.strip() == "['3'] False", done.stderr


@pytest.mark.parametrize(
    ("number", "source", "target", "expected"),
    [
        ("1", "lb", "g", "453.59237"),
        ("1", "acre", "m2", "4046.8564224"),
        ("1", "US gallon", "litres", "3.785411784"),
        ("-40", "°F", "°C", "-40"),
        ("0", "celsius", "kelvin", "273.15"),
        ("60", "mph", "km/h", "96.56064"),
        ("1", "kcal", "kJ", "4.184"),
        ("1", "MiB", "bytes", "1048576"),
        ("1", "MW", "mW", "1e9"),
        ("2", "decades", "months", "240"),
        ("0.25", "fraction", "%", "25"),
    ],
)
def test_conversions_agree_with_the_definitions_of_the_units(number, source, target, expected):
    (source,), (target,) = units_spelt(source), units_spelt(target)
    assert convert(Fraction(number), source, target) == Fraction(expected)


ALL_UNITS = sorted({unit for listed in units._SPELLINGS.values() for unit in listed})


@settings(max_examples=5)
@given(st.fractions(-(10**6), 10**6, max_denominator=1000))
def test_every_unit_converts_there_and_back_with_no_rounding(number):
    first = {unit.dimension: unit for unit in ALL_UNITS}
    for unit in ALL_UNITS:
        other = first[unit.dimension]
        assert convert(convert(number, unit, other), other, unit) == number
        assert unit in units_spelt(unit.name)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("weight_kg", "kg"),
        ("Price (USD)", "dollars"),
        ("Price €", "euros"),
        ("durationSeconds", "seconds"),
        ("height_in", "inches"),
        ("length_m", "metres"),
        ("duration_min", "minutes"),
        ("Temp (°F)", "°F"),
        ("temp_c_max", "°C"),
        ("speed_km_h", "km/h"),
        ("area_sq_km", "km2"),
        ("days_to_ship", "days"),
        ("hours_per_week", "hours"),
        ("price_pounds", "GBP"),
        ("Growth (%)", "percent"),
    ],
)
def test_a_name_gives_its_unit(name, unit):
    assert units_spelt(unit_in_name(name))[0].name == unit


@pytest.mark.parametrize(
    "name",
    "logged_in,checked_in,min_price,price_min,temp_min,revenue_m,gender_m,Item(s),col_s,grade_c,"
    "price_per_kg,visits_last_30_days,birth_year,start_day,day_of_week,second_author,team_w,"
    "height_feet_inches,days_id,meter_reading,Price (min),Athletes (M),Athletes (F),size_l,"
    "length_in_stock,opening_hour,population_m".split(","),
)
def test_a_false_friend_gives_no_unit(name):
    assert unit_in_name(name) == ""


def test_a_name_gives_its_scale():
    names = ("Population (thousands)", "budget_million", "cases_per_million", "million_club")
    assert list(map(scale_in_name, names)) == [1000, 10**6, 1, 1]

"""How calculations and groups are written, what is refused, and the calendar's rules."""

import datetime
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbqa
from helpers import PREFIXES, graph, write
from kbqa import forms
from kbqa.errors import FormError
from kbqa.evaluation.matching import exact_match
from kbqa.forms import Literal, parse, to_text
from kbqa.forms.dates import date_function
from kbqa.forms.literals import DATE_TYPES, period
from kbqa.prediction.gold_rows import rows_of
from kbqa.schema import Schema

ORDERS = """
:a a :Order; :placed "2024-01-31"^^xsd:date; :due "2024-02-03"^^xsd:date; :region "N";
   :shipped "2024-02-05"^^xsd:date; :price 19.99; :paid 19.99; :made "2020"^^xsd:gYear; :by :ann .
:b a :Order; :placed "2024-02-29"^^xsd:date; :due "2024-03-09"^^xsd:date; :region "N";
   :shipped "2024-03-01"^^xsd:date; :price 5; :paid 4; :by :ann; :checkedBy :ann .
:c a :Order; :placed "2023-12-31"^^xsd:date; :price 7; :by :bob; :checkedBy :ann .
:ann a :Person . :bob a :Person .
"""


def ask(form, turtle=ORDERS, **options):
    overrides = {"kb.namespace": "http://example.org/", "kb.today": "2024-03-31", **options}
    found = kbqa.query(write("kb.ttl", PREFIXES + turtle), form, overrides=overrides)
    return found.rows or list(found)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("(HAVING Order (gt shipped due))", ["a"]),
        ("(HAVING Order (eq paid price))", ["a"]),
        ("(HAVING Order (eq checkedBy by))", ["b"]),
        ("(HAVING Order (gt price (MUL paid 1.2)))", ["b"]),
        ("(HAVING Person (gt (COUNT (JOIN by IT)) (COUNT (JOIN checkedBy IT))))", ["bob"]),
        ("(HAVING Order (gt price (MUL (MIN Order price) 2)))", ["a"]),
        ("(WITHIN placed (MONTH (SHIFT TODAY -1 MONTH)))", ["b"]),
        ("(WITHIN placed (YEAR (SHIFT TODAY -1 YEAR)))", ["c"]),
        ("(BEFORE placed (QUARTER (MAX Order placed)))", ["c"]),
        ("(WITHIN placed 2023-W52)", ["c"]),
        ("(gt placed (SHIFT TODAY -5 WEEKS))", ["b"]),
        ("(HAVING Order (eq (QUARTER placed) 2024-Q1))", ["a", "b"]),
        ('(HAVING Order (eq (WEEKDAY placed) (OR "saturday" "Sunday")))', ["c"]),
        ("(HAVING Order (le (MONTHNAME placed) 2))", ["a", "b"]),
        ("(HAVING Order (eq (YEAR placed) 2023^^xsd:gYear))", ["c"]),
        ("TODAY", ["2024-03-31"]),
        ("(SUB (JOIN (R price) a) (JOIN (R price) b))", ["14.99"]),
        ("(GROUP Order (BY region) (COUNT IT))", [[None, "1"], ["N", "2"]]),
        (
            "(TABLE (ARGMAX (GROUP Order (BY (YEAR placed))) (COUNT IT)) (SUM IT price))",
            [["24.99"]],
        ),
    ],
)
def test_forms_as_people_write_them(form, expected):
    assert ask(form) == expected


def test_it_and_today_stay_names_where_the_graph_has_them():
    turtle = ":x a :Show; :title :TODAY; :unit :IT . :y a :Show; :about :title . :title a :Idea ."
    assert ask("(JOIN title TODAY)", turtle) == ["x"]
    assert ask("(HAVING Show (eq unit IT))", turtle) == ["x"]
    assert ask("(HAVING Show (eq about title))", turtle) == ["y"]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("(GROUP Order region (COUNT IT))", r"\(BY measure...\)"),
        ("(GROUP Order (BY region) price)", "Add this one to BY"),
        ("(DESC (GROUP Order (BY region)) price)", "Add this one to BY"),
        ("(AND Order (GROUP Order (BY region)))", "a GROUP stands only outermost"),
        ("(TABLE Person (COUNT (GROUP (JOIN by IT) (BY region))))", "cannot have an IT"),
        ("(PER (BY region) (ARGMAX Order price))", "some of the keys of a GROUP"),
        ("(TABLE Person (ARGMAX (JOIN by IT) price))", "use PER"),
        ("(YEAR placed)", "only in a measure"),
        ("(gt shipped due)", "use HAVING"),
        ("(gt (YEAR placed) 2020)", r"write \(HAVING"),
        ("(SHIFT TODAY 1 FORTNIGHT)", "DAY, WEEK, MONTH"),
        ("(ROUND 1 9)", "from 0 to 6"),
        ("(WITHIN placed 2023-W53)", "1996-W09"),
        ("(HAVING Order (eq (MONTH placed) 3))", "such as 2024-03"),
        ("(HAVING Order (eq (MONTH placed) (WEEK due)))", "compare only with each other"),
        ("(JOIN placed (MONTH TODAY))", "with WITHIN"),
        ("(SUM Order (MONTH placed))", "neither numbers"),
        ("(WITHIN placed (WEEKDAY TODAY))", "use HAVING"),
        ("(TABLE Order (ADD placed 1))", "Use SHIFT"),
        ("(COUNT (HAVING Order (eq (YEAR region) 2024)))", "are not dates"),
        ("(COUNT (HAVING Order (gt due price)))", "do not compare"),
        ('(COUNT (HAVING Order (eq (MONTHNAME made) "May")))', "have no month"),
        ("(MEDIAN Order region)", "no sum or average"),
        ("(JOIN (PLUS price) a)", "lead no further"),
    ],
)
def test_a_form_that_cannot_apply_says_the_fix(form, message):
    with pytest.raises(FormError, match=message):
        ask(form)


def test_exact_match_tells_the_new_operators_apart():
    texts = [
        "(SUM c.x (SUB r.a r.b))",
        "(SUM c.x (SUB r.b r.a))",
        "(SUM c.x (ADD r.a r.b))",
        "(GROUP c.x (BY r.a (COUNT IT)))",
        "(GROUP c.x (BY r.a) (COUNT IT))",
        "(JOIN r.a m.x)",
        "(JOIN (PLUS r.a) m.x)",
        "(NTH 2 (DESC c.x r.a))",
        "(FIRST 2 (DESC c.x r.a))",
        "(SHIFT TODAY 1 DAY)",
        "(SHIFT TODAY 1 YEAR)",
    ]
    listed = list(map(parse, texts))
    assert [parse(to_text(form)) for form in listed] == listed
    assert sum(exact_match(a, b, Schema()) for a in listed for b in listed) == len(listed)
    assert exact_match(parse("(SUM c.x (ADD r.b r.a))"), listed[2], Schema())


def test_the_gold_rows_of_ordered_groups_have_their_ranks():
    kb = graph(ORDERS)
    found = rows_of(kb.resolve(parse("(DESC (GROUP Order (BY by region)) (COUNT IT))")), kb)
    assert (found.rows, found.ranks) == ((("ann", "N"), ("bob", None)), (0, 1))


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)))
def test_a_day_lies_in_each_of_its_periods(day):
    instant = (day - datetime.date(1970, 1, 1)).days * 86400
    for function in ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY"):
        own = period(date_function(function, Literal(day.isoformat(), DATE_TYPES[2])).text)
        assert own.start.instant <= instant < own.end.instant


def test_arithmetic_on_money_is_that_of_decimals():
    kb = graph(ORDERS)
    cents = st.integers(-(10**15), 10**15) | st.integers(-(10**7), 10**7)

    @settings(max_examples=150)
    @given(cents, cents, st.integers(1, 99))
    def check(first, second, count):
        a, b = Decimal(first) / 100, Decimal(second) / 100
        expected = [a + b, a - b, a * count, (a / 2).quantize(Decimal("0.01"), ROUND_HALF_UP)]
        row = f"(ROW (ADD {a} {b}) (SUB {a} {b}) (MUL {a} {count}) (ROUND (DIV {a} 2) 2))"
        assert [list(map(Decimal, cells)) for cells in kb.rows(forms.parse(row))] == [expected]

    check()

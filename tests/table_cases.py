"""Rows for the tables of `table_rows`, and forms whose results were worked out without kbqa."""

ROWS = {
    # id, name, city, budget, founded
    "team": [
        (1, "North", "Oslo", 2000000000, "2000-02-29"),
        (2, "South", "Oslo", 0, "2023-01-31"),
        (3, "West", None, None, None),
    ],
    "room": [("A", 1, 4)],
    # id, name, team, boss, wing, room, age, pay, group, seen, born. Ann, Bob and Cy are a cycle.
    "person": [
        (1, "Ann", 1, 3, "A", 1, 30, 1000000.1, "x", "2024-02-29 23:59:59", "2000-02-29"),
        (2, "Bob", 1, 1, None, None, 40, 1000000.0, "x", "2024-03-01 00:00:00", "1999-03-01"),
        (3, "Cy", 1, 2, None, None, 0, 2.675, "y", "2001-02-28 12:00:00", "2000-02-29"),
        (4, "Dan", 2, 1, None, None, 7, -1.005, None, "2001-03-01 00:00:00", "2000-02-29"),
        (5, "Eve", 2, 4, None, None, None, None, None, None, None),
        (6, "Fay", None, None, None, None, 7, 0.3, "y", None, "2000-01-01"),
    ],
    # person, item, amount, day, due, price, quantity
    "sale": [
        (1, "tea", 0.1, "2024-01-31", "2024-03-01", 19.99, 3),
        (1, "tea", 0.2, "2024-02-29", "2024-02-28", 59.97, 1),
        (1, "jam", -0.3, "2024-12-30", "2024-12-30", 0.1, 3),
        (2, "jam", 0.3, "2021-01-03", "2020-12-31", 0.05, 0),
        (2, "oil", 2.5, "2023-01-31", None, 9999999999999.99, 1),
        (4, "jam", None, None, "2024-01-01", None, 2),
    ],
}

_NAME = "rdfs:label"
_TOTAL = "(MUL db:sale.price db:sale.quantity)"
_SMALL = "(lt db:sale.price 100)"
_BY_ITEM = "(GROUP db:sale (BY db:sale.item (JOIN db:sale.person_id rdfs:label)) (COUNT IT))"

# A result is written as rows between semicolons. A dash is a missing cell.
_CASES = {
    "month ends": (
        "(TABLE db:sale db:sale.day (SHIFT db:sale.day 1 MONTH) (SHIFT db:sale.day -1 QUARTER))",
        "- - -; 2021-01-03 2021-02-03 2020-10-03; 2023-01-31 2023-02-28 2022-10-31; "
        "2024-01-31 2024-02-29 2023-10-31; 2024-02-29 2024-03-29 2023-11-29; "
        "2024-12-30 2025-01-30 2024-09-30",
    ),
    "a leap day, moved by years": (
        "(TABLE id:team=1 (SHIFT db:team.founded 1 YEAR) (SHIFT db:team.founded 4 YEAR) "
        "(SHIFT db:team.founded 100 YEAR) (SHIFT db:team.founded 1 DAY))",
        "2001-02-28 2004-02-29 2100-02-28 2000-03-01",
    ),
    "a date that leaves the calendar": (
        "(TABLE id:team=1 (SHIFT db:team.founded 7999 YEAR) (SHIFT db:team.founded 8000 YEAR) "
        "(SHIFT db:team.founded -2000 YEAR))",
        "9999-02-28 - -",
    ),
    "weeks that belong to another year": (
        "(TABLE (OR (JOIN db:sale.quantity 0) (lt db:sale.amount 0)) (WEEK db:sale.day) "
        "(YEAR db:sale.day) (QUARTER db:sale.day) (WEEKDAY db:sale.day))",
        "2020-W53 2021 2021-Q1 Sunday; 2025-W01 2024 2024-Q4 Monday",
    ),
    "the ages of those born on a leap day": (
        f"(TABLE (WITHIN db:person.born 2000-02) {_NAME} (YEARS db:person.born db:person.seen) "
        "(YEARS db:person.seen db:person.born))",
        "Ann 24 -24; Cy 0 0; Dan 1 -1",
    ),
    "days between dates": (
        "(TABLE db:sale (DAYS db:sale.day db:sale.due))",
        "-; -; -3; -1; 0; 30",
    ),
    "a moment counts as its day": (
        "(ROW (DAYS (MAX id:person=1 db:person.seen) (MAX id:person=2 db:person.seen)) "
        "(MONTH (MAX id:person=1 db:person.seen)))",
        "1 2024-02",
    ),
    "late ones": (
        "(PERCENT (COUNT (HAVING db:sale (gt db:sale.day db:sale.due))) (COUNT db:sale))",
        "33.33333333333",
    ),
    "months in calendar order": (
        "(GROUP db:sale (BY (MONTHNAME db:sale.day)) (COUNT IT))",
        "- 1; January 3; February 1; December 1",
    ),
    "zero divisors and missing operands": (
        f"(TABLE db:person {_NAME} (DIV 60 db:person.age))",
        "Ann 2; Bob 1.5; Cy -; Dan 8.571428571429; Eve -; Fay 8.571428571429",
    ),
    "the mean of one whole number is not cut short": (
        "(TABLE id:person=4 (DIV (AVG IT db:person.age) 2))",
        "3.5",
    ),
    "a divisor that cancels out": (
        "(DIV 1 (SUM (JOIN db:sale.person_id id:person=1) db:sale.amount))",
        "",
    ),
    "what is missing counts as zero only on request": (
        "(ROW (AVG db:person db:person.age) (AVG db:person (ELSE db:person.age 0)))",
        "16.8 14",
    ),
    "a missing key is a group": (
        "(GROUP db:person (BY db:person.group) (COUNT IT) (SUM IT db:person.age))",
        "- 2 7; x 2 70; y 2 7",
    ),
    "medians": (
        "(GROUP db:sale (BY db:sale.item) (MEDIAN IT db:sale.quantity) (MEDIAN IT db:sale.price))",
        "jam 2 0.075; oil 1 9999999999999.99; tea 2 39.98",
    ),
    "everyone under someone in a cycle": (
        f"(JOIN (R {_NAME}) (JOIN (PLUS db:person.boss_id) id:person=2))",
        "Ann; Bob; Cy; Dan; Eve",
    ),
    "how many are above each": (
        f"(TABLE db:person {_NAME} (COUNT (JOIN (R (PLUS db:person.boss_id)) IT)))",
        "Ann 3; Bob 3; Cy 3; Dan 3; Eve 4; Fay 0",
    ),
    "cents of a large sum": (f"(SUM db:sale {_TOTAL})", "10000000000120.23"),
    "cents of a difference": (
        "(SUB (MAX id:person=1 db:person.pay) (MAX id:person=2 db:person.pay))",
        "0.1",
    ),
    "products that tie": (
        f"(TABLE (ARGMAX {_SMALL} {_TOTAL}) db:sale.price {_TOTAL})",
        "19.99 59.97; 59.97 59.97",
    ),
    "products as keys": (f"(GROUP {_SMALL} (BY {_TOTAL}) (COUNT IT))", "0 1; 0.3 1; 59.97 2"),
    "a product that equals a written number": (
        "(COUNT (HAVING db:sale (eq (MUL db:sale.amount 3) 0.3)))",
        "1",
    ),
    "a third, taken three times": (
        "(COUNT (HAVING db:sale (eq (MUL (DIV db:sale.amount 3) 3) (ITS db:sale.amount))))",
        "5",
    ),
    "halves round away from zero": (
        f"(TABLE (lt db:person.pay 10) {_NAME} (ROUND db:person.pay 2))",
        "Cy 2.68; Dan -1.01; Fay 0.3",
    ),
    "past 32 bits": ("(SUM db:team (MUL db:team.budget 1000))", "2000000000000"),
    "second place, with ties": (
        f"(TABLE (NTH 2 (ASC db:person db:person.age)) {_NAME})",
        "Dan; Fay",
    ),
    "the best in each group": (
        f"(PER (BY db:sale.item) (ARGMAX {_BY_ITEM} (SUM IT db:sale.quantity)))",
        "jam Ann 1; oil Bob 1; tea Ann 2",
    ),
    "the first two in each group": (
        f"(PER (BY db:sale.item) (FIRST 2 (ASC {_BY_ITEM} (SUM IT db:sale.quantity))))",
        "jam Bob 1; jam Dan 1; oil Bob 1; tea Ann 2",
    ),
    # Ann has three sales and two people under her, so one join of both would count each too often.
    "two to-many joins": (
        "(GROUP db:person (BY (JOIN db:person.team_id db:team.city)) (SUM IT db:person.age) "
        "(SUM (JOIN db:sale.person_id IT) db:sale.quantity) "
        "(SUM (JOIN db:person.boss_id IT) db:person.age) (COUNT (JOIN db:person.boss_id IT)))",
        "- 7 - - 0; Oslo 77 10 77 5",
    ),
    "a total of what many members share": (
        "(GROUP db:sale (BY db:sale.item) (SUM (JOIN (R db:sale.person_id) IT) db:person.age))",
        "jam 77; oil 40; tea 30",
    ),
    "a key with several values": (
        "(GROUP db:person (BY (JOIN (R db:sale.person_id) db:sale.item)) (SUM IT db:person.age))",
        "- 7; jam 77; oil 40; tea 30",
    ),
    "an average of groups": ("(AVG (GROUP db:sale (BY (YEAR db:sale.day))) (COUNT IT))", "1.5"),
}


def _rows(text):
    rows = (row.split() for row in text.split(";") if row)
    return [tuple(None if cell == "-" else cell for cell in row) for row in rows]


CASES = {name: (form, _rows(rows)) for name, (form, rows) in _CASES.items()}
"""By name: the text of a form, and its rows."""

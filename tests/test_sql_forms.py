"""Random forms give the same results in every database as on the embedded backend."""

import os
import re
from collections import Counter
from contextlib import closing

import duckdb
import pytest

from databases import ENGINES, opened
from helpers import write
from kbqa import forms
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.cells import cell_text
from random_tables import OPERATORS, Forms
from table_cases import CASES, ROWS
from table_rows import OPTIONS, agree, random_rows, result, sale_ids, script, turtle

FORMS = int(os.environ.get("KBQA_TEST_FORMS", 100))
SEEDS = [int(seed) for seed in os.environ.get("KBQA_TEST_SEEDS", "1 2").split()]


def plain(cell):
    """A client shows the noise of floats, which kbqa takes away."""
    text = None if cell is None else cell_text(cell)
    is_number = text and re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", text)
    return f"{round(float(text) + 1.234e-10, 7):.8g}" if is_number else text


@pytest.mark.parametrize("seed", SEEDS)
def test_random_forms_give_the_same_everywhere(seed, databases):
    rows, writer = random_rows(seed), Forms(seed)
    made = [databases.make(engine, script(rows)) for engine in ENGINES]
    kbs = [each.kb(**OPTIONS) for each in made]
    graph = opened(write("tables.ttl", turtle(rows, sale_ids(kbs[0], rows["sale"]))))
    answered, problems = 0, []
    shown = {each.engine: [] for each in made}
    for text in (writer.form() for _ in range(FORMS)):
        try:
            form = kbs[0].resolve(forms.parse(text))
        except FormError as error:
            assert "limit" in str(error)
            continue
        expected = result(graph, form)
        answered += bool(expected)
        for each, kb in zip(made, kbs, strict=True):
            with kb.consistent():
                try:
                    found = result(kb, form)
                except FormError as error:
                    assert "SQLite's limit" in str(error) and len(text) > 200
                    continue
                if not agree(found, expected):
                    problems.append((len(text), each.engine, text, found[:200], expected[:20]))
                else:
                    shown[each.engine].append((text, kb.native_queries(form)["sql"], expected))
    assert not problems, "\n".join(map(str, sorted(problems)[:8])) + str(
        Counter(p[1] for p in problems)
    )
    assert answered > FORMS / 2

    for each in made:
        with closing(each.connect()) as client:
            if each.engine == "duckdb":  # As docs/databases.md advises.
                client.execute("SET disabled_optimizers = 'common_subplan'")
            for text, query, expected in shown[each.engine]:
                found = client.execute(query).fetchall()
                if not forms.is_table(forms.parse(text)):
                    found = [row for row in found if any(cell is not None for cell in row)]
                assert len(found) == len(expected), f"{text}\n{query}"
                # A thing is shown by its name, or by the columns of its key.
                if "urn:" not in str(expected) and {*map(len, found)} == {*map(len, expected)}:
                    given, wanted = (
                        Counter(tuple(map(plain, r)) for r in x) for x in (found, expected)
                    )
                    assert given == wanted, f"{text}\n{query}"


def test_the_random_forms_have_every_operator():
    writers = map(Forms, SEEDS)
    written = " ".join(writer.form() for writer in writers for _ in range(FORMS))
    assert {*re.findall(r"\((\w+) ", written)} >= {*OPERATORS, "PLUS", "ITS"}


@pytest.mark.parametrize("engine", ["embedded", *ENGINES])
def test_results_that_were_worked_out_without_kbqa(engine, databases):
    if engine == "embedded":
        kb = opened(write("tables.ttl", turtle(ROWS)))
    else:
        kb = databases.make(engine, script(ROWS)).kb(**OPTIONS)
    with kb.consistent():
        found = {name: result(kb, kb.resolve(forms.parse(t))) for name, (t, _) in CASES.items()}
    assert found == {name: rows for name, (_, rows) in CASES.items()}


def test_duckdb_keeps_rows_whole_where_a_join_stands_twice(databases):
    buyers = "(JOIN (R db:sale.person_id) (FIRST 3 (ASC db:sale db:sale.amount)))"
    seats = "(JOIN (R db:room.seats) (JOIN (R db:person.wing) (JOIN (R db:person.boss_id) IT)))"
    found = []
    for engine in ("sqlite", "duckdb"):
        kb = databases.make(engine, script(random_rows(1))).kb(**OPTIONS)
        found.append(kb.rows(kb.resolve(forms.parse(f"(ARGMIN {buyers} (COUNT {seats}))"))))
    assert found[0] == found[1] != []


@pytest.mark.parametrize("engine", ENGINES)
def test_sums_that_cancel_out_and_keys_that_refer_to_no_row(engine, databases):
    kb = databases.make(
        engine,
        """
        CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE buyer (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE entry (shop_id INTEGER, buyer_id INTEGER, amount DOUBLE PRECISION);
        INSERT INTO shop VALUES (1, 'Both'), (2, 'Stray'), (3, 'None');
        INSERT INTO buyer VALUES (7, 'Ann');
        INSERT INTO entry VALUES (1, 7, 0.1), (1, 99, 0.2), (2, 98, -0.3);
        """,
    ).kb(links={"entry.shop_id": "shop.id", "entry.buyer_id": "buyer.id"})

    def rows(text):
        return set(kb.rows(kb.resolve(forms.parse(text))))

    assert rows("(SUM db:entry db:entry.amount)") == {("0",)}
    assert rows("(TABLE db:shop db:shop.name (JOIN (R db:entry.shop_id) db:entry.buyer_id))") == {
        ("Both", "urn:kbqa:id/buyer=7"),
        ("Both", "99"),
        ("Stray", "98"),
        ("None", None),
    }


def rows_of(kb, text):
    return kb.rows(kb.resolve(forms.parse(text)))


def test_a_long_sum_keeps_its_cents_and_the_decimals_that_a_sample_lacks(database):
    rows = ", ".join(f"({n}, 3000000000.07, {0.25 if n < 2999 else 0.2501})" for n in range(3000))
    kb = database(
        "CREATE TABLE deal (id INTEGER PRIMARY KEY, worth DOUBLE PRECISION, fee DOUBLE PRECISION);"
        f"INSERT INTO deal VALUES {rows};"
    ).kb()
    totals = "(ROW (SUM db:deal db:deal.worth) (SUM db:deal (MUL db:deal.fee 1000001)))"
    assert rows_of(kb, totals) == [("9000000000210", "750000850.0001")]


def test_a_date_that_stands_for_never_is_not_shifted_out_of_the_calendar(database):
    kb = database(
        "CREATE TABLE deal (id INTEGER PRIMARY KEY, ends DATE);"
        "INSERT INTO deal VALUES (1, '9999-12-31'), (2, '2024-01-31');"
    ).kb()
    assert rows_of(kb, "(TABLE db:deal (SHIFT db:deal.ends 1 MONTH))") == [(None,), ("2024-02-29",)]


SPELT = [
    ("31/1/2024", "$1,200.10", "3"),
    ("31/01/2024", "$0.20", "n/a"),
    ("29/2/2024", "$0.2", "2"),
    ("soon", "pending", "1"),
    *[("30/12/2024", "($5.00)", "1")] * 20,
]


@pytest.mark.parametrize("engine", [*ENGINES, "csv"])
def test_numbers_and_dates_that_are_spelt_as_text_are_calculated_with(engine, databases):
    if engine == "csv":
        lines = (",".join(f'"{cell}"' for cell in row) for row in SPELT)
        kb = opened(write("sale.csv", "\n".join(["sold,price,count", *lines])))
    else:
        kb = databases.make(
            engine,
            "CREATE TABLE sale (sold TEXT, price TEXT, count TEXT);"
            f"INSERT INTO sale VALUES {', '.join(map(repr, SPELT))};",
        ).kb()
    text = "(GROUP db:sale (BY (MONTH db:sale.sold)) (SUM IT (MUL db:sale.price db:sale.count)))"
    totals = [(None, None), ("2024-01", "3600.3"), ("2024-02", "0.4"), ("2024-12", "-100")]
    assert rows_of(kb, text) == totals
    notes = " ".join(caveat.text for caveat in kb.caveats(kb.resolve(forms.parse(text))))
    assert "soon" in notes and "pending" in notes
    for key in ("sold", "price"):
        counts = [n for _, n in rows_of(kb, f"(GROUP db:sale (BY db:sale.{key}) (COUNT IT))")]
        assert sorted(counts) == ["1", "1", "2", "20"]


def test_a_missing_date_among_spelt_ones_has_no_year(database):
    kb = database(
        "CREATE TABLE sale (id INTEGER PRIMARY KEY, sold TEXT);"
        "INSERT INTO sale VALUES (1, '31/1/2024'), (2, NULL);"
    ).kb()
    assert rows_of(kb, "(GROUP db:sale (BY (YEAR db:sale.sold)))") == [(None,), ("2024",)]
    assert rows_of(kb, "(MIN db:sale db:sale.sold)") == [("2024-01-31",)]


def test_the_sql_of_a_recursion_over_a_file_runs_in_duckdb():
    path = write("staff.csv", "id,name,boss,pay\n1,Ann,3,$5\n2,Bob,1,$7\n3,Cy,2,$9\n4,Di,,$1\n")
    kb = opened(path, links={"staff.boss": "staff.id"})
    form = kb.resolve(forms.parse("(SUM (JOIN (PLUS db:staff.boss) id:staff=1) db:staff.pay)"))
    assert kb.rows(form) == [("21",)]
    assert duckdb.connect().execute(kb.native_queries(form)["sql"]).fetchall() == [(21,)]


def test_years_with_a_name_are_text_and_the_items_of_a_list_are_keys(databases):
    kb = databases.make(
        "duckdb",
        "CREATE TABLE games (id INTEGER PRIMARY KEY, held TEXT, power TEXT, sports TEXT[]);"
        "INSERT INTO games VALUES (1, '1992 Summer', '1992 Watt', ['judo', 'polo']), "
        "(2, '1996 Summer', '60 Watt', ['judo']), (3, '1994 Winter', '5 Watt', ['luge']);",
    ).kb()
    assert rows_of(kb, "(MIN db:games db:games.held)") == [("1992 Summer",)]
    assert rows_of(kb, "(SUM db:games db:games.power)") == [("2057",)]
    form = kb.resolve(forms.parse('(COUNT (JOIN db:games.sports "judo"))'))
    assert "UNNEST" in kb.native_queries(form)["sql"] and kb.rows(form) == [("2",)]
    by_sport = rows_of(kb, "(GROUP db:games (BY db:games.sports) (COUNT IT))")
    assert by_sport == [("judo", "2"), ("luge", "1"), ("polo", "1")]


def test_a_doubt_forbids_only_the_calculations_that_depend_on_it(databases):
    kb = databases.make(
        "sqlite",
        "CREATE TABLE sale (sold TEXT); INSERT INTO sale VALUES ('1/2/2024'), ('3/4/2023');",
    ).kb()

    def is_declined(key):
        form = kb.resolve(forms.parse(f"(GROUP db:sale (BY {key}) (COUNT IT))"))
        return any(caveat.voids for caveat in kb.caveats(form))

    assert is_declined("(MONTH db:sale.sold)") and not is_declined("(YEAR db:sale.sold)")


SHOWN = {
    "(GROUP db:sale (BY (MONTH db:sale.day) db:sale.item) (COUNT IT))": "SELECT STRFTIME('%Y-%m', "
    "day), item, COUNT(*) FROM sale GROUP BY STRFTIME('%Y-%m', day), item",
    "(SUM db:sale (MUL db:sale.price db:sale.quantity))": "SELECT SUM(price * quantity) FROM sale",
    "(COUNT (HAVING db:sale (gt db:sale.day db:sale.due)))": "SELECT COUNT(*) FROM sale "
    "WHERE day > due",
    "(PER (BY db:sale.item) (ARGMAX (GROUP db:sale (BY db:sale.item db:sale.day)) (COUNT IT)))": ""
    "SELECT item, day FROM ( SELECT item, day, RANK() OVER (PARTITION BY "
    "item ORDER BY COUNT(*) DESC) AS place FROM sale GROUP BY item, day ) AS x WHERE place = 1",
    "(JOIN (PLUS db:person.boss_id) id:person=2)": "WITH RECURSIVE reached AS ( SELECT id FROM "
    "person WHERE id = 2 UNION SELECT p.id FROM reached AS r JOIN person AS p ON p.boss_id = r.id "
    ") SELECT name FROM person WHERE boss_id IN (SELECT id FROM reached)",
}


def test_the_sql_of_everyday_forms_is_plain(databases):
    kb = databases.make("sqlite", script(random_rows(1))).kb(**OPTIONS)
    shown = {text: kb.native_queries(kb.resolve(forms.parse(text)))["sql"] for text in SHOWN}
    assert {text: " ".join(query.split()) for text, query in shown.items()} == SHOWN

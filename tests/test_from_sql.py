"""SQL is read as a form that has its rows, or refused with the reason."""

import os
import random
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import yaml

import kbqa
from databases import Database
from helpers import write
from kbqa import forms
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.cells import cell_text
from kbqa_plugins.kbs.sql.ids import NAME
from random_queries import SCHEMA, Queries, shop

CASES = Path(__file__).parent / "cases" / "from_sql"
QUERIES = int(os.environ.get("KBQA_TEST_QUERIES", 60))
SEED = int(os.environ.get("KBQA_TEST_SEED", 1))
TODAY = "2024-03-15"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Database("sqlite", tmp_path_factory.mktemp("shop") / "shop.sqlite").run(shop())


@pytest.fixture(scope="module")
def kb(store):
    return store.kb(today=TODAY)


def cases(name):
    """Each is a line of SQL, and an indented line with its form or, after a !, its refusal."""
    pairs = re.findall(r"^([^#\s].*)\n +(.*)", (CASES / name).read_text(), re.MULTILINE)
    return [pytest.param(*pair, id=pair[0][:60]) for pair in pairs]


def short(form, kb):
    text = forms.to_text(form, lambda token: "rdfs:label" if token == NAME else kb.shortened(token))
    return re.sub(r"\^\^[^\s)]+|db:", "", text)


def check(read, expected, kb):
    if not expected.startswith("!"):
        assert short(read(), kb) == expected
        return
    with pytest.raises(FormError, match=re.escape(expected[1:].strip())):
        read()


def plain(rows):
    """Distinct rows, without the noise of floats. A form has no row for a NULL alone."""

    def cell(value):
        text = None if value is None else cell_text(value)
        return round(float(text) + 1e-9, 4) if re.fullmatch(r"-?[\d.]+", text or "") else text

    return {tuple(map(cell, row)) for row in rows if set(row) != {None}}


def rows_of(form, kb):
    rows = kb.rows(form) if forms.is_table(form) else [(answer,) for answer in kb.execute(form)]
    things = [kb.answer_id(cell) for row in rows for cell in row if cell and kb.may_be_thing(cell)]
    names = {kb.answer(thing): name for thing, name in kb.labels(things).items()}
    return plain([names.get(cell, cell) for cell in row] for row in rows)


@pytest.mark.parametrize(("sql", "expected"), cases("queries.txt"))
def test_a_query_gives_the_form_with_its_rows(sql, expected, kb, store):
    check(lambda: kb.read_query("sql", sql, is_lasting=False), expected, kb)
    if not expected.startswith("!"):
        rows = plain(store.rows(sql))
        found = rows_of(kb.read_query("sql", sql, is_lasting=False), kb)
        if sql.startswith("SELECT DISTINCT"):
            assert len(kb.rows(kb.read_query("sql", sql, is_lasting=False))) == len(store.rows(sql))
        assert rows and (rows <= found if re.search("LIMIT|ROW_NUMBER", sql) else rows == found)


@pytest.mark.parametrize(("sql", "expected"), cases("dialects.txt"))
def test_the_functions_of_any_dialect_are_read(sql, expected, kb):
    check(lambda: kb.read_query("sql", sql, is_lasting=False), expected, kb)


@pytest.mark.parametrize(("line", "expected"), cases("terms.txt"))
def test_a_definition_gives_a_measure_or_a_set(line, expected, kb):
    table, key, text = re.fullmatch(r"(\w+) (is|where) (.*)", line).groups()
    of, is_condition = kb.id(f"db:{table}"), key == "where"
    check(lambda: kb.read_expression(text, of, is_condition=is_condition), expected, kb)


def test_random_queries_and_their_forms_give_the_same_rows(database):
    made, queries = database(shop(SEED)), Queries(SEED)
    pairs = [queries.query() for _ in range(QUERIES)]
    with closing(made.connect()) as client:
        expected = [plain(client.execute(reference).fetchall()) for _, reference in pairs]
    kb, answered, problems = made.kb(), 0, []
    with kb.consistent():
        for number, ((sql, _), rows) in enumerate(zip(pairs, expected, strict=True)):
            try:
                form = kb.read_query("sql", sql, is_lasting=bool(number % 2))
            except FormError:
                continue
            answered += bool(rows)
            if (found := rows_of(form, kb)) != rows:
                problems.append(f"{sql}\n{short(form, kb)}\n{found - rows}, not {rows - found}")
    assert not problems, "\n\n".join(sorted(problems, key=len)[:8])
    assert answered > QUERIES / 2


def test_a_form_stays_right_when_rows_are_added(databases):
    made = databases.make(
        "sqlite",
        """
        CREATE TABLE bill (id INTEGER PRIMARY KEY, state TEXT, total INTEGER);
        CREATE TABLE note (id INTEGER PRIMARY KEY, bill_id INTEGER REFERENCES bill (id), kind TEXT);
        INSERT INTO bill VALUES (1, 'paid', 5), (2, 'open', 7), (3, 'open', 9);
        INSERT INTO note VALUES (1, 1, 'call'), (2, 2, 'call'), (3, 3, 'mail');
        """,
    )
    queries = [
        "SELECT COUNT(*) FROM bill WHERE state <> 'paid'",
        "SELECT SUM(total) FROM bill JOIN note ON bill_id = bill.id WHERE kind = 'call'",
    ]
    kb = made.kb()
    read = [kb.read_query("sql", sql) for sql in queries]
    with closing(made.connect()) as client:
        client.executescript(
            "INSERT INTO bill VALUES (4, NULL, 1); INSERT INTO note VALUES (4, 2, 'call');"
        )
    assert [rows_of(form, kb) for form in read] == [plain(made.rows(sql)) for sql in queries]


def test_a_schema_with_no_rows_is_enough(databases):
    kb = databases.make("sqlite", SCHEMA).kb()
    sql = """SELECT SUM(quantity) FROM line JOIN orders o ON order_id = o.id
        JOIN customer c ON customer_id = c.id WHERE c.name = 'Ann' AND placed > '2024-01-01'"""
    assert short(kb.read_query("sql", sql), kb) == (
        "(SUM (JOIN line.order_id (AND (gt orders.placed 2024-01-01) "
        '(JOIN orders.customer_id (JOIN rdfs:label "Ann")))) line.quantity)'
    )
    # No row shows that a product may have several reviews.
    form = kb.read_query("sql", "SELECT COUNT(*) FROM line JOIN review USING (product_id)")
    assert "SUM" in forms.functions_of(form)


UNTIDY = """
CREATE TABLE maker (code TEXT PRIMARY KEY, country TEXT);
CREATE TABLE "Film List" (id INTEGER PRIMARY KEY, maker TEXT REFERENCES maker (code),
    "Box Office" TEXT, released TEXT, seen DATETIME, genres TEXT);
INSERT INTO maker VALUES ('a', 'NO'), ('b', 'IT');
INSERT INTO "Film List" VALUES
    (1, 'a', '$1,200', 'Dec 21, 1937', '2024-01-31 00:00:00', 'Drama|War'),
    (2, 'b', '$900', 'Feb 9, 1940', '2024-01-31 18:30:00', 'Drama'),
    (3, 'gone', '$15,000', 'Nov 13, 1940', '2024-01-30 09:00:00', 'War|Drama|Comedy');
"""


@pytest.mark.parametrize(
    "condition",
    [
        "CAST(REPLACE(TRIM(\"Box Office\", '$'), ',', '') AS REAL) > 1000",
        "SUBSTR(released, -4) = '1940'",
        "released = 'Feb 9, 1940'",
        "seen <= '2024-01-31'",
        "seen > '2024-01-31'",
        "DATE(seen) = '2024-01-31'",
        "genres = 'Drama'",
        "genres LIKE '%war%'",
        "maker = 'gone'",
        "maker IS NOT NULL AND maker <> 'a'",
        "maker IN (SELECT code FROM maker)",
    ],
)
def test_cells_as_people_write_them_are_tested_as_sqlite_does(condition, databases):
    made, sql = databases.make("sqlite", UNTIDY), f'SELECT id FROM "Film List" WHERE {condition}'
    kb = made.kb()
    assert set() < rows_of(kb.read_query("sql", sql), kb) == plain(made.rows(sql))


def test_a_fraction_of_a_day_is_not_dropped_in_silence(databases):
    kb = databases.make("sqlite", UNTIDY).kb()
    with pytest.raises(FormError, match=r"times of day. Write DATE\(seen\)"):
        kb.read_query("sql", "SELECT JULIANDAY('now') - JULIANDAY(seen) FROM film_list")


def test_terms_are_defined_by_sql_and_by_each_other(store):
    terms = {
        "revenue": {"of": "db:line", "is": "product.price * quantity"},
        "paid": {"of": "db:orders", "where": "status = 'paid'"},
        "big order": {"of": "db:orders", "where": "revenue > 40 AND NOT paid"},
        "takings": {"of": "db:line", "is": "CASE WHEN paid THEN revenue ELSE 0 END"},
        "basket": {"of": "db:line", "is": "revenue / COUNT(DISTINCT order_id)"},
    }
    kbqa.init(store.source, "shop", questions=10)
    schema = yaml.safe_load(Path("shop/schema.yaml").read_text())
    write("shop/schema.yaml", yaml.safe_dump(schema | {"terms": terms}))
    lines = "FROM line JOIN product p ON p.id = product_id JOIN orders o ON o.id = order_id"
    expected = {
        "(JOIN (R db:orders.id) term:big_order)": f"SELECT o.id {lines} WHERE status IS NOT 'paid' "
        "GROUP BY o.id HAVING SUM(price * quantity) > 40",
        "(SUM db:line term:takings)": f"SELECT SUM(price * quantity) {lines} WHERE status = 'paid'",
        "(SUM db:line term:basket)": f"SELECT SUM(price * quantity) / COUNT(DISTINCT o.id) {lines}",
    }
    for form, sql in expected.items():
        assert set() < plain(zip(kbqa.query("shop", form))) == plain(store.rows(sql))


def test_a_table_that_is_linked_in_two_ways_is_not_guessed(databases):
    script = """CREATE TABLE port (id INTEGER PRIMARY KEY, fee INTEGER);
        CREATE TABLE trip (id INTEGER PRIMARY KEY, start INTEGER REFERENCES port,
            finish INTEGER REFERENCES port);"""
    kb = databases.make("sqlite", script).kb()
    with pytest.raises(FormError, match="in several ways: by start and by finish"):
        kb.read_expression("port.fee * 2", kb.id("db:trip"))


def doubling(step, first):
    steps = (f"t{n + 1} AS ({step.format(f't{n}')})" for n in range(18))
    return f"WITH t0 AS ({first}), {', '.join(steps)} SELECT n FROM t18"


@pytest.mark.parametrize(
    ("sql", "limit"),
    [
        ("SELECT id FROM line WHERE id IN (" + "1, " * 7000 + "1)", "20,000 characters"),
        ("SELECT " + "(" * 500 + "1" + ")" * 500, "20 parentheses"),
        ("SELECT id FROM line WHERE " + "NOT " * 4000 + "id = 1", "100 operators"),
        ("SELECT " + "1 + " * 3000 + "id FROM line", "100 operators"),
        (doubling("SELECT n + n AS n FROM {}", "SELECT id AS n FROM line"), "10,000 parts"),
        (doubling("SELECT a.n FROM {0} a JOIN {0} b USING (n)", "SELECT 1 AS n"), "40 tables"),
        ("SELECT id FROM line WHERE id IN (" + str([*range(900)])[1:-1] + ")", "20,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_sql_past_a_limit_is_refused(sql, limit, kb):
    with pytest.raises(FormError, match=f"limit of {limit}"):
        kb.read_query("sql", sql)


def test_damaged_sql_is_read_or_refused_and_nothing_else(kb):
    chance, outcomes = random.Random(SEED), Counter()
    texts = [case.values[0] for name in ("queries.txt", "dialects.txt") for case in cases(name)]
    tokens = [re.findall(r"'[^']*'|\w+|\S", text) for text in texts]
    with kb.consistent():
        for _ in range(6 * QUERIES):
            words, other = map(list, chance.sample(tokens, 2))
            place, start = chance.randrange(len(words)), chance.randrange(len(other))
            words[place : place + chance.randint(0, 2)] = other[
                start : start + chance.randint(0, 3)
            ]
            try:
                outcomes[bool(kb.read_query("sql", " ".join(words)))] += 1
            except FormError:
                outcomes[False] += 1
    assert min(outcomes[True], outcomes[False]) > QUERIES / 5

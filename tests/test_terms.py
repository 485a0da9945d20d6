"""The owner's terms: in forms, when they are wrong, and in questions."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

import kbqa
from helpers import PREFIXES, write
from kbqa.errors import FormError, InputError
from kbqa.onboarding.folder import init

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, cost REAL, price REAL, active INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer (id),
    order_date DATE, shipped_date DATE, required_date DATE, state TEXT);
CREATE TABLE line (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (id),
    product_id INTEGER REFERENCES product (id), unit_price REAL, quantity INTEGER);
INSERT INTO customer VALUES (1, 'Ann Lee', 'Oslo'), (2, 'Bob Ray', 'Lima'), (3, 'Cy Poe', 'Oslo');
INSERT INTO product VALUES (1, 'Teapot', 4, 10, 1), (2, 'Kettle', 20, 25, 1), (3, 'Urn', 1, 2, 0);
INSERT INTO orders VALUES (1, 1, '2023-12-30', '2024-01-09', '2024-01-05', 'S'),
    (2, 1, '2024-01-30', '2024-02-01', '2024-02-05', 'R'),
    (3, 2, '2024-01-31', '2024-03-09', '2024-03-01', 'S'),
    (4, 3, '2024-03-20', NULL, '2024-04-01', 'N');
INSERT INTO line VALUES (1, 1, 1, 10, 2), (2, 1, 2, 20, 1), (3, 2, 1, 10, 2), (4, 3, 2, 25, 2),
    (5, 4, 3, 2.15, 1);
"""
TERMS = """
  revenue: {also: [turnover, sales], of: 'db:line', is: unit_price * quantity}
  markup: {of: 'db:product', is: (price - cost) / cost}
  basket size: {of: 'db:line', is: SUM(quantity) / COUNT(DISTINCT order_id)}
  late order: {of: 'db:orders', where: shipped_date > required_date}
  regular: {form: '(HAVING db:customer (ge (COUNT (JOIN db:orders.customer_id IT)) 2))'}
  big order: {form: '(AND db:orders (gt (JOIN (R db:line.order_id) term:revenue) 30))'}
"""
CODES = {
    "db:orders.state": {"R": "returned", "S": ["sent", "dispatched"]},
    "db:product.active": {0: ["retired", "withdrawn"]},
    "db:line.product_id": {2: "flagship"},
}
LINES_OF = "(JOIN (R db:orders.customer_id) (R db:line.order_id))"


def define(folder, terms):
    file = Path(folder, "schema.yaml")
    before = file.read_text().partition("\nterms:")[0]
    file.write_text(f"{before}\nterms:{terms}")
    return before.count("\n") + 3  # The line of the first term.


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terms")
    with closing(sqlite3.connect(folder / "shop.db")) as connection:
        connection.executescript(SHOP)
    init(folder / "shop.db", folder / "shop", questions=10)
    file = folder / "shop" / "schema.yaml"
    schema = yaml.safe_load(file.read_text())
    for name, values in CODES.items():
        schema["relations"][name]["values"] = values
    file.write_text(yaml.safe_dump(schema, sort_keys=False))
    define(file.parent, TERMS)
    return file.parent


@pytest.fixture
def shop(made):
    return shutil.copytree(made, "shop")


@pytest.fixture(scope="module")
def run(made):
    return kbqa.load(made, overrides=["kb.today=2024-04-10"])


def shown(answer):
    assert not answer.declined, answer.reason
    rows = answer.rows or [[cell] for cell in answer.answer]
    return [[answer.names.get(cell, cell) for cell in row] for row in rows]


def result(folder, form):
    found = kbqa.query(folder, form)
    rows = found.rows or [[cell] for cell in found]
    return [[cell.rpartition("/")[2] for cell in row] for row in rows]


def test_terms_mean_their_definitions(shop):
    expected = {
        "(SUM db:line term:revenue)": [["112.15"]],
        "(JOIN (R term:revenue) (JOIN db:line.order_id term:late_order))": [["90"]],
        # Ann's three lines all come to 20, and each counts.
        f"(TABLE id:customer=1 (JOIN {LINES_OF} term:revenue))": [["60"]],
        f"(AVG db:customer (JOIN {LINES_OF} term:revenue))": [["37.38333333333"]],
        f"(gt (JOIN {LINES_OF} term:revenue) 55)": [["customer=1"]],
        "(GROUP db:line (BY db:line.product_id) (SUM IT term:basket_size))": [
            ["product=1", "2"],
            ["product=2", "1.5"],
            ["product=3", "1"],
        ],
        "(JOIN (R term:markup) db:product)": [["0.25"], ["1"], ["1.5"]],
        "(JOIN term:markup 1.5)": [["product=1"]],
        "(MINUS term:big_order (JOIN db:orders.customer_id term:regular))": [["orders=3"]],
    }
    assert {form: result(shop, form) for form in expected} == expected


def test_a_form_defines_terms_on_a_graph():
    turtle = ":a a :Line; :price 2; :count 3 . :b a :Line; :price 6; :count 1 . :c a :Line ."
    init(write("lines.ttl", PREFIXES + turtle), "lines", questions=10)
    define(
        "lines",
        """
  worth: {of: ':Line', form: '(MUL :price :count)'}
  bulk line: {form: '(AND :Line (gt :count 2))'}
""",
    )
    assert result("lines", "(ROW (SUM :Line term:worth) (COUNT term:bulk_line))") == [["12", "1"]]


@pytest.mark.parametrize(
    ("terms", "line", "message"),
    [
        ("a: {of: 'db:line', is: unit_prise * 2}", 0, "unit_price"),
        ("a: {of: 'db:lines', is: quantity}", 0, "not under classes"),
        ("a: {is: quantity}", 0, "add `of`"),
        ("a: {of: 'db:line', is: quantity, where: quantity > 1}", 0, "give one of"),
        ("a: {of: 'db:orders', is: state}", 0, "numbers"),
        ("a: {of: 'db:orders', is: shipped_date}", 0, "numbers"),
        ("a: {of: 'db:orders', form: '(MUL db:orders.state 2)'}", 0, "no arithmetic"),
        ("a: {of: 'db:orders', form: '(MUL db:line.quantity 2)'}", 0, "db:line"),
        ("a: {of: 'db:orders', form: '(gt db:orders.shipped_date 3)'}", 0, "are dates"),
        ("a: {of: 'db:orders', form: '(JOIN db:orders.custom id:customer=1)'}", 0, "has no"),
        ("a: {of: 'db:orders', where: state = 'returned'}", 0, "the code R"),
        ("a: {of: 'db:line', is: COALESCE(quantity, 0)}", 0, "double quotes"),
        ("a: {of: line, is: quantity}", 0, "db:line"),
        ("a: quantity * 2", 0, "write a term as"),
        (
            "a: {of: 'db:line', is: quantity}\n  b: {also: [A], of: 'db:line', is: '1'}",
            1,
            "'a' too",
        ),
        ("a: {form: '(AND db:orders'}", 0, "never closed"),
        ("a: {of: 'db:orders', form: 'db:orders.state'}", 0, "is a relation"),
        ("a: {form: '(COUNT db:orders)'}", 0, "needs `of`"),
        ("a: {of: 'db:orders', form: 'term:b'}", 0, "no term term:b"),
        (
            "a: {of: 'db:line', is: b + 1}\n  b: {of: 'db:line', is: a * 2}",
            0,
            "'a' uses 'b' uses 'a'",
        ),
        ("a: {form: '(AND db:line term:a)'}", 0, "circular"),
        ("a b: {of: 'db:line', is: quantity}\n  A_b: {of: 'db:line', is: '1'}", 1, "again"),
    ],
)
def test_a_wrong_term_is_an_error_with_its_line(shop, terms, line, message):
    first = define(shop, f"\n  {terms}\n")
    with pytest.raises(InputError, match=rf"schema.yaml:{first + line}: terms\..*{message}"):
        kbqa.query(shop, "(COUNT db:line)")


def test_a_term_of_the_other_kind_is_refused(shop):
    with pytest.raises(FormError, match="is a measure"):
        kbqa.query(shop, "(COUNT term:revenue)")
    with pytest.raises(FormError, match="term:revenue"):
        kbqa.query(shop, "(SUM db:line term:revenu)")


@pytest.mark.parametrize(
    ("entry", "message"),
    [("db:product.active", "holds numbers"), ("db:orders.order_date", "can be codes")],
)
def test_codes_that_the_relation_cannot_hold_are_an_error(shop, entry, message):
    file = Path(shop, "schema.yaml")
    schema = yaml.safe_load(file.read_text())
    schema["relations"][entry]["values"] = {"retired": "0"}
    file.write_text(yaml.safe_dump(schema))
    with pytest.raises(InputError, match=rf"schema.yaml:\d+: .*{message}"):
        kbqa.query(shop, "(COUNT db:line)")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is our turnover?", [["112.15"]]),
        ("How much revenue came from Ann Lee?", [["60"]]),
        ("sales by city", [["Lima", "50"], ["Oslo", "62.15"]]),
        ("Which product brought in the most revenue, and how much?", [["Kettle", "70"]]),
        ("Which customers have a revenue over 55?", [["Ann Lee"]]),
        ("What is the average revenue per order?", [["28.0375"]]),
        ("What was the revenue in 2023?", [["40"]]),
        ("revenue by order month this year", [["2024-01", "70"], ["2024-03", "2.15"]]),
        ("What is the markup of the Teapot?", [["1.5"]]),
        ("How many orders were late?", [["2"]]),
        ("Which customers have no late orders?", [["Cy Poe"]]),
        ("What share of the orders are late?", [["50"]]),
        ("Who are our regulars?", [["Ann Lee"]]),
        ("How many orders were returned?", [["1"]]),
        ("Which products are retired?", [["Urn"]]),
        ("What is the revenue from the flagship?", [["70"]]),
        ("How many orders did we get last month?", [["1"]]),
        ("How many orders in the last 90 days?", [["3"]]),
        ("How many orders per year?", [["2023", "1"], ["2024", "3"]]),
        ("What is the revenue year to date?", [["72.15"]]),
        ("How many orders in Q4 2023?", [["1"]]),
        ("What is the median price of a product?", [["10"]]),
        ("Which product has the second highest price?", [["Teapot"]]),
        ("What is the average basket size?", [["2"]]),
        ("Which customer has the fewest late orders?", [["Cy Poe"]]),
    ],
)
def test_questions_use_terms_with_no_training(run, question, expected):
    answer = run.ask(question)
    assert shown(answer) == expected
    assert all(question[slice(*phrase.span)] == phrase.text for phrase in answer.account)
    assert "".join(p.text for p in answer.account).replace(" ", "") == question.replace(" ", "")


@pytest.mark.parametrize(
    "question",
    [
        "What is the net revenue?",
        "How many urgent late orders are there?",
        "revenue by colour",
        "What share of the orders were late in 2024?",
        "How many products did we have last year?",
        "What is the highest basket size?",
        "What is the revenue per day of delay?",
    ],
)
def test_a_term_or_a_period_excuses_no_other_word(run, question):
    assert run.ask(question).declined


def test_a_form_and_its_reading_keep_the_term_and_the_clock(run):
    answer = run.ask("What was the revenue from late orders last year?")
    assert shown(answer) == [["40"]]
    assert all(part in answer.logical_form for part in ("#revenue", "#late_order", "TODAY"))
    assert all(part in answer.reading for part in ("revenue", "late order", "2023"))


def test_a_term_holds_from_the_next_question(shop):
    run = kbqa.load(shop)
    assert run.ask("How many bargains are there?").declined
    for bound, count in ((5, "1"), (15, "2")):
        define(shop, f"\n  bargain: {{of: 'db:product', where: price < {bound}}}\n")
        assert run.ask("How many bargains are there?").answer == [count]

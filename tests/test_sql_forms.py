"""Random forms give the same results in every database as on the embedded backend."""

import os
import re
from collections import Counter
from contextlib import closing

import pytest

from databases import ENGINES, opened
from helpers import write
from kbqa import forms
from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.cells import cell_text
from random_tables import OPERATORS, Forms
from table_rows import OPTIONS, agree, random_rows, result, sale_ids, script, turtle

FORMS = int(os.environ.get("KBQA_TEST_FORMS", 120))
SEEDS = [int(seed) for seed in os.environ.get("KBQA_TEST_SEEDS", "1 2").split()]


def plain(cell):
    text = None if cell is None else cell_text(cell)
    return text and (f"{float(text):.9f}" if re.fullmatch(r"-?[\d.]+(e-\d+)?", text) else text)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_forms_give_the_same_everywhere(seed, databases):
    rows, writer = random_rows(seed), Forms(seed)
    made = [databases.make(engine, script(rows)) for engine in ENGINES]
    kbs = [each.kb(**OPTIONS) for each in made]
    graph = opened(write("tables.ttl", turtle(rows, sale_ids(kbs[0], rows["sale"]))))
    answered, problems = Counter(), []
    shown = {each.engine: [] for each in made}
    for text in (writer.form() for _ in range(FORMS)):
        try:
            form = kbs[0].resolve(forms.parse(text))
        except FormError as error:
            assert "limit" in str(error)
            continue
        expected = result(graph, form)
        answered.update(forms.functions_of(form) if expected else ())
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
    operators = "COUNT SUM AVG MIN MAX OR MINUS lt le gt ge CONTAINS WITHIN HAVING ARGMAX ARGMIN"
    assert all(answered[name] for name in f"{operators} ASC DESC FIRST TABLE ROW ASK".split())

    for each in made:
        with closing(each.connect()) as client:
            for text, query, expected in shown[each.engine]:
                found = client.execute(query).fetchall()
                if not text.startswith(("(TABLE", "(ROW")):
                    found = [row for row in found if any(cell is not None for cell in row)]
                assert len(found) == len(expected), f"{text}\n{query}"
                if not any("urn:" in str(row) for row in expected):
                    given, wanted = (
                        Counter(tuple(map(plain, r)) for r in x) for x in (found, expected)
                    )
                    assert given == wanted, f"{text}\n{query}"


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

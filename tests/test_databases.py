"""SQLite, DuckDB and PostgreSQL as people have them. test_sql_forms.py has the operators."""

import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import kbqa
from databases import PASSWORD, Database
from helpers import write
from kbqa import forms
from kbqa.testing.contracts import _walk
from kbqa_plugins.kbs.sql import contents, names
from served import post, serving

SHOP = """
CREATE TABLE supplier (id INTEGER PRIMARY KEY, name TEXT, zip TEXT, city TEXT);
CREATE TABLE "Product Item" (sku TEXT PRIMARY KEY, title TEXT, "unitPrice" DOUBLE PRECISION,
    added DATE, maker INTEGER REFERENCES supplier (id));
CREATE TABLE orders (id INTEGER PRIMARY KEY, supplier_id INTEGER, placed DATE, amount INTEGER);
INSERT INTO supplier VALUES (1, 'Alder Works', '06800', 'Lyon'), (2, 'Birch Mills', '6800', 'Hull'),
    (3, 'O''Hara & 100% Sons', '', 'Hull');
INSERT INTO "Product Item" VALUES ('a/1', 'Lamp', 12.5, '2021-03-01', 1),
    ('b', 'Desk', 99, '2020-01-15', 2), ('c', 'Stool', NULL, '2022-07-09', 2);
INSERT INTO orders VALUES (5026, 1, '2024-01-05', 40), (5027, 1, '2024-02-06', 25),
    (5030, 2, '2023-12-30', 70);
"""
BIRCH = '(JOIN rdfs:label "Birch Mills")'


def named(source, form, **options):
    overrides = {f"kb.{key}": value for key, value in options.items()}
    return kbqa.query(source, f"(JOIN (R rdfs:label) {form})", overrides=overrides)


def said(answer):
    assert not answer.declined, answer.reason
    return [answer.names.get(cell, cell) for cell in answer.answer]


def test_rows_are_things_and_keys_are_links(database):
    source = database(SHOP).source
    assert named(source, f"(JOIN db:product_item.maker {BIRCH})") == ["Desk", "Stool"]
    assert named(source, "(ARGMAX db:product_item db:product_item.unitprice)") == ["Desk"]
    assert named(source, "(JOIN db:supplier.zip 06800)") == ["Alder Works"]
    assert kbqa.query(source, "(COUNT (JOIN (R db:supplier.zip) db:supplier))") == ["2"]
    assert kbqa.query(source, f"(JOIN db:orders.supplier_id {BIRCH})") == [
        "urn:kbqa:id/orders=5030"
    ]
    (lamp,) = kbqa.query(source, '(JOIN rdfs:label "Lamp")')
    assert named(source, lamp) == named(source, "id:product_item=a%2F1") == ["Lamp"]
    assert kbqa.query(source, "(COUNT (OR id:orders=x id:orders=1))") == ["0"]
    with pytest.raises(kbqa.InputError, match=r"no column db:orders\.amout.*db:orders\.amount"):
        kbqa.query(source, "(SUM db:orders db:orders.amout)")


def test_the_backend_lists_the_paths_that_execution_finds(database):
    kb = database(SHOP).kb()
    assert _walk(kb, forms.Entity("<urn:kbqa:id/supplier=1>"))


def test_a_users_text_stays_text(database):
    made = database(SHOP)
    hostile = "x'); DROP TABLE orders; -- %s :p0 $1 \\\\"
    assert named(
        made.source, f'(OR (JOIN rdfs:label "{hostile}") (CONTAINS rdfs:label "0% s"))'
    ) == ["O'Hara & 100% Sons"]
    assert named(made.source, '(CONTAINS rdfs:label "_")') == []
    kb = made.kb()
    form = kb.resolve(forms.parse(f'(COUNT (AND db:supplier (JOIN rdfs:label "{hostile}")))'))
    assert made.rows(kb.native_queries(form)["sql"]) == [(0,)]


def test_an_answer_has_sql_and_lists_rows_by_their_keys(database, cli):
    made = database(SHOP)
    run = kbqa.load(made.source)
    answer = run.ask("how many suppliers are in Hull?")
    assert answer.sql == "SELECT COUNT(*) FROM supplier WHERE city = 'Hull'" and not answer.sparql
    listed = run.ask("list the orders")
    assert said(listed) == ["order 5026", "order 5027", "order 5030"]
    assert min(made.rows(listed.sql))[:2] == (5026, "Alder Works") and len(listed.columns) == 4
    assert f"SQL:\n{answer.sql}" in cli("ask", made.source, answer.question).out
    assert cli("query", "--kb", made.source, "--sql", answer.logical_form).out.strip() == answer.sql


def test_answers_follow_the_data(database):
    made = database(SHOP)
    kbqa.init(made.source, "shop", questions=30)
    assert not list(Path("shop").glob("kb*"))
    overrides = {"kb.password": PASSWORD} if made.engine == "postgres" else {}
    runs = [kbqa.load(made.source), kbqa.load("shop", overrides=overrides)]
    assert [said(run.ask("how many suppliers are in Hull?")) for run in runs] == [["2"], ["2"]]
    made.run(
        "INSERT INTO supplier VALUES (4, 'Quince Yard', '1', 'Tromsø');"
        "DELETE FROM supplier WHERE id = 3"
    )
    for run in runs:
        assert said(run.ask("which suppliers are in Tromsø?")) == ["Quince Yard"]
        assert said(run.ask("what is the city of Quince Yard?")) == ["Tromsø"]
        assert not run.ask("what is the city of O'Hara & 100% Sons?").answer
    made.run(
        "CREATE TABLE van (id INTEGER PRIMARY KEY, seats INTEGER); INSERT INTO van VALUES (1, 3)"
    )
    assert said(runs[0].ask("how many vans are there?")) == ["1"]


def test_a_run_that_is_adapted_to_a_database_follows_it(databases):
    made = databases.make("sqlite", SHOP)
    kbqa.init(made.source, "shop", questions=20)
    kbqa.run("general", data="shop", overrides={"train.epochs": 0}, out="run", limit=2)
    made.run("INSERT INTO supplier VALUES (4, 'Quince Yard', '1', 'Hull')")
    assert said(kbqa.ask("run", "how many suppliers are in Hull?")) == ["3"]


def test_the_page_shows_sql_and_a_new_row_at_once(databases, page):
    made = databases.make("sqlite", SHOP)
    with serving(made.source) as server:
        assert post(server, "how many orders are there?")[1]["answer"] == ["3"]
        made.run("INSERT INTO orders VALUES (6000, 3, '2024-03-01', 5)")
        page.goto(f"{server.url}?q=how+many+orders+are+there")
        assert page.inner_text("#answers") == "4"
        assert page.text_content("#sql") == "SELECT COUNT(*) FROM orders"
        page.goto(f"{server.url}?q=list+the+orders")
        page.get_by_role("link", name="order 6000").click()
        page.get_by_role("link", name="O'Hara & 100% Sons").wait_for()


def test_names_of_a_large_table_are_found_in_the_database(database, monkeypatch):
    for module in (contents, names):
        monkeypatch.setattr(module, "LARGE", 20)
    rows = ", ".join(f"({n}, 'Guest {n}', 'K{n}x', {n})" for n in range(60))
    made = database(
        f"CREATE TABLE guest (id INTEGER PRIMARY KEY, name TEXT, badge TEXT, age INTEGER);"
        f"INSERT INTO guest VALUES {rows}, (99, 'Émile Zeller', 'QQ7', 71)"
    )
    assert not list(made.kb().names())
    run = kbqa.load(made.source)
    for question in ("what is the age of Émile Zeller?", "what is émile zeller's age?") * 2:
        assert said(run.ask(question)) == ["71"]
    assert said(run.ask("which guest has the badge qq7?")) == ["Émile Zeller"]


def test_old_indexes_are_cleared_away(databases, empty_cache):
    made = databases.make("sqlite", SHOP)
    for number in range(3):
        made.run(f"INSERT INTO orders VALUES ({number}, 1, '2024-01-01', 1)")
        write("stock.csv", f"name,count\nLamp,{number}\nDesk,9\n")
        kbqa.ask(made.source, "how many orders are there?")
        kbqa.ask("stock.csv", "how many are there?")
    kept = {stage.name: sum(map(Path.is_dir, stage.iterdir())) for stage in empty_cache.iterdir()}
    assert (kept["index-values"], kept["survey-graph"], kept["read-tables"]) == (2, 2, 1)


ACCOUNTS = """
CREATE TABLE purse (id INTEGER PRIMARY KEY, coins INTEGER); INSERT INTO purse VALUES (1, 1000);
CREATE TABLE vault (id INTEGER PRIMARY KEY, bars INTEGER); INSERT INTO vault VALUES (1, 0);
"""
MOVING = """
import sys, time, duckdb
sys.path.insert(0, sys.argv[1])
from databases import Database
while True:
    try:
        Database(*sys.argv[2:]).run(
            "BEGIN; UPDATE purse SET coins = coins - 1; UPDATE vault SET bars = bars + 1; COMMIT"
        )
    except duckdb.IOException:
        pass
    time.sleep(0.02 if sys.argv[2] == "duckdb" else 0.001)
"""


@pytest.mark.parametrize(
    ("engine", "setting"),
    [("sqlite", ""), ("sqlite", "PRAGMA journal_mode = WAL;"), ("duckdb", ""), ("postgres", "")],
)
def test_one_answer_sees_one_snapshot(engine, setting, databases):
    made = databases.make(engine, setting + ACCOUNTS)
    kb, seen = made.kb(), set()
    sums = [
        kb.resolve(forms.parse(f"(SUM db:{t} db:{t}.{c})"))
        for t, c in (("purse", "coins"), ("vault", "bars"))
    ]
    command = [sys.executable, "-c", MOVING, Path(__file__).parent, engine, str(made.source)]
    with subprocess.Popen(command) as writer:
        try:
            answers = 0
            while answers < 100 or len(seen) < 5:
                with kb.consistent():
                    (coins,) = kb.execute(sums[0])
                    time.sleep(0.002)
                    (bars,) = kb.execute(sums[1])
                assert int(coins) + int(bars) == 1000 and writer.poll() is None
                seen.add(bars)
                answers += len(seen) > 1
                time.sleep(0.005)
        finally:
            writer.kill()


@pytest.mark.parametrize(
    ("engine", "setting"),
    [("sqlite", ""), ("sqlite", "PRAGMA journal_mode = WAL;"), ("duckdb", "")],
)
def test_the_sources_bytes_never_change(engine, setting, databases):
    file = databases.make(engine, setting + SHOP).source
    before = (file.read_bytes(), file.stat().st_mtime_ns)
    kbqa.init(file, "shop", questions=10)
    assert said(kbqa.ask("shop", "how many orders are there?")) == ["3"]
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before


def test_a_view_cannot_write_through_the_connection(databases):
    made = databases.make(
        "postgres",
        "CREATE TABLE log (n INTEGER); INSERT INTO log VALUES (1);"
        "CREATE FUNCTION noted() RETURNS INTEGER AS 'INSERT INTO log VALUES (2) RETURNING n' "
        "LANGUAGE sql; CREATE VIEW noisy AS SELECT noted() AS n",
    )
    kb = made.kb()
    assert "noisy cannot be read" in kb.env.notices[0] and "read-only" in kb.env.notices[0]
    assert kb.execute(kb.resolve(forms.parse("(COUNT db:log)"))) == ("1",)


def test_limits_of_time_and_rows(database):
    endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 2000) "
    made = database(
        f"{SHOP} CREATE TABLE digit (n INTEGER); INSERT INTO digit {endless} SELECT n FROM up;"
        "CREATE VIEW cube AS SELECT a.n + b.n * c.n + d.n AS n "
        "FROM digit a, digit b, digit c, digit d"
    )
    with pytest.raises(kbqa.KBError, match=r"stopped after 0\.5 seconds.*kb\.timeout"):
        kbqa.query(made.source, "(SUM db:cube db:cube.n)", overrides={"kb.timeout": 0.5})
    with pytest.raises(kbqa.InputError, match=r"limit of 2 rows.*kb\.max_rows"):
        kbqa.query(made.source, "db:orders", overrides={"kb.max_rows": 2})
    kb = made.kb()
    rows, total = kb.glimpse(kb.resolve(forms.parse("(DESC (JOIN (R db:digit.n) db:digit) IT)")), 3)
    assert (rows, total) == ([("2000",), ("1999",), ("1998",)], 2000)


def test_a_password_reaches_no_file_and_no_message(databases, cli, empty_cache, monkeypatch):
    url = databases.make("postgres", SHOP).source
    done = [
        cli("init", url, "--out", "shop", "--questions", 20),
        cli(
            "run", "general", "--data", "shop", "--kb", url, "--set", "train.epochs=0", "--limit", 2
        ),
        cli("ask", url + "_absent", "how many orders are there?"),
        cli("ask", url.replace("postgresql", "postgresq1"), "how many orders are there?"),
        cli("ask", url.replace("s3cr3t", "s3cr3t2"), "how many orders are there?"),
    ]
    assert [each.status == 0 for each in done] == [True, True, False, False, False]
    assert "password authentication failed" in done[-1].err
    files = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert not [text for each in done for text in (each.out, each.err) if "s3cr3t" in text]
    assert files and not [content for content in files if b"s3cr3t" in content]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert said(kbqa.ask("runs/general", "how many orders are there?")) == ["3"]


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(kbqa.InputError, match=r"needs psycopg.*kbqa\[postgres\]"):
        kbqa.query("postgresql://127.0.0.1:1/shop", "db:orders")


def test_other_sources_that_cannot_be_read_are_named():
    for source, message in (
        (write("shop.db", "no database"), "cannot be read as a SQLite"),
        (write("shop.duckdb", "no database"), "cannot be read as a DuckDB"),
        ("sqlite:///absent.db", r"absent\.db: no such file"),
        ("mysql://127.0.0.1:1/shop", "not that of mysql"),
    ):
        with pytest.raises(kbqa.InputError, match=message):
            kbqa.query(source, "db:orders")


def test_schemas_as_they_are(database):
    made = database(
        """
        CREATE TABLE customer (tenant INTEGER, id INTEGER, name TEXT, PRIMARY KEY (tenant, id));
        CREATE TABLE "sale item" (tenant INTEGER, id INTEGER, name TEXT, PRIMARY KEY (tenant, id));
        CREATE TABLE sale_item (id INTEGER PRIMARY KEY, tenant INTEGER, buyer INTEGER,
            good INTEGER, price INTEGER, created_at BIGINT,
            FOREIGN KEY (tenant, buyer) REFERENCES customer (tenant, id),
            FOREIGN KEY (tenant, good) REFERENCES "sale item" (tenant, id));
        INSERT INTO customer VALUES (1, 1, 'Acme'), (2, 1, 'Corvid');
        INSERT INTO "sale item" VALUES (1, 1, 'Anvil'), (2, 1, 'Rope');
        INSERT INTO sale_item VALUES (1, 1, 1, 1, 10, 1700000000000),
            (2, 2, 1, 1, 7, 1500000000000);
        CREATE VIEW takings AS SELECT price * 2 AS doubled FROM sale_item UNION ALL SELECT 14;
        """
    )
    bought = "(JOIN (R db:sale_item_.good) (JOIN db:sale_item_.buyer id:customer=2,1))"
    assert named(made.source, bought) == ["Rope"]
    found = kbqa.query(
        made.source, "(JOIN (R db:sale_item_.created_at) (WITHIN db:sale_item_.created_at 2023-11))"
    )
    assert found == ["2023-11-14 22:13:20"] and "Unix time" in found.notices[0]
    assert kbqa.query(
        made.source, "(ROW (COUNT db:takings) (SUM db:takings db:takings.doubled))"
    ).rows == [["3", "48"]]
    assert len(kbqa.query(made.source, "db:takings")) == 3


@pytest.mark.parametrize(
    ("engine", "script"),
    [
        ("sqlite", "CREATE TABLE box (w INTEGER, -- width in cm\n area AS (w * w));"),
        *(
            (
                engine,
                f"CREATE TABLE box (w INTEGER, area INTEGER GENERATED ALWAYS AS (w * w) {kind});"
                "COMMENT ON COLUMN box.w IS 'width in cm';",
            )
            for engine, kind in (("duckdb", "VIRTUAL"), ("postgres", "STORED"))
        ),
    ],
)
def test_generated_columns_and_comments(engine, script, databases):
    kb = databases.make(engine, script + "INSERT INTO box (w) VALUES (2), (3)").kb()
    assert kb.execute(kb.resolve(forms.parse("(SUM db:box db:box.area)"))) == ("13",)
    assert kb.schema.descriptions == {"<urn:kbqa:schema#box.w>": "width in cm"}


def test_postgresqls_own_types_and_schemas(databases):
    source = databases.make(
        "postgres",
        """
        CREATE SCHEMA hr; CREATE TYPE mood AS ENUM ('calm', 'busy');
        CREATE TABLE hr.staff (id UUID PRIMARY KEY, name VARCHAR(20), grade CHAR(4), mood mood,
            pay NUMERIC(20, 2), ratio REAL, hired TIMESTAMPTZ, tags TEXT[], rest INTERVAL,
            starts TIME, active BOOLEAN, extra JSONB, photo BYTEA);
        INSERT INTO hr.staff VALUES (gen_random_uuid(), 'Ann', 'A', 'calm', 123456789012345.35, 0.9,
            '2020-01-01 00:30+02', '{red,blue}', '90 minutes', '08:30', true, '{}', 'x'),
            (gen_random_uuid(), 'Bob', 'B', 'busy', 0.1, 'NaN', '2020-06-01 12:00Z', '{red}',
            '1 hour', '09:15', false, NULL, NULL);
        CREATE TABLE log (at DATE, n INTEGER) PARTITION BY RANGE (at);
        CREATE TABLE log_all PARTITION OF log DEFAULT; INSERT INTO log VALUES ('2020-01-01', 1);
        """,
    ).source
    for test in (
        '(JOIN {}grade "A")',
        '(JOIN {}mood "calm")',
        "(JOIN {}ratio 0.9)",
        "(ARGMAX db:hr_staff {}ratio)",
        "(WITHIN {}hired 2019)",
        '(JOIN {}tags "blue")',
        "(gt {}rest PT1H^^xsd:duration)",
        "(lt {}starts 09:00:00^^xsd:time)",
        "(JOIN {}active true^^xsd:boolean)",
    ):
        assert named(source, test.format("db:hr_staff.")) == ["Ann"], test
    assert kbqa.query(source, "(SUM db:hr_staff db:hr_staff.pay)") == ["123456789012345.45"]
    assert named(source, kbqa.query(source, '(JOIN rdfs:label "Bob")')[0]) == ["Bob"]
    assert (
        "db:log_all"
        not in str(kbqa.init(source, "shop", questions=10)) + Path("shop/schema.yaml").read_text()
    )


def sqlite(script):
    return Database("sqlite", Path("shop.db")).run(script).source


def test_a_key_with_a_collation_and_a_key_that_dangles():
    source = sqlite(
        """CREATE TABLE land (code TEXT COLLATE NOCASE PRIMARY KEY, name);
        CREATE TABLE town (name, land REFERENCES land, size);
        INSERT INTO land VALUES ('FR', 'France');
        INSERT INTO town VALUES ('Lyon', 'fr', 5), ('Nice', 'FR', 3), ('Hull', 'UK', 2);"""
    )
    lands = "(JOIN (R db:town.land) db:town)"
    found = kbqa.query(source, f"(TABLE {lands} IT (SUM (JOIN db:town.land IT) db:town.size))")
    assert found.rows == [["UK", "2"], ["urn:kbqa:id/land=FR", "8"]]
    assert "town.land has values that are not in land.code, such as UK" in found.notices[0]


@pytest.mark.parametrize(
    ("column", "values", "is_a_link"),
    [
        ("rooms", (4, 2), False),
        ("room_count", (1, 1, 2, 3), False),
        ("number_of_rooms", (1, 1, 2, 3), False),
        ("room", (4, 2), False),
        ("room", (1, 1, 2, 3), True),
        ("room_id", (4, 2), True),
        ("room_id", (40, 2), False),
    ],
)
def test_a_guessed_link_needs_more_than_a_name(column, values, is_a_link):
    rows = ", ".join(f"('Hotel {n}', {value})" for n, value in enumerate(values))
    source = sqlite(
        f"CREATE TABLE rooms (id INTEGER PRIMARY KEY, name); CREATE TABLE hotel (name, {column});"
        f"INSERT INTO rooms VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');"
        f"INSERT INTO hotel VALUES {rows}"
    )
    (found,) = kbqa.query(source, f'(JOIN (R db:hotel.{column}) (JOIN rdfs:label "Hotel 0"))')
    assert found.startswith("urn:") == is_a_link


def test_schema_yaml_corrects_the_links():
    source = sqlite(SHOP.replace("REFERENCES supplier (id)", ""))
    found = kbqa.init(source, "d", questions=10)["links"]
    assert found == "orders.supplier_id -> supplier.id (guessed)"
    text = Path("d/schema.yaml").read_text()
    write("d/schema.yaml", text.replace("orders.supplier_id:", "product_item.maker:"))
    assert named("d", "(JOIN (R db:product_item.maker) id:product_item=b)") == ["Birch Mills"]
    assert kbqa.query("d", "(JOIN (R db:orders.supplier_id) id:orders=5030)") == ["2"]
    found = kbqa.init(source, "d", questions=20)
    assert found["likely links that kb.links lacks"] == "orders.supplier_id -> supplier.id"
    write("d/schema.yaml", text.replace("orders.supplier_id:", "orders.suplier_id:"))
    with pytest.raises(kbqa.InputError, match=r"Did you mean 'orders\.supplier_id'"):
        kbqa.query("d", "(COUNT db:orders)")


def test_an_id_never_passes_to_another_row():
    made = Database("sqlite", Path("shop.db")).run(
        "CREATE TABLE sale (item, amount);"
        "INSERT INTO sale VALUES ('a', 1), ('b', 2), ('b', 2), ('b', 3)"
    )
    first, twin, other_twin, last = kbqa.query(made.source, "(ASC db:sale db:sale.amount)")
    assert kbqa.query(made.source, f"(COUNT (OR {twin} {other_twin}))") == ["2"]
    made.run("DELETE FROM sale WHERE amount = 1; VACUUM")
    assert kbqa.query(made.source, f"(JOIN (R db:sale.amount) {first})") == []
    assert kbqa.query(made.source, f"(JOIN (R db:sale.amount) {last})") == ["3"]


@pytest.mark.parametrize("filler", [0, 2500], ids=["in the sample", "past the sample"])
def test_a_sum_never_skips_a_cell_in_silence(filler, database):
    rows = "".join(f"('{n % 7}')," for n in range(filler)) or "('1'), ('2'), ('3'),"
    total = sum(n % 7 for n in range(filler)) or 6
    made = database(
        f"CREATE TABLE fee (paid TEXT); INSERT INTO fee VALUES {rows} ('-$1,050.50'), ('')"
    )
    form = "(SUM db:fee db:fee.paid)"
    assert kbqa.query(made.source, form) == [str(total - 1050.5)]
    made.run("INSERT INTO fee VALUES ('ask us')")
    found = kbqa.query(made.source, form)
    assert found == [str(total - 1050.5)] and "'ask us'" in found.notices[0]
    made.run("INSERT INTO fee VALUES ('12 or 13')")
    with pytest.raises(kbqa.InputError, match=r"fee\.paid has cells that .* '12 or 13'"):
        kbqa.query(made.source, form)
    assert kbqa.query(made.source, form, overrides={"kb.skip_misfits": True}) == found
    assert kbqa.query(made.source, '(COUNT (JOIN db:fee.paid "12 or 13"))') == ["1"]


@pytest.mark.parametrize(
    "days",
    [
        ("2023-04-15", "2022-11-28", "2023-12-02 10:00:00"),
        ("4/15/23", "11/28/22", "12/2/23"),
        ("15.04.2023", "28.11.2022", "2.12.2023"),
        ("Apr 15, 2023", "Nov 28, 2022", "December 2, 2023"),
        ("2023-04-15T08:00:00Z", "2023-01-01T00:30:00+02:00", "2023-12-02T00:00:00Z"),
    ],
)
def test_dates_that_are_stored_as_text(days, database):
    rows = ", ".join(f"('{name}', '{day}')" for name, day in zip("abc", days, strict=True))
    source = database(
        f"CREATE TABLE job (name TEXT, done TEXT); INSERT INTO job VALUES {rows}"
    ).source
    assert named(source, "(WITHIN db:job.done 2023)") == ["a", "c"]
    assert named(source, "(ARGMAX db:job db:job.done)") == ["c"]


def test_one_bad_byte_costs_only_itself():
    source = sqlite("CREATE TABLE log (note); INSERT INTO log VALUES (CAST(x'636166e9' AS TEXT))")
    assert kbqa.query(source, "(JOIN (R db:log.note) db:log)") == ["caf\ufffd"]


def test_flags_and_views_in_questions():
    run = kbqa.load(
        sqlite(
            """CREATE TABLE tenant (id INTEGER PRIMARY KEY, name, rent, insured, is_active BOOLEAN);
            INSERT INTO tenant VALUES (1, 'Ann Webb', 700, 'Y', 1), (2, 'Bo Tran', 650, 'N', 1),
                (3, 'Cy Ortiz', 820, 'Y', 0);
            CREATE VIEW rent_totals AS SELECT id, rent AS rent_total FROM tenant WHERE rent > 800;
            CREATE VIEW debtor AS SELECT id AS number, rent * 2 AS arrears
                FROM tenant WHERE id < 3;"""
        )
    )
    assert said(run.ask("which tenants are not insured?")) == ["Bo Tran"]
    assert said(run.ask("list the active tenants")) == ["Ann Webb", "Bo Tran"]
    assert said(run.ask("what is the total rent?")) == ["2170"]
    assert said(run.ask("how many debtors are there?")) == ["2"]


def test_a_locked_database_is_waited_for_and_then_named():
    source = sqlite(SHOP)
    with closing(Database("sqlite", source).connect()) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(kbqa.KBError, match=r"kept it locked for 0\.2 seconds"):
            kbqa.query(source, "db:orders", overrides={"kb.timeout": 0.2})

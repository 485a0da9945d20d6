"""Times the SQL of everyday forms on large tables, beside SQL that was written for the purpose."""

import argparse
import csv
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg
import sqlglot

from kbqa import forms
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.surveying.opening import open_kb

TABLES = """
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, category TEXT);
CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, boss INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, region TEXT, buyer INTEGER, placed DATE, shipped DATE,
    due DATE);
CREATE TABLE line (id INTEGER PRIMARY KEY, order_id INTEGER, product_id INTEGER,
    price DOUBLE PRECISION, quantity INTEGER);
"""
LINKS = {"line.order_id": "orders.id", "line.product_id": "product.id", "staff.boss": "staff.id"}
ROWS = {
    "product": "SELECT n, 'Product ' || n, 'Kind ' || n % 20 FROM range(2000) AS t(n)",
    "staff": "SELECT n, 'Person ' || n, NULLIF(n // 5, n) FROM range({} // 10) AS t(n)",
    "orders": """SELECT n, ['North', 'South', 'East', NULL][1 + (hash(n, 1) % 4)::INT],
        hash(n, 2) % 20000, DATE '2020-01-01' + (hash(n, 3) % 1500)::INT AS placed,
        placed + (hash(n, 4) % 20)::INT, placed + 14 FROM range({0} // 3) AS t(n)""",
    "line": """SELECT n, hash(n, 5) % ({0} // 3), hash(n, 6) % 2000, (hash(n, 7) % 100000) / 100,
        1 + hash(n, 8) % 9 FROM range({0}) AS t(n)""",
}
TOTAL, MONTH = "(MUL db:line.price db:line.quantity)", "STRFTIME(placed, '%Y-%m')"
PRODUCTS = "line JOIN product p ON p.id = product_id"
CASES = {
    "total": (f"(SUM db:line {TOTAL})", "SELECT SUM(price * quantity) FROM line"),
    "by month and region": (
        "(GROUP db:orders (BY (MONTH db:orders.placed) db:orders.region) (COUNT IT))",
        f"SELECT {MONTH}, region, COUNT(*) FROM orders GROUP BY 1, 2",
    ),
    "by category": (
        f"(GROUP db:line (BY (JOIN db:line.product_id db:product.category)) (SUM IT {TOTAL}))",
        f"SELECT category, SUM(price * quantity) FROM {PRODUCTS} GROUP BY 1",
    ),
    "orders' lines, by month": (
        f"(GROUP db:orders (BY (MONTH db:orders.placed)) (SUM (JOIN db:line.order_id IT) {TOTAL}))",
        f"SELECT {MONTH}, SUM(price * quantity) FROM orders o "
        "LEFT JOIN line ON order_id = o.id GROUP BY 1",
    ),
    "orders' lines, by buyer": (
        "(GROUP db:orders (BY db:orders.buyer) (COUNT IT) "
        "(SUM (JOIN db:line.order_id IT) db:line.quantity))",
        "SELECT buyer, COUNT(DISTINCT o.id), SUM(quantity) FROM orders o "
        "LEFT JOIN line ON order_id = o.id GROUP BY 1",
    ),
    "share that is late": (
        "(PERCENT (COUNT (HAVING db:orders (gt db:orders.shipped db:orders.due))) "
        "(COUNT db:orders))",
        "SELECT 100.0 * COUNT(CASE WHEN shipped > due THEN 1 END) / COUNT(*) FROM orders",
    ),
    "large lines": (
        f"(COUNT (HAVING db:line (gt {TOTAL} 5000)))",
        "SELECT COUNT(*) FROM line WHERE price * quantity > 5000",
    ),
    "largest lines": (
        f"(TABLE (ARGMAX db:line {TOTAL}) db:line.id)",
        "SELECT id FROM line WHERE price * quantity = (SELECT MAX(price * quantity) FROM line)",
    ),
    "best ratio": (
        "(TABLE (ARGMAX db:line (DIV db:line.price db:line.quantity)) db:line.id)",
        "SELECT id FROM line WHERE price / quantity = (SELECT MAX(price / quantity) FROM line)",
    ),
    "best in each category": (
        "(PER (BY (JOIN db:line.product_id db:product.category)) (ARGMAX (GROUP db:line "
        "(BY (JOIN db:line.product_id db:product.category) db:line.product_id)) "
        f"(SUM IT {TOTAL})))",
        "SELECT category, name FROM (SELECT category, name, RANK() OVER (PARTITION BY category "
        f"ORDER BY SUM(price * quantity) DESC) AS place FROM {PRODUCTS} "
        "GROUP BY category, p.id, name) x WHERE place = 1",
    ),
    "mean total of an order": (
        f"(AVG db:orders (SUM (JOIN db:line.order_id IT) {TOTAL}))",
        "SELECT AVG(total) FROM (SELECT SUM(price * quantity) AS total FROM line "
        "GROUP BY order_id) x",
    ),
    "median by region": (
        "(GROUP db:orders (BY db:orders.region) (MEDIAN IT db:orders.buyer))",
        "SELECT region, AVG(buyer) FROM (SELECT region, buyer, ROW_NUMBER() OVER (PARTITION BY "
        "region ORDER BY buyer) AS n, COUNT(*) OVER (PARTITION BY region) AS size FROM orders) x "
        "WHERE 2 * n - size IN (0, 1, 2) GROUP BY 1",
    ),
    "above their product's mean": (
        "(COUNT (HAVING db:line (gt db:line.price (ITS (AVG (JOIN db:line.product_id "
        "(JOIN (R db:line.product_id) IT)) db:line.price)))))",
        "SELECT COUNT(*) FROM line l JOIN (SELECT product_id, AVG(price) AS mean FROM line "
        "GROUP BY 1) x ON x.product_id = l.product_id WHERE price > mean",
    ),
    "everyone under one": (
        "(COUNT (JOIN (PLUS db:staff.boss) id:staff=1))",
        "WITH RECURSIVE under AS (SELECT id FROM staff WHERE boss = 1 UNION SELECT s.id "
        "FROM staff s JOIN under u ON s.boss = u.id) SELECT COUNT(*) FROM under",
    ),
}


def connect(dialect, source):
    if dialect == "postgres":
        return psycopg.connect(source, autocommit=True)
    return sqlite3.connect(source) if dialect == "sqlite" else duckdb.connect(source)


def fill(dialect, source, files):
    with closing(connect(dialect, source)) as client:
        client.executescript(TABLES) if dialect == "sqlite" else client.execute(TABLES)
        for table, path in files.items():
            if dialect == "duckdb":
                client.execute(f"COPY {table} FROM '{path}' (HEADER false)")
            elif dialect == "postgres":
                with client.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
                    copy.write(path.read_bytes())
            else:
                rows = [
                    [c or None for c in row] for row in csv.reader(path.read_text().splitlines())
                ]
                client.executemany(
                    f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows
                )
        client.execute("ANALYZE")
        client.commit()


def timed(client, query):
    """The least of three times, and the number of rows."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        rows = client.execute(query).fetchall()
        times.append(time.perf_counter() - start)
    return min(times), len(rows)


def compare(dialect, source):
    kb = open_kb(source, Registry(), changes=overriding({"kb.links": LINKS}))
    with kb.consistent():
        shown = {
            name: kb.native_queries(kb.resolve(forms.parse(text)))["sql"]
            for name, (text, _) in CASES.items()
        }
    with closing(connect(dialect, source)) as client:
        for name, (_, plain) in CASES.items():
            written = sqlglot.transpile(plain, "duckdb", dialect)[0]
            (own, count), (other, expected) = timed(client, shown[name]), timed(client, written)
            assert count == expected, f"{name}: {count} rows, and not {expected}"
            print(f"{dialect:9} {name:27} {own:6.3f} s {other:6.3f} s {own / other:5.1f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000, help="of the largest table")
    parser.add_argument("--postgres", help="the URL of an empty database, which gets the tables")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = {table: Path(folder, f"{table}.csv") for table in ROWS}
        for table, query in ROWS.items():
            duckdb.sql(query.format(arguments.rows)).write_csv(str(files[table]), header=False)
        sources = {dialect: f"{folder}/shop.{dialect}" for dialect in ("sqlite", "duckdb")}
        for dialect, source in (sources | {"postgres": arguments.postgres}).items():
            if source:
                fill(dialect, source, files)
                compare(dialect, source)


if __name__ == "__main__":
    main()

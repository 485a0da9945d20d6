"""Times on large tables, each beside what DuckDB or the database takes for the same work."""

import argparse
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

import kbqa
from kbqa import console

ORDERS = """
SELECT n AS id, 'Buyer ' || (hash(n, 1) % 5000) AS buyer, 'R' || hex(hash(n, 2)) AS reference,
    ['North', 'South', 'East', 'West'][1 + (hash(n, 3) % 4)::INT] AS region,
    ['Kettle', 'Toaster', 'Blender', 'Mixer', 'Grill'][1 + (hash(n, 4) % 5)::INT] AS product,
    1 + hash(n, 5) % 9 AS quantity, (hash(n, 6) % 100000) / 100 AS amount,
    DATE '2020-01-01' + (hash(n, 7) % 1500)::INT AS order_date
FROM range({}) AS numbers(n)
"""
FIRST = "How many orders are in the North region?"
LATER = (
    "How many orders are in the South region?",
    "What is the total amount of orders for the product Kettle?",
    "What is the average quantity of orders in the West region?",
    "How many orders were placed in 2021?",
    "Which region has the most orders?",
    "What is the total amount for each product?",
    "How many orders have an amount above 900?",
)


def process(*arguments):
    """Its seconds and its peak in GB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    output, (_, status, usage) = child.stdout.read(), os.wait4(child.pid, 0)
    assert status == 0 and b"don't know" not in output, output
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def first_answer(source, question=FIRST):
    with tempfile.TemporaryDirectory() as cache:
        os.environ["KBQA_CACHE"], before = cache, os.environ["KBQA_CACHE"]
        try:
            return process("-m", "kbqa", "ask", str(source), question, "--brief")
        finally:
            os.environ["KBQA_CACHE"] = before


def csv_file(folder, rows):
    (folder := folder / str(rows)).mkdir()
    duckdb.sql(f"COPY ({ORDERS.format(rows)}) TO '{folder}/orders.csv'")
    return folder / "orders.csv"


def first_answers(folder, rows):
    print("| Rows | DuckDB's load, s | First answer, s | Ratio | Peak GB |\n|---|---|---|---|---|")
    for count in (rows, 10 * rows):
        file = csv_file(folder, count)
        load, _ = process("-c", f"import duckdb; duckdb.sql(\"CREATE TABLE t AS FROM '{file}'\")")
        seconds, peak = first_answer(file)
        print(f"| {count:,} | {load:.2f} | {seconds:.2f} | {seconds / load:.1f} | {peak:.2f} |")
        file.unlink()


def databases(folder, rows):
    duck, lite = folder / "shop.duckdb", folder / "shop.sqlite"
    with duckdb.connect(duck) as source, closing(sqlite3.connect(lite)) as target, target:
        source.execute(f"CREATE TABLE orders AS {ORDERS.format(rows)}")
        target.execute(
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer TEXT, reference TEXT, region TEXT, "
            "product TEXT, quantity INTEGER, amount REAL, order_date TEXT)"
        )
        found = source.execute("SELECT * REPLACE (order_date::TEXT AS order_date) FROM orders")
        target.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)", found.fetchall())
    return {"DuckDB": (duck, duckdb.connect), "SQLite": (lite, sqlite3.connect)}


def later_questions(made):
    print("| Median ms | A later question | Its own SQL | More |\n|---|---|---|---|")
    for name, (file, connect) in made.items():
        with console.quiet():
            run, asked, own = kbqa.load(file), [], []
            run.ask(FIRST)
        for question in LATER:
            start = time.perf_counter()
            answer = run.ask(question)
            asked.append(time.perf_counter() - start)
            assert not answer.declined, (question, answer.reason)
            with closing(connect(str(file))) as client:
                start = time.perf_counter()
                client.execute(answer.sql).fetchall()
                own.append(time.perf_counter() - start)
        more = [a - b for a, b in zip(asked, own, strict=True)]
        figures = (f"{1000 * statistics.median(each):.0f}" for each in (asked, own, more))
        print(f"| {name} | {' | '.join(figures)} |")


@contextmanager
def served(file):
    command = [sys.executable, "-m", "kbqa", "serve", str(file), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        url = next(word for line in server.stdout for word in line.split() if "http://" in word)

        def ask(question):
            body, headers = json.dumps({"question": question}), {"Content-Type": "application/json"}
            request = urllib.request.Request(f"{url.rstrip('/')}/ask", body.encode(), headers)
            with urllib.request.urlopen(request) as reply:
                return int(json.load(reply)["answer"][0])

        try:
            yield ask
        finally:
            server.terminate()


def after_an_insert(made):
    print("| After an insert | The next answer of `serve`, s |\n|---|---|")
    for name, (file, connect) in made.items():
        with served(file) as ask:
            before = ask(FIRST)
            with closing(connect(str(file))) as client:
                client.execute("INSERT INTO orders (id, region) VALUES (-1, 'North')")
                client.commit()
            start = time.perf_counter()
            assert ask(FIRST) == before + 1
            print(f"| {name} | {time.perf_counter() - start:.2f} |")


def many_tables(folder):
    print("| Tables | First answer, s |\n|---|---|")
    for count in (75, 300):
        with closing(sqlite3.connect(file := folder / f"{count}.sqlite")) as database, database:
            for number in range(count):
                name, other = (f"part{n}" if n else "orders" for n in (number, number // 2))
                columns = f"id INTEGER PRIMARY KEY, name, region, size{number}, {other}_id"
                database.execute(f"CREATE TABLE {name} ({columns})")
                rows = [(n, f"{name} {n}", "North", n % 7, n // 2) for n in range(200)]
                database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
        print(f"| {count} | {first_answer(file)[0]:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["KBQA_CACHE"] = str(folder / "cache")
        first_answers(folder, rows)
        many_tables(folder)
        made = databases(folder, rows)
        time.sleep(2)  # An index of a file that has only just been written is not trusted.
        later_questions(made)
        after_an_insert(made)


if __name__ == "__main__":
    main()

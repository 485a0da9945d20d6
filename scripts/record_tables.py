"""Records what a release stores about tables, as record_release.py does about a graph.

Run it on the released commit: `python scripts/record_tables.py NAME`.
"""

import json
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import kbqa

RELEASED = Path(__file__).resolve().parents[1] / "tests" / "released"
MAKERS = ("Alder Works", "Birch Mills", "Cedar Forge", "Dunmore Tools")
PRODUCTS = "Lamp Desk Stool Shelf Rug Mirror Bench Crate Easel Trunk".split()
ASKED = ("which products have the maker Birch Mills?", "what is the price of the Easel?")
TAUGHT = {
    "what does Birch Mills turn out?": "Birch Mills",
    "what does Cedar churn out?": "Cedar Forge",
}


def write_sources() -> None:
    makers = [(10 * n + 10, name) for n, name in enumerate(MAKERS)]
    products = [(100 - n, name, 5.5 + n, makers[n % 4][0]) for n, name in enumerate(PRODUCTS)]
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("CREATE TABLE maker (id INTEGER PRIMARY KEY, name)")
        database.execute("CREATE TABLE product (code, name, price, maker_id REFERENCES maker)")
        database.executemany("INSERT INTO maker VALUES (?, ?)", makers)
        database.executemany("INSERT INTO product VALUES (?, ?, ?, ?)", products)
    Path("files").mkdir()
    tables = {
        "maker": [("id", "name"), *makers],
        "product": [("code", "name", "price", "maker_id"), *products],
    }
    for table, rows in tables.items():
        Path(f"files/{table}.csv").write_text("".join(",".join(map(str, r)) + "\n" for r in rows))


def store_everything() -> None:
    write_sources()
    kbqa.init("shop.db", "data", questions=200)
    kbqa.init("files", "data_of_files", questions=20)
    lines = ["question,form"]
    for question, name in TAUGHT.items():
        (maker,) = kbqa.query("shop.db", f'(JOIN rdfs:label "{name}")')
        lines.append(f"{question},(JOIN db:product.maker_id <{maker}>)")
    Path("corrections.csv").write_text("\n".join(lines) + "\n")
    run = kbqa.run("best", data="data", overrides={"model.members": 1}, out="run")
    answers = {a.question: sorted(a.names.get(c, c) for c in a.answer) for a in map(run.ask, ASKED)}
    Path("recorded.json").write_text(json.dumps(answers))
    shutil.rmtree("cache")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["KBQA_CACHE"] = "cache"
        store_everything()
        with tarfile.open(RELEASED / f"{sys.argv[1]}-tables.tar.xz", "w:xz", preset=9) as archive:
            archive.add(".")


if __name__ == "__main__":
    main()

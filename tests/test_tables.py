"""A SQLite file, or a folder of CSV files, as a graph."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import kbqa
from helpers import read, write

SHOP = """
CREATE TABLE Supplier (id INTEGER PRIMARY KEY, name TEXT, zip TEXT);
CREATE TABLE "Product Item" (
    sku TEXT PRIMARY KEY, title TEXT, unitPrice REAL, added TEXT, maker INTEGER {}, photo BLOB);
CREATE TABLE review (supplier_id INTEGER, stars INTEGER);
CREATE VIEW cheap AS SELECT * FROM "Product Item";
INSERT INTO Supplier VALUES (1, 'Alder Works', '06800'), (2, 'Birch Mills', '6800');
INSERT INTO "Product Item" VALUES ('a', 'Lamp', 12.5, '2021-03-01', 1, x'00'),
    ('b', 'Desk', 99, '2020-01-15', 2, NULL), ('c', 'Stool', NULL, '2022-07-09', 2, NULL);
INSERT INTO review VALUES (1, 5), (1, 3), (2, 4);
"""
CSV = {
    "Supplier.csv": "id,name,zip\n1,Alder Works,06800\n2,Birch Mills,6800\n",
    "Product Item.csv": "sku,title,unitPrice,added,supplier\na,Lamp,12.5,2021-03-01,1\n"
    "b,Desk,99,2020-01-15,2\nc,Stool,,2022-07-09,2\n",
    "review.csv": "supplier_id,stars\n1,5\n1,3\n2,4\n",
}
GERMAN = CSV | {
    "Product Item.csv": "\ufeffStock;;;;\r\nsku;title;unitPrice;added;supplier\r\n"
    "a;Lamp;12,5;01.03.2021;1\r\nb;Desk;99,00;15.01.2020;2\r\nc;Stool;n/a;09.07.2022;2\r\n;;;;\r\n"
}


def database(script, name="shop.db"):
    with closing(sqlite3.connect(name)) as connection:
        connection.executescript(script)
    return Path(name)


def folder(files):
    for name, text in files.items():
        write(f"shop/{name}", text)
    return Path("shop")


def names(source, form):
    return kbqa.query(source, f"(JOIN (R rdfs:label) {form})")


@pytest.mark.parametrize("initialised", [False, True])
@pytest.mark.parametrize(
    ("make", "link"),
    [
        (lambda: database(SHOP.format("REFERENCES supplier")), "maker"),
        (lambda: folder(CSV), "supplier"),
        (lambda: folder(GERMAN), "supplier"),
    ],
    ids=["sqlite", "csv", "german"],
)
def test_rows_are_things_and_keys_are_links(make, link, initialised):
    source = make()
    if initialised:
        assert (
            "review.supplier_id -> supplier.id (guessed)"
            in kbqa.init(source, "d", questions=40)["links"]
        )
        source = next(Path("d").glob("kb*"))
        assert any("Birch Mills" in record["question"] for record in read("d/train.json"))
    birch = '(JOIN rdfs:label "Birch Mills")'
    assert names(source, f"(JOIN db:product_item.{link} {birch})") == ["Desk", "Stool"]
    assert names(source, "(ARGMAX db:product_item db:product_item.unitprice)") == ["Desk"]
    assert names(source, "(ARGMIN db:product_item db:product_item.added)") == ["Desk"]
    assert names(source, "(JOIN db:supplier.zip 06800)") == ["Alder Works"]
    assert kbqa.query(source, f"(COUNT (JOIN db:review.supplier_id {birch}))") == ["1"]


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_the_source_is_only_read(mode, cli):
    Path("source").mkdir()
    file = database(f"PRAGMA journal_mode = {mode}; {SHOP.format('')}", "source/shop.sqlite")
    before = (file.read_bytes(), file.stat().st_mtime_ns)
    done = cli("init", file, "--out", "d", "--questions", 10)
    assert done.status == 0 and "photo" in done.err and "cheap" in done.err
    assert list(Path("source").iterdir()) == [file]
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before


def test_the_newest_rows_of_a_database_in_use_are_read():
    file = database(f"PRAGMA journal_mode = WAL; {SHOP.format('')}")
    assert kbqa.query(file, "(COUNT db:review)") == ["3"]
    with closing(sqlite3.connect(file)) as writer:
        writer.executescript("INSERT INTO review VALUES (2, 1)")
        kbqa.init(file, "d", questions=10)
        assert kbqa.query(file, "(COUNT db:review)") == ["4"]
    assert kbqa.query("d/kb.sqlite", "(COUNT db:review)") == ["4"]


def test_schema_yaml_corrects_the_links():
    source = database(SHOP.format(""))
    assert "maker" not in kbqa.init(source, "d", questions=10)["links"]
    text = Path("d/schema.yaml").read_text()
    write("d/schema.yaml", text.replace("review.supplier_id:", "product_item.maker:"))
    assert names("d/kb.sqlite", "(JOIN (R db:product_item.maker) id:product_item_1)") == [
        "Alder Works"
    ]
    assert kbqa.query("d/kb.sqlite", "(JOIN (R db:review.supplier_id) id:review_3)") == ["2"]
    found = kbqa.init(source, "d", questions=60)
    assert found["likely links that kb.links lacks"] == "review.supplier_id -> supplier.id"

    write("d/schema.yaml", text.replace("review.supplier_id:", "review.suplier_id:"))
    with pytest.raises(kbqa.InputError, match=r"Did you mean 'review\.supplier_id'"):
        kbqa.query("d/kb.sqlite", "(COUNT db:review)")


def test_a_key_of_two_columns_and_a_key_that_dangles(cli):
    file = database(
        """CREATE TABLE room (wing, number, name, PRIMARY KEY (wing, number));
        CREATE TABLE desk (name, w, n, FOREIGN KEY (w, n) REFERENCES room);
        INSERT INTO room VALUES ('A', 1, 'Hall'), ('B', 1, 'Loft');
        INSERT INTO desk VALUES ('Oak', 'B', 1), ('Elm', 'C', 9);"""
    )
    done = cli("query", "--kb", file, "(JOIN (R db:desk.w) db:desk)")
    assert done.out.split() == ["C", "urn:kbqa:id/room_2"] and "are not in room" in done.err


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: write("shop.db", "no database"), "shop.db: cannot be read as a SQLite"),
        (lambda: folder({"notes.txt": "x"}), "no .csv or .tsv file"),
        (lambda: folder({"a.csv": "x,y\n1,2\n1,2,3\n"}), "a.csv:3: more cells"),
        (lambda: folder({"a.csv": "x,y\n1,2\n", "b.csv": ""}), "b.csv: the file is empty"),
    ],
)
def test_bad_sources_are_named(make, message):
    with pytest.raises(kbqa.InputError, match=message):
        kbqa.query(make(), "(COUNT db:a)")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Stock,,Money,,\nid,name,price,a,b\n1,Lamp,12.5,,\n2,Total,1099,,\n", ""),
        ("id,name,price\n,,EUR\n1,Lamp,12.5\n2,Total,1099\n", "gives units"),
        ("id,name,price\n1,Lamp,12.5\n2,Total,1099\nTotal,,1111.5\n", "gives totals"),
        ("id;name;price\n1;Lamp;12,5\n2;Total;1\u00a0099,00\n", ""),
        ("id,name,price\n1,Lamp,12\n2,Total,\uff11\uff10\uff19\uff19\n", ""),
        ("id,name,price\n1,Lamp,12.5\n2,Total,1099\n3,Desk,ask us\n", "such as 'ask us'"),
    ],
)
def test_what_a_spreadsheet_adds_is_not_data(text, note, cli):
    done = cli("query", "--kb", folder({"item.csv": text}), "(ARGMAX db:item db:item.price)")
    assert done.out == "urn:kbqa:id/item_2\n" and note in " ".join(done.err.split())

"""A small database of a plant nursery's sales, with SQL to check answers against. Model-written."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

TODAY = "2025-05-20"
_SCHEMA = """
CREATE TABLE gardener (id INTEGER PRIMARY KEY, name TEXT, town TEXT, email TEXT);
CREATE TABLE plant (id INTEGER PRIMARY KEY, name TEXT, family TEXT, height INTEGER);
CREATE TABLE delivery (
    id INTEGER PRIMARY KEY, gardener_id INTEGER REFERENCES gardener,
    plant_id INTEGER REFERENCES plant, delivery_date DATE, status TEXT,
    quantity INTEGER, unit_price REAL
);
"""
_GARDENERS = "Ada Moss|Ben Fern|Cleo Birch|Dev Rowan|Eva Thorn|Finn Reed".split("|")
_TOWNS = ("Ghent", "Lille", "Ghent", "Leiden", "Lille", "Ghent")
_PLANTS = "Aster Dahlia Zinnia Sorrel Fennel Chervil Hazel Medlar".split()
_FAMILIES = ("flower",) * 3 + ("herb",) * 3 + ("shrub",) * 2


def nursery(path):
    chance, first = random.Random(3), date(2023, 1, 1)
    people = zip(_GARDENERS, _TOWNS, strict=True)
    plants = zip(_PLANTS, _FAMILIES, (60, 110, 75, 30, 150, 45, 400, 300), strict=True)
    deliveries = [
        (
            *(chance.randint(1, 6), chance.randint(1, 8), str(first + timedelta(3 * number))),
            chance.choice(("paid", "paid", "pending", "cancelled")),
            *(chance.randint(1, 40), chance.randint(4, 60) / 2),
        )
        for number in range(290)
    ]
    with closing(sqlite3.connect(path)) as client, client:
        client.executescript(_SCHEMA)
        rows = [(name, town, f"{name.split()[0].lower()}@example.org") for name, town in people]
        client.executemany("INSERT INTO gardener VALUES (NULL, ?, ?, ?)", rows)
        client.executemany("INSERT INTO plant VALUES (NULL, ?, ?, ?)", plants)
        client.executemany("INSERT INTO delivery VALUES (NULL, ?, ?, ?, ?, ?, ?)", deliveries)
    return path


def _plain(cell):
    try:
        return round(float(cell), 3)
    except ValueError:
        return cell


def rows_of_sql(path, sql):
    """`ALL` stands for the three tables, joined."""
    joined = "delivery JOIN gardener g ON g.id = gardener_id JOIN plant p ON p.id = plant_id"
    with closing(sqlite3.connect(path)) as client:
        return {frozenset(map(_plain, row)) for row in client.execute(sql.replace("ALL", joined))}


def rows_of(answer):
    assert not answer.declined, answer.reason
    rows = answer.rows or [[cell] for cell in answer.answer]
    return {frozenset(_plain(answer.names.get(cell, cell)) for cell in row) for row in rows}

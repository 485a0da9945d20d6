"""Four small tables, as SQL and as the same facts in Turtle.

Their random rows have NULLs, ties, twins, mixed case, zeros, cents, month ends, leap days, weeks
that belong to another year, and bosses in a cycle.
"""

import itertools
import json
import math
import random
import re

from kbqa import forms

TABLES = """
CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT, city TEXT, budget INTEGER, founded DATE);
CREATE TABLE "Room" (wing TEXT, number INTEGER, seats INTEGER, PRIMARY KEY (wing, number));
CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, team_id INTEGER REFERENCES team (id),
    boss_id INTEGER, wing TEXT, room INTEGER, age INTEGER, pay DOUBLE PRECISION, "group" TEXT,
    seen TIMESTAMP, born DATE, FOREIGN KEY (wing, room) REFERENCES "Room" (wing, number));
CREATE TABLE sale (person_id INTEGER REFERENCES person (id), item TEXT, amount DOUBLE PRECISION,
    day DATE, due DATE, price DECIMAL(15, 2), quantity INTEGER);
"""
LINKS = {
    "person.team_id": "team.id",
    "person.boss_id": "person.id",
    "person.wing+room": "room.wing+number",
    "sale.person_id": "person.id",
}
OPTIONS = {"links": LINKS, "name_columns": ["team.name", "person.name"]}
"""Those of `kb` for the tables."""
WORDS = ["ash", "Birch", "CEDAR", "elm", "50% off", "o'ak", "Élan"]
CELLS = {
    "text": WORDS,
    "whole": [0, 1, 2, 3, 10],
    "number": [0.1, 0.2, 0.3, 2.5, -1.75, 0.0],
    "money": [19.99, 59.97, 0.1, 0.05, 1000.1, 1000.0],
    "day": "1999-01-01 1999-01-31 1999-06-30 2000-02-29 2001-02-28 2001-12-31".split(),
    "moment": ["1999-01-01 00:00:00", "1999-06-30 23:59:59", "2000-02-29 04:05:06"],
}
COLUMNS = {
    "team": {"city": "text", "budget": "whole", "founded": "day"},
    "room": {"seats": "whole"},
    "person": {"age": "whole", "pay": "number", "group": "text", "seen": "moment", "born": "day"},
    "sale": {
        "item": "text",
        "amount": "number",
        "day": "day",
        "due": "day",
        "price": "money",
        "quantity": "whole",
    },
}
KEYS = {"team": ["1", "2", "9"], "room": ["A,1", "B,1"], "person": ["1", "2", "3"], "sale": []}
PREFIXES = "@prefix db: <urn:kbqa:schema#> . @prefix id: <urn:kbqa:id/> .\n"
XSD = {
    "whole": "integer",
    "number": "double",
    "money": "decimal",
    "day": "date",
    "moment": "dateTime",
}


def random_rows(seed):
    """For each table, its rows. The last person's boss is nobody, and two are each other's."""
    chance = random.Random(seed)

    def cells(table, is_first):
        """The first row shows what each column holds, so its numbers are no flags."""
        kinds = COLUMNS[table].values()
        listed = (CELLS[k] + [None] if not is_first else CELLS[k][2:5] for k in kinds)
        return [chance.choice(each) for each in listed]

    rooms = [(wing, number, *cells("room", True)) for wing in "AB" for number in (1, 2)]
    people = [
        (
            n,
            chance.choice(WORDS),
            chance.choice([1, 1, 2, 3, None]),
            {2: 4, 4: 2, 9: 99}.get(n) or chance.choice([1, 2, 3, 5, None]),
            *chance.choice([*(room[:2] for room in rooms[:3]), (None, None)]),
            *cells("person", n == 1),
        )
        for n in range(1, 10)
    ]
    sales = [(chance.choice([1, 1, 2, 3, 4, None]), *cells("sale", not n)) for n in range(12)]
    teams = [(n, WORDS[n], *cells("team", n == 1)) for n in range(1, 5)]
    return {"team": teams, "room": rooms, "person": people, "sale": [*sales, *sales[:2]]}


def script(rows):
    def cell(value):
        quoted = "'" + str(value).replace("'", "''") + "'"
        return "NULL" if value is None else quoted if isinstance(value, str) else repr(value)

    return TABLES + "".join(
        f'INSERT INTO "{table.replace("room", "Room")}" VALUES ({", ".join(map(cell, row))});\n'
        for table, listed in rows.items()
        for row in listed
    )


def _written(cell):
    return str(cell).removesuffix(".0")


def turtle(rows, sale_ids=None):
    """The same facts, stated without the backend's help but for the ids of rows with no key."""
    people, lines = {row[0] for row in rows["person"]}, []
    ids = {"sale": iter(sale_ids or (f"urn:kbqa:id/sale={n}" for n in itertools.count(1)))}
    for table, listed in rows.items():
        for row in listed:
            key = ",".join(map(str, row[: 2 if table == "room" else 1]))
            own = f"<{next(ids[table]) if table in ids else f'urn:kbqa:id/{table}={key}'}>"
            facts = {"a": f"db:{table}"}
            for (name, kind), cell in zip(
                COLUMNS[table].items(), row[-len(COLUMNS[table]) :], strict=True
            ):
                text = json.dumps(_written(cell).replace(" ", "T" if kind == "moment" else " "))
                typed = text + f"^^<http://www.w3.org/2001/XMLSchema#{XSD.get(kind, 'string')}>"
                facts[f"db:{table}.{name}"] = cell is not None and typed
            if table in ("team", "person"):
                facts["<http://www.w3.org/2000/01/rdf-schema#label>"] = json.dumps(row[1])
            if table == "person":
                facts["db:person.team_id"] = row[2] and f"<urn:kbqa:id/team={row[2]}>"
                boss = f"<urn:kbqa:id/person={row[3]}>" if row[3] in people else row[3]
                facts["db:person.boss_id"] = boss
                facts["db:person.wing"] = row[4] and f"<urn:kbqa:id/room={row[4]},{row[5]}>"
            if table == "sale":
                facts["db:sale.person_id"] = row[0] and f"<urn:kbqa:id/person={row[0]}>"
            lines += (f"{own} {relation} {end} ." for relation, end in facts.items() if end)
    return PREFIXES + "\n".join(lines)


def sale_ids(kb, sales):
    """Those that a database gives them, in their order."""
    columns = " ".join(f"db:sale.{name}" for name in COLUMNS["sale"])
    table = f"(TABLE db:sale IT (JOIN db:sale.person_id db:person.id) {columns})"
    by_cells = {}
    for own, *cells in kb.rows(kb.resolve(forms.parse(table))):
        by_cells.setdefault(tuple(cells), []).append(own)
    spelt = (tuple(None if cell is None else _written(cell) for cell in row) for row in sales)
    return [by_cells[cells].pop(0) for cells in spelt]


def result(kb, form):
    """Its rows, with times as a database spells them."""
    rows = kb.glimpse(form, 10**6).rows
    return [tuple(cell and re.sub(r"(?<=\d)T(?=\d\d:)", " ", cell) for cell in row) for row in rows]


def agree(found, expected):
    """Whether they are the same rows, but for the last digits of fractions that do not end."""

    def same(own, other):
        if own == other or not (own and other):
            return own == other
        is_endless = all(re.fullmatch(r"-?[\d.]{11,}(e-\d+)?", cell) for cell in (own, other))
        return is_endless and math.isclose(float(own), float(other), rel_tol=1e-11, abs_tol=1e-11)

    cells = [[cell for row in rows for cell in row] for rows in (found, expected)]
    return len(cells[0]) == len(cells[1]) and all(map(same, *cells))

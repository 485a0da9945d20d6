"""Random rows with NULLs, ties, twins and mixed case, and random forms that are well typed."""

import random
from typing import NamedTuple

TABLES = """
CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT, city TEXT, budget INTEGER, founded DATE);
CREATE TABLE "Room" (wing TEXT, number INTEGER, seats INTEGER, PRIMARY KEY (wing, number));
CREATE TABLE person (id INTEGER PRIMARY KEY, name TEXT, team_id INTEGER REFERENCES team (id),
    boss_id INTEGER, wing TEXT, room INTEGER, age INTEGER, pay DOUBLE PRECISION, "group" TEXT,
    seen TIMESTAMP, FOREIGN KEY (wing, room) REFERENCES "Room" (wing, number));
CREATE TABLE sale (person_id INTEGER REFERENCES person (id), item TEXT, amount DOUBLE PRECISION,
    day DATE);
"""
LINKS = {
    "person.team_id": "team.id",
    "person.boss_id": "person.id",
    "person.wing+room": "room.wing+number",
    "sale.person_id": "person.id",
}
WORDS = ["ash", "Birch", "CEDAR", "elm", "50%", "o'ak", "Élan"]
CELLS = {
    "text": WORDS,
    "whole": [1, 2, 3, 10],
    "number": [0.1, 0.2, 0.3, 2.5, -1.75],
    "day": ["1999-01-01", "1999-06-30", "2001-02-03"],
    "moment": ["1999-01-01 00:00:00", "1999-06-30 23:59:59", "2001-02-03 04:05:06"],
}
COLUMNS = {
    "team": {"city": "text", "budget": "whole", "founded": "day"},
    "room": {"seats": "whole"},
    "person": {"age": "whole", "pay": "number", "group": "text", "seen": "moment"},
    "sale": {"item": "text", "amount": "number", "day": "day"},
}
KEYS = {"team": ["1", "2", "9"], "room": ["A,1", "B,1"], "person": ["1", "2", "3"], "sale": []}


def random_rows(seed):
    """For each table, its rows. The last person's boss is nobody."""
    chance = random.Random(seed)

    def cells(table, is_first):
        listed = (CELLS[kind] + [None] * (not is_first) for kind in COLUMNS[table].values())
        return [chance.choice(each) for each in listed]

    rooms = [(wing, number, *cells("room", True)) for wing in "AB" for number in (1, 2)]
    people = [
        (
            n,
            chance.choice(WORDS),
            chance.choice([1, 1, 2, 3, None]),
            99 if n == 9 else chance.choice([1, 2, 3, None]),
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


class Step(NamedTuple):
    start: str
    end: str
    text: str


def _steps():
    for source, target in LINKS.items():
        table, name, other = (
            source.partition(".")[0],
            source.partition("+")[0],
            target.split(".")[0],
        )
        yield Step(table, other, f"db:{name}")
        yield Step(other, table, f"(R db:{name})")
    for table, columns in COLUMNS.items():
        yield from (Step(table, kind, f"db:{table}.{name}") for name, kind in columns.items())
    yield from (Step(table, "text", "rdfs:label") for table in ("team", "person"))


STEPS = list(_steps())
NUMBERS, ORDERED = ("whole", "number"), ("whole", "number", "day", "moment")


def _flipped(text):
    return text[3:-1] if text.startswith("(R") else f"(R {text})"


class Forms:
    """`it` is the table or the kind of value that IT stands for, inside a measure."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice

    def path(self, start, ends):
        """With the kind that it leads to."""
        direct = [step for step in STEPS if step.start == start and step.end in ends]
        if direct and self.chance.random() < 0.6:
            return (step := self.pick(direct)).text, step.end
        first = self.pick([step for step in STEPS if step.start == start and step.end in COLUMNS])
        rest, end = self.path(first.end, ends)
        return f"(JOIN {first.text} {rest})", end

    def value(self, kind):
        cell = self.pick(CELLS[kind])
        return f'"{cell}"' if kind == "text" else str(cell).replace(" ", "T")

    def values(self, kind, size, it):
        if it == kind and self.chance.random() < 0.6:
            return "IT"
        step = self.pick([step for step in STEPS if step.end == kind])
        found = f"(JOIN (R {step.text}) {self.things(step.start, size - 1, it)})"
        if size < 1 or self.chance.random() < 0.7:
            return found
        return f"({self.pick(('AND', 'OR', 'MINUS'))} {found} {self.values(kind, size - 1, it)})"

    def scalar(self, size, it):
        """With its kind. Inside a measure, it has an IT."""
        table = self.pick(list(COLUMNS))
        members = self.things(table, size - 1, it)
        if it:
            step = self.pick([step for step in STEPS if step.end == it])
            table, members = step.start, f"(JOIN {step.text} IT)"
            if self.chance.random() < 0.4:
                step = self.pick([step for step in STEPS if step.end == table])
                table, members = step.start, f"(JOIN {step.text} {members})"
            if self.chance.random() < 0.5:
                operator = self.pick(("AND", "AND", "MINUS", "OR"))
                members = f"({operator} {members} {self.things(table, size - 1, it)})"
        function = self.pick(("COUNT", "COUNT", "values", "SUM", "AVG", "MIN", "MAX"))
        if function in ("COUNT", "values"):
            step = self.pick([step for step in STEPS if step.start == table])
            counted = members if function == "COUNT" else f"(JOIN {_flipped(step.text)} {members})"
            return f"(COUNT {counted})", "whole"
        path, kind = self.path(table, NUMBERS if function in ("SUM", "AVG") else CELLS)
        return f"({function} {members} {path})", "number" if function == "AVG" else kind

    def measure(self, of, size, kinds):
        for _ in range(20):
            if of in CELLS and self.chance.random() < 0.3:
                found = "IT", of
            elif of in CELLS or self.chance.random() < 0.5:
                found = self.scalar(size, of)
            else:
                found = self.path(of, kinds)
            if found[1] in kinds:
                return found
        return f"(COUNT (JOIN {next(s.text for s in STEPS if s.end == of)} IT))", "whole"

    def bound(self, kind, size, it):
        if self.chance.random() < 0.6:
            return self.value(kind)
        if kind in NUMBERS and (scalar := self.scalar(size, None))[1] in NUMBERS:
            return scalar[0]
        return self.values(kind, size, it)

    def ranked(self, members, of, size, it):
        direction, choice = self.pick(("ASC", "DESC")), self.chance.random()
        if choice < 0.3:
            operator = self.pick(("ARGMAX", "ARGMIN"))
            return f"({operator} {members} {self.measure(of, size, ORDERED)[0]})"
        measure, kind = self.measure(of, size, CELLS)
        if choice < 0.6:
            test = self.pick(("eq", "lt", "le", "gt", "ge")) if kind != "text" else "eq"
            return f"(HAVING {members} ({test} {measure} {self.bound(kind, size, it)}))"
        ordered = f"({direction} {members} {measure})"
        return ordered if choice < 0.75 else f"(FIRST {self.pick((1, 2, 3))} {ordered})"

    def tested(self, table, size, it):
        path, kind = self.path(table, CELLS)
        choice = self.chance.random()
        if choice < 0.3:
            found = f"(JOIN {path} {self.bound(kind, size, it)})"
        elif kind == "text":
            text = self.pick(("A", "e", "%", "'", "é", "_", "ir"))
            found = f'({self.pick(("CONTAINS", "STARTS", "ENDS"))} {path} "{text}")'
        elif kind in NUMBERS or choice < 0.6:
            found = f"({self.pick(('lt', 'le', 'gt', 'ge'))} {path} {self.bound(kind, size, it)})"
        else:
            period = self.pick(("1999", "1999-06", "1999-01-01", "1999-06-30"))
            found = f"({self.pick(('WITHIN', 'BEFORE', 'AFTER'))} {path} {period})"
        return f"(AND db:{table} {found})" if "rdfs:label" in path else found

    def things(self, table, size, it=None):
        choice = self.chance.random()
        if size < 0 or choice < 0.15:
            named = [f"id:{table}={key}" for key in KEYS[table][:2]]
            return self.pick([*[f"db:{table}"] * 4, *named, *["IT"] * 3 * (it == table)])
        if choice < 0.4:
            return self.tested(table, size - 1, it)
        if choice < 0.6:
            step = self.pick([s for s in STEPS if s.start == table and s.end in COLUMNS])
            return f"(JOIN {step.text} {self.things(step.end, size - 1, it)})"
        first = self.things(table, size - 1, it)
        if choice < 0.8:
            return (
                f"({self.pick(('AND', 'OR', 'MINUS'))} {first} {self.things(table, size - 1, it)})"
            )
        return self.ranked(first, table, size - 1, it)

    def form(self):
        of, size = self.pick([*COLUMNS, *COLUMNS, *CELLS]), self.pick((1, 1, 2))
        members = self.things(of, size) if of in COLUMNS else self.values(of, size, None)
        if self.chance.random() < 0.3:
            members = self.ranked(members, of, 0, None)
        choice = self.chance.random()
        if choice < 0.35:
            columns = (self.measure(of, 0, [*CELLS, *COLUMNS])[0] for _ in range(self.pick((1, 2))))
            return f"(TABLE {members} IT {' '.join(columns)})"
        if choice < 0.5:
            return self.scalar(size + 1, None)[0]
        if choice < 0.55:
            return f"(ROW {self.scalar(size, None)[0]} {self.scalar(size, None)[0]})"
        return f"(ASK {members})" if choice < 0.6 else members

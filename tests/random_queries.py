"""A small shop with gaps in its data, and seeded SQL queries about it."""

import random

SCHEMA = """
CREATE TABLE region (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, born DATE,
    region_id INTEGER REFERENCES region (id));
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price DOUBLE PRECISION);
CREATE TABLE staff (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, boss_id INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer (id),
    placed DATE, shipped DATE, status TEXT);
CREATE TABLE line (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (id),
    product_id INTEGER REFERENCES product (id), quantity INTEGER, discount DOUBLE PRECISION);
CREATE TABLE review (id INTEGER PRIMARY KEY, product_id INTEGER REFERENCES product (id),
    stars INTEGER);
"""
CUSTOMERS = "Ann Bob Cyd Dee Eve Fay Gus Hal".split()
PRODUCTS = "Kettle Lamp Mug Pan Rug Vase".split()
TEXTS = {
    "region.name": ["North", "South", "West"],
    "customer.name": CUSTOMERS,
    "customer.city": ["Oslo", "Rome", "Bern"],
    "product.name": PRODUCTS,
    "product.category": ["home", "kitchen"],
    "orders.status": ["open", "paid", "void"],
}
NUMBERS = {
    "product.price": [2.5, 4, 10, 12.5],
    "line.quantity": [1, 2, 3, 5],
    "line.discount": [0, 0.25, 0.5],
    "review.stars": [1, 3, 4, 5],
}
DAYS = ["2023-01-31", "2023-06-15", "2023-12-31", "2024-01-01", "2024-02-29", "2024-03-10"]
DATES = ["customer.born", "orders.placed", "orders.shipped"]
LINKS = [
    ("customer.region_id", "region.id"),
    ("orders.customer_id", "customer.id"),
    ("line.order_id", "orders.id"),
    ("line.product_id", "product.id"),
    ("review.product_id", "product.id"),
]


def shop(seed=0):
    """The script that makes it."""
    chance = random.Random(seed)

    def gappy(values):
        return None if chance.random() < 0.15 else chance.choice(values)

    def columns(count, *kinds):
        return [(number + 1, *map(gappy, kinds)) for number in range(count)]

    def named(names, *kinds):
        return [(key, names[key - 1], *rest) for key, *rest in columns(len(names), *kinds)]

    sold = (gappy(NUMBERS[f"line.{name}"]) for _ in range(40) for name in ("quantity", "discount"))
    tables = {
        "region": named(TEXTS["region.name"]),
        "customer": named(CUSTOMERS, TEXTS["customer.city"], DAYS, [1, 2]),
        "product": named(PRODUCTS, TEXTS["product.category"], NUMBERS["product.price"]),
        "staff": [(1, "Ida", "Ross", None), (2, "Jo", "Ross", 1), (3, "Jo", "Webb", 1)],
        "orders": columns(16, range(1, 7), DAYS, DAYS, TEXTS["orders.status"]),
        "line": [
            (key, chance.randint(1, 14), chance.randint(1, 5), next(sold), next(sold))
            for key in range(1, 41)
        ],
        "review": columns(12, range(2, 7), NUMBERS["review.stars"]),
    }
    inserts = (f"INSERT INTO {name} VALUES {str(rows)[1:-1]};" for name, rows in tables.items())
    return SCHEMA + "\n".join(inserts).replace("None", "NULL")


def table_of(column):
    return column.partition(".")[0]


class Queries:
    """Each comes with one that has the rows which a form should give, as its LIMIT keeps ties."""

    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._pick = self._chance.choice

    def _one(self, *makers):
        return self._pick(makers)()

    def _of(self, columns, tables):
        own = [column for column in columns if table_of(column) in tables]
        return self._pick(own or [f"{self._pick(tables)}.id"])

    def _tables(self):
        tables = [self._pick(["customer", "orders", "line", "product", "review"])]
        clause = tables[0]
        for _ in range(self._pick([0, 1, 1, 2, 2, 3])):
            link = self._pick([e for e in LINKS if sum(table_of(c) in tables for c in e) == 1])
            tables.append(next(table_of(end) for end in link if table_of(end) not in tables))
            kind = self._pick(["", "", "", "LEFT "])
            clause += f" {kind}JOIN {tables[-1]} ON {' = '.join(self._chance.sample(link, 2))}"
        return tables, clause

    def _number(self, tables):
        first, second = (self._of(NUMBERS, tables) for _ in range(2))
        return self._one(
            *[lambda: first] * 4,
            lambda: f"({first} {self._pick('+-*')} {second})",
            lambda: f"({first} * 1.0 / NULLIF({second}, 0))",
            lambda: f"COALESCE({first}, 1)",
            lambda: f"CASE WHEN {self._test(tables)} THEN {first} ELSE {self._pick('02')} END",
        )

    def _column(self, tables):
        return self._of([*TEXTS, *TEXTS, *NUMBERS, *(key for key, _ in LINKS)], tables)

    def _subquery(self, tables):
        inner = [(a, b) for link in LINKS for a, b in (link, link[::-1]) if table_of(a) in tables]
        inner = [(own, other) for own, other in inner if table_of(other) not in tables]
        if not inner:
            return self._test(tables)
        own, other = self._pick(inner)
        table = table_of(other)
        test, number = self._test([table]), self._of(NUMBERS, [table])
        rows, no = f"FROM {table} WHERE {test}", self._pick(["", "NOT "])
        return self._pick(
            [
                f"{own} {no}IN (SELECT {other} {rows} AND {other} > 0 UNION SELECT 1)",
                f"{own} IN (SELECT {other} {rows})",
                f"{own} IN (SELECT {other} {rows} GROUP BY {other} HAVING COUNT(*) > 1)",
                f"{no}EXISTS (SELECT 1 {rows} AND {other} = {own})",
                f"{no}EXISTS (SELECT 1 {rows} AND {other} = {own} AND {number} >= {own})",
                f"(SELECT COUNT(*) {rows} AND {other} = {own}) {self._pick('<>=')} 1",
                f"{self._of(NUMBERS, tables)} > (SELECT AVG({number}) {rows})",
            ]
        )

    def _test(self, tables):
        column, sign = self._column(tables), self._pick(["=", "<>", "<", "<=", ">", ">="])
        text, date, number = (self._of(kind, tables) for kind in (TEXTS, DATES, NUMBERS))
        no, some = self._pick(["", "NOT "]), self._pick(NUMBERS.get(number, [1, 2, 3]))
        tests = [
            f"{column} IS {no}NULL",
            f"{number} {sign} {some}",
            f"{number} {no}BETWEEN 1 AND {some}",
            f"{number} {sign} {self._of(NUMBERS, tables)} - 1",
            f"{number} = (SELECT MAX({number}) FROM {table_of(number)})",
        ]
        if text in TEXTS:
            first, second = self._chance.sample(TEXTS[text], 2)
            tests += [f"{text} = '{first}'", f"{text} <> '{first}'"]
            tests += [f"{text} {no}IN ('{first}', '{second}')", f"{text} {no}LIKE '%{first[-2:]}'"]
        if date in DATES:
            tests += [
                f"{date} {sign} '{self._pick(DAYS)}'",
                f"{date} {sign} {self._of(DATES, tables)}",
            ]
        return self._pick(tests)

    def _condition(self, tables, depth=2):
        def part():
            return self._condition(tables, depth - 1)

        if not depth or self._chance.random() < 0.5:
            return self._test(tables)
        return self._one(
            lambda: f"({part()} AND {part()})",
            lambda: f"({part()} OR {part()})",
            lambda: f"NOT ({self._test(tables)} {self._pick(['AND', 'OR'])} {self._test(tables)})",
            lambda: self._subquery(tables),
        )

    def _total(self, tables):
        return self._one(
            lambda: "COUNT(*)",
            lambda: f"COUNT({self._pick(['', 'DISTINCT '])}{self._column(tables)})",
            lambda: f"{self._pick(['SUM', 'AVG', 'MIN', 'MAX'])}({self._number(tables)})",
            lambda: f"COUNT(CASE WHEN {self._test(tables)} THEN 1 END)",
            lambda: f"SUM({self._number(tables)}) * 100.0 / NULLIF(COUNT(*), 0)",
        )

    def _ranked(self, shown, rows, measure):
        direction, count = self._pick(["ASC", "DESC"]), self._pick([1, 1, 3])
        names = ", ".join(f"c{number}" for number in range(len(shown)))
        named = ", ".join(f"{column} AS c{number}" for number, column in enumerate(shown))
        place = (
            f"RANK() OVER (ORDER BY ROUND(CAST({measure} AS NUMERIC), 3) {direction} NULLS LAST)"
        )
        return (
            f"SELECT {', '.join(shown)} {rows} ORDER BY {measure} {direction} LIMIT {count}",
            f"SELECT {names} FROM (SELECT {named}, "
            f"{measure} AS m, {place} AS place {rows}) t WHERE place <= {count} AND m IS NOT NULL",
        )

    def query(self):
        tables, clause = self._tables()
        rows = f"FROM {clause}" + self._pick(["", f" WHERE {self._condition(tables)}"] * 2)
        shown = list(dict.fromkeys(self._column(tables) for _ in range(self._pick([1, 1, 2]))))
        keys, total = ", ".join(shown), self._total(tables)
        groups, sign = f"{rows} GROUP BY {keys}", self._pick(["<", ">", ">=", "<>"])
        counted = f"(SELECT {shown[0]} AS k, {total} AS n {groups}) t"
        found = self._pick(
            [
                f"SELECT {self._pick(['', 'DISTINCT '])}{keys} {rows}",
                f"SELECT {keys}, {self._number(tables)} {rows}",
                f"SELECT {total} {rows}",
                f"SELECT {total}, {self._total(tables)} {rows}",
                f"SELECT {keys}, {total} {groups}",
                f"SELECT {keys} {groups} HAVING {total} {sign} 2",
                f"SELECT {self._pick(['AVG(n)', 'COUNT(*)'])} FROM {counted} WHERE n > 1",
                f"SELECT k FROM {counted} WHERE n {sign} 2",
                self._ranked(shown, rows, self._number(tables)),
                self._ranked([*shown, total][: self._pick([1, 3])], groups, total),
            ]
        )
        return found if isinstance(found, tuple) else (found, found)

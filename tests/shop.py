"""A small database of customers and orders, for saved corrections."""

from databases import Database

SCRIPT = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE clerk (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT);
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, price REAL, launched INTEGER);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer,
    clerk_id INTEGER REFERENCES clerk, placed DATE, status TEXT, total REAL
);
INSERT INTO customer VALUES
    (1, 'Alder Foods', 'France'), (2, 'Birch Trading', 'Spain'), (3, 'Café Müller', 'Germany'),
    (4, 'Twin Oaks', 'France'), (5, 'Twin Oaks', 'Spain'), (6, 'Thank You', 'Spain'),
    (7, 'Idle Imports', 'Norway'), (8, 'Spain Direct', 'Norway');
INSERT INTO clerk VALUES (1, 'Ann', 'Lee'), (2, 'Bob', 'Ray'), (3, 'Bob', 'King');
INSERT INTO product VALUES
    (1, 'Kettle', 20, 2019), (2, 'Toaster', 35.5, 2020), (3, 'Blender', 80, 2020),
    (4, 'Mixer', 120, 2021);
INSERT INTO orders VALUES
    (501, 1, 1, '2022-03-01', 'open', 100), (502, 1, 1, '2023-01-01', 'open', 250),
    (503, 1, 2, '2023-06-15', 'paid', 75), (504, 2, 2, '2023-12-31', 'open', 40),
    (505, 2, 3, '2024-02-29', 'paid', 900), (506, 3, 3, '2024-03-03', 'open', 12.5),
    (507, 4, 3, '2024-03-04', 'open', 5), (508, 5, 1, '2024-12-31', 'open', 6),
    (509, 6, 1, '2022-07-07', 'open', 7), (510, 8, 2, '2022-08-08', 'open', 8);
"""
OWED = "What is outstanding from Alder Foods?"


def owed(customer="id:customer=1", status="open"):
    orders = f'(AND (JOIN db:orders.customer_id {customer}) (JOIN db:orders.status "{status}"))'
    return f"(SUM {orders} db:orders.total)"


def shop(path):
    database = Database("sqlite", str(path))
    database.run(SCRIPT)
    return database

-- Labels as databases have them, with missing values, namesakes, a junction table and roles.
CREATE TABLE colour (id INTEGER PRIMARY KEY, colour TEXT);
CREATE TABLE state (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE economy (state_id INTEGER PRIMARY KEY REFERENCES state (id), gdp REAL, inflation REAL);
CREATE TABLE lake (id INTEGER PRIMARY KEY, name TEXT, in_state INTEGER REFERENCES state (id));
CREATE TABLE superhero (id INTEGER PRIMARY KEY, name TEXT, is_active INTEGER, has_cape INTEGER,
    eye_colour_id INTEGER REFERENCES colour (id), hair_colour_id INTEGER REFERENCES colour (id),
    reports_to INTEGER REFERENCES superhero (id), weight REAL);
CREATE TABLE power (id INTEGER PRIMARY KEY, name TEXT, level INTEGER);
CREATE TABLE hero_power (hero_id INTEGER REFERENCES superhero (id),
    power_id INTEGER REFERENCES power (id));
CREATE TABLE plot (book_title TEXT PRIMARY KEY, setting TEXT);
CREATE TABLE edition (name TEXT REFERENCES plot (book_title), printer TEXT);
CREATE TABLE reading (book TEXT REFERENCES plot (book_title), voice TEXT);
CREATE TABLE customer (customer_id INTEGER PRIMARY KEY, customer_name TEXT, city TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer (customer_id),
    order_date DATE, due_date DATE, region TEXT, status TEXT, total REAL);
CREATE TABLE orderlines (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (id),
    product TEXT, price REAL, qty INTEGER);

INSERT INTO colour VALUES (1, 'Blue'), (2, 'Red'), (3, 'Blue'), (4, 'Grey');
INSERT INTO state VALUES (1, 'Utah'), (2, 'Ohio'), (3, 'Iowa'), (4, 'Maine');
INSERT INTO economy VALUES (1, 200, 3), (2, 600, NULL), (3, NULL, 1);
INSERT INTO lake VALUES (1, 'Bear', 1), (2, 'Powell', 1), (3, 'Erie', 2);
INSERT INTO superhero VALUES (1, 'Vex', 1, 0, 1, 2, NULL, 70), (2, 'Zip', 0, 1, 1, 1, 1, 55),
    (3, 'Moth', 1, 1, 2, NULL, 2, NULL), (4, 'Gale', NULL, 0, NULL, 3, 1, 90);
INSERT INTO power VALUES (1, 'Flight', 3), (2, 'Speed', 1), (3, 'Frost', 2), (4, 'Luck', 5);
INSERT INTO hero_power VALUES (1, 1), (1, 2), (1, 3), (2, 1), (3, 3), (3, 2);
INSERT INTO plot VALUES ('Red Sun', 'Oslo'), ('Blue Moon', 'Oslo'), ('Green Sea', 'Rome');
INSERT INTO edition VALUES ('Red Sun', 'Fox'), ('Red Sun', 'Owl'), ('Blue Moon', 'Fox');
INSERT INTO reading VALUES ('Red Sun', 'low'), ('Red Sun', 'high'), ('Green Sea', 'low');
INSERT INTO customer VALUES (1, 'Ann Lee', 'Oslo'), (2, 'Bob Ray', 'Lima'), (3, 'Ann Lee', 'Lima'),
    (4, 'Cy Poe', NULL), (5, 'Di Fox', 'Rome');
INSERT INTO orders VALUES (1, 1, '2025-01-09', '2025-01-05', 'North', 'S', 40),
    (2, 1, '2025-02-01', '2025-02-05', 'South', 'R', 10), (3, 2, '2024-03-09', NULL, 'North', 'S', 50),
    (4, 3, '2025-01-20', '2025-04-01', 'North', 'R', 5), (5, NULL, '2026-05-02', '2026-05-01', 'West', 'S', 25),
    (6, 4, '2025-07-04', '2025-07-09', 'South', NULL, NULL), (7, 1, '2024-03-01', '2024-03-02', 'North', 'S', 7);
INSERT INTO orderlines VALUES (1, 1, 'Teapot', 10, 2), (2, 1, 'Kettle', 20, 1), (3, 2, 'Teapot', 10, 1),
    (4, 3, 'Kettle', 25, 2), (5, 4, 'Urn', 5, 1), (6, 5, 'Teapot', 12.5, 2), (7, NULL, 'Urn', 4, 3);

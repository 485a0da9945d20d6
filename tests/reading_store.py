"""A small database with terms, and forms on it that differ only a little."""

import itertools
import sqlite3
from contextlib import closing

import yaml

from helpers import CASES
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.surveying.opening import open_kb

TERMS = {
    "revenue": {"of": "db:orderlines", "is": "price * qty"},
    "basket size": {"of": "db:orderlines", "is": "SUM(qty) / COUNT(DISTINCT order_id)"},
    "late order": {"of": "db:orders", "where": "order_date > due_date"},
}


def open_store(folder):
    database, file = folder / "store.db", folder / "schema.yaml"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript((CASES / "store.sql").read_text())
    found = open_kb(database, Registry())
    schema = found.survey().model_dump(mode="json", exclude_defaults=True) | {"terms": TERMS}
    relations = {found.shortened(name): entry for name, entry in schema["relations"].items()}
    relations["db:orders.status"]["values"] = {"R": "returned", "S": ["shipped", "sent"]}
    relations["db:superhero.weight"]["units"] = ["kg"]
    file.write_text(yaml.safe_dump(schema, sort_keys=False))
    return open_kb(database, Registry(), file, overriding({"kb.today": "2026-06-15"}))


# For each way of linking: the owners, the things that they have, and the path from those back.
# Then conditions on each side, and a number of the things.
_OWNING = [
    (
        ("db:customer", "db:orders", "db:orders.customer_id"),
        ('(JOIN db:customer.city "Lima")', '(JOIN db:orders.region "North")', "db:orders.total"),
    ),
    (
        ("db:customer", "db:orderlines", "(JOIN db:orderlines.order_id db:orders.customer_id)"),
        ('(JOIN db:customer.city "Lima")', "(gt db:orderlines.qty 1)", "db:orderlines.price"),
    ),
    (
        ("db:customer", "db:orderlines", "(JOIN db:orderlines.order_id db:orders.customer_id)"),
        (
            '(JOIN db:customer.customer_name "Ann Lee")',
            '(JOIN db:orderlines.order_id (JOIN db:orders.region "North"))',
            "term:revenue",
        ),
    ),
    (
        ("db:superhero", "db:power", "(JOIN (R db:hero_power.power_id) db:hero_power.hero_id)"),
        ("(JOIN db:superhero.is_active 1)", "(gt db:power.level 1)", "db:power.level"),
    ),
    (
        ("db:superhero", "db:hero_power", "db:hero_power.hero_id"),
        (
            "(JOIN db:superhero.is_active 1)",
            "(JOIN db:hero_power.power_id (gt db:power.level 1))",
            "(JOIN db:hero_power.power_id db:power.level)",
        ),
    ),
    (
        ("db:power", "db:hero_power", "db:hero_power.power_id"),
        (
            "(AND db:power id:power=1)",
            "(JOIN db:hero_power.hero_id id:superhero=3)",
            "(JOIN db:hero_power.hero_id db:superhero.weight)",
        ),
    ),
    *(
        (
            ("db:colour", "db:superhero", f"db:superhero.{part}_colour_id"),
            (
                '(JOIN db:colour.colour "Blue")',
                "(gt db:superhero.weight 60)",
                "db:superhero.weight",
            ),
        )
        for part in ("eye", "hair")
    ),
    *(
        (
            (f"(JOIN (R db:orders.{key}) db:orders)", "db:orders", f"db:orders.{key}"),
            (
                f"(JOIN (R db:orders.{key}) (lt db:orders.total 20))",
                "(gt db:orders.total 9)",
                "db:orders.total",
            ),
        )
        for key in ("region", "status")
    ),
]


def _measured(members, measure):
    yield from (f"({operator} {members} {measure})" for operator in ("ARGMAX", "ARGMIN"))
    yield f"(FIRST 3 (DESC {members} {measure}))"
    for test in ("ge {} 1", "lt {} 2", "eq {} 0"):
        yield f"(HAVING {members} ({test.format(measure)}))"
    yield from (f"(TABLE {members} {measure})", f"(AVG {members} {measure})")


def _scalars(things, number):
    yield from (f"(COUNT {things})", f"(SUM {things} {number})", f"(MAX {things} {number})")


def about_an_extension():
    """`economy` only holds more columns of `state`, and one state has no row in it."""
    link, gdp, name = (
        "db:economy.state_id",
        "db:economy.gdp",
        "(JOIN db:economy.state_id db:state.id)",
    )
    linked = [f"(JOIN {link} {states})" for states in ("id:state=1", "(gt db:state.id 1)")]
    sets = ["db:economy", f"(gt {gdp} 100)", *linked, f"(AND (gt {gdp} 100) {linked[1]})"]
    sets += [f"(MINUS {each} (gt db:economy.inflation 2))" for each in (sets[0], linked[1])]
    for rows, measure in itertools.product(sets, (gdp, name)):
        yield from (f"(AVG {rows} {measure})", f"(COUNT {rows})")
        for chosen in (rows, f"(ARGMAX {rows} {measure})", f"(NTH 2 (ASC {rows} {measure}))"):
            yield from (f"(JOIN (R {step}) {chosen})" for step in (link, gdp))
            yield f"(TABLE {chosen} {link} (ADD db:economy.inflation 1))"


def near_misses():
    """Each way to count or sum up what owners have, with or without each condition."""
    yield from about_an_extension()
    for (owners, things, link), (of_owner, of_thing, number) in _OWNING:
        sides = (things, of_thing, f"(MINUS {things} {of_thing})")
        having = [f"(JOIN (R {link}) {side})" for side in sides]
        sets = [owners, of_owner, *having, f"(AND {of_owner} {having[1]})"]
        sets += [f"(MINUS {owners} {each})" for each in having[:2]]
        yield from sets
        yield from (f"(COUNT (AND {side} (JOIN {link} {each})))" for side in sides for each in sets)
        own = [f"(AND {side} (JOIN {link} IT))" for side in sides[:2]]
        for members, counted in itertools.product(sets[:4], own):
            for measure in _scalars(counted, number):
                yield from _measured(members, measure)
                yield f"(TABLE {members} IT {measure})"
        for side, counted in itertools.product(sides[:2], ("IT", f"(AND IT {of_thing})")):
            for measure in _scalars(counted, number):
                yield f"(GROUP {side} (BY {link}) {measure})"
                yield from _measured(f"(GROUP {side} (BY {link}))", measure)

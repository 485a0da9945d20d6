"""Measures of every member of a class: the embedded backend against plain SPARQL on Oxigraph."""

import argparse
import gzip
import re
import statistics
import time
from pathlib import Path

import pyoxigraph
from measuring import timed

from kbqa.discovery.registry import Registry
from kbqa.forms import Table, parse
from kbqa.surveying.opening import open_kb

FREEBASE = "http://rdf.freebase.com/ns/"
DIGITS = 5
"""Oxigraph averages floats in single precision."""


def most_neighbours(title, class_, relation):
    counts = (
        f"SELECT ?x (COUNT(?y) AS ?n) {{ ?x :type.object.type :{class_} . ?y :{relation} ?x }} "
        "GROUP BY ?x"
    )
    # LIMIT 1 spares Oxigraph the second pass that finding ties would take.
    query = f"SELECT ?x {{ {counts} }} ORDER BY DESC(?n) LIMIT 1"
    return title, f"(ARGMAX {class_} (COUNT (JOIN {relation} IT)))", query


def average_for_each(title, class_, relation, value):
    query = (
        f"SELECT ?x ?mean {{ ?x :type.object.type :{class_} OPTIONAL {{ "
        f"SELECT ?x (AVG(?v) AS ?mean) {{ ?y :{relation} ?x . ?y :{value} ?v }} GROUP BY ?x }} }}"
    )
    return title, f"(TABLE {class_} IT (AVG (JOIN {relation} IT) {value}))", query


BORN_IN, PARENTS = "people.person.place_of_birth", "people.person.parents"
HEIGHT, WEIGHT = "people.person.height_meters", "people.person.weight_kg"
CASES = (
    most_neighbours("The place where most were born", "location.location", BORN_IN),
    most_neighbours("The topic where most were born", "common.topic", BORN_IN),
    average_for_each("Mean height, by birthplace", "location.location", BORN_IN, HEIGHT),
    average_for_each("Mean weight of each person's children", "people.person", PARENTS, WEIGHT),
)


def embedded_rows(kb, form):
    return kb.rows(form) if isinstance(form, Table) else [(each,) for each in kb.execute(form)]


def oxigraph_rows(store, query):
    # Oxigraph cannot parse a prefixed name with two dots.
    rows = store.query(re.sub(r":([\w.]+)", rf"<{FREEBASE}\1>", query))
    return [tuple(term and term.value for term in row) for row in rows]


def agree(ours, theirs):
    """The same members, with the same numbers."""
    others = {member.removeprefix(FREEBASE): numbers for member, *numbers in theirs}

    def close(mine, other):
        if mine is None or other is None:
            return mine is other
        return abs(float(mine) - float(other)) <= abs(float(mine)) * 10**-DIGITS

    return len(ours) == len(theirs) and all(
        member in others and all(map(close, numbers, others[member])) for member, *numbers in ours
    )


def measured(repeats, function, *arguments):
    """The result; and the milliseconds of the first run, and the median wall and CPU times."""
    walls, cpus = [], []
    for _ in range(repeats):
        start = time.process_time()
        result, seconds = timed(function, *arguments)
        cpus.append(time.process_time() - start)
        walls.append(seconds)
    times = (walls[0], statistics.median(walls), statistics.median(cpus))
    return result, " / ".join(f"{1000 * each:.0f}" for each in times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="A Freebase data folder with kb.nt.gz.")
    parser.add_argument("--repeats", type=int, default=7)
    given = parser.parse_args()
    file, store = Path(given.data, "kb.nt.gz"), pyoxigraph.Store()
    kb = open_kb(file, Registry())
    kb.prepare()
    with gzip.open(file) as stream:
        store.bulk_load(stream, pyoxigraph.RdfFormat.N_TRIPLES)
    print("Milliseconds: first run / median wall / median CPU")
    print("| Question | Members | Rows | `embedded` | Oxigraph |\n|---|---|---|---|---|")
    for title, text, query in CASES:
        form = parse(text)
        ours, our_times = measured(given.repeats, embedded_rows, kb, form)
        theirs, their_times = measured(given.repeats, oxigraph_rows, store, query)
        if not agree(ours, theirs):
            raise SystemExit(f"{title}: the rows differ. {ours[:3]} against {theirs[:3]}")
        members = len(kb.execute(form.operand))
        print(
            f"| {title} | {members:,} | {len(ours):,} | {our_times} | {their_times} |", flush=True
        )


if __name__ == "__main__":
    main()

"""Asks a run the questions of a TEXT2SPARQL file, and counts right, wrong and declined answers.

An answer is right if it has the distinct rows of the question's query. A thing and its name are
the same cell, the order of rows and columns does not matter, and a LIMIT may keep a tie.
"""

import argparse
import re
from collections import Counter
from itertools import permutations
from pathlib import Path

import pyoxigraph
import yaml

import kbqa
from kbqa_plugins.readers.from_sparql import converted

LABEL = pyoxigraph.NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
NAME = re.compile(r"[/#](name|prefLabel)$")


def names_in(store):
    """For the IRI of each thing, the texts that stand for it."""
    names = {}
    for quad in store:
        if quad.predicate == LABEL or NAME.search(quad.predicate.value):
            names.setdefault(quad.subject.value, set()).add(plain(quad.object.value))
    return names


def plain(cell):
    if cell is None or not re.fullmatch(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?", cell):
        return cell
    return f"{float(cell):.6g}" if float(cell) % 1 else f"{float(cell):.0f}"


def expected(store, sparql):
    """The query's rows, or None if Oxigraph cannot run it."""
    try:
        # Oxigraph has no cast to xsd:int.
        rows = store.query(sparql.replace("xsd:int(", "xsd:integer("))
        if isinstance(rows, pyoxigraph.QueryBoolean):
            return {("true" if rows else "false",)}
        return {tuple(plain(cell and cell.value) for cell in row) for row in rows}
    except (RuntimeError, SyntaxError):
        return None


def with_ties(store, sparql):
    """The rows if a final LIMIT keeps all that tie with its last, and else None."""
    cut = re.search(r"ORDER BY\s+(?:ASC|DESC)?\s*\(?(\?\w+)\)?\s+LIMIT\s+(\d+)\s*$", sparql, re.I)
    head = re.search(r"SELECT\b(.*?)(WHERE|\{)", sparql, re.I | re.S)
    if not (cut and head):
        return None
    uncut = sparql[: sparql.upper().rindex("LIMIT")]
    is_shown = re.search(rf"\{cut[1]}\b(?!\)\s*AS)", head[1], re.I) or "*" in head[1].split()
    if not is_shown:
        uncut = f"{uncut[: head.end(1)]} {cut[1]} {uncut[head.end(1) :]}"
    try:
        rows = list(store.query(uncut))
    except (RuntimeError, SyntaxError):
        return None
    keys = [row[cut[1][1:]] for row in rows]
    first = set(keys[: int(cut[2])])
    kept = (list(row) for row, key in zip(rows, keys, strict=True) if key in first)
    return {tuple(plain(c and c.value) for c in (row if is_shown else row[:-1])) for row in kept}


def is_same(given, wanted, names):
    if not given or not wanted:
        return given == wanted
    width = len(next(iter(given)))

    def is_same_cell(one, other):
        return one == other or one in names.get(other, ()) or other in names.get(one, ())

    def covers(rows, others):
        return all(
            row in others or any(all(map(is_same_cell, row, other)) for other in others)
            for row in rows
        )

    def matches(rows):
        return covers(rows, wanted) and covers(wanted, rows)

    return width == len(next(iter(wanted))) and any(
        matches({tuple(row[n] for n in order) for row in given})
        for order in permutations(range(width))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="whatever kbqa.load takes")
    parser.add_argument("graph", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v", help="change a key")
    given = parser.parse_args()
    store, run = pyoxigraph.Store(), kbqa.load(given.run, overrides=given.set)
    store.load(path=given.graph)
    counts, names = Counter(), names_in(store)
    for record in yaml.safe_load(given.questions.read_text())["questions"]:
        question, sparql = record["question"]["en"], record["query"]["sparql"]
        answer = run.ask(question)
        rows = zip(answer.answer) if answer.rows is None else answer.rows
        rows = {tuple(map(plain, row)) for row in rows}
        is_right = any(is_same(rows, gold(store, sparql), names) for gold in (expected, with_ties))
        outcome = "declined" if answer.declined else "right" if is_right else "wrong"
        counts[converted(sparql)[0] is not None, outcome] += 1
        print(f"{outcome:8} {answer.confidence or 0:.2f} {question}")
    print("\n| Its SPARQL converts to a form | Right | Wrong | Declined |\n|---|---|---|---|")
    for has_form in (True, False):
        cells = (str(counts[has_form, outcome]) for outcome in ("right", "wrong", "declined"))
        print(f"| {'yes' if has_form else 'no'} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

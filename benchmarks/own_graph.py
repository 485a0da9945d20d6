"""Asks a run the questions of a TEXT2SPARQL file, and counts right, wrong and declined answers."""

import argparse
from collections import Counter
from pathlib import Path

import pyoxigraph
import yaml

import kbqa
from kbqa_plugins.readers.from_sparql import converted


def expected(store, sparql):
    """None for a yes-or-no question, or a table: no form answers those."""
    try:
        rows = store.query(sparql)
    except (RuntimeError, SyntaxError):
        return None
    if isinstance(rows, pyoxigraph.QueryBoolean) or len(rows.variables) != 1:
        return None
    return {row[0].value for row in rows if row[0] is not None}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "graph", "questions"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    store, run = pyoxigraph.Store(), kbqa.load(given.run)
    store.load(path=given.graph)
    counts = Counter()
    for record in yaml.safe_load(given.questions.read_text())["questions"]:
        question, sparql = record["question"]["en"], record["query"]["sparql"]
        answer = run.ask(question)
        is_right = set(answer.answer) == expected(store, sparql)
        outcome = "declined" if answer.declined else "right" if is_right else "wrong"
        counts[converted(sparql)[0] is not None, outcome] += 1
        print(f"{outcome:8} {answer.confidence or 0:.2f} {question}")
    print("\n| Its SPARQL converts to a form | Right | Wrong | Declined |\n|---|---|---|---|")
    for has_form in (True, False):
        cells = (str(counts[has_form, outcome]) for outcome in ("right", "wrong", "declined"))
        print(f"| {'yes' if has_form else 'no'} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

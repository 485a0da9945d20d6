"""Asks the demo graph and ck25 150 model-written questions, as colleagues would type them."""

import argparse
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from importlib.resources import files
from itertools import permutations
from pathlib import Path

import yaml

import kbqa
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.forms import Row, Table, order_of, parse
from kbqa.surveying.opening import open_kb

QUESTIONS = Path(__file__).with_suffix("")
DEMO = Path(str(files("kbqa_plugins") / "demo" / "kb.ttl.gz"))
OUTCOMES = ("right", "rightly declined", "wrongly declined", "wrong")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
MOST_NAMES = 100_000


@dataclass(frozen=True)
class Gold:
    rows: list
    is_ordered: bool


def gold_of(text, kb):
    form = kb.resolve(parse(text))
    is_table = isinstance(form, Table | Row)
    rows = kb.rows(form) if is_table else [[cell] for cell in kb.execute(form)]
    return Gold(rows, order_of(form) is not None)


def names_by(relation, kb):
    """Each thing's name along one relation."""
    dialect = kb.dialect
    facts = kb.facts(dialect.id(dialect.iri(relation)), MOST_NAMES)
    return {dialect.answer(dialect.iri(thing)): name.text for thing, name in facts}


def by_value(cell):
    """Twelve digits, since a sum's last ones depend on the order of adding."""
    if cell is not None and NUMBER.fullmatch(str(cell)):
        return float(f"{float(cell):.12g}")
    return cell


def distinct_rows(columns):
    return list(dict.fromkeys(tuple(map(by_value, row)) for row in zip(*columns, strict=True)))


def comparable(given, wanted, names):
    """Two columns, with names for things unless both hold things: namesakes must stay apart."""
    if any(cell in names for cell in given) and any(cell in names for cell in wanted):
        return given, wanted
    return [names.get(cell, cell) for cell in given], [names.get(cell, cell) for cell in wanted]


def same_rows(given, wanted, names, is_ordered):
    """Both are lists of columns, in one order."""
    pairs = [comparable(*pair, names) for pair in zip(given, wanted, strict=True)]
    given_rows, wanted_rows = map(distinct_rows, zip(*pairs, strict=True))
    return given_rows == wanted_rows if is_ordered else set(given_rows) == set(wanted_rows)


def is_right(rows, gold, namings):
    if not rows or not gold.rows:
        return not rows and not gold.rows
    given, wanted = list(zip(*rows, strict=True)), list(zip(*gold.rows, strict=True))
    if len(wanted) == 1:
        given = given[:1]
    return len(given) == len(wanted) and any(
        same_rows(arranged, wanted, names, gold.is_ordered)
        for arranged in permutations(given)
        for names in namings
    )


def outcome_of(answer, golds, namings):
    """A question without golds is one to decline. To answer it with "none" is wrong."""
    if answer.declined:
        return "wrongly declined" if golds else "rightly declined"
    rows = [[cell] for cell in answer.answer] if answer.rows is None else answer.rows
    return "right" if any(is_right(rows, gold, namings) for gold in golds) else "wrong"


def outcomes(path, graph, overrides, verbose):
    """The kind and the outcome of each question in a file."""
    document = yaml.safe_load(path.read_text(encoding="utf-8"))
    # The golds have a graph of their own, so that no --set can change what is right.
    kb = open_kb(graph, Registry(), changes=overriding(["kb.subclasses=true"]))
    namings = [names_by(relation, kb) for relation in document["names"]]
    run = kbqa.load(graph, overrides=overrides)
    for number, entry in enumerate(document["questions"], 1):
        forms = [] if entry.get("decline") else [entry["form"], *entry.get("also", [])]
        try:
            golds = [gold_of(form, kb) for form in forms]
            answer = run.ask(entry["question"])
        except kbqa.KbqaError as error:
            raise kbqa.InputError(f"{path}, question {number}, on {graph}: {error}") from None
        outcome = outcome_of(answer, golds, namings)
        if verbose:
            confidence = "-" if answer.confidence is None else f"{answer.confidence:.2f}"
            print(f"{outcome:16} {confidence:4} {entry['question']}")
            print(f"{'':21} {answer.reason if answer.declined else answer.reading}")
        yield entry["kind"], outcome


def print_table(counts):
    total = sum(counts.values(), Counter())
    print(f"| Kind | Questions | {' | '.join(map(str.capitalize, OUTCOMES))} |")
    print("|---" * (2 + len(OUTCOMES)) + "|")
    for kind, count in counts.items():
        print(f"| {kind} | {count.total()} | {' | '.join(str(count[o]) for o in OUTCOMES)} |")
    shares = (f"{total[o]} ({total[o] / total.total():.1%})" for o in OUTCOMES)
    print(f"| **total** | {total.total()} | {' | '.join(shares)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ck25", type=Path, help="ck25's prod-inst.ttl")
    parser.add_argument(
        "--set", action="append", default=[], metavar="a.b=v", help="change a key of the parser"
    )
    parser.add_argument(
        "--verbose",
        action="store_true",
        help="print each question with its outcome, confidence and reading",
    )
    given = parser.parse_args()
    if not given.ck25.is_file():
        parser.error(f"{given.ck25}: no such file. Give the path of ck25's prod-inst.ttl.")
    counts = defaultdict(Counter)
    try:
        for name, graph in (("demo.yaml", DEMO), ("ck25.yaml", given.ck25)):
            for kind, outcome in outcomes(QUESTIONS / name, graph, given.set, given.verbose):
                counts[kind][outcome] += 1
    except kbqa.KbqaError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    if given.verbose:
        print()
    print_table(counts)


if __name__ == "__main__":
    main()
